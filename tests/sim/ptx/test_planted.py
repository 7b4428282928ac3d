"""Faults planted in the PTX of real bundles, each of which `kgen verify` must catch and name."""

import re

import harness
from support import bundles

TARGET, DEVICE = "sm_90", "sim:sm_90"
PLACE = r"kernel \w+, group \(\d+, 0, 0\), thread \(\d+, 0, 0\), at line \d+: "

# What the first match in each kernel is replaced by, and what the report must then say.
VECADD_FAULTS = [
    (r"add\.rn\.f32", "sub.rn.f32", r"element \d+ of \d+ is"),
    (r"add\.rn\.f32", "add.rz.f32", r"element \d+ of \d+ is"),
    (r"add\.rn\.f32", "add.rn.sat.f32", r"kernel \w+, line \d+: .*'add\.rn\.sat\.f32'"),
    (r"(ld\.global\S*32\s[^;]*\[%rd\d+)\]", r"\1+16]", f"out of bounds: .*{PLACE}ld"),
    (r"(st\.global\S*32\s+\[%rd\d+)\]", r"\1+2]", f"misaligned access: .*{PLACE}st"),
    (r"add\.rn\.f32[^;]*;", "", f"never written; {PLACE}st"),
    (r"\bret;", "again: bra again;", f"does not end: .*{PLACE}bra again"),
]
LBM_FAULTS = [
    (r"bar\.sync\s+0;", "", f"race on local memory: .*{PLACE}ld.shared"),
    (
        r"bar\.sync\s+0;",
        "{ .reg .pred %q; setp.eq.u32 %q, %tid.x, 5; @%q exit; } bar.sync 0;",
        f"divergent barrier: .*{PLACE}",
    ),
    (r"(\.shared \.align \d+ \.b8 \S+)\[\d+\]", r"\1[1024]", f"of local memory; {PLACE}"),
    (r"\b(div|rcp)\.rn\.f32", r"\1.approx.f32", "but the saved file has"),
]


class Planted(harness.KgenTest):
    def generate(self, family):
        self.kgen(family, "--target", TARGET, "-o", ".")
        bundle = self.folder / f"{family}.kgb"
        self.kgen("verify", bundle, "--device", DEVICE, "--save", "sound.json")
        return bundle

    def catch(self, family, faults):
        bundle = self.generate(family)
        sound = bundles.artefact(bundle, TARGET)
        for pattern, replacement, message in faults:
            with self.subTest(pattern=pattern, replacement=replacement):
                kernels = sound.decode().split(".entry")
                text = ".entry".join(re.sub(pattern, replacement, k, count=1) for k in kernels)
                self.assertNotEqual(text.encode(), sound)
                faulty = bundles.plant(
                    bundle, self.folder / "faulty.kgb", TARGET, sound, text.encode()
                )
                result = self.kgen(
                    *("verify", faulty, "--device", DEVICE, "--against", "sound.json"),
                    status=1,
                    env={"KGEN_SIM_BUDGET": "100000" if "again" in replacement else None},
                )
                self.assertRegex(" ".join((result.stdout + result.stderr).split()), message)

    def test_in_vecadd(self):
        self.catch("vecadd", VECADD_FAULTS)

    def test_in_lbm(self):
        self.catch("lbm", LBM_FAULTS)

    def test_a_sound_bundle_passes_under_any_seed_and_number_of_threads(self):
        bundle = self.generate("lbm")
        settings = {"KGEN_SIM_SEED": "987654321", "KGEN_SIM_THREADS": "3"}
        self.kgen("verify", bundle, "--device", DEVICE, "--against", "sound.json", env=settings)


if __name__ == "__main__":
    harness.main()

"""The presets for every target that this build has: what the code is, and that it repeats.

vecadd is compiled for each target. The other presets share them out, unless KGEN_THOROUGH is set.
"""

import json
import re
import shutil
import struct
import subprocess
import tempfile
from pathlib import Path

from harness import KGEN, THOROUGH, KgenTest, main
from support import bundles
from support.host import installed, output_of

# From the PTX ISA's release notes: the version that introduced each target.
FIRST_PTX = {
    "sm_70": "6.0", "sm_72": "6.1", "sm_75": "6.3", "sm_80": "7.0", "sm_86": "7.1", "sm_87": "7.4",
    "sm_89": "7.8", "sm_90": "7.8", "sm_100": "8.6", "sm_103": "8.8", "sm_110": "9.0",
    "sm_120": "8.7", "sm_121": "8.8",
}  # fmt: skip

# From LLVM's AMDGPUUsage: e_flags, with "any" for each of xnack and sramecc that the GPU has.
ANY_XNACK, ANY_SRAMECC = 0x100, 0x400
ELF_FLAGS = {
    "gfx90a": 0x3F | ANY_XNACK | ANY_SRAMECC,
    "gfx942": 0x4C | ANY_XNACK | ANY_SRAMECC,
    "gfx950": 0x4F | ANY_XNACK | ANY_SRAMECC,
    "gfx1030": 0x36,
    "gfx1100": 0x41,
    "gfx1201": 0x4E,
}
HSA_ABI, CODE_OBJECT_V5 = 64, 3

STAND_INS = {name: Path(__file__).resolve().parent / f"{name}.yaml" for name in ("rpn", "htm")}


class EveryTarget(KgenTest):
    @classmethod
    def setUpClass(cls):
        cls.all = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="kgen-test-")))
        report = json.loads(output_of(KGEN, "--target", "opencl", "-o", cls.all, "--json"))
        cls.presets = [bundle["name"] for bundle in report["bundles"]]
        arguments = "vecadd", "--target", "all", "-o", cls.all, "--json"
        cls.targets = json.loads(output_of(KGEN, *arguments))["targets"]
        cls.shares = {"vecadd": cls.targets}
        others = [preset for preset in cls.presets if preset != "vecadd"]
        # Naming, below, compiles every preset for gfx942.
        gpus = [target for target in cls.targets if target not in ("opencl", "gfx942")]
        for turn, preset in enumerate(others):
            share = cls.targets if THOROUGH else ["opencl", *gpus[turn :: len(others)]]
            subject = STAND_INS.get(preset, preset)
            output_of(KGEN, subject, "--target", ",".join(share), "-o", cls.all)
            cls.shares[preset] = share

    def artefacts(self, ending):
        paths = sorted(self.all.glob(f"*.{ending}"))
        self.assertTrue(paths)
        return [(path, path.suffixes[0][1:]) for path in paths]

    def test_bundles_hold_the_loose_artefacts(self):
        promised = {"opencl", "sm_70", "sm_90", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1201"}
        self.assertLessEqual(promised, set(self.targets))
        self.assertLessEqual({"vecadd", "lbm"}, set(self.presets))
        for preset, share in self.shares.items():
            for target in share:
                (loose,) = self.all.glob(f"{preset}.{target}.*")
                held = bundles.artefact(self.all / f"{preset}.kgb", target)
                self.assertEqual(held, loose.read_bytes(), loose.name)

    def test_opencl_is_self_contained(self):
        for path, _ in self.artefacts("cl"):
            text = re.sub(r"(?s)#ifndef __OPENCL_C_VERSION__\n.*?#endif", "", path.read_text())
            self.assertIsNone(re.search(r"(?m)^\s*#\s*include", text), path.name)

    def test_ptx_has_the_lowest_version_and_only_strict_arithmetic(self):
        loose = r"\.(approx|full|ftz|f32x2|extern)\b|\s(add|sub|mul|mad)\.f(32|64)"
        for path, target in self.artefacts("ptx"):
            text = path.read_text()
            self.assertIn(f"\n.version {FIRST_PTX[target]}\n.target {target}\n", text)
            self.assertIn(".reqntid", text)
            self.assertIsNone(re.search(loose, text), path.name)
            functions = set(re.findall(r"\.func\s+(?:\(.*?\))?\s*(\w+)", text))
            self.assertLessEqual(functions, {"machine_compute"}, "all else is inlined")

    def test_ptxas_accepts_all_ptx(self):
        ptxas = installed("ptxas", "/usr/local/cuda/bin")
        known = sorted(map(int, re.findall(r"'sm_(\d+)'", output_of(ptxas, "--help"))))
        for path, target in self.artefacts("ptx"):
            with self.subTest(path.name):
                # ptxas 13 has dropped sm_70, but PTX may be assembled for any later GPU.
                # sm_75 holds fewer groups than its forerunners, so it serves only itself.
                own = int(target[3:])
                later = [n for n in known if n == own or n > max(own, 75)]
                if not later:
                    self.skipTest(f"ptxas is too old for {target}")
                command = [ptxas, f"-arch=sm_{later[0]}", "-O0", path, "-o", self.folder / "x"]
                done = subprocess.run(command, capture_output=True, text=True, check=False)
                self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_amd_objects_are_of_version_5_and_feature_neutral(self):
        for path, target in self.artefacts("hsaco"):
            code = path.read_bytes()
            self.assertEqual(tuple(code[7:9]), (HSA_ABI, CODE_OBJECT_V5), path.name)
            self.assertEqual(struct.unpack_from("<I", code, 48)[0], ELF_FLAGS[target], path.name)
            self.assertRegex(code, b"amdgcn-amd-amdhsa--" + target.encode() + b"[^:]")

    def decoy_sdks(self):
        """Enough of CUDA and ROCm for clang's driver to find, and settings that it would obey."""
        for name in ("bin/ptxas", "nvvm/libdevice/libdevice.10.bc", "amdgcn/bitcode/ocml.bc"):
            self.write(f"sdk/{name}", "").chmod(0o755)
        self.write("sdk/include/cuda.h", "#define CUDA_VERSION 12050\n")
        sdk = str(self.folder / "sdk")
        return {
            "PATH": f"{sdk}/bin:/usr/bin:/bin",
            "CUDA_PATH": sdk,
            "ROCM_PATH": sdk,
            "CCC_OVERRIDE_OPTIONS": "+-ffast-math",
            "LC_ALL": "C.UTF-8",
            "TZ": "Pacific/Kiritimati",
            "SOURCE_DATE_EPOCH": "1",
        }

    def test_a_rebuild_elsewhere_and_later_has_the_same_bytes(self):
        moved = self.folder / "other place"
        shutil.copytree(KGEN.parent, moved)
        command = [moved / "kgen", "vecadd", "-o", "bare"]
        subprocess.run(command, cwd=self.folder, env={}, check=True, stdout=subprocess.DEVNULL)
        decoys = self.decoy_sdks()
        earlier = [*(self.folder / "bare").iterdir()]
        for turn, (preset, share) in enumerate(self.shares.items()):
            of_each_vendor = THOROUGH or preset == "vecadd"
            of_one_vendor = [share[-1] if turn % 2 else share[1]]
            targets = ["opencl", *(["sm_75", "gfx942"] if of_each_vendor else of_one_vendor)]
            subject = STAND_INS.get(preset, preset)
            self.kgen(subject, "--target", ",".join(targets), "-o", "dressed", env=decoys)
            # The bundles of the first build hold more targets, so only its other files compare.
            for ending in ("kgen.h", *(f"{target}.*" for target in targets)):
                (path,) = self.all.glob(f"{preset}.{ending}")
                earlier.append(path)
        self.assertGreater(len(earlier), 6 + 3 * len(self.presets))
        for path in earlier:
            again = self.folder / "dressed" / path.name
            self.assertTrue(path.read_bytes() == again.read_bytes(), path)


class Naming(KgenTest):
    def test_one_target_in_an_empty_folder(self):
        self.kgen("--target", "gfx942")
        for preset in ("vecadd", "lbm"):
            names = {name for name in self.snapshot() if name.startswith(f"kgen-out/{preset}.")}
            endings = ("kgb", "kgen.c", "kgen.h", "gfx942.hsaco")
            self.assertEqual(names, {f"kgen-out/{preset}.{ending}" for ending in endings})

    def test_order_case_and_repeats_do_not_matter(self):
        report = self.kgen_json("vecadd", "--target", "SM_90, opencl,sm_90", "--target", "sm_70")
        self.assertEqual(report["targets"], ["opencl", "sm_70", "sm_90"])

    def test_an_unknown_target_lists_the_known(self):
        for name in ("gfx9999", "sm_90a", "sm_90,nonsense", ","):
            message = self.kgen("vecadd", "--target", name, status=2).stderr
            self.assertRegex(message, r"error: .*target.*\n.*sm_90, .*gfx942")
        self.assertEqual(self.snapshot(), {})

    def test_a_target_of_a_newer_llvm_says_how_to_get_it(self):
        absent = [row for row in self.kgen_json("targets")["targets"] if not row["available"]]
        if not absent:
            self.skipTest("this LLVM has every target")
        for row in absent:
            message = self.kgen("vecadd", "--target", row["name"], status=2).stderr
            self.assertRegex(message, rf"needs LLVM {row['least_llvm']}.*\n.*KGEN_LLVM_CONFIG")


if __name__ == "__main__":
    main()

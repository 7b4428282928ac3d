"""Faults planted in real bundles, which `kgen verify` must report: by a static check for every AMD
target, and by running them for gfx942."""

import re
import struct

import harness
from support import bundles

DESCRIPTOR_BYTES, FLAGS_AT = 64, 48


def words(*values):
    return struct.pack(f"<{len(values)}I", *values)


def first_descriptor(code):
    """The linker puts the descriptors, and nothing else of vecadd's, in the section .rodata."""
    (table,) = struct.unpack_from("<Q", code, 40)
    count, names_index = struct.unpack_from("<HH", code, 60)
    sections = [struct.unpack_from("<I20xQ", code, table + 64 * i) for i in range(count)]
    names = sections[names_index][1]
    start = next(at for name, at in sections if code.startswith(b".rodata\0", names + name))
    return code[start : start + DESCRIPTOR_BYTES]


def flipped(part, offset, mask):
    (word,) = struct.unpack_from("<I", part, offset)
    return part, part[:offset] + words(word ^ mask) + part[offset + 4 :]


def metadata(code, key, change):
    """Changes the first value under a key, which MessagePack must hold in one byte."""
    found = re.search(re.escape(key) + rb"[\0-\x7f]", code)[0]
    return found, key + bytes([change(found[-1])])


def static_faults(code, target):
    """What must be reported, and the bytes to replace."""
    header, descriptor = code[:64], first_descriptor(code)
    other = 0x2F ^ code[FLAGS_AT]
    return {
        "the ELF flags are for gfx906": flipped(header, FLAGS_AT, other),
        "name no known processor": flipped(header, FLAGS_AT, code[FLAGS_AT]),
        "the ELF flags fix xnack": flipped(header, FLAGS_AT, 2 << 8),
        "not that of code object version 4": flipped(header, 8, 1),
        "the metadata is for": (f"--{target}".encode(), f"--{target[:-1]}f".encode()),
        "LDS bytes: the metadata has 0": flipped(descriptor, 0, 256),
        "scratch bytes: the metadata has 0": flipped(descriptor, 4, 16),
        "argument bytes: the metadata has 32": flipped(descriptor, 8, 8),
        "entry address": flipped(descriptor, 16, 256),
        "f32 rounding mode": flipped(descriptor, 48, 1 << 12),
        "f32 subnormal mode": flipped(descriptor, 48, 3 << 16),
        "user registers": flipped(descriptor, 52, descriptor[52] & 0x3E),
        "wave size": flipped(descriptor, 56, 1 << 10),
        "dynamic stack": flipped(descriptor, 56, 1 << 11),
        "vector registers: the metadata has 127": metadata(code, b".vgpr_count", lambda _: 127),
        "size: the metadata has 4, but the manifest has 8": metadata(code, b".size", lambda _: 4),
        "offset: the metadata has 4": metadata(code, b".offset", lambda n: n + 4),
        "kind: the metadata has": (b"by_value", b"by_valve"),
        "group size y": (b"\x93\xcd\x01\x00\x01\x01", b"\x93\xcd\x01\x00\x02\x01"),
        "but not in the code object": (b"vector_add_kernel", b"vector_sub_kernel"),
        "lacks a well-formed .wavefront_size": (b".wavefront_size", b".wavefront_sise"),
        "no such symbol": (b".kd\0", b".kx\0"),
    }


class Bundles(harness.KgenTest):
    def generate(self, preset, targets):
        self.kgen(preset, "--target", targets, "-o", "out")
        return self.folder / f"out/{preset}.kgb"

    def verify(self, bundle, status, device="sim:gfx942"):
        env = {"KGEN_SIM_BUDGET": "2000000"}
        arguments = ["verify", bundle, "--device", device]
        return self.kgen_json(*arguments, status=status, env=env)["results"]

    def test_every_amd_target_is_checked_statically(self):
        bundle = self.generate("vecadd", "amd,opencl")
        targets = sorted(path.name.split(".")[1] for path in bundle.parent.glob("*.hsaco"))
        static = [r for r in self.verify(bundle, status=0) if r["case"].startswith("code object")]
        self.assertGreater(len(targets), 3)
        self.assertEqual(sorted(r["target"] for r in static if r["status"] == "pass"), targets)

        # Each round plants another fault in each target, until every fault has had its turn.
        faults = [list(static_faults(bundles.artefact(bundle, t), t).items()) for t in targets]
        for start in range(0, len(faults[0]), len(targets)):
            faulty, expected = bundle, {}
            for number, (target, own) in enumerate(zip(targets, faults, strict=True), start):
                expected[f"code object {target}"], change = own[number % len(own)]
                faulty = bundles.plant(faulty, self.folder / "faulty.kgb", target, *change)
            found = {r["case"]: r["message"] for r in self.verify(faulty, 1, "opencl")}
            for case, message in expected.items():
                with self.subTest(case=case, fault=message):
                    self.assertIn(message, found[case] or "it passed")

    def check_running_faults(self, bundle, faults):
        for message, (old, new) in faults.items():
            with self.subTest(message):
                faulty = bundles.plant(bundle, self.folder / "faulty.kgb", "gfx942", old, new)
                results = self.verify(faulty, status=1)
                found = next(r["message"] for r in results if r["status"] == "fail")
                self.assertRegex(found, rf"{message}.*; kernel \w+, group .*, thread .*, at 0x")

    def test_faults_in_vecadd_are_found_by_running_it(self):
        nothing, end, loop = words(0xBF800000), words(0xBF810000), words(0xBF82FFFF)
        wait_for_loads, wait_for_scalars = words(0xBF8C0F70), words(0xBF8CC07F)
        bundle = self.generate("vecadd", "gfx942")
        code, load = bundles.artefact(bundle, "gfx942"), words(0xDC508000)
        first_load = code[code.index(load) :][:8]
        arguments_load = re.search(rb"(?s)..[\x02\x06\x0a\x0e]\xc0\0\0\0\0", code)[0]
        self.check_running_faults(
            bundle,
            {
                "used before an s_waitcnt vmcnt": (wait_for_loads, nothing),
                "used before an s_waitcnt lgkmcnt": (wait_for_scalars, nothing),
                "out of bounds": (arguments_load, arguments_load[:4] + words(4096)),
                "never written": (first_load, 2 * nothing),
                "unknown instruction": (wait_for_loads, words(0xBF8D0001)),  # s_sethalt
                "does not end": (end, loop),
            },
        )

    def test_faults_in_lbm_are_found_by_running_it(self):
        faults = {"race on local memory": (words(0xBF8A0000), words(0xBF800000))}  # s_barrier
        self.check_running_faults(self.generate("lbm", "gfx942"), faults)


if __name__ == "__main__":
    harness.main()

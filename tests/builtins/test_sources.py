"""Sources that move data, use atomics and constants, reuse built-ins' names, or call overloads."""

import json
import math
import re
import shutil
import subprocess
from functools import reduce
from pathlib import Path

import numpy as np
from numbers_of_cl import DTYPES, limits, wrap

import harness
from harness import THOROUGH

FOLDER = Path(__file__).parent


def after_atomics(kind):
    values = [wrap((item - 11) * 0x300000002 + 1, kind) for item in range(32)]
    words = [100 + sum(values), 100 - sum(values), min(100, *values), max(100, *values)]
    words += [reduce(join, values, 100) for join in (int.__and__, int.__or__, int.__xor__)]
    words += [132, 68, 300 + 31 * (5 + 3), 5, 3]
    return np.array([wrap(word, kind) for word in words] * 2, DTYPES[kind])


def real_constants():
    pi, root = math.pi, math.sqrt
    maths = [math.e, 1 / math.log(2), math.log10(math.e), math.log(2), math.log(10), pi, pi / 2]
    maths += [pi / 4, 1 / pi, 2 / pi, 2 / root(pi), root(2), root(0.5)]
    f, d = np.finfo(np.float32), np.finfo(np.float64)
    bounds = [f.max, f.tiny, f.eps, d.max, d.tiny, d.eps, f.max, *[math.inf] * 3, math.nan]
    return np.array([*maths, *np.float32(maths), *bounds], np.float64)


def whole_constants():
    bounds = [b for t in ("char", "short", "int", "long") for b in (*limits(t), limits("u" + t)[1])]
    values = [*bounds, 6, 24, -125, 38, 15, 53, -307, 1024, 8, -(2**31), 0x7FC00000]
    return np.array([wrap(value, "long") for value in values], np.int64)


class Sources(harness.KgenTest):
    def buffer(self, before, after=None):
        """A buffer's entry in a check, which is given `before` and must end as `after`."""
        names = [f"{len(list(self.folder.iterdir()))}{when}.npy" for when in ("a", "b")]
        for name, contents in zip(names, (before, before if after is None else after)):
            np.save(self.folder / name, contents)
        return {"npy": names[0]} | ({} if after is None else {"expect": {"npy": names[1]}})

    def output(self, wanted):
        return self.buffer(np.zeros_like(wanted), wanted)

    def verify(self, source, size, kernels, **keys):
        checks = [
            {"kernel": k, "global": size, "local": size, "args": a} for k, a in kernels.items()
        ]
        spec = {"family": "kernel", "source": str(FOLDER / source), "checks": checks, **keys}
        results = self.kgen_json("verify", self.write("spec.yaml", json.dumps(spec)))["results"]
        self.assertEqual({result["status"] for result in results}, {"pass"})
        self.assertLessEqual(set(harness.device_names()), {result["device"] for result in results})

    def test_loads_copies_atomics_and_constants(self):
        numbers, pairs = (
            np.arange(97, dtype=np.float32),
            np.arange(160, dtype=np.int32).reshape(80, 2),
        )
        halves = np.float16([(-1, y, x) for x, y, _ in numbers[1:].reshape(32, 3)[::-1]])
        copied = np.zeros((160, 2), np.int32)
        copied[:40], copied[40::3] = pairs[::2], pairs[40:]
        atomics = {
            f"{kind}s": self.buffer(np.full(24, 100, DTYPES[kind]), after_atomics(kind))
            for kind in ("long", "ulong", "int")
        }
        kernels = {
            "moves": {
                "in": self.buffer(numbers),
                "out": self.output(numbers),
                "halves": self.output(halves.view(np.uint16)),
            },
            "copies": {"in": self.buffer(pairs), "out": self.output(copied)},
            "atomics": {**atomics, "last": self.buffer(np.float32([-1, 0]), np.float32([2.5, 2]))},
            "constants": {
                "reals": self.output(real_constants()),
                "wholes": self.output(whole_constants()),
            },
        }
        self.verify("groups.cl", [8, 4], kernels)

    def test_a_source_may_use_the_names_itself(self):
        out = self.output(np.float32([27, 7, 3.25, 8, 21, -3.5, 8, 15.5]))
        arguments = {"out": out, "step": 0.25, "b": {"length": 12, "step": 0}}
        self.verify("names.cl", [1], {"dot": arguments}, constants={"WIDTH": 2})

    def test_fast_maths_takes_the_hardwares_functions(self):
        self.write("k.cl", "__kernel void k(__global float *x) { *x = native_rsqrt(exp10(*x)); }")
        for mode, is_approximate in ("strict", False), ("fast", True):
            self.kgen("k.cl", "--set", f"math={mode}", "--target", "sm_90", "-o", mode)
            ptx = (self.folder / mode / "k.sm_90.ptx").read_text()
            for instruction in "rsqrt.approx", "ex2.approx":
                self.assertEqual(instruction in ptx, is_approximate)

    def test_only_what_a_source_names_is_included(self):
        self.write("k.cl", "/* sin */ __kernel void k(__global int *x) { *x = clz(*x); }")
        self.kgen("k.cl", "--target", "opencl", "-o", ".")
        source = (self.folder / "k.opencl.cl").read_text()
        self.assertIn("kgen_cl_clz", source)
        self.assertNotIn("kgen_sin", source)

    def test_no_macro_is_variadic_as_in_c99_which_nvidias_opencl_refuses(self):
        self.kgen(FOLDER / "names.cl", "--set", "constants.WIDTH=2", "--target", "opencl")
        templates = (harness.SOURCE / "templates").rglob("*.[hc]*")
        for path in [self.folder / "kgen-out/names.opencl.cl", *templates]:
            self.assertFalse(b"__VA_ARGS__" in path.read_bytes(), path)

    def test_every_overload_in_clangs_header_exists_with_its_result_type(self):
        clang = shutil.which("clang-19") or self.skipTest("clang-19 is absent")
        extensions = ["fp64", "int64_base_atomics", "int64_extended_atomics"]
        extensions += [
            f"{a}_int32_{b}_atomics" for a in ("global", "local") for b in ("base", "extended")
        ]
        header = subprocess.check_output(
            [
                clang,
                "-xcl",
                "-cl-std=CL1.2",
                "-cl-no-stdinc",
                "--target=nvptx64",
                "-nogpulib",
                "-E",
                "-P",
                "-include",
                "opencl-c.h",
                "-Xclang",
                "-cl-ext=-all," + ",".join(f"+cl_khr_{name}" for name in extensions),
                "-",
            ],
            input="",
            text=True,
        )
        header = re.sub(r"__attribute__\(\(\w+\)\)", "", header)
        left_out = "image|printf|__attribute__"
        left_out += "" if THOROUGH else r"|_rt|convert_(?!u?char3)|atom|v(load|store)a?\D*[2486]"
        calls = []
        for result, name, parameters in re.findall(
            r"^([\w ]+?) +(\w+)\((.*)\);", header, re.MULTILINE
        ):
            if not re.search(left_out, name):
                kinds = [type_of(p) for p in parameters.split(",") if p != "void"]
                call = f"{name}({', '.join(f'({kind})0' for kind in kinds)})"
                calls.append(
                    f'_Static_assert(__builtin_types_compatible_p({result}, __typeof__({call})), "");'
                )
        self.assertGreater(len(calls), 9000 if THOROUGH else 3000)
        self.write("k.cl", "__kernel void k(void)\n{\n" + "\n".join(calls) + "\n}\n")
        self.kgen("k.cl", "--target", "opencl")


def type_of(parameter):
    """Without the parameter's name, if it has one."""
    return re.sub(r"(?<=[ *])(?!(char|short|int|long)$)\w+$", "", parameter.strip())


if __name__ == "__main__":
    harness.main()

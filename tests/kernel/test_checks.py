"""Checks: reading them, and what run, verify and bench make of them."""

import re
import struct
from pathlib import Path

import numpy as np

import harness

SOURCE = """#include "factor.h"
__kernel void scale(__global const float *x, __global double *y, __global ulong *seen, uchar n)
{
    size_t i = get_global_id(0);
    if (i < n) {
        y[i] += FACTOR * x[i];
        seen[i] += 1;
    }
}
"""

SPEC = """family: kernel
source: scale.cl
constants: {N: 6}
checks:
  - global: [N]
    args:
      x: {npy: x.npy}
      y: {count: N, values: 1, expect: y.npy}
      seen: {count: N, random: [5, 6]}
      n: N
"""

# Each is an initialiser in the kernel, and a value in its check.
FORMULAS = ["N", "N * 2", "20 - N", "-N", "40 / N", "2 * TWICE", "3 * HALF", "SAFE * 2", "OCTAL"]
FORMULAS += ["OCTAL + 0", "TENTH"]
CONSTANTS = "{N: 4 + 4, TWICE: N * 2, HALF: 7 / 2, SAFE: (4 + 4), OCTAL: 010, TENTH: 0.1f}"

PADDED = """typedef struct { char tag; float weight; } mixed;
typedef struct { short3 near; short far; } gapped;
__kernel void add(__global float3 *v, __global mixed *m, __global gapped *g)
{
    size_t i = get_global_id(0);
    v[i] += (float3)(1, 2, 3);
    m[i].tag -= 1;
    m[i].weight += 0.5f;
    g[i].far += 300;
}
"""

DEVICE = ["--device", "sim:sm_90"]


class Checks(harness.KgenTest):
    def setUp(self):
        super().setUp()
        self.write("scale.cl", SOURCE)
        self.write("factor.h", "#define FACTOR 2\n")
        self.write("scale.yaml", SPEC)
        np.save(self.folder / "x.npy", np.arange(6, dtype=">i2").reshape(1, 2, 3))
        np.save(self.folder / "y.npy", 1 + 2 * np.arange(6.0))

    def test_run_saves_what_the_kernel_wrote(self):
        report = self.kgen_json("run", "scale.yaml", *DEVICE, "-o", "out")
        files = ["out/y.npy", "out/seen.npy"]
        self.assertEqual(report["checks"], [{"name": "scale", "judged": True, "files": files}])
        y, seen = (np.load(self.folder / file) for file in files)
        np.testing.assert_array_equal(y, [1, 3, 5, 7, 9, 11])
        self.assertEqual((y.dtype, seen.dtype, set(seen)), (np.float64, np.uint64, {6, 7}))

    def test_run_takes_other_data(self):
        np.save(self.folder / "other.npy", np.full(6, 0.25, dtype=np.float16))
        self.kgen("run", "scale.yaml", "x=other.npy", *DEVICE, "-o", ".", status=2)  # y is an input
        self.kgen("run", "scale.yaml", "x=other.npy", *DEVICE, "-o", "out")
        np.testing.assert_array_equal(np.load(self.folder / "out/y.npy"), [1.5] * 6)
        np.save(self.folder / "short.npy", np.zeros(5))
        for given, words in [("x=short.npy", "x holds 6"), ("n=x.npy", "names no buffer")]:
            self.assertIn(words, self.kgen("run", "scale.yaml", given, *DEVICE, status=2).stderr)

    def write_check(self, source, items, arguments, constants="{}"):
        self.write("own.cl", source)
        self.write(
            "own.yaml",
            f"family: kernel\nsource: own.cl\nconstants: {constants}\n"
            f"checks:\n- {{global: {items}, args: {{{arguments}}}}}\n",
        )

    def test_a_formula_has_the_value_that_it_has_in_the_kernel(self):
        body = "".join(f"y[{i}] = {formula}; " for i, formula in enumerate(FORMULAS))
        source = f"__kernel void put(__global double *y) {{ {body}}}\n"
        self.write_check(source, 1, f"y: {{expect: [{', '.join(FORMULAS)}]}}", CONSTANTS)
        warnings = self.kgen("run", "own.yaml", *DEVICE, "-o", "out").stderr
        right = [8, 12, 20, 0, 14, 16, 10, 16, 8, 8, float(np.float32(0.1))]
        self.assertEqual(np.load(self.folder / "out/y.npy").tolist(), right)
        self.assertEqual(
            [tuple(map(int, pair)) for pair in re.findall(r"is (\d+), .* for (-?\d+)", warnings)],
            [(12, 16), (20, 12), (0, -8), (14, 5), (16, 32), (10, 9)],
        )

    def test_what_run_saves_is_taken_back_with_its_padding(self):
        def run(folder, *inputs):
            self.kgen("run", "own.yaml", *inputs, *DEVICE, "-o", folder)
            return [np.load(self.folder / folder / f"{name}.npy").tolist() for name in "vmg"]

        # Three rows of four could also be four elements without padding.
        self.write_check(PADDED, 3, "v: {count: 3}, m: {count: 3}, g: {count: 3}")
        run("once")
        v, m, g = run("twice", *(f"{name}=once/{name}.npy" for name in "vmg"))
        self.assertEqual(v, [[2, 4, 6, 0]] * 3)
        self.assertEqual(m, [list(struct.pack("bf", -2, 1))] * 3)
        self.assertEqual(g, [list(struct.pack("5h6x", 0, 0, 0, 0, 600))] * 3)
        files = (f"{name}: {{npy: once/{name}.npy, expect: twice/{name}.npy}}" for name in "vmg")
        self.write_check(PADDED, 3, ", ".join(files))
        self.assertEqual(run("stored"), [v, m, g])

        np.save(self.folder / "bare.npy", np.arange(12.0).reshape(3, 4))
        self.write_check(PADDED, 3, "v: {count: 4, npy: bare.npy}, m: {count: 3}, g: {count: 3}")
        for inputs in [], ["v=bare.npy"]:
            self.assertEqual(run("out", *inputs)[0][2:], [[7, 9, 11, 0], [9, 10, 11, 0]])

    def test_an_edited_include_is_not_taken_from_the_cache(self):
        self.kgen("verify", "scale.yaml", *DEVICE)
        self.write("factor.h", "#define FACTOR 2.000001\n")
        output = self.kgen("verify", "scale.yaml", *DEVICE, status=1).stdout
        self.assertRegex(output, r"y\[1\] is 3.00000\d*, but 3 is expected; 5 of 6 numbers differ")
        self.write("scale.yaml", SPEC.replace("y.npy", "y.npy, tolerance: 1e-6"))
        self.kgen("verify", "scale.yaml", *DEVICE)
        self.write("scale.yaml", SPEC.replace("y.npy", "y.npy, tolerance: 1e-7"))
        self.kgen("verify", "scale.yaml", *DEVICE, status=1)

    def test_a_second_run_starts_no_compiler(self):
        compiler = self.write("cc", f'#!/bin/sh\necho >>log\nexec {harness.KGEN}-cc "$@"\n')
        compiler.chmod(0o755)
        settings = {"KGEN_CC": str(compiler), "KGEN_CACHE": str(self.folder / "cache")}
        for _ in range(2):
            self.kgen("run", "scale.yaml", *DEVICE, env=settings)
            self.assertEqual((self.folder / "log").read_text(), "\n\n")

    def test_a_stored_bundle_holds_its_checks_and_arrays(self):
        bundle = Path(__file__).parent / "checks-v1.kgb"  # of SPEC; never generate it again
        for array in self.folder.glob("*.npy"):
            array.unlink()
        report = self.kgen_json("run", bundle, *DEVICE, env={"KGEN_CC": "/absent"})
        self.assertEqual(
            (report["checks"][0]["judged"], report["digest"]), (True, "a26c7737886430af")
        )

    def test_bench_restores_buffers_between_launches(self):
        device = harness.device_names("cpu", "gpu")[0]
        result = self.kgen_json("bench", "scale.yaml", "--device", device)["results"][0]
        self.assertTrue(result["checks"][0]["judged"])
        self.assertAlmostEqual(result["rate"] * 1e9 * result["seconds"], 6 * (4 + 8 + 8))

    def test_a_source_without_checks_is_not_verified(self):
        report = self.kgen_json("verify", "scale.cl", *DEVICE, status=1)
        self.assertEqual([result["status"] for result in report["results"]], ["skip"])
        example = self.kgen("run", "scale.cl", *DEVICE, status=2).stderr.split("this:\n")[1]
        self.write("example.yaml", example)
        self.kgen("run", "example.yaml", *DEVICE)

    def test_mistakes_are_named_at_their_line(self):
        np.save(self.folder / "columns.npy", np.zeros((2, 3)).T)
        self.write("cut.npy", (self.folder / "y.npy").read_bytes()[:-1])
        for old, new, place, words in [
            ("- global", "- kernel: scal\n    global", "yaml:5:13", "did you mean 'scale'"),
            ("[N]", "[M]", "yaml:5:14", "M is no constant"),
            ("{N: 6}", "{N: N + 1}", "yaml:5:14", "names itself"),
            ("[N]", "[N / (N - 6)]", "yaml:5:14", "divisor"),
            ("[N]", "[N * 1000000000000 * 1000000000000]", "yaml:5:14", "overflows"),
            ("[N]", "[1, 1, 1, 1]", "yaml:5:13", "1 to 3 sizes"),
            ("n: N", "N: 6", "yaml:10:7", "has no argument 'N'"),
            ("      n: N\n", "", "yaml:7:7", "lacks argument n"),
            ("n: N", "n: 256", "yaml:10:10", "256 does not fit n"),
            ("n: N", "n: [1, 2]", "yaml:10:10", "gives 2 elements"),
            ("count: N, values", "count: 7, values", "yaml:8:40", "but y has 7"),
            ("values: 1", "values: 1, random: [0, 1]", "yaml:8:10", "filled in two ways"),
            ("count: N, random", "random", "yaml:9:13", "has no count"),
            ("count: N, random", "cuont: N, random", "yaml:9:14", "did you mean 'count'"),
            ("[5, 6]", "[-6, -5]", "yaml:9:32", "cannot hold"),
            ("x.npy}", "x.npy, expect: 1}", "yaml:7:31", "cannot write to x"),
            ("x.npy", "absent.npy", "absent.npy", "cannot open"),
            ("x.npy", "scale.cl", "scale.cl", "no .npy file"),
            ("x.npy", "columns.npy", "columns.npy", "Fortran"),
            ("x.npy", "cut.npy", "cut.npy", "ends after 5 of its 6"),
        ]:
            with self.subTest(words):
                self.write("scale.yaml", SPEC.replace(old, new))
                messages = self.kgen("run", "scale.yaml", *DEVICE, status=2).stderr
                self.assertIn(f"{place}: error: ", messages)
                self.assertIn(words, messages)


if __name__ == "__main__":
    harness.main()

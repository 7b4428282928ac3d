"""kgen-cc on sources of the test's own: what it must refuse, and what it must keep exact."""

import re
import subprocess

from harness import KGEN, KgenTest, environment, main

SCALE = "__kernel void scale(__global float *x, uint n) { x[n] *= 2; }"
SIGNATURE = "--kernel=scale(__global float *x, uint n)"
LOCAL = """__kernel void scale(__global float *x, uint n) {
    __local float near[WORDS];
    near[n] = x[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[n] = near[get_local_id(0)];
}"""

REFUSALS = [
    ("\n__kernel void k(__global float *x) { *x = sin(*x); }", [], r"k\.cl:2:\d+: error: .*'sin'"),
    ("float f(float); __kernel void k(__global float *x) { *x = f(*x); }", [], "f is used, but"),
    ("int f(void) { return 1; }", [], "no __kernel function"),
    (SCALE + "\0", [], "NUL byte"),
    (SCALE, ["--kernel=other()"], "no kernel other"),
    (SCALE, ["--kernel=scale(__global float *x, ulong n)"], r"source: .* uint n\)\n.* ulong n\)"),
    (SCALE, [SIGNATURE, "--group-size=64"], "free in the source, but 64,1,1 in its table"),
    (LOCAL, ["-DWORDS=9", "--local-bytes=32"], "declares 36 bytes of local memory"),
    (LOCAL, ["-DWORDS=100000"], "local memory"),
    ("__attribute__((reqd_work_group_size(64, 32, 1))) " + SCALE, [], "allows 1024 work-items"),
    (SCALE + " __kernel void scale_a() {}", ["--schedule=a"], "scale_a, which is taken"),
]


class Compiler(KgenTest):
    def compile(self, source, target, *options):
        self.write("k.cl", source)
        command = [KGEN.with_name("kgen-cc"), "--target", target, "-o", "out", *options, "k.cl"]
        return subprocess.run(
            command, cwd=self.folder, env=environment(), capture_output=True, text=True, check=False
        )

    def ptx(self, source, target, *options):
        result = self.compile(source, target, *options)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return (self.folder / "out").read_text()

    def test_refusals(self):
        for source, options, message in REFUSALS:
            for target in ("sm_90", "gfx942"):
                with self.subTest(message, target=target):
                    result = self.compile(source, target, *options)
                    self.assertIn(result.returncode, (1, 2))
                    self.assertRegex(result.stderr, message)
                    self.assertEqual(list(self.snapshot()), ["k.cl"])

    def test_each_schedule_has_its_own_kernel(self):
        source = "__attribute__((reqd_work_group_size(WORDS, 1, 1))) " + LOCAL
        options = ["--schedule=small", "-DWORDS=32", SIGNATURE, "--group-size=32"]
        options += ["--schedule=large", "-DWORDS=256", SIGNATURE, "--group-size=256"]
        text = self.ptx(source, "sm_90", *options, "--groups-per-unit=3")
        found = re.findall(r"\.entry (\w+).*?\.reqntid (\d+)", text, re.DOTALL)
        self.assertEqual(sorted(found), [("scale_large", "256"), ("scale_small", "32")])
        self.assertEqual(re.findall(r"\.minnctapersm (\d+)", text), ["3"])

    def test_no_more_groups_are_asked_for_than_the_gpu_holds(self):
        source = "__attribute__((reqd_work_group_size(32, 1, 1))) " + SCALE
        for target, groups in ("sm_75", 16), ("sm_89", 24), ("sm_90", 28):
            text = self.ptx(source, target, SIGNATURE, "--group-size=32", "--groups-per-unit=28")
            self.assertIn(f".minnctapersm {groups}\n", text)

    def test_vectors_load_wide_and_compute_in_scalars(self):
        """ptxas would fuse the packed forms that the newest GPUs have."""
        rows = self.kgen_json("targets")["targets"]
        newest = [row["name"] for row in rows if row["group"] == "nvidia" and row["available"]][-1]
        text = self.ptx("__kernel void k(__global float4 *x) { *x = *x * x[1] + x[2]; }", newest)
        self.assertEqual(text.count("ld.global.v4"), 3)
        found = sorted(re.findall(r"(?:add|mul|fma)\S*f32\S*", text))
        self.assertEqual(found, ["add.rn.f32"] * 4 + ["mul.rn.f32"] * 4)

    def test_a_file_as_windows_saves_it(self):
        source = '#include "math/exp.h"\n__kernel void k(__global float *x)\n{\n    *x += 1;\n}\n'
        clean = self.ptx(source, "sm_90")
        self.assertEqual(self.ptx("\ufeff" + source.replace("\n", "\r\n"), "sm_90"), clean)


if __name__ == "__main__":
    main()

"""Reading a user's source: includes, constants, and messages at the user's own lines."""

import re

import harness

KERNEL = "__kernel void k(__global int *x) { *x = VALUE; }\n"

# Each line of these says, in its comment, what must be reported there.
UNSUPPORTED = """\
__kernel void a(__global int *x) { printf("%d", *x); } // printf is not supported
__kernel void b(__read_only image2d_t picture) {} // images and samplers
__constant sampler_t nearest = CLK_FILTER_NEAREST; // images and samplers
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
__kernel void c(__global float *x) { half h = 1; } // half
__kernel void d(__global float *x) { atomic_add(x, 1.0f); } // call to 'atomic_add'
__kernel void e(size_t n) {} // cannot be used as the type of a kernel parameter
__kernel void f(__global float *x) { *x = sin(x); } // call to 'sin'
"""

UNLINKABLE = """\
int elsewhere(int x);
int twice(int x) { return x ? twice(x - 1) + 2 : 0; } // no recursion
__kernel void a(__global int *x) { *x = elsewhere(*x); } // defined nowhere
__kernel void b(void) { __asm__("exit;"); } // inline assembly
#define PRAGMA(words) _Pragma(#words)
PRAGMA(OPENCL FP_CONTRACT ON)
__kernel void c(__global float *x) { *x = x[0] * x[1] + x[2]; } // fuse or reorder
"""

IRREPRODUCIBLE = """\
uint sum_bits(uint old, float x) { return as_uint(as_float(old) + x); }
__kernel void k(__global float *x, __global int *n, __global uint *bits, uchar small)
{
    n[0] = x[0]; // may overflow
    n[1] = (uchar)clamp(x[1], 0.0f, 256.0f); // may overflow
    n[2] = (uchar)clamp(x[2], 0.0f, 255.5f);
    float bounded = fmin(fmax(x[3], -1.0f), 1.0f);
    n[3] = (short)floor(bounded * 1000 + small / 2.0f);
    n[4] = (uint)bounded; // may overflow
    n[5] = convert_int_sat(x[4]) + (int)(n[5] * 0.25f);
    union { uint whole; float real; } old = {*bits}, sum;
    sum.real = old.real + x[5];
    atomic_cmpxchg(bits, old.whole, sum.whole); // an atomic on floats
    atomic_cmpxchg(bits, *bits, sum_bits(*bits, x[6])); // an atomic on floats
    atomic_xchg(x, 1.0f); // an atomic on floats
    atomic_cmpxchg(bits, 1, 2);
    n[atomic_inc(bits)] = 1; // depends on the order
    atomic_add(n, 2);
    x[7] = x[7] / 4 + x[8]; // fuse this division
    vstore2(vload2(0, x) - vload2(1, x) / 0.5f, 0, x); // fuse this division
    x[9] = x[9] / 3 + x[10] / 4 * x[11] + x[12] * 0.25f;
    int unset;
    n[6] = unset; // uninitialized
}
"""


class Sources(harness.KgenTest):
    def generate(self, *arguments, status=0, env=None):
        return self.kgen(*arguments, "--target", "opencl", status=status, env=env).stderr

    def assert_reports(self, source, kind, status):
        self.write("dir/all.h", source)
        self.write("dir/k.cl", '/* one\n#include "absent.h" */\n#include "all.h"\n')
        messages = self.generate("dir/k.cl", status=status)
        found = dict(re.findall(rf"^dir/all.h:(\d+):\d+: {kind}: (.*)", messages, re.MULTILINE))
        lines = enumerate(source.splitlines(), 1)
        wanted = {str(number): line.split("// ")[1] for number, line in lines if "// " in line}
        self.assertEqual(sorted(found), sorted(wanted), messages)
        for number, words in wanted.items():
            self.assertIn(words, found[number])

    def test_what_is_unsupported_is_named_at_its_line(self):
        self.assert_reports(UNSUPPORTED, "error", 2)
        self.assert_reports(UNLINKABLE, "error", 2)
        self.assertFalse((self.folder / "kgen-out").exists())

    def test_what_is_not_reproducible_is_named_at_its_line(self):
        self.assert_reports(IRREPRODUCIBLE, "warning", 0)
        self.assertNotIn("overflow", self.generate("dir/k.cl", "--set", "math=fast"))

    def write_project(self, root):
        self.write(f"{root}/lib/a.h", '#ifndef A\n#define A\n#include "deep/b.h"\n#endif\n')
        self.write(f"{root}/lib/deep/b.h", '#pragma once\n#include "../a.h"\nenum { VALUE };')
        self.write(f"{root}/src/k.cl", f"#include <a.h>\n# include <deep/b.h>\n{KERNEL}")
        self.write(f"{root}/k.yaml", "family: kernel\nsource: src/k.cl\ninclude: [lib]\n")

    def test_includes_are_inlined_and_listed(self):
        self.write_project("one")
        self.write_project("two/below")
        self.generate("one/k.yaml", "-o", "first", "--depfile", "k.d")
        self.generate(self.folder / "two/below/k.yaml", "-o", "second")
        files = self.snapshot()
        self.assertEqual(files["first/k.kgb"], files["second/k.kgb"])
        self.assertNotIn(b'#include "', files["first/k.opencl.cl"])
        self.assertEqual(
            files["k.d"].decode().split(":")[1].replace("\\", "").split(),
            ["one/k.yaml", "one/src/k.cl", "one/lib/a.h", "one/lib/deep/b.h"],
        )

    def test_a_line_keeps_its_number_however_the_file_was_saved(self):
        self.write("a.h", "\n\n\n")
        source = '#if 0\n#include "a.h"\n#else\n#define \\\n X\n#endif\n/* é */ wrong;\n'
        for ending, mark in [("\n", ""), ("\r\n", "\ufeff"), ("\r", "")]:
            self.write("k.cl", mark + source.replace("\n", ending))
            messages = self.generate("k.cl", status=2)
            self.assertRegex(messages, r"^k.cl:7:9: error: .*\n +7 \| /\* é \*/ wrong;\n")

    def test_mistakes(self):
        self.write("self.h", '#include "self.h"\n')
        for source, setting, words in [
            (KERNEL, "name=k", "k.cl:1:41: error: use of undeclared identifier 'VALUE'"),
            ("#include <math.h>\n", "name=k", "k.cl:1:2: error: cannot find the included file"),
            ("#include “self.h”\n", "name=k", "k.cl:1:2: error: #include needs a name in plain"),
            ('#include "self.h"\n', "name=k", "self.h:1:1: error: the includes pass a limit"),
            ("int f(void) { return 1; }", "name=k", "no __kernel function"),
            (KERNEL.encode("utf-16"), "name=k", "not as UTF-16"),
            (KERNEL, "source=absent.cl", "cannot find absent.cl"),
            (KERNEL, "include=[k.cl]", "k.cl is not a folder"),
            (KERNEL, 'constants.VALUE="1\\n#undef X"', "must be one line"),
            (KERNEL, "constants={2X: 1}", "cannot name a constant"),
            (KERNEL, "constants.VALUE=[1, 2]", "belong under 'tune'"),
            (KERNEL, "tune.VALUE=[0.5]", "must be a whole number"),
            (KERNEL, "tune.value=[1]", "has a small letter"),
            (KERNEL, f"tune={{A: {[*range(99)]}, B: [1, 2, 3]}}", "more than 256 combinations"),
            (
                "typedef struct { int a[N]; } s; __kernel void k(s x) {}",
                "tune.N=[1, 2]",
                "argument x of kernel k depends on a tuned constant",
            ),
            ("__kernel void k() { int a[N]; }", "tune.N=[1, -1]", "under the schedule N_m1"),
        ]:
            with self.subTest(words):
                self.write("k.cl", source)
                self.assertIn(words, self.generate("k.cl", "--set", setting, status=2))


if __name__ == "__main__":
    harness.main()

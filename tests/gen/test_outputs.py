"""The generated C, and what a failure leaves behind."""

import json
import signal
import subprocess

from harness import KGEN, KgenTest, device_names, environment, main
from support.host import RUNTIME, STRICT, c_compiler, installed, output_of

# Writes the embedded bundle, and then the name in it.
DUMP = """
#include "header.h"
#include <stdio.h>
int main(void)
{
    kgen_bundle *bundle;
    FILE *file = fopen("dumped", "wb");
    fwrite(NAME_bundle.data, 1, NAME_bundle.size, file);
    (void)NAME_vector_add_kernel;
    if (fclose(file) != 0 || kgen_bundle_open(NAME_bundle, &bundle, NULL) != KGEN_OK)
        return 1;
    fputs(kgen_bundle_manifest(bundle)->name, stdout);
    kgen_bundle_close(bundle);
    return 0;
}
"""

ODD_NAMES = {
    "my case-2": "my_case_2",
    "3d": "_3d",
    "kgen": "_kgen",
    "kgen-program": "_kgen_program",
    "Strömung": "Str_mung",
    '-o"$(touch x)`%s%n;*??\\': "_o___touch_x___s_n_____",
}


class GeneratedC(KgenTest):
    def check_embedding(self, name, identifier, compiler):
        self.write("spec.yaml", f"family: vecadd\nname: {json.dumps(name)}\n")
        self.kgen("spec.yaml", "--target", "opencl,sm_75", "-o", "out")
        out = self.folder / "out"
        (out / f"{name}.kgen.h").rename(self.folder / "header.h")
        self.write("main.c", DUMP.replace("NAME", identifier))
        sources = ["main.c", out / f"{name}.kgen.c", "-xnone", RUNTIME]
        output_of(*compiler, *STRICT, *sources, "-o", "main", cwd=self.folder)
        self.assertEqual(output_of("./main", cwd=self.folder), name)
        self.assertEqual((self.folder / "dumped").read_bytes(), (out / f"{name}.kgb").read_bytes())

    def test_odd_names_stay_text(self):
        for name, identifier in ODD_NAMES.items():
            with self.subTest(name):
                self.check_embedding(name, identifier, [*c_compiler(), "-std=c99"])
        self.assertNotIn("x", self.snapshot())
        self.kgen("run", "spec.yaml", "--set", "count=9", "--device", device_names()[0])

    def test_it_is_also_cpp(self):
        compiler = [installed("c++"), *c_compiler()[1:], "-std=c++11", "-xc++"]
        self.check_embedding("plain", "plain", compiler)

    def test_launchers_are_typed(self):
        self.kgen("--target", "opencl", "-o", ".")
        text = """
            #include "vecadd.kgen.h"
            #include "lbm.kgen.h"
            kgen_status call(kgen_grid grid, const kgen_buffer *in, kgen_buffer *out)
            {
                (void)out;
                return vecadd_vecadd(NULL, NULL, grid, in, in, SUM, 1, NULL);
            }
        """
        command = [*c_compiler(), *STRICT, "-xc", "-fsyntax-only", "-I.", "-"]
        output_of(*command, "-DSUM=out", cwd=self.folder, text=text)
        with self.assertRaisesRegex(AssertionError, "discard"):
            output_of(*command, "-DSUM=in", cwd=self.folder, text=text)


class Failures(KgenTest):
    """Each says why and what to do, and leaves the earlier output as it was."""

    def setUp(self):
        super().setUp()
        self.kgen("vecadd", "--set", "seed=2")

    def expect_failure(self, variable, program, message):
        before = self.snapshot()
        result = self.kgen("vecadd", status=1, env={variable: str(program)})
        self.assertRegex(result.stderr, message)
        self.assertEqual(self.snapshot(), before)

    def script(self, body):
        path = self.write("program", f"#!/bin/sh\nulimit -c 0\n{body}\n")
        path.chmod(0o755)
        return path

    def test_each_program_missing_broken_or_crashing(self):
        packages = {"KGEN_CC": "libllvm", "KGEN_CLANG": "clang-", "KGEN_LLD": "lld-"}
        for variable, package in packages.items():
            remedy = rf"(.*\n)+note: .*{package}\d+"
            with self.subTest(variable):
                self.expect_failure(
                    variable, self.folder / "absent", "absent: No such file" + remedy
                )
                self.expect_failure(variable, "no-such-program", "not found in PATH" + remedy)
                self.expect_failure(variable, self.folder, "Permission denied" + remedy)
                for body, cause in (
                    ("echo half; kill -SEGV $$", r"crashed \(Segmentation fault\)"),
                    ("echo lacks a library >&2; exit 127", "lacks a library"),
                    ("exit 0", "ended with status 0"),
                ):
                    self.expect_failure(variable, self.script(body), cause + remedy)

    def test_a_clang_that_writes_no_bitcode(self):
        self.expect_failure("KGEN_CLANG", self.script("echo words"), r"\nnote: .*needs clang \d+")

    def test_a_flood_of_errors_is_cut_short(self):
        flood = self.script("yes error | head -c 1000000 >&2; exit 1")
        self.expect_failure(
            "KGEN_CC", flood, r"(?s)\Akgen: error: cannot compile vecadd.{1,9000}\Z"
        )

    def test_opencl_needs_no_compiler(self):
        absent = dict.fromkeys(("KGEN_CC", "KGEN_CLANG", "KGEN_LLD"), "/absent")
        self.kgen("vecadd", "--target", "opencl", env=absent)

    def test_a_caller_that_ignores_its_children(self):
        subprocess.run(
            [KGEN, "vecadd", "-o", self.folder],
            env=environment(),
            stdout=subprocess.DEVNULL,
            preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN),
            check=True,
        )
        self.assertIn("vecadd.gfx942.hsaco", self.snapshot())


if __name__ == "__main__":
    main()

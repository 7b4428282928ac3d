"""The files that commands write, and those that they must leave alone."""

import os
import resource
import shutil
import subprocess

import harness
from support.vecadd import BUNDLE

SPEC = "family: vecadd\n"
OPENCL = ["--target", "opencl"]


class Generate(harness.KgenTest):
    def test_names_and_folders(self):
        self.write("specs/my-case.v2.yaml", SPEC)
        self.write("-dash.yaml", SPEC)
        for arguments, stem in [
            (["vecadd"], "kgen-out/vecadd"),
            (["generate", "VecAdd", "-oa/b"], "a/b/vecadd"),
            (["specs/my-case.v2.yaml", "--output=c"], "c/my-case.v2"),
            (["vecadd", "--set", "name=other"], "kgen-out/other"),
            ([BUNDLE, "-o", "d"], "d/vecadd"),
            (["--", "-dash.yaml"], "kgen-out/-dash"),
        ]:
            with self.subTest(arguments):
                before = set(self.snapshot())
                (bundle,) = self.kgen_json(*OPENCL, *arguments)["bundles"]
                files = {f"{stem}.{end}" for end in ("kgb", "kgen.c", "kgen.h", "opencl.cl")}
                self.assertEqual(set(bundle["files"]), files)
                self.assertEqual(set(self.snapshot()) - before, files)

    def test_no_what_is_every_preset(self):
        families = self.kgen("--help").stdout.split("Families")[1].split("\n\n")[0]
        bundles = self.kgen_json(*OPENCL)["bundles"]
        listed = [line.split()[0] for line in families.splitlines()[1:]]
        self.assertEqual([bundle["name"] for bundle in bundles], listed)

    def test_make_follows_the_depfile(self):
        if not shutil.which("make"):
            self.skipTest("make is absent")
        spec = self.write("a $b #c/d:e.yaml", SPEC + "name: case\n")
        self.kgen(spec.relative_to(self.folder), *OPENCL, "-o", "out put", "--depfile", "case.d")
        self.write("Makefile", "include case.d\n%.kgb:\n\ttrue\n")
        for changed, stale in (999, False), (1001, True):
            os.utime(spec, (changed, changed))
            os.utime(self.folder / "out put" / "case.kgb", (1000, 1000))
            question = ["make", "--question", "out put/case.kgb"]
            self.assertEqual(subprocess.call(question, cwd=self.folder), int(stale))


class NothingIsLost(harness.KgenTest):
    def setUp(self):
        super().setUp()
        self.write("case.yaml", SPEC)
        self.write("bad.yaml", SPEC + "count: -1\n")
        self.write("a;b.yaml", SPEC)
        (self.folder / "link").symlink_to("case.yaml")
        self.kgen("case.yaml", *OPENCL, "-o", "out")
        self.write("case.yaml", SPEC + "seed: 2\n")
        self.before = self.snapshot()

    def assert_refused(self, arguments, cause, status=2, env=None):
        with self.subTest(arguments):
            error = self.kgen_json(*arguments.split(), status=status, env=env)["error"]
            self.assertIn(cause, error["message"])
            self.assertTrue(error["remedy"])
            self.assertEqual(self.snapshot(), self.before)

    def test_generating(self):
        for arguments, cause in [
            ("case.yaml bad.yaml -o out", "count must be positive"),
            ("case.yaml -o case.yaml", "a file has that name"),
            ("case.yaml -o out --depfile case.yaml", "would overwrite an input"),
            ("case.yaml -o out --depfile link", "would overwrite an input"),
            ("case.yaml -o out --depfile out/../out/case.kgb", "two outputs"),
            ("case.yaml -o out --depfile out", "this is a folder"),
            ("case.yaml -o out --depfile absent/case.d", "the folder does not exist"),
            ("a;b.yaml -o out --depfile case.d", "a depfile cannot name this path"),
            ("out/case.kgb -o out", "would overwrite an input"),
        ]:
            self.assert_refused(f"{arguments} --target opencl", cause)

    def test_a_link_is_never_replaced(self):
        target = self.write("elsewhere/case.d", "old")
        printed = self.write("printed", "earlier\n")
        for name, to in ("good", target), ("broken", "absent"), ("screen", printed):
            (self.folder / name).symlink_to(to)
        command = [harness.KGEN, "case.yaml", *OPENCL, "-o", "out", "--depfile"]
        for name, status in ("broken", 2), ("screen", 2), ("good", 0):
            with printed.open("a") as stream:
                places = {"cwd": self.folder, "stdout": stream, "stderr": stream}
                self.assertEqual(subprocess.call([*command, name], **places), status)
            self.assertTrue((self.folder / name).is_symlink())
        self.assertIn("case.yaml", target.read_text())
        self.assertRegex(printed.read_text(), "(?s)^earlier\n.*leads to no file.*where kgen prints")

    def test_a_missing_compiler(self):
        self.assert_refused("case.yaml -o out", "cannot run kgen-cc", 1, {"KGEN_CC": "/absent"})

    def test_verifying(self):
        for arguments, cause in [
            ("case.yaml --save case.yaml", "would overwrite an input"),
            ("out/case.kgb --junit out/case.kgb", "would overwrite an input"),
            ("case.yaml --save both --junit ./both", "two outputs"),
            ("case.yaml --junit absent/report.xml", "the folder does not exist"),
        ]:
            self.assert_refused(f"verify {arguments}", cause)

    def test_running(self):
        harness.device_names("gpu", "cpu")
        self.write("whole.kgb", BUNDLE.read_bytes())
        self.before = self.snapshot()
        self.assert_refused("run whole.kgb -o whole.kgb", "would overwrite an input")
        self.assert_refused("run whole.kgb bad.yaml -o bad.yaml", "vecadd reads no input")
        self.assert_refused("run whole.kgb --set count=6e10 -o bad.yaml", "memory", status=1)

    def run_plainly(self, *arguments, **options):
        command = [harness.KGEN, *arguments]
        return subprocess.run(
            command, cwd=self.folder, stderr=subprocess.PIPE, check=False, **options
        )

    def test_a_write_that_fails_halfway(self):
        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (len(self.before["out/case.kgb"]) + 99,) * 2)

        result = self.run_plainly("case.yaml", *OPENCL, "-o", "out", preexec_fn=limit_files)
        self.assertEqual(result.returncode, 1)
        self.assertIn(b"cannot write out/case.kgen.c", result.stderr)
        self.assertEqual(self.snapshot(), self.before)

    def test_a_report_that_cannot_be_written_is_a_failure(self):
        for arguments in ["targets"], ["targets", "--json"]:
            reader, writer = os.pipe()
            os.close(reader)
            result = self.run_plainly(*arguments, stdout=writer)
            os.close(writer)
            self.assertEqual(result.returncode, 1)
            self.assertIn(b"cannot write to standard output", result.stderr)


if __name__ == "__main__":
    harness.main()

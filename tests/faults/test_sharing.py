"""Sixteen commands at once, on one cache, one output folder and one state."""

import json
import subprocess

import harness

COUNT = 16
KERNEL = "__kernel void fill(__global int *x) { *x = VALUE; }\n"


class Sharing(harness.KgenTest):
    def together(self, commands, **env):
        started = [
            subprocess.Popen(
                [harness.KGEN, "--json", *command],
                cwd=self.folder,
                env=harness.environment(env),
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
            for command in commands
        ]
        return [json.loads(process.communicate()[0]) for process in started]

    def files(self, folder):
        return {path.name: path.read_bytes() for path in (self.folder / folder).iterdir()}

    def check(self, variants):
        """Each file is whole: what one of the variants writes when it runs alone."""
        for number, variant in enumerate(variants):
            self.kgen(*variant, "-o", f"alone{number}", env={"KGEN_CACHE": "own"})
        commands = [[*variant, "-o", "a/b"] for variant in variants] * (COUNT // 2)
        for report in self.together(commands, KGEN_CACHE="shared/cache"):
            self.assertNotIn("error", report)
        first, second, written = map(self.files, ("alone0", "alone1", "a/b"))
        self.assertEqual(written.keys(), first.keys())
        for name, contents in written.items():
            self.assertIn(contents, (first[name], second[name]), name)

    def test_one_cache_and_one_folder(self):
        self.write("k.cl", KERNEL)
        check = "{kernel: fill, global: [1], local: [1], args: {x: {count: 1}}}"
        self.write("k.yaml", f"family: kernel\nsource: k.cl\nchecks: [{check}]\n")
        run = ["run", "k.yaml", "--device=sim:sm_90"]
        variants = [[*run, f"--set=constants={{VALUE: {value}}}"] for value in (1, 2)]
        self.check(variants)
        self.assertEqual(self.files("shared/cache"), self.files("own"))

    def test_generating_into_one_folder(self):
        variants = [["vecadd", "--target=opencl", f"--set=seed={seed}"] for seed in (1, 2)]
        self.check(variants)

    def test_each_run_on_one_state_counts_once_or_is_refused(self):
        run = ["run", "sections", "--device=sim:sm_90", "--state=counts", "-o", "counts.tsv"]
        sentences = harness.EXAMPLES / "sentences.conllu"
        each = self.kgen_json(*run, sentences)["total"]
        reports = self.together([[*run, sentences]] * COUNT)
        refusals = [report["error"]["message"] for report in reports if "error" in report]
        self.assertLessEqual(set(refusals), {"cannot lock counts: another run is using it"})
        self.assertLess(len(refusals), COUNT)
        self.assertEqual(self.kgen_json(*run)["total"], each * (1 + COUNT - len(refusals)))
        self.assertEqual(self.snapshot().keys(), {"counts", "counts.tsv"})

    def test_a_file_keeps_its_permissions(self):
        self.write("keys.md", "earlier").chmod(0o600)
        self.kgen("keys", "-o", "keys.md")
        self.assertEqual((self.folder / "keys.md").stat().st_mode & 0o777, 0o600)


if __name__ == "__main__":
    harness.main()

"""The command line: its errors, its help and its lists."""

import re
import shlex

import harness
from support.vecadd import BUNDLE, opencl_device

# The arguments, a part of the cause, and a part of the remedy.
MISUSES = [
    ("verfy", "no command or preset 'verfy'", "did you mean 'verify'?"),
    ("run vecad", "unknown preset 'vecad'", "did you mean 'vecadd'?"),
    ("case", "unknown preset 'case'", "did you mean 'case.yaml'?"),
    ("run bare", "unknown preset 'bare'", "write './bare'"),
    ("absent.yaml", "No such file", "check the path"),
    ("run ./", "Is a directory", "readable file"),
    ("kernel.cl", "cannot open the file", "check the path"),
    ("run kernel", "unknown preset", "that family has none"),
    ("run", "needs a spec, a bundle or a preset", "kgen help run"),
    ("bench vecadd case.yaml", "no use for 'case.yaml'", "kgen bench WHAT"),
    ("devices vecadd", "no use for 'vecadd'", "kgen devices"),
    ("vecadd verify", "'verify' must come first", "kgen verify [WHAT...]"),
    ("help vrify", "no command or family 'vrify'", "did you mean 'verify'?"),
    ("--targets sm_90", "no option '--targets'", "did you mean '--target'?"),
    ("-output out", "no option '-output'", "did you mean '--output'?"),
    ("--tar sm_90", "no option '--tar'", "did you mean '--target'?"),
    ("verify --target sm_90", "`kgen verify` has no option '--target'", "--device"),
    ("--target", "--target needs a value", "write --target"),
    ("-o --target opencl", "--output needs a value", "write --output PATH"),
    ("--output=", "--output needs a value", "write --output PATH"),
    ("--version=2", "--version takes no value", "write just --version"),
    ("-o a -o b", "--output is given twice", "keep one"),
    ("run vecadd -o -", "cannot write to standard output", "give it a path"),
    ("--target gfx9420", "unknown target 'gfx9420'", "gfx942"),
    ("vecadd --target sm_90 gfx942", "'gfx942' is no file", "separated by commas"),
    ("verify --device opencl sim:sm_90", "'sim:sm_90' is no file", "devices follow --device"),
    ("run vecadd --set count=5 seed=3", "'seed=3' is no file", "its own --set"),
    ("case.yaml case.yaml", "would be named 'case'", "another 'name'"),
    ("run vecadd --device ,", "names no device", "kgen devices"),
    ("run vecadd --device cuda,hip", "uses one device", "kgen verify"),
    ("run vecadd --device gpu", "'gpu' is not the name of a device", "opencl[:N]"),
    ("run vecadd --device cuda:99", "cuda", ""),
    ("bench vecadd --device hip:99", "hip", ""),
    ("verify vecadd --device cuda:99", "cuda", ""),
    ("run cut.kgb", "bundle", "again"),
    ("verify cut.kgb", "bundle", "again"),
    ("run whole.kgb --set schedule.group_size=64", "is compiled into whole.kgb", "the spec"),
    ("run whole.kgb --set family=other", "family is compiled into", "the spec"),
]


class Misuse(harness.KgenTest):
    def test_each_has_a_cause_a_remedy_and_status_2(self):
        self.write("case.yaml", "family: vecadd\n")
        self.write("bare", "family: vecadd\n")
        self.write("whole.kgb", BUNDLE.read_bytes())
        self.write("cut.kgb", BUNDLE.read_bytes()[:1000])
        before = self.snapshot()
        for line, cause, remedy in MISUSES:
            with self.subTest(line):
                report = self.kgen_json(*shlex.split(line), status=2)
                self.assertEqual(list(report), ["error"])
                self.assertEqual(report["error"]["status"], 2)
                self.assertIn(cause, report["error"]["message"])
                self.assertIn(remedy, report["error"]["remedy"])
                self.assertEqual(self.snapshot(), before)

    def test_an_error_goes_to_standard_error_alone(self):
        result = self.kgen("--target", status=2)
        self.assertEqual(result.stdout, "")
        self.assertEqual(
            result.stderr, "kgen: error: --target needs a value\nnote: write --target T,...\n"
        )

    def test_json_is_utf8_whatever_the_path(self):
        self.assertEqual(self.kgen_json("\udce9.yaml", status=2)["error"]["file"], "_.yaml")


class Help(harness.KgenTest):
    def rows(self, heading):
        block = re.search(
            rf"^{heading}.*:\n((?:  .*\n)+)", self.kgen("--help").stdout, re.MULTILINE
        )
        return re.findall(r"^  (\w+)", block[1], re.MULTILINE)

    def test_each_command_has_examples_whose_options_it_takes(self):
        commands = self.rows("Commands")
        self.assertLessEqual({"run", "verify", "bench", "devices", "targets"}, set(commands))
        for command in commands:
            with self.subTest(command):
                text = self.kgen(command, "--help").stdout
                self.assertEqual(self.kgen_json("help", command), {"help": text})
                options, examples = text.split("\nExamples:\n  kgen")
                for option in re.findall(r" (--?\w+)", examples):
                    self.assertRegex(options, rf"\n  (-\w, )?{option}\b")

    def test_the_spec_that_help_shows_is_the_preset(self):
        for family in self.rows("Families"):
            with self.subTest(family):
                spec = self.kgen("help", family).stdout.split("is this spec:\n")[1]
                self.kgen(self.write(f"{family}.yaml", spec), "--target", "opencl", "-o", "copy")
                self.kgen(family, "--target", "opencl", "-o", "preset")
                files = self.snapshot()
                self.assertEqual(files[f"copy/{family}.kgb"], files[f"preset/{family}.kgb"])

    def test_version(self):
        version = self.kgen_json("--version")["version"]
        self.assertRegex(version, r"^\d+\.\d+\.\d+$")
        self.assertEqual(self.kgen("--version").stdout, f"kgen {version}\n")


class Lists(harness.KgenTest):
    def test_targets_say_how_far_each_was_taken(self):
        phrases = {
            "hardware": "run on hardware",
            "simulated": "simulated",
            "compiled": "compiled only",
        }
        text = self.kgen("targets").stdout
        targets = {t["name"]: t for t in self.kgen_json("targets")["targets"]}
        self.assertLessEqual({"opencl", "sm_70", "sm_90", "gfx90a", "gfx1201"}, set(targets))
        for name, target in targets.items():
            self.assertRegex(text, rf"\n{name} +\S+ +{phrases[target['status']]} ")

    def test_every_listed_device_runs_under_its_name_and_kind(self):
        phrases = {"gpu": "a GPU", "cpu": "a CPU", "simulator": "a simulator"}
        text = self.kgen("devices").stdout
        harness.device_names()
        for device in harness.devices():
            name, kind = device["name"], device["kind"]
            with self.subTest(name):
                self.assertRegex(text, rf"\n{name} +{device['target']} +{kind} ")
                run = self.kgen("run", BUNDLE, "--set", "count=9", "--device", name).stdout
                caption = f"device {name} ({device['description']}, {phrases[kind]})\n"
                self.assertTrue(run.startswith(caption), run)

    def test_the_default_device_is_a_gpu_if_there_is_one(self):
        harness.device_names("gpu", "cpu")
        has_gpu = any(device["kind"] == "gpu" for device in harness.devices())
        report = self.kgen_json("run", BUNDLE, "--set", "count=9")
        self.assertEqual(
            (report["kind"], report["simulated"]), ("gpu" if has_gpu else "cpu", False)
        )

    def test_a_spec_runs_on_opencl_without_llvm(self):
        arguments = ["run", "vecadd", "--set", "count=9", "--device", opencl_device()]
        self.assertEqual(self.kgen_json(*arguments, env={"KGEN_CC": "/absent"})["count"], 9)


if __name__ == "__main__":
    harness.main()

"""`kgen verify` on real bundles: its reports, and the file of saved digests.

digests-v1.json was saved by the first release, and every later one must still agree with it.
"""

import json
from pathlib import Path
from xml.etree import ElementTree

import harness
from support import bundles
from support.vecadd import BUNDLE, opencl_device

FIXTURE = Path(__file__).with_name("digests-v1.json")
SAVED = FIXTURE.read_text()
DIGESTS = json.loads(SAVED)["bundles"][0]["digests"]


def on_devices(report):
    return [result for result in report["results"] if result["device"] != "static"]


class EveryDevice(harness.KgenTest):
    def test_agrees_with_the_fixture(self):
        names = harness.device_names()
        report = self.kgen_json(
            "verify", BUNDLE, "--against", FIXTURE, "--save", "new.json", "--junit", "report.xml"
        )
        for name in names:
            results = [r for r in report["results"] if r["device"] == name]
            self.assertEqual({r["case"]: r["digest"] for r in results}, DIGESTS, name)
            for result in results:
                self.assertEqual((result["bundle"], result["status"]), ("vecadd", "pass"))
                self.assertEqual(result["checked"], ["right", "same"])
                self.assertEqual(result["simulated"], name.startswith("sim:"))

        kinds = {device["name"]: device["kind"] for device in report["devices"]}
        uses = {"gpu": "hardware", "cpu": "cpu", "simulator": "simulated", None: "compiled"}
        self.assertEqual(set(report["targets"]), {"opencl", "sm_75", "gfx942"})
        for target, use in report["targets"].items():
            ran_on = {kinds[r["device"]] for r in on_devices(report) if r["target"] == target}
            self.assertEqual(use, next(uses[k] for k in uses if k in ran_on or k is None))

        saved = json.loads(self.snapshot()["new.json"])
        self.assertEqual(saved["bundles"], json.loads(SAVED)["bundles"])
        self.assertEqual(saved["devices"], report["devices"])
        root = ElementTree.parse(self.folder / "report.xml").getroot()
        self.assertEqual(len(root.findall("testsuite/testcase")), len(report["results"]))
        self.assertEqual(root.get("failures"), "0")


class OneDevice(harness.KgenTest):
    def setUp(self):
        super().setUp()
        self.device = ["--device", opencl_device()]

    def test_a_cpu_is_not_called_hardware(self):
        text = self.kgen("verify", BUNDLE, "--device", harness.device_names("cpu")[0]).stdout
        self.assertIn("target opencl   run on a CPU, not on a GPU\n", text)
        self.assertIn("target gfx942   compiled only\n", text)
        self.assertNotIn("hardware", text)

    def test_a_changed_digest_fails_its_case_alone(self):
        changed = SAVED.replace(DIGESTS["vecadd 257"], "0" * 16, 1)
        self.write("saved.json", changed)
        report = self.kgen_json("verify", BUNDLE, *self.device, "--against", "saved.json", status=1)
        (failed,) = [result for result in report["results"] if result["status"] != "pass"]
        self.assertEqual(failed["case"], "vecadd 257")
        self.assertIn("the saved file has 0000000000000000", failed["message"])

    def test_fail_fast_skips_what_follows_a_failure(self):
        self.write("saved.json", SAVED.replace(DIGESTS["vecadd 64"], "0" * 16, 1))
        arguments = ["verify", BUNDLE, *self.device, "--against", "saved.json", "--fail-fast"]
        statuses = [r["status"] for r in on_devices(self.kgen_json(*arguments, status=1))]
        self.assertEqual(statuses, ["pass", "pass", "fail"] + ["skip"] * 17)

    def test_a_family_without_random_cases_checks_nothing(self):
        messages = self.kgen("verify", BUNDLE, *self.device, "--random", "3", status=1).stderr
        self.assertIn("vecadd has no random cases", messages)
        self.assertIn("nothing was checked", messages)

    def test_digests_hold_under_another_name_and_schedule_and_as_windows_saves_them(self):
        text = SAVED.replace(DIGESTS["vecadd 1"], DIGESTS["vecadd 1"].upper())
        self.write("saved.json", "\ufeff" + text.replace("\n", "\r\n"))
        self.write("other.yaml", "family: vecadd\nschedule: {group_size: 96, vectors_per_item: 3}")
        report = self.kgen_json("verify", "other.yaml", *self.device, "--against", "saved.json")
        self.assertEqual([r["checked"] for r in on_devices(report)], [["right", "same"]] * 20)

    def test_digests_of_another_spec_are_no_comparison(self):
        arguments = ["verify", BUNDLE, "--set", "seed=2", *self.device, "--against", FIXTURE]
        messages = self.kgen(*arguments, status=1).stderr
        self.assertIn("warning: no digests were saved for vecadd", messages)
        self.assertIn("another `seed`", messages)
        self.assertIn("no case in common", messages)

    def test_a_code_object_that_disagrees_with_its_manifest_fails(self):
        faulty = bundles.plant(BUNDLE, self.folder / "faulty.kgb", "gfx942", b"gfx942", b"gfx941")
        report = self.kgen_json("verify", faulty, *self.device, status=1)
        (failed,) = [result for result in report["results"] if result["status"] != "pass"]
        self.assertEqual((failed["device"], failed["target"]), ("static", "gfx942"))


class NothingChecked(harness.KgenTest):
    def setUp(self):
        super().setUp()
        self.kgen("vecadd", "--target", "opencl", "-o", ".")

    def test_is_a_failure(self):
        no_opencl = {"OCL_ICD_VENDORS": str(self.folder / "none"), "OCL_ICD_FILENAMES": None}
        report = self.kgen_json("verify", "vecadd.kgb", "--save", "saved", status=1, env=no_opencl)
        self.assertIn("nothing was checked", report["error"]["message"])
        self.assertEqual(report["targets"], {"opencl": "compiled"})
        self.assertNotIn("saved", self.snapshot())
        for result in report["results"]:
            self.assertEqual((result["status"], result["checked"]), ("skip", []))
            self.assertIn("holds opencl", result["message"])

    def test_a_named_device_without_an_artefact_is_an_error(self):
        simulator = harness.device_names("simulator")[0]
        error = self.kgen_json("verify", "vecadd.kgb", "--device", simulator, status=2)["error"]
        self.assertIn("holds opencl", error["message"])
        self.assertIn("--target", error["remedy"])

    def test_a_missing_compiler_names_the_ways_around_it(self):
        arguments = ["verify", "vecadd", "--device", harness.device_names("simulator")[0]]
        error = self.kgen_json(*arguments, status=1, env={"KGEN_CC": "/absent"})["error"]
        self.assertIn("--device opencl", error["remedy"])


class BadInput(harness.KgenTest):
    def test_saved_digests(self):
        for contents, cause in [
            ("", "this is not JSON"),
            (SAVED[:200], "this is not JSON"),
            (SAVED.encode("utf-16"), "in UTF-8"),
            ("[" * 100000, "this is not JSON"),
            (SAVED.replace('"drop-in 1"', '"vecadd 1"'), "duplicate"),
            (b" " * ((64 << 20) + 1), "larger than the limit"),
            ("[]", "not a file of saved digests"),
            ('{"results": []}', "not a file of saved digests"),
            (SAVED.replace('"version": 1', '"version": 2'), "of version 2"),
            (SAVED.replace('"version": 1', '"version": "1"'), '"version" must be a whole'),
            (SAVED.replace('"version": 1', '"version": 1.0'), '"version" must be a whole'),
            (f"```json\n{SAVED}```\n", "near '`'"),
            (SAVED.replace(DIGESTS["vecadd 1"], "12345"), "bundle 1 of the saved digests"),
            (SAVED.replace('"digests":', '"digest":'), "bundle 1 of the saved digests"),
        ]:
            with self.subTest(contents[:40], cause=cause):
                self.write("saved.json", contents)
                error = self.kgen_json("verify", "--against", "saved.json", status=2)["error"]
                self.assertEqual(error["file"], "saved.json")
                self.assertIn(cause, error["message"])
                self.assertTrue(error["remedy"])

    def test_the_saved_file_is_an_input(self):
        self.write("saved.json", SAVED)
        result = self.kgen("verify", "--against", "saved.json", "--save", "saved.json", status=2)
        self.assertIn("would overwrite an input", result.stderr)

    def test_numbers_of_random_cases(self):
        for text in ["0", "x", "3-2", "0-2", "2-", "1.5", "10001", "5-10005", "1-4294967297"]:
            result = self.kgen("verify", "--random", text, status=2)
            self.assertIn(f"--random is '{text}'", result.stderr)

    def test_time_limit(self):
        result = self.kgen("verify", status=2, env={"KGEN_CASE_SECONDS": "soon"})
        self.assertIn("KGEN_CASE_SECONDS is 'soon'", result.stderr)


if __name__ == "__main__":
    harness.main()

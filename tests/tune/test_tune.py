"""`kgen tune` on an OpenCL CPU. Planted code, and not a stopwatch, decides which schedule wins."""

import json
from pathlib import Path

from harness import SOURCE, KgenTest, device_names, main
from support.bundles import plant

STORE = b"sum[k * GROUP_SIZE + item] = sums[k];"
FIRST = b"const size_t item = get_local_id(0);"
# The schedule `cpu`, which a CPU takes without tuning, has four vectors an item, and `gpu` one.
DAWDLE = FIRST + b" for (volatile int n = 0; VECTORS_PER_ITEM > 1 && n < 50000; n++) {}"


class Tune(KgenTest):
    def setUp(self):
        super().setUp()
        self.env = {"KGEN_TUNING": str(self.folder / "records")}
        self.device = ("--device", device_names("cpu")[0])

    def call(self, *arguments, **options):
        return self.kgen_json(*arguments, *self.device, env=self.env, **options)

    def planted(self, old, new):
        self.kgen("vecadd", "--target", "opencl", "--set", "count=65536", "-o", ".")
        return plant(self.folder / "vecadd.kgb", self.folder / "planted.kgb", "opencl", old, new)

    def outcomes(self, report):
        return {result["schedule"]: result["status"] for result in report["results"]}

    def benched(self, *what):
        return self.call("bench", *what)["results"][0]["schedule"]

    def test_later_runs_use_the_fastest(self):
        bundle = self.planted(FIRST, DAWDLE)
        digest = self.call("run", bundle)["digest"]
        report = self.call("tune", bundle)
        self.assertEqual((report["untuned"], report["schedule"]), ("cpu", "gpu"))
        self.assertEqual(self.outcomes(report), {"gpu": "timed", "cpu": "timed"})
        self.assertEqual([path for path in self.folder.glob("records/*/*")], [Path(report["file"])])
        self.assertEqual(self.benched(bundle, "--set", "count=4096"), "gpu")
        self.assertEqual(self.benched("vecadd.kgb"), "cpu")  # other code
        self.assertEqual(self.call("run", bundle)["digest"], digest)
        text = self.kgen("tune", bundle, *self.device, env=self.env).stdout
        self.assertRegex(text, r"chose gpu, at .* without tuning \(cpu\)\nrecorded in .*0.kgt")

    def test_a_bad_schedule_is_rejected(self):
        faults = {
            b"sum[k * GROUP_SIZE + item] = sums[k] + 1;": "but",
            STORE + b" __builtin_trap();": "crashed",
        }
        for fault, message in faults.items():
            with self.subTest(fault=fault):
                either = b"{\n#if VECTORS_PER_ITEM == 1\n%s\n#else\n%s\n#endif\n}" % (fault, STORE)
                report = self.call("tune", self.planted(STORE, either))
                self.assertEqual(self.outcomes(report), {"gpu": "rejected", "cpu": "timed"})
                self.assertIsNone(report["results"][0]["rate"])
                self.assertIn(message, report["results"][0]["message"])
                self.assertEqual(report["schedule"], "cpu")

    def test_nothing_is_recorded_if_the_usual_schedule_is_wrong(self):
        self.call("tune", self.planted(STORE, STORE.replace(b"= ", b"= -")), status=1)
        self.assertFalse((self.folder / "records").exists())

    def test_a_family_that_picks_for_itself_takes_each_schedule(self):
        spec = SOURCE / "tests" / "htm" / "fixtures" / "tiny.yaml"
        small = ("--set", "bench={rows: 4, streams: 3}", "--set", "schedule.group_items=1")
        report = self.call("tune", spec, *small)
        self.assertEqual(self.outcomes(report), {"forced": "timed", "fused": "skipped"})
        self.assertEqual(Path(report["file"]).name, "2.kgt")

    def test_a_bundle_without_schedules_needs_none(self):
        self.write("f.yaml", "family: rpn\nkernels: [compiled]\nprograms: {f: x + 1}\n")
        report = self.call("tune", "f.yaml")
        self.assertEqual([report[key] for key in ("schedule", "file", "results")], [None, None, []])

    def test_refusals(self):
        simulated = self.kgen_json("tune", "vecadd", "--device", "sim:sm_90", status=2)
        self.assertIn("is a simulator", json.dumps(simulated))
        self.write("records", "a file, where the folder should be")
        self.assertIn("KGEN_TUNING", self.call("tune", "vecadd", status=2)["error"]["remedy"])


if __name__ == "__main__":
    main()

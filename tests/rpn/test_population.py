"""Populations through the command: verify on every device, its power to fail, and bench."""

import subprocess
from pathlib import Path

import harness
from support import bundles

BUILT = harness.BUILD / "tests" / "rpn"
BUNDLE = BUILT / "population.kgb"
FIXTURES = Path(__file__).parent / "fixtures"
SIMULATOR = "sim:sm_90"

# What PoCL, both simulators and a GPU give for population.yaml. Users keep such results.
DIGESTS = {
    "population opcodes": "a60c605f2450663d",
    "population trees": "f54a1fde885e0b7a",
    "population stacks": "5ff325c83d4fa56f",
    "population gradients": "aac5f71dcfc5cc16",
    "population sweeps": "3c0bad4ceaa77364",
    "population blocks": "0616bcf12de2a329",
    "population mixtures": "cfd3f8fc8901737e",
    "population remainders": "736d48e82ac4c9b4",
    "population rows": "866277723651e34f",
    "population derivatives": "376c0a6ae909141c",
}


def own_results(report):
    return [result for result in report["results"] if result["case"] in DIGESTS]


class Population(harness.KgenTest):
    def test_every_device_gives_the_kept_digests(self):
        results = own_results(self.kgen_json("verify", BUNDLE))
        for device in harness.device_names():
            found = {r["case"]: r["digest"] for r in results if r["device"] == device}
            self.assertEqual(found, DIGESTS, device)

    def test_the_library_on_the_simulators(self):
        for device in harness.device_names("simulator"):
            command = [BUILT / "test_population_library", device]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_a_bundle_of_the_first_release_still_runs(self):
        report = self.kgen_json("verify", FIXTURES / "population-1.kgb", "--device", SIMULATOR)
        statuses = {r["case"]: r["status"] for r in own_results(report)}
        # Its table lacks the add that one case needs.
        self.assertEqual(statuses, dict.fromkeys(DIGESTS, "pass") | {"population rows": "skip"})

    def test_verify_finds_a_wrong_instruction(self):
        faulty = bundles.plant(BUNDLE, self.folder / "faulty.kgb", "sm_75", b"mul.rn", b"add.rn")
        report = self.kgen_json("verify", faulty, "--device", SIMULATOR, status=1)
        self.assertEqual([r["status"] for r in own_results(report)], ["fail"] * len(DIGESTS))

    def test_tables_that_leave_parts_of_the_interpreter_empty(self):
        for setting in "keep=[dup]", "keep=[sub, select]":
            arguments = "--set", "kernels=[population]", "--set", setting, "--device", SIMULATOR
            self.write("few.yaml", "family: rpn\n")
            report = self.kgen_json("verify", "few.yaml", *arguments)
            self.assertEqual(len(own_results(report)), len(DIGESTS))

    def test_fast_maths_stays_near(self):
        self.write(
            "fast.yaml", "{family: rpn, kernels: [population], math: fast, keep: [add, sin]}"
        )
        devices = ",".join(harness.device_names("simulator", "gpu"))
        results = own_results(self.kgen_json("verify", "fast.yaml", "--device", devices))
        self.assertEqual({r["status"] for r in results}, {"pass"})

    def bench(self, bundle, *settings, status=0):
        small = "rows=600", "population.count=5", "population.nodes=15", *settings
        arguments = [word for setting in small for word in ("--set", setting)]
        return self.kgen_json("bench", bundle, *arguments, status=status)

    def test_bench_counts_nodes_and_rows(self):
        for settings in (
            ["population.bench=device", "population.gradients=true"],
            ["population.bench=host"],
        ):
            (result,) = self.bench(BUNDLE, *settings)["results"]
            self.assertAlmostEqual(result["rate"] * 1e9 * result["seconds"], 5 * 15 * 600, 3)

    def test_bench_names_what_its_trees_lack(self):
        for setting, words in ("population.sines=0.5", "cos"), ("population.nodes=14", "odd"):
            report = self.bench(BUNDLE, "population.bench=host", setting, status=2)
            self.assertIn(words, str(report["error"]))


if __name__ == "__main__":
    harness.main()

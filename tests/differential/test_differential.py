"""A few random cases of each kind agree with their oracles, and between all devices."""

from collections import Counter

import harness
from differential import campaign, kernels
from lbm import boxes
from support import bundles

BUILT = harness.BUILD / "tests"


class Differential(harness.KgenTest):
    def assert_agree(self, results, count):
        names = harness.device_names()
        self.assertEqual([r for r in results if r["status"] != "pass"], [])
        self.assertEqual(Counter(r["device"] for r in results), dict.fromkeys(names, count))
        self.assertEqual(len({r["digest"] for r in results}), count)
        self.assertTrue(all("same" in r["checked"] for r in results))
        self.assertGreater(sum("right" in r["checked"] for r in results), 0.7 * len(results))

    def random(self, bundle, numbers, *options, status=0):
        report = self.kgen_json("verify", bundle, "--random", numbers, *options, status=status)
        return [result for result in report["results"] if result["device"] != "static"]

    def test_drawn_kernels(self):
        self.assert_agree(campaign.compare(self.folder, "kernels", 0, 3, 4, []), 3 * 4)

    def test_drawn_kernels_that_ptxas_gets_wrong_unless_prevented(self):
        if "cuda:0" not in harness.device_names("gpu"):
            self.skipTest("no NVIDIA GPU was found")
        drawn = [kernels.Kernel(seed) for seed in (1004, 6022, 8000, 11005)]
        campaign.write_kernels(self.folder / "k.yaml", drawn, 16)
        self.kgen("verify", "k.yaml", "--device", "cuda")

    def test_drawn_formulas_over_a_drawn_table(self):
        self.assert_agree(campaign.compare(self.folder, "formulas", 0, 3, 30, []), 3)

    def test_random_cases_of_what_other_tests_compile(self):
        flow = self.write("flat.yaml", boxes.STORED["flat"])
        names = {"htm/tiny": 1, "sections/sections": 1, "rpn/small": 2, "rpn/population": 1}
        for what, kinds in {flow: 1, **{BUILT / f"{n}.kgb": k for n, k in names.items()}}.items():
            with self.subTest(what.name):
                self.assert_agree(self.random(what, "4"), 4 * kinds)

    def test_drawn_specs_are_accepted(self):
        for kind in campaign.DRAWERS:
            for seed in range(5):
                campaign.write_spec(self.folder / f"{kind}-{seed}.yaml", kind, seed, 0, 0)
        report = self.kgen_json(*self.snapshot(), "--target", "opencl")
        self.assertEqual(len(report["bundles"]), 5 * len(campaign.DRAWERS))

    def test_a_case_repeats_by_its_number_and_finds_a_fault(self):
        bundle, device = BUILT / "rpn" / "small.kgb", ("--device", "sim:sm_90")
        whole, part = (
            {r["case"]: r["digest"] for r in self.random(bundle, numbers, *device)}
            for numbers in ("3", "3-3")
        )
        self.assertEqual(part, {name: whole[name] for name in whole if name.endswith(" 3")})
        faulty = bundles.plant(bundle, self.folder / "bad.kgb", "sm_75", b"mul.rn", b"add.rn")
        failed = [r for r in self.random(faulty, "3", *device, status=1) if r["status"] == "fail"]
        self.assertEqual(len({r["case"].rsplit(" ", 1)[0] for r in failed}), 2)


if __name__ == "__main__":
    harness.main()

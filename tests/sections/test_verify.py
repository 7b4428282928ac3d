"""The sections suite and benchmark pass on sound bundles, and the suite fails on planted faults."""

from harness import KgenTest, device_names, main
from support import bundles

ODD = "schedule={tile_items: 7, words_per_item: 5, table_items: 33, table_run: 100, delegates: 3}"

# The text before and after, and a case that must notice. They go into one bundle, to build it once.
FAULTS = [
    (b"return k == units;", b"return true;", "every hash the same"),
    (b"atom_add(pool + (uint)entry, extra);", b";", "hot keys"),
    (b"k < repeats; k++", b"k < 1; k++", "loops, repeats and lone words"),
    (b"atomic_max(report + BATCH_BAD_LINK, ~link);", b"", "a link that leaves its sentence"),
]


class Verify(KgenTest):
    def test_an_odd_schedule_and_a_full_drop_in_table_pass(self):
        devices = ",".join(device_names("simulator", "gpu"))
        tight = "drop_in={sections: 200, slots: 97}"
        report = self.kgen_json(
            "verify", "sections", "--set", ODD, "--set", tight, "--device", devices
        )
        self.assertEqual({result["status"] for result in report["results"]}, {"pass"})

    def test_planted_faults_are_caught(self):
        self.kgen("sections", "--target", "opencl", "-o", ".")
        bundle = self.folder / "sections.kgb"
        for old, new, _ in FAULTS:
            bundles.plant(bundle, bundle, "opencl", old, new)
        report = self.kgen_json("verify", bundle, "--device", device_names("cpu")[0], status=1)
        statuses = {result["case"]: result["status"] for result in report["results"]}
        self.assertEqual(statuses["chain"], "pass")
        for _, _, case in FAULTS:
            self.assertEqual(statuses[case], "fail", case)

    def test_the_benchmark_counts_every_word(self):
        small = "sample={words: 16000, vocabulary: 4}"
        (result,) = self.kgen_json("bench", "sections", "--set", small)["results"]
        self.assertEqual(result["total"], 16000)
        self.assertTrue(100 < result["distinct"] <= 696)


main()

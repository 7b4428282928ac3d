"""The htm suite passes on shapes that the preset's variants lack, and fails on a planted fault."""

import unittest

from harness import KgenTest, device_names, main
from support import bundles

# Columns that do not fill a word, and tie for three places.
ODD = """family: htm
input_bits: 33
spatial_pooler: {columns: 33, active_columns: 3}
temporal_memory: {cells_per_column: 1, max_segments: 33, max_synapses_per_segment: 3,
                  activation_threshold: 2, min_threshold: 2, max_new_synapse_count: 2}
schedule: {group_items: 7}
"""

# All that the pooler can do besides, and limits that are soon reached.
LOCAL = """family: htm
input_bits: 77
spatial_pooler: {columns: 203, active_columns: 12, inhibition: local, inhibition_radius: 20,
                 potential_radius: 25, stimulus_threshold: 2, boost_strength: 3,
                 duty_cycle_period: 20, min_pct_overlap_duty_cycle: 0.5}
temporal_memory: {cells_per_column: 5, max_segments: 150, max_synapses_per_segment: 12,
                  max_segments_per_cell: 1, activation_threshold: 5, min_threshold: 4,
                  max_new_synapse_count: 8, predicted_segment_decrement: 0.05,
                  repeat_winners: false}
schedule: {group_items: 64}
"""

# Sources of 32 bits, two chunks a lane, columns that share index rows, scratch in global memory.
LARGE = """family: htm
input_bits: 64
spatial_pooler: {columns: 8200, active_columns: 70}
temporal_memory: {max_segments: 1500, max_synapses_per_segment: 200, max_new_synapse_count: 180,
                  predicted_segment_decrement: 0.01}
schedule: {group_items: 64}
"""


def simulator():
    if "sim:sm_90" not in device_names("simulator"):
        raise unittest.SkipTest("the PTX simulator was not found")
    return "sim:sm_90"


class Verify(KgenTest):
    def test_the_preset_skips_nothing(self):
        """The suite skips a case if the spec does not learn, or does not reach its sparsity."""
        results = self.kgen_json("verify", "htm", "--device", simulator())["results"]
        self.assertEqual({result["status"] for result in results}, {"pass"})
        self.assertIn("fused: thresholds converge", {result["case"] for result in results})

    def test_other_shapes_pass(self):
        for name, spec in {"odd.yaml": ODD, "local.yaml": LOCAL, "large.yaml": LARGE}.items():
            with self.subTest(name):
                self.write(name, spec)
                results = self.kgen_json("verify", name, "--device", simulator())["results"]
                self.assertEqual({result["status"] for result in results}, {"pass"})

    def test_a_planted_fault_is_caught(self):
        self.write("odd.yaml", ODD)
        self.kgen("odd.yaml", "--target", "sm_90", "-o", ".")
        hash_constant = str(0x7FEB352D).encode()
        good, bad = self.folder / "odd.kgb", self.folder / "bad.kgb"
        bundles.plant(good, bad, "sm_90", hash_constant, b"2146121007")
        results = self.kgen_json("verify", bad, "--device", simulator(), status=1)["results"]
        self.assertIn("differ from the oracle's", str(results))


main()

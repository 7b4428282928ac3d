"""What an htm spec may not say about its model, and what the preset promises."""

import re

from harness import KgenTest, main

# The line that is added to a sound spec, and what the message must hold.
FAULTS = [
    ("spatial_pooler: {columns: 0}", ["columns"]),
    ("temporal_memory: {cells_per_column: 0}", ["cells_per_column"]),
    ("temporal_memory: {cells_per_column: 33}", ["32"]),
    ("spatial_pooler: {active_columns: 8}", ["activation_threshold is 13", "columns is only 8"]),
    ("spatial_pooler: {columns: 30, active_columns: 40}", ["is 40", "columns is only 30"]),
    ("spatial_pooler: {active_columns: 40, sparsity: 0.02}", ["both"]),
    ("spatial_pooler: {stimulus_threshold: 101}", ["input_bits is only 100"]),
    ("spatial_pooler: {inhibition: threshold, boost_strength: 1}", ["no effect"]),
    ("temporal_memory: {min_threshold: 14}", ["activation_threshold is only 13"]),
    ("temporal_memory: {max_synapses_per_segment: 12}", ["is only 12"]),
    ("temporal_memory: {permanence_increment: 0.000001}", ["rounds to 0"]),
]


class Specs(KgenTest):
    def source(self, what):
        self.kgen(what, "--set", "name=case", "--target", "opencl", "-o", ".")
        return (self.folder / "case.opencl.cl").read_text()

    def test_each_fault_is_named_at_its_line(self):
        for line, words in FAULTS:
            with self.subTest(line):
                self.write("case.yaml", f"family: htm\ninput_bits: 100\n{line}\n")
                message = self.kgen("case.yaml", "--target", "opencl", status=2).stderr
                for word in ["case.yaml:3:", *words]:
                    self.assertIn(word, message)

    def test_a_model_needs_an_input_and_a_size_that_fits(self):
        self.write("case.yaml", "family: htm\n")
        self.assertIn("input_bits", self.kgen("case.yaml", status=2).stderr)
        self.write("case.yaml", "family: htm\ninput_bits: 65535\nspatial_pooler: {columns: 65536}")
        self.assertIn("2 GiB", self.kgen("case.yaml", status=2).stderr)

    def test_sparsity_rounds_to_the_nearest_count(self):
        self.write("case.yaml", "family: htm\ninput_bits: 100\n")
        self.assertIn("#define ACTIVE_COLUMNS 41\n", self.source("case.yaml"))

    def test_a_stream_of_the_preset_takes_at_most_6_mb(self):
        (size,) = re.findall(r"A stream takes (\d+) bytes", self.source("htm"))
        self.assertLessEqual(int(size), 6_000_000)


main()

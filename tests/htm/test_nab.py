"""The NAB scorer, and the preset on some of NAB's files."""

import math
import sys

from harness import SOURCE, KgenTest, main, shared

sys.path.insert(0, str(SOURCE / "tools" / "bench"))
import nab


class Scorer(KgenTest):
    def test_the_range_rule_alone_scores_50_8(self):
        folder = shared("data/nab")
        corpus = nab.read_corpus(folder)
        values = nab.read_numbers(folder / "data", corpus, "value")
        by_threshold = nab.totals(corpus, {name: nab.range_rule(v) for name, v in values.items()})
        self.assertAlmostEqual(max(by_threshold.values()), 50.8, places=1)

    def test_each_part_of_the_rule(self):
        corpus = [nab.make_series("one", 100, [(40, 50)])]
        for rows, expected in [
            ([], 0),
            ([14], 0),
            ([15], -5.5),
            ([40, 45], 100),
            ([50], 50 + 50 * math.tanh(2.5 / 11) / math.tanh(2.5)),
            ([40, 60], 100 - 5.5 * math.tanh(2.5)),
        ]:
            with self.subTest(rows):
                by_threshold = nab.totals(corpus, {"one": [float(r in rows) for r in range(100)]})
                self.assertAlmostEqual(nab.score_at(by_threshold, 0.5), expected)

    def test_the_preset_finds_a_change_that_stays_within_the_range(self):
        name = "artificialWithAnomaly/art_daily_flatmiddle.csv"
        corpus = [series for series in nab.read_corpus(shared("data/nab")) if series.name == name]
        (self.folder / name).parent.mkdir()
        self.kgen(
            "run",
            "htm",
            shared("data/nab/data") / name,
            "-o",
            name,
            "--set",
            "anomaly.range_rule=false",
        )
        by_threshold = nab.totals(corpus, nab.read_numbers(self.folder, corpus, "anomaly_score"))
        self.assertGreater(nab.score_at(by_threshold, 0.5), 70)


if __name__ == "__main__":
    main()

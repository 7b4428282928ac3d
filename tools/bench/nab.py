"""Scores anomaly detectors on the Numenta Anomaly Benchmark, by its standard profile.

The rule is that of Lavin and Ahmad, "Evaluating Real-time Anomaly Detection Algorithms" (2015).
NAB is a folder with data/ and labels/combined_windows.json.

    nab.py NAB --results FOLDER      the output of `kgen run htm NAB/data -o FOLDER`
    nab.py NAB --range-rule          the range rule alone, which must give 50.8
    nab.py NAB --seeds 5 -- htm --set anomaly.range_rule=false      runs `kgen run`, and times it
"""

from __future__ import annotations

import argparse
import csv
import json
import math
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

FALSE_ALARM_WEIGHT = 0.11
RANGE_MARGIN = 0.05
ALARM = 0.5


@dataclass
class Series:
    """What a detection on each row is worth, and the window that the row lies in, if any."""

    name: str
    first_scored: int
    windows: list[int | None]
    worths: list[float]
    window_count: int


def sigmoid(position: float) -> float:
    return -1.0 if position > 3 else 2 / (1 + math.exp(5 * position)) - 1


def make_series(name: str, rows: int, spans: Sequence[tuple[int, int]]) -> Series:
    """`spans` holds the first and the last row of each window, in order."""
    windows: list[int | None] = [None] * rows
    worths = [-FALSE_ALARM_WEIGHT] * rows
    for number, (left, right) in enumerate(spans):
        width = right - left + 1
        for row in range(left, right + 1):
            windows[row] = number
            worths[row] = sigmoid(-(right - row + 1) / width) / sigmoid(-1)
        for row in range(right + 1, rows):
            worths[row] = FALSE_ALARM_WEIGHT * sigmoid((row - right) / max(width - 1, 1))
    return Series(name, min(math.floor(0.15 * rows), 750), windows, worths, len(spans))


def read_column(path: Path, name: str) -> list[str]:
    with path.open(newline="", encoding="utf-8") as file:
        rows = csv.reader(file)
        column = next(rows).index(name)
        return [row[column] for row in rows]


def read_corpus(nab: Path) -> list[Series]:
    labels = json.loads((nab / "labels" / "combined_windows.json").read_text(encoding="utf-8"))
    corpus = []
    for name, windows in sorted(labels.items()):
        times = read_column(nab / "data" / name, "timestamp")
        spans = [[times.index(end.split(".")[0]) for end in window] for window in windows]
        corpus.append(make_series(name, len(times), [(left, right) for left, right in spans]))
    return corpus


def totals(corpus: Sequence[Series], scores: dict[str, list[float]]) -> dict[float, float]:
    """The corpus's score, from 0 for no detection to 100, at each threshold that changes it."""
    detections = [
        (scores[series.name][row], number, row)
        for number, series in enumerate(corpus)
        for row in range(series.first_scored, len(series.worths))
    ]
    detections.sort(key=lambda detection: detection[0], reverse=True)
    scale = 100 / (2 * sum(series.window_count for series in corpus))
    earned: dict[tuple[int, int], float] = {}
    total, at_threshold = 0.0, {math.inf: 0.0}
    for score, number, row in detections:
        window, worth = corpus[number].windows[row], corpus[number].worths[row]
        if window is None:
            total += worth
        elif worth > earned.get((number, window), -1):
            total += worth - earned.get((number, window), -1)
            earned[number, window] = worth
        at_threshold[score] = scale * total
    return at_threshold


def score_at(by_threshold: dict[float, float], threshold: float) -> float:
    return by_threshold[min(t for t in by_threshold if t >= threshold)]


def evaluate(corpus: Sequence[Series], scores: dict[str, list[float]]) -> dict[str, float]:
    """Both halves are scored at the whole corpus's best threshold. The preset was tuned on the
    even one: the first, third, ... file by name."""
    for series in corpus:
        if len(scores[series.name]) != len(series.worths):
            raise SystemExit(f"{series.name}: the result does not have a row for each row")
    whole = totals(corpus, scores)
    threshold = max(whole, key=lambda t: whole[t])
    return {
        "score": whole[threshold],
        "threshold": min(threshold, 1.0),
        "score_at_0.5": score_at(whole, ALARM),
        "even_half": score_at(totals(corpus[0::2], scores), threshold),
        "odd_half": score_at(totals(corpus[1::2], scores), threshold),
    }


def range_rule(values: Iterable[float]) -> list[float]:
    least, most = math.inf, -math.inf
    scores = []
    for value in values:
        margin = RANGE_MARGIN * (most - least)
        scores.append(float(least < most and not least - margin <= value <= most + margin))
        least, most = min(least, value), max(most, value)
    return scores


def read_numbers(folder: Path, corpus: Sequence[Series], column: str) -> dict[str, list[float]]:
    return {s.name: list(map(float, read_column(folder / s.name, column))) for s in corpus}


def run_kgen(command: list[str], corpus: Sequence[Series]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        started = time.monotonic()
        subprocess.run([*command, "-o", folder], check=True, stdout=subprocess.DEVNULL)
        seconds = time.monotonic() - started
        scores = read_numbers(Path(folder), corpus, "anomaly_score")
    return {**evaluate(corpus, scores), "seconds": seconds}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("nab", type=Path)
    parser.add_argument("arguments", nargs="*", help="for `kgen run`: WHAT and options")
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("--results", type=Path)
    mode.add_argument("--range-rule", action="store_true")
    mode.add_argument("--seeds", type=int, help="the mean over seeds 1 to this")
    parser.add_argument("--kgen", default="kgen")
    given = parser.parse_intermixed_args()

    corpus = read_corpus(given.nab)
    if given.results:
        runs = [evaluate(corpus, read_numbers(given.results, corpus, "anomaly_score"))]
    elif given.range_rule:
        values = read_numbers(given.nab / "data", corpus, "value")
        runs = [evaluate(corpus, {name: range_rule(v) for name, v in values.items()})]
    else:
        command = [given.kgen, "run", *(given.arguments or ["htm"]), str(given.nab / "data")]
        seeds = range(1, given.seeds + 1)
        runs = [run_kgen([*command, "--set", f"seed={seed}"], corpus) for seed in seeds]
    means = {key: round(statistics.fmean(run[key] for run in runs), 3) for key in runs[0]}
    print(json.dumps({**means, "scores": [round(run["score"], 2) for run in runs]}))


if __name__ == "__main__":
    main()

"""Runs lbm's benchmark flows, and sets kgen's outputs beside the published figures.

    python3 tools/lbm/accuracy.py --data ../shared/data/lbm

It prints the table of docs/lbm-results.md, and exits with 1 if a figure is out of bounds.
"""

from __future__ import annotations

import argparse
import csv
import json
import math
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Column = NDArray[np.float64]


@dataclass
class Figure:
    name: str
    value: float
    low: float
    high: float
    allowed: float | None  # relative, beyond the interval; None if it is only shown

    def miss(self) -> float:
        nearest = min(max(self.value, self.low), self.high)
        return (self.value - nearest) / nearest

    def holds(self) -> bool:
        return self.allowed is None or abs(self.miss()) <= self.allowed


@dataclass
class Outcome:
    report: dict[str, Any]
    folder: Path
    data: Path

    def series(self, file: str, name: str | None, *columns: str) -> list[Column]:
        rows = [row for row in read_rows(self.folder / file) if row.get("name") == name]
        return [np.array([row[column] for row in rows], float) for column in columns]

    def in_interval(self, case: str, name: str, value: float, allowed: float | None) -> Figure:
        rows = read_rows(self.data / "schaefer_turek1996.csv")
        (row,) = (row for row in rows if (row["case"], row["quantity"]) == (case, name))
        return Figure(name, value, float(row["low"]), float(row["high"]), allowed)


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open() as stream:
        return list(csv.DictReader(line for line in stream if not line.startswith("#")))


def peak(times: Column, values: Column, near: int) -> tuple[float, float]:
    """The time and the height of the parabola through a sample and its neighbours."""
    if not 0 < near < len(times) - 1:
        return math.nan, math.nan
    a, b, c = np.polyfit(times[near - 1 : near + 2] - times[near], values[near - 1 : near + 2], 2)
    return float(times[near] - b / (2 * a)), float(c - b * b / (4 * a))


def steady_cylinder(run: Outcome) -> Iterator[Figure]:
    forces, probes = run.report["forces"]["cylinder"], run.report["probes"]
    drop = probes["front"]["mean"]["pressure"] - probes["back"]["mean"]["pressure"]
    yield run.in_interval("2D-1", "cD", forces["cd"], 0.01)
    yield run.in_interval("2D-1", "cL", forces["cl"], None)
    yield run.in_interval("2D-1", "dP", drop, 0.01)


def shedding_cylinder(run: Outcome) -> Iterator[Figure]:
    forces = run.report["forces"]["cylinder"]
    strouhal = forces["strouhal"] or math.nan
    yield run.in_interval("2D-2", "cD_max", forces["cd_max"], 0.01)
    yield run.in_interval("2D-2", "cL_max", forces["cl_max"], 0.03)
    yield run.in_interval("2D-2", "St", strouhal, 0.01)
    # Half a period after the last peak of the lift that leaves room for it.
    period = 0.1 / strouhal
    times, lift = run.series("forces.csv", "cylinder", "time", "fy")
    window = abs(times[-1] - 1.1 * period - times) <= period / 2
    highest, _ = peak(times, lift, int(np.argmax(np.where(window, lift, -np.inf))))
    front, back = (run.series("probes.csv", name, "pressure")[0] for name in ("front", "back"))
    drop = float(np.interp(highest + period / 2, times, front - back))
    yield run.in_interval("2D-2", "dP", drop, 0.01)


def drag(body: str, expected: float, allowed: float) -> Callable[[Outcome], Iterator[Figure]]:
    def judge(run: Outcome) -> Iterator[Figure]:
        yield Figure("cD", run.report["forces"][body]["cd"], expected, expected, allowed)

    return judge


def taylor_green(run: Outcome) -> Iterator[Figure]:
    """The dissipation is the loss of mean kinetic energy between one sample and the next."""
    times, energy = run.series("energy.csv", None, "time", "kinetic_energy")
    middles = (times[1:] + times[:-1]) / 2
    dissipation = -np.diff(energy) / np.diff(times) / (2 * math.pi) ** 3
    when, most = peak(middles, dissipation, int(np.argmax(dissipation)))
    rows = read_rows(run.data / "tgv3d_re1600_spectral512.csv")
    expected, expected_time = max((float(row["dissipation"]), float(row["t"])) for row in rows)
    yield Figure("peak dissipation", most, expected, expected, 0.03)
    yield Figure("its time", when, expected_time, expected_time, 0.03)


# Each has its spec's stem, its settings and its judge.
CASES: dict[str, tuple[str, list[str], Callable[[Outcome], Iterator[Figure]]]] = {
    "cylinder": ("cylinder", [], drag("cylinder", 5.58, 0.005)),
    "cylinder-f16": ("cylinder", ["storage=f16"], drag("cylinder", 5.58, 0.01)),
    "schaefer-turek-1": ("schaefer-turek-1", [], steady_cylinder),
    "schaefer-turek-2": ("schaefer-turek-2", [], shedding_cylinder),
    "sphere-si": ("sphere-si", [], drag("ball", 1.09, 0.05)),
    "taylor-green": ("taylor-green", [], taylor_green),
}


def solve(name: str, options: argparse.Namespace, folder: Path) -> Outcome:
    stem, settings, _ = CASES[name]
    specs = [place / f"{stem}.yaml" for place in (options.examples, Path("examples"))]
    what = next((spec for spec in specs if spec.exists()), specs[0])
    if options.bundles:
        what, settings = options.bundles / f"{name}.kgb", []
    command = [options.kgen, "run", what, "--json", "-o", folder]
    for setting in [*settings, "write_fields=false", *options.set]:
        command += ["--set", setting]
    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    return Outcome(report, folder, options.data)


def print_figures(name: str, run: Outcome) -> bool:
    if "error" in run.report:
        print(f"| {name} | failed: {run.report['error']['message']} |")
        return False
    figures = list(CASES[name][2](run))
    for f in figures:
        published = f"{f.low:.4g}" + (f" to {f.high:.4g}" if f.high > f.low else "")
        allowed = f"{f.allowed:.1%}{'' if f.holds() else ', MISSED'}" if f.allowed else ""
        cells = name, f.name, f"{f.value:.5g}", published, f"{f.miss():+.2%}", allowed
        print("|", " | ".join(cells), f"| {run.report['mlups']:,.0f} |", flush=True)
    return all(f.holds() for f in figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", help=f"of {', '.join(CASES)}; all if none is named")
    parser.add_argument("--kgen", default="build/bin/kgen")
    parser.add_argument("--data", type=Path, required=True, help="the published tables")
    parser.add_argument("--examples", type=Path, default="examples", help="searched first")
    parser.add_argument("--bundles", type=Path, help="a folder with CASE.kgb, in place of specs")
    parser.add_argument("--set", action="append", default=[], help="as for kgen")
    parser.add_argument("--keep", type=Path, help="a folder for kgen's outputs")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"no such case: {', '.join(sorted(unknown))}")
    print("| Case | Figure | kgen | Published | Off by | Allowed | MLUPS |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        held = [print_figures(n, solve(n, options, folder / n)) for n in options.cases or CASES]
    raise SystemExit(0 if all(held) else 1)


if __name__ == "__main__":
    main()

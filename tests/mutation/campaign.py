"""Measures the share of mutated kernels that `kgen verify` catches. See docs/verify.md.

A bundle that the folder already holds is used as it is.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import harness
from lbm import boxes
from mutation import mutants
from support import bundles

TARGET, DEVICE = "sm_90", "sim:sm_90"
# A tenth of the usual budget ends an endless loop sooner. No sound kernel comes near it.
SIMULATOR = {"KGEN_SIM_THREADS": "1", "KGEN_SIM_BUDGET": "50000000"}
PRESETS = ["vecadd", "sections", "htm", "rpn", "lbm"]
SPECS = {"lbm-faces": boxes.STORED["turn-0"]}


class Subject:
    """A sound bundle, and the digests that any other device would give for it."""

    def __init__(self, name: str, folder: Path) -> None:
        self.folder, self.bundle = folder, folder / f"{name}.kgb"
        self.digests = folder / f"{name}.json"
        what = name
        if name in SPECS:
            what = f"{name}.yaml"
            (folder / what).write_text(SPECS[name])
        if not self.bundle.exists():
            self.kgen(what, "--target", TARGET, "-o", ".").check_returncode()
        saving = self.kgen("verify", self.bundle, "--device", DEVICE, "--save", self.digests)
        saving.check_returncode()
        self.ptx = bundles.artefact(self.bundle, TARGET).decode()

    def kgen(self, *arguments: harness.Argument) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [harness.KGEN, *arguments],
            cwd=self.folder,
            env=harness.environment(SIMULATOR),
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if "--json" in arguments else None,
            text=True,
            check=False,
        )

    def sample(self, seed: int, count: int) -> list[mutants.Mutant]:
        """Kernels of schedules that are not meant for NVIDIA's GPUs are left out."""
        endings = tuple(f"_{name}" for name in bundles.schedules_unsuited(self.bundle, "nvidia"))
        return mutants.sample(self.ptx, endings, seed, count)

    def failure(self, line: int, new: str) -> str | None:
        """What `kgen verify` says of the bundle with one line changed, unless it passes."""
        with tempfile.NamedTemporaryFile(suffix=".kgb", dir=self.folder) as file:
            changed = mutants.apply(self.ptx, line, new).encode()
            bundles.plant(self.bundle, Path(file.name), TARGET, self.ptx.encode(), changed)
            options = ["--device", DEVICE, "--against", self.digests, "--fail-fast", "--json"]
            run = self.kgen("verify", file.name, *options)
        failed = [r for r in json.loads(run.stdout).get("results", []) if r["status"] == "fail"]
        if run.returncode != bool(failed) or (failed and not failed[0]["target"]):
            raise RuntimeError(f"line {line} as `{new}` was not run to a verdict: {run.stdout}")
        return f"{failed[0]['case']}: {failed[0]['message']}" if failed else None

    def fate(self, mutant: mutants.Mutant) -> str:
        if self.failure(mutant.line, mutant.new):
            return "caught"
        return "ran unnoticed" if self.failure(mutant.line, "trap;") else "never ran"


def measure(name: str, options: argparse.Namespace) -> Counter[tuple[str, bool]]:
    """Prints the survivors. Returns the mutants by their kind and whether they were caught."""
    subject = Subject(name, options.folder)
    sample = subject.sample(options.seed, options.count)
    tally: Counter[tuple[str, bool]] = Counter()
    with ThreadPoolExecutor(options.jobs) as pool:
        for m, fate in zip(sample, pool.map(subject.fate, sample), strict=True):
            tally[m.kind, fate == "caught"] += 1
            if fate != "caught":
                place = f"{name}.{TARGET}.ptx:{m.line}"
                print(f"{place}: {fate}: {m.kind} in {m.function}: {m.old} -> {m.new}", flush=True)
    return tally


def row(name: str, tally: Counter[tuple[str, bool]]) -> str:
    cells = [f"{tally[k, True]}/{tally[k, True] + tally[k, False]}" for k in mutants.KINDS]
    caught = sum(tally[kind, True] for kind in mutants.KINDS)
    return f"| {name} | {' | '.join(cells)} | {caught / tally.total():.1%} of {tally.total()} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda text: Path(text).resolve(), help="for the bundles")
    parser.add_argument("--only", action="append", choices=[*PRESETS, *SPECS])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=20, help="of each kind, in each bundle")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    tallies = {name: measure(name, options) for name in options.only or [*PRESETS, *SPECS]}
    print(f"| Bundle | {' | '.join(mutants.KINDS)} | Caught |")
    for name, tally in (*tallies.items(), ("all", sum(tallies.values(), Counter()))):
        print(row(name, tally))


if __name__ == "__main__":
    main()

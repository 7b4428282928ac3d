"""Compares seeded random bundles between their oracles and all devices. See docs/verify.md.

A bundle or a file of digests that the folder already holds is used as it is. So the same command,
on a copy of the folder, holds another machine's devices to this one's bits, with no compiler.
"""

import argparse
import json
import random
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import harness
from differential import kernels, specs

# Bundles; the run-time cases of each; and the formulas or kernels in each.
KINDS = {
    "interpreters": (3, 250, 0),
    "lbm": (20, 25, 0),
    "htm": (6, 50, 0),
    "formulas": (12, 100, 100),
    "sections": (3, 600, 0),
    "kernels": (12, 16, 25),
}
DRAWERS = {
    "interpreters": specs.interpreters,
    "lbm": specs.lattice,
    "htm": specs.model,
    "sections": specs.counter,
}


def kgen(*arguments: harness.Argument) -> dict:
    command = [harness.KGEN, "--json", *arguments]
    run = subprocess.run(command, env=harness.environment(), capture_output=True, check=False)
    report = json.loads(run.stdout)
    if run.returncode and not any(r["status"] == "fail" for r in report.get("results", [])):
        raise RuntimeError(f"{arguments}: {run.stderr.decode()}")
    return report


def write_kernels(path: Path, drawn: list[kernels.Kernel], launches: int) -> None:
    path.with_suffix(".cl").write_text(kernels.source(drawn))
    checks = [kernel.check(number) for kernel in drawn for number in range(launches)]
    spec = {"family": "kernel", "source": path.with_suffix(".cl").name, "checks": checks}
    path.write_text(json.dumps(spec))


def write_spec(path: Path, kind: str, seed: int, cases: int, members: int) -> None:
    dice = random.Random(f"{kind} {seed}")
    if kind == "kernels":
        write_kernels(path, [kernels.Kernel(1000 * seed + k) for k in range(members)], cases)
    else:
        spec = specs.formulas(dice, members) if kind == "formulas" else DRAWERS[kind](dice)
        path.write_text(json.dumps(spec, indent=1))


def compare(folder: Path, kind: str, seed: int, cases: int, members: int, devices: list[str]):
    """The results of one bundle, as `kgen verify --json` gives them."""
    spec, bundle, digests = (folder / f"{kind}-{seed}.{end}" for end in ("yaml", "kgb", "json"))
    if not bundle.exists():
        write_spec(spec, kind, seed, cases, members)
        kgen(spec, "--target", "opencl,sm_90,gfx942", "-o", folder)
    options = ["--against" if digests.exists() else "--save", digests]
    options += [word for device in devices for word in ("--device", device)]
    if kind != "kernels":
        options += ["--random", f"{10000 * seed + 1}-{10000 * seed + cases}"]
    return [r for r in kgen("verify", bundle, *options)["results"] if r["device"] != "static"]


def shrink(folder: Path, seed: int, devices: list[str]) -> None:
    """Drops each statement and expression of a kernel without which it still fails."""
    spec = folder / f"shrunk-{seed}.yaml"

    def fails(left_out: set[int]) -> bool:
        write_kernels(spec, [kernels.Kernel(seed, left_out)], KINDS["kernels"][1])
        options = [word for device in devices for word in ("--device", device)]
        return "error" in kgen("verify", spec, "--fail-fast", *options)

    left_out: set[int] = set()
    for number in range(1, kernels.Kernel(seed).e.part_count + 1):
        before, after = (
            kernels.Kernel(seed, left_out | more).source() for more in (set(), {number})
        )
        if before != after and fails(left_out | {number}):
            left_out.add(number)
    print(f"{spec} {'fails' if fails(left_out) else 'does not fail'}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("bundles", nargs="*", help="as lbm-3; the default is all of KINDS")
    parser.add_argument("--device", action="append", default=[])
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--shrink", type=int, metavar="N", help="the failing kernel_N")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    if options.shrink is not None:
        return shrink(options.folder, options.shrink, options.device)
    names = options.bundles or [f"{k}-{n + 1}" for k, row in KINDS.items() for n in range(row[0])]

    def run(name: str) -> list[dict]:
        kind, seed = name.split("-")
        results = compare(options.folder, kind, int(seed), *KINDS[kind][1:], options.device)
        counts = Counter(r["status"] for r in results)
        wrong = [r for r in results if r["status"] == "fail"]
        lines = (f"\n  {r['case']} on {r['device']}: {r['message']}" for r in wrong)
        print(f"{name}: {dict(counts)}{''.join(lines)}", flush=True)
        return results

    with ThreadPoolExecutor(options.jobs) as pool:
        results = [r for some in pool.map(run, names) for r in some]
    totals = Counter(
        (r["bundle"].split("-")[0], r["device"], r["status"], *r["checked"]) for r in results
    )
    for key, count in sorted(totals.items()):
        print(*key, count)
    raise SystemExit(any(r["status"] == "fail" for r in results))


if __name__ == "__main__":
    main()

"""The order of accuracy of each lattice and collision, in f64, on two flows with exact solutions.

    PYTHONPATH=tests python3 tests/lbm/convergence.py --save cpu.json
    PYTHONPATH=tests python3 tests/lbm/convergence.py --device cuda --against cpu.json

The viscosity is fixed and speeds fall with the grid, so the Reynolds number stays the same.
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

import numpy as np

from harness import KGEN, environment

SIZES = 16, 32, 64
LEAST_ORDER, EXACT = 1.8, 1e-10
COLLISIONS = "bgk", "trt", "mrt", "regularized", "regularized_moments", "cumulant"
METHODS = [
    (lattice, collision)
    for lattice in ("D2Q9", "D3Q15", "D3Q19", "D3Q27")
    for collision in COLLISIONS
    if collision != "cumulant" or lattice in ("D2Q9", "D3Q27")
]


def poiseuille(axes, n):
    """A force along x, and along z too, between walls across y. Returns the compiled keys, the
    run-time keys, and the exact velocity."""
    viscosity, peak = 0.25, np.array([0.8, 0, 0.6][:axes]) / n
    y = (np.arange(n) + 0.5) / n
    keys = {
        "size": [1, n, 1][:axes],
        "viscosity": viscosity,
        "body_force": (8 * viscosity * peak / n**2).tolist(),
        "initial.velocity": [f"{4 * u} * y/ny * (1 - y/ny)" for u in peak],
        "steps": round(20 * n**2 / (math.pi**2 * viscosity)),  # the start decays by exp(-20)
    }
    compiled = {"boundaries": {"y-": "wall", "y+": "wall"}}
    return compiled, keys, 4 * (y * (1 - y))[:, None, None] * peak


def shear_wave(axes, n):
    """A wave along the diagonal of x and the last axis, which a uniform flow carries."""
    viscosity, steps, k = 0.05, n**2 // 4, 2 * math.pi / n
    last = "yz"[axes - 2]
    wave = np.array([0.4, -0.4] if axes == 2 else [0.4, 0.3, -0.4]) / n
    stream = np.array([0.5, 0.2, 0.1][:axes]) / n
    keys = {
        "size": [n, n] if axes == 2 else [n, 1, n],
        "viscosity": viscosity,
        "initial.velocity": [
            f"{mean} + {u} * sin(2*pi*(x + {last})/nx)"
            for mean, u in zip(stream, wave, strict=True)
        ],
        "steps": steps,
    }
    centres = np.arange(n) + 0.5
    phase = k * (centres[:, None] + centres - (stream[0] + stream[-1]) * steps)
    shape = np.sin(phase) * math.exp(-2 * viscosity * k**2 * steps)
    return {}, keys, stream + shape.reshape([n, n, 1] if axes == 2 else [n, 1, n, 1]) * wave


FLOWS = {"poiseuille": poiseuille, "shear_wave": shear_wave}


def kgen(*arguments):
    command = KGEN, *arguments
    done = subprocess.run(command, env=environment(), capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"kgen {' '.join(map(str, arguments))}\n{done.stderr}")
    return done.stdout


def make_bundle(case, folder, targets):
    """Returns the case's bundle in the folder, and generates it unless it is there."""
    flow, lattice, collision = case
    bundle = folder / f"{'-'.join(case)}.kgb"
    if not bundle.exists():
        compiled, keys, _ = FLOWS[flow](int(lattice[1]), SIZES[0])
        method = {"lattice": lattice, "collision": collision, "storage": "f64"}
        spec = bundle.with_suffix(".yaml")
        spec.write_text(json.dumps({"family": "lbm", **method, **compiled}))
        kgen(spec, *settings(keys), "--set", "schedule.steps_per_sweep=1", *targets, "-o", folder)
    return bundle


def settings(keys):
    return [word for key, value in keys.items() for word in ("--set", f"{key}={json.dumps(value)}")]


def measure(case, bundle, device=()):
    """The errors, as root mean squares over that of the flow's variation, and the digests."""
    flow, lattice, _ = case
    axes, errors, digests = int(lattice[1]), [], []
    for n in SIZES:
        _, keys, exact = FLOWS[flow](axes, n)
        with tempfile.TemporaryDirectory() as out:
            report = json.loads(kgen("run", bundle, *settings(keys), *device, "--json", "-o", out))
            velocity = np.load(Path(out) / "velocity.npy")
        exact = np.broadcast_to(exact, velocity.shape)
        variation = exact - exact.mean(axis=tuple(range(axes)))
        errors.append(float(np.linalg.norm(velocity - exact) / np.linalg.norm(variation)))
        digests.append(report["digest"])
    return errors, digests


def order(errors):
    """The lower of the orders from one size to the next."""
    return min(math.log2(coarse / fine) for coarse, fine in pairwise(errors))


def converges(errors):
    return max(errors) < EXACT or order(errors) >= LEAST_ORDER


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("words", nargs="*", help="only the cases with all of these, as D3Q19 trt")
    parser.add_argument("--device", help="as for kgen run")
    parser.add_argument("--target", default="opencl,sm_75", help="of the bundles that it makes")
    parser.add_argument("--bundles", type=Path, help="a folder that keeps them between runs")
    parser.add_argument("--save", type=Path, help="a file for the digests")
    parser.add_argument("--against", type=Path, help="digests that an earlier run saved")
    parser.add_argument("--jobs", type=int, default=1, help="cases to run at once")
    options = parser.parse_args()
    cases = [(flow, *method) for flow in FLOWS for method in METHODS]
    cases = [case for case in cases if set(options.words) <= set(case)]
    if not cases:
        parser.error("no case has all of those words")
    device = ("--device", options.device) if options.device else ()
    expected = json.loads(options.against.read_text()) if options.against else None

    found, failures = {}, 0
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(options.jobs) as pool:
        folder = options.bundles or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)

        def run(case):
            return measure(case, make_bundle(case, folder, ("--target", options.target)), device)

        for case, (errors, digests) in zip(cases, pool.map(run, cases), strict=True):
            name = " ".join(case)
            found[name] = digests
            verdict = "pass" if converges(errors) else "FAIL"
            if expected is not None:
                verdict += ", same digests" if expected.get(name) == digests else ", digests FAIL"
            failures += "FAIL" in verdict
            rate = "exact" if max(errors) < EXACT else f"{order(errors):.3f}"
            print(f"{name:38}", *(f"{e:.2e}" for e in errors), rate, verdict, flush=True)
    if options.save:
        options.save.write_text(json.dumps(found, indent=1))
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())

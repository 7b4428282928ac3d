"""The highest Reynolds number of a cell at which each collision keeps a flow finite.

    stability.py KGEN [--jobs N] [--device D]

It prints the table of docs/lbm-methods.md, from which tools/lbm/regime.c takes its limits.
"""

import argparse
import json
import subprocess
from bisect import bisect_left
from concurrent.futures import ThreadPoolExecutor
from itertools import product

SPEED, STEPS = 0.1, 30000
LADDER = 5, 10, 15, 20, 30, 50, 100, 200, 300, 1000, 10000
COLLISIONS = "bgk", "trt", "mrt", "regularized", "cumulant"
WALLS = {"x-": "wall", "x+": "wall", "y-": "wall", "y+": {"wall": [SPEED, 0]}}
TUNNEL = {"x-": {"inlet": [SPEED, 0]}, "x+": "pressure_outlet", "y-": "slip", "y+": "slip"}
LAYERS = [f"{SPEED} * tanh(80 * (0.25 - abs(y/ny - 0.5)))", f"{SPEED / 20} * cos(2*pi*x/nx)"]
FLOWS = {
    "A cavity": {"size": [64, 64], "boundaries": WALLS},
    "A cylinder behind an inlet": {
        "size": [160, 48],
        "boundaries": TUNNEL,
        "obstacles": {"post": {"where": "(x-40)^2 + (y-23.3)^2 - 36"}},
    },
    "Shear layers, periodic": {"size": [64, 64], "boundaries": {}, "initial.velocity": LAYERS},
}


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("kgen")
    parser.add_argument("--jobs", type=int, default=1)
    options, rest = parser.parse_known_args()

    def blows_up(flow, collision, reynolds):
        keys = {**FLOWS[flow], "collision": collision, "viscosity": SPEED / reynolds}
        settings = [f"--set={key}={json.dumps(value)}" for key, value in keys.items()]
        command = [options.kgen, "run", "lbm", f"--set=steps={STEPS}", *settings, *rest]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode and "blew up" not in done.stderr:
            raise SystemExit(done.stderr)
        return done.returncode != 0

    def limit(case):
        return (0, *LADDER)[bisect_left(LADDER, True, key=lambda rung: blows_up(*case, rung))]

    print("| |", " | ".join(f"`{name}`" for name in COLLISIONS), "|\n" + "|---" * 6 + "|")
    with ThreadPoolExecutor(options.jobs) as pool:
        limits = pool.map(limit, product(FLOWS, COLLISIONS))
        for flow in FLOWS:
            print(f"| {flow} |", *(f"{next(limits):,} |" for _ in COLLISIONS), flush=True)


main()

"""Verifies more combinations of faces, lattices, collisions and storage than CI has time for.

    matrix.py KGEN FOLDER [--only NAME]... [ARGUMENT]...

writes each spec to FOLDER and runs `KGEN verify` on it with the other arguments. It takes minutes.
"""

import argparse
import itertools
import subprocess
from pathlib import Path

from boxes import STORED, depth, spec, turned

PERIODIC = ["periodic"] * 2


def specs():
    yield from STORED.items()
    storages = itertools.cycle(["f64", "f32", "f16"])
    flat = ["trt", "cumulant", "regularized_moments", "mrt", "regularized"]
    deep = [
        ("D3Q19", "trt"),
        ("D3Q15", "regularized_moments"),
        ("D3Q19", "mrt"),
        ("D3Q27", "cumulant"),
        ("D3Q19", "regularized_moments"),
    ]
    for turn, (lattice, collision) in enumerate(deep):
        keys = {"collision": flat[turn], "storage": next(storages), **depth(2 + turn % 3)}
        yield f"flat-{turn}", spec("D2Q9", turned(turn, 2), **keys)
        keys = {"collision": collision, "storage": next(storages), **depth([2, 2, 3, 2, 0][turn])}
        yield f"deep-{turn}", spec(lattice, turned(turn), **keys)
    driven = {"body_force": [1e-5, 0, 0], "smagorinsky": 0.1}
    yield "porous", spec("D3Q19", PERIODIC * 3, **driven, **depth(3))
    yield "porous-flat", spec("D2Q9", PERIODIC * 2, storage="f16", body_force=[1e-5, 0])
    yield "periodic", spec("D3Q19", PERIODIC * 3, obstacles=False, storage="f16")
    yield "cavity", spec("D3Q27", ["wall"] * 6, obstacles=False)
    yield "tunnel", spec("D3Q19", ["inlet", "pressure_outlet"] + ["slip"] * 4, collision="trt")
    yield "mirrors", spec("D3Q27", ["slip"] * 4 + PERIODIC, storage="f64")
    yield "outlets", spec("D3Q15", ["open_outlet", "pressure_outlet"] * 3, obstacles=False)
    yield "inlets", spec("D3Q15", PERIODIC + ["inlet"] * 3 + ["open_outlet"], **driven)


def main():
    parser = argparse.ArgumentParser(usage=__doc__, allow_abbrev=False)
    parser.add_argument("kgen")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", action="append")
    options, rest = parser.parse_known_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    chosen = [(name, text) for name, text in specs() if name in (options.only or [name])]
    failed = []
    for name, text in chosen:
        path = options.folder / f"{name}.yaml"
        path.write_text(text)
        if subprocess.call([options.kgen, "verify", path, *rest]) != 0:
            failed.append(name)
    print(f"{len(chosen) - len(failed)} of {len(chosen)} passed", *failed)
    raise SystemExit(bool(failed) or not chosen)


main()

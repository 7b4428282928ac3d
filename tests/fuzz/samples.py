"""The inputs that each fuzzer starts from: the project's own examples and fixtures, all sound."""

import io
import struct
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from harness import EXAMPLES, KGEN, SOURCE, environment
from support import bundles

TESTS = SOURCE / "tests"
CASES = TESTS / "fuzz" / "cases"
PROBE = TESTS / "runtime/fixtures/format-1.kgb"
FRAME = b"<frame>"  # as in states.c
SCHEDULES_AT = 48  # in a bundle


def kgen(folder: Path, *arguments: str | Path) -> None:
    subprocess.run(
        [KGEN, *arguments], cwd=folder, env=environment(), check=True, capture_output=True
    )


def contents(*patterns: str) -> Iterator[bytes]:
    for pattern in patterns:
        yield from (path.read_bytes() for path in sorted(SOURCE.glob(pattern)))


def specs(folder: Path) -> Iterator[bytes]:
    yield from contents("examples/*.yaml", "tests/fuzz/cases/*.yaml", "tests/rpn/*.yaml")
    yield b"family: vecadd\n#set name=sum\n#set limits={registers: 64, kernels: [a]}\n"
    yield (
        b"family: htm\nlimits.unchecked: warn\nencoders:\n"
        b"  load: {scalar: {minimum: 0, maximum: 100, resolution: 1, periodic: true}}\n"
        b"  timestamp: {day_of_week: {radius: 1, utc_offset: 2}, weekend: {}}\n"
        b"  method: {category: {values: [GET, PUT]}}\n"
    )
    yield b"<<: &base {family: lbm, size: [&side 16, *side]}\n#set viscosity=1/6\n"


def expressions(folder: Path) -> Iterator[bytes]:
    yield b"0.02 * sin(2*pi*y/length) + (x < 1 && !y ? `x` % 3 : -x**2)"
    yield b"# a guess\r\nrpn: length gravity div sqrt 6 mul\r\n"
    yield b"rpn: [1,2,3] [4,5,6] dot x swap dup mul add"
    yield (
        b"1\tstandard\nadd\t0x0a\n"
        b"ramp\t0x400\tlo x -- y\tt = max(x - lo, 0); y = t * t\thelp\t0 2 -> 4\tr\tx < lo\n"
        b"ramp(1, x) + 2"
    )
    yield b"1\tk3d\nhalf\t0x401\tv:vector s -- w:vector\tw.x = v.x * s; w.y = 0; w.z = s\nx"
    for source in contents("examples/*.cl", "tests/builtins/names.cl"):
        yield (b"//cl\n" + source).ljust(len(source) // 64 * 64 + 128)  # see scan_source()
    yield (
        b'//cl\n#pragma once\n#include "a.cl"\n#pragma OPENCL FP_CONTRACT ON\n'
        b'_Pragma("clang fp contract(on)") float sin(float x) { return co ## s(x); }\n'
    )


def without_code(bundle: bytes) -> bytes:
    """The artefacts come last, and a mutation within them would tell nothing."""
    table, _ = bundles.SPAN.unpack_from(bundle, bundles.ARTEFACTS_AT)
    (first_name,) = struct.unpack_from("<I", bundle, table)
    rest = bundles.ARTEFACTS_AT + bundles.SPAN.size
    return bundle[: bundles.ARTEFACTS_AT] + bytes(bundles.SPAN.size) + bundle[rest:first_name]


def bundle_files(folder: Path) -> Iterator[bytes]:
    examples = [EXAMPLES / name for name in ("detector.yaml", "own-lattice.yaml")]
    kgen(folder, "vecadd", "sections", *examples, CASES / "lbm.yaml", "--target=opencl", "-o", ".")
    yield from (without_code(path.read_bytes()) for path in sorted(folder.glob("*.kgb")))
    yield from map(without_code, contents("tests/lbm/**/*.kgb", "tests/rpn/fixtures/*.kgb"))
    yield from contents("tests/kernel/checks-v1.kgb", "tests/verify/digests-v1.json")


def ptx(folder: Path) -> Iterator[bytes]:
    yield bundles.artefact(PROBE, "sm_70")
    yield from contents("tests/fuzz/cases/*.ptx")


def code_objects(folder: Path) -> Iterator[bytes]:
    yield bundles.artefact(PROBE, "gfx942")


def meshes(folder: Path) -> Iterator[bytes]:
    yield from contents("tests/lbm/fixtures/wedge.stl")
    corners = np.array([[1, 1, 1], [9, 2, 1], [4, 8, 2], [5, 4, 8]], dtype="<f4")
    faces = [corners[list(face)] for face in ((0, 2, 1), (0, 1, 3), (1, 2, 3), (2, 0, 3))]
    records = b"".join(bytes(12) + face.tobytes() + bytes(2) for face in faces)
    yield b"solid".ljust(80) + struct.pack("<I", len(faces)) + records
    facet = "facet normal 0 0 1\nouter loop\n{}endloop\nendfacet\n"
    vertices = ("".join(f"vertex {x} {y} {z}\n" for x, y, z in face) for face in faces[1:])
    text = f"solid open\n{''.join(map(facet.format, vertices))}endsolid\n"
    yield from (text.encode(), text.encode("utf-16"))


def tables(folder: Path) -> Iterator[bytes]:
    yield from contents("examples/formulas.csv", "examples/pendulum.csv", "tests/fuzz/cases/*.csv")
    yield 'sep=;\r\nTitle\r\nx;"y"\r\n1.234,5;\u22122e-3\r\n;nan\r\n'.encode("utf-16")
    yield b"timestamp;value\nTue, 1 Apr 2014 1:05:00.5 pm +02:00;1 234,5\n1396357500;2\n01/02/14;3\n"
    numbers = np.arange(24).reshape(6, 4)
    records = np.zeros(3, dtype=np.dtype([("x", "<f8"), ("n", ">i2"), ("on", "?")], align=True))
    for array in numbers.astype("<f4"), numbers.astype(">f8").T, numbers[0].astype(">u2"), records:
        saved = io.BytesIO()
        np.save(saved, array)
        yield saved.getvalue()


def treebanks(folder: Path) -> Iterator[bytes]:
    yield from contents("examples/sentences.conllu", "tests/fuzz/cases/*.conllu")


def unframed(state: bytes) -> bytes:
    parts, at = [state[:32]], 32
    while (size := struct.unpack_from("<q", state, at)[0]) >= 0:
        parts.append(state[at + 16 : at + 16 + size])
        at += 16 + size
    return FRAME.join(parts)


def states(folder: Path) -> Iterator[bytes]:
    runs = {
        "lbm": ["--set", "steps=4"],
        "htm": [CASES / "htm.csv"],
        "sections": [EXAMPLES / "sentences.conllu"],
    }
    for family, rest in runs.items():
        kgen(folder, "run", CASES / f"{family}.yaml", *rest, "--device=opencl", "--state", family)
        state = (folder / family).read_bytes()
        yield from (state, unframed(state))
    kgen(folder, CASES / "lbm.yaml", "--target=opencl", "-o", ".")
    bundle = (folder / "lbm.kgb").read_bytes()
    (name,) = struct.unpack_from("<I", bundle, bundles.SPAN.unpack_from(bundle, SCHEDULES_AT)[0])
    schedule = bundle[name:].partition(b"\0")[0]
    yield b"\x89KGT\r\n\x1a\n" + struct.pack("<QQQQ256s", 0, 1, 0, 0, schedule)


SAMPLES: dict[str, Callable[[Path], Iterator[bytes]]] = {
    "spec": specs,
    "expression": expressions,
    "bundle": bundle_files,
    "ptx": ptx,
    "code_object": code_objects,
    "stl": meshes,
    "table": tables,
    "conllu": treebanks,
    "state": states,
}


def write_samples(parser: str, folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        samples = list(SAMPLES[parser](Path(scratch)))
    paths = [folder / f"sample-{number}" for number in range(len(samples))]
    for path, sample in zip(paths, samples, strict=True):
        path.write_bytes(sample)
    return paths

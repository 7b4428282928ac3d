"""Input past each limit of docs/limits.md, and jobs whose size can be chosen."""

import struct
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from harness import SOURCE

MIB, GIB = 1 << 20, 1 << 30


@dataclass
class Sparse:
    """A file that begins so, and takes no room on the disk for the rest."""

    start: bytes
    size: int


Files = dict[str, str | bytes | Sparse]


@dataclass
class Job:
    arguments: str  # of kgen, in the folder of the files
    files: Files

    def write(self, folder: Path) -> None:
        for name, contents in self.files.items():
            with open(folder / name, "wb") as file:
                if isinstance(contents, Sparse):
                    file.write(contents.start)
                    file.truncate(contents.size)
                else:
                    file.write(contents.encode() if isinstance(contents, str) else contents)


def each(pattern: str, count: int, separator: str = ", ") -> str:
    """Repeats the pattern, with its number in place of each #."""
    return separator.join(pattern.replace("#", str(i)) for i in range(count))


def lines(texts: Iterable[str]) -> str:
    return "".join(f"{text}\n" for text in texts)


def spec(family: str, text: str, files: Files | None = None) -> Job:
    own: Files = {"a.yaml": f"family: {family}\n{text}\n"}
    return Job("a.yaml --target opencl", own | (files or {}))


def flow(text: str, files: Files | None = None) -> Job:
    return spec("lbm", f"size: [16, 16]\nviscosity: 0.1\n{text}", files)


def mesh(stl: bytes | Sparse) -> Job:
    return flow("obstacles: {a: {stl: a.stl}}", {"a.stl": stl})


def kernel(source: str | Sparse, text: str = "", files: Files | None = None) -> Job:
    return spec("kernel", f"source: a.cl\n{text}", {"a.cl": source} | (files or {}))


def formula(text: str, table: str | bytes, options: str = "") -> Job:
    files: Files = {"a.yaml": f"family: rpn\nprograms: {{y: {text}}}", "table": table}
    return Job(f"run a.yaml table -o out.npy --device opencl {options}", files)


def programs(text: str | Sparse, table: str = "x,y\n1,2\n") -> Job:
    arguments = "run rpn table --programs programs --fit y -o out.npy --device opencl"
    return Job(arguments, {"programs": text, "table": table})


def treebank(text: str) -> Job:
    return Job("run sections a.conllu -o a.tsv --device opencl", {"a.conllu": text})


def series(text: str, options: str = "") -> Job:
    small = (SOURCE / "tests/htm/fixtures/small.yaml").read_text()
    return Job(
        f"run a.yaml a.csv -o b.csv --device opencl {options}", {"a.yaml": small, "a.csv": text}
    )


def npy(descr: str, shape: str) -> bytes:
    header = f"{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}\n".encode()
    return b"\x93NUMPY\x02\x00" + struct.pack("<I", len(header)) + header


def word(number: int, form: str = "a") -> str:
    return f"{number}\t{form}\t_\t_\t_\t_\t{number - 1}\t_\t_\t_"


def laughs(leaf: str, levels: int) -> Job:
    rest = (f"a{i + 1}: &a{i + 1} [{each(f'*a{i}', 9)}]" for i in range(levels))
    return spec("vecadd", lines([f"a0: &a0 {leaf}", *rest]))


def opcode(stack: str, body: str, more: str = "") -> Job:
    return spec("rpn", f"opcodes: [{{name: f, stack: {stack}, body: '{body}', {more}}}]")


def doubling(levels: int, rest: str = "") -> Job:
    calls = (f"- {{name: f{i + 1}, stack: x -- y, body: f{i}(f{i}(x))}}" for i in range(levels))
    first = "opcodes:", "- {name: f0, stack: x -- y, body: x * x + 1}"
    return spec("rpn", lines([*first, *calls, rest]))


def binary_stl(triangles: int) -> Sparse:
    return Sparse(bytes(80) + struct.pack("<I", triangles), 84 + 50 * triangles)


def checked(argument: str, files: Files) -> Job:
    return kernel(KERNEL, f"checks: [{{kernel: k, global: 1, args: {{x: {argument}}}}}]", files)


KERNEL = "kernel void k(global float *x) { *x = 1; }\n"
RDSE = "c#: {rdse: {size: 100}}"

# By the limit's name: a part of the message, and what makes the job.
REFUSED: dict[str, tuple[str, Callable[[], Job]]] = {
    "spec, bytes": ("limit of 4194304 bytes", lambda: Job("a.yaml", {"a.yaml": Sparse(b"", GIB)})),
    "spec, nesting": ("more than 32 deep", lambda: spec("vecadd", "a: " + "[" * 4_000_000)),
    "spec, nesting after blank lines": (
        "more than 32 deep",
        lambda: spec("vecadd", "\n" * 4_000_000 + "a: " + "[" * 40),
    ),
    "spec, values": ("250000 values", lambda: spec("vecadd", "a: [" + "1," * 2_000_000 + "]")),
    "spec, aliases": ("250000 values", lambda: laughs("x", 12)),
    "spec, aliases of text": ("4194304 bytes of text", lambda: laughs("x" * MIB, 5)),
    "spec, aliases of keys": (
        "4194304 bytes of text",
        lambda: spec("vecadd", f"a: &a\n  ? {'k' * MIB}\n  : 1\n<<: [{each('*a', 20_000)}]"),
    ),
    "spec, anchors": ("1000 anchors", lambda: spec("vecadd", f"a: [{each('&a# 1', 1001)}]")),
    "spec, keys": ("1000 keys", lambda: spec("vecadd", each("k#: 1", 120_000, "\n"))),
    "spec, dotted keys": (
        "among more than 5000000 others",
        lambda: flow(
            f"obstacles: {{{each('obstacle#: 1', 120_000)}}}\n"
            + each("obstacles.obstacle#a: 1", 990, "\n")
        ),
    ),
    "spec, name": ("200 bytes", lambda: spec("vecadd", "name: " + "n" * 201)),
    "formula, bytes": (
        "longer than 1000000 bytes",
        lambda: flow("initial.density: " + "1+" * 500_000 + "1"),
    ),
    "formula, nesting": ("more than 256 deep", lambda: flow("initial.density: " + "(" * 999_999)),
    "rpn, opcodes": (
        "at most 768 opcodes",
        lambda: spec("rpn", f"opcodes: [{each('{name: f#, stack: x -- y, body: x}', 30_000)}]"),
    ),
    "rpn, aliases": (
        "too many aliases",
        lambda: opcode("x -- y", "x", f"aliases: [{each('g#', 100_000)}]"),
    ),
    "rpn, operands": ("at most 8", lambda: opcode(each("x#", 9, " ") + " -- y", "1")),
    "rpn, names in a body": (
        "at most 1024 names",
        lambda: opcode("x -- y", each("t# = x", 20_000, ";") + "; y = " + each("t#", 20_000, "+")),
    ),
    "rpn, operations in a body": ("at most 20000 operations", lambda: doubling(40)),
    "rpn, operations written in a body": (
        "at most 20000 operations",
        lambda: opcode("x -- y", "x" + "*x" * 400_000),
    ),
    "rpn, operations": (
        "more than 1000000 operations",
        lambda: doubling(13, f"programs: {{y: {{rpn: x{' f13' * 1000}}}}}"),
    ),
    "rpn, stack": (
        "at most 4096 values",
        lambda: spec("rpn", f"programs: {{y: {{rpn: {'x ' * 400_000}}}}}"),
    ),
    "rpn, outputs": (
        "more than 16384 outputs",
        lambda: spec("rpn", f"programs: {{{each('output#: x', 120_000)}}}"),
    ),
    "rpn, outputs with gradients": (
        "more than 16384 outputs",
        lambda: spec("rpn", f"programs: {{{each('output#: x * y', 9000)}}}\ngradients: [x, y]"),
    ),
    "programs, bytes": ("limit of 1073741824", lambda: programs(Sparse(b"x\n" * MIB, GIB + 1))),
    "programs, tokens": ("8192", lambda: programs("x" + "+x" * 400_000)),
    "programs, columns": ("32000", lambda: programs("x", f"x,y,{each('c#', 32_000)}\n")),
    "CSV, columns": ("limit of 65536 cells", lambda: formula("x", "x," * 2_000_000)),
    "CSV, row": ("limit of 4194304 bytes", lambda: formula("x", "x" * 5 * MIB)),
    "CSV, open quote": ("never closed", lambda: formula("x", 'x\n"' + "1\n" * 3 * MIB)),
    "CSV, number": ("512 characters", lambda: formula("x", "x\n0." + "1" * 511)),
    "npy, header": ("4194304 bytes", lambda: formula("x", npy("'<f4'", "(1,)" + " " * 4 * MIB))),
    "npy, columns": ("1 to 65536", lambda: formula("x", npy("'<f4'", "(1, 65537)"))),
    "npy, fields": (
        "1 to 65536",
        lambda: formula("x", npy("[" + "('x','|u1')," * 300_000 + "]", "(1,)")),
    ),
    "npy, element": ("more than 4194304", lambda: formula("x", npy("'|S4194305'", "(1,)"))),
    "CoNLL-U, line": ("limit of 1048576 bytes", lambda: treebank("#" * (MIB + 1) + "\n")),
    "CoNLL-U, sentence": ("65536 words", lambda: treebank(lines(map(word, range(1, 70_000))))),
    "OpenCL, bytes": ("limit of 16777216 bytes", lambda: kernel(Sparse(b"", GIB))),
    "OpenCL, depth": ("includes pass a limit", lambda: kernel('#include "a.cl"\n')),
    "OpenCL, files": (
        "includes pass a limit",
        lambda: kernel(
            lines(f'#include "{i}.h"' for i in range(2001)), "", {f"{i}.h": "" for i in range(2001)}
        ),
    ),
    "OpenCL, includes": (
        "includes pass a limit",
        lambda: kernel(
            '#include "0.h"\n',
            "",
            {f"{i}.h": f'#include "{i + 1}.h"\n' * 2 for i in range(60)} | {"60.h": ""},
        ),
    ),
    "OpenCL, included bytes": (
        "includes pass a limit",
        lambda: kernel('#include "a.h"\n' * 99, "", {"a.h": "int a;\n" * 150_000}),
    ),
    "OpenCL, arguments": ("128", lambda: kernel(f"kernel void k({each('int a#', 129)}) {{}}")),
    "OpenCL, constants": (
        "1000 entries",
        lambda: kernel(KERNEL, f"constants: {{{each('A#: 1', 1001)}}}"),
    ),
    "checks": ("up to 1000", lambda: kernel(KERNEL, f"checks: [{each('{kernel: k}', 1001)}]")),
    "checks, arrays": (
        "limit of 67108864 bytes",
        lambda: checked("a.npy", {"a.npy": Sparse(npy("'<f4'", "(99999999,)"), GIB)}),
    ),
    "tune": (
        "256 combinations",
        lambda: kernel(KERNEL, f"tune: {{{each('A#: [1, 2]', 1000)}}}"),
    ),
    "STL, bytes": ("limit of 2000000000 bytes", lambda: mesh(Sparse(b"solid", 2 * GIB))),
    "STL, triangles": ("10000000 triangles", lambda: mesh(binary_stl(10_000_001))),
    "lbm, obstacles": (
        "more than 4096 obstacles",
        lambda: flow(f"obstacles: {{{each('o#: {where: x}', 4097)}}}"),
    ),
    "lbm, probes": ("256 probes", lambda: flow(f"probes: {{{each('p#: [1, 1]', 257)}}}")),
    "lbm, directions": (
        "128",
        lambda: flow(
            f"lattice: {{velocities: [{each('[0, 0]', 129)}], weights: [{each('1', 129)}]}}"
        ),
    ),
    "lbm, size": ("8388608", lambda: spec("lbm", "viscosity: 0.1\nsize: [8388609, 8]")),
    "htm, encoders": ("64 encoders", lambda: spec("htm", f"encoders: {{{each(RDSE, 65)}}}")),
    "htm, bits": ("65535", lambda: spec("htm", "encoders: {a: {rdse: {size: 65536}}}")),
    "htm, categories": (
        "65535",
        lambda: spec("htm", f"encoders: {{a: {{category: {{values: [{each('v#', 200_000)}]}}}}}}"),
    ),
    "htm, a stream": (
        "2 GiB",
        lambda: spec("htm", "input_bits: 65535\nspatial_pooler.columns: 65536"),
    ),
    "bundle, bytes": (
        "limit of 1073741824 bytes",
        lambda: Job("inspect a.kgb", {"a.kgb": Sparse(b"\x89KGB\r\n\x1a\n", GIB + 1)}),
    ),
    "digests, bytes": (
        "limit of 67108864 bytes",
        lambda: Job("verify vecadd --against a.json", {"a.json": Sparse(b"{", GIB)}),
    ),
    "digests, nesting": (
        "maximum parsing depth",
        lambda: Job("verify vecadd --against a.json", {"a.json": "[" * MIB}),
    ),
}


def tetrahedra(count: int) -> Job:
    corners = (0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)
    faces = (0, 2, 1), (0, 1, 3), (1, 2, 3), (2, 0, 3)
    records = [struct.pack("<80xI", count)]
    for i in range(count // 4):
        place = i % 40, i // 40 % 40, i // 1600
        points = [
            [1.5 * p + c + 1 for p, c in zip(place, corner, strict=True)] for corner in corners
        ]
        records += (
            struct.pack("<12x9f2x", *points[a], *points[b], *points[c]) for a, b, c in faces
        )
    case = "family: lbm\nlattice: D3Q19\nsize: [64, 64, 64]\nviscosity: 0.1\nobstacles.a.stl: a.stl"
    return Job("run a.yaml --dry-run", {"a.yaml": case, "a.stl": b"".join(records)})


def reversed_columns(count: int) -> Job:
    names = [f"column{i}" for i in range(count)]
    job = formula("column0", lines([",".join(names), "1"]), "other")
    job.files["other"] = lines([",".join(reversed(names)), "1," * count])
    return job


def metrics(rows: int, streams: int) -> Job:
    cells = (f"{1_400_000_000 + 300 * i},{i * i % 97},s{i % streams}" for i in range(rows))
    return series(lines(["timestamp,value,host", *cells]), "--stream-column host")


def sentences(words: int) -> Job:
    return treebank(lines(word(i % 20 + 1, f"w{i * i % (words // 10)}") for i in range(words)))


def scored(count: int) -> Job:
    return programs(each("x * # + sin(x)", count, "\n"), "x,y\n" + "1,2\n" * 100)


# By what is counted: how many is usual, and what makes the job.
GROWING: dict[str, tuple[int, Callable[[int], Job]]] = {
    "programs in a spec": (1600, lambda n: spec("rpn", f"programs: {{{each('y#: x# + 1', n)}}}")),
    "named values": (
        2000,
        lambda n: spec("rpn", f"values: {{{each('v#: x + #', n)}}}\nprograms: {{y: v0}}"),
    ),
    "terms of a formula": (
        5000,
        lambda n: spec("rpn", f"programs: {{y: {each('x * #', n, '+')}}}"),
    ),
    "statements of a body": (10_000, lambda n: opcode("x -- y", "t = x;" * n + "y = t")),
    "opcodes": (
        75,
        lambda n: spec("rpn", f"opcodes: [{each('{name: f#, stack: x -- y, body: x + #}', n)}]"),
    ),
    "obstacles": (400, lambda n: flow(f"obstacles: {{{each('o#: {where: x + #}', n)}}}")),
    "constants of a kernel": (100, lambda n: kernel(KERNEL, f"constants: {{{each('A#: #', n)}}}")),
    "lines of OpenCL": (
        300,
        lambda n: kernel(each("float f#(float x) { return sin(x); }", n, "\n") + KERNEL),
    ),
    "triangles": (20_000, tetrahedra),
    "rows of CSV": (500_000, lambda n: formula("x * z", "x,z\n" + "1.25,-3e2\n" * n)),
    "columns of two CSVs": (3000, reversed_columns),
    "rows of .npy": (2_000_000, lambda n: formula("x0", npy("'<f4'", f"({n}, 1)") + bytes(4 * n))),
    "programs in a file": (10_000, scored),
    "rows of a metric": (2000, lambda n: metrics(n, 1)),
    "streams": (200, lambda n: metrics(2 * n, n)),
    "words": (100_000, sentences),
}

"""The headline cases: what kgen is asked to do, and what stands beside it."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Peer:
    """One of the results that a script in tools/bench/peers prints, in the case's own unit."""

    name: str
    packages: tuple[str, ...]
    script: str
    result: int = 0


@dataclass(frozen=True)
class Quote:
    """A rate that this command cannot repeat. It is shown only beside a GPU of the same model."""

    name: str
    rate: float
    gpu: str


@dataclass(frozen=True)
class Case:
    name: str
    title: str
    unit: str
    preset: str
    settings: tuple[str, ...] = ()
    shared: str | None = None  # the name of a bundle that serves other cases too
    full: tuple[str, ...] = ()  # the run-time settings in which those differ
    tiny: tuple[str, ...] = ()  # run-time settings that shrink it
    scale: float = 1  # from the unit that is measured to the one that is shown
    method: Literal["bench", "prospero", "nab_kernel", "nab_files"] = "bench"
    limit: str | None = None  # what to call the limit of `kgen bench`, if it is worth showing
    peers: tuple[Peer, ...] = ()
    quotes: tuple[Quote, ...] = ()
    in_readme: bool = False


def on_hopper(name: str, h100: float, h200: float) -> tuple[Quote, ...]:
    return Quote(name, h100, "H100"), Quote(name, h200, "H200")


def timed(name: str, work: float, h100_seconds: float, h200_seconds: float) -> tuple[Quote, ...]:
    return on_hopper(name, work / h100_seconds / 1e9, work / h200_seconds / 1e9)


def flow(
    lattice: str,
    side: int,
    kind: str,
    *settings: str,
    lbmpy: int | None = None,
    quotes: tuple[Quote, ...] = (),
    in_readme: bool = False,
) -> Case:
    axes = int(lattice[1])
    peers = () if lbmpy is None else (Peer("lbmpy", ("lbmpy", "cupy"), "lbmpy_sweep.py", lbmpy),)
    return Case(
        f"{lattice}-{side}-{kind.replace(' ', '-')}".lower(),
        f"{lattice} flow, {side}{'²' if axes == 2 else '³'}, {kind}",
        "MLUPS",
        "lbm",
        (f"lattice={lattice}", f"size={[256] * axes}", *settings),
        shared=f"{lattice}-{kind.replace(' ', '-')}".lower(),
        full=(f"size={[side] * axes}",),
        tiny=(f"size={[32] * axes}",),
        limit="one-sweep limit",
        peers=peers,
        quotes=quotes,
        in_readme=in_readme,
    )


def cubes(kind: str, *settings: str) -> list[Case]:
    return [flow("D3Q19", side, kind, *settings) for side in (256, 512)]


def population(name: str, title: str, *settings: str, in_readme: bool = False) -> Case:
    return Case(
        name,
        title,
        "G nodes × rows/s",
        "rpn",
        ("kernels=[population]", "rows=4096", "population.bench=device", *settings),
        tiny=("population.count=16", "rows=256"),
        quotes=timed("EvoGP", 10_000 * 63 * 4096, 14.1e-3, 11.7e-3),
        in_readme=in_readme,
    )


def sections(name: str, title: str, vocabulary: int, result: int) -> Case:
    return Case(
        name,
        title,
        "G words/s",
        "sections",
        shared="sections",
        full=("sample.words=16777216", f"sample.vocabulary={vocabulary}"),
        tiny=("sample.words=4096", f"sample.vocabulary={vocabulary}"),
        scale=1e-3,
        peers=(Peer("torch.unique", ("torch",), "torch_unique.py", result),),
        in_readme=result == 0,
    )


PERIODIC = "boundaries={}"
CAVITY = "boundaries={x-: wall, x+: wall, y-: wall, y+: {wall: [0.1, 0, 0]}, z-: wall, z+: wall}"
CHANNEL = (
    "boundaries={x-: {inlet: [0.05, 0, 0]}, x+: pressure_outlet, "
    "y-: wall, y+: wall, z-: wall, z+: wall}"
)
SPHERE = "obstacles={ball: {where: '(x - nx/3)^2 + (y - ny/2)^2 + (z - nz/2)^2 - (ny/8)^2'}}"
MOMENTS = "collision=regularized_moments"
HALVES = "storage=f16"
GAUSSIAN = "programs={f: exp(-(theta / sigma)**2 / 2) / (sqrt(2 * pi) * sigma)}"
FLUIDX3D = on_hopper("FluidX3D", 17_602, 23_056)
FLUIDX3D_HALVES = on_hopper("FluidX3D", 29_561, 36_610)

CASES = (
    flow("D2Q9", 8192, "periodic", PERIODIC, lbmpy=0, in_readme=True),
    flow("D2Q9", 8192, "cavity"),
    flow("D2Q9", 1024, "periodic", PERIODIC, lbmpy=1),
    flow("D2Q9", 1024, "cavity"),
    flow("D3Q19", 256, "periodic", PERIODIC, lbmpy=2, quotes=FLUIDX3D, in_readme=True),
    flow("D3Q19", 512, "periodic", PERIODIC, quotes=FLUIDX3D),
    *cubes("cavity", CAVITY),
    *cubes("sphere", CHANNEL, SPHERE),
    flow("D3Q19", 256, "16-bit", PERIODIC, HALVES, quotes=FLUIDX3D_HALVES),
    flow("D3Q19", 512, "16-bit", PERIODIC, HALVES, quotes=FLUIDX3D_HALVES),
    *cubes("moments", PERIODIC, MOMENTS),
    *cubes("16-bit moments", PERIODIC, MOMENTS, HALVES),
    population("population", "Scoring 10,000 programs on 4,096 rows", in_readme=True),
    population("population-sines", "The same with a quarter sin and cos", "population.sines=0.25"),
    Case(
        "gaussian",
        "Feynman I.6.2 on 2²⁸ rows",
        "GB/s",
        "rpn",
        (GAUSSIAN, "kernels=[compiled]", "rows=268435456"),
        tiny=("rows=4096",),
        limit="copy rate",
        peers=(
            Peer("torch.compile", ("torch",), "torch_gaussian.py"),
            Peer("cupy.fuse", ("cupy",), "cupy_elementwise.py", 1),
        ),
    ),
    Case(
        "prospero",
        "A formula of 7,866 operations on 4096² points",
        "G points/s",
        "rpn",
        ("rows=16777216",),
        tiny=("rows=256",),
        method="prospero",
        quotes=timed("nvcc", 4096**2, 7.30e-3, 7.4e-3),
        in_readme=True,
    ),
    sections("sections", "Sections of 2²⁴ words, 83% distinct", 100_000, 0),
    sections("sections-hot", "Sections of 2²⁴ words, 696 distinct", 4, 1),
    Case(
        "htm", "HTM, 4,096 streams of NAB", "M steps/s", "htm", method="nab_kernel", in_readme=True
    ),
    Case(
        "htm-files",
        "Anomaly scores for NAB, file to file",
        "rows/s",
        "htm",
        shared="htm",
        method="nab_files",
        quotes=(Quote("htm.core on one CPU core", 4140, gpu=""),),
        in_readme=True,
    ),
    Case(
        "vecadd",
        "Vector add, 2²⁸ floats",
        "GB/s",
        "vecadd",
        ("count=268435456",),
        tiny=("count=4096",),
        limit="copy rate",
        peers=(
            Peer("torch.add", ("torch",), "torch_add.py"),
            Peer("cupy.add", ("cupy",), "cupy_elementwise.py"),
        ),
        in_readme=True,
    ),
)

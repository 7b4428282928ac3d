#!/usr/bin/env python3
"""Times lbmpy's BGK kernel in FP32 on the periodic grids of `kgen bench lbm`.

This is the kernel alone, on aligned rows, without the copies that would wrap the grid around.
"""

import json
import math
import sys

import cupy  # type: ignore[import-not-found]
import lbmpy  # type: ignore[import-not-found]
import pystencils  # type: ignore[import-not-found]
from cupy_elementwise import median_seconds

GRIDS = (("D2Q9", 8192), ("D2Q9", 1024), ("D3Q19", 256))
LINE_FLOATS = 32
STEPS = 20
TOLERANCE = 1e-6


def noisy_grid(side: int, axes: int, directions: int) -> cupy.ndarray:
    """Indexed x first, with a ghost layer. It holds the differences from the state of rest."""
    shape = (directions, *[side + 2] * (axes - 1), side + 2 * LINE_FLOATS)
    padded = (cupy.random.random(shape, dtype="float32") - 0.5) / 1000
    return padded[..., LINE_FLOATS - 1 : LINE_FLOATS + side + 1].T


def check(stencil: lbmpy.LBStencil, side: int, source: cupy.ndarray, target: cupy.ndarray) -> None:
    """Each cell must hold the mass that streamed into it."""
    arrived = sum(
        source[(*(slice(1 - c, side + 1 - c) for c in velocity), direction)]
        for direction, velocity in enumerate(stencil)
    )
    held = sum(target[(*[slice(1, -1)] * stencil.D, direction)] for direction in range(stencil.Q))
    if not abs(cupy.asnumpy(held - arrived)).max() < TOLERANCE:
        sys.exit("the step does not conserve mass")


def measure(lattice: str, side: int) -> dict[str, object]:
    stencil = lbmpy.LBStencil(lattice)
    source, target = (noisy_grid(side, stencil.D, stencil.Q) for _ in range(2))
    fields = [
        pystencils.Field.create_from_numpy_array(name, source, index_dimensions=1)
        for name in ("source", "target")
    ]
    config = pystencils.CreateKernelConfig(target=pystencils.Target.CUDA, default_dtype="float32")
    kernel = lbmpy.create_lb_function(
        lbm_config=lbmpy.LBMConfig(
            stencil, method=lbmpy.Method.SRT, relaxation_rate=1.6, compressible=True
        ),
        lbm_optimisation=lbmpy.LBMOptimisation(
            symbolic_field=fields[0], symbolic_temporary_field=fields[1]
        ),
        config=config,
    )
    kernel.launch_config.fit_block_size((128, 1, 1))

    def run() -> None:
        for _ in range(STEPS // 2):
            kernel(source=target, target=source)
            kernel(source=source, target=target)

    seconds = median_seconds(run) / STEPS
    target.fill(math.nan)
    kernel(source=source, target=target)
    check(stencil, side, source, target)
    return {"case": f"{lattice} {side}", "rate": side**stencil.D / seconds / 1e6, "unit": "MLUPS"}


def main() -> None:
    cupy.random.seed(1)
    results = [measure(lattice, side) for lattice, side in GRIDS]
    print(json.dumps({"lbmpy": lbmpy.__version__, "results": results}, indent=2))


if __name__ == "__main__":
    main()

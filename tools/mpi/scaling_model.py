"""A model of lbm on many GPUs, from costs that were measured on one machine.

    mpirun -n 2 build/bin/bench-ranks > costs.csv    # h100-costs.csv is one such file
    python3 tools/mpi/scaling_model.py costs.csv --mlups-3d RATE --mlups-2d RATE

It prints the table of docs/lbm-ranks.md, which says what is measured and what is assumed.
"""

from __future__ import annotations

import argparse
import math
from dataclasses import dataclass

import numpy as np

COUNTS = 1, 2, 8, 64, 256, 1024


@dataclass
class Method:
    cell_bytes: int
    depth: int
    mlups: float


class Machine:
    def __init__(self, options: argparse.Namespace, at_measured_rate: bool) -> None:
        self.at_measured_rate = at_measured_rate
        self.costs = np.genfromtxt(options.costs, delimiter=",", skip_header=1, names=True)
        self.latency: float = options.latency
        self.bandwidth: float = options.bandwidth

    def measured(self, part: str, size: float) -> float:
        """Between the measured sizes, and at the rate of the largest beyond them."""
        sizes, seconds = self.costs["bytes"], self.costs[part]
        return float(np.interp(size, sizes, seconds) * max(1, size / sizes[-1]))

    def halo_seconds(self, size: float) -> float:
        """Both halos leave the device, cross the network and enter the device, one after another."""
        crossing = 2 * self.latency + 2 * size / self.bandwidth  # a greeting goes first
        crossing += self.measured("exchange", size if self.at_measured_rate else 0)
        return (
            2 * self.measured("from_device", size) + crossing + 2 * self.measured("to_device", size)
        )


def cells_a_second(
    machine: Machine, method: Method, layer_cells: int, layers: int, ranks: int
) -> float:
    if ranks == 1:
        return method.mlups * 1e6
    own = math.ceil(layers / ranks)
    depth = min(method.depth, layers // ranks)
    layer_seconds = depth * layer_cells / (method.mlups * 1e6)
    # A sweep over a range of layers also runs 2 (depth - 1) more, to fill its pipeline.
    edges = 2 * (depth + 2 * (depth - 1)) * layer_seconds
    interior = max(0, own - 2 * depth + 2 * (depth - 1)) * layer_seconds
    halos = machine.halo_seconds(depth * layer_cells * method.cell_bytes)
    return depth * layer_cells * layers / (edges + max(interior, halos))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("costs", help="the output of bench-ranks")
    parser.add_argument("--mlups-3d", type=float, required=True, help="D3Q19 f32 on one GPU")
    parser.add_argument("--depth-3d", type=int, default=3, help="its steps a sweep")
    parser.add_argument("--mlups-2d", type=float, required=True, help="D2Q9 f32 on one GPU")
    parser.add_argument("--depth-2d", type=int, default=8, help="its steps a sweep")
    parser.add_argument("--latency", type=float, default=5e-6, help="of the network, in seconds")
    parser.add_argument("--bandwidth", type=float, default=25e9, help="bytes a second for each GPU")
    options = parser.parse_args()
    fast, slow = Machine(options, False), Machine(options, True)
    solid = Method(19 * 4, options.depth_3d, options.mlups_3d)
    flat = Method(9 * 4, options.depth_2d, options.mlups_2d)

    print("| GPUs | 512 × 512 × 1,792 each | The same, slow MPI | A cube as large | 16,384² each |")
    print("|---" * 5 + "|")
    for ranks in COUNTS:
        side = round((512 * 512 * 1792 * ranks) ** (1 / 3))
        grids = (
            (fast, solid, 512 * 512, 1792 * ranks),
            (slow, solid, 512 * 512, 1792 * ranks),
            (fast, solid, side**2, side),
            (fast, flat, 16384, 16384 * ranks),
        )
        cells = [f"{ranks:,}"]
        for machine, method, layer_cells, layers in grids:
            rate = cells_a_second(machine, method, layer_cells, layers, ranks)
            cells.append(f"{rate / 1e9:,.0f} ({rate / (ranks * method.mlups * 1e6):.0%})")
        print("|", " | ".join(cells), "|")


if __name__ == "__main__":
    main()

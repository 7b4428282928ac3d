"""Seeded random kernels give the same bits on the simulator as when built for the host.

KGEN_RANDOM_KERNELS=FIRST:END chooses other seeds.
"""

import ctypes
import os
import subprocess
from pathlib import Path

import gfx942
import numpy as np
import random_kernel

import harness

HOST_OPTIONS = ["-shared", "-fPIC", "-ffp-contract=off", "-fno-strict-aliasing", "-w", "-x", "c"]


def run_on_host(source: str, data: np.ndarray, library: Path) -> np.ndarray:
    command = [os.environ.get("CC", "cc"), *HOST_OPTIONS, "-", "-o", library, "-lm"]
    subprocess.run(command, input=source.encode(), check=True)
    result = data.copy()
    ctypes.CDLL(str(library)).run(ctypes.c_void_p(result.ctypes.data))
    return result


class RandomKernels(harness.KgenTest):
    def test_the_simulator_agrees_with_the_host(self):
        for seed in range(*map(int, os.environ.get("KGEN_RANDOM_KERNELS", "0:6").split(":"))):
            with self.subTest(seed=seed):
                source, data = random_kernel.Writer(seed).source(), random_kernel.memory(seed)
                expected = run_on_host(source, data, self.folder / f"{seed}.so")
                code = gfx942.compile_source(source, self.folder / f"{seed}.hsaco")
                shape = random_kernel.GROUPS, random_kernel.ITEMS
                found = gfx942.launch(code, "run", data, *shape, seed=seed)
                self.assertGreater(len(set(expected) - set(data)), random_kernel.ITEMS)
                np.testing.assert_array_equal(found, expected)


if __name__ == "__main__":
    harness.main()

"""Compiles OpenCL C for gfx942, and runs it on the simulator."""

import subprocess
from pathlib import Path

import numpy as np

from harness import BUILD, environment


class KernelFailed(Exception):
    """Holds the stand-in's code and message."""


def compile_source(source: str, output: Path) -> Path:
    command = [BUILD / "bin/kgen-cc", "--target", "gfx942", "-o", output, "-"]
    subprocess.run(command, input=source.encode(), check=True)
    return output


def launch(code: Path, kernels: str, data: np.ndarray, groups=1, items=64, **settings):
    """Runs the kernels, named with spaces between. `seed=2` sets KGEN_SIM_SEED, and so on."""
    program = BUILD / "tests/sim/amdgcn/amdgcn_launch"
    result = subprocess.run(
        [program, code, str(groups), str(items), *kernels.split()],
        input=data.tobytes(),
        env=environment({f"KGEN_SIM_{name.upper()}": str(v) for name, v in settings.items()}),
        capture_output=True,
        check=False,
    )
    if result.returncode != 0:
        raise KernelFailed(result.stderr.decode())
    return np.frombuffer(result.stdout, data.dtype).reshape(data.shape)

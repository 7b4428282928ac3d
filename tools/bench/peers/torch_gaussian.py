#!/usr/bin/env python3
"""Times Feynman I.6.2 under torch.compile as `kgen bench rpn` times its own, in the same JSON."""

import argparse
import math
import time

import torch  # type: ignore[import-not-found]
from torch_add import median_seconds, print_report, start

TOLERANCE = 1e-5


def gaussian(theta: torch.Tensor, sigma: torch.Tensor) -> torch.Tensor:
    return torch.exp(-((theta / sigma) ** 2) / 2) / (math.sqrt(2 * math.pi) * sigma)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1 << 28)
    rows = parser.parse_args().rows
    start()
    theta, sigma = (1 + 2 * torch.rand(rows, device="cuda") for _ in range(2))
    compiled = torch.compile(gaussian)
    began = time.monotonic()
    result = compiled(theta, sigma)
    torch.cuda.synchronize()
    first_call_seconds = time.monotonic() - began
    expected = gaussian(theta.double(), sigma.double())
    if not torch.allclose(result.double(), expected, rtol=TOLERANCE, atol=0):
        raise SystemExit("the result is wrong")
    seconds = median_seconds(lambda: compiled(theta, sigma))
    print_report(
        f"torch.compile Feynman I.6.2 {rows} rows",
        3 * 4 * rows / seconds,
        first_call_seconds=first_call_seconds,
    )


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Times cupy.add, and Feynman I.6.2 under cupy.fuse, as `kgen bench` times its own kernels."""

import itertools
import json
import math
import statistics
import sys
from collections.abc import Callable

import cupy  # type: ignore[import-not-found]

REPEATS = 7
COUNT = 1 << 28
CHECKED_STRIDE = 101
TOLERANCE = 1e-5


def median_seconds(work: Callable[[], object]) -> float:
    """Device time of one call, after a warm-up."""
    events = [cupy.cuda.Event() for _ in range(REPEATS + 1)]
    for event in events:
        work()
        event.record()
    events[-1].synchronize()
    milliseconds = [cupy.cuda.get_elapsed_time(*pair) for pair in itertools.pairwise(events)]
    return float(statistics.median(milliseconds)) / 1e3


def gaussian(theta: cupy.ndarray, sigma: cupy.ndarray) -> cupy.ndarray:
    ratio = theta / sigma
    return cupy.exp(-(ratio * ratio) / 2) / (math.sqrt(2 * math.pi) * sigma)


def rate_of(case: str, work: Callable[[], object]) -> dict[str, object]:
    return {"case": case, "rate": 3 * 4 * COUNT / median_seconds(work) / 1e9, "unit": "GB/s"}


def main() -> None:
    cupy.random.seed(1)
    a, b = (1 + 2 * cupy.random.random(COUNT, dtype="float32") for _ in range(2))
    total = cupy.empty_like(a)
    fused = cupy.fuse(gaussian)
    results = [
        rate_of("cupy.add", lambda: cupy.add(a, b, out=total)),
        rate_of("cupy.fuse Feynman I.6.2", lambda: fused(a, b)),
    ]
    some = slice(None, None, CHECKED_STRIDE)
    if (total[some].get() != a[some].get() + b[some].get()).any():
        sys.exit("the sum is wrong")
    found, expected = fused(a, b), gaussian(a[some].astype(float), b[some].astype(float))
    if found.dtype != a.dtype or not cupy.allclose(found[some], expected, rtol=TOLERANCE, atol=0):
        sys.exit("the formula's result is wrong")
    print(json.dumps({"cupy": cupy.__version__, "results": results}, indent=2))


if __name__ == "__main__":
    main()

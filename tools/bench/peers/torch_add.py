#!/usr/bin/env python3
"""Times torch.add on a GPU as `kgen bench vecadd` times its own kernel, and prints the same JSON."""

import argparse
import json
import statistics
import sys
from collections.abc import Callable

import torch  # type: ignore[import-not-found]

REPEATS = 7
COPY_FLOATS = 1 << 28


def median_seconds(work: Callable[[], object]) -> float:
    """Device time of one call, after a warm-up."""
    events = [torch.cuda.Event(enable_timing=True) for _ in range(REPEATS + 1)]
    for event in events:
        work()
        event.record()
    torch.cuda.synchronize()
    milliseconds = [events[i].elapsed_time(events[i + 1]) for i in range(REPEATS)]
    return float(statistics.median(milliseconds)) / 1e3


def copy_bytes_per_second() -> float:
    source = torch.rand(COPY_FLOATS, device="cuda") + 1
    target = torch.empty_like(source)
    seconds = median_seconds(lambda: target.copy_(source))
    if not torch.equal(source, target):
        sys.exit("the copy is wrong")
    return 2 * 4 * COPY_FLOATS / seconds


def add_bytes_per_second(count: int) -> float:
    a, b = (200 * torch.rand(count, device="cuda") - 100 for _ in range(2))
    total = torch.empty_like(a)
    seconds = median_seconds(lambda: torch.add(a, b, out=total))
    if not torch.equal(total.cpu(), a.cpu() + b.cpu()):
        sys.exit("the sum is wrong")
    return 3 * 4 * count / seconds


def start() -> None:
    if not torch.cuda.is_available():
        sys.exit("PyTorch finds no GPU")
    torch.manual_seed(1)


def print_report(case: str, bytes_per_second: float, **details: float) -> None:
    copy = copy_bytes_per_second()
    result = {
        "case": case,
        "rate": bytes_per_second / 1e9,
        "unit": "GB/s",
        "limit": copy / 1e9,
        "ratio": bytes_per_second / copy,
        **details,
    }
    report = {
        "device": torch.cuda.get_device_name(),
        "torch": torch.__version__,
        "copy_bytes_per_second": copy,
        "results": [result],
    }
    print(json.dumps(report, indent=2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1 << 28, help="floats in each vector")
    count = parser.parse_args().count
    start()
    print_report(f"torch.add {count} floats", add_bytes_per_second(count))


if __name__ == "__main__":
    main()

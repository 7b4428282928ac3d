#!/usr/bin/env python3
"""Times counting by sorting, with torch.unique, on as many keys as `kgen bench sections` has words.

The keys are ready-made 64-bit numbers, so this leaves out forming sections and comparing them.
"""

import json
import sys

import torch  # type: ignore[import-not-found]
from torch_add import median_seconds, start

KEYS = 1 << 24
SCRAMBLER = 0x1E3779B97F4A7C15


def measure(choices: int) -> dict[str, object]:
    keys = torch.randint(choices, (KEYS,), device="cuda") * SCRAMBLER
    seconds = median_seconds(lambda: torch.unique(keys, return_counts=True))
    distinct, counts = torch.unique(keys, return_counts=True)
    if counts.sum() != KEYS or (distinct * counts).sum() != keys.sum():
        sys.exit("the counts are wrong")
    return {"distinct": len(distinct), "rate": KEYS / seconds / 1e6, "unit": "Mkeys/s"}


def main() -> None:
    start()
    results = [measure(choices) for choices in (44_000_000, 700)]
    report = {"device": torch.cuda.get_device_name(), "torch": torch.__version__}
    print(json.dumps({**report, "results": results}, indent=2))


if __name__ == "__main__":
    main()

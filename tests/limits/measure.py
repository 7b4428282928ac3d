#!/usr/bin/python3
"""Measures the CPU time and peak memory of each refusal, and of each job at ten times its size.

It needs GNU time. Names, or parts of them, choose among the cases. The exit status is 1 if a
refusal takes over a second or 256 MB, or if ten times a job costs over twenty times as much.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from inputs import GROWING, REFUSED, Job

from harness import KGEN, environment

MOST_SECONDS, MOST_MEGABYTES, MOST_GROWTH = 1, 256, 20
LEAST_SECONDS = 0.02  # time prints hundredths


def measure(job: Job, status: int, message: str = "") -> tuple[float, float]:
    """Seconds and megabytes. A job that needs a device runs twice, so that its kernels are cached."""
    with tempfile.TemporaryDirectory() as folder:
        job.write(Path(folder))
        command = ["/usr/bin/time", "--format=%U %S %M", KGEN, *job.arguments.split()]
        for _ in range(1 + ("--device" in job.arguments)):
            result = subprocess.run(
                command, cwd=folder, env=environment(), capture_output=True, text=True, check=False
            )
    if result.returncode != status or message not in result.stderr:
        print(f"kgen {job.arguments}: exit status {result.returncode}\n{result.stderr[:600]}")
        return float("nan"), float("nan")
    user, system, kibibytes = map(float, result.stderr.split()[-3:])
    return user + system, kibibytes * 1024 / 1e6


def chosen(name: str) -> bool:
    return len(sys.argv) == 1 or any(part in name for part in sys.argv[1:])


def main() -> None:
    all_met = True

    def report(line: str, met: bool) -> None:
        nonlocal all_met
        all_met &= met
        print(line, "" if met else "MISSED", flush=True)

    for name in filter(chosen, REFUSED):
        message, make = REFUSED[name]
        seconds, megabytes = measure(make(), 2, message)
        met = seconds <= MOST_SECONDS and megabytes <= MOST_MEGABYTES
        report(f"refused: {name:36}{seconds:6.2f} s{megabytes:6.0f} MB", met)
    for name in filter(chosen, GROWING):
        usual, grow = GROWING[name]
        small, large = measure(grow(usual), 0), measure(grow(10 * usual), 0)
        met = all(
            b <= MOST_GROWTH * max(a, LEAST_SECONDS) for a, b in zip(small, large, strict=True)
        )
        figures = (f"{seconds:6.2f} s{megabytes:6.0f} MB" for seconds, megabytes in (small, large))
        report(f"{usual:>9,} {name:24}{', ten times:'.join(figures)}", met)
    sys.exit(not all_met)


if __name__ == "__main__":
    main()

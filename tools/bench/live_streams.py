"""Times `kgen run` as a service: from writing one row for each of many streams into its pipe until
the last of their scores has come back. Stream i replays a NAB file from a row of its own.

    live_streams.py NAB --streams 2000 -- htm --device cuda
"""

from __future__ import annotations

import argparse
import fcntl
import json
import os
import statistics
import subprocess
import time
from pathlib import Path

PIPE_BYTES = 1 << 20  # the most that Linux gives any user; a round must fit


def exchange(service: subprocess.Popen[bytes], lines: list[bytes]) -> tuple[float, list[bytes]]:
    assert service.stdin and service.stdout
    text, pieces, count = b"".join(lines), [], 0
    started = time.perf_counter()
    os.write(service.stdin.fileno(), text)
    while count < len(lines):
        pieces.append(os.read(service.stdout.fileno(), PIPE_BYTES))
        if not pieces[-1]:
            raise SystemExit("kgen ended early")
        count += pieces[-1].count(b"\n")
    return time.perf_counter() - started, b"".join(pieces).splitlines()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("nab", type=Path)
    parser.add_argument("arguments", nargs="*", help="for `kgen run`: WHAT and options")
    parser.add_argument("--streams", type=int, default=2000)
    parser.add_argument("--rounds", type=int, default=400, help="the last 100 are timed")
    parser.add_argument("--kgen", default="kgen")
    given = parser.parse_intermixed_args()

    files = [p.read_bytes().splitlines()[1:] for p in sorted(given.nab.glob("data/*/*.csv"))]
    command = [given.kgen, "run", *(given.arguments or ["htm"]), "-", "--stream-column", "stream"]
    header = b"stream,timestamp,value\n"
    pipe = subprocess.PIPE
    times, sent, received = [], [], []
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, bufsize=0) as service:
        assert service.stdin and service.stdout
        for end in (service.stdin, service.stdout):
            fcntl.fcntl(end, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
        exchange(service, [header])
        for turn in range(given.rounds):
            lines = []
            for stream in range(given.streams):
                lap, number = divmod(stream, len(files))
                lines.append(
                    b"%d,%s\n" % (stream, files[number][(lap + turn) % len(files[number])])
                )
            seconds, scored = exchange(service, lines)
            times.append(seconds * 1000)
            sent.append(lines[-1])
            received.append(scored[-1])

    alone = subprocess.run(
        command, input=b"".join([header, *sent]), capture_output=True, check=True
    )
    if alone.stdout.splitlines()[1:] != received:
        raise SystemExit("the last stream's scores differ from those that it gets alone")
    timed = times[-100:]
    figures = {"median_ms": statistics.median(timed), "most_ms": max(timed), "first_ms": times[0]}
    print(json.dumps({"streams": given.streams, **{k: round(v, 2) for k, v in figures.items()}}))


if __name__ == "__main__":
    main()

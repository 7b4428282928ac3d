#!/usr/bin/python3
"""Fuzzes each parser with libFuzzer, under AddressSanitizer and UndefinedBehaviorSanitizer.

It needs clang-19, libclang-rt-19-dev, and the ordinary build, which makes some of the samples.
Each parser's corpus, log and findings stay in build-fuzz/campaign, and a later run goes on from
that corpus. A finding ends that parser's run, and makes the exit status 1.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from samples import SAMPLES, write_samples

from harness import SOURCE, environment

BUILD = SOURCE / "build-fuzz"

# msgpack-c reserves room for as many items as a list claims, and touches only those that it reads.
MSGPACK_RESERVES = "allocator_may_return_null=1:max_allocation_size_mb=24"


@dataclass
class Parser:
    most_bytes: int
    sources: str  # a pattern for the files whose coverage is reported
    asan_options: str = ""


PARSERS = {
    "spec": Parser(2000, r"gen/spec/|gen/\w+/\w*keys?\.c|gen/rpn/(opcodes|programs|formulas)"),
    "expression": Parser(
        1000,
        r"ir/(infix|syntax|tokens)|ir/opcodes/(body|build|names|opcode|parse|stored|table)"
        r"|run_program_file|gen/builtins/|gen/kernel/source",
    ),
    "bundle": Parser(16000, r"runtime/core/bundle(_reader)?\.c"),
    "ptx": Parser(8000, r"tools/sim/ptx/(body|flow|forms|module|operands|reader|registers|slots)"),
    "code_object": Parser(16000, r"gen/hsaco/", MSGPACK_RESERVES),
    "stl": Parser(2000, r"gen/lbm/stl"),
    "table": Parser(1000, r"tools/formats/(csv_|npy_|table_reader|timestamp)|kernel/arrays"),
    "conllu": Parser(2000, r"tools/formats/conllu|tools/sections/(corpus|vocabulary)"),
    "state": Parser(8000, r"formats/state|lbm/checkpoint|counts_file|htm/(saved|detector_state)"),
}


def build() -> None:
    options = "BUILD_TYPE=None", "C_COMPILER=clang-19", "C_FLAGS=-O1"
    switches = [f"-DKGEN_{name}=ON" for name in ("TESTS", "SANITIZE", "FUZZ")]
    configure = ["cmake", "-S", SOURCE, "-B", BUILD, *(f"-DCMAKE_{o}" for o in options), *switches]
    subprocess.run(configure, check=True, stdout=subprocess.DEVNULL)
    jobs = str(os.cpu_count())
    subprocess.run(["cmake", "--build", BUILD, "--target", "fuzzer", "-j", jobs], check=True)


def cpu_seconds(process: subprocess.Popen[bytes]) -> float:
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def fuzz(name: str, seconds: float) -> bool:
    """Counts seconds of CPU, so that a busy machine does as much work as an idle one."""
    parser, folder = PARSERS[name], BUILD / "campaign" / name
    write_samples(name, folder / "corpus")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch, open(folder / "log", "w") as log:
        stop = Path(scratch) / "stop"
        flags = {
            "artifact_prefix": f"{folder}/",
            "max_len": parser.most_bytes,
            "len_control": 0,
            "timeout": 60,
            "malloc_limit_mb": 256,
            "stop_file": stop,
            "print_coverage": 1,
            "print_final_stats": 1,
            "print_funcs": 0,
        }
        command = [BUILD / "tests/fuzz/fuzzer", f"--{name}", folder / "corpus"]
        sanitizers = {
            "ASAN_OPTIONS": f"quarantine_size_mb=32:malloc_context_size=8:{parser.asan_options}",
            "LSAN_OPTIONS": f"suppressions={SOURCE}/tests/leaks.supp:intercept_tls_get_addr=0",
            "UBSAN_OPTIONS": "print_stacktrace=1",
        }
        process = subprocess.Popen(
            [*command, *(f"-{flag}={value}" for flag, value in flags.items())],
            cwd=scratch,
            env=environment(sanitizers),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=log,
        )
        spent = 0.0
        while process.poll() is None and (spent := cpu_seconds(process)) < seconds:
            time.sleep(0.2)
        stop.write_text("stop")
        process.wait()
    report(name, spent, (folder / "log").read_text(errors="replace"))
    return process.returncode == 0


def report(name: str, seconds: float, log: str) -> None:
    functions = re.findall(r"COVERED_FUNC: hits: \d+ edges: (\d+)/(\d+) \S+ (\S+)", log)
    own: dict[str, tuple[int, int]] = {}  # the libraries hold copies of ir/, so by place
    for hit, total, place in functions:
        if re.search(PARSERS[name].sources, place):
            own[place] = max(own.get(place, (0, 0)), (int(hit), int(total)))
    reached, edges = map(sum, zip((0, 0), *own.values(), strict=True))
    runs = re.findall(r"number_of_executed_units: (\d+)", log)
    finding = re.findall(r"Test unit written to (\S+)", log)
    print(
        f"{name}: {seconds:.0f} s, {int(runs[0]) if runs else 0:,} runs, {reached} of {edges} edges",
        *(f"\n  found {path}" for path in finding),
        flush=True,
    )


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("parsers", nargs="*", metavar="PARSER", help=", ".join(SAMPLES))
    options.add_argument("--seconds", type=float, default=300, help="of CPU, for each parser")
    options.add_argument("--jobs", type=int, default=1, help="parsers that are fuzzed at once")
    given = options.parse_args()
    if unknown := set(given.parsers) - set(SAMPLES):
        options.error(f"there is no parser {', '.join(unknown)}")
    build()
    with ThreadPoolExecutor(given.jobs) as pool:
        clean = list(pool.map(lambda name: fuzz(name, given.seconds), given.parsers or SAMPLES))
    sys.exit(not all(clean))


if __name__ == "__main__":
    main()

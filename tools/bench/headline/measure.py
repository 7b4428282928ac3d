"""Runs kgen and the peers on the cases, and keeps what they report."""

import functools
import importlib.util
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cases import Case, Peer

TOOLS = Path(__file__).resolve().parents[2]
FILE_RUNS = 3

Record = dict[str, Any]


class Failure(Exception):
    """A program failed, so there is no figure."""


@dataclass(frozen=True)
class Setup:
    build: Path
    bundles: Path
    device: str
    nab: Path | None
    prospero: Path | None
    tiny: bool

    @property
    def kgen(self) -> Path:
        return self.build / "bin" / "kgen"


def output_of(*command: str | Path) -> str:
    try:
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    except OSError as error:
        raise Failure(f"cannot run {command[0]}: {error.strerror}") from None
    if done.returncode:
        raise Failure(f"{' '.join(map(str, command))} failed:\n{done.stderr}{done.stdout}")
    return done.stdout


def as_options(settings: tuple[str, ...]) -> list[str]:
    return [word for setting in settings for word in ("--set", setting)]


def missing_input(case: Case, setup: Setup) -> str | None:
    if case.method == "prospero" and not setup.prospero:
        return "needs --prospero"
    if case.method in ("nab_kernel", "nab_files") and not setup.nab:
        return "needs --nab"
    return None


def bundle_of(case: Case, setup: Setup) -> Path:
    return setup.bundles / f"{case.shared or case.name}.kgb"


def generate(case: Case, setup: Setup, target: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        what: str | Path = case.preset
        if case.method == "prospero" and setup.prospero:
            what = folder / "prospero.yaml"
            converter = TOOLS / "rpn" / "vm_to_spec.py"
            what.write_text(output_of(sys.executable, converter, setup.prospero))
        output_of(setup.kgen, what, *as_options(case.settings), "--target", target, "-o", folder)
        setup.bundles.mkdir(parents=True, exist_ok=True)
        bundle_of(case, setup).write_bytes(next(folder.glob("*.kgb")).read_bytes())


def kgen_json(verb: str, case: Case, setup: Setup, *arguments: str | Path) -> Record:
    command = (setup.kgen, verb, bundle_of(case, setup), *arguments, "--device", setup.device)
    report: Record = json.loads(output_of(*command, "--json"))
    return report


def bench(case: Case, setup: Setup) -> Record:
    report = kgen_json("bench", case, setup, *as_options(case.tiny if setup.tiny else case.full))
    return {**report["results"][0], "copy_bytes_per_second": report["copy_bytes_per_second"]}


def prospero(case: Case, setup: Setup) -> Record:
    result = bench(case, setup)
    return {"rate": result["rows"] / result["seconds"] / 1e9, "seconds": result["seconds"]}


def nab_kernel(case: Case, setup: Setup) -> Record:
    assert setup.nab
    program = setup.build / "tools" / "htm" / "bench-htm-nab"
    streams, rows = ("2", "20") if setup.tiny else ("4096", "4000")
    files = sorted(setup.nab.glob("data/*/*.csv"))
    line = output_of(program, bundle_of(case, setup), setup.device, streams, rows, *files)
    found = re.search(r"(\w+): (\d+) steps/s.*digest (\w+)", line)
    if not found:
        raise Failure(f"{program} gave no rate: {line}")
    return {"rate": int(found[2]) / 1e6, "schedule": found[1], "digest": found[3]}


def nab_files(case: Case, setup: Setup) -> Record:
    """By the clock, after a run that warms the driver's cache."""
    assert setup.nab
    data = min(setup.nab.glob("data/*/*.csv")) if setup.tiny else setup.nab / "data"
    times, reports = [], []
    for _ in range(1 + FILE_RUNS):
        with tempfile.TemporaryDirectory() as folder:
            began = time.monotonic()
            reports.append(kgen_json("run", case, setup, data, "-o", Path(folder, "scores")))
            times.append(time.monotonic() - began)
    if len({report["digest"] for report in reports}) > 1:
        raise Failure("two runs on NAB gave different scores")
    seconds = statistics.median(times[1:])
    return {
        "rate": reports[0]["rows"] / seconds,
        "seconds": seconds,
        "digest": reports[0]["digest"],
    }


METHODS = {"bench": bench, "prospero": prospero, "nab_kernel": nab_kernel, "nab_files": nab_files}


@functools.cache
def peer_report(script: str) -> Record:
    """Empty if it fails: another project's fault should not cost the other figures."""
    try:
        report: Record = json.loads(output_of(sys.executable, TOOLS / "bench" / "peers" / script))
    except (Failure, json.JSONDecodeError) as error:
        print(f"headline: warning: {error}", file=sys.stderr)
        return {}
    return report


def measure_peer(peer: Peer, setup: Setup) -> Record:
    absent = [name for name in peer.packages if not importlib.util.find_spec(name)]
    if absent:
        return {"skipped": f"{absent[0]} is not installed"}
    if setup.tiny or setup.device not in ("cuda", "cuda:0"):
        return {"skipped": "it runs at full size on cuda:0"}
    report = peer_report(peer.script)
    if not report:
        return {"skipped": f"{peer.script} failed"}
    return {**report["results"][peer.result], "version": report[peer.packages[0]]}


def measure(case: Case, setup: Setup) -> Record:
    if reason := missing_input(case, setup):
        return {"skipped": reason}
    result = METHODS[case.method](case, setup)
    return {**result, "peers": {peer.name: measure_peer(peer, setup) for peer in case.peers}}


def find_device(kgen: Path, name: str) -> Record:
    """As `kgen devices` describes it."""
    wanted = name if ":" in name else f"{name}:0"
    devices: list[Record] = json.loads(output_of(kgen, "devices", "--json"))["devices"]
    for device in devices:
        if device["name"] == wanted:
            return device
    raise Failure(f"there is no device {name}; `kgen devices` lists them")

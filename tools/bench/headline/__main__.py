"""Measures kgen's headline cases beside their peers, and writes the manual's tables and chart.

    python3 tools/bench/headline --nab NAB --prospero prospero.vm

For a GPU machine without LLVM, generate the bundles elsewhere:

    python3 tools/bench/headline --bundles FOLDER --generate sm_90 ...    # here
    python3 tools/bench/headline --bundles FOLDER ...                     # there
"""

import argparse
import datetime
import json
import sys
import tempfile
from pathlib import Path

from cases import CASES, Case
from measure import TOOLS, Failure, Record, Setup, find_device, generate, measure, missing_input
from pages import full_text, render

RECORD_VERSION = 1


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="headline", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--device", default="cuda", help="as for kgen; cuda by default")
    add("--build", type=Path, default=TOOLS.parent / "build", help="kgen's build folder")
    add("--root", type=Path, default=TOOLS.parent, help="the folder with README.md and docs/")
    add("--nab", type=Path, help="a copy of the Numenta Anomaly Benchmark, which holds data/")
    add("--prospero", type=Path, help="Fidget's prospero.vm")
    add("--bundles", type=Path, help="a folder of the cases' bundles; else they are generated")
    add("--generate", metavar="TARGET", help="only fill that folder, for this target")
    names = [case.name for case in CASES]
    add("--only", nargs="+", choices=names, metavar="CASE", help=f"of {', '.join(names)}")
    add("--tiny", action="store_true", help="shrink the cases and skip the peers, as a test")
    add("--redraw", action="store_true", help="measure nothing, and use docs/performance.json")
    options = parser.parse_args()
    if options.generate and not options.bundles:
        parser.error("--generate needs --bundles")
    if options.nab and not any(options.nab.glob("data/*/*.csv")):
        parser.error(f"{options.nab} has no data/*/*.csv")
    return options


def generate_all(cases: list[Case], setup: Setup, target: str) -> None:
    for case in {case.shared or case.name: case for case in cases}.values():
        if not missing_input(case, setup):
            generate(case, setup, target)


def measure_all(cases: list[Case], setup: Setup, prebuilt: bool) -> Record:
    device = find_device(setup.kgen, setup.device)
    if not prebuilt:
        generate_all(cases, setup, device["target"])
    results = {}
    for case in cases:
        results[case.name] = measure(case, setup)
        print(case.name, json.dumps(results[case.name]), file=sys.stderr)
    return {
        "version": RECORD_VERSION,
        "device": device["description"],
        "date": datetime.datetime.now(datetime.UTC).date().isoformat(),
        "tiny": setup.tiny,
        "cases": results,
    }


def read_record(path: Path) -> Record:
    record: Record = json.loads(path.read_text("utf-8"))
    if record.get("version") != RECORD_VERSION:
        raise Failure(f"{path} is not of version {RECORD_VERSION}; measure all the cases again")
    return record


def replace_files(texts: dict[Path, str]) -> None:
    for path, text in texts.items():
        path.with_name(f".{path.name}.new").write_text(text, "utf-8")
    for path in texts:
        path.with_name(f".{path.name}.new").replace(path)


def run(o: argparse.Namespace, scratch: Path) -> None:
    cases = [case for case in CASES if not o.only or case.name in o.only]
    setup = Setup(o.build, o.bundles or scratch, o.device, o.nab, o.prospero, o.tiny)
    if o.generate:
        generate_all(cases, setup, o.generate)
        return
    path = o.root / "docs" / "performance.json"
    if o.redraw:
        record = read_record(path)
    else:
        earlier = read_record(path) if o.only and path.exists() else {}
        record = measure_all(cases, setup, prebuilt=bool(o.bundles))
        if all(earlier.get(key) == record[key] for key in ("device", "tiny")):
            record["cases"] = earlier["cases"] | record["cases"]
    print(full_text(record))
    replace_files({path: json.dumps(record, indent=1) + "\n", **render(record, o.root)})


def main() -> None:
    options = read_options()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            run(options, Path(scratch))
    except (Failure, OSError, json.JSONDecodeError) as error:
        sys.exit(f"headline: error: {error}")


if __name__ == "__main__":
    main()

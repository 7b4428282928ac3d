"""From a record of measurements to the tables and the chart of the manual."""

import math
import re
import statistics
from dataclasses import dataclass
from html import escape
from pathlib import Path

from cases import CASES, Case
from measure import Failure, Record

BLOCK = re.compile(r"(?<=<!-- measured -->\n).*?(?=<!-- end of measured -->)", re.DOTALL)
COLOURS = {"kgen": "#1f6feb", "peer": "#d1750a", "quote": "#e9bd8c", "limit": "#9aa4af"}
WIDTH, LABEL_WIDTH, BAR_WIDTH, LINE = 720, 210, 380, 17


@dataclass(frozen=True)
class Bar:
    kind: str  # among COLOURS
    name: str
    rate: float


def figure(value: float, digits: int = 3) -> str:
    places = digits - 1 - math.floor(math.log10(value))
    return f"{round(value, places):,.{max(places, 0)}f}"


def bars_of(case: Case, record: Record) -> list[Bar]:
    """kgen's comes first. A case that was skipped has none."""
    result = record["cases"][case.name]
    if "skipped" in result:
        return []
    bars = [Bar("kgen", "kgen", result["rate"] * case.scale)]
    if case.limit:
        bars.append(Bar("limit", case.limit, result["limit"] * case.scale))
    for name, peer in result["peers"].items():
        if "skipped" not in peer:
            bars.append(Bar("peer", name, peer["rate"] * case.scale))
    quotes = () if record["tiny"] else case.quotes
    return bars + [Bar("quote", f"{q.name} †", q.rate) for q in quotes if q.gpu in record["device"]]


def measured_cases(record: Record) -> list[Case]:
    return [case for case in CASES if case.name in record["cases"]]


def comparison(own: Bar, other: Bar, with_rate: bool) -> str:
    name = f"the {other.name}" if other.kind == "limit" else other.name
    rate = f" ({figure(other.rate)})" if with_rate else ""
    return f"{figure(own.rate / other.rate, 2 if own.rate > 10 * other.rate else 3)} × {name}{rate}"


def table(record: Record, cases: list[Case], with_rates: bool) -> str:
    lines = ["| Work | kgen | Against |", "|---|---|---|"]
    for case in cases:
        if bars := bars_of(case, record):
            against = "; ".join(comparison(bars[0], bar, with_rates) for bar in bars[1:])
            lines.append(f"| {case.title} | {figure(bars[0].rate)} {case.unit} | {against} |")
    return "\n".join(lines)


def remarks(record: Record) -> list[str]:
    versions, skipped, copies = {}, {}, []
    for case in measured_cases(record):
        result = record["cases"][case.name]
        if "skipped" in result:
            skipped[case.title] = result["skipped"]
            continue
        if "copy_bytes_per_second" in result:
            copies.append(result["copy_bytes_per_second"] / 1e9)
        for peer in case.peers:
            found = result["peers"][peer.name]
            if "skipped" in found:
                skipped[peer.name] = found["skipped"]
            else:
                versions[peer.packages[0]] = found["version"]
    lines = []
    if copies:
        lines.append(
            f"The device copied {figure(statistics.median(copies))} GB/s, read plus written."
        )
    if versions:
        lines.append(f"Peers: {', '.join(f'{n} {v}' for n, v in sorted(versions.items()))}.")
    if skipped:
        lines.append(f"Skipped: {'; '.join(f'{n} ({why})' for n, why in skipped.items())}.")
    return lines


def chart(record: Record) -> str:
    """Each case has a scale of its own."""
    shapes, y = [], 2 * LINE
    for case in measured_cases(record):
        bars = bars_of(case, record)
        if len(bars) < 2:
            continue
        y += LINE + LINE // 2
        title = escape(f"{case.title} ({case.unit})")
        shapes.append(f'<text x="12" y="{y}" font-weight="bold">{title}</text>')
        for bar in bars:
            y += LINE
            length = max(1, round(BAR_WIDTH * bar.rate / max(other.rate for other in bars)))
            shapes.append(
                f'<text x="{LABEL_WIDTH - 8}" y="{y}" text-anchor="end">{escape(bar.name)}</text>'
                f'<rect x="{LABEL_WIDTH}" y="{y - 11}" width="{length}" height="13" '
                f'fill="{COLOURS[bar.kind]}"/>'
                f'<text x="{LABEL_WIDTH + length + 6}" y="{y}">{figure(bar.rate)}</text>'
            )
    heading = escape(f"{record['device']}: longer is faster; † is from another run")
    return "\n".join(
        [
            (
                f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y + LINE}" '
                'font-family="sans-serif" font-size="12">'
            ),
            '<rect width="100%" height="100%" fill="white"/>',
            f'<text x="12" y="{LINE + 6}" font-size="14">{heading}</text>',
            *shapes,
            "</svg>\n",
        ]
    )


def with_block(path: Path, text: str) -> str:
    page, count = BLOCK.subn(lambda _: f"\n{text}\n\n", path.read_text("utf-8"))
    if count != 1:
        raise Failure(f"{path} needs one `<!-- measured -->` and `<!-- end of measured -->`")
    return page


def full_text(record: Record) -> str:
    where = (
        f"On {record['device']}{', at tiny sizes' if record['tiny'] else ''}, on {record['date']}."
    )
    body = table(record, measured_cases(record), with_rates=True)
    return "\n".join([where, *remarks(record), "", body])


def render(record: Record, root: Path) -> dict[Path, str]:
    """The new text of each file under `root`."""
    manual, readme = root / "docs" / "performance.md", root / "README.md"
    brief = table(record, [c for c in measured_cases(record) if c.in_readme], with_rates=False)
    return {
        manual: with_block(
            manual, f"{full_text(record)}\n\n![The same figures as bars](performance.svg)"
        ),
        manual.with_suffix(".svg"): chart(record),
        readme: with_block(readme, f"On {record['device']}:\n\n{brief}"),
    }

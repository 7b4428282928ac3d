"""Derives the constants in this folder's headers, and prints them as they appear there.

All arithmetic is exact or in 100 decimal digits, so the output is the same on any machine.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal, getcontext
from fractions import Fraction
from math import factorial, frexp

getcontext().prec = 100

SERIES_TERMS = 48
GRID_POINTS = 400
ZERO = Decimal(0)


@dataclass(frozen=True)
class Fit:
    """A polynomial P with `count` coefficients, for which head(v) + v^k * P(v) has the least
    relative error on low..high. The head is the first k terms of the function's Taylor series.
    A function that is 0 at 0 is first divided by its argument. If it is then even, v is the
    argument's square."""

    name: str
    series: Sequence[Fraction]
    head_terms: int
    count: int
    low: Decimal
    high: Decimal


def horner(coefficients: Sequence[Decimal], v: Decimal) -> Decimal:
    total = ZERO
    for coefficient in reversed(coefficients):
        total = total * v + coefficient
    return total


def to_f32(value: Decimal) -> Decimal:
    unit = Decimal(2) ** (frexp(value)[1] - 24)
    return (value / unit).to_integral_value() * unit


def literal(value: Decimal) -> str:
    significand, exponent = float(value).hex().split("p")
    return f"{significand.rstrip('0').rstrip('.')}p{int(exponent)}f"


def solve(rows: list[list[Decimal]]) -> list[Decimal]:
    """Gauss-Jordan elimination; each row ends with its right-hand side."""
    for i in range(len(rows)):
        rows[i:] = sorted(rows[i:], key=lambda row: -abs(row[i]))
        pivot = [entry / rows[i][i] for entry in rows[i]]
        rows = [[a - row[i] * b for a, b in zip(row, pivot)] for row in rows]
        rows[i] = pivot
    return [row[-1] for row in rows]


def exchange(reference: list[int], worst: int, errors: Sequence[Decimal]) -> list[int]:
    """Takes in the worst point, and drops one so that the errors' signs still alternate."""
    points = sorted([*reference, worst])
    at = points.index(worst)
    for neighbour in points[max(at - 1, 0) : at + 2]:
        if neighbour != worst and (errors[neighbour] > 0) == (errors[worst] > 0):
            return [point for point in points if point != neighbour]
    return points[:-1] if at == 0 else points[1:]


def remez(
    grid: Sequence[Decimal],
    targets: Sequence[Decimal],
    weights: Sequence[Decimal],
    count: int,
) -> list[Decimal]:
    """The polynomial whose greatest weighted distance from the targets is least."""
    reference = [(2 * i + 1) * len(grid) // (2 * count + 2) for i in range(count + 1)]
    while True:
        rows = [
            [*(grid[i] ** n for n in range(count)), (-1) ** turn / weights[i], targets[i]]
            for turn, i in enumerate(reference)
        ]
        *coefficients, level = solve(rows)
        errors = [w * (t - horner(coefficients, v)) for v, t, w in zip(grid, targets, weights)]
        worst = max(range(len(grid)), key=lambda i: abs(errors[i]))
        if abs(errors[worst]) <= abs(level) * Decimal("1.000001"):
            return coefficients
        reference = exchange(reference, worst, errors)


def derive(fit: Fit) -> list[Decimal]:
    """Rounds one coefficient at a time, lowest first; the rest are fitted anew to make up for it."""
    series = [Decimal(term.numerator) / term.denominator for term in fit.series]
    step = (fit.high - fit.low) / GRID_POINTS
    grid = [fit.low + (i + Decimal("0.5")) * step for i in range(GRID_POINTS)]
    values = [horner(series, v) for v in grid]
    known = series[: fit.head_terms]
    for remaining in range(fit.count, 0, -1):
        powers = [v ** len(known) for v in grid]
        targets = [(f - horner(known, v)) / p for v, f, p in zip(grid, values, powers)]
        weights = [abs(p / f) for f, p in zip(values, powers)]
        known.append(to_f32(remez(grid, targets, weights, remaining)[0]))
    return known[fit.head_terms :]


def tangent_series(sign: int) -> list[Fraction]:
    """From tan' = 1 + tan^2, or with a sign of -1 from tanh' = 1 - tanh^2."""
    terms = [Fraction(1)]
    for n in range(1, SERIES_TERMS):
        square = sum(a * b for a, b in zip(terms, reversed(terms)))
        terms.append(square * Fraction(sign, 2 * n + 1))
    return terms


def fits() -> list[Fit]:
    terms = range(SERIES_TERMS)
    sin = [Fraction((-1) ** n, factorial(2 * n + 1)) for n in terms]
    cos = [Fraction((-1) ** n, factorial(2 * n)) for n in terms]
    exp = [Fraction(1, factorial(n)) for n in terms]
    log1p = [Fraction((-1) ** n, n + 1) for n in terms]
    # A little past pi/4 and log(2)/2, as the multiple to take away is chosen in f32.
    angle_squared = Decimal("0.797") ** 2
    exp_range = Decimal("0.3466")
    third = 1 / Decimal(3)
    return [
        Fit("sin", sin, 1, 3, ZERO, angle_squared),
        Fit("cos", cos, 1, 4, ZERO, angle_squared),
        Fit("tan", tangent_series(1), 1, 7, ZERO, angle_squared),
        Fit("tanh", tangent_series(-1), 1, 6, ZERO, Decimal("0.875") ** 2),
        Fit("exp", exp, 2, 5, -exp_range, exp_range),
        Fit("log", log1p, 1, 9, -third, third),
    ]


def split(value: Decimal, count: int) -> list[Decimal]:
    """Floats, each the nearest to what those before it leave of the value."""
    parts: list[Decimal] = []
    for _ in range(count):
        parts.append(to_f32(value - sum(parts)))
    return parts


def inverse_arctangent(n: int) -> Decimal:
    series = [Decimal((-1) ** i) / (2 * i + 1) for i in range(getcontext().prec)]
    return horner(series, 1 / Decimal(n * n)) / n


def lines() -> Iterator[str]:
    half_pi = 8 * inverse_arctangent(5) - 2 * inverse_arctangent(239)  # Machin's formula
    log_two = Decimal(2).ln()
    floats = {
        "pi/2": split(half_pi, 3),
        "2/pi": split(1 / half_pi, 1),
        "log(2)": split(log_two, 2),
        "1/log(2)": split(1 / log_two, 1),
        **{fit.name: derive(fit)[::-1] for fit in fits()},
    }
    for name, values in floats.items():
        yield f"{name}: {' '.join(map(literal, values))}"
    bits = int(2 ** (256 - 7) / half_pi)
    words = (f"0x{bits >> shift & 2**64 - 1:016x}ul" for shift in (192, 128, 64, 0))
    yield f"2/pi in 256 bits, 7 before the point: {' '.join(words)}"


if __name__ == "__main__":
    print("\n".join(lines()))

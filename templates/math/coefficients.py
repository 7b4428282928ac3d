"""Derives the constants in this folder's headers, and prints them as they appear there.

All arithmetic is exact or in 100 decimal digits, so the output is the same on any machine.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal, getcontext
from fractions import Fraction
from math import comb, factorial, frexp, prod

getcontext().prec = 100

SERIES_TERMS = 48
GRID_POINTS = 400
ZERO = Decimal(0)
ONE = Decimal(1)

Function = Callable[[Decimal], Decimal]


@dataclass(frozen=True)
class Fit:
    """A polynomial on low..high whose error, relative to `scale` or else to the function, is least.
    Its lowest coefficients are given in `head`, and `count` more are found."""

    name: str
    function: Function
    head: Sequence[float]
    count: int
    low: str
    high: str
    scale: Function | None = None


def horner(coefficients: Sequence[Decimal], v: Decimal) -> Decimal:
    total = ZERO
    for coefficient in reversed(coefficients):
        total = total * v + coefficient
    return total


def to_bits(value: Decimal, bits: int = 24) -> Decimal:
    unit = Decimal(2) ** (frexp(value)[1] - bits)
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
    """Rounds one coefficient at a time, lowest first, and fits the rest anew to make up for it."""
    step = (Decimal(fit.high) - Decimal(fit.low)) / GRID_POINTS
    grid = [Decimal(fit.low) + (i + Decimal("0.5")) * step for i in range(GRID_POINTS)]
    values = [fit.function(v) for v in grid]
    scales = [fit.scale(v) for v in grid] if fit.scale else values
    known = [Decimal(coefficient) for coefficient in fit.head]
    for remaining in range(fit.count, 0, -1):
        powers = [v ** len(known) for v in grid]
        targets = [(f - horner(known, v)) / p for v, f, p in zip(grid, values, powers)]
        weights = [abs(p / scale) for scale, p in zip(scales, powers)]
        known.append(to_bits(remez(grid, targets, weights, remaining)[0]))
    return known[len(fit.head) :]


def power_series(terms: Iterable[Fraction]) -> Function:
    coefficients = [Decimal(term.numerator) / term.denominator for term in terms]
    return lambda v: horner(coefficients, v)


def tangent_series(sign: int) -> list[Fraction]:
    """From tan' = 1 + tan^2, or with a sign of -1 from tanh' = 1 - tanh^2."""
    terms = [Fraction(1)]
    for n in range(1, SERIES_TERMS):
        square = sum(a * b for a, b in zip(terms, reversed(terms)))
        terms.append(square * Fraction(sign, 2 * n + 1))
    return terms


def inverse_arctangent(n: int) -> Decimal:
    series = [Decimal((-1) ** i) / (2 * i + 1) for i in range(getcontext().prec)]
    return horner(series, 1 / Decimal(n * n)) / n


PI = 16 * inverse_arctangent(5) - 4 * inverse_arctangent(239)  # Machin's formula
LOG_TWO = Decimal(2).ln()
LOG_TEN = Decimal(10).ln()


def erfc(x: Decimal) -> Decimal:
    """From the series of positive terms: DLMF 7.6.2."""
    total, term = ZERO, x
    for n in range(1, 500):
        total += term
        term *= 2 * x * x / (2 * n + 1)
    return 1 - 2 / PI.sqrt() * (-x * x).exp() * total


def scaled_erfc(t: Decimal) -> Decimal:
    """(1 + 2x) e^(x^2) erfc(x) at t = (x - 2) / (x + 2), which is nearly flat. From Shepherd and
    Laframboise, Mathematics of Computation 36 (1981)."""
    x = 2 * (1 + t) / (1 - t)
    return (1 + 2 * x) * (x * x).exp() * erfc(x)


def lgamma(x: Decimal) -> Decimal:
    """Stirling's series, 200 further on."""
    z = x + 200
    series = 1 / (12 * z) - 1 / (360 * z**3) + 1 / (1260 * z**5) - 1 / (1680 * z**7)
    product = prod((x + n for n in range(200)), start=ONE)
    return (z - ONE / 2) * z.ln() - z + (2 * PI).ln() / 2 + series - product.ln()


def fits() -> list[Fit]:
    """An odd function is divided by its argument. It and an even one are fitted in the square."""
    terms = range(SERIES_TERMS)
    sin = power_series(Fraction((-1) ** n, factorial(2 * n + 1)) for n in terms)
    cos = power_series(Fraction((-1) ** n, factorial(2 * n)) for n in terms)
    sinh = power_series(Fraction(1, factorial(2 * n + 1)) for n in terms)
    asin = power_series(Fraction(comb(2 * n, n), 4**n * (2 * n + 1)) for n in terms)
    atan = power_series(Fraction((-1) ** n, 2 * n + 1) for n in terms)
    # A little past pi/4 and log(2)/2, as the multiple to take away is chosen in f32.
    angle_squared = "0.635209"
    exp_range = ("-0.3466", "0.3466")
    log_range = ("-0.3333334", "0.3333334")
    root_range = ("-0.125", "0.125")

    def erf(square: Decimal) -> Decimal:
        return (1 - erfc(square.sqrt())) / square.sqrt()

    def log_sinc(square: Decimal) -> Decimal:
        return -sin(PI * PI * square).ln() / square

    return [
        Fit("sin", sin, [1], 4, "0", angle_squared),
        Fit("cos", cos, [1], 4, "0", angle_squared),
        Fit("tan", power_series(tangent_series(1)), [1], 7, "0", angle_squared),
        Fit("asin", asin, [1], 6, "0", "0.25"),
        Fit("atan", atan, [1], 6, "0", "0.25"),
        Fit("sinh", sinh, [1], 4, "0", "1"),
        Fit("tanh", power_series(tangent_series(-1)), [1], 6, "0", "0.765625"),
        Fit("exp", Decimal.exp, [1, 1], 5, *exp_range),
        Fit("exp as a pair", lambda v: (v.exp() - 1) / v, [1], 6, *exp_range),
        Fit("exp2", lambda v: (v * LOG_TWO).exp(), [1], 6, "-0.5", "0.5"),
        Fit("log", lambda v: (1 + v).ln() / v, [1], 9, *log_range),
        Fit("log of sinc", log_sinc, [], 7, "0", "0.25", lambda v: 1 / v),
        Fit("log as a pair", atanh_past_cube, [], 4, "0", "0.1178", lambda v: 1 / v),
        Fit("erf", lambda v: erf(v) - 1, [], 7, "0", "1", erf),
        Fit("log of erfc", lambda v: erfc(v + 1).ln(), [], 8, "0", "3", lambda v: 1 / erfc(v + 1)),
        Fit(
            "scaled erfc",
            lambda v: scaled_erfc(v) - ONE * 5 / 4,
            [],
            11,
            "-0.6",
            "0.67",
            scaled_erfc,
        ),
        Fit(
            "lgamma near 1",
            lambda v: lgamma(1 + v) / v + ONE / 2,
            [],
            8,
            *root_range,
            lambda _: ONE,
        ),
        Fit(
            "lgamma near 2",
            lambda v: lgamma(2 + v) / v - ONE / 2,
            [],
            6,
            *root_range,
            lambda _: ONE,
        ),
    ]


def atanh_past_cube(square: Decimal) -> Decimal:
    """(2 atanh(u/2) - u) / u^3, less the float nearest to 1/12."""
    u = square.sqrt()
    return (((2 + u) / (2 - u)).ln() - u) / u**3 - to_bits(ONE / 12)


def split(value: Decimal, count: int, first_bits: int = 24) -> list[Decimal]:
    """Floats, each the nearest to what those before it leave of the value. A short first one has
    exact products with small integers."""
    parts = [to_bits(value, first_bits)]
    while len(parts) < count:
        parts.append(to_bits(value - sum(parts)))
    return parts


def lines() -> Iterator[str]:
    floats = {
        "pi/2": split(PI / 2, 3),
        "2/pi": split(2 / PI, 1),
        "1/(2 pi)": split(1 / (2 * PI), 1),
        "log(2)": split(LOG_TWO, 2),
        "log(2), short": split(LOG_TWO, 2, 16),
        "log10(2), short": split(LOG_TWO / LOG_TEN, 2, 16),
        "log(10)": split(LOG_TEN, 2),
        "1/log(2)": split(1 / LOG_TWO, 2),
        "1/log(10)": split(1 / LOG_TEN, 2),
        "(log(2 pi) - 1)/2": split(((2 * PI).ln() - 1) / 2, 2),
        **{fit.name: derive(fit)[::-1] for fit in fits()},
    }
    for name, values in floats.items():
        yield f"{name}: {' '.join(map(literal, values))}"
    bits = int(2 ** (256 - 8) * 2 / PI)
    words = (f"0x{bits >> shift & 2**64 - 1:016x}ul" for shift in (192, 128, 64, 0))
    yield f"2/pi in 256 bits, 8 before the point: {' '.join(words)}"


if __name__ == "__main__":
    print("\n".join(lines()))

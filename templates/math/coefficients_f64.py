"""Derives the constants in the headers of f64/, and prints them as they appear there."""

from collections.abc import Iterator
from decimal import Decimal, localcontext
from fractions import Fraction
from math import factorial

import coefficients
from coefficients import LOG_TEN, LOG_TWO, ONE, PI, Function, power_series, to_bits

TERMS = range(coefficients.SERIES_TERMS)
TABLE_WORDS = 20

cos_of_root = power_series(Fraction((-1) ** n, factorial(2 * n)) for n in TERMS)


def interpolate(function: Function, count: int, low: str, high: str) -> list[Decimal]:
    """The polynomial through Chebyshev's nodes, which is close to the best. Highest power first."""
    middle, radius = (Decimal(high) + Decimal(low)) / 2, (Decimal(high) - Decimal(low)) / 2
    angles = (PI * (2 * i + 1) / (2 * count) for i in range(count))
    nodes = [middle + radius * cos_of_root(angle * angle) for angle in angles]
    return coefficients.solve([[*(v**n for n in range(count)), function(v)] for v in nodes])[::-1]


def scaled_erfc(t: Decimal) -> Decimal:
    """(1 + 2x) e^(x^2) erfc(x) at t = (x - 4) / (x + 4). Far out, by the fraction of DLMF 7.9.1."""
    x = 4 * (1 + t) / (1 - t)
    if x < 8:
        return (1 + 2 * x) * (x * x).exp() * coefficients.erfc(x)
    denominator = x
    for n in range(200, 0, -1):
        denominator = x + n / (2 * denominator)
    return (1 + 2 * x) / (denominator * PI.sqrt())


def polynomials() -> dict[str, list[Decimal]]:
    """Each leaves out the first terms of its series, which the header adds exactly."""
    exp = power_series(Fraction(1, factorial(n + 2)) for n in TERMS)
    log = power_series(Fraction(1, 4 ** (n + 2) * (2 * n + 5)) for n in TERMS)
    sin = power_series(Fraction(-((-1) ** n), factorial(2 * n + 3)) for n in TERMS)
    cos = power_series(Fraction((-1) ** n, factorial(2 * n + 4)) for n in TERMS)
    atan = power_series(Fraction(-((-1) ** n), 2 * n + 3) for n in TERMS)
    erf = power_series(Fraction((-1) ** n, factorial(n) * (2 * n + 1)) for n in TERMS)
    return {
        "exp": interpolate(exp, 11, "-0.3466", "0.3466"),
        "log": interpolate(log, 8, "0", "0.1178"),
        "sin": interpolate(sin, 7, "0", "0.617"),
        "cos": interpolate(cos, 6, "0", "0.617"),
        "atan": interpolate(atan, 14, "0", "0.25"),
        "erf": interpolate(lambda v: erf(v) * 2 / PI.sqrt() - 1, 13, "0", "1"),
        "scaled erfc": interpolate(lambda v: scaled_erfc(v) - ONE * 5 / 4, 22, "-0.778", "0.745"),
        "lgamma near 2": interpolate(lambda v: coefficients.lgamma(2 + v) / v, 14, "-0.25", "0.25"),
    }


def split(value: Decimal, count: int, first_bits: int = 53) -> list[Decimal]:
    parts = [to_bits(value, first_bits)]
    while len(parts) < count:
        parts.append(to_bits(value - sum(parts), 53))
    return parts


def two_over_pi() -> Iterator[str]:
    with localcontext() as context:
        context.prec = 20 * TABLE_WORDS
        pi = 16 * coefficients.inverse_arctangent(5) - 4 * coefficients.inverse_arctangent(239)
        bits = int(2 ** (64 * (TABLE_WORDS - 1)) * 2 / pi)
    return (f"0x{bits >> 64 * word & 2**64 - 1:016x}ul" for word in reversed(range(TABLE_WORDS)))


def lines() -> Iterator[str]:
    doubles = {
        "pi/2": split(PI / 2, 3),
        "2/pi": split(2 / PI, 2),
        "log(2)": split(LOG_TWO, 2),
        "log(2), short": split(LOG_TWO, 2, 42),
        "log(10)": split(LOG_TEN, 2),
        "1/log(2)": split(1 / LOG_TWO, 2),
        "1/log(10)": split(1 / LOG_TEN, 2),
        "1/12": split(ONE / 12, 2),
        "(log(2 pi) - 1)/2": split(((2 * PI).ln() - 1) / 2, 2),
        "log(pi)": split(PI.ln(), 2),
        **polynomials(),
    }
    for name, values in doubles.items():
        yield f"{name}: {' '.join(coefficients.literal(value)[:-1] for value in values)}"
    yield f"2/pi, after a word before the point: {' '.join(two_over_pi())}"


if __name__ == "__main__":
    print("\n".join(lines()))

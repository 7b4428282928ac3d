"""OpenCL's number types in exact arithmetic, MPFR's functions, and seeded arguments."""

import ctypes
import functools
import math
import random
from fractions import Fraction

import numpy as np

DTYPES = {
    "char": np.int8,
    "uchar": np.uint8,
    "short": np.int16,
    "ushort": np.uint16,
    "int": np.int32,
    "uint": np.uint32,
    "long": np.int64,
    "ulong": np.uint64,
    "float": np.float32,
    "double": np.float64,
}
INTEGERS, REALS = list(DTYPES)[:8], ["float", "double"]
# The bits of the significand, and the exponent of the largest number.
FORMATS = {"half": (11, 15), "float": (24, 127), "double": (53, 1023)}
ROUNDINGS = {"_rte": round, "_rtz": math.trunc, "_rtp": math.ceil, "_rtn": math.floor}
INF, NAN = math.inf, math.nan


@functools.cache
def bits(kind):
    return 8 * np.dtype(DTYPES[kind]).itemsize


def signed(kind):
    return INTEGERS[2 * (bits(kind).bit_length() - 4)]


def unsigned(kind):
    return "u" + signed(kind)


@functools.cache
def limits(kind):
    return int(np.iinfo(DTYPES[kind]).min), int(np.iinfo(DTYPES[kind]).max)


def wrap(value, kind):
    least = limits(kind)[0]
    return (value - least) % (1 << bits(kind)) + least


def saturate(value, kind):
    return min(max(value, limits(kind)[0]), limits(kind)[1])


def to_real(value, kind, rounding="_rte"):
    """An int, a float or a Fraction, rounded once."""
    if value == 0 or (isinstance(value, float) and not math.isfinite(value)):
        return float(value)
    precision, top = FORMATS[kind]
    exact, sign = Fraction(value), -1 if value < 0 else 1
    exponent = exact.numerator.bit_length() - exact.denominator.bit_length()
    exponent -= abs(exact) < Fraction(2) ** exponent
    unit = max(exponent, 1 - top) - precision + 1
    steps = abs(ROUNDINGS[rounding](exact / Fraction(2) ** unit))
    if steps.bit_length() + unit <= top + 1:
        return sign * math.ldexp(steps, unit)
    goes_outward = rounding in ("_rte", "_rtp" if sign > 0 else "_rtn")
    return sign * (INF if goes_outward else math.ldexp(2**precision - 1, top + 1 - precision))


def fused(x, y, z, kind):
    if math.isfinite(x) and math.isfinite(y) and x and y:
        return to_real(Fraction(x) * Fraction(y) + Fraction(z), kind) if math.isfinite(z) else z
    return x * y + z


@functools.cache
def mpfr_registers():
    library = ctypes.CDLL("libmpfr.so.6")
    library.mpfr_get_d.restype = ctypes.c_double
    registers = [ctypes.create_string_buffer(32) for _ in range(3)]
    for register in registers:
        library.mpfr_init2(register, ctypes.c_long(53))
    return library, registers


def mpfr(name, *arguments, second=None):
    """The function to the nearest double. `second` takes the second result of one that has two."""
    library, (result, *registers) = mpfr_registers()
    passed = [] if second is None else [ctypes.byref(second)]
    for register, argument in zip(registers, arguments):
        if isinstance(argument, float):
            library.mpfr_set_d(register, ctypes.c_double(argument), 0)
        passed.append(register if isinstance(argument, float) else ctypes.c_long(argument))
    getattr(library, "mpfr_" + name)(result, *passed, 0)
    return library.mpfr_get_d(result, 0)


def edges(kind):
    if kind in INTEGERS:
        least, most = limits(kind)
        return [0, 1, -1, 2, -2, 3, -3, least, least + 1, most, most - 1, most // 2 + 1]
    info = np.finfo(DTYPES[kind])
    tiniest = float(info.tiny * info.eps)
    return [0.0, -0.0, 1.0, -1.0, 0.5, -2.5, 3.0, INF, -INF, NAN, float(info.max), -tiniest]


def draw(source, kind):
    """Any bits; or of any length; or beside a power of two, where conversions turn."""
    choice, sign = source.randrange(8), source.choice((-1, 1))
    if kind in INTEGERS:
        length = bits(kind) if choice < 2 else source.randint(1, bits(kind))
        near_power = 2 ** (length - 1) + source.choice((-1, 0, 1, 2**length >> 25, 2**length >> 54))
        return sign * (near_power if choice > 5 else source.getrandbits(length))
    if choice == 0:
        return float(np.frombuffer(source.randbytes(bits(kind) // 8), DTYPES[kind])[0])
    if choice == 1:
        power = 2.0 ** source.choice((-25, -24, -14, 7, 8, 15, 16, 31, 32, 63, 64))
        return (
            sign * power * (1 + source.choice((0, -1, 1)) * 2.0 ** -source.choice((11, 12, 24, 53)))
        )
    if choice == 2:
        return sign * source.randrange(600) / 4
    return sign * source.random() * 2.0 ** source.randint(*((-30, 66) if choice == 3 else (-1, 6)))


@functools.cache
def pool(kind, position, count):
    """Arguments. Positions 0 and 1 begin with every pair of edges; 3 is for a lone argument."""
    source, known = random.Random(f"{kind} {position}"), edges(kind)
    n = len(known)
    starts = [known * n, [v for v in known for _ in known], source.choices(known, k=n * n), known]
    values = starts[position] + [draw(source, kind) for _ in range(count - len(starts[position]))]
    return np.array([wrap(v, kind) for v in values] if kind in INTEGERS else values, DTYPES[kind])

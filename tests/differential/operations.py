"""OpenCL C's types and operations, each with its text and its meaning.

A value is an array with a row for each work-item and a column for each lane. Integers are Python's,
so they are exact. Every operation is defined for all operands, by OpenCL or by docs/opencl-c.md.
"""

import ctypes
import math
from typing import NamedTuple

import numpy as np

LIBM = ctypes.CDLL("libm.so.6")
DTYPES = {"char": "i1", "short": "i2", "int": "i4", "long": "i8", "float": "f4", "double": "f8"}
DTYPES |= {"uchar": "u1", "ushort": "u2", "uint": "u4", "ulong": "u8"}
ROUNDINGS = {"_rtz": math.trunc, "_rte": round, "_rtn": math.floor, "_rtp": math.ceil}


class Type(NamedTuple):
    element: str
    lanes: int = 1

    def __str__(self):
        return f"{self.element}{self.lanes if self.lanes > 1 else ''}"

    @property
    def dtype(self):
        return np.dtype(DTYPES[self.element])

    @property
    def bits(self):
        return 8 * self.dtype.itemsize

    @property
    def is_real(self):
        return self.dtype.kind == "f"

    def integer(self, prefix):
        """That of the same size: "u" for the unsigned one, or "" for the signed."""
        name = {8: "char", 16: "short", 32: "int", 64: "long"}[self.bits]
        return Type(prefix + name, self.lanes)

    def wrap(self, values):
        if self.is_real:
            return np.asarray(values).astype(self.dtype)
        least = int(np.iinfo(self.dtype).min)
        return (np.asarray(values).astype(object) - least) % 2**self.bits + least

    def saturate(self, value):
        limits = np.iinfo(self.dtype)
        return min(max(value, int(limits.min)), int(limits.max))


def each(function, *values):
    return np.frompyfunc(function, len(values), 1)(*values)


def reinterpret(values, source, target):
    return target.wrap(np.ascontiguousarray(values.astype(source.dtype)).view(target.dtype))


def to_integer(values, target, rounding):
    def convert(x):
        return 0 if math.isnan(x) else target.saturate(x if math.isinf(x) else rounding(x))

    return each(convert, values.astype(float))


def to_real(values, target, suffix):
    exact = values.astype(np.longdouble) if values.dtype != object else each(np.longdouble, values)
    exact = exact.astype(np.longdouble)
    nearest = exact.astype(target.dtype)
    down = (nearest > exact) & ((suffix == "_rtn") | ((suffix == "_rtz") & (exact > 0)))
    up = (nearest < exact) & ((suffix == "_rtp") | ((suffix == "_rtz") & (exact < 0)))
    towards = np.where(up, np.inf, -np.inf).astype(target.dtype)
    return np.where(up | down, np.nextafter(nearest, towards), nearest)


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def rotate(t, a, b):
    a, b = a % 2**t.bits, b % t.bits
    return a << b | a >> (t.bits - b)


def libm(name, count):
    """One of libm's exactly rounded functions."""

    def meaning(t, *values):
        real, suffix = (ctypes.c_float, "f") if t.bits == 32 else (ctypes.c_double, "")
        function = ctypes.CFUNCTYPE(real, *[real] * count)((name + suffix, LIBM))
        return each(function, *(v.astype(float) for v in values))

    return meaning


def least(_, a, b):
    return np.where(np.isnan(b) | (a < b) | ((a == b) & np.signbit(a)), a, b)


def greatest(t, a, b):
    return -least(t, -a, -b)


def positive(t, b):
    return b & (2 ** (t.bits - 1) - 1) | 1


# In a text, T is the type, and U the unsigned one of its size. W(x) makes x unsigned and at least
# as wide as C computes, and BACK(x) undoes that. B is the bits, and P(x) a positive number.
# The meanings of integer operations take one lane each.
INTEGER = {
    "BACK(W(@) + W(@))": lambda t, a, b: a + b,
    "BACK(W(@) - W(@))": lambda t, a, b: a - b,
    "BACK(W(@) * W(@))": lambda t, a, b: a * b,
    "BACK(W(@) * W(@) + W(@))": lambda t, a, b, c: a * b + c,
    "BACK(-W(@))": lambda t, a: -a,
    "BACK(W(@) << W(@ & (T)(B - 1)))": lambda t, a, b: a << b % t.bits,
    "@ >> (@ & (T)(B - 1))": lambda t, a, b: a >> b % t.bits,
    "@ >> 3": lambda t, a: a >> 3,
    "@ >> (B - 1)": lambda t, a: a >> (t.bits - 1),
    "@ & @": lambda t, a, b: a & b,
    "@ | ~@": lambda t, a, b: a | ~b,
    "@ ^ @": lambda t, a, b: a ^ b,
    "@ / P(@)": lambda t, a, b: quotient(a, positive(t, b)),
    "@ % P(@)": lambda t, a, b: a - positive(t, b) * quotient(a, positive(t, b)),
    "@ / (T)7": lambda t, a: quotient(a, 7),
    "@ % (T)16": lambda t, a: a - 16 * quotient(a, 16),
    "min(@, @)": lambda t, a, b: min(a, b),
    "max(@, @)": lambda t, a, b: max(a, b),
    "clamp(@, (T)3, (T)100)": lambda t, a: min(max(a, 3), 100),
    "as_T(abs(@))": lambda t, a: abs(a),
    "as_T(abs_diff(@, @))": lambda t, a, b: abs(a - b),
    "add_sat(@, @)": lambda t, a, b: t.saturate(a + b),
    "sub_sat(@, @)": lambda t, a, b: t.saturate(a - b),
    "mad_sat(@, @, @)": lambda t, a, b, c: t.saturate(a * b + c),
    "hadd(@, @)": lambda t, a, b: (a + b) >> 1,
    "rhadd(@, @)": lambda t, a, b: (a + b + 1) >> 1,
    "mul_hi(@, @)": lambda t, a, b: a * b >> t.bits,
    "rotate(@, @)": rotate,
    "clz(@)": lambda t, a: t.bits - (a % 2**t.bits).bit_length(),
    "popcount(@)": lambda t, a: (a % 2**t.bits).bit_count(),
    "bitselect(@, @, @)": lambda t, a, b, c: a & ~c | b & c,
}
REAL = {
    "@ + @": lambda t, a, b: a + b,
    "@ - @": lambda t, a, b: a - b,
    "@ * @": lambda t, a, b: a * b,
    "@ / @": lambda t, a, b: a / b,
    "@ * @ + @": lambda t, a, b, c: a * b + c,
    "@ - @ * @": lambda t, a, b, c: a - b * c,
    "(T)1 / sqrt(fabs(@))": lambda t, a: 1 / np.sqrt(abs(a)),
    "-@": lambda t, a: -a,
    "fabs(@)": lambda t, a: abs(a),
    "sqrt(@)": lambda t, a: np.sqrt(a),
    "floor(@)": lambda t, a: np.floor(a),
    "ceil(@)": lambda t, a: np.ceil(a),
    "trunc(@)": lambda t, a: np.trunc(a),
    "rint(@)": lambda t, a: np.rint(a),
    "round(@)": libm("round", 1),
    "fma(@, @, @)": libm("fma", 3),
    "mad(@, @, @)": libm("fma", 3),
    "fdim(@, @)": libm("fdim", 2),
    "fmin(@, @)": least,
    "fmax(@, @)": greatest,
    "clamp(@, (T)0, (T)1)": lambda t, a: least(t, greatest(t, a, t.wrap(0)), t.wrap(1)),
    "copysign(@, @)": lambda t, a, b: np.where(np.signbit(b) & ~np.isnan(b), -abs(a), abs(a)),
    "step(@, @)": lambda t, a, b: ~(b < a),
}
RELATIONS = {"<": np.less, "<=": np.less_equal, "==": np.equal, "!=": np.not_equal}
RELATIONS |= {">": np.greater, ">=": np.greater_equal}

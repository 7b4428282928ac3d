"""A call of each built-in function, beside what the specification says of it, in plain Python."""

import ctypes
import itertools
import math
import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np
from numbers_of_cl import (
    DTYPES,
    INF,
    INTEGERS,
    NAN,
    REALS,
    ROUNDINGS,
    bits,
    fused,
    mpfr,
    saturate,
    signed,
    to_real,
    unsigned,
    wrap,
)

from harness import THOROUGH

WIDTHS = [2, 3, 4, 8, 16]


@dataclass(frozen=True)
class Case:
    """`call` may use the arguments a, b and c, and the variables r, `spare` and `count`: of the
    result's type, of a's, and of as many ints. A ~ stands for the width. `reference` gives one lane
    from one lane of each argument; or, if `whole`, all lanes from lists."""

    call: str
    result: str
    arguments: tuple[str, ...]
    reference: Callable
    ulps: int = 0
    whole: bool = False

    def widened(self, n):
        return replace(
            self,
            call=self.call.replace("~", str(n)),
            result=f"{self.result}{n}",
            arguments=tuple(f"{kind}{n}" for kind in self.arguments),
        )


def case(name, result, kinds, reference, ulps=0):
    """`kinds` is a list, or the one type of all arguments."""
    kinds = [kinds] * reference.__code__.co_argcount if isinstance(kinds, str) else kinds
    call = name if "(" in name else f"{name}({', '.join('abc'[: len(kinds)])})"
    return Case(call, result, tuple(kinds), reference, ulps)


def with_vectors(cases, every, widths=WIDTHS):
    """The scalar forms, and a vector form of some, in each width in turn."""
    chosen = cases if THOROUGH else cases[::every]
    vectors = [c.widened(n) for c, n in zip(chosen, itertools.cycle(widths))]
    return [c.widened("") for c in cases] + vectors


def integer_cases(t):
    n, u = bits(t), unsigned(t)
    of_own_type = {
        "add_sat": lambda x, y: saturate(x + y, t),
        "sub_sat": lambda x, y: saturate(x - y, t),
        "mad_sat": lambda x, y, z: saturate(x * y + z, t),
        "hadd": lambda x, y: (x + y) >> 1,
        "rhadd": lambda x, y: (x + y + 1) >> 1,
        "mul_hi": lambda x, y: x * y >> n,
        "mad_hi": lambda x, y, z: wrap((x * y >> n) + z, t),
        "min": lambda x, y: min(x, y),
        "max": lambda x, y: max(x, y),
        "clamp": lambda x, y, z: min(max(x, y), z),
        "clz": lambda x: n - wrap(x, u).bit_length(),
        "popcount": lambda x: wrap(x, u).bit_count(),
        "rotate": lambda x, y: wrap(wrap(x, u) * (2**n + 1) << y % n >> n, t),
        "bitselect": lambda x, y, z: x & ~z | y & z,
    }
    yield from (case(name, t, t, reference) for name, reference in of_own_type.items())
    yield case("abs", u, t, lambda x: abs(x))
    yield case("abs_diff", u, t, lambda x, y: abs(x - y))
    if n < 64:
        wide = INTEGERS[INTEGERS.index(t) + 2]
        yield case("upsample", wide, [t, u], lambda x, y: x * 2**n + y)
    if n == 32:
        yield case("mul24", t, t, lambda x, y: wrap(x * y, t))
        yield case("mad24", t, t, lambda x, y, z: wrap(x * y + z, t))


def greater(x, y):
    return y if math.isnan(x) else x if math.isnan(y) else x + y if x == y == 0 else max(x, y)


def lesser(x, y):
    return -greater(-x, -y)


def whole_number(rounding):
    return lambda x: math.copysign(rounding(x), x) if math.isfinite(x) else x


def by_magnitude(x, y, order, tie):
    return x if order(abs(x), abs(y)) else y if order(abs(y), abs(x)) else tie(x, y)


def exact_cases(t):
    real, floor = DTYPES[t], whole_number(math.floor)
    below_one = np.nextafter(real(1), real(0))

    def smoothstep(low, high, x):
        s = lesser(greater(float((real(x) - real(low)) / (real(high) - real(low))), 0.0), 1.0)
        return real(s) * real(s) * real(3 - 2 * s)

    def fract(x):
        if math.isinf(x) or x == 0:
            return math.copysign(0, x)
        return min(real(x - floor(x)), below_one)

    def ilogb(x):
        return -(2**31) if x == 0 else math.frexp(x)[1] - 1 if math.isfinite(x) else 2**31 - 1

    of_own_type = {
        "fabs": lambda x: abs(x),
        "floor": floor,
        "ceil": whole_number(math.ceil),
        "trunc": whole_number(math.trunc),
        "rint": whole_number(round),
        "round": whole_number(lambda x: math.floor(abs(Fraction(x)) + Fraction(1, 2))),
        "sqrt": lambda x: mpfr("sqrt", x),
        "fma": lambda x, y, z: fused(x, y, z, t),
        "mad": lambda x, y, z: fused(x, y, z, t),
        "fmin": lesser,
        "fmax": greater,
        "min": lesser,
        "max": greater,
        "clamp": lambda x, y, z: lesser(greater(x, y), z),
        "minmag": lambda x, y: by_magnitude(x, y, operator.lt, lesser),
        "maxmag": lambda x, y: by_magnitude(x, y, operator.gt, greater),
        "fdim": lambda x, y: mpfr("dim", x, y),
        "copysign": lambda x, y: math.copysign(x, 1 if math.isnan(y) else y),
        "nextafter": lambda x, y: np.nextafter(real(x), real(y)) if x != y else y,
        "logb": lambda x: -INF if x == 0 else ilogb(x) if math.isfinite(x) else abs(x),
        "fmod": lambda x, y: mpfr("fmod", x, y),
        "remainder": lambda x, y: mpfr("remainder", x, y),
        "remquo(a, b, &count)": lambda x, y: mpfr("remainder", x, y),
        "fract(a, &spare)": fract,
        "(fract(a, &r), r)": floor,
        "modf(a, &spare)": lambda x: math.modf(x)[0],
        "(modf(a, &r), r)": lambda x: math.modf(x)[1],
        "frexp(a, &count)": lambda x: math.frexp(x)[0],
        "mix": lambda x, y, z: fused(float(real(y - x)), z, x, t),
        "step": lambda x, y: 0 if y < x else 1,
        "smoothstep": smoothstep,
        "sign": lambda x: 0 if math.isnan(x) else x and math.copysign(1, x),
    }
    yield from (case(name, t, t, reference) for name, reference in of_own_type.items())
    yield case(f"bitselect(a, -a, -({t}~)0)", t, t, lambda x: -x)
    yield case("rsqrt", t, t, lambda x: mpfr("rec_sqrt", x) if x else math.copysign(INF, x), 1)
    yield case("degrees", t, t, lambda x: math.degrees(x), 1)
    yield case("radians", t, t, lambda x: math.radians(x), 1)
    yield case("ldexp", t, [t, "int"], lambda x, n: mpfr("mul_2si", x, n))
    yield case("nan", t, [unsigned(t)], lambda _: NAN)
    yield case("ilogb", "int", t, ilogb)
    yield case("(frexp(a, &r), r)", "int", t, lambda x: math.frexp(x)[1])
    yield case("(remquo(a, b, &r), r)", "int", t, last_bits_of_quotient)


def last_bits_of_quotient(x, y):
    if not (math.isfinite(x) and math.isfinite(y) and y):
        return 0
    quotient = round(Fraction(x) / Fraction(y))
    return -(-quotient % 128) if quotient < 0 else quotient % 128


def log_of_gamma(x):
    return mpfr("lgamma", x, second=ctypes.c_int())


def sign_of_gamma(x):
    if not x > 0 and (not math.isfinite(x) or x == math.floor(x)):
        return 0
    return -1 if x < 0 and math.floor(x) % 2 else 1


def from_mpfr(name):
    return lambda *arguments: mpfr(name, *arguments)


def elementary_cases(t):
    """Bounds are in steps from the correctly rounded result. tests/math measures them closely."""
    unary = """sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh sinpi cospi tanpi
        exp exp2 exp10 expm1 log log2 log10 log1p cbrt erf erfc"""
    for names, arity, ulps in (
        (unary, 1, 1),
        ("atan2 pow hypot", 2, 1),
        ("asinpi acospi atanpi", 1, 2),
        ("atan2pi", 2, 2),
    ):
        yield from (case(name, t, [t] * arity, from_mpfr(name), ulps) for name in names.split())
    yield case("powr", t, t, lambda x, y: NAN if math.isnan(y) else mpfr("powr", x, y), 1)
    yield case("pown", t, [t, "int"], from_mpfr("pow_si"), 1)
    yield case("rootn", t, [t, "int"], from_mpfr("rootn_si"), 1)
    yield case("tgamma", t, [t], from_mpfr("gamma"), 1)
    yield case("lgamma(fabs(a))", t, t, lambda x: log_of_gamma(abs(x)), 2)
    yield case("(lgamma_r(a, &r), r)", "int", t, sign_of_gamma)
    yield case("sincos(a, &spare)", t, [t], from_mpfr("sin"), 1)
    yield case("(sincos(a, &r), r)", t, [t], from_mpfr("cos"), 1)


def relaxed_cases():
    t, kinds = "float", itertools.cycle(["native_", "half_"])
    for name in "sin", "cos", "tan", "exp", "exp2", "exp10", "log", "log2", "log10", "sqrt":
        yield case(next(kinds) + name, t, [t], from_mpfr(name), 1)
    yield case("half_powr(a, 0.75f)", t, t, lambda x: mpfr("powr", x, 0.75), 1)
    yield case("native_rsqrt(fabs(a))", t, t, lambda x: mpfr("rec_sqrt", abs(x)), 1)
    yield case("half_recip", t, t, lambda x: mpfr("div", 1.0, x))
    yield case("native_divide", t, [t, t], from_mpfr("div"))


def relational_cases(t, n):
    tests = {
        "isequal": lambda x, y: x == y,
        "isnotequal": lambda x, y: x != y,
        "isgreater": lambda x, y: x > y,
        "isgreaterequal": lambda x, y: x >= y,
        "isless": lambda x, y: x < y,
        "islessequal": lambda x, y: x <= y,
        "islessgreater": lambda x, y: x < y or x > y,
        "isordered": lambda x, y: not (math.isnan(x) or math.isnan(y)),
        "isunordered": lambda x, y: math.isnan(x) or math.isnan(y),
        "isfinite": lambda x: math.isfinite(x),
        "isinf": lambda x: math.isinf(x),
        "isnan": lambda x: math.isnan(x),
        "isnormal": lambda x: np.finfo(DTYPES[t]).tiny <= abs(x) < INF,
        "signbit": lambda x: not math.isnan(x) and math.copysign(1, x) < 0,
    }
    for name, test in tests.items():
        scalar = case(name, "int", t, test)
        yield scalar
        yield case(name, signed(t), scalar.arguments, lambda *a, f=test: -int(f(*a))).widened(n)


def selection_cases(t, n, m):
    """The shuffles go from m lanes to n, or to 2."""
    s, u, lanes = signed(t), unsigned(t), 2 if n == 3 else n
    for choice in s, u:
        yield case("select", t, [t, t, choice], lambda x, y, z: y if z else x)
    yield case("select", t, [t, t, u], lambda x, y, z: y if wrap(z, s) < 0 else x).widened(n)
    source, mask, result = f"{t}{m}", f"{u}{lanes}", f"{t}{lanes}"
    yield Case("shuffle(a, b)", result, (source, mask), lambda x, z: [x[i % m] for i in z], 0, True)
    yield Case(
        "shuffle2(a, b, c)",
        result,
        (source, source, mask),
        lambda x, y, z: [(x + y)[i % (2 * m)] for i in z],
        0,
        True,
    )
    for width in ("", n) if t == s else ():
        yield Case("any(a)", "int", (f"{t}{width}",), lambda x: [min(x) < 0], 0, True)
        yield Case("all(a)", "int", (f"{t}{width}",), lambda x: [max(x) < 0], 0, True)


def direction(x):
    if any(map(math.isnan, x)):
        return [NAN] * len(x)
    if any(map(math.isinf, x)):
        x = [math.copysign(math.isinf(v), v) for v in x]
    x = [math.ldexp(v, -math.frexp(max(map(abs, x)))[1]) for v in x]
    return [v / math.hypot(*x) for v in x] if any(x) else x


def geometric_cases(t, n):
    real, vector = DTYPES[t], f"{t}{n}"

    def dot(x, y):
        total = -0.0
        for a, b in zip(x, y):
            total = fused(a, b, total, t)
        return [total]

    def length(x):
        return [NAN if any(map(math.isnan, x)) else math.hypot(*x)]

    def distance(x, y):
        return length([float(real(a - b)) for a, b in zip(x, y)])

    def cross(x, y):
        return [*np.cross(np.array(x[:3], real), np.array(y[:3], real)), 0][:n]

    yield Case("dot(a, b)", t, (vector, vector), dot, 0, True)
    yield Case("length(a)", t, (vector,), length, 2, True)
    yield Case("distance(a, b)", t, (vector, vector), distance, 2, True)
    yield Case("normalize(a)", vector, (vector,), direction, 3, True)
    if n in (3, 4):
        yield Case("cross(a, b)", vector, (vector, vector), cross, 0, True)
    if t == "float":
        a, b, kind = f"convert_float{n}(a)", f"convert_float{n}(b)", f"short{n}"
        yield Case(f"fast_length({a})", t, (kind,), length, 2, True)
        yield Case(f"fast_distance({a}, {b})", t, (kind, kind), distance, 2, True)
        yield Case(f"fast_normalize({a})", vector, (kind,), direction, 3, True)


def conversion(source, target, suffix):
    rounding = suffix.removeprefix("_sat")

    def convert(x):
        if target in REALS:
            return to_real(x, target, rounding or "_rte")
        if source in INTEGERS:
            return saturate(x, target) if "_sat" in suffix else wrap(x, target)
        whole = ROUNDINGS[rounding or "_rtz"](x) if math.isfinite(x) else x
        return 0 if math.isnan(x) else saturate(whole, target)

    return case(f"convert_{target}~{suffix}", target, source, convert)


def conversion_cases():
    """Unless thorough, a pair of types has at most one suffix, or all where a real is rounded."""
    for turn, (source, target) in enumerate(itertools.product(DTYPES, DTYPES)):
        suffixes = ["", *ROUNDINGS]
        if target in INTEGERS:
            suffixes += ["_sat" + suffix for suffix in suffixes]
        if source in INTEGERS and target in INTEGERS and not THOROUGH:
            suffixes = ["_sat", "_sat", ""][turn % 7 : turn % 7 + 1]
        elif not THOROUGH and not (target in REALS and bits(source) >= bits(target)):
            suffixes = [suffixes[(turn + turn // 10 * 3) % len(suffixes)]]
        yield from (conversion(source, target, suffix) for suffix in suffixes)


def half_cases():
    def narrow(rounding):
        def reference(x):
            half = np.float16(to_real(x, "half", rounding or "_rte"))
            return 0x7E00 if math.isnan(x) else half.view(np.uint16)

        return reference

    for t, rounding in itertools.product(REALS, ["", *ROUNDINGS]):
        call = f"(vstore_half~{rounding}(a, 0, (half *)&r), r)"
        yield case(call, "ushort", t, narrow(rounding))
    yield case("vload_half~(0, (half *)&a)", "float", "ushort", lambda x: np.uint16(x).view("f2"))


def gather(make, *columns):
    return [c for row in zip(*columns) for c in make(*row)]


INTEGER_TYPES = INTEGERS if THOROUGH else ["char", "ushort", "int", "ulong"]

# Each group is one program.
GROUPS = {
    "maths": [
        *with_vectors([*elementary_cases("float"), *relaxed_cases()], 30, [3, 2]),
        *with_vectors([*elementary_cases("double")], 50, [2]),
    ],
    "exact": [
        *with_vectors(gather(exact_cases, REALS), 7, WIDTHS if THOROUGH else [2, 3, 4]),
        *gather(geometric_cases, ["float", "float", "double"], ["", 3, 4]),
        *gather(geometric_cases, ["float", "float", "double"] * THOROUGH, [2, 4, 3]),
        *gather(relational_cases, REALS, [3, 2]),
    ],
    "integer": [
        *with_vectors(gather(integer_cases, INTEGER_TYPES), 17),
        *gather(selection_cases, ["char", "uint", "double"], [16, 3, 4], [16, 8, 2]),
        *gather(selection_cases, [*DTYPES] * THOROUGH, WIDTHS * 2, [2, 4, 8, 16] * 3),
        *with_vectors([*conversion_cases()], 37),
        *with_vectors([*half_cases()], 5),
    ],
}

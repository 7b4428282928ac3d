"""Writes a random kernel, in the language of random_kernel.h, and its input."""

import random
import re
from pathlib import Path

import numpy as np

GROUPS, ITEMS, INPUTS, CELLS, RESULTS = 2, 96, 1024, 16, 48
INTEGERS = ["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64"]
FLOATS = ["f16", "f32", "f64"]
TYPES = INTEGERS + FLOATS + ["u32", "i32", "f32", "f32"]

# In a form, @ is a new expression of the result's type, @u32 one of that type, and ? a condition.
# T is the type, W the unsigned type that C computes it in, B its bits, and F libm's suffix.
INTEGER_FORMS = [
    *(f"(W)@ {operator} (W)@" for operator in "+-*&|^+-*"),
    *(
        f"{name}_T(@, @)"
        for name in ["divide", "remainder", "add_saturating", "subtract_saturating"]
    ),
    *("~@", "-(W)@", "(W)@ * (W)@ + (W)@", "(W)@ + (W)@ + (W)@", "@ & ~@", "~(@ ^ @)", "@ | ~@"),
    *("(W)@ << (@u32 & (B - 1))", "@ >> (@u32 & (B - 1))", "rotate_T(@, @u32)", "@ >> #"),
    *("((W)@ << #) + (W)@", "((W)@ << #) | (W)@", "@ >> # & ((1ul << #) - 1)", "(@ & @) | @"),
    *("MIN(@, @)", "MAX(@, @)", "MIN(MAX(@, 3), 100)", "MAX(MAX(@, @), @)", "MIN(MIN(@, @), @)"),
    *("leading_zeros(@)", "leading_zeros_32(@)", "trailing_zeros(@)", "__builtin_popcountl(@)"),
    *("(u64)@u32 * @u32 >> 32", "(i64)@i32 * @i32 >> 32", "(u64)((i64)@i32 * @i32) + @u64"),
    *("(u64)@u32 * @u32 + @u64", "(unsigned __int128)@u64 * @u64 >> 64", "__builtin_bswap32(@)"),
    *("(@u32 & 0xffffff) * (@u32 >> 8)", "(i64)(@i32 >> 8) * (@i32 >> 8) >> 16", "@ / 7", "@ % 10"),
    *("(u32)@u16 << 16 | @u16", "(u32)@u8 << 24 | @u8 << 8 | @u8", "?", "-?", "(W)@ + ?"),
]
FLOAT_FORMS = [
    *(f"@ {operator} @" for operator in "+-*/+-*"),
    *(f"__builtin_{name}F(@)" for name in ["fabs", "floor", "ceil", "trunc", "rint", "sqrt"]),
    *("-@", "__builtin_fmaF(@, @, @)", "__builtin_fmaF(@, @, -@)", "1 / @"),
    *("UNSIGNED_ZERO(__builtin_fminF(@, @))", "UNSIGNED_ZERO(__builtin_fmaxF(@, @))"),
    "UNSIGNED_ZERO(__builtin_fminF(__builtin_fmaxF(@, 0), 1))",
    "UNSIGNED_ZERO(__builtin_fmaxF(__builtin_fmaxF(@, @), @))",
    "__builtin_copysignF(@, (T)@i8)",
    "__builtin_ldexpF(@, @i8)",
]
HALF_FORMS = [*(f"@ {operator} @" for operator in "+-*"), "-@", "to_half(@f32)", "@u8", "@i16"]
CONDITIONS = [
    *(f"@ {relation} @" for relation in ["<", "<=", "==", "!=", ">", ">="]),
    *("!(@ < @)", "!(@ >= @)", "? && ?", "? || ?", "? != ?", "@u32 >> 3 & 1", "@u8 < 100"),
    *("__builtin_isinf(@f32)", "__builtin_isnormal(@f64)", "__builtin_isnan(@f32)"),
]
PAIR_OPERATORS = {
    "u8": "+-*^",
    "u16": "+-*&",
    "u32": "+-*",
    "f16": "+-*",
    "f32": "+-*",
    "f64": "*+",
}
CONSTANTS = [0, 1, 2, 3, 15, 64, 65, 255, 0x7FFF, 0x12345, -1, -2, -16, -17, -1000, 2**31, 2**40]


def size_of(kind: str) -> int:
    return int(kind[1:])


def bits(kind: str, value: str) -> str:
    return f"bits_of_{kind}({value})" if kind in FLOATS else value


def from_bits(kind: str, value: str) -> str:
    return f"{kind}_of_bits({value})" if kind in FLOATS else f"({kind})({value})"


class Writer:
    """Variables named `same` hold one value in a whole group, and so live in scalar registers."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.kinds = sorted(set(TYPES))
        self.arrays = [
            (self.random.choice(["u32", "f32", "u8", "f64", "i16"]), size) for size in (4, 16, 80)
        ]
        self.uniform = False
        self.phase = 0
        self.loops = 0
        self.functions: list[str] = []

    def fill(self, form: str, kind: str, depth: int) -> str:
        size = size_of(kind)
        letters = {"T": kind, "W": "u64" if size == 64 else "u32", "B": str(size)}
        letters["F"] = "" if size == 64 else "f"

        def replace(match: re.Match) -> str:
            token = match[0]
            if token == "?":
                return self.condition(depth - 1)
            if token == "#":
                return str(self.random.randrange(size))
            if token in letters:
                return letters[token]
            return self.expression(token[1:] or kind, depth - 1)

        return re.sub(r"@(?:[uif]\d+)?|[?#]|(?<![A-Z])[TWBF](?![A-Z])", replace, form)

    def condition(self, depth: int) -> str:
        form = self.random.choice(CONDITIONS if depth > 0 else CONDITIONS[:6])
        return f"({self.fill(form, self.random.choice(TYPES), depth)})"

    def index(self, count: int, depth: int) -> str:
        return f"{self.expression('u32', depth - 1)} % {count}"

    def leaf(self, kind: str, depth: int) -> str:
        choice = self.random.randrange(12)
        if choice == 0 and kind in FLOATS:
            return f"({kind}){self.random.choice([0.0, 0.5, -1.0, 2.0, -4.0, 0.375, 1000.0])}"
        if choice == 0:
            return f"({kind}){self.random.choice(CONSTANTS)}"
        if choice == 1 and depth > -2:
            raw = f"u{size_of(kind)}" if kind in FLOATS else kind
            return from_bits(kind, f"((INPUT {raw} *)inputs)[{self.index(INPUTS, depth)}]")
        if choice == 2 and depth > -2:
            return from_bits(kind, f"table[{self.index(len(CONSTANTS), depth)}]")
        if self.uniform or choice == 3:
            return f"s->same_{kind}"
        if choice == 4 and depth > -2:
            number = self.random.randrange(len(self.arrays))
            element, count = self.arrays[number]
            return from_bits(kind, bits(element, f"array{number}[{self.index(count, depth)}]"))
        if choice == 5 and depth > -2:
            raw = f"u{size_of(kind)}" if kind in FLOATS else kind
            row = f"((LOCAL {raw} *)l->passed[{(self.phase - 1) % 2}])"
            return from_bits(kind, f"{row}[{self.index(ITEMS, depth)}]")
        return f"s->{self.random.choice('ab')}_{kind}"

    def conversion(self, kind: str, depth: int) -> str:
        source = self.random.choice([other for other in TYPES if other != "f16" or kind == "f32"])
        value = self.expression(source, depth - 1)
        if kind == "f16" or self.random.randrange(4) == 0:
            return from_bits(kind, bits(source, value))
        if source in FLOATS and kind in INTEGERS:
            return f"TRUNCATE({kind}, 0x1p{size_of(kind) - (kind[0] == 'i')}f, {value})"
        return value

    def expression(self, kind: str, depth: int) -> str:
        if depth <= 0:
            return self.leaf(kind, depth)
        choice = self.random.randrange(10)
        if choice < 2:
            return f"({kind})({self.conversion(kind, depth)})"
        if choice == 2:
            first, second = (self.expression(kind, depth - 1) for _ in range(2))
            return f"({kind})({self.condition(depth - 1)} ? {first} : {second})"
        forms = HALF_FORMS if kind == "f16" else FLOAT_FORMS if kind in FLOATS else INTEGER_FORMS
        return f"({kind})({self.fill(self.random.choice(forms), kind, depth)})"

    def assignment(self, _depth: int) -> str:
        kind = self.random.choice(TYPES)
        variable = f"s->same_{kind}" if self.uniform else f"s->{self.random.choice('ab')}_{kind}"
        value = self.expression(kind, 2)
        mixed = "" if self.uniform else f"s->sum = s->sum * 33 + {bits(kind, variable)};"
        return f"{variable} = {value}; {mixed}"

    def pair(self, _depth: int) -> str:
        kind, operators = self.random.choice(list(PAIR_OPERATORS.items()))
        other = self.fill(self.random.choice(["{@, @}", "{p[1], p[0]}", "{p[1], @}"]), kind, 1)
        sign = self.random.choice(["", "-"])
        return (
            f"{{ {kind}x2 p = {{s->a_{kind}, s->b_{kind}}}, q = {other};"
            f" p = p {self.random.choice(operators)} {sign}q;"
            f" s->a_{kind} = p[0]; s->b_{kind} = p[1]; }}"
        )

    def store(self, _depth: int) -> str:
        number = self.random.randrange(len(self.arrays))
        element, count = self.arrays[number]
        return f"array{number}[{self.index(count, 1)}] = {self.expression(element, 1)};"

    def narrow_store(self, _depth: int) -> str:
        kind = self.random.choice(["u8", "u16", "u32"])
        row = self.random.choice(
            [
                f"(GLOBAL {kind} *)m->results[group * ITEMS + item]",
                f"(LOCAL {kind} *)&l->passed[{self.phase % 2}][item]",
            ]
        )
        value = f"{self.expression('u32', 1)} >> {self.random.choice([0, 16])}"
        return f"({row})[{self.index(2, 1)}] = {value};"

    def atomic(self, _depth: int) -> str:
        """Each kind of operation has cells of its own, so that their order does not matter."""
        forms = [f"ATOMIC(fetch_{name}, AT, VALUE)" for name in ["add", "sub", "or", "xor", "and"]]
        forms += ["ATOMIC_MIN(AT, VALUE)", "ATOMIC_MAX(AT, VALUE)"]
        forms += ["TYPE old = 0; while (!ATOMIC_REPLACE(AT, &old, old * (VALUE | 1))) {}"]
        number = self.random.randrange(len(forms))
        kind, cells = self.random.choice([("u32", "cells"), ("u64", "wide_cells")])
        place = self.random.choice(["0", "(item & 1)"])
        at = f"&{self.random.choice('ml')}->{cells}[{2 * number} + {place}]"
        text = forms[number].replace("AT,", f"{at},").replace("VALUE", "value")
        return f"{{ {kind} value = {self.expression(kind, 1)}; {text.replace('TYPE', kind)}; }}"

    def call(self, _depth: int) -> str:
        kind, name = self.random.choice(["u32", "u64", "i16"]), f"function{len(self.functions)}"
        self.functions.append(
            f"CALLED {kind} {name}({kind} x, u32 count) {{ volatile {kind} kept[4] = {{x, 1, 2, 3}};"
            " for (u32 i = 0; i < count; i++) kept[i & 3] ^= kept[x & 3] / 3;"
            " return kept[count & 3]; }"
        )
        return f"s->a_{kind} = {name}({self.expression(kind, 1)}, {self.index(7, 1)});"

    def branch(self, depth: int) -> str:
        return f"if {self.condition(1)} {self.block(depth - 1)} else {self.block(depth - 1)}"

    def switch(self, depth: int) -> str:
        cases = (
            f"case {i}: {self.statement(depth - 1)} {self.random.choice(['break;', 'break;', ''])}"
            for i in range(5)
        )
        return f"switch ({self.index(6, 1)}) {{ {' '.join(cases)} }}"

    def loop(self, depth: int) -> str:
        self.loops += 1
        i = f"left{self.loops}"
        leave = f"if {self.condition(1)} {self.random.choice(['break', 'continue'])};"
        return (
            f"for (u32 {i} = {self.index(5, 1)}; {i} > 0; {i}--)"
            f" {{ {self.statement(depth - 1)} {leave} {self.statement(depth - 1)} }}"
        )

    def statement(self, depth: int) -> str:
        makers = [self.assignment] * 6
        if not self.uniform:
            makers += [self.pair, self.pair, self.store, self.narrow_store, self.atomic, self.call]
        if depth > 0:
            makers += [self.branch, self.branch, self.loop, self.loop, self.switch]
        return self.random.choice(makers)(depth) + "\n"

    def block(self, depth: int) -> str:
        return "{\n" + "".join(self.statement(depth) for _ in range(2)) + "}"

    def middle(self, phase: int) -> str:
        self.phase, self.uniform = phase, True
        text = "".join(self.statement(1) for _ in range(5))
        text += "".join(f"s->sum += {bits(k, f's->same_{k}')};" for k in self.kinds)
        self.uniform = False
        for number, (element, count) in enumerate(self.arrays):
            value = from_bits(element, "inputs[item + i]")
            text += f"{element} array{number}[{count}];"
            text += f"for (u32 i = 0; i < {count}; i++) array{number}[i] = {value};\n"
        return text + "".join(self.statement(2) for _ in range(5))

    def source(self) -> str:
        names = [(f"{prefix}_{k}", k) for k in self.kinds for prefix in ["a", "b", "same"]]
        first = "s->sum = 0; m->results[group * ITEMS + item][0] = 0;"
        last = "m->results[group * ITEMS + item][1] = s->sum;"
        for number, (name, kind) in enumerate(names):
            place = "group" if name.startswith("same") else "group * ITEMS + item"
            first += f"s->{name} = {from_bits(kind, f'inputs[{place} + {number * 23}]')};\n"
            last += f"m->results[group * ITEMS + item][{number + 4}] = {bits(kind, f's->{name}')};"
        first += "l->passed[0][item] = l->passed[1][item] = inputs[item];"
        first += "if (item < CELLS) l->cells[item] = l->wide_cells[item] = inputs[item] | 1;"
        last += "m->results[group * ITEMS + item][2] = l->cells[item % CELLS];"
        last += "m->results[group * ITEMS + item][3] = l->wide_cells[item % CELLS];"
        passing = "l->passed[{}][item] ^= s->sum;"
        phases = [first, *(self.middle(i) + passing.format(i % 2) for i in (1, 2)), last]
        return "\n".join(
            [
                Path(__file__).with_suffix(".h").read_text(),
                f"CONSTANT u64 table[] = {{{', '.join(f'(u64){c}' for c in CONSTANTS)}}};",
                f"typedef struct {{ u64 sum; {' '.join(f'{k} {n};' for n, k in names)} }} state;",
                *self.functions,
                *(f"PHASE(phase{i}) {{\n{body}\n}}" for i, body in enumerate(phases)),
                f"#define PHASES(X) {' '.join(f'X(phase{i})' for i in range(len(phases)))}",
                "ENTRY_POINT\n",
            ]
        )


def memory(seed: int) -> np.ndarray:
    """Random bits, small integers, everyday floats of each width, and the edges of them all."""
    generator = np.random.default_rng(seed)
    everyday = generator.normal(size=4 * INPUTS) * 10
    edges = [0, 1, 0x7F, 0x7F80, 0x7FF0, 0x7C00, 0x7FFF, 0x8000, 0xFFFF, 0x3F80, 0x3FF0, 0x3FFF]
    kinds = [
        generator.integers(0, 2**64, INPUTS, np.uint64),
        generator.integers(-70, 70, INPUTS).view(np.uint64),
        generator.choice(np.array(edges, np.uint16), 4 * INPUTS).view(np.uint64),
        *(everyday.astype(t).view(np.uint64)[:INPUTS] for t in (np.float16, np.float32, float)),
    ]
    inputs = np.choose(generator.integers(len(kinds), size=INPUTS), kinds)
    return np.concatenate([inputs, np.full(2 * CELLS + GROUPS * ITEMS * RESULTS, 0x55, np.uint64)])

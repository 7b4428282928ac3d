"""Random expressions of OpenCL C, each with a function that works out its value."""

import random
import re
from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from differential import operations as ops
from differential.operations import Type

INPUT_BYTES, ARRAY_LENGTH = 2048, 5
UINT = Type("uint")
WHOLE_NUMBERS = [0, 1, 2, 3, 8, 31, 64, 255, 0x7FFF, 0x12345, -1, -2, -128, 2**31, 2**40, 2**63]
REAL_NUMBERS = [0.0, -0.0, 0.5, 1.0, -1.0, 2.0, 3.0, -0.375, 2.0**-140, 2.0**31, 2.0**127]


class Expression(NamedTuple):
    text: str
    value: Callable  # of a launch: see kernels.Launch


def macros(t: Type) -> str:
    """What the texts of operations.py need for an integer type."""
    wide = t.integer("u") if t.lanes > 1 or t.bits == 64 else UINT
    to, back = (f"as_{wide}", f"as_{t}") if t.lanes > 1 else (f"({wide})", f"({t})")
    return (
        f"#define W_{t}(x) {to}(x)\n#define BACK_{t}(x) {back}(x)\n"
        f"#define P_{t}(x) ((x) & ({t}){2 ** (t.bits - 1) - 1} | ({t})1)\n"
    )


def stepped(name: str, step: int, count: int) -> Expression:
    return Expression(f"({name} + {step}) % {count}", lambda s: (getattr(s, name) + step) % count)


class Expressions:
    """Over two variables and an array of each of a few types.

    Parts are numbered as they are drawn. Those in `left_out` are then replaced by plain ones.
    """

    def __init__(self, dice: random.Random, left_out: Collection[int]) -> None:
        self.dice, self.left_out, self.part_count = dice, left_out, 0
        lanes = dice.choice([1, 1, 2, 2, 3, 4, 4, 8])
        elements = dice.sample([*ops.DTYPES, "float"], 4)
        self.types = sorted({Type(e, dice.choice([1, lanes, lanes])) for e in elements})

    def next_part(self) -> int:
        self.part_count += 1
        return self.part_count

    def load(self, t: Type, depth: int, step: int | None = None) -> Expression:
        count = INPUT_BYTES // t.dtype.itemsize // t.lanes
        index = self.index(count, depth) if step is None else stepped("id", step, count)
        pointer = f"(const __global {t.element} *)in"
        text = f"vload{t.lanes}({index.text}, {pointer})"

        def value(s):
            rows = s.input.view(t.dtype)[: count * t.lanes].reshape(count, t.lanes)
            return t.wrap(rows[index.value(s)])

        return Expression(text if t.lanes > 1 else f"({pointer})[{index.text}]", value)

    def index(self, count: int, depth: int) -> Expression:
        """Its value has no lanes. Some are the same in a whole group."""
        if depth > 0:
            e = self.any(UINT, depth - 1)
            return Expression(
                f"{e.text} % {count}", lambda s: (e.value(s)[:, 0] % count).astype(int)
            )
        return stepped(self.dice.choice(["id", "id", "group"]), self.dice.randrange(1000), count)

    def constant(self, t: Type) -> Expression:
        number = self.dice.choice(REAL_NUMBERS if t.is_real else WHOLE_NUMBERS)
        text = number.hex() if t.is_real else f"{number % 2**64:#x}ul"
        return Expression(
            f"({t})({t.element}){text}",
            lambda s: t.wrap(np.full((len(s.id), t.lanes), number, object)),
        )

    def leaf(self, t: Type) -> Expression:
        choice = self.dice.randrange(8)
        if choice == 0:
            return self.constant(t)
        if choice == 1:
            return self.load(t, 0)
        if t not in self.types:
            return self.converted(t, 0)
        if choice == 2:
            index = self.index(ARRAY_LENGTH, self.dice.randrange(2))
            return Expression(
                f"array_{t}[{index.text}]", lambda s: s.values[f"array_{t}"][s.id, index.value(s)]
            )
        name = f"{self.dice.choice('ab')}_{t}"
        return Expression(name, lambda s: s.values[name])

    def with_lanes(self, source: Type, lanes: int, depth: int) -> Expression:
        e = self.any(source, depth)
        if source.lanes == lanes and (lanes == 1 or self.dice.randrange(3)):
            return e
        picked = [self.dice.randrange(source.lanes) for _ in range(lanes)]
        swizzle = f".s{''.join(map(str, picked))}" if source.lanes > 1 else ""
        text = f"({Type(source.element, lanes)})(({e.text}){swizzle})"
        return Expression(text, lambda s: e.value(s)[:, picked])

    def converted(self, t: Type, depth: int) -> Expression:
        source = self.dice.choice(self.types)
        e = self.with_lanes(source, t.lanes, depth)
        suffix = self.dice.choice(["", "", *ops.ROUNDINGS])
        if not source.is_real and source.bits == t.bits and self.dice.randrange(2):
            return Expression(f"as_{t}({e.text})", lambda s: ops.reinterpret(e.value(s), source, t))
        if t.is_real:
            text = f"convert_{t}{suffix}({e.text})"
            return Expression(text, lambda s: ops.to_real(e.value(s), t, suffix))
        if source.is_real:
            rounding = ops.ROUNDINGS[suffix or "_rtz"]
            text = f"convert_{t}_sat{suffix}({e.text})"
            return Expression(text, lambda s: ops.to_integer(e.value(s), t, rounding))
        if self.dice.randrange(3):
            return Expression(f"convert_{t}({e.text})", lambda s: t.wrap(e.value(s)))
        return Expression(f"convert_{t}_sat({e.text})", lambda s: ops.each(t.saturate, e.value(s)))

    def comparison(self, t: Type, depth: int) -> Expression:
        sign, relation = self.dice.choice(list(ops.RELATIONS.items()))
        a, b = self.any(t, depth), self.any(t, depth)
        return Expression(
            f"({a.text} {sign} {b.text})", lambda s: relation(a.value(s), b.value(s)).astype(bool)
        )

    def condition(self, depth: int) -> Expression:
        """Its value has no lanes."""
        t = self.dice.choice(self.types)
        e = self.comparison(t, depth)
        name, join = self.dice.choice([("any", np.any), ("all", np.all)])
        return Expression(f"{name * (t.lanes > 1)}{e.text}", lambda s: join(e.value(s), axis=1))

    def choice(self, t: Type, depth: int) -> Expression:
        a, b = self.any(t, depth), self.any(t, depth)
        by_lane = self.dice.randrange(2)
        c = self.comparison(t, depth) if by_lane else self.condition(depth)
        return Expression(
            f"({t})({c.text} ? {a.text} : {b.text})",
            lambda s: np.where(c.value(s).reshape(len(s.id), -1), a.value(s), b.value(s)),
        )

    def operation(self, t: Type, depth: int) -> Expression:
        form, meaning = self.dice.choice(list((ops.REAL if t.is_real else ops.INTEGER).items()))
        operands = [self.any(t, depth) for _ in range(form.count("@"))]
        text = re.sub(r"\b(W|BACK|P)\(", rf"\1_{t}(", form).replace("as_T", f"as_{t}")
        text = re.sub(r"\bB\b", str(t.bits), text.replace("(T)", f"({t})")).replace("@", "{}")

        def value(s):
            values = [operand.value(s) for operand in operands]
            if t.is_real:
                return t.wrap(meaning(t, *values))
            return t.wrap(ops.each(lambda *lanes: meaning(t, *lanes), *values))

        return Expression(f"({t})({text.format(*(o.text for o in operands))})", value)

    def any(self, t: Type, depth: int) -> Expression:
        if depth == 0:
            return self.leaf(t)
        number = self.next_part()
        makers = [self.operation] * 7 + [self.converted] * 3 + [self.choice, self.load]
        drawn = self.dice.choice(makers)(t, depth - 1)
        return self.load(t, 0, number) if number in self.left_out else drawn

"""Random OpenCL kernels free of undefined behaviour, and what each must give.

Every assignment goes into a work-item's checksum, with all NaNs as one. Barriers stand outside
loops and conditions, where PoCL compiles them rightly.
"""

import random
from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from differential.expressions import ARRAY_LENGTH, INPUT_BYTES, UINT, Expressions, macros
from differential.operations import Type

GROUPS, GROUP_ITEMS = 2, 40
ITEMS = GROUPS * GROUP_ITEMS
ATOMICS = {"add": np.add, "xor": np.bitwise_xor, "max": np.maximum}


class Launch:
    def __init__(self, words: np.ndarray) -> None:
        self.input = words
        self.id = np.arange(ITEMS)
        self.group = self.id // GROUP_ITEMS
        self.values: dict[str, np.ndarray] = {}
        self.sums = np.zeros(ITEMS, np.uint64)
        self.cells = np.zeros(len(ATOMICS), np.uint64)


class Statement(NamedTuple):
    text: str
    run: Callable[[Launch, np.ndarray], None]  # for the work-items of a mask


NOTHING = Statement(";", lambda s, mask: None)


def folding(t: Type) -> str:
    lanes = [f"x.s{k}" for k in range(t.lanes)] if t.lanes > 1 else ["x"]
    bits = Type(t.element).integer("u")
    form = "(isnan({0}) ? 1 : as_{1}({0}))" if t.is_real else "({1}){0}"
    steps = "".join(f"sum = sum * 33 + {form.format(lane, bits)}; " for lane in lanes)
    return f"static ulong fold_{t}(ulong sum, {t} x) {{ {steps}return sum ^ sum >> 29; }}\n"


def fold(sums: np.ndarray, t: Type, values: np.ndarray) -> np.ndarray:
    bits = np.ascontiguousarray(values.astype(t.dtype)).view(t.integer("u").dtype)
    for lane in (np.where(np.isnan(values), np.ones_like(bits), bits) if t.is_real else bits).T:
        sums = sums * np.uint64(33) + lane
    return sums ^ sums >> np.uint64(29)


class Kernel:
    """Statements are numbered among the parts of expressions, and dropped if in `left_out`."""

    def __init__(self, seed: int, left_out: Collection[int] = ()) -> None:
        self.name = f"kernel_{seed}"
        self.dice = random.Random(seed)
        self.e = Expressions(self.dice, left_out)
        parts = [self.declaration(t) for t in self.e.types]
        parts += [self.statement(2, top=True) for _ in range(6)]
        self.body = self.sequence(parts)

    @staticmethod
    def sequence(parts: list[Statement]) -> Statement:
        def run(s, mask):
            for part in parts:
                part.run(s, mask)

        return Statement("\n".join(part.text for part in parts), run)

    def declaration(self, t: Type) -> Statement:
        loads = [self.e.load(t, 0) for _ in range(2 + ARRAY_LENGTH)]
        a, b, *elements = (load.text for load in loads)

        def run(s, _):
            s.values[f"a_{t}"], s.values[f"b_{t}"], *rest = (load.value(s) for load in loads)
            s.values[f"array_{t}"] = np.stack(rest, axis=1)

        text = f"{t} a_{t} = {a}, b_{t} = {b};\n{t} array_{t}[] = {{{', '.join(elements)}}};"
        return Statement(text, run)

    def assignment(self, _depth: int) -> Statement:
        t = self.dice.choice(self.e.types)
        name = f"{self.dice.choice('ab')}_{t}"
        lanes, target = list(range(t.lanes)), name
        if t.lanes > 1 and self.dice.randrange(4) == 0:
            lanes = self.dice.sample(lanes, self.dice.choice([1, 2]))
            target += f".s{''.join(map(str, lanes))}"
        e = self.e.any(Type(t.element, len(lanes)), self.dice.choice([1, 2, 2, 3]))

        def run(s, mask):
            changed = s.values[name].copy()
            changed[np.ix_(mask, lanes)] = e.value(s)[mask]
            s.values[name] = changed
            s.sums = np.where(mask, fold(s.sums, t, changed), s.sums)

        return Statement(f"{target} = {e.text};\nsum = fold_{t}(sum, {name});", run)

    def store(self, _depth: int) -> Statement:
        t = self.dice.choice(self.e.types)
        index, e = self.e.index(ARRAY_LENGTH, 1), self.e.any(t, 1)

        def run(s, mask):
            s.values[f"array_{t}"][mask, index.value(s)[mask]] = e.value(s)[mask]

        return Statement(f"{{ {t} x = {e.text}; array_{t}[{index.text}] = x; }}", run)

    def atomic(self, _depth: int) -> Statement:
        """Each operation has a cell of its own, so their order does not matter."""
        cell, (name, join) = self.dice.choice(list(enumerate(ATOMICS.items())))
        e = self.e.any(Type("ulong"), 1)

        def run(s, mask):
            s.cells[cell] = join.reduce(
                e.value(s)[mask, 0].astype(np.uint64), initial=s.cells[cell]
            )

        return Statement(f"atom_{name}(cells + {cell}, {e.text});", run)

    def exchange(self, _depth: int) -> Statement:
        t = self.dice.choice(self.e.types)
        row, index = f"row{self.e.part_count}", self.e.index(GROUP_ITEMS, 1)

        def run(s, _):
            s.values[f"b_{t}"] = s.values[f"a_{t}"][s.group * GROUP_ITEMS + index.value(s)]

        return Statement(
            f"__local {t} {row}[{GROUP_ITEMS}];\n{row}[get_local_id(0)] = a_{t};\n"
            f"barrier(CLK_LOCAL_MEM_FENCE);\nb_{t} = {row}[{index.text}];",
            run,
        )

    def branch(self, depth: int) -> Statement:
        c, one, other = self.e.condition(1), self.statement(depth - 1), self.statement(depth - 1)

        def run(s, mask):
            holds = c.value(s)
            one.run(s, mask & holds)
            other.run(s, mask & ~holds)

        return Statement(f"if ({c.text}) {{\n{one.text}\n}} else {{\n{other.text}\n}}", run)

    def switch(self, depth: int) -> Statement:
        index = self.e.index(4, 1)
        cases = [(self.statement(depth - 1), self.dice.randrange(3) > 0) for _ in range(3)]

        def run(s, mask):
            chosen, running = index.value(s), np.zeros_like(mask)
            for number, (body, breaks) in enumerate(cases):
                running = running | (mask & (chosen == number))
                body.run(s, running)
                running = running & (not breaks)

        texts = (f"case {k}: {{ {c.text} }} {'break;' * b}\n" for k, (c, b) in enumerate(cases))
        return Statement(f"switch ({index.text}) {{\n{''.join(texts)}}}", run)

    def loop(self, depth: int) -> Statement:
        count, c = self.e.index(4, self.dice.randrange(2)), self.e.condition(0)
        first, second = self.statement(depth - 1), self.statement(depth - 1)
        leave = self.dice.choice(["break", "continue"])

        def run(s, mask):
            left = count.value(s)
            while (mask := mask & (left > 0)).any():
                first.run(s, mask)
                staying = mask & ~c.value(s)
                second.run(s, staying)
                mask, left = staying if leave == "break" else mask, left - 1

        return Statement(
            f"for (uint left{depth} = {count.text}; left{depth} > 0; left{depth}--) {{\n"
            f"{first.text}\nif ({c.text}) {leave};\n{second.text}\n}}",
            run,
        )

    def statement(self, depth: int, top: bool = False) -> Statement:
        number = self.e.next_part()
        makers = [self.assignment] * 10 + [self.store, self.atomic] + [self.exchange] * 2 * top
        makers += [self.branch, self.loop, self.switch][: depth + 1] * (depth > 0)
        drawn = self.dice.choice(makers)(depth)
        return NOTHING if number in self.e.left_out else drawn

    def source(self) -> str:
        return (
            f"__kernel void {self.name}(const __global ulong *in, __global ulong *sums, "
            "__global ulong *cells)\n{\n"
            "const uint id = get_global_id(0), group = get_group_id(0);\nulong sum = 0;\n"
            f"{self.body.text}\nsums[id] = sum;\n}}\n"
        )

    def check(self, number: int) -> dict:
        """A launch on seeded input, as an entry of a spec's `checks`."""
        launch = Launch(input_words(number))
        with np.errstate(all="ignore"):
            self.body.run(launch, np.ones(ITEMS, bool))
        arguments = {
            "in": launch.input.tolist(),
            "sums": {"count": ITEMS, "expect": launch.sums.tolist()},
            "cells": {"count": len(ATOMICS), "expect": launch.cells.tolist()},
        }
        shape = {"global": ITEMS, "local": GROUP_ITEMS}
        return {"name": f"{self.name}_{number}", "kernel": self.name, **shape, "args": arguments}


def source(kernels: list[Kernel]) -> str:
    types = sorted({t for kernel in kernels for t in kernel.e.types})
    parts = {UINT, Type("ulong")} | {Type(t.element, n) for t in types for n in (1, 2, t.lanes)}
    return "".join(
        [
            '#pragma clang diagnostic ignored "-Weverything"\n',
            *(macros(t) for t in sorted(parts) if not t.is_real),
            *(folding(t) for t in types),
            *(kernel.source() for kernel in kernels),
        ]
    )


def input_words(seed: int) -> np.ndarray:
    """Random bits, small integers, everyday reals of both widths, and the edges of them all."""
    dice, count = random.Random(seed), INPUT_BYTES // 8
    edges = [0, 0, 1, 0x7F, 0x80, 0x7F80, 0x7FF0, 0x7FFF, 0x8000, 0xFFFF, 0x3F80, 0x3FF0, 0x4F00]
    everyday = [round(dice.uniform(-20, 20), dice.choice([0, 1, 9])) for _ in range(2 * count)]
    kinds = [
        np.array([dice.getrandbits(64) for _ in range(count)], np.uint64),
        np.array([dice.randrange(-70, 70) for _ in range(count)], np.int64).view(np.uint64),
        np.array(dice.choices(edges, k=4 * count), np.uint16).view(np.uint64),
        np.array(everyday, np.float32).view(np.uint64),
        np.array(everyday[:count]).view(np.uint64),
    ]
    return np.choose(dice.choices(range(len(kinds)), k=count), kinds)

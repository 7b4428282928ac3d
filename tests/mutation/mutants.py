"""Every small change that can be made to one instruction of some PTX."""

import random
import re
import struct
from collections.abc import Iterator
from typing import NamedTuple

KINDS = ["constant", "operator", "index", "barrier"]
INSTRUCTION = re.compile(r"\s+((?:@!?%\w+ )?)([a-z][\w.]*)\s+([^;]*);$")
FUNCTION = re.compile(r"(?:\.visible )?\.(?:entry|func)\s+(?:\(.*?\) )?(\w+)\(")
RELATIONS = ["eq", "ne", "lt", "le", "gt", "ge"]
# A pattern of the operation, and what takes its place.
OPERATORS = [
    (r"^add\.", "sub."),
    (r"^sub\.", "add."),
    (r"^mul\.(lo\.|(?=rn))", "add."),
    (r"^mul\.hi", "mul.lo"),
    (r"^div\.(?=rn)", "mul."),
    (r"^div\.", "rem."),
    (r"^rem\.", "div."),
    (r"^min\.", "max."),
    (r"^max\.", "min."),
    (r"^and\.", "or."),
    (r"^(or|xor)\.", "and."),
    (r"^shl\.b", "shr.u"),
    (r"^shr\.[us]", "shl.b"),
    (r"^(neg|abs|not|sqrt\.rn|rcp\.rn)\.", "mov."),
    (r"^popc\.", "clz."),
    (r"^clz\.", "popc."),
    (r"^cvt\.r[zmn]i", "cvt.rpi"),
    (r"^(atom\.\w+)\.(add|min)\.u", r"\1.max.u"),
    (r"^(atom\.\w+)\.max\.", r"\1.min."),
    (r"^(atom\.\w+)\.and\.", r"\1.or."),
    (r"^(atom\.\w+)\.(or|xor)\.", r"\1.and."),
]


class Mutant(NamedTuple):
    kind: str
    function: str
    line: int  # from 1
    old: str
    new: str


def changed_number(text: str, dice: random.Random) -> str | None:
    """A whole number moves by 1. A finite real grows by an eighth, and any other becomes 1."""
    if re.fullmatch(r"-?\d+", text):
        return str(int(text) + (dice.choice([-1, 1]) if int(text) else 1))
    if not re.fullmatch(r"0[fd][0-9A-F]+", text):
        return None
    layout = f">{text[1]}"
    (value,) = struct.unpack(layout, bytes.fromhex(text[2:]))
    value = value * 1.125 if 1e-44 < abs(value) < 1e38 else 1.0
    return text[:2] + struct.pack(layout, value).hex().upper()


def changes(
    operation: str, operands: list[str], dice: random.Random
) -> Iterator[tuple[str, str, list[str]]]:
    """The kind, operation and operands of each mutant of an instruction."""

    def with_operand(place: int, text: str) -> list[str]:
        return [*operands[:place], text, *operands[place + 1 :]]

    name, *modifiers = operation.split(".")
    if name == "bar":
        yield "barrier", "//", operands
        return
    if "param" in modifiers:
        return
    for place, operand in enumerate(operands[:4]):  # a fifth is a shuffle's mask of lanes
        address = re.fullmatch(r"\[([%$\w]+)(?:\+(-?\d+))?\]", operand)
        if address:
            lanes = next((int(m[1]) for m in modifiers if m in ("v2", "v4")), 1)
            step = dice.choice([-1, 1]) * lanes * int(modifiers[-1][1:]) // 8
            moved = f"[{address[1]}+{int(address[2] or 0) + step}]"
            yield "index", operation, with_operand(place, moved)
        elif operand in ("%tid.x", "%ctaid.x"):
            yield "index", operation, with_operand(place, operand.replace("x", "y"))
        elif "pred" in modifiers and operand in ("0", "-1"):
            yield "constant", operation, with_operand(place, str(-1 - int(operand)))
        elif number := changed_number(operand, dice):
            yield "constant", operation, with_operand(place, number)

    if name == "setp" and (old := modifiers[0][:2]) in RELATIONS:
        among = RELATIONS[:2] if modifiers[1][0] == "b" else RELATIONS
        new = dice.choice([relation for relation in among if relation != old])
        yield "operator", operation.replace(old, new, 1), operands
    elif name == "selp":
        yield "operator", operation, [operands[k] for k in (0, 2, 1, 3)]
    elif name in ("fma", "mad"):
        yield "operator", operation, [operands[k] for k in (0, 3, 2, 1)]
    for pattern, replacement in OPERATORS:
        if re.match(pattern, operation):
            yield "operator", re.sub(pattern, replacement, operation), operands
            break


def all_mutants(ptx: str, dice: random.Random) -> Iterator[Mutant]:
    function = ""
    for line, text in enumerate(ptx.split("\n"), 1):
        if start := FUNCTION.match(text):
            function = start[1]
        if not (found := INSTRUCTION.match(text)):
            continue
        guard, operation = found[1], found[2]
        operands = re.findall(r"\{.*?\}|[^,\s]+", found[3])
        old = f"{guard}{operation} {', '.join(operands)};"
        for kind, new_operation, new_operands in changes(operation, operands, dice):
            new = "" if kind == "barrier" else f"{guard}{new_operation} {', '.join(new_operands)};"
            if new != old:
                yield Mutant(kind, function, line, old, new)


def sample(ptx: str, left_out_endings: tuple[str, ...], seed: int, count: int) -> list[Mutant]:
    """`count` of each kind, or all of a kind that has fewer. Each is as likely as any other."""
    dice = random.Random(seed)
    mutants = [m for m in all_mutants(ptx, dice) if not m.function.endswith(left_out_endings)]
    dice.shuffle(mutants)
    return [m for kind in KINDS for m in [m for m in mutants if m.kind == kind][:count]]


def apply(ptx: str, line: int, new: str) -> str:
    lines = ptx.split("\n")
    lines[line - 1] = f"\t{new}"
    return "\n".join(lines)

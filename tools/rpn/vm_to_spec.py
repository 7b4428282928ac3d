#!/usr/bin/env python3
"""Converts a shape in Fidget's .vm text, such as prospero.vm, to an rpn spec on standard output.

Each line of the shape is `NAME OPERATION OPERAND...`, and the last one is its value. The spec's
one program, `distance`, reads those of the columns x, y and z that the shape uses.
"""

import argparse
import math
import sys
from collections.abc import Iterable
from pathlib import Path

FORMULAS = {
    **{f"var-{axis}": axis for axis in "xyz"},
    **{name: f"{name}({{}})" for name in ("abs", "sqrt", "sin", "cos", "tan", "exp")},
    "ln": "log({})",
    "neg": "-{}",
    "square": "{}^2",
    "recip": "1 / {}",
    "add": "{} + {}",
    "sub": "{} - {}",
    "mul": "{} * {}",
    "div": "{} / {}",
    "min": "min({}, {})",
    "max": "max({}, {})",
}


def formula(words: list[str], names: dict[str, str]) -> str:
    if len(words) < 2:
        raise ValueError("a line needs a name and an operation")
    operation, operands = words[1], words[2:]
    if operation != "const" and operation not in FORMULAS:
        raise ValueError(f"unknown operation {operation!r}; use const, {', '.join(FORMULAS)}")
    needed = 1 if operation == "const" else FORMULAS[operation].count("{}")
    if len(operands) != needed:
        raise ValueError(f"{operation} takes {needed} operands, but has {len(operands)}")
    if operation == "const":
        return operands[0] if math.isfinite(float(operands[0])) else str(float(operands[0]))
    for operand in operands:
        if operand not in names:
            raise ValueError(f"no line above defines {operand!r}")
    return FORMULAS[operation].format(*(names[operand] for operand in operands))


def convert(lines: Iterable[str], file: str) -> str:
    names: dict[str, str] = {}
    values: list[str] = []
    for number, line in enumerate(lines, 1):
        if words := line.partition("#")[0].split():
            try:
                values.append(f"  v{number}: {formula(words, names)}\n")
            except ValueError as error:
                raise ValueError(f"{file}:{number}: error: {error}") from None
            last = names[words[0]] = f"v{number}"
    if not values:
        raise ValueError(f"{file}: error: the file holds no operation")
    heading = "family: rpn\nkernels: [compiled]\nvalues:\n"
    return f"{heading}{''.join(values)}programs:\n  distance: {last}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shape", type=Path)
    shape = parser.parse_args().shape
    try:
        spec = convert(shape.read_text("utf-8-sig", "replace").splitlines(), str(shape))
    except (OSError, ValueError) as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    sys.stdout.write(spec)


if __name__ == "__main__":
    main()

"""Formulas that were compiled, and populations of programs that arrive at run time."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from . import _structs as structs
from ._arrays import View, Work, empty_like, view, working
from ._c import Handle, call, function, text
from ._device import Device
from ._program import Program

LOSSES = {"mse": 1, "mae": 2}
ORDERS = {"postfix": 1, "prefix": 2}
FLOAT_BYTES = 4


def _choose(name: str, word: str, codes: dict[str, int]) -> int:
    if word not in codes:
        raise ValueError(f"{name} must be {' or '.join(map(repr, codes))}, but is {word!r}")
    return codes[word]


def _view_table(table: Any, names: Sequence[str], device: Device) -> tuple[list[View], int]:
    """A view for each column, or one for them all, and the number of rows."""
    if not hasattr(table, "keys"):
        whole = view("the table", table, device, np.float32, (len(names), None))
        return [whole], whole.shape[1]
    if missing := [name for name in names if name not in table]:
        raise KeyError(f"the table has no column {missing[0]!r}; it needs {', '.join(names)}")
    views: list[View] = []
    for name in names:
        shape = views[0].shape if views else (None,)
        views.append(view(f"column {name}", table[name], device, np.float32, shape))
    return views, views[0].shape[0] if views else 1


class Formulas:
    """The `programs` of an rpn spec."""

    def __init__(self, program: Program) -> None:
        self.program = program
        columns = structs.RpnColumns()
        call("rpn_describe", program.bundle._handle, ctypes.byref(columns))
        self.inputs: list[str] = [name.decode() for name in columns.inputs[: columns.input_count]]
        self.outputs: list[str] = [n.decode() for n in columns.outputs[: columns.output_count]]

    def __call__(self, table: Any, *, out: Any = None, stream: Any = None) -> Any:
        """Returns float32[outputs, rows]: `out`, or a new array of the table's kind.

        The table is float32[inputs, rows], or maps names to columns, which are then packed.
        """
        device = self.program.device
        views, rows = _view_table(table, self.inputs, device)
        shape = len(self.outputs), rows
        out = empty_like(views, shape) if out is None else out
        results = view("out", out, device, np.float32, shape, written=True)
        if any(results.overlaps(column) for column in views):
            raise ValueError("out overlaps the table")
        with working(device, [*views, results], stream) as work:
            if len(views) == 1:
                inputs = work.buffer(views[0])
            else:
                inputs = work.scratch(len(views) * rows * FLOAT_BYTES)
                for index, column in enumerate(views):
                    work.put(column, inputs, index * column.nbytes)
            outputs = work.buffer(results, upload=False)
            call(
                "rpn_evaluate", work.stream, self.program._handle, inputs, rows, outputs, rows, rows
            )
            work.fetch(results, outputs)
        return out


class Fault(NamedTuple):
    """What is wrong with a program. The position is of a byte of its text, or of a token."""

    program: int
    position: int
    cause: str


def _place(work: Work, array: View | None, offset: int = 0) -> tuple[int | None, int | None, int]:
    """The members of a kgen_rpn_source or a kgen_rpn_sink."""
    if array is None:
        return None, None, 0
    if array.on_host:
        return array.address + offset, None, 0
    return None, work.buffer(array).address, offset


class Population:
    """Programs over columns of these names, scored against a table that stays on the device.

    Results are of the kind of that table: tensors of its library, or else NumPy arrays.
    """

    def __init__(self, program: Program, columns: Sequence[str]) -> None:
        if isinstance(columns, str):
            raise TypeError("columns must be a list of names")
        self.program = program
        self.columns = list(columns)
        self._device = device = program.device
        self._handle = Handle(
            "rpn_population_create", "rpn_population_destroy", device._stream, program._handle, None
        )
        self._data = Handle("rpn_data_create", "rpn_data_destroy", device._stream)
        self._count = self._rows = 0
        self._models: list[View] = []
        self._text_faults: dict[int, Fault] = {}

    def __len__(self) -> int:
        return self._count

    def set_table(self, table: Any, target: Any = None) -> None:
        """Takes float32[columns, rows] or a mapping of names to columns, and what a loss aims at."""
        views, rows = _view_table(table, self.columns, self._device)
        aim = None if target is None else view("target", target, self._device, np.float32, (rows,))
        with working(self._device, [*views, aim] if aim else views, in_own_stream=True) as work:
            if len(views) == 1:
                step = rows * FLOAT_BYTES
                places = [_place(work, views[0], i * step) for i in range(len(self.columns))]
            else:
                places = [_place(work, column) for column in views]
            columns = (structs.RpnSource * len(places))(*(structs.RpnSource(*p) for p in places))
            self._rows = 0
            given = structs.RpnRows(rows, columns, len(columns), _place(work, aim))
            call("rpn_data_set", self._data, ctypes.byref(given))
        self._rows = rows
        model = empty_like(views, (0,))
        self._models = [view("the table", model, self._device, np.float32)]

    def set_programs(self, programs: Sequence[str]) -> None:
        """Takes infix formulas, or "rpn: ...". A wrong one raises nothing: see faults()."""
        if isinstance(programs, str):
            raise TypeError("programs must be a list of texts")
        names = (ctypes.c_char_p * len(self.columns))(*map(text, self.columns))
        bundle = self.program.bundle._handle
        texts = Handle("rpn_texts_create", "rpn_texts_destroy", bundle, names, len(names))
        found, faults = structs.RpnTextFault(), {}
        for index, program in enumerate(programs):
            call("rpn_texts_add", texts, text(program), ctypes.byref(found))
            if found.found:
                cause = b"\n".join(filter(None, (found.cause, found.remedy)))
                faults[index] = Fault(index, found.offset, cause.decode(errors="replace"))
        self._count, self._text_faults = 0, {}
        call("rpn_population_set_texts", self._handle, texts)
        self._count, self._text_faults = len(programs), faults

    def set_tokens(
        self, tokens: Any, constants: Any = None, order: Literal["postfix", "prefix"] = "postfix"
    ) -> None:
        """Takes uint16[programs, tokens] and float32[programs, constants]: docs/populations.md."""
        codes = view("tokens", tokens, self._device, np.uint16, (None, None))
        count, tokens_each = codes.shape
        views = [codes]
        if constants is not None:
            views.append(view("constants", constants, self._device, np.float32, (count, None)))
        given = structs.RpnPrograms(count, _choose("order", order, ORDERS), len(self.columns))
        with working(self._device, views, in_own_stream=True) as work:
            given.tokens_each, given.tokens = tokens_each, _place(work, codes)
            if constants is not None:
                given.constants_each, given.constants = views[1].shape[1], _place(work, views[1])
            self._count, self._text_faults = 0, {}
            call("rpn_population_set", self._handle, ctypes.byref(given))
        self._count = count

    def faults(self) -> list[Fault]:
        """The programs that cannot run. Their outputs are NaN, and their losses infinite."""
        found = (structs.RpnFault * self._count)()
        call("rpn_population_faults", self._handle, structs.RpnSink(ctypes.addressof(found)))
        return [
            self._text_faults.get(index)
            or Fault(index, fault.token, function("rpn_fault_text")(fault.error).decode())
            for index, fault in enumerate(found)
            if fault.error
        ]

    def outputs(self) -> Any:
        """Returns float32[programs, rows]."""
        return self._results("rpn_population_outputs", [], [(self._count, self._rows)])[0]

    def score(self, loss: Literal["mse", "mae"] = "mse") -> Any:
        """Returns each program's loss, as float32[programs]."""
        code = _choose("loss", loss, LOSSES)
        return self._results("rpn_population_score", [code], [(self._count,), None])[0]

    def score_with_gradients(self, loss: Literal["mse", "mae"] = "mse") -> tuple[Any, Any]:
        """Also returns the losses' derivatives by the constants, as float32[programs, constants]."""
        shapes = (
            (self._count,),
            (self._count, function("rpn_population_constants_each")(self._handle)),
        )
        losses, gradients = self._results(
            "rpn_population_score", [_choose("loss", loss, LOSSES)], shapes
        )
        return losses, gradients

    def _results(
        self, name: str, options: list[int], shapes: Sequence[tuple[int, ...] | None]
    ) -> list[Any]:
        """Calls a function whose last parameters are sinks. One that has no shape is left out."""
        views = [
            shape and view("a result", empty_like(self._models, shape), self._device, np.float32)
            for shape in shapes
        ]
        made = [array for array in views if array]
        with working(self._device, made, in_own_stream=True) as work:
            sinks = [structs.RpnSink(*_place(work, array or None)) for array in views]
            call(name, self._handle, self._data, *options, *sinks)
        return [array.owner for array in made]

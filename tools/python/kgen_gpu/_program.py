"""Bundles, programs, and launches of their kernels."""

from __future__ import annotations

import ctypes
import numbers
import os
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _structs as structs
from ._arrays import View, view, working
from ._c import Handle, call, function, text, unsigned
from ._device import Device

PASS_VALUE, PASS_INPUT, PASS_BUFFER, PASS_LOCAL = 1, 2, 3, 4
TYPE_LANE, TYPE_BYTES = 0x100, 0x8000
SCALARS = dict(enumerate(("i4", "u4", "i8", "u8", "f4", "f8", "i1", "u1", "i2", "u2", "f2"), 1))


class Bundle:
    """A .kgb file, or its bytes."""

    def __init__(self, source: str | os.PathLike[str] | bytes) -> None:
        if isinstance(source, bytes):
            self._handle = Handle("bundle_open", "bundle_close", structs.Bytes(source, len(source)))
        else:
            self._handle = Handle("bundle_open_file", "bundle_close", os.fsencode(source))
        manifest = function("bundle_manifest")(self._handle).contents
        kernels = manifest.kernels[: manifest.kernel_count]
        artefacts = manifest.artefacts[: manifest.artefact_count]
        self.name: str = manifest.name.decode(errors="replace")
        self.family: str = manifest.family.decode()
        self.kernels: list[str] = list(dict.fromkeys(kernel.name.decode() for kernel in kernels))
        self.targets: list[str] = [artefact.target.decode() for artefact in artefacts]

    def __repr__(self) -> str:
        return f"<kgen bundle {self.name} ({self.family}) for {', '.join(self.targets)}>"

    def load(self, device: Device | str | None = None) -> Program:
        return Program(self, device)


class Program:
    """A bundle on a device: by default a GPU, else an OpenCL CPU."""

    def __init__(self, bundle: Bundle, device: Device | str | None = None) -> None:
        self.bundle = bundle
        self.device = device if isinstance(device, Device) else Device(device)
        self._handle = Handle(
            "program_load", "program_destroy", self.device._handle, bundle._handle
        )
        self._handle.wait_first(self.device._stream)

    def kernel(self, name: str) -> Kernel:
        return Kernel(self, name)


class Parameter(NamedTuple):
    name: str
    passing: int
    type: int

    @property
    def struct_bytes(self) -> int:
        return max(self.type - TYPE_BYTES, 0)

    @property
    def dtype(self) -> str | None:
        return None if self.struct_bytes else SCALARS[self.type % TYPE_LANE]


def _number(name: str, value: Any, dtype: np.dtype[Any]) -> Any:
    whole = dtype.kind in "iu"
    if not isinstance(value, numbers.Integral if whole else numbers.Real):
        kind = "whole number" if whole else "number"
        raise TypeError(f"{name} must be a {kind} ({dtype}), but is a {type(value).__name__}")
    if whole and not np.iinfo(dtype).min <= int(value) <= np.iinfo(dtype).max:  # type: ignore[call-overload]
        raise ValueError(f"{name} is {value}, which does not fit in {dtype}")
    return value


def _pack(p: Parameter, value: Any) -> NDArray[Any]:
    """The bytes of an argument that is passed by value."""
    if p.struct_bytes:
        fits = isinstance(value, (bytes, np.void, np.ndarray, ctypes.Structure, ctypes.Union))
        packed = np.frombuffer(bytes(memoryview(value)) if fits else b"", np.uint8)
        if packed.size != p.struct_bytes:
            raise TypeError(
                f"{p.name} is a struct of {p.struct_bytes} bytes\n"
                "pass a NumPy record, a ctypes structure or bytes of that size"
            )
        return packed
    dtype, lanes = np.dtype(p.dtype), p.type // TYPE_LANE
    if not lanes:
        return np.array(_number(p.name, value, dtype), dtype)
    if np.shape(value) != (lanes,):
        raise ValueError(f"{p.name} is a vector of {lanes} {dtype}, but was given {value!r}")
    return np.array([_number(p.name, lane, dtype) for lane in value] + [0] * (lanes == 3), dtype)


def _extents(name: str, sizes: int | Sequence[int]) -> list[int]:
    listed = list(sizes) if isinstance(sizes, Sequence) else [sizes]
    if not 1 <= len(listed) <= 3:
        raise ValueError(f"{name} must have 1, 2 or 3 dimensions, but is {sizes}")
    return [unsigned(name, size, 64) for size in listed] + [1] * (3 - len(listed))


class Kernel:
    """A kernel of a program, to be called."""

    def __init__(self, program: Program, name: str) -> None:
        self.program = program
        self.name = name
        self._pointer = ctypes.c_void_p()
        call("program_kernel", program._handle, text(name), None, ctypes.byref(self._pointer))
        info = function("kernel_describe")(self._pointer).contents
        self._group_size: list[int] = list(info.group_size)
        self._parameters = [
            Parameter(argument.name.decode(), argument.passing, argument.type)
            for argument in info.arguments[: info.argument_count]
        ]

    def __repr__(self) -> str:
        return f"<kgen kernel {self._signature()}>"

    def __call__(
        self,
        *arguments: Any,
        items: int | Sequence[int],
        group: int | Sequence[int] | None = None,
        stream: Any = None,
    ) -> None:
        """Launches `items` work-items, rounded up to whole groups, in 1, 2 or 3 dimensions.

        `group` may be left out if the kernel was compiled for one size. A __local pointer takes a
        number of bytes. As in C, nothing checks that the kernel stays inside its arrays.
        """
        if len(arguments) != len(self._parameters):
            raise TypeError(f"{self._signature()} was given {len(arguments)} arguments")
        grid = self._grid(items, group)
        views: dict[int, View] = {}
        values = []  # lives until the launch has read it
        passed = (structs.Argument * len(arguments))()
        for index, (p, argument) in enumerate(zip(self._parameters, arguments)):
            if p.passing == PASS_VALUE:
                values.append(_pack(p, argument))
                passed[index] = function("pass_bytes")(values[-1].ctypes.data, values[-1].nbytes)
            elif p.passing == PASS_LOCAL:
                passed[index] = function("pass_local")(unsigned(p.name, argument))
            else:
                views[index] = self._view(p, argument)
        originals = {index: _first_alias(array, views) for index, array in views.items()}

        with working(self.program.device, views.values(), stream) as work:
            buffers = {index: work.buffer(views[index]) for index in set(originals.values())}
            for index, original in originals.items():
                passed[index] = function("pass_buffer")(buffers[original])
            call("launch", work.stream, self._pointer, grid, passed, len(passed))
            for index, original in originals.items():
                if self._parameters[index].passing == PASS_BUFFER:
                    work.fetch(views[index], buffers[original])

    def _signature(self) -> str:
        return f"{self.name}({', '.join(p.name for p in self._parameters)})"

    def _view(self, p: Parameter, argument: Any) -> View:
        written = p.passing == PASS_BUFFER
        array = view(p.name, argument, self.program.device, p.dtype, written=written)
        if p.struct_bytes and array.nbytes % p.struct_bytes:
            raise ValueError(
                f"{p.name} holds structs of {p.struct_bytes} bytes, but has {array.nbytes} in all"
            )
        return array

    def _grid(self, items: int | Sequence[int], group: int | Sequence[int] | None) -> structs.Grid:
        sizes = self._group_size if group is None else _extents("group", group)
        if 0 in sizes:
            raise ValueError(f"{self.name} needs a group size that is not 0, as in group=64")
        counts = [-(-count // size) for count, size in zip(_extents("items", items), sizes)]
        groups = [unsigned("the number of groups", count) for count in counts]
        sizes = [unsigned("group", size) for size in sizes]
        return structs.Grid((0, 0, 0) if 0 in groups else tuple(groups), tuple(sizes))


def _first_alias(array: View, views: dict[int, View]) -> int:
    """A host array that is passed twice has one copy, so that a kernel can work in place."""
    for index, other in views.items():
        if other is array:
            return index
        if array.on_host and array.overlaps(other):
            if (array.address, array.nbytes) == (other.address, other.nbytes):
                return index
            raise ValueError(f"{other.name} and {array.name} overlap in part\ncopy one of them")
    raise AssertionError("the array is among the views")

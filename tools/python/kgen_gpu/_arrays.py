"""The callers' arrays: what kind each is, whether it will do, and the stream that it belongs to."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._c import Handle, call, function
from ._device import Device, follow, native_stream

DLPACK_DRIVERS = {2: "cuda", 10: "hip", 13: "cuda"}  # 13 is CUDA's managed memory

Shape = tuple["int | None", ...]


class Array:
    """A copy of a host array that stays on a device between calls."""

    def __init__(self, device: Device, values: Any) -> None:
        host = np.array(values, order="C")
        if host.dtype.hasobject:
            raise TypeError("a device cannot hold Python objects")
        self.device = device
        self.shape: tuple[int, ...] = host.shape
        self.dtype = host.dtype
        self._buffer = Handle("buffer_create", "buffer_destroy", device._handle, host.nbytes)
        self._buffer.wait_first(device._stream)
        call("buffer_write", device._stream, self._buffer, 0, host.ctypes.data, host.nbytes)
        device.wait()

    def read(self) -> NDArray[Any]:
        """Waits for the work that uses the array, and copies it to the host."""
        host = np.empty(self.shape, self.dtype)
        call("buffer_read", self.device._stream, self._buffer, 0, host.ctypes.data, host.nbytes)
        self.device.wait()
        return host

    @property
    def address(self) -> int:
        """The device pointer, or on OpenCL the cl_mem."""
        return int(function("buffer_native")(self._buffer) or 0)


@dataclass
class View:
    """An array that has been checked. `owner` keeps its memory alive."""

    name: str
    owner: Any
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    address: int
    writable: bool
    on_host: bool = False
    stream: int | None = None  # of a tensor: where its library would next work on it

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    def overlaps(self, other: View) -> bool:
        if isinstance(self.owner, Array) or isinstance(other.owner, Array):
            return self.owner is other.owner
        end = min(self.address + self.nbytes, other.address + other.nbytes)
        return self.on_host == other.on_host and max(self.address, other.address) < end


def _library_of(array: Any) -> str | None:
    """Neither is imported here: a caller that has such an array has done so."""
    for name, kind in (("torch", "Tensor"), ("cupy", "ndarray")):
        if isinstance(array, getattr(sys.modules.get(name), kind, ())):
            return name
    return None


def _check_strides(name: str, shape: tuple[int, ...], strides: Any, step: int) -> None:
    for length, stride in reversed(list(zip(shape, strides or ()))):
        if length != 1 and stride != step and 0 not in shape:
            raise ValueError(
                f"{name} must be contiguous in C order, but has shape {shape} and strides "
                f"{tuple(strides)}\nuse .contiguous() in PyTorch, or else ascontiguousarray()"
            )
        step *= length


def _check_torch(name: str, tensor: Any) -> None:
    """Refuses what the interfaces would hide, or report in PyTorch's own terms."""
    if tensor.requires_grad:
        raise ValueError(f"{name} requires a gradient, which kgen would not record\nuse .detach()")
    if not hasattr(np, str(tensor.dtype).removeprefix("torch.")):
        raise TypeError(
            f"{name} holds {tensor.dtype}, which no kernel takes\nconvert it with .to()"
        )
    if tensor.is_neg() or tensor.layout != sys.modules["torch"].strided:
        raise ValueError(f"{name} is sparse or lazily negated\nuse .to_dense().resolve_neg()")


def _check_place(name: str, array: Any, device: Device) -> None:
    kind, ordinal = array.__dlpack_device__() if hasattr(array, "__dlpack_device__") else (0, 0)
    place = f"{DLPACK_DRIVERS[kind]}:{ordinal}" if kind in DLPACK_DRIVERS else None
    if device.info.driver == "opencl" or place not in (None, device.info.name):
        raise ValueError(
            f"{name} is on {place or 'a GPU'}, but the program is on {device.info.name}\n"
            "load the program on the array's device, or move the array"
        )


def refuse_device(name: str, array: Any) -> None:
    """For values that only the host reads."""
    if isinstance(array, Array) or hasattr(array, "__cuda_array_interface__"):
        raise ValueError(
            f"{name} is on a device, but must be on the host\n"
            "use .cpu() in PyTorch, .get() in CuPy, or .read() of an Array"
        )


def _view_tensor(name: str, array: Any, interface: dict[str, Any]) -> View:
    dtype, shape = np.dtype(interface["typestr"]), tuple(interface["shape"])
    if interface.get("mask") is not None:
        raise ValueError(f"{name} has a mask, which kernels know nothing of")
    _check_strides(name, shape, interface.get("strides"), dtype.itemsize)
    stream = interface.get("stream")
    if _library_of(array) == "torch":  # whose interface names no stream
        stream = sys.modules["torch"].cuda.current_stream(array.device)
    address, read_only = interface["data"]
    # Without a stream, the array is ready now, and its user will take the default one next.
    return View(
        name, array, dtype, shape, address, not read_only, stream=native_stream(stream or 0)
    )


def _from_list(name: str, values: Any, dtype: DTypeLike | None) -> NDArray[Any]:
    """NumPy alone would cut off a fraction, and before version 2 wrap a number that is too large."""
    if dtype is not None and np.dtype(dtype).kind in "iu":
        limits = np.iinfo(np.dtype(dtype).str)
        for value in np.array(values, object).flat:
            if not (limits.min <= value <= limits.max and value == int(value)):
                raise ValueError(f"{name} holds {value}, which does not fit in {np.dtype(dtype)}")
    host = np.array(values, dtype)
    host.flags.writeable = False  # what a kernel wrote would be lost
    return host


def _view_any(name: str, array: Any, device: Device, dtype: DTypeLike | None) -> View:
    if isinstance(array, Array):
        if array.device is not device:
            raise ValueError(
                f"{name} is on another Device ({array.device.info.name}) than the program\n"
                "make it with Array(program.device, ...)"
            )
        return View(name, array, array.dtype, array.shape, 0, True)
    if _library_of(array) == "torch":
        _check_torch(name, array)
    interface = getattr(array, "__cuda_array_interface__", None)
    if interface is not None:
        _check_place(name, array, device)
        return _view_tensor(name, array, interface)
    if isinstance(array, (list, tuple, range)):
        host = _from_list(name, array, dtype)
    elif hasattr(array, "__array__") and not isinstance(array, np.generic):
        host = np.asarray(array)
    else:
        raise TypeError(f"{name} must be an array or a tensor, but is a {type(array).__name__}")
    _check_strides(name, host.shape, host.strides, host.itemsize)
    return View(name, host, host.dtype, host.shape, host.ctypes.data, host.flags.writeable, True)


def view(
    name: str,
    array: Any,
    device: Device,
    dtype: DTypeLike | None,
    shape: Shape | None = None,
    *,
    written: bool = False,
) -> View:
    """Checks an array. None, as the dtype, the shape or a length, stands for any."""
    found = _view_any(name, array, device, dtype)
    if dtype is not None and found.dtype != dtype:
        raise TypeError(
            f"{name} must hold {np.dtype(dtype)}, but holds {getattr(array, 'dtype', found.dtype)}\n"
            "convert it with .to() in PyTorch, or else .astype()"
        )
    if found.dtype.hasobject:
        raise TypeError(f"{name} holds Python objects")
    if shape is not None and (
        len(shape) != len(found.shape)
        or any(a not in (None, b) for a, b in zip(shape, found.shape))
    ):
        wanted = str(shape).replace("None", "any")
        raise ValueError(f"{name} must have shape {wanted}, but has {found.shape}")
    if written and not found.writable:
        raise ValueError(f"{name} is written to, but is read-only or no array")
    return found


def empty_like(views: Iterable[View], shape: tuple[int, ...]) -> Any:
    """Room for float32 results, in the library of the first tensor on a GPU, else in NumPy."""
    for tensor in (v.owner for v in views if v.stream is not None):
        if _library_of(tensor) == "torch":
            return tensor.new_empty(shape, dtype=sys.modules["torch"].float32)
        if _library_of(tensor) == "cupy":
            with tensor.device:
                return sys.modules["cupy"].empty(shape, np.float32)
    return np.empty(shape, np.float32)


class Work:
    """One call's use of a stream. `working()` makes it."""

    def __init__(self, device: Device, stream: Handle) -> None:
        self.device = device
        self.stream = stream
        self.buffers: list[Handle] = []
        self.must_wait = False

    def scratch(self, size: int) -> Handle:
        self.must_wait = True
        self.buffers.append(Handle("buffer_create", "buffer_destroy", self.device._handle, size))
        return self.buffers[-1]

    def buffer(self, array: View, *, upload: bool = True) -> Handle:
        """The array's own memory if it is on the device, and else a copy."""
        if isinstance(array.owner, Array):
            return array.owner._buffer
        if array.on_host:
            copy = self.scratch(array.nbytes)
            if upload:
                self.put(array, copy, 0)
            return copy
        where = self.device._handle, array.address, array.nbytes
        self.buffers.append(Handle("buffer_adopt", "buffer_destroy", *where))
        return self.buffers[-1]

    def put(self, array: View, target: Handle, offset: int) -> None:
        if array.on_host:
            call("buffer_write", self.stream, target, offset, array.address, array.nbytes)
        else:
            call("buffer_copy", self.stream, target, offset, self.buffer(array), 0, array.nbytes)

    def fetch(self, array: View, source: Handle) -> None:
        """Brings back what was written to the copy of a host array."""
        if array.on_host:
            call("buffer_read", self.stream, source, 0, array.address, array.nbytes)


@contextmanager
def working(
    device: Device, views: Iterable[View], stream: Any = None, *, in_own_stream: bool = False
) -> Iterator[Work]:
    """Work in the stream given, else in that of the first tensor, else in the device's own.

    It is ordered after and before the work of every other stream that one of the arrays belongs to.
    The host waits only if an array had to be copied.
    """
    views = list(views)
    if stream is not None and device.info.driver == "opencl":
        raise ValueError(f"{device.info.name} takes no stream: it is no CUDA or HIP device")
    addresses = [] if stream is None else [native_stream(stream)]
    addresses += [v.stream for v in views if v.stream is not None]
    streams = [
        Handle("stream_adopt", "stream_destroy", device._handle, address)
        for address in dict.fromkeys(addresses)
    ]
    if in_own_stream or not streams or any(isinstance(v.owner, Array) for v in views):
        streams.insert(0 if in_own_stream else len(streams), device._stream)
    work = Work(device, streams[0])
    for other in streams[1:]:
        follow(work.stream, other)
    try:
        yield work
    finally:
        if work.must_wait:
            call("stream_wait", work.stream)
        for other in streams[1:]:
            follow(other, work.stream)

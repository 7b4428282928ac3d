"""Devices, and the streams on them."""

from __future__ import annotations

import ctypes
from dataclasses import dataclass
from typing import Any

from . import _structs as structs
from ._c import Handle, call, function, text, unsigned

DRIVERS = {1: "cuda", 2: "hip", 3: "opencl"}
LEGACY_STREAM = 1  # the default stream, for which CUDA also takes 0


@dataclass(frozen=True)
class DeviceInfo:
    name: str
    """What Device() takes: "cuda:0", "opencl:1", "sim:gfx942"."""
    description: str
    target: str
    driver: str
    simulated: bool
    memory_bytes: int
    unfit: str
    """Empty, or why the device cannot compute strict results."""


def _describe(info: structs.DeviceInfo) -> DeviceInfo:
    return DeviceInfo(
        info.name.decode(),
        info.description.decode(errors="replace"),
        info.target.decode(),
        DRIVERS[info.driver],
        info.simulated,
        info.memory_bytes,
        info.unfit.decode(errors="replace"),
    )


def devices() -> list[DeviceInfo]:
    """This machine's devices, the simulators too."""
    count = ctypes.c_size_t()
    call("device_list", None, 0, ctypes.byref(count))
    found = (structs.DeviceInfo * count.value)()
    call("device_list", found, len(found), ctypes.byref(count))
    return [_describe(info) for info in found[: count.value]]


class Device:
    """A device by name; by default a GPU, else an OpenCL CPU.

    "cuda:N" is the primary context, which PyTorch and CuPy use too. `cuda_context` is the address
    of another CUcontext, which must outlive the device.
    """

    def __init__(self, name: str | None = None, *, cuda_context: int | None = None) -> None:
        if cuda_context is None:
            self._handle = Handle("device_open", "device_close", text(str(name)) if name else None)
        elif name is None:
            context = unsigned("cuda_context", cuda_context, 64)
            self._handle = Handle("device_adopt_cuda", "device_close", context)
        else:
            raise ValueError("a device has a name or a cuda_context, and not both")
        self.info = _describe(function("device_describe")(self._handle).contents)
        self._stream = Handle("stream_create", "stream_destroy", self._handle)

    def __repr__(self) -> str:
        return f"<kgen device {self.info.name}: {self.info.description}>"

    def wait(self) -> None:
        """Waits for the work in kgen's own stream: that which was given no tensor or stream."""
        call("stream_wait", self._stream)


def native_stream(stream: Any) -> int:
    """The address of a stream of PyTorch, of CuPy, or of anything with __cuda_stream__()."""
    for attribute in ("cuda_stream", "ptr"):
        stream = getattr(stream, attribute, stream)
    if hasattr(stream, "__cuda_stream__"):
        stream = stream.__cuda_stream__()[1]
    if not isinstance(stream, int):
        raise TypeError(f"stream must be a stream of PyTorch or CuPy, or its address: {stream!r}")
    return 0 if stream == LEGACY_STREAM else unsigned("stream", stream, 64)


def follow(later: Handle, earlier: Handle) -> None:
    """Orders the next work of one stream after the other's so far, without blocking the host."""
    event = Handle("event_record", "event_destroy", earlier)
    call("stream_follow", later, event)
    event.close()

"""libkgen.so: its prototypes, how it fails, and how long its objects live."""

from __future__ import annotations

import ctypes
import functools
import operator
import os
import weakref
from ctypes import c_char_p, c_double, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any

from . import _structs as structs

# An installed or a built kgen. A wheel carries its own.
PREFIX = Path(os.environ.get("KGEN_PREFIX") or Path(__file__).parent / "prefix").absolute()

STATUSES = (
    "ok",
    "argument",
    "file",
    "bundle",
    "no_device",
    "unsupported",
    "memory",
    "driver",
    "result",
)

P = c_void_p
# Each returns a status, and takes a kgen_error * after these.
FALLIBLE: dict[str, tuple[Any, ...]] = {
    "bundle_open": (structs.Bytes, P),
    "bundle_open_file": (c_char_p, P),
    "device_list": (P, c_size_t, P),
    "device_open": (c_char_p, P),
    "device_adopt_cuda": (P, P),
    "stream_create": (P, P),
    "stream_adopt": (P, P, P),
    "stream_wait": (P,),
    "stream_follow": (P, P),
    "event_record": (P, P),
    "buffer_create": (P, c_size_t, P),
    "buffer_adopt": (P, P, c_size_t, P),
    "buffer_write": (P, P, c_size_t, P, c_size_t),
    "buffer_read": (P, P, c_size_t, P, c_size_t),
    "buffer_copy": (P, P, c_size_t, P, c_size_t, c_size_t),
    "program_load": (P, P, P),
    "program_kernel": (P, c_char_p, P, P),
    "launch": (P, P, structs.Grid, P, c_size_t),
    "rpn_describe": (P, P),
    "rpn_evaluate": (P, P, P, c_size_t, P, c_size_t, c_size_t),
    "rpn_data_create": (P, P),
    "rpn_data_set": (P, P),
    "rpn_texts_create": (P, P, c_size_t, P),
    "rpn_texts_add": (P, c_char_p, P),
    "rpn_population_create": (P, P, P, P),
    "rpn_population_set": (P, P),
    "rpn_population_set_texts": (P, P),
    "rpn_population_faults": (P, structs.RpnSink),
    "rpn_population_outputs": (P, P, structs.RpnSink),
    "rpn_population_score": (P, P, c_int, structs.RpnSink, structs.RpnSink),
    "htm_detector_create": (P, P, P, P),
    "htm_detector_add_streams": (P, c_uint32),
    "htm_detector_set_range": (P, c_uint32, c_size_t, c_double, c_double),
    "htm_detector_score": (P, structs.HtmRows),
    "htm_detector_save": (P, c_uint32, P, P),
    "htm_detector_load": (P, c_uint32, structs.Bytes),
    "lbm_defaults": (P, P),
    "lbm_create": (P, P, P, P),
    "lbm_step": (P, c_uint64),
    "lbm_wait": (P,),
    "lbm_read_layers": (P, P),
    "lbm_write_layers": (P, P),
    "lbm_restart": (P, c_uint64),
    "lbm_read_loads": (P, P),
}
# The result, then the parameters.
INFALLIBLE: dict[str, tuple[Any, ...]] = {
    "bundle_close": (None, P),
    "bundle_manifest": (ctypes.POINTER(structs.Manifest), P),
    "bundle_parameter": (ctypes.POINTER(structs.Parameter), P, c_char_p, c_int, c_size_t),
    "device_close": (None, P),
    "device_describe": (ctypes.POINTER(structs.DeviceInfo), P),
    "stream_destroy": (None, P),
    "stream_native": (P, P),
    "event_destroy": (None, P),
    "buffer_destroy": (None, P),
    "buffer_native": (P, P),
    "program_destroy": (None, P),
    "kernel_describe": (ctypes.POINTER(structs.KernelInfo), P),
    "pass_buffer": (structs.Argument, P),
    "pass_bytes": (structs.Argument, P, c_size_t),
    "pass_local": (structs.Argument, c_size_t),
    "rpn_data_destroy": (None, P),
    "rpn_texts_destroy": (None, P),
    "rpn_population_destroy": (None, P),
    "rpn_population_constants_each": (c_size_t, P),
    "rpn_fault_text": (c_char_p, c_uint32),
    "htm_detector_destroy": (None, P),
    "htm_detector_fields": (ctypes.POINTER(structs.HtmField), P, P),
    "htm_detector_category": (c_double, P, c_size_t, c_char_p),
    "lbm_destroy": (None, P),
    "lbm_describe": (ctypes.POINTER(structs.LbmInfo), P),
}


class Error(RuntimeError):
    """A failure of kgen's. `status` is the kgen_status in lower case, such as "no_device"."""

    def __init__(self, message: str, status: str = "argument") -> None:
        super().__init__(message)
        self.status = status


@functools.cache
def library() -> ctypes.CDLL:
    os.environ.setdefault("KGEN_SIMULATORS", str(PREFIX / "lib" / "kgen" / "simulators"))
    return ctypes.CDLL(str(PREFIX / "lib" / "libkgen.so.0.1"))


@functools.cache
def function(name: str) -> Any:
    """The C function kgen_NAME."""
    found = library()["kgen_" + name]
    found.restype, *parameters = INFALLIBLE.get(name) or (c_int, *FALLIBLE[name], P)
    found.argtypes = parameters
    return found


def call(name: str, *arguments: Any) -> None:
    error = structs.Error()
    status = function(name)(*arguments, ctypes.byref(error))
    if status != 0:
        raise Error(error.message.decode(errors="replace"), STATUSES[status])


def text(value: str) -> bytes:
    """As a C string, which would end at a NUL."""
    if "\0" in value:
        raise ValueError(f"{value!r} holds a NUL")
    return value.encode()


def unsigned(name: str, value: Any, bits: int = 32) -> int:
    """ctypes would wrap a number that is out of range."""
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, but is {value!r}") from None
    if not 0 <= number < 1 << bits:
        raise ValueError(f"{name} must be from 0 to {(1 << bits) - 1}, but is {number}")
    return number


class Handle:
    """An object that `create` makes and `destroy` frees, before any Handle among its arguments."""

    def __init__(self, create: str, destroy: str, *arguments: Any) -> None:
        self._as_parameter_ = pointer = c_void_p()
        call(create, *arguments, ctypes.byref(pointer))
        parents = [argument for argument in arguments if isinstance(argument, Handle)]
        self._streams: list[Handle] = []
        state = function(destroy), pointer, parents, self._streams, os.getpid()
        self.close = weakref.finalize(self, _destroy, *state)

    def wait_first(self, stream: Handle) -> None:
        """Has the stream's work end before the object does."""
        self._streams.append(stream)

    @property
    def address(self) -> int | None:
        return self._as_parameter_.value

    def __reduce__(self) -> str:
        raise TypeError("kgen's objects belong to one process, and cannot be pickled or copied")


def _destroy(
    destroy: Any, pointer: c_void_p, parents: list[Handle], streams: list[Handle], owner: int
) -> None:
    if os.getpid() != owner:  # no driver works in the child of a fork
        return
    for stream in streams:
        function("stream_wait")(stream, None)
    destroy(pointer)

"""Anomaly detectors. Their encoders run on the host, so their rows are host arrays."""

from __future__ import annotations

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _structs as structs
from ._arrays import refuse_device
from ._c import Handle, call, function, text, unsigned
from ._program import Program

TIME, CATEGORY = 2, 3
SCORE: np.dtype[Any] = np.dtype(structs.HtmScore)


class Detector:
    """Independent streams of rows, each with a model that learns from them."""

    OK, WARMUP, MISSING = 0, 1, 2  # the status of a row
    ALARM = 0.5  # the anomaly score from which a row is an alarm

    def __init__(self, program: Program, streams: int = 1) -> None:
        self.program = program
        self._handle = Handle(
            "htm_detector_create",
            "htm_detector_destroy",
            program._handle,
            program.device._stream,
            None,
        )
        count = ctypes.c_size_t()
        fields = function("htm_detector_fields")(self._handle, ctypes.byref(count))[: count.value]
        self.fields: list[str] = [field.name.decode() for field in fields]
        self._kinds = [field.kind for field in fields]
        self.streams = 0
        self.add_streams(streams)

    def add_streams(self, count: int) -> None:
        call("htm_detector_add_streams", self._handle, unsigned("count", count))
        self.streams += count

    def set_range(self, field: str, least: float, most: float, stream: int = 0) -> None:
        """For `resolution: whole_input`, before the stream's first row."""
        if field not in self.fields:
            raise KeyError(f"there is no field {field!r}, only {', '.join(self.fields)}")
        index = self.fields.index(field)
        call("htm_detector_set_range", self._handle, unsigned("stream", stream), index, least, most)

    def score(self, table: Any, streams: Any = None) -> NDArray[np.void]:
        """Scores rows and learns from them. Returns records of `anomaly`, `raw` and `status`.

        The table maps each field to a column: numbers, names, or times as datetime64 or as seconds
        since 1970, in UTC. NaN, NaT or None makes a row missing. `streams` gives each row's stream.
        """
        columns = [self._column(index, table) for index in range(len(self.fields))]
        shape = (columns[0].size,)
        owners = np.zeros(shape, np.uint32) if streams is None else self._owners(streams)
        shapes = [column.shape for column in columns] + [owners.shape]
        for name, found in zip([*self.fields, "streams"], shapes):
            if found != shape:
                raise ValueError(f"{name} must have shape {shape}, but has {found}")
        values = np.stack(columns, axis=1)
        scores = np.empty(shape, SCORE)
        rows = structs.HtmRows(
            len(scores), owners.ctypes.data, values.ctypes.data, scores.ctypes.data
        )
        call("htm_detector_score", self._handle, rows)
        return scores

    def save(self, stream: int = 0) -> bytes:
        """A stream's whole state, which any device can load."""
        saved, size = ctypes.c_void_p(), ctypes.c_size_t()
        results = ctypes.byref(saved), ctypes.byref(size)
        call("htm_detector_save", self._handle, unsigned("stream", stream), *results)
        state = ctypes.string_at(saved, size.value)
        ctypes.CDLL(None).free(saved)
        return state

    def load(self, state: bytes, stream: int = 0) -> None:
        saved = structs.Bytes(state, len(state))
        call("htm_detector_load", self._handle, unsigned("stream", stream), saved)

    def _owners(self, streams: Any) -> NDArray[np.uint32]:
        refuse_device("streams", streams)
        owners = np.asarray(streams)
        if owners.size and owners.dtype.kind not in "iu":
            raise TypeError(f"streams must hold whole numbers, but holds {owners.dtype}")
        if ((owners < 0) | (owners >= self.streams)).any():
            raise ValueError(f"streams must be from 0 to {self.streams - 1}\nsee add_streams()")
        return np.array(owners, np.uint32)

    def _column(self, index: int, table: Any) -> NDArray[np.float64]:
        name = self.fields[index]
        try:
            given = table[name]
        except (KeyError, IndexError, TypeError, ValueError):
            raise KeyError(f"the table must map {', '.join(self.fields)} to columns") from None
        refuse_device(name, given)
        if self._kinds[index] == CATEGORY:
            return np.array([self._category(index, word) for word in np.asarray(given, object)])
        column = np.asarray(given)
        if self._kinds[index] == TIME and column.dtype.kind == "M":
            column = (column - np.datetime64(0, "s")) / np.timedelta64(1, "s")
        try:
            return column.astype(
                np.float64, casting="unsafe" if column.dtype == object else "same_kind"
            )
        except (TypeError, ValueError):
            kinds = "datetime64 or seconds" if self._kinds[index] == TIME else "numbers"
            raise TypeError(f"{name} must hold {kinds}, but holds {column.dtype}") from None

    def _category(self, index: int, word: Any) -> float:
        if word is None or (isinstance(word, float) and np.isnan(word)):
            return np.nan
        name = word if isinstance(word, bytes) else text(str(word))
        return float(function("htm_detector_category")(self._handle, index, name))

"""Lattice Boltzmann flows. Their state stays on the device, and their fields are host arrays."""

from __future__ import annotations

import ctypes
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _structs as structs
from ._arrays import View, refuse_device, view
from ._c import Handle, call, function, unsigned
from ._program import Program

FACES = ("x-", "x+", "y-", "y+", "z-", "z+")


def _fill(name: str, member: Any, values: Sequence[Any], axes: int) -> None:
    if len(values) != axes:
        raise ValueError(f"{name} must have {axes} components, but has {len(values)}")
    member[:axes] = values


def _face(name: str, axes: int) -> int:
    if name not in FACES[: 2 * axes]:
        raise ValueError(f"{name!r} is no face: they are {', '.join(FACES[: 2 * axes])}")
    return FACES.index(name)


class Flow:
    """The flow of an lbm bundle, in lattice units. The keywords replace the spec's values."""

    def __init__(
        self,
        program: Program,
        *,
        size: Sequence[int] | None = None,
        viscosity: float | None = None,
        wall_velocity: Mapping[str, Sequence[float]] | None = None,
    ) -> None:
        self.program = program
        config = structs.LbmConfig()
        call("lbm_defaults", program.bundle._handle, ctypes.byref(config))
        axes = 2
        if size is not None:
            _fill("size", config.size, [unsigned("size", cells) for cells in size], axes)
        if viscosity is not None:
            config.viscosity = viscosity
        for face, velocity in (wall_velocity or {}).items():
            _fill("a velocity", config.wall_velocity[_face(face, axes)], list(velocity), axes)
        stream = program.device._stream
        self._handle = Handle(
            "lbm_create", "lbm_destroy", program._handle, stream, ctypes.byref(config)
        )
        self._info = function("lbm_describe")(self._handle).contents
        self.shape: tuple[int, ...] = tuple(reversed(self._info.size[: self._info.axes]))
        """Of the density: (ny, nx) or (nz, ny, nx). A velocity has one more axis."""

    @property
    def steps(self) -> int:
        """Since the fields were set."""
        return int(self._info.steps)

    def step(self, count: int = 1) -> None:
        """Gives the device the steps, without waiting for them."""
        call("lbm_step", self._handle, unsigned("count", count, 64))

    def wait(self) -> None:
        """Raises Error if the flow has blown up, as everything that reads it does."""
        call("lbm_wait", self._handle)

    def fields(self) -> tuple[NDArray[np.floating[Any]], NDArray[np.floating[Any]]]:
        """Returns the density and the velocity."""
        density = np.empty(self.shape, np.float32)
        velocity = np.empty((*self.shape, len(self.shape)), np.float32)
        call("lbm_read_fields", self._handle, density.ctypes.data, velocity.ctypes.data)
        return density, velocity

    def set_fields(self, density: Any, velocity: Any) -> None:
        """Starts again from step 0, at equilibrium with these."""
        fields = (
            self._view("density", density, self.shape),
            self._view("velocity", velocity, (*self.shape, len(self.shape))),
        )
        call("lbm_set_fields", self._handle, *(field.address for field in fields))

    def loads(self) -> dict[str, NDArray[np.float64]]:
        """For each face, the force on it and the torque about the origin, as float64[2, 3]."""
        loads = np.empty((len(FACES), 2, 3))
        call("lbm_read_wall_loads", self._handle, loads.ctypes.data)
        return dict(zip(FACES[: 2 * len(self.shape)], loads))

    def _view(self, name: str, field: Any, shape: tuple[int, ...]) -> View:
        refuse_device(name, field)
        return view(name, field, self.program.device, np.float32, shape)

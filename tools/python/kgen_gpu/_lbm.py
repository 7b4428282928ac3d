"""Lattice Boltzmann flows. Their state stays on the device, and their fields are host arrays."""

from __future__ import annotations

import ctypes
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _structs as structs
from ._arrays import Shape, View, refuse_device, view
from ._c import Handle, call, function, text, unsigned
from ._program import Program

FACES = ("x-", "x+", "y-", "y+", "z-", "z+")
PARAMETER_INTEGERS, PARAMETER_TEXTS = 1, 3


def _fill(name: str, member: Any, values: Sequence[Any], axes: int) -> None:
    if len(values) != axes:
        raise ValueError(f"{name} must have {axes} components, but has {len(values)}")
    member[:axes] = list(values)


def _face(name: str, axes: int) -> int:
    if name not in FACES[: 2 * axes]:
        raise ValueError(f"{name!r} is no face: they are {', '.join(FACES[: 2 * axes])}")
    return FACES.index(name)


def _parameter(program: Program, name: str, kind: int) -> Any:
    """A pointer to the kgen_parameter, which is false if the bundle has none."""
    return function("bundle_parameter")(program.bundle._handle, text(name), kind, 1)


class Flow:
    """The flow of an lbm bundle. The keywords replace the spec's values.

    Numbers are in lattice units. Formulas, those for inlets and obstacles, are in the spec's units.
    An obstacle is a formula that is negative inside it, or float64[triangles, 3, 3] in cells.
    """

    def __init__(
        self,
        program: Program,
        *,
        size: Sequence[int] | None = None,
        viscosity: float | None = None,
        body_force: Sequence[float] | None = None,
        wall_velocity: Mapping[str, Sequence[float]] | None = None,
        inlet_velocity: Mapping[str, Sequence[float | str]] | None = None,
        obstacles: Mapping[str, Any] | None = None,
    ) -> None:
        self.program = program
        config = structs.LbmConfig()
        call("lbm_defaults", program.bundle._handle, ctypes.byref(config))
        axes = _parameter(program, "size", PARAMETER_INTEGERS).contents.count
        if size is not None:
            _fill("size", config.size, [unsigned("size", cells) for cells in size], axes)
        if viscosity is not None:
            config.viscosity = viscosity
        if body_force is not None:
            _fill("body_force", config.body_force, body_force, axes)
        for face, velocity in (wall_velocity or {}).items():
            _fill("wall_velocity", config.wall_velocity[_face(face, axes)], velocity, axes)
        for face, profile in (inlet_velocity or {}).items():
            formulas = [text(str(component)) for component in profile]
            _fill("inlet_velocity", config.inlet_velocity[_face(face, axes)], formulas, axes)

        if obstacles is None:
            own = _parameter(program, "obstacles", PARAMETER_TEXTS)
            names = own.contents.texts[: config.obstacle_count] if own else []
            self.obstacles: list[str] = [name.decode() for name in names]
        else:
            self.obstacles = list(obstacles)
            # These own what the config points to.
            described = [self._obstacle(name, shape) for name, shape in obstacles.items()]
            config.obstacles = (structs.LbmObstacle * len(described))(*(d[0] for d in described))
            config.obstacle_count = len(described)

        stream = program.device._stream
        self._handle = Handle(
            "lbm_create", "lbm_destroy", program._handle, stream, ctypes.byref(config)
        )
        self._info = function("lbm_describe")(self._handle).contents
        self.shape: tuple[int, ...] = tuple(reversed(self._info.size[:axes]))
        """Of the density: (ny, nx) or (nz, ny, nx). A velocity has one more axis."""
        self.dtype: np.dtype[Any] = np.dtype(f"f{self._info.real_bytes}")
        """Of the fields: float64 for `storage: f64`, and else float32."""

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
        density = np.empty(self.shape, self.dtype)
        velocity = np.empty((*self.shape, len(self.shape)), self.dtype)
        self.wait()
        self._transfer("lbm_read_layers", density.ctypes.data, velocity.ctypes.data)
        return density, velocity

    def set_fields(self, density: Any, velocity: Any) -> None:
        """Starts again from step 0, at equilibrium with these."""
        fields = (
            self._view("density", density, self.dtype, self.shape),
            self._view("velocity", velocity, self.dtype, (*self.shape, len(self.shape))),
        )
        self._transfer("lbm_write_layers", *(field.address for field in fields))
        call("lbm_restart", self._handle, 0)

    def loads(self) -> dict[str, NDArray[np.float64]]:
        """For each face and obstacle, the force and the torque about the origin: float64[2, 3]."""
        found = (structs.LbmLoad * (len(FACES) + len(self.obstacles)))()
        call("lbm_read_loads", self._handle, found)
        loads = np.array([(list(load.force), list(load.torque)) for load in found])
        faces = zip(FACES[: 2 * len(self.shape)], loads)
        return {**dict(faces), **dict(zip(self.obstacles, loads[len(FACES) :]))}

    def _transfer(self, name: str, density: int, velocity: int) -> None:
        layers = structs.LbmLayers(0, self.shape[0], density, velocity)
        call(name, self._handle, ctypes.byref(layers))

    def _view(self, name: str, array: Any, dtype: DTypeLike, shape: Shape) -> View:
        refuse_device(name, array)
        return view(name, array, self.program.device, dtype, shape)

    def _obstacle(self, name: str, shape: Any) -> tuple[structs.LbmObstacle, View | None]:
        if name in FACES:
            raise ValueError(f"an obstacle cannot be named {name}, like a face")
        if isinstance(shape, str):
            return structs.LbmObstacle(text(name), text(shape)), None
        mesh = self._view(f"obstacle {name}", shape, np.float64, (None, 3, 3))
        return structs.LbmObstacle(text(name), None, mesh.address, mesh.shape[0]), mesh

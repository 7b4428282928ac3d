"""The structs of <kgen/*.h>. A class FooBar mirrors kgen_foo_bar, and a test holds the two equal."""

from ctypes import (
    POINTER,
    Structure,
    c_bool,
    c_char,
    c_char_p,
    c_double,
    c_float,
    c_int,
    c_int64,
    c_size_t,
    c_uint32,
    c_uint64,
    c_void_p,
)
from typing import Any


def members(**types: Any) -> list[tuple[str, Any]]:
    return list(types.items())


class Error(Structure):
    _fields_ = members(status=c_int, message=c_char * 2048)


class Bytes(Structure):
    _fields_ = members(data=c_char_p, size=c_size_t)


class Parameter(Structure):
    _fields_ = members(
        name=c_char_p,
        type=c_int,
        compiled=c_bool,
        count=c_size_t,
        integers=POINTER(c_int64),
        reals=c_void_p,
        texts=POINTER(c_char_p),
    )


class ArgumentInfo(Structure):
    _fields_ = members(name=c_char_p, passing=c_int, type=c_int)


class KernelInfo(Structure):
    _fields_ = members(
        name=c_char_p,
        schedule=c_char_p,
        group_size=c_uint32 * 3,
        groups_per_unit=c_uint32,
        arguments=POINTER(ArgumentInfo),
        argument_count=c_size_t,
    )


class Artefact(Structure):
    _fields_ = members(target=c_char_p, format=c_int, least_driver=c_uint32, code=Bytes)


class Manifest(Structure):
    _fields_ = members(
        name=c_char_p,
        family=c_char_p,
        generator=c_char_p,
        parameters=c_void_p,
        parameter_count=c_size_t,
        schedules=c_void_p,
        schedule_count=c_size_t,
        kernels=POINTER(KernelInfo),
        kernel_count=c_size_t,
        artefacts=POINTER(Artefact),
        artefact_count=c_size_t,
    )


class DeviceInfo(Structure):
    _fields_ = members(
        name=c_char * 32,
        description=c_char * 256,
        target=c_char * 32,
        driver=c_int,
        device_class=c_int,
        simulated=c_bool,
        driver_version=c_uint32,
        compute_units=c_uint32,
        max_group_items=c_uint32,
        local_bytes=c_uint32,
        memory_bytes=c_uint64,
        max_buffer_bytes=c_uint64,
        unfit=c_char * 256,
    )


class Grid(Structure):
    _fields_ = members(groups=c_uint32 * 3, group_size=c_uint32 * 3)


class Argument(Structure):
    _fields_ = members(buffer=c_void_p, type=c_int, value=c_uint64)


class RpnColumns(Structure):
    _fields_ = members(
        inputs=POINTER(c_char_p),
        input_count=c_size_t,
        outputs=POINTER(c_char_p),
        output_count=c_size_t,
    )


class RpnSource(Structure):
    _fields_ = members(host=c_void_p, buffer=c_void_p, offset=c_size_t)


class RpnSink(Structure):
    _fields_ = RpnSource._fields_


class RpnRows(Structure):
    _fields_ = members(
        count=c_size_t, columns=POINTER(RpnSource), column_count=c_size_t, target=RpnSource
    )


class RpnPrograms(Structure):
    _fields_ = members(
        count=c_size_t,
        order=c_int,
        column_count=c_size_t,
        tokens_each=c_size_t,
        tokens=RpnSource,
        constants_each=c_size_t,
        constants=RpnSource,
    )


class RpnFault(Structure):
    _fields_ = members(error=c_uint32, token=c_uint32)


class RpnTextFault(Structure):
    _fields_ = members(found=c_bool, offset=c_size_t, cause=c_char * 160, remedy=c_char * 256)


class HtmField(Structure):
    _fields_ = members(name=c_char_p, kind=c_int, wants_range=c_bool)


class HtmScore(Structure):
    _fields_ = members(anomaly=c_float, raw=c_float, status=c_int)


class HtmRows(Structure):
    _fields_ = members(
        count=c_size_t, streams=c_void_p, values=c_void_p, scores=c_void_p, predicted=c_void_p
    )


class LbmObstacle(Structure):
    _fields_ = members(name=c_char_p, where=c_char_p, triangles=c_void_p, triangle_count=c_size_t)


class LbmConfig(Structure):
    _fields_ = members(
        size=c_uint32 * 3,
        viscosity=c_double,
        trt_magic=c_double,
        wall_velocity=c_double * 3 * 6,
        initial_density=c_char_p,
        initial_velocity=c_char_p * 3,
        schedule=c_void_p,
        rows_per_group=c_uint32,
        bulk_viscosity=c_double,
        smagorinsky=c_double,
        body_force=c_double * 3,
        inlet_velocity=c_char_p * 3 * 6,
        outlet_density=c_double * 6,
        obstacles=POINTER(LbmObstacle),
        obstacle_count=c_size_t,
        length_unit=c_double,
        speed_unit=c_double,
        density_unit=c_double,
        memory=c_int,
        ranks=c_void_p,
    )


class LbmInfo(Structure):
    _fields_ = members(
        size=c_uint32 * 3,
        axes=c_uint32,
        directions=c_uint32,
        cells=c_uint64,
        steps=c_uint64,
        schedule=c_void_p,
        steps_per_sweep=c_uint32,
        device_bytes=c_uint64,
        layers=c_uint32,
        first_layer=c_uint32,
        own_layers=c_uint32,
        layer_cells=c_uint64,
        solid_cells=c_uint64,
        real_bytes=c_uint32,
        cell_bytes=c_uint32,
        list_bytes=c_uint64,
        in_place=c_bool,
        sound_speed_squared=c_double,
    )


class LbmLayers(Structure):
    _fields_ = members(first=c_uint32, count=c_uint32, density=c_void_p, velocity=c_void_p)


class LbmLoad(Structure):
    _fields_ = members(force=c_double * 3, torque=c_double * 3)

"""Plants a fault in a bundle and leaves it well formed, so that only running it can find it.

The layout is that of runtime/core/bundle_format.h.
"""

import ctypes
import struct
from pathlib import Path

CHECKSUM_AT, CHECKED_FROM, SIZE_AT, ARTEFACTS_AT = 8, 16, 20, 64
ARTEFACT_BYTES, CODE_WITHIN_ARTEFACT = 24, 16
SCHEDULES_AT, SCHEDULE_BYTES = 48, 24
CLASSES = {"cpu": 1, "nvidia": 2, "amd": 4}
SPAN = struct.Struct("<II")


def _checksum(data: bytes) -> int:
    xxh64 = ctypes.CDLL("libxxhash.so.0").XXH64
    xxh64.argtypes = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64]
    xxh64.restype = ctypes.c_uint64
    return int(xxh64(data, len(data), 0))


def _code_span_at(bundle: bytes, target: str) -> int:
    table, count = SPAN.unpack_from(bundle, ARTEFACTS_AT)
    for record in range(table, table + count * ARTEFACT_BYTES, ARTEFACT_BYTES):
        (name,) = struct.unpack_from("<I", bundle, record)
        if bundle.startswith(target.encode() + b"\0", name):
            return record + CODE_WITHIN_ARTEFACT
    raise LookupError(f"the bundle has no artefact for {target}")


def artefact(bundle: Path, target: str) -> bytes:
    """The code that the bundle holds for a target."""
    data = bundle.read_bytes()
    offset, size = SPAN.unpack_from(data, _code_span_at(data, target))
    return data[offset : offset + size]


def schedules_unsuited(bundle: Path, device_class: str) -> list[str]:
    """The names of the schedules that are not meant for one of CLASSES."""
    data = bundle.read_bytes()
    table, count = SPAN.unpack_from(data, SCHEDULES_AT)
    records = (SPAN.unpack_from(data, table + k * SCHEDULE_BYTES) for k in range(count))
    return [
        data[name : data.index(0, name)].decode()
        for name, suits in records
        if not suits & CLASSES[device_class]
    ]


def plant(bundle: Path, faulty: Path, target: str, old: bytes, new: bytes) -> Path:
    """Writes `faulty`: the bundle with every `old` in one artefact replaced by `new`."""
    code = artefact(bundle, target)
    if old not in code:
        raise LookupError(f"the {target} artefact does not contain {old!r}")
    code = code.replace(old, new)

    data = bytearray(bundle.read_bytes())
    data += bytes(-len(data) % 8)
    SPAN.pack_into(data, _code_span_at(bytes(data), target), len(data), len(code))
    data += code + bytes(8 - len(code) % 8)
    return _seal(data, faulty)


def rename(bundle: Path, faulty: Path, old: bytes, new: bytes) -> Path:
    """Writes `faulty`: the bundle with every `old` replaced by `new`, which is as long."""
    return _seal(bytearray(bundle.read_bytes().replace(old, new)), faulty)


def _seal(data: bytearray, faulty: Path) -> Path:
    struct.pack_into("<I", data, SIZE_AT, len(data))
    struct.pack_into("<Q", data, CHECKSUM_AT, _checksum(bytes(data[CHECKED_FROM:])))
    faulty.write_bytes(data)
    return faulty

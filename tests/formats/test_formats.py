"""Each output format, read back by code that shares nothing with its writer."""

import io
import os
import struct
import subprocess
import unittest
import zlib
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

WRITER = Path(os.environ["KGEN_BUILD"]) / "tests/formats/write_format"


def write(data: bytes, *words: object) -> bytes:
    command = [str(WRITER), *map(str, words)]
    return subprocess.run(command, input=data, stdout=subprocess.PIPE, check=True).stdout


def floats(*shape: int) -> np.ndarray:
    return np.random.default_rng(1).standard_normal(shape).astype("f4")


class Npy(unittest.TestCase):
    def test_types_and_shapes(self):
        shapes = [(), (0,), (5,), (3, 4), (2, 3, 4, 3), (2, 0, 3)]
        shapes += [(1,) * rank for rank in range(1, 33)]  # headers of every length
        for code, dtype in enumerate(["f4", "u1", "?"]):
            for shape in shapes if code == 0 else shapes[:6]:
                with self.subTest(dtype=dtype, shape=shape):
                    values = np.asarray(abs(3 * floats(*shape))).astype("u1").astype(dtype)
                    file = write(values.tobytes(), "npy", code, *shape)
                    read = np.load(io.BytesIO(file))
                    self.assertEqual((read.dtype, read.shape), (values.dtype, shape))
                    np.testing.assert_array_equal(read, values)
                    self.assertEqual((len(file) - values.nbytes) % 64, 0)


def read_vti(file: bytes) -> tuple[str, dict[str, np.ndarray]]:
    head, appended = file.split(b'<AppendedData encoding="raw">', 1)
    appended = appended[appended.index(b"_") + 1 :]
    root = ElementTree.fromstring(head + b"</VTKFile>")
    fields = {}
    for array in root.iterfind("ImageData/Piece/CellData/DataArray"):
        offset = int(array.get("offset"))
        (size,) = struct.unpack_from("<Q", appended, offset)
        values = np.frombuffer(appended, "<f4", size // 4, offset + 8)
        fields[array.get("Name")] = values.reshape(-1, int(array.get("NumberOfComponents")))
    return root.find("ImageData").get("WholeExtent"), fields


class Vti(unittest.TestCase):
    def test_plane_has_its_vectors_padded(self):
        velocity, density = floats(50 * 30, 2), floats(50 * 30, 1) + 1
        name = '<ρ> & "it\'s"\t'
        data = velocity.tobytes() + density.tobytes()
        extent, fields = read_vti(write(data, "vti", 50, 30, 1, "velocity", 2, name, 1))
        self.assertEqual(extent, "0 50 0 30 0 0")
        np.testing.assert_array_equal(fields["velocity"], np.pad(velocity, [(0, 0), (0, 1)]))
        np.testing.assert_array_equal(fields[name], density)

    def test_volume(self):
        velocity = floats(4 * 3 * 2, 3)
        extent, fields = read_vti(write(velocity.tobytes(), "vti", 4, 3, 2, "velocity", 3))
        self.assertEqual(extent, "0 4 0 3 0 2")
        np.testing.assert_array_equal(fields["velocity"], velocity)


def picture(values: np.ndarray, top: float) -> np.ndarray:
    """The sRGB pixels, top row first. libpng does not filter the rows of a palette image."""
    file = write(values.astype("f4").tobytes(), "png", values.shape[1], values.shape[0], top)
    chunks, at = {}, 8
    while at < len(file):
        size, kind = struct.unpack_from(">I4s", file, at)
        chunks[kind] = chunks.get(kind, b"") + file[at + 8 : at + 8 + size]
        at += size + 12
    width, height = struct.unpack_from(">II", chunks[b"IHDR"])
    rows = np.frombuffer(zlib.decompress(chunks[b"IDAT"]), "u1").reshape(height, width + 1)
    assert not rows[:, 0].any()
    return np.frombuffer(chunks[b"PLTE"], "u1").reshape(-1, 3)[rows[:, 1:]]


def lightness(pixels: np.ndarray) -> np.ndarray:
    """CIE L*, from 0 to 100."""
    luminance = (((pixels / 255 + 0.055) / 1.055) ** 2.4) @ [0.2126, 0.7152, 0.0722]
    return 116 * np.cbrt(luminance) - 16


class Png(unittest.TestCase):
    def test_lightness_rises_evenly(self):
        ramp = lightness(picture(np.linspace(0, 3, 512)[None], 3)[0])
        self.assertGreater(ramp[-1] - ramp[0], 75)
        self.assertLess(abs(ramp - np.linspace(ramp[0], ramp[-1], 512)).max(), 4)
        self.assertTrue((np.diff(ramp[::8]) > 0).all())

    def test_first_cell_is_at_the_bottom_left(self):
        values = np.zeros((2, 4))
        values[0, 0] = 1
        light = lightness(picture(values, 1)) > 50
        self.assertTrue(light[128:, :128].all())
        self.assertEqual(light.sum(), 128 * 128)

    def test_sizes(self):
        for cells, pixels in {
            (1, 1): (512, 512),
            (128, 128): (512, 512),
            (3, 100): (15, 500),
            (700, 2): (700, 2),
            (5, 4097): (2, 1366),
            (100_000, 1): (2041, 1),
        }.items():
            with self.subTest(cells=cells):
                self.assertEqual(picture(np.ones(cells), 1).shape[:2], pixels)

    def test_reduction_takes_the_mean(self):
        stripes = np.tile([0.0, 1.0], (2, 2048))
        self.assertTrue((picture(stripes, 1) == picture(np.array([[0.5]]), 1)[0, 0]).all())

    def test_values_outside_the_range(self):
        values = np.array([[0, -5, 1, np.inf, np.nan, 0, 0, 0]])
        zero, negative, top, infinite, nan = picture(values, 1)[0, ::64].tolist()[:5]
        self.assertEqual((negative, infinite), (zero, top))
        self.assertEqual(len(set(nan)), 1)
        self.assertEqual(picture(np.zeros((1, 1)), 0)[0, 0].tolist(), zero)


if __name__ == "__main__":
    unittest.main()

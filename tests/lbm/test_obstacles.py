"""Obstacles as a user brings them: the solid cells of a dry run, and its warnings."""

import itertools
import struct

import numpy as np

from harness import KgenTest, main


def box(low, high):
    triangles = []
    for axis, side in itertools.product(range(3), range(2)):
        square = []
        for choice in [(side, 0, 0), (side, 1, 0), (side, 1, 1), (side, 0, 1)][:: 2 * side - 1]:
            ends = np.roll(choice, axis)
            square.append([(low, high)[end][k] for k, end in enumerate(ends)])
        triangles += [square[:3], [square[0], *square[2:]]]
    return triangles


def as_text(triangles):
    facets = (
        "facet normal 0 0 0\nouter loop\n"
        + "".join(f"vertex {x} {y} {z}\n" for x, y, z in corners)
        + "endloop\nendfacet\n"
        for corners in triangles
    )
    return f"solid part\n{''.join(facets)}endsolid part\n".encode()


def as_binary(triangles, title=b""):
    records = (struct.pack("<12x9f2x", *np.ravel(corners)) for corners in triangles)
    return struct.pack("<80sI", title, len(triangles)) + b"".join(records)


CUBE = box([8] * 3, [24] * 3)

# The mesh, the obstacle, and what the warning must say.
MISTAKES = [
    (CUBE[1:], "stl: part.stl", "is open along 3 edges"),
    (box([8, 8, 8.2], [24, 24, 8.6]), "stl: part.stl", "thinner than a cell"),
    (CUBE, "stl: part.stl, scale: 1000", "lies outside the box: it spans x 8000 to 2.4e+04"),
    (CUBE, "stl: part.stl, scale: 0.001", "holds no cell's centre"),
    (box([-100] * 3, [100, 100, 9]), "stl: part.stl, scale: 2", "far larger than the box"),
    (CUBE, "where: x + 1", "must be negative inside"),
]


class Obstacles(KgenTest):
    def dry_run(self, mesh, obstacle="stl: part.stl", lattice="D3Q19", status=0):
        self.write("part.stl", mesh)
        size = [32] * int(lattice[1])
        case = self.write(
            "case.yaml",
            f"family: lbm\nlattice: {lattice}\nsize: {size}\nviscosity: 0.1\n"
            f"obstacles:\n  part: {{{obstacle}}}\n",
        )
        return self.kgen("run", case, "--dry-run", "-o", "out", status=status).stderr

    def test_a_cube_has_4096_cells_in_each_form(self):
        expected = np.zeros([32] * 3, bool)
        expected[8:24, 8:24, 8:24] = True
        for mesh in as_text(CUBE), as_binary(CUBE), as_binary(CUBE, b"solid part\n"):
            self.assertEqual(self.dry_run(mesh), "")
            np.testing.assert_array_equal(np.load(self.folder / "out/solid.npy"), expected)

    def test_a_flat_case_takes_the_middle_of_a_thin_extrusion(self):
        self.assertEqual(self.dry_run(as_text(box([8, 4, 50], [24, 9, 50.1])), lattice="D2Q9"), "")
        solid = np.load(self.folder / "out/solid.npy")
        self.assertEqual((solid.sum(), solid[4:9, 8:24].sum()), (80, 80))

    def test_likely_mistakes_are_named(self):
        for mesh, obstacle, warning in MISTAKES:
            with self.subTest(warning):
                self.assertIn(warning, self.dry_run(as_binary(mesh), obstacle))

    def test_a_file_that_is_cut_short_is_refused(self):
        for mesh in as_text(CUBE), as_binary(CUBE, b"solid"):
            self.assertRegex(self.dry_run(mesh[:-60], status=2), r"(?s)part\.stl.*cut short")


main()

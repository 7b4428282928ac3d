"""Obstacles as a user brings them: the solid cells of a dry run, and its warnings."""

import numpy as np
from meshes import as_binary, as_text, box

from harness import KgenTest, main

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

    def test_a_file_named_like_standard_input_is_a_file(self):
        self.dry_run(as_text(CUBE))
        self.write("-", as_text(box([8, 8, 8], [10, 10, 10])))
        self.kgen("run", "case.yaml", "--dry-run", "--set", "obstacles.part.stl='-'", "-o", "out")
        self.assertEqual(np.load(self.folder / "out/solid.npy").sum(), 8)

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

"""From a case file to a flow: units, obstacles in bundles, initial fields and --dry-run."""

import math
import shutil

import numpy as np
from flows import settings
from meshes import as_text, box

from harness import EXAMPLES, KgenTest, main

# These two compile to the same kernels. A cell is 1/4 m, a step 1/8 s and the density 1024, so that
# converting between them is exact.
CHANNEL = """family: lbm
size: [24, 12]
viscosity: 0.0625
body_force: [0.0001220703125, 0]
boundaries:
  x-: {inlet: ["0.25 * y * (ny - y) / ny^2", 0]}
  x+: {pressure_outlet: {pressure: 0.00390625}}
  y-: wall
  y+: {wall: [0.03125, 0]}
obstacles: {post: {where: "(x - 8)^2 + (y - 5)^2 - 6"}}
initial: {velocity: [x / 1024, 0]}
reference: {area: 5, speed: 0.0625}
probes: {wake: [16, 5]}
forces_every: 8
steps: 24
"""
CHANNEL_SI = """family: lbm
units: si
domain: [6, 3]
cell_size: 0.25
time_step: 0.125
density: 1024
viscosity: 0.03125
body_force: [2, 0]
boundaries:
  x-: {inlet: ["0.5 * y * (ny - y) / ny^2", 0]}
  x+: {pressure_outlet: {pressure: 16}}
  y-: wall
  y+: {wall: [0.0625, 0]}
obstacles: {post: {where: "(x - 2)^2 + (y - 1.25)^2 - 0.375"}}
initial: {velocity: [x / 128, 0]}
reference: {area: 1.25, speed: 0.125}
probes: {wake: [4, 1.25]}
forces_every: 1 s
duration: 3
"""
BOX = "family: lbm\nlattice: D3Q19\nsize: [6, 5, 4]\nviscosity: 0.1\nsteps: 0\n"
NO_TOOLS = {"OCL_ICD_VENDORS": "/nonexistent", "KGEN_CACHE": "cache"}


def brick(size):
    return as_text(box((0, 0, 0), size))


class Units(KgenTest):
    def test_si_gives_the_same_flow_in_its_own_units(self):
        self.write("cells.yaml", CHANNEL)
        self.write("si.yaml", CHANNEL_SI)
        cells, si = (self.kgen_json("run", f"{name}.yaml", "-o", name) for name in ("cells", "si"))
        self.assertEqual((si["steps"], si["time_step"]), (24, 0.125))
        for key in "solid_cells", "mach", "reynolds", "relaxation_time":
            self.assertEqual(si[key], cells[key], key)
        self.assertAlmostEqual(si["forces"]["post"]["cd"], cells["forces"]["post"]["cd"], places=9)
        for name, unit in ("velocity.npy", 2), ("density.npy", 1024):
            expected = np.load(self.folder / "cells" / name) * unit
            np.testing.assert_array_equal(np.load(self.folder / "si" / name), expected)

        # What a run writes starts another, in the same units.
        again = settings("initial={velocity: si/velocity.npy, density: si/density.npy}", "steps=0")
        self.kgen("run", "si.yaml", *again, "-o", "again")
        for name, tolerance in ("velocity.npy", 1e-7), ("density.npy", 3e-4):
            found, expected = (np.load(self.folder / run / name) for run in ("again", "si"))
            np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance)
        message = self.kgen("run", "si.yaml", *again, "-o", "si", status=2).stderr
        self.assertIn("input", message)

    def test_a_channel_starts_with_its_inlets_profile(self):
        self.write("case.yaml", CHANNEL.replace("initial: {velocity: [x / 1024, 0]}\n", ""))
        self.kgen("case.yaml", "--target", "opencl", "-o", ".")
        y = np.arange(12) + 0.5
        for changes, expected in [
            ([], 0.25 * y * (12 - y) / 144),
            (["boundaries.x-.inlet=[y / nx / 10, 0]"], y / 240),
            (["boundaries.x-.inlet=[0.05 + x, 0]"], 0),
            (["initial.velocity=rest"], 0),
        ]:
            with self.subTest(changes):
                self.kgen("run", "case.kgb", *settings("steps=0", *changes), "-o", "out")
                velocity = np.load(self.folder / "out/velocity.npy")
                np.testing.assert_allclose(velocity[:, 20, 0], expected, atol=3e-8)

    def test_the_time_step_follows_the_top_speed(self):
        self.write("si.yaml", CHANNEL_SI.replace("time_step: 0.125\n", ""))
        for changes, seconds in [
            ([], 0.1),
            (["boundaries.y+.wall=[0.25, 0]"], 0.05),
            (["boundaries.x-.inlet=[0.3, 0.4]"], 0.025),
            (["initial.velocity=[0, -1]"], 0.013),
            (["reference.speed=5"], 0.0025),
            (["viscosity=1"], 0.031),
        ]:
            with self.subTest(changes):
                report = self.kgen_json("run", "si.yaml", "--dry-run", *settings(*changes))
                self.assertEqual(
                    (report["time_step"], report["steps"]), (seconds, round(3 / seconds))
                )

    def test_unsafe_numbers_are_warned_of(self):
        self.write("case.yaml", CHANNEL)
        self.assertEqual(self.kgen("run", "case.yaml", "--dry-run").stderr, "")
        self.assertEqual(self.kgen("run", EXAMPLES / "taylor-green.yaml", "--dry-run").stderr, "")
        for changes, words in [
            (["viscosity=1e-3"], "bgk may blow up"),
            (["viscosity=3e-3", "collision=regularized"], "regularized may blow up.*mrt"),
            (["viscosity=1e-4", "collision=cumulant"], "number, or `smagorinsky"),
            (["viscosity=3e-3", "collision=trt"], "at an inlet"),
            (["viscosity=2"], "relaxation time is 6.5"),
            (["boundaries.x-.inlet=[0.3, 0]"], "Mach 0.52"),
            (["storage=f16"], "stalls slow flows"),
            (["bulk_viscosity=0.1"], "no effect"),
            (["obstacles.post.where=1"], "holds no cell"),
        ]:
            with self.subTest(changes):
                result = self.kgen("run", "case.yaml", "--dry-run", *settings(*changes))
                self.assertRegex(result.stderr, f"warning: .*{words}")


class DryRun(KgenTest):
    def test_the_sphere_needs_no_device_and_compiles_nothing(self):
        coarse = settings("cell_size=0.001")
        sphere = EXAMPLES / "sphere-si.yaml"
        report = self.kgen_json("run", sphere, "--dry-run", *coarse, "-o", "out", env=NO_TOOLS)
        self.assertEqual(set(self.snapshot()), {"out/solid.npy", "out/solid.png"})
        solid = np.load(self.folder / "out/solid.npy")
        self.assertEqual((solid.shape, report["size"]), ((100, 100, 200), [200, 100, 100]))
        self.assertEqual(report["solid_cells"], solid.sum())
        self.assertEqual(report["blockage"], solid.any(axis=2).mean())
        self.assertAlmostEqual(solid.sum() / (math.pi * 1000 / 6), 1, delta=0.06)
        np.testing.assert_allclose(np.argwhere(solid).mean(axis=0) + 0.5, [50, 50, 60], atol=0.05)
        self.assertAlmostEqual(report["reynolds"], 100, places=2)
        self.assertAlmostEqual(report["mach"], 0.05 * math.sqrt(3), places=6)
        self.assertEqual(report["memory_bytes"], {"two_grids": 304e6, "in_place": 152e6})

    def test_the_sketch_shows_the_cylinder(self):
        lines = self.kgen("run", EXAMPLES / "cylinder.yaml", "--dry-run").stdout.splitlines()
        self.assertIn("." * 4 + "#" * 5 + "." * 63, lines)
        self.assertIn("blockage 24.4% along x, from a frontal width of 40 cells", lines)

    def solid_bounds(self, what, *changes):
        self.kgen("run", what, "--dry-run", *settings(*changes), "-o", "out")
        cells = np.argwhere(np.load(self.folder / "out/solid.npy"))[:, ::-1]
        return [cells.min(axis=0).tolist(), (cells.max(axis=0) + 1).tolist()], len(cells)

    def test_a_bundle_carries_its_mesh_and_settings_move_it(self):
        self.write("case/brick.stl", brick((1, 2, 3)))
        obstacles = "obstacles: {a: {stl: brick.stl, scale: 2, translate: [8, 8, 8]}}\n"
        self.write("case/box.yaml", BOX.replace("6, 5, 4", "20, 20, 20") + obstacles)
        expected = [[8, 8, 8], [10, 12, 14]], 48
        self.assertEqual(self.solid_bounds("case/box.yaml"), expected)
        self.kgen("case/box.yaml", "--target", "opencl", "-o", ".")
        source = (self.folder / "box.opencl.cl").read_text()
        other = settings("obstacles={b: {where: x - 3}}", "size=[9, 9, 9]", "viscosity=1")
        self.kgen("case/box.yaml", *other, "--target", "opencl", "-o", "other")
        self.assertEqual((self.folder / "other/box.opencl.cl").read_text(), source)

        shutil.rmtree(self.folder / "case")
        self.write("slab.stl", brick((2, 2, 1)))
        for changes, bounds in [
            ([], expected),
            (["obstacles.a.rotate=90"], ([[4, 8, 8], [8, 10, 14]], 48)),
            (["obstacles.a.rotate=[90, 90, 0]"], ([[8, 2, 6], [12, 8, 8]], 48)),
            (["obstacles.a.scale=[-1, 1, 1]"], ([[7, 8, 8], [8, 10, 11]], 6)),
            (["obstacles.a.stl=slab.stl"], ([[8, 8, 8], [12, 12, 10]], 32)),
            (["obstacles.b.where=x + y + z - 2"], ([[0, 0, 0], [10, 12, 14]], 49)),
            (["obstacles={b: {stl: slab.stl}}"], ([[0, 0, 0], [2, 2, 1]], 4)),
        ]:
            with self.subTest(changes):
                self.assertEqual(self.solid_bounds("box.kgb", *changes), bounds)
        message = self.kgen("run", "box.kgb", *settings("body_force=[0, 0, 0]"), status=2).stderr
        self.assertIn("is compiled into box.kgb", message)

    def test_any_angle_turns_a_mesh_anticlockwise(self):
        self.write("brick.stl", brick((30, 9, 1)))
        y, x = np.mgrid[:80, :80] + 0.5 - 40
        for degrees in 17, 131, -100, 590:
            turned = f"obstacles={{a: {{stl: brick.stl, rotate: {degrees}, translate: [40, 40]}}}}"
            self.solid_bounds("lbm", "size=[80, 80]", turned)
            back = (x + 1j * y) * np.exp(-1j * math.radians(degrees))
            inside = (abs(back.real - 15) < 15) & (abs(back.imag - 4.5) < 4.5)
            np.testing.assert_array_equal(np.load(self.folder / "out/solid.npy"), inside)

    def test_settings_rescale_a_bundle_in_si_units(self):
        self.write("si.yaml", CHANNEL_SI)
        self.kgen("si.yaml", "--target", "opencl", "-o", ".")
        for changes in ["cell_size=0.125", "time_step=0.0625"], ["steps=7"], ["duration=10"]:
            spec, bundle = (
                self.kgen_json("run", what, "--dry-run", *settings(*changes))
                for what in ("si.yaml", "si.kgb")
            )
            self.assertEqual(spec, bundle)
        self.assertEqual(bundle["steps"], 80)
        for changes, density in (["density=2"], 2), (["initial.density=1088"], 1088):
            self.kgen(
                "run",
                "si.kgb",
                *settings("steps=0", "boundaries.x+=pressure_outlet", *changes),
                "-o",
                "out",
            )
            self.assertAlmostEqual(np.load(self.folder / "out/density.npy")[0, 0] / density, 1, 6)


class InitialFields(KgenTest):
    def setUp(self):
        super().setUp()
        self.write("case/box.yaml", BOX + "initial: {velocity: start.npy, density: 1 + z / 64}\n")
        self.velocity = np.random.default_rng(1).integers(-60, 60, (4, 5, 6, 3)) / 1024

    def run_from(self, array, *changes, status=0):
        np.save(self.folder / "case/start.npy", array)
        return self.kgen("run", "case/box.yaml", *settings(*changes), "-o", "out", status=status)

    def test_any_layout_gives_the_same_flow(self):
        self.run_from(self.velocity)
        first = self.snapshot()["out/velocity.npy"]
        np.testing.assert_allclose(
            np.load(self.folder / "out/velocity.npy"), self.velocity, atol=3e-8
        )
        density = np.load(self.folder / "out/density.npy")
        np.testing.assert_allclose(density[:, 2, 2], 1 + (np.arange(4) + 0.5) / 64, rtol=2e-7)
        for kind, order in ("<f4", "F"), (">f8", "C"), (">f2", "F"):
            with self.subTest(kind):
                self.run_from(self.velocity.astype(kind, order=order))
                self.assertEqual(self.snapshot()["out/velocity.npy"], first)

    def test_faults_name_the_file_and_the_cell(self):
        holed, fast = self.velocity.copy(), np.zeros((4, 5, 6, 3), ">i2")
        holed[3, 1, 2, 0] = np.nan
        fast[1, 2, 3, 1] = -2
        for array, words in [
            (
                self.velocity.T,
                "has the shape (3, 6, 5, 4), but initial.velocity needs (4, 5, 6, 3)",
            ),
            (self.velocity.astype(complex), "not plain numbers"),
            (holed, "nan at [3, 1, 2]"),
            (fast, "speed 2 at [1, 2, 3]"),
        ]:
            with self.subTest(words):
                message = self.run_from(array, status=2).stderr
                self.assertIn(words, message)
                self.assertIn("case/start.npy", message)
        whole = (self.folder / "case/start.npy").read_bytes()
        for contents, words in (whole[:-1], "ends before"), (b"0 0 0\n", "not a .npy file"):
            self.write("case/start.npy", contents)
            message = self.kgen("run", "case/box.yaml", "--dry-run", status=2).stderr
            self.assertRegex(message, f"^case/box.yaml:6:21: error: .*{words}")


main()

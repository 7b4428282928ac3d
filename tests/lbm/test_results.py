"""What `kgen run` reports of a flow: coefficients, probes, energy, series and pictures."""

import struct
import zlib
from xml.etree import ElementTree

import numpy as np
from flows import FlowTest, table

from harness import main

GREY = (128, 128, 128)
# The channel with cells of 1 mm and steps of 0.01 s, so a cell a step is 0.1 m/s.
IN_SI = """\
family: lbm
units: si
domain: [0.045, 0.026]
cell_size: 0.001
time_step: 0.01
density: 800
collision: trt
viscosity: 5e-6
boundaries:
  x-: {inlet: ["0.02 * y * (ny - y) / ny^2", 0]}
  x+: pressure_outlet
  y-: wall
  y+: wall
obstacles:
  post: {where: "sqrt((x-0.015)^2 + (y-0.0123)^2) - 0.007"}
reference: {area: 0.014, speed: 0.004}
probes: {nose: [0.008, 0.0123], wake: [0.03025, 0.013]}
forces_every: 7 steps
snapshots_every: 0.15
duration: 0.4
"""
PRESSURE_DROP = """\
family: lbm
size: [10, 16]
viscosity: 0.1
boundaries: {y-: pressure_outlet, y+: pressure_outlet}
obstacles: {post: {where: "sqrt((x-5)^2 + (y-8)^2) - 2"}}
reference: {area: 4, speed: 0.02}
steps: 200
"""


def vti_arrays(path):
    head, _, rest = path.read_bytes().partition(b'<AppendedData encoding="raw">')
    image = ElementTree.fromstring(head + b"</VTKFile>")[0]
    data, arrays = rest[rest.index(b"_") + 1 :], {}
    for array in image.iter("DataArray"):
        at = int(array.get("offset"))
        (size,) = struct.unpack_from("<Q", data, at)
        arrays[array.get("Name")] = np.frombuffer(data[at + 8 :][:size], array.get("type").lower())
    return image.attrib, arrays


def cell_colours(path, width):
    """Row 0 is the bottom one. Rows of a picture with a palette are not filtered."""
    data, chunks = path.read_bytes()[8:], {}
    while data:
        size, kind = struct.unpack_from(">I4s", data)
        chunks[kind], data = chunks.get(kind, b"") + data[8 : 8 + size], data[12 + size :]
    columns, rows = struct.unpack_from(">II", chunks[b"IHDR"])
    lines = np.frombuffer(zlib.decompress(chunks[b"IDAT"]), np.uint8).reshape(rows, columns + 1)
    zoom = columns // width
    return np.frombuffer(chunks[b"PLTE"], np.uint8).reshape(-1, 3)[lines[::-zoom, 1::zoom]]


def column(rows, name):
    return np.array([row[name] for row in rows], float)


class Results(FlowTest):
    def load(self, name, folder="out"):
        return np.load(self.folder / folder / f"{name}.npy")

    def test_means_and_coefficients_are_of_the_second_half(self):
        for pairs, steps in ((), [21, 28, 35, 40]), (("average_from=29",), [35, 40]):
            post = self.solve("channel.yaml", *pairs, to="out")["forces"]["post"]
            rows = table(self.folder / "out/forces.csv", "post")[-len(steps) :]
            self.assertEqual(column(rows, "step").tolist(), steps)
            drag, lift = (column(rows, name) / (0.5 * 14 * 0.04**2) for name in ("fx", "fy"))
            np.testing.assert_allclose(
                [post[key] for key in ("cd", "cd_max", "cl", "cl_min", "cl_rms")],
                [drag.mean(), drag.max(), lift.mean(), lift.min(), lift.std()],
                rtol=1e-6,
            )
            np.testing.assert_allclose(post["torque"]["mean"][2], column(rows, "tz").mean(), 1e-6)
            self.assertGreater(post["cd"], 1)
            self.assertIsNone(post["strouhal"])

    def test_drag_and_blockage_follow_a_drop_in_pressure(self):
        self.write("drop.yaml", PRESSURE_DROP)
        for upstream, sign in ("y-", 1), ("y+", -1):
            raised = f"boundaries.{upstream}={{pressure_outlet: {{pressure: 0.002}}}}"
            post = self.solve("drop.yaml", raised)["forces"]["post"]
            self.assertGreater(post["cd"], 1)
            self.assertAlmostEqual(post["cd"], sign * post["mean"][1] / (0.5 * 4 * 0.02**2))
            dry = self.kgen_json("run", "drop.yaml", "--dry-run", "--set", raised)
            self.assertEqual(dry["blockage"], 4 / 10)

    def test_torques_are_about_the_reference_point(self):
        point = np.array([6, 4.4, -6.2])
        origin = self.solve("tunnel.yaml")["forces"]["ball"]
        moved = self.solve("tunnel.yaml", f"reference.point={point.tolist()}", to="out")
        ball = moved["forces"]["ball"]
        for key in "last", "mean":
            expected = origin["torque"][key] - np.cross(point, origin[key])
            np.testing.assert_allclose(ball["torque"][key], expected, 1e-9)
        diameter = (4 * 40 / np.pi) ** 0.5
        np.testing.assert_allclose(ball["cm"], expected / (0.5 * 40 * 0.05**2 * diameter), 1e-9)
        row = table(self.folder / "out/forces.csv", "ball")[-1]
        np.testing.assert_allclose([float(row[f"t{a}"]) for a in "xyz"], ball["torque"]["last"])

        self.write("si.yaml", IN_SI)
        cells = self.solve("channel.yaml", "reference.point=[15, 12.3]")["forces"]["post"]
        si = self.solve("si.yaml", "reference.point=[0.015, 0.0123]")["forces"]["post"]
        self.assertLess(abs(cells["cm"][2]), 0.01 * cells["cd"])
        np.testing.assert_allclose(si["cm"], cells["cm"], atol=1e-4)

    def test_warns_of_a_lift_that_the_samples_cannot_follow(self):
        case = "run", "channel.yaml", *self.cpu, "--set", "converge.tolerance=0"
        self.assertEqual(self.kgen(*case).stderr, "")
        message = self.kgen(*case, "--set", "reference.length=0.5").stderr
        self.assertRegex(message, "lift on post varies.* `2 steps` or fewer")

    def test_strouhal_number_of_a_standing_wave(self):
        """Sound between the walls pushes each of them with a period of 2 ny / cs."""
        wave = "boundaries.y+=wall", "initial.density=1 + 0.001 * cos(pi*y/ny)", "viscosity=0.002"
        case = "size=[160, 32]", "steps=1200", "reference={area: 10, speed: 0.05}", *wave
        found = self.solve("lbm", *case, "forces_every=5")["forces"]["y-"]["strouhal"]
        self.assertAlmostEqual(found / (10 / 0.05 / (64 * 3**0.5)), 1, delta=0.005)
        self.assertIsNone(self.solve("lbm", *case, "forces_every=101")["forces"]["y-"]["strouhal"])

    def test_fields_energy_and_series_agree(self):
        for case, shape in ("channel.yaml", (26, 45)), ("tunnel.yaml", (13, 9, 14)):
            report = self.solve(case, "steps=30", to="out")
            density, velocity, solid = map(self.load, ("density", "velocity", "solid"))
            self.assertEqual((density.shape, velocity.shape), (shape, (*shape, len(shape))))
            self.assertEqual(solid.sum(), report["solid_cells"])
            self.assertFalse(velocity[solid].any())
            np.testing.assert_allclose(self.load("pressure"), (density - 1) / 3, 1e-6)

            rows = table(self.folder / "out/energy.csv")
            self.assertEqual(column(rows, "step").tolist(), [0, 10, 20, 30])
            energy = (density * (velocity.astype(float) ** 2).sum(-1)).sum() / 2
            found = [column(rows, "kinetic_energy")[-1], report["kinetic_energy"]]
            np.testing.assert_allclose(found, energy, 1e-5)

            index = ElementTree.parse(self.folder / "out/fields.pvd").findall(".//DataSet")
            self.assertEqual([entry.get("timestep") for entry in index], ["0", "15", "30"])
            _, arrays = vti_arrays(self.folder / "out" / index[-1].get("file"))
            for name in "density", "pressure", "solid":
                np.testing.assert_array_equal(arrays[name], self.load(name).ravel())
            stored = arrays["velocity"].reshape(*shape, 3)[..., : len(shape)]
            np.testing.assert_array_equal(stored, velocity)

            section = solid if len(shape) == 2 else solid[6]
            for picture in "speed", "vorticity":
                colours = cell_colours(self.folder / f"out/{picture}.png", shape[-1])
                np.testing.assert_array_equal((colours == GREY).all(-1), section)

    def test_vorticity_is_red_where_the_flow_turns_left(self):
        shear = "size=[8, 16]", "steps=0", "initial.velocity=[0.02 * cos(2*pi*y/ny), 0]"
        self.solve("lbm", *shear, to="out")
        red, _, blue = cell_colours(self.folder / "out/vorticity.png", 8)[:, 3].T.astype(int)
        self.assertTrue((red[1:7] > blue[1:7]).all() and (red[9:15] < blue[9:15]).all())

    def test_probes_interpolate_and_reach_a_surface(self):
        start = "initial={density: 1 + (x^2 + x*y) / 1e5, velocity: [x*y / 1e5, 0]}"
        probes = self.solve("channel.yaml", start, "steps=0", to="out")["probes"]
        nose, wake = probes["nose"]["last"], probes["wake"]["last"]
        self.assertAlmostEqual(nose["pressure"], (64 + 8 * 12.3) / 3e5, delta=2e-7)
        self.assertAlmostEqual(wake["velocity"][0], 30.25 * 13 / 1e5, delta=1e-8)
        (row,) = table(self.folder / "out/probes.csv", "nose")
        self.assertAlmostEqual(float(row["pressure"]), nose["pressure"], delta=1e-11)
        buried = self.solve("channel.yaml", "probes={core: [15, 12]}", status=2)
        self.assertEqual(buried["error"]["message"], "probes.core lies inside an obstacle")

    def test_si_outputs_are_the_lattice_ones_in_metres_seconds_and_kilograms(self):
        self.write("si.yaml", IN_SI)
        plain, si = self.solve("channel.yaml", to="out"), self.solve("si.yaml", to="si")
        for name, unit in ("density", 800), ("velocity", 0.1), ("pressure", 8):
            np.testing.assert_allclose(self.load(name, "si") / unit, self.load(name), atol=1e-6)

        def figures(report):
            post, nose = report["forces"]["post"], report["probes"]["nose"]["mean"]
            loads = post["mean"][0], post["torque"]["last"][2], post["cd"]
            return np.array([*loads, nose["pressure"], report["kinetic_energy"], report["time"]])

        np.testing.assert_allclose(
            figures(si) / figures(plain), [8e-3, 8e-6, 1, 8, 8e-6, 0.01], 1e-4
        )
        last = table(self.folder / "si/forces.csv", "post")[-1]
        self.assertEqual((last["step"], last["time"]), ("40", "0.4"))
        self.assertAlmostEqual(float(last["tz"]) / figures(si)[1], 1)
        self.assertEqual(
            vti_arrays(self.folder / "si/fields.vti")[0]["Spacing"], "0.001 " * 2 + "0.001"
        )
        self.assertIn('timestep="0.3"', (self.folder / "si/fields.pvd").read_text())

    def test_stops_once_converged(self):
        case = "lbm", "size=[16, 16]", "converge={tolerance: 1e-4, every: 50}", "forces_every=10"
        report = self.solve(*case, to="out")
        self.assertTrue(report["converged"] and report["steps"] < 2000)
        self.assertEqual(report["average_from"], report["steps"] - 50)
        earlier = self.solve(*case, f"steps={report['steps'] - 50}", to="earlier")
        self.assertFalse(earlier["converged"])
        now, before = self.load("velocity").astype(float), self.load("velocity", "earlier")
        change = np.linalg.norm(now - before) / np.linalg.norm(now)
        self.assertAlmostEqual(report["change"] / change, 1, delta=1e-3)

    def test_fields_may_be_left_out(self):
        self.solve("channel.yaml", "write_fields=false", "snapshots_every=0", to="out")
        self.assertEqual({path.suffix for path in self.files("out")}, {".csv", ".png"})


main()

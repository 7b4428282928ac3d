"""`kgen run` on lbm: its outputs, its bits, and how it stops."""

import csv
import re

import numpy as np

from harness import EXAMPLES, SOURCE, KgenTest, device_names, main

OUTPUTS = {"velocity.npy", "density.npy", "solid.npy", "fields.vti", "speed.png", "forces.csv"}
OUTPUTS |= {"pressure.npy", "vorticity.png", "energy.csv"}
SMALL = "--set", "size=[40, 24]", "--set", "steps=50"
UNSTABLE = "--set", "size=[32, 32]", "--set", "viscosity=3.2e-5", "--set", "steps=100000"


class Run(KgenTest):
    def test_writes_every_output(self):
        report = self.kgen_json("run", "lbm", *SMALL, "--set", "forces_every=20", "-o", "out")
        out = self.folder / "out"
        self.assertEqual({path.name for path in out.iterdir()}, OUTPUTS)
        self.assertEqual((report["steps"], report["solid_cells"]), (50, 0))
        self.assertGreater(report["mlups"], 0)

        velocity = np.load(out / "velocity.npy")
        self.assertEqual((velocity.shape, velocity.dtype), ((24, 40, 2), np.float32))
        self.assertGreater(velocity[-1, 20, 0], 0.05)
        self.assertEqual(np.load(out / "density.npy").shape, (24, 40))
        self.assertEqual(np.load(out / "solid.npy").tolist(), [[False] * 40] * 24)

        with (out / "forces.csv").open() as stream:
            self.assertEqual(stream.readline(), "step,time,name,fx,fy,fz,tx,ty,tz\n")
            rows = list(csv.reader(stream))
        walls = ["x-", "x+", "y-", "y+"]
        self.assertEqual(
            [row[:3] for row in rows], [[s, s, w] for s in ("20", "40", "50") for w in walls]
        )
        on_lid = np.array([row[3:6] for row in rows if row[2] == "y+"], float)
        np.testing.assert_allclose(report["forces"]["y+"]["last"], on_lid[-1], rtol=1e-8)
        np.testing.assert_allclose(report["forces"]["y+"]["mean"], on_lid.mean(0), rtol=1e-8)

    def test_pressure_pushes_each_wall_at_its_middle(self):
        still = "--set", "boundaries.y+=wall", "--set", "initial.density=1.03"
        self.kgen("run", "lbm", *SMALL, *still, "-o", "out")
        with (self.folder / "out/forces.csv").open() as stream:
            loads = [[float(row[k]) for k in ("fx", "fy", "tz")] for row in csv.DictReader(stream)]
        expected = [[-24, 0, 24 * 12], [24, 0, -24 * 12], [0, -40, -40 * 20], [0, 40, 40 * 20]]
        # A corner's link is shared out at its cell's centre, which moves no more than this.
        np.testing.assert_allclose(np.array(loads) / 0.01, expected, rtol=1e-2, atol=1e-3)

    def test_initial_fields_are_formulas_of_the_cell_centre(self):
        fields = "initial={density: 1 + x/1000, velocity: [0.02 * sin(2*pi*y/ny), x/nx/50]}"
        self.kgen("run", "lbm", *SMALL, "--set", "steps=0", "--set", fields, "-o", "out")
        x, y = np.meshgrid(np.arange(40) + 0.5, np.arange(24) + 0.5)
        velocity = np.stack([0.02 * np.sin(2 * np.pi * y / 24), x / 40 / 50], axis=2)
        np.testing.assert_allclose(np.load(self.folder / "out/density.npy"), 1 + x / 1000, 2e-7)
        np.testing.assert_allclose(np.load(self.folder / "out/velocity.npy"), velocity, atol=2e-8)

    def test_every_device_and_depth_writes_the_same_bytes(self):
        self.kgen("run", "lbm", *SMALL, "-o", "out")
        expected = self.snapshot()
        for device in device_names():
            for depth in 0, 4:
                with self.subTest(device=device, depth=depth):
                    forced = "--set", f"schedule.steps_per_sweep={depth}"
                    report = self.kgen_json(
                        "run", "lbm", *SMALL, *forced, "--device", device, "-o", "out"
                    )
                    self.assertEqual(self.snapshot(), expected)
                    if depth:
                        self.assertEqual(report["steps_per_sweep"], depth)

    def test_a_cpu_takes_single_steps(self):
        report = self.kgen_json("run", "lbm", *SMALL, "--device", device_names("cpu")[0])
        self.assertEqual(report["steps_per_sweep"], 1)

    def test_warns_of_a_forced_depth_that_the_device_cannot_take(self):
        forced = "--set", "schedule={steps_per_sweep: 2, group_items: 256}"
        device = "--device", device_names("cpu")[0]
        narrow = {"POCL_MAX_WORK_GROUP_SIZE": "128"}
        result = self.kgen("run", "lbm", *SMALL, *forced, *device, env=narrow)
        self.assertIn("single steps and not 2 a sweep", result.stderr)

    def test_warns_that_sliding_walls_take_the_density_as_1(self):
        water = "--set", "initial.density=1000"
        self.assertIn("averages 1000", self.kgen("run", "lbm", *SMALL, *water).stderr)
        still = "--set", "boundaries.y+=wall"
        self.assertEqual(self.kgen("run", "lbm", *SMALL, *water, *still).stderr, "")
        self.assertEqual(self.kgen("run", "lbm", *SMALL).stderr, "")

    def test_the_bits_of_earlier_releases_hold(self):
        report = self.kgen_json("run", EXAMPLES / "cavity.yaml")
        self.assertEqual(report["digest"], "1a3fc5504ca2ec16")

    def test_a_stored_bundle_still_runs(self):
        stored = SOURCE / "tests/lbm/format-1.kgb"
        report = self.kgen_json("run", stored, "--device", device_names("cpu")[0], "-o", "out")
        self.assertEqual(report["digest"], "3c53a631de4c172e")

    def test_a_blow_up_names_its_step_under_any_schedule_and_keeps_earlier_output(self):
        self.kgen("run", "lbm", *SMALL, "-o", "out")
        before = self.snapshot()
        messages = {
            self.kgen(
                "run", "lbm", *UNSTABLE, "--set", f"schedule.steps_per_sweep={depth}", "-o", "out",
                status=1,
            ).stderr
            for depth in (0, 4)
        }  # fmt: skip
        self.assertEqual(len(messages), 1, messages)
        found = re.search(r"finite at step (\d+)\n.*raise the viscosity", messages.pop())
        self.assertIsNotNone(found)
        self.assertEqual(self.snapshot(), before)

        # One step earlier it is finite, though already meaningless.
        steps = "--set", f"steps={int(found[1]) - 1}"
        self.assertNotIn("finite", self.kgen("run", "lbm", *UNSTABLE, *steps, status=1).stderr)

    def test_a_grid_that_is_too_large_gives_bytes_and_no_rate(self):
        for command in "run", "bench":
            result = self.kgen(command, "lbm", "--set", "size=[1e6, 1e6]", status=1)
            needs = "needs 36000000000016 bytes even in place"
            self.assertRegex(result.stderr, rf"{needs}, but .* has \d+ available")
            self.assertNotIn("MLUPS", result.stdout)

    def test_a_bundle_takes_run_time_keys_only(self):
        self.kgen("lbm", "--target", "opencl", "-o", ".")
        device = "--device", device_names("cpu")[0]
        changes = "--set", "viscosity=0.05", "--set", "boundaries.x-.wall=[0, 0.02]"
        digests = {
            self.kgen_json("run", what, *SMALL, *changes, *device)["digest"]
            for what in ("lbm", "lbm.kgb")
        }
        self.assertEqual(len(digests), 1)
        self.assertIn(
            "collision", self.kgen("run", "lbm.kgb", "--set", "collision=trt", status=2).stderr
        )

    def test_bench_reports_a_checked_rate_and_its_memory(self):
        (result,) = self.kgen_json("bench", "lbm", "--set", "size=[1025, 64]")["results"]
        self.assertEqual(result["case"], "D2Q9 bgk 1025x64 cavity")
        self.assertEqual(result["unit"], "MLUPS")
        self.assertTrue(72 < result["bytes_per_cell"] < 76)


main()

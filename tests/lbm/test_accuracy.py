"""Whole flows on the default device, against published figures and exact solutions."""

import csv

import numpy as np

from harness import EXAMPLES, THOROUGH, KgenTest, main, shared

LID = 0.1


class Accuracy(KgenTest):
    def solve(self, spec, *settings):
        options = [word for setting in settings for word in ("--set", setting)]
        report = self.kgen_json("run", EXAMPLES / spec, "-o", "out", *options)
        self.assertLess(report["mass_drift"], 1e-6)
        return report, np.load(self.folder / "out/velocity.npy").astype(float)

    def distance_from_ghia(self, reynolds, *settings):
        """Ghia, Ghia and Shin 1982, J. Comput. Phys. 48: speeds on the two centre lines."""
        lines = shared("data/lbm/ghia1982_cavity2d.csv").read_text().splitlines()
        rows = csv.DictReader(line for line in lines if not line.startswith("#"))
        points = [row for row in rows if int(row["re"]) == reynolds and row["use"] == "1"]
        self.assertGreater(len(points), 30)

        report, velocity = self.solve("cavity.yaml", *settings)
        size = len(velocity)
        middle = slice(size // 2 - 1, size // 2 + 1)
        places = [0, *(np.arange(size) + 0.5) / size, 1]
        profiles = {
            "u": [0, *velocity[:, middle, 0].mean(axis=1) / LID, 1],
            "v": [0, *velocity[middle, :, 1].mean(axis=0) / LID, 0],
        }
        distance = max(
            abs(np.interp(float(p["coord"]), places, profiles[p["component"]]) - float(p["value"]))
            for p in points
        )
        print(f"Re {reynolds}: {distance:.4f} from Ghia, mass drift {report['mass_drift']:.1e}")
        return distance

    def test_cavity_at_reynolds_100(self):
        self.assertLess(self.distance_from_ghia(100), 0.012)

    def test_cavity_at_reynolds_1000(self):
        size = 256 if THOROUGH else 128
        settings = (
            f"size=[{size}, {size}]",
            f"viscosity={size / 1e4}",
            f"steps={size * 100000 // 256}",
        )
        self.assertLess(self.distance_from_ghia(1000, *settings), 0.02)

    def test_own_lattice_gives_the_straight_profile_and_its_stress(self):
        report, velocity = self.solve("own-lattice.yaml")
        straight = 0.05 * (np.arange(32) + 0.5) / 32
        distance = abs(velocity - np.stack([straight, 0 * straight], 1)[:, None]).max() / 0.05
        print(f"Couette: {distance:.1e} of wall speed, mass drift {report['mass_drift']:.1e}")
        self.assertLess(distance, 1e-4)
        drag = 0.1 * 0.05 / 32 * 16
        self.assertAlmostEqual(report["forces"]["y-"]["last"][0] / drag, 1, delta=1e-3)
        self.assertAlmostEqual(report["forces"]["y+"]["last"][0] / drag, -1, delta=1e-3)

    def test_a_small_cavity_keeps_its_mass_for_long(self):
        for collision in "bgk", "trt":
            settings = "size=[32, 32]", "viscosity=0.032", "steps=100000"
            self.solve("cavity.yaml", *settings, f"collision={collision}")
            density = np.load(self.folder / "out/density.npy").astype(float)
            self.assertAlmostEqual(density.mean(), 1, delta=1e-6)

    def test_a_small_cavity_keeps_its_mass_in_16_bits(self):
        """At the lower viscosity, rounding what the lid returns would leak 3e-3."""
        for viscosity in 0.032, 0.02:
            settings = "size=[32, 32]", f"viscosity={viscosity}", "steps=100000", "storage=f16"
            options = [word for setting in settings for word in ("--set", setting)]
            drift = self.kgen_json("run", EXAMPLES / "cavity.yaml", *options)["mass_drift"]
            print(f"16 bits, viscosity {viscosity}: mass drift {drift:.1e}")
            self.assertLess(abs(drift), 1e-4)


main()

"""The lbm suite passes on sound bundles of every shape, and fails on planted faults."""

import itertools
import json

from harness import SOURCE, THOROUGH, KgenTest, device_names, main
from support import bundles

# D2Q17, with cs^2 = 1/2: the shells at rest, (1,0), (1,1), (2,0) and (2,2).
SHELLS = {(0, 0): "5/16", (1, 0): "7/60", (1, 1): "11/240", (2, 0): "1/120", (2, 2): "1/960"}


def far_lattice():
    weights = {
        velocity: weight
        for (a, b), weight in SHELLS.items()
        for x, y in itertools.product((a, -a), (b, -b))
        for velocity in ((x, y), (y, x))
    }
    velocities = [list(velocity) for velocity in weights]
    return f"lattice={{velocities: {velocities}, weights: [{', '.join(weights.values())}]}}"


SHAPES = {
    "upright channel": ["boundaries={x-: wall, x+: wall}", "schedule.steps_per_sweep=2"],
    "specialised and deepest": [
        "size=[130, 40]",
        "specialize=[size]",
        "collision=trt",
        "viscosity=50",
        "boundaries.y+={wall: [0.2, 0]}",
        "schedule={steps_per_sweep: 16, group_items: 64}",
    ],
    "velocities that cross two cells": ["boundaries={}", far_lattice()],
}

FIRST_CASE = "oracle, the spec's own physics"
# What is wrong, the text before and after, and a case that must notice.
FAULTS = [
    ("a weight", b"rates[5] = 0.33333334f", b"rates[5] = 0.3337f", FIRST_CASE),
    ("a neighbour", b"CX[DIRECTIONS] = {0, 1,", b"CX[DIRECTIONS] = {0, -1,", FIRST_CASE),
    ("a neighbour in a deep sweep", b"(int)lane - CX[i]]", b"(int)lane + CX[i]]", "schedules"),
]


class Verify(KgenTest):
    def test_the_preset_and_its_variants_keep_their_digests_on_every_device(self):
        stored = SOURCE / "tests/lbm/digests-v1.json"
        results = self.kgen_json("verify", "lbm", "--against", stored)["results"]
        self.assertEqual({result["status"] for result in results}, {"pass"})
        found = {(r["bundle"], r["case"], r["device"]): r["digest"] for r in results}
        for bundle, device in itertools.product(
            json.loads(stored.read_text())["bundles"], device_names()
        ):
            for case, digest in bundle["digests"].items():
                self.assertEqual(found[bundle["name"], case, device], digest)

    def test_other_shapes_pass(self):
        """To save compiling, they take turns on the simulators and the CPU."""
        slow = device_names("simulator", "cpu")
        for turn, (shape, settings) in enumerate(SHAPES.items()):
            devices = [
                device
                for device in device_names()
                if THOROUGH or device not in slow or device == slow[turn % len(slow)]
            ]
            with self.subTest(shape):
                options = [word for setting in settings for word in ("--set", setting)]
                options += ["--device", ",".join(devices)]
                results = self.kgen_json("verify", "lbm", *options)["results"]
                self.assertEqual({result["status"] for result in results}, {"pass"})

    def test_planted_faults_are_caught(self):
        device = device_names("cpu")[0]
        self.kgen("lbm", "--set", "schedule.steps_per_sweep=2", "--target", "opencl", "-o", ".")
        for what, old, new, case in FAULTS:
            with self.subTest(what):
                bundles.plant(self.folder / "lbm.kgb", self.folder / "bad.kgb", "opencl", old, new)
                options = ["--device", device] + ["--fail-fast"] * (case == FIRST_CASE)
                report = self.kgen_json("verify", "bad.kgb", *options, status=1)
                (result,) = (r for r in report["results"] if r["case"] == case)
                self.assertEqual(result["status"], "fail")
                self.assertIn("cell (", str(result))


main()

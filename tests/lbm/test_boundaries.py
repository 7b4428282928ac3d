"""Every kind of face on every side, against the oracle and stored digests; and outlets."""

import numpy as np
from boxes import STORED

from harness import SOURCE, THOROUGH, KgenTest, device_names, main

FIXTURES = SOURCE / "tests/lbm/fixtures"

STRIP = """\
family: lbm
lattice: D2Q9
size: [400, 4]
viscosity: 0.01
boundaries: {x-: pressure_outlet, x+: open_outlet}
initial: {density: "1 + 1e-3 * exp(-((x - 200) / 15)^2)"}
steps: 690  # sound goes to the outlet and back
"""


class Boundaries(KgenTest):
    def verify(self, what, devices):
        stored = FIXTURES / "boxes-digests.json"
        report = self.kgen_json("verify", what, "--device", ",".join(devices), "--against", stored)
        results = [r for r in report["results"] if r["device"] in devices]
        self.assertEqual({r["status"] for r in results}, {"pass"})
        self.assertEqual({r["device"] for r in results if "same" in r["checked"]}, set(devices))

    def test_each_box_is_right_and_keeps_its_digests(self):
        """To save compiling, the deep boxes take turns on the simulators."""
        simulators = device_names("simulator")
        slow = [] if THOROUGH else device_names("simulator", "cpu")
        for turn, (name, text) in enumerate(STORED.items()):
            with self.subTest(name):
                devices = [
                    device
                    for device in device_names()
                    if name == "flat"
                    or device not in slow
                    or device == simulators[turn % len(simulators)]
                ]
                self.verify(self.write(f"{name}.yaml", text), devices)

    def test_a_stored_bundle_with_a_mesh_still_runs(self):
        report = self.kgen_json("run", FIXTURES / "tunnel.kgb", "--device", device_names("cpu")[0])
        self.assertEqual((report["solid_cells"], report["digest"]), (244, "871a693a2025db19"))

    def test_a_pulse_leaves_an_open_outlet_and_returns_from_a_pressure_outlet(self):
        strip = self.write("strip.yaml", STRIP)
        returned = {}
        for sign in "-+":
            wave = f"initial.velocity=['{sign}1e-3 / sqrt(3) * exp(-((x - 200) / 15)^2)', 0]"
            self.kgen("run", strip, "--set", wave, "-o", "out")
            returned[sign] = np.abs(np.load(self.folder / "out/density.npy") - 1).max() / 1e-3
        print(f"of a pulse, {returned['+']:.1%} returns; {returned['-']:.1%} at a fixed pressure")
        self.assertGreater(returned["-"], 0.9)
        self.assertLess(returned["+"], 0.05)


main()

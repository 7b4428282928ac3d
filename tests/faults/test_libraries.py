"""Each allocation and driver call of the C libraries fails in turn; library.c judges the outcome.

KGEN_THOROUGH=1 fails every call, not one of each path, and takes every family to every driver.
"""

import subprocess
import sys

import harness

PROGRAM = harness.BUILD / "tests" / "faults" / "faulty_library"
DEVICES = ["sim:sm_90", "sim:gfx942", "opencl"]

# The process forks, so no driver may start threads.
NO_THREADS = {"KGEN_SIM_THREADS": "1", "POCL_DEVICES": "basic"}


class Libraries(harness.KgenTest):
    def find(self, device):
        if device != "opencl":
            return device
        listed = self.kgen_json("devices", env=NO_THREADS)["devices"]
        names = [d["name"] for d in listed if d["description"].startswith(("basic", "cpu-minimal"))]
        return names[0] if names else self.skipTest("PoCL is absent")

    def check(self, bundle, *uses, devices=("sim:sm_90",)):
        for device in DEVICES if harness.THOROUGH else devices:
            for use in uses:
                with self.subTest(use=use, device=device):
                    self.run_use(use, harness.BUILD / "tests" / bundle, self.find(device))

    def run_use(self, use, bundle, device):
        command = [PROGRAM, use, bundle, device, *["every"] * harness.THOROUGH]
        env = harness.environment(NO_THREADS)
        result = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode, 0, result.stderr)
        tried = {kind: int(count) for kind, count, _ in map(str.split, result.stdout.splitlines())}
        self.assertGreater(min(tried.values()), 0)
        print(use, device, tried, file=sys.stderr)

    def test_core_and_vecadd(self):
        self.check("vecadd/vecadd.kgb", "core", devices=DEVICES)

    def test_formulas(self):
        self.check("rpn/small.kgb", "formulas")

    def test_population(self):
        self.check("rpn/population.kgb", "population")

    def test_lbm(self):
        spec = harness.SOURCE / "tests" / "faults" / "tunnel.yaml"
        self.kgen(spec, *([] if harness.THOROUGH else ["--target=sm_75"]), "-o", ".")
        self.check(self.folder / "tunnel.kgb", "lbm", "lbm-ranks")

    def test_htm(self):
        self.check("htm/small.kgb", "htm", "detector")

    def test_sections(self):
        self.check("sections/sections.kgb", "sections")


if __name__ == "__main__":
    harness.main()

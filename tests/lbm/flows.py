"""Small cases that the tests of results, checkpoints and ranks share, to share their kernels."""

import csv
import subprocess
import time
from pathlib import Path

from harness import KgenTest, device_names, environment

# Each has an obstacle across the borders of 2, 3 and 4 slabs, and something of every output.
CHANNEL = """\
family: lbm
size: [45, 26]
collision: trt
viscosity: 0.05
boundaries:
  x-: {inlet: ["0.2 * y * (ny - y) / ny^2", 0]}
  x+: pressure_outlet
  y-: wall
  y+: wall
obstacles:
  post: {where: "sqrt((x-15)^2 + (y-12.3)^2) - 7"}
reference: {area: 14, speed: 0.04}
probes: {nose: [8, 12.3], wake: [30.25, 13]}
converge: {tolerance: 1e-9, every: 12}
forces_every: 7
energy_every: 10
snapshots_every: 15
steps: 40
"""
TUNNEL = """\
family: lbm
lattice: D3Q19
size: [14, 9, 13]
viscosity: 0.05
boundaries:
  x-: {inlet: [0.05, 0, 0.01]}
  x+: pressure_outlet
  y-: wall
  y+: slip
obstacles:
  ball: {where: "sqrt((x-6)^2 + (y-4.4)^2 + (z-6.2)^2) - 3.6"}
reference: {area: 40, speed: 0.05}
probes: {nose: [2.4, 4.4, 6.2]}
converge: {tolerance: 1e-9, every: 12}
forces_every: 7
energy_every: 10
snapshots_every: 15
steps: 40
"""
ENDLESS = "steps=1e9", "converge.tolerance=0", "snapshots_every=0", "forces_every=1000"
OF_THE_MACHINE = {"device", "description", "kind", "simulated", "mlups"}
OF_THE_SCHEDULE = {"schedule", "steps_per_sweep"}


def settings(*pairs):
    return [word for pair in pairs for word in ("--set", pair)]


def physical(report):
    """What no device, schedule, number of ranks or interruption may change."""
    return {key: report[key] for key in report.keys() - OF_THE_MACHINE - OF_THE_SCHEDULE}


def table(path, name=None):
    with path.open() as stream:
        return [row for row in csv.DictReader(stream) if name in (None, row.get("name"))]


class FlowTest(KgenTest):
    maxDiff = None

    def setUp(self):
        super().setUp()
        self.cpu = "--device", device_names("cpu")[0]
        self.write("channel.yaml", CHANNEL)
        self.write("tunnel.yaml", TUNNEL)

    def solve(self, case, *pairs, to=None, state=None, status=0):
        places = [*(("-o", to) if to else ()), *(("--state", state) if state else ())]
        return self.kgen_json("run", case, *self.cpu, *settings(*pairs), *places, status=status)

    def files(self, folder):
        root = self.folder / folder
        return {path.relative_to(root): path.read_bytes() for path in root.rglob("*.*")}

    def assert_same_files(self, one, other):
        ours, theirs = self.files(one), self.files(other)
        self.assertGreater(len(ours), 8)
        self.assertEqual(ours.keys(), theirs.keys())
        self.assertEqual([name for name in ours if ours[name] != theirs[name]], [])

    def assert_no_litter(self):
        self.assertEqual([name for name in self.snapshot() if ".kgen-" in name], [])

    def start(self, command):
        process = subprocess.Popen(
            ["env", "--default-signal=INT", *command],  # a shell's background job ignores it
            cwd=self.folder,
            env=environment({"POCL_MAX_PTHREAD_COUNT": "1"}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.addCleanup(process.communicate)
        self.addCleanup(process.terminate)
        return process

    def wait_for(self, name, process):
        while not Path(self.folder, name).exists():
            self.assertIsNone(process.poll(), "it ended too soon")
            time.sleep(0.01)

"""`mpirun -n N kgen run`: the results of one process, one voice, and no hang."""

import json
import os
import re
import shutil
import signal
import unittest
from pathlib import Path

from flows import ENDLESS, FlowTest, physical, settings

from harness import BUILD, KGEN, main

# Shared memory alone, since looking for networks takes a second. Ranks may outnumber the cores.
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--mca", "pml", "ob1"]
MPIRUN += ["--mca", "btl", "self,vader", "--mca", "odls_base_sigkill_timeout", "0"]
HAS_MPI = shutil.which("mpirun") and (BUILD / "lib/kgen/mpi.so").exists()


@unittest.skipUnless(HAS_MPI, "there is no mpirun, or kgen was built without MPI")
class Ranks(FlowTest):
    def command(self, *arguments):
        return [KGEN, "run", *arguments, *self.cpu, "--json"]

    def finish(self, process, status):
        """One object, and at most one error, however many ranks there are."""
        output, errors = process.communicate(timeout=200)
        self.assertEqual(process.returncode, status, output + errors)
        self.assertEqual(errors.count("error: "), status != 0, errors)
        self.assert_no_litter()
        return json.loads(output)

    def on(self, ranks, *arguments, status=0):
        return self.finish(
            self.start([*MPIRUN, "-n", str(ranks), *self.command(*arguments)]), status
        )

    def compare(self, case, runs, *common):
        expected = physical(self.solve(case, *common, to="one", state="one.state"))
        reports = []
        for k, (ranks, *pairs) in enumerate(runs):
            with self.subTest(ranks=ranks, settings=pairs):
                if pairs:  # or else each rank would build the same kernels, all at once
                    self.solve(case, *common, *pairs, "schedule.slabs=true")
                places = "-o", f"many-{k}", "--state", f"{k}.state"
                reports.append(self.on(ranks, case, *settings(*common, *pairs), *places))
                self.assertEqual(physical(reports[-1]), expected)
                self.assert_same_files("one", f"many-{k}")
                files = self.snapshot()
                self.assertEqual(files[f"{k}.state"], files["one.state"])
        return reports

    def test_two_dimensions(self):
        runs = [1], [2], [3, "schedule.memory=low"], [4, "schedule.steps_per_sweep=3"]
        reports = self.compare("channel.yaml", runs)
        self.assertIn("in_place", reports[2]["schedule"])
        self.assertEqual(reports[3]["steps_per_sweep"], 3)

    def test_three_dimensions(self):
        runs = [2, "schedule.memory=low"], [3, "schedule.steps_per_sweep=2"], [4]
        reports = self.compare("tunnel.yaml", runs)
        self.assertIn("in_place", reports[0]["schedule"])
        self.assertEqual(reports[1]["steps_per_sweep"], 2)

    def test_a_plain_box_in_deep_sweeps(self):
        box = "size=[40, 61]", "steps=30", "boundaries.x-.wall=[0, 0.05]"
        (report,) = self.compare("lbm", [[2, "schedule.steps_per_sweep=4"]], *box)
        self.assertEqual(report["steps_per_sweep"], 4)

    def test_resumes_on_another_number_of_ranks(self):
        whole = self.solve("tunnel.yaml", to="whole")
        places = "-o", "parts", "--state", "state"
        self.on(3, "tunnel.yaml", *settings("steps=31"), *places)
        self.assertEqual(physical(self.on(2, "tunnel.yaml", *places)), physical(whole))
        self.assert_same_files("whole", "parts")

    def test_a_signal_to_one_rank_saves_and_ends_all(self):
        endless = settings(*ENDLESS, "snapshots_every=20")
        command = self.command("channel.yaml", *endless, "-o", "out", "--state", "state")
        process = self.start([*MPIRUN, "-n", "2", *command])
        self.wait_for("out/snapshots/step-000000020.vti", process)
        ranks = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        os.kill(int(ranks[-1]), signal.SIGTERM)
        step = int(re.search(r"at step (\d+)", self.finish(process, 1)["error"]["message"])[1])
        self.assertTrue((self.folder / "state").exists())
        case = "channel.yaml", *ENDLESS, f"steps={step + 3}"
        self.assertEqual(physical(self.solve(*case, state="state")), physical(self.solve(*case)))

    def test_a_rank_that_fails_while_the_others_exchange_halos_ends_them(self):
        self.write("out/snapshots/step-000000015.vti/in-the-way", "")
        self.write("late/forces.csv/in-the-way", "")
        error = self.on(3, "channel.yaml", "-o", "out", status=1)["error"]
        self.assertIn("step-000000015.vti: the output is a file, but", error["message"])
        self.assertIn(
            "forces.csv", self.on(2, "channel.yaml", "-o", "late", status=2)["error"]["file"]
        )

    def test_rank_0_tells_of_another_rank_s_failure(self):
        devices = "--device", f"{self.cpu[1]},opencl:99"
        process = self.start([*MPIRUN, "-n", "2", KGEN, "run", "channel.yaml", "--json", *devices])
        self.assertRegex(self.finish(process, 2)["error"]["message"], "^on rank 1, .*opencl:99")

    def test_a_rank_that_cannot_load_mpi_speaks_for_itself(self):
        module = (BUILD / "lib/kgen/mpi.so").read_bytes()
        self.write("lib/kgen/mpi.so", module.replace(b"libmpi.so", b"libnil.so"))
        (self.folder / "bin").mkdir()
        second = "-n", "1", shutil.copy(KGEN, self.folder / "bin"), "run", "lbm"
        process = self.start([*MPIRUN, "-n", "1", KGEN, "run", "lbm", ":", *second])
        errors = process.communicate(timeout=200)[1]
        self.assertRegex(errors, "error: on rank 1, cannot load MPI: libnil.so.*\nnote: install")
        self.assertEqual(process.returncode, 1)

    def test_a_rank_without_memory_ends_the_others_in_good_order(self):
        """The launcher would end them too, but with the state's lock left behind."""
        (self.folder / "bin").mkdir()
        (self.folder / "lib").symlink_to(BUILD / "lib")
        faulty = shutil.copy(BUILD / "tests/faults/faulty_kgen", self.folder / "bin")
        short = settings("steps=1", "forces_every=1", "energy_every=1")
        case = self.command("channel.yaml", *short, "--state", "state")[1:]

        def launch(call, status):
            (self.folder / "state").unlink(missing_ok=True)
            fault = f"KGEN_FAULT=heap {call}", "KGEN_FAULT_CALLS=calls"
            second = "-n", "1", "env", *fault, faulty, *case
            report = self.finish(
                self.start([*MPIRUN, "-n", "1", KGEN, *case, ":", *second]), status
            )
            self.assertEqual([name for name in self.snapshot() if name.endswith("lock")], [])
            return report

        launch(0, 0)
        last = len((self.folder / "calls").read_text().splitlines())
        messages = [launch(call, 1)["error"]["message"] for call in (last, last - 1)]
        causes = "no host memory for the flow's state", "out of memory"  # the library's, and kgen's
        self.assertEqual(messages, [f"on rank 1, {cause}" for cause in causes])

    def test_a_blow_up_reads_as_in_one_process(self):
        unstable = "viscosity=1e-5", "steps=2000", "forces_every=1000", "converge.tolerance=0"
        alone = self.solve("channel.yaml", *unstable, status=1)
        self.assertEqual(self.on(2, "channel.yaml", *settings(*unstable), status=1), alone)
        step = int(re.search(r"finite at step (\d+)$", alone["error"]["message"])[1])
        deep = settings(*unstable, "schedule.steps_per_sweep=3")
        message = self.on(2, "channel.yaml", *deep, status=1)["error"]["message"]
        first, last = map(int, re.search(r"at step (\d+), or by step (\d+)", message).groups())
        self.assertEqual(last - first, 2)
        self.assertIn(step, range(first, last + 1))

    def test_other_families_refuse(self):
        error = self.on(2, "vecadd", status=2)["error"]
        self.assertIn("runs in one process, but 2 ranks", error["message"])


main()

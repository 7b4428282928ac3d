"""`kgen run --state` on lbm: a run in parts is a run in one piece."""

import re
import shutil
import signal

from flows import ENDLESS, FlowTest, physical, settings

from harness import KGEN, SOURCE, device_names, main

UNSTABLE = "size=[32, 32]", "viscosity=3.2e-5", "checkpoint_every=20"


class Checkpoints(FlowTest):
    def test_a_run_in_parts_under_other_schedules_is_the_unbroken_run(self):
        for case in "channel.yaml", "tunnel.yaml":
            with self.subTest(case):
                whole = self.solve(case, to=f"whole-{case}", state=f"whole-{case}.state")
                places = {"to": f"parts-{case}", "state": f"{case}.state"}
                self.solve(case, "steps=0", **places)
                self.solve(case, "steps=15", **places)
                self.solve(case, "steps=38", "schedule.memory=low", **places)
                for _ in range(2):
                    self.assertEqual(physical(self.solve(case, **places)), physical(whole))
                    self.assert_same_files(f"whole-{case}", f"parts-{case}")
                files = self.snapshot()
                self.assertEqual(files[f"{case}.state"], files[f"whole-{case}.state"])
        self.assert_no_litter()

    def test_a_state_moves_between_devices(self):
        case = "run", "lbm", *settings("size=[20, 12]")
        for k, device in enumerate(device_names()):
            steps = settings(f"steps={5 * k + 5}")
            report = self.kgen_json(*case, *steps, "--device", device, "--state", "state")
        self.assertEqual(physical(report), physical(self.kgen_json(*case, *steps, *self.cpu)))

    def test_a_converged_run_stays_where_it_stopped(self):
        case = "lbm", "size=[16, 16]", "converge={tolerance: 1e-4, every: 50}"
        whole = self.solve(*case)
        self.solve(*case, f"steps={whole['steps'] - 20}", state="state")
        for _ in range(2):
            self.assertEqual(physical(self.solve(*case, state="state")), physical(whole))

    def test_a_stored_state_still_resumes(self):
        shutil.copy(SOURCE / "tests/lbm/state-1.kgs", self.folder / "state")
        case = "channel.yaml", "size=[32, 20]", "initial.velocity=rest"
        self.assertIn(
            "at step 17", self.solve(*case, "steps=1", state="state", status=2)["error"]["message"]
        )
        self.assertEqual(physical(self.solve(*case, state="state")), physical(self.solve(*case)))

    def test_resuming_needs_no_initial_file(self):
        self.solve("channel.yaml", "steps=3", to="start")
        case = "channel.yaml", "initial.velocity=start/velocity.npy"
        whole = self.solve(*case)
        self.solve(*case, "steps=9", state="state")
        shutil.rmtree(self.folder / "start")
        self.assertEqual(physical(self.solve(*case, state="state")), physical(whole))
        error = self.solve(*case, state="new", status=2)["error"]
        self.assertEqual(error["file"], "start/velocity.npy")

    def test_a_signal_saves_the_state(self):
        for number in signal.SIGINT, signal.SIGTERM:
            # A snapshot shows that it is stepping, and so only the signal can have saved.
            endless = settings(*ENDLESS, "snapshots_every=50")
            places = "-o", number.name, "--state", f"{number.name}.state"
            process = self.start([KGEN, "run", "channel.yaml", *self.cpu, *endless, *places])
            self.wait_for(f"{number.name}/snapshots/step-000000050.vti", process)
            process.send_signal(number)
            found = re.search(r"signal at step (\d+) of", process.communicate()[1])
            self.assertEqual(process.returncode, 1)
            self.assertTrue((self.folder / places[-1]).exists())
            self.assert_no_litter()
            case = "channel.yaml", *ENDLESS, f"steps={int(found[1]) + 9}"
            self.assertEqual(
                physical(self.solve(*case, state=places[-1])), physical(self.solve(*case))
            )

    def test_the_clock_saves_the_state(self):
        endless = settings(*ENDLESS, "checkpoint_seconds=0.05")
        self.wait_for(
            "state",
            self.start([KGEN, "run", "channel.yaml", *self.cpu, *endless, "--state", "state"]),
        )

    def test_a_blow_up_keeps_the_last_good_state(self):
        failure = self.solve("lbm", *UNSTABLE, state="state", status=1)["error"]
        self.assertIn("raise the viscosity", failure["remedy"])
        good = (int(re.search(r"step (\d+)", failure["message"])[1]) - 1) // 20 * 20
        late = self.solve("lbm", *UNSTABLE, "steps=0", state="state", status=2)["error"]
        self.assertIn(f"at step {good},", late["message"])
        self.solve("lbm", *UNSTABLE, f"steps={good}", state="state")

    def test_another_case_is_refused_by_name(self):
        self.solve("channel.yaml", "initial.velocity=rest", "steps=5", state="state")
        before = self.snapshot()
        for change, message in {
            "viscosity=0.06": "viscosity is 0.05 there, but 0.06 here",
            "size=[45, 27]": "size is [45, 26] there, but [45, 27] here",
            "boundaries.y+={wall: [0.01, 0]}": "boundaries.y+.wall is [0, 0] there",
            "boundaries.x-={inlet: [0.02, 0]}": "boundaries.x-.inlet[0] is",
            "obstacles={post: {where: y - 2}}": "obstacles.post is sqrt",
            "probes={}": "the number of probes is 2 there, but 0 here",
        }.items():
            error = self.solve(
                "channel.yaml", "initial.velocity=rest", change, state="state", status=2
            )["error"]
            self.assertIn(message, error["message"])
        error = self.solve("tunnel.yaml", state="state", status=2)["error"]
        self.assertIn("lattice is D2Q9 there, but D3Q19 here", error["message"])
        self.assertEqual(self.snapshot(), before)

    def test_a_damaged_state_is_refused_and_left(self):
        self.solve("channel.yaml", "steps=5", state="state")
        good = (self.folder / "state").read_bytes()
        flipped = good[:-99] + bytes([good[-99] ^ 1]) + good[-98:]
        for damaged in flipped, good[:-16], good[:900]:
            self.write("state", damaged)
            error = self.solve("channel.yaml", state="state", status=2)["error"]
            self.assertRegex(error["message"], "damaged|cut short")
            self.assertEqual((self.folder / "state").read_bytes(), damaged)


main()

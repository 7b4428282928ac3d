"""What the commands do when a family's code, or the driver under it, misbehaves."""

import contextlib
import enum
import json
import os
import pty
import signal
import subprocess
from unittest import mock
from xml.etree import ElementTree

import harness
from support.vecadd import BUNDLE

UNRULY = harness.BUILD / "tests" / "cli" / "unruly_kgen"
Habit = enum.IntEnum(
    "Habit", "CHATTERS CRASHES EXITS HANGS FAILS SKIPS UNJUDGED DIFFERS DAWDLES", start=0
)
EARLIER = {"out": b"earlier"}


def with_habit(habit):
    return [BUNDLE, "--set", f"seed={habit.value}"]


class UnrulyTest(harness.KgenTest):
    def setUp(self):
        super().setUp()
        self.devices = harness.device_names()
        self.enterContext(mock.patch("harness.KGEN", UNRULY))
        simulators = harness.BUILD / "lib" / "kgen" / "simulators"
        self.enterContext(mock.patch.dict(os.environ, KGEN_SIMULATORS=str(simulators)))

    def start(self, habit, *arguments, **streams):
        command = [UNRULY, *arguments, *with_habit(habit)]
        process = subprocess.Popen(command, cwd=self.folder, env=harness.environment(), **streams)
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process


class Run(UnrulyTest):
    def setUp(self):
        super().setUp()
        self.write("out", EARLIER["out"])

    def test_chatter_stays_out_of_the_json(self):
        result = self.kgen("run", *with_habit(Habit.CHATTERS), "-o", "out", "--json")
        self.assertIn("digest", json.loads(result.stdout))
        self.assertEqual(result.stderr, "chatter\n")
        self.assertEqual(self.snapshot(), {"out": b"later"})

    def test_failure_leaves_earlier_output(self):
        self.kgen("run", *with_habit(Habit.FAILS), "-o", "out", status=1)
        self.assertEqual(self.snapshot(), EARLIER)

    def test_crash_leaves_earlier_output(self):
        self.kgen("run", *with_habit(Habit.CRASHES), "-o", "out", status=-signal.SIGABRT)
        self.assertEqual(self.snapshot(), EARLIER)

    def test_signal_leaves_earlier_output(self):
        # A shell starts background jobs with SIGINT ignored, and kgen would respect that.
        self.addCleanup(signal.signal, signal.SIGINT, signal.getsignal(signal.SIGINT))
        signal.signal(signal.SIGINT, signal.default_int_handler)
        for number in signal.SIGINT, signal.SIGTERM:
            with self.subTest(number.name):
                process = self.start(Habit.HANGS, "run", "-o", "out", stdout=subprocess.PIPE)
                self.assertEqual(process.stdout.readline(), b"chatter\n")
                self.assertEqual(len(self.snapshot()), 2)
                process.send_signal(number)
                self.assertEqual(process.wait(60), -number)
                self.assertEqual(self.snapshot(), EARLIER)

    def test_progress_shows_on_a_terminal_and_is_erased(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        process = self.start(
            Habit.DAWDLES, "run", "-o", "out", stdout=subprocess.PIPE, stderr=terminal
        )
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):  # how Linux says that the other end has closed
            while piece := os.read(screen, 4096):
                shown += piece
        self.assertEqual(process.wait(), 0)
        self.assertRegex(shown, rb"^(\r\x1b\[Kdawdling: \d+%, \d+ s left)+\r\x1b\[K$")

    def test_progress_stays_out_of_a_log(self):
        self.assertEqual(self.kgen("run", *with_habit(Habit.DAWDLES), "-o", "out").stderr, "")


class Verify(UnrulyTest):
    def verify(self, habit, *more, devices=1, status=0, env=None):
        """The results of the unruly case. Its neighbours must pass, whatever it does."""
        if len(self.devices) < devices:
            self.skipTest(f"fewer than {devices} devices were found")
        named = ",".join(self.devices[:devices])
        report = self.kgen_json(
            "verify", *with_habit(habit), "--device", named, *more, status=status, env=env
        )
        steady = [r["status"] for r in report["results"] if r["case"] in ("before", "after")]
        self.assertEqual(steady, ["pass"] * 2 * devices)
        return [r for r in report["results"] if r["case"] == "unruly"]

    def test_one_case_cannot_spoil_the_others(self):
        for habit, status, outcome, message in [
            (Habit.CRASHES, 1, "fail", "crashed (Aborted)"),
            (Habit.EXITS, 1, "fail", "crashed (exit status 0)"),
            (Habit.FAILS, 1, "fail", "a <fault>"),
            (Habit.SKIPS, 0, "skip", "not today"),
            (Habit.UNJUDGED, 0, "skip", "no judge and no other digest"),
        ]:
            with self.subTest(habit.name):
                (result,) = self.verify(habit, status=status)
                self.assertEqual(result["status"], outcome)
                self.assertIn(message, result["message"])

    def test_a_hang_fails(self):
        self.devices = harness.device_names("simulator")  # the others may be slow to start
        (result,) = self.verify(Habit.HANGS, status=1, env={"KGEN_CASE_SECONDS": "4"})
        self.assertIn("did not answer within 4 s", result["message"])

    def test_no_worker_outlives_the_command(self):
        arguments = "verify", "--device", self.devices[0], "--junit", "report.xml"
        process = self.start(Habit.HANGS, *arguments, stderr=subprocess.PIPE)
        self.assertEqual(process.stderr.readline(), b"chatter\n")
        process.terminate()
        process.communicate(timeout=60)  # returns once the worker has closed the pipe too
        self.assertEqual((process.returncode, self.snapshot()), (-signal.SIGTERM, {}))

    def test_a_second_device_can_stand_in_for_a_judge(self):
        for result in self.verify(Habit.UNJUDGED, devices=2):
            self.assertEqual((result["status"], result["checked"]), ("pass", ["same"]))

    def test_a_device_named_twice_is_not_compared_with_itself(self):
        (result,) = self.verify(Habit.CHATTERS, "--device", self.devices[0])
        self.assertEqual(result["checked"], ["right"])

    def test_devices_that_differ_both_fail(self):
        first, second = self.verify(Habit.DIFFERS, devices=2, status=1)
        for one, other in (first, second), (second, first):
            self.assertEqual(one["status"], "fail")
            self.assertIn(f"{other['device']} has {other['digest']}", one["message"])

    def test_saved_digests_say_which_device_is_at_fault(self):
        self.verify(Habit.DIFFERS, "--save", "first.json")
        results = self.verify(Habit.DIFFERS, "--against", "first.json", devices=2, status=1)
        self.assertEqual([r["status"] for r in results], ["pass", "fail"])

    def test_failure_writes_junit_but_saves_no_digests(self):
        self.write("saved.json", "earlier")
        self.verify(Habit.FAILS, "--junit", "report.xml", "--save", "saved.json", status=1)
        self.assertEqual(self.snapshot()["saved.json"], b"earlier")
        root = ElementTree.parse(self.folder / "report.xml").getroot()
        self.assertEqual((root.get("tests"), root.get("failures")), ("4", "1"))
        failure = root.find("testsuite/testcase[@name='unruly']/failure")
        self.assertEqual(failure.get("message"), 'a <fault> & "more"')

    def test_junit_shows_a_skip(self):
        self.verify(Habit.SKIPS, "--junit", "report.xml")
        suite = ElementTree.parse(self.folder / "report.xml").find("testsuite")
        self.assertEqual(suite.get("name"), f"vecadd.{self.devices[0]}")
        self.assertEqual(suite.get("skipped"), "1")
        self.assertEqual(suite.find("testcase/skipped").get("message"), "not today")


if __name__ == "__main__":
    harness.main()

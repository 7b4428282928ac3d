"""Each kind of command meets a lack of memory, a failing driver, a full disk and SIGKILL.

A fault strikes one call of a copy of kgen; see command.c. A few calls of each command are drawn.
KGEN_THOROUGH=1 takes one for each chain of callers, and at least 100.
"""

import json
import random
import shutil
import signal
import subprocess
import sys

import harness

PROGRAM = harness.BUILD / "tests" / "faults" / "faulty_kgen"
TESTS = harness.SOURCE / "tests"
INPUTS = [
    *(harness.EXAMPLES / name for name in ("formulas.yaml", "formulas.csv", "sentences.conllu")),
    harness.EXAMPLES / "own-lattice.yaml",
    TESTS / "rpn" / "population.yaml",
    TESTS / "htm" / "fixtures" / "small.yaml",
]
TEXTS = {
    "flow.yaml": "family: lbm\nsize: [8, 6]\nviscosity: 0.1\nschedule: {steps_per_sweep: 1}\n"
    "obstacles: {post: {where: (x - 4)^2 + (y - 3)^2 - 1}}\nprobes: {here: [1, 1]}\n"
    "snapshots_every: 2\n",
    "twice.cl": "__kernel void twice(__global int *x) { x[get_global_id(0)] *= 2; }\n",
    "twice.yaml": "family: kernel\nsource: twice.cl\nchecks:\n"
    "  - {kernel: twice, global: [2], local: [2], args: {x: {values: [1, 2], expect: [2, 4]}}}\n",
    "early/a.csv": "timestamp,value\n2024-01-01 00:00,1\n",
    "early/b.csv": "timestamp,value\n2024-01-01 00:00,2\n",
    "late/a.csv": "timestamp,value\n2024-01-01 01:00,3\n",
    "late/b.csv": "timestamp,value\n2024-01-01 01:00,4\n",
    "programs.txt": "a * 2.5\nrpn: a sin\n",
    "table.csv": "a,b\n1,2\n3,4\n",
    # Longer than the buffer of a stream, so that memory grows while it is read and written.
    "long.conllu": "".join(
        f"1\t{'w' * 60}{i}\t_\t_\t_\t_\t2\tx\t_\t_\n2\tv\t_\t_\t_\t_\t0\troot\t_\t_\n\n"
        for i in range(150)
    ),
}
SIM = "--device sim:sm_90"
TUNNEL = TESTS / "faults" / "tunnel.yaml"

# What the message must say, and how many calls are drawn.
KINDS = {
    "heap": ("memory", 3),
    "driver": ("(CUDA|HIP) error 999|OpenCL error -33|has no device", 1),
    "disk": ("No space left", 2),
    "kill": (None, 2),
}
TIMINGS = ("mlups", "seconds", "per_second")


def without_timings(report):
    return {key: value for key, value in report.items() if not key.endswith(TIMINGS)}


def differences(files, others):
    return {name for name in files.keys() | others.keys() if files.get(name) != others.get(name)}


class Faults(harness.KgenTest):
    def setUp(self):
        super().setUp()
        for path in INPUTS:
            shutil.copy(path, self.folder)
        for name, text in TEXTS.items():
            self.write(name, text)
        self.env = {
            "KGEN_CC": str(harness.KGEN.with_name("kgen-cc")),
            "KGEN_SIMULATORS": str(harness.BUILD / "lib" / "kgen" / "simulators"),
            "KGEN_SIM_THREADS": "1",
        }
        self.closes_early = False

    def attempt(self, command, **env):
        return subprocess.run(
            [PROGRAM, "--json", *command.split()],
            cwd=self.folder,
            env=harness.environment({**self.env, **env}),
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )

    def restore(self):
        now = self.snapshot()
        for name in differences(now, self.before):
            (self.folder / name).unlink(missing_ok=True)
            if name in self.before:
                self.write(name, self.before[name])

    def draw(self, command, kind):
        """The numbers and names of some calls."""
        self.restore()
        log = self.folder / "calls"
        self.attempt(command, KGEN_FAULT=f"{kind} 0", KGEN_FAULT_CALLS=str(log))
        lines = [line.split() for line in log.read_text().splitlines()]
        random.Random(f"{self.id()} {kind}").shuffle(lines)
        lines.sort(key=lambda line: line[2] == "0")
        calls = list(dict(line[:2] for line in lines).items())
        paths = sum(line[2] != "0" for line in lines)
        drawn = calls[: max(paths, 100) if harness.THOROUGH else KINDS[kind][1]]
        print(f"{kind}: {len(drawn)} of {len(calls)} calls, on {paths} paths", file=sys.stderr)
        self.assertTrue(drawn)
        return drawn

    def strikes(self, command, kind):
        """Runs the command with each fault that is drawn, from the same files each time."""
        for number, call in self.draw(command, kind):
            self.restore()
            yield f"{kind} {number}", call, self.attempt(command, KGEN_FAULT=f"{kind} {number}")

    def check(self, command, kinds, earlier=None):
        """`earlier` is another command, which leaves other files under the same names."""
        if earlier:
            self.kgen(*earlier.split())
        self.before = self.snapshot()
        result = self.attempt(command)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.report, self.after = without_timings(json.loads(result.stdout)), self.snapshot()
        for kind in kinds.split():
            for fault, call, result in self.strikes(command, kind):
                with self.subTest(fault, call=call):
                    self.judge(result, kind, call)

    def judge(self, result, kind, call):
        files = self.snapshot()
        if result.returncode == 0 and kind != "kill":
            if "Cannot allocate memory" not in result.stdout:  # inspect says what it left out
                self.assertEqual(without_timings(json.loads(result.stdout)), self.report)
            self.assertEqual(differences(files, self.after), set())
            return
        if kind == "kill":
            self.assertEqual(result.returncode, -signal.SIGKILL, result.stderr)
        else:
            self.assertIn(result.returncode, (1, 2), result.stderr)
            self.assertRegex(result.stderr + result.stdout, KINDS[kind][0])
            if result.stdout:  # memory may run out before --json has been read
                self.assertIn("error", json.loads(result.stdout))
        may_litter = kind == "kill" and (self.closes_early or call in ("linkat", "close", "rename"))
        for name in differences(files, self.before) & differences(files, self.after):
            is_lock = kind == "kill" and name.endswith(".kgen-lock")
            is_litter = is_lock or (may_litter and name.endswith(".tmp"))
            tells_of_fault = files.get(name, b"").endswith(b"</testsuites>\n")
            self.assertTrue(is_litter or tells_of_fault, f"{name} is neither the old nor the new")


class Generating(Faults):
    def test_files(self):
        command = "vecadd --target opencl -o out --depfile out/d"
        self.check(command, "heap disk kill", f"{command} --set seed=2")

    def test_compiling(self):
        self.check("twice.yaml --target gfx942 -o out", "heap")

    def test_rpn(self):
        self.check(f"population.yaml {TESTS}/rpn/small.yaml --target opencl -o out", "heap")

    def test_lbm(self):
        self.check(f"{TUNNEL} own-lattice.yaml --target opencl -o out", "heap")

    def test_htm_and_sections(self):
        self.check("small.yaml sections --target opencl -o out", "heap")

    def test_a_page(self):
        self.write("keys.md", "earlier")
        self.check("keys -o keys.md", "heap disk kill")

    def test_inspecting(self):
        self.check("inspect vecadd --target gfx942", "heap")


class Running(Faults):
    def check_twice(self, command, earlier, later):
        self.check(command.format(later), " ".join(KINDS), command.format(earlier))

    def test_verify(self):
        outputs = "--junit report.xml --save digests.json"
        self.check_twice(f"verify twice.yaml {SIM} {outputs} --set name={{}}", "a", "b")

    def test_vecadd(self):
        self.check_twice("run vecadd --device sim:gfx942 --set count={} -o sum.npy", 8, 9)

    def test_opencl(self):
        self.closes_early = True
        self.check(f"run twice.yaml --device {harness.device_names('cpu')[0]} -o out", "driver")

    def test_kernel(self):
        self.closes_early = True
        self.write("out/x.npy", "earlier")
        self.check(f"run twice.yaml {SIM} -o out", "heap disk kill")

    def test_formulas(self):
        self.write("results.csv", "earlier")
        self.check(f"run formulas.yaml formulas.csv {SIM} -o results.csv", " ".join(KINDS))

    def test_programs(self):
        scoring = "--programs programs.txt --fit {} -o losses.csv"
        self.check_twice(f"run population.yaml table.csv {SIM} {scoring}", "a", "b")

    def test_lbm(self):
        self.check_twice(f"run flow.yaml {SIM} --set steps={{}} -o out --state state", 1, 2)

    def test_htm(self):
        self.closes_early = True
        command = f"run small.yaml {{}} {SIM} -o out --state state --plot plot.png"
        self.check_twice(command, "early", "late")

    def test_no_allocation_crashes_the_listing_of_a_folder(self):
        """The folder has no table, so the listing is the last thing that is done."""
        self.write("empty/inner/notes.txt", "")
        command = f"run small.yaml empty {SIM} -o out"
        self.attempt(command, KGEN_FAULT="heap 0", KGEN_FAULT_CALLS="calls")
        last = len((self.folder / "calls").read_text().splitlines())
        for number in range(last - 40, last):
            result = self.attempt(command, KGEN_FAULT=f"heap {number}")
            self.assertIn(result.returncode, (1, 2), number)

    def test_sections(self):
        command = f"run sections {{}}.conllu {SIM} -o counts.tsv --state state"
        self.check_twice(command, "sentences", "long")

    def test_a_run_without_memory_removes_its_lock(self):
        """The last allocations are those of saving, and of the report."""
        command = f"run sections sentences.conllu {SIM} --state state"
        self.attempt(command)  # fills the cache
        self.attempt(command, KGEN_FAULT="heap 0", KGEN_FAULT_CALLS="calls")
        last = len((self.folder / "calls").read_text().splitlines())
        errors = ""
        for number in range(last - 60, last, 3):
            errors += self.attempt(command, KGEN_FAULT=f"heap {number}").stderr
            self.assertFalse((self.folder / "state.kgen-lock").exists(), number)
        self.assertIn("error: out of memory\n", errors)

    def test_a_failed_count_can_be_repeated(self):
        command = f"run sections sentences.conllu {SIM} -o counts.tsv --state state"
        self.before = self.snapshot()
        self.attempt(command)  # fills the cache
        self.restore()
        self.attempt(command, KGEN_FAULT="disk 0", KGEN_FAULT_CALLS=str(self.folder / "calls"))
        calls = (self.folder / "calls").read_text().splitlines()
        self.restore()
        renames = [line.split()[0] for line in calls if "rename" in line]
        self.assertEqual(self.attempt(command, KGEN_FAULT=f"disk {renames[-1]}").returncode, 1)
        self.assertNotIn("state", self.snapshot())

    def test_a_file_system_without_unnamed_files(self):
        self.closes_early = True
        self.env["KGEN_FAULT_NO_TMPFILE"] = "1"
        command = f"run flow.yaml {SIM} --set steps={{}} -o out --state state"
        self.check(command.format(2), "disk kill", command.format(1))

    def test_an_opencl_device_that_cannot_be_used_is_unfit(self):
        name = harness.device_names("cpu")[0]
        for query, reason in ("0x1026", "big-endian"), ("0x1027", "not available"):
            listed = json.loads(self.attempt("devices", KGEN_FAULT_DEVICE_LACKS=query).stdout)
            (device,) = (device for device in listed["devices"] if device["name"] == name)
            self.assertIn(reason, device["unfit"])


class Keeping(Faults):
    """What kgen keeps for itself is whole or absent."""

    def test_the_cache(self):
        self.env["KGEN_CACHE"] = "cache"
        command = f"run twice.yaml {SIM}"
        self.before = self.snapshot()
        report, after = self.attempt(command).stdout, self.snapshot()
        for kind in "disk", "kill":
            for fault, _, result in self.strikes(command, kind):
                files = {n: c for n, c in self.snapshot().items() if not n.endswith(".tmp")}
                self.assertLessEqual(files.items(), after.items(), fault)
                self.assertEqual(result.stdout, report if kind == "disk" else "", fault)

    def test_a_tuning_record(self):
        if not harness.THOROUGH:
            self.skipTest("it tunes a dozen times; KGEN_THOROUGH=1 asks for that")
        self.env["KGEN_TUNING"] = "tuning"
        command = f"tune vecadd --device {harness.device_names('cpu')[0]} --set count=1000"
        self.assertEqual(self.attempt(command).returncode, 0)
        self.before = self.snapshot()
        for kind in "disk", "kill":
            for fault, _, result in self.strikes(command, kind):
                self.assertNotEqual(result.returncode, 0, fault)
                self.assertLessEqual(self.before.items(), self.snapshot().items(), fault)


if __name__ == "__main__":
    harness.main()

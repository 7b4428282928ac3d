"""The OpenCL kernels under Oclgrind, which reports races, stray accesses and misuse of the API."""

import unittest
from pathlib import Path

from harness import EXAMPLES, KgenTest, device_names, main
from lbm import boxes
from support import bundles

DRIVER = Path("/usr/lib/oclgrind/liboclgrind-rt-icd.so")


def settings(*texts):
    return [word for text in texts for word in ("--set", text)]


DEEP = "schedule={steps_per_sweep: 4, group_items: 64, rows_per_group: 14}"
CAVITY = settings("size=[120, 14]", "steps=5", DEEP)
RUNS = [["vecadd", *settings("count=10001")], ["lbm", *CAVITY]]
RUNS += [["sections", *[EXAMPLES / "sentences.conllu"] * 12, *settings("batch_words=60")]]


@unittest.skipUnless(DRIVER.exists(), "Oclgrind is not installed")
class Oclgrind(KgenTest):
    def checked(self, *arguments):
        """Runs kgen with Oclgrind as its device, and returns its report and the complaints."""
        log = self.write("oclgrind.log", "")
        # Its check for uninitialised values is off: a write at an offset makes that lose data.
        env = {
            "OCL_ICD_VENDORS": str(self.write("drivers/oclgrind.icd", f"{DRIVER}\n").parent),
            "OCL_ICD_FILENAMES": None,
            "OCLGRIND_DATA_RACES": "1",
            "OCLGRIND_CHECK_API": "1",
            "OCLGRIND_MAX_ERRORS": "3",
            "OCLGRIND_LOG": str(log),
        }
        result = self.kgen(*arguments, "--device", "opencl", env=env)
        self.assertIn("Oclgrind", result.stdout)
        return result.stdout, log.read_text() + result.stderr

    def test_runs_are_clean_and_give_the_same_bits(self):
        for arguments in RUNS:
            with self.subTest(arguments[0]):
                report, complaints = self.checked("run", *arguments)
                self.assertEqual(complaints, "")
                elsewhere = self.kgen_json("run", *arguments, "--device", device_names("cpu")[0])
                self.assertIn(elsewhere["digest"], report)

    def test_the_stack_machine_and_compiled_programs_are_clean(self):
        _, complaints = self.checked("verify", Path(__file__).parents[1] / "rpn" / "small.yaml")
        self.assertEqual(complaints, "")

    def test_every_htm_schedule_is_clean(self):
        tiny = Path(__file__).parents[1] / "htm" / "fixtures" / "tiny.yaml"
        self.assertEqual(self.checked("verify", tiny, *settings("schedule.group_items=32"))[1], "")

    def test_every_lbm_kernel_and_schedule_is_clean(self):
        small = settings(
            "size=[9, 4]", "specialize=[size]", "schedule={steps_per_sweep: 2, group_items: 64}"
        )
        self.assertEqual(self.checked("verify", "lbm", *small)[1], "")

    def test_lbm_in_three_dimensions_with_every_kind_of_face_is_clean(self):
        small = settings("size=[6, 5, 3]", "specialize=[size]", "schedule.tile=[8, 4]")
        box = self.write("box.yaml", boxes.STORED["turn-0"])
        self.assertEqual(self.checked("verify", box, *small)[1], "")

    def test_a_missing_barrier_is_reported(self):
        self.kgen("lbm", *CAVITY, "--target", "opencl", "-o", ".")
        barrier = b"barrier(CLK_LOCAL_MEM_FENCE); /* the next turn"
        racy = bundles.plant(
            self.folder / "lbm.kgb", self.folder / "racy.kgb", "opencl", barrier, b"/*"
        )
        self.assertIn("data race", self.checked("run", racy)[1])


main()

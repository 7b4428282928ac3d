"""Each rule by which the simulator is stricter than hardware catches the fault planted for it."""

import re
import tempfile
import unittest
from pathlib import Path

import gfx942
import harness
import numpy as np

SOURCE = Path(__file__).with_name("faults.cl").read_text()
EARLY = "is used before an s_waitcnt"
STORED = "a store to global memory depends on a value that was never written"
BRANCHED = "a branch condition depends on a value that was never written"
ANY = r"\d+"

# The kernel, then HIP's error code and the cause, thread and instruction that it must name.
FAULTS = {
    "unknown_instruction": (719, "unknown instruction 'v_cubeid_f32'", ANY, "v_cubeid_f32"),
    "unknown_modifier": (719, "unknown modifier 'mul:2'", ANY, "v_add_f32"),
    "unknown_operand": (719, "unknown operand 'ttmp0'", ANY, "s_mov_b32"),
    "no_instruction": (719, "unknown instruction", ANY, ".long 0xffffffff"),
    "unallocated_register": (719, "a register is beyond", ANY, "v_mov_b32"),
    "unallocated_accumulator": (719, "a register is beyond", ANY, "v_accvgpr_write_b32"),
    "jump_into_literal": (719, "a jump to .* where no instruction starts", ANY, "s_branch"),
    "index_past_registers": (700, "out of bounds: index 64", ANY, "v_mov_b32"),
    "index_past_scalars": (700, "out of bounds: index 90", ANY, "s_movreld_b32"),
    "read_past_registers": (719, STORED, ANY, "global_store"),
    "misaligned_atomic": (700, "misaligned", ANY, "global_atomic_add"),
    "load_not_awaited": (719, f"v20 {EARLY} vmcnt", ANY, "global_store"),
    "later_load_not_awaited": (719, f"v20 {EARLY} vmcnt", ANY, "global_store"),
    "wrong_counter": (719, f"v20 {EARLY} vmcnt", ANY, "global_store"),
    "overwritten_before_arrival": (719, f"v21 {EARLY} vmcnt", ANY, "v_mov_b32"),
    "local_load_not_awaited": (719, f"v20 {EARLY} lgkmcnt", ANY, "global_store"),
    "scalar_loads_overtake": (719, f"s20 {EARLY} lgkmcnt", ANY, "v_mov_b32"),
    "scalar_load_overtakes_local": (719, f"v20 {EARLY} lgkmcnt", ANY, "global_store"),
    "unwritten_register": (719, STORED, ANY, "global_store"),
    "unwritten_scalar": (719, STORED, ANY, "global_store"),
    "unwritten_half": (719, STORED, ANY, "global_store"),
    "unwritten_comparison": (719, STORED, ANY, "global_store"),
    "unwritten_mask": (719, BRANCHED, ANY, "s_and_saveexec_b64"),
    "unwritten_condition": (719, BRANCHED, ANY, "s_cbranch_scc0"),
    "unwritten_address": (719, "an address depends", ANY, "global_load"),
    "unwritten_lane": (719, STORED, ANY, "global_store"),
    "unwritten_global": (719, STORED, 71, "global_store"),
    "unwritten_local": (719, STORED, 127, "global_store"),
    "past_the_buffer": (700, "out of bounds: 4 bytes at offset 1024", 127, "global_store"),
    "past_local_memory": (700, "out of bounds.* of local memory", 100, "ds_write"),
    "past_private_memory": (700, "out of bounds.* of private memory", r"10\d", "scratch_store"),
    "race": (719, "race on local memory", "(3|100)", "ds_"),
    "barrier_without_a_lane": (719, "divergent barrier", 77, "s_barrier"),
    "barrier_without_a_wave": (719, r"divergent barrier: thread \(64, 0, 0\) has ended", 0, "s_b"),
    "endless": (702, "the kernel does not end", ANY, r"\w+"),
    "trap": (719, "the kernel trapped", 9, "s_trap"),
}


class Faults(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.code = gfx942.compile_source(SOURCE, folder / "faults.hsaco")

    def launch(self, kernels, **settings):
        data = np.zeros(256, np.uint32)
        return gfx942.launch(self.code, kernels, data, items=128, budget=100_000, **settings)

    def test_each_fault_is_named_with_its_kernel_thread_and_instruction(self):
        for kernel, (code, cause, thread, instruction) in FAULTS.items():
            place = rf"kernel {kernel}, group \(0, 0, 0\), thread \({thread}, 0, 0\)"
            message = f"error {code}: {cause}.*; {place}, at 0x[0-9a-f]+: {instruction}"
            with self.subTest(kernel), self.assertRaisesRegex(gfx942.KernelFailed, message):
                self.launch(kernel)

    def test_what_compilers_rightly_do_is_no_fault(self):
        found = self.launch(" ".join(re.findall(r"\((sound_\w+)", SOURCE)))
        np.testing.assert_array_equal(found[:128], 7)

    def test_the_order_of_waves_follows_the_seed(self):
        firsts = [self.launch("order_of_waves", seed=seed)[0] for seed in [*range(12), 0]]
        self.assertEqual(set(firsts), {0, 64})
        self.assertEqual(firsts[0], firsts[-1])

    def test_a_bad_setting_is_named(self):
        with self.assertRaisesRegex(gfx942.KernelFailed, "error 3: KGEN_SIM_SEED is 'x'"):
            self.launch("order_of_waves", seed="x")


if __name__ == "__main__":
    harness.main()

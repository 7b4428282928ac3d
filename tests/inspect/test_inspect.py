"""`kgen inspect` and `limits`, against the vendors' own tools and worked examples."""

import re
import subprocess
from pathlib import Path

from harness import KgenTest, devices, main
from support.host import installed, output_of, setting

NO_PTXAS = {"KGEN_PTXAS": "/nowhere/ptxas", "CUDA_VISIBLE_DEVICES": ""}

# 16 vectors of each input in flight need 128 registers, and a group of 1,024 leaves 64.
HEAVY = "family: vecadd\nschedule: {group_size: 1024, vectors_per_item: 16}\n"

# As ptxas 13 words it. The function in the middle has properties too, and is no kernel.
LOG = """\
ptxas info    : Compiling entry function 'vecadd_gpu' for 'sm_90'
ptxas info    : Function properties for vecadd_gpu
    24 bytes stack frame, 20 bytes spill stores, 28 bytes spill loads
ptxas info    : Used 80 registers, used 1 barriers, 24 bytes cumulative stack size
ptxas info    : Function properties for helper
    8 bytes stack frame, 4 bytes spill stores, 4 bytes spill loads
ptxas info    : Function properties for vecadd_cpu
    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Used 32 registers, used 0 barriers, 46080 bytes smem
"""


class Inspecting(KgenTest):
    def inspect(self, *arguments, env=None):
        results = self.kgen_json("inspect", *arguments, env=env)["results"]
        return {(result["symbol"], result["target"]): result for result in results}

    def pretend_ptxas(self, script):
        path = self.write("ptxas", f"#!/bin/sh\n{script}")
        path.chmod(0o755)
        return {**NO_PTXAS, "KGEN_PTXAS": str(path)}


class Figures(Inspecting):
    def test_arguments_and_operations(self):
        found = self.inspect("vecadd", "--target", "sm_90,gfx942,opencl", env=NO_PTXAS)
        ptx, amd, opencl = (
            found["vecadd_gpu", "sm_90"],
            found["vecadd_gpu", "gfx942"],
            found["vecadd", "opencl"],
        )
        for result in ptx, amd, opencl:
            self.assertEqual(result["group_size"], [256, 1, 1])
            self.assertEqual(
                [tuple(argument.values()) for argument in result["arguments"][1:]],
                [("b", "input", "float"), ("sum", "buffer", "float"), ("count", "value", "ulong")],
            )
        # A vector of four and a single float; CDNA adds two at a time.
        wanted = {"additions": 5, "fmas": 0, "loads": 4, "stores": 2, "barriers": 0}
        self.assertEqual({key: ptx["operations"][key] for key in wanted}, wanted)
        wanted["additions"] = 3
        self.assertEqual({key: amd["operations"][key] for key in wanted}, wanted)
        for result in ptx, opencl:
            self.assertEqual([result[key] for key in ("registers", "occupancy")], [None, None])
        self.assertIn("neither is here", ptx["note"])
        text = self.kgen("inspect", "vecadd", "--target", "sm_90", env=NO_PTXAS).stdout
        self.assertIn("vecadd(__global const float *a, ", text)
        self.assertIn("sm_90: only ptxas or NVIDIA's driver knows", text)

    def test_amd_figures_are_llvms(self):
        """llc compiles the IR that kgen shows, and says what each kernel takes in comments."""
        llc = Path(output_of(setting("KGEN_LLVM_CONFIG"), "--bindir").strip()) / "llc"
        self.write("heavy.yaml", HEAVY.replace("1024", "64"))
        for target, simd_waves in ("gfx942", 8), ("gfx1100", 16):
            found = self.inspect("heavy.yaml", "--target", target)
            ir = self.kgen("inspect", "heavy.yaml", "--target", target, "--show", "ir").stdout
            listing = output_of(llc, "-O3", f"-mcpu={target}", text=ir)
            for (symbol, _), result in found.items():
                own = listing.split(f"\n{symbol}:")[1]
                said = dict(reversed(re.findall(r"^; (\w+): (\d+)", own, re.MULTILINE)))
                registers = int(said.get("TotalNumVgprs", said["NumVgprs"]))
                with self.subTest(symbol, target=target):
                    self.assertEqual(result["registers"], registers)
                    self.assertEqual(result["scratch_bytes"], int(said["ScratchSize"]))
                    share = result["occupancy"]["share"]
                    self.assertEqual(share * simd_waves, int(said["Occupancy"]))
            self.assertLess(found["vecadd_gpu", target]["occupancy"]["share"], 1)

    def test_nvidia_figures_are_those_of_ptxas(self):
        ptxas = installed("ptxas", "/usr/local/cuda/bin")
        self.kgen(self.write("heavy.yaml", HEAVY), "--target", "sm_90", "-o", ".")
        command = [ptxas, "-v", "-arch=sm_90", "-e", "vecadd_gpu", "heavy.sm_90.ptx"]
        log = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=True)
        result = self.inspect("heavy.kgb", env={"CUDA_VISIBLE_DEVICES": ""})["vecadd_gpu", "sm_90"]
        self.assertIn(f"Used {result['registers']} registers", log.stderr)
        self.assertIn(f" {result['spill_bytes']} bytes spill stores", log.stderr)
        self.assertEqual(result["measured_by"], "ptxas")

    def test_a_log_of_ptxas_and_the_occupancy_that_follows(self):
        env = self.pretend_ptxas(f"cat >&2 <<'END'\n{LOG}END\n")
        found = self.inspect("vecadd", "--target", "sm_90", env=env)
        keys = ("registers", "spill_bytes", "scratch_bytes", "local_bytes")
        gpu, cpu = found["vecadd_gpu", "sm_90"], found["vecadd_cpu", "sm_90"]
        self.assertEqual(
            [[r[key] for key in keys] for r in (gpu, cpu)], [[80, 20, 24, 0], [32, 0, 0, 46080]]
        )
        # 4 x (512 / 80) warps are 3 groups of 8; 228 KiB hold 4 of 45 KiB and 1 KiB in reserve.
        limits = [(r["occupancy"]["groups"], r["occupancy"]["limited_by"]) for r in (gpu, cpu)]
        self.assertEqual(limits, [(3, "registers"), (4, "local memory")])
        self.assertIsNone(found["vector_add_kernel", "sm_90"]["registers"])

    def test_the_driver_agrees_with_our_occupancy(self):
        names = [d["name"] for d in devices() if d["name"].startswith("cuda")]
        if not names:
            self.skipTest("there is no CUDA GPU")
        for result in self.inspect(self.write("h.yaml", HEAVY), "--device", names[0]).values():
            self.assertEqual(result["measured_by"], "driver")
            self.assertNotEqual(result["occupancy"]["limited_by"], "the driver")

    def test_a_simulator_gives_no_registers(self):
        result = self.inspect("vecadd", "--device", "sim:sm_90", env=NO_PTXAS)
        self.assertIsNone(result["vecadd_gpu", "sm_90"]["registers"])


class Code(Inspecting):
    def test_source_and_assembly(self):
        self.kgen("vecadd", "-o", ".")

        def shown(*arguments):
            return self.kgen("inspect", "vecadd.kgb", *arguments).stdout

        self.assertEqual(shown("--show", "source"), (self.folder / "vecadd.opencl.cl").read_text())
        whole = shown("--show", "assembly", "--target", "sm_75")
        self.assertEqual(whole, (self.folder / "vecadd.sm_75.ptx").read_text())
        one = shown("vector_add_kernel", "--show", "assembly")
        self.assertRegex(one, r"(?s)==> sm_75 <==\n.entry vector_add_kernel.*==> gfx942.*s_endpgm")
        self.assertNotIn("vecadd_gpu", one)

    def test_mistakes(self):
        self.kgen("vecadd", "--target", "opencl", "-o", ".")
        for arguments, words in {
            "vecad": "did you mean 'vecadd'",
            "--show asm": "assembly",
            "--show assembly": "until a driver compiles it",
            "--target sm_90": "holds no code for those targets",
            "--target sm_90 --device opencl": "give one of them",
        }.items():
            with self.subTest(arguments):
                error = self.kgen("inspect", "vecadd.kgb", *arguments.split(), status=2).stderr
                self.assertIn(words, error)


class Limits(Inspecting):
    def build(self, limits, target, status=0, env=NO_PTXAS):
        spec = self.write("heavy.yaml", f"{HEAVY}limits: {limits}\n")
        return self.kgen(spec, "--target", target, "-o", "out", status=status, env=env).stderr

    def test_a_breach_fails_the_build_and_gives_the_figures(self):
        spec = self.write("heavy.yaml", HEAVY)
        used = self.inspect(spec, "--target", "gfx942")["vecadd_gpu", "gfx942"]["registers"]
        error = self.build(f"{{registers: {used - 1}}}", "gfx942", status=1)
        self.assertIn("heavy.yaml:3:21: error: heavy exceeds its limits", error)
        self.assertIn(
            f"vecadd (gpu) on gfx942 has registers {used}, but the limit is {used - 1}", error
        )
        self.assertNotIn("(cpu)", error)
        self.assertFalse((self.folder / "out").exists())
        self.assertEqual(self.build(f"{{registers: {used}}}", "gfx942"), "")
        self.assertEqual(
            self.build(f"{{registers: {used - 1}, kernels: vector_add_kernel}}", "gfx942"), ""
        )

    def test_spills_on_nvidia(self):
        env = self.pretend_ptxas(f"cat >&2 <<'END'\n{LOG}END\n")
        error = self.build("{spill_bytes: 0, kernels: [vecadd]}", "sm_90", status=1, env=env)
        self.assertIn("vecadd (gpu) on sm_90 has spill_bytes 20, but the limit is 0", error)

    def test_what_cannot_be_checked_is_never_silent(self):
        broken = self.pretend_ptxas("echo 'ptxas fatal: no such GPU' >&2; exit 1")
        for target, env, why in (
            ("opencl", NO_PTXAS, "compiled by the driver"),
            ("sm_90", NO_PTXAS, "neither is here"),
            ("sm_90", broken, "no such GPU"),
        ):
            with self.subTest(why):
                warning = self.build("{spill_bytes: 0}", target, env=env)
                self.assertRegex(warning, f"warning: .*spill_bytes .* for {target}: .*{why}")
                self.assertIn(why, self.build("{registers: 9, unchecked: fail}", target, 1, env))
        report = self.kgen_json("vecadd", "--target", "opencl", "--set", "limits.registers=9")
        self.assertEqual([item["target"] for item in report["unchecked_limits"]], ["opencl"])
        self.assertIn("no limit is checked", self.build("{registers: 9, targets: amd}", "opencl"))

    def test_mistakes(self):
        for limits, words in {
            "{registers: -1}": "must not be negative",
            "{spills: 0}": "spill_bytes",
            "{registers: 9, kernels: [vecad]}": "did you mean 'vecadd'",
            "{registers: 9, targets: [sm_9]}": "sm_9",
            "{registers: 9, kernels: []}": "one name or more",
        }.items():
            with self.subTest(limits):
                error = self.build(limits, "opencl", status=2)
                self.assertRegex(error, f"(?s)heavy.yaml:3:.*{words}")

    def test_limits_change_no_code(self):
        self.build("{registers: 9}", "opencl")
        self.kgen(self.write("heavy.yaml", HEAVY), "--target", "opencl", "-o", "plain")
        sources = [
            (self.folder / name / "heavy.opencl.cl").read_text() for name in ("out", "plain")
        ]
        self.assertEqual(*sources)


if __name__ == "__main__":
    main()

"""The drop-in and compiled kernels: verify on every device, its power to fail, and their code."""

import re
from pathlib import Path

import harness
from support import bundles

SMALL = harness.BUILD / "tests" / "rpn" / "small.kgb"
FIXTURES = Path(__file__).parent / "fixtures"
SIMULATOR = "sim:sm_90"

# What PoCL and both simulators give. Users keep such results.
DIGESTS = {
    ("rpn", "opcode examples"): "a7f7094742fbc16b",
    ("rpn", "opcode edge values"): "706e58727253d72c",
    ("rpn", "opcode drawn values"): "0a7985abb1b9c2b4",
    ("rpn", "opcode fine values"): "ce5b8f93d826dc58",
    ("rpn", "machine errors"): "d21f706dccf747bb",
    ("rpn", "drop-in entry points"): "8b222fcb8ad9e0c5",
    ("rpn", "the machine's own opcodes"): "59bd2682c88f32fe",
    ("rpn", "compiled programs"): "8f7f64be29e4201f",
    ("rpn", "kernels and folding agree"): "58bf6088c7cd3b63",
    ("rpn-opcodes", "compiled programs"): "94c3376de90d2aeb",
    ("rpn-opcodes", "kernels and folding agree"): "0d6988e6632dacc3",
    ("rpn-k3d", "compiled programs"): "d1669382b80e3922",
    ("rpn-k3d", "kernels and folding agree"): "93c7f6da5fccbde6",
    ("rpn-faults", "opcode examples"): "0465c651ee36d278",
    ("rpn-faults", "opcode edge values"): "3d6a6bf4a66485cb",
    ("rpn-faults", "opcode drawn values"): "e912d632f7402800",
    ("rpn-faults", "opcode fine values"): "ac07630e46e33176",
    ("rpn-faults", "machine errors"): "daf04c298438bab6",
    ("rpn-faults", "drop-in entry points"): "f1bf72e1fc6fd1ff",
    ("rpn-faults", "the machine's own opcodes"): "89273fcd1638302c",
    ("rpn-faults", "compiled programs"): "54b6788fa6cca050",
    ("rpn-faults", "kernels and folding agree"): "2451974a037089ea",
    ("rpn-faults", "reported faults"): "ffd2abcb72c0d73f",
}


class Verify(harness.KgenTest):
    def failures(self, bundle):
        report = self.kgen_json("verify", bundle, "--device", SIMULATOR, status=1)
        return {result["case"] for result in report["results"] if result["status"] == "fail"}

    def test_every_device_gives_the_kept_digests(self):
        results = self.kgen_json("verify", "rpn")["results"]
        for device in harness.device_names():
            found = {
                (r["bundle"], r["case"]): r["digest"]
                for r in results
                if r["device"] == device and not r["case"].startswith("population")
            }
            self.assertEqual(found, DIGESTS, device)

    def test_a_bundle_of_the_first_release_still_runs(self):
        report = self.kgen_json("verify", FIXTURES / "small-1.kgb", "--device", SIMULATOR)
        self.assertEqual([r["status"] for r in report["results"]], ["pass"] * 9)

    def test_planted_faults_are_found(self):
        faults = {
            (b"add.rn.f32", b"sub.rn.f32"): {"opcode examples", "compiled programs"},
            (b"min.f32", b"min.NaN.f32"): {"opcode examples", "opcode edge values"},
            (b"mul.rn.f32", b"mul.rn.ftz.f32"): {"opcode edge values", "compiled programs"},
            (b"9004", b"9002"): {"machine errors", "drop-in entry points"},
        }
        for (old, new), cases in faults.items():
            with self.subTest(new):
                faulty = bundles.plant(SMALL, self.folder / "faulty.kgb", "sm_75", old, new)
                self.assertLessEqual(cases, self.failures(faulty))

    def test_a_table_from_a_newer_release_is_refused(self):
        for old, new in (b"1\tk3d", b"2\tk3d"), (b"swap\t0x33", b"swop\t0x33"):
            faulty = bundles.rename(SMALL, self.folder / "faulty.kgb", old, new)
            said = self.kgen("verify", faulty, "--device", SIMULATOR, status=2).stderr
            self.assertIn("cannot read the opcode table", said)

    def test_the_machine_too_has_a_scalar_of_any_type_in_every_lane(self):
        self.write(
            "any.yaml",
            """family: rpn
kernels: drop_in
keep: []
opcodes:
  - {name: second, stack: "v:any -- y", body: v.y, examples: ["[1,2,3] -> 2", "7 -> 7"]}
  - name: higher
    stack: a:any b:any -- y:any
    body: "a.z > b.z ? a : b"
    examples: ["2 1 -> 2", "1 2 -> 2", "[1,2,9] [4,5,6] -> [1,2,9]"]
""",
        )
        results = self.kgen_json("verify", "any.yaml", "--device", SIMULATOR)["results"]
        statuses = {result["case"]: result["status"] for result in results}
        for case in "opcode examples", "opcode edge values", "opcode drawn values":
            self.assertEqual(statuses[case], "pass")

    def test_fast_maths_stays_near(self):
        settings = "math=fast", "kernels=[drop_in, compiled]", "programs=opcodes"
        settings += ("keep=[sin, cos, tan, exp, log, pow, tanh, sigmoid]",)
        arguments = [word for setting in settings for word in ("--set", setting)]
        devices = ",".join(harness.device_names("simulator", "gpu"))
        results = self.kgen_json("verify", "rpn", *arguments, "--device", devices)["results"]
        self.assertEqual({r["status"] for r in results}, {"pass"})

    def test_constants_invite_no_rewrite_that_changes_a_result(self):
        """LLVM's AMD back end takes 0 - x for -x and a clamp for a median, and all of its back
        ends merge choices that look like maxima."""
        formulas = "1 / (0 - a)", "(0 - b) * y", "(c * -2 + 0) * y", "fma(d, -1, 0) * y"
        formulas += "1 / clamp(minus_zero, -1, 0)", "-clamp(missing, 1, 2)"
        formulas += "max(gap < 0 ? 0 : gap, 0)", "(gap > 1 ? 1 : gap) < 1 ? (gap > 1 ? 1 : gap) : 1"
        formulas += ("max((void < 0) == 1 ? 0 : void, 0)",)
        programs = ", ".join(f"p{i}: '{formula}'" for i, formula in enumerate(formulas))
        self.write("zeros.yaml", f"family: rpn\nprograms: {{{programs}}}\n")
        self.write(
            "zeros.csv",
            "a,b,c,d,y,minus_zero,missing,gap,void\n" + "0,0,0,0,3,-0,nan,nan,nan\n" * 9,
        )
        for device in harness.device_names():
            self.kgen("run", "zeros.yaml", "zeros.csv", "-o", "out.csv", "--device", device)
            rows = (self.folder / "out.csv").read_text().split()
            self.assertEqual(rows[1:], ["inf,0,0,0,-inf,-1,0,1,0"] * 9, device)

    def test_every_schedule_has_the_same_bits(self):
        digests = set()
        for rows in 1, 4, 8:
            settings = "--set", "kernels=compiled", "--set", f"schedule.rows_per_item={rows}"
            results = self.kgen_json("verify", "rpn", *settings, "--device", SIMULATOR)["results"]
            digests.add(tuple(result["digest"] for result in results))
        self.assertEqual(len(digests), 1)


class Code(harness.KgenTest):
    def test_a_short_formula_loads_and_stores_16_bytes_at_a_time(self):
        self.kgen("rpn", "--set", "kernels=compiled", "--target", "sm_90", "-o", ".")
        ptx = (self.folder / "rpn.sm_90.ptx").read_text()
        self.assertEqual(len(re.findall(r"ld\.global\S*\.v4\.", ptx)), 4)
        self.assertEqual(len(re.findall(r"st\.global\S*\.v4\.", ptx)), 2)

    def test_the_drop_in_kernel_has_the_arguments_of_its_host(self):
        ptx = bundles.artefact(SMALL, "sm_75").decode()
        parameters = re.search(r"\.entry modular_rpn_geometric_kernel\((.*?)\)", ptx, re.DOTALL)[1]
        self.assertEqual(
            " ".join(re.findall(r"\.param \.\w(\d+)", parameters)), "32 64 64 64 64 32"
        )


if __name__ == "__main__":
    harness.main()

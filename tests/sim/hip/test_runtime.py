"""kgen's runtime on the stand-in for HIP."""

import harness

STAND_INS = harness.BUILD / "lib/kgen/simulators"


class Runtime(harness.KgenTest):
    def test_either_layout_of_the_properties_gives_the_digest_of_opencl(self):
        arguments = ["run", "vecadd", "--set", "count=1000", "--device"]
        expected = self.kgen_json(*arguments, "opencl")["digest"]
        for major in 5, 6:
            folder = self.folder / str(major)
            folder.mkdir()
            (folder / "libamdhip64.so.6").symlink_to(STAND_INS / f"libamdhip64.so.{major}")
            report = self.kgen_json(*arguments, "sim:gfx942", env={"KGEN_SIMULATORS": str(folder)})
            self.assertEqual((report["digest"], report["simulated"]), (expected, True))

    def test_a_stand_in_away_from_its_disassembler_names_the_remedy(self):
        self.write("alone/libamdhip64.so.6", (STAND_INS / "libamdhip64.so.6").read_bytes())
        env = {"KGEN_SIMULATORS": str(self.folder / "alone")}
        result = self.kgen("run", "vecadd", "--device", "sim:gfx942", status=1, env=env)
        self.assertIn("set KGEN_CC", result.stderr)


if __name__ == "__main__":
    harness.main()

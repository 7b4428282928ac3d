"""What using kgen costs, where that can be counted. tools/bench/launch_bench.c times a launch."""

from harness import BUILD, KgenTest, main
from support.host import RUNTIME, is_sanitized, output_of


class Costs(KgenTest):
    def test_a_second_run_starts_no_compiler(self):
        log = self.folder / "started"
        wrapper = self.write("cc", f'#!/bin/sh\necho >>"{log}"\nexec "{BUILD}/bin/kgen-cc" "$@"\n')
        wrapper.chmod(0o755)
        env = {"KGEN_CC": str(wrapper), "KGEN_CACHE": str(self.folder / "cache")}
        env["KGEN_PTXAS"] = str(wrapper)
        self.write("a.yaml", "family: vecadd\ncount: 100\nlimits: {registers: 200}\n")

        def starts(*settings):
            self.kgen("run", "a.yaml", "--device", "sim:sm_90", *settings, env=env)
            return len(log.read_text())

        self.assertEqual(starts(), 1)
        self.assertEqual(starts(), 1)
        self.assertEqual(starts("--set", "count=200"), 1)
        self.assertEqual(starts("--set", "schedule.group_size=64"), 2)

    def test_the_runtime_core_is_under_100_kilobytes(self):
        if is_sanitized():
            self.skipTest("sanitizers add code of their own")
        total = output_of("size", "--totals", RUNTIME).splitlines()[-1]
        code, data, zeros = map(int, total.split()[:3])
        self.assertGreater(code, 10_000)
        self.assertLess(code + data + zeros, 100_000)


if __name__ == "__main__":
    main()

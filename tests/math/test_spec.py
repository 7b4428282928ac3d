"""A spec's `math` key reaches the kernels' source."""

import harness


class MathKey(harness.KgenTest):
    def test_only_fast_defines_the_macro(self):
        for math in ("strict", "fast"):
            self.kgen("vecadd", "--set", f"math={math}", "--target", "opencl", "-o", math)
            source = (self.folder / math / "vecadd.opencl.cl").read_text()
            self.assertEqual("#define KGEN_FAST_MATH\n" in source, math == "fast")


if __name__ == "__main__":
    harness.main()

"""The stand-in as a library: what it exports, and that it cannot pass for the real driver."""

import os
import re
from pathlib import Path

import harness
from support.host import c_compiler, installed, output_of

STAND_IN = harness.BUILD / "lib" / "kgen" / "simulators" / "libcuda.so.1"
API = '#include "tools/sim/cuda/lists.h"\n'


def compile_text(option, text):
    return output_of(*c_compiler(), "-xc", option, f"-I{harness.SOURCE}", "-", text=text)


class Library(harness.KgenTest):
    def test_exports_just_the_listed_names(self):
        names = "#define NAME(result, name, parameters) @name\nSTAND_IN_FUNCTIONS(NAME)"
        listed = set(re.findall(r"@ ?(\w+)", compile_text("-E", API + names)))
        symbols = output_of(installed("nm"), "-D", "--defined-only", "-j", STAND_IN)
        self.assertEqual(set(symbols.split()), listed | {"kgen_sim_thread_instructions"})
        self.assertIn("cuMemAlloc_v2", listed)
        same_in_both = ["cuEventElapsedTime"]
        self.assertEqual([name for name in listed if f"{name}_v2" in listed], same_in_both)

    def test_declares_what_nvidia_does(self):
        header = Path(os.environ.get("CUDA_PATH", "/usr/local/cuda")) / "include" / "cuda.h"
        if not header.exists():
            self.skipTest(f"{header} is not installed")
        # The header has the prototypes of only its own versions of these.
        text = f"""
            #include "{header}"
            CUresult cuCtxCreate_v2(CUcontext *, unsigned, CUdevice);
            struct CUctxCreateParams_st;
            CUresult cuCtxCreate_v4(CUcontext *, struct CUctxCreateParams_st *, unsigned, CUdevice);
            CUresult cuEventElapsedTime_v2(float *, CUevent, CUevent);
            {API}
            #define SAME_VALUE(name, value) _Static_assert((name) == (value), #name);
            #define SAME_TYPE(result, symbol, parameters) _Static_assert( \\
                __builtin_types_compatible_p(__typeof__(symbol), result parameters), #symbol);
            STAND_IN_FUNCTIONS(SAME_TYPE)
            STAND_IN_CONSTANTS(SAME_VALUE)
        """
        compile_text("-fsyntax-only", text)

    def test_has_the_names_that_the_header_gives_its_calls(self):
        header = Path(os.environ.get("CUDA_PATH", "/usr/local/cuda")) / "include" / "cuda.h"
        if not header.exists():
            self.skipTest(f"{header} is not installed")
        exported = output_of(installed("nm"), "-D", "--defined-only", "-j", STAND_IN).split()
        calls = " ".join(f"@{re.sub(r'_v.$', '', name)}" for name in exported)
        renamed = re.findall(r"@ ?(\w+)", compile_text("-E", f'#include "{header}"\n{calls}'))
        self.assertEqual(set(renamed) - set(exported), set())

    def test_has_a_name_of_its_own(self):
        dynamic = output_of(installed("readelf"), "-d", STAND_IN)
        self.assertIn("soname: [libkgen_sim_cuda.so]", dynamic)

    def test_is_never_listed_as_a_gpu(self):
        report = self.kgen_json("devices", env={"LD_LIBRARY_PATH": str(STAND_IN.parent)})
        ours = [d["name"] for d in report["devices"] if "PTX simulator" in d["description"]]
        self.assertEqual(ours, ["sim:sm_90"])


if __name__ == "__main__":
    harness.main()

"""The runtime as an application's build sees it: headers, symbols, and the documented example."""

import os
import re
import shlex
import subprocess
from pathlib import Path

from harness import BUILD, SOURCE, KgenTest, device_names, environment, main
from support.host import INCLUDE, RUNTIME, STRICT, c_compiler, installed, output_of


def symbols(library, *options):
    return set(output_of("nm", "--format=just-symbols", *options, library).split())


def documented(language):
    page = (SOURCE / "docs" / "runtime.md").read_text()
    return re.search(rf"```{language}\n(.*?)```", page, re.DOTALL)[1]


class Headers(KgenTest):
    def check_each_alone(self, *compiler):
        for header in (INCLUDE / "kgen").glob("*.h"):
            twice = f"#include <kgen/{header.name}>\n" * 2
            output_of(*compiler, *STRICT, "-fsyntax-only", "-", text=twice)

    def test_compile_as_c99(self):
        self.check_each_alone(*c_compiler(), "-xc", "-std=c99")

    def test_compile_as_cpp11(self):
        self.check_each_alone(installed("c++"), "-xc++", "-std=c++11")


class Symbols(KgenTest):
    def test_libraries_define_just_what_the_headers_declare(self):
        headers = "".join(path.read_text() for path in (INCLUDE / "kgen").glob("*.h"))
        declared = set(re.findall(r"^KGEN_API [^(]*?(\w+)\(", headers, re.MULTILINE))
        libraries = (BUILD / "runtime").rglob("libkgen_*.a")
        defined = set().union(*(symbols(path, "-g", "--defined-only") for path in libraries))
        self.assertEqual(defined, declared)
        self.assertEqual({name[:5] for name in defined}, {"kgen_"})

    def test_the_core_never_prints_or_exits(self):
        used = symbols(RUNTIME, "--undefined-only")
        self.assertIn("dlopen", used)
        banned = r"(__)?(v?printf(_chk)?|puts|putchar|perror|std(out|err)|_?exit|abort|assert_fail)"
        self.assertEqual([name for name in used if re.fullmatch(banned, name)], [])


class Declarations(KgenTest):
    """The runtime declares the drivers' functions and constants itself; the vendors must agree."""

    def compare(self, driver, header, lists, *options, more=""):
        if not header.exists():
            self.skipTest(f"{header} is not installed")
        text = f"""
            #include "{header}"
            #include "runtime/core/{driver}_api.h"
            #define SAME_VALUE(name, value) _Static_assert((name) == (value), #name);
            #define SAME_TYPE(result, symbol, parameters) _Static_assert( \\
                __builtin_types_compatible_p(__typeof__(symbol), result parameters), #symbol);
            {driver.upper()}_FUNCTIONS(SAME_TYPE)
            {" ".join(f"{name}(SAME_VALUE)" for name in lists)}
            {more}
        """
        output_of(*c_compiler(), "-xc", "-fsyntax-only", f"-I{SOURCE}", *options, "-", text=text)

    def test_cuda(self):
        root = Path(os.environ.get("CUDA_PATH", "/usr/local/cuda"))
        self.compare("cuda", root / "include" / "cuda.h", ["CUDA_CONSTANTS"])

    def test_hip(self):
        layout = """
            #if HIP_VERSION_MAJOR < 6
            #define LAYOUT(field) PROPERTIES_R0000_##field
            #else
            #define LAYOUT(field) PROPERTIES_R0600_##field
            #endif
            SAME_VALUE(offsetof(hipDeviceProp_t, warpSize), LAYOUT(WARP_SIZE))
            SAME_VALUE(offsetof(hipDeviceProp_t, gcnArchName), LAYOUT(ARCHITECTURE))
        """
        header = Path("/usr/include/hip/hip_runtime_api.h")
        self.compare("hip", header, ["HIP_CONSTANTS"], "-D__HIP_PLATFORM_AMD__", more=layout)

    def test_opencl(self):
        lists = ["OPENCL_ERRORS", "OPENCL_CONSTANTS"]
        self.compare(
            "opencl", Path("/usr/include/CL/opencl.h"), lists, "-DCL_TARGET_OPENCL_VERSION=120"
        )


class Example(KgenTest):
    def build(self):
        """Follows the manual, in a checkout whose build is the one under test."""
        checkout = self.folder / "checkout"
        checkout.mkdir()
        (checkout / "runtime").symlink_to(SOURCE / "runtime")
        (checkout / "build").symlink_to(BUILD)
        self.write("main.c", documented("c"))
        script = f'KGEN=checkout; cc() {{ command {shlex.join(c_compiler() + STRICT)} "$@"; }}\n'
        return output_of("sh", "-ec", script + documented("sh"), cwd=self.folder)

    def test_runs_on_every_device_and_needs_only_libc(self):
        self.assertEqual(self.build().splitlines()[-1], "2 4 6")
        for device in device_names():
            self.assertEqual(output_of(self.folder / "main", device), "2 4 6\n", device)
        needed = re.findall(r"NEEDED.*\[(\w+)", output_of("readelf", "-d", self.folder / "main"))
        self.assertEqual(set(needed) - {"libasan", "libubsan"}, {"libc"})

    def test_names_a_missing_driver_and_its_remedy(self):
        self.build()
        hidden = {
            "OCL_ICD_VENDORS": str(self.folder / "checkout"),
            "OCL_ICD_FILENAMES": None,
            "CUDA_VISIBLE_DEVICES": "-1",
            "HIP_VISIBLE_DEVICES": "-1",
            "KGEN_SIMULATORS": str(self.folder),
        }
        for arguments, message in (
            ([], r"no usable .* device\n.*pocl-opencl-icd"),
            (["opencl"], r"^opencl: .*\n.*pocl-opencl-icd"),
            (["cuda"], r"^cuda: .*\n.*(NVIDIA's driver|nvidia-smi|stubs)"),
            (["hip"], r"^hip: .*\n.*(ROCm|rocminfo)"),
            (["sim:sm_90"], r"libcuda.so.1: .*\nset KGEN_SIMULATORS"),
        ):
            command = [self.folder / "main", *arguments]
            result = subprocess.run(
                command, env=environment(hidden), capture_output=True, text=True, check=False
            )
            self.assertEqual((result.returncode, result.stdout), (1, ""))
            self.assertRegex(result.stderr, message)


if __name__ == "__main__":
    main()

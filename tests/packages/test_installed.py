"""Other projects, and the guides for users, over a tree that was installed and then moved."""

import gzip
import os
import re
import shutil
import tempfile
from pathlib import Path

from harness import BUILD, EXAMPLES, SOURCE, KgenTest, device_names, main
from support import pages
from support.copies import as_a_user, install_and_move
from support.host import installed, output_of

# Two libraries from one kernel, and one that shares nothing with them.
SMALL_PROJECT = {
    "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.21)
        project(small LANGUAGES CXX)
        find_package(kgen 0.1 REQUIRED)
        kgen_add_library(mine SPEC "my kernel.cl" TARGETS opencl)
        kgen_add_library(other SPEC other.yaml TARGETS opencl SET count=7 "seed= 2")
        add_executable(small main.cpp)
        target_link_libraries(small PRIVATE mine other)
        add_executable(shared version.cpp)
        target_link_libraries(shared PRIVATE kgen::shared)
    """,
    "my kernel.cl": '#include "value.h"\n__kernel void put(__global int *x) { *x = VALUE; }\n',
    "value.h": "#define VALUE 1\n",
    "other.yaml": "family: vecadd\n",
    "main.cpp": """
        #include "mine.kgen.h"
        #include "other.kgen.h"
        int main()
        {
            kgen_bundle *b;
            return kgen_bundle_open(other_bundle, &b, nullptr) || mine_bundle.size == 0 ||
                   kgen_bundle_parameter(b, "count", KGEN_PARAMETER_INTEGERS, 1)->integers[0] != 7;
        }
    """,
    "version.cpp": "#include <kgen/lbm.h>\nint main() { return !*kgen_version(); }\n",
}


def dynamic(kind, path):
    return set(re.findall(rf"\({kind}\).*\[(.*)\]", output_of("readelf", "-d", path)))


class Installed(KgenTest):
    @classmethod
    def setUpClass(cls):
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="kgen-test-")))
        cls.prefix = install_and_move(folder)
        (package,) = cls.prefix.rglob("kgen.pc")
        cls.libraries = package.parent.parent
        cls.enterClassContext(as_a_user(cls.prefix / "bin", PKG_CONFIG_PATH=str(package.parent)))

    def run_here(self, *command):
        return output_of(*command, cwd=self.folder)

    def test_nothing_leads_back_to_the_build_or_the_first_prefix(self):
        texts = [*self.libraries.glob("cmake/kgen/*"), *self.libraries.glob("pkgconfig/*")]
        found = [path.read_text() for path in texts]
        for path in (*self.prefix.glob("bin/*"), *self.prefix.rglob("*.so*")):
            found += dynamic("RUNPATH", path) | dynamic("RPATH", path)
        for place in (BUILD, SOURCE, self.prefix.parent):
            self.assertNotIn(str(place), "".join(found))

    def test_the_shared_library_has_a_soname_and_exports_just_the_api(self):
        library = self.libraries / "libkgen.so"
        (soname,) = dynamic("SONAME", library)
        self.assertRegex(soname, r"^libkgen\.so\.\d+\.\d+$")
        self.assertTrue((self.libraries / soname).exists())
        self.assertEqual(dynamic("NEEDED", library), {"libc.so.6", "libm.so.6"})
        headers = "".join(path.read_text() for path in self.prefix.glob("include/kgen/*.h"))
        declared = re.findall(r"^KGEN_API [^(]*?(kgen_\w+)\(", headers, re.MULTILINE)
        exported = output_of("nm", "-D", "--defined-only", "--format=just-symbols", library)
        self.assertEqual(set(exported.split()), set(declared))
        self.write("main.c", SMALL_PROJECT["version.cpp"])
        self.run_here("sh", "-c", "cc main.c $(pkg-config --cflags --libs kgen-shared)")
        self.assertIn(soname, dynamic("NEEDED", self.folder / "a.out"))

    def manual_page(self):
        return gzip.decompress((self.prefix / "share/man/man1/kgen.1.gz").read_bytes()).decode()

    def test_the_manual_page_has_every_command_and_option(self):
        page = self.manual_page()
        listed = self.kgen("help").stdout.split("Commands:\n")[1].split("\n\n")[0]
        for command in re.findall(r"(?m)^  (\w+)", listed):
            self.assertIn(f".SS\nkgen {command}", page)
            for option in re.findall(
                r"(?m)^  (?:-\w, )?(--[\w-]+)", self.kgen("help", command).stdout
            ):
                self.assertIn(option.replace("-", "\\-"), page)

    def test_groff_finds_no_fault_in_the_manual_page(self):
        installed("groff")
        warnings = output_of("sh", "-c", "groff -man -ww -z 2>&1", text=self.manual_page())
        self.assertEqual(warnings, "")

    def test_the_example_agrees_with_itself_on_every_device_under_cmake_and_make(self):
        shutil.copytree(EXAMPLES / "project", self.folder, dirs_exist_ok=True)
        self.run_here("cmake", "-GNinja", "-B", "build")
        self.run_here("cmake", "--build", "build")
        tested = self.run_here("ctest", "--test-dir", "build", "--verbose")
        # A flow's case "inner tiles" has no digest to compare.
        for name, undigested in ("activation", 0), ("cavity", 1):
            for device in ("opencl:0", "sim:gfx942", "sim:sm_90"):
                counts = re.search(
                    rf"{name} +{device} +(\d+) passed \(\d+ right, ([1-9]\d*) the same", tested
                )
                self.assertIsNotNone(counts, tested)
                self.assertEqual(int(counts[1]), int(counts[2]) + undigested)

        # Make builds the same program. For OpenCL alone, that takes no compiler's time.
        pages.edit(self.folder / "Makefile", "sm_90,gfx942,opencl", "opencl")
        self.run_here(installed("make"))
        printed = self.run_here("./demo", "opencl")
        self.assertRegex(printed, r"^gelu: -0\.3176\d+ 0\.6914\d+ 3\.9091\d+\nspeed .* 0\.08\d+\n$")
        simulators = f"KGEN_SIMULATORS={self.prefix}/lib/kgen/simulators"
        for device in device_names():
            self.assertEqual(
                self.run_here("env", simulators, "build/demo", device), printed, device
            )
        for program in ("demo", "build/demo"):
            self.assertLessEqual(
                dynamic("NEEDED", self.folder / program), {"libc.so.6", "libm.so.6"}
            )

        self.run_here("make", "--question")
        self.touch_later("gelu.h")
        generated = re.findall(r"bin/kgen (\S+)", self.run_here("make", "--dry-run"))
        self.assertEqual(generated, ["activation.yaml"])

    def touch_later(self, name):
        """File times may be coarser than a build is quick."""
        newest = max(path.stat().st_mtime_ns for path in self.folder.rglob("*"))
        while (self.folder / name).stat().st_mtime_ns <= newest:
            os.utime(self.folder / name)

    def test_an_edit_rebuilds_just_what_reads_it(self):
        def rebuilt():
            said = self.run_here("cmake", "--build", f"build {generator}")
            return re.findall(r"(?:Generating kernels|Building CXX object \S*/) ?([\w.]+)", said)

        def rewrite(name, text):
            self.write(name, text)
            self.touch_later(name)

        for generator in ("Ninja", "Unix Makefiles"):
            with self.subTest(generator):
                for name, text in SMALL_PROJECT.items():
                    self.write(name, text)
                self.run_here("cmake", "-G", generator, "-B", f"build {generator}")
                self.assertIn("other", rebuilt())
                self.run_here(f"build {generator}/small")
                self.run_here(f"build {generator}/shared")
                self.assertEqual(rebuilt(), [])
                rewrite("value.h", "#define VALUE 2\n")
                self.assertEqual(rebuilt(), ["mine", "mine.kgen.c.o"])
                (self.folder / "value.h").unlink()
                rewrite("my kernel.cl", "__kernel void put(__global int *x, int y) { *x = y; }\n")
                self.assertEqual(sorted(rebuilt()), ["main.cpp.o", "mine", "mine.kgen.c.o"])
                self.assertEqual(rebuilt(), [])

    def test_make_takes_a_path_with_a_colon(self):
        def generates():
            return "Generating kernels" in self.run_here("cmake", "--build", "build")

        self.write(
            "CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.21)\nproject(colon C)\nfind_package(kgen REQUIRED)\n"
            "kgen_add_library(mine SPEC a:b/mine.cl TARGETS opencl)\n",
        )
        self.write("a:b/mine.cl", SMALL_PROJECT["my kernel.cl"])
        self.write("a:b/value.h", SMALL_PROJECT["value.h"])
        self.run_here("cmake", "-G", "Unix Makefiles", "-B", "build")
        self.assertEqual([generates(), generates()], [True, False])
        for name in "a:b/mine.cl", "a:b/value.h":
            self.touch_later(name)
            self.assertTrue(generates(), name)

    def test_slips_are_named(self):
        for call, message in {
            "kgen_add_library(a a.yaml)": "'a.yaml' has no place",
            "kgen_add_library(a TARGETS opencl)": "SPEC, a spec or a .cl file, is missing",
            "kgen_add_library(a SPEC a.yaml TARGETS)": "TARGETS needs a value",
            "kgen_add_test(a)": r"needs kgen_add_library\(a",
        }.items():
            script = f'include("{self.libraries}/cmake/kgen/kgen-functions.cmake")\n{call}\n'
            with self.subTest(call), self.assertRaisesRegex(AssertionError, message):
                self.run_here("cmake", "-P", self.write("slip.cmake", script))

    def test_guide_own_kernel(self):
        pages.follow("guides/own-kernel.md", self.folder)
        with self.assertRaisesRegex(AssertionError, r"kgen.kernels \(Failed\)"):
            self.run_here("env", f"OCL_ICD_VENDORS={self.prefix}", "ctest", "--test-dir", "build")

    def test_guide_new_opcode(self):
        pages.follow("guides/new-opcode.md", self.folder)


if __name__ == "__main__":
    main()

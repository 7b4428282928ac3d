"""kgen from a git URL, through FetchContent and through pip."""

import importlib.util
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import KgenTest, main
from support import pages
from support.copies import copy_source, reusing_the_build
from support.host import installed, output_of

PROJECT = """
cmake_minimum_required(VERSION 3.25)
project(fetching LANGUAGES C)
set(CMAKE_UNITY_BUILD ON)
{fetch}
kgen_add_library(sums SPEC sums.yaml TARGETS gfx942)
add_executable(demo main.c)
target_link_libraries(demo PRIVATE sums)
install(TARGETS demo)
enable_testing()
kgen_add_test(sums)
"""


class FromGit(KgenTest):
    @classmethod
    def setUpClass(cls):
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="kgen-test-")))
        repository = copy_source(folder / "kgen")
        git = installed("git"), "-c", "user.name=kgen", "-c", "user.email=kgen@example.invalid"
        for step in ("init --initial-branch=main", "add .", "commit --no-gpg-sign -m kgen"):
            output_of(*git, *step.split(), cwd=repository)
        cls.url = repository.as_uri()
        cls.enterClassContext(reusing_the_build(folder))

    def test_fetch_content(self):
        (fetch,) = (text for text in pages.blocks("building.md", "cmake") if "Fetch" in text)
        self.write("CMakeLists.txt", PROJECT.format(fetch=fetch))
        self.write(
            "sums.yaml",
            "family: kernel\nsource: one.cl\nchecks: [{kernel: one, global: [1], local: [1], args: {x: {count: 1, expect: [1]}}}]\n",
        )
        self.write("one.cl", "__kernel void one(__global int *x) { *x = 1; }\n")
        self.write("main.c", '#include "sums.kgen.h"\nint main(void) { return !sums_bundle.size; }')
        for command in (
            f"cmake -B build -DKGEN_URL={self.url}",
            "cmake --build build --target demo",
            "build/demo",
            "ctest --test-dir build --no-tests=error",
            "cmake --install build --prefix prefix",
        ):
            output_of(*command.split(), cwd=self.folder)
        self.assertEqual([path.name for path in self.folder.glob("prefix/*/*")], ["demo"])

    def test_pip_and_the_python_page(self):
        if not importlib.util.find_spec("pip"):
            self.skipTest("python3-pip is not installed")
        options = "--system-site-packages", "--without-pip"
        output_of(sys.executable, "-m", "venv", *options, self.folder / "env")
        programs = self.folder / "env/bin"
        pip = programs / "python", "-m", "pip", "--disable-pip-version-check"
        asked = [*pip, "install", "--retries=0", "--no-compile", "scikit-build-core"]
        if subprocess.run(asked, capture_output=True, check=False).returncode != 0:
            self.skipTest("pip cannot fetch scikit-build-core here")
        options = "--no-build-isolation", "--no-deps", "--no-cache-dir"
        output_of(*pip, "wheel", *options, f"git+{self.url}", cwd=self.folder)
        (wheel,) = self.folder.glob("kgen_gpu-*-py3-none-linux_*.whl")
        output_of(*pip, "install", "--no-index", wheel)

        self.assertIn(wheel.name.split("-")[1], output_of(programs / "kgen", "--version"))
        self.assertIn("sim:gfx942", output_of(programs / "kgen", "devices"))
        self.assertTrue(list(self.folder.glob("env/lib/*/site-packages/kgen_gpu/py.typed")))
        pages.follow("python.md", self.folder)
        script = "".join(pages.blocks("python.md", "python"))
        # A simulator loads code at once, where PoCL would compile each of the four programs.
        script = script.replace("kgen.Device()", 'kgen.Device("sim:sm_90")')
        output_of(programs / "python", self.write("page.py", script), cwd=self.folder)


if __name__ == "__main__":
    main()

"""kgen as others come by it: a tree that was installed, or a copy of the source to build."""

import os
import shutil
from unittest import mock

from harness import BUILD, SOURCE, THOROUGH
from support.host import output_of, setting

FILES = "tests/gen/test_targets.py CMakeLists.txt LICENSE README.md bootstrap pyproject.toml"
FOLDERS = "docs examples gen ir runtime templates tools"


def as_a_user(*folders, **variables):
    """An environment with these folders first in PATH, that does not lead to the build's kgen."""
    path = ":".join([*map(str, folders), os.environ["PATH"]])
    kept = {k: v for k, v in os.environ.items() if k not in ("KGEN_SIMULATORS", "PYTHONPATH")}
    return mock.patch.dict(os.environ, {**kept, "PATH": path, **variables}, clear=True)


def install_and_move(folder):
    output_of("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def copy_source(folder):
    for name in FOLDERS.split():
        shutil.copytree(SOURCE / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in FILES.split():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(SOURCE / name, folder / name)
    return folder


def reusing_the_build(folder, copied=""):
    """An environment in which a copy of the source takes the build's objects and its LLVM, and in
    which ./bootstrap finds no package to install. Sources newer than the file `copied` are compiled."""
    programs = folder / "programs"
    programs.mkdir()
    (programs / "llvm-config-19").symlink_to(setting("KGEN_LLVM_CONFIG"))
    (programs / "dpkg-query").write_text("#!/bin/sh\necho installed\n")
    (programs / "dpkg-query").chmod(0o755)
    return as_a_user(
        programs,
        CC=setting("CMAKE_C_COMPILER"),
        CMAKE_GENERATOR="Ninja",
        CMAKE_C_COMPILER_LAUNCHER=str(SOURCE / "tests/packages/reuse-object"),
        CMAKE_TOOLCHAIN_FILE=str(SOURCE / "tests/packages/quick-archives.cmake"),
        KGEN_TEST_BUILD=str(programs if THOROUGH else BUILD),
        KGEN_TEST_COPIED=str(copied),
        KGEN_BUILD="",  # to ./bootstrap, these two would describe the copy's build
        KGEN_CMAKE_OPTIONS="",
    )

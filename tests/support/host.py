"""Compiles users' programs against the runtime, as the build under test was compiled."""

import re
import shutil
import subprocess
import unittest
from pathlib import Path

from harness import BUILD, SOURCE, Argument, environment

INCLUDE = SOURCE / "runtime" / "include"
RUNTIME = BUILD / "runtime" / "core" / "libkgen_runtime.a"
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror", f"-I{INCLUDE}"]


def setting(name: str) -> str:
    """A variable of the build's CMake cache."""
    cache = (BUILD / "CMakeCache.txt").read_text()
    return str(re.findall(rf"^{name}:\w+=(.*)$", cache, re.MULTILINE)[0])


def is_sanitized() -> bool:
    return setting("KGEN_SANITIZE").upper() in ("ON", "1", "TRUE", "YES")


def c_compiler() -> list[str]:
    return [setting("CMAKE_C_COMPILER"), *["-fsanitize=address,undefined"] * is_sanitized()]


def installed(program: str, *folders: str) -> str:
    """The program's path, in PATH or one of the folders. Skips the test if it is absent."""
    path = shutil.which(program) or shutil.which(program, path=":".join(folders))
    if not path:
        raise unittest.SkipTest(f"{program} is not installed")
    return path


def output_of(*command: Argument, cwd: Path | None = None, text: str = "") -> str:
    """Runs a command that must succeed, with `text` as its input."""
    result = subprocess.run(
        command, cwd=cwd, env=environment(), input=text, capture_output=True, text=True, check=False
    )
    if result.returncode != 0:
        raise AssertionError(f"{command}\n{result.stdout}{result.stderr}")
    return result.stdout

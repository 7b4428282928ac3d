"""What the end-to-end tests share: running the built kgen, in a folder of the test's own."""

from __future__ import annotations

import functools
import json
import os
import subprocess
import tempfile
import unittest
from collections.abc import Mapping
from pathlib import Path
from typing import Any

SOURCE = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("KGEN_BUILD", SOURCE / "build")).resolve()
KGEN = BUILD / "bin" / "kgen"
EXAMPLES = SOURCE / "examples"
SHARED = SOURCE.parent / "shared"
# Tests that would take minutes try a sample of their variants, unless this asks for all.
THOROUGH = bool(os.environ.get("KGEN_THOROUGH"))

Argument = str | os.PathLike[str]


def environment(changes: Mapping[str, str | None] | None = None) -> dict[str, str]:
    """The environment for kgen, whose cache lies in the build. None removes a variable."""
    merged = {"KGEN_CACHE": str(BUILD / "test-cache"), **os.environ, **(changes or {})}
    return {name: value for name, value in merged.items() if value is not None}


@functools.cache
def devices() -> list[dict[str, Any]]:
    """The usable devices, as `kgen devices --json` describes them."""
    listed = subprocess.check_output([KGEN, "devices", "--json"], env=environment())
    return [device for device in json.loads(listed)["devices"] if not device["unfit"]]


def device_names(*kinds: str) -> list[str]:
    """The devices of these kinds ("gpu", "cpu", "simulator"). Skips the test if there is none."""
    names = [d["name"] for d in devices() if not kinds or d["kind"] in kinds]
    if not names:
        raise unittest.SkipTest(f"no {' or '.join(kinds) or 'usable'} device was found")
    return names


def shared(relative: str) -> Path:
    """A public test file from beside the repository. Skips the test if it is absent."""
    path = SHARED / relative
    if not path.exists():
        raise unittest.SkipTest(f"../shared/{relative} is absent")
    return path


class KgenTest(unittest.TestCase):
    """Each test has an empty `self.folder`, which is where kgen runs."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="kgen-test-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name: str, contents: str | bytes) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    def snapshot(self) -> dict[str, bytes]:
        """Every file under the folder, hidden ones too."""
        files = (path for path in self.folder.rglob("*") if path.is_file())
        return {str(path.relative_to(self.folder)): path.read_bytes() for path in files}

    def kgen(
        self,
        *arguments: Argument,
        status: int = 0,
        env: Mapping[str, str | None] | None = None,
    ) -> subprocess.CompletedProcess[str]:
        """Runs kgen, and fails the test unless it exits with `status`."""
        result = subprocess.run(
            [KGEN, *arguments],
            cwd=self.folder,
            env=environment(env),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            check=False,
        )
        self.assertEqual(result.returncode, status, f"{arguments}\n{result.stdout}{result.stderr}")
        return result

    def kgen_json(
        self,
        *arguments: Argument,
        status: int = 0,
        env: Mapping[str, str | None] | None = None,
    ) -> dict[str, Any]:
        """The same with --json; returns the one object that standard output must hold."""
        output = self.kgen("--json", *arguments, status=status, env=env).stdout
        report: dict[str, Any] = json.loads(output.encode())
        self.assertIsInstance(report, dict)
        self.assertEqual("error" in report, status != 0)
        return report


def main() -> None:
    """Runs the calling file's tests. Exit status 77 tells CTest that all of them were skipped."""
    result = unittest.main(exit=False).result
    if not result.wasSuccessful():
        raise SystemExit(1)
    raise SystemExit(77 if len(result.skipped) >= result.testsRun else 0)

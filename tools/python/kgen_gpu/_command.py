"""Generating, which is the kgen command's work: a compiler never runs inside the interpreter."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

from ._c import PREFIX, Error
from ._program import Bundle


def generate(
    what: str | os.PathLike[str],
    settings: Mapping[str, Any] | None = None,
    *,
    targets: str | Iterable[str] | None = None,
    output: str | os.PathLike[str] | None = None,
) -> Bundle:
    """Builds a spec, a .cl file or a preset, as `kgen WHAT` does.

    `settings` replace keys of the spec, as --set does. The files are kept only if `output` names a
    folder for them. Raises Error with the command's message, and passes its warnings on.
    """
    options = [f"--set={key}={_as_yaml(value)}" for key, value in (settings or {}).items()]
    if targets is not None:
        options.append("--target=" + (targets if isinstance(targets, str) else ",".join(targets)))
    word = what if isinstance(what, str) else os.path.join(os.curdir, what)
    with tempfile.TemporaryDirectory(prefix="kgen-") as scratch:
        options += ["--json", f"--output={os.fspath(output or scratch)}"]
        result = subprocess.run(
            [PREFIX / "bin" / "kgen", "generate", *options, "--", word],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
        said = result.stderr.decode(errors="replace").strip()
        if result.returncode != 0:
            status = "argument" if result.returncode == 2 else "driver"
            raise Error(said or f"kgen ended with status {result.returncode}", status)
        if said:
            warnings.warn(said, stacklevel=2)
        return Bundle(json.loads(result.stdout)["bundles"][0]["files"][0])


def _as_yaml(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=_as_plain)


def _as_plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.path.abspath(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a spec cannot hold a {type(value).__name__}")

"""The Python module of this checkout, over the build's library and the other tests' bundles."""

import functools
import os
import sys

from harness import BUILD, SOURCE

os.environ["KGEN_PREFIX"] = str(BUILD)
sys.path.insert(0, str(SOURCE / "tools" / "python"))

import kgen_gpu as kgen


@functools.cache
def program(bundle, device):
    """`bundle` is such as "rpn/small"."""
    return kgen.Bundle(BUILD / "tests" / f"{bundle}.kgb").load(_device(device))


_device = functools.cache(kgen.Device)

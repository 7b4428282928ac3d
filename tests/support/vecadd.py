"""The vecadd bundle that the build made, so that tests of devices need no compiler."""

import unittest

from harness import BUILD, device_names, devices

BUNDLE = BUILD / "tests" / "vecadd" / "vecadd.kgb"


def opencl_device() -> str:
    """An OpenCL device, which runs specs without LLVM: a GPU if there is one."""
    usable = device_names("gpu", "cpu")
    found = [d for d in devices() if d["name"] in usable and d["target"] == "opencl"]
    if not found:
        raise unittest.SkipTest("no OpenCL device was found")
    return str(min(found, key=lambda device: device["kind"] != "gpu")["name"])

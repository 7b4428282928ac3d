"""kgen from Python: generate bundles, and run them on NumPy arrays and on tensors of a GPU.

A thin layer over libkgen.so. Its manual is docs/python.md.
"""

from ._arrays import Array
from ._c import Error
from ._command import generate
from ._device import Device, DeviceInfo, devices
from ._htm import Detector
from ._lbm import Flow
from ._program import Bundle, Kernel, Program
from ._rpn import Fault, Formulas, Population

__all__ = [
    "Array",
    "Bundle",
    "Detector",
    "Device",
    "DeviceInfo",
    "Error",
    "Fault",
    "Flow",
    "Formulas",
    "Kernel",
    "Population",
    "Program",
    "devices",
    "generate",
]

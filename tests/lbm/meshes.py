"""Triangles, and the two forms of STL file that hold them."""

import itertools
import struct

import numpy as np


def box(low, high):
    triangles = []
    for axis, side in itertools.product(range(3), range(2)):
        square = []
        for choice in [(side, 0, 0), (side, 1, 0), (side, 1, 1), (side, 0, 1)][:: 2 * side - 1]:
            ends = np.roll(choice, axis)
            square.append([(low, high)[end][k] for k, end in enumerate(ends)])
        triangles += [square[:3], [square[0], *square[2:]]]
    return triangles


def as_text(triangles):
    facets = (
        "facet normal 0 0 0\nouter loop\n"
        + "".join(f"vertex {x} {y} {z}\n" for x, y, z in corners)
        + "endloop\nendfacet\n"
        for corners in triangles
    )
    return f"solid part\n{''.join(facets)}endsolid part\n".encode()


def as_binary(triangles, title=b""):
    records = (struct.pack("<12x9f2x", *np.ravel(corners)) for corners in triangles)
    return struct.pack("<80sI", title, len(triangles)) + b"".join(records)

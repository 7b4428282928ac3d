"""Specs that put each kind of face on each side of the box, for `kgen verify`."""

FACES = ["x-", "x+", "y-", "y+", "z-", "z+"]
KINDS = ["inlet", "open_outlet", "wall", "slip", "pressure_outlet"]


def turned(turn, stride=1):
    """A kind for each face. Five turns put every kind on every face."""
    return [KINDS[(turn + stride * k) % len(KINDS)] for k in range(len(FACES))]


def spec(lattice, kinds, obstacles=True, **keys):
    """The text of a spec. `kinds` follow the order of FACES."""
    axes = int(lattice[1])
    inlet = f"{{inlet: {[0] * axes}}}"
    faces = [
        f"{face}: {inlet if kind == 'inlet' else kind}"
        for face, kind in zip(FACES[: 2 * axes], kinds, strict=False)
    ]
    keys = {
        "family": "lbm",
        "lattice": lattice,
        "size": [16] * axes,
        "viscosity": 0.1,
        "boundaries": f"{{{', '.join(faces)}}}",
        **({"obstacles": '{post: {where: "(x-8)^2 + (y-8)^2 - 9"}}'} if obstacles else {}),
        **keys,
    }
    return "".join(f"{key}: {value}\n".replace("'", "") for key, value in keys.items())


def depth(steps):
    return {"schedule": {"steps_per_sweep": steps}}


# Those of fixtures/boxes-digests.json. D3Q15 has links through corners, and compiles soonest.
STORED = {
    "turn-0": spec("D3Q15", turned(0), collision="trt", **depth(2)),
    "turn-1": spec("D3Q15", turned(1), obstacles=False, storage="f16", **depth(3)),
    "turn-2": spec("D3Q15", turned(2), storage="f64", **depth(1)),
    "turn-3": spec("D3Q15", turned(3), collision="regularized_moments", **depth(1)),
    "turn-4": spec("D3Q19", turned(4), obstacles=False, **depth(1)),
    "flat": spec("D2Q9", ["inlet", "open_outlet", "slip", "wall"], storage="f16", **depth(3)),
}

"""Random values of each family's compiled keys. `kgen verify --random` draws the run-time ones."""

import random

CHEAP = {
    1: "neg abs sqrt floor ceil trunc round sign square not psqrt tquant",
    2: "add sub mul div min max copysign lt lte gt gte eq ne and or pdiv" + " add sub mul div" * 3,
    3: "fma clamp select ifelse",
}
COSTLY = {
    1: "exp log sin cos tan asin acos atan sinh cosh tanh log2 log10 sigmoid cbrt exp2 expm1 log1p"
    " asinh acosh atanh gamma lgamma erf erfc plog factorial",
    2: "pow mod atan2 hypot beta binomial gcd",
}
OTHERS = (
    "dup drop over rot clear checkpoint rollback verify store recall vec vx vy vz cross mag norm"
    " scale translate rotate collapse superpose tpack tunpack fractal_emit uncertainty_fuse"
)
NUMBERS = ["0", "(-0)", "1", "(-1)", "2", "0.5", "3", "0.1", "1e-40", "3e38", "inf", "nan", "pi"]


def formula(dice: random.Random, leaves: list[str], functions: list[tuple], depth: int) -> str:
    """`functions` are names with their counts of operands."""
    if depth == 0 or dice.randrange(6) == 0:
        return dice.choice(NUMBERS if dice.randrange(4) == 0 else leaves)
    name, count = dice.choice(functions)
    operands = [formula(dice, leaves, functions, depth - 1) for _ in range(count)]
    if count == 2 and dice.randrange(12) == 0:
        operands[1] = operands[0]  # as in x - x, which may not be folded
    if name == "?":
        return "({} ? {} : {})".format(*operands)
    return f"{name}({', '.join(operands)})"


def named(table: dict[int, str]) -> list[tuple]:
    return [(name, count) for count, names in table.items() for name in names.split()]


def opcode(dice: random.Random, name: str, functions: list[tuple], is_scalar: bool) -> dict:
    kinds = ["", "", ":vector"][: 1 if is_scalar else 3]
    operands = [f"{letter}{dice.choice(kinds)}" for letter in "abc"[: dice.choice([1, 2, 2, 3])]]
    results = [f"{letter}{dice.choice(kinds)}" for letter in "pq"[: 2 - is_scalar]]

    functions = [("?" if f in ("select", "ifelse") else f, count) for f, count in functions]

    def lanes(values):
        return [v[0] + lane for v in values for lane in ([".x", ".y", ".z"] if v[1:] else [""])]

    body = (f"{r} = {formula(dice, lanes(operands), functions, 2)}" for r in lanes(results))
    entry = {"name": name, "stack": " ".join([*operands, "--", *results]), "body": "; ".join(body)}
    if dice.randrange(5) == 0:
        entry["fails"] = f"{dice.choice(lanes(operands))} > 3"
    return entry


def table(dice: random.Random, costly: int) -> tuple[dict, list[tuple]]:
    """A spec with a table of its own, and the functions that formulas may call."""
    functions = dice.sample(named(CHEAP), 24) + dice.sample(named(COSTLY), costly)
    keep = {"add", "sub", "mul", "neg", "swap", "dot", *dice.sample(OTHERS.split(), 8)}
    keep = sorted(keep | {name for name, _ in functions})
    opcodes = []
    for k in range(5):
        opcodes.append(opcode(dice, f"own{k}", functions, is_scalar=k < 3))
        if k < 3:
            functions.append((f"own{k}", opcodes[-1]["stack"].split().index("--")))
    codes = dict(zip(dice.sample(keep, 6), dice.sample(range(0x500, 0x8000), 6), strict=True))
    dialect = dice.choice(["standard", "standard", "k3d"])
    spec = {"family": "rpn", "dialect": dialect, "keep": keep, "codes": codes, "opcodes": opcodes}
    return spec, functions


def formulas(dice: random.Random, count: int) -> dict:
    spec, functions = table(dice, costly=3)
    leaves = ["x", "y", "z", "w"]
    programs = {f"f{k}": formula(dice, leaves, functions, dice.randint(2, 4)) for k in range(count)}
    programs["sum"] = " + ".join(leaves)
    gradients = ["x"] * (dice.randrange(3) == 0)
    return {**spec, "kernels": "compiled", "programs": programs, "gradients": gradients}


def interpreters(dice: random.Random) -> dict:
    return {**table(dice, costly=7)[0], "kernels": ["drop_in", "population"]}


def lattice(dice: random.Random) -> dict:
    name = dice.choice(["D2Q9", "D2Q9", "D2Q9", "D3Q15", "D3Q19", "D3Q27"])
    axes = int(name[1])
    collisions = ["bgk", "trt", "mrt", "regularized", "regularized_moments"]
    collisions += ["cumulant"] * 2 * (name in ("D2Q9", "D3Q27"))
    kinds = ["wall", "wall", "slip", "pressure_outlet", "open_outlet", {"inlet": [0] * axes}]
    faces = {}
    for axis in "xyz"[:axes]:
        if dice.randrange(4):
            faces |= {f"{axis}{side}": dice.choice(kinds) for side in "-+"}
    spec = {"family": "lbm", "lattice": name, "size": [16] * axes, "viscosity": 0.1}
    spec |= {"collision": dice.choice(collisions), "boundaries": faces}
    spec["storage"] = dice.choice(["f32", "f32", "f64", "f16"])
    for key, value in ("obstacles", {}), ("body_force", [0] * axes), ("smagorinsky", 0):
        if dice.randrange(3) > (key != "obstacles"):
            spec[key] = value
    spec["schedule"] = {"steps_per_sweep": dice.randrange(5 if axes == 2 else 3)}
    return spec


def model(dice: random.Random) -> dict:
    def size(most):
        top = most >> dice.randrange(most.bit_length() - 2)
        return dice.randint(top // 2, top)

    columns, bits = size(600) + 3, size(400)
    active = dice.randint(1, min(columns // 2, 40))
    inhibition = dice.choice(["global", "global", "local", "threshold"])
    pooler = {"columns": columns, "active_columns": active, "inhibition": inhibition}
    pooler |= {"inhibition_radius": size(40), "duty_cycle_period": size(100)}
    pooler["stimulus_threshold"] = dice.choice([0, 0, 1, 2])
    pooler["boost_strength"] = dice.choice([0, 3, 100]) * (inhibition != "threshold")
    pooler["min_pct_overlap_duty_cycle"] = dice.choice([0, 0.5])
    memory = {"cells_per_column": dice.randint(1, 32), "max_segments": size(700)}
    memory |= {"max_synapses_per_segment": size(255), "repeat_winners": bool(dice.randrange(2))}
    memory |= {"activation_threshold": 1, "min_threshold": 1}
    spec = {"family": "htm", "input_bits": bits, "spatial_pooler": pooler}
    items = dice.choice([0, 1, 32, 33, 64, 96, 256])
    return {**spec, "temporal_memory": memory, "schedule": {"group_items": items}}


def counter(dice: random.Random) -> dict:
    schedule = {"tile_items": dice.choice([1, 32, 96, 256]), "words_per_item": dice.randint(1, 5)}
    schedule |= {"table_items": dice.choice([1, 64, 160]), "table_run": dice.randint(1, 3000)}
    schedule["delegates"] = dice.randint(1, 500)
    drop_in = {"sections": dice.randint(100, 4000), "slots": dice.randint(4000, 8000)}
    return {"family": "sections", "schedule": schedule, "drop_in": drop_in}

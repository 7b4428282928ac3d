"""`kgen run` on published formulas: the AI Feynman set, and Fidget's prospero.vm."""

import csv
import json
import subprocess
import sys

import numpy as np

from harness import SOURCE, KgenTest, device_names, main, shared

ROWS_EACH = 8
HALF_ULP = 2.0**-24


class Bounded:
    """A value in f64, with a first-order bound on the error of computing it in f32."""

    def __init__(self, value, error):
        self.value, self.error = value, error

    @staticmethod
    def of(x):
        if isinstance(x, Bounded):
            return x
        return Bounded(np.float64(x), abs(x - float(np.float32(x))))

    @staticmethod
    def apply(function, half_ulps, *operands):
        operands = [Bounded.of(x) for x in operands]
        values = [x.value for x in operands]
        value = function(*values)
        error = half_ulps * HALF_ULP * abs(value)
        for i, x in enumerate(operands):
            error = error + abs(function(*values[:i], x.value + x.error, *values[i + 1 :]) - value)
        return Bounded(value, error)

    def __neg__(self):
        return Bounded(-self.value, self.error)


# The library is within 1 ULP of the correctly rounded result, which is 3 half ULPs in all.
OPERATORS = {
    "add": (np.add, 1),
    "sub": (np.subtract, 1),
    "mul": (np.multiply, 1),
    "truediv": (np.divide, 1),
    "pow": (np.power, 3),
}
for word, rule in OPERATORS.items():
    setattr(Bounded, f"__{word}__", lambda a, b, rule=rule: Bounded.apply(*rule, a, b))
    setattr(Bounded, f"__r{word}__", lambda a, b, rule=rule: Bounded.apply(*rule, b, a))
NAMES = {
    name: lambda x, name=name: Bounded.apply(getattr(np, name.replace("ln", "log")), 3, x)
    for name in ("exp", "ln", "sqrt", "sin", "cos", "tanh", "arcsin", "arccos")
} | {"pi": Bounded.of(np.pi)}


def feynman():
    """Each formula's name, its text, and the range of each of its variables."""
    for file in "FeynmanEquations.csv", "BonusEquations.csv":
        with shared(f"data/rpn/feynman/{file}").open(encoding="utf-8-sig", newline="") as stream:
            for row in csv.DictReader(stream):
                ranges = {
                    row[f"v{i}_name"]: (float(row[f"v{i}_low"]), float(row[f"v{i}_high"]))
                    for i in range(1, 11)
                    if row[f"v{i}_name"]
                }
                if row["Formula"]:
                    yield row["Filename"], row["Formula"], ranges


def write_feynman(folder):
    """One table for all: each formula has some rows where its variables are in their ranges."""
    formulas = list(feynman())
    random = np.random.default_rng(4)
    names = sorted({name for _, _, ranges in formulas for name in ranges})
    columns = {name: random.uniform(1, 5, len(formulas) * ROWS_EACH).astype("f4") for name in names}
    for i, (_, _, ranges) in enumerate(formulas):
        for name, (low, high) in ranges.items():
            columns[name][i * ROWS_EACH :][:ROWS_EACH] = random.uniform(low, high, ROWS_EACH)
    table = np.column_stack(list(columns.values()))
    np.savetxt(folder / "table.csv", table, "%.9g", ",", header=",".join(names), comments="")
    programs = {name: text for name, text, _ in formulas}
    (folder / "feynman.yaml").write_text(json.dumps({"family": "rpn", "programs": programs}))
    (folder / "feynman.txt").write_text("\n".join(programs.values()))
    return formulas, columns


class Feynman(KgenTest):
    COMPILED = ("run", "feynman.yaml", "table.csv")
    POPULATION = ("run", "rpn", "table.csv", "--programs", "feynman.txt")

    def setUp(self):
        super().setUp()
        self.formulas, self.columns = write_feynman(self.folder)

    def test_all_120_against_f64(self):
        self.assertEqual(len(self.formulas), 120)
        self.kgen(*self.COMPILED, "-o", "compiled.csv")
        self.kgen(*self.POPULATION, "-o", "population.npy")
        header, *lines = (self.folder / "compiled.csv").read_text().splitlines()
        self.assertEqual(header.split(","), [name for name, _, _ in self.formulas])
        found = np.loadtxt(lines, "f4", delimiter=",")
        np.testing.assert_array_equal(found, np.load(self.folder / "population.npy"))
        for i, (name, text, ranges) in enumerate(self.formulas):
            with self.subTest(name):
                rows = slice(i * ROWS_EACH, (i + 1) * ROWS_EACH)
                values = {v: Bounded(self.columns[v][rows].astype("f8"), 0) for v in ranges}
                exact = eval(text, {"__builtins__": {}}, NAMES | values)
                self.assertLess(np.median(exact.error / abs(exact.value)), 1e-3)
                np.testing.assert_array_less(abs(found[rows, i] - exact.value), 1.01 * exact.error)

    def test_one_digest_on_every_path_and_device(self):
        values, losses = set(), set()
        for device in device_names():
            for command in self.COMPILED, self.POPULATION:
                values.add(self.kgen_json(*command, "--device", device)["digest"])
            losses.add(self.kgen_json(*self.POPULATION, "--fit", "m", "--device", device)["digest"])
        self.assertEqual((len(values), len(losses)), (1, 1))


class Prospero(KgenTest):
    def test_published_figures(self):
        shape = shared("data/rpn/fidget/prospero.vm")
        convert = [sys.executable, SOURCE / "tools/rpn/vm_to_spec.py", shape]
        self.write("prospero.yaml", subprocess.check_output(convert))
        x, y = np.meshgrid(*[np.linspace(-1, 1, 256)] * 2)
        np.save(self.folder / "x.npy", np.append(x, [0, 0.5]))
        np.save(self.folder / "y.npy", np.append(y, [0, 0.5]))
        self.kgen("run", "prospero.yaml", "x.npy", "y.npy", "-o", "distance.npy")
        distance = np.load(self.folder / "distance.npy")[:, 0]
        self.assertEqual([f"{d:.7g}" for d in distance[-2:]], ["0.25", "-0.02819195"])
        self.assertEqual(np.count_nonzero(distance[:-2] < 0), 8150)


if __name__ == "__main__":
    main()

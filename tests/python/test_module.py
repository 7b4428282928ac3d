"""The Python module on host arrays. Results are held against NumPy, and against the command."""

import copy
import csv
import gc
import struct

import numpy as np

from harness import BUILD, KgenTest, device_names, main
from support.detector import HEADER, START, lines, value
from support.module import kgen, program

SIMULATOR = "sim:sm_90"
X, Y = np.random.default_rng(1).uniform(1, 2, (2, 301)).astype(np.float32)
RECORD = np.dtype([("tag", "i1"), ("weight", "f8"), ("counts", "i2", 3)], align=True)
same = np.testing.assert_array_equal


def quick_devices():
    """Those that need no compiler to load a bundle."""
    return [name for name in device_names("gpu", "simulator") if not name.startswith("opencl")]


def adder(device=SIMULATOR):
    kernel = program("vecadd/vecadd", device).kernel("vector_add_kernel")
    return lambda a, b, c, n=X.size: kernel(a, b, c, n, 512, items=300)


class Generating(KgenTest):
    def test_settings_and_targets_reach_the_command(self):
        settings = {"name": "a: 'é'", "programs": {"y": "x * 2"}, "rows": np.int64(7)}
        bundle = kgen.generate("rpn", settings, targets=["opencl"], output=self.folder)
        self.assertEqual(
            (bundle.name, bundle.family, bundle.targets), ("a: 'é'", "rpn", ["opencl"])
        )
        again = kgen.Bundle((self.folder / "a: 'é'.kgb").read_bytes())
        self.assertEqual(again.kernels, bundle.kernels)

    def test_a_wrong_spec_raises_the_commands_message(self):
        spec = self.write("wrong", "family: lbm\nviscosty: 1\n")
        with self.assertRaisesRegex(kgen.Error, r"(?s)wrong:2:1: error: .*viscosity"):
            kgen.generate(spec)

    def test_failures_of_the_library_have_its_status(self):
        for status, attempt in {
            "file": lambda: kgen.Bundle(self.folder / "absent.kgb"),
            "bundle": lambda: kgen.Flow(program("vecadd/vecadd", SIMULATOR)),
            "no_device": lambda: kgen.Device("opencl:99"),
            "argument": lambda: program("vecadd/vecadd", SIMULATOR).kernel("absent"),
            "unsupported": lambda: kgen.generate("vecadd", targets="opencl").load(SIMULATOR),
        }.items():
            with self.assertRaises(kgen.Error) as raised:
                attempt()
            self.assertEqual(raised.exception.status, status)

    def test_devices_are_those_of_the_command(self):
        self.assertEqual([d.name for d in kgen.devices() if not d.unfit], device_names())


class Kernels(KgenTest):
    def test_host_arrays_on_every_device(self):
        for device in device_names():
            out, twice, kept = np.zeros_like(X), X.copy(), np.full(400, 9, np.float32)
            adder(device)(X, Y, out)
            adder(device)(twice, twice, twice)
            adder(device)(X, Y.tolist(), kept)
            adder(device)(X[:0], Y[:0], out[:0], 0)
            same(out, X + Y, device)
            same(twice, X + X, device)
            same(kept, [*(X + Y), *[9] * 99], device)

    def test_an_array_stays_on_the_device_and_outlives_everything_else(self):
        for device in device_names():
            loaded = kgen.Bundle(BUILD / "tests/vecadd/vecadd.kgb").load(device)
            total = kgen.Array(loaded.device, X)
            for _ in range(2):
                addend = kgen.Array(loaded.device, Y)
                loaded.kernel("vector_add_kernel")(total, addend, total, len(X), 512, items=512)
            del loaded, addend
            gc.collect()
            same(total.read(), X + Y + Y, device)

    def test_every_kind_of_argument(self):
        record = np.array((-3, 0.1, (4, 5, 6)), RECORD)
        for device in quick_devices():
            kernels, out = program("runtime/arguments", device), np.zeros(10)
            for given in (record, record[()], struct.pack("bdhhhxx", -3, 0.1, 4, 5, 6)):
                arguments = -128, given, 65535, (1, 2, 3, 4.5), 200, np.int64(-7), [9, 8, 7, 6], out
                kernels.kernel("values")(*arguments, items=1, group=1)
                same(out, [-128, -3, 0.1, 6, 65535, 1, 4.5, 200, -7, 6])
            mirrored, other = np.zeros(64, np.uint32), np.arange(64)[::-1]
            kernels.kernel("mirror")(mirrored, 64, 1, 64 * 16, items=64, group=64)
            same(mirrored, 1002 * other + 2)

    def test_wrong_arrays_are_named(self):
        add, frozen, room = adder(), X.copy(), np.zeros(602, np.float32)
        frozen.flags.writeable = False
        foreign = kgen.Array(kgen.Device(SIMULATOR), X)
        for error, pattern, arguments in (
            (TypeError, "B must hold float32, but holds float64", (X, Y.astype(float), room)),
            (TypeError, "B must hold float32, but holds >f4", (X, Y.astype(">f4"), room)),
            (TypeError, "A must be an array or a tensor, but is a float", (1.0, Y, room)),
            (ValueError, r"C must be contiguous.*\(301,\) and strides \(8,\)", (X, Y, room[::2])),
            (ValueError, "C must be contiguous", (X, Y, room.reshape(2, -1).T)),
            (ValueError, "A must be contiguous", (X[::-1], Y, room)),
            (ValueError, "C is written to", (X, Y, frozen)),
            (ValueError, "C is written to", (X, Y, list(X))),
            (ValueError, "A and C overlap in part", (room[:301], Y, room[1:302])),
            (ValueError, "A is on another Device", (foreign, Y, room)),
            (ValueError, "n is -1, which does not fit in uint32", (X, Y, room, -1)),
            (TypeError, "n must be a whole number", (X, Y, room, 3.0)),
        ):
            with self.subTest(pattern), self.assertRaisesRegex(error, pattern):
                add(*arguments)
        self.assertFalse(room.any())

    def test_wrong_launches_are_named(self):
        values = program("runtime/arguments", SIMULATOR).kernel("values")
        good = [0, bytes(24), 0, [0] * 4, 0, 0, [0] * 4, np.zeros(10)]
        for error, pattern, arguments, sizes in (
            (TypeError, r"values\(a, r, .*out\) was given 7", good[1:], {}),
            (TypeError, "r is a struct of 24 bytes", [0, bytes(23), *good[2:]], {}),
            (ValueError, "v is a vector of 4 float32", [*good[:3], [0] * 3, *good[4:]], {}),
            (ValueError, "items must be from 0", good, {"items": -1}),
            (ValueError, "number of groups must be from 0", good, {"items": 2**40}),
            (ValueError, "1, 2 or 3 dimensions", good, {"items": (1, 1, 1, 1)}),
            (ValueError, "needs a group size", good, {"group": 0}),
        ):
            with self.subTest(pattern), self.assertRaisesRegex(error, pattern):
                values(*arguments, **{"items": 1, "group": 1, **sizes})
        values(*good, items=(1, 0), group=1)
        with self.assertRaisesRegex(TypeError, "cannot be pickled or copied"):
            copy.deepcopy(values.program)


class Formulas(KgenTest):
    def test_by_position_and_by_name(self):
        for device in quick_devices():
            formulas = kgen.Formulas(program("rpn/small", device))
            self.assertEqual((formulas.inputs, formulas.outputs), (["a", "b"], ["mean", "rest"]))
            expected = [(X + Y) / 2, np.fmod((X + Y) * X, Y)]
            same(formulas(np.stack([X, Y])), expected)
            out = np.empty((2, len(X)), np.float32)
            self.assertIs(formulas({"b": Y, "a": X, "unused": None}, out=out), out)
            same(out, expected)
            self.assertEqual(formulas({"a": [], "b": []}).shape, (2, 0))

    def test_wrong_tables_are_named(self):
        formulas, table = kgen.Formulas(program("rpn/small", SIMULATOR)), np.stack([X, Y])
        for error, pattern, given, out in (
            (ValueError, r"shape \(2, any\), but has \(301, 2\)", table.T.copy(), None),
            (ValueError, r"column b must have shape \(301,\)", {"a": X, "b": Y[1:]}, None),
            (KeyError, "no column 'b'", {"a": X}, None),
            (ValueError, r"out must have shape \(2, 301\)", table, X.copy()),
            (ValueError, "out overlaps the table", table, table),
        ):
            with self.subTest(pattern), self.assertRaisesRegex(error, pattern):
                formulas(given, out=out)


class StackMachine(KgenTest):
    def test_a_choice_between_a_scalar_and_a_vector_has_the_type_of_the_chosen(self):
        """No example can state this, since folding takes two scalars or two vectors."""
        bodies = {
            "a:any b:any -- y:any": "a.z > b.z ? a : b",
            "a:any b:any -- low:any high:any": "c = a.x < b.x; low = c ? a : b; high = c ? b : a",
            "p:any a:any b:any -- y:any": "p.y ? a : b",
        }
        opcodes = [
            {"name": f"own{i}", "code": 0x400 + i, "stack": stack, "body": body}
            for i, (stack, body) in enumerate(bodies.items())
        ]
        higher, ordered, either = (opcode["code"] for opcode in opcodes)
        v = (1, 2, 3)
        cases = [
            (higher, [9, v], [9]),
            (higher, [v, 9], [9]),
            (higher, [2, v], [v]),
            (higher, [v, 2], [v]),
            (ordered, [9, v], [v, 9]),
            (ordered, [v, 9], [v, 9]),
            (ordered, [v, 0], [0, v]),
            (either, [5, 9, v], [9]),
            (either, [(1, 0, 1), 9, v], [v]),
            (either, [(1, 0, 1), 8, 9], [9]),
        ]
        settings = {"kernels": "drop_in", "keep": [], "opcodes": opcodes}
        bundle = kgen.generate(self.write("own.yaml", "family: rpn\n"), settings)
        for device in device_names():
            run = bundle.load(device).kernel("modular_rpn_geometric_kernel")
            for code, operands, results in cases:
                codes = np.zeros(4, np.uint16)
                codes[: len(operands) + 1] = [*(isinstance(x, tuple) for x in operands), code]
                scalars = [x for x in operands if not isinstance(x, tuple)]
                vectors = np.float32([x for x in operands if isinstance(x, tuple)])
                state, count = np.zeros(260, np.uint32), len(operands) + 1
                run(0, codes.view(np.uint32), scalars, vectors, state, count, items=1, group=1)
                slots = [(*x, 1) if isinstance(x, tuple) else (x, 0, 0, 0) for x in results]
                with self.subTest(device=device, code=code, operands=operands):
                    same(state[:4], [0, len(results), 0, 0])
                    same(state.view(np.float32).reshape(-1, 4)[1 : 1 + len(results)], slots)


class Populations(KgenTest):
    def test_texts_and_tokens(self):
        for device in quick_devices():
            population = kgen.Population(program("rpn/population", device), ["x", "y"])
            population.set_table({"x": X, "y": Y}, target=X * Y)
            population.set_programs(["x * y", "3 * x", "x + z"])
            same(population.outputs(), [X * Y, 3 * X, X * np.nan])
            ((index, position, cause),) = population.faults()
            self.assertEqual((index, position), (2, 4))
            self.assertIn("z", cause)
            miss = 3.0 * X - X * Y
            losses, gradients = population.score_with_gradients()
            np.testing.assert_allclose(losses, [0, np.mean(miss**2), np.inf], 1e-6)
            np.testing.assert_allclose(gradients, [[0], [np.mean(2 * miss * X)], [0]], 1e-6)
            np.testing.assert_allclose(population.score("mae")[1], np.mean(miss), 1e-6)

            mul, column, constant, padding = 0x0A, 0x8000, 0xFFFE, 0xFFFF
            population.set_table(np.stack([X, Y]))
            tokens = [[mul, constant, column + 1], [mul, column, padding]]
            population.set_tokens(tokens, [[5], [0]], "prefix")
            same(population.outputs(), [5 * Y, X * np.nan])
            self.assertEqual([fault.program for fault in population.faults()], [1])
            with self.assertRaisesRegex(kgen.Error, "target"):
                population.score()
            for token in mul + 0.5, -1, 1 << 16, np.nan:
                with self.assertRaisesRegex(ValueError, f"tokens holds {token}, which does not"):
                    population.set_tokens([[column, token]])


class Flows(KgenTest):
    def test_fields_are_those_of_the_command(self):
        settings = "--set", "size=[24,16]", "--set", "viscosity=0.05", "--set", "steps=9"
        bundle = BUILD / "tests/lbm/lbm.kgb"
        report = self.kgen_json("run", bundle, *settings, "--device", SIMULATOR, "-o", "out")
        for device in quick_devices():
            flow = kgen.Flow(program("lbm/lbm", device), size=(24, 16), viscosity=0.05)
            flow.step(8)
            flow.step()
            self.assertEqual((flow.shape, flow.steps), ((16, 24), 9))
            for name, field in zip(("density", "velocity"), flow.fields()):
                same(field, np.load(self.folder / "out" / f"{name}.npy"))
            np.testing.assert_allclose(
                flow.loads()["y+"][0, :2], report["forces"]["y+"]["last"][:2]
            )

    def test_fields_and_walls_can_be_set(self):
        lid = {"y+": (-0.05, 0)}
        flow = kgen.Flow(program("lbm/lbm", SIMULATOR), size=(8, 6), wall_velocity=lid)
        flow.step(2)
        density, velocity = flow.fields()
        self.assertLess(velocity[-1, 4, 0], 0)
        flow.set_fields(density, 2 * velocity)
        self.assertEqual(flow.steps, 0)
        np.testing.assert_allclose(flow.fields()[1], 2 * velocity, atol=1e-7)
        with self.assertRaisesRegex(ValueError, r"velocity must have shape \(6, 8, 2\)"):
            flow.set_fields(density, density)
        with self.assertRaisesRegex(ValueError, "size must have 2 components"):
            kgen.Flow(flow.program, size=(8, 8, 8))
        with self.assertRaisesRegex(kgen.Error, "viscosity"):
            kgen.Flow(flow.program, viscosity=-1)

    def test_three_dimensions_doubles_and_obstacles(self):
        sphere = "(x - 4)**2 + (y - 3)**2 + (z - 3)**2 - 3"
        spec = self.write(
            "ball.yaml",
            "family: lbm\nlattice: D3Q19\nstorage: f64\nsize: [10, 7, 6]\nviscosity: 0.1\nsteps: 6\n"
            "boundaries: {x-: {inlet: [0.05, 0, 0]}, x+: pressure_outlet}\n"
            f"obstacles: {{ball: {{where: '{sphere}'}}}}\n",
        )
        bundle = kgen.generate(spec, targets="sm_90", output=self.folder)
        report = self.kgen_json("run", "ball.kgb", "--device", SIMULATOR, "-o", "out")
        drag = report["forces"]["ball"]["last"]

        def after_six_steps(**changes):
            flow = kgen.Flow(loaded, **changes)
            flow.step(6)
            return flow

        loaded = bundle.load(SIMULATOR)
        flow = after_six_steps()
        density, velocity = flow.fields()
        self.assertEqual((velocity.shape, velocity.dtype), ((6, 7, 10, 3), np.float64))
        same(velocity, np.load(self.folder / "out/velocity.npy"))
        same(flow.loads()["ball"][0], drag)
        same(after_six_steps(obstacles={"other": sphere}).loads()["other"][0], drag)
        slower = after_six_steps(inlet_velocity={"x-": (0.01, 0, "0 * y")}).loads()["ball"][0, 0]
        self.assertTrue(0 < slower < drag[0] / 3, (slower, drag))
        corners = np.array([(2, 1, 1), (7, 1, 1), (2, 6, 1), (2, 1, 5)], float)
        mesh = corners[[(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)], :]
        self.assertGreater(after_six_steps(obstacles={"wedge": mesh}).loads()["wedge"][0, 0], 0)
        flow.set_fields(density, velocity)
        np.testing.assert_allclose(flow.fields()[1], velocity, atol=1e-15)
        with self.assertRaisesRegex(TypeError, "density must hold float64"):
            flow.set_fields(density.astype(np.float32), velocity)


class Detectors(KgenTest):
    ROWS = 40
    TABLE = (
        ("value", np.array([value(row) for row in range(ROWS)])),
        ("timestamp", (START + 1800 * np.arange(ROWS)).astype("datetime64[s]")),
    )

    def rows(self, which):
        return {name: column[which] for name, column in self.TABLE}

    def test_scores_are_those_of_the_command_and_survive_a_move(self):
        rows = self.write("in.csv", HEADER + "".join(lines(self.ROWS)))
        self.kgen(
            "run", BUILD / "tests/htm/small.kgb", rows, "--device", SIMULATOR, "-o", "out.csv"
        )
        expected = list(csv.DictReader((self.folder / "out.csv").read_text().splitlines()))
        first = kgen.Detector(program("htm/small", SIMULATOR))
        before = first.score(self.rows(slice(25)))
        for device in quick_devices():
            second = kgen.Detector(program("htm/small", device), streams=2)
            second.load(first.save(), stream=1)
            scores = np.concatenate([before, second.score(self.rows(slice(25, None)), [1] * 15)])
            for name in ("anomaly", "raw"):
                same(scores[name], np.float32([row[f"{name}_score"] for row in expected]))
            same(scores["status"] == kgen.Detector.OK, [row["status"] == "ok" for row in expected])

    def test_missing_and_wrong_rows(self):
        detector = kgen.Detector(program("htm/small", SIMULATOR))
        times = np.array(["2020-01-01", "NaT", "2020-01-02"], "datetime64[ns]")
        scores = detector.score({"value": [1, 2, None], "timestamp": times})
        same(scores["status"], [detector.WARMUP, detector.MISSING, detector.MISSING])
        for error, pattern, table, streams in (
            (KeyError, "must map value, timestamp", {"value": [1]}, None),
            (
                ValueError,
                r"timestamp must have shape \(1,\)",
                {"value": [1], "timestamp": []},
                None,
            ),
            (TypeError, "datetime64 or seconds", {"value": [1], "timestamp": ["today"]}, None),
            (ValueError, "streams must be from 0 to 0", self.rows([0]), [1]),
        ):
            with self.subTest(pattern), self.assertRaisesRegex(error, pattern):
                detector.score(table, streams)


if __name__ == "__main__":
    main()

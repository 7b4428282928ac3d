"""`kgen run` and `kgen bench` for rpn on many rows, or on every device."""

import json
import os
import subprocess

import numpy as np
from test_run import RunTest

from harness import KGEN, device_names, environment, main
from support.bundles import plant


def mix(x):
    x = (x ^ x >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ x >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return x ^ x >> np.uint64(31)


def digest_of_first_column(values):
    """The definition, over the whole column at once."""
    golden = np.uint64(0x9E3779B97F4A7C15)
    key = mix(np.array([ord("0") + 1], np.uint64) * golden)
    words = mix(key + np.arange(1, len(values) + 1, dtype=np.uint64) * golden)
    return f"{mix(words ^ values.view(np.uint32)).sum():016x}"


class ReportedFaults(RunTest):
    """Faults that users of similar tools reported."""

    def test_on_both_paths(self):
        names = [f"c{i}" for i in range(1, 301)]
        cells = {"x": 3, "a": -7, "b": 5, "four": 4, "two": 2} | {n: n[1:] for n in names}
        cases = {
            "(-x)^2": "9",
            "-x^2": "-9",
            "rpn: -7 5 mod": "-2",
            "rpn: a b mod": "-2",
            "rpn: 4 -2 ^": "0.0625",
            "four ^ -two": "0.0625",
            " + ".join(names): "45150",
            "rpn: [1,2,3] [4,5,6] dot [0,1,0] swap scale mag": "32",
            "log(two - 2)": "-inf",
            "log(2 - 2)": "-inf",
        }
        self.write("t.csv", ",".join(cells) + "\n" + ",".join(map(str, cells.values())))
        self.write("p.txt", "\n".join(cases))
        programs = [{"rpn": text[5:]} if text.startswith("rpn:") else text for text in cases]
        spec = self.spec(**{f"p{i}": program for i, program in enumerate(programs)})
        for device in device_names():
            for path in [spec], ["rpn", "--programs", "p.txt"]:
                with self.subTest(device=device, path=path):
                    row = self.rows(*path, "t.csv", device=device)[1]
                    self.assertEqual(row, list(cases.values()))


class Pieces(RunTest):
    def test_results_do_not_depend_on_the_pieces(self):
        table = np.random.default_rng(5).uniform(-1, 1, (1_100_003, 3)).astype("f4")
        np.save(self.folder / "t.npy", table)
        np.save(self.folder / "head.npy", table[:1001])
        np.save(self.folder / "tail.npy", np.asfortranarray(table[1001:]))
        self.write("one.txt", "first + 2 * second")
        self.write("two.txt", "first + 2 * second\nthird")  # another column: shorter pieces
        expected = table[:, 0] + 2 * table[:, 1]
        run = "run", "--columns", "first,second,third", "-o", "out.npy"
        for more in ["sum.yaml", "t.npy"], ["rpn", "head.npy", "tail.npy", "--programs", "one.txt"]:
            self.assertEqual(
                self.kgen_json(*run, *more)["digest"], digest_of_first_column(expected)
            )
            np.testing.assert_array_equal(np.load(self.folder / "out.npy")[:, 0], expected)
        losses = []
        for programs in "one.txt", "two.txt":
            self.kgen(*run, "rpn", "t.npy", "--programs", programs, "--fit", "first")
            losses.append(np.load(self.folder / "out.npy")[0])
        self.assertEqual(losses[0], losses[1])
        self.assertAlmostEqual(losses[0], np.mean((expected - table[:, 0]).astype("f8") ** 2), 5)

    def peak_bytes(self, millions, *arguments):
        """Of a run whose table arrives through a pipe."""
        with subprocess.Popen(
            [KGEN, "run", *arguments, "-", "--json"],
            cwd=self.folder,
            env=environment({"ASAN_OPTIONS": "quarantine_size_mb=0"}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        ) as process:
            process.stdin.write(b"first,second\n")
            for _ in range(millions * 10):
                process.stdin.write(b"1,2\n" * 100_000)
            process.stdin.close()
            self.assertEqual(json.load(process.stdout)["rows"], millions * 1_000_000)
            return os.wait4(process.pid, 0)[2].ru_maxrss * 1024

    def test_memory_does_not_grow_with_the_rows(self):
        self.write("p.txt", "first")
        for more in (
            ["sum.yaml", "-o", "out.csv"],
            ["rpn", "--programs", "p.txt", "--fit", "second"],
        ):
            self.peak_bytes(1, *more)  # a driver that compiles needs more the first time
            growth = self.peak_bytes(8, *more) - self.peak_bytes(2, *more)
            self.assertLess(growth, 6_000_000 * 2)  # half of one column of the added rows


class Bench(RunTest):
    def test_a_spec_against_the_copy(self):
        device = device_names("gpu", "cpu")[0]
        report = self.kgen_json("bench", "sum.yaml", "--set", "rows=100001", "--device", device)
        (result,) = report["results"]
        self.assertEqual((result["case"], result["unit"]), ("sum 100001 rows", "GB/s"))
        self.assertAlmostEqual(result["rate"] * 1e9 * result["seconds"], 12 * 100001, 2)

    def test_a_wrong_result_gets_no_rate(self):
        device = device_names("cpu")[0]
        self.kgen("sum.yaml", "--set", "kernels=[compiled]", "--target", "opencl", "-o", ".")
        plant(self.folder / "sum.kgb", self.folder / "wrong.kgb", "opencl", b"2.0f", b"2.000001f")
        result = self.kgen("bench", "wrong.kgb", "--set", "rows=999", "--device", device, status=1)
        self.assertIn("sum differs from the host's result", result.stderr)
        self.assertEqual(result.stdout, "")


if __name__ == "__main__":
    main()

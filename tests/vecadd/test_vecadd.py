"""vecadd through the commands: against NumPy, and with faults planted in its bundle."""

import numpy as np

import harness
from support import bundles
from support.vecadd import BUNDLE, opencl_device

U64 = np.uint64


def mix(x):
    x = (x ^ x >> U64(30)) * U64(0xBF58476D1CE4E5B9)
    x = (x ^ x >> U64(27)) * U64(0x94D049BB133111EB)
    return x ^ x >> U64(31)


def word(key, positions):
    return mix(key + (np.array(positions, U64) + U64(1)) * U64(0x9E3779B97F4A7C15))


def operand(seed, count):
    uniform = (word(mix(np.array([seed], U64)), range(count)) >> U64(40)).astype(np.float32)
    return np.float32(100) * (uniform / np.float32(2**23) - np.float32(1))


def digest(name, values):
    """As docs/verify.md defines it."""
    key = np.zeros(1, U64)
    for byte in name.encode():
        key = word(key, [byte])
    return f"{mix(word(key, range(values.size)) ^ values.view(np.uint32).astype(U64)).sum():016x}"


class Run(harness.KgenTest):
    def test_every_device_has_the_bits_of_numpy(self):
        count, seed = 70001, 7
        expected = operand(2 * seed, count) + operand(2 * seed + 1, count)
        settings = ["--set", f"count={count}", "--set", f"seed={seed}"]
        for device in harness.device_names():
            with self.subTest(device):
                report = self.kgen_json("run", BUNDLE, *settings, "--device", device, "-o", "s.npy")
                self.assertEqual(np.load(self.folder / "s.npy").tobytes(), expected.tobytes())
                self.assertEqual(report["digest"], digest("sum", expected))
                self.assertEqual((report["device"], report["count"]), (device, count))
                self.assertEqual(report["simulated"], device.startswith("sim:"))


class Bench(harness.KgenTest):
    def test_the_report_is_consistent(self):
        harness.device_names("gpu", "cpu")
        report = self.kgen_json("bench", BUNDLE)
        (result,) = report["results"]
        self.assertEqual((result["case"], result["unit"]), ("vecadd 1048576 floats", "GB/s"))
        self.assertAlmostEqual(result["rate"], 12 * 2**20 / result["seconds"] / 1e9)
        self.assertAlmostEqual(result["limit"], report["copy_bytes_per_second"] / 1e9)
        self.assertAlmostEqual(result["ratio"], result["rate"] / result["limit"])

    def test_a_simulator_has_no_rate(self):
        simulator = harness.device_names("simulator")[0]
        error = self.kgen_json("bench", BUNDLE, "--device", simulator, status=2)["error"]
        self.assertIn("is a simulator", error["message"])


WRONG_SUM = (b"sum[i] = a[i] + b[i]", b"sum[i] = a[i] - b[i]")

# The source, what replaces it, a case that must fail, a part of its message, and one that must not.
SOURCE_FAULTS = [
    (*WRONG_SUM, "vecadd 257", "of 257 is", "drop-in 257"),
    (b"i < n; i += step)", b"i + 1 < n; i += step)", "drop-in 1", "is nan", "vecadd 1"),
    (b"i < end && i < count", b"i < end && i <= count", "vecadd 1", "past the end", "drop-in 1"),
    (
        b"C[i] = A[i] + B[i]",
        b"C[i] = A[i] + B[i] == 0 ? 0 : A[i] + B[i]",
        "drop-in edge values",
        "-0 + -0 is -0",
        "drop-in 1000",
    ),
    (b"__kernel", b"__kernal", "vecadd 1", "__kernal", "code object gfx942"),
]


class PlantedFaults(harness.KgenTest):
    def plant(self, target, old, new):
        return bundles.plant(BUNDLE, self.folder / "faulty.kgb", target, old, new)

    def verify(self, faulty, device):
        report = self.kgen_json("verify", faulty, "--device", device, status=1)
        return {result["case"]: result for result in report["results"]}

    def test_in_the_source(self):
        device = opencl_device()
        for old, new, failing, message, passing in SOURCE_FAULTS:
            with self.subTest(new):
                results = self.verify(self.plant("opencl", old, new), device)
                self.assertEqual(results[failing]["status"], "fail")
                self.assertIn(message, results[failing]["message"])
                self.assertEqual(results[passing]["status"], "pass")

    def test_in_the_ptx(self):
        devices = [d["name"] for d in harness.devices() if d["target"].startswith("sm_")]
        if not devices:
            self.skipTest("no device runs PTX")
        faulty = self.plant("sm_75", b"add.rn.f32", b"add.rz.f32")
        results = self.verify(faulty, devices[0])
        self.assertIn("of 1000 is", results["vecadd 1000"]["message"])

    def test_run_and_bench_give_no_result(self):
        arguments = [self.plant("opencl", *WRONG_SUM), "--set", "count=257"]
        for command in ["run", "-o", "sum.npy"], ["bench"]:
            report = self.kgen_json(*command, *arguments, "--device", opencl_device(), status=1)
            self.assertEqual(list(report), ["error"])
            self.assertIn("element 0 of 257", report["error"]["message"])
        self.assertEqual(list(self.snapshot()), ["faulty.kgb"])


if __name__ == "__main__":
    harness.main()

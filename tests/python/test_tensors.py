"""The Python module on tensors of a device: PyTorch's and CuPy's where they and a GPU are present,
and everywhere a stand-in with their interface, on the simulators."""

import contextlib
import ctypes
import importlib
import unittest
from unittest import mock

import numpy as np

from harness import KgenTest, device_names, main
from support.module import kgen, program

X, Y = np.random.default_rng(2).uniform(1, 2, (2, 1001)).astype(np.float32)
MEAN_AND_REST = [(X + Y) / 2, np.fmod((X + Y) * X, Y)]
same = np.testing.assert_array_equal


def add(device, a, b, c, **options):
    kernel = program("vecadd/vecadd", device).kernel("vector_add_kernel")
    kernel(a, b, c, len(X), 1024, items=1024, **options)


class Tensor:
    """Shows the memory of an Array through the CUDA array interface."""

    def __init__(self, device, values, **changes):
        self.array = kgen.Array(program("vecadd/vecadd", device).device, values)
        self.__cuda_array_interface__ = {
            "version": 3,
            "shape": values.shape,
            "typestr": values.dtype.str,
            "data": (self.array.address, False),
            **changes,
        }


class StandIn(KgenTest):
    def calls(self, work):
        """The library's calls that the work makes, each with the address of the stream it names."""
        made, function = [], kgen._c.function

        def watched(name):
            def record(*arguments):
                if name in ("launch", "stream_wait", "stream_follow", "event_record"):
                    made.append((name, function("stream_native")(arguments[0]) or 0))
                elif name in ("buffer_create", "buffer_write", "buffer_read", "buffer_copy"):
                    made.append(name)
                return function(name)(*arguments)

            return record

        with mock.patch.object(kgen._c, "function", watched):
            work()
        return made

    def test_no_copy_no_wait_and_the_callers_stream(self):
        for name in device_names("simulator"):
            device = program("vecadd/vecadd", name).device
            owned = [
                kgen._c.Handle("stream_create", "stream_destroy", device._handle) for _ in "ab"
            ]
            first, second = (kgen._c.function("stream_native")(stream) for stream in owned)
            a, b = Tensor(name, X, stream=first), Tensor(name, Y, stream=second)
            c = Tensor(name, 0 * X, stream=first)
            self.assertEqual(self.calls(lambda: add(name, a, a, c)), [("launch", first)])  # noqa: B023
            self.assertEqual(
                self.calls(lambda: add(name, c, b, c)),  # noqa: B023
                [
                    *[("event_record", second), ("stream_follow", first)],
                    ("launch", first),
                    *[("event_record", first), ("stream_follow", second)],
                ],
            )
            made = self.calls(lambda: add(name, c, a, c, stream=second))  # noqa: B023
            self.assertIn(("launch", second), made)
            kgen._c.call("stream_wait", owned[0])
            same(c.array.read(), X + X + Y + X)

    def test_the_default_stream_and_host_arrays_beside_tensors(self):
        out = np.zeros_like(X)
        tensor = Tensor("sim:sm_90", X, stream=1)
        self.assertIn(("launch", 0), self.calls(lambda: add("sim:sm_90", tensor, Y, out)))
        same(out, X + Y)

    def test_formulas_and_populations(self):
        name = "sim:sm_90"
        formulas, table = kgen.Formulas(program("rpn/small", name)), Tensor(name, np.stack([X, Y]))
        same(formulas(table), MEAN_AND_REST)
        same(formulas({"a": Tensor(name, X), "b": Y}), MEAN_AND_REST)
        population = kgen.Population(program("rpn/population", name), ["x", "y"])
        population.set_table(table, Tensor(name, Y))
        population.set_tokens(Tensor(name, np.array([[0x8001], [0x8000]], np.uint16)))
        np.testing.assert_allclose(population.score("mae"), [0, np.abs(X - Y).mean()], 1e-6)

    def test_wrong_tensors_are_named(self):
        name = "sim:sm_90"
        elsewhere = Tensor(name, X)
        elsewhere.__dlpack_device__ = lambda: (2, 1)
        for error, pattern, tensor in (
            (TypeError, "C must hold float32, but holds float16", Tensor(name, X, typestr="<f2")),
            (ValueError, "C must be contiguous", Tensor(name, X, strides=(8,))),
            (ValueError, "C is written to", Tensor(name, X, data=(256, True))),
            (ValueError, "C has a mask", Tensor(name, X, mask=X)),
            (ValueError, "C is on cuda:1, but the program is on sim:sm_90", elsewhere),
        ):
            with self.subTest(pattern), self.assertRaisesRegex(error, pattern):
                add(name, X, Y, tensor)
        with self.assertRaisesRegex(TypeError, "stream must be a stream"):
            add(name, X, Y, X.copy(), stream="default")
        with self.assertRaisesRegex(ValueError, "value is on a device, but must be on the host"):
            kgen.Detector(program("htm/small", name)).score({"value": elsewhere, "timestamp": X})


class OnTheGpu:
    """Side streams are first kept busy, so that work in any other stream would see old values."""

    DEVICE = "cuda:0"

    def setUp(self):
        if self.DEVICE not in device_names():
            self.skipTest("there is no CUDA device")
        try:
            self.library = importlib.import_module(self.NAME)
        except ImportError:
            self.skipTest(f"{self.NAME} is not installed")
        self.x, self.y = self.send(X), self.send(Y)
        self.synchronize()

    def test_launches_in_the_current_stream_without_waiting(self):
        late, out = self.x * 0, self.x * 0
        add(self.DEVICE, late + late, late, out)  # loads the code, which may wait
        self.synchronize()
        with self.side_stream() as idle:
            late[:] = self.x
            add(self.DEVICE, late, self.y, out)
            self.assertFalse(idle())
            same(self.fetch(out + out), 2 * (X + Y))

    def test_another_stream_is_ordered_after_and_before_the_current(self):
        late, out, other = self.x * 0, self.x * 0, self.new_stream()
        self.synchronize()
        with self.side_stream():
            late[:] = self.x
            add(self.DEVICE, late, self.y, out, stream=other)
            same(self.fetch(out), X + Y)

    def test_work_outlives_its_program(self):
        bundle = program("rpn/small", self.DEVICE).bundle
        formulas, table = kgen.Formulas(bundle.load(self.DEVICE)), self.send(np.stack([X, Y]))
        self.synchronize()
        with self.side_stream():
            results = formulas(table)
            del formulas
            same(self.fetch(results), MEAN_AND_REST)

    def test_slices_and_the_default_stream(self):
        room = self.send(np.zeros(2000, np.float32))
        add(self.DEVICE, self.x, Y, room[3:1004])
        same(self.fetch(room), [0, 0, 0, *(X + Y), *[0] * 996])

    def test_formulas_and_populations_answer_in_kind(self):
        formulas = kgen.Formulas(program("rpn/small", self.DEVICE))
        population = kgen.Population(program("rpn/population", self.DEVICE), ["a", "b"])
        tokens = self.send(np.array([[0x8000, 0x8001, 0x0A], [0x8001, 0xFFFF, 0xFFFF]], np.uint16))
        for _ in range(2):  # the second time, nothing is loaded or allocated
            table = self.send(np.zeros((2, len(X)), np.float32))
            self.synchronize()
            with self.side_stream():
                table[0], table[1] = self.x, self.y
                results = formulas(table)
                population.set_table(table, self.y)
                population.set_tokens(tokens)
                outputs, losses = population.outputs(), population.score("mae")
                for result in (results, outputs, losses):
                    self.assertIsInstance(result, type(table))
                same(self.fetch(results), MEAN_AND_REST)
                same(self.fetch(outputs), [X * Y, Y])
                np.testing.assert_allclose(self.fetch(losses), [np.mean(X * Y - Y), 0], 1e-6)

    def test_wrong_tensors_are_named(self):
        with self.assertRaisesRegex(TypeError, "A must hold float32, but holds .*float64"):
            add(self.DEVICE, self.send(X.astype(float)), Y, self.y)
        with self.assertRaisesRegex(ValueError, "A must be contiguous"):
            add(self.DEVICE, self.x[::2], Y, self.y)
        with self.assertRaisesRegex(ValueError, "A is on cuda:0, but the program is on sim:sm_90"):
            add("sim:sm_90", self.x, Y, Y.copy())

    def test_the_callers_context_can_be_named(self):
        context = ctypes.c_void_p()
        self.assertEqual(ctypes.CDLL("libcuda.so.1").cuCtxGetCurrent(ctypes.byref(context)), 0)
        loaded = program("rpn/small", self.DEVICE).bundle.load(
            kgen.Device(cuda_context=context.value)
        )
        same(self.fetch(kgen.Formulas(loaded)({"a": self.x, "b": self.y})), MEAN_AND_REST)

    @contextlib.contextmanager
    def side_stream(self):
        """Gives a function that says whether the stream has finished."""
        stream = self.new_stream()
        with self.current(stream):
            self.delay()
            yield lambda: self.finished(stream)


class PyTorch(OnTheGpu, unittest.TestCase):
    NAME = "torch"

    def send(self, values):
        return self.library.from_numpy(values).cuda()

    def fetch(self, tensor):
        return tensor.cpu().numpy()

    def synchronize(self):
        self.library.cuda.synchronize()

    def new_stream(self):
        return self.library.cuda.Stream()

    def current(self, stream):
        return self.library.cuda.stream(stream)

    def finished(self, stream):
        return stream.query()

    def delay(self):
        self.library.cuda._sleep(200_000_000)

    def test_tensors_on_the_host_and_those_that_cannot_be_taken(self):
        out = self.library.zeros(len(X))
        add(self.DEVICE, self.x, self.library.from_numpy(Y), out)
        same(out.numpy(), X + Y)
        with self.assertRaisesRegex(ValueError, "A requires a gradient"):
            add(self.DEVICE, self.x.clone().requires_grad_(), Y, out)
        for narrow in (self.x.bfloat16(), out.bfloat16()):
            with self.assertRaisesRegex(TypeError, "A .*bfloat16"):
                add(self.DEVICE, narrow, Y, out)


class CuPy(OnTheGpu, unittest.TestCase):
    NAME = "cupy"
    SPIN = """extern "C" __global__ void spin()
              { for (long long end = clock64() + 200000000; clock64() < end;); }"""

    def send(self, values):
        return self.library.asarray(values)

    def fetch(self, tensor):
        return tensor.get()

    def synchronize(self):
        self.library.cuda.Device().synchronize()

    def new_stream(self):
        return self.library.cuda.Stream(non_blocking=True)

    def current(self, stream):
        return stream

    def finished(self, stream):
        return stream.done

    def delay(self):
        self.library.RawKernel(self.SPIN, "spin")((1,), (1,), ())


if __name__ == "__main__":
    main()

"""Users' kernels give the expected bits, and the same ones, on every device."""

import json
from pathlib import Path

import harness
from support import host

HERE = Path(__file__).parent
NVIDIA = HERE / "miscompiled-3.yaml"

PROGRAM = """
#include "features.kgen.h"
#include <stdio.h>

int main(int count, char **arguments)
{
    kgen_error error = {0};
    kgen_bundle *bundle; kgen_device *device; kgen_stream *stream; kgen_program *program;
    kgen_buffer *buffer;
    float rows[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    kgen_grid grid = {{1}, {2}};
    if (count != 2 || kgen_bundle_open(features_bundle, &bundle, &error) ||
        kgen_device_open(arguments[1], &device, &error) ||
        kgen_stream_create(device, &stream, &error) ||
        kgen_program_load(device, bundle, &program, &error) ||
        kgen_buffer_create(device, sizeof rows, &buffer, &error) ||
        kgen_buffer_write(stream, buffer, 0, rows, sizeof rows, &error) ||
        features_reverse(program, stream, grid, buffer, 2, sizeof rows, &error) ||
        kgen_buffer_read(stream, buffer, 0, rows, sizeof rows, &error) ||
        kgen_stream_wait(stream, &error))
        return puts(error.message);
    printf("%g %g", (double)rows[0], (double)rows[5]);
    return fflush(stdout);
}
"""


class Devices(harness.KgenTest):
    def test_every_device_agrees(self):
        specs = [*sorted(set(HERE.glob("*.yaml")) - {NVIDIA}), harness.EXAMPLES / "softplus.yaml"]
        run = self.kgen("verify", *specs, "--against", HERE / "digests-v1.json", "--json")
        self.assertNotIn("those of that name", run.stderr, "put a new check in a new spec")
        results = json.loads(run.stdout)["results"]
        self.assertEqual({result["status"] for result in results}, {"pass"})
        for device in harness.device_names():
            self.assertEqual(sum(result["device"] == device for result in results), 17)

    def test_what_nvidias_compilers_get_wrong_is_right_but_on_its_opencl(self):
        names = [
            device["name"]
            for device in harness.devices()
            if not (device["target"] == "opencl" and "NVIDIA" in device["description"])
        ]
        results = self.kgen_json("verify", NVIDIA, "--device", ",".join(names))["results"]
        self.assertEqual({result["status"] for result in results}, {"pass"})
        self.assertEqual(sum(result["device"] in names for result in results), 7 * len(names))

    def test_what_ptxas_gets_wrong_is_left_out(self):
        """The simulator runs these forms rightly, so without a GPU only the text can show them."""
        self.kgen(NVIDIA, "--target", "sm_90", "-o", ".")
        text = (self.folder / "miscompiled-3.sm_90.ptx").read_text()
        self.assertNotRegex(text, r"neg\.s(16|32)|abs\.s|exit;|%tid\.y")

    def test_a_program_calls_the_typed_launcher(self):
        self.kgen(HERE / "features.yaml", "--target", "sm_90", "-o", ".")
        self.write("main.c", PROGRAM)
        files = ["main.c", "features.kgen.c", host.RUNTIME]
        host.output_of(*host.c_compiler(), *host.STRICT, *files, cwd=self.folder)
        self.assertEqual(host.output_of(self.folder / "a.out", "sim:sm_90"), "6 102")
        compiler = host.installed("g++")
        host.output_of(compiler, *host.STRICT, "-fsyntax-only", "features.kgen.h", cwd=self.folder)

    def test_tuning_rejects_a_value_that_changes_the_bits(self):
        self.write("k.cl", "__kernel void k(__global int *x) { x[get_global_id(0)] = STEP / 4; }")
        self.write(
            "k.yaml",
            "{family: kernel, source: k.cl, constants: {STEP: 2}, tune: {STEP: [1, 2, 4]},"
            " checks: [{global: 4096, local: 16 * STEP, args: {x: {count: 4096}}}]}",
        )
        device = harness.device_names("cpu")[0]
        cache = {"KGEN_CACHE": str(self.folder / "cache")}
        report = self.kgen_json("tune", "k.yaml", "--device", device, env=cache)
        rejected = {r["schedule"]: r["status"] == "rejected" for r in report["results"]}
        self.assertEqual(rejected, {"STEP_2": False, "STEP_1": False, "STEP_4": True})


if __name__ == "__main__":
    harness.main()

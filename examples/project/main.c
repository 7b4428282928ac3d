/* Runs a kernel of its own and a flow on the device that it is given, or else on the best one.
 * What it prints is the same on every device, to the last bit. */
#include "activation.kgen.h"
#include "cavity.kgen.h"

#include <kgen/lbm.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 32, STEPS = 100, GROUP = 64 };

static kgen_error error;

static void check(kgen_status status)
{
    if (status != KGEN_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

static void activate(kgen_program *program, kgen_stream *stream)
{
    float values[] = {-1.0f, 0.5f, 2.0f};
    kgen_buffer *buffer;
    kgen_grid grid = {{1}, {GROUP}}; /* one group of that many work-items */
    check(kgen_buffer_create(kgen_stream_device(stream), sizeof values, &buffer, &error));
    check(kgen_buffer_write(stream, buffer, 0, values, sizeof values, &error));
    check(activation_gelu(program, stream, grid, buffer, buffer, 3, &error));
    check(kgen_buffer_read(stream, buffer, 0, values, sizeof values, &error));
    check(kgen_stream_wait(stream, &error));
    printf("gelu: %.9g %.9g %.9g\n", values[0], values[1], values[2]);
    kgen_buffer_destroy(buffer);
}

static void stir(kgen_program *program, kgen_stream *stream)
{
    static float velocity[SIDE][SIDE][2];
    kgen_lbm *flow;
    check(kgen_lbm_create(program, stream, NULL, &flow, &error));
    check(kgen_lbm_step(flow, STEPS, &error));
    check(kgen_lbm_read_fields(flow, NULL, &velocity[0][0][0], &error));
    printf("speed under the lid: %.9g\n", velocity[SIDE - 1][SIDE / 2][0]);
    kgen_lbm_destroy(flow);
}

static void run(kgen_bytes bytes, void (*work)(kgen_program *, kgen_stream *), kgen_stream *stream)
{
    kgen_bundle *bundle;
    kgen_program *program;
    check(kgen_bundle_open(bytes, &bundle, &error));
    check(kgen_program_load(kgen_stream_device(stream), bundle, &program, &error));
    work(program, stream);
    kgen_program_destroy(program);
    kgen_bundle_close(bundle);
}

int main(int argc, char **argv)
{
    kgen_device *device;
    kgen_stream *stream;
    check(kgen_device_open(argc > 1 ? argv[1] : NULL, &device, &error));
    check(kgen_stream_create(device, &stream, &error));
    fprintf(stderr, "on %s\n", kgen_device_describe(device)->description);
    run(activation_bundle, activate, stream);
    run(cavity_bundle, stir, stream);
    kgen_stream_destroy(stream);
    kgen_device_close(device);
    return EXIT_SUCCESS;
}

/* On every device, strict results have the host's bits, and fast ones keep their bounds. */
#include "fast.kgen.h"
#include "strict.kgen.h"
#include "tests/math/cases.h"
#include "tests/runtime/support/checks.h"

enum { GROUP = 64, SIMULATED_CASES = 2048, CPU_CASES = 1 << 16, GPU_CASES = 1 << 22 };

/* The table of docs/math.md. The error is relative to the exact result, or to `least_scale` if that
 * is more. A range that starts above 0 is sampled evenly in its logarithm. */
static const struct fast_bound {
    uint function;
    float low, high, most_y;
    float least_scale, bound;
} fast_bounds[] = {
    {FUNCTION_sin, -6.2831f, 6.2831f, 0, 1, 0x1p-20f},
    {FUNCTION_sin, -314, 314, 0, 1, 0x1p-14f},
    {FUNCTION_cos, -6.2831f, 6.2831f, 0, 1, 0x1p-20f},
    {FUNCTION_cos, -314, 314, 0, 1, 0x1p-14f},
    {FUNCTION_tan, -1, 1, 0, 1, 0x1p-18f},
    {FUNCTION_exp, -87, 88, 0, 0, 0x1p-17f},
    {FUNCTION_exp2, -125, 127, 0, 0, 0x1p-21f},
    {FUNCTION_log, 0x1p-126f, 0x1p127f, 0, 1, 0x1p-21f},
    {FUNCTION_log2, 0x1p-126f, 0x1p127f, 0, 1, 0x1p-21f},
    {FUNCTION_log10, 0x1p-126f, 0x1p127f, 0, 1, 0x1p-21f},
    {FUNCTION_pow, 0x1p-8f, 0x1p8f, 8, 0, 0x1p-16f},
    {FUNCTION_tanh, -20, 20, 0, 1, 0x1p-20f},
    {FUNCTION_sigmoid, -40, 40, 0, 1, 0x1p-21f},
};

typedef struct {
    rig *rig;
    uint count;
    inputs *in;
    float *out;
} batch;

static int set_up(void **state, kgen_bytes bundle)
{
    batch *b = test_malloc(sizeof *b);
    rig_set_up((void **)&b->rig, bundle);
    const kgen_device_info *device = kgen_device_describe(b->rig->device);
    b->count = device->simulated                        ? SIMULATED_CASES
               : device->device_class == KGEN_CLASS_CPU ? CPU_CASES
                                                        : GPU_CASES;
    b->in = test_malloc(b->count * sizeof *b->in);
    b->out = test_malloc(b->count * sizeof *b->out);
    *state = b;
    return 0;
}

static int set_up_strict(void **state)
{
    return set_up(state, strict_bundle);
}

static int set_up_fast(void **state)
{
    return set_up(state, fast_bundle);
}

static int tear_down(void **state)
{
    batch *b = *state;
    rig_close(b->rig);
    test_free(b->in);
    test_free(b->out);
    test_free(b);
    return 0;
}

/* Both bundles have the same kernel, so one launcher serves. */
static void compute(batch *b, uint function)
{
    rig *r = b->rig;
    kgen_buffer *in = rig_buffer(r, b->in, b->count * sizeof *b->in);
    kgen_buffer *out = rig_buffer(r, NULL, b->count * sizeof *b->out);
    const kgen_grid grid = {{b->count / GROUP}, {GROUP}};
    OK(strict_results, r->program, r->stream, grid, function, in, out);
    rig_read(r, out, b->out);
    rig_drop_buffers((void **)&r);
}

static bool has_hosts_bits(const batch *b, uint function, uint i)
{
    return digest_term(i, b->out[i]) == digest_term(i, evaluate(function, b->in[i].x, b->in[i].y));
}

static void strict_results_have_the_hosts_bits(void **state)
{
    batch *b = *state;
    b->count = b->count < DIGESTED_CASES ? b->count : DIGESTED_CASES;
    for (uint f = 0; f < FUNCTION_COUNT; f++) {
        for (uint i = 0; i < b->count; i++)
            b->in[i] = case_inputs(f, i);
        compute(b, f);
        for (uint i = 0; i < b->count; i++)
            if (!has_hosts_bits(b, f, i))
                fail_msg("%s(%a, %a) is %a, but %a on the host", functions[f].name, b->in[i].x,
                         b->in[i].y, b->out[i], evaluate(f, b->in[i].x, b->in[i].y));
    }
}

static inputs fast_inputs(const struct fast_bound *row, uint index)
{
    const ulong random = mix_bits(index + 1u);
    const double u = (double)(random >> 32) * 0x1p-32, v = (double)(uint)random * 0x1p-31 - 1;
    const double x = row->low > 0 ? row->low * pow((double)row->high / row->low, u)
                                  : row->low + u * (row->high - row->low);
    return (inputs){(float)x, (float)v * row->most_y};
}

static void fast_results_keep_their_bounds(void **state)
{
    batch *b = *state;
    uint failures = 0;
    for (const struct fast_bound *row = fast_bounds; row < fast_bounds + COUNT_OF(fast_bounds);
         row++) {
        for (uint i = 0; i < b->count; i++)
            b->in[i] = fast_inputs(row, i);
        compute(b, row->function);
        double worst = 0;
        bool differs = false;
        for (uint i = 0; i < b->count; i++) {
            const double exact = reference(row->function, b->in[i].x, b->in[i].y);
            const double error = fabs(b->out[i] - exact) / fmax(fabs(exact), row->least_scale);
            worst = isnan(error) ? INFINITY : fmax(error, worst);
            differs = differs || !has_hosts_bits(b, row->function, i);
        }
        printf("fast %-7s on %g..%g: 2^%.1f%s\n", functions[row->function].name, row->low,
               row->high, log2(worst), differs ? "" : ", with the strict bits");
        failures += worst > row->bound || !differs;
    }
    assert_int_equal(failures, 0);
}

static int run(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(strict_results_have_the_hosts_bits, set_up_strict,
                                        tear_down),
        cmocka_unit_test_setup_teardown(fast_results_keep_their_bounds, set_up_fast, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

int main(int count, char **arguments)
{
    return on_every_device(count, arguments, run);
}

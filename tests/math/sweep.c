/* math_sweep BITS JUDGE [DEVICE]: runs each function on 2^BITS inputs.
 *
 * JUDGE is an OpenCL device, whose driver's f64 functions are the reference; MPFR settles what they
 * leave in doubt. DEVICE must then give the same digests. With 32 bits, which takes a GPU, that is
 * every input of a function of one argument, and the digests must also be the stored ones. */
#include "sweep.kgen.h"
#include "tests/math/cases.h"
#include "tests/runtime/support/checks.h"

#include <stdlib.h>

enum { GROUP = 64, LEAST_BITS = 6, MOST_ITEM_BITS = 18 };

typedef struct {
    ulong digest, worst;
} tally;

/* Fills doubts as the kernel does. A partial sweep strides by the golden ratio. */
static tally sweep(rig *r, uint function, uint bits, uint *doubts)
{
    static tally tallies[1 << MOST_ITEM_BITS];
    const uint item_bits = bits < MOST_ITEM_BITS ? bits : MOST_ITEM_BITS, items = 1u << item_bits;
    kgen_buffer *tally_buffer = rig_buffer(r, NULL, items * sizeof *tallies);
    doubts[0] = 0;
    kgen_buffer *doubt_buffer = rig_buffer(r, doubts, (1 + MOST_DOUBTS) * sizeof *doubts);
    const kgen_grid grid = {{items / GROUP}, {GROUP}};
    OK(sweep_sweep, r->program, r->stream, grid, function, functions[function].arity,
       functions[function].bound, 1u << (bits - item_bits), bits == 32 ? 1 : 0x9e3779b9u,
       tally_buffer, doubt_buffer);
    rig_read(r, tally_buffer, tallies);
    rig_read(r, doubt_buffer, doubts);
    rig_drop_buffers((void **)&r);

    tally total = {0};
    for (uint i = 0; i < items; i++) {
        total.digest += tallies[i].digest;
        total.worst = tallies[i].worst > total.worst ? tallies[i].worst : total.worst;
    }
    return total;
}

static bool settle(uint function, const uint *doubts)
{
    enum { MOST_PRINTED = 8 };
    uint failures = 0;
    for (uint i = 0; i < doubts[0] && i < MOST_DOUBTS && failures < MOST_PRINTED; i++) {
        const inputs in = sweep_inputs(functions[function].arity, doubts[1 + i]);
        failures += !check_precisely(function, in, evaluate(function, in.x, in.y));
    }
    return failures == 0 && doubts[0] <= MOST_DOUBTS;
}

static bool check(rig *judge, rig *other, uint function, uint bits)
{
    static uint doubts[1 + MOST_DOUBTS];
    const tally found = sweep(judge, function, bits, doubts);
    const bool within = settle(function, doubts);

    const inputs in = sweep_inputs(functions[function].arity, (uint)found.worst);
    const double error = error_of(evaluate(function, in.x, in.y), precise_value(function, in),
                                  least_scale(function, in.x));
    printf("%-9s %016lx  worst %.4f ULP (MPFR: %.4f) at %.9g", functions[function].name,
           found.digest, as_float((uint)(found.worst >> 32)), error, in.x);
    if (functions[function].arity == 2)
        printf(", %.9g", in.y);
    printf("; %u in doubt", doubts[0]);

    const bool same = !other || sweep(other, function, bits, doubts).digest == found.digest;
    const bool kept = bits < 32 || found.digest == stored_digests(function).sweep;
    printf("%s%s%s\n", within ? "" : "; BEYOND THE BOUND", same ? "" : "; THE DEVICES DIFFER",
           kept ? "" : "; NOT THE STORED DIGEST");
    fflush(stdout);
    return within && same && kept;
}

static rig *open_rig(const char *name)
{
    kgen_device *device;
    if (kgen_device_open(name, &device, &last_error) != KGEN_OK) {
        fprintf(stderr, "error: %s\n", last_error.message);
        exit(2);
    }
    printf("%s: %s\n", name, kgen_device_describe(device)->description);
    return rig_open(device, sweep_bundle);
}

int main(int count, char **arguments)
{
    const ulong bits = count == 3 || count == 4 ? strtoul(arguments[1], NULL, 10) : 0;
    if (bits < LEAST_BITS || bits > 32) {
        fputs("usage: math_sweep BITS JUDGE [DEVICE], as in: math_sweep 32 opencl cuda\n", stderr);
        return 2;
    }
    rig *judge = open_rig(arguments[2]);
    if (kgen_device_describe(judge->device)->driver != KGEN_DRIVER_OPENCL) {
        fputs("error: only an OpenCL device has the f64 functions to judge with\n", stderr);
        rig_close(judge);
        return 2;
    }
    rig *other = count == 4 ? open_rig(arguments[3]) : NULL;
    uint failures = 0;
    for (uint function = 0; function < FUNCTION_COUNT; function++)
        failures += !check(judge, other, function, (uint)bits);
    rig_close(judge);
    rig_tear_down((void **)&other);
    return failures > 0;
}

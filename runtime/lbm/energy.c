/* Kinetic energy. The device sums each lane of a layer, and the host adds up the lanes and then the
 * layers in order, so the ranks do not change a bit. */
#include "runtime/lbm/flow.h"

#include <math.h>
#include <stdlib.h>

enum { LANES_OF_A_ROW = 32 };

/* What lbm_energy does, for a plain box's bundle that lacks it. `sums` has room for a layer's
 * fields after the lanes. */
static kgen_status sum_on_host(kgen_lbm *flow, uint32_t layer, uint32_t lanes, float *sums,
                               kgen_error *error)
{
    size_t nx = flow->held[0];
    float *density = sums + lanes, *u = density + nx;
    TRY(kgen_lbm_read_layers(flow, &(kgen_lbm_layers){flow->slab.first + layer, 1, density, u},
                             error));
    for (size_t x = 0; x < nx; x++, u += 2)
        sums[x % lanes] =
            fmaf(density[x], fmaf(u[1], u[1], u[0] * u[0]), x < lanes ? 0 : sums[x % lanes]);
    return KGEN_OK;
}

static kgen_status sum_layers(kgen_lbm *flow, uint32_t lanes, void *sums, double *layers,
                              kgen_error *error)
{
    size_t real_bytes = flow->info.real_bytes;
    uint32_t most, own = flow->slab.own;
    kgen_buffer *staging = memory_staging(flow, lanes * real_bytes, &most);
    most = flow->whole_grid_only ? 1 : most;
    flow->values.lanes = kgen_pass_u32(lanes);
    for (uint32_t done = 0; done < own; done += most) {
        uint32_t count = own - done < most ? own - done : most;
        size_t numbers = (size_t)count * lanes;
        if (flow->whole_grid_only) {
            TRY(sum_on_host(flow, done, lanes, sums, error));
        } else {
            flow->values.fields = kgen_pass_buffer(staging);
            TRY(chore_launch(flow, ENERGY, flow->slab.below + done, count, numbers, error));
            TRY(flow_finish(
                flow, kgen_buffer_read(flow->stream, staging, 0, sums, numbers * real_bytes, error),
                error));
        }
        for (size_t k = 0; k < numbers; k++)
            layers[done + k / lanes] += real_at(sums, real_bytes, k) / 2;
    }
    return KGEN_OK;
}

kgen_status kgen_lbm_read_energy(kgen_lbm *flow, double *energy, kgen_error *error)
{
    TRY(kgen_lbm_wait(flow, error));
    uint32_t nx = flow->held[0];
    uint32_t lanes = flow->info.axes == 3 || nx < LANES_OF_A_ROW ? nx : LANES_OF_A_ROW;
    void *sums = calloc((size_t)flow->slab.own * lanes + 3 * (size_t)nx, flow->info.real_bytes);
    double *layers = calloc(ranks_most_layers(flow), sizeof *layers);
    kgen_status status = KGEN_ERROR_MEMORY;
    if (!sums || !layers)
        kgen_fail(error, status, "no host memory for the kinetic energy");
    else
        status = sum_layers(flow, lanes, sums, layers, error);
    if (status == KGEN_OK)
        status = ranks_sum_layers(flow, layers, 1, energy, error);
    free(layers);
    free(sums);
    return status;
}

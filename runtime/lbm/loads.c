/* Loads on walls and obstacles. The device gives each link's share. The host adds them up
 * in order within each layer and then layer by layer, so the ranks do not change a bit. */
#include "runtime/lbm/flow.h"

#include <stdlib.h>
#include <string.h>

enum { LOAD_NUMBERS = sizeof(kgen_lbm_load) / sizeof(double) };

static uint32_t x_of(link l)
{
    return l.place & ((1U << LINK_DIRECTION_SHIFT) - 1);
}

/* A cell's place in the whole grid. */
static void locate(const kgen_lbm *flow, const link_run *run, link l, uint32_t at[3])
{
    at[0] = x_of(l);
    at[1] = l.row % flow->held[1];
    at[2] = 0;
    at[flow->info.axes - 1] = run->layer;
}

static bool is_wall(const kgen_lbm *flow, int axis, int c, const uint32_t at[3])
{
    bool crosses = c != 0 && at[axis] == (c > 0 ? 0 : flow->info.size[axis] - 1);
    return crosses && flow->physics.faces[2 * axis + (c < 0)] == FACE_WALL;
}

/* What the links of one cell give their body, summed in the flow's own precision. A link through a
 * corner gives each wall the part normal to it, and half of the part along their edge. Since
 * populations lack their weights, the pressure of the fluid at rest counts for nothing. */
static void share_of_cell(const kgen_lbm *flow, const link_run *run, const uint32_t at[3],
                          const void *exchanged, size_t first, size_t count, double share[3])
{
    const physics *p = &flow->physics;
    for (size_t k = first; k < first + count; k++) {
        const int *c = p->velocity[flow->tables.links[k].place >> LINK_DIRECTION_SHIFT];
        bool walls[3];
        for (int axis = 0; axis < 3; axis++)
            walls[axis] = run->body < KGEN_LBM_FACE_COUNT && is_wall(flow, axis, c[axis], at);
        int rivals = walls[0] + walls[1] + walls[2];
        for (int axis = 0; axis < 3; axis++) {
            double part = walls[axis] ? axis == (int)run->body / 2 : rivals == 2 ? 0.5 : 1;
            share[axis] -= part * c[axis] * real_at(exchanged, p->real_bytes, k);
            if (p->real_bytes == sizeof(float))
                share[axis] = (float)share[axis];
        }
    }
}

/* lbm_wall_forces gives shares, along each face of the held grid. */
static void share_from_kernel(const kgen_lbm *flow, uint32_t face, link l, const float *shares,
                              double share[3])
{
    size_t nx = flow->held[0], ny = flow->held[1];
    size_t cell = face < 2 ? face * ny + l.row : 2 * ny + (face - 2) * nx + x_of(l);
    share[0] = shares[2 * cell];
    share[1] = shares[2 * cell + 1];
}

/* Every link starts at its cell's centre and pushes along itself, so that point gives the torque.
 */
static void add_run(const kgen_lbm *flow, const link_run *run, size_t first, const void *results,
                    double *load)
{
    const link *links = flow->tables.links;
    for (size_t end = first + run->count, count; first < end; first += count) {
        for (count = 1; first + count < end; count++)
            if (links[first + count].row != links[first].row ||
                x_of(links[first + count]) != x_of(links[first]))
                break;
        uint32_t at[3];
        locate(flow, run, links[first], at);
        double share[3] = {0};
        if (flow->whole_grid_only)
            share_from_kernel(flow, run->body, links[first], results, share);
        else
            share_of_cell(flow, run, at, results, first, count, share);
        for (uint32_t axis = 0; axis < 3; axis++) {
            uint32_t next = (axis + 1) % 3, last = (axis + 2) % 3;
            load[axis] += share[axis];
            if (axis == 2 || flow->info.axes == 3)
                load[3 + axis] += (at[next] + 0.5) * share[last] - (at[last] + 0.5) * share[next];
        }
    }
}

static kgen_status add_layers(kgen_lbm *flow, void *results, double *layers, kgen_error *error)
{
    const tables *t = &flow->tables;
    if (t->link_count == 0)
        return KGEN_OK;
    size_t bytes = kgen_buffer_size(flow->arrivals);
    flow->values.exchange = kgen_pass_u32(true);
    TRY(flow->whole_grid_only
            ? chore_launch(flow, WALL_FORCES, 0, 0, bytes / sizeof(float[2]), error)
            : chore_launch(flow, FOLLOW_LINKS, 0, 0, t->link_count, error));
    TRY(flow_finish(flow, kgen_buffer_read(flow->stream, flow->arrivals, 0, results, bytes, error),
                    error));
    size_t first = 0;
    for (const link_run *run = t->runs; run < t->runs + t->run_count; first += run++->count)
        if (run->body >= KGEN_LBM_FACE_COUNT || flow->physics.faces[run->body] == FACE_WALL)
            add_run(flow, run, first, results,
                    &layers[((run->layer - flow->slab.first) * flow->body_count + run->body) *
                            LOAD_NUMBERS]);
    return KGEN_OK;
}

static kgen_status read_loads(kgen_lbm *flow, kgen_lbm_load *loads, size_t count, kgen_error *error)
{
    TRY(kgen_lbm_wait(flow, error));
    size_t width = flow->body_count * LOAD_NUMBERS;
    void *results = malloc(kgen_buffer_size(flow->arrivals) + 1);
    double *layers = calloc(1 + ranks_most_layers(flow), width * sizeof *layers);
    kgen_status status = KGEN_ERROR_MEMORY;
    if (!results || !layers)
        kgen_fail(error, status, "no host memory for the forces");
    else
        status = add_layers(flow, results, layers + width, error);
    if (status == KGEN_OK)
        status = ranks_sum_layers(flow, layers + width, width, layers, error);
    if (status == KGEN_OK)
        memcpy(loads, layers, count * sizeof *loads);
    free(layers);
    free(results);
    return status;
}

kgen_status kgen_lbm_read_loads(kgen_lbm *flow, kgen_lbm_load *loads, kgen_error *error)
{
    return read_loads(flow, loads, flow->body_count, error);
}

kgen_status kgen_lbm_read_wall_loads(kgen_lbm *flow, kgen_lbm_load *loads, kgen_error *error)
{
    return read_loads(flow, loads, KGEN_LBM_FACE_COUNT, error);
}

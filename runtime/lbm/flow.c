/* Making a flow, stepping it, and finding where it blew up. */
#include "runtime/lbm/flow.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Rows start on 128-byte lines, where that costs under 1/32 of the memory. */
static uint32_t pitch_for(uint32_t nx)
{
    uint32_t padded = (nx + 31) / 32 * 32;
    return padded - nx <= nx / 32 ? padded : nx;
}

static kgen_status describe(kgen_lbm *flow, const kgen_lbm_config *config, kgen_error *error)
{
    const kgen_bundle *bundle = kgen_program_bundle(flow->program);
    physics *p = &flow->physics;
    TRY(physics_derive(bundle, config, p, error));
    uint64_t rows = layer_rows(p);
    flow->info = (kgen_lbm_info){.size = {p->size[0], p->size[1], p->size[2]},
                                 .axes = p->axes,
                                 .directions = p->directions,
                                 .layers = p->size[p->axes - 1],
                                 .layer_cells = p->size[0] * rows,
                                 .real_bytes = p->real_bytes,
                                 .cell_bytes = p->values * p->value_bytes,
                                 .sound_speed_squared = p->sound_speed_squared};
    flow->info.cells = flow->info.layer_cells * flow->info.layers;
    flow->pitch = pitch_for(p->size[0]);
    flow->layer_bytes = flow->pitch * rows * flow->info.cell_bytes;
    flow->whole_grid_only = !bundle_kernel(bundle, "lbm_set_layers", NULL);
    flow->body_count = KGEN_LBM_FACE_COUNT + config->obstacle_count;
    return KGEN_OK;
}

static kgen_status count_solid_cells(kgen_lbm *flow, kgen_error *error)
{
    void *counts;
    TRY(ranks_gather(flow, &flow->tables.solid_cells, sizeof(uint64_t), &counts, error));
    for (uint32_t rank = 0; rank < ranks_count(flow); rank++)
        flow->info.solid_cells += ((const uint64_t *)counts)[rank];
    free(counts);
    return KGEN_OK;
}

static kgen_status set_up(kgen_lbm *flow, const kgen_lbm_config *config, kgen_error *error)
{
    TRY(ranks_agree(flow, describe(flow, config, error), error));
    TRY(flow_plan(flow, config, error));
    kgen_status status = memory_allocate(flow, config, error);
    if (status == KGEN_OK)
        status = fields_from_formulas(flow, config, error);
    TRY(ranks_agree(flow, status, error));
    TRY(count_solid_cells(flow, error));
    return kgen_lbm_restart(flow, 0, error);
}

kgen_status kgen_lbm_create(kgen_program *program, kgen_stream *stream,
                            const kgen_lbm_config *config, kgen_lbm **flow, kgen_error *error)
{
    *flow = NULL;
    kgen_lbm_config own;
    TRY(kgen_lbm_defaults(kgen_program_bundle(program), &own, error));
    if (config)
        own = *config;
    kgen_lbm *made = calloc(1, sizeof *made);
    if (!made)
        return kgen_fail(error, KGEN_ERROR_MEMORY, "no host memory for a flow");
    made->program = program;
    made->stream = stream;
    made->ranks = own.ranks && own.ranks->count > 1 ? own.ranks : NULL;
    void *obstacles = NULL;
    kgen_status status =
        kgen_lbm_load_obstacles(kgen_program_bundle(program), &own, &obstacles, error);
    if (status == KGEN_OK)
        status = set_up(made, &own, error);
    free(obstacles);
    if (status == KGEN_OK)
        *flow = made;
    else
        kgen_lbm_destroy(made);
    return status;
}

void kgen_lbm_destroy(kgen_lbm *flow)
{
    if (!flow)
        return;
    kgen_stream_wait(flow->stream, NULL);
    memory_free(flow);
    free(flow);
}

const kgen_lbm_info *kgen_lbm_describe(const kgen_lbm *flow)
{
    return &flow->info;
}

kgen_status flow_finish(kgen_lbm *flow, kgen_status status, kgen_error *error)
{
    kgen_status waited = kgen_stream_wait(flow->stream, status == KGEN_OK ? error : NULL);
    return status == KGEN_OK ? waited : status;
}

static kgen_status clear_faults(kgen_lbm *flow, kgen_error *error)
{
    for (int side = 0; side < 2; side++)
        TRY(kgen_buffer_fill(flow->stream, flow->faults[side], 0, 0, sizeof(uint64_t), error));
    return KGEN_OK;
}

kgen_status kgen_lbm_restart(kgen_lbm *flow, uint64_t steps, kgen_error *error)
{
    TRY(clear_faults(flow, error));
    flow->info.steps = steps;
    flow->failed_step = 0;
    TRY(halos_send(flow, error));
    return flow_finish(flow, halos_receive(flow, error), error);
}

/* Sets the sweep's arguments, and takes its results for the current grid. A sweep's mark says where
 * it started: the step, and the grid that holds it. It is never 0. */
static kgen_status begin_sweep(kgen_lbm *flow, const sweep *s, kgen_error *error)
{
    argument_values *v = &flow->values;
    if (flow->info.in_place) {
        size_t links = flow->tables.link_count;
        v->exchange = kgen_pass_u32(false);
        if (links)
            TRY(chore_launch(flow, FOLLOW_LINKS, 0, 0, links, error));
        arguments_slide(flow, flow->slides + 1);
        if (links)
            TRY(chore_launch(flow, PATCH_LINKS, 0, 0, links, error));
    }
    v->source = kgen_pass_buffer(flow_grid(flow));
    v->source_fault = kgen_pass_buffer(flow->faults[flow->current]);
    v->mark = kgen_pass_u64(2 * (flow->info.steps + 1) + flow->current);
    flow->current ^= 1;
    v->target = v->grid = kgen_pass_buffer(flow_grid(flow));
    v->target_fault = kgen_pass_buffer(flow->faults[flow->current]);
    v->rings = kgen_pass_local(s->schedule->local_bytes);
    flow->info.steps += s->steps;
    return KGEN_OK;
}

static kgen_status sweep_layers(kgen_lbm *flow, const sweep *s, uint32_t first, uint32_t count,
                                uint32_t rows_per_group, kgen_error *error)
{
    flow->values.first_layer = kgen_pass_u32(first);
    flow->values.layer_count = kgen_pass_u32(count);
    flow->values.rows_per_group = kgen_pass_u32(rows_per_group);
    return call_launch(flow, &s->call, s->tiles * divide_up(count, rows_per_group), error);
}

/* The edges that neighbours need go first, and travel while the interior is swept. */
static kgen_status take_sweep(kgen_lbm *flow, const sweep *s, kgen_error *error)
{
    TRY(begin_sweep(flow, s, error));
    uint32_t depth = flow->halos.depth;
    if (s->overlaps) {
        if (flow->slab.below)
            TRY(sweep_layers(flow, s, s->first - depth, depth, depth, error));
        if (flow->slab.above)
            TRY(sweep_layers(flow, s, s->first + s->count, depth, depth, error));
        TRY(halos_send(flow, error));
    }
    TRY(sweep_layers(flow, s, s->first, s->count, s->rows_per_group, error));
    if (!s->overlaps)
        TRY(halos_send(flow, error));
    return halos_receive(flow, error);
}

static kgen_status blown_up(const kgen_lbm *flow, kgen_error *error)
{
    char or_later[48] = "";
    if (flow->ranks && flow->sweeps[0].steps > 1)
        snprintf(or_later, sizeof or_later, ", or by step %" PRIu64,
                 flow->failed_step + flow->sweeps[0].steps - 1);
    return kgen_fail(error, KGEN_ERROR_RESULT,
                     "the flow blew up: values stopped being finite at step %" PRIu64 "%s\n"
                     "raise the viscosity, or keep the Reynolds number with a larger grid",
                     flow->failed_step, or_later);
}

kgen_status kgen_lbm_step(kgen_lbm *flow, uint64_t steps, kgen_error *error)
{
    if (flow->failed_step)
        return blown_up(flow, error);
    for (const sweep *s = flow->sweeps; steps > 0; s++)
        for (; steps >= s->steps; steps -= s->steps)
            TRY(take_sweep(flow, s, error));
    return KGEN_OK;
}

static kgen_status read_mark(kgen_lbm *flow, uint64_t *mark, kgen_error *error)
{
    TRY(kgen_buffer_read(flow->stream, flow->faults[flow->current], 0, mark, sizeof *mark, error));
    return kgen_stream_wait(flow->stream, error);
}

/* Goes back to the start of the sweep that failed and takes it again in single steps, so that the
 * step named does not depend on the schedule. Ranks cannot: the others have gone on. */
static kgen_status replay(kgen_lbm *flow, uint64_t *mark, kgen_error *error)
{
    flow->current = *mark % 2;
    flow->info.steps = *mark / 2 - 1;
    TRY(clear_faults(flow, error));
    for (uint32_t step = 0; step < flow->sweeps[0].steps; step++)
        TRY(take_sweep(flow, &flow->sweeps[flow->sweep_count - 1], error));
    uint64_t exact = 0;
    TRY(read_mark(flow, &exact, error));
    if (exact)
        *mark = exact;
    return KGEN_OK;
}

kgen_status kgen_lbm_wait(kgen_lbm *flow, kgen_error *error)
{
    if (!flow->failed_step) {
        uint64_t mark = 0;
        TRY(read_mark(flow, &mark, error));
        mark--; /* so that 0 comes last */
        TRY(ranks_least(flow, &mark, error));
        if (++mark == 0)
            return KGEN_OK;
        if (!flow->ranks && flow->sweeps[0].steps > 1)
            TRY(replay(flow, &mark, error));
        flow->info.steps = flow->failed_step = mark / 2;
    }
    return blown_up(flow, error);
}

/* Making a flow, stepping it, and finding where it blew up. */
#include "runtime/lbm/flow.h"

#include <inttypes.h>
#include <stdlib.h>

/* Rows start on 128-byte lines, where that costs under 1/32 of the memory. */
static uint32_t pitch_for(uint32_t nx)
{
    uint32_t padded = (nx + 31) / 32 * 32;
    return padded - nx <= nx / 32 ? padded : nx;
}

static kgen_status allocate(kgen_lbm *flow, kgen_error *error)
{
    kgen_device *device = kgen_program_device(flow->program);
    const kgen_device_info *limits = kgen_device_describe(device);
    const uint32_t *size = flow->info.size;
    uint64_t grid_bytes = (uint64_t)flow->pitch * size[1] * flow->info.directions * sizeof(float);
    flow->info.device_bytes = 2 * (grid_bytes + sizeof(uint64_t));

    kgen_memory_use use;
    TRY(kgen_device_memory(device, &use, error));
    uint64_t available = use.available_bytes;
    if (available / 2 > limits->max_buffer_bytes)
        available = 2 * limits->max_buffer_bytes;
    if (flow->info.device_bytes > available)
        return kgen_fail(error, KGEN_ERROR_MEMORY,
                         "a grid of %" PRIu32 " x %" PRIu32 " needs %" PRIu64
                         " bytes, but %s (%s) has %" PRIu64 " available\n"
                         "choose a size of at most %" PRIu64 " cells, or a larger device",
                         size[0], size[1], flow->info.device_bytes, limits->name,
                         limits->description, available,
                         available / (2 * sizeof(float) * flow->info.directions) / 33 * 32);
    for (int side = 0; side < 2; side++) {
        TRY(kgen_buffer_create(device, grid_bytes, &flow->grids[side], error));
        TRY(kgen_buffer_create(device, sizeof(uint64_t), &flow->faults[side], error));
    }
    return KGEN_OK;
}

static kgen_status set_up(kgen_lbm *flow, const kgen_lbm_config *config, kgen_error *error)
{
    TRY(physics_derive(kgen_program_bundle(flow->program), config, &flow->physics, error));
    flow->info = (kgen_lbm_info){.size = {config->size[0], config->size[1], 1},
                                 .axes = AXES,
                                 .directions = flow->physics.directions,
                                 .cells = (uint64_t)config->size[0] * config->size[1]};
    flow->pitch = pitch_for(config->size[0]);
    TRY(allocate(flow, error));
    TRY(sweeps_plan(flow, config, error));
    flow->info.schedule = flow->sweeps[0].schedule;
    flow->info.steps_per_sweep = flow->sweeps[0].steps;
    return fields_from_formulas(flow, config, error);
}

kgen_status kgen_lbm_create(kgen_program *program, kgen_stream *stream,
                            const kgen_lbm_config *config, kgen_lbm **flow, kgen_error *error)
{
    *flow = NULL;
    kgen_lbm_config defaults;
    TRY(kgen_lbm_defaults(kgen_program_bundle(program), &defaults, error));
    kgen_lbm *made = calloc(1, sizeof *made);
    if (!made)
        return kgen_fail(error, KGEN_ERROR_MEMORY, "no host memory for a flow");
    made->program = program;
    made->stream = stream;
    kgen_status status = set_up(made, config ? config : &defaults, error);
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
    for (int side = 0; side < 2; side++) {
        kgen_buffer_destroy(flow->grids[side]);
        kgen_buffer_destroy(flow->faults[side]);
    }
    kgen_buffer_destroy(flow->wall_forces);
    free(flow);
}

const kgen_lbm_info *kgen_lbm_describe(const kgen_lbm *flow)
{
    return &flow->info;
}

kgen_status flow_launch_over(kgen_lbm *flow, const char *name, uint64_t count,
                             const kgen_argument *arguments, size_t argument_count,
                             kgen_error *error)
{
    kgen_kernel *kernel;
    TRY(kgen_program_kernel(flow->program, name, flow->info.schedule, &kernel, error));
    uint64_t items = kgen_kernel_describe(kernel)->group_size[0];
    if (items == 0)
        return kgen_fail(error, KGEN_ERROR_BUNDLE,
                         "%s has no group size\ngenerate the bundle again", name);
    kgen_grid grid = {.groups = {(uint32_t)((count + items - 1) / items)}};
    return kgen_launch(flow->stream, kernel, grid, arguments, argument_count, error);
}

kgen_status flow_finish(kgen_lbm *flow, kgen_status status, kgen_error *error)
{
    kgen_status waited = kgen_stream_wait(flow->stream, status == KGEN_OK ? error : NULL);
    return status == KGEN_OK ? waited : status;
}

/* A sweep's mark says where it started: the step, and the grid that holds it. It is never 0. */
static kgen_status launch_sweep(kgen_lbm *flow, const sweep *s, kgen_error *error)
{
    unsigned from = flow->current, to = !from;
    const physics *p = &flow->physics;
    const kgen_argument arguments[] = {
        kgen_pass_buffer(flow->grids[from]),
        kgen_pass_buffer(flow->grids[to]),
        kgen_pass_buffer(flow->faults[from]),
        kgen_pass_buffer(flow->faults[to]),
        kgen_pass_u64(2 * (flow->info.steps + 1) + from),
        kgen_pass_u32(flow->info.size[0]),
        kgen_pass_u32(flow->info.size[1]),
        kgen_pass_u32(flow->pitch),
        kgen_pass_u32(s->rows_per_group),
        kgen_pass_f32(p->omega_even),
        kgen_pass_f32(p->omega_odd),
        kgen_pass_f32(p->slide[KGEN_LBM_X_MINUS]),
        kgen_pass_f32(p->slide[KGEN_LBM_X_PLUS]),
        kgen_pass_f32(p->slide[KGEN_LBM_Y_MINUS]),
        kgen_pass_f32(p->slide[KGEN_LBM_Y_PLUS]),
    };
    TRY(kgen_launch(flow->stream, s->kernel, (kgen_grid){.groups = {s->groups}}, arguments,
                    sizeof arguments / sizeof *arguments, error));
    flow->current = to;
    flow->info.steps += s->steps;
    return KGEN_OK;
}

static kgen_status blown_up(const kgen_lbm *flow, kgen_error *error)
{
    return kgen_fail(error, KGEN_ERROR_RESULT,
                     "the flow blew up: values stopped being finite at step %" PRIu64 "\n"
                     "raise the viscosity, or keep the Reynolds number with a larger grid",
                     flow->failed_step);
}

kgen_status kgen_lbm_step(kgen_lbm *flow, uint64_t steps, kgen_error *error)
{
    if (flow->failed_step)
        return blown_up(flow, error);
    for (const sweep *s = flow->sweeps; steps > 0; s++)
        for (; steps >= s->steps; steps -= s->steps)
            TRY(launch_sweep(flow, s, error));
    return KGEN_OK;
}

static kgen_status read_mark(kgen_lbm *flow, uint64_t *mark, kgen_error *error)
{
    TRY(kgen_buffer_read(flow->stream, flow->faults[flow->current], 0, mark, sizeof *mark, error));
    return kgen_stream_wait(flow->stream, error);
}

/* Goes back to the start of the sweep that failed and takes it again in single steps, so that the
 * step named does not depend on the schedule. */
static kgen_status replay(kgen_lbm *flow, uint64_t *mark, kgen_error *error)
{
    flow->current = *mark % 2;
    flow->info.steps = *mark / 2 - 1;
    for (int side = 0; side < 2; side++)
        TRY(kgen_buffer_fill(flow->stream, flow->faults[side], 0, 0, sizeof *mark, error));
    for (uint32_t step = 0; step < flow->sweeps[0].steps; step++)
        TRY(launch_sweep(flow, &flow->sweeps[flow->sweep_count - 1], error));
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
        if (!mark)
            return KGEN_OK;
        TRY(replay(flow, &mark, error));
        flow->info.steps = flow->failed_step = mark / 2;
    }
    return blown_up(flow, error);
}

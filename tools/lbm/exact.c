/* Cases that start from noise and look at every cell: against the oracle, and between schedules. */
#include "tools/lbm/cases.h"
#include "tools/lbm/oracle.h"

#include <math.h>
#include <string.h>

/* Rounding the density to f32 alone costs 6e-8. A weight that is off by 0.1% costs over 1e-6. */
static const double oracle_tolerance = 2e-7;

static fields noise(job *j, const kgen_lbm_config *config)
{
    fields f = fields_create(j, config->size);
    fields_seed(&f, 2, 0.05f);
    return f;
}

static bool simulate(trial *t, const kgen_lbm_config *config, const fields *start, uint64_t steps,
                     fields *end)
{
    kgen_lbm *flow = lbm_start(t->job, t->bench, config, start);
    bool ok = flow && lbm_advance(t->job, flow, steps, end);
    kgen_lbm_destroy(flow);
    return ok;
}

bool check_oracle(trial *t, const void *data)
{
    enum { STEPS = 21 };
    static const char *const names[] = {"the density", "the x velocity", "the y velocity"};
    kgen_lbm_config config;
    if (!case_config(t, data, 1 << 22, &config) || t->skipped)
        return t->skipped != NULL;
    fields f = noise(t->job, &config);
    oracle o;
    if (!oracle_create(t->job, t->bench->bundle, &config, &f, &o) ||
        !simulate(t, &config, &f, STEPS, &f))
        return false;
    fields_digest(&f, &t->digest);
    t->judge = "an f64 oracle";
    for (int step = 0; step < STEPS; step++)
        oracle_step(&o);
    for (size_t cell = 0; cell < f.cells; cell++) {
        double expected[3],
            found[] = {f.density[cell], f.velocity[2 * cell], f.velocity[2 * cell + 1]};
        oracle_moments(&o, cell, expected);
        for (int k = 0; k < 3; k++)
            if (!(fabs(found[k] - expected[k]) <= oracle_tolerance))
                return fail_run(t->job, "%s of cell (%zu, %zu) is %.9g, but the oracle has %.9g",
                                names[k], cell % f.nx, cell / f.nx, found[k], expected[k]);
    }
    return true;
}

static bool differ(const void *these, const void *those, size_t index, size_t size)
{
    return memcmp((const char *)these + index * size, (const char *)those + index * size, size) !=
           0;
}

static bool same_bits(job *j, const fields *found, const fields *single, const char *schedule)
{
    for (size_t cell = 0; cell < found->cells; cell++)
        if (differ(found->density, single->density, cell, sizeof(float)) ||
            differ(found->velocity, single->velocity, cell, 2 * sizeof(float)))
            return fail_run(j, "under the schedule %s, cell (%zu, %zu) differs from single steps",
                            schedule, cell % found->nx, cell / found->nx);
    return true;
}

bool check_schedules(trial *t, const void *data)
{
    /* More than the deepest sweep that a spec may ask for, and a multiple of none. */
    enum { STEPS = 19 };
    kgen_lbm_config config;
    if (!case_config(t, data, UINT64_MAX, &config) || t->skipped)
        return t->skipped != NULL;
    fields start = noise(t->job, &config), single = fields_create(t->job, config.size),
           found = fields_create(t->job, config.size);
    const kgen_schedule *last = config.schedule = lbm_single_steps(t->bench->bundle);
    if (!simulate(t, &config, &start, STEPS, &single))
        return false;
    fields_digest(&single, &t->digest);
    t->judge = "single steps, bit for bit";
    config.rows_per_group = 17;
    for (config.schedule = kgen_bundle_manifest(t->bench->bundle)->schedules;
         config.schedule < last; config.schedule++)
        if (kgen_program_fits(t->bench->program, config.schedule) &&
            !(simulate(t, &config, &start, STEPS, &found) &&
              same_bits(t->job, &found, &single, config.schedule->name)))
            return false;
    return true;
}

/* One step of the drop-in kernel, launched as its host programs do. */
static kgen_status drop_in_step(const workbench *bench, const oracle *o, float *populations,
                                size_t bytes, kgen_buffer *buffers[2], kgen_error *error)
{
    enum { ITEMS = 256 };
    kgen_kernel *kernel;
    if (kgen_program_kernel(bench->program, LBM_DROP_IN, NULL, &kernel, error) ||
        kgen_buffer_create(bench->device, bytes, &buffers[0], error) ||
        kgen_buffer_create(bench->device, bytes, &buffers[1], error))
        return error->status;
    const kgen_argument arguments[] = {kgen_pass_buffer(buffers[0]), kgen_pass_buffer(buffers[1]),
                                       kgen_pass_f32((float)o->omega_even),
                                       kgen_pass_i32((int32_t)o->nx),
                                       kgen_pass_i32((int32_t)o->ny)};
    kgen_grid grid = {{(uint32_t)(o->nx * o->ny + ITEMS - 1) / ITEMS}, {ITEMS}};
    bool failed = kgen_buffer_write(bench->stream, buffers[0], 0, populations, bytes, error) ||
                  kgen_launch(bench->stream, kernel, grid, arguments, COUNT_OF(arguments), error) ||
                  kgen_buffer_read(bench->stream, buffers[1], 0, populations, bytes, error);
    kgen_status waited = kgen_stream_wait(bench->stream, failed ? NULL : error);
    return failed ? error->status : waited;
}

bool check_drop_in(trial *t, const void *data)
{
    kgen_lbm_config config;
    if (!case_config(t, data, UINT64_MAX, &config))
        return false;
    fields f = noise(t->job, &config);
    oracle o;
    if (!oracle_create(t->job, t->bench->bundle, &config, &f, &o))
        return false;
    /* Whatever the spec says, this kernel is periodic and has one relaxation time. */
    o.walls[0] = o.walls[1] = false;
    o.omega_odd = o.omega_even;
    size_t count = o.directions * f.cells;
    float *populations = JOB_NEW(t->job, float, count);
    for (size_t k = 0; k < count; k++)
        o.f[k] = populations[k] = (float)o.f[k];

    kgen_error error;
    kgen_buffer *buffers[2] = {NULL};
    kgen_status status =
        drop_in_step(t->bench, &o, populations, count * sizeof(float), buffers, &error);
    kgen_buffer_destroy(buffers[0]);
    kgen_buffer_destroy(buffers[1]);
    if (status != KGEN_OK)
        return fail_runtime(t->job, &error);
    digest_add_f32(&t->digest, "populations", 0, populations, count);
    t->judge = "an f64 oracle";
    oracle_step(&o);
    for (size_t k = 0; k < count; k++)
        if (!(fabs(populations[k] - o.f[k]) <= oracle_tolerance))
            return fail_run(t->job, "population %zu of cell %zu is %.9g, but the oracle has %.9g",
                            k / f.cells, k % f.cells, (double)populations[k], o.f[k]);
    return true;
}

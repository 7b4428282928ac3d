/* `kgen bench` on an lbm spec: cell updates a second, against the one-sweep limit. */
#include "tools/bench/suite.h"
#include "tools/lbm/fields.h"

#include <math.h>

typedef struct {
    kgen_lbm *flow;
    uint64_t steps; /* of one timed batch */
    kgen_lbm_info info;
    const char *schedule;
    double seconds, mass_drift;
    digest digest;
} timing;

static kgen_status enqueue_batch(void *data, kgen_error *error)
{
    timing *t = data;
    return kgen_lbm_step(t->flow, t->steps, error);
}

/* Whole sweeps that last some tens of milliseconds. */
static uint64_t batch_steps(const kgen_device *device, const kgen_lbm_info *info)
{
    bool cpu = kgen_device_describe(device)->device_class == KGEN_CLASS_CPU;
    double steps = fmin((cpu ? 3e7 : 6e9) / (double)info->cells, 4000);
    return ((uint64_t)steps / info->steps_per_sweep + 1) * info->steps_per_sweep;
}

static bool time_flow(job *j, const workbench *bench, fields *f, timing *t)
{
    kgen_error error;
    if (!f->cells)
        *f = fields_create(j, kgen_lbm_describe(t->flow)->size);
    if (!t->steps)
        t->steps = batch_steps(bench->device, kgen_lbm_describe(t->flow));
    fields_seed(f, 1, 0.01f);
    double mass = fields_mass(f);
    if (kgen_lbm_set_fields(t->flow, f->density, f->velocity, &error))
        return fail_runtime(j, &error);
    if (!bench_time(j, bench, enqueue_batch, t, &t->seconds) || !fields_read(j, t->flow, f))
        return false;
    t->info = *kgen_lbm_describe(t->flow);
    t->schedule = t->info.schedule->name;
    t->mass_drift = fabs(fields_mass(f) - mass) / mass;
    fields_digest(f, &t->digest);
    return true;
}

/* The host's fields are made only once the device has shown that it can hold the grid. */
static bool time_config(job *j, const workbench *bench, const kgen_lbm_config *config, fields *f,
                        timing *t)
{
    t->flow = lbm_start(j, bench, config, NULL);
    bool ok = t->flow && time_flow(j, bench, f, t);
    kgen_lbm_destroy(t->flow);
    return ok;
}

static double mlups(const timing *t)
{
    return 1e-6 * (double)t->info.cells * (double)t->steps / t->seconds;
}

static bool measure(job *j, const workbench *bench, double copy_bytes_per_second, measurement *m)
{
    kgen_lbm_config config;
    fields f = {0};
    timing tuned = {0};
    if (!lbm_defaults(j, bench->bundle, &config) || !time_config(j, bench, &config, &f, &tuned))
        return false;
    timing single = {.steps = tuned.steps};
    config.schedule = lbm_single_steps(bench->bundle);
    config.rows_per_group = 0;
    if (!time_config(j, bench, &config, &f, &single))
        return false;
    if (tuned.digest != single.digest)
        return fail_run(j, "the timed flow differs from the same flow in single steps");
    if (!(tuned.mass_drift < 1e-6))
        return fail_run(j, "the timed flow's mass drifted by %g", tuned.mass_drift);

    double update_bytes = 2.0 * sizeof(float) * tuned.info.directions;
    *m = (measurement){
        .name = lbm_case_name(j, bench->bundle, &config),
        .rate = mlups(&tuned),
        .unit = "MLUPS",
        .limit_name = "one-sweep limit",
        .limit = 1e-6 * copy_bytes_per_second / update_bytes,
        .bytes_per_second = 1e6 * mlups(&tuned) * update_bytes / tuned.info.steps_per_sweep,
        .working_bytes = tuned.info.device_bytes,
        .work = tuned.info.cells,
        .details =
            json_pack("{ss si sf sf}", "schedule", tuned.schedule, "steps_per_sweep",
                      (int)tuned.info.steps_per_sweep, "single_step_rate", mlups(&single),
                      "bytes_per_cell", (double)tuned.info.device_bytes / (double)tuned.info.cells),
    };
    return true;
}

static const preset_variant variants[] = {
    {"lbm-periodic-8192", KGEN_CLASS_ANY_GPU, {"size=[8192, 8192]", "boundaries={}"}},
    {"lbm-cavity-8192", KGEN_CLASS_ANY_GPU, {"size=[8192, 8192]"}},
    {"lbm-periodic-1024", 0, {"size=[1024, 1024]", "boundaries={}"}},
    {"lbm-cavity-1024", 0, {"size=[1024, 1024]"}},
};

const bench_suite lbm_bench_suite = {measure, variants, COUNT_OF(variants)};

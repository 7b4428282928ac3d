/* `kgen run` on an lbm spec: step the flow, then write its fields. */
#include "gen/lbm/lbm.h"
#include "gen/support/files.h"
#include "tools/formats/formats.h"
#include "tools/lbm/forces.h"
#include "tools/lbm/lbm.h"
#include "tools/subject/progress.h"

#include <inttypes.h>
#include <math.h>

static double mlups(const kgen_lbm_info *info, double seconds)
{
    return info->steps ? 1e-6 * (double)info->cells * (double)info->steps / seconds : 0;
}

typedef struct {
    kgen_lbm *flow;
    const kgen_lbm_info *info;
    progress line;
    uint64_t batch; /* steps */
    double seconds;
} stepper;

/* In batches of whole sweeps that grow to a tenth of a second: long enough to keep the device busy,
 * short enough to show progress and to notice a blow-up. */
static bool step_until(job *j, stepper *s, uint64_t step)
{
    kgen_error error;
    while (s->info->steps < step) {
        uint64_t left = step - s->info->steps;
        if (kgen_lbm_step(s->flow, s->batch < left ? s->batch : left, &error) ||
            kgen_lbm_wait(s->flow, &error))
            return fail_runtime(j, &error);
        double seconds = monotonic_seconds() - s->line.started_seconds;
        if (seconds - s->seconds < 0.05 && s->batch < left)
            s->batch *= 2;
        s->seconds = seconds;
        char note[64];
        snprintf(note, sizeof note, "step %" PRIu64 ", %.0f MLUPS", s->info->steps,
                 mlups(s->info, seconds));
        progress_update(&s->line, s->info->steps, note);
    }
    return true;
}

static bool advance(job *j, kgen_lbm *flow, uint64_t steps, force_log *log, double *seconds)
{
    const kgen_lbm_info *info = kgen_lbm_describe(flow);
    stepper s = {.flow = flow,
                 .info = info,
                 .line = progress_start("stepping", steps),
                 .batch = info->steps_per_sweep};
    bool ok;
    do
        ok = step_until(j, &s, force_log_next(log, info->steps, steps)) &&
             force_log_add(j, log, flow);
    while (ok && info->steps < steps);
    progress_end(&s.line);
    *seconds = s.seconds;
    return ok;
}

/* A flow can be meaningless for some steps before it overflows. Fills `speed` on the way. */
static bool check_physical(job *j, const fields *f, uint64_t steps, float *speed, float *top_speed)
{
    *top_speed = 0;
    for (size_t cell = 0; cell < f->cells; cell++) {
        const float *u = &f->velocity[2 * cell];
        speed[cell] = sqrtf(u[0] * u[0] + u[1] * u[1]);
        *top_speed = fmaxf(*top_speed, speed[cell]);
        if (f->density[cell] > 0 && speed[cell] < 1)
            continue;
        fail_run(j,
                 "the flow blew up: at step %" PRIu64 " the cell at x = %zu.5, y = %zu.5 has "
                 "density %g and speed %g",
                 steps, cell % f->nx, cell / f->nx, (double)f->density[cell], (double)speed[cell]);
        return advise(j, "raise the viscosity, or keep the Reynolds number with a larger grid");
    }
    return true;
}

/* A sliding wall pushes as if the density were 1, so it drags a denser fluid that much slower. */
static void warn_of_density(job *j, const kgen_lbm_config *config, double mean_density)
{
    bool slides = false;
    for (int face = 0; face < 4; face++)
        slides |= config->wall_velocity[face][!(face / 2)] != 0;
    if (slides && fabs(mean_density - 1) > 0.01)
        warn_input(j, NOWHERE,
                   "initial.density averages %.4g, but a wall's velocity holds for density 1: "
                   "scale the density to average 1",
                   mean_density);
}

static void warn_of_depth(job *j, const kgen_bundle *bundle, const kgen_lbm_info *info)
{
    uint64_t forced = lbm_count(bundle, "schedule.steps_per_sweep");
    if (forced && forced != info->steps_per_sweep)
        warn_input(j, NOWHERE,
                   "groups of %" PRIu64 " work-items do not fit this device, so it takes single "
                   "steps and not %" PRIu64 " a sweep: lower schedule.group_items",
                   lbm_count(bundle, "schedule.group_items"), forced);
}

enum { VELOCITY, DENSITY, SOLID, VTK, PICTURE, FORCES, OUTPUT_COUNT };

/* Before the run, so that a folder that cannot be written costs no time. */
static bool stage_files(job *j, const char *folder, FILE **streams)
{
    static const char *const names[OUTPUT_COUNT] = {"velocity.npy", "density.npy", "solid.npy",
                                                    "fields.vti",   "speed.png",   "forces.csv"};
    bool ok = folder_create(j, folder);
    for (int k = 0; ok && k < OUTPUT_COUNT; k++) {
        streams[k] = file_stage(j, job_format(j, "%s/%s", folder, names[k]));
        ok = streams[k] != NULL;
    }
    return ok;
}

static bool write_files(job *j, FILE **streams, const fields *f, const float *speed,
                        float top_speed)
{
    const size_t shape[] = {f->ny, f->nx, 2};
    npy_write(streams[VELOCITY], NPY_F32, shape, 3, f->velocity);
    npy_write(streams[DENSITY], NPY_F32, shape, 2, f->density);
    /* Walls lie outside the grid, so every cell is fluid. */
    npy_write(streams[SOLID], NPY_BOOL, shape, 2, JOB_NEW(j, bool, f->cells));
    const vti_field arrays[] = {{"density", 1, f->density}, {"velocity", 2, f->velocity}};
    vti_write(streams[VTK], (size_t[]){f->nx, f->ny, 1}, arrays, COUNT_OF(arrays));
    return png_write_field(j, streams[PICTURE], speed, f->nx, f->ny, top_speed > 0 ? top_speed : 1);
}

static bool solve(job *j, const workbench *bench, kgen_lbm *flow, const kgen_lbm_config *config,
                  run_request *request)
{
    FILE *streams[OUTPUT_COUNT] = {0};
    if (request->output && !stage_files(j, request->output, streams))
        return false;
    const kgen_lbm_info *info = kgen_lbm_describe(flow);
    force_log log = force_log_start(bench->bundle, streams[FORCES]);
    fields f = fields_create(j, (int)info->axes, info->size);
    if (!fields_read(j, flow, &f))
        return false;
    double mass = fields_mass(&f), seconds;
    warn_of_density(j, config, mass / (double)f.cells);
    warn_of_depth(j, bench->bundle, info);
    float *speed = JOB_NEW(j, float, f.cells), top_speed;
    if (!advance(j, flow, lbm_count(bench->bundle, "steps"), &log, &seconds) ||
        !fields_read(j, flow, &f) || !check_physical(j, &f, info->steps, speed, &top_speed) ||
        (request->output && !write_files(j, streams, &f, speed, top_speed)))
        return false;

    double mass_drift = fabs(fields_mass(&f) - mass) / mass;
    fields_digest(&f, &request->digest);
    json_object_update_new(request->report,
                           json_pack("{sI sf sf si so ss si}", "steps", (json_int_t)info->steps,
                                     "mlups", mlups(info, seconds), "mass_drift", mass_drift,
                                     "solid_cells", 0, "forces", force_log_report(&log), "schedule",
                                     info->schedule->name, "steps_per_sweep",
                                     (int)info->steps_per_sweep));
    request->summary = job_format(
        j,
        "%s: %" PRIu64 " steps, %" PRIu32 " a sweep, in %.3g s (%.0f MLUPS)\n"
        "top speed %.4g, mass drift %.1e\n%s\n",
        lbm_case_name(j, bench->bundle, config), info->steps, info->steps_per_sweep, seconds,
        mlups(info, seconds), (double)top_speed, mass_drift,
        request->output
            ? job_format(j, "wrote the fields, a picture and the forces to %s", request->output)
            : "wrote no files: name a folder with -o");
    return true;
}

static bool run(job *j, const workbench *bench, run_request *request)
{
    if (request->input_count > 0) {
        fail_input(j, (location){.file = request->inputs[0]}, "lbm reads nothing but its spec");
        return advise(j, "name the output folder with -o, and change a key with --set");
    }
    kgen_lbm_config config;
    if (!lbm_defaults(j, bench->bundle, &config))
        return false;
    kgen_lbm *flow = lbm_start(j, bench, &config, NULL);
    bool ok = flow && solve(j, bench, flow, &config, request);
    kgen_lbm_destroy(flow);
    return ok;
}

const family lbm_family = {.generator = &lbm_generator,
                           .run = run,
                           .verify = &lbm_verify_suite,
                           .bench = &lbm_bench_suite};

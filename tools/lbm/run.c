/* `kgen run` on an lbm spec: step the flow, noting what is due on the way, then write its fields.
 */
#include "gen/lbm/lbm.h"
#include "tools/lbm/checkpoint.h"
#include "tools/lbm/lbm.h"
#include "tools/lbm/outputs.h"
#include "tools/lbm/parameters.h"
#include "tools/lbm/survey.h"
#include "tools/subject/progress.h"
#include "tools/subject/stop.h"

#include <math.h>

/* Batches of whole sweeps grow until they take this long: long enough to keep the device busy,
 * short enough to show progress and to notice a blow-up or a signal. */
static const double BATCH_SECONDS = 0.05;

typedef struct {
    const simulation *s;
    records records;
    outputs *outputs;  /* or NULL */
    const char *state; /* or NULL */
    uint64_t first_step, batch_steps;
    double stepping_seconds;
    bool is_saved;        /* at this step */
    double saved_seconds; /* by the clock */
} solver;

static double mlups(const solver *v)
{
    uint64_t steps = v->s->info->steps - v->first_step;
    return steps ? 1e-6 * (double)v->s->info->cells * (double)steps / v->stepping_seconds : 0;
}

/* Starting ----------------------------------------------------------------------------------- */

/* A sliding wall pushes as if the density were 1, so it drags a denser fluid that much slower. */
static void warn_of_density(job *j, const simulation *s, double mass)
{
    double mean = mass / (double)(s->info->cells - s->info->solid_cells);
    bool slides = false;
    for (int face = 0; face < KGEN_LBM_FACE_COUNT; face++)
        for (int axis = 0; axis < 3; axis++)
            slides |= s->c->config.wall_velocity[face][axis] != 0;
    double unit = s->c->units.density;
    if (slides && fabs(mean - 1) > 0.01)
        warn_input(j, NOWHERE,
                   "initial.density averages %.4g, but a wall's velocity holds for density %g: "
                   "scale the density to average %g",
                   mean * unit, unit, unit);
}

static void warn_of_depth(job *j, const simulation *s)
{
    uint64_t forced = lbm_count(s->bundle, "schedule.steps_per_sweep");
    if (forced && forced != s->info->steps_per_sweep && !s->info->in_place)
        warn_input(j, NOWHERE,
                   "groups of %" PRIu64 " work-items do not fit this device, so it takes single "
                   "steps and not %" PRIu64 " a sweep: lower schedule.group_items",
                   lbm_count(s->bundle, "schedule.group_items"), forced);
}

static bool note_step(job *j, solver *v)
{
    const simulation *s = v->s;
    bool has_snapshot = v->outputs && is_multiple(s->info->steps, s->c->snapshots_every);
    return records_add(j, s, &v->records) && (!has_snapshot || outputs_snapshot(j, s, v->outputs));
}

static bool begin(job *j, solver *v)
{
    const simulation *s = v->s;
    if (!records_start(j, s, &v->records) ||
        (v->state && !checkpoint_load(j, s, v->state, &v->records, &v->is_saved)))
        return false;
    warn_of_depth(j, s);
    v->first_step = s->info->steps;
    v->batch_steps = s->info->steps_per_sweep;
    v->saved_seconds = monotonic_seconds();
    if (v->is_saved && v->outputs)
        outputs_resume(j, s, v->outputs);
    if (v->is_saved)
        return true;
    survey first;
    if (!case_set_initial_fields(j, s->c, s->flow) || !survey_take(j, s, SURVEY_MASS, &first))
        return false;
    v->records.first_mass = first.mass;
    warn_of_density(j, s, first.mass);
    return note_step(j, v);
}

/* Stepping ----------------------------------------------------------------------------------- */

/* What each rank wishes after a batch. Any one's wish holds for all. */
typedef struct {
    uint64_t stop, save, keep_batch;
} wishes;

static bool take_batch(job *j, solver *v, wishes *wished)
{
    const simulation *s = v->s;
    const lbm_case *c = s->c;
    uint64_t step = s->info->steps, until = records_next(s, &v->records, c->steps);
    until = next_multiple(step, v->outputs ? c->snapshots_every : 0, until);
    until = next_multiple(step, v->state ? c->checkpoint_every : 0, until);
    bool is_whole = v->batch_steps < until - step;
    double began = monotonic_seconds();
    kgen_error error;
    if (kgen_lbm_step(s->flow, is_whole ? v->batch_steps : until - step, &error) ||
        kgen_lbm_wait(s->flow, &error))
        return fail_runtime(j, &error);
    double now = monotonic_seconds();
    v->stepping_seconds += now - began;
    v->is_saved = false;
    *wished = (wishes){
        .stop = stop_is_asked(),
        .save = is_multiple(s->info->steps, c->checkpoint_every) ||
                (c->checkpoint_seconds > 0 && now - v->saved_seconds >= c->checkpoint_seconds),
        .keep_batch = !is_whole || now - began >= BATCH_SECONDS};
    if (!ranks_sum(j, s->ranks, wished, sizeof *wished))
        return false;
    v->batch_steps *= wished->keep_batch ? 1 : 2;
    return true;
}

static bool save(job *j, solver *v)
{
    if (!v->state || v->is_saved)
        return true;
    v->is_saved = checkpoint_save(j, v->s, v->state, &v->records);
    v->saved_seconds = monotonic_seconds();
    return v->is_saved;
}

static bool fail_stopped(job *j, const solver *v)
{
    fail_run(j, "stopped by a signal at step %" PRIu64 " of %" PRIu64, v->s->info->steps,
             v->s->c->steps);
    return v->state ? advise(j, "%s holds that step: run the same command to go on", v->state)
                    : advise(j, "give --state a file, and a stopped run can go on");
}

static bool is_done(const solver *v)
{
    return v->s->info->steps == v->s->c->steps || records_converged(v->s, &v->records);
}

static bool advance(job *j, solver *v, progress *line)
{
    const simulation *s = v->s;
    while (!is_done(v)) {
        wishes wished = {0};
        if (!take_batch(j, v, &wished) || !note_step(j, v))
            return false;
        if (is_done(v))
            break;
        /* A flow that has begun to blow up must not replace the last good state. */
        survey unused;
        if (v->state && (wished.save || wished.stop) &&
            !(survey_take(j, s, SURVEY_SPEEDS, &unused) && save(j, v)))
            return false;
        if (wished.stop)
            return fail_stopped(j, v);
        char note[64];
        snprintf(note, sizeof note, "step %" PRIu64 ", %.0f MLUPS", s->info->steps, mlups(v));
        if (s->ranks->rank == 0)
            progress_update(line, s->info->steps - v->first_step, note);
    }
    return true;
}

/* Reporting ---------------------------------------------------------------------------------- */

static const char *summarise(job *j, const solver *v, const survey *last, run_request *request)
{
    const simulation *s = v->s;
    const kgen_lbm_info *info = s->info;
    text_stream text;
    FILE *out = text_open(j, &text);
    fprintf(out, "%s: %" PRIu64 " steps", lbm_case_name(j, s->bundle, &s->c->config), info->steps);
    if (v->first_step > 0)
        fprintf(out, " (resumed at %" PRIu64 ")", v->first_step);
    fprintf(out, ", %" PRIu32 " a sweep", info->steps_per_sweep);
    if (s->ranks->count > 1)
        fprintf(out, ", on %" PRIu32 " ranks", s->ranks->count);
    fprintf(out, ", in %.3g s (%.0f MLUPS)\ntop speed %.4g%s, mass drift %.1e\n",
            v->stepping_seconds, mlups(v), last->top_speed * units_of(s).speed,
            s->c->units.si ? " m/s" : "",
            json_real_value(json_object_get(request->report, "mass_drift")));
    fputs(case_describe(j, s->c, request->report), out);
    if (records_converged(s, &v->records))
        fprintf(out, "converged: the velocity changed by %.2g in %" PRIu64 " steps\n",
                v->records.settling.change, s->c->converge.every);
    force_log_summarise(out, s, json_object_get(request->report, "forces"));
    if (request->output)
        fprintf(out, "wrote the fields, the pictures and the forces to %s\n", request->output);
    else
        fputs("wrote no results: name a folder with -o\n", out);
    return text_close(j, &text);
}

static void report(job *j, const solver *v, const survey *last, run_request *request)
{
    const simulation *s = v->s;
    const kgen_lbm_info *info = s->info;
    double first_mass = v->records.first_mass;
    request->digest = last->digest;
    json_object_update_new(
        request->report,
        json_pack("{sI sf sf sf sI ss si}", "steps", (json_int_t)info->steps, "time",
                  (double)info->steps * s->c->units.time, "mlups", mlups(v), "mass_drift",
                  first_mass > 0 ? fabs(last->mass - first_mass) / first_mass : 0, "solid_cells",
                  (json_int_t)info->solid_cells, "schedule", info->schedule->name,
                  "steps_per_sweep", (int)info->steps_per_sweep));
    json_object_update_new(request->report, records_report(j, s, &v->records));
    request->summary = summarise(j, v, last, request);
    if (s->c->converge.tolerance > 0 && !records_converged(s, &v->records))
        warn_input(j, NOWHERE, "the flow has not converged in %" PRIu64 " steps", info->steps);
}

static bool solve(job *j, const simulation *s, run_request *request)
{
    solver v = {.s = s, .state = request->state};
    v.outputs = request->output ? outputs_start(j, s, request->output) : NULL;
    /* Where a signal would end one rank in silence, or cut a file short, the run ends itself. */
    bool catches = v.state || s->ranks->count > 1 || (v.outputs && s->c->snapshots_every);
    if ((request->output && !v.outputs) || !begin(j, &v) || (catches && !stop_signals_catch(j)))
        return false;
    progress line = progress_start("stepping", s->c->steps - v.first_step);
    bool ok = advance(j, &v, &line);
    progress_end(&line);
    survey last;
    ok = ok && survey_take(j, s, SURVEY_DIGEST, &last) && save(j, &v) &&
         records_close(j, s, &v.records) &&
         (!v.outputs || outputs_finish(j, s, &v.records, v.outputs));
    if (ok && s->ranks->rank == 0)
        report(j, &v, &last, request);
    return ok;
}

static bool check_no_inputs(job *j, const run_request *request)
{
    if (request->input_count == 0)
        return true;
    fail_input(j, (location){.file = request->inputs[0]}, "lbm reads nothing but its spec");
    return advise(j, "name the output folder with -o, and change a key with --set");
}

static bool dry_run(job *j, const spec *s, run_request *request)
{
    return check_no_inputs(j, request) && lbm_dry_run(j, s, request);
}

static bool run(job *j, const workbench *bench, run_request *request)
{
    lbm_case c;
    if (!check_no_inputs(j, request) || !case_read(j, bench->bundle, &c) ||
        !case_find_files(j, request->prepared, request->state != NULL, &c))
        return false;
    simulation s;
    bool ok = simulation_start(j, bench, &c, request->ranks, &s) &&
              (request->ranks->rank > 0 || case_warn(j, request->prepared, &c)) &&
              solve(j, &s, request);
    simulation_end(&s);
    return ok;
}

/* Several ranks need sweeps that take a range of layers. */
static bool prepare(job *j, const spec *s, bool is_bundle, run_request *request)
{
    request->prepared = (void *)s;
    if (request->ranks->count > 1 && !is_bundle)
        JOB_APPEND(j, request->settings, request->setting_count, "schedule.slabs=true");
    return true;
}

static const run_option options[] = {
    {"--dry-run", NULL, "show the grid, its solids and its memory, without a device"}};

const family lbm_family = {.generator = &lbm_generator,
                           .run = run,
                           .verify = &lbm_verify_suite,
                           .bench = &lbm_bench_suite,
                           .keeps_state = true,
                           .takes_ranks = true,
                           .run_options = options,
                           .run_option_count = COUNT_OF(options),
                           .dry_run = dry_run,
                           .prepare = prepare};

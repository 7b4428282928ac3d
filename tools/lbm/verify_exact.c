/* Cases that start from noise and look at every cell: against the oracle, and between schedules. */
#include "tools/lbm/oracle.h"
#include "tools/lbm/verify.h"

#include <math.h>
#include <string.h>

enum { BODIES = KGEN_LBM_FACE_COUNT + SHAPES, MOST_TILED_CELLS = 60000 };

/* By the bytes of a stored value. In f32, rounding the density alone costs 6e-8, and a weight that
 * is off by 0.1% costs over 1e-6. In f16 a population near 0.03 is rounded by up to 1.5e-5 a step.
 */
static const double tolerances[] = {[2] = 2e-4, [4] = 2e-7, [8] = 1e-13};

/* A formula is f32 under any storage, and so are the points at which its surface is sought. */
static const double formula_tolerance = 2e-7;

typedef struct {
    kgen_lbm_config config;
    shapes shapes;
    fields start;
} experiment;

static void furnish(trial *t, size_t shape_count, const placement *shares, experiment *e)
{
    int axes = lbm_bundle_axes(t->bench->bundle);
    size_t count = lbm_count(t->bench->bundle, "obstacles.enabled") ? shape_count : 0;
    e->shapes = shapes_create(t->job, axes, count, shares, &e->config);
    oracle_set_inlets(t->job, axes, &e->config);
    e->start = fields_create(t->job, axes, e->config.size);
    fields_seed(&e->start, 2 + t->seed, 0.05f);
}

/* Returns false on an error or a skip. */
static bool prepare(trial *t, const flow_case *c, uint64_t most_cells, experiment *e)
{
    if (!case_config(t, c, most_cells, &e->config) || t->skipped)
        return false;
    furnish(t, c->shapes, &usual_placement, e);
    return true;
}

/* All that a flow shows of itself. */
typedef struct {
    kgen_lbm_info info;
    fields fields;
    void *density, *velocity; /* in its own precision */
    void *state;
    kgen_lbm_load loads[BODIES];
} outcome;

/* The steps come in two parts, and neither fills every sweep. Reading between them must change
 * nothing. */
static kgen_status observe(job *j, kgen_lbm *flow, uint64_t steps, outcome *end, kgen_error *error)
{
    const kgen_lbm_info *info = kgen_lbm_describe(flow);
    end->info = *info;
    end->fields = fields_create(j, (int)info->axes, info->size);
    end->density = job_allocate(j, info->cells, info->real_bytes);
    end->velocity = job_allocate(j, info->cells * info->axes, info->real_bytes);
    end->state = job_allocate(j, info->cells, info->cell_bytes);
    const kgen_lbm_layers all = {0, info->layers, end->density, end->velocity};
    bool failed = kgen_lbm_step(flow, 2, error) || kgen_lbm_read_loads(flow, end->loads, error) ||
                  kgen_lbm_step(flow, steps - 2, error) ||
                  kgen_lbm_read_loads(flow, end->loads, error) ||
                  kgen_lbm_read_fields(flow, end->fields.density, end->fields.velocity, error) ||
                  kgen_lbm_read_layers(flow, &all, error) ||
                  kgen_lbm_read_state(flow, 0, info->layers, end->state, error);
    return failed ? error->status : KGEN_OK;
}

static bool simulate(trial *t, const experiment *e, uint64_t steps, outcome *end)
{
    kgen_error error;
    *end = (outcome){0};
    kgen_lbm *flow = lbm_start(t->job, t->bench, &e->config, &e->start);
    if (!flow)
        return false;
    kgen_status status = observe(t->job, flow, steps, end, &error);
    kgen_lbm_destroy(flow);
    if (status != KGEN_OK)
        fail_runtime(t->job, &error);
    return status == KGEN_OK;
}

static void digest_outcome(trial *t, const outcome *end)
{
    fields_digest(&end->fields, &t->digest);
    if (end->info.real_bytes == sizeof(double))
        digest_add_bytes(&t->digest, "state", 0, end->state,
                         end->info.cells * end->info.cell_bytes);
}

static const char *cell_name(job *j, const fields *f, size_t cell)
{
    return job_format(j, "cell (%zu, %zu%s)", cell % f->nx, cell / f->nx % f->ny,
                      f->axes == 3 ? job_format(j, ", %zu", cell / f->nx / f->ny) : "");
}

static double number_at(const outcome *end, const void *numbers, size_t index)
{
    return end->info.real_bytes == sizeof(double) ? ((const double *)numbers)[index]
                                                  : ((const float *)numbers)[index];
}

static bool cells_agree(job *j, const outcome *end, const oracle *o, double tolerance)
{
    static const char *const names[] = {"density", "x velocity", "y velocity", "z velocity"};
    const fields *f = &end->fields;
    uint64_t solid = 0;
    for (size_t cell = 0; cell < f->cells; cell++) {
        double expected[4];
        oracle_moments(o, cell, expected);
        solid += o->bodies[cell] >= 0;
        for (size_t k = 0; k <= f->axes; k++) {
            double found = k ? number_at(end, end->velocity, f->axes * cell + k - 1)
                             : number_at(end, end->density, cell);
            if (!(fabs(found - expected[k]) <= tolerance))
                return fail_run(j, "the %s of %s is %.15g, but the oracle has %.15g", names[k],
                                cell_name(j, f, cell), found, expected[k]);
        }
    }
    return solid == end->info.solid_cells ||
           fail_run(j, "%" PRIu64 " cells are solid, but the oracle has %" PRIu64,
                    end->info.solid_cells, solid);
}

/* The errors of a body's links are independent, so their sum grows as a root. */
static bool loads_agree(job *j, const outcome *end, oracle *o, double tolerance)
{
    static const char *const names[BODIES] = {"x-", "x+", "y-",         "y+",
                                              "z-", "z+", "octahedron", "ball"};
    oracle_load loads[BODIES];
    oracle_loads(o, loads);
    double longest_arm = (double)(o->size[0] + o->size[1] + o->size[2]);
    for (int body = 0; body < BODIES; body++)
        for (int k = 0; k < 6; k++) {
            const kgen_lbm_load *own = &end->loads[body], *other = &loads[body].load;
            double found = k < 3 ? own->force[k] : own->torque[k - 3];
            double expected = k < 3 ? other->force[k] : other->torque[k - 3];
            if (!(fabs(found - expected) <=
                  tolerance * sqrt((double)loads[body].links) * (k < 3 ? 1 : longest_arm)))
                return fail_run(j, "the %c %s on %s is %.15g, but the oracle has %.15g",
                                "xyz"[k % 3], k < 3 ? "force" : "torque", names[body], found,
                                expected);
        }
    return true;
}

/* The tolerances are those of rounding small populations. A box, or a pocket behind an obstacle,
 * may be a pump with no way out, whose fluid is soon compressed. */
static bool is_moderate(const oracle *o)
{
    for (size_t cell = 0; cell < o->cells; cell++) {
        double moments[4];
        oracle_moments(o, cell, moments);
        if (fabs(moments[0] - 1) > 0.25)
            return false;
    }
    return true;
}

/* Takes the oracle through that many steps. Returns in *moderate how many, from the least that
 * observe() takes, leave it moderate. */
static bool consult(trial *t, const experiment *e, uint64_t steps, oracle *o, uint64_t *moderate)
{
    if (!oracle_create(t->job, t->bench->bundle, &e->config, &e->shapes, &e->start, o))
        return false;
    *moderate = 2;
    for (uint64_t step = 1; step <= steps; step++) {
        oracle_step(o);
        *moderate += step == *moderate + 1 && is_moderate(o);
    }
    return true;
}

/* The digest is of all the steps. A flow that leaves the oracle's range is judged before it does.
 */
static bool judge_steps(trial *t, const experiment *e, uint64_t steps, outcome *end)
{
    oracle o;
    uint64_t moderate;
    if (!consult(t, e, steps, &o, &moderate) || !simulate(t, e, steps, end))
        return false;
    digest_outcome(t, end);
    outcome judged = *end;
    if (!is_moderate(&o) &&
        !(simulate(t, e, moderate, &judged) && consult(t, e, moderate, &o, &moderate)))
        return false;
    if (t->seed && (!is_moderate(&o) || oracle_grazes(&o)))
        return true;
    t->judge = "an f64 oracle";
    double tolerance = tolerances[lbm_storage_bytes(t->bench->bundle)] +
                       (e->shapes.count > SHAPE_BALL ? formula_tolerance : 0);
    return cells_agree(t->job, &judged, &o, tolerance) &&
           loads_agree(t->job, &judged, &o, tolerance);
}

static bool judge_by_oracle(trial *t, const flow_case *c, outcome *end)
{
    experiment e;
    return prepare(t, c, 1 << 22, &e) &&
           judge_steps(t, &e, lbm_bundle_axes(t->bench->bundle) == 2 ? 21 : 7, end);
}

bool check_oracle(trial *t, const void *data)
{
    outcome end;
    return judge_by_oracle(t, data, &end) || t->skipped;
}

bool check_loads(trial *t, const void *data)
{
    outcome end;
    if (!judge_by_oracle(t, data, &end))
        return t->skipped != NULL;
    digest_add_bytes(&t->digest, "loads", 0, end.loads, sizeof end.loads);
    return true;
}

bool check_random(trial *t, const void *data)
{
    (void)data;
    experiment e;
    outcome end;
    drawn_flow drawn;
    if (!draw_flow(t, &e.config, &drawn) || t->skipped)
        return t->skipped != NULL;
    furnish(t, drawn.shapes, &drawn.shares, &e);
    if (!judge_steps(t, &e, drawn.steps, &end))
        return advise(t->job, "%s, viscosity %.3g, %zu shapes, %" PRIu32 " steps, schedule %s",
                      lbm_case_name(t->job, t->bench->bundle, &e.config), e.config.viscosity,
                      e.shapes.count, drawn.steps,
                      e.config.schedule ? e.config.schedule->name : "as picked");
    digest_add_bytes(&t->digest, "loads", 0, end.loads, sizeof end.loads);
    return true;
}

static bool differ(const void *these, const void *those, size_t index, size_t size)
{
    return memcmp((const char *)these + index * size, (const char *)those + index * size, size) !=
           0;
}

static bool same_bits(job *j, const outcome *found, const outcome *single, const char *schedule)
{
    const kgen_lbm_info *info = &found->info;
    const char *what = NULL;
    for (size_t cell = 0; cell < info->cells && !what; cell++)
        if (differ(found->density, single->density, cell, info->real_bytes) ||
            differ(found->velocity, single->velocity, cell, (size_t)info->axes * info->real_bytes))
            what = cell_name(j, &found->fields, cell);
    if (!what && differ(found->state, single->state, 0, info->cells * info->cell_bytes))
        what = "the state";
    if (!what && differ(found->loads, single->loads, 0, sizeof found->loads))
        what = "a load";
    return !what ||
           fail_run(j, "under the schedule %s, %s differs from single steps", schedule, what);
}

static kgen_lbm_memory memory_for(const kgen_schedule *s)
{
    return lbm_streams_in_place(s) ? KGEN_LBM_MEMORY_LOW : KGEN_LBM_MEMORY_HIGH;
}

bool check_schedules(trial *t, const void *data)
{
    /* After the first two, more than the deepest sweep that fits, and a multiple of none. */
    uint64_t steps = lbm_bundle_axes(t->bench->bundle) == 2 ? 19 : 9;
    experiment e;
    outcome single, found;
    if (!prepare(t, data, UINT64_MAX, &e))
        return t->skipped != NULL;
    const kgen_schedule *reference = e.config.schedule = lbm_single_steps(t->bench->bundle);
    e.config.memory = KGEN_LBM_MEMORY_HIGH;
    if (!simulate(t, &e, steps, &single))
        return false;
    digest_outcome(t, &single);
    t->judge = "single steps, bit for bit";
    e.config.rows_per_group = e.start.axes == 2 ? 17 : 4;
    const kgen_manifest *manifest = kgen_bundle_manifest(t->bench->bundle);
    for (size_t k = 0; k < manifest->schedule_count; k++) {
        const kgen_schedule *s = e.config.schedule = &manifest->schedules[k];
        e.config.memory = memory_for(s);
        if (s != reference && kgen_program_fits(t->bench->program, s) &&
            !(simulate(t, &e, steps, &found) && same_bits(t->job, &found, &single, s->name)))
            return false;
    }
    return true;
}

/* A tile that touches no face takes a shorter way. So each schedule gets a grid of three tiles
 * across, which is why this case has no digest. Where that would be too large, as for a CPU's
 * tiles, it gets the case's own grid. */
bool check_inner_tiles(trial *t, const void *data)
{
    const kgen_manifest *manifest = kgen_bundle_manifest(t->bench->bundle);
    const kgen_schedule *reference = lbm_single_steps(t->bench->bundle);
    bool is_flat = lbm_bundle_axes(t->bench->bundle) == 2;
    for (size_t k = 0; k < manifest->schedule_count; k++) {
        const kgen_schedule *s = &manifest->schedules[k];
        if (s == reference || !workbench_suits(t->bench, s))
            continue;
        uint32_t depth = (uint32_t)kgen_schedule_macro(s, "STEPS_PER_SWEEP", 1);
        uint32_t columns = (uint32_t)kgen_schedule_macro(s, "STRIP_COLUMNS", 1);
        uint32_t rows = is_flat ? depth + 1 : (uint32_t)kgen_schedule_macro(s, "STRIP_ROWS", 1);
        flow_case c = *(const flow_case *)data;
        c.size[0] = 2 * columns + depth + 2;
        c.size[1] = 2 * rows + depth + 2;
        c.size[2] = depth + 3;
        if ((uint64_t)c.size[0] * c.size[1] * (is_flat ? 1 : c.size[2]) > MOST_TILED_CELLS)
            c = *(const flow_case *)data;
        experiment e;
        outcome single, found;
        if (!prepare(t, &c, UINT64_MAX, &e))
            return t->skipped != NULL;
        e.config.schedule = reference;
        e.config.memory = KGEN_LBM_MEMORY_HIGH;
        if (!simulate(t, &e, 2 + depth, &single))
            return false;
        e.config.schedule = s;
        e.config.memory = memory_for(s);
        e.config.rows_per_group = is_flat ? rows : 3;
        if (!simulate(t, &e, 2 + depth, &found) || !same_bits(t->job, &found, &single, s->name))
            return false;
        t->judge = "single steps, bit for bit";
    }
    if (!t->judge)
        t->skipped = "only single steps are meant for this device";
    return true;
}

/* Takes the state of `saved` after steps of its own, and goes on as observe() does. */
static bool resume(trial *t, const experiment *e, const outcome *saved, uint64_t steps,
                   outcome *end, double *energy)
{
    kgen_error error;
    *end = (outcome){0};
    kgen_lbm *flow = lbm_start(t->job, t->bench, &e->config, &e->start);
    if (!flow)
        return false;
    bool failed = kgen_lbm_step(flow, 3, &error) ||
                  kgen_lbm_write_state(flow, 0, saved->info.layers, saved->state, &error) ||
                  kgen_lbm_restart(flow, 0, &error) || observe(t->job, flow, steps, end, &error) ||
                  kgen_lbm_read_energy(flow, energy, &error);
    kgen_lbm_destroy(flow);
    if (failed)
        fail_runtime(t->job, &error);
    return !failed;
}

/* A lane's sum has a rounding for each of its cells. */
static bool energy_agrees(job *j, const outcome *end, double energy)
{
    const fields *f = &end->fields;
    double expected = 0;
    for (size_t k = 0; k < f->axes * f->cells; k++) {
        double u = number_at(end, end->velocity, k);
        expected += number_at(end, end->density, k / f->axes) * u * u / 2;
    }
    size_t roundings = 3 + (f->axes == 2 ? f->nx / 32 + 1 : f->ny);
    double unit = end->info.real_bytes == sizeof(double) ? 0x1p-52 * (double)f->cells : 0x1p-23;
    return fabs(energy - expected) <= (double)roundings * unit * expected ||
           fail_run(j, "the kinetic energy is %.15g, but the fields give %.15g", energy, expected);
}

bool check_resumption(trial *t, const void *data)
{
    experiment e;
    outcome saved, whole, found;
    if (!prepare(t, data, 1 << 22, &e))
        return t->skipped != NULL;
    e.config.schedule = lbm_single_steps(t->bench->bundle);
    if (!simulate(t, &e, 2, &saved) || !simulate(t, &e, 5, &whole))
        return false;
    t->judge = "a flow that was not interrupted, and the sum over its fields";
    const kgen_manifest *manifest = kgen_bundle_manifest(t->bench->bundle);
    for (size_t k = 0; k < manifest->schedule_count; k++)
        if (lbm_streams_in_place(&manifest->schedules[k]))
            e.config.schedule = &manifest->schedules[k]; /* whose state has slid */
    e.config.memory = memory_for(e.config.schedule);
    double energy = 0;
    if (!resume(t, &e, &saved, 3, &found, &energy))
        return false;
    digest_add_bytes(&t->digest, "energy", 0, &energy, sizeof energy);
    return same_bits(t->job, &found, &whole, e.config.schedule->name) &&
           energy_agrees(t->job, &found, energy);
}

/* Sweeps from a state whose first layer is all NaN. Returns what waiting for them gives. */
static kgen_status sweep_spoilt(job *j, kgen_lbm *flow, uint64_t sweeps, kgen_error *error)
{
    const kgen_lbm_info *info = kgen_lbm_describe(flow);
    void *layer = job_allocate(j, info->layer_cells, info->cell_bytes);
    memset(layer, 0xff, info->layer_cells * info->cell_bytes);
    bool failed =
        kgen_lbm_write_state(flow, 0, 1, layer, error) || kgen_lbm_restart(flow, 0, error) ||
        kgen_lbm_step(flow, sweeps * info->steps_per_sweep, error) || kgen_lbm_wait(flow, error);
    return failed ? error->status : KGEN_OK;
}

static bool name_blow_up(trial *t, const experiment *e, uint64_t sweeps, uint64_t *step)
{
    kgen_error error;
    kgen_lbm *flow = lbm_start(t->job, t->bench, &e->config, &e->start);
    if (!flow)
        return false;
    kgen_status status = sweep_spoilt(t->job, flow, sweeps, &error);
    *step = kgen_lbm_describe(flow)->steps;
    kgen_lbm_destroy(flow);
    if (status == KGEN_OK)
        return fail_run(t->job, "under the schedule %s, NaNs went unreported",
                        e->config.schedule->name);
    return status == KGEN_ERROR_RESULT || fail_runtime(t->job, &error);
}

bool check_blow_up(trial *t, const void *data)
{
    experiment e;
    if (!prepare(t, data, 1 << 22, &e))
        return t->skipped != NULL;
    t->judge = "a flow that is not finite must be reported";
    uint64_t step_named = 0, named_later = 0;
    const kgen_manifest *manifest = kgen_bundle_manifest(t->bench->bundle);
    for (size_t k = 0; k < manifest->schedule_count; k++) {
        const kgen_schedule *s = e.config.schedule = &manifest->schedules[k];
        if (!kgen_program_fits(t->bench->program, s))
            continue;
        e.config.memory = memory_for(s);
        if (!name_blow_up(t, &e, 1, &step_named) || !name_blow_up(t, &e, 4, &named_later))
            return false;
        if (named_later != step_named)
            return fail_run(t->job,
                            "under the schedule %s, more sweeps move the blow-up from step %" PRIu64
                            " to %" PRIu64,
                            s->name, step_named, named_later);
    }
    digest_add_bytes(&t->digest, "step", 0, &step_named, sizeof step_named);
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
                                       kgen_pass_f32((float)o->method.omega_even),
                                       kgen_pass_i32((int32_t)o->size[0]),
                                       kgen_pass_i32((int32_t)o->size[1])};
    kgen_grid grid = {{(uint32_t)(o->cells + ITEMS - 1) / ITEMS}, {ITEMS}};
    bool failed = kgen_buffer_write(bench->stream, buffers[0], 0, populations, bytes, error) ||
                  kgen_launch(bench->stream, kernel, grid, arguments, COUNT_OF(arguments), error) ||
                  kgen_buffer_read(bench->stream, buffers[1], 0, populations, bytes, error);
    kgen_status waited = kgen_stream_wait(bench->stream, failed ? NULL : error);
    return failed ? error->status : waited;
}

bool check_drop_in(trial *t, const void *data)
{
    experiment e;
    oracle o;
    if (!prepare(t, data, UINT64_MAX, &e))
        return t->skipped != NULL;
    if (!oracle_create_plain(t->job, t->bench->bundle, &e.config, &e.start, &o))
        return false;
    size_t directions = (size_t)o.method.directions, count = directions * o.cells;
    float *populations = JOB_NEW(t->job, float, count);
    for (size_t k = 0; k < count; k++)
        o.f[k] = populations[k % directions * o.cells + k / directions] = (float)o.f[k];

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
    for (size_t k = 0; k < count; k++) {
        double found = populations[k % directions * o.cells + k / directions];
        if (!(fabs(found - o.f[k]) <= tolerances[sizeof(float)]))
            return fail_run(t->job, "population %zu of cell %zu is %.9g, but the oracle has %.9g",
                            k % directions, k / directions, found, o.f[k]);
    }
    return true;
}

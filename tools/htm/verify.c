/* The htm suite. Every row of every case is compared with the oracle, and so is the final state. */
#include "tools/htm/verify.h"

#include "templates/htm/shape.h"
#include "tools/htm/htm.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define GRID_CAP "HTM_FUSED_GRID_CAP"

typedef struct {
    bool (*check)(trial *t, twin *w);
    bool fused, software_barrier;
    const char *grid_cap; /* or NULL for the user's */
} htm_case;

/* Rows that go round `period` patterns, each with `noise` more bits on at random. */
static uint8_t *cycle(twin *w, uint32_t rows, uint32_t period, uint32_t noise, uint64_t seed)
{
    uint32_t bits = w->info->input_bits, on = htm_least(bits / 50 < 8 ? 8 : bits / 50, bits);
    uint8_t *inputs = JOB_NEW(w->job, uint8_t, (size_t)rows *bits);
    for (uint32_t row = 0; row < rows; row++) {
        htm_scatter(inputs + (size_t)row * bits, bits, on, seed + row % period);
        htm_scatter(inputs + (size_t)row * bits, bits, noise, ~(seed + row));
    }
    return inputs;
}

static uint8_t *random_rows(twin *w, uint32_t rows)
{
    return cycle(w, rows, rows, 0, 1000);
}

/* The spatial pooler ------------------------------------------------------------------------- */

static bool first_pools(trial *t, twin *w)
{
    t->judge = "the pools' size, reach and share of connected synapses";
    uint32_t inputs = w->info->input_bits, radius = w->config.potential_radius;
    double size = fmax(round(htm_least(2 * radius + 1, inputs) * w->config.potential_pct), 1);
    double connected = 0, total = size * w->info->columns;
    const uint16_t *p = w->states[0]->permanences;
    for (uint32_t column = 0; column < w->info->columns; column++) {
        uint32_t centre = (uint32_t)((column + 0.5) * inputs / w->info->columns), count = 0;
        for (uint32_t input = 0; input < inputs; input++, p++) {
            uint32_t ahead = (input + inputs - centre) % inputs;
            if (*p == KGEN_HTM_NOT_IN_POOL)
                continue;
            if (htm_least(ahead, inputs - ahead) > radius)
                return fail_run(t->job, "column %u reaches input %u", column, input);
            count++;
            connected += *p >= round(w->config.syn_perm_connected * KGEN_HTM_PERMANENCE_ONE);
        }
        if (count != size)
            return fail_run(t->job, "column %u has %u inputs, not %g", column, count, size);
    }
    double excess = (connected - total / 2) / sqrt(total / 4);
    bool raised = htm_number(t->bench->bundle, "spatial_pooler.stimulus_threshold") > 0;
    return (excess > -6 && (raised || excess < 6)) ||
           fail_run(t->job, "%g of %g synapses start connected", connected, total);
}

static bool pooler_without_learning(trial *t, twin *w)
{
    (void)t;
    return twin_step_first(w, 20, KGEN_HTM_POOLER_ONLY | KGEN_HTM_NO_LEARNING, random_rows(w, 20));
}

/* Past the 50th step, after which weak columns are strengthened. */
static bool pooler_with_learning(trial *t, twin *w)
{
    (void)t;
    return twin_step_first(w, 56, KGEN_HTM_POOLER_ONLY, random_rows(w, 56));
}

/* The last row is empty, so all columns tie. */
static bool sorted_winners(trial *t, twin *w)
{
    enum { ROWS = 10 };
    uint32_t k = w->info->active_columns, columns = w->info->columns;
    uint8_t *inputs = random_rows(w, ROWS);
    memset(inputs + (size_t)(ROWS - 1) * w->info->input_bits, 0, w->info->input_bits);
    if (!twin_step_first(w, ROWS, KGEN_HTM_POOLER_ONLY | KGEN_HTM_NO_LEARNING, inputs))
        return false;
    for (uint32_t at = 0; at < ROWS * k; at++)
        if (w->winners[at] >= columns || (at % k && w->winners[at] <= w->winners[at - 1]))
            return fail_run(t->job, "row %u lacks %u ascending winners", at / k, k);
    return w->winners[(size_t)(ROWS - 1) * k] == columns - k ||
           fail_run(t->job, "a tie did not go to the highest columns");
}

/* Enough rows for a threshold to move by two deviations, from wherever the spec starts it. */
static bool thresholds_converge(trial *t, twin *w)
{
    enum { MEASURED = 50, MOST_ROWS = 1000 };
    double target = w->info->active_columns, count = 0;
    double rows = fmin(2 / (w->config.threshold_rate * target / w->info->columns), MOST_ROWS);
    uint32_t total = (uint32_t)rows + MEASURED;
    if (!twin_step_first(w, total, KGEN_HTM_POOLER_ONLY, random_rows(w, total)))
        return false;
    const uint8_t *measured = w->active + (size_t)(total - MEASURED) * w->info->columns;
    for (size_t at = 0; at < (size_t)MEASURED * w->info->columns; at++)
        count += measured[at];
    if (count < 0.5 * target * MEASURED || count > 2 * target * MEASURED)
        t->skipped = "the device agrees with the oracle, but under this spec the thresholds do not "
                     "bring the active columns within a factor of 2 of their target";
    return true;
}

/* The whole model ---------------------------------------------------------------------------- */

static bool anomaly_decays(trial *t, twin *w)
{
    const kgen_htm_config *c = &w->config;
    double lessons = (c->connected_permanence - c->initial_permanence) / c->permanence_increment;
    uint32_t rows = 3 * (uint32_t)fmin(fmax(lessons, 0) + 8, 100);
    if (!twin_step_first(w, rows, 0, cycle(w, rows, 3, 0, 7)))
        return false;
    double early = (w->scores[0] + w->scores[1] + w->scores[2]) / 3, late = 0;
    for (uint32_t row = rows - 9; row < rows; row++)
        late += w->scores[row] / 9.0;
    if (!(late < early && late < 0.5))
        t->skipped = "the device agrees with the oracle, but this spec does not learn a cycle of "
                     "three within 100 rounds";
    return true;
}

static bool streams_come_and_go(trial *t, twin *w)
{
    (void)t;
    const kgen_htm_span first[] = {{1, 9}, {0, 1}}, second[] = {{0, 0}, {2, 5}, {1, 7}};
    const uint8_t *inputs = cycle(w, 12, 3, 1, 3);
    return twin_add_stream(w) && twin_step(w, (kgen_htm_batch){first, 2, 0}, inputs) &&
           twin_add_stream(w) &&
           twin_step(w, (kgen_htm_batch){second, 3, KGEN_HTM_PACKED}, inputs) && twin_reset(w, 1) &&
           twin_step(w, (kgen_htm_batch){first, 2, KGEN_HTM_NO_LEARNING}, inputs);
}

static bool borrowed_pointers(trial *t, twin *w)
{
    (void)t;
    w->borrows = true;
    const uint8_t *inputs = cycle(w, 8, 2, 1, 5);
    return twin_step_first(w, 8, 0, inputs) && twin_step_first(w, 4, KGEN_HTM_PACKED, inputs);
}

/* Rows go in and out of the crowded columns, so that segments match, die and are evicted at once.
 */
static bool full_pool(trial *t, twin *w)
{
    enum { ROWS = 12 };
    (void)t;
    uint32_t columns = w->info->columns, k = w->info->active_columns,
             crowd = htm_least(2 * k, columns);
    twin_crowd_pool(w, crowd);
    uint8_t *inputs = JOB_NEW(w->job, uint8_t, (size_t)ROWS *columns);
    for (uint32_t row = 0; row < ROWS; row++)
        htm_scatter(inputs + (size_t)row * columns, row % 4 == 3 ? columns : crowd,
                    row == 6 ? crowd : k, row % 5);
    return twin_impose(w, 0) && twin_step_first(w, ROWS, KGEN_HTM_MEMORY_ONLY, inputs) &&
           twin_step_first(w, 4, 0, cycle(w, 4, 2, 1, 9));
}

/* Stretches rows into runs of equal ones. The longest is more than the pooler looks ahead. */
static uint8_t *in_runs(twin *w, const uint8_t *inputs, size_t bits, uint32_t rows)
{
    uint8_t *runs = JOB_NEW(w->job, uint8_t, rows *bits);
    for (uint32_t row = 0; row < rows; row++)
        memcpy(runs + row * bits, inputs + ((row > 2) + (row > 3) + (row > 6)) * bits, bits);
    return runs;
}

/* The kernel reuses the last step's winners, and its matches while segments die and grow. */
static bool repeated_rows(trial *t, twin *w)
{
    enum { SHORT = 9, LONG = 27 };
    (void)t;
    uint32_t columns = w->info->columns, k = w->info->active_columns,
             crowd = htm_least(2 * k, columns);
    const uint8_t *inputs = in_runs(w, cycle(w, 4, 2, 1, 13), w->info->input_bits, LONG);
    uint8_t *active = JOB_NEW(w->job, uint8_t, (size_t)4 * columns);
    for (uint32_t row = 0; row < 4; row++)
        htm_scatter(active + (size_t)row * columns, crowd, k, row);
    if (!twin_step_first(w, LONG, KGEN_HTM_PACKED, inputs) || !twin_step_first(w, 5, 0, inputs) ||
        !twin_compare_states(w))
        return false;
    twin_crowd_pool(w, crowd);
    return twin_impose(w, 0) &&
           twin_step_first(w, SHORT, KGEN_HTM_MEMORY_ONLY, in_runs(w, active, columns, SHORT));
}

static bool save_and_resume(trial *t, twin *w)
{
    kgen_error error;
    void *bytes = NULL;
    size_t size;
    const uint8_t *inputs = cycle(w, 8, 3, 1, 11);
    bool ok =
        twin_step_first(w, 8, 0, inputs) &&
        twin_succeeded(w, kgen_htm_save(w->model, 0, &bytes, &size, &error), &error) &&
        twin_succeeded(w,
                       kgen_htm_step(w->model, (kgen_htm_batch){&(kgen_htm_span){0, 2}, 1, 0},
                                     (kgen_htm_arrays){.inputs = inputs}, &error),
                       &error) &&
        twin_succeeded(w, kgen_htm_load(w->model, 0, (kgen_bytes){bytes, size}, &error), &error);
    free(bytes);
    (void)t;
    return ok && twin_step_first(w, 6, 0, inputs);
}

/* Schedules and launch plans ----------------------------------------------------------------- */

/* Those for a group a stream that are meant for the device. Others would cost OpenCL a build each.
 */
static bool every_schedule(trial *t, twin *w)
{
    const kgen_manifest *manifest = kgen_bundle_manifest(t->bench->bundle);
    kgen_htm_config config = w->config;
    bool ok = full_pool(t, w);
    for (size_t k = 0; ok && k < manifest->schedule_count; k++) {
        config.schedule = &manifest->schedules[k];
        if (config.schedule == w->info->schedule ||
            kgen_schedule_macro(config.schedule, "FUSED", 0) ||
            !workbench_suits(t->bench, config.schedule))
            continue;
        twin other;
        ok = twin_open(&other, t->job, t->bench, &config) && full_pool(t, &other) &&
             twin_compare_states(&other);
        twin_close(&other);
    }
    return ok;
}

/* Low thresholds, large steps and cells with few segments: in a few rows, many synapses of every
 * place in a segment are grown, dropped and punished. */
static bool harsh_lessons(twin *w)
{
    enum { ROWS = 10 };
    uint32_t columns = w->info->columns, k = w->info->active_columns,
             crowd = htm_least(2 * k, columns);
    twin_crowd_pool(w, crowd);
    uint8_t *inputs = JOB_NEW(w->job, uint8_t, (size_t)ROWS *columns);
    for (uint32_t row = 0; row < ROWS; row++)
        htm_scatter(inputs + (size_t)row * columns, row % 3 == 2 ? columns : crowd, k, row % 7);
    const kgen_htm_span both[] = {{1, 2}, {0, 2}};
    return twin_impose(w, 0) &&
           twin_step_first(w, ROWS, KGEN_HTM_MEMORY_ONLY | KGEN_HTM_PACKED, inputs) &&
           twin_add_stream(w) &&
           twin_step(w, (kgen_htm_batch){both, 2, KGEN_HTM_PACKED}, cycle(w, 4, 2, 1, 13)) &&
           twin_compare_states(w);
}

/* Opens the twin anew for each that is meant for the device. */
static bool under_each_schedule(trial *t, twin *w, kgen_htm_config config, bool (*lessons)(twin *))
{
    const kgen_manifest *manifest = kgen_bundle_manifest(t->bench->bundle);
    for (size_t k = 0; k < manifest->schedule_count; k++) {
        config.schedule = &manifest->schedules[k];
        if (!workbench_suits(t->bench, config.schedule))
            continue;
        twin_close(w);
        if (!twin_open(w, t->job, t->bench, &config) || !lessons(w))
            return false;
    }
    return true;
}

static bool harsh_rules(trial *t, twin *w)
{
    kgen_htm_config config = w->config;
    config.activation_threshold = (config.activation_threshold + 1) / 2;
    config.min_threshold = (config.activation_threshold + 1) / 2;
    config.max_new_synapse_count = htm_least(3 * config.max_new_synapse_count, 255);
    config.max_segments_per_cell = 2;
    config.permanence_decrement = config.predicted_segment_decrement = 0.25;
    config.syn_perm_inactive_dec = 0.05;
    return under_each_schedule(t, w, config, harsh_lessons);
}

/* Rows of 1 and of 31 columns take turns, so the slots in use end on either side of a word's end.
 * Then two columns' cells are at their limit, with free slots between and after their segments. */
static bool sparse_lessons(twin *w)
{
    enum { ROWS = 7, FULL_COLUMNS = 2, SPACING = 3, STEPS = 1000 };
    uint32_t columns = w->info->columns, cells = w->info->cells_per_column;
    uint8_t *inputs = JOB_NEW(w->job, uint8_t, (size_t)ROWS *columns);
    for (uint32_t row = 0; row < ROWS; row++)
        htm_scatter(inputs + (size_t)row * columns, columns, row % 2 ? 1 : 31, row);
    if (!twin_step_first(w, ROWS, KGEN_HTM_MEMORY_ONLY, inputs) || !twin_compare_states(w))
        return false;
    kgen_htm_state *state = w->states[0];
    uint32_t full = htm_least(FULL_COLUMNS, columns);
    state->counts.steps = state->counts.learning_steps = STEPS;
    for (uint32_t slot = 0; slot < w->info->max_segments; slot++) {
        bool used = slot % SPACING == 1 && slot / SPACING < full * cells;
        state->segments[slot] = (kgen_htm_segment){used, slot / SPACING, 1 + htm_draw(3, slot, 9)};
        state->synapses[(size_t)slot * w->info->max_synapses_per_segment] =
            (kgen_htm_synapse){htm_draw(4, slot, columns * cells), KGEN_HTM_PERMANENCE_ONE};
    }
    memset(inputs, 1, full);
    return twin_impose(w, 0) && twin_step_first(w, 2, KGEN_HTM_MEMORY_ONLY, inputs) &&
           twin_compare_states(w);
}

static bool sparse_pool(trial *t, twin *w)
{
    kgen_htm_config config = w->config;
    config.max_segments_per_cell = 1;
    return under_each_schedule(t, w, config, sparse_lessons);
}

/* Runs about as long as the pooler looks ahead, each a single bit away from the last. */
static bool long_runs(twin *w)
{
    enum { SHORTEST = 13, RUNS = 5, ROWS = RUNS * SHORTEST + RUNS * (RUNS - 1) / 2 };
    size_t bits = w->info->input_bits;
    uint8_t *input = random_rows(w, 1), *inputs = JOB_NEW(w->job, uint8_t, ROWS *bits);
    for (uint32_t run = 0, row = 0; run < RUNS; run++) {
        for (uint32_t k = 0; k < SHORTEST + run; k++)
            memcpy(inputs + row++ * bits, input, bits);
        input[(bits - 1) * run / (RUNS - 2) % bits] ^= 1;
    }
    return twin_step_first(w, ROWS, KGEN_HTM_POOLER_ONLY | KGEN_HTM_PACKED, inputs) &&
           twin_compare_states(w);
}

static bool runs_of_rows(trial *t, twin *w)
{
    return under_each_schedule(t, w, w->config, long_runs);
}

static bool check_plan(trial *t, kgen_htm_launch_plan plan, kgen_htm_launch_mode mode,
                       uint32_t groups)
{
    return (plan.mode == mode && plan.groups == groups) ||
           fail_run(t->job, "the plan is mode %d with %u groups, not mode %d with %u", plan.mode,
                    plan.groups, mode, groups);
}

static bool plans(trial *t, twin *w)
{
    (void)w;
    t->judge = "the documented rule";
    kgen_htm_launch_plan cooperative = kgen_htm_plan_launch(30, 30, 0);
    return check_plan(t, cooperative, KGEN_HTM_COOPERATIVE, 16) &&
           (cooperative.cooperative_limit == 30 || fail_run(t->job, "the plan lost its limit")) &&
           check_plan(t, kgen_htm_plan_launch(30, 0, 0), KGEN_HTM_SOFTWARE_BARRIER, 8) &&
           check_plan(t, kgen_htm_plan_launch(30, 5, 12), KGEN_HTM_COOPERATIVE, 5) &&
           check_plan(t, kgen_htm_plan_launch(3, 0, 12), KGEN_HTM_SOFTWARE_BARRIER, 3);
}

static bool cap_of_12(trial *t, twin *w)
{
    const kgen_device_info *device = kgen_device_describe(t->bench->device);
    if (!twin_step_first(w, 3, 0, random_rows(w, 3)))
        return false;
    kgen_htm_launch_mode mode = device->driver == KGEN_DRIVER_OPENCL ? KGEN_HTM_SEPARATE_LAUNCHES
                                : w->info->plan.cooperative_limit    ? KGEN_HTM_COOPERATIVE
                                                                     : KGEN_HTM_SOFTWARE_BARRIER;
    return check_plan(t, w->info->plan, mode, htm_least(device->compute_units, 12));
}

/* The suite ---------------------------------------------------------------------------------- */

static bool open_case(trial *t, const htm_case *c, twin *w)
{
    const kgen_manifest *manifest = kgen_bundle_manifest(t->bench->bundle);
    kgen_htm_config config;
    kgen_error error;
    if (kgen_htm_defaults(t->bench->bundle, &config, &error))
        return fail_runtime(t->job, &error);
    for (size_t k = 0; c->fused && k < manifest->schedule_count; k++)
        if (kgen_schedule_macro(&manifest->schedules[k], "FUSED", 0))
            config.schedule = &manifest->schedules[k];
    config.software_barrier = c->software_barrier;
    return twin_open(w, t->job, t->bench, &config);
}

static bool run_case(trial *t, const void *data)
{
    const htm_case *c = data;
    twin w = {0};
    t->judge = "an integer oracle";
    const char *users = getenv(GRID_CAP);
    users = users ? job_format(t->job, "%s", users) : "";
    if (c->grid_cap)
        setenv(GRID_CAP, c->grid_cap, 1);
    bool ok = open_case(t, c, &w) && c->check(t, &w) && twin_compare_states(&w);
    setenv(GRID_CAP, users, 1);
    t->digest = w.digest;
    twin_close(&w);
    return ok;
}

static bool has_thresholds(const kgen_bundle *bundle)
{
    return htm_choice_is(bundle, "spatial_pooler.inhibition", "threshold");
}

static bool has_fixed_count(const kgen_bundle *bundle)
{
    return htm_choice_is(bundle, "spatial_pooler.inhibition", "global") &&
           htm_number(bundle, "spatial_pooler.stimulus_threshold") == 0;
}

/* Boosting keeps changing the columns that stand for one input. */
static bool is_unboosted(const kgen_bundle *bundle)
{
    return htm_number(bundle, "spatial_pooler.boost_strength") == 0;
}

/* Two meet as many do, and cost a simulator less. */
#define TWO_GROUPS .fused = true, .grid_cap = "2"
#define CASE(name, applies, ...)                   \
    {                                              \
        name, applies, run_case, &(const htm_case) \
        {                                          \
            .check = __VA_ARGS__                   \
        }                                          \
    }

static const verify_case cases[] = {
    CASE("first pools", NULL, first_pools),
    CASE("pooler without learning", NULL, pooler_without_learning),
    CASE("pooler with learning", NULL, pooler_with_learning),
    CASE("k sorted winners", has_fixed_count, sorted_winners),
    CASE("anomaly decays", is_unboosted, anomaly_decays),
    CASE("streams come and go", NULL, streams_come_and_go),
    CASE("borrowed pointers", NULL, borrowed_pointers),
    CASE("repeated rows", NULL, repeated_rows),
    CASE("save and resume", NULL, save_and_resume),
    CASE("full pool, every schedule", NULL, every_schedule),
    CASE("harsh rules, every schedule", NULL, harsh_rules),
    CASE("sparse pool, every schedule", NULL, sparse_pool, .grid_cap = "2"),
    CASE("long runs, every schedule", NULL, runs_of_rows, .grid_cap = "2"),
    CASE("drawn states, every schedule", NULL, htm_check_drawn_states, .grid_cap = "2"),
    CASE("fused: k sorted winners", has_fixed_count, sorted_winners, TWO_GROUPS),
    CASE("fused: thresholds converge", has_thresholds, thresholds_converge, TWO_GROUPS),
    CASE("fused: anomaly decays", is_unboosted, anomaly_decays, TWO_GROUPS),
    CASE("fused: full pool, software barrier", NULL, full_pool, .fused = true,
         .software_barrier = true),
    CASE("fused: launch plans", NULL, plans),
    CASE("fused: grid cap", NULL, cap_of_12, .fused = true, .grid_cap = "12"),
};

static const preset_variant variants[] = {
    {"htm-threshold",
     0,
     {"encoders={}", "input_bits=1024", "schedule.group_items=1",
      "spatial_pooler={columns: 128, sparsity: 0.125, inhibition: threshold, "
      "initial_threshold: 0, threshold_rate: 0.3}",
      "temporal_memory={cells_per_column: 4, max_segments: 256, max_synapses_per_segment: 16, "
      "activation_threshold: 6, min_threshold: 4, max_new_synapse_count: 12}"}},
};

static const verify_case random_cases[] = {CASE("random streams", NULL, htm_check_random)};

const verify_suite htm_verify_suite = {
    cases, COUNT_OF(cases), variants, COUNT_OF(variants), random_cases, COUNT_OF(random_cases)};

/* The population's cases. Each writes programs over the bundle's own opcodes, and then the same
 * things are asked of them all. */
#include "tools/rpn/population.h"
#include "tools/rpn/population_programs.h"
#include "tools/rpn/verify.h"

#include <float.h>
#include <math.h>

bool population_applies(const kgen_bundle *bundle)
{
    return rpn_has_kernel(bundle, "population");
}

bool population_applies_strictly(const kgen_bundle *bundle)
{
    return population_applies(bundle) && !rpn_is_fast(bundle);
}

/* Checks ------------------------------------------------------------------------------------- */

static bool same_bits(const float *a, const float *b, size_t count, size_t *where)
{
    for (*where = 0; *where < count; ++*where)
        if (!rpn_same_float(a[*where], b[*where], false))
            return false;
    return true;
}

typedef struct {
    float *losses, *gradients;
} scores;

/* Scores the table whole or, if `piece` is not 0, in pieces that grow from that size. */
static bool score(sample *s, kgen_rpn_loss loss, bool with_gradients, size_t piece, scores *found)
{
    job *j = s->job;
    *found = (scores){JOB_NEW(j, float, s->count),
                      with_gradients ? JOB_NEW(j, float, s->count * s->most_constants) : NULL};
    kgen_rpn_sink losses = {.host = found->losses}, gradients = {.host = found->gradients};
    kgen_error error;
    if (piece == 0)
        return !kgen_rpn_population_score(s->population, s->data, loss, losses, gradients,
                                          &error) ||
               fail_runtime(j, &error);
    kgen_status status = kgen_rpn_population_begin(s->population, loss, with_gradients, &error);
    for (size_t first = 0; !status && first < s->rows; first += piece, piece *= 5) {
        kgen_rpn_rows rows =
            sample_rows(s, first, piece < s->rows - first ? piece : s->rows - first);
        status = kgen_rpn_population_add(s->population, &rows, &error);
    }
    if (status || kgen_rpn_population_end(s->population, losses, gradients, &error))
        return fail_runtime(j, &error);
    return true;
}

static bool check_same(sample *s, const scores *first, const scores *again, const char *how)
{
    size_t at;
    if (!same_bits(first->losses, again->losses, s->count, &at))
        return fail_run(s->job, "the loss of program %zu is %.9g, but %.9g %s", at,
                        first->losses[at], again->losses[at], how);
    if (first->gradients && again->gradients &&
        !same_bits(first->gradients, again->gradients, s->count * s->most_constants, &at))
        return fail_run(s->job, "the gradient of program %zu differs %s", at / s->most_constants,
                        how);
    return true;
}

static bool check_outputs_and_loss(trial *t, sample *s, kgen_rpn_loss loss, scores *found)
{
    job *j = t->job;
    float *outputs = JOB_NEW(j, float, s->count * s->rows), *wanted = JOB_NEW(j, float, s->rows);
    kgen_rpn_fault *faults = JOB_NEW(j, kgen_rpn_fault, s->count);
    kgen_error error;
    if (!score(s, loss, false, 0, found))
        return false;
    if (kgen_rpn_population_faults(s->population, (kgen_rpn_sink){.host = faults}, &error) ||
        kgen_rpn_population_outputs(s->population, s->data, (kgen_rpn_sink){.host = outputs},
                                    &error))
        return fail_runtime(j, &error);
    for (size_t p = 0; p < s->count; p++) {
        bool is_sound;
        size_t row;
        if (!sample_evaluate(s, p, wanted, &is_sound))
            return false;
        if (is_sound != (faults[p].error == 0))
            return fail_run(j, "program %zu is %s, but the device reports: %s", p,
                            is_sound ? "sound" : "faulty", kgen_rpn_fault_text(faults[p].error));
        if (s->is_strict && !same_bits(outputs + p * s->rows, wanted, s->rows, &row))
            return fail_run(j, "program %zu gives %.9g on row %zu, but should give %.9g", p,
                            outputs[p * s->rows + row], row, wanted[row]);
        if (!sample_check_loss(s, p, wanted, loss, found->losses[p]))
            return false;
    }
    if (s->is_strict) {
        digest_add_f32(&t->digest, "outputs", 0, outputs, s->count * s->rows);
        digest_add_f32(&t->digest, "losses", 0, found->losses, s->count);
    }
    return true;
}

static bool load(trial *t, sample *s, kgen_rpn_order order)
{
    kgen_rpn_programs programs = sample_programs(s, order);
    t->judge = "the programs built whole on the host, and sums in f64";
    return sample_load(s, t->bench, &programs);
}

/* Cases -------------------------------------------------------------------------------------- */

/* All pairs of these meet in some row of the first two columns, and in the other two. */
static void plant_edge_values(sample *s)
{
    static const float edges[] = {0, -0.0f, FLT_TRUE_MIN, 0.5f,    -1,       1,         2,  -2.5f,
                                  3, 37,    -200000,      FLT_MAX, INFINITY, -INFINITY, NAN};
    const size_t count = COUNT_OF(edges);
    for (size_t row = 0; row < count * count; row++)
        for (size_t c = 0; c < SAMPLE_COLUMNS; c++)
            s->columns[c][row] = edges[((c % 2 ? row / count : row) + 4 * (c / 2)) % count];
}

bool population_check_opcodes(trial *t, const void *data)
{
    (void)data;
    sample s = {.job = t->job, .seed = 1, .rows = 301, .room = 2 * RPN_MOST_OPCODES, .width = 64};
    scores found;
    bool ok = sample_open(&s, t->bench->bundle);
    if (ok) {
        plant_edge_values(&s);
        population_write_on_columns(&s);
    }
    ok = ok && load(t, &s, KGEN_RPN_POSTFIX) && check_outputs_and_loss(t, &s, KGEN_RPN_MAE, &found);
    sample_close(&s);
    return ok;
}

bool population_check_trees(trial *t, const void *data)
{
    (void)data;
    sample s = {.job = t->job, .seed = 2, .rows = 1100, .room = 25, .width = 70};
    scores found, again;
    bool ok = sample_open(&s, t->bench->bundle);
    if (ok)
        population_write_trees(&s, s.is_strict ? "sin cos neg tanh atan" : "sin cos",
                               s.is_strict ? "add sub mul add sub mul div max atan2"
                                           : "add sub mul");
    ok = ok && load(t, &s, KGEN_RPN_POSTFIX) &&
         check_outputs_and_loss(t, &s, KGEN_RPN_MSE, &found) && load(t, &s, KGEN_RPN_PREFIX) &&
         score(&s, KGEN_RPN_MSE, false, 7, &again) &&
         check_same(&s, &found, &again, "in prefix order, with the table in pieces");
    sample_close(&s);
    return ok;
}

#define SMOOTH_STACK_OPCODES                                                                      \
    "add sub mul add sub mul sin atan dup dup swap drop over rot fma select vec cross scale dot " \
    "store recall checkpoint rollback verify"

bool population_check_stacks(trial *t, const void *data)
{
    (void)data;
    sample s = {.job = t->job, .seed = 3, .rows = 40, .room = 70, .width = 160};
    scores found;
    bool ok = sample_open(&s, t->bench->bundle);
    if (ok)
        population_write_stacks(&s, sample_opcodes(&s, SMOOTH_STACK_OPCODES " clear log2 tunpack"),
                                5);
    ok = ok && load(t, &s, KGEN_RPN_POSTFIX) && check_outputs_and_loss(t, &s, KGEN_RPN_MAE, &found);
    sample_close(&s);
    return ok;
}

static bool check_gradients(trial *t, sample *s, kgen_rpn_loss loss, bool repeats)
{
    scores found, again;
    if (!load(t, s, KGEN_RPN_POSTFIX) || !score(s, loss, true, 0, &found))
        return false;
    for (size_t p = 0; p < s->count; p++)
        if (!sample_check_gradient(s, p, loss, found.gradients + p * s->most_constants))
            return false;
    if (s->is_strict)
        digest_add_f32(&t->digest, job_format(t->job, "gradients %" PRIu64, s->seed), 0,
                       found.gradients, s->count * s->most_constants);
    if (!score(s, loss, false, 0, &again) ||
        (s->is_strict && !check_same(s, &found, &again, "without gradients")))
        return false;
    return !repeats || (score(s, loss, true, 21, &again) &&
                        check_same(s, &found, &again, "with the table in pieces"));
}

bool population_check_gradients(trial *t, const void *data)
{
    (void)data;
    sample trees = {.job = t->job, .seed = 4, .rows = 600, .room = 9, .width = 64};
    sample stacks = {.job = t->job, .seed = 5, .rows = 30, .room = 20, .width = 160};
    bool ok = sample_open(&trees, t->bench->bundle) && sample_open(&stacks, t->bench->bundle);
    if (ok) {
        population_write_trees(&trees, "sin cos neg atan", "add sub mul add sub mul hypot");
        population_write_stacks(&stacks, sample_opcodes(&stacks, SMOOTH_STACK_OPCODES), 0);
    }
    ok = ok && check_gradients(t, &trees, KGEN_RPN_MSE, true) &&
         check_gradients(t, &stacks, stacks.is_strict ? KGEN_RPN_MAE : KGEN_RPN_MSE, false);
    sample_close(&trees);
    sample_close(&stacks);
    return ok;
}

bool population_check_derivatives(trial *t, const void *data)
{
    (void)data;
    sample s = {.job = t->job, .seed = 6, .rows = 9, .room = RPN_MOST_OPCODES, .width = 96};
    bool ok = sample_open(&s, t->bench->bundle);
    if (ok)
        population_write_on_squares(&s);
    ok = ok && check_gradients(t, &s, KGEN_RPN_MSE, false);
    sample_close(&s);
    return ok;
}

/* The host has no exact judge of gradients where functions jump, so only their digest counts. */
static bool check_with_gradients(trial *t, sample *s, kgen_rpn_loss loss, size_t piece)
{
    scores found, again;
    if (!load(t, s, KGEN_RPN_POSTFIX) || !check_outputs_and_loss(t, s, loss, &found) ||
        !score(s, loss, true, piece, &again))
        return false;
    digest_add_f32(&t->digest, "gradients", 0, again.gradients, s->count * s->most_constants);
    return check_same(s, &found, &again, "with gradients");
}

static void draw_columns(trial *t, sample *s, float largest)
{
    for (size_t i = 0; i < SAMPLE_COLUMNS * s->rows; i++) {
        float value = rpn_draw_value(t);
        s->columns[i / s->rows][i % s->rows] = fabsf(value) > largest ? 1 / value : value;
    }
}

/* A whole block, since the interpreter has a copy of many opcodes for each of a work-item's rows.
 * Large angles take other code than small ones. */
bool population_check_sweeps(trial *t, const void *data)
{
    (void)data;
    static const float largest[] = {2, 100, INFINITY};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(largest); i++) {
        sample s = {
            .job = t->job, .seed = 7 + i, .rows = 512, .room = RPN_MOST_OPCODES, .width = 128};
        ok = sample_open(&s, t->bench->bundle);
        if (ok) {
            draw_columns(t, &s, largest[i]);
            population_write_sweeps(&s);
        }
        ok = ok && (s.count == 0 || check_with_gradients(t, &s, KGEN_RPN_MAE, 0));
        t->skipped = s.count ? NULL : "the table has no mul";
        sample_close(&s);
    }
    return ok;
}

/* Whole blocks again, for each place of an operand; then more blocks than one round of a sum. */
bool population_check_blocks(trial *t, const void *data)
{
    (void)data;
    sample trees = {.job = t->job, .seed = 10, .rows = 512, .room = 24, .width = 70};
    sample stacks = {.job = t->job, .seed = 11, .rows = 512, .room = 24, .width = 160};
    sample tall = {.job = t->job, .seed = 12, .rows = 9 * 512 + 5, .room = 3, .width = 24};
    const kgen_bundle *bundle = t->bench->bundle;
    bool ok =
        sample_open(&trees, bundle) && sample_open(&stacks, bundle) && sample_open(&tall, bundle);
    if (ok) {
        population_write_trees(&trees, "neg tanh", "add sub sub mul max");
        population_write_stacks(&stacks, sample_opcodes(&stacks, SMOOTH_STACK_OPCODES), 0);
        population_write_trees(&tall, "", "add sub mul");
    }
    ok = ok && check_with_gradients(t, &trees, KGEN_RPN_MSE, 0) &&
         check_with_gradients(t, &stacks, KGEN_RPN_MAE, 0) &&
         check_with_gradients(t, &tall, KGEN_RPN_MSE, 0);
    sample_close(&trees);
    sample_close(&stacks);
    sample_close(&tall);
    return ok;
}

/* Long programs reach deep into the stack, and many reach the rarer faults. */
bool population_check_mixtures(trial *t, const void *data)
{
    (void)data;
    sample mixed = {.job = t->job, .seed = 13, .rows = 70, .room = 200, .width = 160};
    sample deep = {.job = t->job, .seed = 14, .rows = 70, .room = 60, .width = 160};
    bool ok = sample_open(&mixed, t->bench->bundle) && sample_open(&deep, t->bench->bundle);
    if (ok) {
        population_write_random(&mixed, 3);
        population_write_recalls(&deep);
        const char *names = "sub vec over dup dup tunpack checkpoint checkpoint rollback verify";
        population_write_stacks(&deep, sample_opcodes(&deep, names), 0);
    }
    ok = ok && check_with_gradients(t, &mixed, KGEN_RPN_MAE, 0) &&
         check_with_gradients(t, &deep, KGEN_RPN_MSE, 0);
    sample_close(&mixed);
    sample_close(&deep);
    return ok;
}

/* The table ends at each of a work-item's rows in turn. */
bool population_check_remainders(trial *t, const void *data)
{
    (void)data;
    bool ok = true;
    for (size_t i = 0; ok && i < 16; i++) {
        sample s = {.job = t->job,
                    .seed = 16 + i,
                    .rows = 128 * (i / 4) + 5 * i + 4,
                    .room = 6,
                    .width = 24};
        ok = sample_open(&s, t->bench->bundle);
        if (ok)
            population_write_trees(&s, "cos", "add sub mul");
        ok = ok && check_with_gradients(t, &s, KGEN_RPN_MSE, 0);
        sample_close(&s);
    }
    return ok;
}

bool population_check_random(trial *t, const void *data)
{
    (void)data;
    sample s = {
        .job = t->job, .seed = draw_word(t), .room = POPULATION_RANDOM_PROGRAMS, .width = 160};
    s.rows = draw_size(t, 700);
    kgen_rpn_loss loss = draw_one_in(t, 2) ? KGEN_RPN_MSE : KGEN_RPN_MAE;
    bool is_wild = draw_one_in(t, 2), ok = sample_open(&s, t->bench->bundle);
    for (size_t i = 0; ok && is_wild && i < SAMPLE_COLUMNS * s.rows; i++)
        s.columns[i / s.rows][i % s.rows] = rpn_draw_value(t);
    if (ok)
        population_write_random(&s, 7);
    scores found, again;
    ok = ok && load(t, &s, KGEN_RPN_POSTFIX) && check_outputs_and_loss(t, &s, loss, &found);
    if (ok && !is_wild) {
        ok = score(&s, loss, true, draw_size(t, 700), &again) &&
             check_same(&s, &found, &again, "with gradients, and the table in pieces");
        digest_add_f32(&t->digest, "gradients", 0, again.gradients, s.count * s.most_constants);
    }
    sample_close(&s);
    return ok;
}

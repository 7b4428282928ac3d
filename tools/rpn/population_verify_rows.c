/* Every opcode on many values, a row at a time.
 *
 * The kernel that differentiates gives only sums over rows, in which one row's last bits would be
 * lost. So each opcode gets a table of its own, whose terms cancel: with targets that equal the
 * host's outputs the loss is zero, and with weights that undo the host's derivatives so is the
 * gradient, but for rounding. */
#include "tools/rpn/population.h"
#include "tools/rpn/population_programs.h"
#include "tools/rpn/verify.h"

#include <math.h>
#include <string.h>

/* An opcode of one or two scalars may have a copy for each of a work-item's rows. */
enum { NARROW_ROWS = 4096, WIDE_ROWS = 512, TOKENS = 96 };

typedef struct {
    trial *trial;
    sample sample;
    const rpn_opcode *opcode;
    float *operands[PROBE_WEIGHTS]; /* as they were drawn */
    float *outputs, *slopes, *found;
    size_t digested;
} probe;

/* Half of the blocks have no large value, since one large angle sends its neighbours another way.
 */
static void draw_operands(probe *p)
{
    for (size_t c = 0; c < PROBE_WEIGHTS; c++) {
        p->operands[c] = JOB_NEW(p->trial->job, float, NARROW_ROWS);
        for (size_t row = 0; row < NARROW_ROWS; row++) {
            float value = rpn_draw_finely(p->trial);
            bool is_mild = row / WIDE_ROWS % 2;
            p->operands[c][row] = is_mild && !(fabsf(value) < 1000) ? 1 : value;
        }
    }
}

/* Each opcode meets the same values, in other rows. */
static void deal_operands(probe *p)
{
    sample *s = &p->sample;
    size_t turn = draw_whole(p->trial, 0, WIDE_ROWS - 1);
    for (size_t row = 0; row < s->rows; row++) {
        for (size_t c = 0; c < PROBE_WEIGHTS; c++)
            s->columns[c][row] = p->operands[c][row ^ turn];
        s->columns[PROBE_WEIGHTS][row] = 1;
    }
}

static bool load(probe *p)
{
    kgen_rpn_programs programs = sample_programs(&p->sample, KGEN_RPN_POSTFIX);
    return sample_load(&p->sample, p->trial->bench, &programs);
}

static bool check_outputs(probe *p)
{
    sample *s = &p->sample;
    kgen_error error;
    if (!load(p))
        return false;
    if (kgen_rpn_population_outputs(s->population, s->data, (kgen_rpn_sink){.host = p->found},
                                    &error))
        return fail_runtime(s->job, &error);
    for (size_t row = 0; row < s->rows; row++)
        if (!rpn_same_float(p->found[row], p->outputs[row], false))
            return fail_run(s->job, "'%s' gives %.9g on row %zu, but should give %.9g",
                            p->opcode->entry.name, p->found[row], row, p->outputs[row]);
    return true;
}

/* A row without a finite output would hide the others, so it becomes a copy of one that has. False
 * if none has. */
static bool replace_unbounded_rows(probe *p)
{
    sample *s = &p->sample;
    size_t sound = 0;
    while (sound < s->rows && !isfinite(p->outputs[sound]))
        sound++;
    for (size_t row = 0; sound < s->rows && row < s->rows; row++) {
        sound = isfinite(p->outputs[row]) ? row : sound;
        for (size_t c = 0; c < PROBE_WEIGHTS; c++)
            s->columns[c][row] = s->columns[c][sound];
        p->outputs[row] = p->outputs[sound];
        p->slopes[row] = p->slopes[sound];
    }
    return sound < s->rows;
}

/* Leaves the loss in `found`, and then the gradient. */
static bool score(probe *p)
{
    sample *s = &p->sample;
    kgen_error error;
    if (!load(p))
        return false;
    if (kgen_rpn_population_score(s->population, s->data, KGEN_RPN_MAE,
                                  (kgen_rpn_sink){.host = p->found},
                                  (kgen_rpn_sink){.host = p->found + 1}, &error))
        return fail_runtime(s->job, &error);
    digest_add_f32(&p->trial->digest, "scores", p->digested, p->found, 1 + s->most_constants);
    p->digested += 1 + s->most_constants;
    return true;
}

static bool check_perfect_fit(probe *p)
{
    sample *s = &p->sample;
    memcpy(s->columns[SAMPLE_COLUMNS], p->outputs, s->rows * sizeof(float));
    if (!score(p))
        return false;
    for (size_t k = 0; k <= s->most_constants; k++)
        if (p->found[k] != 0)
            return fail_run(s->job, "'%s' fits its own outputs, but has a %s of %.9g",
                            p->opcode->entry.name, k ? "derivative" : "loss", p->found[k]);
    return true;
}

static bool can_weigh(float weight, float output)
{
    return isnormal(weight) && fabsf(weight * output) < 1e30f;
}

/* Of two neighbours, one adds about 1 to the gradient and the other takes it away. If they cannot,
 * each adds nothing, by its weight or by its slope. Every error is positive. */
static void weigh_rows(probe *p)
{
    sample *s = &p->sample;
    for (size_t row = 0; row < s->rows; row++) {
        float slope = p->slopes[row], output = p->outputs[row];
        bool cancels =
            can_weigh(1 / slope, output) && can_weigh(1 / p->slopes[row ^ 1], p->outputs[row ^ 1]);
        float weight = cancels ? (row % 2 ? -1.0f : 1.0f) / slope
                               : (float)(slope == 0 && can_weigh(1, output));
        s->columns[PROBE_WEIGHTS][row] = weight;
        s->columns[SAMPLE_COLUMNS][row] = -1 - 2 * fabsf(weight * output);
    }
}

static bool check_opcode(probe *p, rpn_type any)
{
    sample *s = &p->sample;
    s->rows = p->opcode->is_scalar && p->opcode->pop_count <= 2 ? NARROW_ROWS : WIDE_ROWS;
    for (size_t lane = 0;; lane++) {
        s->count = s->most_constants = 0;
        size_t constant = population_write_probe(s, p->opcode, any, lane);
        if (constant == SIZE_MAX)
            return true;
        deal_operands(p);
        if (!sample_differentiate(s, 0, constant, p->outputs, p->slopes) ||
            (lane == 0 && !check_outputs(p)))
            return false;
        if (!replace_unbounded_rows(p))
            return true;
        if (lane == 0 && !check_perfect_fit(p))
            return false;
        weigh_rows(p);
        if (!score(p))
            return false;
    }
}

bool population_check_rows(trial *t, const void *data)
{
    (void)data;
    job *j = t->job;
    probe p = {t,
               {.job = j, .seed = 15, .rows = NARROW_ROWS, .room = 1, .width = TOKENS},
               .outputs = JOB_NEW(j, float, NARROW_ROWS),
               .slopes = JOB_NEW(j, float, NARROW_ROWS),
               .found = JOB_NEW(j, float, NARROW_ROWS)};
    t->judge = "the host's outputs; gradients only by digest";
    draw_operands(&p);
    bool ok = sample_open(&p.sample, t->bench->bundle);
    if (ok && sample_opcodes(&p.sample, "add mul").count < 2)
        t->skipped = "the table lacks add or mul";
    for (size_t i = 0; ok && !t->skipped && i < rpn_table_size(p.sample.table); i++) {
        p.opcode = rpn_table_at(p.sample.table, i);
        ok = p.opcode->kind != RPN_BODY ||
             (check_opcode(&p, RPN_SCALAR) &&
              (!rpn_takes_any_type(p.opcode) || check_opcode(&p, RPN_VECTOR)));
    }
    sample_close(&p.sample);
    return ok;
}

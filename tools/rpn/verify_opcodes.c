/* Every opcode of the table on the stack machine: its examples, its edge values, and in programs.
 */
#include "gen/rpn/opcodes.h"
#include "tools/rpn/oracle.h"
#include "tools/rpn/population.h"
#include "tools/rpn/population_programs.h"
#include "tools/rpn/reference.h"
#include "tools/rpn/verify.h"

#include <math.h>
#include <string.h>

enum { MILD_ROWS = 24 };

/* Examples ----------------------------------------------------------------------------------- */

typedef struct {
    rpn_example example;
    const char *text;
} queued_example;

static bool queue_examples(const rpn_table *table, const rpn_opcode *opcode, machine_batch *batch,
                           queued_example **queue)
{
    job *j = batch->job;
    rpn_example example = {0};
    bool ok = true;
    for (const char *text = opcode->entry.examples; ok && text;) {
        ir_syntax_error error;
        /* A standard example may use an opcode that the spec has dropped or replaced. */
        if (rpn_example_read(table, opcode, &text, &example, &error) &&
            (!opcode->is_standard || rpn_is_standard_program(table, &example.program))) {
            size_t count = batch->count;
            JOB_APPEND(j, *queue, count,
                       (queued_example){example, rpn_program_text(j, table, &example.program)});
            machine_batch_add(batch, table, &example.program);
        } else {
            ok = opcode->is_standard ||
                 fail_run(j, "in an example of '%s': %s", opcode->entry.name, error.cause);
        }
    }
    rpn_program_free(&example.program);
    return ok;
}

bool rpn_check_examples(trial *t, const void *data)
{
    (void)data;
    job *j = t->job;
    rpn_table *table = machine_table(t);
    machine_batch batch = {.job = j};
    queued_example *queue = NULL;
    bool ok = table;
    for (size_t i = 0; ok && i < rpn_table_size(table); i++)
        ok = queue_examples(table, rpn_table_at(table, i), &batch, &queue);
    rpn_table_destroy(table);
    if (!queue) {
        t->skipped = ok ? "no opcode has an example" : NULL;
        return ok;
    }
    ok = ok && machine_batch_run(t, &batch);
    for (size_t i = 0; ok && i < batch.count; i++) {
        const rpn_example *example = &queue[i].example;
        rpn_outcome found = machine_outcome(&batch.states[i]);
        if (!rpn_example_holds(example, &found) &&
            !(rpn_is_fast(t->bench->bundle) && rpn_same_outcome(&found, &example->expected, true)))
            ok = fail_run(j, "'%s' gives '%s', but its example says '%s'", queue[i].text,
                          rpn_outcome_text(j, &found), rpn_outcome_text(j, &example->expected));
    }
    t->judge = "the table's examples";
    return ok;
}

/* Edge values -------------------------------------------------------------------------------- */

typedef struct {
    trial *trial;
    const rpn_table *table;
    const rpn_opcode *opcode;
    size_t row;
    rpn_program program;
    double numbers[RPN_MOST_OPERANDS * RPN_LANES];
} attempt;

static bool is_tried(const attempt *a)
{
    const rpn_opcode *opcode = a->opcode;
    if (opcode->kind != RPN_BODY && opcode->kind != RPN_PERMUTATION)
        return false;
    if (a->row >= RPN_EDGE_ROWS)
        return true;
    bool has_one_number = opcode->pop_count == 1 && opcode->pops[0].type != RPN_VECTOR;
    /* Lanes are alike, so one pair in seven does for vectors. */
    return !rpn_is_fast(a->trial->bench->bundle) &&
           (has_one_number ? a->row < RPN_EDGE_VALUES : opcode->is_scalar || a->row % 7 == 0);
}

static bool write_program(attempt *a)
{
    job *j = a->trial->job;
    a->program.count = 0;
    for (size_t i = 0, place = 0; i < a->opcode->pop_count; i++) {
        bool is_vector = a->opcode->pops[i].type == RPN_VECTOR;
        rpn_token token = {.kind = is_vector ? RPN_TOKEN_VECTOR : RPN_TOKEN_NUMBER};
        for (size_t lane = 0; lane < (is_vector ? RPN_LANES : 1); lane++, place++)
            a->numbers[place] = token.value[lane] = rpn_trial_value(a->row, place);
        if (!rpn_append(j, &a->program, token))
            return false;
    }
    uint32_t index = (uint32_t)rpn_table_index(a->table, a->opcode);
    return rpn_append(j, &a->program, (rpn_token){.kind = RPN_TOKEN_OPCODE, .index = index});
}

static bool is_close(float found, double exact, int ulps)
{
    float low = (float)exact, high = low;
    if (ulps < 0)
        return rpn_same_float(found, low, false) ||
               fabs(found - exact) <= 2e-5 * fmax(fabs(exact), 1);
    for (int i = 0; i < ulps && isfinite(exact) && exact != 0; i++)
        low = nextafterf(low, -INFINITY), high = nextafterf(high, INFINITY);
    return low < high ? found >= low && found <= high : rpn_same_float(found, low, false);
}

static bool ask_oracle(const attempt *a, const rpn_outcome *found)
{
    job *j = a->trial->job;
    const char *name = a->opcode->entry.name;
    oracle_answer answer;
    if (!oracle_apply(name, a->opcode->is_quirk, a->numbers, &answer))
        return fail_run(j, "the oracle does not know the standard opcode '%s'", name);
    bool agrees = found->failed == answer.failed;
    bool has_values = !answer.failed && (answer.ulps >= 0 || a->row >= RPN_EDGE_ROWS);
    size_t place = 0;
    for (size_t i = 0; agrees && has_values && i < found->count; i++)
        for (size_t lane = 0; agrees && lane < (found->values[i].type ? RPN_LANES : 1); lane++)
            agrees = is_close(found->values[i].lanes[lane], answer.results[place++], answer.ulps);
    return agrees ||
           fail_run(j, "'%s' gives '%s', but the oracle says %s",
                    rpn_program_text(j, a->table, &a->program), rpn_outcome_text(j, found),
                    answer.failed ? "that it fails"
                                  : job_format(j, "%.9g", answer.results[place ? place - 1 : 0]));
}

/* With a batch that has not run, queues the attempt. With one that has, compares it. */
static bool make_attempt(attempt *a, machine_batch *batch, size_t *next)
{
    job *j = a->trial->job;
    if (!write_program(a))
        return false;
    if (batch && !batch->states) {
        machine_batch_add(batch, a->table, &a->program);
        return true;
    }
    rpn_outcome folded;
    if (!rpn_fold_or_fail(j, a->table, &a->program, &folded) ||
        (a->opcode->is_standard && !ask_oracle(a, &folded)))
        return false;
    rpn_outcome found = batch ? machine_outcome(&batch->states[(*next)++]) : folded;
    return rpn_same_outcome(&found, &folded, rpn_is_fast(a->trial->bench->bundle)) ||
           fail_run(j, "'%s' gives '%s' on the machine, but '%s' when folded",
                    rpn_program_text(j, a->table, &a->program), rpn_outcome_text(j, &found),
                    rpn_outcome_text(j, &folded));
}

/* With no batch, only the oracle is asked, and only about what the machine has a quirk for. */
static bool attempt_all(trial *t, const rpn_table *table, const rpn_table *quirks,
                        machine_batch *batch)
{
    attempt a = {.trial = t, .table = table};
    bool ok = true;
    for (size_t i = 0, next = 0; ok && i < rpn_table_size(table); i++) {
        a.opcode = rpn_table_at(table, i);
        if (!batch && !rpn_table_at(quirks, i)->is_quirk)
            continue;
        for (a.row = 0; ok && a.row < RPN_EDGE_ROWS + MILD_ROWS; a.row++)
            ok = !is_tried(&a) || make_attempt(&a, batch, &next);
    }
    rpn_program_free(&a.program);
    return ok;
}

bool rpn_check_edges(trial *t, const void *data)
{
    (void)data;
    rpn_table *quirks = machine_table(t);
    rpn_table *own = rpn_spec_table(t->job, rpn_spec_of(t->job, t->bench->bundle), NULL);
    machine_batch batch = {.job = t->job};
    bool ok = quirks && own && attempt_all(t, quirks, quirks, &batch) &&
              machine_batch_run(t, &batch) && attempt_all(t, quirks, quirks, &batch) &&
              attempt_all(t, own, quirks, NULL);
    rpn_table_destroy(own);
    rpn_table_destroy(quirks);
    if (ok && batch.count == 0)
        t->skipped = "the table has no opcode that computes";
    t->judge = "constant folding, and an f64 oracle for the standard opcodes";
    return ok;
}

/* Drawn values ------------------------------------------------------------------------------- */

/* Programs that wait for the machine, with what folding made of each. */
typedef struct {
    machine_batch batch;
    rpn_outcome *folded;
    const char **texts;
} folded_batch;

static void add_folded(folded_batch *b, const rpn_table *table, const rpn_program *program)
{
    job *j = b->batch.job;
    rpn_outcome outcome;
    if (!rpn_fold(table, program, &outcome, &(ir_syntax_error){0}))
        return; /* it leaves more values than an outcome holds */
    size_t outcomes = b->batch.count, texts = b->batch.count;
    JOB_APPEND(j, b->folded, outcomes, outcome);
    JOB_APPEND(j, b->texts, texts, rpn_program_text(j, table, program));
    machine_batch_add(&b->batch, table, program);
}

static bool check_folded(trial *t, folded_batch *b)
{
    job *j = t->job;
    t->judge = "constant folding";
    if (!b->folded) {
        t->skipped = "the table has too few opcodes";
        return true;
    }
    bool ok = machine_batch_run(t, &b->batch);
    for (size_t i = 0; ok && i < b->batch.count; i++) {
        rpn_outcome found = machine_outcome(&b->batch.states[i]);
        ok = b->batch.states[i].error == KGEN_RPN_OVERFLOW ||
             rpn_same_outcome(&found, &b->folded[i], false) ||
             fail_run(j, "'%s' gives '%s' on the machine, but '%s' when folded", b->texts[i],
                      rpn_outcome_text(j, &found), rpn_outcome_text(j, &b->folded[i]));
    }
    return ok;
}

/* Between the edge values lie ranges for which a function has code of its own. */
static bool check_drawn(trial *t, size_t draws, float (*draw)(trial *))
{
    rpn_table *table = machine_table(t);
    folded_batch b = {.batch.job = t->job};
    attempt a = {.trial = t, .table = table, .row = RPN_EDGE_ROWS};
    bool ok = table;
    for (size_t i = 0; ok && i < draws * rpn_table_size(table); i++) {
        a.opcode = rpn_table_at(table, i / draws);
        if (a.opcode->kind != RPN_BODY)
            continue;
        ok = write_program(&a);
        for (rpn_token *at = a.program.tokens; ok && at->kind != RPN_TOKEN_OPCODE; at++)
            for (size_t lane = 0; lane < (at->kind == RPN_TOKEN_VECTOR ? RPN_LANES : 1); lane++)
                at->value[lane] = draw(t);
        if (ok)
            add_folded(&b, table, &a.program);
    }
    rpn_program_free(&a.program);
    rpn_table_destroy(table);
    return ok && check_folded(t, &b);
}

bool rpn_check_drawn_values(trial *t, const void *data)
{
    (void)data;
    return check_drawn(t, 64, rpn_draw_value);
}

bool rpn_check_fine_values(trial *t, const void *data)
{
    (void)data;
    return check_drawn(t, 256, rpn_draw_finely);
}

/* Random programs ---------------------------------------------------------------------------- */

/* One of a population's programs, with a number in place of each column. */
static bool write_with_numbers(trial *t, const sample *s, size_t index, const rpn_table *table,
                               rpn_program *program)
{
    const float *constants = s->constants + index * s->width;
    const uint16_t *at = s->tokens + index * s->width;
    program->count = 0;
    for (const uint16_t *end = at + s->width; at < end && *at != KGEN_RPN_TOKEN_PADDING; at++) {
        rpn_token token = {.kind = RPN_TOKEN_NUMBER};
        if (*at < KGEN_RPN_TOKEN_COLUMN) {
            token.kind = RPN_TOKEN_OPCODE;
            token.index = (uint32_t)rpn_table_index(table, rpn_table_decode(table, *at));
        } else if (*at == KGEN_RPN_TOKEN_CONSTANT) {
            token.value[0] = *constants++;
        } else if (*at == KGEN_RPN_TOKEN_VECTOR) {
            token.kind = RPN_TOKEN_VECTOR;
            for (size_t lane = 0; lane < RPN_LANES; lane++, constants++)
                token.value[lane] = rpn_draw_value(t);
        } else {
            token.value[0] = rpn_draw_value(t);
        }
        if (!rpn_append(t->job, program, token))
            return false;
    }
    return true;
}

bool rpn_check_random_programs(trial *t, const void *data)
{
    (void)data;
    sample s = {
        .job = t->job, .seed = draw_word(t), .room = POPULATION_RANDOM_PROGRAMS, .width = 1024};
    rpn_table *table = machine_table(t);
    folded_batch b = {.batch.job = t->job};
    rpn_program program = {0};
    bool ok = table && sample_open(&s, t->bench->bundle);
    if (ok)
        population_write_random(&s, 0);
    for (size_t i = 0; ok && i < s.count; i++) {
        ok = write_with_numbers(t, &s, i, table, &program);
        if (ok)
            add_folded(&b, table, &program);
    }
    rpn_program_free(&program);
    rpn_table_destroy(table);
    sample_close(&s);
    return ok && check_folded(t, &b);
}

/* The bundle's compiled programs: against the host, the stack machine and constant folding. */
#include "gen/rpn/formulas.h"
#include "tools/rpn/reference.h"
#include "tools/rpn/verify.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_AGREEING_ROWS = 48, AGREEING_TOKENS = 16000 };

/* Columns of `rows` floats each, end to end. */
typedef struct {
    kgen_rpn_columns columns;
    size_t rows;
    float *inputs, *outputs;
} table_of_rows;

static bool make_rows(trial *t, size_t rows, size_t first, size_t step, table_of_rows *table)
{
    kgen_error error;
    if (kgen_rpn_describe(t->bench->bundle, &table->columns, &error))
        return fail_runtime(t->job, &error);
    table->rows = rows;
    table->inputs = JOB_NEW(t->job, float, table->columns.input_count *rows);
    table->outputs = JOB_NEW(t->job, float, table->columns.output_count *rows);
    first += rpn_is_fast(t->bench->bundle) ? RPN_EDGE_ROWS : 0;
    for (size_t column = 0; column < table->columns.input_count; column++)
        for (size_t row = 0; row < rows; row++)
            table->inputs[column * rows + row] = rpn_trial_value(first + step * row, column);
    return true;
}

/* The gaps between the columns of the outputs must stay as they were. */
static bool evaluate(trial *t, const table_of_rows *table, size_t stride)
{
    job *j = t->job;
    const float gap = -12345;
    size_t rows = table->rows, input_floats = table->columns.input_count * stride;
    size_t output_floats = table->columns.output_count * stride;
    float *inputs = JOB_NEW(j, float, input_floats), *outputs = JOB_NEW(j, float, output_floats);
    for (size_t i = 0; i < table->columns.input_count; i++)
        memcpy(inputs + i * stride, table->inputs + i * rows, rows * sizeof(float));
    for (size_t i = 0; i < output_floats; i++)
        outputs[i] = gap;
    buffer_set set = {.bench = t->bench};
    kgen_buffer *from = buffer_set_add(&set, inputs, input_floats * sizeof(float));
    kgen_buffer *to = buffer_set_add(&set, outputs, output_floats * sizeof(float));
    if (set.status == KGEN_OK)
        set.status = kgen_rpn_evaluate(t->bench->stream, t->bench->program, from, stride, to,
                                       stride, rows, &set.error);
    buffer_set_read(&set, to, outputs);
    if (!buffer_set_close(j, &set))
        return false;
    for (size_t i = 0; i < table->columns.output_count; i++) {
        memcpy(table->outputs + i * rows, outputs + i * stride, rows * sizeof(float));
        for (size_t row = rows; row < stride; row++)
            if (outputs[i * stride + row] != gap)
                return fail_run(j, "the kernel wrote row %zu of a table with %zu", row, rows);
        if (!rpn_is_fast(t->bench->bundle))
            digest_add_f32(&t->digest, table->columns.outputs[i], 0, outputs + i * stride, rows);
    }
    return true;
}

/* Against the host --------------------------------------------------------------------------- */

/* Where a formula cancels or jumps, fast maths may be far off; that is so in few rows. */
static bool compare_with_host(trial *t, const table_of_rows *table)
{
    size_t rows = table->rows;
    bool is_fast = rpn_is_fast(t->bench->bundle);
    float *wanted = JOB_NEW(t->job, float, table->columns.output_count *rows);
    if (!rpn_evaluate_on_host(t->job, t->bench->bundle, table->inputs, wanted, rows))
        return false;
    for (size_t i = 0; i < table->columns.output_count; i++)
        for (size_t at = i * rows, misses = 0; at < (i + 1) * rows; at++)
            if (!rpn_same_float(table->outputs[at], wanted[at], is_fast) &&
                ++misses > (is_fast ? (rows + 49) / 50 : 0))
                return fail_run(t->job, "row %zu of %zu: %s is %.9g, but %.9g on the host",
                                at % rows, rows, table->columns.outputs[i], table->outputs[at],
                                wanted[at]);
    return true;
}

/* A whole group that is aligned and a part of one; a whole group that is not; a single row. */
bool rpn_check_compiled(trial *t, const void *data)
{
    (void)data;
    static const struct {
        size_t rows, stride;
    } shapes[] = {{1024 + 131, 1024 + 136}, {1024, 1025}, {1, 1}};
    t->judge = rpn_is_fast(t->bench->bundle) ? "the host, to 0.1% in 98% of the rows"
                                             : "evaluation on the host";
    bool ok = true;
    for (size_t i = 0, first = 0; ok && i < COUNT_OF(shapes); first += shapes[i++].rows) {
        table_of_rows table;
        ok = make_rows(t, shapes[i].rows, first, 1, &table) &&
             evaluate(t, &table, shapes[i].stride) && compare_with_host(t, &table);
    }
    return ok;
}

bool rpn_check_random_rows(trial *t, const void *data)
{
    (void)data;
    t->judge = "evaluation on the host";
    table_of_rows table;
    if (!make_rows(t, draw_size(t, 2200), 0, 1, &table))
        return false;
    for (size_t i = 0; i < table.columns.input_count * table.rows; i++)
        table.inputs[i] = rpn_draw_value(t);
    size_t stride = table.rows + draw_whole(t, 0, 3);
    stride += draw_one_in(t, 2) ? -stride % 4 : 0;
    return evaluate(t, &table, stride) && compare_with_host(t, &table);
}

/* Against folding and the machine ------------------------------------------------------------ */

typedef struct {
    trial *trial;
    const table_of_rows *table;
    rpn_formulas f;
    rpn_table *quirks; /* the machine's table; NULL if the bundle has no machine */
    rpn_program literal;
    rpn_outcome *values;
    machine_batch batch;
    rpn_outcome *expected; /* for each instance of the batch */
} agreement;

/* The program with the row's numbers, and what earlier values came to, in place of its names. */
static bool write_literally(agreement *a, const rpn_program *program, size_t row, bool *has_failed)
{
    a->literal.count = 0;
    for (size_t i = 0; i < program->count; i++) {
        rpn_token token = program->tokens[i];
        if (token.kind == RPN_TOKEN_VARIABLE && token.index < a->f.value_count) {
            const rpn_outcome *value = &a->values[token.index];
            *has_failed |= value->failed;
            token.kind = value->values[0].type == RPN_VECTOR ? RPN_TOKEN_VECTOR : RPN_TOKEN_NUMBER;
            memcpy(token.value, value->values[0].lanes, sizeof token.value);
        } else if (token.kind == RPN_TOKEN_VARIABLE) {
            token.kind = RPN_TOKEN_NUMBER;
            token.value[0] =
                a->table->inputs[(size_t)a->f.input_of[token.index] * a->table->rows + row];
        }
        if (!rpn_append(a->trial->job, &a->literal, token))
            return false;
    }
    return true;
}

/* The machine must have the same meaning for each opcode. */
static bool suits_machine(const agreement *a)
{
    for (size_t i = 0; a->quirks && i < a->literal.count; i++) {
        const rpn_token *token = &a->literal.tokens[i];
        if (token->kind == RPN_TOKEN_OPCODE && rpn_table_at(a->quirks, token->index)->is_quirk !=
                                                   rpn_table_at(a->f.table, token->index)->is_quirk)
            return false;
    }
    return a->quirks;
}

static bool compare_lanes(const agreement *a, const rpn_outcome *folded, size_t row, size_t *output)
{
    job *j = a->trial->job;
    for (size_t lane = 0; lane < rpn_lane_count(folded->values[0].type); lane++) {
        float found = a->table->outputs[*output * a->table->rows + row];
        if (!rpn_same_float(found, folded->failed ? NAN : folded->values[0].lanes[lane], false))
            return fail_run(j, "%s is %.9g when compiled, but '%s' folds to '%s'",
                            a->table->columns.outputs[*output], found,
                            rpn_program_text(j, a->f.table, &a->literal),
                            rpn_outcome_text(j, folded));
        ++*output;
    }
    return true;
}

static bool fold_row(agreement *a, size_t row)
{
    job *j = a->trial->job;
    for (size_t i = 0, output = 0; i < a->f.program_count; i++) {
        rpn_outcome folded;
        bool has_failed = false;
        if (!write_literally(a, &a->f.programs[i], row, &has_failed) ||
            !rpn_fold_or_fail(j, a->f.table, &a->literal, &folded))
            return false;
        if (suits_machine(a)) {
            size_t count = a->batch.count;
            JOB_APPEND(j, a->expected, count, folded);
            machine_batch_add(&a->batch, a->quirks, &a->literal);
        }
        folded.failed |= has_failed;
        if (i < a->f.value_count)
            a->values[i] = folded;
        else if (!compare_lanes(a, &folded, row, &output))
            return false;
    }
    return true;
}

/* A compiled program may be deeper than the machine's stack. */
static bool compare_with_machine(agreement *a)
{
    job *j = a->trial->job;
    if (!machine_batch_run(a->trial, &a->batch))
        return false;
    for (size_t i = 0; i < a->batch.count; i++) {
        rpn_outcome found = machine_outcome(&a->batch.states[i]);
        if (a->batch.states[i].error != KGEN_RPN_OVERFLOW &&
            !rpn_same_outcome(&found, &a->expected[i], false))
            return fail_run(j, "a program gives '%s' on the machine, but '%s' when folded",
                            rpn_outcome_text(j, &found), rpn_outcome_text(j, &a->expected[i]));
    }
    return true;
}

/* Takes as many of the rows as a budget of tokens allows. */
static bool check_agreement(trial *t, const table_of_rows *table)
{
    job *j = t->job;
    agreement a = {t, table, .batch = {.job = j}};
    bool has_machine = rpn_has_kernel(t->bench->bundle, "drop_in");
    bool ok = evaluate(t, table, table->rows) &&
              rpn_formulas_open(j, rpn_spec_of(j, t->bench->bundle), &a.f);
    a.quirks = ok && has_machine ? machine_table(t) : NULL;
    a.values = JOB_NEW(j, rpn_outcome, a.f.value_count);
    size_t tokens = 0;
    for (size_t i = 0; i < a.f.program_count; i++)
        tokens += a.f.programs[i].count;
    for (size_t row = table->rows, spent = 0; ok && row-- > 0 && spent < AGREEING_TOKENS;
         spent += tokens)
        ok = fold_row(&a, row);
    ok = ok && (!has_machine || (a.quirks && compare_with_machine(&a)));
    rpn_program_free(&a.literal);
    rpn_table_destroy(a.quirks);
    rpn_formulas_close(&a.f);
    return ok;
}

bool rpn_check_agreement(trial *t, const void *data)
{
    (void)data;
    table_of_rows table;
    t->judge = rpn_has_kernel(t->bench->bundle, "drop_in")
                   ? "constant folding and the stack machine"
                   : "constant folding";
    return make_rows(t, MOST_AGREEING_ROWS, 0, 13, &table) && check_agreement(t, &table);
}

/* Faults reported against similar tools ------------------------------------------------------ */

typedef struct {
    const char *name;
    float value;
} named_number;

static const named_number fault_inputs[] = {{"x", 3},    {"two", 2},  {"minus_seven", -7},
                                            {"five", 5}, {"four", 4}, {"minus_two", -2}};

static const named_number fault_outputs[] = {
    {"sign_inside", 9}, /* tinyexpr 52 */
    {"sign_outside", -9},
    {"remainder_folded", -2}, /* numexpr 365 */
    {"remainder", -2},
    {"power_folded", 0.0625f}, /* numexpr 428 */
    {"power", 0.0625f},
    {"wide_sum", 45150},      /* numexpr 167 */
    {"types", 32},            /* cuDF 14409 */
    {"logarithm", -INFINITY}, /* libMesh 383 */
    {"own", 6},
    {"d(sign_outside)/d(x)", -6},
    {"d(own)/d(x)", 3.5f},
};

/* The columns c100 to c399 hold 1 to 300. */
static float fault_input(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(fault_inputs); i++)
        if (strcmp(fault_inputs[i].name, name) == 0)
            return fault_inputs[i].value;
    return (float)(strtol(name + 1, NULL, 10) - 99);
}

bool rpn_check_faults(trial *t, const void *data)
{
    (void)data;
    t->judge = "the right values, in the compiled kernel, the machine and folding";
    table_of_rows table;
    if (!make_rows(t, 1, 0, 1, &table))
        return false;
    for (size_t i = 0; i < table.columns.input_count; i++)
        table.inputs[i] = fault_input(table.columns.inputs[i]);
    if (!check_agreement(t, &table))
        return false;
    text_list names = {(const char **)table.columns.outputs, table.columns.output_count, NULL};
    for (const named_number *at = fault_outputs; at < fault_outputs + COUNT_OF(fault_outputs);
         at++) {
        size_t i = texts_find(&names, at->name);
        float found = i < names.count ? table.outputs[i] : NAN;
        if (found != at->value)
            return fail_run(t->job, "%s is %.9g, but should be %.9g", at->name, found, at->value);
    }
    return true;
}

#include "tools/rpn/population_sample.h"

#include "gen/rpn/opcodes.h"
#include "tools/rpn/reference.h"
#include "tools/rpn/verify.h"

#include <string.h>

static float draw_uniform(sample *s)
{
    return seeded_uniform(s->seed, s->draws++);
}

bool sample_open(sample *s, const kgen_bundle *bundle)
{
    job *j = s->job;
    s->table = rpn_spec_table(j, rpn_spec_of(j, bundle), NULL);
    if (!s->table)
        return false;
    s->is_strict = !rpn_is_fast(bundle);
    for (size_t c = 0; c <= SAMPLE_COLUMNS; c++) {
        s->columns[c] = JOB_NEW(j, float, s->rows);
        for (size_t row = 0; row < s->rows; row++)
            s->columns[c][row] = draw_uniform(s);
    }
    s->tokens = JOB_NEW(j, uint16_t, s->room * s->width);
    s->constants = JOB_NEW(j, float, s->room * s->width);
    return true;
}

static void unload(sample *s)
{
    kgen_rpn_population_destroy(s->population);
    kgen_rpn_data_destroy(s->data);
    s->population = NULL;
    s->data = NULL;
}

void sample_close(sample *s)
{
    unload(s);
    rpn_table_destroy(s->table);
}

size_t sample_draw(sample *s, size_t limit)
{
    return (size_t)(((double)draw_uniform(s) + 1) / 2 * (double)limit);
}

void sample_put(sample *s, uint32_t token)
{
    if (s->count < s->room && s->token_count < s->width)
        s->tokens[s->count * s->width + s->token_count++] = (uint16_t)token;
}

static void put_number(sample *s, float value)
{
    if (s->count < s->room && s->constant_count < s->width)
        s->constants[s->count * s->width + s->constant_count++] = value;
}

void sample_put_constant(sample *s, float value)
{
    sample_put(s, KGEN_RPN_TOKEN_CONSTANT);
    put_number(s, value);
}

void sample_put_leaf(sample *s, rpn_type type)
{
    if (type == RPN_VECTOR) {
        sample_put(s, KGEN_RPN_TOKEN_VECTOR);
        for (size_t lane = 0; lane < RPN_LANES; lane++)
            put_number(s, draw_uniform(s));
    } else if (sample_draw(s, 4) == 0) {
        sample_put_constant(s, draw_uniform(s));
    } else {
        sample_put(s, KGEN_RPN_TOKEN_COLUMN + (uint32_t)sample_draw(s, SAMPLE_COLUMNS));
    }
}

void sample_end_program(sample *s)
{
    if (s->count == s->room)
        return;
    while (s->token_count < s->width)
        sample_put(s, KGEN_RPN_TOKEN_PADDING);
    if (s->constant_count > s->most_constants)
        s->most_constants = s->constant_count;
    s->count++;
    s->token_count = s->constant_count = 0;
}

opcode_set sample_opcodes(const sample *s, const char *names)
{
    opcode_set set = {0};
    for (size_t length; (length = strcspn(names, " ")); names += length + (names[length] == ' ')) {
        const rpn_opcode *opcode = rpn_table_find(s->table, names, length);
        if (opcode && opcode->is_standard)
            JOB_APPEND(s->job, set.items, set.count, opcode);
    }
    return set;
}

void sample_put_tree(sample *s, opcode_set unary, size_t unary_count, opcode_set binary,
                     size_t binary_count)
{
    if (unary_count + binary_count == 0) {
        sample_put_leaf(s, RPN_SCALAR);
        return;
    }
    bool is_unary = sample_draw(s, unary_count + 2 * binary_count) < unary_count;
    if (is_unary) {
        sample_put_tree(s, unary, unary_count - 1, binary, binary_count);
    } else {
        size_t left = sample_draw(s, binary_count), left_unary = 0;
        for (size_t i = 0; i < unary_count; i++)
            left_unary += sample_draw(s, 2 * binary_count) <= 2 * left;
        sample_put_tree(s, unary, left_unary, binary, left);
        sample_put_tree(s, unary, unary_count - left_unary, binary, binary_count - 1 - left);
    }
    opcode_set set = is_unary ? unary : binary;
    sample_put(s, (uint32_t)set.items[sample_draw(s, set.count)]->entry.code);
}

bool sample_put_workload(sample *s, double sine_share)
{
    opcode_set unary = sample_opcodes(s, "sin cos"), binary = sample_opcodes(s, "add sub mul");
    if (binary.count < 3 || (sine_share > 0 && unary.count < 2))
        return fail_input(s->job, NOWHERE, "the trees need the standard opcodes add, sub, mul%s",
                          sine_share > 0 ? ", sin and cos" : "");
    if (s->width % 2 == 0)
        return fail_input(s->job, NOWHERE, "population.nodes must be odd, but is %zu", s->width);
    /* Two opcodes of one operand stand in for one of two. The pairs are rounded up or down at
     * random, so that the share holds on average. */
    size_t places = s->width / 2;
    double pairs = (double)places * sine_share / (2 - sine_share);
    while (s->count < s->room) {
        size_t drawn = (size_t)(pairs + (double)sample_draw(s, 1024) / 1024);
        sample_put_tree(s, unary, 2 * drawn, binary, places - drawn);
        sample_end_program(s);
    }
    return true;
}

/* Writes the tree that ends at *from so that it ends at *to, and moves both to before it. The
 * leaves, and so the constants, keep their order. */
static void move_to_prefix(const rpn_table *table, const uint16_t **from, uint16_t **to)
{
    uint16_t token = *--*from;
    size_t operands = token < KGEN_RPN_TOKEN_COLUMN ? rpn_table_decode(table, token)->pop_count : 0;
    for (size_t i = 0; i < operands; i++)
        move_to_prefix(table, from, to);
    *--*to = token;
}

kgen_rpn_programs sample_programs(const sample *s, kgen_rpn_order order)
{
    uint16_t *tokens = job_copy(s->job, s->tokens, s->count * s->width * sizeof *tokens);
    float *constants = JOB_NEW(s->job, float, s->count * s->most_constants);
    for (size_t p = 0; p < s->count; p++) {
        memcpy(constants + p * s->most_constants, s->constants + p * s->width,
               s->most_constants * sizeof *constants);
        size_t end = (p + 1) * s->width;
        while (order == KGEN_RPN_PREFIX && tokens[end - 1] == KGEN_RPN_TOKEN_PADDING)
            end--;
        if (order == KGEN_RPN_PREFIX)
            move_to_prefix(s->table, &(const uint16_t *){s->tokens + end},
                           &(uint16_t *){tokens + end});
    }
    return (kgen_rpn_programs){.count = s->count,
                               .order = order,
                               .column_count = SAMPLE_COLUMNS,
                               .tokens_each = s->width,
                               .tokens.host = tokens,
                               .constants_each = s->most_constants,
                               .constants.host = constants};
}

kgen_rpn_rows sample_rows(sample *s, size_t first, size_t count)
{
    for (size_t c = 0; c < SAMPLE_COLUMNS; c++)
        s->sources[c].host = s->columns[c] + first;
    return (kgen_rpn_rows){
        count, s->sources, SAMPLE_COLUMNS, {.host = s->columns[SAMPLE_COLUMNS] + first}};
}

bool sample_load(sample *s, const workbench *bench, const kgen_rpn_programs *programs)
{
    unload(s);
    kgen_rpn_rows rows = sample_rows(s, 0, s->rows);
    kgen_error error;
    if (kgen_rpn_data_create(bench->stream, &s->data, &error) ||
        kgen_rpn_data_set(s->data, &rows, &error) ||
        kgen_rpn_population_create(bench->stream, bench->program, NULL, &s->population, &error) ||
        kgen_rpn_population_set(s->population, programs, &error))
        return fail_runtime(s->job, &error);
    return true;
}

/* Folding, simplifying, sharing, counting and evaluating. */
#include "tests/ir/checks.h"

#include <fenv.h>
#include <math.h>
#include <string.h>

static void equal_values_are_one_node(void **state)
{
    static const char *const pairs[][2] = {
        {"x + y", "y + x"},     {"sin(x * y)", "sin(y * x)"},
        {"x > y", "y < x"},     {"fma(x, y, z)", "fma(y, x, z)"},
        {"2 * 3 + x", "x + 6"}, {"--x", "x"},
        {"x * 1", "x"},         {"x / -1", "-x"},
        {"x - 0", "x"},         {"x + -y", "x - y"},
        {"-x * -y", "x * y"},   {"fma(x, 1, y)", "x + y"},
        {"abs(-x)", "abs(x)"},  {"1 ? x : y", "x"},
        {"x ? y : y", "y"},     {"x < y && 1", "x < y"},
        {"x^0", "1"},           {"x^1", "x"},
        {"x^2", "x * x"},       {"pow(x, 1 + 2)", "x * x * x"},
        {"x^-1", "1 / x"},      {"((x < y) != 0) ? x : y", "x < y ? x : y"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (formula(*state, pairs[i][0]) != formula(*state, pairs[i][1]))
            fail_msg("%s is not %s", pairs[i][0], pairs[i][1]);
}

static void what_would_change_a_bit_is_left_alone(void **state)
{
    static const char *const pairs[][2] = {
        {"x + 0", "x"},           {"x * 0", "0"},
        {"x - x", "0"},           {"x / x", "1"},
        {"0 - x", "-x"},          {"x + y + z", "x + (y + z)"},
        {"x / 3", "x * (1 / 3)"}, {"x * y + z", "fma(x, y, z)"},
        {"x == x", "1"},          {"!(x < y)", "x >= y"},
        {"x^0.5", "sqrt(x)"},     {"x^4", "(x * x) * (x * x)"},
        {"x - y", "y - x"},       {"0", "-0"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (formula(*state, pairs[i][0]) == formula(*state, pairs[i][1]))
            fail_msg("%s became %s", pairs[i][0], pairs[i][1]);
}

enum { INPUTS = 2 * TYPE_COUNT, STEPS = 48, ROWS = 21 };

/* A value, and its rows as the forms give them with nothing folded, simplified or shared. */
typedef struct {
    ir_value value;
    ir_type type;
    ir_scalar rows[ROWS]; /* packed, in the type's own size */
} column;

static void fill(column *c, uint64_t *random, bool is_constant)
{
    ir_scalar scalar = random_scalar(random, c->type);
    for (size_t row = 0, bytes = ir_types[c->type].bytes; row < ROWS; row++) {
        memcpy((char *)c->rows + row * bytes, &scalar, bytes);
        scalar = is_constant ? scalar : random_scalar(random, c->type);
    }
}

static const column *pick(const column *columns, uint32_t count, ir_type type, uint64_t *random)
{
    const column *picked;
    do
        picked = &columns[random_below(random, count)];
    while (picked->type != type);
    return picked;
}

/* What depends on the bits of a NaN is no part of the promise. */
static bool reads_bits_of_a_float(ir_form form)
{
    return ir_forms[form].operation == OP_BITCAST && ir_forms[form].operands[0] == IR_F32;
}

static void add_step(ir_builder *b, column *columns, uint32_t count, uint64_t *random)
{
    static const ir_form common[] = {FORM_NEG_F32_TO_F32, FORM_ADD_F32_TO_F32, FORM_SUB_F32_TO_F32,
                                     FORM_MUL_F32_TO_F32, FORM_DIV_F32_TO_F32, FORM_FMA_F32_TO_F32,
                                     FORM_POW_F32_TO_F32};
    ir_form form = random_below(random, FORM_COUNT);
    if (reads_bits_of_a_float(form) || random_below(random, 2))
        form = common[random_below(random, COUNT_OF(common))];
    column constants[MAX_OPERANDS];
    ir_value operands[MAX_OPERANDS] = {IR_NONE};
    const void *rows[MAX_OPERANDS] = {NULL};
    for (int i = 0; i < ir_forms[form].arity; i++) {
        const column *operand = pick(columns, count, ir_forms[form].operands[i], random);
        if (random_below(random, 3) == 0) {
            constants[i].type = operand->type;
            fill(&constants[i], random, true);
            constants[i].value = ir_constant(b, operand->type, constants[i].rows[0]);
            operand = &constants[i];
        }
        operands[i] = operand->value;
        rows[i] = operand->rows;
    }
    columns[count].value = build_form(b, form, operands);
    columns[count].type = ir_forms[form].result;
    ir_apply(form, rows, ROWS, columns[count].rows);
}

static void random_graphs_keep_the_bits_of_their_forms(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 2000; seed++) {
        uint64_t random = seed;
        ir_builder *b = ir_create();
        column columns[INPUTS + STEPS];
        const void *inputs[INPUTS];
        for (uint32_t i = 0; i < INPUTS; i++) {
            columns[i].type = i % TYPE_COUNT;
            columns[i].value = ir_input(b, columns[i].type, i < TYPE_COUNT ? "a" : "b");
            fill(&columns[i], &random, false);
            inputs[i] = columns[i].rows;
        }
        for (uint32_t i = INPUTS; i < INPUTS + STEPS; i++) {
            add_step(b, columns, i, &random);
            ir_scalar found[ROWS];
            assert_true(ir_evaluate(b, columns[i].value, inputs, ROWS, found));
            for (size_t row = 0, bytes = ir_types[columns[i].type].bytes; row < ROWS; row++)
                if (!is_same(columns[i].type, (char *)found + row * bytes,
                             (char *)columns[i].rows + row * bytes))
                    fail_msg("seed %lu, step %u, row %zu", seed, i, row);
        }
        ir_destroy(b);
    }
}

static void conversions_saturate_and_integers_wrap(void **state)
{
    ir_builder *b = *state;
    static const struct {
        float from;
        int32_t i32;
        uint32_t u32;
    } rows[] = {{-1.9f, -1, 0},
                {3e9f, INT32_MAX, 3000000000u},
                {-3e9f, INT32_MIN, 0},
                {INFINITY, INT32_MAX, UINT32_MAX},
                {NAN, 0, 0}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const ir_value from[] = {ir_f32(b, rows[i].from), ir_f64(b, rows[i].from)};
        for (size_t k = 0; k < COUNT_OF(from); k++) {
            assert_int_equal(ir_convert(b, IR_I32, from[k]), ir_i32(b, rows[i].i32));
            assert_int_equal(ir_convert(b, IR_U32, from[k]), ir_u32(b, rows[i].u32));
        }
    }
    assert_int_equal(ir_convert(b, IR_U32, ir_i32(b, -1)), ir_u32(b, 0));
    assert_int_equal(ir_convert(b, IR_I32, ir_u32(b, UINT32_MAX)), ir_i32(b, INT32_MAX));
    assert_int_equal(ir_convert(b, IR_BOOL, ir_f32(b, NAN)), ir_bool(b, true));
    assert_int_equal(ir_add(b, ir_i32(b, INT32_MAX), ir_i32(b, 1)), ir_i32(b, INT32_MIN));
    assert_int_equal(ir_bitcast(b, IR_U32, ir_f32(b, 1)), ir_u32(b, 0x3f800000));
}

static void counts_cover_what_is_needed_once(void **state)
{
    ir_builder *b = *state;
    formula(b, "exp(z) * 5");
    const ir_output outputs[] = {{"a", formula(b, "fma(x, y, -z) / (x + y) + sin(x + y)")},
                                 {"b", formula(b, "abs((y + x) * z) - sqrt(2)")}};
    ir_counts counts;
    assert_true(ir_count(b, outputs, COUNT_OF(outputs), &counts));
    const ir_counts wanted = {
        .additions = 3, .multiplications = 1, .fmas = 1, .divisions = 1, .calls = 1, .others = 1};
    assert_memory_equal(&counts, &wanted, sizeof wanted);
}

static void a_type_error_is_sticky(void **state)
{
    ir_builder *b = *state;
    const ir_value x = formula(b, "x");
    assert_int_equal(ir_add(b, x, ir_i32(b, 1)), IR_NONE);
    assert_int_equal(ir_sin(b, IR_NONE), IR_NONE);
    assert_int_equal(ir_neg(b, x), IR_NONE);
    assert_string_equal(ir_failure(b), "ADD has no form for the operands f32, i32, none");
    assert_false(ir_count(b, &(ir_output){"a", x}, 1, &(ir_counts){0}));
    assert_false(ir_print(b, &(ir_output){"a", x}, 1, stdout));
    assert_false(ir_evaluate(b, x, NULL, 0, NULL));
    assert_false(ir_gradient(b, x, &x, 1, &(ir_value){IR_NONE}));
}

static void evaluation_spans_blocks_and_reads_only_needed_columns(void **state)
{
    enum { MANY = 1301 };
    static float y[MANY], found[MANY + 1];
    for (int row = 0; row < MANY; row++)
        y[row] = (float)row;
    const ir_value value = formula(*state, "y * y + 2");
    assert_true(ir_evaluate(*state, value, (const void *[]){NULL, y, NULL}, MANY, found));
    for (int row = 0; row < MANY; row++)
        assert_true(found[row] == (float)(row * row + 2));
    assert_true(found[MANY] == 0);
}

static void a_long_chain_needs_no_stack(void **state)
{
    enum { LENGTH = 200000 };
    ir_builder *b = *state;
    const ir_value x = formula(b, "x");
    ir_value sum = x, slope;
    for (int i = 1; i < LENGTH; i++)
        sum = ir_add(b, sum, x);
    assert_true(value_at(b, sum, 2, 0, 0) == 2 * LENGTH);
    assert_true(ir_gradient(b, sum, &x, 1, &slope));
    assert_int_equal(slope, ir_f32(b, LENGTH));
    FILE *nowhere = fopen("/dev/null", "w");
    assert_true(ir_print(b, &(ir_output){"a", sum}, 1, nowhere));
    fclose(nowhere);
}

static void the_callers_rounding_mode_reaches_no_result(void **state)
{
    fesetround(FE_DOWNWARD);
    const ir_value folded = formula(*state, "1 / 3"), read = formula(*state, "0.1");
    const float evaluated = value_at(*state, formula(*state, "x / y"), 1, 3, 0);
    const int mode = fegetround();
    fesetround(FE_TONEAREST);
    assert_int_equal(mode, FE_DOWNWARD);
    assert_int_equal(folded, ir_f32(*state, 0x1.555556p-2f));
    assert_int_equal(read, ir_f32(*state, 0x1.99999ap-4f));
    assert_true(evaluated == 0x1.555556p-2f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GRAPH_TEST(equal_values_are_one_node),
        GRAPH_TEST(what_would_change_a_bit_is_left_alone),
        GRAPH_TEST(random_graphs_keep_the_bits_of_their_forms),
        GRAPH_TEST(conversions_saturate_and_integers_wrap),
        GRAPH_TEST(counts_cover_what_is_needed_once),
        GRAPH_TEST(a_type_error_is_sticky),
        GRAPH_TEST(evaluation_spans_blocks_and_reads_only_needed_columns),
        GRAPH_TEST(a_long_chain_needs_no_stack),
        GRAPH_TEST(the_callers_rounding_mode_reaches_no_result),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

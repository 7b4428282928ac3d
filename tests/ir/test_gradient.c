/* Derivatives: against finite differences, and at kinks against docs/expressions.md. */
#include "tests/ir/checks.h"

#include <math.h>

enum { VARIABLES = 3 };

static void gradient_of(ir_builder *b, ir_value value, ir_value derivatives[VARIABLES])
{
    const ir_value variables[] = {formula(b, "x"), formula(b, "y"), formula(b, "z")};
    if (!ir_gradient(b, value, variables, VARIABLES, derivatives))
        fail_msg("%s", ir_failure(b));
}

/* Over five points, so that the step can be wide enough for f32. */
static double difference(const ir_builder *b, ir_value value, const float *at, int variable,
                         float step)
{
    static const double weights[] = {1, -8, 0, 8, -1};
    double sum = 0;
    for (int i = 0; i < 5; i++) {
        float p[] = {at[0], at[1], at[2]};
        p[variable] += (float)(i - 2) * step;
        sum += weights[i] * value_at(b, value, p[0], p[1], p[2]);
    }
    return sum / (12 * step);
}

/* Returns how many derivatives it could judge: none where two steps disagree, as they do near a
 * kink or a pole. */
static int compare_with_differences(ir_builder *b, ir_value value, uint64_t *random)
{
    ir_value derivatives[VARIABLES];
    gradient_of(b, value, derivatives);
    float at[VARIABLES];
    for (int i = 0; i < VARIABLES; i++)
        at[i] = (float)(2 * random_below(random, 1 << 14) + 1) * 0x1p-12f - 4;
    const double size = fabsf(value_at(b, value, at[0], at[1], at[2]));
    int judged = 0;
    for (int i = 0; i < VARIABLES && isfinite(size); i++) {
        const double wanted = difference(b, value, at, i, 0x1p-8f);
        const double scale = fabs(wanted) + size + 1;
        if (!(fabs(wanted - difference(b, value, at, i, 0x1p-6f)) < 1e-4 * scale) || isinf(scale))
            continue;
        const float found = value_at(b, derivatives[i], at[0], at[1], at[2]);
        if (!(fabs(found - wanted) < 1e-3 * scale)) {
            ir_print(b, &(ir_output){"f", value}, 1, stdout);
            fail_msg("at %g, %g, %g, derivative %d is %g, not %g", at[0], at[1], at[2], i, found,
                     wanted);
        }
        judged++;
    }
    return judged;
}

static bool is_differentiable(ir_form form)
{
    const ir_operation operation = ir_forms[form].operation;
    return ir_forms[form].result == IR_F32 && ir_forms[form].operands[0] == IR_F32 &&
           operation != OP_DIGAMMA && operation != OP_ORBIT_SLOPE_X &&
           operation != OP_ORBIT_SLOPE_Y;
}

static void every_operation_has_its_derivative(void **state)
{
    (void)state;
    uint64_t random = 1;
    for (ir_form form = 0; form < FORM_COUNT; form++) {
        if (!is_differentiable(form))
            continue;
        ir_builder *b = ir_create();
        ir_value operands[] = {formula(b, "x"), formula(b, "y"), formula(b, "z")};
        for (int i = ir_forms[form].arity; i < MAX_OPERANDS; i++)
            operands[i] = IR_NONE;
        /* The factor shows that the rule passes its adjoint on. */
        const ir_value value = ir_mul(b, build_form(b, form, operands), formula(b, "z + 5"));
        int judged = 0;
        for (int i = 0; i < 100; i++)
            judged += compare_with_differences(b, value, &random);
        assert_in_range(judged, 40, 300);
        ir_destroy(b);
    }
}

static void random_graphs_follow_the_chain_rule(void **state)
{
    (void)state;
    static const ir_form forms[] = {
        FORM_ADD_F32_TO_F32, FORM_SUB_F32_TO_F32, FORM_MUL_F32_TO_F32,  FORM_SIN_F32_TO_F32,
        FORM_NEG_F32_TO_F32, FORM_MAX_F32_TO_F32, FORM_ATAN_F32_TO_F32, FORM_SELECT_BOOL_TO_F32};
    enum { VALUES = 14 };
    int judged = 0;
    for (uint64_t seed = 0; seed < 1000; seed++) {
        uint64_t random = seed;
        ir_builder *b = ir_create();
        ir_value values[VALUES] = {formula(b, "x"), formula(b, "y"), formula(b, "z")};
        for (uint32_t count = VARIABLES; count < VALUES; count++) {
            const ir_form form = forms[random_below(&random, COUNT_OF(forms))];
            ir_value operands[MAX_OPERANDS] = {IR_NONE};
            for (int i = 0; i < ir_forms[form].arity; i++)
                operands[i] = values[count - 1 - random_below(&random, count < 5 ? count : 5)];
            if (form == FORM_SELECT_BOOL_TO_F32)
                operands[0] = ir_less(b, operands[0], ir_f32(b, 0.3f));
            values[count] = build_form(b, form, operands);
        }
        judged += compare_with_differences(b, values[VALUES - 1], &random);
        ir_destroy(b);
    }
    assert_in_range(judged, 2500, 3000);
}

static void kinks_follow_the_stated_rules(void **state)
{
    static const struct {
        const char *text;
        float x, y, by_x, by_y;
    } rows[] = {
        {"abs(x)", 0, 0, 0, 0},
        {"copysign(x, y)", 0, -1, 0, 0},
        {"min(x, y)", 2, 2, 0.5f, 0.5f},
        {"max(x, y)", 2, 2, 0.5f, 0.5f},
        {"max(x, y)", NAN, 2, 0, 1},
        {"max(x, x)", 2, 0, 1, 0},
        {"floor(x) + round(x) + sign(y) + factorial(x)", 2, 0, 0, 0},
        {"x < y", 1, 1, 0, 0},
        {"x % y", 6, 3, 1, -2},
        {"sqrt(x)", 0, 0, INFINITY, 0},
        {"hypot(x, y) + atan2(x, y)", 0, 0, 0, 0},
        {"x^y", 0, 0, 0, 0},
        {"x^y", 0, 2, 0, 0},
        {"x^4", -2, 0, -32, 0},
        {"x^y", -2, 2, -4, NAN},
        {"x > 0 ? sqrt(x) : 2 * x", -1, 0, 2, 0},
        {"y != 0 ? x / y : 1", 3, 0, 0, 0},
        {"x > 0 ? (y > 0 ? log(y) : sqrt(x)) : log(y) * sqrt(x)", 4, 0, 0.25f, 0},
        {"(x > 0 ? sqrt(x) : 0) + (y > 0 ? 2 * sqrt(x) : x)", -1, -1, 1, 0},
        {"max(log(x), y)", 0, 1, 0, 1},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        ir_value derivatives[VARIABLES];
        gradient_of(*state, formula(*state, rows[i].text), derivatives);
        const float by_x = value_at(*state, derivatives[0], rows[i].x, rows[i].y, 0);
        const float by_y = value_at(*state, derivatives[1], rows[i].x, rows[i].y, 0);
        if (!is_same_f32(by_x + 0.0f, rows[i].by_x) || !is_same_f32(by_y + 0.0f, rows[i].by_y))
            fail_msg("%s has the derivatives %g and %g", rows[i].text, by_x, by_y);
    }
}

static void derivatives_are_as_plain_as_by_hand(void **state)
{
    ir_builder *b = *state;
    ir_value first[VARIABLES], second[VARIABLES], by_product;
    gradient_of(b, formula(b, "sin(x * y)"), first);
    assert_int_equal(first[0], formula(b, "cos(x * y) * y"));
    assert_int_equal(first[2], formula(b, "0"));
    gradient_of(b, first[0], second);
    assert_int_equal(second[0], formula(b, "-y * sin(x * y) * y"));
    const ir_value product = formula(b, "x * y");
    assert_true(ir_gradient(b, formula(b, "exp(x * y) + x"), &product, 1, &by_product));
    assert_int_equal(by_product, formula(b, "exp(x * y)"));
}

static void expect_refusal(ir_builder *b, ir_value value, const char *variable, const char *cause)
{
    const ir_value by = formula(b, variable);
    assert_false(ir_gradient(b, value, &by, 1, &(ir_value){IR_NONE}));
    assert_string_equal(ir_failure(b), cause);
    ir_destroy(b);
}

static void what_cannot_be_differentiated_is_refused(void **state)
{
    (void)state;
    ir_builder *b = ir_create();
    expect_refusal(b, formula(b, "2 * x"), "2", "a variable must be f32, and no constant");
    b = ir_create();
    const ir_value wide = ir_sqrt(b, ir_convert(b, IR_F64, formula(b, "x")));
    expect_refusal(b, ir_convert(b, IR_F32, wide), "x", "only f32 can be differentiated");
    b = ir_create();
    ir_value first[VARIABLES];
    gradient_of(b, formula(b, "lgamma(x)"), first);
    expect_refusal(b, first[0], "x", "DIGAMMA has no derivative");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GRAPH_TEST(every_operation_has_its_derivative),
        GRAPH_TEST(random_graphs_follow_the_chain_rule),
        GRAPH_TEST(kinks_follow_the_stated_rules),
        GRAPH_TEST(derivatives_are_as_plain_as_by_hand),
        GRAPH_TEST(what_cannot_be_differentiated_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

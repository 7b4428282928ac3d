/* The grammar of docs/expressions.md, and each of its errors. */
#include "math/power.h"
#include "tests/ir/checks.h"

#include <stdlib.h>
#include <string.h>

/* With x = 3, y = -7 and z = 5. */
static const struct {
    const char *text;
    float value;
} values[] = {
    {"1 + 2 * x", 7},
    {"(1 + 2) * x", 9},
    {"x - 2 - 1", 0},
    {"12 / x / 2", 2},
    {"1 / 2", 0.5f},
    {"-x^2", -9},
    {"(-x)^2", 9},
    {"-x**2", -9},
    {"2^x^2", 512},
    {"2 * x^2", 18},
    {"4^-2", 0.0625f},
    {"(x + 1)^(x - z)", 0.0625f},
    {"y^x", -343},
    {"y^0.5", NAN},
    {"y % z", -2},
    {"mod(y, z)", -2},
    {"1 + z % x * 2", 5},
    {"log(x - 3)", -INFINITY},
    {"x / 0", INFINITY},
    {"+x - -x", 6},
    {"(x > 2) + (x >= 3) + (x < 3) + (x <= 2)", 2},
    {"x < z == y < z", 1},
    {"x == 3 || x == 4 && 0", 1},
    {"!x + !!y", 1},
    {"nan != nan && !(nan == nan) && nan", 1},
    {"x < 0 ? 1 : x < 2 ? 2 : 3", 3},
    {"x ? y ? 1 : 2 : 3", 1},
    {"min(nan, x) + max(y, z)", 8},
    {"min(x - 3, -(x - 3))", -0.0f},
    {"fma(x, y, z)", -16},
    {"floor(y / 2) + 10 * ceil(z / 2) + 100 * trunc(y / 2)", -274},
    {"abs(y) + sqrt(x * x)", 10},
    {"orbit_x(1, 1, x) + 10 * orbit_y(1, 1, x) + 100 * orbit_steps(1, 1, x)", 263},
    {".5 + 5. + 1e1 + 25E-1 + 1.e+1", 28},
    {"1e-46", 0},
    {"pi", 0x1.921fb6p1f},
    {"e", 0x1.5bf0a8p1f},
    {"-inf", -INFINITY},
    {"SQRT(X * X) + 0 * Pi", 3},
    {"\ufeff x\t+\r\n\u00a0z ", 8},
    {"abs (y)", 7},
};

static void formulas_have_their_values_folded_or_not(void **state)
{
    ir_builder *b = *state;
    const ir_binding known[] = {{"x", ir_f32(b, 3)}, {"y", ir_i32(b, -7)}, {"z", ir_f64(b, 5)}};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        const float found = value_at(b, formula(b, values[i].text), 3, -7, 5);
        ir_scalar folded = {0};
        ir_syntax_error error;
        assert_true(
            ir_is_constant(b, ir_parse_infix(b, values[i].text, known, 3, &error), &folded));
        if (!is_same_f32(found, values[i].value) || !is_same_f32(folded.f32, values[i].value))
            fail_msg("%s is %g, and %g folded", values[i].text, found, folded.f32);
    }
}

static void synonyms_call_the_same_functions(void **state)
{
    assert_int_equal(formula(*state, "ln(x) + arcsin(x) + arccos(x) + arctan(x) + arctan2(x, y) + "
                                     "arcsinh(x) + arccosh(x) + arctanh(x) + tgamma(x) + fabs(x)"),
                     formula(*state, "log(x) + asin(x) + acos(x) + atan(x) + atan2(x, y) + "
                                     "asinh(x) + acosh(x) + atanh(x) + gamma(x) + abs(x)"));
}

static void a_known_exponent_gives_the_bits_of_an_unknown_one(void **state)
{
    ir_builder *b = *state;
    for (int halves = -10; halves <= 10; halves++) {
        const float y = 0.5f * (float)halves;
        const ir_value power = ir_pow(b, formula(b, "x"), ir_f32(b, y));
        uint64_t random = 1;
        for (int i = 0; i < 500; i++) {
            const float x = random_scalar(&random, IR_F32).f32;
            assert_true(is_same_f32(value_at(b, power, x, 0, 0), kgen_pow(x, y)));
        }
    }
}

/* An @ marks the offset, and is no part of the formula. */
static const struct {
    const char *text, *cause, *remedy;
} errors[] = {
    {"@  ", "the formula is empty", "write a number"},
    {"x +@", "a value is missing after '+'", "write a number"},
    {"x + @* y", "a value is missing before '*'", "write a number"},
    {"min(x, @)", "a value is missing before ')'", "write a number"},
    {"2@x", "an operator is missing between '2' and 'x'", "write '2 * x'"},
    {"x@(y + 1)", "an operator is missing between 'x' and '('", "write 'x * ('"},
    {"1.5@f", "an operator is missing between '1.5' and 'f'", "numbers take no suffix"},
    {"1.2@.3", "this number has a point too many", "one point at most"},
    {"0@,5 * x", "a number cannot hold a comma", "with a point"},
    {"@sin(0,5)", "sin takes 1 argument, but is given 2", "with a point"},
    {"@atan2(x)", "atan2 takes 2 arguments, but is given 1", "write atan2(x, y)"},
    {"@FMA()", "fma takes 3 arguments, but is given 0", "write fma(x, y, z)"},
    {"@0x10", "this number is hexadecimal", "in decimal"},
    {"@1e39", "1e39 is too large for single precision", "3.4028235e38"},
    {"x@!", "'!' follows a value", "'!x' for not"},
    {"x @: y", "this ':' has no '?'", "condition ? a : b"},
    {"x @? y", "this '?' has no ':'", "condition ? a : b"},
    {"x@, y", "this ',' is not between a function's arguments", "one formula"},
    {"2 * @(x + (y)", "this '(' is never closed", "add a ')'"},
    {"sin@(x", "this '(' is never closed", "add a ')'"},
    {"x@)", "this ')' closes nothing", "remove it"},
    {"0 < x @< 1", "comparisons cannot be chained", "'a < x && x < b'"},
    {"x == y @!= z", "comparisons cannot be chained", "'a < x && x < b'"},
    {"x + @w", "unknown name 'w'", "the names are: x, y, z, pi, e, inf, nan"},
    {"@sin x", "'sin' is a function", "in parentheses"},
    {"@sine(x)", "unknown function 'sine'", "the functions are: abs, sqrt, exp"},
    {"@digamma(x)", "unknown function 'digamma'", ", ..."},
    {"x @= 1", "'=' has no meaning in a formula", "'==' to compare"},
    {"x @\u2212 1", "'\u2212' has no meaning in a formula", "ASCII minus"},
    {"x@\u00b2", "'\u00b2' has no meaning in a formula", "'^2'"},
    {"@[x]", "'[' has no meaning in a formula", "group with"},
    {"x @$", "'$' has no meaning in a formula", "remove it"},
    {"@\033", "'\\x1b' has no meaning in a formula", "remove it"},
};

static void errors_name_their_place_cause_and_remedy(void **state)
{
    for (size_t i = 0; i < COUNT_OF(errors); i++) {
        const char *marked = errors[i].text;
        const int offset = (int)strcspn(marked, "@");
        char text[64];
        snprintf(text, sizeof text, "%.*s%s", offset, marked, marked + offset + 1);
        ir_syntax_error error;
        if (try_formula(*state, text, &error) || error.offset != (size_t)offset ||
            strcmp(error.cause, errors[i].cause) != 0 || !strstr(error.remedy, errors[i].remedy))
            fail_msg("%s: at %zu: %s; %s", marked, error.offset, error.cause, error.remedy);
        assert_null(ir_failure(*state));
    }
}

static void a_bare_name_is_first_a_variable(void **state)
{
    ir_builder *b = *state;
    const ir_binding names[] = {{"gamma", ir_f32(b, 4)},
                                {"e", ir_f32(b, 2)},
                                {"Ab", ir_f32(b, 10)},
                                {"aB", ir_f32(b, 20)},
                                {"\u03b8", ir_f32(b, 1)}};
    ir_syntax_error error;
    assert_int_equal(ir_parse_infix(b, "gamma(gamma) + e + aB + \u03b8", names, 5, &error),
                     ir_f32(b, 29));
    assert_int_equal(ir_parse_infix(b, "ab", names, 5, &error), IR_NONE);
    assert_string_equal(error.cause, "'ab' matches several names but for letter case");
}

static void three_hundred_columns_add_up(void **state)
{
    (void)state;
    enum { COLUMNS = 300 };
    static char names[COLUMNS][8], text[COLUMNS * 8];
    ir_binding bindings[COLUMNS];
    float cells[COLUMNS], sum;
    const void *columns[COLUMNS];
    ir_builder *b = ir_create();
    for (int i = 0, length = 0; i < COLUMNS; i++) {
        snprintf(names[i], sizeof names[i], "c%d", i);
        length += snprintf(text + length, sizeof text - (size_t)length, "+c%d", i);
        bindings[i] = (ir_binding){names[i], ir_input(b, IR_F32, names[i])};
        cells[i] = (float)(i + 1);
        columns[i] = &cells[i];
    }
    ir_syntax_error error;
    assert_true(
        ir_evaluate(b, ir_parse_infix(b, text, bindings, COLUMNS, &error), columns, 1, &sum));
    assert_true(sum == 45150);
    ir_destroy(b);
}

/* `before` and `after`, each repeated, around x. */
static ir_value try_repeated(ir_builder *b, const char *before, const char *after, size_t times,
                             ir_syntax_error *error)
{
    char *text = test_malloc(times * (strlen(before) + strlen(after)) + 2), *end = text;
    for (size_t i = 0; i <= 2 * times; i++)
        end = stpcpy(end, i < times ? before : i == times ? "x" : after);
    const ir_value value = try_formula(b, text, error);
    test_free(text);
    return value;
}

static void limits_are_exact(void **state)
{
    static const char *const nests[][2] = {{"(", ")"}, {"sin(", ")"}, {"-", ""},
                                           {"y^", ""}, {"y?", ":z"},  {"y?z:", ""}};
    ir_syntax_error error;
    for (size_t i = 0; i < COUNT_OF(nests); i++) {
        assert_true(try_repeated(*state, nests[i][0], nests[i][1], IR_INFIX_MAX_NESTING, &error));
        assert_false(
            try_repeated(*state, nests[i][0], nests[i][1], IR_INFIX_MAX_NESTING + 1, &error));
        assert_string_equal(error.cause, "the formula is nested more than 256 deep");
    }
    assert_true(try_repeated(*state, "", "+ y", IR_INFIX_MAX_BYTES / 3, &error));
    assert_false(try_repeated(*state, "", "+y", IR_INFIX_MAX_BYTES / 2, &error));
    assert_string_equal(error.cause, "the formula is longer than 1000000 bytes");
}

static void any_text_gives_a_value_or_a_located_error(void **state)
{
    static const char *const pieces[] = {"x", "y", "1", ".",  "e", "-",    "+",    "*",   "^",
                                         "(", ")", ",", "?",  ":", "<",    "=",    "!",   "&&",
                                         " ", "0", "`", "pi", "%", "\xe2", "min(", "sin("};
    uint64_t random = 1;
    int accepted = 0;
    for (int i = 0; i < 50000; i++) {
        char text[64] = "", *end = text;
        for (uint32_t count = random_below(&random, 10); count > 0; count--)
            end = stpcpy(end, pieces[random_below(&random, COUNT_OF(pieces))]);
        ir_syntax_error error;
        if (try_formula(*state, text, &error))
            accepted++;
        else if (error.offset > strlen(text) || !error.cause[0] || !error.remedy[0])
            fail_msg("%s: at %zu: %s; %s", text, error.offset, error.cause, error.remedy);
    }
    assert_null(ir_failure(*state));
    assert_in_range(accepted, 1000, 25000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GRAPH_TEST(formulas_have_their_values_folded_or_not),
        GRAPH_TEST(synonyms_call_the_same_functions),
        GRAPH_TEST(a_known_exponent_gives_the_bits_of_an_unknown_one),
        GRAPH_TEST(errors_name_their_place_cause_and_remedy),
        GRAPH_TEST(a_bare_name_is_first_a_variable),
        GRAPH_TEST(three_hundred_columns_add_up),
        GRAPH_TEST(limits_are_exact),
        GRAPH_TEST(any_text_gives_a_value_or_a_located_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

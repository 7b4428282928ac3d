/* The printer's text. test_devices.c shows that it compiles and computes. */
#include "ir/literal.h"
#include "tests/ir/checks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef bool printer(const ir_builder *b, const ir_output *outputs, size_t count, FILE *stream);

static void expect_text(printer *print, const ir_builder *b, const ir_output *outputs, size_t count,
                        const char *wanted)
{
    char text[1024] = "";
    FILE *stream = fmemopen(text, sizeof text, "w");
    assert_true(print(b, outputs, count, stream));
    fclose(stream);
    assert_string_equal(text, wanted);
}

static void expect_expression(const ir_builder *b, ir_value value, const char *wanted)
{
    char line[128];
    snprintf(line, sizeof line, "    a = %s;\n", wanted);
    expect_text(ir_print, b, &(ir_output){"a", value}, 1, line);
}

static void parentheses_stand_only_where_they_matter(void **state)
{
    static const char *const rows[][2] = {
        {"(x + y) + z", "x + y + z"},
        {"x + (y + z)", "x + (y + z)"},
        {"(x - y) * z", "(x - y) * z"},
        {"x / (y * z)", "x / (y * z)"},
        {"(x / y + z) / 4", "(x / y + z) * 0.25f"},
        {"x / -0.5 / 6", "x * -2.0f / 6.0f"},
        {"x / 2^127", "x / 1.7014118e38f"},
        {"-(x * z)", "-(x * z)"},
        {"x - -2", "x + 2.0f"},
        {"x % (y + 1)", "kgen_fmod(x, y + 1.0f)"},
        {"x^y", "kgen_pow(x, y)"},
        {"x < y || y < z && z < 1 ? x : y", "x < y || (y < z && z < 1.0f) ? x : y"},
        {"(x < y ? x : z) * 2", "(x < y ? x : z) * 2.0f"},
        {"!(x < y)", "(float)!(x < y)"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        ir_builder *b = ir_create();
        expect_expression(b, formula(b, rows[i][0]), rows[i][1]);
        ir_destroy(b);
    }
    expect_expression(*state, ir_neg(*state, ir_input(*state, IR_F32, "p + q")), "-(p + q)");
}

static void literals_are_short_and_typed(void **state)
{
    ir_builder *b = *state;
    expect_expression(b, ir_f32(b, 0.1f), "0.1f");
    expect_expression(b, ir_f32(b, -0.0f), "-0.0f");
    expect_expression(b, ir_f32(b, 100), "100.0f");
    expect_expression(b, ir_f32(b, 1e-45f), "1e-45f");
    expect_expression(b, ir_f32(b, -INFINITY), "as_float(0xff800000u /* -inf */)");
    expect_expression(b, ir_f64(b, 0.1), "0.1");
    expect_expression(b, ir_i32(b, INT32_MIN), "(-2147483647 - 1)");
    expect_expression(b, ir_u32(b, 7), "7u");
    expect_expression(b, ir_u32(b, 1u << 31), "0x80000000u");
    expect_expression(b, ir_bool(b, true), "true");
}

static void literals_read_back_exactly(void **state)
{
    (void)state;
    uint64_t random = 1;
    for (int i = 0; i < 20000; i++) {
        const ir_scalar single = {.u32 = random_below(&random, UINT32_MAX)};
        ir_scalar wide;
        memcpy(&wide, &random, sizeof wide);
        char text[LITERAL_BYTES];
        ir_format_literal(IR_F32, single, text);
        assert_true(!isfinite(single.f32) || is_same_f32(strtof(text, NULL), single.f32));
        ir_format_literal(IR_F64, wide, text);
        assert_true(!isfinite(wide.f64) || strtod(text, NULL) == wide.f64);
    }
}

static void shared_and_named_values_get_variables(void **state)
{
    ir_builder *b = *state;
    ir_name(b, formula(b, "x * y"), "area of %s", "face");
    ir_name(b, formula(b, "x / y"), "unused");
    const ir_output outputs[] = {{"a", formula(b, "x * y + (y + z) * (y + z)")}};
    expect_text(ir_print, b, outputs, 1,
                "    const float area_of_face = x * y;\n"
                "    const float t1 = y + z;\n"
                "    a = area_of_face + t1 * t1;\n");
}

static void names_become_valid_and_distinct(void **state)
{
    (void)state;
    static const char *const rows[][2] = {
        {"float", "float_1"}, {"float4", "float4_1"}, {"trunc", "trunc_1"},
        {"x", "x_1"},         {"a", "a_1"},           {"2nd", "v_2nd"},
        {"NAN", "nan"},       {"*/ b; \"", "b"},      {"kgen_sin", "v_kgen_sin"},
        {"\u03b8", "t1"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        ir_builder *b = ir_create();
        char wanted[128];
        snprintf(wanted, sizeof wanted, "    const float %s = x + y;\n    a = %s;\n", rows[i][1],
                 rows[i][1]);
        const ir_output output = {"a", ir_name(b, formula(b, "x + y"), "%s", rows[i][0])};
        expect_text(ir_print, b, &output, 1, wanted);
        ir_destroy(b);
    }
}

static void inputs_are_read_before_outputs_are_written(void **state)
{
    ir_builder *b = *state;
    const ir_value first = ir_input(b, IR_F32, "f[0]"), second = ir_input(b, IR_F32, "f[1]");
    const ir_output outputs[] = {{"f[0]", second}, {"f[1]", first}};
    expect_text(ir_print, b, outputs, 2,
                "    const float f0 = f[0];\n"
                "    const float f1 = f[1];\n"
                "    f[0] = f1;\n"
                "    f[1] = f0;\n");
}

static void each_needed_file_is_included_once(void **state)
{
    formula(*state, "erf(x)");
    const ir_output output = {"a", formula(*state, "sin(x) + cos(x) * log2(y) + exp(1) + sqrt(z)")};
    expect_text(ir_print_includes, *state, &output, 1,
                "#include \"math/trigonometric.h\"\n#include \"math/log.h\"\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GRAPH_TEST(parentheses_stand_only_where_they_matter),
        GRAPH_TEST(literals_are_short_and_typed),
        GRAPH_TEST(literals_read_back_exactly),
        GRAPH_TEST(shared_and_named_values_get_variables),
        GRAPH_TEST(names_become_valid_and_distinct),
        GRAPH_TEST(inputs_are_read_before_outputs_are_written),
        GRAPH_TEST(each_needed_file_is_included_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Decimal text against the C library's. With an argument, every float is written and read back. */
#include "tools/formats/decimal.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { INFINITY_BITS = 0x7f800000 };

static uint32_t bits_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static float float_of(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static void expect_as_strtof(const char *text)
{
    float value;
    if (!decimal_parse(text, '.', &value) || bits_of(value) != bits_of(strtof(text, NULL)))
        fail_msg("%s", text);
}

static void expect_round_trip(uint32_t bits)
{
    char text[DECIMAL_MOST_BYTES + 1];
    text[decimal_format(float_of(bits), text)] = '\0';
    float value;
    if (!decimal_parse(text, '.', &value) || bits_of(value) != bits ||
        bits_of(strtof(text, NULL)) != bits || bits_of((float)strtod(text, NULL)) != bits)
        fail_msg("%08x was written as %s", bits, text);
}

static void edges_are_read_as_strtof_reads_them(void **state)
{
    (void)state;
    char texts[] = "0 -0 +0.0 1 .5 5. -.5e1 1E+2 16777217 16777219 16777217.0000000000000000000001 "
                   "3.4028235e38 3.4028235677973366e38 3.4028235677973367e38 1e39 1e400 1e-400 "
                   "1.4e-45 7.006492321624085e-46 7.006492321624086e-46 1.17549435e-38 0e999999 "
                   "1.1754942e-38 7.038531e-26 1e99999999999999999999 1e-99999999999999999999 "
                   "18446744073709551616 0.000000000000000000000000000001 000000000000000000000012";
    for (char *rest = texts, *text; (text = strtok_r(rest, " ", &rest));)
        expect_as_strtof(text);
}

/* Halfway between two floats, and to either side, is where a short cut goes wrong. */
static void ties_are_read_as_strtof_reads_them(void **state)
{
    (void)state;
    for (uint32_t bits = 0; bits < INFINITY_BITS - 1; bits += 70001) {
        double tie = ((double)float_of(bits) + float_of(bits + 1)) / 2;
        static const int decimals[] = {4, 8, 12, 14, 15, 16, 18, 25, 120};
        char text[200];
        for (size_t i = 0; i < sizeof decimals / sizeof *decimals; i++) {
            snprintf(text, sizeof text, "%.*e", decimals[i], tie);
            expect_as_strtof(text);
        }
        snprintf(text, sizeof text, "%.50f", -tie);
        expect_as_strtof(text);
    }
}

static void other_text_is_refused(void **state)
{
    (void)state;
    char texts[] = "- . e5 1e 1e+ 1.2.3 1,5 0x10 1f --1 nan 1- 5%";
    float value;
    for (char *rest = texts, *text; (text = strtok_r(rest, " ", &rest));)
        assert_false(decimal_parse(text, '.', &value));
    assert_false(decimal_parse("", '.', &value));
    assert_false(decimal_parse("1.5", '\0', &value));
    assert_true(decimal_parse("16777217,5", ',', &value) && value == 16777218);
    assert_true(decimal_parse("16777217,0", ',', &value) && value == 16777216);
}

static void numbers_are_written_briefly(void **state)
{
    (void)state;
    static const struct {
        float value;
        const char *text;
    } cases[] = {{0.0f, "0"},        {-0.0f, "-0"},        {0.1f, "0.1"},
                 {-2.5f, "-2.5"},    {100, "100"},         {1e-4f, "0.0001"},
                 {1e-5f, "1e-05"},   {1e10f, "1e+10"},     {4294967296.0f, "4294967296"},
                 {-NAN, "nan"},      {-INFINITY, "-inf"},  {1.0f / 3, "0.33333334"},
                 {123456, "123456"}, {1e9f, "1000000000"}, {3.4028235e38f, "3.4028235e+38"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char text[DECIMAL_MOST_BYTES + 1];
        text[decimal_format(cases[i].value, text)] = '\0';
        assert_string_equal(text, cases[i].text);
    }
}

static void numbers_read_back_exactly(void **state)
{
    uint32_t step = *state ? 1 : 4099;
    for (uint32_t bits = 0; bits < INFINITY_BITS; bits += step)
        expect_round_trip(bits | bits << 31);
    for (int exponent = -44; exponent <= 38; exponent++)
        for (uint32_t near = 0; near < 9; near++)
            expect_round_trip(bits_of((float)pow(10, exponent)) + near - 4);
    expect_round_trip(0x15ae43fd); /* its shortest digits, 7.038531e-26, fail by way of f64 */
}

int main(int count, char **arguments)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(edges_are_read_as_strtof_reads_them),
        cmocka_unit_test(ties_are_read_as_strtof_reads_them),
        cmocka_unit_test(other_text_is_refused),
        cmocka_unit_test(numbers_are_written_briefly),
        cmocka_unit_test_prestate(numbers_read_back_exactly, count > 1 ? arguments : NULL),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

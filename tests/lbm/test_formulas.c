/* A formula over a layer has the bits that it has at the layer's points. */
#include "runtime/lbm/formulas.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

enum { MOST_CELLS = 7 * 5 };

static formula *create(const physics *p, const char *text, double cell, double unit)
{
    formula *f;
    kgen_error error;
    const kgen_lbm_config config = {.length_unit = cell};
    assert_int_equal(formula_create(p, &config, "key", text, unit, &f, &error), KGEN_OK);
    return f;
}

/* Downwards, so that nothing can rely on layer 0 being the first. */
static void compare_layers(const physics *p, formula *f)
{
    size_t count = (size_t)p->size[0] * (p->axes == 3 ? p->size[1] : 1);
    for (uint32_t layer = p->size[p->axes - 1]; layer-- > 0;) {
        float points[3][MOST_CELLS], expected[MOST_CELLS], found[MOST_CELLS];
        for (size_t k = 0; k < count; k++) {
            size_t row = k / p->size[0];
            points[0][k] = (float)(k % p->size[0]) + 0.5f;
            points[1][k] = (float)row + 0.5f;
            points[p->axes - 1][k] = (float)layer + 0.5f;
        }
        kgen_error error;
        const float *const columns[] = {points[0], points[1], points[2]};
        assert_int_equal(formula_at(f, columns, count, expected, &error), KGEN_OK);
        assert_int_equal(formula_over_layer(f, layer, found, &error), KGEN_OK);
        assert_memory_equal(found, expected, count * sizeof(float));
    }
}

static void compare_on_each_grid(const char *text)
{
    static const physics grids[] = {{.axes = 3, .size = {7, 5, 3}},
                                    {.axes = 3, .size = {1, 5, 2}},
                                    {.axes = 3, .size = {7, 1, 2}},
                                    {.axes = 2, .size = {7, 5, 1}},
                                    {.axes = 2, .size = {1, 3, 1}}};
    for (const physics *p = grids; p < grids + sizeof grids / sizeof *grids; p++)
        for (int scaled = 0; scaled < 2 && (p->axes == 3 || !strchr(text, 'z')); scaled++) {
            formula *f = create(p, text, scaled ? 0.3 : 1, scaled ? 7 : 1);
            compare_layers(p, f);
            formula_destroy(f);
        }
}

static void layers_match_points_for_any_use_of_the_axes(void **state)
{
    (void)state;
    static const char *const texts[] = {"2",
                                        "x",
                                        "y",
                                        "z",
                                        "x + 10*y",
                                        "x + 10*z",
                                        "y + 10*z",
                                        "x + 10*y + 100*z",
                                        "0.1 * sin(2*pi*x/nx) * cos(2*pi*y/ny) * cos(2*pi*z/nz)",
                                        "sin(x*z) * cos(y*z) + exp(x/y) - sin(x*z)",
                                        "(x < 3) * y + (y > 2) * (x + y)",
                                        "min(sqrt((x-2)^2 + (y-2)^2) - 1, abs(y - x))"};
    for (size_t k = 0; k < sizeof texts / sizeof *texts; k++)
        compare_on_each_grid(texts[k]);
}

static void layers_match_points_with_more_parts_than_are_kept(void **state)
{
    (void)state;
    char text[4096] = "0";
    for (int k = 1; k <= 60; k++)
        snprintf(text + strlen(text), sizeof text - strlen(text), " + sin(%d*x) * cos(%d*y)", k, k);
    compare_on_each_grid(text);
    snprintf(text + strlen(text), sizeof text - strlen(text), " * z");
    compare_on_each_grid(text);
}

static void lengths_and_values_are_in_their_units(void **state)
{
    (void)state;
    const physics p = {.axes = 3, .size = {2, 1, 4}};
    formula *f = create(&p, "x + 10*z + 100*nz", 0.5, 4);
    float found[2];
    kgen_error error;
    assert_int_equal(formula_over_layer(f, 1, found, &error), KGEN_OK);
    assert_true(found[1] == (0.75f + 7.5f + 200) / 4);
    formula_destroy(f);
}

static void two_dimensions_have_no_z(void **state)
{
    (void)state;
    const physics p = {.axes = 2, .size = {2, 2, 1}};
    formula *f;
    kgen_error error;
    const kgen_lbm_config config = {.length_unit = 1};
    assert_int_equal(formula_create(&p, &config, "an inlet", "x + z", 1, &f, &error),
                     KGEN_ERROR_ARGUMENT);
    assert_null(f);
    assert_non_null(strstr(error.message, "an inlet, at character 5"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layers_match_points_for_any_use_of_the_axes),
        cmocka_unit_test(layers_match_points_with_more_parts_than_are_kept),
        cmocka_unit_test(lengths_and_values_are_in_their_units),
        cmocka_unit_test(two_dimensions_have_no_z)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

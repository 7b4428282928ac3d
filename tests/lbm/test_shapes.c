/* The oracle tells the links whose distance no formula in f32 can give. */
#include "tools/lbm/oracle_shapes.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void only_a_link_that_nearly_touches_the_ball_grazes_it(void **state)
{
    (void)state;
    /* The row at y = 2.5 passes just within its top, from x = 3.3 to 4.7. */
    const shapes s = {.axes = 2,
                      .size = {8, 4, 1},
                      .count = SHAPES,
                      .centres = {{-9, -9}, {4, 0.5}},
                      .radii = {{1, 1}, {20, 2.00125}}};
    const long beside[3] = {2, 2}, above[3] = {3, 3}, inside[3] = {3, 2};
    const int along[3] = {1, 0}, down[3] = {0, -1};
    double q = shapes_distance(&s, beside, along, inside);
    assert_float_equal(q, 0.7932, 1e-4);
    assert_true(shapes_graze(&s, beside, along, q));
    assert_false(shapes_graze(&s, beside, along, 0.5));
    assert_false(shapes_graze(&s, above, down, shapes_distance(&s, above, down, inside)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_link_that_nearly_touches_the_ball_grazes_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

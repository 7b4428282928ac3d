/* The weights of probes. */
#include "tools/lbm/stencil.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

typedef double (*field)(const double at[3]);

static const double fraction[3] = {0.3, 0.85, 0.5};

static double quadratic(const double at[3])
{
    return 7 + at[0] - 2 * at[1] + at[2] * (3 + at[0] - at[2]) + at[1] * at[1];
}

static double trilinear(const double at[3])
{
    return 7 + at[0] + at[0] * at[1] * at[2];
}

static double stepped(const double at[3])
{
    return at[0] < 0 ? 7 : 100;
}

static double ball(const double at[3])
{
    return (at[0] - 3) * (at[0] - 3) + (at[1] - 4) * (at[1] - 4) + at[2] * at[2] - 25;
}

static double plate(const double at[3])
{
    return fabs(at[0] - 0.5) - 0.5;
}

static double all_but_a_slit(const double at[3])
{
    return 0.4 - fabs(at[1]);
}

static double everywhere(const double at[3])
{
    return -stepped(at);
}

/* The field at the point, from the cells where `solid` is not negative. NAN if it is refused. */
static double probe(field values, field solid)
{
    bool fluid[STENCIL_CELLS];
    double at_cells[STENCIL_CELLS], weights[STENCIL_CELLS], sum = 0;
    for (int cell = 0; cell < STENCIL_CELLS; cell++) {
        double at[3];
        for (int axis = 0, rest = cell; axis < 3; axis++, rest /= STENCIL_SIDE)
            at[axis] = rest % STENCIL_SIDE - (STENCIL_REACH - 1) - fraction[axis];
        fluid[cell] = !solid || solid(at) >= 0;
        at_cells[cell] = fluid[cell] ? values(at) : 1e9;
    }
    if (!stencil_weights(fraction, fluid, weights))
        return NAN;
    for (int cell = 0; cell < STENCIL_CELLS; cell++)
        sum += weights[cell] * at_cells[cell];
    return sum;
}

static void is_exact_for_what_it_fits(void **state)
{
    (void)state;
    assert_true(fabs(probe(trilinear, NULL) - 7) < 1e-12);
    assert_true(fabs(probe(quadratic, ball) - 7) < 1e-10);
    assert_true(fabs(probe(trilinear, all_but_a_slit) - 7) < 1e-10);
}

static void keeps_to_its_own_side_of_a_plate(void **state)
{
    (void)state;
    assert_true(fabs(probe(stepped, plate) - 7) < 1e-10);
}

static void refuses_a_point_with_no_fluid_near(void **state)
{
    (void)state;
    assert_true(isnan(probe(quadratic, everywhere)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(is_exact_for_what_it_fits),
                                       cmocka_unit_test(keeps_to_its_own_side_of_a_plate),
                                       cmocka_unit_test(refuses_a_point_with_no_fluid_near)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

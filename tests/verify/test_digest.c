#include "tools/verify/digest.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static const float values[] = {1, -2.5f, 0, -0.0f};

static digest digest_of(const char *output, uint64_t first, const float *floats, size_t count)
{
    digest d = 0;
    digest_add_f32(&d, output, first, floats, count);
    return d;
}

/* These values were worked out in Python, from the definition in docs/verify.md. */
static void definitions_never_change(void **state)
{
    (void)state;
    assert_int_equal(digest_of("sum", 0, values, 4), 0xaebe926651086951);
    assert_true(seeded_uniform(1, 0) == 0x1.ff7cp-2f);
    assert_true(seeded_uniform(1, 1) == -0x1.0556ap-2f);
    assert_true(seeded_uniform(1, (uint64_t)1 << 40) == 0x1.c2e5acp-1f);
}

static void order_of_adding_does_not_count(void **state)
{
    (void)state;
    digest d = digest_of("sum", 3, values + 3, 1);
    digest_add_f32(&d, "sum", 0, values, 3);
    assert_int_equal(d, digest_of("sum", 0, values, 4));
}

static void name_position_and_sign_of_zero_count(void **state)
{
    (void)state;
    digest d = digest_of("sum", 0, values, 4);
    assert_int_not_equal(d, digest_of("mus", 0, values, 4));
    assert_int_not_equal(d, digest_of("sum", 1, values, 4));
    assert_int_not_equal(d, digest_of("sum", 0, values, 3));
    assert_int_not_equal(d, digest_of("sum", 0, (float[]){1, -2.5f, -0.0f, 0}, 4));
}

static void all_nans_are_one(void **state)
{
    (void)state;
    digest d = digest_of("sum", 0, (float[]){NAN}, 1);
    assert_int_equal(d, digest_of("sum", 0, (float[]){-__builtin_nanf("5")}, 1));
    assert_int_not_equal(d, digest_of("sum", 0, (float[]){INFINITY}, 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(definitions_never_change),
        cmocka_unit_test(order_of_adding_does_not_count),
        cmocka_unit_test(name_position_and_sign_of_zero_count),
        cmocka_unit_test(all_nans_are_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

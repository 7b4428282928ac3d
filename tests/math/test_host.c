/* The functions on the host: against MPFR, against known values, and against earlier releases. */
#include "tests/ir/checks.h"
#include "tests/math/cases.h"

enum { PRECISE_CASES = 6000 };

#define assert_same_float(found, wanted) assert_int_equal(as_uint(found), as_uint((float)(wanted)))

static void results_are_within_their_bounds_of_mpfr(void **state)
{
    (void)state;
    uint failures = 0;
    for (uint f = 0; f < FUNCTION_COUNT; f++)
        for (uint i = 0; i < PRECISE_CASES; i++) {
            const inputs in = case_inputs(f, i);
            failures += !check_precisely(f, in, evaluate(f, in.x, in.y));
        }
    assert_int_equal(failures, 0);
}

/* The sweep trusts these references to within REFERENCE_DOUBT. */
static void references_in_f64_agree_with_mpfr(void **state)
{
    (void)state;
    for (uint f = 0; f < FUNCTION_COUNT; f++)
        for (uint i = 0; i < PRECISE_CASES / 3; i++) {
            const inputs in = case_inputs(f, i);
            const double exact = precise_value(f, in), found = reference(f, in.x, in.y);
            const double scale = fmax(fabs(exact), least_scale(f, in.x));
            if (isfinite((float)exact) && !(fabs(found - exact) < REFERENCE_DOUBT * scale))
                fail_msg("%s(%a, %a): %a, not %a", functions[f].name, in.x, in.y, found, exact);
        }
}

static void the_judge_refuses_wrong_results(void **state)
{
    (void)state;
    const double least = least_scale(FUNCTION_sin, 1);
    assert_true(is_within(0x1.000002p0f, 1.0, 1, least));
    assert_true(is_within(0x1.fffffep-1f, 1.0, 1, least));
    assert_false(is_within(0x1.000004p0f, 1.0, 1, least));
    assert_false(is_within(0x1.fffffcp-1f, 1.0, 1, least));
    assert_false(is_within(0x1.000002p0f, 1.0, 0, least));
    assert_false(is_within(-0.0f, 0.0, 1, least));
    assert_false(is_within(-0.0f, 1e-60, 1, least));
    assert_false(is_within(0x1p-149f, 0.0, 1, least));
    assert_false(is_within(0x1.fffffep127f, 1e60, 1, least));
    assert_false(is_within(INFINITY, 0x1.fffffcp127, 1, least));
    assert_false(is_within(NAN, 1.0, 1, least));
    assert_false(is_within(1.0f, NAN, 1, least));
    assert_false(is_within(NAN, 0.5, 1, 1));
    assert_false(is_within(0.5f + 0x1p-22f, 0.5, 1, 1));
}

static void bits_are_those_of_earlier_releases(void **state)
{
    (void)state;
    uint failures = 0;
    for (uint f = 0; f < FUNCTION_COUNT; f++) {
        ulong digest = 0;
        for (uint i = 0; i < DIGESTED_CASES; i++) {
            const inputs in = case_inputs(f, i);
            digest += digest_term(i, evaluate(f, in.x, in.y));
        }
        if (digest != stored_digests(f).cases) {
            printf("%-9s %016lx is not the stored digest\n", functions[f].name, digest);
            failures++;
        }
    }
    assert_int_equal(failures, 0);
}

/* The evaluator is compiled with other instructions than this file, where the processor has them.
 */
static void formulas_have_those_bits_too(void **state)
{
#define CALL(name, arguments, bound, exact) #name #arguments,
    static const char *const calls[] = {FOR_EACH_FUNCTION(CALL)};
    static float x[DIGESTED_CASES], y[DIGESTED_CASES], results[DIGESTED_CASES];
    ir_builder *b = *state;
    for (uint f = 0; f < FUNCTION_COUNT; f++) {
        for (uint i = 0; i < DIGESTED_CASES; i++) {
            const inputs in = case_inputs(f, i);
            x[i] = in.x;
            y[i] = in.y;
        }
        const ir_value call = f == FUNCTION_digamma
                                  ? ir_build(b, OP_DIGAMMA, formula(b, "x"), IR_NONE, IR_NONE)
                                  : formula(b, f == FUNCTION_cube ? "x^3" : calls[f]);
        assert_true(ir_evaluate(b, call, (const void *[]){x, y, NULL}, DIGESTED_CASES, results));
        ulong digest = 0;
        for (uint i = 0; i < DIGESTED_CASES; i++)
            digest += digest_term(i, results[i]);
        if (digest != stored_digests(f).cases)
            fail_msg("%s has other bits", calls[f]);
    }
}

static void results_that_a_float_holds_are_exact(void **state)
{
    (void)state;
    for (int n = -149; n < 128; n++) {
        const float power = ldexp(1.0f, n);
        assert_same_float(kgen_exp2((float)n), power);
        assert_same_float(kgen_pow(2, (float)n), power);
        assert_same_float(kgen_log2(power), n);
    }
    for (uint base = 2; base <= 256; base++)
        for (ulong power = base, n = 1; power <= 1u << 24; power *= base, n++) {
            assert_same_float(kgen_pow((float)base, (float)n), power);
            assert_same_float(kgen_pow(-(float)base, (float)n), n % 2 ? -(float)power : power);
            if (n == 3)
                assert_same_float(kgen_cbrt((float)power), base);
        }
    float power_of_ten = 1, factorial = 1;
    for (int n = 0; n <= 10; n++, power_of_ten *= 10)
        assert_same_float(kgen_log10(power_of_ten), n);
    for (int n = 0; n <= 13; factorial *= (float)++n) {
        assert_same_float(kgen_factorial((float)n + 0.5f), factorial);
        assert_same_float(kgen_gamma((float)n + 1), factorial);
    }
    assert_same_float(kgen_binomial(49, 6), 13983816);
    assert_same_float(kgen_hypot(5, -12), 13);
    assert_same_float(kgen_pow(4, -2), 0.0625);
    assert_same_float(kgen_cos(0), 1);
    assert_same_float(kgen_cosh(0), 1);
    assert_same_float(kgen_exp(0), 1);
    assert_same_float(kgen_sigmoid(0), 0.5);
}

static void near_functions_have_the_bits_of_the_general_ones(void **state)
{
    (void)state;
    for (uint i = 0; i < PRECISE_CASES; i++) {
        const float x = case_inputs(FUNCTION_sin, i).x;
        if (kgen_is_near_angle(x)) {
            assert_int_equal(digest_term(i, kgen_sin_near(x)), digest_term(i, kgen_sin(x)));
            assert_int_equal(digest_term(i, kgen_cos_near(x)), digest_term(i, kgen_cos(x)));
        }
    }
}

static void orbits_square_and_add(void **state)
{
    (void)state;
    /* c = 1 + i: 1 + i, 1 + 3i, -7 + 7i */
    assert_same_float(kgen_orbit_x(1, 1, 3), -7);
    assert_same_float(kgen_orbit_y(1, 1, 3.9f), 7);
    assert_same_float(kgen_orbit_x(1, 1, NAN), 0);
    assert_same_float(kgen_orbit_steps(1, 1, 0), 3);
    assert_same_float(kgen_orbit_steps(1, 1, 3), 2);
    assert_same_float(kgen_orbit_steps(-1, 0, 0), 64);
    assert_same_float(kgen_orbit_x(-1, 0, INFINITY), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_are_within_their_bounds_of_mpfr),
        cmocka_unit_test(references_in_f64_agree_with_mpfr),
        cmocka_unit_test(the_judge_refuses_wrong_results),
        cmocka_unit_test(bits_are_those_of_earlier_releases),
        GRAPH_TEST(formulas_have_those_bits_too),
        cmocka_unit_test(results_that_a_float_holds_are_exact),
        cmocka_unit_test(near_functions_have_the_bits_of_the_general_ones),
        cmocka_unit_test(orbits_square_and_add),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "tests/math/cases.h"

#include "tests/runtime/support/checks.h"

#include <float.h>
#include <mpfr.h>
#include <stdlib.h>
#include <string.h>

#define FUNCTION_INFO(name, arguments, bound, exact) {#name, ARITY_OF(arguments), bound},
const function_info functions[FUNCTION_COUNT] = {FOR_EACH_FUNCTION(FUNCTION_INFO)};

/* clang-format off */
static const float edges[] = {
    /* C's special cases, and the ends of the range. Only these are taken in pairs. */
    0, 1, 2, 3, 0.5f, 2.5f, 10, 0x1p24f, 0x1.fffffep-1f, 0x1.000002p0f,
    FLT_TRUE_MIN, FLT_MIN, FLT_MAX, INFINITY, NAN,
    /* Where a method changes */
    0x1p-25f, 0x1p-13f, 0x1p-12f, 1.0f / 3, 2.0f / 3, 4.0f / 3, 0.70710678f, 0.875f, 1.125f, 1.875f,
    2.125f, 4, 8, 18, 0x1p14f, 0x1p17f, 0x1p23f, 0x1p30f, 0x1p81f,
    /* Where a result overflows, becomes subnormal, or vanishes */
    88.72284f, 87.33655f, 103.97208f, 89.41599f, 128, 126, 150, 35.0401f, 41.5f, 9.194549f,
    10.054195f, 0x1.895f1cp121f, 0x1.965feap42f,
    /* Nearest to multiples of pi/2, and to zeros of lgamma and digamma */
    1.5707964f, 3.1415927f, 252.89821f, 0x1.47d0fep34f, 0x1.f37c8ap95f, 2.4570247f, 1.4616321f,
};
/* clang-format on */

/* Each edge comes with both signs and, if it stands alone, with two floats on either side. */
enum { PAIRED_EDGES = 2 * 15, NEIGHBOURHOOD = 5 };

static float signed_edge(uint index)
{
    return index % 2 ? -edges[index / 2] : edges[index / 2];
}

uint edge_case_count(uint function)
{
    return functions[function].arity == 1 ? 2 * COUNT_OF(edges) * NEIGHBOURHOOD
                                          : PAIRED_EDGES * PAIRED_EDGES;
}

inputs case_inputs(uint function, uint index)
{
    if (index >= edge_case_count(function))
        return (inputs){sample(index, 0), sample(index, 1)};
    if (functions[function].arity == 2)
        return (inputs){signed_edge(index / PAIRED_EDGES), signed_edge(index % PAIRED_EDGES)};
    const uint bits = as_uint(signed_edge(index / NEIGHBOURHOOD));
    return (inputs){as_float(bits + index % NEIGHBOURHOOD - NEIGHBOURHOOD / 2), 0};
}

/* Holds the sum of any two floats. */
enum { WIDE_BITS = 320 };

static int wide_sigmoid(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding)
{
    MPFR_DECL_INIT(divisor, WIDE_BITS);
    mpfr_neg(divisor, x, MPFR_RNDN);
    mpfr_exp(divisor, divisor, MPFR_RNDN);
    mpfr_add_ui(divisor, divisor, 1, MPFR_RNDN);
    return mpfr_ui_div(result, 1, divisor, rounding);
}

static int wide_cube(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding)
{
    return mpfr_pow_ui(result, x, 3, rounding);
}

static int wide_lgamma(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding)
{
    return mpfr_lgamma(result, &(int){0}, x, rounding);
}

static int wide_factorial(mpfr_ptr result, mpfr_srcptr n, mpfr_rnd_t rounding)
{
    if (mpfr_nan_p(n) || mpfr_sgn(n) < 0)
        return mpfr_set_d(result, NAN, rounding);
    return mpfr_fac_ui(result, mpfr_cmp_ui(n, 99) > 0 ? 99 : mpfr_get_ui(n, MPFR_RNDZ), rounding);
}

/* mpfr_beta gives NaN for a huge argument. */
static int wide_beta(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t rounding)
{
    if (mpfr_unordered_p(x, y) || mpfr_sgn(x) <= 0 || mpfr_sgn(y) <= 0)
        return mpfr_set_d(result, NAN, rounding);
    if (mpfr_inf_p(x) || mpfr_inf_p(y))
        return mpfr_set_d(result, 0, rounding);
    MPFR_DECL_INIT(total, WIDE_BITS);
    MPFR_DECL_INIT(term, WIDE_BITS);
    mpfr_add(term, x, y, MPFR_RNDN);
    mpfr_lngamma(total, term, MPFR_RNDN);
    mpfr_lngamma(term, x, MPFR_RNDN);
    mpfr_sub(total, term, total, MPFR_RNDN);
    mpfr_lngamma(term, y, MPFR_RNDN);
    mpfr_add(total, term, total, MPFR_RNDN);
    return mpfr_exp(result, total, rounding);
}

/* Exact in GMP's integers, unless it overflows for certain. */
static int wide_binomial(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t rounding)
{
    const double n = trunc(mpfr_get_d(x, MPFR_RNDN)), k = trunc(mpfr_get_d(y, MPFR_RNDN));
    if (isnan(n) || !isfinite(k) || mpfr_sgn(x) < 0 || mpfr_sgn(y) < 0)
        return mpfr_set_d(result, NAN, rounding);
    const double count = fmin(k, n - k);
    if (count <= 0 || count > 128 || isinf(n))
        return mpfr_set_d(result, count <= 0 ? (double)(count == 0) : INFINITY, rounding);
    mpz_t whole;
    mpz_init_set_d(whole, n);
    mpz_bin_ui(whole, whole, (ulong)count);
    const int inexact = mpfr_set_z(result, whole, rounding);
    mpz_clear(whole);
    return inexact;
}

/* clang-format off */
#define UNARY(name) [FUNCTION_##name] = {.unary = mpfr_##name}
#define BINARY(name) [FUNCTION_##name] = {.binary = mpfr_##name}

/* The functions without a row are exact in f64. */
static const struct {
    int (*unary)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
    int (*binary)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
} precise[FUNCTION_COUNT] = {
    UNARY(sin), UNARY(cos), UNARY(tan), UNARY(asin), UNARY(acos), UNARY(atan), BINARY(atan2),
    UNARY(sinh), UNARY(cosh), UNARY(tanh), UNARY(asinh), UNARY(acosh), UNARY(atanh),
    UNARY(exp), UNARY(exp2), UNARY(expm1), UNARY(log), UNARY(log2), UNARY(log10), UNARY(log1p),
    BINARY(pow), UNARY(cbrt), BINARY(hypot), UNARY(erf), UNARY(erfc), UNARY(gamma), UNARY(digamma),
    BINARY(fmod), BINARY(min), BINARY(max),
    [FUNCTION_sigmoid] = {.unary = wide_sigmoid},
    [FUNCTION_cube] = {.unary = wide_cube},
    [FUNCTION_lgamma] = {.unary = wide_lgamma},
    [FUNCTION_factorial] = {.unary = wide_factorial},
    [FUNCTION_beta] = {.binary = wide_beta},
    [FUNCTION_binomial] = {.binary = wide_binomial},
};
/* clang-format on */

/* Rounds to odd, after which a second rounding to fewer bits is still correct. */
double precise_value(uint function, inputs in)
{
    if (!precise[function].unary && !precise[function].binary)
        return reference(function, in.x, in.y);
    MPFR_DECL_INIT(x, FLT_MANT_DIG);
    MPFR_DECL_INIT(y, FLT_MANT_DIG);
    MPFR_DECL_INIT(result, DBL_MANT_DIG);
    mpfr_set_flt(x, in.x, MPFR_RNDN);
    mpfr_set_flt(y, in.y, MPFR_RNDN);
    const int inexact = precise[function].unary ? precise[function].unary(result, x, MPFR_RNDZ)
                                                : precise[function].binary(result, x, y, MPFR_RNDZ);
    return as_double(as_ulong(mpfr_get_d(result, MPFR_RNDZ)) | (inexact != 0));
}

bool check_precisely(uint function, inputs in, float result)
{
    const double exact = precise_value(function, in);
    if (is_within(result, exact, functions[function].bound, least_scale(function, in.x)))
        return true;
    printf("%s(%a, %a) is %a, but should be %a\n", functions[function].name, in.x, in.y, result,
           exact);
    return false;
}

digests stored_digests(uint function)
{
    digests stored = {0};
    FILE *file = fopen(SOURCE_DIR "/tests/math/digests.txt", "r");
    const size_t length = strlen(functions[function].name);
    for (char line[128]; file && fgets(line, sizeof line, file);) {
        if (strncmp(line, functions[function].name, length) == 0 && line[length] == ' ') {
            char *rest;
            stored.cases = strtoul(line + length, &rest, 16);
            stored.sweep = strtoul(rest, NULL, 16);
        }
    }
    if (file)
        fclose(file);
    return stored;
}

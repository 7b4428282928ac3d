/* Logarithms. */
#ifndef KGEN_MATH_LOG_H
#define KGEN_MATH_LOG_H

#include "math/base.h"
#include "math/pair.h"

/* 2^k * (1 + f) */
typedef struct {
    float k, f;
} kgen_log_argument;

/* Splits a positive x so that 1 + f lies between `least` and twice that. */
static inline kgen_log_argument kgen_split_for_log(float x, float least)
{
    const bool is_subnormal = x < 0x1p-126f;
    const uint bits = as_uint(is_subnormal ? x * 0x1p23f : x);
    const uint exponent_field = (bits - as_uint(least)) & 0xff800000u;
    const kgen_log_argument argument = {
        fma((float)as_int(exponent_field), 0x1p-23f, is_subnormal ? -23.0f : 0.0f),
        as_float(bits - exponent_field) - 1.0f};
    return argument;
}

/* (log(1 + f) - f) / f^2, for f in -1/3..1/3. */
static inline float kgen_log_series(float f)
{
    float series = fma(-0x1.078932p-3f, f, 0x1.1e134p-3f);
    series = fma(series, f, -0x1.f346ep-4f);
    series = fma(series, f, 0x1.1ee63cp-3f);
    series = fma(series, f, -0x1.559bfcp-3f);
    series = fma(series, f, 0x1.99cf5cp-3f);
    series = fma(series, f, -0x1.fffefap-3f);
    series = fma(series, f, 0x1.555508p-2f);
    series = fma(series, f, -0x1p-1f);
    return series;
}

/* The logarithm given, if x is positive and finite. Infinity and NaN are their own logarithms. */
static inline float kgen_log_or_special(float x, float logarithm)
{
    const float not_positive = x == 0.0f ? -KGEN_INFINITY : KGEN_NAN;
    const float special = x <= 0.0f ? not_positive : x;
    return as_uint(x) - 1u < KGEN_INFINITY_BITS - 1u ? logarithm : special;
}

static inline float kgen_log(float x)
{
    KGEN_IF_FAST_RETURN(native_log2(x) * KGEN_LOG_TWO_1);
    const kgen_log_argument a = kgen_split_for_log(x, 2.0f / 3.0f);
    const float fraction = fma(kgen_log_series(a.f), a.f * a.f, a.f);
    return kgen_log_or_special(x, fma(a.k, KGEN_LOG_TWO_1, fraction));
}

/* whole + log(1 + f) * factor, with one rounding of full size. */
static inline float kgen_log_in_base(kgen_pair whole, float f, kgen_pair factor)
{
    const float high = fma(f, factor.high, whole.high);
    const float low = fma(f, factor.high, whole.high - high) + fma(f, factor.low, whole.low);
    return high + fma(kgen_log_series(f) * f, f * factor.high, low);
}

static inline float kgen_log2(float x)
{
    KGEN_IF_FAST_RETURN(native_log2(x));
    const kgen_log_argument a = kgen_split_for_log(x, 2.0f / 3.0f);
    const kgen_pair factor = {KGEN_LOG2_E_1, KGEN_LOG2_E_2};
    return kgen_log_or_special(x, kgen_log_in_base(kgen_pair_of(a.k, -0.0f), a.f, factor));
}

static inline float kgen_log10(float x)
{
    KGEN_IF_FAST_RETURN(native_log2(x) * (KGEN_SHORT_LOG10_TWO_1 + KGEN_SHORT_LOG10_TWO_2));
    const kgen_log_argument a = kgen_split_for_log(x, 2.0f / 3.0f);
    const kgen_pair whole = {a.k * KGEN_SHORT_LOG10_TWO_1, a.k * KGEN_SHORT_LOG10_TWO_2};
    const kgen_pair factor = {KGEN_LOG10_E_1, KGEN_LOG10_E_2};
    return kgen_log_or_special(x, kgen_log_in_base(whole, a.f, factor));
}

/* log(x * 2^doublings), for a normal x. The low part adds low / high, where 1 / high is close
 * enough to 2^-k * (1 - f + f^2); 4 / 2^k is a normal float for every k. */
static inline float kgen_log_of_pair(kgen_pair x, float doublings)
{
    const kgen_log_argument a = kgen_split_for_log(x.high, 2.0f / 3.0f);
    const float scale = as_float(as_uint(1.0f + a.f) - as_uint(x.high) + as_uint(4.0f));
    const float correction = x.low * scale * fma(a.f, fma(a.f, 0.25f, -0.25f), 0.25f);
    const float k = a.k + doublings;
    const kgen_pair head = kgen_ordered_sum(k * KGEN_SHORT_LOG_TWO_1, a.f);
    const float low = fma(k, KGEN_SHORT_LOG_TWO_2, head.low + correction);
    return kgen_log_or_special(x.high, head.high + fma(kgen_log_series(a.f), a.f * a.f, low));
}

static inline float kgen_log1p(float x)
{
    return fabs(x) < 0x1p-25f ? x : kgen_log_of_pair(kgen_exact_sum(1.0f, x), 0.0f);
}

/* The logarithm of a positive, finite x, to 33 bits: log(1 + f) = u + u^3/12 + ..., where u is
 * f / (1 + f/2). */
static inline kgen_pair kgen_log_as_pair(float x)
{
    const kgen_log_argument a = kgen_split_for_log(x, 0.70710678f);
    const float inverse = kgen_reciprocal(fma(a.f, 0.5f, 1.0f), 0.0f);
    const float u = a.f * inverse;
    const float u_low = fma(-0.5f * u, a.f, a.f - u) * inverse;
    const kgen_pair exact_square = kgen_exact_product(u, u);
    const kgen_pair cube = kgen_pair_times(exact_square, u);
    const float square = exact_square.high;

    float series = fma(0x1.e2f0b6p-12f, square, 0x1.2438fcp-9f);
    series = fma(series, square, 0x1.999a7ap-7f);
    series = fma(series, square, -0x1.021946p-28f);
    const float twelfth = 1.0f / 12.0f;
    const float high = fma(cube.high, twelfth, u);
    float low = fma(cube.low, twelfth, fma(cube.high, twelfth, u - high));
    low = fma(u_low, fma(square, fma(square, 0.0625f, 0.25f), 1.0f), low);
    low = fma(cube.high, series, low);

    const kgen_pair sum = kgen_ordered_sum(a.k * KGEN_SHORT_LOG_TWO_1, high);
    return kgen_ordered_sum(sum.high, fma(a.k, KGEN_SHORT_LOG_TWO_2, sum.low + low));
}

static inline kgen_pair kgen_pair_log(kgen_pair x)
{
    return kgen_pair_plus(kgen_log_as_pair(x.high), x.low / x.high);
}

#endif

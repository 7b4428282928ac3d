/* The hyperbolic functions and their inverses. */
#ifndef KGEN_MATH_HYPERBOLIC_H
#define KGEN_MATH_HYPERBOLIC_H

#include "math/base.h"
#include "math/exp.h"
#include "math/log.h"
#include "math/pair.h"
#include "math/reciprocal.h"

/* (e^|x| + direction * e^-|x|) / 2 */
static inline float kgen_mean_of_exponentials(float x, float direction)
{
    const kgen_exponential parts =
        kgen_exp_parts(kgen_pair_of(kgen_clamp(fabs(x), 0.0f, 90.0f), 0.0f));
    const kgen_pair rising = parts.significand;
    const float falling = kgen_reciprocal(rising.high, rising.low) * kgen_inverse_scale(parts, 2u);
    const kgen_pair sum = kgen_ordered_sum(rising.high, direction * falling);
    return kgen_scale(sum.high + (sum.low + rising.low), parts.shifted_exponent - 1u);
}

static inline float kgen_cosh(float x)
{
    return kgen_mean_of_exponentials(x, 1.0f);
}

static inline float kgen_sinh(float x)
{
    const float square = x * x;
    float series = fma(0x1.756a32p-19f, square, 0x1.a022c2p-13f);
    series = fma(series, square, 0x1.1110ep-7f);
    series = fma(series, square, 0x1.555556p-3f);
    const float small = fma(series * square, x, x);
    const float large = kgen_flip_sign(kgen_mean_of_exponentials(x, -1.0f), as_uint(x));
    return fabs(x) < 1.0f ? small : large;
}

/* 1 - 2 / (e^2x + 1), but for a series where that would cancel. From 10 up it rounds to 1. */
static inline float kgen_tanh(float x)
{
    KGEN_IF_FAST_RETURN(fma(-2.0f, kgen_sigmoid(-2.0f * x), 1.0f));
    const float magnitude = fabs(x) > 10.0f ? 10.0f : fabs(x);
    const float denominator = kgen_exp_in_range(2.0f * magnitude) + 1.0f;
    const float large = fma(-2.0f, kgen_reciprocal(denominator, 0.0f), 1.0f);

    const float square = magnitude * magnitude;
    float series = fma(0x1.67437p-10f, square, -0x1.cae00ep-8f);
    series = fma(series, square, 0x1.5852bap-6f);
    series = fma(series, square, -0x1.b8692ap-5f);
    series = fma(series, square, 0x1.1104a8p-3f);
    series = fma(series, square, -0x1.555518p-2f);
    const float small = fma(series, square * magnitude, magnitude);

    return kgen_flip_sign(magnitude < 0.875f ? small : large, as_uint(x));
}

/* log(x + sqrt(x^2 + addend)). From 2^14 up, that is log(2x). */
static inline float kgen_log_with_root(float x, float addend)
{
    const kgen_pair root = kgen_pair_sqrt(kgen_pair_plus(kgen_exact_product(x, x), addend));
    const bool is_large = x > 0x1p14f;
    return kgen_log_of_pair(is_large ? kgen_pair_of(x, 0.0f) : kgen_pair_plus(root, x),
                            is_large ? 1.0f : 0.0f);
}

static inline float kgen_asinh(float x)
{
    return fabs(x) < 0x1p-12f ? x : kgen_flip_sign(kgen_log_with_root(fabs(x), 1.0f), as_uint(x));
}

static inline float kgen_acosh(float x)
{
    return x > 1.0f ? kgen_log_with_root(x, -1.0f) : x == 1.0f ? 0.0f : KGEN_NAN;
}

/* log((1 + x) / (1 - x)) / 2 */
static inline float kgen_atanh(float x)
{
    const kgen_pair ratio =
        kgen_pair_divide(kgen_ordered_sum(1.0f, fabs(x)), kgen_ordered_sum(1.0f, -fabs(x)));
    const float inside = 0.5f * kgen_log_of_pair(kgen_ordered_sum(ratio.high, ratio.low), 0.0f);
    const float magnitude = fabs(x) < 1.0f ? inside : fabs(x) == 1.0f ? KGEN_INFINITY : KGEN_NAN;
    return fabs(x) < 0x1p-13f ? x : kgen_flip_sign(magnitude, as_uint(x));
}

#endif

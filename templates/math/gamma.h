/* The gamma function and its relatives, through logarithms held in pairs. The formulas are those of
 * the DLMF, chapter 5. */
#ifndef KGEN_MATH_GAMMA_H
#define KGEN_MATH_GAMMA_H

#include "math/base.h"
#include "math/exp.h"
#include "math/log.h"
#include "math/pair.h"
#include "math/trigonometric.h"

/* From here up, three terms of Stirling's series give 31 bits. */
#define KGEN_STIRLING_LEAST 8.0f

static inline float kgen_stirling_series(float x)
{
    const float inverse = 1.0f / x;
    const float square = inverse * inverse;
    return fma(fma(1.0f / 1260.0f, square, -1.0f / 360.0f), square, 1.0f / 12.0f) * inverse;
}

/* For a positive x whose result is finite. A small x is first moved up by gamma(x + 1) = x
 * gamma(x). */
static inline kgen_pair kgen_pair_lgamma(kgen_pair x)
{
    kgen_pair product = {1.0f, 0.0f};
    for (; x.high < KGEN_STIRLING_LEAST; x = kgen_pair_plus(x, 1.0f))
        product = kgen_pair_multiply(product, x);

    /* (x - 1/2) (log(x) - 1) + (log(2 pi) - 1) / 2 + the series */
    const kgen_pair head =
        kgen_pair_multiply(kgen_pair_plus(x, -0.5f), kgen_pair_plus(kgen_pair_log(x), -1.0f));
    const kgen_pair tail = kgen_pair_plus(kgen_pair_of(0x1.acfe3ap-2f, -0x1.e6d052p-27f),
                                          kgen_stirling_series(x.high));
    return kgen_pair_add(head, kgen_pair_subtract(tail, kgen_pair_log(product)));
}

/* log|sin(pi r) / pi|, for |r| up to 1/2 and not 0. */
static inline kgen_pair kgen_log_of_sine(float r)
{
    const kgen_pair exact_square = kgen_exact_product(r, r);
    const float square = exact_square.high;
    float series = fma(0x1.a2ed7ep-2f, square, 0x1.b5900cp-6f);
    series = fma(series, square, 0x1.e107acp-3f);
    series = fma(series, square, 0x1.f8c49cp-3f);
    series = fma(series, square, 0x1.5b9306p-2f);
    series = fma(series, square, 0x1.1511cep-1f);
    const kgen_pair factor = kgen_ordered_sum(0x1.a51a68p0f, series * square);
    return kgen_pair_subtract(kgen_log_as_pair(fabs(r)), kgen_pair_multiply(exact_square, factor));
}

/* log|gamma(x)| away from the poles. Below 0, gamma(x) = pi / (sin(pi x) gamma(1 - x)). */
static inline kgen_pair kgen_lgamma_as_pair(float x)
{
    const kgen_pair logarithm = kgen_pair_lgamma(kgen_exact_sum(fabs(x), x < 0.0f ? 1.0f : 0.0f));
    if (x > 0.0f)
        return logarithm;
    return kgen_pair_negate(kgen_pair_add(logarithm, kgen_log_of_sine(x - rint(x))));
}

/* Counts -inf as one. */
static inline bool kgen_is_gamma_pole(float x)
{
    return x <= 0.0f && floor(x) == x;
}

/* C's tgamma. */
static inline float kgen_gamma(float x)
{
    if (kgen_is_gamma_pole(x))
        return x == 0.0f ? kgen_flip_sign(KGEN_INFINITY, as_uint(x)) : KGEN_NAN;
    const float magnitude = kgen_exp_of_pair(kgen_lgamma_as_pair(x > 36.0f ? 36.0f : x));
    return x < 0.0f && floor(0.5f * floor(x)) != 0.5f * floor(x) ? -magnitude : magnitude;
}

/* Beside the zeros at 1 and 2, where logarithms would cancel. */
static inline float kgen_lgamma_past_one(float t)
{
    float series = fma(0x1.15aedcp-3f, t, -0x1.3c5ca6p-3f);
    series = fma(series, t, 0x1.5ac2e6p-3f);
    series = fma(series, t, -0x1.a85452p-3f);
    series = fma(series, t, 0x1.1513a6p-2f);
    series = fma(series, t, -0x1.9a4d9ap-2f);
    series = fma(series, t, 0x1.a51a66p-1f);
    series = fma(series, t, -0x1.3c467ep-4f);
    return fma(series, t, fma(t, -0.5f, 0.0f));
}

static inline float kgen_lgamma_past_two(float t)
{
    float series = fma(0x1.787348p-9f, t, -0x1.e4184ap-8f);
    series = fma(series, t, 0x1.51350ep-6f);
    series = fma(series, t, -0x1.13e04ap-4f);
    series = fma(series, t, 0x1.4a34ccp-2f);
    series = fma(series, t, -0x1.3c467ep-4f);
    return fma(series, t, 0.5f * t);
}

static inline float kgen_lgamma(float x)
{
    const float least_overflowing = 0x1.895f1cp121f;
    if (kgen_is_gamma_pole(x) || x >= least_overflowing)
        return KGEN_INFINITY;
    if (fabs(x - 1.0f) < 0.125f)
        return kgen_lgamma_past_one(x - 1.0f);
    if (fabs(x - 2.0f) < 0.125f)
        return kgen_lgamma_past_two(x - 2.0f);
    return kgen_lgamma_as_pair(x).high;
}

/* lgamma(b) - lgamma(a + b), for a up to b and b from KGEN_STIRLING_LEAST up. The two series are
 * subtracted term by term, as they would cancel for a large b. */
static inline kgen_pair kgen_lgamma_difference(float a, float b)
{
    /* (b - 1/2) log(1 + a/b) */
    const float q = a / b;
    const float excess = fma(q, 1.0f / 3.0f, -0.5f) * q;
    kgen_pair growth = kgen_ordered_sum(a, fma(a, excess, -0.5f * fma(q, excess, q)));
    if (q > 0x1p-12f) {
        const kgen_pair ratio = kgen_pair_of(q, fma(-q, b, a) / b);
        growth = kgen_pair_multiply(kgen_pair_log(kgen_pair_plus(ratio, 1.0f)),
                                    kgen_ordered_sum(b, -0.5f));
    }
    const kgen_pair logarithm = kgen_pair_plus(kgen_pair_log(kgen_ordered_sum(b, a)), -1.0f);
    return kgen_pair_plus(kgen_pair_negate(kgen_pair_add(growth, kgen_pair_times(logarithm, a))),
                          kgen_stirling_series(b) - kgen_stirling_series(a + b));
}

/* Euler's integral, which exists for positive arguments. With both above 80 it underflows. */
static inline float kgen_beta(float x, float y)
{
    if (!(x > 0.0f && y > 0.0f))
        return KGEN_NAN;
    const float a = x < y ? x : y, b = x < y ? y : x;
    if (a > 80.0f || b == KGEN_INFINITY)
        return 0.0f;
    const kgen_pair difference = b >= KGEN_STIRLING_LEAST
                                     ? kgen_lgamma_difference(a, b)
                                     : kgen_pair_subtract(kgen_pair_lgamma(kgen_pair_of(b, 0.0f)),
                                                          kgen_pair_lgamma(kgen_ordered_sum(b, a)));
    return kgen_exp_of_pair(kgen_pair_add(kgen_pair_lgamma(kgen_pair_of(a, 0.0f)), difference));
}

/* The derivative of lgamma. Below 0, digamma(x) = digamma(1 - x) - pi / tan(pi x). */
static inline float kgen_digamma(float x)
{
    if (kgen_is_gamma_pole(x))
        return x == 0.0f ? -1.0f / x : KGEN_NAN;
    const float pi = 2.0f * KGEN_HALF_PI_1;
    float sum = x < 0.0f ? pi / kgen_tangent_of_angle(kgen_reduce_near(pi * (x - rint(x)))) : 0.0f;
    float z = x < 0.0f ? 1.0f - x : x;
    for (int n = 0; n < 8 && z < KGEN_STIRLING_LEAST; n++) {
        sum += 1.0f / z;
        z += 1.0f;
    }
    const float inverse = 1.0f / z;
    const float square = inverse * inverse;
    const float series = fma(fma(1.0f / 252.0f, square, -1.0f / 120.0f), square, 1.0f / 12.0f);
    return kgen_log_of_pair(kgen_pair_of(z, 0.0f), 0.0f) - fma(series, square, 0.5f * inverse) -
           sum;
}

#endif

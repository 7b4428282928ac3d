/* The error function and its complement. */
#ifndef KGEN_MATH_ERF_H
#define KGEN_MATH_ERF_H

#include "math/base.h"
#include "math/exp.h"
#include "math/pair.h"

/* erf(x) / x - 1, for |x| up to 1. */
static inline float kgen_erf_series(float x)
{
    const float square = x * x;
    float series = fma(0x1.4771fep-14f, square, -0x1.a3515ep-11f);
    series = fma(series, square, 0x1.53f224p-8f);
    series = fma(series, square, -0x1.b7f71ap-6f);
    series = fma(series, square, 0x1.ce2ce6p-4f);
    series = fma(series, square, -0x1.81273ep-2f);
    series = fma(series, square, 0x1.06eba8p-3f);
    return series;
}

/* From 1 up, 1 - e^P(x - 1). From 4 up it rounds to 1. */
static inline float kgen_erf(float x)
{
    const float excess = kgen_clamp(fabs(x) - 1.0f, 0.0f, 3.0f);
    float series = fma(0x1.9893bep-14f, excess, -0x1.2a54c4p-12f);
    series = fma(series, excess, -0x1.00a0ccp-10f);
    series = fma(series, excess, 0x1.2c9a8ep-7f);
    series = fma(series, excess, -0x1.519014p-5f);
    series = fma(series, excess, -0x1.afb452p-1f);
    series = fma(series, excess, -0x1.51c98cp1f);
    series = fma(series, excess, -0x1.d97fcp0f);
    const float large = kgen_flip_sign(1.0f - kgen_exp_in_range(series), as_uint(x));
    return fabs(x) < 1.0f ? fma(kgen_erf_series(x), x, x) : large;
}

/* e^-x^2 * (5/4 + P(t)) / (1 + 2x), where t = (x - 2) / (x + 2). For x in 1/2..10.1. */
static inline float kgen_erfc_of_tail(float x)
{
    const float t =
        kgen_pair_round(kgen_pair_divide(kgen_exact_sum(x, -2.0f), kgen_exact_sum(x, 2.0f)));
    float series = fma(0x1.edbfep-13f, t, -0x1.54468cp-12f);
    series = fma(series, t, -0x1.85a39ap-10f);
    series = fma(series, t, 0x1.418532p-10f);
    series = fma(series, t, 0x1.1e24d4p-7f);
    series = fma(series, t, -0x1.07083cp-7f);
    series = fma(series, t, -0x1.bc2e56p-5f);
    series = fma(series, t, 0x1.4ff9e4p-3f);
    series = fma(series, t, -0x1.5407b6p-3f);
    series = fma(series, t, -0x1.7bf5eap-4f);
    series = fma(series, t, 0x1.ba0388p-6f);
    const kgen_pair factor =
        kgen_pair_divide(kgen_ordered_sum(1.25f, series), kgen_ordered_sum(2.0f * x, 1.0f));
    const kgen_exponential gaussian = kgen_exp_parts(kgen_exact_product(-x, x));
    return kgen_scale(kgen_pair_round(kgen_pair_multiply(factor, gaussian.significand)),
                      gaussian.shifted_exponent);
}

static inline float kgen_erfc(float x)
{
    const kgen_pair head = kgen_ordered_sum(1.0f, -x);
    const float central = head.high + fma(kgen_erf_series(x), -x, head.low);
    const float tail = kgen_erfc_of_tail(kgen_clamp(fabs(x), 0.5f, 10.1f));
    return fabs(x) < 0.5f ? central : x < 0.0f ? 2.0f - tail : tail;
}

#endif

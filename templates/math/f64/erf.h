/* The error function and its complement in f64. */
#ifndef KGEN_MATH_F64_ERF_H
#define KGEN_MATH_F64_ERF_H

#include "math/f64/exp.h"

#ifdef KGEN_MATH_F64
/* erf(x) / x - 1, for |x| up to 1. */
static inline double kgen_erf_series_f64(double x)
{
    const double square = x * x;
    double series = fma(0x1.05ffd737fb32ep-34, square, -0x1.389d4f2641625p-30);
    series = fma(series, square, 0x1.f7b4bf3b13964p-27);
    series = fma(series, square, -0x1.5f1ecb6f0764cp-23);
    series = fma(series, square, 0x1.b9df224ca4b97p-20);
    series = fma(series, square, -0x1.f4d1e3183f7aep-17);
    series = fma(series, square, 0x1.f9a321d5b8e1ep-14);
    series = fma(series, square, -0x1.c02db3dac435fp-11);
    series = fma(series, square, 0x1.565bcd0dbaa38p-8);
    series = fma(series, square, -0x1.b82ce31284ep-6);
    series = fma(series, square, 0x1.ce2f21a042b3p-4);
    series = fma(series, square, -0x1.812746b0379e6p-2);
    series = fma(series, square, 0x1.06eba8214db69p-3);
    return series;
}

/* erfc(|x|) = e^-x^2 * (5/4 + P(t)) / (1 + 2|x|), where t = (|x| - 4) / (|x| + 4). For |x| from 1/2
 * up. */
static inline double kgen_erfc_of_tail_f64(double x)
{
    const double size = kgen_clamp_f64(fabs(x), 0.5, 27.3);
    const double t = kgen_wide_divide(kgen_wide_sum(size, -4.0), kgen_wide_sum(size, 4.0)).high;
    double series = fma(-0x1.6cba846b4de41p-27, t, -0x1.a7a82dbfa76e3p-27);
    series = fma(series, t, 0x1.c77efc545002bp-24);
    series = fma(series, t, 0x1.21154af8958f1p-24);
    series = fma(series, t, -0x1.b9d6a3afad80ep-21);
    series = fma(series, t, 0x1.414ddafc73078p-22);
    series = fma(series, t, 0x1.7f1e6ea872a79p-18);
    series = fma(series, t, -0x1.78a1ff67a665p-17);
    series = fma(series, t, -0x1.99594abde6a5p-16);
    series = fma(series, t, 0x1.3be0cbc02d2bap-13);
    series = fma(series, t, -0x1.a1df1ea81ba59p-13);
    series = fma(series, t, -0x1.8d4aa0d68b2b5p-11);
    series = fma(series, t, 0x1.49c672769e06fp-8);
    series = fma(series, t, -0x1.0962387e59c76p-6);
    series = fma(series, t, 0x1.3079edf6c4debp-5);
    series = fma(series, t, -0x1.0fb06dfe67a95p-4);
    series = fma(series, t, 0x1.7fee004e1024cp-4);
    series = fma(series, t, -0x1.9ddb23c3e7f3ap-4);
    series = fma(series, t, 0x1.16ecefcfa5497p-4);
    series = fma(series, t, 0x1.f7f5df66fd5bdp-7);
    series = fma(series, t, -0x1.1df1ad154a28fp-3);
    series = fma(series, t, -0x1.169ba4580a04dp-6);
    const kgen_wide factor = kgen_wide_divide(kgen_wide_ordered_sum(1.25, series),
                                              kgen_wide_ordered_sum(2.0 * size, 1.0));
    const kgen_wide exponent = kgen_wide_product(-size, size);
    const kgen_exponential_f64 gaussian = kgen_exp_parts_f64(exponent.high, exponent.low);
    return kgen_scale_f64(kgen_wide_round(kgen_wide_multiply(factor, gaussian.significand)),
                          gaussian.exponent);
}

static inline double kgen_erf_f64(double x)
{
    if (fabs(x) < 1.0)
        return fma(kgen_erf_series_f64(x), x, x);
    return kgen_times_sign(1.0 - kgen_erfc_of_tail_f64(x), x);
}

static inline double kgen_erfc_f64(double x)
{
    const kgen_wide head = kgen_wide_ordered_sum(1.0, -x);
    if (fabs(x) < 0.5)
        return head.high + fma(kgen_erf_series_f64(x), -x, head.low);
    const double tail = kgen_erfc_of_tail_f64(x);
    return x < 0.0 ? 2.0 - tail : tail;
}
#endif

#endif

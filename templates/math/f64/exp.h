/* Exponentials in f64. */
#ifndef KGEN_MATH_F64_EXP_H
#define KGEN_MATH_F64_EXP_H

#include "math/f64/pair.h"

#ifdef KGEN_MATH_F64
#define KGEN_WIDE_LOG_TWO kgen_wide_of(0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56)
#define KGEN_WIDE_LOG_TEN kgen_wide_of(0x1.26bb1bbb55516p1, -0x1.f48ad494ea3e9p-53)
#define KGEN_WIDE_LOG2_E kgen_wide_of(0x1.71547652b82fep0, 0x1.777d0ffda0d24p-56)

/* For k in -1022..1023. */
static inline double kgen_power_of_two_f64(int k)
{
    return as_double(((ulong)k + 1023u) << 52);
}

/* x * 2^k, for x near 1 and |k| up to 2000. Only the last product rounds. */
static inline double kgen_scale_f64(double x, int k)
{
    return x * kgen_power_of_two_f64(k >> 1) * kgen_power_of_two_f64(k - (k >> 1));
}

/* (e^r - 1 - r) / r^2, for |r| up to log(2) / 2. */
static inline double kgen_exp_series_f64(double r)
{
    double series = fma(0x1.1f7301a8efa5cp-29, r, 0x1.af4de6a36d4fcp-26);
    series = fma(series, r, 0x1.27e4db653346ep-22);
    series = fma(series, r, 0x1.71de0232f4775p-19);
    series = fma(series, r, 0x1.a01a01a6d84aap-16);
    series = fma(series, r, 0x1.a01a01abe78f9p-13);
    series = fma(series, r, 0x1.6c16c16c162d5p-10);
    series = fma(series, r, 0x1.11111111100dcp-7);
    series = fma(series, r, 0x1.5555555555556p-5);
    series = fma(series, r, 0x1.5555555555557p-3);
    series = fma(series, r, 0x1p-1);
    return series;
}

/* 2^k * e^r, where x = k log(2) + r. */
static inline double kgen_exp_f64(double x)
{
    const double clamped = kgen_clamp_f64(x, -746.0, 710.0);
    const double shifted = fma(clamped, KGEN_WIDE_LOG2_E.high, KGEN_ROUNDING_SHIFT_F64);
    const double k = shifted - KGEN_ROUNDING_SHIFT_F64;
    const double r = fma(-k, KGEN_WIDE_LOG_TWO.low, fma(-k, KGEN_WIDE_LOG_TWO.high, clamped));
    return kgen_scale_f64(fma(fma(kgen_exp_series_f64(r), r, 1.0), r, 1.0), (int)as_ulong(shifted));
}

/* significand * 2^exponent, with the significand near 1 and right to 56 bits. */
typedef struct {
    kgen_wide significand;
    int exponent;
} kgen_exponential_f64;

/* For |x| up to 1000. */
static inline kgen_exponential_f64 kgen_exp_parts_f64(double x, double x_low)
{
    const double shifted = fma(x, KGEN_WIDE_LOG2_E.high, KGEN_ROUNDING_SHIFT_F64);
    const double k = shifted - KGEN_ROUNDING_SHIFT_F64;
    const double r = fma(-k, KGEN_WIDE_LOG_TWO.high, x);
    const double r_low = fma(-k, KGEN_WIDE_LOG_TWO.low, x_low);
    const kgen_wide head = kgen_wide_ordered_sum(1.0, r);
    const double tail = fma(kgen_exp_series_f64(r), r * r, head.low);
    const kgen_exponential_f64 parts = {
        kgen_wide_ordered_sum(head.high, fma(r_low, head.high + tail, tail)),
        x == x ? (int)as_ulong(shifted) : 0};
    return parts;
}

static inline double kgen_wide_exp(kgen_wide x)
{
    const double high = kgen_clamp_f64(x.high, -747.0, 711.0);
    const kgen_exponential_f64 parts = kgen_exp_parts_f64(high, high == x.high ? x.low : 0.0);
    return kgen_scale_f64(parts.significand.high, parts.exponent);
}

static inline double kgen_exp2_f64(double x)
{
    return kgen_wide_exp(kgen_wide_times(KGEN_WIDE_LOG_TWO, x));
}

static inline double kgen_exp10_f64(double x)
{
    return kgen_wide_exp(kgen_wide_times(KGEN_WIDE_LOG_TEN, x));
}

/* 2^k * (significand - 2^-k). */
static inline double kgen_expm1_f64(double x)
{
    const kgen_exponential_f64 parts = kgen_exp_parts_f64(kgen_clamp_f64(x, -40.0, 710.0), 0.0);
    const kgen_wide difference =
        kgen_wide_plus(parts.significand, kgen_scale_f64(-1.0, -parts.exponent));
    return fabs(x) < 0x1p-54 ? x : kgen_scale_f64(difference.high, parts.exponent);
}
#endif

#endif

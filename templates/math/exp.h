/* e^x, within 1 ULP of the correctly rounded result. coefficients.py derives the constants. Users
 * keep results: no change here may alter a bit of one. */
#ifndef KGEN_MATH_EXP_H
#define KGEN_MATH_EXP_H

#include "math/base.h"

/* 2^k * e^r, where x = k log(2) + r. For x in -104..89, beyond which results are 0 and infinity. */
static inline float kgen_exp_in_range(float x)
{
    /* Twice the exponent's bias rides along, for the two factors below. */
    const float shift = KGEN_ROUNDING_SHIFT + 254.0f;
    const float shifted = fma(x, 0x1.715476p0f, shift);
    const float k = shifted - shift;
    const float r = fma(-k, -0x1.05c61p-29f, fma(-k, 0x1.62e43p-1f, x));

    float series = fma(0x1.6a4c0cp-10f, r, 0x1.12380ap-7f);
    series = fma(series, r, 0x1.5558bp-5f);
    series = fma(series, r, 0x1.555494p-3f);
    series = fma(series, r, 0x1.fffffcp-2f);
    series = fma(series, r, 1.0f);
    series = fma(series, r, 1.0f);

    /* 2^k may be no normal float, but its halves are, and only the last product rounds. */
    const uint first = as_uint(shifted) >> 1;
    const uint second = as_uint(shifted) - first;
    return series * as_float(first << 23) * as_float(second << 23);
}

static inline float kgen_exp(float x)
{
    /* A NaN fails both comparisons, and passes through. */
    const float not_low = x < -104.0f ? -104.0f : x;
    return kgen_exp_in_range(not_low > 89.0f ? 89.0f : not_low);
}

#endif

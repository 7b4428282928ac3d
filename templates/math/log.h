/* The natural logarithm, within 1 ULP of the correctly rounded result. coefficients.py derives the
 * constants. Users keep results: no change here may alter a bit of one. */
#ifndef KGEN_MATH_LOG_H
#define KGEN_MATH_LOG_H

#include "math/base.h"

/* k log(2) + log(1 + f), where x = 2^k * (1 + f) and f is in -1/3..1/3. */
static inline float kgen_log(float x)
{
    const uint two_thirds = 0x3f2aaaabu;
    const bool is_subnormal = x < 0x1p-126f;
    const uint bits = as_uint(is_subnormal ? x * 0x1p23f : x);
    const uint exponent_field = (bits - two_thirds) & 0xff800000u;
    const float k = fma((float)as_int(exponent_field), 0x1p-23f, is_subnormal ? -23.0f : 0.0f);
    const float f = as_float(bits - exponent_field) - 1.0f;

    float series = fma(-0x1.078932p-3f, f, 0x1.1e134p-3f);
    series = fma(series, f, -0x1.f346ep-4f);
    series = fma(series, f, 0x1.1ee63cp-3f);
    series = fma(series, f, -0x1.559bfcp-3f);
    series = fma(series, f, 0x1.99cf5cp-3f);
    series = fma(series, f, -0x1.fffefap-3f);
    series = fma(series, f, 0x1.555508p-2f);
    series = fma(series, f, -0x1p-1f);
    const float logarithm = fma(k, 0x1.62e43p-1f, fma(series, f * f, f));

    /* Infinity and NaN are their own logarithms. */
    const float not_positive =
        as_float(x == 0.0f ? KGEN_SIGN_BIT | KGEN_INFINITY_BITS : KGEN_NAN_BITS);
    const float special = x <= 0.0f ? not_positive : x;
    return as_uint(x) - 1u < KGEN_INFINITY_BITS - 1u ? logarithm : special;
}

#endif

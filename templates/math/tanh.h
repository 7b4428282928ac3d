/* The hyperbolic tangent, within 1 ULP of the correctly rounded result. coefficients.py derives the
 * constants. Users keep results: no change here may alter a bit of one. */
#ifndef KGEN_MATH_TANH_H
#define KGEN_MATH_TANH_H

#include "math/base.h"
#include "math/exp.h"
#include "math/reciprocal.h"

/* 1 - 2 / (e^2x + 1), but for a series where that would cancel. From 10 up it rounds to 1. */
static inline float kgen_tanh(float x)
{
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

#endif

/* Exact functions that turn on a sign. */
#ifndef KGEN_MATH_SIGN_H
#define KGEN_MATH_SIGN_H

#include "math/base.h"

/* Processors disagree on the sign of a NaN, so a NaN counts as positive. */
static inline float kgen_copysign(float x, float y)
{
    return kgen_flip_sign(fabs(x), y == y ? as_uint(y) : 0u);
}

/* -1 or 1. A zero or a NaN is its own sign. */
static inline float kgen_sign(float x)
{
    return x > 0.0f ? 1.0f : x < 0.0f ? -1.0f : x;
}

/* Halves go away from zero. Adding 1/2 itself would also carry up the float just below 1/2. */
static inline float kgen_round(float x)
{
    return trunc(x + kgen_flip_sign(0x1.fffffep-2f, as_uint(x)));
}

#endif

/* Reciprocals from fma alone: a correctly rounded division branches on a GPU, and the hardware's
 * estimate differs between vendors. */
#ifndef KGEN_MATH_RECIPROCAL_H
#define KGEN_MATH_RECIPROCAL_H

#include "math/base.h"

/* 1 / (high + low), for |high| in 2^-100..2^100 and |low| within an ULP of it. Negating the bits
 * negates the exponent, which is right to 1 part in 16; each of Newton's steps squares the error.
 */
static inline float kgen_reciprocal(float high, float low)
{
    float y = as_float(0x7ef00000u - as_uint(high));
    y = fma(fma(-high, y, 1.0f), y, y);
    y = fma(fma(-high, y, 1.0f), y, y);
    return fma(fma(-low, y, fma(-high, y, 1.0f)), y, y);
}

#endif

/* Conversions to integers that truncate and saturate, and turn NaN into 0. A plain cast of a value
 * out of range differs between processors. */
#ifndef KGEN_MATH_CONVERT_H
#define KGEN_MATH_CONVERT_H

#include "math/base.h"

static inline int kgen_u32_to_i32(uint x)
{
    return x > 0x7fffffffu ? 0x7fffffff : (int)x;
}

static inline uint kgen_i32_to_u32(int x)
{
    return x < 0 ? 0u : (uint)x;
}

static inline int kgen_f32_to_i32(float x)
{
    if (fabs(x) < 0x1p31f)
        return (int)x;
    return x > 0.0f ? 0x7fffffff : x < 0.0f ? -0x7fffffff - 1 : 0;
}

static inline uint kgen_f32_to_u32(float x)
{
    return x >= 0x1p32f ? 0xffffffffu : x > 0.0f ? (uint)x : 0u;
}

#ifdef KGEN_MATH_F64
static inline int kgen_f64_to_i32(double x)
{
    if (fabs(x) < 0x1p31)
        return (int)x;
    return x > 0.0 ? 0x7fffffff : x < 0.0 ? -0x7fffffff - 1 : 0;
}

static inline uint kgen_f64_to_u32(double x)
{
    return x >= 0x1p32 ? 0xffffffffu : x > 0.0 ? (uint)x : 0u;
}
#endif

#endif

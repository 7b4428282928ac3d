/* IEEE 754-2019's minimumNumber and maximumNumber: -0 is below +0, and a NaN gives way to the other
 * operand. OpenCL's fmin and fmax leave the zeros open. */
#ifndef KGEN_MATH_MINMAX_H
#define KGEN_MATH_MINMAX_H

#include "math/base.h"

#ifndef KGEN_PRELUDE_HAS_MINMAX
/* Floats are compared as integers, since LLVM merges nested choices by `<` and loses their NaNs. */
static inline uint kgen_rank(float x)
{
    return as_uint(x) ^ (0x80000000u | (0u - (as_uint(x) >> 31)));
}

static inline float kgen_min(float x, float y)
{
    return y != y || (x == x && kgen_rank(x) < kgen_rank(y)) ? x : y;
}

static inline float kgen_max(float x, float y)
{
    return y != y || (x == x && kgen_rank(x) > kgen_rank(y)) ? x : y;
}
#endif

#ifdef KGEN_MATH_F64
static inline double kgen_min_f64(double x, double y)
{
    const double least = x < y || y != y ? x : y;
    return x == y ? as_double(as_ulong(x) | as_ulong(y)) : least;
}

static inline double kgen_max_f64(double x, double y)
{
    const double greatest = x > y || y != y ? x : y;
    return x == y ? as_double(as_ulong(x) & as_ulong(y)) : greatest;
}
#endif

#endif

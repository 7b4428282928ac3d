/* The half_ and native_ functions, whose accuracy OpenCL leaves to the driver. Here each is the
 * full function; with KGEN_FAST_MATH, it is the hardware's approximation. */
#ifndef KGEN_BUILTINS_RELAXED_H
#define KGEN_BUILTINS_RELAXED_H

#include "builtins/common.h"

#ifdef KGEN_FAST_MATH
KGEN_SCALAR(float, kgen_relaxed_sqrt, (float x), native_sqrt(x))
KGEN_SCALAR(float, kgen_relaxed_rsqrt, (float x), native_rsqrt(x))
KGEN_SCALAR(float, kgen_relaxed_recip, (float x), native_recip(x))
KGEN_SCALAR(float, kgen_relaxed_divide, (float x, float y), (x * native_recip(y)))
#else
KGEN_SCALAR(float, kgen_relaxed_sqrt, (float x), sqrt(x))
KGEN_SCALAR(float, kgen_relaxed_rsqrt, (float x), kgen_cl_rsqrt(x))
KGEN_SCALAR(float, kgen_relaxed_recip, (float x), 1.0f / x)
KGEN_SCALAR(float, kgen_relaxed_divide, (float x, float y), x / y)
#endif

/* Defines `name` as the function of that prefix and stem. */
#define KGEN_RELAXED_UNARY(prefix, name, kind, stem) \
    KGEN_SCALAR(float, name, (float x), prefix##stem(x)) KGEN_OVERLOAD(FLOAT, UNARY, name)
#define KGEN_RELAXED_BINARY(prefix, name, kind, stem)                \
    KGEN_SCALAR(float, name, (float x, float y), prefix##stem(x, y)) \
    KGEN_OVERLOAD(FLOAT, BINARY, name)

#endif

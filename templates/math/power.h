/* Powers and roots. */
#ifndef KGEN_MATH_POWER_H
#define KGEN_MATH_POWER_H

#include "math/base.h"
#include "math/exp.h"
#include "math/log.h"
#include "math/pair.h"

/* For x from 0 up. It gives NaN for 0^0, 1^inf and inf^0. */
static inline float kgen_pow_of_magnitude(float x, float y)
{
    KGEN_IF_FAST_RETURN(native_exp2(y * native_log2(x)));
    kgen_pair logarithm = kgen_log_as_pair(x);
    logarithm.high = kgen_log_or_special(x, logarithm.high);
    return kgen_exp_of_pair(kgen_pair_times(logarithm, y));
}

/* C's pow. The commonest exponents are defined as plain arithmetic, so a generator that knows the
 * exponent may write that out, and keep the bits of an interpreter that does not. */
static inline float kgen_pow(float x, float y)
{
    if (y == 2.0f)
        return x * x;
    if (y == 3.0f)
        return x * x * x;
    if (y == 1.0f)
        return x;
    if (y == -1.0f)
        return 1.0f / x;
    if (y == 0.5f)
        return x == -KGEN_INFINITY ? KGEN_INFINITY : sqrt(x + 0.0f);
    if (y == 0.0f || x == 1.0f || (x == -1.0f && fabs(y) == KGEN_INFINITY))
        return 1.0f;

    const float power = kgen_pow_of_magnitude(fabs(x), y);
    if (trunc(y) != y)
        return x < 0.0f && x > -KGEN_INFINITY ? KGEN_NAN : power;
    return trunc(0.5f * y) == 0.5f * y ? power : kgen_flip_sign(power, as_uint(x));
}

/* A third of the bits, negated, is x^(-1/3) to 1 part in 28. Two of Newton's steps refine that with
 * no division, and a third, with an exact residual, refines the root itself. */
static inline float kgen_cbrt(float x)
{
    const bool is_small = fabs(x) < 1.0f;
    const float scaled = fabs(x) * (is_small ? 0x1p96f : 0x1p-24f);
    const float third = 1.0f / 3.0f;
    float inverse = as_float(0x54a20000u - as_uint(scaled) / 3u);
    inverse = fma(fma(-scaled * inverse, inverse * inverse, 1.0f), third * inverse, inverse);
    inverse = fma(fma(-scaled * inverse, inverse * inverse, 1.0f), third * inverse, inverse);

    const float rough = scaled * (inverse * inverse);
    const kgen_pair square = kgen_exact_product(rough, rough);
    const float residual = fma(-square.low, rough, fma(-square.high, rough, scaled));
    const float root = fma(residual, third * (inverse * inverse), rough);
    const float unscaled = kgen_flip_sign(root * (is_small ? 0x1p-32f : 0x1p8f), as_uint(x));
    return x != 0.0f && fabs(x) < KGEN_INFINITY ? unscaled : x;
}

/* Scaled, so that no square overflows or loses bits. An infinity prevails even over a NaN. */
static inline float kgen_hypot(float x, float y)
{
    const float larger = fabs(x) > fabs(y) ? fabs(x) : fabs(y);
    const float smaller = fabs(x) > fabs(y) ? fabs(y) : fabs(x);
    const float scale = larger > 0x1p50f ? 0x1p-70f : larger < 0x1p-50f ? 0x1p100f : 1.0f;
    const float inverse_scale = as_float(2u * as_uint(1.0f) - as_uint(scale));
    const float a = larger * scale, b = smaller * scale;
    const float length = sqrt(fma(a, a, b * b)) * inverse_scale;
    return larger == KGEN_INFINITY || smaller == KGEN_INFINITY ? KGEN_INFINITY : length;
}

#endif

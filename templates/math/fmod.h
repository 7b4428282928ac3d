/* C's fmod: the exact remainder of x / y, with the sign of x. */
#ifndef KGEN_MATH_FMOD_H
#define KGEN_MATH_FMOD_H

#include "math/base.h"

/* A magnitude is its significand times 2^(exponent - 150), subnormal or not. */
static inline uint kgen_fmod_exponent(uint bits)
{
    return bits < 0x00800000u ? 1u : bits >> 23;
}

static inline uint kgen_fmod_significand(uint bits)
{
    return bits - ((kgen_fmod_exponent(bits) - 1u) << 23);
}

static inline float kgen_fmod(float x, float y)
{
    const uint x_bits = as_uint(x) & ~KGEN_SIGN_BIT;
    const uint y_bits = as_uint(y) & ~KGEN_SIGN_BIT;
    const uint divisor = kgen_fmod_significand(y_bits);
    if (x_bits >= KGEN_INFINITY_BITS || y_bits > KGEN_INFINITY_BITS || divisor == 0u)
        return KGEN_NAN;
    if (x_bits < y_bits)
        return x;

    /* Long division, by as many bits a step as fit above a significand. */
    const uint exponent = kgen_fmod_exponent(y_bits);
    const uint shift = kgen_fmod_exponent(x_bits) - exponent;
    uint rest = (kgen_fmod_significand(x_bits) << (shift % 8u)) % divisor;
    for (uint step = 0u; step < shift / 8u; step++)
        rest = (rest << 8) % divisor;

    const float unit = as_float(exponent << 23) * 0x1p-23f;
    return kgen_flip_sign((float)rest * unit, as_uint(x));
}

#endif

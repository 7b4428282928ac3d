/* The trigonometric functions of angles in half turns, that is, in units of pi. */
#ifndef KGEN_MATH_HALF_TURNS_H
#define KGEN_MATH_HALF_TURNS_H

#include "math/base.h"
#include "math/inverse_trigonometric.h"
#include "math/trigonometric.h"

/* The angle pi * x, for x from 0 up. */
static inline kgen_angle kgen_reduce_half_turns(float x)
{
    const float quadrants = 2.0f * (x - 2.0f * trunc(0.5f * x));
    const float shifted = quadrants + KGEN_ROUNDING_SHIFT;
    const kgen_pair rest = kgen_pair_times(kgen_pair_of(KGEN_HALF_PI_1, KGEN_HALF_PI_2),
                                           quadrants - (shifted - KGEN_ROUNDING_SHIFT));
    const kgen_angle angle = {as_uint(shifted), rest.high, rest.low};
    return angle;
}

/* sin(pi |x| + quadrants * pi/2). Adding 0 turns -0 into +0. */
static inline float kgen_shifted_sinpi(float x, uint quadrants)
{
    return kgen_sine_of_angle(kgen_reduce_half_turns(fabs(x)), quadrants) + 0.0f;
}

static inline float kgen_sinpi(float x)
{
    return kgen_flip_sign(kgen_shifted_sinpi(x, 0u), as_uint(x));
}

static inline float kgen_cospi(float x)
{
    return kgen_shifted_sinpi(x, 1u);
}

/* Zeros and poles are positive in the first half turn, and negative in the second. */
static inline float kgen_tanpi(float x)
{
    const kgen_angle angle = kgen_reduce_half_turns(fabs(x));
    const float special =
        kgen_flip_sign(angle.quadrant & 1u ? KGEN_INFINITY : 0.0f, angle.quadrant << 30);
    return kgen_flip_sign(angle.high == 0.0f ? special : kgen_tangent_of_angle(angle), as_uint(x));
}

static inline float kgen_asinpi(float x)
{
    return kgen_asin(x) / (2.0f * KGEN_HALF_PI_1);
}

static inline float kgen_acospi(float x)
{
    return kgen_acos(x) / (2.0f * KGEN_HALF_PI_1);
}

static inline float kgen_atanpi(float x)
{
    return kgen_atan(x) / (2.0f * KGEN_HALF_PI_1);
}

static inline float kgen_atan2pi(float y, float x)
{
    return kgen_atan2(y, x) / (2.0f * KGEN_HALF_PI_1);
}

#endif

/* Sine, cosine and tangent. Only a huge angle takes a branch. A kernel with several rows to a
 * work-item can test them together with kgen_is_near_angle, and then call the _near functions. */
#ifndef KGEN_MATH_TRIGONOMETRIC_H
#define KGEN_MATH_TRIGONOMETRIC_H

#include "math/base.h"
#include "math/reciprocal.h"

#define KGEN_NEAR_ANGLE 0x1p17f
#define KGEN_TWO_OVER_PI 0x1.45f306p-1f

/* quadrant * pi/2 + high + low, with |high| under 0.797. Only a quadrant's last two bits count. */
typedef struct {
    uint quadrant;
    float high, low;
} kgen_angle;

/* Cody and Waite's reduction, for |x| under 2^17. The first product cancels exactly; `low` recovers
 * what the second loses. */
static inline kgen_angle kgen_reduce_near(float x)
{
    const float shifted = fma(x, KGEN_TWO_OVER_PI, KGEN_ROUNDING_SHIFT);
    const float k = shifted - KGEN_ROUNDING_SHIFT;
    const float rough = fma(k, -KGEN_HALF_PI_1, x);
    const float high = rough - k * KGEN_HALF_PI_2;
    const float low = fma(k, -KGEN_HALF_PI_3, fma(k, -KGEN_HALF_PI_2, rough - high));
    const kgen_angle angle = {as_uint(shifted), high, low};
    return angle;
}

/* The 64 bits that start `offset` bits into `first`, which `second` follows. */
static inline ulong kgen_bit_window(ulong first, ulong second, uint offset)
{
    return first << offset | second >> 1 >> (63u - offset);
}

/* x * 2/pi modulo 4, with 62 bits after the point, for x from 2^17 up. Of the bits of
 * 2/pi, earlier ones would add only whole turns. They are selected, so that a GPU needs no table.
 */
static inline ulong kgen_quadrants(float x)
{
    const ulong word0 = 0x00a2f9836e4e4415ul, word1 = 0x29fc2757d1f534ddul;
    const ulong word2 = 0xc0db6295993c4390ul, word3 = 0x41fe5163abdebbc5ul;
    const uint start = (as_uint(x) >> 23) - (127u + 17u);
    const ulong first = start < 64u ? word0 : word1;
    const ulong second = start < 64u ? word1 : word2;
    const ulong third = start < 64u ? word2 : word3;
    const ulong significand = (as_uint(x) & 0x007fffffu) | 0x00800000u;
    return significand * kgen_bit_window(first, second, start % 64u) +
           (significand * (kgen_bit_window(second, third, start % 64u) >> 32) >> 32);
}

/* Payne and Hanek's reduction. The signed fraction is cut into pieces that floats hold exactly.
 * x - x makes the NaN that is due for an infinity. */
static inline kgen_angle kgen_reduce_far(float x)
{
    const ulong quadrants = kgen_quadrants(x);
    const float top = (float)as_int((uint)(quadrants >> 30) & 0xffffff00u) * 0x1p-32f;
    const float middle = (float)((uint)(quadrants >> 14) & 0x00ffffffu) * 0x1p-48f;
    const float bottom = (float)((uint)quadrants & 0x00003fffu) * 0x1p-62f;
    const float fraction = top + middle;
    const float fraction_low = top - fraction + middle + bottom;

    const float product = fraction * KGEN_HALF_PI_1;
    float rest = fma(fraction, KGEN_HALF_PI_1, -product);
    rest = fma(fraction, KGEN_HALF_PI_2, rest);
    rest = fma(fraction_low, KGEN_HALF_PI_1, rest);
    const float high = product + rest + (x - x);
    const kgen_angle angle = {(uint)((quadrants + (1ul << 61)) >> 62), high, product - high + rest};
    return angle;
}

/* Holds for a NaN, which the near reduction passes on. */
static inline bool kgen_is_near_angle(float x)
{
    KGEN_IF_FAST_RETURN(true);
    return !(fabs(x) >= KGEN_NEAR_ANGLE);
}

/* sin(x) / x - 1, given x^2. The last addend turns -0 into +0, so that sin(-0) is -0. */
static inline float kgen_sine_series(float square)
{
    float series = fma(0x1.7b3996p-19f, square, -0x1.a05664p-13f);
    series = fma(series, square, 0x1.111172p-7f);
    series = fma(series, square, -0x1.555556p-3f);
    return fma(series, square, 0.0f);
}

/* Neighbouring threads differ in their quadrants, so both polynomials cost less than a branch. */
static inline float kgen_sine_in_quadrant(uint quadrant, float sine, float square)
{
    float cosine = fma(0x1.99d9a8p-16f, square, -0x1.6c0c0ap-10f);
    cosine = fma(cosine, square, 0x1.55554ap-5f);
    cosine = fma(cosine, square, -0x1p-1f);
    cosine = fma(cosine, square, 1.0f);
    return kgen_flip_sign(quadrant & 1u ? cosine : sine, quadrant << 30);
}

/* sin(x + quadrants * pi/2), for a near angle. The reduction keeps no low part, which leaves no
 * slack: only a sweep of every input shows the bound. The negations keep a zero's sign. */
static inline float kgen_shifted_sine(float x, float quadrants)
{
    const float shift = KGEN_ROUNDING_SHIFT + quadrants;
    const float shifted = fma(x, KGEN_TWO_OVER_PI, shift);
    const float k = shifted - shift;
    const float rough = fma(k, -KGEN_HALF_PI_1, x);
    const float angle =
        kgen_negate(fma(k, KGEN_HALF_PI_3, fma(k, KGEN_HALF_PI_2, kgen_negate(rough))));
    const float square = angle * angle;
    return kgen_sine_in_quadrant(as_uint(shifted), fma(kgen_sine_series(square), angle, angle),
                                 square);
}

/* sin(angle + quadrants * pi/2) */
static inline float kgen_sine_of_angle(kgen_angle angle, uint quadrants)
{
    const float square = angle.high * angle.high;
    const float sine = fma(kgen_sine_series(square), angle.high, angle.low) + angle.high;
    return kgen_sine_in_quadrant(angle.quadrant + quadrants, sine, square);
}

/* sin(|x| + quadrants * pi/2), for an angle that is not near. */
static inline float kgen_shifted_sine_far(float x, uint quadrants)
{
    return kgen_sine_of_angle(kgen_reduce_far(fabs(x)), quadrants);
}

static inline float kgen_sin_near(float x)
{
    KGEN_IF_FAST_RETURN(native_sin(x));
    return kgen_shifted_sine(x, 0.0f);
}

static inline float kgen_cos_near(float x)
{
    KGEN_IF_FAST_RETURN(native_cos(x));
    return kgen_shifted_sine(x, 1.0f);
}

static inline float kgen_sin(float x)
{
    if (KGEN_RARELY(!kgen_is_near_angle(x)))
        return kgen_flip_sign(kgen_shifted_sine_far(x, 0u), as_uint(x));
    return kgen_sin_near(x);
}

static inline float kgen_cos(float x)
{
    if (KGEN_RARELY(!kgen_is_near_angle(x)))
        return kgen_shifted_sine_far(x, 1u);
    return kgen_cos_near(x);
}

static inline float kgen_tangent_of_angle(kgen_angle angle)
{
    const float square = angle.high * angle.high;

    float series = fma(0x1.2b4f42p-8f, square, -0x1.3526c2p-12f);
    series = fma(series, square, 0x1.6ceb96p-7f);
    series = fma(series, square, 0x1.5ace8ep-6f);
    series = fma(series, square, 0x1.bb09ep-5f);
    series = fma(series, square, 0x1.110c8ep-3f);
    series = fma(series, square, 0x1.555564p-2f);
    const float rest = fma(series, square * angle.high, fma(angle.low, square, angle.low));
    const float tangent = angle.high + rest;
    const float cotangent = kgen_reciprocal(tangent, angle.high - tangent + rest);
    return angle.quadrant & 1u ? -cotangent : tangent;
}

static inline float kgen_tan(float x)
{
    KGEN_IF_FAST_RETURN(native_sin(x) * native_recip(native_cos(x)));
    const kgen_angle angle =
        KGEN_RARELY(!kgen_is_near_angle(x)) ? kgen_reduce_far(fabs(x)) : kgen_reduce_near(fabs(x));
    return kgen_flip_sign(kgen_tangent_of_angle(angle), as_uint(x));
}

#endif

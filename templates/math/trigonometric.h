/* Sine, cosine and tangent, within 1 ULP of the correctly rounded result. coefficients.py derives
 * the constants. Users keep results: no change here may alter a bit of one. */
#ifndef KGEN_MATH_TRIGONOMETRIC_H
#define KGEN_MATH_TRIGONOMETRIC_H

#include "math/base.h"
#include "math/reciprocal.h"

#define KGEN_HALF_PI_1 0x1.921fb6p0f
#define KGEN_HALF_PI_2 (-0x1.777a5cp-25f)
#define KGEN_HALF_PI_3 (-0x1.ee59dap-50f)

/* quadrant * pi/2 + high + low, with |high| under 0.797. Only the quadrant's last two bits count.
 */
typedef struct {
    uint quadrant;
    float high, low;
} kgen_angle;

/* Cody and Waite's reduction, for x in 0..2^18. The first product cancels exactly; `low` recovers
 * what the second loses. */
static inline kgen_angle kgen_reduce_near(float x)
{
    const float shifted = fma(x, 0x1.45f306p-1f, KGEN_ROUNDING_SHIFT);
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

/* x * 2/pi modulo 4, with 62 bits after the point, for a finite x from 2^18 up. Of the bits of
 * 2/pi, earlier ones would add only whole turns. They are selected, so that a GPU needs no table.
 */
static inline ulong kgen_quadrants(float x)
{
    const ulong word0 = 0x0145f306dc9c882aul, word1 = 0x53f84eafa3ea69bbul;
    const ulong word2 = 0x81b6c52b32788720ul, word3 = 0x83fca2c757bd778aul;
    const uint start = (as_uint(x) >> 23) - (127u + 18u);
    const ulong first = start < 64u ? word0 : word1;
    const ulong second = start < 64u ? word1 : word2;
    const ulong third = start < 64u ? word2 : word3;
    const ulong significand = (as_uint(x) & 0x007fffffu) | 0x00800000u;
    return significand * kgen_bit_window(first, second, start % 64u) +
           (significand * (kgen_bit_window(second, third, start % 64u) >> 32) >> 32);
}

/* Payne and Hanek's reduction. The signed fraction is cut into pieces that floats hold exactly. */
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
    const float high = product + rest;
    const kgen_angle angle = {(uint)((quadrants + (1ul << 61)) >> 62), high, product - high + rest};
    return angle;
}

/* Reduces |x|. The near reduction turns an infinity into the NaN that is due. */
static inline kgen_angle kgen_reduce(float x)
{
    const float magnitude = fabs(x);
    if (magnitude >= 0x1p18f && as_uint(magnitude) < KGEN_INFINITY_BITS)
        return kgen_reduce_far(magnitude);
    return kgen_reduce_near(magnitude);
}

/* Neighbouring threads differ in their quadrants, so both polynomials cost less than a branch. */
static inline float kgen_sine_of_angle(kgen_angle angle)
{
    const float square = angle.high * angle.high;

    float sine = fma(-0x1.9916c6p-13f, square, 0x1.1106bcp-7f);
    sine = fma(sine, square, -0x1.555544p-3f);
    sine = fma(sine, square * angle.high, angle.low) + angle.high;

    float cosine = fma(0x1.99d9a8p-16f, square, -0x1.6c0c0ap-10f);
    cosine = fma(cosine, square, 0x1.55554ap-5f);
    cosine = fma(cosine, square, -0x1p-1f);
    cosine = fma(cosine, square, 1.0f);

    return kgen_flip_sign(angle.quadrant & 1u ? cosine : sine, angle.quadrant << 30);
}

static inline float kgen_sin(float x)
{
    return kgen_flip_sign(kgen_sine_of_angle(kgen_reduce(x)), as_uint(x));
}

static inline float kgen_cos(float x)
{
    kgen_angle angle = kgen_reduce(x);
    angle.quadrant++;
    return kgen_sine_of_angle(angle);
}

static inline float kgen_tan(float x)
{
    const kgen_angle angle = kgen_reduce(x);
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

    return kgen_flip_sign(angle.quadrant & 1u ? -cotangent : tangent, as_uint(x));
}

#endif

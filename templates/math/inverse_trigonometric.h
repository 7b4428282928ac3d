/* Arcsine, arccosine and arctangent. */
#ifndef KGEN_MATH_INVERSE_TRIGONOMETRIC_H
#define KGEN_MATH_INVERSE_TRIGONOMETRIC_H

#include "math/base.h"
#include "math/pair.h"

/* quadrants * pi/2 + head + tail, with one rounding of full size. */
static inline float kgen_add_quadrants(float quadrants, float head, float tail)
{
    const kgen_pair offset =
        kgen_pair_times(kgen_pair_of(KGEN_HALF_PI_1, KGEN_HALF_PI_2), quadrants);
    const kgen_pair sum = kgen_ordered_sum(offset.high, head);
    return sum.high + (sum.low + offset.low + tail);
}

/* quadrants * pi/2 + factor * asin(x), for |x| up to 1/2 and a factor that is a power of two. */
static inline float kgen_asin_series(float quadrants, float factor, float x, float square)
{
    float series = fma(0x1.34bfb4p-5f, square, 0x1.d52b1cp-7f);
    series = fma(series, square, 0x1.04d2acp-5f);
    series = fma(series, square, 0x1.6ca756p-5f);
    series = fma(series, square, 0x1.3338acp-4f);
    series = fma(series, square, 0x1.55554cp-3f);
    return kgen_add_quadrants(quadrants, factor * x, factor * x * (series * square));
}

/* Above 1/2, acos(x) = 2 asin(sqrt((1 - x) / 2)). */
static inline float kgen_asin(float x)
{
    const bool is_small = fabs(x) <= 0.5f;
    const float square = is_small ? x * x : fma(fabs(x), -0.5f, 0.5f);
    const float sine = is_small ? fabs(x) : sqrt(square);
    const float angle =
        kgen_asin_series(is_small ? 0.0f : 1.0f, is_small ? 1.0f : -2.0f, sine, square);
    return kgen_flip_sign(angle, as_uint(x));
}

static inline float kgen_acos(float x)
{
    const bool is_small = fabs(x) <= 0.5f;
    const float square = is_small ? x * x : fma(fabs(x), -0.5f, 0.5f);
    const float sine = is_small ? fabs(x) : sqrt(square);
    const float quadrants = is_small ? 1.0f : x < 0.0f ? 2.0f : 0.0f;
    return kgen_asin_series(quadrants, kgen_flip_sign(is_small ? -1.0f : 2.0f, as_uint(x)), sine,
                            square);
}

/* quadrants * pi/2 + direction * atan(smaller / larger), for `larger` in 2^-50..2^100. Past a ratio
 * of 1/2 the angle is measured from the diagonal. */
static inline float kgen_atan_of_ratio(float quadrants, float direction, float smaller,
                                       float larger)
{
    const bool is_steep = smaller + smaller > larger;
    const kgen_pair ratio =
        kgen_pair_divide(kgen_pair_of(direction * (is_steep ? smaller - larger : smaller), 0.0f),
                         kgen_ordered_sum(larger, is_steep ? smaller : 0.0f));
    const float square = ratio.high * ratio.high;

    float series = fma(0x1.3fe85ep-5f, square, -0x1.48124ap-4f);
    series = fma(series, square, 0x1.c07344p-4f);
    series = fma(series, square, -0x1.245036p-3f);
    series = fma(series, square, 0x1.999744p-3f);
    series = fma(series, square, -0x1.555552p-2f);
    const float tail = fma(series * square, ratio.high, fma(-square, ratio.low, ratio.low));
    return kgen_add_quadrants(is_steep ? fma(0.5f, direction, quadrants) : quadrants, ratio.high,
                              tail);
}

static inline float kgen_atan(float x)
{
    const float magnitude = kgen_clamp(fabs(x), 0.0f, 0x1p30f);
    const bool is_large = magnitude > 1.0f;
    const float angle =
        kgen_atan_of_ratio(is_large ? 1.0f : 0.0f, is_large ? -1.0f : 1.0f,
                           is_large ? 1.0f : magnitude, is_large ? magnitude : 1.0f);
    return kgen_flip_sign(angle, as_uint(x));
}

static inline float kgen_atan2(float y, float x)
{
    const bool is_upright = fabs(y) > fabs(x);
    float larger = is_upright ? fabs(y) : fabs(x);
    float smaller = is_upright ? fabs(x) : fabs(y);
    if (larger == 0.0f || larger == KGEN_INFINITY) {
        smaller = smaller == KGEN_INFINITY ? 1.0f : 0.0f * smaller;
        larger = 1.0f;
    }
    const float scale = larger < 0x1p-32f ? 0x1p100f : larger < 0x1p32f ? 0x1p36f : 0x1p-29f;
    const float quadrants = is_upright ? 1.0f : as_int(x) < 0 ? 2.0f : 0.0f;
    const float direction = kgen_flip_sign(is_upright ? -1.0f : 1.0f, as_uint(x));
    const float angle = kgen_atan_of_ratio(quadrants, direction, smaller * scale, larger * scale);
    return kgen_flip_sign(fabs(angle), as_uint(y));
}

#endif

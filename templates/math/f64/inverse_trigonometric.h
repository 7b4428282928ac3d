/* Arcsine, arccosine and arctangent in f64, in radians and in half turns. */
#ifndef KGEN_MATH_F64_INVERSE_TRIGONOMETRIC_H
#define KGEN_MATH_F64_INVERSE_TRIGONOMETRIC_H

#include "math/f64/trigonometric.h"

#ifdef KGEN_MATH_F64
/* The angle of the point (x, |y|), whose larger coordinate lies in 2^-500..2^1000. Past a ratio of
 * 1/2 the angle is measured from the diagonal. */
static inline kgen_wide kgen_angle_of_point(kgen_wide y, kgen_wide x)
{
    const double x_sign = kgen_times_sign(1.0, x.high);
    const kgen_wide across = kgen_wide_scale(x, x_sign);
    const kgen_wide up = kgen_wide_scale(y, kgen_times_sign(1.0, y.high));
    const bool is_upright = up.high > across.high;
    const kgen_wide larger = is_upright ? up : across, smaller = is_upright ? across : up;
    const double steepness = 2.0 * smaller.high > larger.high ? 1.0 : 0.0;
    const kgen_wide ratio =
        kgen_wide_divide(kgen_wide_add(smaller, kgen_wide_scale(larger, -steepness)),
                         kgen_wide_add(larger, kgen_wide_scale(smaller, steepness)));
    const double square = ratio.high * ratio.high;

    double series = fma(0x1.f5c3523066ab1p-8, square, -0x1.633de283fb774p-6);
    series = fma(series, square, 0x1.166a8732cc739p-5);
    series = fma(series, square, -0x1.56b2f82e012ddp-5);
    series = fma(series, square, 0x1.837a52499d8b8p-5);
    series = fma(series, square, -0x1.aecb542412942p-5);
    series = fma(series, square, 0x1.e1d8a9bad86p-5);
    series = fma(series, square, -0x1.1110befb7253cp-4);
    series = fma(series, square, 0x1.3b13ad5571f07p-4);
    series = fma(series, square, -0x1.745d172701e87p-4);
    series = fma(series, square, 0x1.c71c71c68a0c5p-4);
    series = fma(series, square, -0x1.2492492491932p-3);
    series = fma(series, square, 0x1.999999999998ep-3);
    series = fma(series, square, -0x1.5555555555555p-2);
    const double tail = fma(series * square, ratio.high, fma(-square, ratio.low, ratio.low));
    const double direction = is_upright ? -x_sign : x_sign;
    const double quadrants = fma(0.5 * steepness, direction, is_upright ? 1.0 : 1.0 - x_sign);
    return kgen_wide_add(kgen_wide_times(KGEN_WIDE_HALF_PI, quadrants),
                         kgen_wide_scale(kgen_wide_of(ratio.high, tail), direction));
}

/* sqrt(1 - x^2) */
static inline kgen_wide kgen_other_side(double x)
{
    return kgen_wide_sqrt(kgen_wide_plus(kgen_wide_product(x, -x), 1.0));
}

static inline kgen_wide kgen_asin_of_magnitude(double x)
{
    return kgen_angle_of_point(kgen_wide_of(x, 0.0), kgen_other_side(x));
}

static inline kgen_wide kgen_acos_as_wide(double x)
{
    return kgen_angle_of_point(kgen_other_side(x), kgen_wide_of(x, 0.0));
}

static inline kgen_wide kgen_atan2_of_magnitude(double y, double x)
{
    if (fabs(x) == KGEN_INFINITY_F64 || fabs(y) == KGEN_INFINITY_F64) {
        x = fabs(x) == KGEN_INFINITY_F64 ? kgen_times_sign(1.0, x) : 0.0 * x;
        y = fabs(y) == KGEN_INFINITY_F64 ? 1.0 : 0.0 * y;
    }
    if (x == 0.0 && y == 0.0)
        x = kgen_times_sign(1.0, x);
    const double size = fabs(x) + fabs(y);
    const double scale = size < 0x1p-300 ? 0x1p700 : size < 0x1p300 ? 0x1p200 : 0x1p-100;
    return kgen_angle_of_point(kgen_wide_of(y * scale, 0.0), kgen_wide_of(x * scale, 0.0));
}

static inline double kgen_in_half_turns(kgen_wide angle)
{
    return kgen_wide_round(kgen_wide_multiply(angle, kgen_wide_scale(KGEN_WIDE_TWO_OVER_PI, 0.5)));
}

static inline double kgen_asin_f64(double x)
{
    return kgen_times_sign(kgen_asin_of_magnitude(x).high, x);
}

static inline double kgen_asinpi_f64(double x)
{
    return kgen_times_sign(kgen_in_half_turns(kgen_asin_of_magnitude(x)), x);
}

static inline double kgen_acos_f64(double x)
{
    return kgen_acos_as_wide(x).high;
}

static inline double kgen_acospi_f64(double x)
{
    return kgen_in_half_turns(kgen_acos_as_wide(x));
}

static inline double kgen_atan2_f64(double y, double x)
{
    return kgen_times_sign(kgen_atan2_of_magnitude(y, x).high, y);
}

static inline double kgen_atan2pi_f64(double y, double x)
{
    return kgen_times_sign(kgen_in_half_turns(kgen_atan2_of_magnitude(y, x)), y);
}

static inline double kgen_atan_f64(double x)
{
    return kgen_atan2_f64(x, 1.0);
}

static inline double kgen_atanpi_f64(double x)
{
    return kgen_atan2pi_f64(x, 1.0);
}
#endif

#endif

/* Powers, roots and remainders in f64. */
#ifndef KGEN_MATH_F64_POWER_H
#define KGEN_MATH_F64_POWER_H

#include "math/f64/exp.h"
#include "math/f64/log.h"

#ifdef KGEN_MATH_F64
/* For x from 0 up. It gives NaN for 0^0, 1^inf and inf^0. */
static inline double kgen_pow_of_magnitude_f64(double x, kgen_wide y)
{
    kgen_wide logarithm = kgen_log_as_wide(x);
    logarithm.high = kgen_log_or_special_f64(x, logarithm.high);
    const kgen_wide product = kgen_wide_times(logarithm, y.high);
    return kgen_wide_exp(kgen_wide_of(product.high, fma(logarithm.high, y.low, product.low)));
}

/* C's pow. A constant exponent among the first few leaves one correctly rounded operation. */
static inline double kgen_pow_f64(double x, double y)
{
    if (y == 2.0)
        return x * x;
    if (y == 1.0)
        return x;
    if (y == -1.0)
        return 1.0 / x;
    if (y == 0.5)
        return x == -KGEN_INFINITY_F64 ? KGEN_INFINITY_F64 : sqrt(x + 0.0);
    if (y == 0.0 || x == 1.0 || (x == -1.0 && fabs(y) == KGEN_INFINITY_F64))
        return 1.0;

    const double power = kgen_pow_of_magnitude_f64(fabs(x), kgen_wide_of(y, 0.0));
    if (trunc(y) != y)
        return x < 0.0 && x > -KGEN_INFINITY_F64 ? KGEN_NAN_F64 : power;
    return trunc(0.5 * y) == 0.5 * y ? power : kgen_times_sign(power, x);
}

static inline double kgen_pown_f64(double x, int n)
{
    return kgen_pow_f64(x, (double)n);
}

static inline double kgen_rootn_f64(double x, int n)
{
    if (n == 0 || (x < 0.0 && n % 2 == 0))
        return KGEN_NAN_F64;
    const kgen_wide inverse =
        kgen_wide_divide(kgen_wide_of(1.0, 0.0), kgen_wide_of((double)n, 0.0));
    const double root = kgen_pow_of_magnitude_f64(fabs(x), inverse);
    return n % 2 == 0 ? root : kgen_times_sign(root, x);
}

static inline double kgen_cbrt_f64(double x)
{
    return kgen_rootn_f64(x, 3);
}

/* Scaled, so that no square overflows or loses bits. An infinity prevails even over a NaN. */
static inline double kgen_hypot_f64(double x, double y)
{
    if (fabs(x) == KGEN_INFINITY_F64 || fabs(y) == KGEN_INFINITY_F64)
        return KGEN_INFINITY_F64;
    const double larger = fabs(x) > fabs(y) ? x : y, smaller = fabs(x) > fabs(y) ? y : x;
    const int k = fabs(larger) > 0x1p400 ? 600 : fabs(larger) < 0x1p-400 ? -600 : 0;
    const double a = larger * kgen_power_of_two_f64(-k), b = smaller * kgen_power_of_two_f64(-k);
    return sqrt(fma(a, a, b * b)) * kgen_power_of_two_f64(k);
}

/* The exponent field of a magnitude, which is 1 for a subnormal too. */
static inline uint kgen_exponent_field_f64(ulong bits)
{
    return bits >> 52 ? (uint)(bits >> 52) : 1u;
}

/* C's fmod, by long division: as many bits a step as fit above a significand. */
static inline double kgen_fmod_f64(double x, double y)
{
    if (!(fabs(x) < KGEN_INFINITY_F64 && fabs(y) > 0.0))
        return KGEN_NAN_F64;
    if (fabs(x) < fabs(y))
        return x;
    const ulong x_bits = as_ulong(fabs(x)), y_bits = as_ulong(fabs(y));
    const ulong least = kgen_exponent_field_f64(y_bits);
    ulong exponent = kgen_exponent_field_f64(x_bits);
    const ulong divisor = y_bits - ((least - 1u) << 52);
    ulong rest = x_bits - ((exponent - 1u) << 52);
    do {
        const ulong shift = exponent - least < 11u ? exponent - least : 11u;
        rest = (rest << shift) % divisor;
        exponent -= shift;
    } while (exponent > least);
    return kgen_times_sign((double)rest * (as_double(least << 52) * 0x1p-52), x);
}
#endif

#endif

/* The hyperbolic functions and their inverses in f64. */
#ifndef KGEN_MATH_F64_HYPERBOLIC_H
#define KGEN_MATH_F64_HYPERBOLIC_H

#include "math/f64/exp.h"
#include "math/f64/log.h"

#ifdef KGEN_MATH_F64
/* (e^|x| + direction * e^-|x|) / 2 */
static inline kgen_exponential_f64 kgen_mean_of_exponentials_f64(double x, double direction)
{
    const kgen_exponential_f64 rising =
        kgen_exp_parts_f64(kgen_clamp_f64(fabs(x), 0.0, 711.0), 0.0);
    const double scale = kgen_power_of_two_f64(rising.exponent < 64 ? -2 * rising.exponent : -128);
    const kgen_wide falling =
        kgen_wide_divide(kgen_wide_of(direction * scale, 0.0), rising.significand);
    const kgen_exponential_f64 mean = {kgen_wide_add(rising.significand, falling),
                                       rising.exponent - 1};
    return mean;
}

static inline double kgen_cosh_f64(double x)
{
    const kgen_exponential_f64 mean = kgen_mean_of_exponentials_f64(x, 1.0);
    return kgen_scale_f64(mean.significand.high, mean.exponent);
}

static inline double kgen_sinh_f64(double x)
{
    const kgen_exponential_f64 mean = kgen_mean_of_exponentials_f64(x, -1.0);
    const double magnitude = kgen_scale_f64(mean.significand.high, mean.exponent);
    return fabs(x) < 0x1p-27 ? x : kgen_times_sign(magnitude, x);
}

/* (e^2x - 1) / (e^2x + 1). From 20 up it rounds to 1. */
static inline double kgen_tanh_f64(double x)
{
    const kgen_exponential_f64 parts =
        kgen_exp_parts_f64(kgen_clamp_f64(2.0 * fabs(x), 0.0, 40.0), 0.0);
    const double one = kgen_power_of_two_f64(-parts.exponent);
    const kgen_wide quotient = kgen_wide_divide(kgen_wide_plus(parts.significand, -one),
                                                kgen_wide_plus(parts.significand, one));
    return fabs(x) < 0x1p-27 ? x : kgen_times_sign(quotient.high, x);
}

/* log(x + sqrt(x^2 + addend)). From 2^30 up, that is log(x) + log(2). */
static inline double kgen_log_with_root_f64(double x, double addend)
{
    const kgen_wide root = kgen_wide_sqrt(kgen_wide_plus(kgen_wide_product(x, x), addend));
    const bool is_large = x > 0x1p30;
    const kgen_wide logarithm =
        kgen_wide_add(kgen_wide_log(is_large ? kgen_wide_of(x, 0.0) : kgen_wide_plus(root, x)),
                      kgen_wide_scale(KGEN_WIDE_LOG_TWO, is_large ? 1.0 : 0.0));
    return kgen_log_or_special_f64(x, logarithm.high);
}

static inline double kgen_asinh_f64(double x)
{
    return fabs(x) < 0x1p-27 ? x : kgen_times_sign(kgen_log_with_root_f64(fabs(x), 1.0), x);
}

static inline double kgen_acosh_f64(double x)
{
    return x >= 1.0 ? kgen_log_with_root_f64(x, -1.0) : KGEN_NAN_F64;
}

/* log((1 + x) / (1 - x)) / 2 */
static inline double kgen_atanh_f64(double x)
{
    const kgen_wide ratio =
        kgen_wide_divide(kgen_wide_ordered_sum(1.0, fabs(x)), kgen_wide_ordered_sum(1.0, -fabs(x)));
    const double outside = fabs(x) == 1.0 ? KGEN_INFINITY_F64 : KGEN_NAN_F64;
    const double magnitude = fabs(x) < 1.0 ? 0.5 * kgen_wide_log(ratio).high : outside;
    return fabs(x) < 0x1p-27 ? x : kgen_times_sign(magnitude, x);
}
#endif

#endif

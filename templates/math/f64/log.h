/* Logarithms in f64. */
#ifndef KGEN_MATH_F64_LOG_H
#define KGEN_MATH_F64_LOG_H

#include "math/f64/exp.h"
#include "math/f64/pair.h"

#ifdef KGEN_MATH_F64
/* The logarithm of a positive, finite x = 2^k * (1 + f), to 64 bits: log(1 + f) = u + u^3/12 + ...,
 * where u is f / (1 + f/2). */
static inline kgen_wide kgen_log_as_wide(double x)
{
    const bool is_subnormal = x < 0x1p-1022;
    const ulong bits = as_ulong(is_subnormal ? x * 0x1p52 : x);
    const ulong exponent_field = (bits - as_ulong(0.70710678118654752)) & 0xfff0000000000000ul;
    const double k = (double)(((int)(exponent_field >> 32) >> 20) - (is_subnormal ? 52 : 0));
    const double f = as_double(bits - exponent_field) - 1.0;

    const double inverse = 1.0 / fma(f, 0.5, 1.0), u = f * inverse;
    const double u_low = fma(-0.5 * u, f, f - u) * inverse;
    const kgen_wide exact_square = kgen_wide_product(u, u);
    const kgen_wide cube = kgen_wide_times(exact_square, u);
    const double square = exact_square.high;

    double series = fma(0x1.e032e4d8436a1p-23, square, 0x1.df7c5bc7c7563p-21);
    series = fma(series, square, 0x1.1118c9ee5b8a4p-18);
    series = fma(series, square, 0x1.3b1395c88122p-16);
    series = fma(series, square, 0x1.745d177aad02ap-14);
    series = fma(series, square, 0x1.c71c71c6ea871p-12);
    series = fma(series, square, 0x1.2492492492522p-9);
    series = fma(series, square, 0x1.999999999999ap-7);
    const kgen_wide twelfth = {0x1.5555555555555p-4, 0x1.5555555555555p-58};
    const double high = fma(cube.high, twelfth.high, u);
    double low = fma(cube.low, twelfth.high, fma(cube.high, twelfth.high, u - high));
    low = fma(u_low, fma(square, fma(square, 0.0625, 0.25), 1.0), low);
    low = fma(cube.high, fma(series, square, twelfth.low), low);

    /* The first part has 42 bits, so its product with k is exact. */
    const kgen_wide log_two = {0x1.62e42fefa38p-1, 0x1.ef35793c7673p-45};
    const kgen_wide sum = kgen_wide_ordered_sum(k * log_two.high, high);
    return kgen_wide_ordered_sum(sum.high, fma(k, log_two.low, sum.low + low));
}

static inline kgen_wide kgen_wide_log(kgen_wide x)
{
    const double excess = x.low / x.high;
    return kgen_wide_add(kgen_log_as_wide(x.high), kgen_wide_of(excess, -0.5 * excess * excess));
}

/* The logarithm given, if x is positive and finite. */
static inline double kgen_log_or_special_f64(double x, double logarithm)
{
    const double special = x == 0.0 ? -KGEN_INFINITY_F64 : x < 0.0 ? KGEN_NAN_F64 : x;
    return x > 0.0 && x < KGEN_INFINITY_F64 ? logarithm : special;
}

static inline double kgen_log_f64(double x)
{
    return kgen_log_or_special_f64(x, kgen_log_as_wide(x).high);
}

static inline double kgen_log_in_base_f64(double x, kgen_wide factor)
{
    return kgen_log_or_special_f64(
        x, kgen_wide_round(kgen_wide_multiply(kgen_log_as_wide(x), factor)));
}

static inline double kgen_log2_f64(double x)
{
    return kgen_log_in_base_f64(x, KGEN_WIDE_LOG2_E);
}

static inline double kgen_log10_f64(double x)
{
    return kgen_log_in_base_f64(x, kgen_wide_of(0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57));
}

static inline double kgen_log1p_f64(double x)
{
    const kgen_wide sum = kgen_wide_sum(1.0, x);
    return fabs(x) < 0x1p-54 ? x : kgen_log_or_special_f64(sum.high, kgen_wide_log(sum).high);
}
#endif

#endif

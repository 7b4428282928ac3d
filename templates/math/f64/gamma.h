/* The gamma function and its logarithm in f64. The formulas are those of the DLMF, chapter 5. */
#ifndef KGEN_MATH_F64_GAMMA_H
#define KGEN_MATH_F64_GAMMA_H

#include "math/f64/exp.h"
#include "math/f64/log.h"
#include "math/f64/trigonometric.h"

#ifdef KGEN_MATH_F64
/* For x from 2^-60 up, while the result is finite. Below 12, gamma(x + 1) = x gamma(x) moves it up
 * to where seven terms of Stirling's series give 58 bits. */
static inline kgen_wide kgen_wide_lgamma(kgen_wide x)
{
    kgen_wide product = {1.0, 0.0};
    for (; x.high < 12.0; x = kgen_wide_plus(x, 1.0))
        product = kgen_wide_multiply(product, x);

    const double inverse = 1.0 / x.high, square = inverse * inverse;
    double series = fma(1.0 / 156.0, square, -691.0 / 360360.0);
    series = fma(series, square, 1.0 / 1188.0);
    series = fma(series, square, -1.0 / 1680.0);
    series = fma(series, square, 1.0 / 1260.0);
    series = fma(series, square, -1.0 / 360.0);
    series = fma(series, square, 1.0 / 12.0);

    /* (x - 1/2) (log(x) - 1) + (log(2 pi) - 1) / 2 + the series */
    const kgen_wide head =
        kgen_wide_multiply(kgen_wide_plus(x, -0.5), kgen_wide_plus(kgen_wide_log(x), -1.0));
    const kgen_wide constant_term = {0x1.acfe390c97d69p-2, 0x1.3494bc9001442p-56};
    const kgen_wide tail = kgen_wide_plus(constant_term, series * inverse);
    return kgen_wide_add(head, kgen_wide_subtract(tail, kgen_wide_log(product)));
}

/* log|gamma(x)| away from the poles. Below 0, gamma(x) = pi / (sin(pi x) gamma(1 - x)). */
static inline kgen_wide kgen_lgamma_as_wide(double x)
{
    const kgen_wide logarithm = kgen_wide_lgamma(kgen_wide_sum(fabs(x), x < 0.0 ? 1.0 : 0.0));
    if (x > 0.0)
        return logarithm;
    const kgen_wide sine = kgen_shifted_sine_f64(kgen_reduce_half_turns_f64(fabs(x - rint(x))), 0u);
    const kgen_wide log_pi = {0x1.250d048e7a1bdp0, 0x1.7abf2ad8d5088p-57};
    return kgen_wide_subtract(log_pi, kgen_wide_add(logarithm, kgen_wide_log(sine)));
}

/* C's tgamma. */
static inline double kgen_gamma_f64(double x)
{
    if (fabs(x) < 0x1p-60)
        return 1.0 / x;
    if (x < 0.0 && floor(x) == x)
        return KGEN_NAN_F64;
    const double magnitude = kgen_wide_exp(kgen_lgamma_as_wide(x > 172.0 ? 172.0 : x));
    return x < 0.0 && floor(0.5 * floor(x)) != 0.5 * floor(x) ? -magnitude : magnitude;
}

/* lgamma(2 + t) / t, for |t| up to 1/4. */
static inline double kgen_lgamma_series_f64(double t)
{
    double series = fma(0x1.34097df5e1ap-18, t, -0x1.4c272ade72289p-17);
    series = fma(series, t, 0x1.57bd98772cea7p-16);
    series = fma(series, t, -0x1.7888c15307598p-15);
    series = fma(series, t, 0x1.a1288cb4ce1bp-14);
    series = fma(series, t, -0x1.d3fe36ff70be5p-13);
    series = fma(series, t, 0x1.0b36aeec026e9p-11);
    series = fma(series, t, -0x1.38ac5b8762272p-10);
    series = fma(series, t, 0x1.7add6eae1db41p-9);
    series = fma(series, t, -0x1.e404fc21fd414p-8);
    series = fma(series, t, 0x1.51322ac7d83b5p-6);
    series = fma(series, t, -0x1.13e001a557599p-4);
    series = fma(series, t, 0x1.4a34cc4a60fa6p-2);
    series = fma(series, t, 0x1.b0ee6072093cep-2);
    return series;
}

/* Beside the zeros at 1 and 2 logarithms would cancel, and a series serves. */
static inline double kgen_lgamma_f64(double x)
{
    const double least_overflowing = 0x1.754d9278b51a8p1014;
    if ((x <= 0.0 && floor(x) == x) || x >= least_overflowing)
        return KGEN_INFINITY_F64;
    const double nearest = rint(x), t = x - nearest;
    if (fabs(x) < 0x1p-60 || ((nearest == 1.0 || nearest == 2.0) && fabs(t) < 0.25)) {
        const kgen_wide logarithm = kgen_log_as_wide(nearest == 2.0 ? 1.0 : fabs(x));
        return kgen_wide_subtract(kgen_wide_product(kgen_lgamma_series_f64(t), t), logarithm).high;
    }
    return kgen_lgamma_as_wide(x).high;
}
#endif

#endif

/* Numbers held as the sum of two doubles, as math/pair.h holds them in floats, and what else this
 * folder shares. */
#ifndef KGEN_MATH_F64_PAIR_H
#define KGEN_MATH_F64_PAIR_H

#include "math/base.h"

#ifdef KGEN_MATH_F64
#define KGEN_SIGN_BIT_F64 0x8000000000000000ul
#define KGEN_INFINITY_F64 as_double(0x7ff0000000000000ul)
#define KGEN_NAN_F64 as_double(0x7ff8000000000000ul)

/* Added to a number under 2^31, it rounds it to an integer, and holds that in its last 32 bits. */
#define KGEN_ROUNDING_SHIFT_F64 0x1.8p52

/* Negates x if the sign bit of y is set. */
static inline double kgen_times_sign(double x, double y)
{
    return as_double(as_ulong(x) ^ (as_ulong(y) & KGEN_SIGN_BIT_F64));
}

/* A NaN passes through. */
static inline double kgen_clamp_f64(double x, double least, double greatest)
{
    return x < least ? least : x > greatest ? greatest : x;
}

typedef struct {
    double high, low;
} kgen_wide;

static inline kgen_wide kgen_wide_of(double high, double low)
{
    const kgen_wide wide = {high, low};
    return wide;
}

/* Exact, if the first is 0 or its exponent is no less than the second's. */
static inline kgen_wide kgen_wide_ordered_sum(double first, double second)
{
    return kgen_wide_of(first + second, first - (first + second) + second);
}

static inline kgen_wide kgen_wide_sum(double x, double y)
{
    const double sum = x + y, y_part = sum - x;
    return kgen_wide_of(sum, (x - (sum - y_part)) + (y - y_part));
}

static inline kgen_wide kgen_wide_product(double x, double y)
{
    return kgen_wide_of(x * y, fma(x, y, -(x * y)));
}

static inline kgen_wide kgen_wide_add(kgen_wide x, kgen_wide y)
{
    const kgen_wide sum = kgen_wide_sum(x.high, y.high);
    return kgen_wide_ordered_sum(sum.high, sum.low + (x.low + y.low));
}

static inline kgen_wide kgen_wide_plus(kgen_wide x, double y)
{
    return kgen_wide_add(x, kgen_wide_of(y, -0.0));
}

/* For a factor that is 0 or a power of two, of either sign. */
static inline kgen_wide kgen_wide_scale(kgen_wide x, double factor)
{
    return kgen_wide_of(x.high * factor, x.low * factor);
}

static inline kgen_wide kgen_wide_subtract(kgen_wide x, kgen_wide y)
{
    return kgen_wide_add(x, kgen_wide_scale(y, -1.0));
}

static inline kgen_wide kgen_wide_times(kgen_wide x, double y)
{
    const kgen_wide product = kgen_wide_product(x.high, y);
    return kgen_wide_of(product.high, fma(x.low, y, product.low));
}

static inline kgen_wide kgen_wide_multiply(kgen_wide x, kgen_wide y)
{
    const kgen_wide product = kgen_wide_times(x, y.high);
    return kgen_wide_of(product.high, fma(x.high, y.low, product.low));
}

/* For a divisor with a finite reciprocal. */
static inline kgen_wide kgen_wide_divide(kgen_wide x, kgen_wide y)
{
    const double inverse = 1.0 / y.high, quotient = x.high * inverse;
    const double rest = fma(-quotient, y.low, fma(-quotient, y.high, x.high) + x.low);
    return kgen_wide_ordered_sum(quotient, rest * inverse);
}

static inline kgen_wide kgen_wide_sqrt(kgen_wide x)
{
    const double root = sqrt(x.high), rest = fma(-root, root, x.high) + x.low;
    return kgen_wide_of(root, root == 0.0 ? 0.0 : rest / (2.0 * root));
}

static inline double kgen_wide_round(kgen_wide x)
{
    return x.high + x.low;
}
#endif

#endif

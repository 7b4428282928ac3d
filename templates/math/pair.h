/* Numbers held as the sum of two floats, which gives about 44 bits with no f64. From Dekker,
 * Numerische Mathematik 18 (1971). After an overflow only `high` has a meaning. */
#ifndef KGEN_MATH_PAIR_H
#define KGEN_MATH_PAIR_H

#include "math/base.h"
#include "math/reciprocal.h"

typedef struct {
    float high, low;
} kgen_pair;

static inline kgen_pair kgen_pair_of(float high, float low)
{
    const kgen_pair pair = {high, low};
    return pair;
}

/* Exact, if the first is 0 or its exponent is no less than the second's. */
static inline kgen_pair kgen_ordered_sum(float first, float second)
{
    const float sum = first + second;
    return kgen_pair_of(sum, first - sum + second);
}

static inline kgen_pair kgen_exact_sum(float x, float y)
{
    const float sum = x + y;
    const float y_part = sum - x;
    return kgen_pair_of(sum, (x - (sum - y_part)) + (y - y_part));
}

static inline kgen_pair kgen_exact_product(float x, float y)
{
    const float product = x * y;
    return kgen_pair_of(product, fma(x, y, -product));
}

static inline kgen_pair kgen_pair_add(kgen_pair x, kgen_pair y)
{
    const kgen_pair sum = kgen_exact_sum(x.high, y.high);
    return kgen_ordered_sum(sum.high, sum.low + (x.low + y.low));
}

static inline kgen_pair kgen_pair_plus(kgen_pair x, float y)
{
    const kgen_pair sum = kgen_exact_sum(x.high, y);
    return kgen_ordered_sum(sum.high, sum.low + x.low);
}

static inline kgen_pair kgen_pair_negate(kgen_pair x)
{
    return kgen_pair_of(-x.high, -x.low);
}

static inline kgen_pair kgen_pair_subtract(kgen_pair x, kgen_pair y)
{
    return kgen_pair_add(x, kgen_pair_negate(y));
}

static inline kgen_pair kgen_pair_times(kgen_pair x, float y)
{
    const kgen_pair product = kgen_exact_product(x.high, y);
    return kgen_pair_of(product.high, fma(x.low, y, product.low));
}

static inline kgen_pair kgen_pair_multiply(kgen_pair x, kgen_pair y)
{
    const kgen_pair product = kgen_pair_times(x, y.high);
    return kgen_pair_of(product.high, fma(x.high, y.low, product.low));
}

/* For a divisor in the range of kgen_reciprocal. */
static inline kgen_pair kgen_pair_divide(kgen_pair x, kgen_pair y)
{
    const float inverse = kgen_reciprocal(y.high, y.low);
    const float quotient = x.high * inverse;
    const float rest = fma(-quotient, y.low, fma(-quotient, y.high, x.high) + x.low);
    return kgen_pair_of(quotient, rest * inverse);
}

/* For a positive x. */
static inline kgen_pair kgen_pair_sqrt(kgen_pair x)
{
    const float root = sqrt(x.high);
    const float rest = fma(-root, root, x.high) + x.low;
    return kgen_pair_of(root, rest * kgen_reciprocal(2.0f * root, 0.0f));
}

static inline float kgen_pair_round(kgen_pair x)
{
    return x.high + x.low;
}

#endif

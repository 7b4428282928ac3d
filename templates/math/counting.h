/* Functions of whole numbers. Each truncates its arguments. */
#ifndef KGEN_MATH_COUNTING_H
#define KGEN_MATH_COUNTING_H

#include "math/base.h"
#include "math/fmod.h"
#include "math/gamma.h"
#include "math/pair.h"

static inline float kgen_factorial(float n)
{
    return n < 0.0f ? KGEN_NAN : kgen_gamma(trunc(n) + 1.0f);
}

/* n choose k. Each step at least doubles the product, so an overflow soon ends the loop. */
static inline float kgen_binomial(float n, float k)
{
    if (!(n >= 0.0f && k >= 0.0f && k < KGEN_INFINITY))
        return KGEN_NAN;
    n = trunc(n);
    k = trunc(k);
    if (k > n)
        return 0.0f;
    const float count = k < n - k ? k : n - k;
    kgen_pair product = {1.0f, 0.0f};
    for (int i = 1; (float)i <= count; i++) {
        const kgen_pair factor =
            kgen_pair_divide(kgen_ordered_sum(n, (float)i - count), kgen_pair_of((float)i, 0.0f));
        product = kgen_pair_multiply(product, factor);
        if (!(product.high < KGEN_INFINITY))
            return KGEN_INFINITY;
    }
    return kgen_pair_round(product);
}

/* Euclid's algorithm, on exact remainders. */
static inline float kgen_gcd(float x, float y)
{
    float a = trunc(fabs(x)), b = trunc(fabs(y));
    if (!(a < KGEN_INFINITY && b < KGEN_INFINITY))
        return KGEN_NAN;
    while (b != 0.0f) {
        const float rest = kgen_fmod(a, b);
        a = b;
        b = rest;
    }
    return a;
}

#endif

/* The powers that OpenCL has beyond C's. */
#ifndef KGEN_MATH_ROOTS_H
#define KGEN_MATH_ROOTS_H

#include "math/base.h"
#include "math/exp.h"
#include "math/log.h"
#include "math/pair.h"
#include "math/power.h"

#define KGEN_LOG_TEN_1 0x1.26bb1cp1f
#define KGEN_LOG_TEN_2 (-0x1.12aabap-25f)

static inline float kgen_exp10(float x)
{
    KGEN_IF_FAST_RETURN(kgen_exp2(x * (KGEN_LOG_TEN_1 * KGEN_LOG2_E_1)));
    return kgen_exp_of_pair(kgen_pair_times(kgen_pair_of(KGEN_LOG_TEN_1, KGEN_LOG_TEN_2), x));
}

static inline kgen_pair kgen_pair_of_integer(int n)
{
    return kgen_exact_sum((float)(n & ~0xff), (float)(n & 0xff));
}

/* |x|^y, with the sign of x if n is odd. */
static inline float kgen_signed_power(float x, kgen_pair y, int n)
{
    kgen_pair logarithm = kgen_log_as_pair(fabs(x));
    logarithm.high = kgen_log_or_special(fabs(x), logarithm.high);
    const float power = kgen_exp_of_pair(kgen_pair_multiply(logarithm, y));
    return kgen_flip_sign(power, n % 2 == 0 ? 0u : as_uint(x));
}

/* The smallest exponents are kgen_pow's plain arithmetic. */
static inline float kgen_pown(float x, int n)
{
    KGEN_IF_FAST_RETURN(kgen_pow(x, (float)n));
    switch (n) {
    case -1:
        return 1.0f / x;
    case 0:
        return 1.0f;
    case 1:
        return x;
    case 2:
        return x * x;
    case 3:
        return x * x * x;
    default:
        return kgen_signed_power(x, kgen_pair_of_integer(n), n);
    }
}

static inline float kgen_rootn(float x, int n)
{
    if (n == 0 || (x < 0.0f && n % 2 == 0))
        return KGEN_NAN;
    const kgen_pair inverse = kgen_pair_divide(kgen_pair_of(1.0f, 0.0f), kgen_pair_of_integer(n));
    return kgen_signed_power(x, inverse, n);
}

#endif

/* The one-argument functions of templates/math, and how their results are judged. */
#ifndef KGEN_TESTS_MATH_FUNCTIONS_H
#define KGEN_TESTS_MATH_FUNCTIONS_H

#include "math/exp.h"
#include "math/log.h"
#include "math/tanh.h"
#include "math/trigonometric.h"

/* Each name is also libm's and, after mpfr_, MPFR's. */
#define FOR_EACH_FUNCTION(X) X(sin) X(cos) X(tan) X(tanh) X(exp) X(log)

/* Within 1 ULP of the correctly rounded result, and of its sign. Infinities and NaNs must agree. */
static inline bool is_close(float result, float rounded)
{
    if (isnan(result) || isnan(rounded))
        return isnan(result) && isnan(rounded);
    if (isinf(result) || isinf(rounded))
        return result == rounded;
    return !signbit(result) == !signbit(rounded) && as_uint(result) - as_uint(rounded) + 1u <= 2u;
}

#endif

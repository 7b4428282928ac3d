/* The functions in f64, from libm or from an OpenCL driver's library, and how a result is judged.
 * Both C and OpenCL C. It follows functions.h. */
#ifndef KGEN_TESTS_MATH_REFERENCE_H
#define KGEN_TESTS_MATH_REFERENCE_H

/* kgen's own preludes for PTX and HSACO have no such library. */
#ifndef KGEN_BUILTIN
#define HAS_REFERENCE

enum { MOST_DOUBTS = 1 << 20 };

/* Well above the relative error of any value here. */
#define REFERENCE_DOUBT 0x1p-30

/* Far below 0 only the sign is left of it in f32, which PoCL loses once f64 underflows too. */
static inline double gamma_in_f64(double x)
{
    return tgamma(x < -100 ? fmod(x, 2.0) - 100 : x);
}

static inline double digamma_in_f64(double x)
{
    if (x <= 0 && floor(x) == x)
        return x == 0 ? -1 / x : NAN;
    double sum = x < 0 ? M_PI / tan(M_PI * (x - rint(x))) : 0;
    double z = x < 0 ? 1 - x : x;
    while (z < 16) {
        sum += 1 / z;
        z += 1;
    }
    const double w = 1 / (z * z);
    return log(z) - 0.5 / z - w * (1.0 / 12 - w * (1.0 / 120 - w / 252)) - sum;
}

/* Logarithms of gamma cancel for a large b, where the series of DLMF 5.11.8 serves. */
static inline double beta_in_f64(double x, double y)
{
    if (!(x > 0 && y > 0))
        return NAN;
    const double a = fmin(x, y), b = fmax(x, y);
    if (a > 200)
        return 0;
    if (b < 1e4)
        return exp(lgamma(a) + lgamma(b) - lgamma(a + b));
    const double t = a * (a - 1) / b;
    return exp(lgamma(a) - a * log(b) - t / 2 + t * (2 * a - 1) / (12 * b) - t * t / (12 * b));
}

static inline double factorial_in_f64(double n)
{
    return n < 0 ? NAN : tgamma(trunc(n) + 1);
}

static inline double binomial_in_f64(double n, double k)
{
    if (!(n >= 0 && k >= 0 && isfinite(k)))
        return NAN;
    const double count = fmin(trunc(k), trunc(n) - trunc(k));
    double product = count >= 0;
    for (int i = 0; i < count && product < 0x1p200; i++)
        product = product * (trunc(n) - i) / (i + 1);
    return product;
}

static inline double gcd_in_f64(double x, double y)
{
    if (!isfinite(x) || !isfinite(y))
        return NAN;
    double a = trunc(fabs(x)), b = trunc(fabs(y));
    while (a != 0 && b != 0) {
        a = fmod(a, b);
        b = a == 0 ? b : fmod(b, a);
    }
    return a + b;
}

static inline double max_in_f64(double x, double y)
{
    return x == 0 && y == 0 ? x + y : fmax(x, y);
}

static inline double sign_in_f64(double x)
{
    return x == 0 || isnan(x) ? x : copysign(1.0, x);
}

static inline double reference(uint function, double x, double y)
{
#define REFERENCE(name, arguments, bound, exact) \
    case FUNCTION_##name:                        \
        return exact;
    switch (function) {
        FOR_EACH_FUNCTION(REFERENCE)
    default:
        return NAN;
    }
}

/* Where a function has zeros that its method does not resolve, a smaller result has the ULP of
 * this value. */
static inline double least_scale(uint function, float x)
{
    return function == FUNCTION_digamma || (function == FUNCTION_lgamma && x < 0) ? 1 : 0x1p-126;
}

static inline double ulp_at(double exact, double least)
{
    return fmax(as_double(as_ulong(exact) & 0x7ff0000000000000ul), least) * 0x1p-23;
}

/* In ULP; 0 where there is no finite difference to measure. */
static inline double error_of(float result, double exact, double least)
{
    return isfinite((float)exact) && !isinf(result) ? fabs(result - exact) / ulp_at(exact, least)
                                                    : 0;
}

/* Whether the result has the sign of the correctly rounded one and lies within `bound` floats of
 * it. Infinity counts as the float 2^128. Anything from there up, NaNs and exact zeros must agree.
 */
static inline bool is_within(float result, double exact, uint bound, double least)
{
    const float rounded = (float)exact;
    if (isnan(rounded))
        return isnan(result);
    if (fabs(exact) >= 0x1p128 || exact == 0)
        return as_uint(result) == as_uint(rounded);
    if (least == 1 && fabs(exact) < 1)
        return error_of(result, exact, least) <= bound;
    return !signbit(result) == !signbit(rounded) &&
           as_uint(result) - as_uint(rounded) + bound <= 2u * bound;
}

#endif
#endif

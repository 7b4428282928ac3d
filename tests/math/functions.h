/* The functions of templates/math, their bounds and their inputs. Both C and OpenCL C. */
#ifndef KGEN_TESTS_MATH_FUNCTIONS_H
#define KGEN_TESTS_MATH_FUNCTIONS_H

#include "math/math.h"

/* X(name, arguments, ULP allowed beyond the correctly rounded result, the value in f64) */
/* clang-format off */
#define FOR_EACH_FUNCTION(X)                             \
    X(sin,       (x),    1,  sin(x))                     \
    X(cos,       (x),    1,  cos(x))                     \
    X(tan,       (x),    1,  tan(x))                     \
    X(asin,      (x),    1,  asin(x))                    \
    X(acos,      (x),    1,  acos(x))                    \
    X(atan,      (x),    1,  atan(x))                    \
    X(atan2,     (x, y), 1,  atan2(x, y))                \
    X(sinh,      (x),    1,  sinh(x))                    \
    X(cosh,      (x),    1,  cosh(x))                    \
    X(tanh,      (x),    1,  tanh(x))                    \
    X(asinh,     (x),    1,  asinh(x))                   \
    X(acosh,     (x),    1,  acosh(x))                   \
    X(atanh,     (x),    1,  atanh(x))                   \
    X(exp,       (x),    1,  exp(x))                     \
    X(exp2,      (x),    1,  exp2(x))                    \
    X(expm1,     (x),    1,  expm1(x))                   \
    X(sigmoid,   (x),    1,  1 / (1 + exp(-x)))          \
    X(log,       (x),    1,  log(x))                     \
    X(log2,      (x),    1,  log2(x))                    \
    X(log10,     (x),    1,  log10(x))                   \
    X(log1p,     (x),    1,  log1p(x))                   \
    X(pow,       (x, y), 1,  pow(x, y))                  \
    X(cube,      (x),    1,  x * x * x)                  \
    X(cbrt,      (x),    1,  cbrt(x))                    \
    X(hypot,     (x, y), 1,  hypot(x, y))                \
    X(erf,       (x),    1,  erf(x))                     \
    X(erfc,      (x),    1,  erfc(x))                    \
    X(gamma,     (x),    1,  gamma_in_f64(x))            \
    X(lgamma,    (x),    1,  lgamma(x))                  \
    X(digamma,   (x),    64, digamma_in_f64(x))          \
    X(beta,      (x, y), 1,  beta_in_f64(x, y))          \
    X(factorial, (x),    1,  factorial_in_f64(x))        \
    X(binomial,  (x, y), 1,  binomial_in_f64(x, y))      \
    X(gcd,       (x, y), 0,  gcd_in_f64(x, y))           \
    X(fmod,      (x, y), 0,  fmod(x, y))                 \
    X(min,       (x, y), 0,  -max_in_f64(-x, -y))        \
    X(max,       (x, y), 0,  max_in_f64(x, y))           \
    X(round,     (x),    0,  round(x))                   \
    X(sign,      (x),    0,  sign_in_f64(x))             \
    X(copysign,  (x, y), 0,  copysign(x, isnan(y) ? 1.0 : y))

#define FUNCTION_ID(name, arguments, bound, exact) FUNCTION_##name,
enum { FOR_EACH_FUNCTION(FUNCTION_ID) FUNCTION_COUNT };

#define ARITY_OF(arguments) (sizeof #arguments == sizeof "(x)" ? 1u : 2u)
/* clang-format on */

/* The one exponent that kgen_pow multiplies out with two roundings. */
static inline float kgen_cube(float x)
{
    return kgen_pow(x, 3.0f);
}

static inline float evaluate(uint function, float x, float y)
{
#define EVALUATE(name, arguments, bound, exact) \
    case FUNCTION_##name:                       \
        return kgen_##name arguments;
    switch (function) {
        FOR_EACH_FUNCTION(EVALUATE)
    default:
        return KGEN_NAN;
    }
}

/* The finaliser of SplitMix64. */
static inline ulong mix_bits(ulong bits)
{
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9ul;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebul;
    return bits ^ bits >> 31;
}

/* A digest is the wrapping sum of these. */
static inline ulong digest_term(uint index, float result)
{
    return mix_bits((ulong)index << 32 | (result == result ? as_uint(result) : KGEN_NAN_BITS));
}

/* Most bit patterns are tiny or huge, so most samples are drawn where more happens. */
static inline float sample(uint index, uint argument)
{
    const ulong random = mix_bits(((ulong)index * 2u + argument + 1u) * 0x9e3779b97f4a7c15ul);
    const uint bits = (uint)random, choice = (uint)(random >> 32);
    const float significand = as_float((bits & 0x807fffffu) | 0x3f800000u);
    switch (choice >> 29) {
    case 0:
    case 1:
        return as_float(bits);
    case 2: /* 2^-32..2^32 */
        return significand * as_float((95u + choice % 64u) << 23);
    case 3: /* near 1 */
        return fma(significand, as_float((126u - choice % 24u) << 23), 1.0f);
    case 4: /* halves, of many sizes */
        return 0.5f * (float)(as_int(bits) >> (16u + choice % 16u));
    default: /* 2^-8..2^8 */
        return significand * as_float((119u + choice % 16u) << 23);
    }
}

typedef struct {
    float x, y;
} inputs;

/* Over all indices, a function of one argument meets each float once. */
static inline inputs sweep_inputs(uint arity, uint index)
{
    const inputs drawn = {arity == 1u ? as_float(index) : sample(index, 0u), sample(index, 1u)};
    return drawn;
}

#endif

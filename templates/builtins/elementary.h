/* The maths functions that the folder math/ computes. */
#ifndef KGEN_BUILTINS_ELEMENTARY_H
#define KGEN_BUILTINS_ELEMENTARY_H

#include "builtins/relaxed.h"
#include "math/erf.h"
#include "math/f64/math.h"
#include "math/fmod.h"
#include "math/gamma.h"
#include "math/half_turns.h"
#include "math/hyperbolic.h"
#include "math/roots.h"

#define KGEN_OF_ONE(name, ours)                            \
    KGEN_SCALAR(float, kgen_cl_##name, (float x), ours(x)) \
    KGEN_IF_F64(KGEN_SCALAR(double, kgen_cl_##name, (double x), ours##_f64(x)))
#define KGEN_OF_TWO(name, ours)                                        \
    KGEN_SCALAR(float, kgen_cl_##name, (float x, float y), ours(x, y)) \
    KGEN_IF_F64(KGEN_SCALAR(double, kgen_cl_##name, (double x, double y), ours##_f64(x, y)))
#define KGEN_OF_INT(name, ours)                                      \
    KGEN_SCALAR(float, kgen_cl_##name, (float x, int n), ours(x, n)) \
    KGEN_IF_F64(KGEN_SCALAR(double, kgen_cl_##name, (double x, int n), ours##_f64(x, n)))

KGEN_OF_ONE(sin, kgen_sin)
KGEN_OF_ONE(cos, kgen_cos)
KGEN_OF_ONE(tan, kgen_tan)
KGEN_OF_ONE(sinpi, kgen_sinpi)
KGEN_OF_ONE(cospi, kgen_cospi)
KGEN_OF_ONE(tanpi, kgen_tanpi)
KGEN_OF_ONE(asin, kgen_asin)
KGEN_OF_ONE(acos, kgen_acos)
KGEN_OF_ONE(atan, kgen_atan)
KGEN_OF_ONE(asinpi, kgen_asinpi)
KGEN_OF_ONE(acospi, kgen_acospi)
KGEN_OF_ONE(atanpi, kgen_atanpi)
KGEN_OF_ONE(sinh, kgen_sinh)
KGEN_OF_ONE(cosh, kgen_cosh)
KGEN_OF_ONE(tanh, kgen_tanh)
KGEN_OF_ONE(asinh, kgen_asinh)
KGEN_OF_ONE(acosh, kgen_acosh)
KGEN_OF_ONE(atanh, kgen_atanh)
KGEN_OF_ONE(exp, kgen_exp)
KGEN_OF_ONE(exp2, kgen_exp2)
KGEN_OF_ONE(exp10, kgen_exp10)
KGEN_OF_ONE(expm1, kgen_expm1)
KGEN_OF_ONE(log, kgen_log)
KGEN_OF_ONE(log2, kgen_log2)
KGEN_OF_ONE(log10, kgen_log10)
KGEN_OF_ONE(log1p, kgen_log1p)
KGEN_OF_ONE(cbrt, kgen_cbrt)
KGEN_OF_ONE(erf, kgen_erf)
KGEN_OF_ONE(erfc, kgen_erfc)
KGEN_OF_ONE(lgamma, kgen_lgamma)
KGEN_OF_ONE(tgamma, kgen_gamma)
KGEN_OF_TWO(atan2, kgen_atan2)
KGEN_OF_TWO(atan2pi, kgen_atan2pi)
KGEN_OF_TWO(pow, kgen_pow)
KGEN_OF_TWO(hypot, kgen_hypot)
KGEN_OF_TWO(fmod, kgen_fmod)
KGEN_OF_INT(pown, kgen_pown)
KGEN_OF_INT(rootn, kgen_rootn)

/* remquo takes 128 |y| away as often as it can, and then finds the quotient's last seven bits. */
#define KGEN_DERIVED(type, whole, natural, unused)                                          \
    KGEN_CL type kgen_cl_powr(type x, type y)                                               \
    {                                                                                       \
        const bool is_undefined = !(x >= 0) || y != y || (x == 1 && fabs(y) == INFINITY) || \
                                  (y == 0 && (x == 0 || x == INFINITY));                    \
        return is_undefined ? NAN : kgen_cl_pow(fabs(x), y);                                \
    }                                                                                       \
    KGEN_CL type kgen_cl_sincos_parts(type x, type *cosine)                                 \
    {                                                                                       \
        *cosine = kgen_cl_cos(x);                                                           \
        return kgen_cl_sin(x);                                                              \
    }                                                                                       \
    KGEN_CL type kgen_cl_lgamma_r_parts(type x, int *gamma_sign)                            \
    {                                                                                       \
        const bool is_odd = floor(floor(x) / 2) != floor(x) / 2;                            \
        *gamma_sign = x > 0 ? 1 : !(x < 0) || floor(x) == x ? 0 : is_odd ? -1 : 1;          \
        return kgen_cl_lgamma(x);                                                           \
    }                                                                                       \
    KGEN_CL type kgen_cl_remquo_parts(type x, type y, int *quotient)                        \
    {                                                                                       \
        type rest = kgen_cl_fmod(fabs(x), 128 * fabs(y));                                   \
        int bits = 0;                                                                       \
        for (int bit = 64; bit > 0; bit /= 2)                                               \
            if (rest >= bit * fabs(y)) {                                                    \
                rest -= bit * fabs(y);                                                      \
                bits += bit;                                                                \
            }                                                                               \
        if (rest > fabs(y) - rest || (rest == fabs(y) - rest && bits % 2)) {                \
            rest -= fabs(y);                                                                \
            bits = (bits + 1) % 128;                                                        \
        }                                                                                   \
        *quotient = (x < 0) != (y < 0) ? -bits : bits;                                      \
        return as_##whole(x) < 0 ? -rest : rest;                                            \
    }                                                                                       \
    KGEN_CL type kgen_cl_remainder(type x, type y)                                          \
    {                                                                                       \
        int quotient;                                                                       \
        return kgen_cl_remquo_parts(x, y, &quotient);                                       \
    }
KGEN_EACH_REAL(KGEN_DERIVED, )

#endif

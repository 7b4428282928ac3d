/* The common functions, and the maths functions that are exact or are one operation. */
#ifndef KGEN_BUILTINS_COMMON_H
#define KGEN_BUILTINS_COMMON_H

#include "builtins/builtins.h"
#include "builtins/integer.h"
#include "math/minmax.h"

KGEN_SCALAR(float, kgen_cl_fmin, (float x, float y), kgen_min(x, y))
KGEN_SCALAR(float, kgen_cl_fmax, (float x, float y), kgen_max(x, y))
KGEN_IF_F64(KGEN_SCALAR(double, kgen_cl_fmin, (double x, double y), kgen_min_f64(x, y)))
KGEN_IF_F64(KGEN_SCALAR(double, kgen_cl_fmax, (double x, double y), kgen_max_f64(x, y)))

/* The bits after the point, and the exponent field of 1. */
#define KGEN_FRACTION_BITS(type) (sizeof(type) == 4 ? 23 : 52)
#define KGEN_BIAS(type) (sizeof(type) == 4 ? 127 : 1023)

/* The constant of that type which is nearest to the number. */
#define KGEN_CONSTANT_float(number) number##f
#define KGEN_CONSTANT_double(number) number

#define KGEN_ARITHMETIC(type, whole, natural, unused)                      \
    KGEN_SCALAR(type, kgen_cl_fabs, (type x), fabs(x))                     \
    KGEN_SCALAR(type, kgen_cl_floor, (type x), floor(x))                   \
    KGEN_SCALAR(type, kgen_cl_ceil, (type x), ceil(x))                     \
    KGEN_SCALAR(type, kgen_cl_trunc, (type x), trunc(x))                   \
    KGEN_SCALAR(type, kgen_cl_rint, (type x), rint(x))                     \
    KGEN_SCALAR(type, kgen_cl_sqrt, (type x), sqrt(x))                     \
    KGEN_SCALAR(type, kgen_cl_rsqrt, (type x), 1 / sqrt(x))                \
    KGEN_SCALAR(type, kgen_cl_fma, (type x, type y, type z), fma(x, y, z)) \
    KGEN_SCALAR(type, kgen_cl_mad, (type x, type y, type z), fma(x, y, z)) \
    KGEN_SCALAR(type, kgen_cl_fdim, (type x, type y), x <= y ? 0 : x - y)  \
    KGEN_SCALAR(type, kgen_cl_maxmag, (type x, type y),                    \
                fabs(x) > fabs(y)   ? x                                    \
                : fabs(y) > fabs(x) ? y                                    \
                                    : kgen_cl_fmax(x, y))                  \
    KGEN_SCALAR(type, kgen_cl_minmag, (type x, type y),                    \
                fabs(x) < fabs(y)   ? x                                    \
                : fabs(y) < fabs(x) ? y                                    \
                                    : kgen_cl_fmin(x, y))
KGEN_EACH_REAL(KGEN_ARITHMETIC, )

#define KGEN_COMMON(type, whole, natural, unused)                                                  \
    KGEN_SCALAR(type, kgen_cl_min, (type x, type y), kgen_cl_fmin(x, y))                           \
    KGEN_SCALAR(type, kgen_cl_max, (type x, type y), kgen_cl_fmax(x, y))                           \
    KGEN_SCALAR(type, kgen_cl_clamp, (type x, type least, type greatest),                          \
                kgen_cl_fmin(kgen_cl_fmax(x, least), greatest))                                    \
    KGEN_SCALAR(type, kgen_cl_degrees, (type x), KGEN_CONSTANT_##type(57.2957795130823208768) * x) \
    KGEN_SCALAR(type, kgen_cl_radians, (type x),                                                   \
                KGEN_CONSTANT_##type(0.0174532925199432957692) * x)                                \
    KGEN_SCALAR(type, kgen_cl_mix, (type x, type y, type part), fma(y - x, part, x))               \
    KGEN_SCALAR(type, kgen_cl_step, (type edge, type x), x < edge ? 0 : 1)                         \
    KGEN_SCALAR(type, kgen_cl_sign, (type x), x > 0 ? 1 : x < 0 ? -1 : x == 0 ? x : 0)             \
    KGEN_CL type kgen_cl_smoothstep(type from, type to, type x)                                    \
    {                                                                                              \
        const type t = kgen_cl_clamp((x - from) / (to - from), (type)0, (type)1);                  \
        return t * t * fma(t, (type) - 2, (type)3);                                                \
    }
KGEN_EACH_REAL(KGEN_COMMON, )

/* As in math/sign.h, a NaN counts as positive, and round adds just under 1/2. */
#define KGEN_SIGNS(type, whole, natural, unused)                                          \
    KGEN_SCALAR(type, kgen_cl_copysign, (type x, type y),                                 \
                as_##type(as_##natural(fabs(x)) |                                         \
                          (y == y ? as_##natural(y) & as_##natural(-(type)0) : 0)))       \
    KGEN_SCALAR(type, kgen_cl_round, (type x),                                            \
                trunc(x + kgen_cl_copysign(as_##type(as_##natural((type)0.5f) - 1), x)))  \
    KGEN_SCALAR(type, kgen_cl_nan, (natural code),                                        \
                as_##type(as_##natural((type)INFINITY) |                                  \
                          (natural)1 << (KGEN_FRACTION_BITS(type) - 1) | code << 1 >> 1)) \
    KGEN_CL type kgen_cl_nextafter(type x, type y)                                        \
    {                                                                                     \
        if (!(x < y || x > y))                                                            \
            return x == y ? y : x + y;                                                    \
        if (x == 0)                                                                       \
            return kgen_cl_copysign(as_##type((natural)1), y);                            \
        return as_##type(as_##whole(x) + ((x < y) == (x > 0) ? 1 : -1));                  \
    }
KGEN_EACH_REAL(KGEN_SIGNS, )

/* A function with a second result is kgen_cl_NAME_parts, on which KGEN_TWO_RESULTS builds. */
#define KGEN_PARTS(type, whole, natural, unused)                                        \
    KGEN_CL type kgen_cl_modf_parts(type x, type *integer)                              \
    {                                                                                   \
        *integer = trunc(x);                                                            \
        return kgen_cl_copysign(fabs(x) == INFINITY ? 0 : x - trunc(x), x);             \
    }                                                                                   \
    KGEN_CL type kgen_cl_fract_parts(type x, type *integer)                             \
    {                                                                                   \
        *integer = floor(x);                                                            \
        if (x == 0 || fabs(x) == INFINITY)                                              \
            return kgen_cl_copysign((type)0, x);                                        \
        return x - floor(x) == 1 ? as_##type(as_##natural((type)1) - 1) : x - floor(x); \
    }                                                                                   \
    KGEN_CL type kgen_cl_frexp_parts(type x, int *exponent)                             \
    {                                                                                   \
        const natural field = as_##natural((type)INFINITY);                             \
        const int shift = as_##natural(x) & field ? 0 : 60;                             \
        const natural bits = as_##natural(shift ? x * 0x1p60f : x);                     \
        const bool is_special = x == 0 || !(fabs(x) < INFINITY);                        \
        *exponent = is_special ? 0                                                      \
                               : (int)((bits & field) >> KGEN_FRACTION_BITS(type)) -    \
                                     KGEN_BIAS(type) + 1 - shift;                       \
        return is_special ? x : as_##type((bits & ~field) | as_##natural((type)0.5f));  \
    }
KGEN_EACH_REAL(KGEN_PARTS, )

/* In ldexp, each half of the exponent gives a normal number, and only the last product rounds. */
#define KGEN_EXPONENTS(type, whole, natural, unused)                                         \
    KGEN_CL int kgen_cl_ilogb(type x)                                                        \
    {                                                                                        \
        int exponent;                                                                        \
        kgen_cl_frexp_parts(x, &exponent);                                                   \
        return x == 0 ? FP_ILOGB0 : fabs(x) < INFINITY ? exponent - 1 : FP_ILOGBNAN;         \
    }                                                                                        \
    KGEN_SCALAR(type, kgen_cl_logb, (type x),                                                \
                x == 0               ? -INFINITY                                             \
                : fabs(x) < INFINITY ? (type)kgen_cl_ilogb(x)                                \
                                     : fabs(x))                                              \
    KGEN_CL type kgen_cl_ldexp(type x, int n)                                                \
    {                                                                                        \
        const int most = KGEN_BIAS(type) + 64;                                               \
        int k;                                                                               \
        const type significand = kgen_cl_frexp_parts(x, &k);                                 \
        k = n > most - k ? most : n < -most - k ? -most : k + n;                             \
        const natural first = KGEN_BIAS(type) + k / 2, second = KGEN_BIAS(type) + k - k / 2; \
        return significand * as_##type(first << KGEN_FRACTION_BITS(type)) *                  \
               as_##type(second << KGEN_FRACTION_BITS(type));                                \
    }
KGEN_EACH_REAL(KGEN_EXPONENTS, )

#define KGEN_SHAPE_WITH_INT(n, type, whole, natural, name) \
    KGEN_VECTOR(type, n, name, (type##n x, int##n k), name(x[i], k[i]))
#define KGEN_SHAPE_TO_INT(n, type, whole, natural, name) \
    KGEN_VECTOR(int, n, name, (type##n x), name(x[i]))
#define KGEN_SHAPE_FROM_BITS(n, type, whole, natural, name) \
    KGEN_VECTOR(type, n, name, (natural##n code), name(code[i]))

/* Defines `name` for scalars and vectors, with its second result in each address space. That result
 * is REAL or INT, and the arguments before it are ONE or TWO. */
#define KGEN_TWO_RESULTS(arguments, second, name) \
    KGEN_EACH_REAL(KGEN_TWO_RESULTS_OF, KGEN_WITH_##arguments, KGEN_SECOND_##second, name)
#define KGEN_TWO_RESULTS_OF(type, whole, natural, with, second, name) \
    KGEN_EACH_WRITABLE_SPACE(KGEN_TWO_RESULTS_IN, type, second(type), with, name)
#define KGEN_SECOND_REAL(type) type
#define KGEN_SECOND_INT(type) int
#define KGEN_WITH_ONE(x, y) x
#define KGEN_WITH_TWO(x, y) x, y

#define KGEN_TWO_RESULTS_IN(space, type, second, with, name)  \
    KGEN_CL type name(with(type x, type y), space second *at) \
    {                                                         \
        second part;                                          \
        const type result = name##_parts(with(x, y), &part);  \
        *at = part;                                           \
        return result;                                        \
    }                                                         \
    KGEN_EACH_WIDTH(KGEN_TWO_VECTORS, space, type, second, with, name)

#define KGEN_TWO_VECTORS(n, space, type, second, with, name)              \
    KGEN_CL type##n name(with(type##n x, type##n y), space second##n *at) \
    {                                                                     \
        type##n result = 0;                                               \
        second##n parts = 0;                                              \
        KGEN_EACH_LANE(n) {                                               \
            second part;                                                  \
            result[i] = name##_parts(with(x[i], y[i]), &part);            \
            parts[i] = part;                                              \
        }                                                                 \
        *at = parts;                                                      \
        return result;                                                    \
    }

#endif

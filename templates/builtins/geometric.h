/* Geometric functions. Products are summed by fma, from the first lane to the last. */
#ifndef KGEN_BUILTINS_GEOMETRIC_H
#define KGEN_BUILTINS_GEOMETRIC_H

#include "builtins/relaxed.h"

#define KGEN_LANE_(x, i) x
#define KGEN_LANE_2(x, i) x[i]
#define KGEN_LANE_3(x, i) x[i]
#define KGEN_LANE_4(x, i) x[i]
#define KGEN_EACH_DIMENSION(X, rest...) X(, 1, rest) X(2, 2, rest) X(3, 3, rest) X(4, 4, rest)

/* The power of two that keeps a sum of squares from overflowing, or from losing bits. */
KGEN_SCALAR(float, kgen_scale_for_squares, (float sum), sum > 1.0f ? 0x1p-66f : 0x1p100f)
KGEN_SCALAR(bool, kgen_needs_scale, (float sum), sum < 0x1p-100f || sum == INFINITY)
#ifdef KGEN_MATH_F64
KGEN_SCALAR(double, kgen_scale_for_squares, (double sum), sum > 1.0 ? 0x1p-514 : 0x1p700)
KGEN_SCALAR(bool, kgen_needs_scale, (double sum), sum < 0x1p-900 || sum == INFINITY)
#endif

/* Beside an infinite lane, normalize takes the finite ones for zeros. */
#define KGEN_GEOMETRY(n, count, type)                                                             \
    KGEN_CL type kgen_cl_dot(type##n x, type##n y)                                                \
    {                                                                                             \
        type sum = -(type)0;                                                                      \
        KGEN_EACH_LANE(count)                                                                     \
            sum = fma(KGEN_LANE_##n(x, i), KGEN_LANE_##n(y, i), sum);                             \
        return sum;                                                                               \
    }                                                                                             \
    KGEN_CL type kgen_cl_length(type##n x)                                                        \
    {                                                                                             \
        const type sum = kgen_cl_dot(x, x), scale = kgen_scale_for_squares(sum);                  \
        if (KGEN_RARELY(kgen_needs_scale(sum)))                                                   \
            return sqrt(kgen_cl_dot(x * scale, x * scale)) / scale;                               \
        return sqrt(sum);                                                                         \
    }                                                                                             \
    KGEN_SCALAR(type, kgen_cl_distance, (type##n x, type##n y), kgen_cl_length(x - y))            \
    KGEN_CL type##n kgen_cl_normalize(type##n x)                                                  \
    {                                                                                             \
        if (KGEN_RARELY(kgen_needs_scale(kgen_cl_dot(x, x)))) {                                   \
            x *= kgen_scale_for_squares(kgen_cl_dot(x, x));                                       \
            if (kgen_cl_dot(x, x) == 0)                                                           \
                return x;                                                                         \
            if (kgen_cl_dot(x, x) == INFINITY)                                                    \
                KGEN_EACH_LANE(count) {                                                           \
                    const type lane = KGEN_LANE_##n(x, i);                                        \
                    KGEN_LANE_##n(x, i) = kgen_cl_copysign((type)(fabs(lane) == INFINITY), lane); \
                }                                                                                 \
        }                                                                                         \
        return count == 1 ? x / sqrt(kgen_cl_dot(x, x)) : x * kgen_cl_rsqrt(kgen_cl_dot(x, x));   \
    }

#define KGEN_GEOMETRY_OF(type, whole, natural, unused)                                             \
    KGEN_EACH_DIMENSION(KGEN_GEOMETRY, type)                                                       \
    KGEN_SCALAR(type##3, kgen_cl_cross, (type##3 x, type##3 y), (x.yzx * y.zxy) - (x.zxy * y.yzx)) \
    KGEN_SCALAR(type##4, kgen_cl_cross, (type##4 x, type##4 y),                                    \
                (type##4)(kgen_cl_cross(x.xyz, y.xyz), 0))
KGEN_EACH_REAL(KGEN_GEOMETRY_OF, )

#define KGEN_FAST_GEOMETRY(n, count, unused)                                                    \
    KGEN_SCALAR(float, kgen_cl_fast_length, (float##n x), kgen_relaxed_sqrt(kgen_cl_dot(x, x))) \
    KGEN_SCALAR(float, kgen_cl_fast_distance, (float##n x, float##n y),                         \
                kgen_cl_fast_length(x - y))                                                     \
    KGEN_SCALAR(float##n, kgen_cl_fast_normalize, (float##n x),                                 \
                kgen_cl_dot(x, x) < FLT_MIN ? x : x * kgen_relaxed_rsqrt(kgen_cl_dot(x, x)))
KGEN_EACH_DIMENSION(KGEN_FAST_GEOMETRY, )

#endif

/* Integer functions. */
#ifndef KGEN_BUILTINS_INTEGER_H
#define KGEN_BUILTINS_INTEGER_H

#include "builtins/builtins.h"

#define KGEN_BITS(type) (8 * (int)sizeof(type))
#define KGEN_IS_SIGNED(type) ((type)~0 < 0)
#define KGEN_GREATEST(type) ((type)(~0ul >> (64 - KGEN_BITS(type) + KGEN_IS_SIGNED(type))))
#define KGEN_LEAST(type) ((type)~KGEN_GREATEST(type))

/* Sums and products are taken in ulong, where they wrap; the compiler narrows them again. */
#define KGEN_INTEGER_SCALARS(type, whole, natural, unused)                                       \
    KGEN_SCALAR(type, kgen_cl_min, (type x, type y), y < x ? y : x)                              \
    KGEN_SCALAR(type, kgen_cl_max, (type x, type y), x < y ? y : x)                              \
    KGEN_SCALAR(type, kgen_cl_clamp, (type x, type least, type greatest),                        \
                kgen_cl_min(kgen_cl_max(x, least), greatest))                                    \
    KGEN_SCALAR(natural, kgen_cl_abs, (type x), x < 0 ? -(natural)x : (natural)x)                \
    KGEN_SCALAR(natural, kgen_cl_abs_diff, (type x, type y),                                     \
                x < y ? (natural)y - x : (natural)x - y)                                         \
    KGEN_SCALAR(type, kgen_cl_hadd, (type x, type y), (x & y) + ((x ^ y) >> 1))                  \
    KGEN_SCALAR(type, kgen_cl_rhadd, (type x, type y), (x | y) - ((x ^ y) >> 1))                 \
    KGEN_SCALAR(type, kgen_cl_clz, (type x),                                                     \
                sizeof x == 8 ? clz((ulong)x) : clz((uint)(natural)x) - (32 - KGEN_BITS(type)))  \
    KGEN_SCALAR(type, kgen_cl_popcount, (type x),                                                \
                sizeof x == 8 ? popcount((ulong)x) : popcount((uint)(natural)x))                 \
    KGEN_SCALAR(type, kgen_cl_rotate, (type x, type y),                                          \
                (natural)x << (y & (KGEN_BITS(type) - 1)) |                                      \
                    (natural)x >> (-(natural)y & (KGEN_BITS(type) - 1)))                         \
    KGEN_SCALAR(type, kgen_cl_mul_hi, (type x, type y),                                          \
                sizeof x < 8           ? (ulong)x * y >> KGEN_BITS(type) % 64                    \
                : KGEN_IS_SIGNED(type) ? mul_hi((long)x, (long)y)                                \
                                       : mul_hi((ulong)x, (ulong)y))                             \
    KGEN_SCALAR(type, kgen_cl_mad_hi, (type x, type y, type z), (ulong)kgen_cl_mul_hi(x, y) + z) \
    KGEN_CL type kgen_cl_add_sat(type x, type y)                                                 \
    {                                                                                            \
        const type sum = (ulong)x + y;                                                           \
        return (sum < x) == (y < 0) ? sum : y < 0 ? KGEN_LEAST(type) : KGEN_GREATEST(type);      \
    }                                                                                            \
    KGEN_CL type kgen_cl_sub_sat(type x, type y)                                                 \
    {                                                                                            \
        const type rest = (ulong)x - y;                                                          \
        return (rest > x) == (y < 0) ? rest : y < 0 ? KGEN_GREATEST(type) : KGEN_LEAST(type);    \
    }                                                                                            \
    KGEN_CL type kgen_cl_mad_sat(type x, type y, type z)                                         \
    {                                                                                            \
        const type low = (ulong)x * y + z;                                                       \
        const type high = (ulong)kgen_cl_mul_hi(x, y) + ((natural)low < (natural)z) - (z < 0);   \
        return high == -(low < 0) ? low : high < 0 ? KGEN_LEAST(type) : KGEN_GREATEST(type);     \
    }
KGEN_EACH_INTEGER(KGEN_INTEGER_SCALARS, )

/* OpenCL leaves operands of more than 24 bits to the driver. Here all their bits count. */
#define KGEN_WORD_SCALARS(type, whole, natural, unused)               \
    KGEN_SCALAR(type, kgen_cl_mul24, (type x, type y), ((uint)x * y)) \
    KGEN_SCALAR(type, kgen_cl_mad24, (type x, type y, type z), z + (uint)x * y)
KGEN_EACH_WORD(KGEN_WORD_SCALARS, )

/* X(type, the type of twice its size, the unsigned integer of its size, ...) */
#define KGEN_EACH_NARROW(X, rest...) \
    X(char, short, uchar, rest)      \
    X(uchar, ushort, uchar, rest)    \
    X(short, int, ushort, rest)      \
    X(ushort, uint, ushort, rest)    \
    X(int, long, uint, rest)         \
    X(uint, ulong, uint, rest)

#define KGEN_UPSAMPLE(type, wide, natural, name) \
    KGEN_SCALAR(wide, name, (type high, natural low), (ulong)high << KGEN_BITS(type) | low)
KGEN_EACH_NARROW(KGEN_UPSAMPLE, kgen_cl_upsample)

#define KGEN_SHAPE_UPSAMPLE(n, type, wide, natural, name) \
    KGEN_VECTOR(wide, n, name, (type##n high, natural##n low), name(high[i], low[i]))
#define KGEN_SHAPE_MAGNITUDE(n, type, whole, natural, name) \
    KGEN_VECTOR(natural, n, name, (type##n x), name(x[i]))
#define KGEN_SHAPE_DIFFERENCE(n, type, whole, natural, name) \
    KGEN_VECTOR(natural, n, name, (type##n x, type##n y), name(x[i], y[i]))

#endif

/* Loads and stores of vectors, and of 16-bit floats. */
#ifndef KGEN_BUILTINS_MEMORY_H
#define KGEN_BUILTINS_MEMORY_H

#include "builtins/convert.h"

#define KGEN_LOADS(name, n) KGEN_EACH_TYPE(KGEN_LOADS_OF, name, n)
#define KGEN_LOADS_OF(type, whole, natural, name, n) KGEN_EACH_SPACE(KGEN_LOAD, type, name, n)
#define KGEN_LOAD(space, type, name, n) \
    KGEN_VECTOR(type, n, name, (size_t offset, const space type *at), (at + offset * n)[i])

#define KGEN_STORES(name, n) KGEN_EACH_TYPE(KGEN_STORES_OF, name, n)
#define KGEN_STORES_OF(type, whole, natural, name, n) \
    KGEN_EACH_WRITABLE_SPACE(KGEN_STORE, type, name, n)
#define KGEN_STORE(space, type, name, n)                        \
    KGEN_CL void name(type##n x, size_t offset, space type *at) \
    {                                                           \
        KGEN_EACH_LANE(n)                                       \
            (at + offset * n)[i] = x[i];                        \
    }

/* No source can follow a pointer to half, so it reaches the same bytes through other types. */
typedef ushort __attribute__((may_alias)) kgen_half_bits;

/* Every NaN gets the same bits, since nothing that compares buffers can know them for a NaN. */
KGEN_CL ushort kgen_to_half(float x, int rounding)
{
    const ushort bits = kgen_float_to_half(x);
    const float near = kgen_half_to_float(bits);
    return x == x ? bits + kgen_rounding_step(rounding, (x < 0), near > x, x > near) : 0x7e00;
}

#ifdef KGEN_MATH_F64
/* A float whose last bit is set if any was dropped rounds as the double would. */
KGEN_CL ushort kgen_to_half(double x, int rounding)
{
    const float cut = kgen_to_float(x, false, KGEN_ROUND_rtz);
    return kgen_to_half(as_float(as_uint(cut) | (cut != x)), rounding);
}
#endif

/* vloada_half3 and vstorea_half3 step by four. */
#define KGEN_STRIDE(n) n
#define KGEN_STRIDEa(n) (n == 3 ? 4 : n)

#define KGEN_HALF_LOADS(name, aligned) KGEN_EACH_SPACE(KGEN_HALF_LOAD, name)
#define KGEN_HALF_LOAD(space, name)                                 \
    KGEN_SCALAR(float, name, (size_t offset, const space half *at), \
                kgen_half_to_float(((const space kgen_half_bits *)at)[offset]))

#define KGEN_HALF_VECTOR_LOADS(name, aligned, n) \
    KGEN_EACH_SPACE(KGEN_HALF_VECTOR_LOAD, name, n, KGEN_STRIDE##aligned(n))
#define KGEN_HALF_VECTOR_LOAD(space, name, n, stride)                  \
    KGEN_VECTOR(float, n, name, (size_t offset, const space half *at), \
                kgen_half_to_float(((const space kgen_half_bits *)at + offset * stride)[i]))

#define KGEN_HALF_STORES(name, aligned, rounding) \
    KGEN_EACH_REAL(KGEN_HALF_STORES_OF, KGEN_HALF_STORE, name, KGEN_ROUND##rounding)
#define KGEN_HALF_VECTOR_STORES(name, aligned, n, rounding)                                    \
    KGEN_EACH_REAL(KGEN_HALF_STORES_OF, KGEN_HALF_VECTOR_STORE, name, KGEN_ROUND##rounding, n, \
                   KGEN_STRIDE##aligned(n))
#define KGEN_HALF_STORES_OF(type, whole, natural, store, rest...) \
    KGEN_EACH_WRITABLE_SPACE(store, type, rest)

#define KGEN_HALF_STORE(space, type, name, rounding)                      \
    KGEN_CL void name(type x, size_t offset, space half *at)              \
    {                                                                     \
        ((space kgen_half_bits *)at)[offset] = kgen_to_half(x, rounding); \
    }
#define KGEN_HALF_VECTOR_STORE(space, type, name, rounding, n, stride)             \
    KGEN_CL void name(type##n x, size_t offset, space half *at)                    \
    {                                                                              \
        space kgen_half_bits *bits = (space kgen_half_bits *)at + offset * stride; \
        KGEN_EACH_LANE(n)                                                          \
            bits[i] = kgen_to_half(x[i], rounding);                                \
    }

#endif

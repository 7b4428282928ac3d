/* The part of OpenCL's library that is written alike for NVIDIA and AMD. Every function here is
 * exact or correctly rounded, so it gives the bits of a driver's own. */
#include "prelude/common.h"

#define KGEN_CPU 0
#define KGEN_INDEPENDENT_ITERATIONS
#define KGEN_UNROLL_ON_GPU KGEN_UNROLL
#define KGEN_BUILTIN KGEN_INLINE __attribute__((overloadable))

/* Types and constants */

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;

#define KGEN_VECTORS(type)                                    \
    typedef type type##2 __attribute__((ext_vector_type(2))); \
    typedef type type##4 __attribute__((ext_vector_type(4)));
KGEN_VECTORS(int)
KGEN_VECTORS(uint)
KGEN_VECTORS(ulong)
KGEN_VECTORS(float)
KGEN_VECTORS(double)

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define CLK_LOCAL_MEM_FENCE 1
#define CLK_GLOBAL_MEM_FENCE 2

#define as_int(x) __builtin_astype((x), int)
#define as_uint(x) __builtin_astype((x), uint)
#define as_long(x) __builtin_astype((x), long)
#define as_ulong(x) __builtin_astype((x), ulong)
#define as_float(x) __builtin_astype((x), float)
#define as_double(x) __builtin_astype((x), double)

/* Work-items. Each back end defines the first four. */

KGEN_INLINE size_t get_local_id(uint axis);
KGEN_INLINE size_t get_group_id(uint axis);
KGEN_INLINE size_t get_local_size(uint axis);
KGEN_INLINE size_t get_num_groups(uint axis);

#define KGEN_ALONG(axis, x, y, z, beyond) \
    ((axis) == 0 ? (uint)(x) : (axis) == 1 ? (uint)(y) : (axis) == 2 ? (uint)(z) : (beyond))

KGEN_INLINE size_t get_global_id(uint axis)
{
    return get_group_id(axis) * get_local_size(axis) + get_local_id(axis);
}

KGEN_INLINE size_t get_global_size(uint axis)
{
    return get_num_groups(axis) * get_local_size(axis);
}

/* Floating point */

#define KGEN_UNARY(type, name, suffix)      \
    KGEN_BUILTIN type name(type x)          \
    {                                       \
        return __builtin_##name##suffix(x); \
    }

#define KGEN_REAL_FUNCTIONS(type, suffix)         \
    KGEN_UNARY(type, fabs, suffix)                \
    KGEN_UNARY(type, sqrt, suffix)                \
    KGEN_UNARY(type, floor, suffix)               \
    KGEN_UNARY(type, ceil, suffix)                \
    KGEN_UNARY(type, trunc, suffix)               \
    KGEN_UNARY(type, rint, suffix)                \
    KGEN_BUILTIN type fma(type a, type b, type c) \
    {                                             \
        return __builtin_fma##suffix(a, b, c);    \
    }
KGEN_REAL_FUNCTIONS(float, f)
KGEN_REAL_FUNCTIONS(double, )

/* PTX's min.f32 and max.f32, and AMD's v_min_f32 and v_max_f32, keep the rules of math/minmax.h. */
#define KGEN_PRELUDE_HAS_MINMAX

KGEN_INLINE float kgen_min(float x, float y)
{
    return __builtin_fminf(x, y);
}

KGEN_INLINE float kgen_max(float x, float y)
{
    return __builtin_fmaxf(x, y);
}

/* Each back end defines them. IEEE's 16-bit floats, as bits: rounded to nearest even, with
 * subnormals, and infinite past the largest. A NaN gives some NaN. */
KGEN_INLINE float kgen_half_to_float(ushort bits);
KGEN_INLINE ushort kgen_float_to_half(float x);

/* Integers */

#define KGEN_INTEGER_FUNCTIONS(type, bits, wide)             \
    KGEN_BUILTIN type min(type a, type b)                    \
    {                                                        \
        return b < a ? b : a;                                \
    }                                                        \
    KGEN_BUILTIN type max(type a, type b)                    \
    {                                                        \
        return a < b ? b : a;                                \
    }                                                        \
    KGEN_BUILTIN type clz(type x)                            \
    {                                                        \
        return __builtin_clzg((bits)x, (int)sizeof(x) * 8);  \
    }                                                        \
    KGEN_BUILTIN type popcount(type x)                       \
    {                                                        \
        return __builtin_popcountg((bits)x);                 \
    }                                                        \
    KGEN_BUILTIN type mul_hi(type a, type b)                 \
    {                                                        \
        return (type)(((wide)a * (wide)b) >> sizeof(a) * 8); \
    }
KGEN_INTEGER_FUNCTIONS(int, uint, long)
KGEN_INTEGER_FUNCTIONS(uint, uint, ulong)
KGEN_INTEGER_FUNCTIONS(long, ulong, __int128)
KGEN_INTEGER_FUNCTIONS(ulong, ulong, unsigned __int128)

/* Each back end defines it. It orders the work-item's accesses to global memory as other groups see
 * them, which OpenCL 1.2 cannot. */
#define KGEN_HAS_DEVICE_FENCE
KGEN_INLINE void kgen_device_fence(void);

/* Each back end defines it. The value of the work-item whose local id is this one's with `distance`
 * flipped. Work-items call it in aligned runs of `width`, a power of two up to 32 and above
 * `distance`: all of a run, or none. Groups must have one dimension. */
#define KGEN_HAS_SHUFFLE
KGEN_INLINE uint kgen_shuffle_xor(uint value, uint distance, uint width);

/* Atomics. As in OpenCL 1.2, each returns the old value and orders no other access. */

#define KGEN_ATOMIC(name, operation, space, type, scope)                        \
    KGEN_BUILTIN type atomic_##name(volatile space type *at, type value)        \
    {                                                                           \
        return __scoped_atomic_##operation(at, value, __ATOMIC_RELAXED, scope); \
    }

#define KGEN_COMPARE_EXCHANGE(name, space, type, scope)                                   \
    KGEN_BUILTIN type name(volatile space type *at, type expected, type value)            \
    {                                                                                     \
        __scoped_atomic_compare_exchange_n(at, &expected, value, false, __ATOMIC_RELAXED, \
                                           __ATOMIC_RELAXED, scope);                      \
        return expected;                                                                  \
    }

#define KGEN_ATOMICS(space, type, scope)                  \
    KGEN_ATOMIC(add, fetch_add, space, type, scope)       \
    KGEN_ATOMIC(sub, fetch_sub, space, type, scope)       \
    KGEN_ATOMIC(min, fetch_min, space, type, scope)       \
    KGEN_ATOMIC(max, fetch_max, space, type, scope)       \
    KGEN_ATOMIC(and, fetch_and, space, type, scope)       \
    KGEN_ATOMIC(or, fetch_or, space, type, scope)         \
    KGEN_ATOMIC(xor, fetch_xor, space, type, scope)       \
    KGEN_ATOMIC(xchg, exchange_n, space, type, scope)     \
    KGEN_BUILTIN type atomic_inc(volatile space type *at) \
    {                                                     \
        return atomic_add(at, (type)1);                   \
    }                                                     \
    KGEN_BUILTIN type atomic_dec(volatile space type *at) \
    {                                                     \
        return atomic_sub(at, (type)1);                   \
    }                                                     \
    KGEN_COMPARE_EXCHANGE(atomic_cmpxchg, space, type, scope)
KGEN_ATOMICS(__global, int, __MEMORY_SCOPE_DEVICE)
KGEN_ATOMICS(__global, uint, __MEMORY_SCOPE_DEVICE)
KGEN_ATOMICS(__local, int, __MEMORY_SCOPE_WRKGRP)
KGEN_ATOMICS(__local, uint, __MEMORY_SCOPE_WRKGRP)

/* Of cl_khr_int64_base_atomics. */
KGEN_BUILTIN ulong atom_add(volatile __global ulong *at, ulong value)
{
    return __scoped_atomic_fetch_add(at, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

KGEN_COMPARE_EXCHANGE(atom_cmpxchg, __global, ulong, __MEMORY_SCOPE_DEVICE)
KGEN_COMPARE_EXCHANGE(atom_cmpxchg, __local, ulong, __MEMORY_SCOPE_WRKGRP)

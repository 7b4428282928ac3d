/* The part of OpenCL's library that is written alike for NVIDIA and AMD. Every function here is
 * exact or correctly rounded, so it gives the bits of a driver's own. */
#include "prelude/common.h"

#define KGEN_CPU 0
#define KGEN_INDEPENDENT_ITERATIONS
#define KGEN_ROTATE_RIGHT(x, by) ((x) >> (by) % 32 | (x) << -(by) % 32)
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
    typedef type type##3 __attribute__((ext_vector_type(3))); \
    typedef type type##4 __attribute__((ext_vector_type(4))); \
    typedef type type##8 __attribute__((ext_vector_type(8))); \
    typedef type type##16 __attribute__((ext_vector_type(16)));
KGEN_VECTORS(char)
KGEN_VECTORS(uchar)
KGEN_VECTORS(short)
KGEN_VECTORS(ushort)
KGEN_VECTORS(int)
KGEN_VECTORS(uint)
KGEN_VECTORS(long)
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

/* The same, for both kinds of memory, as its own group sees them. */
KGEN_INLINE void kgen_group_fence(void);

/* Each back end defines it. The value of the work-item whose local id is this one's with `distance`
 * flipped. Work-items call it in aligned runs of `width`, a power of two up to 32 and above
 * `distance`: all of a run, or none. Groups must have one dimension. */
#define KGEN_HAS_SHUFFLE
KGEN_INLINE uint kgen_shuffle_xor(uint value, uint distance, uint width);

/* Each back end defines these two hints, and may ignore them. The first starts to bring an address
 * into the cache. The second returns its argument, and keeps LLVM from moving what computes it any
 * later, or what uses it any earlier. */
KGEN_INLINE void kgen_prefetch(const __global void *at);
KGEN_INLINE uint kgen_pinned(uint value);

/* Atomics. As in OpenCL 1.2, each returns the old value and orders no other access. */

#define KGEN_ATOMIC(name, operation, space, type, scope)                        \
    KGEN_BUILTIN type name(volatile space type *at, type value)                 \
    {                                                                           \
        return __scoped_atomic_##operation(at, value, __ATOMIC_RELAXED, scope); \
    }

#define KGEN_ATOMICS_IN(prefix, space, type, scope)                                        \
    KGEN_ATOMIC(prefix##_add, fetch_add, space, type, scope)                               \
    KGEN_ATOMIC(prefix##_sub, fetch_sub, space, type, scope)                               \
    KGEN_ATOMIC(prefix##_min, fetch_min, space, type, scope)                               \
    KGEN_ATOMIC(prefix##_max, fetch_max, space, type, scope)                               \
    KGEN_ATOMIC(prefix##_and, fetch_and, space, type, scope)                               \
    KGEN_ATOMIC(prefix##_or, fetch_or, space, type, scope)                                 \
    KGEN_ATOMIC(prefix##_xor, fetch_xor, space, type, scope)                               \
    KGEN_ATOMIC(prefix##_xchg, exchange_n, space, type, scope)                             \
    KGEN_BUILTIN type prefix##_inc(volatile space type *at)                                \
    {                                                                                      \
        return prefix##_add(at, (type)1);                                                  \
    }                                                                                      \
    KGEN_BUILTIN type prefix##_dec(volatile space type *at)                                \
    {                                                                                      \
        return prefix##_sub(at, (type)1);                                                  \
    }                                                                                      \
    KGEN_BUILTIN type prefix##_cmpxchg(volatile space type *at, type expected, type value) \
    {                                                                                      \
        __scoped_atomic_compare_exchange_n(at, &expected, value, false, __ATOMIC_RELAXED,  \
                                           __ATOMIC_RELAXED, scope);                       \
        return expected;                                                                   \
    }

#define KGEN_ATOMICS(prefix, type)                                 \
    KGEN_ATOMICS_IN(prefix, __global, type, __MEMORY_SCOPE_DEVICE) \
    KGEN_ATOMICS_IN(prefix, __local, type, __MEMORY_SCOPE_WRKGRP)
KGEN_ATOMICS(atomic, int)
KGEN_ATOMICS(atomic, uint)

/* Those of the extensions cl_khr_*_atomics. */
KGEN_ATOMICS(atom, int)
KGEN_ATOMICS(atom, uint)
KGEN_ATOMICS(atom, long)
KGEN_ATOMICS(atom, ulong)

#define KGEN_FLOAT_EXCHANGE(space)                                               \
    KGEN_BUILTIN float atomic_xchg(volatile space float *at, float value)        \
    {                                                                            \
        return as_float(atomic_xchg((volatile space uint *)at, as_uint(value))); \
    }
KGEN_FLOAT_EXCHANGE(__global)
KGEN_FLOAT_EXCHANGE(__local)

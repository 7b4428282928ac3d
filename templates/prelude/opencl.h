/* The prelude for a driver's own OpenCL compiler, which brings the built-in functions. For PTX and
 * HSACO, kgen-cc first reads another prelude with the same guard, which then stands in its place.
 */
#ifndef KGEN_PRELUDE
#define KGEN_PRELUDE

#include "prelude/common.h"

#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif

/* Requests to unroll or vectorise are hints, which a compiler may decline without a word. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed"
#endif

/* KGEN_INDEPENDENT_ITERATIONS goes before a loop in which no iteration reads what another writes: a
 * CPU may run it in vectors. KGEN_UNROLL_ON_GPU goes before one that holds a barrier, each copy of
 * which slows a CPU's compiler. */
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define KGEN_INDEPENDENT_ITERATIONS _Pragma("clang loop vectorize(assume_safety)")
#define KGEN_UNROLL_ON_GPU _Pragma("nounroll")
#define KGEN_CPU 1
#else
#define KGEN_CPU 0
#define KGEN_INDEPENDENT_ITERATIONS
#define KGEN_UNROLL_ON_GPU KGEN_UNROLL
#endif

/* PoCL's roundings convert to int on the way. For a large constant its compiler takes that as
 * undefined, and drops the kernel. */
#if KGEN_CPU && (defined(__SSE4_1__) || defined(__aarch64__))
#define KGEN_ROUNDING(name, x) \
    __builtin_choose_expr(sizeof(x) == sizeof(float), __builtin_##name##f(x), __builtin_##name(x))
#undef rint
#undef floor
#undef ceil
#undef trunc
#define rint(x) KGEN_ROUNDING(rint, x)
#define floor(x) KGEN_ROUNDING(floor, x)
#define ceil(x) KGEN_ROUNDING(ceil, x)
#define trunc(x) KGEN_ROUNDING(trunc, x)
#endif

/* Of uints. Written as shifts, it would become an instruction that Oclgrind lacks. */
#define KGEN_ROTATE_RIGHT(x, by) rotate(x, -(by))

/* Hints that only PTX takes; gpu.h describes them. */
KGEN_INLINE void kgen_prefetch(const __global void *at)
{
}

KGEN_INLINE uint kgen_pinned(uint value)
{
    return value;
}

/* IEEE's 16-bit floats, as bits: rounded to nearest even, with subnormals, and infinite past the
 * largest. A NaN gives some NaN. A call of vload_half would keep a CPU's loop out of vectors. */
#if KGEN_CPU && (defined(__F16C__) || defined(__aarch64__))
#define KGEN_LOAD_HALF(at) __builtin_load_halff(at)
#define KGEN_STORE_HALF(x, at) __builtin_store_halff(x, at)
#else
#define KGEN_LOAD_HALF(at) vload_half(0, at)
#define KGEN_STORE_HALF(x, at) vstore_half_rte(x, 0, at)
#endif

KGEN_INLINE float kgen_half_to_float(ushort bits)
{
    return KGEN_LOAD_HALF((const half *)&bits);
}

KGEN_INLINE ushort kgen_float_to_half(float x)
{
    ushort bits;
    KGEN_STORE_HALF(x, (half *)&bits);
    return bits;
}

#endif

/* The files of this folder are both OpenCL C 1.2 and C17, and give the same bits as either, so long
 * as the compiler fuses nothing. Here the host gets the few built-ins that they use.
 *
 * docs/math.md states each function's error, and the scripts here derive the constants. Users keep
 * results: no change in this folder may alter a bit of one. */
#ifndef KGEN_MATH_BASE_H
#define KGEN_MATH_BASE_H

#ifndef __OPENCL_C_VERSION__
#include <stdbool.h>
#include <tgmath.h>

typedef unsigned int uint;
typedef unsigned long ulong;
_Static_assert(sizeof(ulong) == 8, "OpenCL's ulong has 64 bits");

/* clang-format off */
#define KGEN_AS(from_type, to_type, x) ((union { from_type from; to_type to; }){(x)}.to)
#define as_uint(x) \
    _Generic((x), float: KGEN_AS(float, uint, (float)(x)), default: (uint)(x))
/* clang-format on */
#define as_int(x) ((int)as_uint(x))
#define as_float(x) KGEN_AS(uint, float, (uint)(x))
#define as_ulong(x) KGEN_AS(double, ulong, x)
#define as_double(x) KGEN_AS(ulong, double, x)
#define mul_hi(a, b) ((ulong)(__extension__(unsigned __int128)(a) * (b) >> 64))
#define KGEN_TABLE static const
#else
#define KGEN_TABLE static __constant
#endif

#if !defined(__OPENCL_C_VERSION__) || defined(cl_khr_fp64)
#define KGEN_MATH_F64
#endif

/* With KGEN_FAST_MATH, a device computes some functions in hardware. The host never does. */
#if defined(KGEN_FAST_MATH) && defined(__OPENCL_C_VERSION__)
#define KGEN_IF_FAST_RETURN(value) return (value)
#else
#define KGEN_IF_FAST_RETURN(value) (void)0
#endif

#ifndef KGEN_RARELY
#define KGEN_RARELY(condition) __builtin_expect(!!(condition), 0)
#endif

#define KGEN_SIGN_BIT 0x80000000u
#define KGEN_INFINITY_BITS 0x7f800000u
#define KGEN_NAN_BITS 0x7fc00000u
#define KGEN_INFINITY as_float(KGEN_INFINITY_BITS)
#define KGEN_NAN as_float(KGEN_NAN_BITS)

/* Each constant is the sum of its numbered parts. A short part has 16 bits, so that its product
 * with an exponent is exact. */
#define KGEN_HALF_PI_1 0x1.921fb6p0f
#define KGEN_HALF_PI_2 (-0x1.777a5cp-25f)
#define KGEN_HALF_PI_3 (-0x1.ee59dap-50f)
#define KGEN_LOG_TWO_1 0x1.62e43p-1f
#define KGEN_LOG_TWO_2 (-0x1.05c61p-29f)
#define KGEN_SHORT_LOG_TWO_1 0x1.62e4p-1f
#define KGEN_SHORT_LOG_TWO_2 0x1.7f7d1cp-20f
#define KGEN_SHORT_LOG10_TWO_1 0x1.3442p-2f
#define KGEN_SHORT_LOG10_TWO_2 (-0x1.95ec1p-19f)
#define KGEN_LOG2_E_1 0x1.715476p0f
#define KGEN_LOG2_E_2 0x1.4ae0cp-26f
#define KGEN_LOG10_E_1 0x1.bcb7b2p-2f
#define KGEN_LOG10_E_2 (-0x1.5b235ep-27f)

/* Added to a number under 2^22, it rounds it to an integer, and holds that in its last bits. */
#define KGEN_ROUNDING_SHIFT 0x1.8p23f

/* Negates x if the highest of the bits is set. */
static inline float kgen_flip_sign(float x, uint bits)
{
    return as_float(as_uint(x) ^ (bits & KGEN_SIGN_BIT));
}

/* For the result of an fma. GCC turns -fma(a, b, c) into fma(-a, b, -c), whose zero may have the
 * other sign. */
static inline float kgen_negate(float x)
{
#ifdef __OPENCL_C_VERSION__
    return -x;
#else
    return kgen_flip_sign(x, KGEN_SIGN_BIT);
#endif
}

/* A NaN fails both comparisons, and passes through. */
static inline float kgen_clamp(float x, float least, float greatest)
{
    const float not_low = x < least ? least : x;
    return not_low > greatest ? greatest : not_low;
}

#endif

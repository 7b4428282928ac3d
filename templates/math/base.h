/* The files of this folder are both OpenCL C 1.2 and C17, and give the same bits as either, so long
 * as the compiler fuses nothing. Here the host gets the few built-ins that they use. */
#ifndef KGEN_MATH_BASE_H
#define KGEN_MATH_BASE_H

#ifndef __OPENCL_C_VERSION__
#include <stdbool.h>
#include <tgmath.h>

typedef unsigned int uint;
typedef unsigned long ulong;
_Static_assert(sizeof(ulong) == 8, "OpenCL's ulong has 64 bits");

/* clang-format off */
#define KGEN_AS(type, x) ((union { __typeof__((x) + 0) from; type to; }){(x)}.to)
/* clang-format on */
#define as_int(x) KGEN_AS(int, x)
#define as_uint(x) KGEN_AS(uint, x)
#define as_ulong(x) KGEN_AS(ulong, x)
#define as_float(x) KGEN_AS(float, x)
#define as_double(x) KGEN_AS(double, x)
#endif

#if !defined(__OPENCL_C_VERSION__) || defined(cl_khr_fp64)
#define KGEN_MATH_F64
#endif

#define KGEN_SIGN_BIT 0x80000000u
#define KGEN_INFINITY_BITS 0x7f800000u
#define KGEN_NAN_BITS 0x7fc00000u

/* Added to a number under 2^22, it rounds it to an integer, and holds that in its last bits. */
#define KGEN_ROUNDING_SHIFT 0x1.8p23f

/* Negates x if the highest of the bits is set. */
static inline float kgen_flip_sign(float x, uint bits)
{
    return as_float(as_uint(x) ^ (bits & KGEN_SIGN_BIT));
}

#endif

/* Conversions. A real that no integer of the type holds always saturates, and a NaN gives 0:
 * without _sat, OpenCL leaves both to the driver. */
#ifndef KGEN_BUILTINS_CONVERT_H
#define KGEN_BUILTINS_CONVERT_H

#include "builtins/common.h"
#include "builtins/integer.h"

/* By a name's suffix. With none, an integer is rounded toward zero and a real to nearest. */
enum { KGEN_ROUND, KGEN_ROUND_rte, KGEN_ROUND_rtz, KGEN_ROUND_rtp, KGEN_ROUND_rtn };
enum { KGEN_SATURATE, KGEN_SATURATE_sat };

/* A result rounded to nearest may lie above or below the exact value. This is how far its bits, as
 * an integer, are from those of the result in the rounding asked for. */
KGEN_INLINE int kgen_rounding_step(int rounding, bool is_negative, bool is_above, bool is_below)
{
    const bool goes_down =
        rounding == KGEN_ROUND_rtn || (rounding == KGEN_ROUND_rtz && !is_negative);
    const bool goes_up = rounding == KGEN_ROUND_rtp || (rounding == KGEN_ROUND_rtz && is_negative);
    const int change = (goes_up && is_below) - (goes_down && is_above);
    return is_negative ? -change : change;
}

/* 2^bits, the first real beyond an integer type. */
#define KGEN_BEYOND(type) (2.0f * (KGEN_GREATEST(type) / 2 + 1))

#define KGEN_INTEGER_TO_INTEGER(from, whole, natural, to, name)                                   \
    KGEN_CL to name(from x, bool saturates, int rounding)                                         \
    {                                                                                             \
        if (saturates && x < 0 && (long)x < (long)KGEN_LEAST(to))                                 \
            return KGEN_LEAST(to);                                                                \
        return saturates && x > 0 && (ulong)x > (ulong)KGEN_GREATEST(to) ? KGEN_GREATEST(to) : x; \
    }

#define KGEN_REAL_TO_INTEGER(from, whole, natural, to, name)           \
    KGEN_CL to name(from x, bool saturates, int rounding)              \
    {                                                                  \
        x = rounding == KGEN_ROUND_rte   ? rint(x)                     \
            : rounding == KGEN_ROUND_rtp ? ceil(x)                     \
            : rounding == KGEN_ROUND_rtn ? floor(x)                    \
                                         : x;                          \
        if (x > KGEN_LEAST(to) && x < KGEN_BEYOND(to))                 \
            return (to)x;                                              \
        return x > 0 ? KGEN_GREATEST(to) : x < 0 ? KGEN_LEAST(to) : 0; \
    }

#define KGEN_INTEGER_TO_REAL(from, whole, natural, to, bits, name)                    \
    KGEN_CL to name(from x, bool saturates, int rounding)                             \
    {                                                                                 \
        const to near = (to)x;                                                        \
        const bool fits = near < KGEN_BEYOND(from);                                   \
        return as_##to(as_##bits(near) + kgen_rounding_step(rounding, x < 0,          \
                                                            !fits || (from)near > x,  \
                                                            fits && (from)near < x)); \
    }

#define KGEN_REAL_TO_REAL(from, whole, natural, to, bits, name)                    \
    KGEN_CL to name(from x, bool saturates, int rounding)                          \
    {                                                                              \
        const to near = (to)x;                                                     \
        return as_##to(as_##bits(near) +                                           \
                       kgen_rounding_step(rounding, (x < 0), near > x, x > near)); \
    }

#define KGEN_TO_INTEGER(to)                                      \
    KGEN_EACH_INTEGER(KGEN_INTEGER_TO_INTEGER, to, kgen_to_##to) \
    KGEN_EACH_REAL(KGEN_REAL_TO_INTEGER, to, kgen_to_##to)
#define KGEN_TO_REAL(to, bits)                                      \
    KGEN_EACH_INTEGER(KGEN_INTEGER_TO_REAL, to, bits, kgen_to_##to) \
    KGEN_EACH_REAL(KGEN_REAL_TO_REAL, to, bits, kgen_to_##to)

KGEN_TO_INTEGER(char)
KGEN_TO_INTEGER(uchar)
KGEN_TO_INTEGER(short)
KGEN_TO_INTEGER(ushort)
KGEN_TO_INTEGER(int)
KGEN_TO_INTEGER(uint)
KGEN_TO_INTEGER(long)
KGEN_TO_INTEGER(ulong)
KGEN_TO_REAL(float, int)
KGEN_IF_F64(KGEN_TO_REAL(double, long))

/* Each defines one convert_ function, from every type. `when` is KGEN_IF_F64 or KGEN_ALWAYS. */
#define KGEN_ALWAYS(rest...) rest
#define KGEN_CONVERT(when, name, to, saturation, rounding) \
    when(KGEN_EACH_TYPE(KGEN_CONVERT_FROM, name, to, saturation, rounding))
#define KGEN_CONVERT_VECTOR(when, name, to, n, saturation, rounding) \
    when(KGEN_EACH_TYPE(KGEN_CONVERT_VECTOR_FROM, name, to, n, saturation, rounding))

#define KGEN_CONVERT_FROM(from, whole, natural, name, to, saturation, rounding) \
    KGEN_SCALAR(to, name, (from x),                                             \
                kgen_to_##to(x, KGEN_SATURATE##saturation, KGEN_ROUND##rounding))
#define KGEN_CONVERT_VECTOR_FROM(from, whole, natural, name, to, n, saturation, rounding) \
    KGEN_VECTOR(to, n, name, (from##n x),                                                 \
                kgen_to_##to(x[i], KGEN_SATURATE##saturation, KGEN_ROUND##rounding))

#endif

/* Integer operations that scalar and vector instructions share. */
#ifndef KGEN_SIM_AMDGCN_BITS_H
#define KGEN_SIM_AMDGCN_BITS_H

#include "tools/sim/core/bits.h"

#include <sys/param.h> /* MIN and MAX */

#define AMD_CLAMP(x, least, most) MIN(MAX(x, least), most)

/* The lowest `width` bits, as a signed number. */
SIM_INLINE int64_t sign_extend(uint64_t value, unsigned width)
{
    unsigned unused = width < 64 ? 64 - width : 0;
    return width ? (int64_t)(value << unused) >> unused : 0;
}

/* Each of these gives -1 if there is no such bit. */
SIM_INLINE int32_t lowest_one(uint64_t value)
{
    return value ? __builtin_ctzll(value) : -1;
}

SIM_INLINE int32_t leading_zeros(uint64_t value, int width)
{
    return value ? __builtin_clzll(value) - (64 - width) : -1;
}

SIM_INLINE int32_t leading_signs(int64_t value, int width)
{
    return leading_zeros(value < 0 ? ~value : value, width);
}

SIM_INLINE uint32_t count_ones(uint64_t value)
{
    return __builtin_popcountll(value);
}

/* The low word of a sum or difference. The carry, or borrow, is whether there is more. */
SIM_INLINE uint32_t carrying(uint64_t wide, uint32_t *carry)
{
    *carry = wide >> 32 != 0;
    return (uint32_t)wide;
}

/* How two values stand. A comparison is the set of relations for which it holds. */
enum { AMD_LESS = 1, AMD_EQUAL = 2, AMD_GREATER = 4, AMD_UNORDERED = 8 };
#define AMD_RELATION(a, b) \
    ((a) < (b) ? AMD_LESS : (a) > (b) ? AMD_GREATER : (a) == (b) ? AMD_EQUAL : AMD_UNORDERED)

#endif

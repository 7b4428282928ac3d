/* Integer operations that both instruction sets have. */
#ifndef KGEN_SIM_BITS_H
#define KGEN_SIM_BITS_H

#include "tools/sim/core/lanes.h"

SIM_INLINE uint64_t low_bits(unsigned count)
{
    return sim_first_lanes(count);
}

SIM_INLINE uint64_t reverse_bits(uint64_t value)
{
    value = (value & 0x5555555555555555) << 1 | (value >> 1 & 0x5555555555555555);
    value = (value & 0x3333333333333333) << 2 | (value >> 2 & 0x3333333333333333);
    value = (value & 0x0f0f0f0f0f0f0f0f) << 4 | (value >> 4 & 0x0f0f0f0f0f0f0f0f);
    return __builtin_bswap64(value);
}

#endif

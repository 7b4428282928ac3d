/* Sets of a wave's lanes, and loops over them. */
#ifndef KGEN_SIM_LANES_H
#define KGEN_SIM_LANES_H

#include <stdbool.h>
#include <stdint.h>

enum { SIM_MOST_LANES = 64 };

/* Bit i stands for lane i. */
typedef uint64_t sim_lanes;

/* Lanes 0 to count - 1. */
static inline sim_lanes sim_first_lanes(unsigned count)
{
    return count >= SIM_MOST_LANES ? ~(sim_lanes)0 : ((sim_lanes)1 << count) - 1;
}

/* `lanes` must not be empty. */
static inline unsigned sim_lowest_lane(sim_lanes lanes)
{
    return (unsigned)__builtin_ctzll(lanes);
}

/* Declares `lane` and runs the statement that follows for each of `lanes`, lowest first. */
#define SIM_FOR_EACH_LANE(lane, lanes)                                 \
    for (uint64_t lane##_left = (lanes), (lane) = 0;                   \
         lane##_left && ((lane) = sim_lowest_lane(lane##_left), true); \
         lane##_left &= lane##_left - 1)

/* Marks a static function whose loops over lanes should use wide vectors and fused multiply-add
 * where the processor has them. The binary still runs on processors that do not. */
#if defined(__x86_64__)
#define SIM_VECTORISED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define SIM_VECTORISED
#endif

/* Marks a helper of such a function, which must be compiled into each version of it. */
#define SIM_INLINE static inline __attribute__((always_inline))

#endif

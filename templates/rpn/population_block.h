/* A group runs one program at a time on a block of POPULATION_BLOCK rows, so its branches agree.
 * Each of its work-items has POPULATION_ROWS of them, in quads of neighbours, and decodes a step
 * once for them all. */
#ifndef KGEN_RPN_POPULATION_BLOCK_H
#define KGEN_RPN_POPULATION_BLOCK_H

#include "rpn/population_sizes.h"

#define BLOCK_ITEMS (POPULATION_BLOCK / POPULATION_ROWS)
#define BLOCK_QUADS (POPULATION_ROWS / 4)

/* A GPU keeps the rows in registers; a CPU keeps more of them, in memory. */
#if POPULATION_ROWS <= 32
#define BLOCK_UNROLL KGEN_UNROLL
#else
#define BLOCK_UNROLL
#endif
#define FOR_EACH_OWN_ROW(r) BLOCK_UNROLL for (uint r = 0; r < POPULATION_ROWS; r++)
#define FOR_EACH_OWN_QUAD(q) BLOCK_UNROLL for (uint q = 0; q < BLOCK_QUADS; q++)
#define FOR_EACH_ROW_IN_TURN(r) _Pragma("nounroll") for (uint r = 0; r < POPULATION_ROWS; r++)

typedef float block_rows[POPULATION_ROWS];

/* How far a work-item's row r is from its first. */
KGEN_INLINE uint block_row(uint r)
{
    return r / 4 * (4 * BLOCK_ITEMS) + r % 4;
}

KGEN_INLINE uint block_first_row(void)
{
    return 4 * (uint)get_local_id(0);
}

/* The same two moves for global and for local memory. */
#define BLOCK_MOVES(load, store, space)                                                   \
    KGEN_INLINE void load(block_rows rows, space const float *first)                      \
    {                                                                                     \
        FOR_EACH_OWN_QUAD(q) {                                                            \
            const float4 quad = ((space const float4 *)first)[q * BLOCK_ITEMS];           \
            rows[4 * q] = quad.x;                                                         \
            rows[4 * q + 1] = quad.y;                                                     \
            rows[4 * q + 2] = quad.z;                                                     \
            rows[4 * q + 3] = quad.w;                                                     \
        }                                                                                 \
    }                                                                                     \
    KGEN_INLINE void store(space float *first, const block_rows rows)                     \
    {                                                                                     \
        FOR_EACH_OWN_QUAD(q)                                                              \
            ((space float4 *)first)[q * BLOCK_ITEMS] =                                    \
                (float4)(rows[4 * q], rows[4 * q + 1], rows[4 * q + 2], rows[4 * q + 3]); \
    }
BLOCK_MOVES(block_load, block_store, __global)
BLOCK_MOVES(block_unstage, block_stage, __local)

KGEN_INLINE void block_fill(block_rows rows, float value)
{
    FOR_EACH_OWN_ROW(r)
        rows[r] = value;
}

KGEN_INLINE void block_copy(block_rows rows, const block_rows from)
{
    FOR_EACH_OWN_ROW(r)
        rows[r] = from[r];
}

KGEN_INLINE void block_swap_if(bool swaps, block_rows a, block_rows b)
{
    FOR_EACH_OWN_ROW(r) {
        const float first = a[r], second = b[r];
        a[r] = swaps ? second : first;
        b[r] = swaps ? first : second;
    }
}

/* A block is summed in an order that no schedule changes: each quad as (a + b) + (c + d), and then
 * the second half of those sums is added to the first until one is left. A work-item's own quads
 * are the first to meet. */
KGEN_INLINE float block_fold(float *sums, uint count)
{
    BLOCK_UNROLL
    for (uint i = count - 1; i > 0; i--)
        sums[i ^ 0x80000000u >> clz(i)] += sums[i];
    return sums[0];
}

KGEN_INLINE float block_sum_own(const block_rows rows)
{
    float sums[BLOCK_QUADS];
    FOR_EACH_OWN_QUAD(q)
        sums[q] = (rows[4 * q] + rows[4 * q + 1]) + (rows[4 * q + 2] + rows[4 * q + 3]);
    return block_fold(sums, BLOCK_QUADS);
}

/* Finishes the sum from what each work-item has left in memory. */
#define BLOCK_SUM_ITEMS(name, space)                  \
    KGEN_INLINE float name(space const float *shares) \
    {                                                 \
        float sums[BLOCK_ITEMS];                      \
        KGEN_UNROLL                                   \
        for (uint i = 0; i < BLOCK_ITEMS; i++)        \
            sums[i] = shares[i];                      \
        return block_fold(sums, BLOCK_ITEMS);         \
    }
BLOCK_SUM_ITEMS(block_sum_local, __local)
BLOCK_SUM_ITEMS(block_sum_global, __global)

#endif

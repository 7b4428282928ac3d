/* Vector addition. The schedule defines GROUP_SIZE and VECTORS_PER_ITEM. */
#include "prelude/prelude.h"

#define GROUP_FLOATS (GROUP_SIZE * VECTORS_PER_ITEM * 4)

/* A whole group's share, 16 bytes at a time. Every load is under way before the first store. */
KGEN_INLINE void add_vectors(__global const float4 *a, __global const float4 *b,
                             __global float4 *sum)
{
    const size_t item = get_local_id(0);
    float4 sums[VECTORS_PER_ITEM];
    KGEN_UNROLL
    for (uint k = 0; k < VECTORS_PER_ITEM; k++)
        sums[k] = a[k * GROUP_SIZE + item] + b[k * GROUP_SIZE + item];
    KGEN_UNROLL
    for (uint k = 0; k < VECTORS_PER_ITEM; k++)
        sum[k * GROUP_SIZE + item] = sums[k];
}

/* Each group adds GROUP_FLOATS neighbours. `sum` may be `a` or `b`. */
__kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
vecadd(__global const float *a, __global const float *b, __global float *sum, ulong count)
{
    const ulong first = (ulong)get_group_id(0) * GROUP_FLOATS;
    const ulong end = first + GROUP_FLOATS;
    const bool aligned = ((size_t)a | (size_t)b | (size_t)sum) % sizeof(float4) == 0;
    if (aligned && end <= count) {
        add_vectors((__global const float4 *)(a + first), (__global const float4 *)(b + first),
                    (__global float4 *)(sum + first));
        return;
    }
    for (ulong i = first + get_local_id(0); i < end && i < count; i += GROUP_SIZE)
        sum[i] = a[i] + b[i];
}

#define DROP_IN_GROUP_SIZE 256
#define LOADS_IN_FLIGHT 8

/* The drop-in entry point. `stride` is the number of work-items in the launch.
 *
 * Its host passes exactly these 32 bytes, so it may not ask for the size of the group or the grid,
 * which would add hidden arguments on AMD. That host starts only one group on each compute unit,
 * so each work-item must keep several loads in flight by itself. Positions have 64 bits, since
 * they step past `n`. */
__kernel __attribute__((reqd_work_group_size(DROP_IN_GROUP_SIZE, 1, 1))) void
vector_add_kernel(__global const float *A, __global const float *B, __global float *C, uint n,
                  uint stride)
{
    const ulong step = stride;
    ulong i = (ulong)get_group_id(0) * DROP_IN_GROUP_SIZE + get_local_id(0);
    for (; i + (LOADS_IN_FLIGHT - 1) * step < n; i += LOADS_IN_FLIGHT * step) {
        float sums[LOADS_IN_FLIGHT];
        KGEN_UNROLL
        for (uint k = 0; k < LOADS_IN_FLIGHT; k++)
            sums[k] = A[i + k * step] + B[i + k * step];
        KGEN_UNROLL
        for (uint k = 0; k < LOADS_IN_FLIGHT; k++)
            C[i + k * step] = sums[k];
    }
    for (; i < n; i += step)
        C[i] = A[i] + B[i];
}

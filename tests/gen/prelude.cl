/* Uses all that a prelude promises, so that every compiler is asked for all of it. */
#include "prelude/prelude.h"

KGEN_INLINE ulong place(uint axis)
{
    return get_global_id(axis) + get_global_size(axis) + get_num_groups(axis) + get_group_id(axis) +
           get_local_size(axis) + get_local_id(axis);
}

__kernel void work_items(__global ulong *out)
{
    KGEN_UNROLL
    for (uint axis = 0; axis < 3; axis++)
        out[3 * get_global_id(0) + axis] = place(axis);
}

__kernel void reals(__global float4 *single, __global double *wide, uint count)
{
    KGEN_INDEPENDENT_ITERATIONS
    for (uint i = 0; i < count; i++)
        wide[i] = fma(fabs(wide[i]), sqrt(wide[i]), floor(wide[i])) + rint(wide[i]) +
                  as_double(as_ulong(wide[i]) + 1);
    float4 v = single[0];
    float2 rounded = (float2)(floor(v.x) + ceil(v.x), rint(v.y) + trunc(v.y));
    v.x = fma(fabs(v.x), sqrt(v.y), rounded.x / rounded.y);
    if (KGEN_RARELY(as_int(v.z) < 0))
        v.zw = (float2)(INFINITY, as_float(as_uint(NAN) + 1));
    single[0] = v;
}

__kernel void integers(__global uint4 *narrow, __global ulong *wide, int a, long b)
{
    uint2 v = narrow[0].xy;
    narrow[0] = (uint4)(clz(v.x), mul_hi(v.x, v.y), min(v.x, v.y), max(a, mul_hi(a, (int)v.x)));
    wide[0] = clz(wide[0]) + mul_hi(wide[0], wide[1]) + min(b, mul_hi(b, b)) + (uchar)a + (ushort)b;
}

#define EVERY_ATOMIC(at)                                                             \
    (atomic_add(at, 1) ^ atomic_sub(at, 2) ^ atomic_min(at, 3) ^ atomic_max(at, 4) ^ \
     atomic_and(at, 5) ^ atomic_or(at, 6) ^ atomic_xor(at, 7) ^ atomic_xchg(at, 8) ^ \
     atomic_inc(at) ^ atomic_dec(at) ^ atomic_cmpxchg(at, 8, 9))

__kernel void atomics(__global uint *counts, __global int *signs)
{
    __local uint count;
    __local int sign;
    if (get_local_id(0) == 0)
        count = sign = 0;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    counts[1 + get_global_id(0)] = EVERY_ATOMIC(counts) ^ EVERY_ATOMIC(&count);
    signs[1 + get_global_id(0)] = EVERY_ATOMIC(signs) ^ EVERY_ATOMIC(&sign);
}

/* What a user's source may hold. features.yaml says what each kernel must give. */
#include "features.h"
#include <features.h>

#ifdef NEVER_DEFINED
#include <stdio.h>
#endif

__kernel void version(__global int *out)
{
    out[0] = __OPENCL_VERSION__;
    out[1] = __OPENCL_C_VERSION__;
    out[2] = __LINE__;
    out[3] = OFFSET + sizeof(REAL) + FLAG;
#if defined(__IMAGE_SUPPORT__) || defined(cl_khr_fp16) || defined(__FAST_RELAXED_MATH__)
    out[0] = 0;
#endif
}

/* (1 + 2^-12)^2 - (1 + 2^-11) is 0 unless it is fused. */
#pragma OPENCL FP_CONTRACT ON
__kernel void unfused(__global float *x)
{
    _Pragma("STDC FP_CONTRACT ON") float a = x[0], b = x[1];
    x[0] = a * a - b;
    x[1] = fma(a, a, -b);
}

__kernel void values(char a, particle p, ushort b, float3 v, ulong c, uchar2 d, __global long *out)
{
    const long found[] = {a,
                          p.tag,
                          convert_long_sat(p.position.z + p.weight),
                          p.counts[2],
                          p.range,
                          b,
                          convert_long_sat(v.x * v.z),
                          c >> 1,
                          d.y};
    for (int i = 0; i < 9; i++)
        out[i] = found[i];
}

__kernel void vectors(char3 a, uchar4 b, char8 c, uchar16 d, short2 e, ushort3 f, short8 g, int3 h,
                      double2 i, __global int *out)
{
    vstore16((int16)(a.x, a.z, b.w, c.s1, c.s7, d.s0, d.sf, e.y, f.x, f.z, g.s0, g.s7, h.x, h.z,
                     convert_int2_sat(i)),
             0, out);
}

/* Padding, and the fourth lane of a float3, are undefined here. */
__kernel void structs(__global particle *all, __global float3 *moved, __constant float4 *steps)
{
    size_t i = get_global_id(0);
    particle p = all[i];
    p.position += steps[i % 2].xyz;
    p.counts[i % 3] = p.tag;
    all[i] = p;
    moved[i] = p.position * 2;
    if (i == 2) {
        particle made;
        made.tag = 1;
        made.position = 2;
        made.weight = 3;
        for (int k = 0; k < 3; k++)
            made.counts[(k + p.tag % 2 + 1) % 3] = 4;
        made.range = FAR;
        all[i] = made;
    }
}

__kernel void reverse(__global float4 rows[], __local uchar *marks, __local float4 *tile)
{
    __local int own[3];
    size_t i = get_local_id(0), last = get_local_size(0) - 1;
    marks[i] = i;
    tile[i] = rows[get_global_id(0)];
    if (i < 3)
        own[i] = 100 * i;
    barrier(CLK_LOCAL_MEM_FENCE);
    rows[get_global_id(0)] = tile[last - i] + (float4)(marks[last - i], own[i % 3], 0, 0);
}

__kernel void histogram(__global const uchar *data, __global uint *bins, __global half *halves)
{
    size_t i = get_global_id(0);
    atomic_inc(&bins[data[i] % 4]);
    vstore_half(vload_half(i, halves) * 0.5f, i, halves);
}

__kernel void functions(__global float *x, __global double *y)
{
    size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
    x[i] = sin(x[i]) / sqrt(x[i]) + native_exp(x[i] * 0.25f) * x[i];
    y[i] = log(y[i]) * y[i] + 1 / y[i];
}

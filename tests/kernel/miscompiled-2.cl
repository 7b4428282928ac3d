/* More of what miscompiled.cl holds. Stored digests know a spec by all its checks. */

/* The second of the three is a signalling NaN. */
__kernel void order(__global const uint *bits, __global float *y)
{
    size_t i = get_global_id(0);
    const float a = as_float(bits[i]), b = as_float(bits[i + 1]), c = as_float(bits[i + 2]);
    y[i] = fmax(fmax(a, b), c);
    y[i + 1] = fmin(fmin(-a, -b), -c);
    y[i + 2] = (a >= 3) | (b >= 3) | (c >= 3);
    y[i + 3] = all((float3)(a, b, c) > 0.5f) + 2 * any((float4)(a, b, c, c) > 3.5f);
}

__kernel void differ(__global const uchar8 *x, __global ulong *y)
{
    size_t i = get_global_id(0);
    const uchar8 d = abs_diff(x[i], x[i ^ 1]);
    y[i] = ((d.s2 * 33ul + d.s3) * 33 + d.s6) * 33 + d.s7 + d.s0 + d.s1 + d.s4 + d.s5;
}

/* This one is PoCL's fault, unless the prelude prevents it. */
__kernel void round_large(__global double *y)
{
    y[0] = rint(0x1p127) + floor(0x1p127) + ceil(0x1p127) + trunc(0x1p127);
    y[1] = rint(0x1p100f) + floor(0x1p100f) + ceil(0x1p100f) + trunc(0x1p100f);
    y[2] = convert_uchar_sat_rte(0x1p127);
}

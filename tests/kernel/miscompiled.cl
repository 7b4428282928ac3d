/* LLVM's AMDGPU code generator gets each of these wrong, unless kgen-cc prevents it. */

__kernel void divide(__global const short *x, __global ulong *y, uchar d)
{
    size_t i = get_global_id(0);
    y[4 * i] = (ulong)x[i] / 7;
    y[4 * i + 1] = (ulong)x[i] / d;
    y[4 * i + 2] = (uint)x[i] % d;
    y[4 * i + 3] = ((ulong)(uchar)x[i] - d) / d;
}

__kernel void widen(__global const uint *x, __global float *y)
{
    size_t i = get_global_id(0);
    uint v = x[i] * x[i ^ 1];
    y[3 * i] *= as_float((int)(char)v);
    y[3 * i + 1] += as_float((int)(short)(v * 3));
    y[3 * i + 2] *= as_float((int)(v * 7) >> 16);
}

__kernel void invert(__global const uint *x, __global ulong *y, ulong a)
{
    size_t i = get_global_id(0);
    y[4 * i] |= ~(ulong)x[i];
    y[4 * i + 1] |= ~((ulong)x[i ^ 1] << 32);
    y[4 * i + 2] = a | ~(ulong)x[i ^ 2];
    y[4 * i + 3] |= x[i ^ 3] ^ 0xffffffff00001234;
}

/* NVIDIA's compilers get each of these wrong. kgen-cc keeps that from PTX, but has no say in what
 * NVIDIA's OpenCL makes of a source. */

/* The first short is -32768. */
__kernel void negate(__global const short *x, __global int *y)
{
    x += 3 * get_global_id(0);
    y[0] = (short)-x[0];
    y[1] = (short)abs(x[0]) / (short)7;
    y[2] = (short)abs(x[0]) == x[1];
}

__kernel void least(__global const int *x, __global int *y)
{
    x += 3 * get_global_id(0);
    y[0] = min(min(-x[0], x[1]), -x[2]);
}

__kernel void least_short(__global const short4 *x, __global int *y)
{
    size_t i = get_global_id(0);
    y[i] = all(x[i] * (short4)-128 > (short4)0);
}

/* The cases cover every value, so the default cannot be reached. */
__kernel void choose(__global const uchar *x, __global ulong *y)
{
    const uint i = get_global_id(0), group = get_group_id(0);
    ulong sum = i;
    switch (x[i] % 4) {
    case 0:
        atom_max(y + 64, (ushort)9029 / (ushort)(x[i + 1] | 1));
        break;
    case 1:
        sum = sum * 33 + x[(4 * group + 41) % 128];
        break;
    case 2:
        if (x[i + 2] > x[i + 3])
            sum = sum * 35 + (x[(2 * group + 19) % 128] & x[(2 * group + 7) % 128]);
        else
            sum += x[i + 4];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    y[i] = sum;
}

/* This one is a fault of NVIDIA's OpenCL alone, which divides the other lanes too, by nothing. */
__kernel void divide_lanes(__global const short *x, __global long4 *y)
{
    long4 v = y[get_global_id(0)];
    v.s32 = convert_long2((short2)x[0]) % (long2)16;
    y[get_global_id(0)] = v;
}

/* The row is 0, which makes negations of the differences. */
__kernel __attribute__((reqd_work_group_size(32, 1, 1))) void least_in_row(__global const int *x,
                                                                           __global int *y)
{
    const int i = get_global_id(0), row = get_local_id(1);
    y[i] = min(min(row - x[3 * i], x[3 * i + 1]), row - x[3 * i + 2]);
}

/* Both numbers are the least of their type, whose magnitude is negative as a signed number. */
__kernel void magnitude(__global const int *x, __global const long *wide, __global int *y, int mark)
{
    size_t i = get_global_id(0);
    y[0] = as_int(abs(x[i])) < 0 ? mark : 2;
    y[1] = as_long(abs(wide[i])) < 0 ? mark : 2;
}

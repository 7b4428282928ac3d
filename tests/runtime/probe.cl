/* The kernels with which the runtime is tested. The schedule defines GROUP_SIZE. */

/* Adds to each word, and notes the group size after the last. */
__kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
add(__global const uint *in, __global uint *out, uint amount, uint count)
{
    const size_t i = get_global_id(0);
    if (i <= count)
        out[i] = i < count ? in[i] + amount : GROUP_SIZE;
}

/* Narrow and wide arguments alternate, so that each needs its own alignment. */
__kernel void echo(int a, double b, float c, long d, uint e, ulong f, __global ulong *out)
{
    out[0] = (long)a;
    out[1] = as_ulong(b);
    out[2] = as_uint(c);
    out[3] = d;
    out[4] = e;
    out[5] = f;
}

__kernel void poke(__global uint *words, int index)
{
    words[index] = 7;
}

__kernel void idle(void)
{
}

/* A function on the pairs of arguments given. It follows functions.h. */
__kernel void results(uint function, __global const float *in, __global float *out)
{
    const size_t i = get_global_id(0);
    out[i] = evaluate(function, in[2 * i], in[2 * i + 1]);
}

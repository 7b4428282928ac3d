#include "gelu.h"

__kernel void gelu(__global const float *x, __global float *y, uint n)
{
    size_t i = get_global_id(0);
    if (i < n)
        y[i] = GAIN * approximate_gelu(x[i]);
}

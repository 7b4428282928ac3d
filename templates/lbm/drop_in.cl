#include "lbm/grid.h"

/* One periodic BGK step on plain populations, laid out as [direction][ny][nx], with a work-item to
 * a cell: the interface that existing D2Q9 host programs call. */
__kernel void lbm_collide_stream_simple(__global const float *restrict f_src,
                                        __global float *restrict f_dst, float omega, int nx, int ny)
{
    const size_t cell = get_global_id(0), cells = (size_t)nx * (size_t)ny;
    if (cell >= cells)
        return;
    const uint y = (uint)(cell / (uint)nx), x = (uint)cell - y * nx;
    float f[DIRECTIONS];
    KGEN_UNROLL
    for (int i = 0; i < DIRECTIONS; i++)
        f[i] =
            f_src[i * cells + (size_t)upstream(y, CY[i], ny) * (uint)nx + upstream(x, CX[i], nx)];
    collide_plain(f, omega);
    KGEN_UNROLL
    for (int i = 0; i < DIRECTIONS; i++)
        f_dst[i * cells + cell] = f[i];
}

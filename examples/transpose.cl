/* Transposes a matrix through a tile of local memory, so that reads and writes are both in rows. */
__kernel __attribute__((reqd_work_group_size(TILE, TILE, 1))) void
transpose(__global const float *in, __global float *out, uint width, uint height)
{
    __local float tile[TILE][TILE + PAD];
    uint i = get_local_id(0), k = get_local_id(1);
    uint left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
    if (left + i < width && top + k < height)
        tile[k][i] = in[(top + k) * width + left + i];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (top + i < height && left + k < width)
        out[(left + k) * height + top + i] = tile[i][k];
}

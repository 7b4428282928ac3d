/* Arguments beyond buffers and words. */

/* Every work-item fills its share of three arrays, and reads the share of the one opposite. */
__kernel void mirror(__global uint *out, __local uchar *bytes, uint each, __local uint4 *quads)
{
    __local uint own[67];
    uint item = get_local_id(0), other = get_local_size(0) - 1 - item;
    bytes[item] = item + 1;
    own[item] = 1000 * item;
    for (uint k = 0; k < each; k++)
        quads[item * each + k] = (uint4)(item, k, 0, 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    uint sum = bytes[other] + own[other];
    for (uint k = 0; k < each; k++) {
        uint4 quad = quads[other * each + k];
        sum += quad.x + quad.y + quad.z + quad.w;
    }
    out[get_global_id(0)] = sum;
}

typedef struct {
    char tag;
    double weight;
    short counts[3];
} record;

__constant int squares[] = {0, 1, 4, 9};

__kernel void values(char a, record r, ushort b, float4 v, uchar c, short d, __constant int *table,
                     __global double *out)
{
    __constant int *chosen = c > 100 ? table : squares;
    const double found[] = {a, r.tag, r.weight, r.counts[c % 3], b, v.x, v.w, c, d, chosen[b % 4]};
    for (int i = 0; i < 10; i++)
        out[i] = found[i];
}

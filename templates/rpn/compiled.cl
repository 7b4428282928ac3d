/* Programs that were fixed at build time, over the rows of a table. The generator defines
 * ROW_INPUTS, ROW_OUTPUTS, ROW_CHOICES, ROWS_PER_ITEM and ROW_GROUP_SIZE, and gives ROW_FUNCTION
 * its body. Nothing else follows this file. */
#include "math/minmax.h"
#include "prelude/prelude.h"

#define ROWS_PER_GROUP (ROW_GROUP_SIZE * ROWS_PER_ITEM)

#if ROWS_PER_ITEM == 1
#define ROW_SPACE __global
#define ROW_WIDTH __attribute__((vec_type_hint(float)))
#else
#define ROW_SPACE __private
#define ROW_WIDTH
#endif

#define ROW_INPUT(column) cells[column * cell_stride]
#define ROW_OUTPUT(column) results[column * result_stride]
#define ROW_FUNCTION                                                                        \
    KGEN_INLINE void row_evaluate(ROW_SPACE const float *restrict cells, ulong cell_stride, \
                                  ROW_SPACE float *restrict results, ulong result_stride)

ROW_FUNCTION;

/* On a CPU each of these is several instructions, and a compiler needs ten times as long for a
 * function that has thousands of them in line. */
#if KGEN_CPU && ROW_CHOICES > 500
static __attribute__((noinline)) float row_min(float x, float y)
{
    return kgen_min(x, y);
}

static __attribute__((noinline)) float row_max(float x, float y)
{
    return kgen_max(x, y);
}

#define kgen_min row_min
#define kgen_max row_max
#endif

#if ROWS_PER_ITEM == 1

/* A long program, or a wide table, needs all the registers for one row. It reads each cell when it
 * comes to it. */
KGEN_INLINE void row_evaluate_group(__global const float *inputs, ulong input_stride,
                                    __global float *outputs, ulong output_stride, uint rows)
{
    const uint row = get_local_id(0);
    if (row < rows)
        row_evaluate(inputs + row, input_stride, outputs + row, output_stride);
}

#else

/* A work-item holds runs of four rows, and its neighbour the next four. Every load is under way
 * before the first is needed. */
KGEN_INLINE void row_evaluate_wide(__global const float *inputs, ulong input_stride,
                                   __global float *outputs, ulong output_stride)
{
    const uint first = 4 * get_local_id(0);
    float cells[(ROW_INPUTS + 1) * ROWS_PER_ITEM], results[ROW_OUTPUTS * ROWS_PER_ITEM];
    KGEN_UNROLL
    for (int at = 0; at < ROW_INPUTS * ROWS_PER_ITEM; at += 4) {
        __global const float *column = inputs + at / ROWS_PER_ITEM * input_stride + first;
        const float4 run = *(__global const float4 *)(column + at % ROWS_PER_ITEM * ROW_GROUP_SIZE);
        cells[at] = run.x, cells[at + 1] = run.y, cells[at + 2] = run.z, cells[at + 3] = run.w;
    }
    KGEN_UNROLL
    for (int k = 0; k < ROWS_PER_ITEM; k++)
        row_evaluate(cells + k, ROWS_PER_ITEM, results + k, ROWS_PER_ITEM);
    KGEN_UNROLL
    for (int at = 0; at < ROW_OUTPUTS * ROWS_PER_ITEM; at += 4) {
        __global float *column = outputs + at / ROWS_PER_ITEM * output_stride + first;
        *(__global float4 *)(column + at % ROWS_PER_ITEM * ROW_GROUP_SIZE) =
            (float4)(results[at], results[at + 1], results[at + 2], results[at + 3]);
    }
}

KGEN_INLINE void row_evaluate_one(__global const float *inputs, ulong input_stride,
                                  __global float *outputs, ulong output_stride)
{
    float cells[ROW_INPUTS + 1], results[ROW_OUTPUTS];
    KGEN_UNROLL
    for (int i = 0; i < ROW_INPUTS; i++)
        cells[i] = inputs[i * input_stride];
    row_evaluate(cells, 1, results, 1);
    KGEN_UNROLL
    for (int i = 0; i < ROW_OUTPUTS; i++)
        outputs[i * output_stride] = results[i];
}

KGEN_INLINE void row_evaluate_group(__global const float *inputs, ulong input_stride,
                                    __global float *outputs, ulong output_stride, uint rows)
{
    const ulong strides =
        (ROW_INPUTS > 1 ? input_stride : 0) | (ROW_OUTPUTS > 1 ? output_stride : 0);
    if (rows == ROWS_PER_GROUP && strides % 4 == 0 &&
        ((size_t)inputs | (size_t)outputs) % sizeof(float4) == 0) {
        row_evaluate_wide(inputs, input_stride, outputs, output_stride);
        return;
    }
#pragma nounroll
    for (uint row = get_local_id(0); row < rows; row += ROW_GROUP_SIZE)
        row_evaluate_one(inputs + row, input_stride, outputs + row, output_stride);
}

#endif

/* Row r of column c is at c * stride + r. Start one group for every ROWS_PER_GROUP rows. */
__kernel ROW_WIDTH __attribute__((reqd_work_group_size(ROW_GROUP_SIZE, 1, 1))) void
rpn_compiled(__global const float *restrict inputs, ulong input_stride,
             __global float *restrict outputs, ulong output_stride, ulong rows)
{
    const ulong first = (ulong)get_group_id(0) * ROWS_PER_GROUP;
    if (first < rows)
        row_evaluate_group(inputs + first, input_stride, outputs + first, output_stride,
                           (uint)min(rows - first, (ulong)ROWS_PER_GROUP));
}

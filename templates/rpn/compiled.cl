/* Programs that were fixed at build time, over the rows of a table. The generator defines
 * ROW_INPUTS, ROW_OUTPUTS, ROWS_PER_ITEM and ROW_GROUP_SIZE, and gives ROW_FUNCTION its body. */
#include "prelude/prelude.h"

/* Hosts count groups by this, whatever the other numbers are. */
#define ROWS_PER_GROUP 1024

#if ROWS_PER_ITEM == 1
#define ROW_SPACE __global
#else
#define ROW_SPACE __private
#endif

#define ROW_INPUT(column) cells[column * cell_stride]
#define ROW_OUTPUT(column) results[column * result_stride]
#define ROW_FUNCTION                                                                        \
    KGEN_INLINE void row_evaluate(ROW_SPACE const float *restrict cells, ulong cell_stride, \
                                  ROW_SPACE float *restrict results, ulong result_stride)

ROW_FUNCTION;

#if ROWS_PER_ITEM == 1

/* A long program, or a wide table, needs all the registers for one row. It reads each cell when it
 * comes to it. */
KGEN_INLINE void row_evaluate_group(__global const float *inputs, ulong input_stride,
                                    __global float *outputs, ulong output_stride, uint rows)
{
#pragma nounroll
    for (uint row = get_local_id(0); row < rows; row += ROW_GROUP_SIZE)
        row_evaluate(inputs + row, input_stride, outputs + row, output_stride);
}

#else

/* A work-item holds runs of four rows, and its neighbour the next four. */
KGEN_INLINE uint row_number(uint held)
{
    return (held / 4 * ROW_GROUP_SIZE + (uint)get_local_id(0)) * 4 + held % 4;
}

KGEN_INLINE void row_load_wide(__global const float *column, float *cells)
{
    KGEN_UNROLL
    for (uint k = 0; k < ROWS_PER_ITEM; k += 4) {
        const float4 run = *(__global const float4 *)(column + row_number(k));
        cells[k] = run.x, cells[k + 1] = run.y, cells[k + 2] = run.z, cells[k + 3] = run.w;
    }
}

KGEN_INLINE void row_store_wide(__global float *column, const float *cells)
{
    KGEN_UNROLL
    for (uint k = 0; k < ROWS_PER_ITEM; k += 4)
        *(__global float4 *)(column + row_number(k)) =
            (float4)(cells[k], cells[k + 1], cells[k + 2], cells[k + 3]);
}

/* Past the table's end it repeats the last row, so that the same code can evaluate them all. */
KGEN_INLINE void row_load_narrow(__global const float *column, uint rows, float *cells)
{
    KGEN_UNROLL
    for (uint k = 0; k < ROWS_PER_ITEM; k++)
        cells[k] = column[min(row_number(k), rows - 1)];
}

KGEN_INLINE void row_store_narrow(__global float *column, uint rows, const float *cells)
{
    KGEN_UNROLL
    for (uint k = 0; k < ROWS_PER_ITEM; k++)
        if (row_number(k) < rows)
            column[row_number(k)] = cells[k];
}

/* Every load is under way before the first is needed. */
KGEN_INLINE void row_evaluate_group(__global const float *inputs, ulong input_stride,
                                    __global float *outputs, ulong output_stride, uint rows)
{
    const ulong strides = (ROW_INPUTS > 1 ? input_stride : 0) | (ROW_OUTPUTS > 1 ? output_stride : 0);
    const bool wide = rows == ROWS_PER_GROUP && strides % 4 == 0 &&
                      ((size_t)inputs | (size_t)outputs) % sizeof(float4) == 0;
    float cells[(ROW_INPUTS + 1) * ROWS_PER_ITEM], results[ROW_OUTPUTS * ROWS_PER_ITEM];
    if (KGEN_RARELY(!wide)) {
        KGEN_UNROLL
        for (int i = 0; i < ROW_INPUTS; i++)
            row_load_narrow(inputs + i * input_stride, rows, cells + i * ROWS_PER_ITEM);
    } else {
        KGEN_UNROLL
        for (int i = 0; i < ROW_INPUTS; i++)
            row_load_wide(inputs + i * input_stride, cells + i * ROWS_PER_ITEM);
    }
    KGEN_UNROLL
    for (uint k = 0; k < ROWS_PER_ITEM; k++)
        row_evaluate(cells + k, ROWS_PER_ITEM, results + k, ROWS_PER_ITEM);
    if (KGEN_RARELY(!wide)) {
        KGEN_UNROLL
        for (int i = 0; i < ROW_OUTPUTS; i++)
            row_store_narrow(outputs + i * output_stride, rows, results + i * ROWS_PER_ITEM);
    } else {
        KGEN_UNROLL
        for (int i = 0; i < ROW_OUTPUTS; i++)
            row_store_wide(outputs + i * output_stride, results + i * ROWS_PER_ITEM);
    }
}

#endif

/* Row r of column c is at c * stride + r. Start one group for every ROWS_PER_GROUP rows. */
__kernel __attribute__((reqd_work_group_size(ROW_GROUP_SIZE, 1, 1))) void
rpn_compiled(__global const float *restrict inputs, ulong input_stride,
             __global float *restrict outputs, ulong output_stride, ulong rows)
{
    const ulong first = (ulong)get_group_id(0) * ROWS_PER_GROUP;
    if (first < rows)
        row_evaluate_group(inputs + first, input_stride, outputs + first, output_stride,
                           (uint)min(rows - first, (ulong)ROWS_PER_GROUP));
}

/* Programs that arrive at run time. The schedule defines POPULATION_ROWS, the rows of a work-item,
 * and POPULATION_BATCH, the programs that a group runs on a block before it turns to another.
 *
 * In a table, columns are `column_stride` floats apart, which is whole blocks, and the target comes
 * first. A launch covers `rows` rows from `first_row`, where a block begins. */
#include "rpn/population_backward.h"
#include "rpn/population_translate.h"

enum { POPULATION_MSE = 1, POPULATION_MAE = 2 }; /* as in kgen_rpn_loss */

/* A driver takes seconds over each interpreter in a module. So PTX and HSACO hold only the
 * schedules that suit their kgen_device_class; the others' kernels are empty, and the library
 * refuses them. */
#if !defined(KGEN_BUILTIN)
#define POPULATION_IS_WANTED 1
#elif defined(__NVPTX__)
#define POPULATION_IS_WANTED (POPULATION_SUITS & 2)
#else
#define POPULATION_IS_WANTED (POPULATION_SUITS & 4)
#endif

/* Only the device knows how much of the workspace a group needs. As many groups as fit share the
 * tasks out, and the others have none. They are a multiple of `wave`, the number that the device
 * runs at once, so that it is never left with a few. Neighbouring tasks are on one block, which
 * stays cached. */
typedef struct {
    uint first, stride, end;
    __global float *workspace;
} population_tasks;

KGEN_INLINE uint population_blocks(uint rows)
{
    return (rows + POPULATION_BLOCK - 1) / POPULATION_BLOCK;
}

KGEN_INLINE population_tasks population_share_out(uint task_count, __global float *workspace,
                                                  uint workspace_blocks, uint blocks_each,
                                                  uint wave)
{
    const uint group = (uint)get_group_id(0);
    const uint room = workspace_blocks / max(blocks_each, 1u);
    const uint groups = min((uint)get_num_groups(0), room > wave ? room / wave * wave : room);
    const population_tasks tasks = {group, groups, group < groups ? task_count : 0,
                                    workspace + (ulong)group * blocks_each * POPULATION_BLOCK};
    return tasks;
}

/* Sets to zero the rows from `rows` on, which only pad the block. */
KGEN_INLINE void population_trim(block_rows values, uint rows)
{
    if (rows < POPULATION_BLOCK) {
        FOR_EACH_OWN_ROW(r)
            values[r] = block_first_row() + block_row(r) < rows ? values[r] : 0;
    }
}

/* Turns outputs into errors, and returns this work-item's share of their loss. */
KGEN_INLINE float population_loss(block_rows values, __global const float *targets, uint rows,
                                  uint loss)
{
    block_rows terms;
    block_load(terms, targets);
    FOR_EACH_OWN_ROW(r)
        values[r] -= terms[r];
    population_trim(values, rows);
    FOR_EACH_OWN_ROW(r)
        terms[r] = loss == POPULATION_MSE ? values[r] * values[r] : fabs(values[r]);
    return block_sum_own(terms);
}

KGEN_INLINE void population_write(__global float *first, const block_rows values, uint rows)
{
    if (rows >= POPULATION_BLOCK && (size_t)first % sizeof(float4) == 0) {
        block_store(first, values);
        return;
    }
    FOR_EACH_OWN_ROW(r)
        if (block_first_row() + block_row(r) < rows)
            first[block_row(r)] = values[r];
}

/* With a loss, `results` is the sum over each block, as [block][program]. With POPULATION_OUTPUTS
 * it is each program's outputs, `result_stride` apart. */
__kernel __attribute__((reqd_work_group_size(BLOCK_ITEMS, 1, 1))) void
population_run(__global const uint *entries, __global const uint *steps,
               __global const float *constants, __global const uint *needs,
               __global const float *table, __global float *workspace, __global float *results,
               uint program_count, uint column_stride, uint first_row, uint rows, uint loss,
               uint workspace_blocks, uint wave, uint result_stride)
{
#if POPULATION_IS_WANTED
    __local float4 parked[POPULATION_BLOCK / 4], staged[2 * POPULATION_BLOCK / 4];
    __local float shares[POPULATION_BATCH][BLOCK_ITEMS + 1]; /* padded across the banks */
    const uint item = (uint)get_local_id(0);
    const uint batches = (program_count + POPULATION_BATCH - 1) / POPULATION_BATCH;
    const population_tasks tasks = population_share_out(
        batches * population_blocks(rows), workspace, workspace_blocks, needs[NEEDED_SLOTS], wave);

    for (uint task = tasks.first; task < tasks.end; task += tasks.stride) {
        const uint block = task / batches, first = task % batches * POPULATION_BATCH;
        const uint count = min(program_count - first, (uint)POPULATION_BATCH);
        const uint rows_left = rows - block * POPULATION_BLOCK;
        const uint row = first_row + block * POPULATION_BLOCK + block_first_row();
        run_state s = {table + row + column_stride, column_stride * sizeof(float)};
        s.slots = tasks.workspace + block_first_row();
        s.parked = (__local float *)(parked + item);
        s.staged = (__local float *)(staged + item);
        _Pragma("nounroll") for (uint k = 0; k < count; k++)
        {
            const population_entry entry = ((__global const population_entry *)entries)[first + k];
            block_rows values;
            s.constants = constants + entry.first_constant;
            run_program(&s, (__global const population_step *)steps + entry.first_step, entry,
                        values, false);
            if (loss == POPULATION_OUTPUTS)
                population_write(results + (ulong)(first + k) * result_stride + row, values,
                                 rows_left);
            else
                shares[k][item] = population_loss(values, table + row, rows_left, loss);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (loss != POPULATION_OUTPUTS && item < count)
            results[(ulong)block * program_count + first + item] = block_sum_local(shares[item]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#endif
}

/* `results` is [block][program][sums_each]: the loss's sum, then its derivative by each constant.
 * A group's workspace holds the work-items' shares of those, slots, their adjoints, and tape. */
__kernel __attribute__((reqd_work_group_size(BLOCK_ITEMS, 1, 1))) void population_differentiate(
    __global const uint *entries, __global const uint *steps, __global const float *constants,
    __global const uint *needs, __global const float *table, __global float *workspace,
    __global float *results, uint program_count, uint column_stride, uint first_row, uint rows,
    uint loss, uint workspace_blocks, uint wave, uint sums_each)
{
#if POPULATION_IS_WANTED
    __local float4 parked[POPULATION_BLOCK / 4], staged[3 * POPULATION_BLOCK / 4];
    const uint item = (uint)get_local_id(0), slot_count = needs[NEEDED_SLOTS];
    const uint share_blocks = population_blocks(sums_each * BLOCK_ITEMS);
    const population_tasks tasks =
        population_share_out(program_count * population_blocks(rows), workspace, workspace_blocks,
                             share_blocks + 2 * slot_count + needs[NEEDED_TAPE], wave);

    for (uint task = tasks.first; task < tasks.end; task += tasks.stride) {
        const uint block = task / program_count;
        const uint rows_left = rows - block * POPULATION_BLOCK;
        const uint row = first_row + block * POPULATION_BLOCK + block_first_row();
        const population_entry entry =
            ((__global const population_entry *)entries)[task % program_count];
        __global const population_step *own_steps =
            (__global const population_step *)steps + entry.first_step;
        undo_state s = {{table + row + column_stride, column_stride * sizeof(float)},
                        slot_count * POPULATION_BLOCK,
                        tasks.workspace + BLOCK_ITEMS + item};
        s.run.constants = constants + entry.first_constant;
        s.run.slots = tasks.workspace + share_blocks * POPULATION_BLOCK + block_first_row();
        s.run.tape = s.run.slots + 2 * s.slot_span;
        s.run.parked = (__local float *)(parked + item);
        s.run.staged = (__local float *)(staged + item);

        block_rows values;
        block_fill(values, 0);
        for (uint slot = 0; slot < entry.slot_count; slot++)
            block_store(undo_adjoint(&s, slot), values);
        for (uint k = 0; k + 1 < sums_each; k++)
            s.shares[k * BLOCK_ITEMS] = 0;
        run_program(&s.run, own_steps, entry, values, true);
        tasks.workspace[item] = population_loss(values, table + row, rows_left, loss);
        FOR_EACH_OWN_ROW(r) {
            const float sign = values[r] > 0 ? 1.0f : values[r] < 0 ? -1.0f : 0.0f;
            values[r] = loss == POPULATION_MSE ? 2 * values[r] : sign;
        }
        undo_program(&s, own_steps, entry.step_count, values);

        barrier(CLK_GLOBAL_MEM_FENCE);
        for (uint k = item; k < sums_each; k += BLOCK_ITEMS)
            results[(ulong)task * sums_each + k] =
                block_sum_global(tasks.workspace + k * BLOCK_ITEMS);
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
#endif
}

/* Adds the blocks' sums to the totals, in row order. A total is two floats, the second of which
 * gathers what rounding takes from the first (Knuth's two-sum). */
__kernel __attribute__((reqd_work_group_size(POPULATION_GROUP, 1, 1))) void
population_add_up(__global const float *sums, __global float *totals, uint sum_count, uint blocks,
                  uint is_first)
{
    const size_t i = get_global_id(0);
    if (i >= sum_count)
        return;
    float high = is_first ? 0 : totals[2 * i], low = is_first ? 0 : totals[2 * i + 1];
    for (ulong block = 0; block < blocks; block++) {
        const float term = sums[block * sum_count + i], sum = high + term, taken = sum - high;
        low += (high - (sum - taken)) + (term - taken);
        high = sum;
    }
    totals[2 * i] = high;
    totals[2 * i + 1] = low;
}

/* Divides the totals by the rows. `means` is all the losses, then each program's derivatives. */
__kernel __attribute__((reqd_work_group_size(POPULATION_GROUP, 1, 1))) void
population_divide(__global const float *totals, __global float *means, uint program_count,
                  uint sums_each, float rows)
{
    const size_t i = get_global_id(0);
    const uint program = (uint)i / sums_each, k = (uint)i % sums_each;
    if (program >= program_count)
        return;
    const float loss = (totals[2 * (i - k)] + totals[2 * (i - k) + 1]) / rows;
    if (k == 0)
        means[program] = loss < INFINITY ? loss : INFINITY;
    else
        means[program_count + i - program - 1] =
            loss < INFINITY ? (totals[2 * i] + totals[2 * i + 1]) / rows : 0;
}

/* The interpreter. The operations are numbered by how much code each is given:
 *
 * - quick ones, such as add, are written out for every row and for each place of their operand;
 * - unrolled ones, such as exp, are written out for every row;
 * - the other narrow ones, and then the wide ones, have one copy in a loop over the rows. */
#ifndef KGEN_RPN_POPULATION_FORWARD_H
#define KGEN_RPN_POPULATION_FORWARD_H

#include "math/trigonometric.h"
#include "rpn/population_block.h"
#include "rpn/population_steps.h"

#define RUN_FAILURE_WORDS ((POPULATION_ROWS + 31) / 32)

/* The operations below this number never reach the loop, which needs no copy of them. */
#define RUN_ONE_MORE(number, name) +1
enum { POPULATION_ALWAYS_UNROLLED = 0 FOR_EACH_UNROLLED_OPERATION(RUN_ONE_MORE) };

/* Each pointer to rows is to the work-item's first. */
typedef struct {
    __global const float *columns;
    uint column_bytes;
    __global const float *constants;
    __global float *slots;
    __global float *tape; /* the end of what has been kept for the backward pass */
    __local float *parked;
    __local float *staged; /* blocks through which a loop can reach rows that are in registers */
    uint failed[RUN_FAILURE_WORDS]; /* a bit for each row */
} run_state;

KGEN_INLINE __global const float *run_column(const run_state *s, uint column)
{
    return (__global const float *)((__global const char *)s->columns +
                                    (ulong)column * s->column_bytes);
}

KGEN_INLINE void run_fail_if(run_state *s, bool fails, uint r)
{
    s->failed[RUN_FAILURE_WORDS > 1 ? r / 32 : 0] |= (uint)fails << r % 32;
}

/* From global memory. */
KGEN_INLINE void run_fetch(const run_state *s, block_rows rows, uint place, uint number)
{
    if (place == PLACE_COLUMN || place == PLACE_SLOT)
        block_load(rows, place == PLACE_SLOT ? s->slots + number * POPULATION_BLOCK
                                             : run_column(s, number));
    else
        block_fill(rows, place == PLACE_CONSTANT ? s->constants[number] : (float)number);
}

KGEN_INLINE void run_keep(run_state *s, const block_rows rows)
{
    block_store(s->tape, rows);
    s->tape += POPULATION_BLOCK;
}

#define RUN_QUICK_CASE(k, operand)                                 \
    if (!POPULATION_QUICK_##k##_COMMUTES && bits & STEP_SWAPPED) { \
        FOR_EACH_OWN_ROW(r)                                        \
            value[r] = POPULATION_QUICK_##k(operand, value[r]);    \
    } else {                                                       \
        FOR_EACH_OWN_ROW(r)                                        \
            value[r] = POPULATION_QUICK_##k(value[r], operand);    \
    }
#define RUN_QUICK(operand)                    \
    do {                                      \
        if (bits & STEP_QUICK_SECOND) {       \
            RUN_QUICK_CASE(1, operand)        \
        } else if (bits & STEP_QUICK_THIRD) { \
            RUN_QUICK_CASE(2, operand)        \
        } else {                              \
            RUN_QUICK_CASE(0, operand)        \
        }                                     \
    } while (0)

KGEN_INLINE bool run_all_near(const block_rows angles)
{
    bool are_near = true;
    FOR_EACH_OWN_ROW(r)
        are_near &= kgen_is_near_angle(angles[r]);
    return are_near;
}

/* Returns false if the operation is left to the loop. That is also where angles go that are not all
 * near, so that here the functions of an angle need no branch in each row. */
KGEN_INLINE bool run_unrolled(uint operation, block_rows x, const block_rows y)
{
    switch (operation) {
#define UNROLLED(number, name)                 \
    case number:                               \
        FOR_EACH_OWN_ROW(r)                    \
            x[r] = forward_##name(x[r], y[r]); \
        return true;
        FOR_EACH_UNROLLED_OPERATION(UNROLLED)
#undef UNROLLED
#define ANGULAR(number, name, near_function) \
    case number:                             \
        if (!run_all_near(x))                \
            return false;                    \
        FOR_EACH_OWN_ROW(r)                  \
            x[r] = near_function(x[r]);      \
        return true;
        FOR_EACH_ANGULAR_OPERATION(ANGULAR)
#undef ANGULAR
    }
    return false;
}

KGEN_INLINE void run_narrow(const run_state *s, uint operation, block_rows x, const block_rows y)
{
    block_stage(s->staged, x);
    block_stage(s->staged + POPULATION_BLOCK, y);
    FOR_EACH_ROW_IN_TURN(r) {
        __local float *at = s->staged + block_row(r);
        const float left = at[0], right = at[POPULATION_BLOCK];
        float result = 0;
        switch (operation) {
#define NARROW(number, name)                      \
    case number:                                  \
        if (number >= POPULATION_ALWAYS_UNROLLED) \
            result = forward_##name(left, right); \
        break;
            FOR_EACH_NARROW_OPERATION(NARROW)
#undef NARROW
        }
        at[0] = result;
    }
    block_unstage(x, s->staged);
}

KGEN_INLINE void run_wide(run_state *s, uint operation, __global float *slots)
{
    FOR_EACH_ROW_IN_TURN(r) {
        bool fails = false;
        switch (operation) {
#define WIDE(number, name)                            \
    case number:                                      \
        fails = forward_##name(slots + block_row(r)); \
        break;
            FOR_EACH_WIDE_OPERATION(WIDE)
#undef WIDE
        }
        run_fail_if(s, fails, r);
    }
}

/* The operations that give nothing to the accumulator. */
KGEN_INLINE void run_final(run_state *s, population_step step, block_rows value)
{
    const uint operation = step_operation(step);
    __global float *slots = s->slots + step_operand(step) * POPULATION_BLOCK;
    if (operation == OPERATION_SAVE) {
        block_store(slots, value);
    } else if (operation == OPERATION_VERIFY) {
        FOR_EACH_OWN_ROW(r)
            run_fail_if(s, !(fabs(value[r]) < INFINITY), r);
    } else if (operation != OPERATION_NOTHING) {
        run_wide(s, operation, slots);
        block_fill(value, 0); /* frees its registers meanwhile */
    }
}

KGEN_INLINE void run_slow(run_state *s, population_step step, block_rows value,
                          const block_rows held)
{
    const uint operation = step_operation(step), place = step_operand_place(step);
    if (operation >= POPULATION_NARROW_OPERATIONS) {
        run_final(s, step, value);
        return;
    }
    block_rows operand;
    block_fill(operand, 0);
    if (place != PLACE_NONE) {
        if (place == PLACE_HELD)
            block_copy(operand, held);
        else if (place == PLACE_PARKED)
            block_unstage(operand, s->parked);
        else
            run_fetch(s, operand, place, step_operand(step));
        block_swap_if(step.x & STEP_SWAPPED, value, operand);
    }
    if (!run_unrolled(operation, value, operand))
        run_narrow(s, operation, value, operand);
}

KGEN_INLINE void run_start(const run_state *s, population_step step, block_rows value,
                           block_rows held)
{
    if (step.x & STEP_HOLD)
        block_copy(held, value);
    if (step.x & STEP_PARK)
        block_stage(s->parked, value);
    if (step.x & STEP_START_COLUMN)
        block_load(value, run_column(s, step_leaf(step)));
    else
        run_fetch(s, value, step_leaf_place(step), step_leaf(step));
}

KGEN_INLINE void run_tape(run_state *s, population_step step, const block_rows value,
                          const block_rows held)
{
    run_keep(s, value);
    if (step_operand_place(step) == PLACE_HELD) {
        run_keep(s, held);
    } else if (step_operand_place(step) == PLACE_PARKED) {
        block_rows parked;
        block_unstage(parked, s->parked);
        run_keep(s, parked);
    }
}

/* The work-items read the start of the program between them, which brings it into the cache at one
 * go. The result, which is always 0, keeps the compiler from dropping the reads. */
KGEN_INLINE uint run_warm_up(const run_state *s, __global const population_step *steps,
                             population_entry entry)
{
    const uint item = (uint)get_local_id(0);
    const uint bits = item < entry.step_count ? steps[item].x : 0;
    const float number = item < entry.constant_count ? s->constants[item] : 0;
    return (bits == ~0u) & (number < 0);
}

/* Leaves the program's result in `value`. If `tapes`, it keeps what the backward pass needs. */
KGEN_INLINE void run_program(run_state *s, __global const population_step *steps,
                             population_entry entry, block_rows value, bool tapes)
{
    block_rows held;
    block_fill(value, NAN);
    block_fill(held, 0);
    for (uint i = 0; i < RUN_FAILURE_WORDS; i++)
        s->failed[i] = i ? 0 : run_warm_up(s, steps, entry);

    for (uint at = 0; at < entry.step_count; at++) {
        const population_step step = steps[at];
        const uint bits = step.x;
        if (bits & (STEP_START_COLUMN | STEP_START_OTHER))
            run_start(s, step, value, held);
        if (tapes && bits & STEP_TAPED)
            run_tape(s, step, value, held);

        if (bits & STEP_QUICK_COLUMN) {
            block_rows column;
            block_load(column, run_column(s, step_operand(step)));
            RUN_QUICK(column[r]);
        } else if (bits & STEP_QUICK_CONSTANT) {
            const float number = s->constants[step_operand(step)];
            RUN_QUICK(number);
        } else if (bits & STEP_QUICK_HELD) {
            RUN_QUICK(held[r]);
        } else if (bits & STEP_QUICK_PARKED) {
            block_rows parked;
            block_unstage(parked, s->parked);
            RUN_QUICK(parked[r]);
        } else {
            run_slow(s, step, value, held);
        }
    }
    if (RUN_FAILURE_WORDS > 1 || KGEN_RARELY(s->failed[0])) {
        FOR_EACH_OWN_ROW(r)
            value[r] = s->failed[r / 32] >> r % 32 & 1 ? NAN : value[r];
    }
}

#endif

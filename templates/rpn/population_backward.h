/* Derivatives with respect to a program's constants, in reverse mode: the steps are undone from the
 * last to the first, and each place stands for the derivative of the loss with respect
 * to what it held, its adjoint. */
#ifndef KGEN_RPN_POPULATION_BACKWARD_H
#define KGEN_RPN_POPULATION_BACKWARD_H

#include "rpn/population_forward.h"

typedef struct {
    run_state run;
    uint slot_span;         /* from a slot to its adjoint, in floats */
    __global float *shares; /* this work-item's, of each constant's derivative, BLOCK_ITEMS apart */
} undo_state;

KGEN_INLINE void undo_take(undo_state *s, block_rows rows)
{
    s->run.tape -= POPULATION_BLOCK;
    block_load(rows, s->run.tape);
}

KGEN_INLINE __global float *undo_adjoint(const undo_state *s, uint slot)
{
    return s->run.slots + s->slot_span + slot * POPULATION_BLOCK;
}

/* Hands an adjoint to the place that was read, if that is in memory and anything depends on it. */
KGEN_INLINE void undo_fetch(const undo_state *s, const block_rows adjoint, uint place, uint number)
{
    if (place == PLACE_CONSTANT) {
        s->shares[number * BLOCK_ITEMS] = block_sum_own(adjoint);
    } else if (place == PLACE_SLOT) {
        block_rows sum;
        block_load(sum, undo_adjoint(s, number));
        FOR_EACH_OWN_ROW(r)
            sum[r] += adjoint[r];
        block_store(undo_adjoint(s, number), sum);
    }
}

/* Both replace x and y by their adjoints, and divide the operations as the forward pass does. Given
 * near angles, a compiler drops the rest of sin and cos by itself. */
KGEN_INLINE bool undo_unrolled(uint operation, block_rows x, block_rows y, const block_rows adjoint)
{
    switch (operation) {
#define UNROLLED_IF(condition, number, name)           \
    case number:                                       \
        if (!(condition))                              \
            return false;                              \
        FOR_EACH_OWN_ROW(r)                            \
            backward_##name(x + r, y + r, adjoint[r]); \
        return true;
#define UNROLLED(number, name) UNROLLED_IF(true, number, name)
#define ANGULAR(number, name, near_function) UNROLLED_IF(run_all_near(x), number, name)
        FOR_EACH_UNROLLED_OPERATION(UNROLLED)
        FOR_EACH_ANGULAR_OPERATION(ANGULAR)
#undef UNROLLED_IF
#undef UNROLLED
#undef ANGULAR
    }
    return false;
}

KGEN_INLINE void undo_narrow(const undo_state *s, uint operation, block_rows x, block_rows y,
                             const block_rows adjoint)
{
    __local float *staged = s->run.staged;
    block_stage(staged, x);
    block_stage(staged + POPULATION_BLOCK, y);
    block_stage(staged + 2 * POPULATION_BLOCK, adjoint);
    FOR_EACH_ROW_IN_TURN(r) {
        __local float *at = staged + block_row(r);
        float left = at[0], right = at[POPULATION_BLOCK];
        switch (operation) {
#define NARROW(number, name)                                          \
    case number:                                                      \
        if (number >= POPULATION_ALWAYS_UNROLLED)                     \
            backward_##name(&left, &right, at[2 * POPULATION_BLOCK]); \
        break;
            FOR_EACH_NARROW_OPERATION(NARROW)
#undef NARROW
        }
        at[0] = left;
        at[POPULATION_BLOCK] = right;
    }
    block_unstage(x, staged);
    block_unstage(y, staged + POPULATION_BLOCK);
}

KGEN_INLINE void undo_wide(const undo_state *s, uint operation, uint slot)
{
    FOR_EACH_ROW_IN_TURN(r) {
        __global const float *slots = s->run.slots + slot * POPULATION_BLOCK + block_row(r);
        switch (operation) {
#define WIDE(number, name)                                            \
    case number:                                                      \
        backward_##name(slots, undo_adjoint(s, slot) + block_row(r)); \
        break;
            FOR_EACH_WIDE_OPERATION(WIDE)
#undef WIDE
        }
    }
}

KGEN_INLINE void undo_operation(undo_state *s, population_step step, block_rows adjoint,
                                block_rows held)
{
    const uint place = step_operand_place(step);
    block_rows value, operand;
    block_fill(value, 0);
    block_fill(operand, 0);
    if (step.x & STEP_TAPED) {
        if (place == PLACE_HELD || place == PLACE_PARKED)
            undo_take(s, operand);
        else
            run_fetch(&s->run, operand, place, step_operand(step));
        undo_take(s, value);
        block_swap_if(step.x & STEP_SWAPPED, value, operand);
    }
    if (!undo_unrolled(step_operation(step), value, operand, adjoint))
        undo_narrow(s, step_operation(step), value, operand, adjoint);
    block_swap_if(step.x & STEP_SWAPPED, value, operand);
    block_copy(adjoint, value);
    if (place == PLACE_HELD)
        block_copy(held, operand);
    else if (place == PLACE_PARKED)
        block_stage(s->run.parked, operand);
    else
        undo_fetch(s, operand, place, step_operand(step));
}

/* `adjoint` starts as that of the result, and the slots' adjoints as zeros. */
KGEN_INLINE void undo_program(undo_state *s, __global const population_step *steps, uint step_count,
                              block_rows adjoint)
{
    block_rows held;
    block_fill(held, 0);
    for (uint left = step_count; left > 0; left--) {
        const population_step step = steps[left - 1];
        const uint operation = step_operation(step);
        if (operation < POPULATION_NARROW_OPERATIONS) {
            undo_operation(s, step, adjoint, held);
        } else if (operation == OPERATION_SAVE) {
            block_load(adjoint, undo_adjoint(s, step_operand(step)));
        } else if (operation != OPERATION_NOTHING) {
            undo_wide(s, operation, step_operand(step));
            block_fill(adjoint, 0);
        }
        undo_fetch(s, adjoint, step_leaf_place(step), step_leaf(step));
        if (step.x & STEP_HOLD)
            block_copy(adjoint, held);
        else if (step.x & STEP_PARK)
            block_unstage(adjoint, s->run.parked);
    }
}

#endif

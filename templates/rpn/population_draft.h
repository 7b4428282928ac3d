/* A program while it is translated. Each value on its stack is a place, or a chain of steps that
 * would compute it. Joining two chains costs nothing, so the deeper can go first, as in Sethi and
 * Ullman's order, and few values ever wait. */
#ifndef KGEN_RPN_POPULATION_DRAFT_H
#define KGEN_RPN_POPULATION_DRAFT_H

#include "rpn/machine_errors.h"
#include "rpn/population_steps.h"

/* Some of the machine's errors, then those of <kgen/rpn_population.h>. */
enum {
    DRAFT_UNKNOWN_OPCODE = MACHINE_UNKNOWN_OPCODE,
    DRAFT_UNDERFLOW = MACHINE_UNDERFLOW,
    DRAFT_WRONG_TYPE = MACHINE_WRONG_TYPE,
    DRAFT_BAD_ARGUMENT = MACHINE_BAD_ARGUMENT,
    DRAFT_NOT_ONE_SCALAR = 9101,
    DRAFT_NO_SUCH_COLUMN = 9102,
    DRAFT_TOO_FEW_CONSTANTS = 9103,
    DRAFT_NOT_A_TREE = 9104,
    DRAFT_TOO_LARGE = 9105,
    DRAFT_UNREADABLE = 9106
};

/* Besides the places. A vector lies in three slots. */
enum { VALUE_CHAIN = 8, VALUE_VECTOR };

typedef struct __attribute__((aligned(8))) {
    ushort kind;
    ushort number; /* of a place; of a chain, how many values wait at once within it */
    ushort head, tail;
} draft_value;

/* `hold` is apart from the step so that joining chains reads nothing. */
typedef struct __attribute__((aligned(16))) {
    population_step step;
    uint hold, next;
} draft_link;

typedef struct {
    __global draft_link *links; /* the first is empty, and begins the program's own chain */
    uint link_count, link_room, last_link;
    uint slot_count, tape_count;
    uint error;
} draft;

KGEN_INLINE void draft_fail(draft *d, uint error)
{
    if (!d->error)
        d->error = error;
}

KGEN_INLINE draft_value draft_place(uint kind, uint number)
{
    const draft_value value = {(ushort)kind, (ushort)number, 0, 0};
    return value;
}

KGEN_INLINE uint draft_slots(draft *d, uint count)
{
    const uint first = d->slot_count;
    d->slot_count += count;
    if (d->slot_count > d->link_room)
        draft_fail(d, DRAFT_TOO_LARGE);
    return first;
}

/* Adds a step to a chain, or starts a chain from a place. */
KGEN_INLINE draft_value draft_extend(draft *d, draft_value value, uint bits, uint operand)
{
    if (d->link_count == d->link_room)
        draft_fail(d, DRAFT_TOO_LARGE);
    else
        d->link_count++;
    const uint link = d->link_count;
    draft_link added = {(population_step)(bits, operand & 0xffff), 0, 0};
    if (value.kind == VALUE_CHAIN) {
        d->links[value.tail].next = link;
    } else {
        added.step.x |= (uint)value.kind << STEP_LEAF_SHIFT |
                        (value.kind == PLACE_COLUMN ? STEP_START_COLUMN : STEP_START_OTHER);
        added.step.y |= (uint)value.number << 16;
        value = draft_place(VALUE_CHAIN, 0);
        value.head = (ushort)link;
    }
    d->links[link] = added;
    value.tail = (ushort)link;
    return value;
}

/* Ends the value's chain with one of the operations that give nothing, and makes it the next part
 * of the program. Chains read only what earlier parts have saved, so any order of them is right. */
KGEN_INLINE void draft_commit(draft *d, draft_value value, uint operation, uint slot)
{
    value = draft_extend(d, value, operation << STEP_OPERATION_SHIFT, slot);
    d->links[d->last_link].next = value.head;
    d->last_link = value.tail;
}

/* Makes a value fit to be used more than once. That goes for a constant too, whose derivative is
 * written by the one step that reads it. */
KGEN_INLINE draft_value draft_share(draft *d, draft_value value)
{
    if (value.kind != VALUE_CHAIN && value.kind != PLACE_CONSTANT)
        return value;
    const uint slot = draft_slots(d, 1);
    draft_commit(d, value, OPERATION_SAVE, slot);
    return draft_place(PLACE_SLOT, slot);
}

KGEN_INLINE uint draft_width(draft_value value)
{
    return value.kind == VALUE_VECTOR ? 3 : 1;
}

KGEN_INLINE draft_value draft_lane(draft_value value, uint lane)
{
    return value.kind == VALUE_VECTOR ? draft_place(PLACE_SLOT, value.number + lane) : value;
}

/* How much it gains by being in the accumulator, and not the operand. */
KGEN_INLINE uint draft_rank(draft_value value)
{
    return value.kind == VALUE_CHAIN ? 2u + value.number : value.kind != PLACE_CONSTANT;
}

/* Runs one chain and then the other, and returns the place where the first one's value waits. */
KGEN_INLINE draft_value draft_join(draft *d, draft_value *first, draft_value second)
{
    draft_value waiting = draft_place(second.number == 0 ? PLACE_HELD : PLACE_PARKED, 0);
    if (second.number < 2) {
        d->links[second.head].hold = STEP_HOLD << second.number;
    } else {
        waiting = draft_place(PLACE_SLOT, draft_slots(d, 1));
        *first = draft_extend(d, *first, OPERATION_SAVE << STEP_OPERATION_SHIFT, waiting.number);
    }
    d->links[first->tail].next = second.head;
    first->tail = second.tail;
    first->number = (ushort)max((uint)first->number, second.number + 1u);
    return waiting;
}

KGEN_INLINE uint draft_quick_bit(uint place)
{
    return place == PLACE_COLUMN     ? STEP_QUICK_COLUMN
           : place == PLACE_CONSTANT ? STEP_QUICK_CONSTANT
           : place == PLACE_HELD     ? STEP_QUICK_HELD
           : place == PLACE_PARKED   ? STEP_QUICK_PARKED
                                     : 0;
}

/* A narrow operation. With one operand, `right` is PLACE_NONE. */
KGEN_INLINE draft_value draft_narrow(draft *d, uint operation, bool is_linear, draft_value left,
                                     draft_value right)
{
    bool swapped = right.kind != PLACE_NONE && draft_rank(right) > draft_rank(left);
    draft_value value = swapped ? right : left, operand = swapped ? left : right;
    const bool waits = operand.kind == VALUE_CHAIN;
    if (waits) {
        operand = draft_join(d, &value, operand);
        swapped = !swapped;
    }
    uint bits = operation << STEP_OPERATION_SHIFT | (uint)operand.kind << STEP_OPERAND_SHIFT |
                (swapped ? STEP_SWAPPED : 0) | (is_linear ? 0 : STEP_TAPED);
    if (operation < POPULATION_QUICK_OPERATIONS)
        bits |= operation * STEP_QUICK_SECOND | draft_quick_bit(operand.kind);
    if (!is_linear)
        d->tape_count += waits ? 2 : 1;
    return draft_extend(d, value, bits, operand.number);
}

/* Lays the program's chain out in order, and returns the number of steps. */
KGEN_INLINE uint draft_write(const draft *d, __global population_step *steps)
{
    uint count = 0;
    for (uint at = d->error ? 0 : d->links[0].next; at; count++) {
        const draft_link link = d->links[at];
        steps[count] = (population_step)(link.step.x | link.hold, link.step.y);
        at = link.next;
    }
    return count;
}

#endif

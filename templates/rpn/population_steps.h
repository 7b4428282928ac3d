/* The form in which the device keeps a population: steps for a machine with one accumulator.
 *
 * A step may first start a new value, by setting the accumulator aside and loading a leaf. It then
 * applies an operation to the accumulator and an operand. So a tree takes one step for each of its
 * operations and none for its leaves. A value that waits for its sibling is held in registers or,
 * if the sibling needs those, parked in local memory. Values that wait deeper still, are used
 * twice, or belong to a wide operation lie in slots in global memory.
 *
 * An operation is narrow if it takes one or two scalars, gives one and cannot fail, and otherwise
 * wide. A wide one reads neighbouring slots and writes those after them. No slot is written twice,
 * so the backward pass finds them all as they were. */
#ifndef KGEN_RPN_POPULATION_STEPS_H
#define KGEN_RPN_POPULATION_STEPS_H

/* x holds the bits below, and y the number of the leaf above that of the operand. Each choice has a
 * bit of its own, since a GPU tests bits faster than it walks a switch. */
typedef uint2 population_step;

enum {
    /* Which quick operation, and which way round. */
    STEP_SWAPPED = 1 << 0, /* the accumulator is the right-hand operand */
    STEP_QUICK_SECOND = 1 << 1,
    STEP_QUICK_THIRD = 1 << 2,

    /* A quick operation's operand. */
    STEP_QUICK_COLUMN = 1 << 3,
    STEP_QUICK_CONSTANT = 1 << 4,
    STEP_QUICK_HELD = 1 << 5,
    STEP_QUICK_PARKED = 1 << 6,

    STEP_HOLD = 1 << 8,
    STEP_PARK = 1 << 9,
    STEP_START_COLUMN = 1 << 10,
    STEP_START_OTHER = 1 << 11,
    STEP_TAPED = 1 << 12, /* the derivative depends on the operands */

    /* Three bits each for two places, then the operation. */
    STEP_LEAF_SHIFT = 13,
    STEP_OPERAND_SHIFT = 16,
    STEP_OPERATION_SHIFT = 19
};

enum {
    PLACE_NONE,
    PLACE_COLUMN,
    PLACE_CONSTANT,
    PLACE_SLOT,
    PLACE_HELD,
    PLACE_PARKED,
    PLACE_INTEGER /* its number is its value */
};

/* The machine's own operations come after those of the opcodes. */
enum {
    OPERATION_NOTHING = POPULATION_OPERATIONS,
    OPERATION_SAVE,  /* to the operand's slot */
    OPERATION_VERIFY /* fails the rows on which the accumulator is not finite */
};

KGEN_INLINE uint step_operation(population_step step)
{
    return step.x >> STEP_OPERATION_SHIFT;
}

KGEN_INLINE uint step_leaf_place(population_step step)
{
    return step.x >> STEP_LEAF_SHIFT & 7;
}

KGEN_INLINE uint step_operand_place(population_step step)
{
    return step.x >> STEP_OPERAND_SHIFT & 7;
}

KGEN_INLINE uint step_leaf(population_step step)
{
    return step.y >> 16;
}

KGEN_INLINE uint step_operand(population_step step)
{
    return step.y & 0xffff;
}

/* Where a program's parts are. A bad program has no steps. */
typedef struct __attribute__((aligned(16))) {
    uint first_step, step_count, first_constant;
    ushort constant_count, slot_count;
} population_entry;

/* The most that any program of the population needs. */
enum { NEEDED_SLOTS, NEEDED_TAPE };

#endif

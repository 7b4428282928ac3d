/* From tokens to steps, a work-item for each program. Everything that depends only on the tokens is
 * settled here: errors, types, and the opcodes that move values about. */
#ifndef KGEN_RPN_POPULATION_TRANSLATE_H
#define KGEN_RPN_POPULATION_TRANSLATE_H

#include "rpn/population_draft.h"
#include "rpn/population_sizes.h"

/* The tokens of <kgen/rpn_population.h>. */
enum {
    TOKEN_COLUMN = 0x8000,
    TOKEN_VECTOR = 0xfffd,
    TOKEN_CONSTANT = 0xfffe,
    TOKEN_PADDING = 0xffff
};

/* What a token does. Those up to MEANING_WIDE may stand in a tree. */
enum {
    MEANING_UNKNOWN,
    MEANING_COLUMN,
    MEANING_CONSTANT,
    MEANING_VECTOR,
    MEANING_LINEAR,
    MEANING_NARROW,
    MEANING_WIDE,
    MEANING_PERMUTATION,
    MEANING_CLEAR,
    MEANING_CHECKPOINT,
    MEANING_ROLLBACK,
    MEANING_VERIFY,
    MEANING_STORE,
    MEANING_RECALL
};

enum { OPERAND_SCALAR, OPERAND_VECTOR, OPERAND_ANY };
enum { MOST_OPERANDS = 8, STORED_VALUES = 8, NO_CHECKPOINT = 0x7fffffff };

/* `pops` and `pushes` have a hexadecimal digit for each operand, the deepest one lowest: its type
 * or, for what a permutation pushes, which operand it is. A wide opcode with operands of any type
 * has one operation for scalars, and the next for vectors. */
typedef struct {
    uint kind, number; /* the operation, or the column */
    uint pop_count, pops, push_count, pushes;
} token_meaning;

KGEN_INLINE token_meaning token_decode(uint token)
{
    token_meaning m = {MEANING_UNKNOWN, 0, 0, 0, 0, 0};
    if (token >= TOKEN_COLUMN) {
        m.kind = token == TOKEN_CONSTANT ? MEANING_CONSTANT
                 : token == TOKEN_VECTOR ? MEANING_VECTOR
                                         : MEANING_COLUMN;
        m.number = token - TOKEN_COLUMN;
        m.push_count = 1;
        return m;
    }
    uint shape = 0;
    switch (token) {
#define DECODE(code, kind, number, pop_count, pop_digits, push_count, push_digits) \
    case code:                                                                     \
        shape = MEANING_##kind | pop_count << 4 | push_count << 8 | number << 12;  \
        m.pops = pop_digits;                                                       \
        m.pushes = push_digits;                                                    \
        break;
        FOR_EACH_POPULATION_OPCODE(DECODE)
#undef DECODE
    }
    m.kind = shape & 15;
    m.pop_count = shape >> 4 & 15;
    m.push_count = shape >> 8 & 15;
    m.number = shape >> 12;
    return m;
}

KGEN_INLINE uint token_digit(uint digits, uint index)
{
    return digits >> 4 * index & 15;
}

/* Prefix order is read backwards, so that an opcode finds its operands, the first one on top. */
typedef struct {
    draft draft;
    bool backwards;
    uint column_count;
    __global const float *constants;
    uint constant_count, constants_taken;
    /* The stack has room for MOST_OPERANDS above `room`. */
    __global draft_value *stack, *checkpoint, *stored;
    uint depth, room, checkpoint_depth;
} token_reader;

KGEN_INLINE void token_push(token_reader *r, draft_value value)
{
    r->stack[r->depth++] = value;
}

/* Once the operands have been popped. */
KGEN_INLINE draft_value token_operand(const token_reader *r, token_meaning m, uint index)
{
    return r->stack[r->depth + (r->backwards ? m.pop_count - 1 - index : index)];
}

KGEN_INLINE uint token_take_constants(token_reader *r, uint count)
{
    r->constants_taken += count;
    const uint first =
        r->backwards ? r->constant_count - r->constants_taken : r->constants_taken - count;
    if (r->constants_taken > r->constant_count)
        draft_fail(&r->draft, DRAFT_TOO_FEW_CONSTANTS);
    return first;
}

KGEN_INLINE void token_vector(token_reader *r)
{
    const uint first = token_take_constants(r, 3), slot = draft_slots(&r->draft, 3);
    for (uint lane = 0; lane < 3; lane++)
        draft_commit(&r->draft, draft_place(PLACE_CONSTANT, first + lane), OPERATION_SAVE,
                     slot + lane);
    token_push(r, draft_place(VALUE_VECTOR, slot));
}

KGEN_INLINE void token_narrow(token_reader *r, token_meaning m)
{
    const draft_value left = token_operand(r, m, 0);
    const draft_value right = m.pop_count > 1 ? token_operand(r, m, 1) : draft_place(PLACE_NONE, 0);
    if (left.kind == VALUE_VECTOR || right.kind == VALUE_VECTOR)
        draft_fail(&r->draft, DRAFT_WRONG_TYPE);
    else
        token_push(r, draft_narrow(&r->draft, m.number, m.kind == MEANING_LINEAR, left, right));
}

/* Returns the type of the operands that may have any, which in a body must agree. */
KGEN_INLINE uint token_check_types(token_reader *r, token_meaning m)
{
    uint any = OPERAND_ANY;
    for (uint i = 0; i < m.pop_count; i++) {
        const uint type = token_operand(r, m, i).kind == VALUE_VECTOR;
        uint wanted = token_digit(m.pops, i);
        if (wanted == OPERAND_ANY)
            wanted = any = m.kind == MEANING_WIDE && any != OPERAND_ANY ? any : type;
        if (type != wanted)
            draft_fail(&r->draft, DRAFT_WRONG_TYPE);
    }
    return any == OPERAND_VECTOR ? OPERAND_VECTOR : OPERAND_SCALAR;
}

KGEN_INLINE void token_wide(token_reader *r, token_meaning m, uint any)
{
    draft *d = &r->draft;
    const uint first = d->slot_count;
    for (uint i = 0; i < m.pop_count; i++) {
        const draft_value value = token_operand(r, m, i);
        for (uint lane = 0; lane < draft_width(value); lane++)
            draft_commit(d, draft_lane(value, lane), OPERATION_SAVE, draft_slots(d, 1));
    }
    draft_commit(d, draft_place(PLACE_INTEGER, 0), m.number + any, first);
    for (uint i = 0; i < m.push_count; i++) {
        const uint type = token_digit(m.pushes, i);
        const bool is_vector = (type == OPERAND_ANY ? any : type) == OPERAND_VECTOR;
        token_push(r, is_vector ? draft_place(VALUE_VECTOR, draft_slots(d, 3))
                                : draft_place(PLACE_SLOT, draft_slots(d, 1)));
    }
}

KGEN_INLINE void token_permute(token_reader *r, token_meaning m)
{
    __global draft_value *operands = r->stack + r->room + MOST_OPERANDS;
    for (uint i = 0; i < m.pop_count; i++) {
        uint uses = 0;
        for (uint k = 0; k < m.push_count; k++)
            uses += token_digit(m.pushes, k) == i;
        const draft_value value = token_operand(r, m, i);
        operands[i] = uses > 1 ? draft_share(&r->draft, value) : value;
    }
    for (uint k = 0; k < m.push_count; k++)
        token_push(r, operands[token_digit(m.pushes, k)]);
}

/* For checkpoint and verify, which use every value and leave it on the stack. */
KGEN_INLINE void token_sweep(token_reader *r, bool verifies)
{
    for (uint i = 0; i < r->depth && !r->draft.error; i++) {
        const draft_value value = r->stack[i] = draft_share(&r->draft, r->stack[i]);
        if (!verifies)
            r->checkpoint[i] = value;
        for (uint lane = 0; verifies && lane < draft_width(value); lane++)
            draft_commit(&r->draft, draft_lane(value, lane), OPERATION_VERIFY, 0);
    }
    if (verifies)
        token_push(r, draft_place(PLACE_INTEGER, 1));
    else
        r->checkpoint_depth = r->depth;
}

KGEN_INLINE void token_roll_back(token_reader *r)
{
    if (r->checkpoint_depth == NO_CHECKPOINT)
        draft_fail(&r->draft, DRAFT_UNDERFLOW);
    else
        for (r->depth = 0; r->depth < r->checkpoint_depth;)
            token_push(r, r->checkpoint[r->depth]);
}

KGEN_INLINE void token_store_or_recall(token_reader *r, token_meaning m)
{
    const draft_value slot = token_operand(r, m, m.pop_count - 1);
    const float number = slot.kind == PLACE_CONSTANT ? r->constants[slot.number] : -1;
    if (!(number >= 0 && number < STORED_VALUES && number == floor(number)))
        draft_fail(&r->draft, DRAFT_BAD_ARGUMENT);
    else if (m.kind == MEANING_STORE)
        r->stored[(uint)number] = draft_share(&r->draft, token_operand(r, m, 0));
    else
        token_push(r, r->stored[(uint)number]);
}

KGEN_INLINE void token_other(token_reader *r, token_meaning m)
{
    const uint any = token_check_types(r, m);
    if (m.kind == MEANING_UNKNOWN)
        draft_fail(&r->draft, DRAFT_UNKNOWN_OPCODE);
    else if (m.kind == MEANING_VECTOR)
        token_vector(r);
    else if (m.kind == MEANING_WIDE)
        token_wide(r, m, any);
    else if (m.kind == MEANING_PERMUTATION)
        token_permute(r, m);
    else if (m.kind == MEANING_CLEAR)
        r->depth = 0;
    else if (m.kind == MEANING_CHECKPOINT || m.kind == MEANING_VERIFY)
        token_sweep(r, m.kind == MEANING_VERIFY);
    else if (m.kind == MEANING_ROLLBACK)
        token_roll_back(r);
    else
        token_store_or_recall(r, m);
}

KGEN_INLINE void token_read(token_reader *r, uint token)
{
    draft *d = &r->draft;
    const token_meaning m = token_decode(token);
    if (r->backwards && m.kind != MEANING_UNKNOWN && (m.kind > MEANING_WIDE || m.push_count != 1))
        draft_fail(d, DRAFT_NOT_A_TREE);
    if (r->depth < m.pop_count)
        draft_fail(d, DRAFT_UNDERFLOW);
    if (m.kind == MEANING_COLUMN && m.number >= r->column_count)
        draft_fail(d,
                   token == POPULATION_TOKEN_UNREADABLE ? DRAFT_UNREADABLE : DRAFT_NO_SUCH_COLUMN);
    if (d->error)
        return;

    r->depth -= m.pop_count;
    if (m.kind == MEANING_COLUMN)
        token_push(r, draft_place(PLACE_COLUMN, m.number));
    else if (m.kind == MEANING_CONSTANT)
        token_push(r, draft_place(PLACE_CONSTANT, token_take_constants(r, 1)));
    else if (m.kind == MEANING_LINEAR || m.kind == MEANING_NARROW)
        token_narrow(r, m);
    else
        token_other(r, m);
    if (r->depth > r->room)
        draft_fail(d, DRAFT_TOO_LARGE);
}

/* Constants are numbered from the start, so to read backwards they must be counted first. Returns
 * the token at which they ran out, if they did. */
KGEN_INLINE uint token_count_constants(token_reader *r, __global const ushort *tokens, uint count)
{
    uint needed = 0;
    for (uint at = 0; at < count; at++) {
        const uint token = tokens[at];
        needed += token == TOKEN_CONSTANT || token == POPULATION_LIT_CODE  ? 1
                  : token == TOKEN_VECTOR || token == POPULATION_VLIT_CODE ? 3
                                                                           : 0;
        if (needed > r->constant_count) {
            draft_fail(&r->draft, DRAFT_TOO_FEW_CONSTANTS);
            return at;
        }
    }
    r->constant_count = needed;
    return count;
}

/* Returns the token at which it failed, or `count`. */
KGEN_INLINE uint token_read_all(token_reader *r, __global const ushort *tokens, uint count)
{
    draft *d = &r->draft;
    for (uint i = 0; i < STORED_VALUES; i++)
        r->stored[i] = draft_place(PLACE_INTEGER, 0);
    uint at = r->backwards ? token_count_constants(r, tokens, count) : count;
    for (uint i = 0; i < count && !d->error; i++) {
        at = r->backwards ? count - 1 - i : i;
        if (tokens[at] != TOKEN_PADDING)
            token_read(r, tokens[at]);
    }
    if (d->error)
        return at;
    if (r->depth != 1 || r->stack[0].kind == VALUE_VECTOR) {
        draft_fail(d, DRAFT_NOT_ONE_SCALAR);
        return count;
    }
    draft_value result = r->stack[0];
    if (result.kind != VALUE_CHAIN)
        result = draft_extend(d, result, OPERATION_NOTHING << STEP_OPERATION_SHIFT, 0);
    d->links[d->last_link].next = result.head;
    return count;
}

/* Program p has the tokens and constants from starts[2p] and starts[2p + 1] up to the next one's;
 * or, unless `is_ragged`, the most of each. `needs` starts as zeros. */
__kernel __attribute__((reqd_work_group_size(POPULATION_GROUP, 1, 1))) void
population_translate(__global const uint *token_pairs, __global const float *constants,
                     __global const uint *starts, __global uint *scratch, __global uint *steps,
                     __global uint *entries, __global uint *faults, __global uint *needs,
                     uint program_count, uint most_tokens, uint most_constants, uint column_count,
                     uint is_ragged, uint is_prefix)
{
    __global uint *own =
        scratch + get_global_id(0) * POPULATION_SCRATCH_WORDS(most_tokens, most_constants);
    uint most_slots = 0, most_tape = 0;
    for (size_t p = get_global_id(0); p < program_count; p += get_global_size(0)) {
        const uint first_token = is_ragged ? starts[2 * p] : (uint)p * most_tokens;
        const uint first_constant = is_ragged ? starts[2 * p + 1] : (uint)p * most_constants;
        const uint count = is_ragged ? starts[2 * p + 2] - first_token : most_tokens;

        token_reader r = {{(__global draft_link *)own, 0, 0, 0, 0, 0, 0}, is_prefix, column_count};
        r.constants = constants + first_constant;
        r.constant_count = is_ragged ? starts[2 * p + 3] - first_constant : most_constants;
        r.draft.link_room = POPULATION_STEP_ROOM(1, count, r.constant_count) - 1;
        r.room = count + MOST_OPERANDS;
        r.stored = (__global draft_value *)(r.draft.links + r.draft.link_room + 1);
        r.checkpoint = r.stored + STORED_VALUES;
        r.stack = r.checkpoint + r.room;
        r.checkpoint_depth = NO_CHECKPOINT;
        const uint at =
            token_read_all(&r, (__global const ushort *)token_pairs + first_token, count);

        const bool is_sound = !r.draft.error;
        population_entry entry = {POPULATION_STEP_ROOM((uint)p, first_token, first_constant), 0,
                                  first_constant, (ushort)(is_sound ? r.constants_taken : 0),
                                  (ushort)(is_sound ? r.draft.slot_count : 0)};
        entry.step_count =
            draft_write(&r.draft, (__global population_step *)steps + entry.first_step);
        ((__global population_entry *)entries)[p] = entry;
        faults[2 * p] = r.draft.error;
        faults[2 * p + 1] = is_sound ? 0 : at;
        most_slots = max(most_slots, (uint)entry.slot_count);
        most_tape = max(most_tape, is_sound ? r.draft.tape_count : 0);
    }
    atomic_max(needs + NEEDED_SLOTS, most_slots);
    atomic_max(needs + NEEDED_TAPE, most_tape);
}

#endif

/* A stack machine with the ABI of Knowledge3D's modular RPN kernel. The generator defines the
 * MACHINE_ numbers and the lists, and gives each MACHINE_OPCODE its body. */
#include "prelude/prelude.h"
#include "rpn/machine_errors.h"

#define MACHINE_STACK_SLOTS 64
#define MACHINE_STORE_SLOTS 8
#define MACHINE_GROUP_SIZE 64

typedef struct {
    uint head, size, error, reserved;
    float stack[MACHINE_STACK_SLOTS][4];
} machine_state;

typedef struct {
    uint first_op, op_count, first_scalar, first_vector;
    float variables[4];
} machine_instance;

/* An empty pool gives zeros. */
typedef struct {
    __global const float *floats;
    uint next, count;
} machine_pool;

/* The arrays lie apart, so that the rest can stay in registers. A slot's lane w is 1 for a vector,
 * and a scalar's other lanes are 0. */
typedef struct {
    float4 *stack, *saved;
    float *stored;
    uint size, saved_size;
    bool has_checkpoint;
    machine_pool scalars, vectors;
    float4 variables;
} machine;

/* Opcodes ------------------------------------------------------------------------------------ */

#define MACHINE_FUNCTION(function) \
    KGEN_INLINE void function(const float4 *in, float4 *out, bool *failed)
#define MACHINE_OPCODE(NAME) MACHINE_FUNCTION(opcode_##NAME)

KGEN_INLINE uint machine_read_pool(machine_pool *pool, uint lanes, float4 *value)
{
    if (pool->count == 0)
        return 0;
    if (pool->next >= pool->count)
        return MACHINE_BAD_ARGUMENT;
    __global const float *item = pool->floats + (size_t)lanes * pool->next++;
    *value = lanes == 1 ? (float4)(item[0], 0, 0, 0) : (float4)(item[0], item[1], item[2], 1);
    return 0;
}

KGEN_INLINE void machine_copy(float4 *to, const float4 *from, uint count)
{
#pragma nounroll
    for (uint i = 0; i < count; i++)
        to[i] = from[i];
}

KGEN_INLINE uint machine_checkpoint(machine *m)
{
    machine_copy(m->saved, m->stack, m->size);
    m->saved_size = m->size;
    m->has_checkpoint = true;
    return 0;
}

KGEN_INLINE uint machine_rollback(machine *m)
{
    if (!m->has_checkpoint)
        return MACHINE_UNDERFLOW;
    machine_copy(m->stack, m->saved, m->saved_size);
    m->size = m->saved_size;
    return 0;
}

KGEN_INLINE uint machine_verify(const machine *m, float4 *result)
{
    result->x = 1;
#pragma nounroll
    for (uint i = 0; i < m->size; i++) {
        const float4 slot = m->stack[i];
        if (!(fabs(slot.x) < INFINITY && fabs(slot.y) < INFINITY && fabs(slot.z) < INFINITY))
            return MACHINE_NOT_FINITE;
    }
    return 0;
}

KGEN_INLINE bool machine_is_slot(float number)
{
    return number >= 0 && number < MACHINE_STORE_SLOTS && number == floor(number);
}

KGEN_INLINE uint machine_store(machine *m, float value, float slot)
{
    if (!machine_is_slot(slot))
        return MACHINE_BAD_ARGUMENT;
    m->stored[(uint)slot] = value;
    return 0;
}

KGEN_INLINE uint machine_recall(const machine *m, float slot, float4 *result)
{
    if (!machine_is_slot(slot))
        return MACHINE_BAD_ARGUMENT;
    result->x = m->stored[(uint)slot];
    return 0;
}

/* The machine's own, each as an expression that gives its error. */
#define MACHINE_RUN_LIT machine_read_pool(&m->scalars, 1, out)
#define MACHINE_RUN_VLIT machine_read_pool(&m->vectors, 3, out)
#define MACHINE_RUN_VAR_X (out->x = m->variables.x, 0)
#define MACHINE_RUN_VAR_Y (out->x = m->variables.y, 0)
#define MACHINE_RUN_VAR_Z (out->x = m->variables.z, 0)
#define MACHINE_RUN_VAR_W (out->x = m->variables.w, 0)
#define MACHINE_RUN_CLEAR (m->size = 0)
#define MACHINE_RUN_CHECKPOINT machine_checkpoint(m)
#define MACHINE_RUN_ROLLBACK machine_rollback(m)
#define MACHINE_RUN_VERIFY machine_verify(m, out)
#define MACHINE_RUN_STORE machine_store(m, in[0].x, in[1].x)
#define MACHINE_RUN_RECALL machine_recall(m, in[0].x, out)

#define MACHINE_OWN_CASE(NAME) \
    case OPCODE_##NAME:        \
        return MACHINE_RUN_##NAME;

/* Each of these pastes the name at once: an opcode may be named like another macro. */
#define MACHINE_DECLARE(NAME) MACHINE_FUNCTION(opcode_##NAME);
#define MACHINE_COMPUTED_CASE(NAME)      \
    case OPCODE_##NAME:                  \
        opcode_##NAME(in, out, &failed); \
        break;

FOR_EACH_COMPUTED_OPCODE(MACHINE_DECLARE)

/* Nearly all the code is here, so the kernels share one copy. */
static __attribute__((noinline)) uint machine_compute(uint code, const float4 *restrict in,
                                                      float4 *restrict out)
{
    bool failed = false;
    switch (code) {
        FOR_EACH_COMPUTED_OPCODE(MACHINE_COMPUTED_CASE)
    }
    return failed ? MACHINE_BAD_ARGUMENT : 0;
}

KGEN_INLINE uint machine_execute(machine *m, uint code, const float4 *in, float4 *out)
{
    switch (code) {
        FOR_EACH_MACHINE_OPCODE(MACHINE_OWN_CASE)
    }
    return machine_compute(code, in, out);
}

/* The stack ---------------------------------------------------------------------------------- */

/* A mask has a bit for each operand or result of that type, from the deepest up. */
typedef struct {
    uint code, pops, pushes, scalar_mask, vector_mask, vector_result_mask, permutes;
} machine_effect;

#define MACHINE_EFFECT(NAME, pops, pushes, scalars, vectors, vector_results, permutes) \
    {OPCODE_##NAME, pops, pushes, scalars, vectors, vector_results, permutes},

/* In order of code. A second switch would take as long to compile as all the opcodes. */
static __constant machine_effect machine_effects[] = {FOR_EACH_OPCODE_EFFECT(MACHINE_EFFECT)};

/* That of the code, or of another if there is no such opcode. */
KGEN_INLINE machine_effect machine_effect_of(uint code)
{
    uint first = 0;
    KGEN_UNROLL
    for (uint count = MACHINE_OPCODES; count > 1; count -= count / 2)
        first += machine_effects[first + count / 2].code <= code ? count / 2 : 0;
    return machine_effects[first];
}

/* After an error, Knowledge3D's stack lacks what was popped up to there, one value at a time; but a
 * permutation that finds too few values leaves them. */
KGEN_INLINE uint machine_pop(machine *m, machine_effect effect, float4 *in)
{
    uint error = effect.permutes && m->size < effect.pops ? MACHINE_UNDERFLOW : 0;
    KGEN_UNROLL
    for (int i = MACHINE_MOST_POPS - 1; i >= 0; i--) {
        in[i] = 0;
        if (error || (uint)i >= effect.pops)
            continue;
        if (m->size == 0) {
            error = MACHINE_UNDERFLOW;
            continue;
        }
        in[i] = m->stack[--m->size];
        if ((in[i].w == 0 ? effect.vector_mask : effect.scalar_mask) >> i & 1)
            error = MACHINE_WRONG_TYPE;
    }
    return error;
}

KGEN_INLINE uint machine_push(machine *m, float4 value)
{
    if (m->size == MACHINE_STACK_SLOTS)
        return MACHINE_OVERFLOW;
    m->stack[m->size++] = value;
    return 0;
}

/* Two codes have a second meaning where the first could only fail. */
KGEN_INLINE uint machine_reinterpret(machine *m, uint *code)
{
    uint error = 0;
#if MACHINE_HAS_LONE_DOT
    if (*code == OPCODE_FRACTAL_EMIT && m->size == 0) {
        *code = OPCODE_DOT;
        for (uint i = 0; i < 2 && !error; i++) {
            float4 vector = (float4)(0, 0, 0, 1);
            error = machine_read_pool(&m->vectors, 3, &vector);
            error = error ? error : machine_push(m, vector);
        }
    }
#endif
#if MACHINE_HAS_SUPERPOSE
    if (*code == OPCODE_IFELSE && (m->size < 3 || m->stack[m->size - 3].w != 0))
        *code = OPCODE_SUPERPOSE;
#endif
    return error;
}

KGEN_INLINE uint machine_step(machine *m, uint code)
{
    uint error = machine_reinterpret(m, &code);
    const machine_effect effect = machine_effect_of(code);
    if (error || effect.code != code)
        return error ? error : MACHINE_UNKNOWN_OPCODE;
    float4 in[MACHINE_MOST_POPS], out[MACHINE_MOST_PUSHES];
    error = machine_pop(m, effect, in);
    if (error)
        return error;
    KGEN_UNROLL
    for (uint i = 0; i < MACHINE_MOST_PUSHES; i++)
        out[i] = (float4)(0, 0, 0, effect.vector_result_mask >> i & 1 ? 1.0f : 0.0f);
    error = machine_execute(m, code, in, out);
    KGEN_UNROLL
    for (uint i = 0; i < MACHINE_MOST_PUSHES; i++)
        if (!error && i < effect.pushes)
            error = machine_push(m, out[i]);
    return error;
}

/* Stops at the first error, which may be the one that it is given. */
KGEN_INLINE void machine_run(__global const ushort *ops, uint count, machine_pool scalars,
                             machine_pool vectors, float4 variables, uint error,
                             __global machine_state *state)
{
    float4 stack[MACHINE_STACK_SLOTS], saved[MACHINE_STACK_SLOTS];
    float stored[MACHINE_STORE_SLOTS];
    KGEN_UNROLL
    for (uint i = 0; i < MACHINE_STORE_SLOTS; i++)
        stored[i] = 0;
    machine m = {stack, saved, stored, 0, 0, false, scalars, vectors, variables};
#pragma nounroll
    for (uint i = 0; i < count && !error; i++)
        error = machine_step(&m, ops[i]);
    state->head = 0;
    state->size = m.size;
    state->error = error;
    state->reserved = 0;
#pragma nounroll
    for (uint i = 0; i < m.size; i++) {
        __global float *slot = state->stack[i];
        slot[0] = stack[i].x, slot[1] = stack[i].y, slot[2] = stack[i].z, slot[3] = stack[i].w;
    }
}

/* Kernels. `ops` holds 16-bit codes, and `states` 1,040 bytes for each instance. -------------- */

/* The first work-item of the launch runs the program. Its variables are zeros. */
__kernel void modular_rpn_geometric_kernel(uint instance, __global const uint *ops,
                                           __global const float *scalars,
                                           __global const float *vectors, __global uint *states,
                                           uint count)
{
    if (get_local_id(0) != 0 || get_group_id(0) != 0)
        return;
    const machine_pool scalar_pool = {scalars, 0, scalars ? ~0U : 0};
    const machine_pool vector_pool = {vectors, 0, vectors ? ~0U : 0};
    machine_run((__global const ushort *)ops, count, scalar_pool, vector_pool, 0, 0,
                (__global machine_state *)states + instance);
}

__kernel void modular_rpn_extract_top(uint instance, __global const uint *states,
                                      __global float *out, uint index)
{
    if (get_local_id(0) != 0 || get_group_id(0) != 0)
        return;
    __global const machine_state *state = (__global const machine_state *)states + instance;
    const uint top = state->size - 1;
    out[index] = state->error == 0 && top < MACHINE_STACK_SLOTS ? state->stack[top][0] : NAN;
}

/* A work-item for each instance. */
__kernel __attribute__((reqd_work_group_size(MACHINE_GROUP_SIZE, 1, 1))) void
modular_rpn_batch_kernel(__global const uint *ops, uint op_count, __global const float *scalars,
                         uint scalar_count, __global const float *vectors, uint vector_count,
                         __global const uint *instances, __global uint *states, uint count)
{
    const size_t i = get_group_id(0) * MACHINE_GROUP_SIZE + get_local_id(0);
    if (i >= count)
        return;
    __global const machine_instance *instance = (__global const machine_instance *)instances + i;
    const uint first = instance->first_op, length = instance->op_count;
    const machine_pool scalar_pool = {scalars, instance->first_scalar, scalar_count};
    const machine_pool vector_pool = {vectors, instance->first_vector, vector_count};
    __global const float *v = instance->variables;
    machine_run((__global const ushort *)ops + first, length, scalar_pool, vector_pool,
                (float4)(v[0], v[1], v[2], v[3]),
                first <= op_count && length <= op_count - first ? 0 : MACHINE_BAD_ARGUMENT,
                (__global machine_state *)states + i);
}

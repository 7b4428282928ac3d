#include "gen/rpn/opcodes.h"
#include "gen/rpn/texts.h"
#include "tools/rpn/reference.h"
#include "tools/rpn/verify.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Values ------------------------------------------------------------------------------------- */

/* Halves for rounding, 13 for Stirling's formula, and an angle that needs the long reduction. */
static const float edge_values[RPN_EDGE_VALUES] = {
    0,     -0.0f, FLT_TRUE_MIN, -FLT_MIN, 1e-7f,   0.5f,     -0.5f,    1,         -1,  2,
    -2.5f, 3,     13,           -88.5f,   1.5e10f, -FLT_MAX, INFINITY, -INFINITY, NAN, FLT_MAX};

float rpn_trial_value(size_t row, size_t place)
{
    if (row >= RPN_EDGE_ROWS)
        return 4 * seeded_uniform(place, row);
    size_t index = (place % 2 ? row / RPN_EDGE_VALUES : row) + 7 * (place / 2);
    return edge_values[index % RPN_EDGE_VALUES];
}

float rpn_draw_value(trial *t)
{
    float mild = (float)draw_real(t, -4, 4);
    switch (draw_whole(t, 0, 7)) {
    case 0:
        return edge_values[draw_whole(t, 0, RPN_EDGE_VALUES - 1)];
    case 1:
        return roundf(mild * 20) / 2;
    case 2:
    case 3:
        return ldexpf(mild, (int)draw_whole(t, 0, 16) - 8);
    case 4:
        return ldexpf(mild, (int)draw_whole(t, 0, 276) - 150);
    default:
        return mild;
    }
}

float rpn_draw_finely(trial *t)
{
    if (!draw_one_in(t, 4))
        return rpn_draw_value(t);
    float whole = draw_one_in(t, 2) ? 0 : (float)draw_whole(t, 0, 5) - 2;
    float offset = (float)draw_real(t, -1, 1);
    return whole + ldexpf(offset, -(int)draw_whole(t, 1, 26));
}

static bool parameter_holds(const kgen_bundle *bundle, const char *name, const char *word)
{
    const kgen_parameter *p = kgen_bundle_parameter(bundle, name, KGEN_PARAMETER_TEXTS, 1);
    return p && texts_find(&(text_list){(const char **)p->texts, p->count, NULL}, word) < p->count;
}

bool rpn_is_fast(const kgen_bundle *bundle)
{
    return parameter_holds(bundle, "math", "fast");
}

bool rpn_has_kernel(const kgen_bundle *bundle, const char *kind)
{
    return parameter_holds(bundle, "kernels", kind);
}

bool rpn_same_float(float found, float wanted, bool is_fast)
{
    if (isnan(found) || isnan(wanted))
        return isnan(found) && isnan(wanted);
    if (is_fast && isfinite(wanted))
        return fabsf(found - wanted) <= 1e-3f * fmaxf(fabsf(wanted), 1);
    return found == wanted && !signbit(found) == !signbit(wanted);
}

bool rpn_same_outcome(const rpn_outcome *found, const rpn_outcome *wanted, bool is_fast)
{
    if (found->failed || wanted->failed)
        return found->failed == wanted->failed;
    bool same = found->count == wanted->count;
    for (size_t i = 0; same && i < wanted->count; i++) {
        same = found->values[i].type == wanted->values[i].type;
        for (size_t lane = 0; same && lane < RPN_LANES; lane++)
            same = rpn_same_float(found->values[i].lanes[lane], wanted->values[i].lanes[lane],
                                  is_fast);
    }
    return same;
}

const char *rpn_outcome_text(job *j, const rpn_outcome *outcome)
{
    text_stream text;
    rpn_outcome_print(outcome, text_open(j, &text));
    return text_close(j, &text);
}

const char *rpn_program_text(job *j, const rpn_table *table, const rpn_program *program)
{
    enum { MOST_SHOWN = 24 };
    text_stream text;
    FILE *out = text_open(j, &text);
    for (size_t i = 0; i < program->count && i < MOST_SHOWN; i++) {
        const rpn_token *token = &program->tokens[i];
        rpn_outcome value = {.count = 1};
        value.values[0].type = token->kind == RPN_TOKEN_VECTOR ? RPN_VECTOR : RPN_SCALAR;
        memcpy(value.values[0].lanes, token->value, sizeof token->value);
        fputs(i ? " " : "", out);
        if (token->kind == RPN_TOKEN_OPCODE)
            fputs(rpn_table_at(table, token->index)->entry.name, out);
        else
            rpn_outcome_print(&value, out);
    }
    fputs(program->count > MOST_SHOWN ? " ..." : "", out);
    return text_close(j, &text);
}

bool rpn_append(job *j, rpn_program *program, rpn_token token)
{
    return rpn_program_append(program, token) || fail_run(j, "there is not enough memory");
}

bool rpn_fold_or_fail(job *j, const rpn_table *table, const rpn_program *program,
                      rpn_outcome *outcome)
{
    ir_syntax_error error;
    return rpn_fold(table, program, outcome, &error) ||
           fail_run(j, "cannot fold '%s': %s", rpn_program_text(j, table, program), error.cause);
}

/* Buffers ------------------------------------------------------------------------------------ */

kgen_buffer *buffer_set_add(buffer_set *set, const void *contents, size_t size)
{
    kgen_buffer **buffer = &set->items[set->count++];
    if (set->status == KGEN_OK)
        set->status = kgen_buffer_create(set->bench->device, size, buffer, &set->error);
    if (set->status == KGEN_OK && contents)
        set->status =
            kgen_buffer_write(set->bench->stream, *buffer, 0, contents, size, &set->error);
    return *buffer;
}

void buffer_set_read(buffer_set *set, const kgen_buffer *buffer, void *contents)
{
    if (set->status == KGEN_OK)
        set->status = kgen_buffer_read(set->bench->stream, buffer, 0, contents,
                                       kgen_buffer_size(buffer), &set->error);
}

bool buffer_set_close(job *j, buffer_set *set)
{
    kgen_status waited = kgen_stream_wait(set->bench->stream, set->status ? NULL : &set->error);
    for (size_t i = 0; i < set->count; i++)
        kgen_buffer_destroy(set->items[i]);
    return (set->status == KGEN_OK && waited == KGEN_OK) || fail_runtime(j, &set->error);
}

/* The stack machine -------------------------------------------------------------------------- */

bool rpn_is_standard_program(const rpn_table *table, const rpn_program *program)
{
    for (const rpn_token *at = program->tokens; at < program->tokens + program->count; at++)
        if (at->kind == RPN_TOKEN_OPCODE && !rpn_table_at(table, at->index)->is_standard)
            return false;
    return true;
}

rpn_table *machine_table(trial *t)
{
    return rpn_spec_table(t->job, rpn_spec_of(t->job, t->bench->bundle),
                          &(rpn_dialect){RPN_DIALECT_K3D});
}

void machine_batch_extend(machine_batch *batch, uint16_t code)
{
    JOB_APPEND(batch->job, batch->opcodes, batch->opcode_count, code);
    batch->instances[batch->count - 1].opcode_count++;
}

static const rpn_opcode *literal_opcode(const rpn_table *table, rpn_type type)
{
    for (size_t i = 0; i < rpn_table_size(table); i++) {
        const rpn_opcode *opcode = rpn_table_at(table, i);
        if (opcode->kind == RPN_LITERAL && opcode->pushes[0].type == type)
            return opcode;
    }
    return NULL;
}

void machine_batch_add(machine_batch *batch, const rpn_table *table, const rpn_program *program)
{
    job *j = batch->job;
    JOB_APPEND(j, batch->instances, batch->count,
               (kgen_rpn_instance){.first_opcode = (uint32_t)batch->opcode_count,
                                   .first_scalar = (uint32_t)batch->scalar_count,
                                   .first_vector = (uint32_t)(batch->vector_floats / RPN_LANES)});
    for (size_t i = 0; i < program->count; i++) {
        const rpn_token *token = &program->tokens[i];
        const rpn_opcode *opcode;
        if (token->kind == RPN_TOKEN_OPCODE) {
            opcode = rpn_table_at(table, token->index);
        } else if (token->kind == RPN_TOKEN_VECTOR) {
            opcode = literal_opcode(table, RPN_VECTOR);
            for (size_t lane = 0; lane < RPN_LANES; lane++)
                JOB_APPEND(j, batch->vectors, batch->vector_floats, token->value[lane]);
        } else {
            opcode = literal_opcode(table, RPN_SCALAR);
            JOB_APPEND(j, batch->scalars, batch->scalar_count, token->value[0]);
        }
        machine_batch_extend(batch, (uint16_t)opcode->entry.code);
    }
}

static bool digest_states(trial *t, const machine_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        const kgen_rpn_state *state = &batch->states[i];
        if (state->head || state->reserved || state->size > KGEN_RPN_STACK_SLOTS)
            return fail_run(t->job, "instance %zu left head %u, size %u and reserved %u", i,
                            state->head, state->size, state->reserved);
        if (rpn_is_fast(t->bench->bundle))
            continue;
        digest_add_f32(&t->digest, "error", i, &(float){(float)state->error}, 1);
        for (size_t slot = 0; slot < state->size; slot++)
            digest_add_f32(&t->digest, "stack", 4 * (KGEN_RPN_STACK_SLOTS * i + slot),
                           state->stack[slot], 4);
    }
    return true;
}

bool machine_batch_run(trial *t, machine_batch *batch)
{
    buffer_set set = {.bench = t->bench};
    batch->states = JOB_NEW(t->job, kgen_rpn_state, batch->count);
    kgen_rpn_batch launch = {.count = batch->count};
    launch.opcodes = buffer_set_add(&set, batch->opcodes, batch->opcode_count * sizeof(uint16_t));
    launch.scalars = buffer_set_add(&set, batch->scalars, batch->scalar_count * sizeof(float));
    launch.vectors = buffer_set_add(&set, batch->vectors, batch->vector_floats * sizeof(float));
    launch.instances =
        buffer_set_add(&set, batch->instances, batch->count * sizeof(kgen_rpn_instance));
    launch.states = buffer_set_add(&set, NULL, batch->count * sizeof(kgen_rpn_state));
    if (set.status == KGEN_OK)
        set.status = kgen_rpn_run_batch(t->bench->stream, t->bench->program, &launch, &set.error);
    buffer_set_read(&set, launch.states, batch->states);
    return buffer_set_close(t->job, &set) && digest_states(t, batch);
}

rpn_outcome machine_outcome(const kgen_rpn_state *state)
{
    rpn_outcome outcome = {.failed = state->error != 0};
    outcome.count = state->size < RPN_MOST_OPERANDS ? state->size : RPN_MOST_OPERANDS;
    for (size_t i = 0; i < outcome.count; i++) {
        float tag = state->stack[i][RPN_LANES];
        outcome.values[i].type = tag == 0 ? RPN_SCALAR : tag == 1 ? RPN_VECTOR : RPN_ANY;
        memcpy(outcome.values[i].lanes, state->stack[i], sizeof outcome.values[i].lanes);
    }
    return outcome;
}

/* Runs a program on a stack of expressions. */
#include "ir/graph.h"
#include "ir/opcodes/program.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NODES = 1000000 };

typedef struct {
    ir_builder *b;
    const rpn_table *table;
    const rpn_result *variables;
    ir_syntax_error *error;
    const rpn_token *token;
    ir_value failed;
    ir_value slots[RPN_SLOTS];
    size_t depth, saved_depth;
    bool has_checkpoint;
    rpn_value *stack, *saved;
} machine;

static const char *const type_names[] = {[RPN_SCALAR] = "scalar", [RPN_VECTOR] = "vector"};

__attribute__((format(printf, 3, 4))) static bool fail(machine *m, const char *remedy,
                                                       const char *format, ...)
{
    m->error->offset = m->token ? m->token->offset : 0;
    snprintf(m->error->remedy, sizeof m->error->remedy, "%s", remedy);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(m->error->cause, sizeof m->error->cause, format, arguments);
    va_end(arguments);
    return false;
}

static bool push(machine *m, rpn_value value)
{
    if (m->depth == RPN_MOST_DEPTH)
        return fail(m, "combine values sooner", "the stack holds at most %d values",
                    RPN_MOST_DEPTH);
    m->stack[m->depth++] = value;
    return true;
}

static bool push_scalar(machine *m, ir_value value)
{
    return push(m, (rpn_value){RPN_SCALAR, {value}});
}

/* Operands of any type that a body chooses between must have the same. */
static bool check_operands(machine *m, const rpn_opcode *opcode)
{
    char effect[sizeof m->error->remedy];
    const size_t count = opcode->pop_count;
    rpn_type chosen = RPN_ANY;
    size_t i = 0;
    for (; m->depth >= count && i < count; i++) {
        const rpn_type type = m->stack[m->depth - count + i].type, declared = opcode->pops[i].type;
        const rpn_type wanted = declared == RPN_ANY ? chosen : declared;
        if (wanted != RPN_ANY && wanted != type)
            break;
        if (declared == RPN_ANY && opcode->kind == RPN_BODY)
            chosen = type;
    }
    if (i == count)
        return true;
    snprintf(effect, sizeof effect, "its stack effect is '%s'", opcode->entry.stack);
    if (m->depth < count)
        return fail(m, effect, "'%s' needs %zu value%s, but the stack holds %zu",
                    opcode->entry.name, count, count == 1 ? "" : "s", m->depth);
    const rpn_type found = m->stack[m->depth - count + i].type;
    return fail(m, effect, "'%s' needs a %s for '%s', but is given a %s", opcode->entry.name,
                type_names[!found], opcode->pops[i].name, type_names[found]);
}

/* Stores the value in the slot or, if it is IR_NONE, recalls. */
static bool use_slot(machine *m, ir_value number, ir_value value)
{
    ir_scalar known = {.f32 = -1};
    ir_is_constant(m->b, number, &known);
    if (!(known.f32 >= 0 && known.f32 < RPN_SLOTS && known.f32 == floorf(known.f32)))
        return fail(m, "write the slot's number before the opcode",
                    "a slot must be a constant whole number from 0 to %d", RPN_SLOTS - 1);
    ir_value *slot = &m->slots[(int)known.f32];
    if (!value)
        return push_scalar(m, *slot ? *slot : ir_f32(m->b, 0));
    *slot = value;
    return true;
}

static bool verify(machine *m)
{
    ir_builder *b = m->b;
    for (const rpn_value *value = m->stack; value < m->stack + m->depth; value++)
        for (size_t lane = 0; lane < rpn_lane_count(value->type); lane++) {
            const ir_value is_finite =
                ir_less(b, ir_abs(b, value->lanes[lane]), ir_f32(b, INFINITY));
            m->failed = ir_or(b, m->failed, ir_not(b, is_finite));
        }
    return push_scalar(m, ir_f32(b, 1));
}

static bool compute(machine *m, const rpn_opcode *opcode, const rpn_value *operands)
{
    rpn_value results[RPN_MOST_OPERANDS];
    m->failed = ir_or(m->b, m->failed, rpn_apply(m->b, opcode, operands, results));
    for (size_t i = 0; i < opcode->push_count; i++)
        if (!push(m, results[i]))
            return false;
    return true;
}

static bool run_opcode(machine *m, const rpn_opcode *opcode)
{
    if (!check_operands(m, opcode))
        return false;
    m->depth -= opcode->pop_count;
    const rpn_value *operands = &m->stack[m->depth];
    switch (opcode->kind) {
    case RPN_CLEAR:
        m->depth = 0;
        return true;
    case RPN_CHECKPOINT:
        m->has_checkpoint = true;
        m->saved_depth = m->depth;
        memcpy(m->saved, m->stack, m->depth * sizeof *m->stack);
        return true;
    case RPN_ROLLBACK:
        m->depth = m->saved_depth;
        memcpy(m->stack, m->saved, m->depth * sizeof *m->stack);
        return m->has_checkpoint || fail(m, "put one before it", "'rollback' has no 'checkpoint'");
    case RPN_VERIFY:
        return verify(m);
    case RPN_STORE:
        return use_slot(m, operands[1].lanes[0], operands[0].lanes[0]);
    case RPN_RECALL:
        return use_slot(m, operands[0].lanes[0], IR_NONE);
    case RPN_LITERAL:
    case RPN_VARIABLE:
        return fail(m, "", "'%s' cannot stand among tokens", opcode->entry.name);
    default:
        return compute(m, opcode, operands);
    }
}

static bool run_token(machine *m, const rpn_token *token)
{
    m->token = token;
    if (m->b->node_count > MOST_NODES)
        return fail(m, "divide them between several specs",
                    "the programs have more than %d operations", MOST_NODES);
    if (token->kind == RPN_TOKEN_OPCODE)
        return run_opcode(m, rpn_table_at(m->table, token->index));
    if (token->kind == RPN_TOKEN_VARIABLE) {
        const rpn_result *variable = &m->variables[token->index];
        if (variable->failed)
            m->failed = ir_or(m->b, m->failed, variable->failed);
        return push(m, variable->value);
    }
    rpn_value value = {.type = token->kind == RPN_TOKEN_VECTOR ? RPN_VECTOR : RPN_SCALAR};
    for (size_t lane = 0; lane < rpn_lane_count(value.type); lane++)
        value.lanes[lane] = ir_f32(m->b, token->value[lane]);
    return push(m, value);
}

static bool run(machine *m, const rpn_program *program, size_t least, size_t most, rpn_stack *stack)
{
    const size_t room = program->count < RPN_MOST_DEPTH / RPN_MOST_OPERANDS
                            ? program->count * RPN_MOST_OPERANDS + 1
                            : RPN_MOST_DEPTH;
    rpn_value *values = calloc(2 * room, sizeof *values);
    if (!values)
        return fail(m, "", IR_NO_MEMORY);
    m->stack = values;
    m->saved = values + room;
    m->failed = ir_bool(m->b, false);
    bool ok = true;
    for (size_t i = 0; ok && i < program->count && !ir_failure(m->b); i++)
        ok = run_token(m, &program->tokens[i]);
    if (ir_failure(m->b))
        ok = fail(m, "", "%s", ir_failure(m->b));
    else if (ok && (m->depth < least || m->depth > most))
        ok = fail(m, m->depth ? "an opcode may be missing or misspelt" : "it must leave its result",
                  "the program leaves %zu values on the stack", m->depth);
    if (ok) {
        *stack = (rpn_stack){.count = m->depth, .failed = m->failed};
        memcpy(stack->values, m->stack, m->depth * sizeof *m->stack);
    }
    free(values);
    return ok;
}

bool rpn_build_stack(ir_builder *b, const rpn_table *table, const rpn_program *program,
                     const rpn_result *variables, rpn_stack *stack, ir_syntax_error *error)
{
    machine m = {.b = b, .table = table, .variables = variables, .error = error};
    return run(&m, program, 0, RPN_MOST_OPERANDS, stack);
}

bool rpn_build(ir_builder *b, const rpn_table *table, const rpn_program *program,
               const rpn_result *variables, rpn_result *result, ir_syntax_error *error)
{
    machine m = {.b = b, .table = table, .variables = variables, .error = error};
    rpn_stack stack;
    if (!run(&m, program, 1, 1, &stack))
        return false;
    *result = (rpn_result){stack.values[0], stack.failed};
    return true;
}

ir_value rpn_lane_or_nan(ir_builder *b, const rpn_result *result, size_t lane)
{
    const ir_value value = result->value.lanes[lane];
    return result->failed ? ir_select(b, result->failed, ir_f32(b, NAN), value) : value;
}

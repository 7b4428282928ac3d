/* Gives each operation its typed form, and folds it if its operands are constant. */
#include "ir/environment.h"
#include "ir/graph.h"

#include <assert.h>

static bool takes(const ir_builder *b, const ir_form_info *form, const ir_value *operands)
{
    for (int i = 0; i < form->arity; i++)
        if (operands[i] == IR_NONE || b->nodes[operands[i]].type != form->operands[i])
            return false;
    return true;
}

static ir_value refuse(ir_builder *b, const ir_node *node)
{
    const char *types[MAX_OPERANDS];
    for (int i = 0; i < MAX_OPERANDS; i++)
        types[i] = node->operands[i] ? ir_types[ir_type_of(b, node->operands[i])].name : "none";
    return ir_fail(b, "%s has no form for the operands %s, %s, %s",
                   ir_operations[node->operation].name, types[0], types[1], types[2]);
}

static bool has_constant_operands(const ir_builder *b, const ir_node *node)
{
    for (int i = 0; i < ir_forms[node->form].arity; i++)
        if (!ir_is_constant(b, node->operands[i], NULL))
            return false;
    return true;
}

static ir_value fold(ir_builder *b, const ir_node *node)
{
    const void *operands[MAX_OPERANDS];
    for (int i = 0; i < MAX_OPERANDS; i++)
        operands[i] = &b->nodes[node->operands[i]].constant;
    ir_scalar result = {0};
    ir_apply(node->form, operands, 1, &result);
    return ir_constant(b, node->type, result);
}

static ir_value reduce(ir_builder *b, const ir_node *node)
{
    ir_environment saved;
    if (!ir_enter_default_environment(&saved))
        return ir_fail(b, IR_NO_MEMORY);
    const ir_value value = has_constant_operands(b, node) ? fold(b, node) : ir_simplify(b, node);
    ir_leave_default_environment(&saved);
    return value ? value : ir_share(b, node);
}

/* Conversions name their `result`; for the others it is NULL, and follows from the operands. */
static ir_value build(ir_builder *b, ir_node node, const ir_type *result)
{
    if (ir_failure(b))
        return IR_NONE;
    for (int i = 0; i < MAX_OPERANDS; i++)
        assert(node.operands[i] < b->node_count);
    for (node.form = 0; node.form < FORM_COUNT; node.form++) {
        const ir_form_info *form = &ir_forms[node.form];
        if (form->operation == node.operation && (!result || form->result == *result) &&
            takes(b, form, node.operands)) {
            node.type = form->result;
            return reduce(b, &node);
        }
    }
    return refuse(b, &node);
}

ir_value ir_build(ir_builder *b, ir_operation operation, ir_value x, ir_value y, ir_value z)
{
    return build(b, (ir_node){.operation = operation, .operands = {x, y, z}}, NULL);
}

static ir_value change_type(ir_builder *b, ir_operation operation, ir_type type, ir_value x)
{
    if (x != IR_NONE && !ir_failure(b) && ir_type_of(b, x) == type)
        return x;
    return build(b, (ir_node){.operation = operation, .operands = {x}}, &type);
}

ir_value ir_bitcast(ir_builder *b, ir_type type, ir_value x)
{
    return change_type(b, OP_BITCAST, type, x);
}

ir_value ir_convert(ir_builder *b, ir_type type, ir_value x)
{
    if (x == IR_NONE || ir_type_of(b, x) == IR_BOOL)
        return change_type(b, OP_CAST, type, x);
    if (type == IR_BOOL)
        return ir_not_equal(b, x, ir_constant(b, ir_type_of(b, x), (ir_scalar){.f64 = 0}));
    return change_type(b, type == IR_I32 || type == IR_U32 ? OP_SATURATE : OP_CAST, type, x);
}

ir_value ir_fma(ir_builder *b, ir_value x, ir_value y, ir_value addend)
{
    return ir_build(b, OP_FMA, x, y, addend);
}

ir_value ir_select(ir_builder *b, ir_value condition, ir_value if_true, ir_value if_false)
{
    return ir_build(b, OP_SELECT, condition, if_true, if_false);
}

#define DEFINE_CONSTANT(function, type, host_type, member)         \
    ir_value function(ir_builder *b, host_type value)              \
    {                                                              \
        return ir_constant(b, type, (ir_scalar){.member = value}); \
    }

#define DEFINE_UNARY(function, operation)                   \
    ir_value function(ir_builder *b, ir_value x)            \
    {                                                       \
        return ir_build(b, operation, x, IR_NONE, IR_NONE); \
    }

#define DEFINE_BINARY(function, operation)                   \
    ir_value function(ir_builder *b, ir_value x, ir_value y) \
    {                                                        \
        return ir_build(b, operation, x, y, IR_NONE);        \
    }

DEFINE_CONSTANT(ir_bool, IR_BOOL, bool, boolean)
DEFINE_CONSTANT(ir_i32, IR_I32, int32_t, i32)
DEFINE_CONSTANT(ir_u32, IR_U32, uint32_t, u32)
DEFINE_CONSTANT(ir_f32, IR_F32, float, f32)
DEFINE_CONSTANT(ir_f64, IR_F64, double, f64)

DEFINE_UNARY(ir_neg, OP_NEG)
DEFINE_UNARY(ir_abs, OP_ABS)
DEFINE_UNARY(ir_sqrt, OP_SQRT)
DEFINE_UNARY(ir_sin, OP_SIN)
DEFINE_UNARY(ir_not, OP_NOT)

DEFINE_BINARY(ir_add, OP_ADD)
DEFINE_BINARY(ir_sub, OP_SUB)
DEFINE_BINARY(ir_mul, OP_MUL)
DEFINE_BINARY(ir_div, OP_DIV)
DEFINE_BINARY(ir_min, OP_MIN)
DEFINE_BINARY(ir_max, OP_MAX)
DEFINE_BINARY(ir_pow, OP_POW)
DEFINE_BINARY(ir_less, OP_LESS)
DEFINE_BINARY(ir_equal, OP_EQUAL)
DEFINE_BINARY(ir_not_equal, OP_NOT_EQUAL)
DEFINE_BINARY(ir_and, OP_AND)
DEFINE_BINARY(ir_or, OP_OR)

/* Identities that keep every bit of every result but a NaN's. So x + 0 stays, as it turns -0 into
 * +0, and so do x * 0 and x - x, which are NaN for an infinite x.
 *
 * A rule builds only on its operands' operands, and a negation is never nested, so rules call each
 * other to a fixed depth. Building may move the nodes: rules hold values, not pointers. */
#include "ir/graph.h"

#include <math.h>

/* A float constant as a double, which holds it exactly; NaN for any other value. */
static double float_constant(const ir_builder *b, ir_value value)
{
    const ir_node *node = &b->nodes[value];
    if (node->operation != OP_CONSTANT)
        return NAN;
    return node->type == IR_F32   ? node->constant.f32
           : node->type == IR_F64 ? node->constant.f64
                                  : NAN;
}

/* Tells a float's zeros apart. An integer's only zero passes for both. */
static bool equals(const ir_builder *b, ir_value value, double number)
{
    const ir_node *node = &b->nodes[value];
    if (node->operation == OP_CONSTANT && (node->type == IR_I32 || node->type == IR_U32))
        return node->constant.i32 == number;
    const double constant = float_constant(b, value);
    return constant == number && !signbit(constant) == !signbit(number);
}

/* The operand of `value` if that is the given operation, else IR_NONE. */
static ir_value operand_of(const ir_builder *b, ir_operation operation, ir_value value)
{
    return b->nodes[value].operation == operation ? b->nodes[value].operands[0] : IR_NONE;
}

/* Whether it would be printed with a minus sign. */
static bool is_negated(const ir_builder *b, ir_value value)
{
    return operand_of(b, OP_NEG, value) || float_constant(b, value) < 0;
}

typedef ir_value rule(ir_builder *b, const ir_node *node, ir_value x, ir_value y);

static ir_value simplify_involution(ir_builder *b, const ir_node *node, ir_value x, ir_value y)
{
    (void)y;
    return operand_of(b, node->operation, x);
}

static ir_value simplify_add(ir_builder *b, const ir_node *node, ir_value x, ir_value y)
{
    (void)node;
    if (equals(b, y, -0.0))
        return x;
    return is_negated(b, y) ? ir_sub(b, x, ir_neg(b, y)) : IR_NONE;
}

static ir_value simplify_sub(ir_builder *b, const ir_node *node, ir_value x, ir_value y)
{
    (void)node;
    if (equals(b, y, 0.0))
        return x;
    if (equals(b, x, -0.0))
        return ir_neg(b, y);
    return is_negated(b, y) ? ir_add(b, x, ir_neg(b, y)) : IR_NONE;
}

/* Multiplication and division. */
static ir_value simplify_scaling(ir_builder *b, const ir_node *node, ir_value x, ir_value y)
{
    if (equals(b, y, 1.0))
        return x;
    if (equals(b, y, -1.0))
        return ir_neg(b, x);
    if (is_negated(b, x) && is_negated(b, y)) {
        const ir_value positive_x = ir_neg(b, x);
        return ir_build(b, node->operation, positive_x, ir_neg(b, y), IR_NONE);
    }
    return IR_NONE;
}

static ir_value simplify_fma(ir_builder *b, const ir_node *node, ir_value x, ir_value y)
{
    const ir_value addend = node->operands[2];
    if (equals(b, y, 1.0))
        return ir_add(b, addend, x);
    if (equals(b, y, -1.0))
        return ir_sub(b, addend, x);
    return equals(b, addend, -0.0) ? ir_mul(b, x, y) : IR_NONE;
}

/* The exponents for which kgen_pow is defined as this arithmetic. */
static ir_value simplify_pow(ir_builder *b, const ir_node *node, ir_value x, ir_value y)
{
    (void)node;
    const double exponent = float_constant(b, y);
    if (exponent == -1)
        return ir_div(b, ir_f32(b, 1.0f), x);
    if (exponent == 0)
        return ir_f32(b, 1.0f);
    if (exponent == 1)
        return x;
    if (exponent == 2)
        return ir_mul(b, x, x);
    return exponent == 3 ? ir_mul(b, ir_mul(b, x, x), x) : IR_NONE;
}

static ir_value simplify_abs(ir_builder *b, const ir_node *node, ir_value x, ir_value y)
{
    (void)node, (void)y;
    if (operand_of(b, OP_ABS, x))
        return x;
    return operand_of(b, OP_NEG, x) ? ir_abs(b, ir_neg(b, x)) : IR_NONE;
}

/* And and or. */
static ir_value simplify_logic(ir_builder *b, const ir_node *node, ir_value x, ir_value y)
{
    ir_scalar known;
    if (!ir_is_constant(b, y, &known))
        return x == y ? x : IR_NONE;
    return known.boolean == (node->operation == OP_AND) ? x : y;
}

/* LLVM takes x < k ? k : x for a maximum, and merges two such with one k although they treat NaN
 * or -0 differently. Drivers bring their own LLVM, so the test is made against k's neighbour:
 * x <= the float below k. IR_NONE for any other choice. */
static ir_value test_by_neighbour(ir_builder *b, ir_value test, ir_value first, ir_value second)
{
    const ir_node node = b->nodes[test];
    if (node.operation != OP_LESS && node.operation != OP_LESS_EQUAL)
        return IR_NONE;
    const int side = ir_is_constant(b, node.operands[1], NULL);
    const ir_value tested = node.operands[!side];
    const double bound = float_constant(b, node.operands[side]);
    if ((first != tested && second != tested) ||
        bound != float_constant(b, first == tested ? second : first))
        return IR_NONE;
    const bool is_strict = node.operation == OP_LESS;
    const float towards = is_strict == side ? -INFINITY : INFINITY;
    if (bound == towards)
        return IR_NONE;
    ir_value operands[2] = {tested, tested};
    operands[side] = ir_type_of(b, tested) == IR_F32 ? ir_f32(b, nextafterf((float)bound, towards))
                                                     : ir_f64(b, nextafter(bound, towards));
    return ir_build(b, is_strict ? OP_LESS_EQUAL : OP_LESS, operands[0], operands[1], IR_NONE);
}

static ir_value simplify_select(ir_builder *b, const ir_node *node, ir_value x, ir_value y)
{
    ir_scalar condition;
    if (ir_is_constant(b, x, &condition))
        return condition.boolean ? y : node->operands[2];
    const ir_value z = node->operands[2], opposite = operand_of(b, OP_NOT, x);
    if (y == z)
        return y;
    const ir_value test = test_by_neighbour(b, opposite ? opposite : x, y, z);
    return !test ? IR_NONE : opposite ? ir_select(b, test, z, y) : ir_select(b, test, y, z);
}

/* A truth value that was turned into a number and is tested again. */
static ir_value simplify_not_equal(ir_builder *b, const ir_node *node, ir_value x, ir_value y)
{
    (void)node;
    const ir_value original = operand_of(b, OP_CAST, x);
    return original && ir_type_of(b, original) == IR_BOOL && equals(b, y, 0.0) ? original : IR_NONE;
}

static ir_value simplify_bitcast(ir_builder *b, const ir_node *node, ir_value x, ir_value y)
{
    (void)y;
    const ir_value original = operand_of(b, OP_BITCAST, x);
    return original ? ir_bitcast(b, node->type, original) : IR_NONE;
}

static rule *const rules[OPERATION_COUNT] = {
    [OP_NEG] = simplify_involution, [OP_NOT] = simplify_involution,
    [OP_ADD] = simplify_add,        [OP_SUB] = simplify_sub,
    [OP_MUL] = simplify_scaling,    [OP_DIV] = simplify_scaling,
    [OP_FMA] = simplify_fma,        [OP_ABS] = simplify_abs,
    [OP_AND] = simplify_logic,      [OP_OR] = simplify_logic,
    [OP_SELECT] = simplify_select,  [OP_BITCAST] = simplify_bitcast,
    [OP_POW] = simplify_pow,        [OP_NOT_EQUAL] = simplify_not_equal,
};

ir_value ir_simplify(ir_builder *b, const ir_node *node)
{
    rule *const simplify = rules[node->operation];
    if (!simplify)
        return IR_NONE;
    const ir_value simpler = simplify(b, node, node->operands[0], node->operands[1]);
    if (simpler || !ir_operations[node->operation].commutes)
        return simpler;
    return simplify(b, node, node->operands[1], node->operands[0]);
}

/* Differentiates in reverse mode. Each value gets an adjoint: the derivative of the result with
 * respect to it. An adjoint counts only under a condition, so that the NaN in a branch that was not
 * taken, such as sqrt(x) in `x > 0 ? sqrt(x) : 0`, never reaches a derivative. */
#include "ir/graph.h"
#include "ir/infix.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* What an operand receives, as formulas over the operands x, y and z, the result r and its adjoint
 * g. It receives nothing where `when` is false, or if there is no `amount`. */
typedef struct {
    const char *amount, *when;
} share;

typedef struct {
    share operands[MAX_OPERANDS];
    bool is_flat; /* constant between its jumps */
} rule;

/* clang-format off */
static const rule rules[OPERATION_COUNT] = {
    [OP_NEG]         = {{{"-g"}}},
    [OP_ADD]         = {{{"g"}, {"g"}}},
    [OP_SUB]         = {{{"g"}, {"-g"}}},
    [OP_MUL]         = {{{"g * y"}, {"g * x"}}},
    [OP_DIV]         = {{{"g / y"}, {"-(g / y) * r"}}},
    [OP_FMA]         = {{{"g * y"}, {"g * x"}, {"g"}}},
    [OP_ABS]         = {{{"g * sign(x)"}}},
    [OP_SQRT]        = {{{"0.5 * g / r"}}},
    [OP_MIN]         = {{{"x == y ? 0.5 * g : g", "r == x"}, {"x == y ? 0.5 * g : g", "r == y"}}},
    [OP_MAX]         = {{{"x == y ? 0.5 * g : g", "r == x"}, {"x == y ? 0.5 * g : g", "r == y"}}},
    [OP_SELECT]      = {{{NULL}, {"g", "x"}, {"g", "!x"}}},
    [OP_FMOD]        = {{{"g"}, {"-g * round((x - r) / y)"}}},
    [OP_COPYSIGN]    = {{{"g * sign(x) * sign(r)"}}},
    [OP_SIN]         = {{{"g * cos(x)"}}},
    [OP_COS]         = {{{"-g * sin(x)"}}},
    [OP_TAN]         = {{{"g * fma(r, r, 1)"}}},
    [OP_ASIN]        = {{{"g / sqrt(fma(-x, x, 1))"}}},
    [OP_ACOS]        = {{{"-g / sqrt(fma(-x, x, 1))"}}},
    [OP_ATAN]        = {{{"g / fma(x, x, 1)"}}},
    [OP_ATAN2]       = {{{"g / hypot(x, y) * (y / hypot(x, y))", "hypot(x, y) != 0"},
                         {"g / hypot(x, y) * (-x / hypot(x, y))", "hypot(x, y) != 0"}}},
    [OP_SINH]        = {{{"g * cosh(x)"}}},
    [OP_COSH]        = {{{"g * sinh(x)"}}},
    [OP_TANH]        = {{{"g * fma(-r, r, 1)"}}},
    [OP_ASINH]       = {{{"g / hypot(x, 1)"}}},
    [OP_ACOSH]       = {{{"g / (sqrt(x - 1) * sqrt(x + 1))"}}},
    [OP_ATANH]       = {{{"g / fma(-x, x, 1)"}}},
    [OP_EXP]         = {{{"g * r"}}},
    [OP_EXP2]        = {{{"g * r * log(2)"}}},
    [OP_EXPM1]       = {{{"g * exp(x)"}}},
    [OP_SIGMOID]     = {{{"g * r * (1 - r)"}}},
    [OP_LOG]         = {{{"g / x"}}},
    [OP_LOG2]        = {{{"g / (x * log(2))"}}},
    [OP_LOG10]       = {{{"g / (x * log(10))"}}},
    [OP_LOG1P]       = {{{"g / (x + 1)"}}},
    [OP_POW]         = {{{"g * y * x^(y - 1)", "y != 0"}, {"g * r * log(x)", "x != 0"}}},
    [OP_CBRT]        = {{{"g / (3 * r * r)"}}},
    [OP_HYPOT]       = {{{"g * (x / r)", "r != 0"}, {"g * (y / r)", "r != 0"}}},
    [OP_ERF]         = {{{"g * 1.1283792 * exp(-x^2)"}}},
    [OP_ERFC]        = {{{"g * -1.1283792 * exp(-x^2)"}}},
    [OP_GAMMA]       = {{{"g * r * digamma(x)"}}},
    [OP_LGAMMA]      = {{{"g * digamma(x)"}}},
    [OP_BETA]        = {{{"g * r * (digamma(x) - digamma(x + y))"},
                         {"g * r * (digamma(y) - digamma(x + y))"}}},
    [OP_ORBIT_X]     = {{{"g * orbit_slope_x(x, y, z)"}, {"-g * orbit_slope_y(x, y, z)"}}},
    [OP_ORBIT_Y]     = {{{"g * orbit_slope_y(x, y, z)"}, {"g * orbit_slope_x(x, y, z)"}}},
    [OP_ORBIT_STEPS] = {.is_flat = true},
    [OP_FLOOR]       = {.is_flat = true},
    [OP_CEIL]        = {.is_flat = true},
    [OP_TRUNC]       = {.is_flat = true},
    [OP_ROUND]       = {.is_flat = true},
    [OP_SIGN]        = {.is_flat = true},
    [OP_FACTORIAL]   = {.is_flat = true},
    [OP_BINOMIAL]    = {.is_flat = true},
    [OP_GCD]         = {.is_flat = true},
};
/* clang-format on */

/* Functions that only the rules may call, as they have no derivative of their own. */
static const struct helper {
    const char *name;
    ir_operation operation;
    size_t arity;
} helpers[] = {
    {"digamma", OP_DIGAMMA, 1},
    {"orbit_slope_x", OP_ORBIT_SLOPE_X, 3},
    {"orbit_slope_y", OP_ORBIT_SLOPE_Y, 3},
};

static const void *find_helper(void *context, const char *name, size_t length, bool is_built_in,
                               size_t *arity)
{
    (void)context, (void)is_built_in;
    for (size_t i = 0; i < sizeof helpers / sizeof *helpers; i++) {
        *arity = helpers[i].arity;
        if (strlen(helpers[i].name) == length && memcmp(helpers[i].name, name, length) == 0)
            return &helpers[i];
    }
    return NULL;
}

static ir_value call_helper(void *context, ir_builder *b, const void *callee, const ir_value *x)
{
    (void)context;
    const struct helper *helper = callee;
    ir_value operands[MAX_OPERANDS] = {IR_NONE};
    memcpy(operands, x, helper->arity * sizeof *x);
    return ir_build(b, helper->operation, operands[0], operands[1], operands[2]);
}

typedef struct {
    ir_value amount; /* IR_NONE until something is received */
    ir_value when;
    bool varies; /* the value depends smoothly on a variable */
} adjoint;

static ir_value build_formula(ir_builder *b, const char *formula, ir_value value, ir_value g)
{
    const ir_value *operands = b->nodes[value].operands;
    const ir_binding names[] = {
        {"x", operands[0]}, {"y", operands[1]}, {"z", operands[2]}, {"r", value}, {"g", g}};
    const ir_callees callees = {find_helper, call_helper, NULL};
    ir_syntax_error error;
    const ir_value built =
        ir_parse_infix_calling(b, formula, names, sizeof names / sizeof *names, &callees, &error);
    return built ? built : ir_fail(b, "%s", error.cause);
}

static ir_value amount_or_zero(ir_builder *b, ir_value amount, ir_value when)
{
    const ir_value zero = ir_f32(b, 0.0f);
    return amount ? ir_select(b, when, amount, zero) : zero;
}

static void receive(ir_builder *b, adjoint *a, ir_value amount, ir_value when)
{
    if (a->amount && a->when != when) {
        a->amount = amount_or_zero(b, a->amount, a->when);
        amount = amount_or_zero(b, amount, when);
        when = ir_or(b, a->when, when);
    }
    a->amount = a->amount ? ir_add(b, a->amount, amount) : amount;
    a->when = when;
}

static void pass_back(ir_builder *b, adjoint *adjoints, ir_value value)
{
    const ir_node node = b->nodes[value];
    const adjoint own = adjoints[value];
    const share *shares = rules[node.operation].operands;
    for (int i = 0; i < MAX_OPERANDS; i++) {
        if (!adjoints[node.operands[i]].varies)
            continue;
        if (ir_type_of(b, node.operands[i]) != IR_F32 || node.type != IR_F32)
            ir_fail(b, "only f32 can be differentiated");
        else if (!shares[0].amount && !shares[1].amount)
            ir_fail(b, "%s has no derivative", ir_operations[node.operation].name);
        if (!shares[i].amount)
            continue;
        ir_value when = own.when;
        if (shares[i].when)
            when = ir_and(b, when,
                          ir_convert(b, IR_BOOL, build_formula(b, shares[i].when, value, IR_NONE)));
        receive(b, &adjoints[node.operands[i]],
                build_formula(b, shares[i].amount, value, own.amount), when);
    }
}

static bool passes_variation(const ir_node *node)
{
    return (node->type == IR_F32 || node->type == IR_F64) && !rules[node->operation].is_flat;
}

bool ir_gradient(ir_builder *b, ir_value value, const ir_value *variables, size_t count,
                 ir_value *derivatives)
{
    adjoint *adjoints = ir_failure(b) ? NULL : calloc(b->node_count, sizeof *adjoints);
    if (!adjoints)
        return ir_fail(b, IR_NO_MEMORY);
    assert(value != IR_NONE && value < b->node_count);
    for (size_t i = 0; i < count; i++) {
        if (ir_type_of(b, variables[i]) != IR_F32 || ir_is_constant(b, variables[i], NULL))
            ir_fail(b, "a variable must be f32, and no constant");
        adjoints[variables[i]].varies = true;
    }
    for (ir_value at = 1; at <= value; at++)
        for (int i = 0; i < MAX_OPERANDS && passes_variation(&b->nodes[at]); i++)
            adjoints[at].varies |= adjoints[b->nodes[at].operands[i]].varies;

    adjoints[value].amount = ir_f32(b, 1.0f);
    adjoints[value].when = ir_bool(b, true);
    for (ir_value at = value; at != IR_NONE; at--)
        if (adjoints[at].amount && passes_variation(&b->nodes[at]))
            pass_back(b, adjoints, at);
    for (size_t i = 0; i < count; i++)
        derivatives[i] =
            amount_or_zero(b, adjoints[variables[i]].amount, adjoints[variables[i]].when);
    free(adjoints);
    return !ir_failure(b);
}

/* Builds a formula on a stack of values. Each is f32 or bool, and each operator converts its
 * operands to the one that it takes. A step that fails returns IR_NONE. */
#include "ir/infix.h"

#include "ir/environment.h"
#include "ir/graph.h"
#include "ir/syntax.h"

#include <math.h>
#include <stdlib.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

static const struct {
    ir_operation operation;
    ir_type operand_type;
    bool swaps_operands;
} operators[SYNTAX_KIND_COUNT] = {
    [SYNTAX_NEGATE] = {OP_NEG, IR_F32, false},
    [SYNTAX_NOT] = {OP_NOT, IR_BOOL, false},
    [SYNTAX_POWER] = {OP_POW, IR_F32, false},
    [SYNTAX_OR] = {OP_OR, IR_BOOL, false},
    [SYNTAX_AND] = {OP_AND, IR_BOOL, false},
    [SYNTAX_EQUAL] = {OP_EQUAL, IR_F32, false},
    [SYNTAX_NOT_EQUAL] = {OP_NOT_EQUAL, IR_F32, false},
    [SYNTAX_LESS] = {OP_LESS, IR_F32, false},
    [SYNTAX_LESS_EQUAL] = {OP_LESS_EQUAL, IR_F32, false},
    [SYNTAX_GREATER] = {OP_LESS, IR_F32, true},
    [SYNTAX_GREATER_EQUAL] = {OP_LESS_EQUAL, IR_F32, true},
    [SYNTAX_ADD] = {OP_ADD, IR_F32, false},
    [SYNTAX_SUBTRACT] = {OP_SUB, IR_F32, false},
    [SYNTAX_MULTIPLY] = {OP_MUL, IR_F32, false},
    [SYNTAX_DIVIDE] = {OP_DIV, IR_F32, false},
    [SYNTAX_REMAINDER] = {OP_FMOD, IR_F32, false},
};

typedef struct {
    const char *name;
    ir_operation operation;
    size_t arity;
} function;

/* An error lists as many as it has room for, so the commonest come first and synonyms last. */
static const function functions[] = {
    {"abs", OP_ABS, 1},
    {"sqrt", OP_SQRT, 1},
    {"exp", OP_EXP, 1},
    {"log", OP_LOG, 1},
    {"sin", OP_SIN, 1},
    {"cos", OP_COS, 1},
    {"tan", OP_TAN, 1},
    {"min", OP_MIN, 2},
    {"max", OP_MAX, 2},
    {"pow", OP_POW, 2},
    {"acos", OP_ACOS, 1},
    {"acosh", OP_ACOSH, 1},
    {"asin", OP_ASIN, 1},
    {"asinh", OP_ASINH, 1},
    {"atan", OP_ATAN, 1},
    {"atan2", OP_ATAN2, 2},
    {"atanh", OP_ATANH, 1},
    {"beta", OP_BETA, 2},
    {"binomial", OP_BINOMIAL, 2},
    {"cbrt", OP_CBRT, 1},
    {"ceil", OP_CEIL, 1},
    {"copysign", OP_COPYSIGN, 2},
    {"cosh", OP_COSH, 1},
    {"erf", OP_ERF, 1},
    {"erfc", OP_ERFC, 1},
    {"exp2", OP_EXP2, 1},
    {"expm1", OP_EXPM1, 1},
    {"factorial", OP_FACTORIAL, 1},
    {"floor", OP_FLOOR, 1},
    {"fma", OP_FMA, 3},
    {"fmod", OP_FMOD, 2},
    {"gamma", OP_GAMMA, 1},
    {"gcd", OP_GCD, 2},
    {"hypot", OP_HYPOT, 2},
    {"lgamma", OP_LGAMMA, 1},
    {"log10", OP_LOG10, 1},
    {"log1p", OP_LOG1P, 1},
    {"log2", OP_LOG2, 1},
    {"round", OP_ROUND, 1},
    {"sigmoid", OP_SIGMOID, 1},
    {"sign", OP_SIGN, 1},
    {"sinh", OP_SINH, 1},
    {"tanh", OP_TANH, 1},
    {"trunc", OP_TRUNC, 1},
    {"orbit_steps", OP_ORBIT_STEPS, 3},
    {"orbit_x", OP_ORBIT_X, 3},
    {"orbit_y", OP_ORBIT_Y, 3},
    {"ln", OP_LOG, 1},
    {"mod", OP_FMOD, 2},
    {"tgamma", OP_GAMMA, 1},
    {"fabs", OP_ABS, 1},
    {"arcsin", OP_ASIN, 1},
    {"arccos", OP_ACOS, 1},
    {"arctan", OP_ATAN, 1},
    {"arctan2", OP_ATAN2, 2},
    {"arcsinh", OP_ASINH, 1},
    {"arccosh", OP_ACOSH, 1},
    {"arctanh", OP_ATANH, 1},
};

static const struct {
    const char *name;
    float value;
} constants[] = {{"pi", (float)M_PI}, {"e", (float)M_E}, {"inf", INFINITY}, {"nan", NAN}};

typedef struct {
    ir_builder *b;
    ir_reading reading;
    const ir_binding *bindings;
    size_t binding_count;
    const ir_callees *callees;
    ir_value *stack;
    size_t depth, capacity;
} evaluator;

/* Names */

static const function *find_function(ir_token name)
{
    for (size_t i = 0; i < COUNT(functions); i++)
        if (ir_token_is_in_any_case(name, functions[i].name))
            return &functions[i];
    return NULL;
}

static const void *find_callee(const evaluator *e, ir_token name, size_t *arity)
{
    const ir_callees *c = e->callees;
    return c ? c->find(c->context, name.start, name.length, find_function(name), arity) : NULL;
}

typedef bool spelling_test(ir_token token, const char *spelling);

/* How many bindings match, and the first of them; failing that, the constant that does. */
static size_t find_values(evaluator *e, ir_token name, spelling_test *matches, ir_value *first)
{
    size_t count = 0;
    for (size_t i = 0; i < e->binding_count; i++)
        if (matches(name, e->bindings[i].name) && count++ == 0)
            *first = e->bindings[i].value;
    for (size_t i = 0; i < COUNT(constants) && !count; i++)
        if (matches(name, constants[i].name) && count++ == 0)
            *first = ir_f32(e->b, constants[i].value);
    return count;
}

static ir_value resolve_name(evaluator *e, ir_token name)
{
    ir_value value = IR_NONE;
    if (find_values(e, name, ir_token_is, &value))
        return ir_convert(e->b, IR_F32, value);
    const size_t count = find_values(e, name, ir_token_is_in_any_case, &value);
    if (count == 1)
        return ir_convert(e->b, IR_F32, value);
    if (count == 0 && find_function(name))
        return ir_refuse(&e->reading, name.start, "put its arguments in parentheses, as in sqrt(x)",
                         "'%s' is a function", ir_quote(name).text);
    ir_refuse(&e->reading, name.start, "the names are:",
              count ? "'%s' matches several names but for letter case" : "unknown name '%s'",
              ir_quote(name).text);
    for (size_t i = 0; i < e->binding_count; i++)
        ir_offer(e->reading.error, e->bindings[i].name);
    for (size_t i = 0; i < COUNT(constants); i++)
        ir_offer(e->reading.error, constants[i].name);
    return IR_NONE;
}

static bool check_function(evaluator *e, ir_token name)
{
    if (find_function(name) || find_callee(e, name, &(size_t){0}))
        return true;
    if (find_values(e, name, ir_token_is_in_any_case, &(ir_value){IR_NONE}))
        return ir_refuse_product(&e->reading, name, ir_token_after(name));
    ir_refuse(&e->reading, name.start, "the functions are:", "unknown function '%s'",
              ir_quote(name).text);
    for (size_t i = 0; i < COUNT(functions); i++)
        ir_offer(e->reading.error, functions[i].name);
    return false;
}

/* Operations */

static ir_value *converted(evaluator *e, ir_type type, ir_value *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = ir_convert(e->b, type, values[i]);
    return values;
}

static ir_value build_on(evaluator *e, ir_operation operation, const ir_value *x, size_t count)
{
    return ir_build(e->b, operation, x[0], count > 1 ? x[1] : IR_NONE, count > 2 ? x[2] : IR_NONE);
}

static ir_value build_call(evaluator *e, const ir_syntax_item *call, ir_value *arguments)
{
    static const char *const parameters[] = {"", "x", "x, y", "x, y, z"};
    const function *called = find_function(call->token);
    size_t arity;
    const void *callee = find_callee(e, call->token, &arity);
    if (!callee)
        arity = called->arity;
    if (call->operand_count != arity)
        return ir_refuse_arity(&e->reading, call,
                               callee ? ir_quote(call->token).text : called->name, arity,
                               arity < COUNT(parameters) ? parameters[arity] : "x, y, z, ...");
    converted(e, IR_F32, arguments, arity);
    return callee ? e->callees->build(e->callees->context, e->b, callee, arguments)
                  : build_on(e, called->operation, arguments, arity);
}

static ir_value build_item(evaluator *e, const ir_syntax_item *item, ir_value *x)
{
    switch (item->kind) {
    case SYNTAX_NUMBER:
        return ir_f32(e->b, item->number);
    case SYNTAX_NAME:
        return resolve_name(e, item->token);
    case SYNTAX_CALL:
        return build_call(e, item, x);
    case SYNTAX_CHOICE:
        converted(e, IR_F32, x + 1, 2);
        return build_on(e, OP_SELECT, converted(e, IR_BOOL, x, 1), 3);
    default:
        converted(e, operators[item->kind].operand_type, x, item->operand_count);
        if (operators[item->kind].swaps_operands)
            return ir_build(e->b, operators[item->kind].operation, x[1], x[0], IR_NONE);
        return build_on(e, operators[item->kind].operation, x, item->operand_count);
    }
}

static bool evaluate_item(void *context, const ir_syntax_item *item)
{
    evaluator *e = context;
    if (item->kind == SYNTAX_FUNCTION)
        return check_function(e, item->token);
    if (e->depth == e->capacity) {
        e->capacity = 2 * e->capacity + 16;
        ir_value *stack = reallocarray(e->stack, e->capacity, sizeof *stack);
        if (!stack)
            return ir_fail(e->b, IR_NO_MEMORY);
        e->stack = stack;
    }
    e->depth -= item->operand_count;
    ir_value *top = &e->stack[e->depth++];
    *top = build_item(e, item, top);
    return *top != IR_NONE;
}

ir_value ir_parse_infix_calling(ir_builder *b, const char *text, const ir_binding *bindings,
                                size_t binding_count, const ir_callees *callees,
                                ir_syntax_error *error)
{
    evaluator e = {b, {text, error}, bindings, binding_count, callees, .stack = NULL};
    *error = (ir_syntax_error){0};
    ir_environment saved;
    if (!ir_enter_default_environment(&saved))
        return ir_refuse(&e.reading, text, "", IR_NO_MEMORY);
    const bool read = ir_read_formula(&e.reading, evaluate_item, &e);
    const ir_value value = read ? ir_convert(b, IR_F32, e.stack[0]) : IR_NONE;
    ir_leave_default_environment(&saved);
    free(e.stack);
    return ir_failure(b) ? ir_refuse(&e.reading, text, "", "%s", ir_failure(b)) : value;
}

ir_value ir_parse_infix(ir_builder *b, const char *text, const ir_binding *bindings,
                        size_t binding_count, ir_syntax_error *error)
{
    return ir_parse_infix_calling(b, text, bindings, binding_count, NULL, error);
}

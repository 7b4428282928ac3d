/* Parses a formula by precedence climbing. Within it a value is f32 or bool, and each operator
 * converts its operands to the one that it takes. A step that fails returns IR_NONE. */
#include "ir/infix.h"

#include "ir/environment.h"
#include "ir/graph.h"
#include "ir/tokens.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Part of the language for good: a higher limit would change the bits of a general power. */
enum { MAX_MULTIPLIED_EXPONENT = 16 };

typedef enum { LEVEL_OR, LEVEL_AND, LEVEL_EQUALITY, LEVEL_ORDER, LEVEL_SUM, LEVEL_PRODUCT } level;

typedef struct {
    const char *spelling;
    level level;
    ir_operation operation;
    bool swaps_operands;
} binary_operator;

static const binary_operator binary_operators[] = {
    {"||", LEVEL_OR, OP_OR, false},          {"&&", LEVEL_AND, OP_AND, false},
    {"==", LEVEL_EQUALITY, OP_EQUAL, false}, {"!=", LEVEL_EQUALITY, OP_NOT_EQUAL, false},
    {"<", LEVEL_ORDER, OP_LESS, false},      {"<=", LEVEL_ORDER, OP_LESS_EQUAL, false},
    {">", LEVEL_ORDER, OP_LESS, true},       {">=", LEVEL_ORDER, OP_LESS_EQUAL, true},
    {"+", LEVEL_SUM, OP_ADD, false},         {"-", LEVEL_SUM, OP_SUB, false},
    {"*", LEVEL_PRODUCT, OP_MUL, false},     {"/", LEVEL_PRODUCT, OP_DIV, false},
    {"%", LEVEL_PRODUCT, OP_FMOD, false},
};

typedef struct {
    const char *name;
    ir_operation operation;
    size_t arity;
} function;

static const function functions[] = {
    {"abs", OP_ABS, 1}, {"cos", OP_COS, 1},   {"exp", OP_EXP, 1}, {"floor", OP_FLOOR, 1},
    {"ln", OP_LOG, 1},  {"log", OP_LOG, 1},   {"max", OP_MAX, 2}, {"min", OP_MIN, 2},
    {"sin", OP_SIN, 1}, {"sqrt", OP_SQRT, 1}, {"tan", OP_TAN, 1}, {"tanh", OP_TANH, 1},
};

static const struct {
    const char *name;
    float value;
} constants[] = {{"pi", (float)M_PI}, {"e", (float)M_E}};

typedef struct {
    ir_builder *b;
    const char *text;
    const ir_binding *bindings;
    size_t binding_count;
    ir_syntax_error *error;
    ir_token previous, token;
    int nesting;
} parser;

static const char decimal_comma_remedy[] = "write decimals with a point, as in 0.5";

/* Errors */

__attribute__((format(printf, 4, 5))) static ir_value
fail(parser *p, const char *at, const char *remedy, const char *format, ...)
{
    p->error->offset = (size_t)(at - p->text);
    snprintf(p->error->remedy, sizeof p->error->remedy, "%s", remedy);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(p->error->cause, sizeof p->error->cause, format, arguments);
    va_end(arguments);
    return IR_NONE;
}

/* Adds to a list in the remedy, which ends in dots when it is full. */
static void offer(parser *p, const char *name)
{
    char *remedy = p->error->remedy;
    const size_t length = strlen(remedy);
    const size_t room = sizeof p->error->remedy - length;
    if (strcmp(remedy + length - strlen("..."), "...") != 0)
        snprintf(remedy + length, room, "%s %s", remedy[length - 1] == ':' ? "" : ",",
                 strlen(name) + sizeof ", , ..." <= room ? name : "...");
}

static bool at_decimal_comma(const parser *p)
{
    return ir_token_is(p->token, ",") && p->previous.kind == TOKEN_NUMBER &&
           p->previous.start + p->previous.length == p->token.start &&
           isdigit((unsigned char)p->token.start[1]);
}

static ir_value fail_stray(parser *p)
{
    return fail(p, p->token.start, p->token.remedy ? p->token.remedy : "remove it",
                "'%s' has no meaning in a formula", ir_quote(p->token).text);
}

static ir_value fail_missing_operand(parser *p)
{
    static const char remedy[] = "write a number, a name or a formula in parentheses there";
    if (p->token.kind == TOKEN_STRAY)
        return fail_stray(p);
    if (p->token.kind != TOKEN_END)
        return fail(p, p->token.start, remedy, "a value is missing before '%s'",
                    ir_quote(p->token).text);
    if (p->previous.kind == TOKEN_END)
        return fail(p, p->text, remedy, "the formula is empty");
    return fail(p, p->token.start, remedy, "a value is missing after '%s'",
                ir_quote(p->previous).text);
}

static ir_value fail_missing_operator(parser *p)
{
    const char *at = p->token.start;
    const bool touches_number =
        p->previous.kind == TOKEN_NUMBER && p->previous.start + p->previous.length == at;
    if (touches_number && *at == '.')
        return fail(p, at, "write one point at most, before any exponent",
                    "this number has a point too many");
    char remedy[sizeof p->error->remedy];
    snprintf(remedy, sizeof remedy, "to multiply, write '%s * %s'%s", ir_quote(p->previous).text,
             ir_quote(p->token).text,
             touches_number && ir_token_is_in_any_case(p->token, "f") ? "; numbers take no suffix"
                                                                      : "");
    return fail(p, at, remedy, "an operator is missing between '%s' and '%s'",
                ir_quote(p->previous).text, ir_quote(p->token).text);
}

/* A complete value is followed by a token that cannot come next. `opener` is the '(' or '?' that is
 * still open, or NULL. */
static ir_value fail_unexpected(parser *p, const char *opener)
{
    const char *at = p->token.start;
    if (p->token.kind == TOKEN_STRAY)
        return fail_stray(p);
    if (p->token.kind == TOKEN_NUMBER || p->token.kind == TOKEN_NAME || *at == '(')
        return fail_missing_operator(p);
    if (at_decimal_comma(p))
        return fail(p, at, decimal_comma_remedy, "a number cannot hold a comma");
    if (*at == '!')
        return fail(p, at, "write '!x' for not, and '!=' for not equal", "'!' follows a value");
    if (*at == ':')
        return fail(p, at, "write 'condition ? a : b'", "this ':' has no '?'");
    if (opener && *opener == '?')
        return fail(p, opener, "write 'condition ? a : b'", "this '?' has no ':'");
    if (*at == ',')
        return fail(p, at, "write one formula", "this ',' is not between a function's arguments");
    if (opener)
        return fail(p, opener, "add a ')'", "this '(' is never closed");
    return fail(p, at, "remove it, or add a '('", "this ')' closes nothing");
}

/* Tokens and values */

static ir_token advance(parser *p)
{
    p->previous = p->token;
    p->token = ir_scan(p->token.start + p->token.length);
    return p->previous;
}

static bool accept(parser *p, const char *symbol)
{
    if (!ir_token_is(p->token, symbol))
        return false;
    advance(p);
    return true;
}

/* Passes on IR_NONE, which the builder would take for a lasting failure. */
static ir_value as_type(parser *p, ir_type type, ir_value value)
{
    return value ? ir_convert(p->b, type, value) : IR_NONE;
}

static ir_value parse_formula(parser *p);
static ir_value parse_unary(parser *p);

/* All recursion but the few levels of precedence passes through here. */
static ir_value parse_nested(parser *p, ir_value (*parse)(parser *))
{
    if (p->nesting == IR_INFIX_MAX_NESTING)
        return fail(p, p->previous.start, "write it with fewer levels",
                    "the formula is nested more than %d deep", IR_INFIX_MAX_NESTING);
    p->nesting++;
    const ir_value value = parse(p);
    p->nesting--;
    return value;
}

/* A formula between the previous token and `closer`. */
static ir_value parse_enclosed(parser *p, const char *closer)
{
    const char *opener = p->previous.start;
    const ir_value value = parse_nested(p, parse_formula);
    return !value || accept(p, closer) ? value : fail_unexpected(p, opener);
}

/* Names */

static const function *find_function(ir_token name)
{
    for (size_t i = 0; i < COUNT(functions); i++)
        if (ir_token_is_in_any_case(name, functions[i].name))
            return &functions[i];
    return NULL;
}

typedef bool spelling_test(ir_token token, const char *spelling);

/* How many bindings match, and the first of them; failing that, the constant that does. */
static size_t find_values(parser *p, ir_token name, spelling_test *matches, ir_value *first)
{
    size_t count = 0;
    for (size_t i = 0; i < p->binding_count; i++)
        if (matches(name, p->bindings[i].name) && count++ == 0)
            *first = ir_convert(p->b, IR_F32, p->bindings[i].value);
    for (size_t i = 0; i < COUNT(constants) && !count; i++)
        if (matches(name, constants[i].name) && count++ == 0)
            *first = ir_f32(p->b, constants[i].value);
    return count;
}

static ir_value resolve_name(parser *p, ir_token name)
{
    ir_value value = IR_NONE;
    if (find_values(p, name, ir_token_is, &value))
        return value;
    const size_t count = find_values(p, name, ir_token_is_in_any_case, &value);
    if (count == 1)
        return value;
    if (count == 0 && find_function(name))
        return fail(p, name.start, "put its arguments in parentheses, as in sqrt(x)",
                    "'%s' is a function", ir_quote(name).text);
    fail(p, name.start, "the names are:",
         count ? "'%s' matches several names but for letter case" : "unknown name '%s'",
         ir_quote(name).text);
    for (size_t i = 0; i < p->binding_count; i++)
        offer(p, p->bindings[i].name);
    for (size_t i = 0; i < COUNT(constants); i++)
        offer(p, constants[i].name);
    return IR_NONE;
}

static ir_value fail_unknown_function(parser *p, ir_token name)
{
    ir_value value;
    if (find_values(p, name, ir_token_is_in_any_case, &value))
        return fail_missing_operator(p);
    fail(p, name.start, "the functions are:", "unknown function '%s'", ir_quote(name).text);
    for (size_t i = 0; i < COUNT(functions); i++)
        offer(p, functions[i].name);
    return IR_NONE;
}

static ir_value fail_arity(parser *p, ir_token name, size_t count, bool has_decimal_comma)
{
    const function *called = find_function(name);
    char usage[32];
    snprintf(usage, sizeof usage, "write %s(%s)", called->name, called->arity == 1 ? "x" : "x, y");
    return fail(p, name.start,
                has_decimal_comma && count > called->arity ? decimal_comma_remedy : usage,
                "%s takes %zu argument%s, but is given %zu", called->name, called->arity,
                called->arity == 1 ? "" : "s", count);
}

static ir_value parse_call(parser *p, ir_token name)
{
    const function *called = find_function(name);
    if (!called)
        return fail_unknown_function(p, name);
    const char *opener = advance(p).start;
    ir_value arguments[MAX_OPERANDS] = {IR_NONE};
    size_t count = 0;
    bool has_decimal_comma = false;
    for (; !accept(p, ")"); count++) {
        has_decimal_comma |= at_decimal_comma(p);
        if (count && !accept(p, ","))
            return fail_unexpected(p, opener);
        const ir_value argument = as_type(p, IR_F32, parse_nested(p, parse_formula));
        if (!argument)
            return IR_NONE;
        if (count < called->arity)
            arguments[count] = argument;
    }
    if (count != called->arity)
        return fail_arity(p, name, count, has_decimal_comma);
    return ir_build(p->b, called->operation, arguments[0], arguments[1], arguments[2]);
}

/* Grammar, tightest first */

static ir_value parse_number(parser *p)
{
    const ir_token number = advance(p);
    char *end;
    const float value = strtof(number.start, &end);
    if (end != number.start + number.length)
        return fail(p, number.start, "write it in decimal", "this number is hexadecimal");
    if (isinf(value))
        return fail(p, number.start, "the largest number is 3.4028235e38",
                    "%s is too large for single precision", ir_quote(number).text);
    return ir_f32(p->b, value);
}

static ir_value parse_primary(parser *p)
{
    if (p->token.kind == TOKEN_NUMBER)
        return parse_number(p);
    if (p->token.kind == TOKEN_NAME) {
        const ir_token name = advance(p);
        return ir_token_is(p->token, "(") ? parse_call(p, name) : resolve_name(p, name);
    }
    return accept(p, "(") ? parse_enclosed(p, ")") : fail_missing_operand(p);
}

/* Squares and multiplies from the exponent's highest bit down. That order fixes the result. */
static ir_value multiply_out(ir_builder *b, ir_value base, int exponent)
{
    ir_value power = ir_f32(b, 1.0f);
    for (int bit = MAX_MULTIPLIED_EXPONENT; bit; bit /= 2) {
        power = ir_mul(b, power, power);
        if (abs(exponent) & bit)
            power = ir_mul(b, power, base);
    }
    return exponent < 0 ? ir_div(b, ir_f32(b, 1.0f), power) : power;
}

static ir_value parse_power(parser *p)
{
    ir_value base = parse_primary(p);
    if (!base || !(accept(p, "^") || accept(p, "**")))
        return base;
    base = as_type(p, IR_F32, base);
    const char *at = p->token.start;
    const ir_value exponent = as_type(p, IR_F32, parse_nested(p, parse_unary));
    if (!exponent)
        return IR_NONE;
    ir_scalar known;
    if (ir_is_constant(p->b, exponent, &known)) {
        if (known.f32 == 0.5f)
            return ir_sqrt(p->b, base);
        if (fabsf(known.f32) <= MAX_MULTIPLIED_EXPONENT && known.f32 == floorf(known.f32))
            return multiply_out(p->b, base, (int)known.f32);
    }
    return fail(p, at, "write e^y as exp(y), and x^y, for a positive x, as exp(y * log(x))",
                "an exponent must be a constant: 0.5, or a whole number from -%d to %d",
                MAX_MULTIPLIED_EXPONENT, MAX_MULTIPLIED_EXPONENT);
}

static ir_value parse_unary(parser *p)
{
    if (!(accept(p, "-") || accept(p, "+") || accept(p, "!")))
        return parse_power(p);
    const char sign = *p->previous.start;
    const ir_value operand =
        as_type(p, sign == '!' ? IR_BOOL : IR_F32, parse_nested(p, parse_unary));
    if (!operand || sign == '+')
        return operand;
    return sign == '!' ? ir_not(p->b, operand) : ir_neg(p->b, operand);
}

static const binary_operator *find_binary_operator(ir_token token)
{
    for (size_t i = 0; i < COUNT(binary_operators); i++)
        if (ir_token_is(token, binary_operators[i].spelling))
            return &binary_operators[i];
    return NULL;
}

static ir_value parse_binary(parser *p, level loosest)
{
    ir_value left = parse_unary(p);
    const binary_operator *last = NULL;
    while (left) {
        const binary_operator *next = find_binary_operator(p->token);
        if (!next || next->level < loosest)
            break;
        /* C and mathematics read 0 < x < 1 differently. */
        if (last && last->level == next->level &&
            (next->level == LEVEL_EQUALITY || next->level == LEVEL_ORDER))
            return fail(p, p->token.start, "join them with '&&', as in 'a < x && x < b'",
                        "comparisons cannot be chained");
        advance(p);
        const ir_type type = next->level <= LEVEL_AND ? IR_BOOL : IR_F32;
        left = as_type(p, type, left);
        const ir_value right = as_type(p, type, parse_binary(p, next->level + 1));
        if (!right)
            return IR_NONE;
        left = next->swaps_operands ? ir_build(p->b, next->operation, right, left, IR_NONE)
                                    : ir_build(p->b, next->operation, left, right, IR_NONE);
        last = next;
    }
    return left;
}

static ir_value parse_formula(parser *p)
{
    ir_value condition = parse_binary(p, LEVEL_OR);
    if (!condition || !accept(p, "?"))
        return condition;
    condition = as_type(p, IR_BOOL, condition);
    const ir_value if_true = as_type(p, IR_F32, parse_enclosed(p, ":"));
    if (!if_true)
        return IR_NONE;
    const ir_value if_false = as_type(p, IR_F32, parse_nested(p, parse_formula));
    return if_false ? ir_select(p->b, condition, if_true, if_false) : IR_NONE;
}

static ir_value parse_text(parser *p)
{
    if (strnlen(p->text, IR_INFIX_MAX_BYTES + 1) > IR_INFIX_MAX_BYTES)
        return fail(p, p->text, "shorten it", "the formula is longer than %d bytes",
                    IR_INFIX_MAX_BYTES);
    p->token = ir_scan(p->text);
    const ir_value value = as_type(p, IR_F32, parse_formula(p));
    return !value || p->token.kind == TOKEN_END ? value : fail_unexpected(p, NULL);
}

ir_value ir_parse_infix(ir_builder *b, const char *text, const ir_binding *bindings,
                        size_t binding_count, ir_syntax_error *error)
{
    parser p = {
        .b = b, .text = text, .bindings = bindings, .binding_count = binding_count, .error = error};
    *error = (ir_syntax_error){0};
    ir_environment saved;
    if (!ir_enter_default_environment(&saved))
        return fail(&p, text, "", "out of memory");
    const ir_value value = parse_text(&p);
    ir_leave_default_environment(&saved);
    return ir_failure(b) ? fail(&p, text, "", "%s", ir_failure(b)) : value;
}

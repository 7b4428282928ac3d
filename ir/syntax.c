/* Parses a formula by precedence climbing. */
#include "ir/syntax.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

typedef enum { LEVEL_OR, LEVEL_AND, LEVEL_EQUALITY, LEVEL_ORDER, LEVEL_SUM, LEVEL_PRODUCT } level;

typedef struct {
    const char *spelling;
    level level;
    ir_syntax_kind kind;
} binary_operator;

static const binary_operator binary_operators[] = {
    {"||", LEVEL_OR, SYNTAX_OR},
    {"&&", LEVEL_AND, SYNTAX_AND},
    {"==", LEVEL_EQUALITY, SYNTAX_EQUAL},
    {"!=", LEVEL_EQUALITY, SYNTAX_NOT_EQUAL},
    {"<", LEVEL_ORDER, SYNTAX_LESS},
    {"<=", LEVEL_ORDER, SYNTAX_LESS_EQUAL},
    {">", LEVEL_ORDER, SYNTAX_GREATER},
    {">=", LEVEL_ORDER, SYNTAX_GREATER_EQUAL},
    {"+", LEVEL_SUM, SYNTAX_ADD},
    {"-", LEVEL_SUM, SYNTAX_SUBTRACT},
    {"*", LEVEL_PRODUCT, SYNTAX_MULTIPLY},
    {"/", LEVEL_PRODUCT, SYNTAX_DIVIDE},
    {"%", LEVEL_PRODUCT, SYNTAX_REMAINDER},
};

typedef struct {
    const ir_reading *reading;
    ir_syntax_listener *listener;
    void *context;
    ir_token previous, token;
    int nesting;
} parser;

static const char decimal_comma_remedy[] = "write decimals with a point, as in 0.5";

/* Errors */

bool ir_refuse(const ir_reading *reading, const char *at, const char *remedy, const char *format,
               ...)
{
    ir_syntax_error *error = reading->error;
    error->offset = (size_t)(at - reading->text);
    snprintf(error->remedy, sizeof error->remedy, "%s", remedy);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->cause, sizeof error->cause, format, arguments);
    va_end(arguments);
    return false;
}

void ir_offer(ir_syntax_error *error, const char *name)
{
    char *remedy = error->remedy;
    const size_t length = strlen(remedy);
    const size_t room = sizeof error->remedy - length;
    if (strcmp(remedy + length - strlen("..."), "...") != 0)
        snprintf(remedy + length, room, "%s %s", remedy[length - 1] == ':' ? "" : ",",
                 strlen(name) + sizeof ", , ..." <= room ? name : "...");
}

bool ir_refuse_product(const ir_reading *reading, ir_token left, ir_token right)
{
    const char *at = right.start;
    const bool touches_number = left.kind == TOKEN_NUMBER && left.start + left.length == at;
    if (touches_number && *at == '.')
        return ir_refuse(reading, at, "write one point at most, before any exponent",
                         "this number has a point too many");
    char remedy[sizeof reading->error->remedy];
    snprintf(remedy, sizeof remedy, "to multiply, write '%s * %s'%s", ir_quote(left).text,
             ir_quote(right).text,
             touches_number && ir_token_is_in_any_case(right, "f") ? "; numbers take no suffix"
                                                                   : "");
    return ir_refuse(reading, at, remedy, "an operator is missing between '%s' and '%s'",
                     ir_quote(left).text, ir_quote(right).text);
}

bool ir_refuse_arity(const ir_reading *reading, const ir_syntax_item *call, const char *name,
                     size_t arity, const char *parameters)
{
    char usage[sizeof reading->error->remedy];
    snprintf(usage, sizeof usage, "write %s(%s)", name, parameters);
    const bool is_split = call->has_decimal_comma && call->operand_count > arity;
    return ir_refuse(reading, call->token.start, is_split ? decimal_comma_remedy : usage,
                     "%s takes %zu argument%s, but is given %zu", name, arity,
                     arity == 1 ? "" : "s", call->operand_count);
}

static bool at_decimal_comma(const parser *p)
{
    return ir_token_is(p->token, ",") && p->previous.kind == TOKEN_NUMBER &&
           p->previous.start + p->previous.length == p->token.start &&
           isdigit((unsigned char)p->token.start[1]);
}

static bool fail_stray(parser *p)
{
    return ir_refuse(p->reading, p->token.start, p->token.remedy ? p->token.remedy : "remove it",
                     "'%s' has no meaning in a formula", ir_quote(p->token).text);
}

static bool fail_missing_operand(parser *p)
{
    static const char remedy[] = "write a number, a name or a formula in parentheses there";
    const ir_reading *r = p->reading;
    if (p->token.kind == TOKEN_STRAY)
        return fail_stray(p);
    if (p->token.kind != TOKEN_END)
        return ir_refuse(r, p->token.start, remedy, "a value is missing before '%s'",
                         ir_quote(p->token).text);
    if (p->previous.kind == TOKEN_END)
        return ir_refuse(r, r->text, remedy, "the formula is empty");
    return ir_refuse(r, p->token.start, remedy, "a value is missing after '%s'",
                     ir_quote(p->previous).text);
}

/* A complete value is followed by a token that cannot come next. `opener` is the '(' or '?' that is
 * still open, or NULL. */
static bool fail_unexpected(parser *p, const char *opener)
{
    const ir_reading *r = p->reading;
    const char *at = p->token.start;
    if (p->token.kind == TOKEN_STRAY)
        return fail_stray(p);
    if (p->token.kind == TOKEN_NUMBER || p->token.kind == TOKEN_NAME || *at == '(')
        return ir_refuse_product(r, p->previous, p->token);
    if (at_decimal_comma(p))
        return ir_refuse(r, at, decimal_comma_remedy, "a number cannot hold a comma");
    if (*at == '!')
        return ir_refuse(r, at, "write '!x' for not, and '!=' for not equal",
                         "'!' follows a value");
    if (*at == ':')
        return ir_refuse(r, at, "write 'condition ? a : b'", "this ':' has no '?'");
    if (opener && *opener == '?')
        return ir_refuse(r, opener, "write 'condition ? a : b'", "this '?' has no ':'");
    if (*at == ',')
        return ir_refuse(r, at, "write one formula",
                         "this ',' is not between a function's arguments");
    if (opener)
        return ir_refuse(r, opener, "add a ')'", "this '(' is never closed");
    return ir_refuse(r, at, "remove it, or add a '('", "this ')' closes nothing");
}

/* Tokens and items */

static ir_token advance(parser *p)
{
    p->previous = p->token;
    p->token = ir_token_after(p->token);
    return p->previous;
}

static bool accept(parser *p, const char *symbol)
{
    if (!ir_token_is(p->token, symbol))
        return false;
    advance(p);
    return true;
}

static bool report(parser *p, ir_syntax_kind kind, ir_token token, size_t operand_count)
{
    const ir_syntax_item item = {.kind = kind, .token = token, .operand_count = operand_count};
    return p->listener(p->context, &item);
}

static bool parse_formula(parser *p);
static bool parse_unary(parser *p);

/* All recursion but the few levels of precedence passes through here. */
static bool parse_nested(parser *p, bool (*parse)(parser *))
{
    if (p->nesting == IR_INFIX_MAX_NESTING)
        return ir_refuse(p->reading, p->previous.start, "write it with fewer levels",
                         "the formula is nested more than %d deep", IR_INFIX_MAX_NESTING);
    p->nesting++;
    const bool parsed = parse(p);
    p->nesting--;
    return parsed;
}

/* A formula between the previous token and `closer`. */
static bool parse_enclosed(parser *p, const char *closer)
{
    const char *opener = p->previous.start;
    return parse_nested(p, parse_formula) && (accept(p, closer) || fail_unexpected(p, opener));
}

/* Grammar, tightest first */

bool ir_read_number(const ir_reading *reading, ir_token number, float *value)
{
    char *end;
    *value = strtof(number.start, &end);
    if (end != number.start + number.length)
        return ir_refuse(reading, number.start, "write it in decimal",
                         "this number is hexadecimal");
    if (isinf(*value))
        return ir_refuse(reading, number.start, "the largest number is 3.4028235e38",
                         "%s is too large for single precision", ir_quote(number).text);
    return true;
}

static bool parse_number(parser *p)
{
    ir_syntax_item item = {.kind = SYNTAX_NUMBER, .token = advance(p)};
    return ir_read_number(p->reading, item.token, &item.number) && p->listener(p->context, &item);
}

static bool parse_call(parser *p, ir_token name)
{
    if (!report(p, SYNTAX_FUNCTION, name, 0))
        return false;
    const char *opener = advance(p).start;
    ir_syntax_item call = {.kind = SYNTAX_CALL, .token = name};
    for (; !accept(p, ")"); call.operand_count++) {
        call.has_decimal_comma |= at_decimal_comma(p);
        if (call.operand_count && !accept(p, ","))
            return fail_unexpected(p, opener);
        if (!parse_nested(p, parse_formula))
            return false;
    }
    return p->listener(p->context, &call);
}

static bool parse_primary(parser *p)
{
    if (p->token.kind == TOKEN_NUMBER)
        return parse_number(p);
    if (p->token.kind == TOKEN_NAME) {
        const ir_token name = advance(p);
        return ir_token_is(p->token, "(") ? parse_call(p, name) : report(p, SYNTAX_NAME, name, 0);
    }
    return accept(p, "(") ? parse_enclosed(p, ")") : fail_missing_operand(p);
}

static bool parse_power(parser *p)
{
    if (!parse_primary(p))
        return false;
    if (!(accept(p, "^") || accept(p, "**")))
        return true;
    const ir_token symbol = p->previous;
    return parse_nested(p, parse_unary) && report(p, SYNTAX_POWER, symbol, 2);
}

static bool parse_unary(parser *p)
{
    if (!(accept(p, "-") || accept(p, "+") || accept(p, "!")))
        return parse_power(p);
    const ir_token sign = p->previous;
    return parse_nested(p, parse_unary) &&
           (*sign.start == '+' ||
            report(p, *sign.start == '!' ? SYNTAX_NOT : SYNTAX_NEGATE, sign, 1));
}

static const binary_operator *find_binary_operator(ir_token token)
{
    for (size_t i = 0; i < sizeof binary_operators / sizeof *binary_operators; i++)
        if (ir_token_is(token, binary_operators[i].spelling))
            return &binary_operators[i];
    return NULL;
}

static bool parse_binary(parser *p, level loosest)
{
    if (!parse_unary(p))
        return false;
    for (const binary_operator *last = NULL;;) {
        const binary_operator *next = find_binary_operator(p->token);
        if (!next || next->level < loosest)
            return true;
        /* C and mathematics read 0 < x < 1 differently. */
        if (last && last->level == next->level &&
            (next->level == LEVEL_EQUALITY || next->level == LEVEL_ORDER))
            return ir_refuse(p->reading, p->token.start,
                             "join them with '&&', as in 'a < x && x < b'",
                             "comparisons cannot be chained");
        const ir_token symbol = advance(p);
        if (!parse_binary(p, next->level + 1) || !report(p, next->kind, symbol, 2))
            return false;
        last = next;
    }
}

static bool parse_formula(parser *p)
{
    if (!parse_binary(p, LEVEL_OR))
        return false;
    if (!accept(p, "?"))
        return true;
    const ir_token symbol = p->previous;
    return parse_enclosed(p, ":") && parse_nested(p, parse_formula) &&
           report(p, SYNTAX_CHOICE, symbol, 3);
}

bool ir_read_formula(const ir_reading *reading, ir_syntax_listener *listener, void *context)
{
    if (strnlen(reading->text, IR_INFIX_MAX_BYTES + 1) > IR_INFIX_MAX_BYTES)
        return ir_refuse(reading, reading->text, "shorten it",
                         "the formula is longer than %d bytes", IR_INFIX_MAX_BYTES);
    parser p = {reading, listener, context, .token = ir_scan(reading->text)};
    return parse_formula(&p) && (p.token.kind == TOKEN_END || fail_unexpected(&p, NULL));
}

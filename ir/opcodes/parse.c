/* Text to tokens, from either notation. */
#include "ir/environment.h"
#include "ir/opcodes/names.h"
#include "ir/opcodes/opcode.h"
#include "ir/syntax.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    float value;
} constants[] = {{"pi", (float)M_PI}, {"tau", (float)(2 * M_PI)}, {"phi", 1.618033988749895f},
                 {"e", (float)M_E},   {"inf", INFINITY},          {"nan", NAN}};

static const char *const operator_names[SYNTAX_KIND_COUNT] = {
    [SYNTAX_NEGATE] = "neg",     [SYNTAX_NOT] = "not",      [SYNTAX_POWER] = "pow",
    [SYNTAX_CHOICE] = "select",  [SYNTAX_OR] = "or",        [SYNTAX_AND] = "and",
    [SYNTAX_EQUAL] = "eq",       [SYNTAX_NOT_EQUAL] = "ne", [SYNTAX_LESS] = "lt",
    [SYNTAX_LESS_EQUAL] = "lte", [SYNTAX_GREATER] = "gt",   [SYNTAX_GREATER_EQUAL] = "gte",
    [SYNTAX_ADD] = "add",        [SYNTAX_SUBTRACT] = "sub", [SYNTAX_MULTIPLY] = "mul",
    [SYNTAX_DIVIDE] = "div",     [SYNTAX_REMAINDER] = "mod"};

typedef struct {
    const rpn_table *table;
    rpn_names *names;
    rpn_notation notation;
    ir_reading reading;
    rpn_program *program;
} parser;

bool rpn_program_append(rpn_program *program, rpn_token token)
{
    if (program->count == program->capacity) {
        const size_t capacity = 2 * program->capacity + 16;
        rpn_token *tokens = reallocarray(program->tokens, capacity, sizeof *tokens);
        if (!tokens)
            return false;
        program->tokens = tokens;
        program->capacity = capacity;
    }
    program->tokens[program->count++] = token;
    return true;
}

void rpn_program_free(rpn_program *program)
{
    free(program->tokens);
    *program = (rpn_program){0};
}

static bool emit(parser *p, ir_token word, rpn_token token)
{
    token.offset = (uint32_t)(word.start - p->reading.text);
    token.length = (uint32_t)word.length;
    return rpn_program_append(p->program, token) ||
           ir_refuse(&p->reading, word.start, "", IR_NO_MEMORY);
}

static bool emit_opcode(parser *p, ir_token word, const rpn_opcode *opcode)
{
    const uint32_t index = (uint32_t)rpn_table_index(p->table, opcode);
    return emit(p, word, (rpn_token){.kind = RPN_TOKEN_OPCODE, .index = index});
}

/* Words -------------------------------------------------------------------------------------- */

static const float *find_constant(ir_token word, bool (*matches)(ir_token, const char *))
{
    for (size_t i = 0; i < sizeof constants / sizeof *constants; i++)
        if (matches(word, constants[i].name))
            return &constants[i].value;
    return NULL;
}

const char *rpn_constant_spelling(const char *word)
{
    for (size_t i = 0; i < sizeof constants / sizeof *constants; i++)
        if (rpn_compare_word(word, strlen(word), constants[i].name, strlen(constants[i].name)) == 0)
            return constants[i].name;
    return NULL;
}

static bool fail_unknown_name(parser *p, ir_token word, ir_token name, bool is_ambiguous)
{
    if (!is_ambiguous && p->notation == RPN_INFIX &&
        rpn_table_find(p->table, name.start, name.length))
        return ir_refuse(&p->reading, word.start, "put its arguments in parentheses, as in sqrt(x)",
                         "'%s' is a function, and no column has that name", ir_quote(name).text);
    const size_t count = rpn_names_count(p->names);
    ir_refuse(&p->reading, word.start, count ? "the columns are:" : "there are no columns",
              is_ambiguous ? "'%s' matches several names but for letter case" : "unknown name '%s'",
              ir_quote(name).text);
    for (size_t i = 0; i < count && i < sizeof p->reading.error->remedy; i++)
        if (*rpn_names_at(p->names, i))
            ir_offer(p->reading.error, rpn_names_at(p->names, i));
    return false;
}

/* `name` is what the word stands for; it may be a constant only if it is the word itself. */
static bool read_name(parser *p, ir_token word, ir_token name)
{
    rpn_token token = {.kind = RPN_TOKEN_VARIABLE};
    if (rpn_names_find(p->names, name.start, name.length, &token.index))
        return emit(p, word, token);
    const bool is_open = rpn_names_are_open(p->names);
    const int matches =
        is_open ? 0 : rpn_names_match(p->names, name.start, name.length, &token.index);
    const float *constant = find_constant(word, matches ? ir_token_is : ir_token_is_in_any_case);
    if (constant)
        return emit(p, word, (rpn_token){.kind = RPN_TOKEN_CONSTANT, .value = {*constant}});
    if (!is_open)
        return matches == 1 ? emit(p, word, token) : fail_unknown_name(p, word, name, matches);
    token.index = (uint32_t)rpn_names_count(p->names);
    return rpn_names_add_word(p->names, name.start, name.length)
               ? emit(p, word, token)
               : ir_refuse(&p->reading, word.start, "", IR_NO_MEMORY);
}

static ir_token unquoted(ir_token word)
{
    return *word.start == '`' ? (ir_token){TOKEN_NAME, word.start + 1, word.length - 2, NULL}
                              : word;
}

/* Infix -------------------------------------------------------------------------------------- */

static bool is_function(const rpn_opcode *opcode)
{
    return opcode && opcode->push_count == 1 &&
           (opcode->kind == RPN_BODY || opcode->kind == RPN_PERMUTATION);
}

static bool check_function(parser *p, ir_token name)
{
    const rpn_opcode *opcode = rpn_table_find(p->table, name.start, name.length);
    if (is_function(opcode))
        return true;
    if (opcode)
        return ir_refuse(&p->reading, name.start, "write this program in RPN",
                         "the opcode '%s' is no function: its stack effect is '%s'",
                         opcode->entry.name, opcode->entry.stack);
    if (find_constant(name, ir_token_is) ||
        rpn_names_find(p->names, name.start, name.length, &(uint32_t){0}))
        return ir_refuse_product(&p->reading, name, ir_token_after(name));
    ir_refuse(&p->reading, name.start, "with that first letter there are:", "unknown function '%s'",
              ir_quote(name).text);
    char *remedy = p->reading.error->remedy;
    for (size_t i = 0; i < rpn_table_size(p->table); i++) {
        opcode = rpn_table_at(p->table, i);
        if (is_function(opcode) && strncasecmp(opcode->entry.name, name.start, 1) == 0)
            ir_offer(p->reading.error, opcode->entry.name);
    }
    if (remedy[strlen(remedy) - 1] == ':')
        snprintf(remedy, sizeof p->reading.error->remedy, "define it under 'opcodes', or keep it");
    return false;
}

static bool read_call(parser *p, const ir_syntax_item *call)
{
    const rpn_opcode *opcode = rpn_table_find(p->table, call->token.start, call->token.length);
    if (call->operand_count == opcode->pop_count)
        return emit_opcode(p, call->token, opcode);
    char parameters[RPN_MOST_OPERANDS * 20] = "";
    for (size_t i = 0, length = 0; i < opcode->pop_count; i++)
        length += (size_t)snprintf(parameters + length, sizeof parameters - length, "%s%.16s",
                                   i ? ", " : "", opcode->pops[i].name);
    return ir_refuse_arity(&p->reading, call, opcode->entry.name, opcode->pop_count, parameters);
}

static bool read_operator(parser *p, const ir_syntax_item *item)
{
    rpn_token *last = &p->program->tokens[p->program->count - 1];
    if (item->kind == SYNTAX_NEGATE && last->kind == RPN_TOKEN_NUMBER) {
        last->value[0] = -last->value[0];
        return true;
    }
    const char *name = operator_names[item->kind];
    const rpn_opcode *opcode = rpn_table_find(p->table, name, strlen(name));
    if (is_function(opcode) && opcode->pop_count == item->operand_count)
        return emit_opcode(p, item->token, opcode);
    return ir_refuse(&p->reading, item->token.start, opcode ? "" : "add it to 'keep'",
                     "'%s' needs the opcode '%s', which %s", ir_quote(item->token).text, name,
                     opcode ? "has another stack effect here" : "is not kept");
}

static bool read_item(void *context, const ir_syntax_item *item)
{
    parser *p = context;
    switch (item->kind) {
    case SYNTAX_NUMBER:
        return emit(p, item->token, (rpn_token){.kind = RPN_TOKEN_NUMBER, .value = {item->number}});
    case SYNTAX_NAME:
        return read_name(p, item->token, unquoted(item->token));
    case SYNTAX_FUNCTION:
        return check_function(p, item->token);
    case SYNTAX_CALL:
        return read_call(p, item);
    default:
        return read_operator(p, item);
    }
}

/* RPN ---------------------------------------------------------------------------------------- */

static const char *end_of(ir_token token)
{
    return token.start + token.length;
}

/* A number or a constant, with or without a sign, as one token; else TOKEN_STRAY. */
static ir_token scan_signed(const char *text)
{
    const ir_token first = ir_scan(text);
    const bool has_sign = *first.start == '-' || *first.start == '+';
    const ir_token rest = has_sign ? ir_token_after(first) : first;
    if (rest.start != first.start + has_sign ||
        !(rest.kind == TOKEN_NUMBER || find_constant(rest, ir_token_is_in_any_case)))
        return (ir_token){TOKEN_STRAY, first.start, first.length, NULL};
    return (ir_token){rest.kind, first.start, rest.length + has_sign, NULL};
}

static bool read_signed(parser *p, ir_token number, float *value)
{
    if (number.kind == TOKEN_NUMBER)
        return ir_read_number(&p->reading, number, value);
    const ir_token name = ir_scan(number.start + (*number.start == '-' || *number.start == '+'));
    *value = *find_constant(name, ir_token_is_in_any_case);
    *value = *number.start == '-' ? -*value : *value;
    return true;
}

/* `word` is the opening bracket, and grows to the closing one. */
static bool read_vector(parser *p, ir_token *word)
{
    rpn_token token = {.kind = RPN_TOKEN_VECTOR};
    ir_token last = *word;
    for (int lane = 0; lane < RPN_LANES; lane++) {
        const ir_token number = scan_signed(end_of(last));
        last = number.kind == TOKEN_STRAY ? number : ir_token_after(number);
        if (number.kind == TOKEN_STRAY || !ir_token_is(last, lane < RPN_LANES - 1 ? "," : "]"))
            return ir_refuse(&p->reading, last.start,
                             "write [1,2,3], or 'x y z vec' to make one from other values",
                             "a vector is three numbers in brackets, with commas between");
        if (!read_signed(p, number, &token.value[lane]))
            return false;
    }
    word->length = (size_t)(end_of(last) - word->start);
    return emit(p, *word, token);
}

static bool read_opcode(parser *p, ir_token word, const rpn_opcode *opcode)
{
    if (opcode->kind == RPN_VARIABLE)
        return read_name(p, word, ir_scan(opcode->pushes[0].name));
    if (opcode->kind == RPN_LITERAL)
        return ir_refuse(&p->reading, word.start, "write the number or the vector itself",
                         "'%s' reads a pool, which text does not have", opcode->entry.name);
    return emit_opcode(p, word, opcode);
}

/* `word` is its first token, and grows to the next blank. */
static bool read_word(parser *p, ir_token *word)
{
    const ir_token first = *word, number = scan_signed(word->start);
    for (ir_token next; (next = ir_token_after(*word)).length && next.start == end_of(*word);)
        word->length += next.length;
    const bool is_name = first.kind == TOKEN_NAME && first.length == word->length;
    if (!is_name && number.kind != TOKEN_STRAY && number.length == word->length) {
        rpn_token token = {.kind = RPN_TOKEN_NUMBER};
        return read_signed(p, number, token.value) && emit(p, *word, token);
    }
    const rpn_opcode *opcode = rpn_table_find(p->table, word->start, word->length);
    if (opcode && !rpn_names_find(p->names, word->start, word->length, &(uint32_t){0}))
        return read_opcode(p, *word, opcode);
    if (is_name)
        return read_name(p, *word, unquoted(*word));
    const bool has_comma = number.kind == TOKEN_NUMBER && *end_of(number) == ',';
    return ir_refuse(&p->reading, word->start,
                     first.remedy ? first.remedy
                     : has_comma  ? "write decimals with a point, and only spaces between words"
                                  : "put spaces between words",
                     "'%s' is no number, name or opcode", ir_quote(*word).text);
}

static bool read_postfix(parser *p)
{
    const char *text = p->reading.text;
    if (strnlen(text, IR_INFIX_MAX_BYTES + 1) > IR_INFIX_MAX_BYTES)
        return ir_refuse(&p->reading, text, "shorten it", "the program is longer than %d bytes",
                         IR_INFIX_MAX_BYTES);
    for (ir_token word = ir_scan(text); word.kind != TOKEN_END; word = ir_token_after(word))
        if (!(*word.start == '[' ? read_vector(p, &word) : read_word(p, &word)))
            return false;
    return true;
}

bool rpn_parse(const rpn_table *table, rpn_names *names, rpn_notation notation, const char *text,
               rpn_program *program, ir_syntax_error *error)
{
    parser p = {table, names, notation, {text, error}, program};
    program->count = 0;
    ir_environment saved;
    if (!ir_enter_default_environment(&saved))
        return ir_refuse(&p.reading, text, "", IR_NO_MEMORY);
    const bool parsed =
        notation == RPN_INFIX ? ir_read_formula(&p.reading, read_item, &p) : read_postfix(&p);
    ir_leave_default_environment(&saved);
    return parsed;
}

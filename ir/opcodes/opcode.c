/* Checks an entry's name and reads its stack effect. */
#include "ir/opcodes/opcode.h"

#include "ir/names.h"
#include "ir/syntax.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 64 };

static const char *const type_names[] = {
    [RPN_SCALAR] = "scalar", [RPN_VECTOR] = "vector", [RPN_ANY] = "any"};

static const char effect_remedy[] =
    "write the operands, '--' and the results, as in 'v:vector s -- w:vector'";

bool rpn_refuse(rpn_table_error *error, rpn_place place, const char *remedy, const char *format,
                ...)
{
    error->place = place;
    error->syntax.offset = 0;
    snprintf(error->syntax.remedy, sizeof error->syntax.remedy, "%s", remedy);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->syntax.cause, sizeof error->syntax.cause, format, arguments);
    va_end(arguments);
    return false;
}

bool rpn_out_of_memory(rpn_table_error *error)
{
    return rpn_refuse(error, RPN_IN_NOTHING, "", IR_NO_MEMORY);
}

static int lower_case(unsigned char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

int rpn_compare_word(const char *word, size_t length, const char *name, size_t name_length)
{
    for (size_t i = 0; i < length && i < name_length; i++)
        if (lower_case(word[i]) != lower_case(name[i]))
            return lower_case(word[i]) - lower_case(name[i]);
    return (length > name_length) - (length < name_length);
}

/* Returns room for the operands' names, after the texts; NULL without memory. */
static char *copy_texts(rpn_opcode *opcode)
{
    rpn_entry *e = &opcode->entry;
    const char **texts[] = {&e->name,     &e->stack,   &e->body, &e->help,
                            &e->examples, &e->aliases, &e->fails};
    size_t size = strlen(e->stack) + 1;
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        size += *texts[i] ? strlen(*texts[i]) + 1 : 0;
    char *end = opcode->texts = malloc(size);
    for (size_t i = 0; end && i < sizeof texts / sizeof *texts; i++) {
        const char *text = *texts[i];
        *texts[i] = text && *text ? end : NULL;
        end = text ? stpcpy(end, text) + 1 : end;
    }
    return end;
}

/* It becomes part of C identifiers. */
static bool check_name(const char *name, rpn_table_error *error)
{
    const ir_token token = {TOKEN_NAME, name, strlen(name), NULL};
    if (ir_scan(name).kind == TOKEN_NAME && !name[ir_word_length(name)] &&
        token.length <= LONGEST_NAME)
        return true;
    return rpn_refuse(error, RPN_IN_NAME,
                      "use up to 64 ASCII letters, digits and '_', and begin with no digit",
                      "'%s' cannot name an opcode", ir_quote(token).text);
}

static const rpn_operand *find_operand(const rpn_operand *operands, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(operands[i].name, name) == 0)
            return &operands[i];
    return NULL;
}

typedef struct {
    ir_reading reading;
    ir_token token;
    char *names; /* a copy of the text, cut into names */
    rpn_opcode *opcode;
} effect_reader;

static bool read_type(effect_reader *r, rpn_type *type)
{
    const ir_token word = ir_token_after(r->token);
    r->token = ir_token_after(word);
    for (*type = RPN_SCALAR; *type <= RPN_ANY; (*type)++)
        if (ir_token_is_in_any_case(word, type_names[*type]))
            return true;
    return ir_refuse(&r->reading, word.start, "the types are scalar, vector and any",
                     "unknown type '%s'", ir_quote(word).text);
}

/* A permutation's result is one of its operands, and has that type. */
static bool find_source(effect_reader *r, rpn_operand *result, ir_token name)
{
    const rpn_opcode *opcode = r->opcode;
    const rpn_operand *source = find_operand(opcode->pops, opcode->pop_count, result->name);
    if (!source)
        return ir_refuse(&r->reading, name.start, "give the opcode a body that sets it",
                         "the result '%s' is none of the operands", ir_quote(name).text);
    result->source = (uint8_t)(source - opcode->pops);
    result->type = source->type;
    return true;
}

static bool read_side(effect_reader *r, rpn_operand *operands, size_t *count)
{
    const bool permutes = r->opcode->kind == RPN_PERMUTATION;
    const bool has_sources = permutes && operands == r->opcode->pushes;
    while (r->token.kind == TOKEN_NAME) {
        const ir_token name = r->token;
        if (*count == RPN_MOST_OPERANDS)
            return ir_refuse(&r->reading, name.start, "divide it into several opcodes",
                             "an opcode pops at most %d values, and pushes as many",
                             RPN_MOST_OPERANDS);
        char *text = r->names + (name.start - r->reading.text);
        text[name.length] = '\0';
        if (strpbrk(text, ".`"))
            return ir_refuse(&r->reading, name.start, "use letters, digits and '_'",
                             "'%s' cannot name an operand", ir_quote(name).text);
        if (!has_sources && find_operand(operands, *count, text))
            return ir_refuse(&r->reading, name.start, "give each its own name",
                             "'%s' stands twice on one side", ir_quote(name).text);
        rpn_operand *operand = &operands[(*count)++];
        *operand = (rpn_operand){text, permutes ? RPN_ANY : RPN_SCALAR, 0};
        r->token = ir_token_after(name);
        if ((ir_token_is(r->token, ":") && !read_type(r, &operand->type)) ||
            (has_sources && !find_source(r, operand, name)))
            return false;
    }
    return true;
}

static bool read_effect(rpn_opcode *opcode, char *names, ir_syntax_error *error)
{
    const char *text = opcode->entry.stack ? opcode->entry.stack : "";
    memcpy(names, text, strlen(text) + 1);
    effect_reader r = {{text, error}, ir_scan(text), names, opcode};
    if (!read_side(&r, opcode->pops, &opcode->pop_count))
        return false;
    if (strncmp(r.token.start, "--", 2) != 0)
        return ir_refuse(&r.reading, r.token.start, effect_remedy, "'--' is missing here");
    r.token = ir_scan(r.token.start + 2);
    if (!read_side(&r, opcode->pushes, &opcode->push_count))
        return false;
    return r.token.kind == TOKEN_END ||
           ir_refuse(&r.reading, r.token.start, effect_remedy,
                     "'%s' has no meaning in a stack effect", ir_quote(r.token).text);
}

static bool is_scalar(const rpn_opcode *opcode)
{
    for (size_t i = 0; i < opcode->pop_count; i++)
        if (opcode->pops[i].type != RPN_SCALAR)
            return false;
    return opcode->push_count == 1 && opcode->pushes[0].type == RPN_SCALAR;
}

bool rpn_opcode_define(rpn_opcode *opcode, const rpn_entry *entry, rpn_kind kind,
                       const rpn_scope *scope, rpn_table_error *error)
{
    *opcode = (rpn_opcode){.entry = *entry, .kind = kind};
    if (!check_name(entry->name, error))
        return false;
    char *names = copy_texts(opcode);
    if (!names)
        return rpn_out_of_memory(error);
    if (kind == RPN_BODY && !opcode->entry.body)
        opcode->kind = RPN_PERMUTATION;
    error->place = RPN_IN_STACK;
    if (!read_effect(opcode, names, &error->syntax))
        return false;
    if (opcode->kind == RPN_PERMUTATION && opcode->entry.fails)
        return rpn_refuse(error, RPN_IN_FAILS, "give it a body too",
                          "an opcode that only moves values cannot fail");
    opcode->is_scalar = opcode->kind == RPN_BODY && is_scalar(opcode);
    return opcode->kind != RPN_BODY || rpn_body_create(opcode, scope, error);
}

void rpn_opcode_release(rpn_opcode *opcode)
{
    rpn_body_destroy(opcode->body);
    free(opcode->texts);
}

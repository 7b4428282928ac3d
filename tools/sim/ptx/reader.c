#include "tools/sim/ptx/reader.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_QUOTED_BYTES = 80, MOST_ALIGNMENT = 256 };

void ptx_give_up(ptx_reader *r, ptx_verdict verdict, const char *cause)
{
    r->verdict = verdict;
    sim_report_set(r->why, SIM_FAULT_INSTRUCTION, "%s", cause);
    longjmp(r->escape, 1);
}

void ptx_refuse(ptx_reader *r, const char *format, ...)
{
    char cause[SIM_REPORT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    const char *kernel = r->kernel_name.text
                             ? job_format(r->scratch, "kernel %.*s, ", PTX_SPELLING(r->kernel_name))
                             : "";
    ptx_give_up(r, PTX_INVALID,
                job_format(r->scratch, "%sline %u: %s", kernel, r->token.line, cause));
}

void ptx_refuse_token(ptx_reader *r, const char *expected)
{
    if (r->token.length == 0)
        ptx_refuse(r, "expected %s, but the text ends", expected);
    int shown = r->token.length < MOST_QUOTED_BYTES ? r->token.length : MOST_QUOTED_BYTES;
    ptx_refuse(r, "expected %s, but found '%.*s'", expected, shown, r->token.text);
}

/* Tokens -------------------------------------------------------------------------------------- */

static bool is_word_character(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           c == '$' || c == '%' || c == '.';
}

static const char *skip_blanks(const char *at, uint32_t *line)
{
    for (;;) {
        const char *end = at + 1;
        const char *comment_end = at[0] == '/' && at[1] == '*' ? strstr(at + 2, "*/") : NULL;
        if (comment_end)
            end = comment_end + 2;
        else if (at[0] == '/' && at[1] == '/')
            end = strchrnul(at, '\n');
        else if (!isspace((unsigned char)*at))
            return at;
        for (; at < end; at++)
            *line += *at == '\n';
    }
}

ptx_token ptx_take(ptx_reader *r)
{
    ptx_token taken = r->token;
    const char *start = skip_blanks(taken.text + taken.length, &r->token.line), *end = start;
    while (is_word_character(*end))
        end++;
    if (*start == '"')
        end += 1 + strcspn(start + 1, "\"\n");
    if (*end && (end == start || (*start == '"' && *end == '"')))
        end++;
    r->token.text = start;
    r->token.length = (int)(end - start);
    return taken;
}

bool ptx_at(const ptx_reader *r, const char *text)
{
    return *r->token.text == *text && strlen(text) == (size_t)r->token.length &&
           memcmp(r->token.text, text, (size_t)r->token.length) == 0;
}

bool ptx_accept(ptx_reader *r, const char *text)
{
    bool found = ptx_at(r, text);
    if (found)
        ptx_take(r);
    return found;
}

void ptx_expect(ptx_reader *r, const char *text)
{
    if (!ptx_accept(r, text))
        ptx_refuse_token(r, job_format(r->scratch, "'%s'", text));
}

ptx_token ptx_take_name(ptx_reader *r)
{
    if (!is_word_character(*r->token.text) || *r->token.text == '.' || ptx_at_number(r))
        ptx_refuse_token(r, "a name");
    return ptx_take(r);
}

void ptx_skip_past(ptx_reader *r, const char *closing)
{
    for (long depth = 0; r->token.length > 0 && (depth > 0 || !ptx_at(r, closing)); ptx_take(r))
        depth += (*r->token.text == '{') - (*r->token.text == '}');
    ptx_expect(r, closing);
}

int ptx_compare_tokens(const ptx_token *a, const ptx_token *b)
{
    return a->length != b->length ? a->length - b->length
                                  : memcmp(a->text, b->text, (size_t)a->length);
}

/* Numbers ------------------------------------------------------------------------------------- */

bool ptx_at_number(const ptx_reader *r)
{
    return *r->token.text == '-' || isdigit((unsigned char)*r->token.text);
}

uint64_t ptx_take_number(ptx_reader *r, const ptx_type *type)
{
    bool negative = ptx_accept(r, "-");
    const char *text = r->token.text;
    int prefix = *text == '0' ? tolower((unsigned char)text[1]) : 0;
    unsigned real_bits = prefix == 'f' ? 32 : prefix == 'd' ? 64 : 0;
    bool suits = real_bits ? real_bits == type->bits && !negative &&
                                 r->token.length == 2 + (int)real_bits / 4
                           : type->kind != PTX_REAL;
    char *end;
    errno = 0;
    uint64_t value = real_bits ? strtoull(text + 2, &end, 16) : strtoull(text, &end, 0);
    if (!isdigit((unsigned char)*text) || !suits || errno ||
        end + (*end == 'U') != text + r->token.length)
        ptx_refuse_token(r, job_format(r->scratch, "a number of type .%s", type->name));
    ptx_take(r);
    return negative ? 0 - value : value;
}

static const ptx_type whole_number = {"s64", 64, PTX_SIGNED, false};

uint32_t ptx_take_count(ptx_reader *r, uint32_t most)
{
    uint64_t count = ptx_take_number(r, &whole_number);
    if (count > most)
        ptx_refuse(r, "%lld is not a number from 0 to %u", (long long)count, most);
    return (uint32_t)count;
}

int32_t ptx_take_offset(ptx_reader *r)
{
    int64_t offset = ptx_accept(r, "+") ? (int64_t)ptx_take_number(r, &whole_number) : 0;
    if (offset < INT32_MIN || offset > INT32_MAX)
        ptx_refuse(r, "the offset %lld does not fit in 32 bits", (long long)offset);
    return (int32_t)offset;
}

/* Declarations -------------------------------------------------------------------------------- */

const ptx_type *ptx_take_type(ptx_reader *r)
{
    const ptx_type *type = *r->token.text == '.'
                               ? ptx_find_type(r->token.text + 1, (size_t)r->token.length - 1)
                               : NULL;
    if (!type)
        ptx_refuse_token(r, "a type");
    ptx_take(r);
    return type;
}

/* PTX_GENERIC unless the next token is the directive of a state space. */
static ptx_space space_at(const ptx_reader *r)
{
    return *r->token.text == '.' ? ptx_find_space(r->token.text + 1, (size_t)r->token.length - 1)
                                 : PTX_GENERIC;
}

static uint32_t take_alignment(ptx_reader *r)
{
    uint32_t alignment = ptx_accept(r, ".align") ? ptx_take_count(r, MOST_ALIGNMENT) : 1;
    if (__builtin_popcount(alignment) != 1)
        ptx_refuse(r, "the alignment %u is not a power of two", alignment);
    return alignment;
}

ptx_symbol ptx_take_variable(ptx_reader *r)
{
    ptx_symbol variable = {.kind = PTX_VARIABLE, .space = space_at(r)};
    if (variable.space == PTX_GENERIC)
        ptx_refuse_token(r, "a declaration");
    ptx_take(r);
    variable.alignment = take_alignment(r);
    variable.type = ptx_take_type(r);
    if (variable.type->kind == PTX_PREDICATE)
        ptx_refuse(r, "only a register can be a predicate");
    variable.size = variable.type->bits / 8;
    if (variable.alignment < variable.size)
        variable.alignment = (uint32_t)variable.size;
    if (ptx_accept(r, ".ptr")) { /* what follows is about the memory that it points to */
        if (space_at(r) != PTX_GENERIC)
            ptx_take(r);
        take_alignment(r);
    }
    variable.name = ptx_take_name(r);
    if (ptx_accept(r, "[")) {
        variable.size *= ptx_at(r, "]") ? 0 : ptx_take_count(r, UINT32_MAX);
        ptx_expect(r, "]");
    }
    return variable;
}

static int compare_symbols(const void *left, const void *right)
{
    return ptx_compare_tokens(&((const ptx_symbol *)left)->name,
                              &((const ptx_symbol *)right)->name);
}

void ptx_sort_globals(ptx_reader *r)
{
    ptx_symbol *items = r->globals.items;
    if (items)
        qsort(items, r->globals.count, sizeof *items, compare_symbols);
    for (size_t i = 1; items && i < r->globals.count; i++) {
        if (compare_symbols(&items[i - 1], &items[i]) == 0) {
            r->token = items[i].name;
            ptx_refuse(r, "%.*s is defined twice", PTX_SPELLING(r->token));
        }
    }
}

ptx_symbol *ptx_find_global(const ptx_reader *r, ptx_token name)
{
    ptx_symbol key = {.name = name};
    return r->globals.items
               ? bsearch(&key, r->globals.items, r->globals.count, sizeof key, compare_symbols)
               : NULL;
}

uint32_t ptx_place(ptx_reader *r, const ptx_symbol *variable, uint32_t *used, uint32_t most)
{
    uint32_t start = (*used + variable->alignment - 1) & -variable->alignment;
    if (start + variable->size > most) {
        r->token = variable->name;
        ptx_refuse(r, "%.*s does not fit in its state space, which holds %u bytes",
                   PTX_SPELLING(variable->name), most);
    }
    *used = start + (uint32_t)variable->size;
    return start;
}

uint64_t ptx_window(const ptx_reader *r, ptx_space space)
{
    return space == PTX_SHARED  ? PTX_SHARED_WINDOW
           : space == PTX_LOCAL ? PTX_LOCAL_WINDOW
           : space == PTX_CONST ? r->constants_address
                                : 0;
}

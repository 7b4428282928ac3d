/* Typed values from nodes. */
#include "gen/family.h"
#include "gen/spec/slips.h"
#include "gen/spec/words.h"
#include "gen/support/exhaustion.h"
#include "ir/infix.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *describe(job *j, const spec_node *node)
{
    if (node->kind == NODE_SCALAR)
        return word_quote(j, node->text);
    if (node->kind == NODE_LIST)
        return job_format(j, "a list of %zu", node->count);
    return node->kind == NODE_MAP ? "a map" : "empty";
}

/* Gives the standing error the remedy, if there is one, and returns false. */
static bool offer(job *j, const char *remedy)
{
    return remedy ? advise(j, "%s", remedy) : false;
}

bool node_mismatch(job *j, const spec_node *node, const char *what, const char *expected)
{
    fail_input(j, node->where, "%s must be %s, but is %s", what, expected, describe(j, node));
    if (node->kind != NODE_SCALAR)
        return false;
    offer(j, slip_in_characters(node->text));
    return offer(j, slip_in_entry(j, node->text));
}

bool fail_unsupported(job *j, const gen_family *family, const spec_node *node, const char *what)
{
    fail_input(j, node->where, "family %s does not support %s", family->name, what);
    return offer(j, family->scope);
}

/* Numbers ------------------------------------------------------------------------------------ */

/* The text without the underscores that stand between digits. */
static char *ungrouped(job *j, const char *text)
{
    char *plain = JOB_NEW(j, char, strlen(text) + 1), *end = plain;
    for (const char *at = text; *at; at++)
        if (*at != '_' || at == text || !isxdigit((unsigned char)at[-1]) ||
            !isxdigit((unsigned char)at[1]))
            *end++ = *at;
    return plain;
}

static bool is_blank(const char *text)
{
    return !text[strspn(text, " \t\n")];
}

static bool parse_decimal(const char *text, double *value)
{
    char *end;
    errno = 0;
    *value = strtod(text, &end);
    bool vanished = errno == ERANGE && *value == 0;
    return end != text && is_blank(end) && isfinite(*value) && !vanished;
}

static bool parse_real(char *text, double *value)
{
    double divisor = 1;
    char *slash = strchr(text, '/');
    if (slash)
        *slash = '\0';
    if (!parse_decimal(text, value) || (slash && !parse_decimal(slash + 1, &divisor)) ||
        divisor == 0)
        return false;
    *value /= divisor;
    return isfinite(*value);
}

static bool fail_number(job *j, const spec_node *node, const char *what, const char *expected)
{
    node_mismatch(j, node, what, expected);
    return offer(j, node->kind == NODE_SCALAR ? slip_in_number(node->text) : NULL);
}

bool node_real(job *j, const spec_node *node, const char *what, double *value)
{
    return (node->kind == NODE_SCALAR && parse_real(ungrouped(j, node->text), value)) ||
           fail_number(j, node, what, "a finite number");
}

/* In much of the world, 30.000 is thirty thousand. */
static bool may_group_thousands(const char *text)
{
    const char *point = strchr(text, '.');
    return point && *text != '0' && point - text <= 3 && strcmp(point, ".000") == 0;
}

bool node_integer(job *j, const spec_node *node, const char *what, int64_t *value)
{
    if (node->kind != NODE_SCALAR)
        return node_mismatch(j, node, what, "a whole number");
    if (may_group_thousands(node->text))
        return fail_number(j, node, what, "a whole number with one meaning");
    char *text = ungrouped(j, node->text), *end;
    errno = 0;
    *value = strtoll(text, &end, strpbrk(text, "xX") ? 16 : 10);
    if (end != text && is_blank(end) && errno == 0)
        return true;
    double real;
    if (!parse_decimal(text, &real) || real != floor(real))
        return fail_number(j, node, what, "a whole number");
    if (fabs(real) >= 0x1p53) /* from here on, a double may have rounded it */
        return node_mismatch(j, node, what, "a smaller whole number");
    *value = (int64_t)real;
    return true;
}

bool node_in_range(job *j, const spec_node *node, const char *what, double value, double least,
                   double most)
{
    if (value >= least && value <= most)
        return true;
    const char *rule = value > most              ? job_format(j, "be at most %.15g", most)
                       : least > 0 && value <= 0 ? "be positive"
                       : least == 0              ? "not be negative"
                                                 : job_format(j, "be at least %.15g", least);
    return fail_input(j, node->where, "%s must %s, but is %.15g", what, rule, value);
}

/* Words and formulas ------------------------------------------------------------------------- */

bool node_choice(job *j, const spec_node *node, const char *what, const char *const *choices,
                 size_t *index)
{
    if (node->kind == NODE_SCALAR && word_find(node->text, choices, index))
        return true;
    node_mismatch(j, node, what, words_join(j, choices));
    return advise_nearest(j, node->kind == NODE_SCALAR ? node->text : "", choices);
}

static bool parses(job *j, ir_builder *b, const char *text, const char *const *names,
                   ir_syntax_error *error)
{
    ir_binding *bindings = NULL;
    size_t count = 0;
    for (; names && *names; names++)
        JOB_APPEND(j, bindings, count, (ir_binding){*names, ir_input(b, IR_F32, *names)});
    return ir_parse_infix(b, text, bindings, count, error) != IR_NONE;
}

bool node_formula(job *j, const spec_node *node, const char *what, const char *const *names)
{
    if (node->kind != NODE_SCALAR)
        return node_mismatch(j, node, what, "a number or a formula");
    ir_builder *b = ir_create();
    ir_syntax_error error = {0};
    bool ok = b && parses(j, b, node->text, names, &error);
    ir_destroy(b);
    /* A caller may only be asking whether it parses, so this must not pass for a no. */
    if (!b || (!ok && ir_lacked_memory(&error)))
        end_without_memory();
    if (ok)
        return true;
    fail_input(j, scalar_locate(node, error.offset), "in %s: %s", what, error.cause);
    offer(j, slip_in_characters(node->text));
    offer(j, slip_in_number(node->text));
    return offer(j, *error.remedy ? error.remedy : NULL);
}

/* Lists and maps ----------------------------------------------------------------------------- */

bool node_list(job *j, const spec_node *node, const char *what, size_t length)
{
    if (node->kind == NODE_LIST && node->count == length)
        return true;
    node_mismatch(j, node, what, job_format(j, "a list of %zu", length));
    return offer(j, slip_in_list(j, node, length));
}

bool node_fields(job *j, const spec_node *node, const char *what, const char *const *names,
                 const spec_node **values)
{
    for (size_t i = 0; names[i]; i++)
        values[i] = NULL;
    if (node->kind != NODE_MAP) {
        node_mismatch(j, node, what, "a map");
        return advise(j, "its keys may be %s", words_join(j, names));
    }
    for (size_t i = 0; i < node->count; i++) {
        const spec_node *key = node->keys[i];
        size_t index;
        if (!word_find(key->text, names, &index)) {
            fail_unknown_key(j, key, key->text, what);
            return advise_nearest(j, key->text, names);
        }
        if (values[index])
            return fail_repeated(j, names[index], values[index]->where, key->where);
        values[index] = node->items[i];
    }
    return true;
}

/* Not the IR's formulas: those are in f32, which would round a large count. */
#include "tools/kernel/sizes.h"

#include "gen/kernel/kernel.h"
#include "tools/kernel/elements.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FACTORS = 256 }; /* with those of the constants that it names */

typedef struct {
    const context *context;
    const char *at;
    int factors;
    const char *fault;
    bool encloses;      /* each constant is read as if in parentheses, which a kernel does not do */
    bool has_pasted;    /* a constant that holds an operator */
    const char **rests; /* what follows each constant that is being read */
    int depth;
} parser;

static const kgen_macro *tuned(const context *c, const char *name)
{
    for (size_t i = 0; c->schedule && i < c->schedule->macro_count; i++)
        if (strcmp(c->schedule->macros[i].name, name) == 0)
            return &c->schedule->macros[i];
    return NULL;
}

const char *constant_text(const context *c, const char *name)
{
    const kgen_parameter *p = manifest_parameter(
        c->manifest, job_format(c->job, CONSTANT_PREFIX "%s", name), KGEN_PARAMETER_TEXTS);
    return p && p->count && !tuned(c, name) ? p->texts[0] : NULL;
}

static int64_t refuse(parser *p, const char *fault)
{
    p->fault = p->fault ? p->fault : fault;
    return 0;
}

static bool accept(parser *p, char token)
{
    while (!*(p->at += strspn(p->at, " ")) && p->depth > 0)
        p->at = p->rests[--p->depth];
    bool found = !p->fault && *p->at == token;
    p->at += found && token;
    return found;
}

static int64_t factor(parser *p);
static int64_t sum(parser *p);

static int64_t sum_before(parser *p, char closing)
{
    int64_t value = sum(p);
    return accept(p, closing) ? value : refuse(p, "it is no formula of whole numbers");
}

static int64_t constant(parser *p)
{
    const char *start = p->at;
    while (isalnum((unsigned char)*p->at) || *p->at == '_')
        p->at++;
    const char *name = job_copy(p->context->job, start, (size_t)(p->at - start)), *rest = p->at;
    if (tuned(p->context, name))
        return tuned(p->context, name)->value;
    const char *text = constant_text(p->context, name);
    if (!text)
        return refuse(p, *name ? job_format(p->context->job, "%s is no constant", name)
                               : "a number is missing");
    p->at = text;
    if (!p->encloses) {
        p->has_pasted |= strpbrk(text, "+-*/") != NULL;
        p->rests[p->depth++] = rest;
        return factor(p);
    }
    int64_t value = sum_before(p, '\0');
    p->at = rest;
    return value;
}

static int64_t factor(parser *p)
{
    if (++p->factors > MOST_FACTORS)
        return refuse(p, "it is too long, or a constant names itself");
    if (accept(p, '('))
        return sum_before(p, ')');
    int64_t value;
    if (accept(p, '-'))
        return __builtin_sub_overflow(0, factor(p), &value) ? refuse(p, "it overflows") : value;
    if (!isdigit((unsigned char)*p->at))
        return constant(p);
    char *end;
    errno = 0;
    value = strtoll(p->at, &end, 0);
    p->at = end + strspn(end, "uUlL");
    return errno ? refuse(p, "it overflows") : value;
}

static int64_t product(parser *p)
{
    int64_t value = factor(p);
    for (bool times; (times = accept(p, '*')) || accept(p, '/');) {
        int64_t other = factor(p);
        if (!times && other <= 0)
            return refuse(p, "a divisor is not positive");
        if (!times)
            value /= other;
        else if (__builtin_mul_overflow(value, other, &value))
            return refuse(p, "it overflows");
    }
    return value;
}

static int64_t sum(parser *p)
{
    int64_t value = product(p);
    for (bool plus; (plus = accept(p, '+')) || accept(p, '-');)
        if (plus ? __builtin_add_overflow(value, product(p), &value)
                 : __builtin_sub_overflow(value, product(p), &value))
            return refuse(p, "it overflows");
    return value;
}

static void warn_of_pasting(const context *c, const spec_node *node, int64_t value)
{
    parser p = {.context = c, .at = node->text, .encloses = true};
    int64_t meant = sum_before(&p, '\0');
    if (!p.fault && meant != value)
        warn_input(c->job, node->where,
                   "this is %" PRId64 ", as it is in the kernel, since a constant is pasted as "
                   "written: for %" PRId64 ", put the constant's value in parentheses",
                   value, meant);
}

bool whole_read(const context *c, const spec_node *node, const char *what, int64_t *value)
{
    job attempt = {.exhausted = c->job->exhausted};
    bool plain = node_integer(&attempt, node, what, value);
    job_finish(&attempt);
    if (plain || node->kind != NODE_SCALAR || !node->text[strspn(node->text, "0123456789.,_ ")])
        return node_integer(c->job, node, what, value);
    const char *rests[MOST_FACTORS];
    parser p = {.context = c, .at = node->text, .rests = rests};
    *value = sum_before(&p, '\0');
    if (!p.fault && p.has_pasted && c->warns)
        warn_of_pasting(c, node, *value);
    if (!p.fault)
        return true;
    fail_input(c->job, node->where, "cannot read %s: %s", what, p.fault);
    return advise(c->job, "write a number, or whole numbers and constants with + - * / ( )");
}

bool size_read(const context *c, const spec_node *node, const char *what, double least, double most,
               size_t *size)
{
    int64_t value = 0;
    bool ok = whole_read(c, node, what, &value) &&
              node_in_range(c->job, node, what, (double)value, least, most);
    *size = (size_t)value;
    return ok;
}

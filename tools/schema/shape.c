#include "tools/schema/shape.h"

#include "gen/spec/document.h"
#include "gen/spec/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const kind_names[] = {
    [SHAPE_INTEGER] = "integer", [SHAPE_NUMBER] = "number",   [SHAPE_FORMULA] = "formula",
    [SHAPE_TEXT] = "text",       [SHAPE_NOTHING] = "nothing", [SHAPE_ANY] = "any",
    [SHAPE_WORD] = NULL};

static shape plain(shape_kind kind)
{
    return (shape){kind, .least = -INFINITY, .most = INFINITY};
}

/* "none|auto|integer" */
static shape from_alternatives(job *j, const char *text)
{
    shape either = plain(SHAPE_EITHER);
    const char **words = JOB_NEW(j, const char *, strlen(text) + 1);
    size_t word_count = 0, kind;
    for (char *rest = job_format(j, "%s", text), *name; (name = strtok_r(rest, "| ", &rest));)
        if (word_find(name, kind_names, &kind))
            JOB_APPEND(j, either.parts, either.count, plain((shape_kind)kind));
        else
            words[word_count++] = name;
    if (word_count > 0)
        JOB_APPEND(j, either.parts, either.count, (shape){SHAPE_WORD, .words = words});
    return either.count == 1 ? either.parts[0] : either;
}

static shape from_node(job *j, const spec_node *node)
{
    if (node->kind == NODE_NULL)
        return plain(SHAPE_NOTHING);
    if (node->kind == NODE_SCALAR)
        return from_alternatives(j, node->text);
    shape s = plain(node->kind == NODE_MAP ? SHAPE_MAP
                    : node->count == 1     ? SHAPE_LIST
                                           : SHAPE_TUPLE);
    if (s.kind == SHAPE_MAP && node->count == 1 && strcmp(node->keys[0]->text, "or") == 0) {
        s.kind = SHAPE_EITHER;
        node = node->items[0];
    }
    const char **names = JOB_NEW(j, const char *, node->count + 1);
    for (size_t i = 0; i < node->count; i++) {
        shape part = from_node(j, node->items[i]);
        JOB_APPEND(j, s.parts, s.count, part);
        names[i] = s.kind == SHAPE_MAP ? node->keys[i]->text : NULL;
    }
    s.words = names;
    return s;
}

/* A table says "no bound" with a number that no one would write. The fields of a map have bounds of
 * their own. */
static void set_bounds(shape *s, const spec_key *key)
{
    s->least = key->least > -0x1p62 ? key->least : -INFINITY;
    s->most = key->most < 0x1p62 ? key->most : INFINITY;
    for (size_t i = 0; s->kind != SHAPE_MAP && i < s->count; i++)
        set_bounds(&s->parts[i], key);
}

static shape from_type(job *j, const spec_key *key)
{
    static const shape_kind kinds[] = {[KEY_INTEGER] = SHAPE_INTEGER,
                                       [KEY_REAL] = SHAPE_NUMBER,
                                       [KEY_CHOICE] = SHAPE_WORD,
                                       [KEY_FORMULA] = SHAPE_FORMULA};
    shape one = plain(kinds[key->type]);
    one.words = key->choices;
    if (key->least != 0 || key->most != 0)
        set_bounds(&one, key);
    if (key->length == 0)
        return one;
    shape tuple = plain(SHAPE_TUPLE);
    while (tuple.count < key->length)
        JOB_APPEND(j, tuple.parts, tuple.count, one);
    return tuple;
}

bool shape_of_key(job *j, const spec_key *key, shape *s)
{
    *s = key->type == KEY_CUSTOM ? plain(SHAPE_ANY) : from_type(j, key);
    if (key->type != KEY_CUSTOM || !key->shape)
        return true;
    const spec_node *node = document_parse(j, job_format(j, "the shape of %s", key->name),
                                           (kgen_bytes){key->shape, strlen(key->shape)}, 0);
    if (!node)
        return false;
    *s = from_node(j, node);
    if (key->most != 0)
        set_bounds(s, key);
    return true;
}

/* In words ------------------------------------------------------------------------------------- */

/* 1000000, but 1e+15; and every digit of 2^53. */
static const char *describe_bound(job *j, double bound)
{
    const char *brief = job_format(j, "%.15g", bound);
    return strtod(brief, NULL) == bound ? brief : job_format(j, "%.17g", bound);
}

static const char *describe_number(job *j, const char *noun, const shape *s)
{
    const char *from =
        isfinite(s->least) ? job_format(j, " from %s", describe_bound(j, s->least)) : "";
    const char *to = isfinite(s->most)
                         ? job_format(j, " %sto %s", *from ? "" : "up ", describe_bound(j, s->most))
                         : "";
    return job_format(j, "%s%s%s", noun, from, to);
}

static const char *describe_parts(job *j, const shape *s, const char *separator)
{
    text_stream text;
    FILE *out = text_open(j, &text);
    for (size_t i = 0; i < s->count; i++)
        fprintf(out, "%s%s%s%s", i ? separator : "",
                s->kind != SHAPE_MAP                 ? ""
                : strcmp(s->words[i], ANY_NAME) == 0 ? "NAME"
                                                     : s->words[i],
                s->kind == SHAPE_MAP ? ": " : "", shape_describe(j, &s->parts[i]));
    return text_close(j, &text);
}

static const char *describe_tuple(job *j, const shape *s)
{
    const char *first = s->count ? shape_describe(j, s->parts) : NULL;
    size_t alike = 0;
    while (alike < s->count && strcmp(first, shape_describe(j, &s->parts[alike])) == 0)
        alike++;
    return first && alike == s->count ? job_format(j, "a list of %zu, each %s", s->count, first)
                                      : job_format(j, "[%s]", describe_parts(j, s, ", "));
}

/* A long one gives only its keys, which its family's page explains. */
static const char *describe_map(job *j, const shape *s)
{
    enum { LONGEST = 200 };
    const char *whole = describe_parts(j, s, "; ");
    if (strlen(whole) <= LONGEST || s->count == 1)
        return job_format(j, "{%s}", whole);
    return job_format(j, "a map with any of %s", words_join(j, s->words));
}

const char *shape_describe(job *j, const shape *s)
{
    switch (s->kind) {
    case SHAPE_INTEGER:
        return describe_number(j, "a whole number", s);
    case SHAPE_NUMBER:
        return describe_number(j, "a number", s);
    case SHAPE_FORMULA:
        return s->words ? job_format(j, "a formula in %s", words_join(j, s->words)) : "a formula";
    case SHAPE_WORD:
        return words_join(j, s->words);
    case SHAPE_LIST:
        return job_format(j, "[%s, ...]", shape_describe(j, s->parts));
    case SHAPE_TUPLE:
        return describe_tuple(j, s);
    case SHAPE_MAP:
        return describe_map(j, s);
    case SHAPE_EITHER:
        return describe_parts(j, s, ", or ");
    case SHAPE_ANY:
        return "see the meaning";
    default:
        return kind_names[s->kind];
    }
}

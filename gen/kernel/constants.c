#include "gen/kernel/constants.h"

#include "gen/spec/words.h"
#include "runtime/core/bundle_format.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

enum { MOST_COMBINATIONS = 256, LONGEST_NAME = 100 };

static const char *name_after(const kgen_parameter *p, const char *prefix)
{
    return strncmp(p->name, prefix, strlen(prefix)) == 0 ? p->name + strlen(prefix) : NULL;
}

static bool check_map(job *j, const spec_key *key, const spec_node *node)
{
    if (node->kind != NODE_MAP && node->kind != NODE_NULL)
        return node_mismatch(j, node, key->name, "a map");
    return node->count <= SPEC_MOST_KEYS ||
           fail_input(j, node->where, "%s has more than %d entries", key->name, SPEC_MOST_KEYS);
}

/* The parameter's name, or NULL. */
static const char *checked_name(job *j, const spec *s, const char *prefix, const spec_node *name)
{
    const char *text = name->text, *whole = job_format(j, "%s%s", prefix, text);
    size_t length = strspn(text, CAPITALS "abcdefghijklmnopqrstuvwxyz");
    if (length == 0 || length > LONGEST_NAME || text[length] || isdigit((unsigned char)*text) ||
        strncasecmp(text, "kgen_", strlen("kgen_")) == 0) {
        fail_input(j, name->where, "%s cannot name a constant", word_quote(j, text));
        advise(j,
               "write NAME: VALUE, with a name of up to %d letters, digits and '_' that begins "
               "with neither a digit nor kgen_",
               LONGEST_NAME);
    } else if (spec_parameter(s, whole)) {
        fail_input(j, name->where, "%s is given twice", text);
        advise(j, "remove one of them");
    }
    return j->error.kind == FAULT_NONE ? whole : NULL;
}

/* constants ---------------------------------------------------------------------------------- */

/* As written, like the value of a compiler's -D, but for what YAML spells in its own way. */
static const char *macro_body(job *j, const spec_node *node)
{
    if (node->kind == NODE_NULL || (!node->quoted && strcasecmp(node->text, "true") == 0))
        return "1";
    if (!node->quoted && strcasecmp(node->text, "false") == 0)
        return "0";
    char *body = job_format(j, "%s", node->text), *end = body;
    if (node->quoted || body[strspn(body, "+-0123456789_.")])
        return body;
    for (const char *at = body; *at; at++)
        if (*at != '_')
            *end++ = *at;
    *end = '\0';
    return body;
}

/* Whether the text would reach beyond its own #define. */
static bool escapes(const char *body)
{
    for (const char *at = body; *at; at++)
        if (iscntrl((unsigned char)*at) || strchr("\\\"#", *at) || strncmp(at, "/*", 2) == 0 ||
            strncmp(at, "??", 2) == 0)
            return true;
    return false;
}

bool kernel_read_constants(job *j, spec *s, const spec_key *key, const spec_node *node)
{
    if (!check_map(j, key, node))
        return false;
    for (size_t i = 0; i < node->count; i++) {
        const spec_node *value = node->items[i];
        const char *name = checked_name(j, s, CONSTANT_PREFIX, node->keys[i]);
        if (!name)
            return false;
        if (value->kind == NODE_LIST || value->kind == NODE_MAP) {
            node_mismatch(j, value, name, "one value");
            return advise(j, "values to choose among belong under 'tune'");
        }
        const char *body = macro_body(j, value);
        if (escapes(body)) {
            node_mismatch(j, value, name, "one line without \\, \", #, /* or ?\?");
            return advise(j, "define such a macro in the source");
        }
        spec_add(j, s, (kgen_parameter){name, KGEN_PARAMETER_TEXTS, true, 1, .texts = &body},
                 value);
    }
    return true;
}

const char *constants_define(job *j, const spec *s)
{
    text_stream text;
    FILE *out = text_open(j, &text);
    for (const kgen_parameter *p = s->parameters; p < s->parameters + s->parameter_count; p++) {
        const char *name = name_after(p, CONSTANT_PREFIX);
        if (name && !spec_parameter(s, job_format(j, TUNE_PREFIX "%s", name)))
            fprintf(out, "#undef %s\n#define %s %s\n", name, name, p->texts[0]);
    }
    return text_close(j, &text);
}

/* tune --------------------------------------------------------------------------------------- */

static bool add_value(job *j, kgen_parameter *p, int64_t *values, const spec_node *node)
{
    if (!node_integer(j, node, p->name, &values[p->count]))
        return false;
    size_t first = 0;
    while (values[first] != values[p->count])
        first++;
    p->count += first == p->count;
    return true;
}

/* A value under `constants` comes first, and so is the default. */
static bool read_values(job *j, spec *s, const char *name, const spec_node *list)
{
    if (list->kind != NODE_LIST || list->count == 0 || list->count > MOST_COMBINATIONS)
        return node_mismatch(j, list, name,
                             job_format(j, "a list of 1 to %d whole numbers", MOST_COMBINATIONS));
    int64_t *values = JOB_NEW(j, int64_t, list->count + 1);
    kgen_parameter p = {name, KGEN_PARAMETER_INTEGERS, true, .integers = values};
    const kgen_parameter *constant =
        spec_parameter(s, job_format(j, CONSTANT_PREFIX "%s", name_after(&p, TUNE_PREFIX)));
    if (constant && !add_value(j, &p, values, s->origins[constant - s->parameters]))
        return false;
    for (size_t i = 0; i < list->count; i++)
        if (!add_value(j, &p, values, list->items[i]))
            return false;
    spec_add(j, s, p, list);
    return true;
}

bool kernel_read_tune(job *j, spec *s, const spec_key *key, const spec_node *node)
{
    if (!check_map(j, key, node))
        return false;
    for (size_t i = 0, combinations = 1; i < node->count; i++) {
        const spec_node *word = node->keys[i];
        const char *name = checked_name(j, s, TUNE_PREFIX, word);
        if (!name || !read_values(j, s, name, node->items[i]))
            return false;
        if (word->text[strspn(word->text, CAPITALS)]) {
            fail_input(j, word->where, "the tuned constant %s has a small letter", word->text);
            return advise(j, "name it in capitals: it is defined before OpenCL's own headers");
        }
        combinations *= spec_parameter(s, name)->count;
        if (combinations > MOST_COMBINATIONS) {
            fail_input(j, word->where, "tune has more than %d combinations", MOST_COMBINATIONS);
            return advise(j, "list fewer values: each combination is compiled");
        }
    }
    return true;
}

/* "TILE_16_SKEW_m1", or a number if that is too long for a symbol. */
static const char *schedule_name(job *j, const kgen_schedule *schedule, size_t index)
{
    char *name = NULL;
    for (const kgen_macro *m = schedule->macros; m < schedule->macros + schedule->macro_count; m++)
        name =
            job_format(j, "%s%s%s_%" PRId64, name ? name : "", name ? "_" : "", m->name, m->value);
    if (!name || strlen(name) > BUNDLE_MAX_NAME)
        return job_format(j, "%zu", index + 1);
    for (char *minus = name; (minus = strchr(minus, '-'));)
        *minus = 'm';
    return name;
}

kgen_schedule *constants_schedules(job *j, const spec *s, size_t *count)
{
    const kgen_parameter *tuned = NULL; /* they lie side by side */
    size_t tuned_count = 0;
    *count = 1;
    for (const kgen_parameter *p = s->parameters; p < s->parameters + s->parameter_count; p++)
        if (name_after(p, TUNE_PREFIX)) {
            tuned = tuned_count++ ? tuned : p;
            *count *= p->count;
        }
    *count = tuned ? *count : 0;
    kgen_schedule *schedules = JOB_NEW(j, kgen_schedule, *count);
    for (size_t i = 0; i < *count; i++) {
        kgen_macro *macros = JOB_NEW(j, kgen_macro, tuned_count);
        for (size_t k = tuned_count, rest = i; k-- > 0; rest /= tuned[k].count)
            macros[k] = (kgen_macro){name_after(&tuned[k], TUNE_PREFIX),
                                     tuned[k].integers[rest % tuned[k].count]};
        schedules[i] = (kgen_schedule){.suits = KGEN_CLASS_CPU | KGEN_CLASS_ANY_GPU,
                                       .macros = macros,
                                       .macro_count = tuned_count};
        schedules[i].name = schedule_name(j, &schedules[i], i);
    }
    return schedules;
}

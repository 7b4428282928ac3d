#include "gen/spec/keys.h"

#include "gen/family.h"
#include "gen/spec/document.h"
#include "gen/spec/limits.h"
#include "gen/spec/slips.h"
#include "gen/spec/words.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { LONGEST_NAME = 200 }; /* leaves room for ".gfx1201.hsaco" in a file name of 255 bytes */

/* The common keys ---------------------------------------------------------------------------- */

bool check_version(job *j, const spec_node *node)
{
    int64_t version;
    if (!node_integer(j, node, "version", &version) ||
        !node_in_range(j, node, "version", (double)version, 1, INFINITY)) {
        j->error.remedy = NULL; /* advice on writing numbers would mislead whoever wrote 0.1.0 */
        return advise(j, "this is the version of the spec format: write %d", SPEC_VERSION);
    }
    if (version <= SPEC_VERSION)
        return true;
    fail_input(j, node->where, "the spec has version %" PRId64 ", but kgen %s reads up to %d",
               version, KGEN_VERSION, SPEC_VERSION);
    return advise(j, "use a newer kgen");
}

static const char *name_fault(job *j, const char *name)
{
    if (!*name)
        return "is empty";
    if (*name == '.')
        return "begins with a dot";
    if (strlen(name) > LONGEST_NAME)
        return job_format(j, "is longer than %d bytes", LONGEST_NAME);
    for (; *name; name++)
        if (*name == '/' || iscntrl((unsigned char)*name))
            return *name == '/' ? "holds a slash" : "holds a control character";
    return NULL;
}

bool check_name(job *j, const char *name, location where)
{
    const char *fault = name_fault(j, name);
    if (!fault)
        return true;
    fail_input(j, where, "the name %s %s", word_quote(j, name), fault);
    return advise(j, "output files are named after it: set 'name' to a plain word, and choose "
                     "their folder with -o");
}

static bool read_name(job *j, spec *s, const spec_key *key, const spec_node *node)
{
    if (node->kind == NODE_NULL)
        return true;
    if (node->kind != NODE_SCALAR || (!node->quoted && slip_in_characters(node->text)))
        return node_mismatch(j, node, key->name, "a plain word");
    s->name = node->text;
    return check_name(j, s->name, node->where);
}

static const char **specializable_keys(job *j, const gen_family *family)
{
    const char **names = JOB_NEW(j, const char *, family->key_count + 1);
    for (size_t i = 0, count = 0; i < family->key_count; i++)
        if (family->keys[i].specializable)
            names[count++] = family->keys[i].name;
    return names;
}

/* Stored in the order of the table and without repeats, so that equal choices give equal bundles.
 */
static bool read_specialize(job *j, spec *s, const spec_key *key, const spec_node *node)
{
    if (node->kind == NODE_MAP)
        return node_mismatch(j, node, key->name, "a list of keys");
    const char **names = specializable_keys(j, s->family);
    bool *listed = JOB_NEW(j, bool, s->family->key_count);
    bool single = node->kind == NODE_SCALAR;
    for (size_t i = 0, index; i < (single ? 1 : node->count); i++) {
        if (!*names) {
            fail_input(j, node->where, "family %s has no key to specialize", s->family->name);
            return advise(j, "remove 'specialize'");
        }
        if (!node_choice(j, single ? node : node->items[i], "a key to specialize", names, &index))
            return false;
        listed[index] = true;
    }
    kgen_parameter parameter = {key->name, KGEN_PARAMETER_TEXTS, .compiled = true, .texts = names};
    for (size_t i = 0; names[i]; i++)
        if (listed[i])
            names[parameter.count++] = names[i];
    spec_add(j, s, parameter, node);
    return true;
}

const spec_key *spec_common_keys(size_t *count)
{
    static const char *const maths[] = {"strict", "fast", NULL};
    /* The first two have no `read`: they decide how the rest is read, so spec.c takes them first.
     */
    static const spec_key keys[] = {
        {"family", KEY_CUSTOM, .compiled = true, .help = "the kind of kernel", .shape = "text"},
        {"version", KEY_CUSTOM, .fallback = "1", .help = "the version of the spec format",
         .shape = "integer"},
        {"name", KEY_CUSTOM, .fallback = "", .read = read_name, .shape = "text",
         .help = "names the generated files and C symbols, in place of the file's stem"},
        {"math", KEY_CHOICE, .fallback = "strict", .choices = maths, .compiled = true,
         .help = "strict gives the same bits on every device; fast uses hardware functions"},
        {"specialize", KEY_CUSTOM, .fallback = "[]", .compiled = true, .read = read_specialize,
         .shape = ONE_OR_MORE_TEXTS, .help = "run-time keys to compile into the kernels"},
        {"limits", KEY_CUSTOM, .fallback = "{}", .read = limits_read, .shape = LIMITS_SHAPE,
         .help = "the most that a kernel may take, or generating fails: {registers: 64, "
                 "spill_bytes: 0}"},
    };
    *count = COUNT_OF(keys);
    return keys;
}

/* Typed keys --------------------------------------------------------------------------------- */

static kgen_parameter_type parameter_type(const spec_key *key)
{
    return key->type == KEY_INTEGER ? KGEN_PARAMETER_INTEGERS
           : key->type == KEY_REAL  ? KGEN_PARAMETER_REALS
                                    : KGEN_PARAMETER_TEXTS;
}

static size_t value_count(const spec_key *key)
{
    return key->length ? key->length : 1;
}

static bool in_range(const spec_key *key, double value)
{
    return (key->least == 0 && key->most == 0) || (value >= key->least && value <= key->most);
}

static bool check_range(job *j, const spec_key *key, const spec_node *node, double value)
{
    return in_range(key, value) || node_in_range(j, node, key->name, value, key->least, key->most);
}

static bool read_value(job *j, const spec_key *key, const spec_node *node, int64_t *integer,
                       double *real, const char **text)
{
    size_t index;
    switch (key->type) {
    case KEY_INTEGER:
        return node_integer(j, node, key->name, integer) &&
               check_range(j, key, node, (double)*integer);
    case KEY_REAL:
        return node_real(j, node, key->name, real) && check_range(j, key, node, *real);
    case KEY_CHOICE:
        if (!node_choice(j, node, key->name, key->choices, &index))
            return false;
        *text = key->choices[index];
        return true;
    default:
        *text = node->text;
        return node_formula(j, node, key->name, key->choices);
    }
}

static bool read_typed(job *j, spec *s, const spec_key *key, const spec_node *node)
{
    if (key->length && !node_list(j, node, key->name, key->length))
        return false;
    size_t count = value_count(key);
    int64_t *integers = JOB_NEW(j, int64_t, count);
    double *reals = JOB_NEW(j, double, count);
    const char **texts = JOB_NEW(j, const char *, count);
    for (size_t i = 0; i < count; i++)
        if (!read_value(j, key, key->length ? node->items[i] : node, &integers[i], &reals[i],
                        &texts[i]))
            return false;
    kgen_parameter parameter = {
        key->name, parameter_type(key), key->compiled, count, integers, reals, texts};
    spec_add(j, s, parameter, node);
    return true;
}

static bool accepts_value(const spec_key *key, const kgen_parameter *parameter, size_t i)
{
    size_t index;
    if (key->type == KEY_INTEGER)
        return in_range(key, (double)parameter->integers[i]);
    if (key->type == KEY_REAL)
        return isfinite(parameter->reals[i]) && in_range(key, parameter->reals[i]);
    return key->type != KEY_CHOICE || word_find(parameter->texts[i], key->choices, &index);
}

bool key_accepts(const spec_key *key, const kgen_parameter *parameter)
{
    if (key->read == read_specialize)
        return parameter->type == KGEN_PARAMETER_TEXTS && strcmp(parameter->name, key->name) == 0;
    if (key->type == KEY_CUSTOM)
        return true;
    bool ok = strcmp(parameter->name, key->name) == 0 && parameter->type == parameter_type(key) &&
              parameter->count == value_count(key);
    for (size_t i = 0; ok && i < parameter->count; i++)
        ok = accepts_value(key, parameter, i);
    return ok;
}

/* Any key ------------------------------------------------------------------------------------ */

static bool read_given(job *j, spec *s, const spec_key *key, const spec_node *node)
{
    if ((key->type == KEY_CUSTOM ? key->read : read_typed)(j, s, key, node))
        return true;
    return key->help ? advise(j, "%s: %s", key->name, key->help) : false;
}

/* A default was written nowhere, so neither its parameters nor its errors have a line. */
static bool read_default(job *j, spec *s, const spec_key *key)
{
    location file = {.file = s->file};
    if (!key->fallback) {
        fail_input(j, file, "the key '%s' is missing", key->name);
        return advise(j, "add '%s': %s", key->name, key->help ? key->help : "it has no default");
    }
    size_t first = s->parameter_count;
    const spec_node *node =
        document_parse(j, s->file, (kgen_bytes){key->fallback, strlen(key->fallback)}, 0);
    if (!node || !read_given(j, s, key, node)) {
        /* A custom key may find fault with an earlier one, which was written somewhere. */
        if (!node || j->error.where.line_text == node->where.line_text)
            j->error.where = file;
        return false;
    }
    for (size_t i = first; i < s->parameter_count; i++)
        s->origins[i] = NULL;
    return true;
}

/* A value left out by mistake must not silently become the default. */
bool key_may_be_empty(const spec_key *key)
{
    return key->fallback && (!*key->fallback || strcmp(key->fallback, "[]") == 0);
}

bool key_read(job *j, spec *s, const spec_key *key, const spec_node *node)
{
    if (key->type == KEY_CUSTOM && !key->read)
        return true;
    if (!node)
        return read_default(j, s, key);
    if (node->kind != NODE_NULL || key_may_be_empty(key))
        return read_given(j, s, key, node);
    fail_input(j, node->where, "%s has no value", key->name);
    if (key->fallback)
        return advise(j, "give it one, or remove the key to get the default, %s", key->fallback);
    return advise(j, "give it one: %s", key->help ? key->help : "it has no default");
}

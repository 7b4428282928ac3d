/* The `encoders` key. It becomes the lists "encoders.columns" and "encoders.kinds", with an item
 * for each encoder, and a parameter "encoders.COLUMN.KIND.KEY" for each of its keys. */
#include "gen/htm/detector_keys.h"

#include "gen/spec/words.h"

#include <math.h>
#include <string.h>

enum { MOST_ENCODERS = 64, MOST_BITS = 65535, MOST_KEYS = 8, LONGEST_COLUMN = 200 };

typedef struct {
    job *j;
    spec *s;
    const char *name; /* "encoders.value.rdse" */
    const spec_node *node;
    const char *const *keys;
    const spec_node *given[MOST_KEYS];
    double active_bits, size;
} encoder;

static const spec_node *given(const encoder *e, const char *key)
{
    size_t index;
    return word_find(key, e->keys, &index) ? e->given[index] : NULL;
}

static const char *full_name(const encoder *e, const char *key)
{
    return job_format(e->j, "%s.%s", e->name, key);
}

static location place_of(const encoder *e, const char *key)
{
    return (given(e, key) ? given(e, key) : e->node)->where;
}

static void store(const encoder *e, const char *key, double value)
{
    kgen_parameter p = {full_name(e, key), KGEN_PARAMETER_REALS, .count = 1, .reals = &value};
    spec_add(e->j, e->s, p, given(e, key));
}

static void store_texts(const encoder *e, const char *key, const char *const *texts, size_t count)
{
    kgen_parameter p = {full_name(e, key), KGEN_PARAMETER_TEXTS, .count = count, .texts = texts};
    spec_add(e->j, e->s, p, given(e, key));
}

/* *value holds the default. */
static bool read_real(const encoder *e, const char *key, double least, double most, double *value)
{
    const spec_node *node = given(e, key);
    const char *name = full_name(e, key);
    if (node && !(node_real(e->j, node, name, value) &&
                  node_in_range(e->j, node, name, *value, least, most)))
        return false;
    store(e, key, *value);
    return true;
}

static bool read_count(const encoder *e, const char *key, double most, double *value)
{
    const spec_node *node = given(e, key);
    return (!node || node_integer(e->j, node, full_name(e, key), &(int64_t){0})) &&
           read_real(e, key, 1, most, value);
}

static bool derive_size(encoder *e, const char *from, double size)
{
    e->size = size;
    store(e, "size", size);
    if (size <= MOST_BITS)
        return true;
    fail_input(e->j, place_of(e, from), "%s would have %.0f bits, but the most is %d", e->name,
               size, MOST_BITS);
    return advise(e->j, "change its %s, or lower its active_bits", from);
}

static bool check_room(const encoder *e, const char *key, double least_size)
{
    if (e->size >= least_size)
        return true;
    fail_input(e->j, place_of(e, key),
               "%s has %.0f bits, but needs %.0f to tell values apart with %.0f active_bits",
               e->name, e->size, least_size, e->active_bits);
    return advise(e->j, "change its %s, or its active_bits", key);
}

/* The kinds ---------------------------------------------------------------------------------- */

static bool read_hashed_size(encoder *e)
{
    return read_count(e, "size", MOST_BITS, &e->size) && check_room(e, "size", 4 * e->active_bits);
}

static bool read_rdse(encoder *e)
{
    static const char *const modes[] = {"auto", "whole_input", NULL};
    const spec_node *node = given(e, "resolution");
    size_t mode = 0;
    if (!node || (node->text && word_find(node->text, modes, &mode)))
        store_texts(e, "resolution", &modes[mode], 1);
    else if (!read_real(e, "resolution", 1e-300, 1e300, &(double){0})) {
        e->j->error.remedy = NULL;
        return advise(e->j, "write auto, whole_input, or the width of a bucket");
    }
    return read_count(e, "buckets", 1e9, &(double){HTM_DEFAULT_BUCKETS}) &&
           read_count(e, "auto_rows", 1e9, &(double){HTM_DEFAULT_AUTO_ROWS}) && read_hashed_size(e);
}

static bool read_bounds(encoder *e, double *range)
{
    double minimum = 0, maximum = 0;
    if (!read_real(e, "minimum", -1e300, 1e300, &minimum) ||
        !read_real(e, "maximum", -1e300, 1e300, &maximum))
        return false;
    *range = maximum - minimum;
    if (given(e, "minimum") && given(e, "maximum") && *range > 0)
        return true;
    fail_input(e->j, place_of(e, "maximum"), "%s needs a minimum, and a maximum above it", e->name);
    return advise(e->j, "give both, or use rdse, which needs neither");
}

static bool read_scalar(encoder *e)
{
    static const char *const truths[] = {"false", "true", NULL};
    const spec_node *periodic = given(e, "periodic");
    size_t wraps = 0;
    double range, width = 0;
    if (!read_bounds(e, &range) ||
        (periodic && !node_choice(e->j, periodic, full_name(e, "periodic"), truths, &wraps)))
        return false;
    store(e, "periodic", (double)wraps);
    if (!!given(e, "size") + !!given(e, "resolution") + !!given(e, "radius") > 1) {
        fail_input(e->j, e->node->where, "%s has more than one of size, resolution and radius",
                   e->name);
        return advise(e->j, "keep one: each decides the others");
    }
    const char *key = given(e, "radius") ? "radius" : "resolution";
    if (!given(e, key))
        return read_count(e, "size", MOST_BITS, &e->size) &&
               check_room(e, "size", e->active_bits + 1);
    if (!read_real(e, key, 1e-300, 1e300, &width))
        return false;
    double steps = ceil(range * (given(e, "radius") ? e->active_bits : 1) / width);
    return derive_size(e, key, wraps ? steps : steps + e->active_bits) &&
           check_room(e, key, e->active_bits + 1);
}

static bool read_offset(const encoder *e)
{
    return read_real(e, "utc_offset", -24, 24, &(double){0});
}

static bool read_cycle(encoder *e, double period, double radius)
{
    return read_offset(e) && read_real(e, "radius", 1e-6, period, &radius) &&
           derive_size(e, "radius", ceil(period * e->active_bits / radius)) &&
           check_room(e, "radius", e->active_bits + 1);
}

static bool read_time_of_day(encoder *e)
{
    return read_cycle(e, 24, 4);
}

static bool read_day_of_week(encoder *e)
{
    return read_cycle(e, 7, 1);
}

static bool read_weekend(encoder *e)
{
    return read_offset(e) && derive_size(e, "active_bits", 2 * e->active_bits);
}

static bool read_category(encoder *e)
{
    const spec_node *list = given(e, "values");
    if (!list)
        return read_hashed_size(e);
    if (given(e, "size")) {
        fail_input(e->j, place_of(e, "size"), "%s has both values and a size", e->name);
        return advise(e->j, "remove the size: each value takes active_bits of its own");
    }
    if (list->kind != NODE_LIST || list->count == 0)
        return node_mismatch(e->j, list, full_name(e, "values"), "a list of names");
    const char **names = JOB_NEW(e->j, const char *, list->count);
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i]->kind != NODE_SCALAR)
            return node_mismatch(e->j, list->items[i], "a category", "a name");
        names[i] = list->items[i]->text;
    }
    store_texts(e, "values", names, list->count);
    return derive_size(e, "values", (double)(list->count + 1) * e->active_bits);
}

/* Side by side with `kinds`. */
static const char *const kind_names[] = {"rdse",    "scalar",   "time_of_day", "day_of_week",
                                         "weekend", "category", NULL};

static const struct {
    const char *holds; /* what the column does */
    bool (*read)(encoder *e);
    const char *keys[MOST_KEYS];
} kinds[] = {
    {"numbers", read_rdse, {"active_bits", "size", "resolution", "buckets", "auto_rows"}},
    {"numbers",
     read_scalar,
     {"active_bits", "size", "resolution", "radius", "minimum", "maximum", "periodic"}},
    {"times", read_time_of_day, {"active_bits", "radius", "utc_offset"}},
    {"times", read_day_of_week, {"active_bits", "radius", "utc_offset"}},
    {"times", read_weekend, {"active_bits", "utc_offset"}},
    {"names", read_category, {"active_bits", "size", "values"}},
};

/* The map ------------------------------------------------------------------------------------ */

typedef struct {
    const char *columns[MOST_ENCODERS], *kinds[MOST_ENCODERS];
    size_t count;
    int64_t bits;
} encoder_list;

static bool read_encoder(job *j, spec *s, const char *column, size_t kind, const spec_node *node,
                         encoder_list *list)
{
    if (list->count == MOST_ENCODERS)
        return fail_input(j, node->where, "there are more than %d encoders", MOST_ENCODERS);
    encoder e = {.j = j,
                 .s = s,
                 .name = job_format(j, "encoders.%s.%s", column, kind_names[kind]),
                 .node = node,
                 .keys = kinds[kind].keys,
                 .active_bits = 21,
                 .size = 400};
    if ((node->kind != NODE_NULL && !node_fields(j, node, e.name, e.keys, e.given)) ||
        !read_count(&e, "active_bits", MOST_BITS, &e.active_bits) || !kinds[kind].read(&e))
        return false;
    list->columns[list->count] = column;
    list->kinds[list->count++] = kind_names[kind];
    list->bits += (int64_t)e.size;
    return true;
}

static bool read_column(job *j, spec *s, const spec_node *name, const spec_node *node,
                        encoder_list *list)
{
    const char *what = job_format(j, "encoders.%s", name->text), *holds = NULL;
    if (strlen(name->text) > LONGEST_COLUMN)
        return fail_input(j, name->where, "the name is longer than %d bytes", LONGEST_COLUMN);
    for (size_t i = 0; i < list->count; i++)
        if (word_matches(name->text, list->columns[i]))
            return fail_input(j, name->where, "%s is given twice", what);
    const spec_node *nodes[COUNT_OF(kinds)];
    if (!node_fields(j, node, what, kind_names, nodes))
        return false;
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        if (!nodes[kind])
            continue;
        if (holds && strcmp(holds, kinds[kind].holds) != 0)
            return fail_input(j, nodes[kind]->where, "the column %s cannot hold both %s and %s",
                              word_quote(j, name->text), holds, kinds[kind].holds);
        holds = kinds[kind].holds;
        if (!read_encoder(j, s, name->text, kind, nodes[kind], list))
            return false;
    }
    return true;
}

bool htm_read_encoders(job *j, spec *s, const spec_key *key, const spec_node *node)
{
    if (node->kind != NODE_MAP)
        return node_mismatch(j, node, key->name, "a map from columns to encoders");
    encoder_list list = {0};
    for (size_t i = 0; i < node->count; i++)
        if (!read_column(j, s, node->keys[i], node->items[i], &list))
            return false;
    const kgen_parameter parameters[] = {
        {"encoders.columns", KGEN_PARAMETER_TEXTS, false, list.count, .texts = list.columns},
        {"encoders.kinds", KGEN_PARAMETER_TEXTS, false, list.count, .texts = list.kinds},
        {"encoders.bits", KGEN_PARAMETER_INTEGERS, true, 1, .integers = &list.bits},
    };
    for (size_t i = 0; list.count > 0 && i < COUNT_OF(parameters); i++)
        spec_add(j, s, parameters[i], node);
    return true;
}

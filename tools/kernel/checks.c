#include "tools/kernel/checks.h"

#include "gen/build/signature.h"
#include "gen/spec/keys.h"
#include "gen/spec/words.h"
#include "tools/kernel/stored.h"

#include <string.h>

enum { USUAL_GROUP_SIZE = 64, MOST_GROUP_SIZE = 65536 };
#define MOST_BYTES 0x1p40

static const char *const check_keys[] = {"kernel", "name", "global", "local",
                                         "args",   "seed", "use",    NULL};
enum { KERNEL, NAME, GLOBAL, LOCAL, ARGS, SEED, USE, CHECK_KEYS };

static const char *const buffer_keys[] = {"count",  "random",    "values", "npy",
                                          "expect", "tolerance", NULL};
enum { COUNT, RANDOM, VALUES, NPY, EXPECT, TOLERANCE, BUFFER_KEYS };

/* Arguments ----------------------------------------------------------------------------------- */

static bool read_array(const context *c, const spec_node *path, const check_argument *a,
                       contents *read)
{
    array stored;
    size_t count = a->count || a->given.repeats ? a->count : a->given.count;
    return stored_array(c->job, c->manifest, path, &stored) &&
           contents_of_array(c->job, path->where, &stored,
                             array_saved_row(&stored, &a->element, count), a->info->name,
                             &a->element, read);
}

/* Numbers, FILE.npy or {npy: FILE}. */
static bool read_contents(const context *c, const spec_node *node, const check_argument *a,
                          contents *read)
{
    if (node->kind == NODE_MAP && node->count == 1 && word_matches(node->keys[0]->text, "npy"))
        return read_array(c, node->items[0], a, read);
    return names_array(node) ? read_array(c, node, a, read)
                             : contents_read(c, node, a->info->name, &a->element, read);
}

static bool read_range(const context *c, const spec_node *node, check_argument *a)
{
    a->random = true;
    if (!node_list(c->job, node, "random", 2) ||
        !number_read(c, node->items[0], "random", &a->range[0]) ||
        !number_read(c, node->items[1], "random", &a->range[1]))
        return false;
    if (element_admits(&a->element, a->range))
        return true;
    fail_input(c->job, node->where, "%s cannot hold numbers from %Lg to %Lg", a->info->name,
               a->range[0], a->range[1]);
    return advise(c->job, "write random: [LEAST, MOST]");
}

static bool read_count(const context *c, const spec_node *node, check_argument *a)
{
    return size_read(c, node, "count", 1, MOST_BYTES / (double)a->element.bytes, &a->count);
}

/* The first list to come sets a count that was left out. */
static bool settle_count(job *j, const spec_node *node, const contents *listed, check_argument *a)
{
    if (!listed->bytes || listed->repeats)
        return true;
    a->count = a->count ? a->count : listed->count;
    if (a->count == listed->count)
        return true;
    fail_input(j, node->where, "this gives %zu elements, but %s has %zu", listed->count,
               a->info->name, a->count);
    return advise(j, "give every element, or one number for all");
}

static bool check_buffer_keys(job *j, const spec_node *node, const spec_node *const *v,
                              const check_argument *a)
{
    if ((v[RANDOM] != NULL) + (v[VALUES] != NULL) + (v[NPY] != NULL) > 1) {
        fail_input(j, node->where, "%s is filled in two ways", a->info->name);
        return advise(j, "keep one of random, values and npy");
    }
    if (v[TOLERANCE] && !v[EXPECT]) {
        fail_input(j, v[TOLERANCE]->where, "%s has a tolerance, but no expect", a->info->name);
        return advise(j, "add 'expect'; between devices, the bits must be the same");
    }
    if (v[EXPECT] && a->info->passing == KGEN_PASS_INPUT) {
        fail_input(j, v[EXPECT]->where, "the kernel cannot write to %s", a->info->name);
        return advise(j, "move 'expect' to a buffer that is not const");
    }
    return true;
}

static bool read_buffer(const context *c, const spec_node *node, check_argument *a)
{
    job *j = c->job;
    const spec_node *v[BUFFER_KEYS] = {0};
    if (node->kind == NODE_LIST || names_array(node))
        v[VALUES] = node;
    else if (!node_fields(j, node, job_format(j, "the buffer %s", a->info->name), buffer_keys, v) ||
             !check_buffer_keys(j, node, v, a))
        return false;
    bool ok =
        (!v[COUNT] || read_count(c, v[COUNT], a)) && (!v[RANDOM] || read_range(c, v[RANDOM], a)) &&
        (!v[VALUES] || read_contents(c, v[VALUES], a, &a->given)) &&
        (!v[NPY] || read_array(c, v[NPY], a, &a->given)) &&
        (!v[EXPECT] || read_contents(c, v[EXPECT], a, &a->expected)) &&
        (!v[TOLERANCE] || (node_real(j, v[TOLERANCE], "tolerance", &a->tolerance) &&
                           node_in_range(j, v[TOLERANCE], "tolerance", a->tolerance, 0, 1))) &&
        settle_count(j, v[NPY] ? v[NPY] : v[VALUES], &a->given, a) &&
        settle_count(j, v[EXPECT], &a->expected, a);
    if (!ok || a->count > 0)
        return ok;
    fail_input(j, node->where, "the buffer %s has no count", a->info->name);
    return advise(j, "add 'count': how many elements it has");
}

static bool read_local(const context *c, const spec_node *node, check_argument *a)
{
    static const char *const keys[] = {"count", NULL};
    const spec_node *count;
    const char *what = job_format(c->job, "the local memory %s", a->info->name);
    if (!node_fields(c->job, node, what, keys, &count))
        return false;
    return count ? read_count(c, count, a)
                 : fail_input(c->job, node->where, "%s has no count", what);
}

static bool read_value(const context *c, const spec_node *node, check_argument *a)
{
    a->count = 1;
    return contents_read(c, node, a->info->name, &a->element, &a->given) &&
           settle_count(c->job, node, &a->given, a);
}

static const char *example_of(const kgen_argument_info *info)
{
    static const char *const examples[] = {[KGEN_PASS_VALUE] = "1",
                                           [KGEN_PASS_INPUT] = "{count: 256, random: [0, 1]}",
                                           [KGEN_PASS_BUFFER] = "{count: 256}",
                                           [KGEN_PASS_LOCAL] = "{count: 64}"};
    return examples[info->passing];
}

/* Unlike the spec's own keys, arguments differ by letter case. */
static bool sort_arguments(job *j, const kgen_kernel_info *kernel, const spec_node *map,
                           const spec_node **given)
{
    const char **names = JOB_NEW(j, const char *, kernel->argument_count + 1);
    for (size_t i = 0; i < kernel->argument_count; i++)
        names[i] = kernel->arguments[i].name;
    if (map && map->kind != NODE_MAP && map->kind != NODE_NULL)
        return node_mismatch(j, map, "args", "a map from arguments' names");
    for (size_t k = 0; map && k < map->count; k++) {
        const spec_node *key = map->keys[k];
        size_t i = 0;
        while (names[i] && strcmp(names[i], key->text) != 0)
            i++;
        if (!names[i]) {
            fail_input(j, key->where, "kernel %s has no argument %s", kernel->name,
                       word_quote(j, key->text));
            return advise(j, "it is %s", kernel_signature(j, kernel));
        }
        if (given[i])
            return fail_input(j, key->where, "%s is given twice", names[i]);
        given[i] = map->items[k];
    }
    return true;
}

static bool read_arguments(const context *c, const spec_node *map, check *ck)
{
    static bool (*const readers[])(const context *, const spec_node *,
                                   check_argument *) = {[KGEN_PASS_VALUE] = read_value,
                                                        [KGEN_PASS_INPUT] = read_buffer,
                                                        [KGEN_PASS_BUFFER] = read_buffer,
                                                        [KGEN_PASS_LOCAL] = read_local};
    job *j = c->job;
    const kgen_kernel_info *kernel = ck->kernel;
    const spec_node **given = JOB_NEW(j, const spec_node *, kernel->argument_count);
    ck->arguments = JOB_NEW(j, check_argument, kernel->argument_count);
    if (!sort_arguments(j, kernel, map, given))
        return false;
    for (size_t i = 0; i < kernel->argument_count; i++) {
        check_argument *a = &ck->arguments[i];
        a->info = &kernel->arguments[i];
        if (!given[i]) {
            fail_input(j, (map ? map : ck->node)->where, "the check lacks argument %s of %s",
                       a->info->name, kernel_signature(j, kernel));
            return advise(j, "add it under 'args', such as %s: %s", a->info->name,
                          example_of(a->info));
        }
        if (!element_of(j, c->manifest, kernel->name, a->info->name, &a->element) ||
            !readers[a->info->passing](c, given[i], a))
            return false;
    }
    return true;
}

/* The launch ---------------------------------------------------------------------------------- */

static bool read_extents(const context *c, const spec_node *node, const char *what, double most,
                         size_t extents[3])
{
    bool single = node->kind == NODE_SCALAR;
    if (!single && (node->kind != NODE_LIST || node->count < 1 || node->count > 3))
        return node_mismatch(c->job, node, what, "a list of 1 to 3 sizes");
    extents[1] = extents[2] = 1;
    for (size_t i = 0; i < (single ? 1 : node->count); i++)
        if (!size_read(c, single ? node : node->items[i], what, 1, most, &extents[i]))
            return false;
    return true;
}

static bool read_grid(const context *c, const spec_node *const *v, check *ck)
{
    job *j = c->job;
    const uint32_t *required = ck->kernel->group_size;
    size_t global[3] = {0}, local[3] = {USUAL_GROUP_SIZE, 1, 1};
    if (!v[GLOBAL]) {
        fail_input(j, ck->node->where, "the check has no 'global'");
        return advise(j, "add the number of work-items along each axis, such as global: [1024]");
    }
    if (!read_extents(c, v[GLOBAL], "global", UINT32_MAX, global) ||
        (v[LOCAL] && !read_extents(c, v[LOCAL], "local", MOST_GROUP_SIZE, local)))
        return false;
    while (!v[LOCAL] && global[0] % local[0])
        local[0] /= 2;
    for (size_t axis = 0; axis < 3; axis++) {
        if (v[LOCAL] && required[axis] && local[axis] != required[axis]) {
            fail_input(j, v[LOCAL]->where, "kernel %s requires groups of %u x %u x %u",
                       ck->kernel->name, required[0], required[1], required[2]);
            return advise(j, "remove 'local'");
        }
        size_t size = required[axis] ? required[axis] : local[axis];
        ck->grid.group_size[axis] = (uint32_t)size;
        ck->grid.groups[axis] = (uint32_t)((global[axis] + size - 1) / size);
    }
    return true;
}

static const kgen_kernel_info *find_kernel(const context *c, const spec_node *name, location where)
{
    job *j = c->job;
    const kgen_manifest *m = c->manifest;
    const kgen_kernel_info *found = NULL;
    const char **names = JOB_NEW(j, const char *, m->kernel_count + 1);
    const char *wanted = name && name->text ? name->text : "";
    size_t count = 0;
    for (const kgen_kernel_info *k = m->kernels; k < m->kernels + m->kernel_count; k++) {
        if (k->schedule && c->schedule && strcmp(k->schedule, c->schedule->name) != 0)
            continue;
        names[count++] = k->name;
        found = !name || strcmp(k->name, wanted) == 0 ? k : found;
    }
    if (found && (name || count == 1))
        return found;
    if (name)
        fail_input(j, name->where, "the source has no kernel %s", word_quote(j, wanted));
    else
        fail_input(j, where, "the check has no 'kernel'");
    advise_nearest(j, wanted, names);
    return NULL;
}

bool check_read(const context *c, check *ck)
{
    const spec_node *v[CHECK_KEYS];
    size_t seed = 1;
    if (!node_fields(c->job, ck->node, "a check", check_keys, v) ||
        (v[SEED] && !size_read(c, v[SEED], "seed", 0, UINT32_MAX, &seed)))
        return false;
    ck->seed = seed;
    ck->kernel = find_kernel(c, v[KERNEL], ck->node->where);
    return ck->kernel && read_grid(c, v, ck) && read_arguments(c, v[ARGS], ck);
}

/* The list ------------------------------------------------------------------------------------ */

static bool is_taken(const check *first, const check *end, const char *name)
{
    while (first < end && strcmp(first->name, name) != 0)
        first++;
    return first < end;
}

static bool name_check(const context *c, const check *first, check *ck)
{
    static const char *const uses[] = {[USE_ALL] = "all", "verify", "bench", NULL};
    job *j = c->job;
    const spec_node *v[CHECK_KEYS];
    size_t use = USE_ALL;
    if (!node_fields(j, ck->node, "a check", check_keys, v) ||
        (v[USE] && !node_choice(j, v[USE], "use", uses, &use)))
        return false;
    ck->use = (check_use)use;
    const kgen_kernel_info *kernel = find_kernel(c, v[KERNEL], ck->node->where);
    if (!kernel || (v[NAME] && !check_name(j, v[NAME]->text ? v[NAME]->text : "", v[NAME]->where)))
        return false;
    const char *name = v[NAME] && v[NAME]->text ? v[NAME]->text : kernel->name;
    bool taken = is_taken(first, ck, name);
    ck->name = taken ? job_format(j, "%s-%td", name, ck - first + 1) : name;
    if (!taken || (!v[NAME] && !is_taken(first, ck, ck->name)))
        return true;
    fail_input(j, ck->node->where, "an earlier check is named %s too", word_quote(j, name));
    return advise(j, "give this one another 'name'");
}

check *checks_list(const context *c, const spec_node *list)
{
    check *checks = JOB_NEW(c->job, check, list->count);
    for (size_t i = 0; i < list->count; i++) {
        checks[i].node = list->items[i];
        if (!name_check(c, checks, &checks[i]))
            return NULL;
    }
    return checks;
}

static void fail_without_checks(job *j, const kgen_manifest *m, check_use use)
{
    fail_input(j, NOWHERE, "%s has no checks to %s", m->name, use == USE_BENCH ? "time" : "run");
    const kgen_parameter *source = manifest_parameter(m, "source", KGEN_PARAMETER_TEXTS);
    if (m->kernel_count == 0 || !source || source->count == 0)
        return;
    const kgen_kernel_info *k = m->kernels;
    text_stream text;
    FILE *out = text_open(j, &text);
    for (size_t i = 0; i < k->argument_count; i++)
        fprintf(out, "\n      %s: %s", k->arguments[i].name, example_of(&k->arguments[i]));
    advise(j,
           "say how a kernel is launched, in a spec such as this:\n"
           "family: kernel\nsource: %s\nchecks:\n  - kernel: %s\n    global: [256]\n    args:%s",
           source->texts[0], k->name, text_close(j, &text));
}

check *checks_for(const context *c, check_use use, size_t *count)
{
    const spec_node *list = stored_checks(c->job, c->manifest);
    check *checks = list ? checks_list(c, list) : NULL;
    *count = 0;
    for (size_t i = 0; checks && i < list->count; i++)
        if (use == USE_ALL || checks[i].use == USE_ALL || checks[i].use == use)
            checks[(*count)++] = checks[i];
    if (!checks || *count > 0 || use == USE_VERIFY)
        return checks;
    fail_without_checks(c->job, c->manifest, use);
    return NULL;
}

#include "gen/spec/limits.h"

enum { FIGURES = 4, KERNELS = FIGURES, TARGETS, UNCHECKED, ENTRIES };

static const char *const names[ENTRIES + 1] = {
    "registers", "spill_bytes", "scratch_bytes", "local_bytes", "kernels", "targets", "unchecked"};

static bool read_figure(job *j, spec *s, const char *name, const spec_node *node)
{
    int64_t most;
    if (!node_integer(j, node, name, &most) ||
        !node_in_range(j, node, name, (double)most, 0, INT32_MAX))
        return false;
    spec_add(j, s, (kgen_parameter){name, KGEN_PARAMETER_INTEGERS, .count = 1, .integers = &most},
             node);
    return true;
}

static bool read_names(job *j, spec *s, const char *name, const spec_node *node)
{
    bool listed = node->kind == NODE_LIST && node->count > 0;
    size_t count = listed ? node->count : 1;
    const char **texts = JOB_NEW(j, const char *, count);
    for (size_t i = 0; i < count; i++) {
        const spec_node *item = listed ? node->items[i] : node;
        if (item->kind != NODE_SCALAR)
            return node_mismatch(j, item, name, "one name or more");
        texts[i] = item->text;
    }
    spec_add(j, s, (kgen_parameter){name, KGEN_PARAMETER_TEXTS, .count = count, .texts = texts},
             node);
    return true;
}

static bool read_policy(job *j, spec *s, const char *name, const spec_node *node)
{
    static const char *const policies[] = {"warn", "fail", NULL};
    size_t index;
    if (!node_choice(j, node, name, policies, &index))
        return false;
    spec_add(j, s,
             (kgen_parameter){name, KGEN_PARAMETER_TEXTS, .count = 1, .texts = &policies[index]},
             node);
    return true;
}

bool limits_read(job *j, spec *s, const spec_key *key, const spec_node *node)
{
    const spec_node *values[ENTRIES];
    if (!node_fields(j, node, key->name, names, values))
        return false;
    for (size_t i = 0; i < ENTRIES; i++) {
        const char *name = job_format(j, "%s.%s", key->name, names[i]);
        if (values[i] && !(i < FIGURES      ? read_figure
                           : i == UNCHECKED ? read_policy
                                            : read_names)(j, s, name, values[i]))
            return false;
    }
    return true;
}

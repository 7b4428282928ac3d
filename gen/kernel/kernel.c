#include "gen/kernel/kernel.h"

#include "gen/builtins/builtins.h"
#include "gen/kernel/constants.h"
#include "gen/kernel/description.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static bool check_path(job *j, const spec *s, const spec_node *node, const char *what, bool folder)
{
    if (node->kind != NODE_SCALAR)
        return node_mismatch(j, node, what, "a path");
    const char *path = spec_path(j, s, node->text, node->where);
    struct stat status;
    if (stat(path, &status) != 0)
        fail_input(j, node->where, "cannot find %s: %s", path, strerror(errno));
    else if (folder ? !S_ISDIR(status.st_mode) : !S_ISREG(status.st_mode))
        fail_input(j, node->where, "%s is not a %s", path, folder ? "folder" : "plain file");
    else
        return true;
    return advise(j, "a path in a spec starts from the spec's own folder");
}

/* A bundle holds no folder, so that it is the same wherever it is made. The generator takes the
 * paths from the parameters' origins. */

bool kernel_read_source(job *j, spec *s, const spec_key *key, const spec_node *node)
{
    if (!check_path(j, s, node, key->name, false))
        return false;
    const char *name = basename(node->text);
    spec_add(j, s, (kgen_parameter){key->name, KGEN_PARAMETER_TEXTS, true, 1, .texts = &name},
             node);
    return true;
}

bool kernel_read_include(job *j, spec *s, const spec_key *key, const spec_node *node)
{
    bool single = node->kind == NODE_SCALAR || node->kind == NODE_MAP;
    for (size_t i = 0; i < (single ? 1 : node->count); i++)
        if (!check_path(j, s, single ? node : node->items[i], key->name, true))
            return false;
    spec_add(j, s, (kgen_parameter){.name = key->name, .type = KGEN_PARAMETER_TEXTS}, node);
    return true;
}

bool kernel_generate(job *j, const spec *s, module *m)
{
    user_source source;
    if (!user_source_read(j, s, &source))
        return false;
    kgen_schedule *schedules = constants_schedules(j, s, &m->schedule_count);
    m->schedules = schedules;
    m->users_text =
        job_format(j, "%s%s", constants_define(j, s), builtins_mark_own(j, source.text));
    m->definitions = builtins_front(j, m->users_text);
    return module_describe(j, s, &source, schedules, m);
}

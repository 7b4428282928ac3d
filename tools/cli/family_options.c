/* The options of `run` that families declare. The command line is read before the family is known,
 * so it takes any family's, and they are matched with the right one afterwards. */
#include "tools/cli/cli.h"

#include <string.h>

static const run_option *find_in(const family *f, const char *name)
{
    for (size_t i = 0; i < f->run_option_count; i++)
        if (strcmp(name, f->run_options[i].name) == 0)
            return &f->run_options[i];
    return NULL;
}

const run_option *family_option_find(const char *name)
{
    const run_option *found = NULL;
    for (const family *const *f = families; *f && !found; f++)
        found = find_in(*f, name);
    return found;
}

void family_option_names(job *j, word_list *names)
{
    for (const family *const *f = families; *f; f++)
        for (size_t i = 0; i < (*f)->run_option_count; i++)
            JOB_APPEND(j, names->items, names->count, (*f)->run_options[i].name);
}

const char **family_option_values(job *j, const invocation *call, const family *f)
{
    if (option_value(call, OPTION_STATE) && !f->keeps_state) {
        fail_input(j, NOWHERE, "the %s family keeps no state", f->generator->name);
        advise(j, "leave --state out");
        return NULL;
    }
    const char **values = JOB_NEW(j, const char *, f->run_option_count);
    for (size_t i = 0; i < call->family_options.count; i++) {
        const char *name = call->family_options.items[i];
        const run_option *own = find_in(f, name);
        if (!own) {
            fail_input(j, NOWHERE, "the %s family has no option %s", f->generator->name, name);
            advise(j, "`kgen help run` lists the options of each family");
            return NULL;
        }
        values[own - f->run_options] = own->value ? call->family_values.items[i] : name;
    }
    return values;
}

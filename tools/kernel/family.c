/* The keys of the family. The generator reads all but `checks`, which only the commands use. */
#include "gen/build.h"
#include "gen/kernel/kernel.h"
#include "tools/kernel/checks.h"
#include "tools/kernel/kernel.h"
#include "tools/kernel/stored.h"

static const spec_key keys[] = {
    {.name = "source",
     .type = KEY_CUSTOM,
     .compiled = true,
     .help = "the file of OpenCL C 1.2, from the spec's folder",
     .read = kernel_read_source,
     .shape = "text"},
    {.name = "include",
     .type = KEY_CUSTOM,
     .fallback = "[]",
     .compiled = true,
     .help = "further folders that #include searches",
     .read = kernel_read_include,
     .shape = "{or: [text, [text]]}"},
    {.name = "constants",
     .type = KEY_CUSTOM,
     .fallback = "{}",
     .compiled = true,
     .help = "macros, as a compiler's -D defines them: {BETA: 2.0, REAL: float}",
     .read = kernel_read_constants,
     .shape = "{'*': any}"},
    {.name = "tune",
     .type = KEY_CUSTOM,
     .fallback = "{}",
     .compiled = true,
     .help = "values of constants for `kgen tune` to choose among: {TILE: [16, 8, 32]}",
     .read = kernel_read_tune,
     .shape = "{'*': [integer]}"},
    {.name = "checks",
     .type = KEY_CUSTOM,
     .fallback = "[]",
     .help = "launches for run, verify and bench: each has a kernel, global, local and args",
     .read = checks_store,
     .shape = "[{kernel: text, name: text, global: any, local: any, args: {'*': any}, "
              "seed: integer, use: all|verify|bench}]"},
};

/* The checks are read here too, since only now are the arguments known, and the spec's lines still.
 */
static bool generate(job *j, const spec *s, module *m)
{
    if (!kernel_generate(j, s, m))
        return false;
    const spec_node *list = s->origins[spec_parameter(s, "checks") - s->parameters];
    if (!list)
        return true;
    kgen_manifest manifest = module_manifest(j, s, m);
    context c = {j, &manifest, m->schedule_count ? m->schedules : NULL, .warns = true};
    check *checks = checks_list(&c, list);
    for (size_t i = 0; checks && i < list->count; i++)
        if (!check_read(&c, &checks[i]))
            return false;
    return checks;
}

static const gen_family generator = {.name = "kernel",
                                     .help = "your own OpenCL C, from a spec or a bare .cl file",
                                     .keys = keys,
                                     .key_count = COUNT_OF(keys),
                                     .generate = generate};

static const run_option run_options[] = {
    [KERNEL_OPTION_CHECK] = {"--check", "NAME", "launch only this check"},
};

const family kernel_family = {.generator = &generator,
                              .run = kernel_run,
                              .verify = &(const verify_suite){0},
                              .list_cases = kernel_list_cases,
                              .bench = &kernel_bench_suite,
                              .run_options = run_options,
                              .run_option_count = COUNT_OF(run_options),
                              .source_extension = ".cl"};

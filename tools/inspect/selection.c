#include "tools/inspect/selection.h"

#include "gen/spec/words.h"

#include <string.h>

static bool is_listed(const char *name, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(names[i], name) == 0)
            return true;
    return false;
}

bool manifest_keep_kernels(job *j, kgen_manifest *manifest, const char *const *names, size_t count)
{
    const char **known = JOB_NEW(j, const char *, manifest->kernel_count + 1);
    kgen_kernel_info *kept = NULL;
    size_t known_count = 0, kept_count = 0;
    for (size_t i = 0; i < manifest->kernel_count; i++) {
        const kgen_kernel_info *kernel = &manifest->kernels[i];
        if (!is_listed(kernel->name, known, known_count))
            known[known_count++] = kernel->name;
        if (is_listed(kernel->name, names, count))
            JOB_APPEND(j, kept, kept_count, *kernel);
    }
    for (size_t i = 0; i < count; i++)
        if (!is_listed(names[i], known, known_count)) {
            fail_input(j, NOWHERE, "%s has no kernel %s", manifest->name, word_quote(j, names[i]));
            return advise_nearest(j, names[i], known);
        }
    manifest->kernels = kept;
    manifest->kernel_count = kept_count;
    return true;
}

void manifest_keep_targets(job *j, kgen_manifest *manifest, target_list targets)
{
    kgen_artefact *kept = NULL;
    size_t count = 0;
    for (size_t i = 0; i < targets.count; i++) {
        const kgen_artefact *artefact = artefact_named(manifest, targets.items[i]->name);
        if (artefact)
            JOB_APPEND(j, kept, count, *artefact);
    }
    manifest->artefacts = kept;
    manifest->artefact_count = count;
}

const kgen_schedule *schedule_named(const kgen_manifest *manifest, const char *name)
{
    for (size_t i = 0; name && i < manifest->schedule_count; i++)
        if (strcmp(manifest->schedules[i].name, name) == 0)
            return &manifest->schedules[i];
    return NULL;
}

const kgen_artefact *artefact_named(const kgen_manifest *manifest, const char *target_name)
{
    for (size_t i = 0; i < manifest->artefact_count; i++)
        if (strcmp(manifest->artefacts[i].target, target_name) == 0)
            return &manifest->artefacts[i];
    return NULL;
}

const char *kernel_caption(job *j, const kgen_kernel_info *kernel)
{
    return kernel->schedule ? job_format(j, "%s (%s)", kernel->name, kernel->schedule)
                            : kernel->name;
}

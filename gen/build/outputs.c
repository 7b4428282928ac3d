/* The files that generating leaves for the user. */
#include "gen/build.h"

#include "gen/build/c_files.h"
#include "gen/support/files.h"

#include <string.h>

typedef struct {
    job *job;
    const char *stem; /* FOLDER/NAME */
    const char ***paths;
    size_t *path_count;
} output_set;

static FILE *stage(const output_set *set, const char *ending)
{
    const char *path = job_format(set->job, "%s.%s", set->stem, ending);
    FILE *stream = file_stage(set->job, path);
    if (stream)
        JOB_APPEND(set->job, *set->paths, *set->path_count, path);
    return stream;
}

static bool stage_bytes(const output_set *set, const char *ending, kgen_bytes bytes)
{
    FILE *stream = stage(set, ending);
    if (stream)
        fwrite(bytes.data, 1, bytes.size, stream);
    return stream != NULL;
}

static bool stage_artefact(const output_set *set, const kgen_artefact *artefact)
{
    static const char *const extensions[] = {
        [KGEN_FORMAT_OPENCL_C] = "cl", [KGEN_FORMAT_PTX] = "ptx", [KGEN_FORMAT_HSACO] = "hsaco"};
    const char *ending =
        job_format(set->job, "%s.%s", artefact->target, extensions[artefact->format]);
    return stage_bytes(set, ending, artefact->code);
}

bool stage_outputs(job *j, const spec *s, const kgen_manifest *manifest, const char *folder,
                   const char ***paths, size_t *path_count)
{
    if (!*manifest->name || strchr(manifest->name, '/')) {
        fail_input(j, NOWHERE, "'%s' cannot name a file", manifest->name);
        return advise(j, "give the spec a `name` without '/'");
    }
    kgen_bytes bundle;
    if (!bundle_write(j, manifest, &bundle) || !folder_create(j, folder))
        return false;

    output_set set = {j, job_format(j, "%s/%s", folder, manifest->name), paths, path_count};
    FILE *embedded = stage_bytes(&set, "kgb", bundle) ? stage(&set, "kgen.c") : NULL;
    FILE *header = embedded ? stage(&set, "kgen.h") : NULL;
    if (!header)
        return false;
    print_embedded_bundle(j, manifest, bundle, embedded);
    if (!print_header(j, s, manifest, header))
        return false;
    for (size_t i = 0; i < manifest->artefact_count; i++)
        if (!stage_artefact(&set, &manifest->artefacts[i]))
            return false;
    if (!s->family->document)
        return true;
    FILE *page = stage(&set, "kgen.md");
    return page && s->family->document(j, s, page);
}

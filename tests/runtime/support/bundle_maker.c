#include "tests/runtime/support/bundle_maker.h"

#include "gen/build.h"
#include "gen/support/files.h"

static bool generate(job *j, const spec *s, module *m)
{
    kgen_bytes source;
    if (!file_read(j, s->file, 1 << 20, &source))
        return false;
    *m = (module){.definitions = source.data,
                  .template_path = "prelude/prelude.h",
                  .schedules = wanted_bundle.schedules,
                  .schedule_count = wanted_bundle.schedule_count,
                  .kernels = wanted_bundle.kernels,
                  .kernel_count = wanted_bundle.kernel_count};
    return true;
}

static bool make(job *j, const char *source, const char *folder)
{
    const spec *s = &(spec){.name = wanted_bundle.name,
                            .file = source,
                            .family = &(gen_family){.name = "test", .generate = generate},
                            .parameters = (kgen_parameter *)wanted_bundle.parameters,
                            .parameter_count = wanted_bundle.parameter_count};
    target_list targets = {0};
    kgen_manifest manifest;
    const char **paths = NULL;
    size_t path_count = 0;
    return targets_parse(j, "opencl,sm_70,gfx942", &targets) &&
           build_manifests(j, &s, 1, targets, NULL, &manifest) &&
           stage_outputs(j, s, &manifest, folder, &paths, &path_count) && files_commit(j);
}

int main(int count, char **arguments)
{
    job j = {0};
    bool ok = count == 3 ? make(&j, arguments[1], arguments[2])
                         : fail_input(&j, NOWHERE, "expected SOURCE.cl and FOLDER");
    if (!ok)
        diagnostic_print(&j.error, stderr);
    job_finish(&j);
    return !ok;
}

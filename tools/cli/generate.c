/* `kgen [WHAT...]`: generates bundles and their loose files. */
#include "gen/build.h"
#include "gen/support/files.h"
#include "tools/cli/cli.h"
#include "tools/inspect/limits.h"
#include "tools/subject/text.h"

#include <string.h>

typedef struct {
    const subject **subjects;
    const spec **specs;
    kgen_manifest *manifests;
    word_list *files; /* of each bundle */
    size_t count;
    target_list targets;
} generation;

bool choose_targets(job *j, const invocation *call, target_list *targets)
{
    word_list named = call->values[OPTION_TARGET];
    for (size_t i = 0; i < named.count; i++)
        if (!targets_parse(j, named.items[i], targets))
            return false;
    return named.count > 0 || targets_parse(j, DEFAULT_TARGETS, targets);
}

static bool choose_specs(job *j, const invocation *call, generation *g)
{
    g->subjects = resolve_subjects(j, call, &g->count);
    if (!g->subjects)
        return false;
    g->specs = JOB_NEW(j, const spec *, g->count);
    for (size_t i = 0; i < g->count; i++) {
        const spec *s = g->specs[i] = g->subjects[i]->spec;
        for (size_t k = 0; k < i; k++)
            if (strcmp(g->specs[k]->name, s->name) == 0) {
                fail_input(j, (location){.file = s->file},
                           "its outputs would be named '%s', like those of %s", s->name,
                           g->specs[k]->file);
                return advise(j, "give one of them another 'name', or generate them into "
                                 "separate folders");
            }
    }
    return true;
}

static bool stage_depfile(job *j, const char *path, const generation *g)
{
    word_list outputs = {0}, inputs = {0};
    for (size_t i = 0; i < g->count; i++)
        for (size_t k = 0; k < g->files[i].count; k++)
            JOB_APPEND(j, outputs.items, outputs.count, g->files[i].items[k]);
    inputs.items = files_opened(j, &inputs.count);
    return depfile_stage(j, path, outputs, inputs);
}

static bool write_files(job *j, const invocation *call, generation *g)
{
    const char *folder = option_value(call, OPTION_OUTPUT);
    const char *depfile = option_value(call, OPTION_DEPFILE);
    folder = folder ? folder : DEFAULT_FOLDER;
    g->files = JOB_NEW(j, word_list, g->count);
    bool ok = folder_create(j, folder);
    for (size_t i = 0; ok && i < g->count; i++)
        ok = stage_outputs(j, g->specs[i], &g->manifests[i], folder, &g->files[i].items,
                           &g->files[i].count);
    return ok && (!depfile || stage_depfile(j, depfile, g)) && commit_outputs(j);
}

static void report_json(job *j, const generation *g, json_t *report)
{
    json_t *targets = json_array(), *bundles = json_array();
    for (size_t i = 0; i < g->targets.count; i++)
        json_array_append_new(targets, json_string(g->targets.items[i]->name));
    for (size_t i = 0; i < g->count; i++) {
        json_t *files = json_array();
        for (size_t k = 0; k < g->files[i].count; k++)
            json_array_append_new(files, json_string(text_as_utf8(j, g->files[i].items[k])));
        json_array_append_new(bundles, json_pack("{ss ss so}", "name", g->specs[i]->name, "family",
                                                 g->specs[i]->family->name, "files", files));
    }
    json_object_set_new(report, "targets", targets);
    json_object_set_new(report, "bundles", bundles);
}

static void report_text(const generation *g)
{
    for (size_t i = 0; i < g->count; i++)
        for (size_t k = 0; k < g->files[i].count; k++)
            puts(g->files[i].items[k]);
}

static bool check_limits(job *j, const generation *g, json_t *report)
{
    json_t *unchecked = json_array();
    bool ok = true;
    for (size_t i = 0; ok && i < g->count; i++)
        ok = limits_check(j, g->specs[i], &g->manifests[i], unchecked);
    if (report && json_array_size(unchecked) > 0)
        json_object_set(report, "unchecked_limits", unchecked);
    json_decref(unchecked);
    guard_staged_files(); /* a driver may have installed handlers of its own */
    return ok;
}

bool command_generate(job *j, const invocation *call)
{
    generation g = {0};
    if (!choose_specs(j, call, &g) || !choose_targets(j, call, &g.targets))
        return false;
    g.manifests = JOB_NEW(j, kgen_manifest, g.count);
    if (!build_manifests(j, g.specs, g.count, g.targets, NULL, g.manifests) ||
        !check_limits(j, &g, call->report) || !write_files(j, call, &g))
        return false;
    if (call->report)
        report_json(j, &g, call->report);
    else
        report_text(&g);
    return true;
}

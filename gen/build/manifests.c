/* From specs to manifests: one source for each spec, and one run of kgen-cc for each GPU target. */
#include "gen/build.h"

#include "gen/build/c_files.h"
#include "gen/build/cache.h"
#include "gen/build/programs.h"
#include "gen/build/signature.h"
#include "gen/build/source.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* An artefact that the cache did not have. */
typedef struct {
    process *command;
    cache_key key;
    const char *bundle_name;
    kgen_artefact *artefact;
} compilation;

typedef struct {
    job *job;
    const char *cache_folder;
    compilation *pending;
    size_t pending_count;
} builder;

static bool has_schedule(const module *m, const char *name)
{
    for (size_t i = 0; i < m->schedule_count; i++)
        if (strcmp(m->schedules[i].name, name) == 0)
            return true;
    return false;
}

/* What kgen-cc cannot see, since it meets each schedule's kernels apart. */
static bool check_kernel_table(job *j, const module *m)
{
    if (m->kernel_count == 0)
        return fail_run(j, "the table of kernels is empty");
    for (const kgen_kernel_info *k = m->kernels; k < m->kernels + m->kernel_count; k++) {
        if (k->schedule && !has_schedule(m, k->schedule))
            return fail_run(j, "kernel %s names the unknown schedule %s", k->name, k->schedule);
        for (const kgen_kernel_info *earlier = m->kernels; earlier < k; earlier++)
            if (strcmp(earlier->name, k->name) == 0 &&
                strcmp(kernel_signature(j, earlier), kernel_signature(j, k)) != 0)
                return fail_run(j, "the arguments of kernel %s differ between schedules", k->name);
    }
    return true;
}

static void add_kernels(job *j, process *command, const kgen_manifest *m, const char *schedule)
{
    for (const kgen_kernel_info *k = m->kernels; k < m->kernels + m->kernel_count; k++) {
        if (schedule && k->schedule ? strcmp(schedule, k->schedule) != 0 : schedule != k->schedule)
            continue;
        process_add_argument(j, command, "--kernel=%s", kernel_signature(j, k));
        if (k->group_size[0])
            process_add_argument(j, command, "--group-size=%u,%u,%u", k->group_size[0],
                                 k->group_size[1], k->group_size[2]);
        if (k->groups_per_unit)
            process_add_argument(j, command, "--groups-per-unit=%u", k->groups_per_unit);
    }
}

static process *compile_command(job *j, const char *compiler, const kgen_manifest *m,
                                const target *t, kgen_bytes source)
{
    process *command = JOB_NEW(j, process, 1);
    *command = (process){.environment = environ, .input = source};
    process_add_argument(j, command, "%s", compiler);
    process_add_argument(j, command, "--target=%s", t->name);
    process_add_argument(j, command, "--stdin-name=%s.opencl.cl", c_identifier(j, m->name));
    process_add_argument(j, command, "--output=-");
    add_kernels(j, command, m, NULL);
    for (const kgen_schedule *s = m->schedules; s < m->schedules + m->schedule_count; s++) {
        process_add_argument(j, command, "--schedule=%s", s->name);
        process_add_argument(j, command, "--local-bytes=%u", s->local_bytes);
        for (size_t i = 0; i < s->macro_count; i++)
            process_add_argument(j, command, "-D%s=%" PRId64, s->macros[i].name,
                                 s->macros[i].value);
        add_kernels(j, command, m, s->name);
    }
    process_add_argument(j, command, "-");
    return command;
}

/* Fills the artefact from the source or the cache, or leaves it pending. */
static bool plan_artefact(builder *b, const kgen_manifest *manifest, const target *t,
                          kgen_bytes source, kgen_artefact *artefact)
{
    job *j = b->job;
    *artefact = (kgen_artefact){t->name, t->format, t->least_driver, source};
    if (t->format == KGEN_FORMAT_OPENCL_C)
        return true;

    const char *programs[PROGRAM_LLD + 2] = {0};
    program_id last = t->format == KGEN_FORMAT_HSACO ? PROGRAM_LLD : PROGRAM_CLANG;
    for (program_id id = PROGRAM_KGEN_CC; id <= last; id++) {
        programs[id] = program_find(j, id);
        if (!programs[id])
            return false;
    }
    process *command = compile_command(j, programs[PROGRAM_KGEN_CC], manifest, t, source);
    cache_key key = cache_key_of(j, command, programs);
    if (!b->cache_folder || !cache_find(j, b->cache_folder, key, &artefact->code))
        JOB_APPEND(j, b->pending, b->pending_count,
                   (compilation){command, key, manifest->name, artefact});
    return true;
}

kgen_manifest module_manifest(job *j, const spec *s, const module *m)
{
    size_t own = s->parameter_count, count = own + m->parameter_count;
    kgen_parameter *parameters = JOB_NEW(j, kgen_parameter, count);
    for (size_t i = 0; i < count; i++)
        parameters[i] = i < own ? s->parameters[i] : m->parameters[i - own];
    return (kgen_manifest){
        .name = s->name,
        .family = s->family->name,
        .generator = "kgen " KGEN_VERSION,
        .parameters = parameters,
        .parameter_count = count,
        .schedules = m->schedules,
        .schedule_count = m->schedule_count,
        .kernels = m->kernels,
        .kernel_count = m->kernel_count,
    };
}

static bool plan_manifest(builder *b, const spec *s, target_list targets, kgen_manifest *manifest)
{
    job *j = b->job;
    module m = {.cache_folder = b->cache_folder};
    if (!s->family->generate(j, s, &m) || !check_kernel_table(j, &m))
        return false;
    kgen_artefact *artefacts = JOB_NEW(j, kgen_artefact, targets.count);
    *manifest = module_manifest(j, s, &m);
    manifest->artefacts = artefacts;
    manifest->artefact_count = targets.count;
    const char *source = source_assemble(j, manifest, &m);
    if (!source)
        return false;
    for (size_t i = 0; i < targets.count; i++)
        if (!plan_artefact(b, manifest, targets.items[i], (kgen_bytes){source, strlen(source)},
                           &artefacts[i]))
            return false;
    return true;
}

static bool compile_pending(builder *b)
{
    job *j = b->job;
    process **commands = JOB_NEW(j, process *, b->pending_count);
    for (size_t i = 0; i < b->pending_count; i++)
        commands[i] = b->pending[i].command;
    const process *failed = processes_run(j, commands, b->pending_count);

    for (size_t i = 0; i < b->pending_count; i++) {
        const compilation *c = &b->pending[i];
        if (c->command == failed || c->command->output.size == 0)
            return fail_program(
                j, PROGRAM_KGEN_CC, c->command,
                job_format(j, "compile %s for %s", c->bundle_name, c->artefact->target));
        c->artefact->code = c->command->output;
        if (b->cache_folder)
            cache_add(j, b->cache_folder, c->key, c->artefact->code);
    }
    return true;
}

bool build_manifests(job *j, const spec *const *specs, size_t spec_count, target_list targets,
                     const char *cache_folder, kgen_manifest *manifests)
{
    builder b = {.job = j, .cache_folder = cache_folder};
    for (size_t i = 0; i < spec_count; i++)
        if (!plan_manifest(&b, specs[i], targets, &manifests[i]))
            return false;
    return compile_pending(&b);
}

const char *build_llvm_ir(job *j, const kgen_manifest *manifest, const target *t, kgen_bytes source)
{
    const char *compiler = program_find(j, PROGRAM_KGEN_CC);
    if (!compiler)
        return NULL;
    process *command = compile_command(j, compiler, manifest, t, source);
    command->argument_count--; /* the source, which stays last */
    process_add_argument(j, command, "--emit-llvm");
    process_add_argument(j, command, "-");
    if (!processes_run(j, &command, 1))
        return command->output.data;
    fail_program(j, PROGRAM_KGEN_CC, command,
                 job_format(j, "compile %s for %s", manifest->name, t->name));
    return NULL;
}

/* gen/llvm/describe.h defines the lines that are read here. */
#include "gen/kernel/description.h"

#include "gen/build.h"
#include "gen/build/c_files.h"
#include "gen/build/cache.h"
#include "gen/build/programs.h"
#include "gen/build/source.h"
#include "gen/kernel/findings.h"
#include "runtime/core/bundle_format.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_FIELDS = 6 };

static bool ask_compiler(job *j, const spec *s, const module *m, kgen_bytes *answer)
{
    const char *programs[] = {program_find(j, PROGRAM_KGEN_CC), NULL, NULL};
    programs[1] = programs[0] ? program_find(j, PROGRAM_CLANG) : NULL;
    kgen_manifest manifest = module_manifest(j, s, m);
    const char *source = programs[1] ? source_assemble(j, &manifest, m) : NULL;
    if (!source)
        return false;
    process *command = &(process){.environment = environ, .input = {source, strlen(source)}};
    process_add_argument(j, command, "%s", programs[0]);
    process_add_argument(j, command, "--describe");
    process_add_argument(j, command, "--target=sm_75");
    process_add_argument(j, command, "--stdin-name=%s.opencl.cl", c_identifier(j, s->name));
    process_add_argument(j, command, "--output=-");
    for (const kgen_schedule *at = m->schedules; at < m->schedules + m->schedule_count; at++) {
        process_add_argument(j, command, "--schedule=%s", at->name);
        for (const kgen_macro *macro = at->macros; macro < at->macros + at->macro_count; macro++)
            process_add_argument(j, command, "-D%s=%" PRId64, macro->name, macro->value);
    }
    process_add_argument(j, command, "-");

    cache_key key = cache_key_of(j, command, programs);
    if (m->cache_folder && cache_find(j, m->cache_folder, key, answer))
        return true;
    if (processes_run(j, &command, 1) || command->output.size == 0)
        return fail_program(j, PROGRAM_KGEN_CC, command, job_format(j, "read %s", s->name));
    *answer = command->output;
    if (m->cache_folder)
        cache_add(j, m->cache_folder, key, *answer);
    return true;
}

typedef struct {
    const char *kernel, *argument;
    int64_t *numbers;
    size_t number_count;
    const char **fields;
    size_t field_count;
} layout;

typedef struct {
    job *job;
    kgen_schedule *schedules; /* or NULL */
    size_t unit_count;
    finding *findings;
    size_t finding_count;
    kgen_kernel_info *kernels;
    size_t kernel_count;
    kgen_argument_info *arguments; /* of the last kernel */
    layout *layouts;
    size_t layout_count;
} reader;

static kgen_schedule *current_schedule(const reader *r)
{
    return r->schedules && r->unit_count ? &r->schedules[r->unit_count - 1] : NULL;
}

static uint32_t number(const char *text)
{
    unsigned long long value = strtoull(text, NULL, 10);
    return value < UINT32_MAX ? (uint32_t)value : UINT32_MAX;
}

static void read_kernel(reader *r, const char *const *f)
{
    kgen_schedule *schedule = current_schedule(r);
    kgen_kernel_info kernel = {f[1], schedule ? schedule->name : NULL,
                               .group_size = {number(f[2]), number(f[3]), number(f[4])}};
    JOB_APPEND(r->job, r->kernels, r->kernel_count, kernel);
    r->arguments = NULL;
    if (schedule && number(f[5]) > schedule->local_bytes)
        schedule->local_bytes = number(f[5]);
}

static void read_argument(reader *r, const char *const *f)
{
    kgen_kernel_info *kernel = &r->kernels[r->kernel_count - 1];
    JOB_APPEND(r->job, r->arguments, kernel->argument_count,
               (kgen_argument_info){f[1], number(f[2]), number(f[3])});
    kernel->arguments = r->arguments;
    layout l = {.kernel = kernel->name, .argument = f[1]};
    JOB_APPEND(r->job, l.numbers, l.number_count, number(f[4]));
    JOB_APPEND(r->job, r->layouts, r->layout_count, l);
}

static void read_record(reader *r, const char *const *f)
{
    job *j = r->job;
    layout *l = r->layout_count ? &r->layouts[r->layout_count - 1] : NULL;
    if (strcmp(f[0], "unit") == 0) {
        r->unit_count++;
    } else if (strcmp(f[0], "kernel") == 0) {
        read_kernel(r, f);
    } else if (r->kernel_count && strcmp(f[0], "argument") == 0) {
        read_argument(r, f);
    } else if (l && strcmp(f[0], "field") == 0) {
        JOB_APPEND(j, l->fields, l->field_count, f[1]);
    } else if (l && strcmp(f[0], "run") == 0) {
        for (size_t i = 1; i <= 3; i++)
            JOB_APPEND(j, l->numbers, l->number_count, number(f[i]));
    } else {
        location where = {f[1], (int)number(f[2]), (int)number(f[3]), NULL};
        const char *schedule = r->schedules && r->unit_count > 1 ? current_schedule(r)->name : NULL;
        JOB_APPEND(j, r->findings, r->finding_count, (finding){f[0], where, f[4], schedule});
    }
}

static void read_answer(reader *r, char *answer)
{
    for (char *line; (line = strsep(&answer, "\n")) && *line;) {
        const char *fields[MOST_FIELDS];
        for (size_t i = 0; i < MOST_FIELDS; i++)
            fields[i] = line ? strsep(&line, "\t") : "";
        read_record(r, fields);
    }
}

static bool same_place(const layout *a, const layout *b)
{
    return strcmp(a->kernel, b->kernel) == 0 && strcmp(a->argument, b->argument) == 0;
}

/* Each schedule repeats them. One host program serves all schedules, so they must agree. */
static bool keep_layouts(const reader *r, location where, module *m)
{
    job *j = r->job;
    kgen_parameter *kept = NULL;
    for (const layout *l = r->layouts; l < r->layouts + r->layout_count; l++) {
        const layout *first = r->unit_count > 1 ? r->layouts : l;
        while (!same_place(first, l))
            first++;
        if (first->number_count != l->number_count ||
            memcmp(first->numbers, l->numbers, l->number_count * sizeof *l->numbers) != 0) {
            fail_input(j, where, "the type of argument %s of kernel %s depends on a tuned constant",
                       l->argument, l->kernel);
            return advise(j, "give the argument one type, and cast it inside the kernel");
        }
        if (first != l)
            continue;
        JOB_APPEND(j, kept, m->parameter_count,
                   (kgen_parameter){job_format(j, LAYOUT_FORMAT, l->kernel, l->argument),
                                    KGEN_PARAMETER_INTEGERS, .count = l->number_count,
                                    .integers = l->numbers});
        if (l->field_count > 0)
            JOB_APPEND(j, kept, m->parameter_count,
                       (kgen_parameter){job_format(j, FIELDS_FORMAT, l->kernel, l->argument),
                                        KGEN_PARAMETER_TEXTS, .count = l->field_count,
                                        .texts = l->fields});
    }
    m->parameters = kept;
    return true;
}

static bool is_plain_name(const char *name)
{
    size_t length = strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789");
    return !name[length] && length <= BUNDLE_MAX_NAME;
}

static bool check_kernel(job *j, location where, const kgen_kernel_info *k)
{
    if (k->argument_count > BUNDLE_MAX_ARGUMENTS) {
        fail_input(j, where, "kernel %s has more than %d arguments", k->name, BUNDLE_MAX_ARGUMENTS);
        return advise(j, "gather some of them in a struct");
    }
    for (size_t i = 0; i <= k->argument_count; i++) {
        const char *name = i ? k->arguments[i - 1].name : k->name;
        if (!is_plain_name(name)) {
            fail_input(j, where, "a bundle cannot hold the name %s", name);
            return advise(j, "use up to %d letters of ASCII, digits and '_'", BUNDLE_MAX_NAME);
        }
    }
    return true;
}

bool module_describe(job *j, const spec *s, const user_source *source, kgen_schedule *schedules,
                     module *m)
{
    kgen_bytes answer = {0};
    if (!ask_compiler(j, s, m, &answer))
        return false;
    reader r = {.job = j, .schedules = m->schedule_count ? schedules : NULL};
    read_answer(&r, job_copy(j, answer.data, answer.size));
    location where = {.file = source->files[0]->path};
    if (!findings_report(j, s, source, r.findings, r.finding_count))
        return false;
    if (r.kernel_count == 0) {
        fail_input(j, where, "the source has no __kernel function");
        return advise(j, "check the file, and any #if around its kernels");
    }
    for (size_t i = 0; i < r.kernel_count; i++)
        if (!check_kernel(j, where, &r.kernels[i]))
            return false;
    m->kernels = r.kernels;
    m->kernel_count = r.kernel_count;
    return keep_layouts(&r, where, m);
}

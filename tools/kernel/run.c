/* `kgen run` of a user's kernels: launches the checks, on other data if it is given, and saves what
 * the kernels wrote. */
#include "gen/spec/words.h"
#include "gen/support/files.h"
#include "tools/kernel/execution.h"
#include "tools/kernel/kernel.h"
#include "tools/subject/text.h"

#include <string.h>

static check *choose_checks(const context *c, const run_request *request, size_t *count)
{
    job *j = c->job;
    const char *wanted = request->options[KERNEL_OPTION_CHECK];
    check *checks = checks_for(c, USE_ALL, count);
    const char **names = JOB_NEW(j, const char *, *count + 1);
    for (size_t i = 0; checks && i < *count; i++) {
        names[i] = checks[i].name;
        if (wanted && strcmp(wanted, names[i]) == 0) {
            *count = 1;
            return &checks[i];
        }
    }
    if (!checks || (!wanted && (*count == 1 || request->input_count == 0)))
        return checks;
    if (wanted)
        fail_input(j, NOWHERE, "there is no check %s", word_quote(j, wanted));
    else
        fail_input(j, NOWHERE, "inputs go to one check, but there are %zu", *count);
    advise(j, "choose with --check: %s", words_join(j, names));
    return NULL;
}

/* "x=FILE.npy". The launch stays the check's, so a buffer keeps its size. */
static bool take_input(const context *c, const char *input, check *ck)
{
    job *j = c->job;
    size_t length = strcspn(input, "="), count = ck->kernel->argument_count;
    check_argument *a = ck->arguments;
    while (a < ck->arguments + count && strcmp(a->info->name, job_copy(j, input, length)) != 0)
        a++;
    if (!input[length] || a == ck->arguments + count || a->info->passing == KGEN_PASS_VALUE ||
        a->info->passing == KGEN_PASS_LOCAL) {
        fail_input(j, NOWHERE, "%s names no buffer of kernel %s", word_quote(j, input),
                   ck->kernel->name);
        return advise(j, "an input is ARGUMENT=FILE.npy");
    }
    location where = {.file = input + length + 1};
    size_t numbers = a->count * a->element.slot_count;
    array read = {0};
    bool ok = array_read(j, where.file, a->count * a->element.bytes * sizeof(double), &read);
    size_t row = array_saved_row(&read, &a->element, a->count);
    if (ok && read.count != (row ? a->count * row : numbers))
        fail_input(j, where, "the array has %zu numbers", read.count);
    if (j->error.kind != FAULT_NONE)
        return advise(j, "%s holds %zu; if the check's sizes are constants, --set changes them",
                      a->info->name, numbers);
    a->random = false;
    for (size_t i = 0; i < count; i++)
        ck->arguments[i].expected = (contents){0};
    return contents_of_array(j, where, &read, row, a->info->name, &a->element, &a->given);
}

static bool save_outputs(const execution *x, const char *folder, json_t *files)
{
    job *j = x->job;
    if (!folder_create(j, folder))
        return false;
    for (size_t i = 0; i < x->check->kernel->argument_count; i++) {
        const check_argument *a = &x->check->arguments[i];
        if (a->info->passing != KGEN_PASS_BUFFER)
            continue;
        const char *path = job_format(j, "%s/%s.npy", folder, a->info->name);
        FILE *stream = file_stage(j, path);
        if (!stream)
            return false;
        array_write(stream, &a->element, x->copies[i], a->count);
        json_array_append_new(files, json_string(text_as_utf8(j, path)));
        if (!file_finish(j, stream))
            return false;
    }
    return true;
}

static bool run_check(const context *c, const workbench *bench, check *ck, const char *folder,
                      run_request *request)
{
    job *j = c->job;
    bool ok = check_read(c, ck);
    for (size_t i = 0; ok && i < request->input_count; i++)
        ok = take_input(c, request->inputs[i], ck);
    execution x = {0};
    kgen_error error;
    json_t *files = json_array();
    ok = ok && execution_open(j, bench, ck, &x) &&
         (execution_launch(&x, &error) == KGEN_OK || fail_runtime(j, &error)) &&
         execution_judge(&x, &request->digest) && (!folder || save_outputs(&x, folder, files));
    execution_close(&x);
    json_array_append_new(
        json_object_get(request->report, "checks"),
        json_pack("{ss sb so}", "name", ck->name, "judged", x.judged, "files", files));
    request->summary = job_format(j, "%sran %s%s%s%s\n", request->summary, ck->name,
                                  x.judged ? ", with the results that are expected" : "",
                                  folder ? "; its outputs are in " : "", folder ? folder : "");
    if (!ok && j->error.kind == FAULT_RUN)
        j->error.cause = job_format(j, "%s: %s", ck->name, j->error.cause);
    return ok;
}

bool kernel_run(job *j, const workbench *bench, run_request *request)
{
    context c = context_of(j, bench);
    size_t count;
    check *checks = choose_checks(&c, request, &count);
    json_object_set_new(request->report, "checks", json_array());
    for (size_t i = 0; checks && i < count; i++) {
        const char *folder = request->output && count > 1
                                 ? job_format(j, "%s/%s", request->output, checks[i].name)
                                 : request->output;
        if (!run_check(&c, bench, &checks[i], folder, request))
            return false;
    }
    return checks;
}

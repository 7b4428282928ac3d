/* Runs one command, and turns its outcome into a report and an exit status. */
#include "gen/support/exhaustion.h"
#include "gen/support/files.h"
#include "tools/cli/cli.h"
#include "tools/formats/formats.h"
#include "tools/subject/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    job job;
    FILE *output; /* the real standard output */
    invocation call;
    rank_group ranks;
    state_lock lock;
} program;

static void print_warning(const diagnostic *warning)
{
    diagnostic_print(warning, stderr);
}

/* Other ranks may be waiting for this one. They end as after any failure, and rank 0 speaks. */
static void report_exhaustion(void *data)
{
    program *p = data;
    files_abandon();
    state_lock_release(&p->lock);
    p->job.error = (diagnostic){FAULT_RUN, NOWHERE, "out of memory", OUT_OF_MEMORY_REMEDY};
    p->ranks.another_failed = false;
    ranks_conclude(&p->job, &p->ranks);
    if (ranks_tells_error(&p->ranks)) {
        fputs("kgen: error: out of memory\nnote: " OUT_OF_MEMORY_REMEDY "\n", stderr);
        if (p->call.report)
            fputs("{\"error\": {\"message\": \"out of memory\", \"status\": 1}}\n", p->output);
        fflush(p->output);
    }
    ranks_finish(&p->ranks);
    _exit((int)p->job.error.kind);
}

/* Jansson would leave out what it has no memory for. */
static void *allocate_json(size_t size)
{
    void *block = malloc(size);
    if (!block)
        end_without_memory();
    return block;
}

/* Whatever a driver or a child program prints goes to standard error from here on. */
static bool reserve_output(program *p)
{
    int copy = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    FILE *stream = copy < 0 ? NULL : fdopen(copy, "w");
    if (!stream)
        return fail_run(&p->job, "cannot write to standard output: %s", strerror(errno));
    p->output = stream;
    dup2(STDERR_FILENO, STDOUT_FILENO);
    return true;
}

static json_t *describe_error(job *j)
{
    const diagnostic *e = &j->error;
    json_t *error =
        json_pack("{ss si ss* ss*}", "message", text_as_utf8(j, e->cause), "status", (int)e->kind,
                  "remedy", text_as_utf8(j, e->remedy), "file", text_as_utf8(j, e->where.file));
    if (e->where.line > 0)
        json_object_update_new(
            error, json_pack("{si si}", "line", e->where.line, "column", e->where.column));
    return error;
}

static bool perform(program *p, int count, char **arguments)
{
    job *j = &p->job;
    invocation *call = &p->call;
    bool parsed = invocation_parse(j, count, arguments, call);
    call->ranks = &p->ranks;
    call->lock = &p->lock;
    if (call->command && call->command->run == command_run && !ranks_start(j, call->ranks))
        parsed = false;
    if (p->ranks.rank > 0)
        j->warn = NULL;
    if (call->values[OPTION_JSON].count > 0) {
        if (!reserve_output(p))
            return false;
        call->report = json_object();
    }
    if (!parsed)
        return false;
    if (call->values[OPTION_HELP].count > 0)
        return p->ranks.rank > 0 || show_help(j, call);
    if (call->values[OPTION_VERSION].count > 0)
        return p->ranks.rank > 0 || show_version(call);
    return call->command && call->command->run(j, call);
}

static void finish_output(program *p, bool ok)
{
    if (p->call.report && !ok)
        json_object_set_new(p->call.report, "error", describe_error(&p->job));
    if (p->call.report)
        json_document_write(p->output, p->call.report);
    p->call.report = NULL;
    bool failed_before = ferror(p->output);
    if (fflush(p->output) != 0)
        fail_run(&p->job, "cannot write to standard output: %s", strerror(errno));
    else if (failed_before)
        fail_run(&p->job, "cannot write to standard output");
}

int main(int count, char **arguments)
{
    program p = {.job = {.warn = print_warning}, .output = stdout, .ranks = ONE_RANK};
    job *j = &p.job;
    jobs_on_exhaustion(report_exhaustion, &p);
    json_set_alloc_funcs(allocate_json, free);
    guard_staged_files();
    if (setenv("KGEN_SIMULATORS", path_beside_program(j, "../lib/kgen/simulators"), false) != 0)
        end_without_memory();

    bool ok = perform(&p, count, arguments);
    if (!ok) /* stands only if the command recorded no cause, and keeps the status from being 0 */
        fail_run(j, "the command failed");
    files_discard(j);
    ranks_conclude(j, &p.ranks);
    if (p.ranks.rank == 0)
        finish_output(&p, j->error.kind == FAULT_NONE);
    json_decref(p.call.report);

    fault_kind status = j->error.kind;
    if (status != FAULT_NONE && ranks_tells_error(&p.ranks))
        diagnostic_print(&j->error, stderr);
    ranks_finish(&p.ranks);
    job_finish(j);
    return (int)status;
}

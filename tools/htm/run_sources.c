/* From the inputs on the command line to sources, each with its output. */
#include "gen/support/files.h"
#include "tools/htm/run.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

static bool is_folder(const char *path, struct stat *status)
{
    return path && stat(path, status) == 0 && S_ISDIR(status->st_mode);
}

static bool is_table(const char *name)
{
    const char *extension = strrchr(name, '.');
    return extension && (strcasecmp(extension, ".csv") == 0 || strcasecmp(extension, ".tsv") == 0);
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* NULL at the end, and after a failure, which must not pass for the end. */
static FTSENT *next_entry(job *j, FTS *tree, const char *folder)
{
    if (tree)
        errno = 0;
    FTSENT *entry = tree ? fts_read(tree) : NULL;
    if (!entry && errno)
        fail_file(j, folder, "list the folder", errno, "check the path and its permissions");
    return entry;
}

/* Leaves out what is hidden, and the results of an earlier run. */
static bool walk(job *j, run_plan *plan, const char *folder, const char *output)
{
    struct stat results;
    bool has_results = is_folder(output, &results);
    size_t before = plan->source_count;
    FTS *tree =
        fts_open((char *[]){job_format(j, "%s", folder), NULL}, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    for (FTSENT *e; j->error.kind == FAULT_NONE && (e = next_entry(j, tree, folder));) {
        bool is_results = has_results && e->fts_info == FTS_D &&
                          e->fts_statp->st_ino == results.st_ino &&
                          e->fts_statp->st_dev == results.st_dev;
        if (e->fts_level > 0 && (e->fts_name[0] == '.' || is_results)) {
            fts_set(tree, e, FTS_SKIP);
        } else if (e->fts_info == FTS_DNR || e->fts_info == FTS_ERR || e->fts_info == FTS_NS) {
            fail_input(j, (location){.file = job_format(j, "%s", e->fts_path)},
                       "cannot read this: %s", strerror(e->fts_errno));
        } else if ((e->fts_info == FTS_F || e->fts_info == FTS_SLNONE) && is_table(e->fts_name)) {
            const char *path = job_format(j, "%s", e->fts_path), *name = path + strlen(folder);
            JOB_APPEND(j, plan->sources, plan->source_count,
                       (source){.path = path, .name = name + strspn(name, "/")});
        }
    }
    if (tree)
        fts_close(tree);
    if (j->error.kind != FAULT_NONE)
        return advise(j, "check its permissions");
    if (plan->source_count > before)
        return true;
    fail_input(j, (location){.file = folder}, "the folder holds no .csv or .tsv file");
    return advise(j, "name the files themselves if they end otherwise");
}

static int by_stream(const void *a, const void *b)
{
    return strcmp(((const source *)a)->name, ((const source *)b)->name);
}

static bool check_names(job *j, const run_plan *plan)
{
    source *sorted = job_copy(j, plan->sources, plan->source_count * sizeof *sorted);
    qsort(sorted, plan->source_count, sizeof *sorted, by_stream);
    for (size_t i = 1; i < plan->source_count; i++)
        if (by_stream(&sorted[i - 1], &sorted[i]) == 0) {
            fail_input(j, (location){.file = sorted[i].path},
                       "this and %s would be one stream and one output, %s", sorted[i - 1].path,
                       sorted[i].name);
            return advise(j, "name the folder that holds both");
        }
    return true;
}

/* So that no output can replace one of them before it is read. A pipe is opened only once. */
static bool remember_inputs(job *j, run_plan *plan)
{
    for (const source *s = plan->sources; s < plan->sources + plan->source_count; s++) {
        struct stat status = {0};
        if (strcmp(s->path, "-") != 0 && stat(s->path, &status) == 0 && !S_ISREG(status.st_mode))
            continue;
        plan->bytes += (uint64_t)status.st_size;
        FILE *file = file_open(j, s->path);
        if (!file)
            return false;
        if (file != stdin)
            fclose(file);
    }
    return true;
}

static bool list_inputs(job *j, const run_request *request, run_plan *plan)
{
    for (size_t i = 0; i < request->input_count; i++) {
        const char *path = request->inputs[i];
        if (strcmp(path, "-") == 0 && plan->mirrored) {
            fail_input(j, NOWHERE, "standard input must be the only input, and go to a file");
            return advise(j, "tell its streams apart with --stream-column");
        }
        if (!is_folder(path, &(struct stat){0}))
            JOB_APPEND(j, plan->sources, plan->source_count,
                       (source){.path = path, .name = basename(path)});
        else if (!walk(j, plan, path, request->output))
            return false;
    }
    return true;
}

/* The state is saved apart from the other outputs, so staging cannot see that they collide. */
static bool spares_state(job *j, const char *output, const char *state)
{
    if (!output || !state || !files_same_place(output, state))
        return true;
    fail_input(j, (location){.file = state}, "two outputs would be written to this one file");
    return advise(j, "choose another place for the state");
}

bool sources_find(job *j, const run_request *request, run_plan *plan)
{
    if (request->input_count == 0) {
        fail_input(j, NOWHERE, "there is no input to score");
        return advise(j, "name a CSV file of timestamp,value, a folder of them, or - for standard "
                         "input");
    }
    const char *output = request->output;
    struct stat status;
    plan->mirrored = request->input_count > 1 || is_folder(request->inputs[0], &status) ||
                     is_folder(output, &status) || (output && output[strlen(output) - 1] == '/');
    if (!list_inputs(j, request, plan) || !check_names(j, plan) || !remember_inputs(j, plan))
        return false;
    if (output && table_format_of(output) == TABLE_NPY && !plan->mirrored) {
        fail_input(j, (location){.file = output}, "scores are written as text");
        return advise(j, "end the name with .csv or .tsv");
    }
    bool alone = request->input_count == 1 && !is_folder(request->inputs[0], &status);
    for (source *s = plan->sources; s < plan->sources + plan->source_count; s++) {
        s->output = output && plan->mirrored ? job_format(j, "%s/%s", output, s->name) : output;
        s->separator = table_separator(s->output ? table_format_of(s->output) : TABLE_CSV);
        s->name = alone ? "" : s->name;
        if (!spares_state(j, s->output, request->state))
            return false;
    }
    return spares_state(j, plan->plot, request->state);
}

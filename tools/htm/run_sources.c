/* From the inputs on the command line to sources, each with its output. */
#include "gen/support/files.h"
#include "tools/htm/run.h"

#include <dirent.h>
#include <errno.h>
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

static int is_shown(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

/* The folders not to enter: those above, to which a link may lead back, and that of the results. */
typedef struct barred {
    struct stat status;
    const struct barred *next;
} barred;

static bool is_barred(const barred *b, const struct stat *status)
{
    while (b && (b->status.st_ino != status->st_ino || b->status.st_dev != status->st_dev))
        b = b->next;
    return b;
}

static bool fail_unreadable(job *j, const char *path)
{
    return fail_file(j, path, "read this", errno, "check its permissions");
}

/* Not by fts_open(), which in glibc 2.36 crashes without memory. `root` is the length of the path
 * that was named. */
static bool add_tables(job *j, run_plan *plan, const char *folder, size_t root, const barred *above)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, is_shown, by_name);
    if (count < 0)
        return fail_unreadable(j, folder);
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    bool ok = true;
    for (int i = 0; ok && i < count; i++) {
        const char *path = job_format(j, "%s%s%s", folder, slash, entries[i]->d_name);
        barred here = {.next = above};
        if (stat(path, &here.status) != 0 && lstat(path, &here.status) != 0)
            ok = fail_unreadable(j, path);
        else if (S_ISDIR(here.status.st_mode))
            ok = is_barred(above, &here.status) || add_tables(j, plan, path, root, &here);
        else if ((S_ISREG(here.status.st_mode) || S_ISLNK(here.status.st_mode)) &&
                 is_table(entries[i]->d_name))
            JOB_APPEND(j, plan->sources, plan->source_count,
                       (source){.path = path, .name = path + root + strspn(path + root, "/")});
    }
    while (count-- > 0)
        free(entries[count]);
    free((void *)entries);
    return ok;
}

/* Leaves out what is hidden, and the results of an earlier run. */
static bool walk(job *j, run_plan *plan, const char *folder, const char *output)
{
    barred results = {0}, top = {0};
    top.next = is_folder(output, &results.status) ? &results : NULL;
    size_t before = plan->source_count;
    if (stat(folder, &top.status) != 0)
        return fail_unreadable(j, folder);
    if (!add_tables(j, plan, folder, strlen(folder), &top))
        return false;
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

#include "gen/support/files.h"
#include "tools/cli/cli.h"

#include <ctype.h>
#include <string.h>

/* Make would read these as syntax, and has no escape for them that Ninja shares. */
static bool can_escape(const char *path)
{
    for (; *path; path++)
        if (iscntrl((unsigned char)*path) || *path == ';' || *path == '|' ||
            (*path == '\\' && (!path[1] || strchr("#:", path[1]))))
            return false;
    return true;
}

static bool write_path(job *j, FILE *stream, const char *path)
{
    if (!can_escape(path)) {
        fail_input(j, (location){.file = path}, "a depfile cannot name this path");
        return advise(j, "use a path without ; | \\ or control characters");
    }
    if (strchr("=!+?", *path)) /* or Make would assign to the path before it */
        fputs("./", stream);
    for (const char *at = path; *at; at++) {
        bool backslash_before_space = *at == '\\' && at[strspn(at, "\\")] == ' ';
        if (strchr(" #:", *at) || backslash_before_space)
            fputc('\\', stream);
        else if (*at == '$')
            fputc('$', stream);
        fputc(*at, stream);
    }
    return true;
}

static bool write_paths(job *j, FILE *stream, word_list paths, const char *before_first)
{
    for (size_t i = 0; i < paths.count; i++) {
        fputs(i == 0 ? before_first : " \\\n  ", stream);
        if (!write_path(j, stream, paths.items[i]))
            return false;
    }
    return true;
}

/* Ninja and CMake take these as they are, so they cannot be escaped. */
static void warn_of_make(job *j, word_list paths, const char *syntax)
{
    for (size_t i = 0; i < paths.count; i++)
        if (strpbrk(paths.items[i], syntax) || paths.items[i][0] == '~') {
            warn_input(j, (location){.file = paths.items[i]},
                       "Make would take a leading ~, or one of %s, in this path of the depfile for "
                       "its own syntax",
                       syntax);
            return;
        }
}

/* Make takes a first word with = for an assignment, and runs what follows != as a command. So kgen
 * itself, which the outputs do depend on, goes before such an input. */
static bool check_first_words(job *j, word_list outputs, word_list *inputs)
{
    if (inputs->count > 0 && strchr(inputs->items[0], '=')) {
        word_list all = {0};
        JOB_APPEND(j, all.items, all.count, path_beside_program(j, "kgen"));
        for (size_t i = 0; i < inputs->count; i++)
            JOB_APPEND(j, all.items, all.count, inputs->items[i]);
        *inputs = all;
    }
    if (!strstr(outputs.items[0], "!="))
        return true;
    fail_input(j, (location){.file = outputs.items[0]}, "a depfile cannot name this path");
    return advise(j, "use a path without !=");
}

bool depfile_stage(job *j, const char *path, word_list outputs, word_list inputs)
{
    warn_of_make(j, outputs, "=%*?[");
    warn_of_make(j, inputs, "*?[");
    FILE *stream = check_first_words(j, outputs, &inputs) ? file_stage(j, path) : NULL;
    if (!stream || !write_paths(j, stream, outputs, ""))
        return false;
    fputc(':', stream);
    bool ok = write_paths(j, stream, inputs, " \\\n  ");
    fputc('\n', stream);
    return ok;
}

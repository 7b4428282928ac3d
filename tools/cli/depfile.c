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

bool depfile_stage(job *j, const char *path, word_list outputs, word_list inputs)
{
    FILE *stream = file_stage(j, path);
    if (!stream || !write_paths(j, stream, outputs, ""))
        return false;
    fputc(':', stream);
    bool ok = write_paths(j, stream, inputs, " \\\n  ");
    fputc('\n', stream);
    return ok;
}

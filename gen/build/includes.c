#include "gen/build/includes.h"

#include "gen/build/c_files.h"
#include "gen/build/templates.h"

#include <string.h>

static const template_file *find_template(const char *path)
{
    for (const template_file *file = template_files; file->path; file++)
        if (strcmp(file->path, path) == 0)
            return file;
    return NULL;
}

/* Steps over blanks and then `word`. NULL stays NULL, and is the result if the word is absent. */
static const char *after(const char *at, const char *word)
{
    if (!at)
        return NULL;
    at += strspn(at, " \t");
    return strncmp(at, word, strlen(word)) == 0 ? at + strlen(word) : NULL;
}

static const char *included_path(job *j, const char *line)
{
    const char *path = after(after(after(line, "#"), "include"), "\"");
    return path ? job_copy(j, path, strcspn(path, "\"\n")) : NULL;
}

static void mark_line(const includer *in, const char *origin, int line)
{
    if (!in->for_clang)
        return;
    fprintf(in->out, "#line %d ", line);
    print_c_string(in->out, origin, strlen(origin));
    fputc('\n', in->out);
}

bool include_template(includer *in, const char *path)
{
    const template_file *file = find_template(path);
    if (!file)
        return fail_run(in->job, "there is no template %s", path);
    for (size_t i = 0; i < in->included_count; i++)
        if (in->included[i] == file->path)
            return true;
    JOB_APPEND(in->job, in->included, in->included_count, file->path);
    return include_text(in, file->path, file->text);
}

bool include_text(includer *in, const char *origin, const char *text)
{
    mark_line(in, origin, 1);
    for (int line = 1; *text; line++) {
        size_t length = strcspn(text, "\n");
        const char *path = included_path(in->job, text);
        if (!path || (in->for_clang && !find_template(path))) {
            fwrite(text, 1, length, in->out);
            fputc('\n', in->out);
        } else if (include_template(in, path)) {
            mark_line(in, origin, line + 1);
        } else {
            return advise(in->job, "%s:%d includes it; paths start below templates/", origin, line);
        }
        text += length + (text[length] == '\n');
    }
    return true;
}

#include "gen/kernel/source.h"

#include "gen/build/c_files.h"
#include "gen/support/files.h"

#include <ctype.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_BYTES = 16 << 20, MOST_DEPTH = 100, MOST_FILES = 2000, MOST_INCLUDES = 20000 };

typedef struct {
    job *job;
    const spec *spec;
    user_source *source;
    FILE *out;
    size_t bytes_read;
    int includes;   /* that have been met */
    int depth;      /* of includes */
    int conditions; /* that are open here, guards apart */
    bool strict;
} inliner;

/* Reading C's lines --------------------------------------------------------------------------- */

/* A line as the preprocessor sees it, which a backslash or a comment may carry over several. */
typedef struct {
    const char *start, *end; /* the end is just past its newline */
    const char *words;       /* without comments, splices and leading blanks */
} logical_line;

static const char *skip_splices(const char *at)
{
    while (at[0] == '\\' && at[1] == '\n')
        at += 2;
    return at;
}

static const char *skip_comment(const char *at)
{
    if (at[1] == '*') {
        const char *end = strstr(at + 2, "*/");
        return end ? end + 2 : strchr(at, '\0');
    }
    while (*at && *at != '\n')
        at = skip_splices(at + 1);
    return at;
}

/* `room` is as large as the rest of the text. */
static logical_line read_line(const char *at, char *room)
{
    logical_line line = {.start = at};
    char *next = room, quote = 0;
    for (at = skip_splices(at); *at && *at != '\n'; at = skip_splices(at)) {
        if (!quote && at[0] == '/' && (at[1] == '*' || at[1] == '/')) {
            at = skip_comment(at);
            *next++ = ' ';
            continue;
        }
        if (quote && at[0] == '\\')
            *next++ = *at++;
        else if (quote ? *at == quote : *at == '"' || *at == '\'')
            quote = (char)(quote ? 0 : *at);
        *next++ = *at++;
    }
    *next = '\0';
    line.end = at + (*at == '\n');
    line.words = room + strspn(room, " \t\f\v");
    return line;
}

static bool is_name_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* Steps over the word and the blanks after it. NULL stays NULL, and is the result for another word.
 */
static const char *after(const char *at, const char *word)
{
    size_t length = strlen(word);
    if (!at || strncmp(at, word, length) != 0 ||
        (is_name_character(*word) && is_name_character(at[length])))
        return NULL;
    return at + length + strspn(at + length, " \t");
}

static const char *directive(logical_line line, const char *name)
{
    return after(after(line.words, "#"), name);
}

/* 1 if it opens a condition, and -1 if it closes one. */
static int nesting(logical_line line)
{
    if (directive(line, "if") || directive(line, "ifdef") || directive(line, "ifndef"))
        return 1;
    return directive(line, "endif") ? -1 : 0;
}

/* Whether all of the text stands in #ifndef NAME, #define NAME ... #endif. */
static bool has_guard(job *j, const char *text)
{
    char *room = job_format(j, "%s", text);
    const char *name = NULL;
    for (int count = 0, depth = 0; *text;) {
        logical_line line = read_line(text, room);
        text = line.end;
        if (!*line.words)
            continue;
        if (++count == 1 && directive(line, "ifndef"))
            name = strtok_r(job_format(j, "%s", directive(line, "ifndef")), " \t", &(char *){0});
        bool other_branch = depth == 1 && (directive(line, "else") || directive(line, "elif"));
        if (!name || (count == 2 && !after(directive(line, "define"), name)) ||
            (count > 1 && depth == 0) || other_branch)
            return false;
        depth += nesting(line);
    }
    return name;
}

/* Files --------------------------------------------------------------------------------------- */

static const char *read_text(job *j, const char *path)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    kgen_bytes bytes;
    if (!file_read(j, path, MOST_BYTES, &bytes))
        return NULL;
    const char *at = bytes.data;
    if (strlen(at) != bytes.size) {
        fail_input(j, (location){.file = path}, "the file holds a NUL byte");
        advise(j, "give OpenCL C, saved as UTF-8 and not as UTF-16");
        return NULL;
    }
    char *text = JOB_NEW(j, char, bytes.size + 3), *next = text;
    if (strncmp(at, byte_order_mark, strlen(byte_order_mark)) == 0)
        at += strlen(byte_order_mark);
    for (; *at; at++)
        if (*at != '\r' || at[1] != '\n')
            *next++ = (char)(*at == '\r' ? '\n' : *at);
    if (next == text || next[-1] != '\n')
        *next++ = '\n';
    if (next - text > 1 && next[-2] == '\\')
        *next = '\n'; /* which ends the last line, since that backslash takes the first */
    return text;
}

static user_file *file_named(const user_source *source, const char *name)
{
    for (size_t i = 0; i < source->file_count; i++)
        if (strcmp(source->files[i]->name, name) == 0)
            return source->files[i];
    return NULL;
}

static user_file *open_file(inliner *in, const char *path)
{
    job *j = in->job;
    user_source *source = in->source;
    char real[PATH_MAX];
    const char *real_path = job_format(j, "%s", realpath(path, real) ? real : path);
    for (size_t i = 0; i < source->file_count; i++)
        if (strcmp(source->files[i]->real_path, real_path) == 0)
            return source->files[i];
    const char *text = read_text(j, path), *name = basename(job_format(j, "%s", path));
    if (!text)
        return NULL;
    if (file_named(source, name))
        name = job_format(j, "%s (%zu)", name, source->file_count);
    user_file file = {name, path, real_path, text, .guarded = has_guard(j, text)};
    JOB_APPEND(j, source->files, source->file_count, job_copy(j, &file, sizeof file));
    return source->files[source->file_count - 1];
}

static const spec_node *origin_of(const spec *s, const char *name)
{
    return s->origins[spec_parameter(s, name) - s->parameters];
}

/* Beside the file that includes it, in each folder of `include`, then beside the source. */
static const char *find_include(const inliner *in, const user_file *from, const char *name)
{
    job *j = in->job;
    const spec_node *listed = origin_of(in->spec, "include");
    size_t count = !listed ? 0 : listed->kind == NODE_SCALAR ? 1 : listed->count;
    for (size_t i = 0; i < count + 2; i++) {
        const char *path;
        if (i == 0 || i > count) {
            path = path_beside(j, (i ? in->source->files[0] : from)->path, name);
        } else {
            const spec_node *folder = listed->count ? listed->items[i - 1] : listed;
            path = path_in(j, spec_path(j, in->spec, folder->text, folder->where), name);
        }
        struct stat status;
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
            return path;
    }
    return NULL;
}

/* Inlining ------------------------------------------------------------------------------------ */

static void mark_line(const inliner *in, const user_file *file, int number)
{
    fprintf(in->out, "#line %d ", number);
    print_c_string(in->out, file->name, strlen(file->name));
    fputc('\n', in->out);
}

static bool inline_file(inliner *in, user_file *file);

static bool fail_limit(job *j, location where)
{
    fail_input(j, where, "the includes pass a limit: %d deep, %d in all, %d files or %d bytes",
               MOST_DEPTH, MOST_INCLUDES, MOST_FILES, MOST_BYTES);
    return advise(j, "give each header a guard, or #pragma once");
}

static bool inline_include(inliner *in, const user_file *from, const char *operand, location where)
{
    job *j = in->job;
    if (++in->includes > MOST_INCLUDES)
        return fail_limit(j, where);
    const char *end = *operand == '"' || *operand == '<' ? strpbrk(operand + 1, "\">") : NULL;
    if (!end) {
        fputs("#error \"#include needs a name in plain quotes or in <>, not a macro\"\n", in->out);
        return true;
    }
    const char *name = job_copy(j, operand + 1, (size_t)(end - operand - 1));
    const char *path = find_include(in, from, name);
    if (!path) {
        const char *message = job_format(j, "cannot find the included file %s", name);
        fputs("#error ", in->out);
        print_c_string(in->out, message, strlen(message));
        fputc('\n', in->out);
        return true;
    }
    user_file *file = open_file(in, path);
    if (!file || (file->guarded && (file->open || file->seen)))
        return file;
    if (in->depth >= MOST_DEPTH || in->source->file_count > MOST_FILES ||
        in->bytes_read > MOST_BYTES)
        return fail_limit(j, where);
    return inline_file(in, file);
}

static bool loosens_arithmetic(const char *pragma)
{
    const char *setting = after(after(pragma, "OPENCL"), "FP_CONTRACT");
    setting = setting ? setting : after(after(pragma, "STDC"), "FP_CONTRACT");
    return setting ? !after(setting, "OFF")
                   : after(after(pragma, "clang"), "fp") || after(pragma, "float_control");
}

/* Copies a line, but blanks a pragma that would loosen arithmetic: #pragma, or _Pragma("..."). */
static void copy_line(const inliner *in, logical_line line, location where)
{
    size_t size = (size_t)(line.end - line.start);
    const char *pragma = directive(line, "pragma"), *keyword = strstr(line.words, "_Pragma");
    const char *quoted = after(after(after(keyword, "_Pragma"), "("), "\"");
    if (!in->strict || !loosens_arithmetic(pragma ? pragma : quoted)) {
        fwrite(line.start, 1, size, in->out);
        return;
    }
    warn_input(in->job, where, "this pragma is dropped: strict maths fuses only a written fma()");
    const char *rest = pragma ? NULL : strchr(quoted, '"');
    if (rest && strchr(rest, ')'))
        fprintf(in->out, "%.*s%s", (int)(keyword - line.words), line.words, strchr(rest, ')') + 1);
    for (const char *at = line.start; at < line.end; at++)
        if (*at == '\n')
            fputc('\n', in->out);
}

static bool inline_lines(inliner *in, user_file *file, bool *once)
{
    char *room = job_format(in->job, "%s", file->text);
    const char *at = file->text;
    for (int number = 1, includes = 0; *at;) {
        logical_line line = read_line(at, room);
        location where = {file->path, number, 1, line.start};
        for (; at < line.end; at++)
            number += *at == '\n';
        const char *operand = directive(line, "include");
        bool marks = operand || after(directive(line, "pragma"), "once");
        if (operand && !inline_include(in, file, operand, where))
            return false;
        if (!marks) {
            copy_line(in, line, where);
        } else if (!operand && !*once) {
            size_t index = 0;
            while (in->source->files[index] != file)
                index++;
            fprintf(in->out, "#ifndef KGEN_ONCE_%zu\n#define KGEN_ONCE_%zu\n", index, index);
            *once = file->guarded = true;
        }
        in->conditions += nesting(line);
        /* A #line in a branch that is skipped has no effect, so each later branch has its own. */
        includes += marks;
        if (marks ||
            (includes && (nesting(line) < 0 || directive(line, "else") || directive(line, "elif"))))
            mark_line(in, file, number);
    }
    return true;
}

static bool inline_file(inliner *in, user_file *file)
{
    bool once = false;
    int conditions = in->conditions;
    file->seen |= conditions == 0;
    file->open = true;
    in->conditions -= has_guard(in->job, file->text);
    in->bytes_read += strlen(file->text);
    in->depth++;
    mark_line(in, file, 1);
    bool ok = inline_lines(in, file, &once);
    if (once)
        fputs("#endif\n", in->out);
    in->depth--;
    in->conditions = conditions;
    file->open = false;
    return ok;
}

bool user_source_read(job *j, const spec *s, user_source *source)
{
    *source = (user_source){0};
    text_stream text;
    inliner in = {j, s, source, text_open(j, &text),
                  .strict = strcmp(spec_parameter(s, "math")->texts[0], "strict") == 0};
    const spec_node *path = origin_of(s, "source");
    user_file *file = open_file(&in, spec_path(j, s, path->text, path->where));
    bool ok = file && inline_file(&in, file);
    source->text = text_close(j, &text);
    return ok;
}

bool user_source_locate(const user_source *source, location *where)
{
    const user_file *file = file_named(source, where->file);
    if (!file)
        return false;
    const char *line = file->text;
    for (int number = 1; number < where->line && *line; number++)
        line = strchr(line, '\n') + 1;
    for (int i = 0, bytes = where->column - 1; i < bytes && line[i]; i++)
        where->column -= (line[i] & 0xc0) == 0x80;
    where->file = file->path;
    where->line_text = *line ? line : NULL;
    return true;
}

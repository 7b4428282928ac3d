#include "tools/rpn/run_program_file.h"

#include "gen/spec/words.h"
#include "tools/formats/input.h"

#include <ctype.h>
#include <string.h>

enum { MOST_NAMES = 64, PROGRAMS_FOR_NAMES = 1000 };

static const char BLANKS[] = " \t";

struct program_line {
    int number, indent;
};

/* A name in backticks may hold a #. */
static char *find_comment(char *line)
{
    for (bool quoted = false; *line && (quoted || *line != '#'); line++)
        quoted ^= *line == '`';
    return line;
}

static void add_line(job *j, program_file *file, char *line, int number)
{
    char *text = line + strspn(line, BLANKS), *end = find_comment(text);
    while (end > text && strchr(BLANKS, end[-1]))
        end--;
    *end = '\0';
    if (!*text || input_is_fence(text))
        return;
    size_t same_count = file->count;
    JOB_APPEND(j, file->lines, same_count, (struct program_line){number, (int)(text - line)});
    JOB_APPEND(j, file->texts, file->count, text);
}

bool program_file_read(job *j, const char *path, program_file *file)
{
    *file = (program_file){.name = input_name(path)};
    char *line = input_read_all(j, path, PROGRAM_FILE_MOST_BYTES);
    if (!line)
        return false;
    for (int number = 1; *line; number++) {
        char *end = line + strcspn(line, "\r\n");
        char *next = end + (*end == '\r' && end[1] == '\n' ? 2 : *end != '\0');
        *end = '\0';
        add_line(j, file, line, number);
        line = next;
    }
    if (file->count > 0)
        return true;
    fail_input(j, (location){.file = file->name}, "the file holds no program");
    return advise(j, "write a formula on each line, such as 2 * x + 1, or rpn: x 2 mul 1 add");
}

location program_file_locate(const program_file *file, size_t program, size_t offset)
{
    const struct program_line *line = &file->lines[program];
    const char *text = file->texts[program];
    int column = line->indent + 1;
    for (size_t i = 0; i < offset && text[i]; i++)
        column += (text[i] & 0xc0) != 0x80;
    return (location){file->name, line->number, column, text - line->indent};
}

static size_t word_length(const char *at)
{
    size_t length = 0;
    while (isalnum((unsigned char)at[length]) || (at[length] && strchr("_.", at[length])) ||
           at[length] & 0x80)
        length++;
    return length;
}

const char **program_file_names(job *j, const program_file *file, const char *also)
{
    const char **names = JOB_NEW(j, const char *, MOST_NAMES + 1);
    size_t count = also ? 1 : 0, unused;
    names[0] = also;
    for (size_t i = 0; i < file->count && i < PROGRAMS_FOR_NAMES; i++)
        for (const char *at = file->texts[i]; *at && count < MOST_NAMES;) {
            bool quoted = *at == '`';
            at += quoted;
            size_t length = quoted ? strcspn(at, "`") : word_length(at);
            char name[128];
            snprintf(name, sizeof name, "%.*s", (int)length, at);
            bool is_name =
                length > 0 && (quoted || (!isdigit((unsigned char)*at) && at[length] != '('));
            if (is_name && !word_find(name, names, &unused))
                names[count++] = job_format(j, "%s", name);
            at += length + (at[length] && (quoted || length == 0));
        }
    return names;
}

#include "gen/spec/source.h"

#include <ctype.h>
#include <string.h>

static const char UTF8_MARK[] = "\xef\xbb\xbf";

static bool begins_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The bytes of the line break at this place, or 0. These are YAML 1.1's breaks. */
static size_t break_length(const char *at)
{
    static const char *const breaks[] = {"\r\n", "\n", "\r", "\xc2\x85", "\u2028", "\u2029"};
    for (size_t i = 0; i < COUNT_OF(breaks); i++)
        if (*at == *breaks[i] && begins_with(at, breaks[i]))
            return strlen(breaks[i]);
    return 0;
}

/* libyaml refuses a leading tab even on a line that says nothing. */
static void clear_idle_tabs(char *line)
{
    size_t blanks = strspn(line, " \t");
    if (line[blanks] == '\0' || line[blanks] == '#' || break_length(line + blanks))
        memset(line, ' ', blanks);
}

source source_create(job *j, const char *file, kgen_bytes text, size_t start)
{
    char *copy = job_copy(j, text.data, text.size);
    source s = {.file = file, .text = copy, .size = text.size, .start = start};
    if (begins_with(copy, "\xff\xfe") || begins_with(copy, "\xfe\xff"))
        return s;
    char *at = copy + (begins_with(copy, UTF8_MARK) ? strlen(UTF8_MARK) : 0);
    while (at <= copy + s.size) {
        clear_idle_tabs(at);
        JOB_APPEND(j, s.lines, s.line_count, at);
        while (at < copy + s.size && !break_length(at))
            at++;
        at += at < copy + s.size ? break_length(at) : 1;
    }
    return s;
}

static size_t characters(const char *text, size_t bytes)
{
    size_t count = 0;
    for (size_t i = 0; i < bytes; i++)
        count += (text[i] & 0xc0) != 0x80;
    return count;
}

location source_locate(const source *s, size_t line, size_t column)
{
    if (s->line_count > 0 && line >= s->line_count) { /* libyaml ends an unfinished last line */
        line = s->line_count - 1;
        column = characters(s->lines[line], strlen(s->lines[line]));
    } else if (line == 0)
        column += characters(s->text, s->start);
    return (location){s->file, (int)line + 1, (int)column + 1,
                      line < s->line_count ? s->lines[line] : NULL};
}

location source_locate_byte(const source *s, size_t offset)
{
    const char *at = s->text + s->start + offset;
    size_t line = 0;
    while (line < s->line_count && s->lines[line] <= at)
        line++;
    if (line == 0)
        return (location){.file = s->file};
    const char *text = s->lines[line - 1];
    return (location){s->file, (int)line, (int)characters(text, (size_t)(at - text)) + 1, text};
}

/* Moves on by one character, and keeps `where` in step. */
static const char *advance(const char *at, location *where)
{
    size_t line_break = break_length(at);
    if (line_break) {
        *where = (location){where->file, where->line + 1, 1, at + line_break};
        return where->line_text;
    }
    where->column++;
    do
        at++;
    while ((*at & 0xc0) == 0x80);
    return at;
}

/* Quotes, folded lines and indentation only add to what is written, so the value's visible
 * characters appear there in order. */
location scalar_locate(const spec_node *scalar, size_t offset)
{
    location where = scalar->where;
    if (!where.line_text)
        return where;
    offset += scalar->part;
    const char *at = where.line_text;
    for (where.column = 1; *at && where.column < scalar->where.column;)
        at = advance(at, &where);
    for (size_t i = 0; i <= offset && scalar->text[i]; i++) {
        char wanted = scalar->text[i];
        if (isspace((unsigned char)wanted) || (wanted & 0xc0) == 0x80)
            continue;
        while (*at && *at != wanted)
            at = advance(at, &where);
        if (!*at)
            return scalar->where;
        if (i < offset)
            at = advance(at, &where);
    }
    return where;
}

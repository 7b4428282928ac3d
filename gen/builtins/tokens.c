#include "gen/builtins/tokens.h"

#include <string.h>

static const char word_characters[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

/* Of a backslash that joins two lines, with the line's end; else 0. */
static size_t splice_length(const char *at)
{
    if (*at != '\\')
        return 0;
    size_t blanks = strspn(at + 1, " \t\r");
    return at[1 + blanks] == '\n' ? blanks + 2 : 0;
}

static const char *end_of_line(const char *at)
{
    while (*at && *at != '\n')
        at += splice_length(at) ? splice_length(at) : 1;
    return at;
}

static size_t literal_length(const char *start)
{
    const char *at = start + 1;
    while (*at && *at != '\n' && *at != *start)
        at += *at == '\\' && at[1] ? 2 : 1;
    return (size_t)(at - start) + (*at == *start);
}

bool source_token_next(source_token *t)
{
    const char *at = t->text + t->length;
    for (;;) {
        if (strncmp(at, "/*", 2) == 0) {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : strchr(at, '\0');
        } else if (strncmp(at, "//", 2) == 0) {
            at = end_of_line(at);
        } else if (splice_length(at)) {
            at += splice_length(at);
        } else if (*at && (unsigned char)*at <= ' ') {
            t->in_directive = t->in_directive && *at != '\n';
            at++;
        } else {
            break;
        }
    }
    const size_t word_length = strspn(at, word_characters);
    t->text = at;
    t->length = word_length ? word_length : *at == '"' || *at == '\'' ? literal_length(at) : !!*at;
    t->in_directive = t->in_directive || *at == '#';
    return *at != '\0';
}

bool source_token_is(source_token t, const char *text)
{
    return t.length == strlen(text) && memcmp(t.text, text, t.length) == 0;
}

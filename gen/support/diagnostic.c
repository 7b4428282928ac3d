#include "gen/support/job.h"

enum { QUOTED_BEFORE = 80, QUOTED_AFTER = 60 }; /* characters around the caret */

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* Control characters in the user's text must not reach the terminal. */
static void put_printable(char byte, FILE *stream)
{
    bool control = (unsigned char)byte < ' ' || byte == 0x7f;
    fputc(control ? ' ' : byte, stream);
}

static void put_text(const char *text, FILE *stream)
{
    for (; *text; text++)
        if (*text == '\n')
            fputc('\n', stream);
        else
            put_printable(*text, stream);
}

static void quote_line(const location *where, FILE *stream)
{
    int first = where->column > QUOTED_BEFORE ? where->column - QUOTED_BEFORE : 1;
    int margin = fprintf(stream, "%5d", where->line);
    fputs(" | ", stream);
    int column = 0;
    for (const char *at = where->line_text; *at && *at != '\n' && *at != '\r'; at++) {
        column += !continues_character(*at);
        if (column > where->column + QUOTED_AFTER)
            break;
        if (column >= first)
            put_printable(*at, stream);
    }
    fputc('\n', stream);
    if (where->column > 0)
        fprintf(stream, "%*s | %*s^\n", margin, "", where->column - first, "");
}

void diagnostic_print(const diagnostic *d, FILE *stream)
{
    put_text(d->where.file ? d->where.file : "kgen", stream);
    if (d->where.line > 0)
        fprintf(stream, ":%d", d->where.line);
    if (d->where.line > 0 && d->where.column > 0)
        fprintf(stream, ":%d", d->where.column);
    fputs(d->kind == FAULT_NONE ? ": warning: " : ": error: ", stream);
    put_text(d->cause, stream);
    fputc('\n', stream);
    if (d->where.line_text)
        quote_line(&d->where, stream);
    if (d->remedy) {
        fputs("note: ", stream);
        put_text(d->remedy, stream);
        fputc('\n', stream);
    }
}

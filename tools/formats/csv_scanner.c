/* libcsv is given a line at a time, so that rows can be asked for one by one and lines counted. */
#include "tools/formats/csv_scanner.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <strings.h>

enum {
    PIECE_BYTES = 1 << 16,
    PAUSE_MILLISECONDS = 20,
    TEXT_BYTES = CSV_SAMPLE_BYTES + CSV_MOST_ROW_BYTES + PIECE_BYTES + sizeof "\n"
};

void csv_scanner_open(job *j, csv_scanner *s, input *in)
{
    *s = (csv_scanner){.in = in,
                       .sampling = true,
                       .text = JOB_NEW(j, char, TEXT_BYTES),
                       .row.cells = JOB_NEW(j, const char *, CSV_MOST_COLUMNS),
                       .ends = JOB_NEW(j, uint16_t, CSV_MOST_COLUMNS),
                       .storage = JOB_NEW(j, char, CSV_MOST_ROW_BYTES + 1)};
}

void csv_scanner_close(csv_scanner *s)
{
    csv_free(&s->parser);
}

static void start_parser(struct csv_parser *parser, char separator)
{
    csv_init(parser, CSV_STRICT | CSV_EMPTY_IS_NULL);
    csv_set_delim(parser, (unsigned char)separator);
    csv_set_blk_size(parser, PIECE_BYTES);
}

void csv_scanner_seek(csv_scanner *s, csv_place place, char separator)
{
    csv_free(&s->parser);
    start_parser(&s->parser, separator);
    s->separator = separator;
    s->next = place;
}

/* Where blanks separate, a lone # is how numpy.savetxt() opens its header. */
static bool is_cell(const csv_scanner *s, const char *bytes, size_t size)
{
    return s->separator != ' ' || (bytes && (size != 1 || *bytes != '#'));
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

/* The text lies in the row's storage, with a byte to spare at its end. */
static inline void set_cell(csv_row *row, size_t index, char *text, char *end)
{
    while (text < end && is_blank(*text))
        text++;
    while (text < end && is_blank(end[-1]))
        end--;
    *end = '\0';
    row->cells[index] = text;
    row->width = text < end ? index + 1 : row->width;
}

static void take_cell(void *bytes, size_t size, void *scanner)
{
    csv_scanner *s = scanner;
    if (!is_cell(s, bytes, size) || s->row.count++ >= CSV_MOST_COLUMNS)
        return;
    char *cell = memcpy(s->stored, bytes ? bytes : "", size);
    s->stored += size + 1;
    set_cell(&s->row, s->row.count - 1, cell, cell + size);
}

/* In a row of numbers, quotes stand only round whole cells, if anywhere. Splitting such a line
 * without a branch for each byte doubles the rate of the reader. Returns false for any other. */
static bool split_plain(csv_scanner *s, const char *line, size_t length)
{
    if (s->parser.quoted || s->separator == ' ' || length > CSV_MOST_COLUMNS)
        return false;
    length -= length > 1 && line[length - 2] == '\r' ? 2 : 1;
    char *copy = memcpy(s->storage, line, length), separator = s->separator;
    uint16_t *ends = s->ends;
    size_t last = 0, quotes = 0, enclosing = 0;
    for (size_t i = 0; i < length; i++) {
        ends[last] = (uint16_t)i;
        last += line[i] == separator;
        quotes += line[i] == '"';
    }
    ends[last] = (uint16_t)length;
    csv_row row = s->row;
    for (size_t i = 0, start = 0; i <= last; start = ends[i++] + 1) {
        bool quoted =
            quotes && ends[i] > start + 1 && line[start] == '"' && line[ends[i] - 1] == '"';
        enclosing += quoted ? 2 : 0;
        set_cell(&row, i, copy + start + quoted, copy + ends[i] - quoted);
    }
    if (enclosing != quotes)
        return false;
    s->row_ended = last > 0 || row.width > 0 || quotes > 0;
    row.count = s->row_ended ? last + 1 : 0;
    s->row = row;
    return true;
}

static void end_row(int terminator, void *scanner)
{
    (void)terminator;
    csv_scanner *s = scanner;
    s->row_ended = s->row.count > 0;
}

/* Strict, as text after a closing quote would else swallow the rows below. But a quote inside an
 * unquoted cell, as in 5" disk, is harmless. */
static bool parse(struct csv_parser *parser, const char *text, size_t size,
                  void (*cell)(void *, size_t, void *), void (*row)(int, void *), void *data)
{
    size_t done = csv_parse(parser, text, size, cell, row, data);
    while (done < size && csv_error(parser) == CSV_EPARSE && !parser->quoted) {
        unsigned char options = (unsigned char)csv_get_opts(parser);
        csv_set_opts(parser, options & ~CSV_STRICT);
        done += csv_parse(parser, text + done, 1, cell, row, data);
        csv_set_opts(parser, options);
        done += csv_parse(parser, text + done, size - done, cell, row, data);
    }
    return done == size;
}

/* Keeps the row that has begun. The last line gets the newline that it may lack. */
static bool read_more(job *j, csv_scanner *s)
{
    size_t done = s->sampling ? 0 : s->row.place.offset, count;
    s->size -= done;
    s->next.offset -= done;
    s->row.place.offset -= done;
    if (done > 0)
        memmove(s->text, s->text + done, s->size);
    if (!input_read_text(j, s->in, s->text + s->size, PIECE_BYTES, &count))
        return false;
    s->size += count;
    s->exhausted = count == 0;
    if (s->exhausted)
        s->text[s->size++] = '\n';
    s->text[s->size] = '\0';
    return true;
}

/* A sample needs two lines, or one with a separator, which is then taken for the header. */
static bool sample_has_ended(csv_scanner *s)
{
    if (s->sampling && !s->sample_is_all && s->in->waiter.wait) {
        const char *first = s->text + strspn(s->text, "\r\n"),
                   *end = first + strcspn(first, "\r\n");
        bool declares = strncasecmp(first, "sep=", 4) == 0;
        s->sample_is_all =
            (strpbrk(end + strspn(end, "\r\n"), "\n") ||
             (strchr(end, '\n') && !declares && first + strcspn(first, ",;\t|") < end)) &&
            input_is_idle(s->in, PAUSE_MILLISECONDS);
    }
    return s->sampling && s->sample_is_all;
}

/* The length of the next line with its end, which is LF, CR or both. */
static scan_result measure_line(job *j, csv_scanner *s, size_t *length)
{
    for (*length = 0;;) {
        const char *line = s->text + s->next.offset;
        const char *end = line + *length + strcspn(line + *length, "\r\n");
        bool whole = *end == '\n' || (*end == '\r' && end[1]);
        *length = (size_t)(end - line) + (whole ? 1 + (*end == '\r' && end[1] == '\n') : 0);
        if (s->next.offset + *length - s->row.place.offset > CSV_MOST_ROW_BYTES)
            return s->next.offset > s->row.place.offset ? SCAN_OPEN_QUOTE : SCAN_TOO_LONG;
        if (whole)
            return SCAN_ROW;
        if (s->exhausted)
            return s->next.offset > s->row.place.offset ? SCAN_OPEN_QUOTE : SCAN_END;
        if (sample_has_ended(s))
            return SCAN_END;
        if (!read_more(j, s))
            return SCAN_FAILED;
    }
}

scan_result csv_scanner_next(job *j, csv_scanner *s)
{
    s->row.count = s->row.width = 0;
    s->stored = s->storage;
    for (s->row_ended = false; !s->row_ended;) {
        if (!s->parser.quoted)
            s->row.place = s->next;
        if (s->sampling && s->row.place.offset >= CSV_SAMPLE_BYTES)
            return SCAN_END;
        size_t length;
        scan_result result = measure_line(j, s, &length);
        if (result != SCAN_ROW)
            return result;
        const char *line = s->text + s->next.offset;
        s->next = (csv_place){s->next.offset + length, s->next.line + 1};
        if (split_plain(s, line, length) || parse(&s->parser, line, length, take_cell, end_row, s))
            continue;
        if (csv_error(&s->parser) == CSV_EPARSE)
            return SCAN_STRAY_QUOTE;
        fail_run(j, "%s", csv_strerror(csv_error(&s->parser)));
        return SCAN_FAILED;
    }
    return s->row.count > CSV_MOST_COLUMNS ? SCAN_TOO_WIDE : SCAN_ROW;
}

/* Messages ----------------------------------------------------------------------------------- */

typedef struct {
    const csv_scanner *scanner;
    size_t cells;
} tally;

static void count_cell(void *bytes, size_t size, void *data)
{
    tally *t = data;
    t->cells += is_cell(t->scanner, bytes, size);
}

location csv_scanner_locate(job *j, const csv_scanner *s, size_t cell)
{
    const char *line = s->text + s->row.place.offset, *at = line;
    uint64_t number = s->row.place.line;
    struct csv_parser parser;
    start_parser(&parser, s->separator);
    for (tally t = {s, 0}; t.cells < cell && at < s->text + s->next.offset; at++) {
        parse(&parser, at, 1, count_cell, NULL, &t);
        if (*at != '\n' && (*at != '\r' || at[1] == '\n'))
            continue;
        if (!parser.quoted)
            break;
        line = at + 1;
        number++;
    }
    csv_free(&parser);
    int column = 1;
    for (const char *before = line; before < at + strspn(at, " "); before++)
        column += (*before & 0xc0) != 0x80;
    if (number > INT_MAX)
        return (location){.file = job_format(j, "%s:%" PRIu64 ":%d", s->in->name, number, column)};
    return (location){s->in->name, (int)number, column, job_copy(j, line, strcspn(line, "\r\n"))};
}

bool csv_scanner_fail(job *j, const csv_scanner *s, scan_result result)
{
    if (result == SCAN_FAILED)
        return false;
    location where = csv_scanner_locate(j, s, result == SCAN_TOO_WIDE ? 0 : s->row.count);
    if (result == SCAN_OPEN_QUOTE || result == SCAN_STRAY_QUOTE) {
        fail_input(j, where,
                   result == SCAN_OPEN_QUOTE ? "the quote that opens this cell is never closed"
                                             : "this cell goes on after its closing quote");
        return advise(j, "end the cell with a quote, and double each quote inside it");
    }
    if (result == SCAN_TOO_LONG)
        fail_input(j, where, "the row is longer than the limit of %d bytes", CSV_MOST_ROW_BYTES);
    else
        fail_input(j, where, "the row has more than the limit of %d cells", CSV_MOST_COLUMNS);
    return advise(j, "check that this is a table, with a line to each row");
}

#include "tools/formats/csv_reader.h"

#include "gen/spec/words.h"
#include "tools/formats/csv_number.h"
#include "tools/formats/decimal.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    uint64_t count;
    location first;
} occurrences;

struct csv_reader {
    csv_scanner scanner;
    const table_heading *heading;
    size_t header_cells; /* the empty ones at its end too */
    char mark;           /* 0 until a cell shows it */
    char likely_mark;
    uint64_t mark_line; /* of that cell; 0 if the user gave the mark */
    uint64_t rows;
    occurrences empty_cells, empty_rows, empty_lines, overflows;
    uint64_t empty_rows_inside; /* those that data follows */
};

location csv_reader_locate(job *j, const csv_reader *r, size_t column)
{
    return csv_scanner_locate(j, &r->scanner, column);
}

static void note(job *j, const csv_reader *r, occurrences *kind, size_t column)
{
    if (kind->count++ == 0)
        kind->first = csv_reader_locate(j, r, column);
}

/* Rows --------------------------------------------------------------------------------------- */

static void read_names(job *j, const csv_row *row, table_heading *heading)
{
    heading->count = row->width;
    heading->names = JOB_NEW(j, const char *, heading->count + 1);
    for (size_t i = 0; i < heading->count; i++)
        heading->names[i] = job_format(j, "%s", csv_header_name(row, i));
    heading->named = true;
}

static bool read_heading(job *j, csv_reader *r, const table_options *options,
                         table_heading *heading)
{
    csv_scanner *s = &r->scanner;
    csv_layout layout;
    if (!csv_layout_find(j, s, options->expected, &layout))
        return false;
    r->likely_mark = layout.likely_mark;
    csv_scanner_seek(s, layout.start, layout.separator);
    scan_result result = csv_scanner_next(j, s);
    if (result != SCAN_ROW)
        return csv_scanner_fail(j, s, result);
    *heading = (table_heading){.where = csv_reader_locate(j, r, 0)};
    if (layout.has_header) {
        read_names(j, &s->row, heading);
    } else {
        table_number_columns(j, heading, layout.width);
        csv_scanner_seek(s, layout.start, layout.separator);
    }
    r->header_cells = s->row.count;
    s->sampling = false;
    return true;
}

csv_reader *csv_reader_open(job *j, input *in, const table_options *options, table_heading *heading)
{
    csv_reader *r = JOB_NEW(j, csv_reader, 1);
    r->heading = heading;
    r->mark = options->decimal_mark;
    csv_scanner_open(j, &r->scanner, in);
    if (read_heading(j, r, options, heading))
        return r;
    csv_reader_close(r);
    return NULL;
}

void csv_reader_close(csv_reader *r)
{
    if (r)
        csv_scanner_close(&r->scanner);
}

static bool check_width(job *j, const csv_reader *r, const csv_row *row)
{
    size_t columns = r->heading->count;
    /* Blanks leave no trace of an empty cell, so the others may have moved. */
    bool too_few = r->scanner.separator == ' ' && row->count < columns;
    if (!too_few && (row->count <= r->header_cells || row->width <= columns))
        return true;
    fail_input(j, csv_reader_locate(j, r, columns), "the row has %zu cells, but line %d has %zu",
               row->width, r->heading->where.line, columns);
    return advise(j, too_few ? "write nan for a missing value"
                     : r->scanner.separator == ','
                         ? "a decimal comma, or a comma in text, needs quotes round its cell"
                         : "name every column, and put quotes round cells that hold the separator");
}

/* In a table of one column, "" is how an empty cell is told from an empty line. */
static bool is_empty(const csv_reader *r, const csv_row *row)
{
    return row->width == 0 && (row->count > 1 || r->header_cells > 1);
}

/* A spreadsheet saves an empty cell of a lone column as an empty line. */
static void note_empty_lines(csv_reader *r, uint64_t from_line, uint64_t to_line)
{
    if (r->header_cells > 1 || to_line == from_line)
        return;
    if (r->empty_lines.count == 0)
        r->empty_lines.first = (location){.file = r->heading->where.file,
                                          .line = from_line <= INT_MAX ? (int)from_line : 0,
                                          .column = 1};
    r->empty_lines.count += to_line - from_line;
}

bool csv_reader_next(job *j, csv_reader *r, const csv_row **row)
{
    csv_row *next = &r->scanner.row;
    scan_result result;
    uint64_t line = r->scanner.next.line;
    while ((result = csv_scanner_next(j, &r->scanner)) == SCAN_ROW &&
           (is_empty(r, next) || csv_is_fence(next))) {
        if (next->width == 0)
            note(j, r, &r->empty_rows, 0);
        line = r->scanner.next.line;
    }
    *row = NULL;
    if (result != SCAN_ROW)
        return result == SCAN_END || csv_scanner_fail(j, &r->scanner, result);
    if (!check_width(j, r, next))
        return false;
    while (next->count < r->heading->count)
        next->cells[next->count++] = "";
    note_empty_lines(r, line, next->place.line);
    r->empty_rows_inside = r->empty_rows.count;
    r->rows++;
    *row = next;
    return true;
}

/* Numbers ------------------------------------------------------------------------------------ */

static const char *mark_name(char mark)
{
    return mark == ',' ? "comma" : "point";
}

static bool fail_cell(job *j, const csv_reader *r, size_t column, const char *fault)
{
    return fail_input(j, csv_reader_locate(j, r, column), "%s in column %s %s",
                      word_quote(j, r->scanner.row.cells[column]),
                      word_quote(j, r->heading->names[column]), fault);
}

static bool fail_no_number(job *j, const csv_reader *r, size_t column)
{
    const char *text = r->scanner.row.cells[column];
    if (strlen(text) > DECIMAL_LONGEST_INPUT)
        fail_cell(j, r, column,
                  job_format(j, "is not a number, which has at most %d characters",
                             DECIMAL_LONGEST_INPUT));
    fail_cell(j, r, column, "is not a number");
    return advise(j, "write one such as -1.5 or 2e-3, or leave the cell empty for NaN%s",
                  r->rows == 1 ? "; if this row holds units or more names, remove it" : "");
}

/* One file has one decimal mark. The first cell that needs one settles it. */
static bool settle_mark(job *j, csv_reader *r, size_t column, const cell_readings *cell)
{
    bool either = cell->with_point && cell->with_comma, given = r->mark && !r->mark_line;
    char own = (char)(either ? cell->mark : cell->with_comma ? ',' : '.');
    if (either && (!own || given))
        return true;
    if (either && own != (r->mark ? r->mark : r->likely_mark)) {
        fail_cell(
            j, r, column,
            job_format(j, "is ambiguous: the %s may mark decimals or thousands", mark_name(own)));
        return advise(j, "say which mark is decimal, with --decimal point or --decimal comma");
    }
    if (!r->mark) {
        r->mark = own;
        r->mark_line = r->scanner.row.place.line;
    }
    if (own == r->mark)
        return true;
    const char *source =
        given ? "--decimal says" : job_format(j, "line %" PRIu64 " has", r->mark_line);
    fail_cell(j, r, column,
              job_format(j, "needs a decimal %s, but %s a decimal %s", mark_name(own), source,
                         mark_name(r->mark)));
    return advise(j, "use one decimal mark throughout, and name it with --decimal if thousands "
                     "are grouped");
}

static bool read_unusual(job *j, csv_reader *r, size_t column, float *value)
{
    const char *text = r->scanner.row.cells[column];
    if (!*text) {
        note(j, r, &r->empty_cells, column);
        *value = NAN;
        return true;
    }
    cell_readings cell = cell_read(text);
    if (!cell.with_point && !cell.with_comma)
        return fail_no_number(j, r, column);
    if (!settle_mark(j, r, column, &cell))
        return false;
    *value = r->mark == ',' ? cell.comma_value : cell.point_value;
    if (isinf(*value) && !strpbrk(text, "iI"))
        note(j, r, &r->overflows, column);
    return true;
}

bool csv_reader_number(job *j, csv_reader *r, size_t column, float *value)
{
    return (decimal_parse(r->scanner.row.cells[column], r->mark, value) && !isinf(*value)) ||
           read_unusual(j, r, column, value);
}

/* Once the cell is known to be a number, its grouping and its spelling of a sign can be dropped.
 * kgen never leaves the C locale. */
bool csv_reader_wide_number(job *j, csv_reader *r, size_t column, double *value)
{
    float narrow;
    if (!csv_reader_number(j, r, column, &narrow))
        return false;
    char plain[DECIMAL_LONGEST_INPUT + 2], *end = plain;
    for (const char *at = r->scanner.row.cells[column]; *at; at++)
        if (*at == r->mark)
            *end++ = '.';
        else if ((*at >= '0' && *at <= '9') || (end > plain && strchr("eE+-", *at)))
            *end++ = *at;
        else if (end > plain && strncmp(at, "\u2212", strlen("\u2212")) == 0)
            *end++ = '-';
    *end = '\0';
    *value = end > plain ? copysign(strtod(plain, NULL), narrow) : narrow;
    return true;
}

static void warn_of(job *j, occurrences kind, const char *noun, const char *outcome)
{
    if (kind.count > 0)
        warn_input(j, kind.first, "%" PRIu64 " %s%s %s%s", kind.count, noun,
                   kind.count > 1 ? "s" : "", outcome, kind.count > 1 ? "; this is the first" : "");
}

void csv_reader_warn(job *j, const csv_reader *r)
{
    warn_of(j, r->empty_cells, "empty cell", "read as NaN");
    warn_of(j, (occurrences){r->empty_rows_inside, r->empty_rows.first}, "row",
            "of empty cells skipped");
    warn_of(j, r->empty_lines, "empty line", "skipped (a missing value must be written as nan)");
    warn_of(j, r->overflows, "number", "too large for f32 read as infinite");
}

/* The sample is split with each separator in turn. The header is the row that has most of the
 * expected names or, if none has any, the first that is as wide as most rows are. */
#include "tools/formats/csv_layout.h"

#include "tools/formats/csv_number.h"

#include <string.h>
#include <strings.h>

enum { SAMPLE_ROWS = 200, MOST_COMPARISONS = 1 << 17 /* of names, in one row */ };

/* The first wins a tie: in 1,5;2,5 the commas are decimal. */
static const char SEPARATORS[] = "\t;,| ";

static const csv_place FILE_START = {0, 1};

typedef struct {
    csv_place place;
    size_t count, width;
    size_t numbers, texts, expected_names;
    size_t points, commas; /* cells that are numbers under that decimal mark alone */
} row_summary;

typedef struct {
    csv_layout layout;
    size_t expected_names;
    bool regular, several_columns, only_numbers;
} candidate;

const char *csv_header_name(const csv_row *header, size_t cell)
{
    const char *name = header->cells[cell];
    return cell == 0 && name[0] == '#' && name[1] ? name + 1 + strspn(name + 1, " ") : name;
}

bool csv_is_fence(const csv_row *row)
{
    return row->width == 1 && input_is_fence(row->cells[0]);
}

static bool is_expected(const char *name, const char *const *expected, size_t *comparisons)
{
    for (; expected && *expected && ++*comparisons <= MOST_COMPARISONS; expected++)
        if (strcasecmp(*expected, name) == 0)
            return true;
    return false;
}

static row_summary summarise(const csv_row *row, const char *const *expected)
{
    row_summary r = {.place = row->place, .count = row->count, .width = row->width};
    size_t comparisons = 0;
    for (size_t i = 0; i < row->width; i++) {
        cell_readings cell = cell_read(row->cells[i]);
        r.points += cell.with_point && !cell.with_comma;
        r.commas += cell.with_comma && !cell.with_point;
        if (cell.with_point || cell.with_comma) {
            r.numbers++;
        } else if (*row->cells[i]) {
            r.texts++;
            r.expected_names += is_expected(csv_header_name(row, i), expected, &comparisons);
        }
    }
    return r;
}

static bool better_header(const row_summary *a, const row_summary *b)
{
    if (a->expected_names != b->expected_names)
        return a->expected_names > b->expected_names;
    return a->numbers != b->numbers ? a->numbers < b->numbers : a->width > b->width;
}

static size_t commonest_width(const row_summary *rows, size_t count)
{
    size_t width = 0, most = 0;
    for (size_t i = 0; i < count; i++) {
        size_t alike = 0;
        for (size_t k = 0; k < count; k++)
            alike += rows[k].width == rows[i].width;
        if (alike >= most) {
            most = alike;
            width = rows[i].width;
        }
    }
    return width;
}

static size_t find_start(const row_summary *rows, size_t count)
{
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        if (better_header(&rows[i], &rows[best]))
            best = i;
    if (rows[best].expected_names > 0)
        return best;
    size_t width = commonest_width(rows, count), first = 0;
    while (rows[first].width < width && rows[first].texts > 0)
        first++;
    return first;
}

static candidate judge(const row_summary *rows, size_t count, char separator)
{
    size_t first = find_start(rows, count), fitting = 0, points = 0, commas = 0, texts = 0;
    const row_summary *start = &rows[first];
    for (size_t i = first + 1; i < count; i++)
        fitting += rows[i].width <= start->count && rows[i].count >= start->width;
    for (size_t i = first; i < count; i++) {
        points += rows[i].points;
        commas += rows[i].commas;
        texts += rows[i].texts;
    }
    /* Spreadsheets turn to semicolons where the comma is decimal. */
    bool comma = commas != points ? commas > points : separator == ';';
    size_t width = commonest_width(start, count - first);
    return (candidate){.layout = {separator, comma ? ',' : '.', start->place,
                                  start->expected_names > 0 || start->texts >= start->numbers,
                                  width > start->width ? width : start->width},
                       .expected_names = start->expected_names,
                       .regular = 2 * fitting >= count - first - 1,
                       .several_columns = start->count > 1,
                       .only_numbers = texts == 0};
}

static bool better_candidate(const candidate *a, const candidate *b)
{
    /* Titles and names hold spaces too. */
    if (a->layout.separator == ' ' && !a->regular)
        return false;
    if (a->expected_names != b->expected_names)
        return a->expected_names > b->expected_names;
    if (a->regular != b->regular)
        return a->regular;
    if (a->several_columns != b->several_columns)
        return a->several_columns;
    return a->only_numbers > b->only_numbers; /* in 1,5 2,5 the commas are decimal too */
}

/* A fault in the text only ends the sample, as it may be due to the separator. */
static scan_result sample(job *j, csv_scanner *s, const char *const *expected, row_summary *rows,
                          size_t *count)
{
    scan_result result = SCAN_ROW;
    for (*count = 0; *count < SAMPLE_ROWS && (result = csv_scanner_next(j, s)) == SCAN_ROW;)
        if (s->row.width > 0 && !csv_is_fence(&s->row))
            rows[(*count)++] = summarise(&s->row, expected);
    return result;
}

/* Excel takes a first line such as sep=; for the separator. */
static bool find_declared(job *j, csv_scanner *s, char *declared, csv_place *start)
{
    csv_scanner_seek(s, FILE_START, '\0');
    scan_result result = csv_scanner_next(j, s);
    const char *line = s->text + s->row.place.offset;
    line += *line == '"';
    *start = FILE_START;
    if (result == SCAN_ROW && strncasecmp(line, "sep=", 4) == 0 && strchr(SEPARATORS, line[4])) {
        *declared = line[4];
        *start = s->next;
    }
    return result != SCAN_FAILED;
}

bool csv_layout_find(job *j, csv_scanner *s, const char *const *expected, csv_layout *layout)
{
    char declared[2] = "";
    csv_place start;
    if (!find_declared(j, s, declared, &start))
        return false;
    const char *separators = *declared ? declared : SEPARATORS;
    candidate best = {0};
    for (const char *separator = separators; *separator; separator++) {
        row_summary rows[SAMPLE_ROWS];
        size_t count;
        csv_scanner_seek(s, start, *separator);
        scan_result result = sample(j, s, expected, rows, &count);
        if (result == SCAN_FAILED || (count == 0 && result == SCAN_TOO_WIDE))
            return csv_scanner_fail(j, s, result);
        if (count == 0 && result == SCAN_END) {
            fail_input(j, (location){.file = s->in->name}, "the file is empty");
            return advise(j, "a table has a row of names, and rows of numbers below it");
        }
        if (count == 0)
            continue;
        candidate c = judge(rows, count, *separator);
        if (!best.layout.separator || better_candidate(&c, &best))
            best = c;
    }
    /* With no row under any separator, reading the first one reports the fault. */
    *layout = best.layout.separator ? best.layout : (csv_layout){',', '.', start, true, 0};
    return true;
}

/* Reads a source: binds the spec's fields to its columns, and turns cells into values. */
#include "gen/spec/words.h"
#include "tools/formats/csv_number.h"
#include "tools/htm/run.h"

#include <math.h>
#include <string.h>

#define NO_COLUMN SIZE_MAX
#define TIME_NAME "timestamp"
#define VALUE_NAME "value"
#define BYTE_ORDER_MARK "\ufeff"

static const char *const time_names[] = {TIME_NAME, "time", "datetime", "date", "ts", NULL};
static const char *const missing_words[] = {"",    "na",  "n/a", "#n/a", "null", "none",
                                            "nat", "nan", "inf", "-",    NULL};

typedef struct {
    const char *name, *option; /* the option that names another column, or NULL */
    kgen_htm_field_kind kind;
    bool named_by_user, optional;
    size_t column;
    time_format format;
} binding;

typedef struct row_reader {
    job memory; /* a reader takes megabytes, and a folder may hold thousands of files */
    const char *path;
    const kgen_htm_detector *detector;
    input *in;
    table_options options;
    csv_reader *csv;
    table_heading heading;
    name_index names; /* the heading's */
    /* The fields, then perhaps a time that only the state needs, then perhaps the stream. */
    binding bindings[MOST_FIELDS + 2];
    size_t count, field_count;
    binding *time, *stream;
    size_t date_column; /* for times that are only a clock; or NO_COLUMN */
    char date_and_clock[128];
    const csv_row *row;
} row_reader;

/* Columns ------------------------------------------------------------------------------------ */

static binding *want(row_reader *r, const run_plan *plan, const char *name,
                     kgen_htm_field_kind kind)
{
    binding *b = &r->bindings[r->count++];
    *b = (binding){name, .kind = kind, .column = NO_COLUMN, .format = plan->format};
    const char *given = NULL;
    if (kind == KGEN_HTM_TIME && !r->time) {
        r->time = b;
        b->option = "--time-column";
        given = plan->time_column;
    } else if (kind == KGEN_HTM_NUMBER && strcmp(name, VALUE_NAME) == 0) {
        b->option = "--value-column";
        given = plan->value_column;
    }
    b->name = given ? given : name;
    b->named_by_user = given;
    return b;
}

static void list_wants(row_reader *r, const run_plan *plan)
{
    const kgen_htm_field *fields = kgen_htm_detector_fields(r->detector, &r->field_count);
    for (size_t i = 0; i < r->field_count; i++)
        want(r, plan, fields[i].name, fields[i].kind);
    if (!r->time && plan->keeps_state)
        want(r, plan, TIME_NAME, KGEN_HTM_TIME)->optional = !plan->skip_seen && !plan->time_column;
    if (plan->stream_column) {
        r->stream = want(r, plan, plan->stream_column, KGEN_HTM_CATEGORY);
        r->stream->option = "--stream-column";
        r->stream->named_by_user = true;
    }
    const char **names = JOB_NEW(&r->memory, const char *, r->count + COUNT_OF(time_names));
    for (size_t i = 0; i < r->count; i++)
        names[i] = r->bindings[i].name;
    memcpy(names + r->count, time_names, sizeof time_names);
    r->options = (table_options){names, plan->decimal_mark};
}

static bool bind_name(row_reader *r, binding *b, const char *name)
{
    size_t found[2], count = name_index_find(&r->names, name, found);
    b->column = count > 0 ? found[0] : NO_COLUMN;
    if (count <= 1)
        return true;
    fail_input(&r->memory, r->heading.where, "columns %zu and %zu are both named %s", found[0] + 1,
               found[1] + 1, word_quote(&r->memory, name));
    return advise(&r->memory, "rename one of them");
}

/* The only column that nothing is bound to, and that is not a time by its name; or NO_COLUMN. */
static size_t spare_column(const row_reader *r)
{
    size_t spare = NO_COLUMN, spares = 0;
    for (size_t column = 0; column < r->heading.count; column++) {
        bool bound = !*r->heading.names[column] ||
                     word_find(r->heading.names[column], time_names, &(size_t){0});
        for (size_t i = 0; i < r->count; i++)
            bound |= r->bindings[i].column == column;
        spare = bound ? spare : column;
        spares += !bound;
    }
    return spares == 1 ? spare : NO_COLUMN;
}

static bool fail_unbound(row_reader *r, const binding *b)
{
    job *j = &r->memory;
    fail_input(j, r->heading.where, "there is no column %s", word_quote(j, b->name));
    const char *nearest = word_nearest(b->name, r->heading.names);
    return advise(j, "%s%s",
                  b->option ? job_format(j, "name the right one with %s", b->option)
                            : "rename a column, or its key under `encoders`",
                  nearest ? job_format(j, "; the nearest is %s", word_quote(j, nearest)) : "");
}

/* The reader takes a row of times and numbers for names, as a time is text to it. */
static bool has_header(const row_reader *r)
{
    bool holds_time = false, holds_name = false;
    for (const char *const *name = r->heading.names; *name; name++) {
        holds_time |=
            timestamp_parse(*name, &(time_format){TIME_UNSETTLED}, &(double){0}) != TIME_UNKNOWN;
        holds_name |= word_find(*name, r->options.expected, &(size_t){0});
    }
    return r->heading.named && (holds_name || !holds_time);
}

static bool bind_columns(row_reader *r)
{
    if (!has_header(r)) {
        fail_input(&r->memory, r->heading.where,
                   "the first row is data, and not the columns' names");
        return advise(&r->memory, "put a line such as " TIME_NAME "," VALUE_NAME " above it");
    }
    r->names = name_index_create(&r->memory, r->heading.names);
    for (binding *b = r->bindings; b < r->bindings + r->count; b++) {
        bool ok = bind_name(r, b, b->name), may_guess = b == r->time && !b->named_by_user;
        for (size_t i = 0; ok && may_guess && b->column == NO_COLUMN && time_names[i]; i++)
            ok = bind_name(r, b, time_names[i]);
        if (!ok)
            return false;
    }
    size_t found[2];
    bool has_date = r->time && name_index_find(&r->names, "date", found) == 1;
    r->date_column = has_date && found[0] != r->time->column ? found[0] : NO_COLUMN;
    for (binding *b = r->bindings; b < r->bindings + r->count; b++) {
        if (b->column == NO_COLUMN && b->kind == KGEN_HTM_NUMBER && b->option && !b->named_by_user)
            b->column = spare_column(r);
        if (b->column == NO_COLUMN && !b->optional)
            return fail_unbound(r, b);
    }
    return true;
}

/* Echo --------------------------------------------------------------------------------------- */

static void echo_cell(const char *cell, char separator, FILE *out)
{
    bool is_signed = *cell == '-' || *cell == '+';
    cell_readings number = is_signed ? cell_read(cell) : (cell_readings){0};
    if (number.with_point || number.with_comma || (is_signed && !cell[1]))
        fprintf(out, strchr(cell, ',') ? "\"%s\"" : "%s", cell);
    else if (is_signed || cell[strcspn(cell, "=@,;\t\r\n\"")])
        csv_write_text(out, cell);
    else
        fputs_unlocked(cell, out);
    fputc_unlocked(separator, out);
}

size_t source_echo(const source *s, const input_row *row, FILE *out)
{
    size_t bytes = 0;
    for (size_t i = 0; i < s->reader->heading.count; i++) {
        echo_cell(row->cells->cells[i], s->separator, out);
        bytes += strlen(row->cells->cells[i]) + 1;
    }
    return bytes;
}

static const char *output_header(job *j, const source *s)
{
    text_stream text;
    FILE *out = text_open(j, &text);
    for (const char *const *name = s->reader->heading.names; *name; name++)
        echo_cell(*name, s->separator, out);
    fprintf(out, "anomaly_score%craw_score%cstatus\n", s->separator, s->separator);
    return text_close(j, &text);
}

bool source_open(job *j, source *s, const run_plan *plan, const kgen_htm_detector *detector,
                 input_waiter waiter)
{
    job memory = {.warn = j->warn};
    row_reader *r = s->reader = JOB_NEW(&memory, row_reader, 1);
    r->memory = memory;
    r->path = s->path;
    r->detector = detector;
    list_wants(r, plan);
    r->in = input_open_live(&r->memory, s->path, waiter);
    r->csv = r->in ? csv_reader_open(&r->memory, r->in, &r->options, &r->heading) : NULL;
    if (!r->csv || !bind_columns(r))
        return fail_like(j, &r->memory);
    s->header = output_header(j, s);
    return true;
}

void source_close(source *s)
{
    if (!s->reader)
        return;
    csv_reader_close(s->reader->csv);
    input_close(s->reader->in);
    job memory = s->reader->memory;
    job_finish(&memory);
    s->reader = NULL;
}

/* Cells -------------------------------------------------------------------------------------- */

/* A clock alone is joined to its date. The text lasts until the next call. */
static const char *cell_text(row_reader *r, const binding *b, const csv_row *row)
{
    const char *text = b->column < row->count ? row->cells[b->column] : "";
    if (b != r->time || r->date_column >= row->count || text[strspn(text, "0123456789")] != ':')
        return text;
    const char *date = row->cells[r->date_column];
    if (word_find(date, missing_words, &(size_t){0}))
        return date;
    int length = snprintf(r->date_and_clock, sizeof r->date_and_clock, "%s %s", date, text);
    return (size_t)length < sizeof r->date_and_clock ? r->date_and_clock : text;
}

static bool fail_cell(row_reader *r, const binding *b, const char *fault, const char *remedy)
{
    job *j = &r->memory;
    fail_input(j, csv_reader_locate(j, r->csv, b->column), "%s in column %s %s",
               word_quote(j, cell_text(r, b, r->row)), word_quote(j, r->heading.names[b->column]),
               fault);
    return advise(j, "%s", remedy);
}

/* A file, unlike a pipe, can be searched for a date that shows the order of day and month. */
static void settle_order(row_reader *r, binding *b)
{
    if (r->in->waiter.wait)
        return;
    job search = {0};
    input *in = input_open(&search, r->in->stream == stdin ? "/dev/stdin" : r->path);
    csv_reader *csv =
        in ? csv_reader_open(&search, in, &r->options, JOB_NEW(&search, table_heading, 1)) : NULL;
    const csv_row *row;
    while (csv && b->format == TIME_UNSETTLED && csv_reader_next(&search, csv, &row) && row &&
           b->column < row->count)
        timestamp_parse(cell_text(r, b, row), &b->format, &(double){0});
    csv_reader_close(csv);
    input_close(in);
    job_finish(&search);
}

static bool read_time(row_reader *r, binding *b, const char *text, double *value)
{
    static const struct {
        const char *fault, *remedy;
    } messages[] = {
        [TIME_UNKNOWN] = {"is not a time",
                          "write 2014-04-01 13:05:00, with a zone such as Z or +02:00 if need be, "
                          "or seconds since 1970"},
        [TIME_IMPOSSIBLE] = {"is no possible date or time",
                             "correct it, or give the order of day and month with --time-format"},
        [TIME_ORDER_IN_DOUBT] = {"is ambiguous: day and month cannot be told apart",
                                 "give the format: --time-format dmy, mdy or ymd"},
        [TIME_NUMBER_IN_DOUBT] = {"is ambiguous: it may be a date, or seconds since 1970",
                                  "give the format: --time-format serial for a spreadsheet's "
                                  "days, ymd for digits such as 20140401, or epoch"},
    };
    time_result result = timestamp_parse(text, &b->format, value);
    if (result == TIME_ORDER_IN_DOUBT) {
        settle_order(r, b);
        result = timestamp_parse(cell_text(r, b, r->row), &b->format, value);
    }
    return result == TIME_READ || fail_cell(r, b, messages[result].fault, messages[result].remedy);
}

static bool read_cell(row_reader *r, binding *b, double *value)
{
    const char *text = cell_text(r, b, r->row);
    *value = NAN;
    if (b->kind == KGEN_HTM_CATEGORY) {
        if (*text)
            *value = kgen_htm_detector_category(r->detector, (size_t)(b - r->bindings), text);
        return true;
    }
    if ((*text < '0' || *text > '9') && word_find(text, missing_words, &(size_t){0}))
        return true;
    return b->kind == KGEN_HTM_TIME ? read_time(r, b, text, value)
                                    : csv_reader_wide_number(&r->memory, r->csv, b->column, value);
}

/* As where files were joined with cat. */
static bool repeats_header(const row_reader *r)
{
    for (size_t i = 0; i < r->heading.count; i++) {
        const char *cell = r->row->cells[i];
        if (strncmp(cell, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
            cell += strlen(BYTE_ORDER_MARK);
        if (!word_matches(cell, r->heading.names[i]))
            return false;
    }
    return true;
}

static bool read_row(row_reader *r, input_row *row)
{
    do {
        if (!csv_reader_next(&r->memory, r->csv, &r->row))
            return false;
    } while (r->row && repeats_header(r));
    row->cells = r->row;
    row->time = NAN;
    for (binding *b = r->bindings; r->row && b < r->bindings + r->count && b != r->stream; b++) {
        double value;
        if (!read_cell(r, b, &value))
            return false;
        if (b < r->bindings + r->field_count)
            row->values[b - r->bindings] = value;
        if (b == r->time)
            row->time = value;
    }
    if (!r->row || !r->stream)
        return true;
    row->stream = r->row->cells[r->stream->column];
    return *row->stream ||
           fail_cell(r, r->stream, "names no stream", "fill it in, or remove the row");
}

bool source_next(job *j, source *s, input_row *row)
{
    row->stream = s->name;
    return read_row(s->reader, row) || fail_like(j, &s->reader->memory);
}

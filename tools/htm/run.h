/* The parts of `kgen run` for htm. Sources give rows; the service gathers them in batches, scores
 * those, and writes each row to its source's output. docs/htm.md describes it for users. */
#ifndef KGEN_TOOLS_HTM_RUN_H
#define KGEN_TOOLS_HTM_RUN_H

#include "tools/family.h"
#include "tools/formats/csv_reader.h"
#include "tools/formats/timestamp.h"
#include "tools/subject/stop.h"

#include <kgen/htm_detector.h>

enum { MOST_FIELDS = 64 };

/* Sources: run_sources.c finds them, and run_rows.c reads them. ------------------------------ */

typedef struct {
    const char *path;
    const char *name;          /* of its stream; "" if it is the only input */
    const char *output;        /* or NULL */
    char separator;            /* of the output */
    const char *header;        /* of the output, once the input's is read */
    struct row_reader *reader; /* while it is open */
    bool exhausted;
    FILE *out;
    char *buffer; /* of that stream */
    bool header_written;
    uint64_t rows_taken, rows_scored;
    uint64_t first_position; /* of its results in the digest */
} source;

typedef struct {
    source *sources;
    size_t source_count;
    uint64_t bytes; /* in those that are files */
    bool mirrored;  /* -o is a folder */
    const char *stream_column, *time_column, *value_column, *plot;
    time_format format;
    char decimal_mark;
    bool skip_seen, keeps_state;
    uint64_t save_rows; /* --save-every, in one of these; else 0 */
    double save_seconds;
} run_plan;

bool sources_find(job *j, const run_request *request, run_plan *plan);

typedef struct {
    const char *stream;
    double values[MOST_FIELDS];
    double time; /* NaN if there is none */
    const csv_row *cells;
} input_row;

/* A failure with no cause in the job means that the waiter ended the reading. */
bool source_open(job *j, source *s, const run_plan *plan, const kgen_htm_detector *detector,
                 input_waiter waiter);
bool source_next(job *j, source *s, input_row *row); /* row->cells is NULL at the end */
void source_close(source *s);

/* The row's cells as they begin a line of the output. Returns about their length. */
size_t source_echo(const source *s, const input_row *row, FILE *out);

/* Streams: run_streams.c --------------------------------------------------------------------- */

/* How far a stream has come. Times may repeat or step back, hence the count. */
typedef struct {
    double latest_time;
    uint64_t rows_since; /* the first row that had it, which counts too */
} seen_mark;

typedef struct {
    const char *name;
    seen_mark seen;
    seen_mark to_skip; /* what is left of it for --skip-seen */
    bool skip_has_begun;
    double (*ranges)[2];               /* of each field, for `resolution: whole_input`; or NULL */
    uint64_t rows, alarms;             /* in this run */
    uint64_t batch_number, batch_rows; /* the latest batch that had some of them */
    struct trace *trace;
} stream;

typedef struct {
    kgen_htm_detector *detector;
    size_t field_count;
    bool wants_ranges;
    stream *items;
    size_t count;
    size_t resumed, started; /* the first so many are from the state, and in the detector */
    json_t *numbers;         /* by name */
} stream_table;

bool streams_open(job *j, const workbench *bench, stream_table *t);
void streams_close(stream_table *t);

/* Adds it if it is new. */
uint32_t stream_number(job *j, stream_table *t, const char *name);

/* Gives the detector the new streams. */
bool streams_start(job *j, stream_table *t);

/* Takes a row into the ranges of a stream that has not started. */
void stream_survey(job *j, const stream_table *t, stream *s, const double *values);

bool stream_has_seen(stream *s, double time);
void stream_note_seen(stream *s, double time);

bool streams_load(job *j, stream_table *t, const char *path);
bool streams_save(job *j, const stream_table *t, const char *path);

/* The service: run_service.c ----------------------------------------------------------------- */

typedef struct {
    uint64_t rows, missing, skipped, alarms;
    bool stopped; /* by a signal */
} run_totals;

bool service_run(job *j, const workbench *bench, const run_plan *plan, stream_table *streams,
                 run_request *request, run_totals *totals);

/* The picture: run_plot.c -------------------------------------------------------------------- */

void plot_add(job *j, stream *s, double value, kgen_htm_score score);
bool plot_stage(job *j, const stream_table *t, const char *path);

/* Hands the error of a shorter job to a longer one, if there is one, and returns false. */
bool fail_like(job *j, job *shorter);

#endif

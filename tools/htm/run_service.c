/* Gathers rows in batches, scores them and writes them out. A batch ends when it is full, when a
 * save is due, or when a live input pauses; none of that changes a score.
 *
 * The state on the disk is never ahead of the outputs, so a crash can repeat rows but not lose
 * them.
 */
#include "gen/support/files.h"
#include "tools/formats/decimal.h"
#include "tools/htm/run.h"
#include "tools/subject/progress.h"

#include <errno.h>
#include <libgen.h>
#include <malloc.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A batch should take about a second, which is how long a signal or a save may have to wait. */
enum { GPU_BATCH_ROWS = 1 << 20, GPU_STREAM_ROWS = 1 << 15, CPU_STREAM_ROWS = 1 << 12 };
enum { MOST_ECHO_BYTES = 256 << 20, FILE_BUFFER_BYTES = 1 << 16 };
enum { MOST_OPEN_SOURCES = 256 /* with their outputs, half of the usual limit on files */ };

typedef struct {
    source *source;
    double time;
} row_origin;

typedef struct batch {
    struct batch *next;
    job memory;
    size_t count;
    uint32_t *streams;
    double *values;
    row_origin *origins;
    text_stream echo; /* the beginning of each row's line, ended by a NUL */
    size_t echo_bytes;
    uint64_t bytes_read; /* by its end, roughly */
    bool ends_in_save;
} batch;

typedef struct {
    job *j;
    const run_plan *plan;
    stream_table *streams;
    run_request *request;
    run_totals *totals;
    size_t batch_rows, stream_rows; /* the most in one batch */
    size_t plotted_field;
    batch *first, *last; /* the last is being filled */
    uint64_t rows_taken, bytes_read, batch_number;
    bool live;
    bool surveying; /* a new stream's range is wanted, so nothing is scored until the input ends */
    bool delivered; /* some scores are beyond recall */
    bool broken;    /* scoring or writing failed, so the streams must not be saved */
    bool unsaved;
    double saved_seconds;
    char **spare_buffers; /* of outputs that are finished */
    size_t spare_buffer_count;
    progress progress;
} service;

/* Outputs ------------------------------------------------------------------------------------ */

static bool open_output(service *v, source *s)
{
    job *j = v->j;
    if (!s->out && s->output) {
        if (v->plan->mirrored && !folder_create(j, dirname(job_format(j, "%s", s->output))))
            return false;
        s->out = file_stage(j, s->output);
        s->buffer = v->spare_buffer_count ? v->spare_buffers[--v->spare_buffer_count]
                                          : JOB_NEW(j, char, FILE_BUFFER_BYTES);
        if (s->out)
            setvbuf(s->out, s->buffer, _IOFBF, FILE_BUFFER_BYTES);
        return s->out;
    }
    if (!s->out && !v->plan->mirrored && !v->request->json) {
        static char buffer[1 << 20]; /* outlasts the job, as the stream does */
        setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
        s->out = stdout;
        v->request->took_standard_output = true;
    }
    return true;
}

static bool begin_output(service *v, source *s)
{
    if (s->header_written || !s->header)
        return true;
    s->header_written = true;
    if (!open_output(v, s))
        return false;
    if (s->out)
        fputs(s->header, s->out);
    return true;
}

static bool end_output_if_whole(service *v, source *s)
{
    if (!s->exhausted || s->rows_scored < s->rows_taken)
        return true;
    if (!begin_output(v, s))
        return false;
    if (!s->output)
        return true;
    FILE *out = s->out;
    s->out = NULL;
    JOB_APPEND(v->j, v->spare_buffers, v->spare_buffer_count, s->buffer);
    return file_finish(v->j, out);
}

static bool flush_output(service *v, source *s)
{
    if (!s->out)
        return true;
    if (s->out != stdout)
        return file_flush(v->j, s->out);
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           fail_run(v->j, "cannot write to standard output: %s", strerror(errno));
}

static void write_row(const source *s, const char *echo, kgen_htm_score score)
{
    static const char *const statuses[] = {[KGEN_HTM_ROW_OK] = "ok\n",
                                           [KGEN_HTM_ROW_WARMUP] = "warmup\n",
                                           [KGEN_HTM_ROW_MISSING] = "missing\n"};
    char text[3 * DECIMAL_MOST_BYTES], *at = text;
    at += decimal_format(score.anomaly, at);
    *at++ = s->separator;
    at += decimal_format(score.raw, at);
    *at++ = s->separator;
    stpcpy(at, statuses[score.status]);
    fputs_unlocked(echo, s->out);
    fputs_unlocked(text, s->out);
}

static bool deliver_row(service *v, const batch *b, size_t row, const char *echo,
                        kgen_htm_score score)
{
    source *s = b->origins[row].source;
    stream *of = &v->streams->items[b->streams[row]];
    if (!begin_output(v, s))
        return false;
    if (s->out)
        write_row(s, echo, score);
    v->delivered |= s->out == stdout;
    float results[] = {score.anomaly, score.raw, (float)score.status};
    if (s->rows_scored == 0) /* hashing the name for each row would cost more than reading it */
        digest_add_f32(&s->first_position, s->name, 0, &(float){0}, 1);
    digest_add_f32(&v->request->digest, "",
                   s->first_position + COUNT_OF(results) * s->rows_scored++, results,
                   COUNT_OF(results));
    stream_note_seen(of, b->origins[row].time);
    if (v->plan->plot)
        plot_add(v->j, of, b->values[row * v->streams->field_count + v->plotted_field], score);
    bool alarm = score.anomaly >= KGEN_HTM_ALARM;
    of->rows++;
    of->alarms += alarm;
    v->totals->rows++;
    v->totals->alarms += alarm;
    v->totals->missing += score.status == KGEN_HTM_ROW_MISSING;
    return end_output_if_whole(v, s);
}

static bool publish(service *v)
{
    v->delivered = true;
    return flush_output(v, &v->plan->sources[0]) && files_publish(v->j);
}

static bool save(service *v)
{
    bool ok = publish(v) && streams_save(v->j, v->streams, v->request->state);
    v->unsaved = false;
    v->saved_seconds = monotonic_seconds();
    return ok;
}

static double seconds_until_save(const service *v)
{
    return v->unsaved && v->plan->save_seconds > 0
               ? v->saved_seconds + v->plan->save_seconds - monotonic_seconds()
               : INFINITY;
}

/* Batches ------------------------------------------------------------------------------------ */

static void begin_batch(service *v)
{
    job memory = {0};
    batch *b = JOB_NEW(&memory, batch, 1);
    b->memory = memory;
    text_open(&b->memory, &b->echo);
    *(v->last ? &v->last->next : &v->first) = b;
    v->last = b;
    v->batch_number++;
}

static void drop_first_batch(service *v)
{
    batch *b = v->first;
    v->first = b->next;
    v->last = v->first ? v->last : NULL;
    fclose(b->echo.stream);
    free(b->echo.bytes);
    job memory = b->memory;
    job_finish(&memory);
}

static bool score_batch(service *v, batch *b)
{
    kgen_htm_rows rows = {b->count, b->streams, b->values,
                          .scores = JOB_NEW(&b->memory, kgen_htm_score, b->count)};
    kgen_error error;
    if (fflush(b->echo.stream) != 0 || ferror(b->echo.stream))
        return fail_run(v->j, "out of memory");
    if (!streams_start(v->j, v->streams))
        return false;
    if (kgen_htm_detector_score(v->streams->detector, rows, &error) != KGEN_OK)
        return fail_runtime(v->j, &error);
    const char *echo = b->echo.bytes;
    for (size_t row = 0; row < b->count; row++, echo += strlen(echo) + 1)
        if (!deliver_row(v, b, row, echo, rows.scores[row]))
            return false;
    v->unsaved |= b->count > 0;
    if (!v->request->took_standard_output && !v->live)
        progress_update(&v->progress,
                        b->bytes_read < v->plan->bytes ? b->bytes_read : v->plan->bytes, NULL);
    return flush_output(v, &v->plan->sources[0]) &&
           (!(b->ends_in_save || seconds_until_save(v) <= 0) || save(v));
}

/* A signal leaves the batches after the first unscored. */
static bool score_waiting(service *v)
{
    while (v->first && !v->broken) {
        v->broken = !score_batch(v, v->first);
        drop_first_batch(v);
        while (v->first && stop_is_asked()) {
            v->totals->stopped = true;
            drop_first_batch(v);
        }
    }
    return !v->broken;
}

static bool take_row(service *v, source *s, const input_row *row)
{
    stream_table *t = v->streams;
    uint32_t number = stream_number(v->j, t, row->stream);
    stream *of = &t->items[number];
    if (v->plan->skip_seen && stream_has_seen(of, row->time)) {
        v->totals->skipped++;
        return true;
    }
    if (t->wants_ranges && number >= t->started) {
        if (v->live && !v->surveying)
            warn_input(v->j, (location){.file = input_name(s->path)},
                       "`resolution: whole_input` must see all of a new stream, so no more rows "
                       "are scored until the input ends");
        v->surveying = true;
        stream_survey(v->j, t, of, row->values);
    }
    if (!v->last)
        begin_batch(v);
    batch *b = v->last;
    size_t row_bytes = t->field_count * sizeof *b->values;
    b->streams = job_grow(&b->memory, b->streams, b->count, sizeof *b->streams);
    b->streams[b->count] = number;
    b->values = job_grow(&b->memory, b->values, b->count, row_bytes);
    memcpy(b->values + b->count * t->field_count, row->values, row_bytes);
    JOB_APPEND(&b->memory, b->origins, b->count, (row_origin){s, row->time});
    size_t bytes = source_echo(s, row, b->echo.stream);
    b->echo_bytes += bytes;
    b->bytes_read = v->bytes_read += bytes;
    fputc_unlocked('\0', b->echo.stream);
    s->rows_taken++;

    of->batch_rows = of->batch_number == v->batch_number ? of->batch_rows + 1 : 1;
    of->batch_number = v->batch_number;
    b->ends_in_save = v->plan->save_rows && ++v->rows_taken % v->plan->save_rows == 0;
    if (!b->ends_in_save && b->count < v->batch_rows && of->batch_rows < v->stream_rows &&
        b->echo_bytes < MOST_ECHO_BYTES)
        return true;
    if (!v->surveying)
        return score_waiting(v);
    begin_batch(v);
    return true;
}

/* Reading ------------------------------------------------------------------------------------ */

/* When a live input pauses, all that has come is scored and shown. */
static bool wait_for_more(void *data, int descriptor)
{
    service *v = data;
    if (!v->live && !stop_signals_catch(v->j))
        return false;
    v->live = true;
    if (wait_for_input(descriptor, 0))
        return true;
    source *s = &v->plan->sources[0];
    if (!v->surveying && !score_waiting(v))
        return false;
    v->broken = !begin_output(v, s) || !flush_output(v, s) ||
                (!v->delivered && v->totals->rows > 0 && !publish(v));
    while (!v->broken && !stop_is_asked() && !wait_for_input(descriptor, seconds_until_save(v)))
        v->broken = seconds_until_save(v) <= 0 && !save(v);
    return !v->broken && !stop_is_asked();
}

static bool take_turn(service *v, source *s, size_t rows)
{
    if (!s->reader &&
        !source_open(v->j, s, v->plan, v->streams->detector, (input_waiter){wait_for_more, v}))
        return false;
    input_row row;
    for (; rows > 0; rows--) {
        if (stop_is_asked() || !source_next(v->j, s, &row))
            return false;
        if (!row.cells) {
            source_close(s);
            s->exhausted = true;
            return end_output_if_whole(v, s);
        }
        if (!take_row(v, s, &row))
            return false;
    }
    return true;
}

/* Files take turns, so that a batch has many streams. But those that share streams follow one
 * another. */
static bool read_sources(service *v)
{
    enum { TURN_ROWS = 256 };
    const run_plan *plan = v->plan;
    source *open[MOST_OPEN_SOURCES];
    size_t open_count = 0, next = 0, most = plan->stream_column ? 1 : MOST_OPEN_SOURCES;
    while (open_count > 0 || next < plan->source_count) {
        while (open_count < most && next < plan->source_count)
            open[open_count++] = &plan->sources[next++];
        size_t kept = 0;
        for (size_t i = 0; i < open_count; i++) {
            if (!take_turn(v, open[i], TURN_ROWS))
                return false;
            if (!open[i]->exhausted)
                open[kept++] = open[i];
        }
        open_count = kept;
    }
    return true;
}

/* Once scores have gone out, the rows before a bad one go too, and the state keeps up with them.
 * Until then, bad input changes nothing. */
static bool finish(service *v, bool read_all)
{
    job *j = v->j;
    const run_request *request = v->request;
    bool bad_input = j->error.kind != FAULT_NONE;
    if (v->broken || (bad_input && !v->delivered))
        return false;
    v->totals->stopped = !read_all && !bad_input;
    if ((read_all || !v->surveying) && !score_waiting(v))
        return false;
    if ((v->plan->plot && !bad_input && !plot_stage(j, v->streams, v->plan->plot)) ||
        (request->state ? !save(v) : v->live && !publish(v)))
        return false;
    if (bad_input && request->state)
        warn_input(j, (location){.file = request->state},
                   "saved after the %" PRIu64
                   " rows before the error; --skip-seen passes over them",
                   v->totals->rows);
    if (!v->totals->stopped || v->live)
        return !bad_input;
    fail_run(j, "a signal stopped the run after %" PRIu64 " rows, which are written and saved",
             v->totals->rows);
    return advise(j, "run it again with --skip-seen and another output to score the rest");
}

static size_t first_number(const stream_table *t)
{
    size_t count, i = 0;
    const kgen_htm_field *fields = kgen_htm_detector_fields(t->detector, &count);
    while (i < count && fields[i].kind != KGEN_HTM_NUMBER)
        i++;
    return i < count ? i : 0;
}

bool service_run(job *j, const workbench *bench, const run_plan *plan, stream_table *streams,
                 run_request *request, run_totals *totals)
{
    /* A small batch then reuses the pages of the last, and a reader's large buffers stay untouched.
     */
    mallopt(M_TRIM_THRESHOLD, 32 << 20);
    mallopt(M_MMAP_THRESHOLD, 1 << 19);
    const kgen_device_info *device = kgen_device_describe(bench->device);
    bool gpu = device->device_class != KGEN_CLASS_CPU && !device->simulated;
    service v = {j,
                 plan,
                 streams,
                 request,
                 totals,
                 .batch_rows = gpu ? GPU_BATCH_ROWS : CPU_STREAM_ROWS * device->compute_units,
                 .stream_rows = gpu ? GPU_STREAM_ROWS : CPU_STREAM_ROWS,
                 .plotted_field = first_number(streams),
                 .saved_seconds = monotonic_seconds(),
                 .progress = progress_start("scoring", plan->bytes)};
    if (!open_output(&v, &plan->sources[0]) || (plan->plot && !file_may_stage(j, plan->plot)) ||
        (request->state && !(streams_load(j, streams, request->state) && stop_signals_catch(j))))
        return false;
    bool ok = finish(&v, read_sources(&v));
    progress_end(&v.progress);
    while (v.first)
        drop_first_batch(&v);
    for (size_t i = 0; i < plan->source_count; i++)
        source_close(&plan->sources[i]);
    return ok;
}

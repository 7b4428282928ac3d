/* Streams by name, and the state file, which has two pieces for each: its seen_mark followed by its
 * name, and what kgen_htm_detector_save() gives. */
#include "gen/support/files.h"
#include "tools/formats/state.h"
#include "tools/htm/run.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const state_kind STATE_KIND = {"htm", 1};

bool streams_open(job *j, const workbench *bench, stream_table *t)
{
    kgen_error error;
    *t = (stream_table){.numbers = json_object()};
    if (kgen_htm_detector_create(bench->program, bench->stream, NULL, &t->detector, &error) !=
        KGEN_OK)
        return fail_runtime(j, &error);
    const kgen_htm_field *fields = kgen_htm_detector_fields(t->detector, &t->field_count);
    for (size_t i = 0; i < t->field_count; i++)
        t->wants_ranges |= fields[i].wants_range;
    return true;
}

void streams_close(stream_table *t)
{
    kgen_htm_detector_destroy(t->detector);
    json_decref(t->numbers);
}

uint32_t stream_number(job *j, stream_table *t, const char *name)
{
    const json_t *known = json_object_get(t->numbers, name);
    if (known)
        return (uint32_t)json_integer_value(known);
    json_object_set_new_nocheck(t->numbers, name, json_integer((json_int_t)t->count));
    JOB_APPEND(j, t->items, t->count,
               (stream){.name = job_copy(j, name, strlen(name)), .seen.latest_time = -INFINITY});
    return (uint32_t)t->count - 1;
}

void stream_survey(job *j, const stream_table *t, stream *s, const double *values)
{
    for (size_t i = 0; i < t->field_count; i++)
        if (!isfinite(values[i]))
            return;
    bool first = !s->ranges;
    if (first)
        s->ranges = job_allocate(j, t->field_count, sizeof *s->ranges);
    for (size_t i = 0; i < t->field_count; i++) {
        double *range = s->ranges[i];
        range[0] = first || values[i] < range[0] ? values[i] : range[0];
        range[1] = first || values[i] > range[1] ? values[i] : range[1];
    }
}

bool streams_start(job *j, stream_table *t)
{
    kgen_error error;
    if (t->started < t->count &&
        kgen_htm_detector_add_streams(t->detector, (uint32_t)(t->count - t->started), &error) !=
            KGEN_OK) {
        fail_run(j, "cannot hold %zu streams: %.*s", t->count, (int)strcspn(error.message, "\n"),
                 error.message);
        return advise(j, "split them between runs, or lower temporal_memory.max_segments");
    }
    const kgen_htm_field *fields = kgen_htm_detector_fields(t->detector, &(size_t){0});
    for (; t->started < t->count; t->started++) {
        double(*ranges)[2] = t->items[t->started].ranges;
        for (size_t i = 0; ranges && i < t->field_count; i++)
            if (fields[i].wants_range &&
                kgen_htm_detector_set_range(t->detector, (uint32_t)t->started, i, ranges[i][0],
                                            ranges[i][1], &error) != KGEN_OK)
                return fail_runtime(j, &error);
    }
    return true;
}

/* Replays ------------------------------------------------------------------------------------ */

void stream_note_seen(stream *s, double time)
{
    if (time > s->seen.latest_time)
        s->seen = (seen_mark){time, 0};
    s->seen.rows_since++;
}

bool stream_has_seen(stream *s, double time)
{
    if (time > s->to_skip.latest_time)
        s->to_skip.rows_since = 0;
    if (s->to_skip.rows_since == 0)
        return false;
    s->skip_has_begun |= time == s->to_skip.latest_time;
    s->to_skip.rows_since -= s->skip_has_begun;
    return true;
}

/* The state file ----------------------------------------------------------------------------- */

static bool load_stream(job *j, stream_table *t, state_reader *r, kgen_bytes label)
{
    if (label.size < sizeof(seen_mark))
        return state_fail_damaged(j, r);
    const char *name =
        job_copy(j, (const seen_mark *)label.data + 1, label.size - sizeof(seen_mark));
    uint32_t number = stream_number(j, t, name);
    stream *s = &t->items[number];
    s->seen = s->to_skip = *(const seen_mark *)label.data;
    kgen_bytes saved;
    if (!state_next(j, r, &saved) || !streams_start(j, t))
        return false;
    if (number != t->resumed++ || !saved.data)
        return state_fail_damaged(j, r);
    kgen_error error;
    if (kgen_htm_detector_load(t->detector, number, saved, &error) == KGEN_OK)
        return true;
    fail_runtime(j, &error);
    j->error.where.file = r->path;
    return false;
}

bool streams_load(job *j, stream_table *t, const char *path)
{
    state_reader r;
    kgen_bytes label;
    bool ok = state_open(j, path, STATE_KIND, &r);
    while (ok && r.stream && (ok = state_next(j, &r, &label)) && label.data)
        ok = load_stream(j, t, &r, label);
    state_close(&r);
    return ok;
}

static bool save_stream(job *j, const stream_table *t, uint32_t number, state_writer *w)
{
    const stream *s = &t->items[number];
    size_t length = strlen(s->name), size;
    char *label = job_allocate(j, sizeof s->seen + length + 1, 1);
    memcpy(mempcpy(label, &s->seen, sizeof s->seen), s->name, length + 1);
    state_add(w, label, sizeof s->seen + length);
    void *bytes;
    kgen_error error;
    if (kgen_htm_detector_save(t->detector, number, &bytes, &size, &error) != KGEN_OK)
        return fail_runtime(j, &error);
    state_add(w, bytes, size);
    free(bytes);
    return true;
}

bool streams_save(job *j, const stream_table *t, const char *path)
{
    job saving = {0};
    state_writer w;
    bool ok = state_start(&saving, path, STATE_KIND, &w);
    for (uint32_t i = 0; ok && i < t->started; i++)
        ok = save_stream(&saving, t, i, &w);
    if (ok)
        state_finish(&w);
    ok = (ok && files_commit(&saving)) || fail_like(j, &saving);
    job_finish(&saving);
    return ok;
}

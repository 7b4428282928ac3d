#include "runtime/htm/detector.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

kgen_status detector_fail_memory(kgen_error *error)
{
    return kgen_fail(error, KGEN_ERROR_MEMORY, "the host has too little memory for the detector");
}

static kgen_status set_up(kgen_htm_detector *d, kgen_program *program, kgen_stream *queue,
                          const kgen_htm_config *config, kgen_error *error)
{
    d->bundle = kgen_program_bundle(program);
    kgen_htm_config defaults;
    kgen_status status = kgen_htm_defaults(d->bundle, &defaults, error);
    if (status == KGEN_OK)
        status = encoders_read(d->bundle, (config ? config : &defaults)->seed, &d->encoders, error);
    if (status == KGEN_OK)
        status = likelihood_read(d->bundle, &d->settings, error);
    if (status == KGEN_OK)
        status = kgen_htm_create(program, queue, config, &d->model, error);
    if (status == KGEN_OK && kgen_htm_describe(d->model)->input_bits != d->encoders.bits)
        status = kgen_fail(error, KGEN_ERROR_BUNDLE, "the encoders do not fit the bundle's model");
    d->state_bytes = sizeof(stream_state) + d->encoders.count * sizeof(encoder_state);
    return status;
}

kgen_status kgen_htm_detector_create(kgen_program *program, kgen_stream *queue,
                                     const kgen_htm_config *config, kgen_htm_detector **detector,
                                     kgen_error *error)
{
    *detector = calloc(1, sizeof **detector);
    if (!*detector)
        return detector_fail_memory(error);
    kgen_status status = set_up(*detector, program, queue, config, error);
    if (status != KGEN_OK) {
        kgen_htm_detector_destroy(*detector);
        *detector = NULL;
    }
    return status;
}

void kgen_htm_detector_destroy(kgen_htm_detector *detector)
{
    if (!detector)
        return;
    kgen_htm_destroy(detector->model);
    free(detector->states);
    free(detector->cursors);
    free(detector);
}

kgen_htm *kgen_htm_detector_model(const kgen_htm_detector *detector)
{
    return detector->model;
}

const kgen_htm_field *kgen_htm_detector_fields(const kgen_htm_detector *detector, size_t *count)
{
    *count = detector->encoders.field_count;
    return detector->encoders.fields;
}

double kgen_htm_detector_category(const kgen_htm_detector *detector, size_t field, const char *name)
{
    const encoder_set *set = &detector->encoders;
    for (const encoder *e = set->items; e < set->items + set->count; e++)
        if (e->field == field && set->fields[field].kind == KGEN_HTM_CATEGORY)
            return encoder_category(e, name);
    return NAN;
}

/* Streams ------------------------------------------------------------------------------------ */

static stream_state *state_of(const kgen_htm_detector *d, uint32_t stream)
{
    return (stream_state *)(d->states + stream * d->state_bytes);
}

stream_state *detector_stream(const kgen_htm_detector *d, uint32_t stream, kgen_error *error)
{
    if (stream < d->stream_count)
        return state_of(d, stream);
    kgen_fail(error, KGEN_ERROR_ARGUMENT, "there is no stream %u: the detector has %u", stream,
              d->stream_count);
    return NULL;
}

static bool reserve(kgen_htm_detector *d, size_t streams)
{
    if (streams <= d->capacity)
        return true;
    size_t capacity = streams + d->capacity;
    char *states = realloc(d->states, capacity * d->state_bytes);
    d->states = states ? states : d->states;
    uint32_t *cursors = states ? calloc(capacity, sizeof *cursors) : NULL;
    if (!cursors)
        return false;
    free(d->cursors);
    d->cursors = cursors;
    d->capacity = capacity;
    return true;
}

kgen_status kgen_htm_detector_add_streams(kgen_htm_detector *detector, uint32_t count,
                                          kgen_error *error)
{
    if (!reserve(detector, (size_t)detector->stream_count + count))
        return detector_fail_memory(error);
    kgen_status status = kgen_htm_add_streams(detector->model, count, error);
    for (uint32_t i = 0; status == KGEN_OK && i < count; i++)
        memset(state_of(detector, detector->stream_count++), 0, detector->state_bytes);
    return status;
}

kgen_status kgen_htm_detector_set_range(kgen_htm_detector *detector, uint32_t stream, size_t field,
                                        double least, double most, kgen_error *error)
{
    stream_state *state = detector_stream(detector, stream, error);
    if (!state)
        return KGEN_ERROR_ARGUMENT;
    if (!isfinite(least) || !isfinite(most) || least > most)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT, "a range must be finite, and in order");
    const encoder_set *set = &detector->encoders;
    for (size_t i = 0; i < set->count; i++)
        if (set->items[i].field == field && set->items[i].wants_range) {
            encoder_fix_range(&set->items[i], &state->encoders[i], least, most);
            return KGEN_OK;
        }
    return kgen_fail(error, KGEN_ERROR_ARGUMENT, "field %zu has no `resolution: whole_input`",
                     field);
}

/* Scoring ------------------------------------------------------------------------------------ */

#define NO_SLOT UINT32_MAX

/* The model takes a stream's rows together, and none that is missing. */
typedef struct {
    kgen_htm_span *spans;
    size_t span_count;
    struct placement {
        uint32_t slot; /* in the model's batch */
        bool outside;
    } *places;
    size_t input_words, column_words;
    uint32_t *inputs, *predicted;
    float *raw;
} sorted_rows;

static uint32_t stream_of(const kgen_htm_rows *rows, size_t row)
{
    return rows->streams ? rows->streams[row] : 0;
}

static bool is_complete(const double *values, size_t count)
{
    bool complete = true;
    for (size_t i = 0; i < count; i++)
        complete &= isfinite(values[i]) != 0;
    return complete;
}

static void sort_and_encode(kgen_htm_detector *d, const kgen_htm_rows *rows, sorted_rows *s)
{
    size_t fields = d->encoders.field_count;
    for (size_t row = 0; row < rows->count; row++) {
        uint32_t stream = stream_of(rows, row);
        if (!is_complete(rows->values + row * fields, fields))
            s->places[row].slot = NO_SLOT;
        else if (d->cursors[stream]++ == 0)
            s->spans[s->span_count++].stream = stream;
    }
    for (uint32_t i = 0, first = 0; i < s->span_count; first += s->spans[i++].rows) {
        s->spans[i].rows = d->cursors[s->spans[i].stream];
        d->cursors[s->spans[i].stream] = first;
    }
    for (size_t row = 0; row < rows->count; row++) {
        struct placement *place = &s->places[row];
        uint32_t stream = stream_of(rows, row);
        if (place->slot == NO_SLOT)
            continue;
        place->slot = d->cursors[stream]++;
        place->outside =
            encoders_encode(&d->encoders, state_of(d, stream)->encoders,
                            rows->values + row * fields, s->inputs + place->slot * s->input_words);
    }
    for (size_t i = 0; i < s->span_count; i++)
        d->cursors[s->spans[i].stream] = 0;
}

static void judge(const kgen_htm_detector *d, const kgen_htm_rows *rows, const sorted_rows *s)
{
    size_t words = s->column_words;
    for (size_t row = 0; row < rows->count; row++) {
        struct placement place = s->places[row];
        bool missing = place.slot == NO_SLOT;
        likelihood_state *state = &state_of(d, stream_of(rows, row))->likelihood;
        rows->scores[row] =
            missing ? (kgen_htm_score){.status = KGEN_HTM_ROW_MISSING}
                    : likelihood_score(&d->settings, state, s->raw[place.slot], place.outside);
        for (size_t i = 0; s->predicted && i < words; i++)
            rows->predicted[row * words + i] = missing ? 0 : s->predicted[place.slot * words + i];
    }
}

static kgen_status score_sorted(kgen_htm_detector *d, const kgen_htm_rows *rows, sorted_rows *s,
                                kgen_error *error)
{
    if (!s->spans || !s->places || !s->inputs || !s->raw || (rows->predicted && !s->predicted))
        return detector_fail_memory(error);
    sort_and_encode(d, rows, s);
    kgen_htm_batch batch = {s->spans, s->span_count, KGEN_HTM_PACKED};
    kgen_htm_arrays arrays = {.inputs = s->inputs, .scores = s->raw, .predicted = s->predicted};
    kgen_status status = s->span_count ? kgen_htm_step(d->model, batch, arrays, error) : KGEN_OK;
    if (status == KGEN_OK)
        judge(d, rows, s);
    return status;
}

kgen_status kgen_htm_detector_score(kgen_htm_detector *detector, kgen_htm_rows rows,
                                    kgen_error *error)
{
    if (rows.count > KGEN_HTM_MOST_ROWS)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT, "a batch has at most %d rows",
                         KGEN_HTM_MOST_ROWS);
    for (size_t row = 0; row < rows.count; row++)
        if (!detector_stream(detector, stream_of(&rows, row), error))
            return KGEN_ERROR_ARGUMENT;
    if (rows.count == 0)
        return KGEN_OK;
    const kgen_htm_info *info = kgen_htm_describe(detector->model);
    sorted_rows s = {.spans = calloc(rows.count, sizeof *s.spans),
                     .places = calloc(rows.count, sizeof *s.places),
                     .input_words = (info->input_bits + 31) / 32,
                     .column_words = (info->columns + 31) / 32,
                     .raw = calloc(rows.count, sizeof *s.raw)};
    s.inputs = calloc(rows.count, s.input_words * sizeof *s.inputs);
    s.predicted = rows.predicted ? calloc(rows.count, s.column_words * sizeof *s.predicted) : NULL;
    kgen_status status = score_sorted(detector, &rows, &s, error);
    void *arrays[] = {s.spans, s.places, s.inputs, s.predicted, s.raw};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        free(arrays[i]);
    return status;
}

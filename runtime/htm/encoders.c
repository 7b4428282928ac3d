#include "runtime/htm/encoders.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define RANGE_MARGIN 0.05
#define EXACT_LIMIT 0x1p53 /* from here on, doubles are whole and more than 1 apart */

/* `auto` widens its buckets only when they have become this much too narrow, as each change costs
 * some of what was learnt. */
#define AUTO_SLACK 1.5

enum { HOUR_SECONDS = 3600, DAY_SECONDS = 24 * HOUR_SECONDS, WEEK_DAYS = 7 };
enum { SATURDAY = 5, EPOCH_WEEKDAY = 3 /* a Thursday */ };

/* Bits --------------------------------------------------------------------------------------- */

static void set_bit(uint32_t *bits, uint32_t index)
{
    bits[index / 32] |= 1U << index % 32;
}

/* Wraps round. */
static void set_run(const encoder *e, double start, uint32_t *bits)
{
    uint32_t at = (uint32_t)start % e->size;
    for (uint32_t i = 0; i < e->active_bits; i++, at = at + 1 < e->size ? at + 1 : 0)
        set_bit(bits, e->first_bit + at);
}

/* Bucket b has a bit for each of b, b + 1, ... Each falls in a slice of its own, so there are
 * always active_bits of them, and buckets that are d apart share all but d at least. */
static void set_hashed(const encoder *e, int64_t bucket, uint32_t *bits)
{
    uint32_t slices = e->active_bits;
    uint32_t slice = (uint32_t)((bucket % slices + slices) % slices);
    for (uint32_t i = 0; i < slices; i++, slice = slice + 1 < slices ? slice + 1 : 0) {
        int64_t item = bucket + i;
        uint32_t start = slice * e->size / slices, end = (slice + 1) * e->size / slices;
        uint64_t hash = XXH64(&item, sizeof item, e->key) >> 32;
        set_bit(bits, e->first_bit + start + (uint32_t)(hash * (end - start) >> 32));
    }
}

/* Numbers ------------------------------------------------------------------------------------ */

/* The floor while that is exact, and then one further for each double: in order, and unbounded. */
static int64_t bucket_of(double position)
{
    if (fabs(position) < EXACT_LIMIT)
        return (int64_t)floor(position);
    double sizes[] = {fabs(position), EXACT_LIMIT};
    int64_t ranks[2];
    memcpy(ranks, sizes, sizeof ranks);
    int64_t bucket = (int64_t)EXACT_LIMIT + (ranks[0] - ranks[1]);
    return position < 0 ? -bucket : bucket;
}

/* In halves, so that it cannot overflow. */
static double share_of_range(double least, double most, double share)
{
    return fmin((most / 2 - least / 2) * (2 * share), DBL_MAX);
}

void encoder_fix_range(const encoder *e, encoder_state *state, double least, double most)
{
    state->resolution = share_of_range(least, most, 1 / e->buckets);
    state->auto_rows = state->resolution > 0 ? UINT64_MAX : 0;
}

static void follow_range(const encoder *e, encoder_state *state)
{
    if ((double)state->auto_rows >= e->auto_rows)
        return;
    double wanted = share_of_range(state->least, state->most, 1 / e->buckets);
    if (wanted > AUTO_SLACK * state->resolution)
        state->resolution = wanted;
    state->auto_rows += state->resolution > 0;
}

static void encode_rdse(const encoder *e, encoder_state *state, double value, uint32_t *bits)
{
    double position = 0;
    if (e->resolution > 0) {
        position = value / e->resolution;
    } else {
        follow_range(e, state);
        if (state->resolution > 0)
            position = (value - state->origin) / state->resolution + 0.5;
    }
    set_hashed(e, bucket_of(position), bits);
}

/* From 0 up to the period, which rounding may reach. */
static double wrap(double value, double period)
{
    double rest = fmod(value, period);
    return rest < 0 ? rest + period : rest;
}

static void encode_scalar(const encoder *e, encoder_state *state, double value, uint32_t *bits)
{
    (void)state;
    double range = e->maximum - e->minimum;
    double along = e->periodic ? wrap(fmod(value, range) - e->minimum, range)
                               : fmin(fmax(value, e->minimum), e->maximum) - e->minimum;
    double steps = e->periodic ? e->size : e->size - e->active_bits;
    set_run(e, floor(along / range * steps + 0.5), bits);
}

/* Times and categories ----------------------------------------------------------------------- */

static void encode_time_of_day(const encoder *e, encoder_state *state, double time, uint32_t *bits)
{
    (void)state;
    set_run(e, wrap(time + e->offset_seconds, DAY_SECONDS) * e->size / DAY_SECONDS, bits);
}

/* Monday is 0. */
static double weekday(const encoder *e, double time)
{
    return wrap(floor((time + e->offset_seconds) / DAY_SECONDS) + EPOCH_WEEKDAY, WEEK_DAYS);
}

static void encode_day_of_week(const encoder *e, encoder_state *state, double time, uint32_t *bits)
{
    (void)state;
    set_run(e, weekday(e, time) * e->size / WEEK_DAYS, bits);
}

static void encode_weekend(const encoder *e, encoder_state *state, double time, uint32_t *bits)
{
    (void)state;
    set_run(e, weekday(e, time) >= SATURDAY ? e->active_bits : 0, bits);
}

/* A listed name counts from 1, and any other is 0. Without a list, 53 bits of a hash. */
double encoder_category(const encoder *e, const char *name)
{
    if (!e->names)
        return (double)(XXH64(name, strlen(name), 0) >> 11);
    for (size_t i = 0; i < e->names->count; i++)
        if (strcmp(name, e->names->texts[i]) == 0)
            return (double)i + 1;
    return 0;
}

static void encode_category(const encoder *e, encoder_state *state, double value, uint32_t *bits)
{
    (void)state;
    if (!e->names) {
        int64_t number = bucket_of(value);
        set_hashed(e, (int64_t)(XXH64(&number, sizeof number, 0) >> 2), bits);
        return;
    }
    bool listed = value >= 1 && value <= (double)e->names->count;
    set_run(e, listed ? floor(value) * e->active_bits : 0, bits);
}

/* Rows --------------------------------------------------------------------------------------- */

static const struct encoder_kind {
    const char *name;
    kgen_htm_field_kind field;
    void (*encode)(const encoder *e, encoder_state *state, double value, uint32_t *bits);
} kinds[] = {
    {"rdse", KGEN_HTM_NUMBER, encode_rdse},
    {"scalar", KGEN_HTM_NUMBER, encode_scalar},
    {"time_of_day", KGEN_HTM_TIME, encode_time_of_day},
    {"day_of_week", KGEN_HTM_TIME, encode_day_of_week},
    {"weekend", KGEN_HTM_TIME, encode_weekend},
    {"category", KGEN_HTM_CATEGORY, encode_category},
    {0},
};

/* Returns whether the value is far outside a range that was not empty. */
static bool widen_range(encoder_state *state, double value)
{
    if (state->rows++ == 0)
        state->least = state->most = state->origin = value;
    double margin = share_of_range(state->least, state->most, RANGE_MARGIN);
    bool outside = state->least < state->most &&
                   (value > state->most + margin || value < state->least - margin);
    state->least = value < state->least ? value : state->least;
    state->most = value > state->most ? value : state->most;
    return outside;
}

bool encoders_encode(const encoder_set *set, encoder_state *states, const double *values,
                     uint32_t *bits)
{
    bool outside = false;
    for (size_t i = 0; i < set->count; i++) {
        const encoder *e = &set->items[i];
        if (e->under_range_rule)
            outside |= widen_range(&states[i], values[e->field]);
        e->kind->encode(e, &states[i], values[e->field], bits);
    }
    return outside;
}

bool encoder_state_is_sound(const encoder_state *state)
{
    return isfinite(state->least) && isfinite(state->most) && isfinite(state->origin) &&
           isfinite(state->resolution) && state->least <= state->most && state->resolution >= 0;
}

/* From the bundle ---------------------------------------------------------------------------- */

typedef struct {
    const kgen_bundle *bundle;
    const char *column, *kind;
} encoder_source;

static const kgen_parameter *find(const encoder_source *s, const char *key,
                                  kgen_parameter_type type)
{
    char name[256];
    snprintf(name, sizeof name, "encoders.%s.%s.%s", s->column, s->kind, key);
    return kgen_bundle_parameter(s->bundle, name, type, 1);
}

static double number(const encoder_source *s, const char *key, double absent)
{
    const kgen_parameter *p = find(s, key, KGEN_PARAMETER_REALS);
    return p && isfinite(p->reals[0]) ? p->reals[0] : absent;
}

static bool read_encoder(const encoder_source *s, encoder *e)
{
    for (e->kind = kinds; e->kind->name && strcmp(e->kind->name, s->kind) != 0;)
        e->kind++;
    double size = number(s, "size", 0), active_bits = number(s, "active_bits", 0);
    if (!e->kind->name || active_bits < 1 || size < active_bits || size > UINT16_MAX)
        return false;
    const kgen_parameter *mode = find(s, "resolution", KGEN_PARAMETER_TEXTS);
    e->size = (uint32_t)size;
    e->active_bits = (uint32_t)active_bits;
    e->minimum = number(s, "minimum", 0);
    e->maximum = number(s, "maximum", 1);
    e->offset_seconds = number(s, "utc_offset", 0) * HOUR_SECONDS;
    e->resolution = number(s, "resolution", 0);
    e->buckets = number(s, "buckets", 1);
    e->auto_rows = number(s, "auto_rows", 0);
    e->periodic = number(s, "periodic", 0) != 0;
    e->wants_range = mode && strcmp(mode->texts[0], "whole_input") == 0;
    e->under_range_rule = e->kind->field == KGEN_HTM_NUMBER && !e->periodic;
    e->names = find(s, "values", KGEN_PARAMETER_TEXTS);
    return e->maximum > e->minimum && e->buckets >= 1;
}

kgen_status encoders_read(const kgen_bundle *bundle, uint32_t seed, encoder_set *set,
                          kgen_error *error)
{
    const kgen_parameter *columns =
        kgen_bundle_parameter(bundle, "encoders.columns", KGEN_PARAMETER_TEXTS, 1);
    if (!columns)
        return kgen_fail(error, KGEN_ERROR_BUNDLE,
                         "the spec has no encoders, so it takes raw bit vectors and not rows\n"
                         "add `encoders`; `kgen help htm` shows how");
    const kgen_parameter *names =
        kgen_bundle_parameter(bundle, "encoders.kinds", KGEN_PARAMETER_TEXTS, columns->count);
    *set = (encoder_set){.count = columns->count};
    for (size_t i = 0; i < set->count; i++) {
        const char *column = columns->texts[i];
        if (i == 0 || strcmp(column, columns->texts[i - 1]) != 0)
            set->field_count++;
        encoder e = {.field = set->field_count - 1, .first_bit = set->bits, .key = i << 32 | seed};
        if (!names || i == MOST_ENCODERS ||
            !read_encoder(&(encoder_source){bundle, column, names->texts[i]}, &e))
            return kgen_fail(error, KGEN_ERROR_BUNDLE,
                             "this runtime does not know the encoder of %s\nuse a newer one",
                             column);
        set->items[i] = e;
        set->bits += e.size;
        kgen_htm_field *field = &set->fields[e.field];
        *field = (kgen_htm_field){column, e.kind->field, field->wants_range || e.wants_range};
    }
    return KGEN_OK;
}

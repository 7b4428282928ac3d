/* Host C, for the generator and the runtime alike: the sizes that a spec compiles in, and where a
 * stream keeps its arrays on the device. Bundles record HTM_LAYOUT, which names this arrangement.
 */
#ifndef KGEN_HTM_SHAPE_H
#define KGEN_HTM_SHAPE_H

#include <kgen/bundle.h>

#include <math.h>
#include <string.h>

#define HTM_INHIBITIONS "global", "local", "threshold"
enum { HTM_GLOBAL, HTM_LOCAL, HTM_THRESHOLD };

enum {
    HTM_LAYOUT = 1,
    HTM_MOST_INPUT_BITS = 65535,
    HTM_MOST_COLUMNS = 65536,
    HTM_MOST_ACTIVE = 2048,
    HTM_MOST_SEGMENTS = 1 << 19,
    HTM_MOST_INDEX_ROWS = 2048,
    HTM_CHUNK = 16, /* synapses that are loaded together */
    HTM_SHORTLIST = 1024,
    HTM_HEADER_WORDS = 32,
    HTM_PHASES = 10 /* of a step */
};

/* X(NAME, words). The synapses come last, so that a host can read only the slots in use. */
#define HTM_ARRAYS(X, s)                                               \
    X(HEADER, HTM_HEADER_WORDS)                                        \
    X(LIVE, (s)->segment_words)                                        \
    X(LAST_COLUMNS, (s)->most_active)                                  \
    X(LAST_ACTIVE, (s)->most_active)                                   \
    X(LAST_WINNERS, (s)->most_active)                                  \
    X(ACTIVE_DUTY, (s)->boost_slope ? (s)->columns : 0)                \
    X(OVERLAP_DUTY, (s)->weak_share ? (s)->columns : 0)                \
    X(THRESHOLDS, (s)->inhibition == HTM_THRESHOLD ? (s)->columns : 0) \
    X(SEGMENT_CELLS, (s)->max_segments)                                \
    X(SEGMENT_USED, (s)->max_segments)                                 \
    X(MASKS, (s)->max_segments *(s)->mask_pitch)                       \
    X(PERMANENCES, (uint64_t)(s)->columns *(s)->input_pitch / 2)       \
    X(CONNECTED, ((s)->input_bits + 1ULL) * (s)->column_words)         \
    X(SEGMENT_REPEATS, (s)->segment_words * 8)                         \
    X(CELL_SEGMENTS, (((s)->columns << (s)->cell_shift) + 3) / 4)      \
    X(INDEX, ((s)->index_rows + 1ULL) * (s)->segment_words)            \
    X(CANDIDATES, (s)->max_segments)                                   \
    X(TASKS, (s)->max_segments)                                        \
    X(MATCHES, (s)->max_segments)                                      \
    X(MARKS, ((s)->max_segments * (s)->mask_pitch + 1) / 2)            \
    X(SCRATCH, (s)->scratch_words)                                     \
    X(SYNAPSES, (uint64_t)(s)->max_segments *(s)->segment_pitch)

#define HTM_ARRAY_ENUMERATOR(name, words) HTM_##name,
enum { HTM_ARRAYS(HTM_ARRAY_ENUMERATOR, ) HTM_ARRAY_COUNT };

/* The start of HEADER; state.h has its twin. */
typedef struct {
    uint64_t steps, learning_steps, evicted_segments, refused_segments;
    uint32_t extent; /* no slot from here on has ever held a segment */
    uint32_t least_overlap_duty;
    uint32_t active_count, winner_count; /* the last step's columns, and its winner cells */
} htm_header;

typedef struct {
    uint32_t input_bits, columns, cells, active_columns, most_active;
    uint32_t inhibition, inhibition_radius, stimulus_threshold, duty_period;
    uint32_t boost_slope; /* boost_strength / ln 2, of which 2^16 is 1 */
    uint32_t weak_share;  /* min_pct_overlap_duty_cycle, of which 2^30 is 1 */
    uint32_t max_segments, max_synapses, repeat_winners;
    /* Derived. On the device, cell i of a column is number (column << cell_shift) + i. */
    uint32_t input_pitch, column_words, segment_words;
    uint32_t cell_shift, index_shift, index_rows;
    uint32_t synapse_slots, source_bytes, segment_pitch, mask_pitch;
    uint32_t heats, most_contenders, scratch_words;
    uint32_t at[HTM_ARRAY_COUNT], stream_words;
} htm_shape;

/* The first value of a parameter, or its place among `choices`; NaN if there is none. */
static inline double htm_parameter(const kgen_parameter *list, size_t count, const char *name,
                                   const char *const *choices)
{
    for (const kgen_parameter *p = list; p < list + count; p++) {
        if (strcmp(p->name, name) != 0 || p->count == 0)
            continue;
        if (p->type != KGEN_PARAMETER_TEXTS)
            return p->type == KGEN_PARAMETER_REALS ? p->reals[0] : (double)p->integers[0];
        for (int k = 0; choices && choices[k]; k++)
            if (strcmp(choices[k], p->texts[0]) == 0)
                return k;
    }
    return NAN;
}

static inline uint32_t htm_parts(uint32_t total, uint32_t part)
{
    return (total + part - 1) / part;
}

static inline uint32_t htm_least(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

/* Returns the name of a parameter that is missing or out of range, or NULL. */
static inline const char *htm_shape_read(const kgen_parameter *list, size_t count, htm_shape *s)
{
    static const char *const inhibitions[] = {HTM_INHIBITIONS, NULL};
    static const char *const truths[] = {"false", "true", NULL};
    double columns = htm_parameter(list, count, "spatial_pooler.columns", NULL);
    bool raw = htm_parameter(list, count, "input_bits", NULL) != 0;
    bool counted = htm_parameter(list, count, "spatial_pooler.active_columns", NULL) != 0;
    const struct {
        const char *name;
        uint32_t *value;
        double scale, least, most;
        const char *const *choices;
    } rows[] = {
        {raw ? "input_bits" : "encoders.bits", &s->input_bits, 1, 1, HTM_MOST_INPUT_BITS, NULL},
        {"spatial_pooler.columns", &s->columns, 1, 1, HTM_MOST_COLUMNS, NULL},
        {counted ? "spatial_pooler.active_columns" : "spatial_pooler.sparsity", &s->active_columns,
         counted ? 1 : columns, 0, fmin(columns, HTM_MOST_ACTIVE), NULL},
        {"spatial_pooler.inhibition", &s->inhibition, 1, 0, HTM_THRESHOLD, inhibitions},
        {"spatial_pooler.inhibition_radius", &s->inhibition_radius, 1, 1, HTM_MOST_COLUMNS, NULL},
        {"spatial_pooler.stimulus_threshold", &s->stimulus_threshold, 1, 0, 65535, NULL},
        {"spatial_pooler.duty_cycle_period", &s->duty_period, 1, 1, 1 << 30, NULL},
        {"spatial_pooler.boost_strength", &s->boost_slope, 0x1.71547652b82fep16, 0, 1e8, NULL},
        {"spatial_pooler.min_pct_overlap_duty_cycle", &s->weak_share, 1 << 30, 0, 1 << 30, NULL},
        {"temporal_memory.cells_per_column", &s->cells, 1, 1, 32, NULL},
        {"temporal_memory.max_segments", &s->max_segments, 1, 1, HTM_MOST_SEGMENTS, NULL},
        {"temporal_memory.max_synapses_per_segment", &s->max_synapses, 1, 1, 255, NULL},
        {"temporal_memory.repeat_winners", &s->repeat_winners, 1, 0, 1, truths},
    };
    for (size_t k = 0; k < sizeof rows / sizeof *rows; k++) {
        double value = htm_parameter(list, count, rows[k].name, rows[k].choices);
        value = round(value * rows[k].scale);
        if (!(value >= rows[k].least && value <= rows[k].most))
            return rows[k].name;
        *rows[k].value = (uint32_t)value;
    }
    return NULL;
}

/* Returns what is wrong with the parameters, or NULL. */
static inline const char *htm_shape_derive(const kgen_parameter *list, size_t count, htm_shape *s)
{
    *s = (htm_shape){0};
    const char *fault = htm_shape_read(list, count, s);
    if (fault)
        return fault;
    s->active_columns += s->active_columns == 0;
    s->most_active = s->inhibition == HTM_GLOBAL ? s->active_columns : 4 * s->active_columns;
    s->most_active = htm_least(s->most_active, htm_least(s->columns, HTM_MOST_ACTIVE));
    s->inhibition_radius = htm_least(s->inhibition_radius, (s->columns - 1) / 2);
    s->input_pitch = htm_parts(s->input_bits, 8) * 8;
    s->column_words = htm_parts(s->columns, 32);
    s->segment_words = htm_parts(s->max_segments, 32);
    while (1u << s->cell_shift < s->cells)
        s->cell_shift++;
    while ((s->columns - 1) >> s->index_shift >= HTM_MOST_INDEX_ROWS)
        s->index_shift++;
    s->index_rows = ((s->columns - 1) >> s->index_shift) + 1;
    s->synapse_slots = htm_parts(s->max_synapses, HTM_CHUNK) * HTM_CHUNK;
    s->source_bytes = s->columns << s->cell_shift <= 1 << 16 ? 2 : 4;
    s->segment_pitch = s->synapse_slots * (s->source_bytes + 2) / 4;
    for (s->mask_pitch = 1; s->mask_pitch * HTM_CHUNK < s->synapse_slots;)
        s->mask_pitch *= 2;
    s->heats = htm_parts(2 * s->active_columns, 32) * 32;
    s->most_contenders =
        htm_least(s->columns, s->active_columns * 8 * htm_parts(4 * s->column_words, s->heats));
    /* No less than the scratch of state.h, which asserts so. */
    s->scratch_words = 80 + HTM_SHORTLIST + 68 * s->column_words + s->segment_words +
                       (10 + htm_parts(s->cells * s->source_bytes, 4)) * s->most_active + s->heats +
                       s->most_contenders + 17 * htm_parts(s->input_bits, 32);

#define HTM_ARRAY_SIZE(name, words) words,
    const uint64_t sizes[] = {HTM_ARRAYS(HTM_ARRAY_SIZE, s)};
    uint64_t words = 0;
    for (int k = 0; k < HTM_ARRAY_COUNT; k++) {
        s->at[k] = (uint32_t)words;
        words += (sizes[k] + 31) / 32 * 32;
    }
    s->stream_words = (uint32_t)words;
    return words > 1 << 29 ? "a stream would take more than 2 GiB" : NULL;
}

#endif

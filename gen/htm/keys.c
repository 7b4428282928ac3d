/* The keys of an htm spec, and the checks between them. */
#include "templates/htm/keys.h"
#include "gen/htm/detector_keys.h"
#include "gen/htm/htm.h"
#include "templates/htm/shape.h"

#include <kgen/htm.h>

#include <inttypes.h>

#define ACTIVE_COLUMNS "spatial_pooler.active_columns"
#define SPARSITY "spatial_pooler.sparsity"
#define ACTIVATION "temporal_memory.activation_threshold"
#define MATCHING "temporal_memory.min_threshold"
#define MOST_SYNAPSES "temporal_memory.max_synapses_per_segment"
#define NEW_SYNAPSES "temporal_memory.max_new_synapse_count"

static int64_t whole(const spec *s, const char *name)
{
    const kgen_parameter *p = spec_parameter(s, name);
    return p ? p->integers[0] : 0;
}

static bool is_written(const spec *s, const char *name)
{
    return s->origins[spec_parameter(s, name) - s->parameters] != NULL;
}

static bool check_inputs(job *j, const spec *s)
{
    int64_t raw = whole(s, "input_bits"), encoded = whole(s, "encoders.bits");
    if (raw == 0 && encoded == 0) {
        fail_input(j, spec_where(s, "input_bits"), "the model has no input");
        return advise(j, "add `encoders`, or `input_bits` for raw bit vectors");
    }
    if (raw != 0 && encoded != 0 && raw != encoded) {
        fail_input(j, spec_where(s, "input_bits"),
                   "input_bits is %" PRId64 ", but the encoders give %" PRId64, raw, encoded);
        return advise(j, "remove one of input_bits and encoders");
    }
    if (encoded > HTM_MOST_INPUT_BITS)
        return fail_input(j, spec_where(s, "encoders.bits"),
                          "the encoders give %" PRId64 " bits, but the most is %d", encoded,
                          HTM_MOST_INPUT_BITS);
    return true;
}

/* That a key is no larger than a quantity that another decides. */
static bool check_within(job *j, const spec *s, const char *name, const char *bound, int64_t most,
                         const char *consequence)
{
    if (whole(s, name) <= most)
        return true;
    fail_input(j, spec_where(s, is_written(s, name) ? name : bound),
               "%s is %" PRId64 ", but %s is only %" PRId64 ", so %s", name, whole(s, name), bound,
               most, consequence);
    return advise(j, "lower %s, or raise %s", name, bound);
}

static bool check_thresholds(job *j, const spec *s, const htm_shape *shape)
{
    static const char never[] = "no segment could ever predict";
    return check_within(j, s, ACTIVATION, ACTIVE_COLUMNS, shape->active_columns, never) &&
           check_within(j, s, ACTIVATION, MOST_SYNAPSES, shape->max_synapses, never) &&
           check_within(j, s, ACTIVATION, NEW_SYNAPSES, whole(s, NEW_SYNAPSES), never) &&
           check_within(j, s, MATCHING, ACTIVATION, whole(s, ACTIVATION),
                        "a segment could predict without matching");
}

/* A step that rounds to nothing would silently turn learning off. */
static bool check_steps(job *j, const spec *s)
{
    static const char *const steps[] = {
        "spatial_pooler.syn_perm_active_inc", "spatial_pooler.syn_perm_inactive_dec",
        "temporal_memory.permanence_increment", "temporal_memory.permanence_decrement",
        "temporal_memory.predicted_segment_decrement"};
    for (size_t k = 0; k < COUNT_OF(steps); k++) {
        double step = spec_parameter(s, steps[k])->reals[0];
        if (step > 0 && step * KGEN_HTM_PERMANENCE_ONE < 0.5) {
            fail_input(j, spec_where(s, steps[k]), "%s is %g, which rounds to 0", steps[k], step);
            return advise(j, "permanences move in steps of %g", 1.0 / KGEN_HTM_PERMANENCE_ONE);
        }
    }
    return true;
}

static bool check(job *j, const spec *s)
{
    if (whole(s, ACTIVE_COLUMNS) != 0 && is_written(s, SPARSITY)) {
        fail_input(j, spec_where(s, SPARSITY), "both %s and %s are given", ACTIVE_COLUMNS,
                   SPARSITY);
        return advise(j, "keep one; `active_columns: 0` leaves it to sparsity");
    }
    int64_t columns = whole(s, "spatial_pooler.columns");
    if (!check_inputs(j, s) || !check_within(j, s, ACTIVE_COLUMNS, "spatial_pooler.columns",
                                             columns, "there cannot be so many winners"))
        return false;
    htm_shape shape;
    const char *fault = htm_shape_derive(s->parameters, s->parameter_count, &shape);
    if (fault) {
        fail_input(j, (location){.file = s->file}, "the model is too large: %s", fault);
        return advise(j, "lower the columns, the active columns, the input bits or max_segments");
    }
    if (shape.inhibition == HTM_THRESHOLD && shape.boost_slope) {
        fail_input(j, spec_where(s, "spatial_pooler.boost_strength"),
                   "boosting has no effect with `inhibition: threshold`");
        return advise(j, "remove boost_strength: the thresholds already even out the columns");
    }
    return check_within(j, s, "spatial_pooler.stimulus_threshold", "input_bits", shape.input_bits,
                        "no column could ever be active") &&
           check_thresholds(j, s, &shape) && check_steps(j, s);
}

static const char *const inhibitions[] = {HTM_INHIBITIONS, NULL};
static const char *const truths[] = {"false", "true", NULL};
static const char *const schedule_kinds[] = {"auto", "streams", "fused", NULL};

#define KEY_WHOLE KEY_INTEGER
#define RUN_TIME(section, member, kind, value, low, high, text) \
    {HTM_KEY_NAME(section, member),                             \
     KEY_##kind,                                                \
     .fallback = (value),                                       \
     .least = (low),                                            \
     .most = (high),                                            \
     .help = (text)},
#define COMPILED(name, kind, value, low, high, text)                        \
    {name,           KEY_##kind,       .fallback = (value), .least = (low), \
     .most = (high), .compiled = true, .help = (text)}

static const spec_key keys[] = {
    COMPILED("input_bits", WHOLE, "0", 0, HTM_MOST_INPUT_BITS,
             "the length of a raw input vector; 0 takes it from the encoders"),
    COMPILED("spatial_pooler.columns", WHOLE, "2048", 1, HTM_MOST_COLUMNS, "they form a ring"),
    COMPILED(ACTIVE_COLUMNS, WHOLE, "0", 0, HTM_MOST_ACTIVE,
             "winners a step; 0 takes them from sparsity"),
    COMPILED(SPARSITY, REAL, "0.02", 0.00001, 1,
             "winners as a share of the columns, rounded to the nearest count"),
    {"spatial_pooler.inhibition", KEY_CHOICE, .fallback = "global", .choices = inhibitions,
     .compiled = true,
     .help = "a column wins against all, against its neighbours, or against its own threshold"},
    COMPILED("spatial_pooler.inhibition_radius", WHOLE, "128", 1, 4096,
             "neighbours on either side, for `inhibition: local`"),
    COMPILED("spatial_pooler.stimulus_threshold", WHOLE, "0", 0, HTM_MOST_INPUT_BITS,
             "the least overlap of a winner"),
    COMPILED("spatial_pooler.boost_strength", REAL, "0", 0, 1000,
             "how much columns that seldom win are favoured"),
    COMPILED("spatial_pooler.duty_cycle_period", WHOLE, "1000", 1, 1000000,
             "learning steps over which a column's activity is averaged"),
    COMPILED("spatial_pooler.min_pct_overlap_duty_cycle", REAL, "0", 0, 1,
             "a column that overlaps less often than this share of the best is strengthened"),
    COMPILED("temporal_memory.cells_per_column", WHOLE, "32", 1, 32, "contexts for each column"),
    COMPILED("temporal_memory.max_segments", WHOLE, "4096", 1, HTM_MOST_SEGMENTS,
             "the pool of one stream; when it is full, old segments make room"),
    COMPILED(MOST_SYNAPSES, WHOLE, "128", 1, 255, "a full segment gives up its weakest"),
    {"temporal_memory.repeat_winners", KEY_CHOICE, .fallback = "true", .choices = truths,
     .compiled = true,
     .help = "a surprised column keeps its last winner cell, so that a constant is soon predicted"},
    /* clang-format off */
    HTM_RUN_TIME_KEYS(RUN_TIME)
    HTM_DETECTOR_KEYS
    /* clang-format on */
    {"schedule.kind", KEY_CHOICE, .fallback = "auto", .choices = schedule_kinds,
     .help = "a work-group for each stream, or each stream fused across groups"},
    COMPILED("schedule.group_items", WHOLE, "0", 0, 1024,
             "work-items for each stream on a GPU; 0 suits them to the device"),
    {"bench.rows", KEY_INTEGER, .fallback = "1000", .least = 1, .most = 1000000,
     .help = "the rows of each stream that `kgen bench` times"},
    {"bench.streams", KEY_INTEGER, .fallback = "1", .least = 1, .most = 1000000,
     .help = "the streams that `kgen bench` times"},
};

const gen_family htm_generator = {
    .name = "htm",
    .help = "hierarchical temporal memory: anomaly scores for many streams",
    .preset = HTM_PRESET,
    .keys = keys,
    .key_count = COUNT_OF(keys),
    .check = check,
    .generate = htm_generate,
};

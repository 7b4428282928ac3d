/* A stream's state as bytes. docs/htm-model.md describes the format. */
#include "runtime/htm/model.h"

#define XXH_INLINE_ALL
#include <stdlib.h>
#include <xxhash.h>

static const char magic[4] = {'K', 'H', 'T', 'M'};
enum { VERSION = 1, CHECKSUM_BYTES = 8 };

/* One walk over the state both writes and reads it, so the two cannot disagree. */
typedef struct {
    bool reading, failed;
    uint8_t *output;
    const uint8_t *input;
    size_t at, size;
} coder;

static uint8_t code_byte(coder *c, uint8_t byte)
{
    if (!c->reading && !c->failed && c->at == c->size) {
        size_t size = 2 * c->size + 4096;
        uint8_t *larger = realloc(c->output, size);
        c->output = larger ? larger : c->output;
        c->size = larger ? size : c->size;
    }
    c->failed |= c->at == c->size;
    if (c->failed)
        return 0;
    return c->reading ? c->input[c->at++] : (c->output[c->at++] = byte);
}

/* Seven bits a byte, lowest first. Returns the value that was read or written, or 0 if it is above
 * `most`. */
static uint64_t code(coder *c, uint64_t value, uint64_t most)
{
    uint64_t result = 0;
    uint8_t byte = 0x80;
    for (int shift = 0; byte & 0x80 && shift < 64; shift += 7, value >>= 7) {
        byte = code_byte(c, (uint8_t)((value & 0x7f) | (value > 0x7f ? 0x80 : 0)));
        result |= (uint64_t)(byte & 0x7f) << shift;
    }
    c->failed |= result > most;
    return c->failed ? 0 : result;
}

static void code_word(coder *c, uint32_t *value)
{
    *value = (uint32_t)code(c, *value, UINT32_MAX);
}

static uint64_t code_fixed(coder *c, uint64_t value, int bytes)
{
    uint64_t result = 0;
    for (int k = 0; k < bytes; k++)
        result |= (uint64_t)code_byte(c, (uint8_t)(value >> 8 * k)) << 8 * k;
    return result;
}

/* The keys under which a state was saved, in an order that may only grow. */
static kgen_status code_keys(coder *c, const kgen_htm *model, kgen_error *error)
{
    const htm_shape *s = &model->shape;
#define RUN_TIME(section, member, ...) {HTM_KEY_NAME(section, member), model->config.member},
    const struct {
        const char *name;
        double value;
    } keys[] = {{"input_bits", s->input_bits},
                {"spatial_pooler.columns", s->columns},
                {"spatial_pooler.active_columns", s->active_columns},
                {"spatial_pooler.inhibition", s->inhibition},
                {"spatial_pooler.inhibition_radius", s->inhibition_radius},
                {"spatial_pooler.stimulus_threshold", s->stimulus_threshold},
                {"spatial_pooler.boost_strength", s->boost_slope},
                {"spatial_pooler.duty_cycle_period", s->duty_period},
                {"spatial_pooler.min_pct_overlap_duty_cycle", s->weak_share},
                {"temporal_memory.cells_per_column", s->cells},
                {"temporal_memory.max_segments", s->max_segments},
                {"temporal_memory.max_synapses_per_segment", s->max_synapses},
                {"temporal_memory.repeat_winners", s->repeat_winners},
                HTM_RUN_TIME_KEYS(RUN_TIME)};
    for (size_t k = 0; k < sizeof keys / sizeof *keys; k++) {
        uint64_t bits;
        double value = keys[k].value + 0.0; /* -0 is 0 */
        memcpy(&bits, &value, sizeof bits);
        if (code_fixed(c, bits, sizeof bits) != bits && !c->failed)
            return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                             "the state was saved under another %s\n"
                             "use the spec that it was saved with, or start afresh",
                             keys[k].name);
    }
    return KGEN_OK;
}

/* The pools follow from the seed, and most permanences are as they began or at an end of their
 * range, so a changed pool takes two bits a synapse for those, and two bytes for each other. */
enum { AS_FIRST, ZERO, ONE, OTHER };

static void code_pool(coder *c, uint16_t *pool, const uint16_t *first, uint32_t inputs)
{
    for (uint32_t i = 0; i < inputs; i += 4) {
        uint32_t count = htm_least(4, inputs - i), kinds = 0;
        for (uint32_t k = 0; k < count; k++) {
            uint16_t p = pool[i + k];
            uint32_t end = p == 0 ? ZERO : p == KGEN_HTM_PERMANENCE_ONE ? ONE : OTHER;
            kinds |= (p == first[i + k] ? AS_FIRST : end) << 2 * k;
        }
        kinds = code_byte(c, (uint8_t)kinds);
        for (uint32_t k = 0; k < count; k++, kinds >>= 2)
            if (kinds % 4 == OTHER)
                pool[i + k] = (uint16_t)code_fixed(c, pool[i + k], 2);
            else if (kinds % 4 != AS_FIRST)
                pool[i + k] = kinds % 4 == ONE ? KGEN_HTM_PERMANENCE_ONE : 0;
    }
}

static void code_column(coder *c, const kgen_htm *model, kgen_htm_state *state, size_t number)
{
    enum { HAS_POOL = 1, HAS_CELLS = 2, HAS_AVERAGES = 4 };
    uint32_t inputs = model->shape.input_bits;
    uint16_t *pool = state->permanences + number * inputs;
    const uint16_t *first = model->first_permanences + number * inputs;
    kgen_htm_column *column = &state->columns[number];
    uint32_t change = (uint32_t)column->threshold_change;
    uint64_t parts =
        code(c,
             (memcmp(pool, first, inputs * sizeof *pool) != 0 ? HAS_POOL : 0) |
                 (column->active_cells ? HAS_CELLS : 0) |
                 (column->active_duty | column->overlap_duty | change ? HAS_AVERAGES : 0),
             7);
    if (parts & HAS_POOL)
        code_pool(c, pool, first, inputs);
    if (parts & HAS_CELLS) {
        code_word(c, &column->active_cells);
        code_word(c, &column->winner_cells);
    }
    if (parts & HAS_AVERAGES) {
        code_word(c, &column->active_duty);
        code_word(c, &column->overlap_duty);
        code_word(c, &change);
        column->threshold_change = (int32_t)change;
    }
}

static void code_segment(coder *c, const htm_shape *s, kgen_htm_state *state, size_t slot)
{
    kgen_htm_segment *g = &state->segments[slot];
    g->size = (uint32_t)code(c, g->size, s->max_synapses);
    if (g->size == 0)
        return;
    code_word(c, &g->cell);
    code_word(c, &g->last_used);
    kgen_htm_synapse *y = state->synapses + slot * s->max_synapses;
    for (uint32_t k = 0, source = 0; k < g->size; k++) {
        source += (uint32_t)code(c, (uint32_t)(y[k].source - source), UINT32_MAX);
        y[k] = (kgen_htm_synapse){source, (uint32_t)code_fixed(c, y[k].permanence, 2)};
    }
}

static kgen_status code_state(coder *c, const kgen_htm *model, kgen_htm_state *state,
                              kgen_error *error)
{
    const htm_shape *s = &model->shape;
    for (size_t k = 0; k < sizeof magic; k++)
        code_byte(c, (uint8_t)magic[k]);
    if (code(c, VERSION, UINT64_MAX) > VERSION)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                         "the state was saved by a later release\nupdate kgen");
    TRY(code_keys(c, model, error));
    kgen_htm_counts *n = &state->counts;
    uint64_t *counts[] = {&n->steps, &n->learning_steps, &n->evicted_segments,
                          &n->refused_segments};
    for (size_t k = 0; k < sizeof counts / sizeof *counts; k++)
        *counts[k] = code(c, *counts[k], UINT64_MAX);
    code_word(c, &state->least_overlap_duty);
    for (size_t column = 0; column < s->columns; column++)
        code_column(c, model, state, column);
    uint64_t extent = s->max_segments;
    while (extent > 0 && state->segments[extent - 1].size == 0)
        extent--;
    extent = code(c, extent, s->max_segments);
    for (size_t slot = 0; slot < extent; slot++)
        code_segment(c, s, state, slot);
    return KGEN_OK;
}

kgen_status kgen_htm_save(kgen_htm *model, uint32_t stream, void **bytes, size_t *size,
                          kgen_error *error)
{
    *bytes = NULL;
    *size = 0;
    kgen_htm_state *state;
    TRY(kgen_htm_get_state(model, stream, &state, error));
    coder c = {0};
    code_state(&c, model, state, NULL);
    free(state);
    if (!c.failed)
        code_fixed(&c, XXH64(c.output, c.at, 0), CHECKSUM_BYTES);
    if (c.failed) {
        free(c.output);
        return model_no_memory(error);
    }
    *bytes = c.output;
    *size = c.at;
    return KGEN_OK;
}

static kgen_status fail_damaged(kgen_error *error)
{
    return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                     "the state is damaged, or is none of an htm stream\n"
                     "use an earlier copy, or start afresh");
}

kgen_status kgen_htm_load(kgen_htm *model, uint32_t stream, kgen_bytes saved, kgen_error *error)
{
    if (saved.size < sizeof magic + CHECKSUM_BYTES || memcmp(saved.data, magic, sizeof magic) != 0)
        return fail_damaged(error);
    size_t size = saved.size - CHECKSUM_BYTES;
    coder c = {.reading = true, .input = saved.data, .at = size, .size = saved.size};
    if (code_fixed(&c, 0, CHECKSUM_BYTES) != XXH64(saved.data, size, 0))
        return fail_damaged(error);
    kgen_htm_state *state = state_create(model);
    if (!state)
        return model_no_memory(error);
    c.at = 0;
    c.size = size;
    kgen_status status = code_state(&c, model, state, error);
    if (status == KGEN_OK)
        status = c.failed || c.at != size ? fail_damaged(error)
                                          : kgen_htm_set_state(model, stream, state, error);
    free(state);
    return status;
}

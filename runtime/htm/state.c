/* Between a stream's state in plain form and its image on the device, indexes included. */
#include "runtime/htm/model.h"

#include <inttypes.h>
#include <stdlib.h>

#define ARRAY(name) (image + s->at[HTM_##name])

kgen_htm_state *state_create(const kgen_htm *model)
{
    const htm_shape *s = &model->shape;
    size_t synapses = (size_t)s->max_segments * s->max_synapses;
    size_t permanence_bytes = sizeof(uint16_t) * s->columns * s->input_bits;
    kgen_htm_state *state = calloc(1, sizeof *state + s->columns * sizeof *state->columns +
                                          s->max_segments * sizeof *state->segments +
                                          synapses * sizeof *state->synapses + permanence_bytes);
    if (!state)
        return NULL;
    state->columns = (kgen_htm_column *)(state + 1);
    state->segments = (kgen_htm_segment *)(state->columns + s->columns);
    state->synapses = (kgen_htm_synapse *)(state->segments + s->max_segments);
    state->permanences = (uint16_t *)(state->synapses + synapses);
    memcpy(state->permanences, model->first_permanences, permanence_bytes);
    return state;
}

static uint32_t device_cell(const htm_shape *s, uint32_t cell)
{
    return cell / s->cells << s->cell_shift | cell % s->cells;
}

static uint32_t plain_cell(const htm_shape *s, uint32_t cell)
{
    return (cell >> s->cell_shift) * s->cells + (cell & ((1u << s->cell_shift) - 1));
}

/* Where, in bytes from the start of the image, synapse k of a segment has its two parts. */
static size_t source_offset(const htm_shape *s, size_t slot, size_t k)
{
    return sizeof(uint32_t) * (s->at[HTM_SYNAPSES] + slot * s->segment_pitch) + k * s->source_bytes;
}

static size_t permanence_offset(const htm_shape *s, size_t slot, size_t k)
{
    return source_offset(s, slot, s->synapse_slots) + k * sizeof(uint16_t);
}

/* To the device ------------------------------------------------------------------------------ */

static kgen_status refuse(kgen_error *error, const char *part, uint32_t number, const char *fault)
{
    return kgen_fail(error, KGEN_ERROR_ARGUMENT, "%s %" PRIu32 " of the state %s", part, number,
                     fault);
}

static kgen_status pack_pool(const kgen_htm *model, const uint16_t *pool, uint32_t column,
                             uint32_t *image, kgen_error *error)
{
    const htm_shape *s = &model->shape;
    char *row = (char *)ARRAY(PERMANENCES) + sizeof *pool * column * s->input_pitch;
    memset(row, 0xff, sizeof *pool * s->input_pitch);
    memcpy(row, pool, sizeof *pool * s->input_bits);
    uint32_t *connected = ARRAY(CONNECTED) + column / 32, least = model->rules.pooler_connected;
    bool too_large = false;
    for (uint32_t input = 0; input < s->input_bits; input++) {
        bool present = pool[input] != KGEN_HTM_NOT_IN_POOL;
        too_large |= present & (pool[input] > KGEN_HTM_PERMANENCE_ONE);
        connected[(size_t)input * s->column_words] |= (uint32_t)(present & (pool[input] >= least))
                                                      << column % 32;
    }
    return too_large ? refuse(error, "column", column, "has a permanence above one") : KGEN_OK;
}

static kgen_status pack_column(const htm_shape *s, const kgen_htm_column *c, uint32_t column,
                               uint32_t *image, htm_header *header, kgen_error *error)
{
    const int32_t most = 1 << 30;
    if (c->active_cells >> (s->cells - 1) > 1 || c->winner_cells & ~c->active_cells ||
        (c->active_cells && !c->winner_cells))
        return refuse(error, "column", column, "has impossible active or winner cells");
    if (c->active_duty > 3u << 29 || c->overlap_duty > 3u << 29 || c->threshold_change > most ||
        c->threshold_change < -most)
        return refuse(error, "column", column, "has a duty or a threshold out of range");
    if (s->boost_slope)
        ARRAY(ACTIVE_DUTY)[column] = c->active_duty;
    if (s->weak_share)
        ARRAY(OVERLAP_DUTY)[column] = c->overlap_duty;
    if (s->inhibition == HTM_THRESHOLD)
        ARRAY(THRESHOLDS)[column] = (uint32_t)c->threshold_change;
    if (!c->active_cells)
        return KGEN_OK;
    if (header->active_count == s->most_active)
        return refuse(error, "column", column, "is active beyond most_active_columns");
    uint32_t rank = header->active_count++;
    ARRAY(LAST_COLUMNS)[rank] = column;
    ARRAY(LAST_ACTIVE)[rank] = c->active_cells;
    ARRAY(LAST_WINNERS)[rank] = c->winner_cells;
    header->winner_count += (uint32_t)__builtin_popcount(c->winner_cells);
    return KGEN_OK;
}

static kgen_status pack_segment(const kgen_htm *model, const kgen_htm_state *state, uint32_t slot,
                                uint32_t *image, kgen_error *error)
{
    const htm_shape *s = &model->shape;
    const kgen_htm_segment *g = &state->segments[slot];
    uint32_t cells = s->columns * s->cells, bit = 1u << slot % 32;
    if (g->size > s->max_synapses || g->cell >= cells)
        return refuse(error, "segment", slot, "has too many synapses, or is on no cell");
    uint8_t *on_cell = (uint8_t *)ARRAY(CELL_SEGMENTS) + device_cell(s, g->cell);
    if ((*on_cell)++ == model->rules.segments_per_cell)
        return refuse(error, "segment", slot, "is on its cell beyond max_segments_per_cell");
    ARRAY(LIVE)[slot / 32] |= bit;
    ARRAY(SEGMENT_CELLS)[slot] = device_cell(s, g->cell);
    ARRAY(SEGMENT_USED)[slot] = g->last_used;
    const kgen_htm_synapse *y = state->synapses + (size_t)slot * s->max_synapses;
    for (uint32_t k = 0; k < g->size; k++) {
        if (y[k].source >= cells || (k && y[k].source <= y[k - 1].source) || !y[k].permanence ||
            y[k].permanence > KGEN_HTM_PERMANENCE_ONE)
            return refuse(error, "segment", slot, "has a synapse out of order or out of range");
        uint32_t source = device_cell(s, y[k].source);
        memcpy((char *)image + source_offset(s, slot, k), &source, s->source_bytes);
        memcpy((char *)image + permanence_offset(s, slot, k), &y[k].permanence, sizeof(uint16_t));
        uint32_t connected = y[k].permanence >= model->rules.connected;
        ARRAY(MASKS)
        [slot * s->mask_pitch + k / HTM_CHUNK] |= (connected << HTM_CHUNK | 1) << k % HTM_CHUNK;
        size_t row = source >> (s->cell_shift + s->index_shift);
        uint32_t *index = &ARRAY(INDEX)[row * s->segment_words + slot / 32];
        ((uint8_t *)ARRAY(SEGMENT_REPEATS))[slot] += (*index & bit) != 0;
        *index |= bit;
    }
    return KGEN_OK;
}

static kgen_status pack(const kgen_htm *model, const kgen_htm_state *state, uint32_t *image,
                        kgen_error *error)
{
    const htm_shape *s = &model->shape;
    const kgen_htm_counts *counts = &state->counts;
    htm_header header = {counts->steps, counts->learning_steps, counts->evicted_segments,
                         counts->refused_segments, .least_overlap_duty = state->least_overlap_duty};
    for (uint32_t column = 0; column < s->columns; column++) {
        TRY(pack_pool(model, state->permanences + (size_t)column * s->input_bits, column, image,
                      error));
        TRY(pack_column(s, &state->columns[column], column, image, &header, error));
    }
    for (uint32_t slot = 0; slot < s->max_segments; slot++)
        if (state->segments[slot].size) {
            TRY(pack_segment(model, state, slot, image, error));
            header.extent = slot + 1;
        }
    memcpy(image, &header, sizeof header);
    return KGEN_OK;
}

kgen_status state_write(kgen_htm *model, const kgen_htm_state *state, kgen_buffer *target,
                        size_t offset, kgen_error *error)
{
    uint32_t *image = calloc(1, model->info.stream_bytes);
    if (!image)
        return model_no_memory(error);
    kgen_status status = pack(model, state, image, error);
    if (status == KGEN_OK)
        status =
            kgen_buffer_write(model->queue, target, offset, image, model->info.stream_bytes, error);
    status = model_finish(model, status, error);
    free(image);
    return status;
}

kgen_status kgen_htm_set_state(kgen_htm *model, uint32_t stream, const kgen_htm_state *state,
                               kgen_error *error)
{
    TRY(model_check_stream(model, stream, error));
    return state_write(model, state, model_bank(model, stream), model_offset(model, stream), error);
}

/* From the device ---------------------------------------------------------------------------- */

static kgen_status fetch(kgen_htm *model, uint32_t stream, size_t first, size_t words,
                         uint32_t *image, kgen_error *error)
{
    kgen_status status = kgen_buffer_read(model->queue, model_bank(model, stream),
                                          model_offset(model, stream) + sizeof *image * first,
                                          image + first, sizeof *image * words, error);
    return model_finish(model, status, error);
}

static htm_header unpack_counts(const htm_shape *s, const uint32_t *image, kgen_htm_counts *counts)
{
    htm_header header;
    memcpy(&header, image, sizeof header);
    *counts = (kgen_htm_counts){header.steps, header.learning_steps, header.evicted_segments,
                                header.refused_segments, 0};
    for (uint32_t w = 0; w < s->segment_words; w++)
        counts->segments += (uint32_t)__builtin_popcount(ARRAY(LIVE)[w]);
    return header;
}

kgen_status kgen_htm_read_counts(kgen_htm *model, uint32_t stream, kgen_htm_counts *counts,
                                 kgen_error *error)
{
    TRY(model_check_stream(model, stream, error));
    size_t words = model->shape.at[HTM_LIVE + 1];
    uint32_t *image = calloc(words, sizeof *image);
    if (!image)
        return model_no_memory(error);
    kgen_status status = fetch(model, stream, 0, words, image, error);
    if (status == KGEN_OK)
        unpack_counts(&model->shape, image, counts);
    free(image);
    return status;
}

static void unpack_columns(const htm_shape *s, const uint32_t *image, const htm_header *header,
                           kgen_htm_state *state)
{
    for (size_t column = 0; column < s->columns; column++) {
        memcpy(state->permanences + column * s->input_bits,
               ARRAY(PERMANENCES) + column * s->input_pitch / 2, sizeof(uint16_t) * s->input_bits);
        kgen_htm_column *c = &state->columns[column];
        c->active_duty = s->boost_slope ? ARRAY(ACTIVE_DUTY)[column] : 0;
        c->overlap_duty = s->weak_share ? ARRAY(OVERLAP_DUTY)[column] : 0;
        c->threshold_change =
            s->inhibition == HTM_THRESHOLD ? (int32_t)ARRAY(THRESHOLDS)[column] : 0;
    }
    for (uint32_t rank = 0; rank < header->active_count; rank++) {
        kgen_htm_column *c = &state->columns[ARRAY(LAST_COLUMNS)[rank]];
        c->active_cells = ARRAY(LAST_ACTIVE)[rank];
        c->winner_cells = ARRAY(LAST_WINNERS)[rank];
    }
}

static void unpack_segment(const htm_shape *s, const uint32_t *image, uint32_t slot,
                           kgen_htm_state *state)
{
    kgen_htm_synapse *sorted = state->synapses + (size_t)slot * s->max_synapses;
    uint32_t size = 0;
    for (size_t k = 0; k < s->synapse_slots && size < s->max_synapses; k++) {
        if (!(ARRAY(MASKS)[(size_t)slot * s->mask_pitch + k / HTM_CHUNK] >> k % HTM_CHUNK & 1))
            continue;
        kgen_htm_synapse y = {0};
        memcpy(&y.source, (const char *)image + source_offset(s, slot, k), s->source_bytes);
        memcpy(&y.permanence, (const char *)image + permanence_offset(s, slot, k),
               sizeof(uint16_t));
        y.source = plain_cell(s, y.source);
        uint32_t at = size++;
        for (; at > 0 && sorted[at - 1].source > y.source; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = y;
    }
    if (size)
        state->segments[slot] = (kgen_htm_segment){size, plain_cell(s, ARRAY(SEGMENT_CELLS)[slot]),
                                                   ARRAY(SEGMENT_USED)[slot]};
}

static kgen_status unpack(kgen_htm *model, uint32_t stream, uint32_t *image, kgen_htm_state *state,
                          kgen_error *error)
{
    const htm_shape *s = &model->shape;
    TRY(fetch(model, stream, 0, s->at[HTM_PERMANENCES + 1], image, error));
    htm_header header = unpack_counts(s, image, &state->counts);
    TRY(fetch(model, stream, s->at[HTM_SYNAPSES], (size_t)header.extent * s->segment_pitch, image,
              error));
    state->least_overlap_duty = header.least_overlap_duty;
    unpack_columns(s, image, &header, state);
    for (uint32_t slot = 0; slot < header.extent; slot++)
        unpack_segment(s, image, slot, state);
    return KGEN_OK;
}

kgen_status kgen_htm_get_state(kgen_htm *model, uint32_t stream, kgen_htm_state **state,
                               kgen_error *error)
{
    *state = NULL;
    TRY(model_check_stream(model, stream, error));
    kgen_htm_state *made = state_create(model);
    uint32_t *image = calloc(1, model->info.stream_bytes);
    kgen_status status =
        made && image ? unpack(model, stream, image, made, error) : model_no_memory(error);
    free(image);
    if (status == KGEN_OK)
        *state = made;
    else
        free(made);
    return status;
}

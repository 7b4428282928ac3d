#include "tools/htm/verify_twin.h"

#include <stdlib.h>
#include <string.h>

uint32_t htm_draw(uint64_t seed, uint64_t position, uint32_t bound)
{
    return (uint32_t)((seeded_uniform(seed, position) + 1.0) / 2 * bound);
}

void htm_scatter(uint8_t *vector, uint32_t bits, uint32_t count, uint64_t seed)
{
    for (uint32_t k = 0; k < count; k++) {
        uint32_t at = htm_draw(seed, k, bits);
        for (uint32_t tried = 0; vector[at] && tried < bits; tried++)
            at = (at + 1) % bits;
        vector[at] = 1;
    }
}

bool twin_succeeded(twin *w, kgen_status status, const kgen_error *error)
{
    return status == KGEN_OK || fail_runtime(w->job, error);
}

bool twin_add_stream(twin *w)
{
    kgen_error error;
    uint32_t stream = w->info->streams;
    return twin_succeeded(w, kgen_htm_add_streams(w->model, 1, &error), &error) &&
           twin_succeeded(w, kgen_htm_get_state(w->model, stream, &w->states[stream], &error),
                          &error);
}

bool twin_open(twin *w, job *j, const workbench *bench, const kgen_htm_config *config)
{
    kgen_error error;
    *w = (twin){.job = j, .bench = bench};
    if (config)
        w->config = *config;
    else if (kgen_htm_defaults(bench->bundle, &w->config, &error))
        return fail_runtime(j, &error);
    if (kgen_htm_create(bench->program, bench->stream, &w->config, &w->model, &error))
        return fail_runtime(j, &error);
    w->info = kgen_htm_describe(w->model);
    w->oracle = htm_oracle_create(j, bench->bundle, &w->config, w->info);
    return twin_add_stream(w);
}

void twin_close(twin *w)
{
    kgen_htm_destroy(w->model);
    for (int k = 0; k < TWIN_MOST_STREAMS; k++)
        free(w->states[k]);
    *w = (twin){0};
}

bool twin_reset(twin *w, uint32_t stream)
{
    kgen_error error;
    for (uint32_t column = 0; column < w->info->columns; column++) {
        kgen_htm_column *c = &w->states[stream]->columns[column];
        c->active_cells = c->winner_cells = 0;
    }
    return twin_succeeded(w, kgen_htm_reset(w->model, stream, &error), &error);
}

bool twin_impose(twin *w, uint32_t stream)
{
    kgen_error error;
    kgen_htm_state *state = w->states[stream];
    state->counts.segments = 0;
    for (uint32_t slot = 0; slot < w->info->max_segments; slot++)
        state->counts.segments += state->segments[slot].size > 0;
    return twin_succeeded(w, kgen_htm_set_state(w->model, stream, state, &error), &error);
}

/* Steps -------------------------------------------------------------------------------------- */

static size_t packed_bytes(size_t bits)
{
    return (bits + 31) / 32 * 4;
}

/* The bits past the end are set, which the model must ignore. */
static uint8_t *packed(job *j, const uint8_t *bytes, size_t rows, size_t bits)
{
    size_t padded = 8 * packed_bytes(bits);
    uint8_t *result = JOB_NEW(j, uint8_t, rows *padded / 8);
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; i < padded; i++)
            result[(row * padded + i) / 8] |= (i >= bits || bytes[row * bits + i]) << i % 8;
    return result;
}

static uint8_t *unpacked(job *j, const uint8_t *vectors, size_t rows, size_t bits)
{
    uint8_t *result = JOB_NEW(j, uint8_t, rows *bits);
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; i < bits; i++)
            result[row * bits + i] = vectors[row * packed_bytes(bits) + i / 8] >> i % 8 & 1;
    return result;
}

enum { ARRAYS = 5 };

/* The model sees only buffers adopted from the native pointers of others. */
static kgen_status step_borrowed(twin *w, kgen_htm_batch batch, void *const arrays[ARRAYS],
                                 const size_t sizes[ARRAYS], kgen_error *error)
{
    const workbench *bench = w->bench;
    kgen_buffer *owned[ARRAYS] = {0}, *lent[ARRAYS] = {0};
    kgen_status status = KGEN_OK;
    for (int k = 0; !status && k < ARRAYS; k++) {
        status = kgen_buffer_create(bench->device, sizes[k], &owned[k], error);
        if (!status)
            status = kgen_buffer_adopt(bench->device, kgen_buffer_native(owned[k]), sizes[k],
                                       &lent[k], error);
    }
    if (!status)
        status = kgen_buffer_write(bench->stream, owned[0], 0, arrays[0], sizes[0], error);
    if (!status)
        status = kgen_htm_step_buffers(
            w->model, batch, (kgen_htm_buffers){lent[0], lent[1], lent[2], lent[3], lent[4]},
            error);
    for (int k = 1; !status && k < ARRAYS; k++)
        status = kgen_buffer_read(bench->stream, owned[k], 0, arrays[k], sizes[k], error);
    kgen_status waited = kgen_stream_wait(bench->stream, status ? NULL : error);
    for (int k = 0; k < ARRAYS; k++) {
        kgen_buffer_destroy(lent[k]);
        kgen_buffer_destroy(owned[k]);
    }
    return status ? status : waited;
}

static bool step_device(twin *w, kgen_htm_batch batch, const uint8_t *inputs, size_t rows,
                        size_t bits)
{
    job *j = w->job;
    bool packs = batch.flags & KGEN_HTM_PACKED;
    size_t columns = w->info->columns, mask = packs ? packed_bytes(columns) : columns;
    const size_t sizes[ARRAYS] = {rows * (packs ? packed_bytes(bits) : bits), rows * sizeof(float),
                                  rows * mask, rows * mask,
                                  rows * w->info->most_active_columns * sizeof(uint32_t)};
    void *arrays[ARRAYS] = {packs ? packed(j, inputs, rows, bits) : job_copy(j, inputs, sizes[0])};
    for (int k = 1; k < ARRAYS; k++)
        arrays[k] = job_allocate(j, sizes[k], 1);
    kgen_error error;
    kgen_htm_arrays host = {arrays[0], arrays[1], arrays[2], arrays[3], arrays[4]};
    if (w->borrows ? step_borrowed(w, batch, arrays, sizes, &error)
                   : kgen_htm_step(w->model, batch, host, &error))
        return fail_runtime(j, &error);
    w->scores = host.scores;
    w->active = packs ? unpacked(j, host.active, rows, columns) : host.active;
    w->predicted = packs ? unpacked(j, host.predicted, rows, columns) : host.predicted;
    w->winners = host.winners;
    return true;
}

/* As two halves, each of which a float holds exactly. */
static void digest_word(twin *w, const char *output, uint64_t position, uint32_t word)
{
    const float halves[] = {(float)(word & 0xffff), (float)(word >> 16)};
    digest_add_f32(&w->digest, output, 2 * position, halves, 2);
}

static const char *check_row(twin *w, size_t row, float score, const uint8_t *active,
                             const uint8_t *predicted)
{
    uint32_t columns = w->info->columns, most = w->info->most_active_columns, rank = 0;
    const uint32_t *winners = w->winners + row * most;
    if (memcmp(w->active + row * columns, active, columns) != 0)
        return "active columns";
    if (memcmp(w->predicted + row * columns, predicted, columns) != 0)
        return "predicted columns";
    uint64_t position = w->rows_digested++;
    for (uint32_t column = 0; column < columns; column++) {
        if (active[column] && winners[rank++] != column)
            return "winners";
        if (active[column] || predicted[column])
            digest_word(w, "columns", position * columns + column,
                        2u * predicted[column] + active[column]);
    }
    while (rank < most)
        if (winners[rank++] != KGEN_HTM_NO_COLUMN)
            return "winners";
    digest_add_f32(&w->digest, "scores", position, &w->scores[row], 1);
    return w->scores[row] == score ? NULL : "scores";
}

bool twin_step(twin *w, kgen_htm_batch batch, const uint8_t *inputs)
{
    size_t rows = 0, row = 0, columns = w->info->columns;
    size_t bits = batch.flags & KGEN_HTM_MEMORY_ONLY ? columns : w->info->input_bits;
    for (size_t k = 0; k < batch.span_count; k++)
        rows += batch.spans[k].rows;
    if (!step_device(w, batch, inputs, rows, bits))
        return false;
    uint8_t *active = JOB_NEW(w->job, uint8_t, 2 * columns), *predicted = active + columns;
    for (const kgen_htm_span *s = batch.spans; s < batch.spans + batch.span_count; s++)
        for (uint32_t k = 0; k < s->rows; k++, row++) {
            kgen_htm_state *state = w->states[s->stream];
            float score = htm_oracle_step(w->oracle, state, batch.flags, inputs + row * bits,
                                          active, predicted);
            const char *wrong = check_row(w, row, score, active, predicted);
            if (wrong)
                return fail_run(w->job,
                                "under the schedule %s, the %s of stream %u differ from the "
                                "oracle's at step %" PRIu64,
                                w->info->schedule->name, wrong, s->stream, state->counts.steps);
        }
    return true;
}

bool twin_step_first(twin *w, uint32_t rows, uint32_t flags, const uint8_t *inputs)
{
    return twin_step(w, (kgen_htm_batch){&(kgen_htm_span){0, rows}, 1, flags}, inputs);
}

/* States ------------------------------------------------------------------------------------- */

const char *htm_state_difference(const kgen_htm_info *sizes, const kgen_htm_state *a,
                                 const kgen_htm_state *b)
{
    size_t columns = sizes->columns;
    if (memcmp(a->permanences, b->permanences, columns * sizes->input_bits * sizeof(uint16_t)) != 0)
        return "pooler's permanences";
    if (memcmp(a->columns, b->columns, columns * sizeof *a->columns) != 0 ||
        a->least_overlap_duty != b->least_overlap_duty)
        return "columns";
    for (size_t slot = 0; slot < sizes->max_segments; slot++) {
        size_t size = a->segments[slot].size, first = slot * sizes->max_synapses_per_segment;
        if (size != b->segments[slot].size ||
            (size && memcmp(&a->segments[slot], &b->segments[slot], sizeof *a->segments) != 0))
            return "segments";
        if (memcmp(a->synapses + first, b->synapses + first, size * sizeof *a->synapses) != 0)
            return "synapses";
    }
    const kgen_htm_counts *m = &a->counts, *n = &b->counts;
    bool same = m->steps == n->steps && m->learning_steps == n->learning_steps &&
                m->evicted_segments == n->evicted_segments &&
                m->refused_segments == n->refused_segments && m->segments == n->segments;
    return same ? NULL : "counts";
}

/* Of the state itself rather than its saved form, which a later release may change. */
static void digest_state(twin *w, uint64_t stream, const kgen_htm_state *state)
{
    const kgen_htm_info *sizes = w->info;
    const uint16_t *permanence = state->permanences;
    for (uint64_t column = 0; column < sizes->columns; column++) {
        uint32_t sum = 0;
        for (uint32_t input = 0; input < sizes->input_bits; input++)
            sum = 31 * sum + *permanence++;
        digest_word(w, "pools", stream * sizes->columns + column, sum);
    }
    for (uint64_t slot = 0; slot < sizes->max_segments; slot++) {
        const kgen_htm_synapse *y = state->synapses + slot * sizes->max_synapses_per_segment;
        uint32_t size = state->segments[slot].size, sum = size ? state->segments[slot].cell : 0;
        for (uint32_t k = 0; k < size; k++)
            sum = 31 * (31 * sum + y[k].source) + y[k].permanence;
        digest_word(w, "segments", stream * sizes->max_segments + slot, sum);
    }
}

bool twin_compare_states(twin *w)
{
    for (uint32_t stream = 0; stream < w->info->streams; stream++) {
        kgen_error error;
        kgen_htm_state *found;
        if (kgen_htm_get_state(w->model, stream, &found, &error))
            return fail_runtime(w->job, &error);
        const char *wrong = htm_state_difference(w->info, found, w->states[stream]);
        digest_state(w, stream, found);
        free(found);
        if (wrong)
            return fail_run(w->job,
                            "under the schedule %s, the %s of stream %u differ from the oracle's",
                            w->info->schedule ? w->info->schedule->name : "of none", wrong, stream);
        if (!twin_check_index(w, stream))
            return false;
    }
    return true;
}

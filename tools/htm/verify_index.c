/* A stale bit in the index only adds a candidate, so no output shows it until the repeats overflow.
 * The library does not give the index out, so this reads it where the model keeps it. */
#include "runtime/htm/model.h"
#include "tools/htm/verify_twin.h"

#include <stdlib.h>

static bool read_array(twin *w, uint32_t stream, int array, void *to, size_t size)
{
    const kgen_htm *m = w->model;
    size_t offset =
        stream % m->bank_streams * m->info.stream_bytes + sizeof(uint32_t) * m->shape.at[array];
    kgen_error error;
    kgen_status status =
        kgen_buffer_read(m->queue, m->banks[stream / m->bank_streams], offset, to, size, &error);
    return twin_succeeded(w, status ? status : kgen_stream_wait(m->queue, &error), &error);
}

/* Takes the segment's bits out of the index. Its sources ascend, and so do their rows. */
static bool strike_out(const htm_shape *s, const kgen_htm_state *state, size_t slot,
                       uint32_t *index, uint32_t repeats)
{
    const kgen_htm_synapse *y = state->synapses + slot * s->max_synapses;
    uint32_t size = state->segments[slot].size, rows = 0;
    for (size_t k = 0, last = SIZE_MAX; k < size; k++) {
        size_t row = y[k].source / s->cells >> s->index_shift;
        if (row != last) {
            index[row * s->segment_words + slot / 32] ^= 1u << slot % 32;
            rows++;
        }
        last = row;
    }
    return repeats == size - rows;
}

bool twin_check_index(twin *w, uint32_t stream)
{
    const htm_shape *s = &w->model->shape;
    size_t words = (s->index_rows + (size_t)1) * s->segment_words;
    uint32_t *index = malloc(words * sizeof *index + s->max_segments);
    if (!index)
        return fail_run(w->job, "there is no memory for a copy of the index");
    uint8_t *repeats = (uint8_t *)(index + words);
    bool read = read_array(w, stream, HTM_INDEX, index, words * sizeof *index) &&
                read_array(w, stream, HTM_SEGMENT_REPEATS, repeats, s->max_segments);
    bool exact = read;
    for (size_t slot = 0; exact && slot < s->max_segments; slot++)
        exact = strike_out(s, w->states[stream], slot, index, repeats[slot]);
    for (size_t k = 0; exact && k < words; k++)
        exact = index[k] == 0;
    free(index);
    return exact ||
           (read && fail_run(w->job,
                             "under the schedule %s, the index of stream %u is not that of "
                             "its synapses",
                             w->info->schedule ? w->info->schedule->name : "of none", stream));
}

/* A flow's state, to and from the host: [row][value][x], with no padding. */
#include "runtime/lbm/flow.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

kgen_status layers_locate(const kgen_lbm *flow, uint32_t *first, uint32_t count, kgen_error *error)
{
    const slab *held = &flow->slab;
    if (*first < held->first || (uint64_t)*first + count > held->first + held->own)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                         "%" PRIu32 " layers from layer %" PRIu32 " are not all this rank's\n"
                         "it has %" PRIu32 " from layer %" PRIu32,
                         count, *first, held->own, held->first);
    *first = *first - held->first + held->below;
    return KGEN_OK;
}

kgen_status layers_copy(kgen_lbm *flow, uint32_t first, uint32_t count, kgen_buffer *other,
                        bool outwards, kgen_error *error)
{
    size_t offset = first * flow->layer_bytes, bytes = count * flow->layer_bytes;
    if (!flow->info.in_place)
        return outwards
                   ? kgen_buffer_copy(flow->stream, other, 0, flow_grid(flow), offset, bytes, error)
                   : kgen_buffer_copy(flow->stream, flow_grid(flow), offset, other, 0, bytes,
                                      error);
    flow->values.fields = kgen_pass_buffer(other);
    flow->values.outwards = kgen_pass_u32(outwards);
    return chore_launch(flow, COPY_LAYERS, first, count, count * flow->info.layer_cells, error);
}

/* Moves some held layers, of which `padded` has room for the form that they have on the device. */
static kgen_status move_piece(kgen_lbm *flow, uint32_t first, uint32_t count, kgen_buffer *staging,
                              char *padded, char *read, const char *written, kgen_error *error)
{
    size_t bytes = count * flow->layer_bytes;
    size_t line = (size_t)flow->held[0] * flow->physics.value_bytes;
    size_t pitch = (size_t)flow->pitch * flow->physics.value_bytes;
    if (written) {
        for (size_t k = 0; k < bytes / pitch; k++)
            memcpy(padded + k * pitch, written + k * line, line);
        TRY(kgen_buffer_write(flow->stream, staging, 0, padded, bytes, error));
        TRY(layers_copy(flow, first, count, staging, false, error));
        return kgen_stream_wait(flow->stream, error);
    }
    TRY(layers_copy(flow, first, count, staging, true, error));
    TRY(kgen_buffer_read(flow->stream, staging, 0, padded, bytes, error));
    TRY(kgen_stream_wait(flow->stream, error));
    for (size_t k = 0; k < bytes / pitch; k++)
        memcpy(read + k * line, padded + k * pitch, line);
    return KGEN_OK;
}

static kgen_status move(kgen_lbm *flow, uint32_t first, uint32_t count, char *read,
                        const char *written, kgen_error *error)
{
    TRY(layers_locate(flow, &first, count, error));
    uint32_t most;
    kgen_buffer *staging = memory_staging(flow, flow->layer_bytes, &most);
    most = most < count ? most : count;
    char *padded = calloc(most ? most : 1, flow->layer_bytes);
    if (!padded)
        return kgen_fail(error, KGEN_ERROR_MEMORY, "no host memory for the flow's state");
    kgen_status status = KGEN_OK;
    for (uint32_t done = 0; done < count && status == KGEN_OK; done += most) {
        size_t offset = done * flow->info.layer_cells * flow->info.cell_bytes;
        status = move_piece(flow, first + done, count - done < most ? count - done : most, staging,
                            padded, read ? read + offset : NULL, written ? written + offset : NULL,
                            error);
    }
    status = flow_finish(flow, status, error);
    free(padded);
    return status;
}

kgen_status kgen_lbm_read_state(kgen_lbm *flow, uint32_t first_layer, uint32_t count, void *state,
                                kgen_error *error)
{
    if (!state)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT, "the state is NULL");
    return move(flow, first_layer, count, state, NULL, error);
}

kgen_status kgen_lbm_write_state(kgen_lbm *flow, uint32_t first_layer, uint32_t count,
                                 const void *state, kgen_error *error)
{
    if (!state)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT, "the state is NULL");
    return move(flow, first_layer, count, NULL, state, error);
}

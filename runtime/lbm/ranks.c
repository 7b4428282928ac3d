/* A flow on several ranks: who holds which layers, what they agree on, and their halos. */
#include "runtime/lbm/flow.h"

#include <stdlib.h>
#include <string.h>

slab ranks_share(const kgen_lbm *flow, uint32_t rank, uint32_t depth)
{
    uint64_t layers = flow->info.layers, count = ranks_count(flow);
    bool periodic = flow->physics.faces[2 * flow->info.axes - 1] == FACE_PERIODIC;
    uint32_t first = (uint32_t)(layers * rank / count);
    return (slab){.first = first,
                  .own = (uint32_t)(layers * (rank + 1) / count) - first,
                  .below = count > 1 && (periodic || rank > 0) ? depth : 0,
                  .above = count > 1 && (periodic || rank + 1 < count) ? depth : 0};
}

kgen_status ranks_gather(const kgen_lbm *flow, const void *own, size_t bytes, void **all,
                         kgen_error *error)
{
    *all = calloc(ranks_count(flow), bytes);
    if (!*all) {
        kgen_fail(error, KGEN_ERROR_MEMORY, "no host memory for what the ranks share");
        return KGEN_ERROR_MEMORY;
    }
    if (!flow->ranks) {
        memcpy(*all, own, bytes);
        return KGEN_OK;
    }
    kgen_status status = flow->ranks->gather(flow->ranks->context, own, *all, bytes, error);
    if (status != KGEN_OK)
        free(*all);
    return status;
}

kgen_status ranks_least(const kgen_lbm *flow, uint64_t *number, kgen_error *error)
{
    if (!flow->ranks)
        return KGEN_OK;
    void *all;
    TRY(ranks_gather(flow, number, sizeof *number, &all, error));
    const uint64_t *numbers = all;
    for (uint32_t rank = 0; rank < flow->ranks->count; rank++)
        *number = numbers[rank] < *number ? numbers[rank] : *number;
    free(all);
    return KGEN_OK;
}

kgen_status ranks_agree(const kgen_lbm *flow, kgen_status status, kgen_error *error)
{
    if (!flow->ranks)
        return status;
    kgen_error own = {.status = status};
    if (status != KGEN_OK && error)
        own = *error;
    void *all;
    TRY(ranks_gather(flow, &own, sizeof own, &all, error));
    const kgen_error *errors = all;
    for (uint32_t rank = flow->ranks->count; rank-- > 0;)
        if (errors[rank].status != KGEN_OK)
            status = kgen_fail(error, errors[rank].status, "%s", errors[rank].message);
    free(all);
    return status;
}

kgen_status ranks_sum_layers(const kgen_lbm *flow, const double *own, size_t width, double *sums,
                             kgen_error *error)
{
    size_t each = ranks_most_layers(flow) * width;
    void *all;
    TRY(ranks_gather(flow, own, each * sizeof *own, &all, error));
    memset(sums, 0, width * sizeof *sums);
    for (uint32_t rank = 0; rank < ranks_count(flow); rank++) {
        const double *next = (const double *)all + rank * each;
        for (uint32_t layer = ranks_share(flow, rank, 0).own; layer > 0; layer--)
            for (size_t k = 0; k < width; k++)
                sums[k] += *next++;
    }
    free(all);
    return KGEN_OK;
}

kgen_status halos_send(kgen_lbm *flow, kgen_error *error)
{
    if (!flow->ranks)
        return KGEN_OK;
    halos *h = &flow->halos;
    const slab *held = &flow->slab;
    if (held->below)
        TRY(layers_copy(flow, held->below, h->depth, h->outgoing[0], true, error));
    if (held->above)
        TRY(layers_copy(flow, held->below + held->own - h->depth, h->depth, h->outgoing[1], true,
                        error));
    kgen_event_destroy(h->packed);
    return kgen_event_record(flow->stream, &h->packed, error);
}

/* On a stream of its own, and between buffers that the sweep does not touch. */
static kgen_status travel(kgen_lbm *flow, kgen_error *error)
{
    halos *h = &flow->halos;
    size_t bytes = h->depth * flow->layer_bytes;
    const slab *held = &flow->slab;
    void *const send[2] = {held->below ? h->host : NULL, held->above ? h->host + bytes : NULL};
    void *const receive[2] = {held->below ? h->host + 2 * bytes : NULL,
                              held->above ? h->host + 3 * bytes : NULL};
    TRY(kgen_event_wait(h->packed, error));
    for (int side = 0; side < 2; side++)
        if (send[side])
            TRY(kgen_buffer_read(h->stream, h->outgoing[side], 0, send[side], bytes, error));
    TRY(kgen_stream_wait(h->stream, error));
    TRY(flow->ranks->exchange(flow->ranks->context, (const void *const *)send, receive, bytes,
                              error));
    for (int side = 0; side < 2; side++)
        if (receive[side])
            TRY(kgen_buffer_write(h->stream, h->incoming[side], 0, receive[side], bytes, error));
    return kgen_stream_wait(h->stream, error);
}

kgen_status halos_receive(kgen_lbm *flow, kgen_error *error)
{
    if (!flow->ranks)
        return KGEN_OK;
    halos *h = &flow->halos;
    const slab *held = &flow->slab;
    kgen_status status = travel(flow, error);
    if (status != KGEN_OK) {
        kgen_stream_wait(h->stream, NULL);
        return status;
    }
    if (held->below)
        TRY(layers_copy(flow, 0, h->depth, h->incoming[0], false, error));
    if (held->above)
        TRY(layers_copy(flow, held->below + held->own, h->depth, h->incoming[1], false, error));
    return KGEN_OK;
}

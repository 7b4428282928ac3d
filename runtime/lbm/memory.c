/* A flow's buffers. */
#include "runtime/lbm/flow.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Of the buffer through which layers reach the host: 0 where the spare grid can serve, else half a
 * byte for each cell, and at least a layer. */
static uint64_t staging_bytes(const kgen_lbm *flow, uint32_t layers)
{
    enum { MOST_BYTES = 32 << 20 };
    if (!flow->info.in_place && !flow->whole_grid_only)
        return 0;
    uint64_t bytes = flow->info.layer_cells * layers / 2;
    bytes = bytes < MOST_BYTES ? bytes : MOST_BYTES;
    return bytes > flow->layer_bytes ? bytes : flow->layer_bytes;
}

/* The most that each of so many grids may take. */
static kgen_status room_for_grid(const kgen_lbm *flow, unsigned grids, uint64_t *bytes,
                                 kgen_error *error)
{
    kgen_device *device = kgen_program_device(flow->program);
    kgen_memory_use use;
    TRY(kgen_device_memory(device, &use, error));
    uint64_t share = use.available_bytes / grids,
             most = kgen_device_describe(device)->max_buffer_bytes;
    *bytes = share < most ? share : most;
    return KGEN_OK;
}

kgen_status memory_fits_two(const kgen_lbm *flow, uint32_t layers, bool *fits, kgen_error *error)
{
    uint64_t room;
    TRY(room_for_grid(flow, 2, &room, error));
    /* Boundaries, halos and the driver need some room too. */
    *fits = flow->layer_bytes <= (room - room / 32) / layers;
    return KGEN_OK;
}

static kgen_status check_room(const kgen_lbm *flow, uint32_t layers, kgen_error *error)
{
    const kgen_lbm_info *info = &flow->info;
    unsigned grids = info->in_place ? 1 : 2;
    uint64_t room;
    TRY(room_for_grid(flow, grids, &room, error));
    char size[48];
    int length =
        snprintf(size, sizeof size, "%" PRIu32 " x %" PRIu32, flow->held[0], flow->held[1]);
    if (info->axes == 3)
        snprintf(size + length, sizeof size - (size_t)length, " x %" PRIu32, flow->held[2]);
    const kgen_device_info *device = kgen_device_describe(kgen_program_device(flow->program));
    if (flow->layer_bytes > room / layers)
        return kgen_fail(error, KGEN_ERROR_MEMORY,
                         "a %s of %s needs %.0f bytes%s, but %s (%s) has %" PRIu64 " available\n"
                         "choose a size of at most %" PRIu64
                         " cells, a larger device, or more ranks",
                         flow->ranks ? "slab" : "grid", size,
                         grids * (double)flow->layer_bytes * layers + 2 * sizeof(uint64_t),
                         info->in_place ? " even in place" : "", device->name, device->description,
                         grids * room, room / info->cell_bytes / 33 * 32);
    /* Kernels count a grid's lines of values in 32 bits. */
    if ((uint64_t)flow->held[1] * flow->held[2] * flow->physics.values > UINT32_MAX)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                         "a grid of %s has more than %" PRIu32 " rows along x\n"
                         "lay the case out with a longer side along x",
                         size, UINT32_MAX / flow->physics.values);
    return KGEN_OK;
}

static kgen_status create(kgen_lbm *flow, uint64_t bytes, kgen_buffer **buffer, kgen_error *error)
{
    flow->info.device_bytes += bytes;
    return kgen_buffer_create(kgen_program_device(flow->program), bytes, buffer, error);
}

static kgen_status upload(kgen_lbm *flow, const void *table, uint64_t bytes, kgen_buffer **buffer,
                          kgen_error *error)
{
    TRY(create(flow, bytes, buffer, error));
    return flow_finish(flow, kgen_buffer_write(flow->stream, *buffer, 0, table, bytes, error),
                       error);
}

static kgen_status create_halos(kgen_lbm *flow, kgen_error *error)
{
    halos *h = &flow->halos;
    uint64_t bytes = h->depth * flow->layer_bytes;
    TRY(kgen_stream_create(kgen_program_device(flow->program), &h->stream, error));
    for (int side = 0; side < 2; side++) {
        TRY(create(flow, bytes, &h->outgoing[side], error));
        TRY(create(flow, bytes, &h->incoming[side], error));
    }
    h->host = malloc(4 * bytes);
    return h->host ? KGEN_OK : kgen_fail(error, KGEN_ERROR_MEMORY, "no host memory for the halos");
}

static kgen_status create_lists(kgen_lbm *flow, kgen_error *error)
{
    tables *t = &flow->tables;
    if (t->link_count > INT32_MAX)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                         "the boundaries cut %zu links, and the limit is 2^31\nuse more ranks",
                         t->link_count);
    uint32_t real_bytes = flow->info.real_bytes;
    TRY(upload(flow, t->faces, t->face_count * real_bytes, &flow->faces, error));
    TRY(upload(flow, t->marks, t->mark_count * sizeof *t->marks, &flow->marks, error));
    TRY(upload(flow, t->links, t->link_count * sizeof *t->links, &flow->links, error));
    uint64_t arrivals =
        flow->whole_grid_only ? 4 * ((uint64_t)flow->held[0] + flow->held[1]) : t->link_count;
    TRY(create(flow, arrivals * real_bytes, &flow->arrivals, error));
    return flow->ranks ? create_halos(flow, error) : KGEN_OK;
}

kgen_status memory_allocate(kgen_lbm *flow, const kgen_lbm_config *config, kgen_error *error)
{
    uint32_t layers = flow->held[flow->info.axes - 1];
    int grids = flow->info.in_place ? 1 : 2;
    TRY(check_room(flow, layers, error));
    TRY(tables_build(&flow->physics, config, flow->slab, &flow->tables, error));
    TRY(create_lists(flow, error));
    flow->info.list_bytes =
        flow->info.device_bytes + (uint64_t)grids * (layers - flow->slab.own) * flow->layer_bytes;
    for (int side = 0; side < grids; side++)
        TRY(create(flow, flow->layer_bytes * layers, &flow->grids[side], error));
    for (int side = 0; side < 2; side++)
        TRY(create(flow, sizeof(uint64_t), &flow->faults[side], error));
    if (staging_bytes(flow, layers))
        TRY(create(flow, staging_bytes(flow, layers), &flow->staging, error));
    arguments_prepare(flow);
    return KGEN_OK;
}

void memory_free(kgen_lbm *flow)
{
    halos *h = &flow->halos;
    kgen_buffer *buffers[] = {flow->grids[0], flow->grids[1], flow->faults[0], flow->faults[1],
                              flow->staging,  flow->faces,    flow->marks,     flow->links,
                              flow->arrivals, h->outgoing[0], h->outgoing[1],  h->incoming[0],
                              h->incoming[1]};
    for (size_t k = 0; k < sizeof buffers / sizeof(kgen_buffer *); k++)
        kgen_buffer_destroy(buffers[k]);
    kgen_event_destroy(h->packed);
    kgen_stream_destroy(h->stream);
    free(h->host);
    tables_free(&flow->tables);
}

kgen_buffer *memory_staging(const kgen_lbm *flow, uint64_t bytes, uint32_t *layers)
{
    /* A launch takes fewer than 2^31 work-items. */
    enum { MOST_BYTES = 1 << 30 };
    kgen_buffer *buffer = flow->staging ? flow->staging : flow->grids[!flow->current];
    uint64_t size = kgen_buffer_size(buffer) < MOST_BYTES ? kgen_buffer_size(buffer) : MOST_BYTES;
    *layers = size < bytes ? 1 : (uint32_t)(size / bytes);
    return buffer;
}

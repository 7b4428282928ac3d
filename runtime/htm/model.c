/* Making a model, and finding room for its streams. */
#include "runtime/htm/model.h"

#include <inttypes.h>
#include <stdlib.h>

kgen_status model_no_memory(kgen_error *error)
{
    kgen_fail(error, KGEN_ERROR_MEMORY, "no host memory for the model");
    return KGEN_ERROR_MEMORY;
}

kgen_status model_check_stream(const kgen_htm *model, uint32_t stream, kgen_error *error)
{
    if (stream < model->info.streams)
        return KGEN_OK;
    return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                     "there is no stream %" PRIu32 ": the model has %" PRIu32
                     "\nadd it with kgen_htm_add_streams()",
                     stream, model->info.streams);
}

kgen_status model_finish(kgen_htm *model, kgen_status status, kgen_error *error)
{
    kgen_status waited = kgen_stream_wait(model->queue, status == KGEN_OK ? error : NULL);
    return status == KGEN_OK ? waited : status;
}

kgen_buffer *model_bank(const kgen_htm *model, uint32_t stream)
{
    return model->banks[stream / model->bank_streams];
}

size_t model_offset(const kgen_htm *model, uint32_t stream)
{
    return stream % model->bank_streams * model->info.stream_bytes;
}

static kgen_status set_up(kgen_htm *model, const kgen_htm_config *config, kgen_error *error)
{
    TRY(model_configure(model, config, error));
    kgen_device *device = kgen_program_device(model->program);
    const kgen_device_info *limits = kgen_device_describe(device);
    /* The last bank grows by being copied, so two must fit beside a third. */
    uint64_t bank_bytes = limits->memory_bytes / 3;
    bank_bytes = bank_bytes < limits->max_buffer_bytes ? bank_bytes : limits->max_buffer_bytes;
    uint64_t bank_streams = bank_bytes / model->info.stream_bytes;
    model->bank_streams = bank_streams ? (uint32_t)bank_streams : 1;
    TRY(kgen_buffer_create(device, model->info.stream_bytes, &model->newborn, error));

    model->first_permanences =
        calloc((size_t)model->shape.columns * model->shape.input_bits, sizeof(uint16_t));
    if (!model->first_permanences)
        return model_no_memory(error);
    pools_draw(model, model->first_permanences);
    kgen_htm_state *state = state_create(model);
    if (!state)
        return model_no_memory(error);
    kgen_status status = state_write(model, state, model->newborn, 0, error);
    free(state);
    return status;
}

kgen_status kgen_htm_create(kgen_program *program, kgen_stream *queue,
                            const kgen_htm_config *config, kgen_htm **model, kgen_error *error)
{
    *model = calloc(1, sizeof **model);
    if (!*model)
        return model_no_memory(error);
    (*model)->program = program;
    (*model)->queue = queue;
    kgen_status status = set_up(*model, config, error);
    if (status != KGEN_OK) {
        kgen_htm_destroy(*model);
        *model = NULL;
    }
    return status;
}

void kgen_htm_destroy(kgen_htm *model)
{
    if (!model)
        return;
    kgen_stream_wait(model->queue, NULL);
    for (int k = 0; k < MOST_BANKS; k++)
        kgen_buffer_destroy(model->banks[k]);
    for (int k = 0; k < BATCH_ARRAYS; k++)
        kgen_buffer_destroy(model->staged[k]);
    kgen_buffer_destroy(model->spans);
    kgen_buffer_destroy(model->newborn);
    free(model->first_permanences);
    free(model);
}

const kgen_htm_info *kgen_htm_describe(const kgen_htm *model)
{
    return &model->info;
}

/* A bank at least doubles where the device has room, so that single streams join cheaply. */
static kgen_status enlarge(kgen_htm *model, kgen_buffer **bank, uint32_t streams, kgen_error *error)
{
    kgen_device *device = kgen_program_device(model->program);
    size_t each = model->info.stream_bytes, held = *bank ? kgen_buffer_size(*bank) : 0;
    if (held >= streams * each)
        return KGEN_OK;
    size_t ample = htm_least((uint32_t)(2 * held / each), model->bank_streams) * each;
    kgen_buffer *larger = NULL;
    if (ample <= streams * each || kgen_buffer_create(device, ample, &larger, NULL))
        TRY(kgen_buffer_create(device, streams * each, &larger, error));
    kgen_status status = KGEN_OK;
    if (held)
        status = model_finish(
            model, kgen_buffer_copy(model->queue, larger, 0, *bank, 0, held, error), error);
    kgen_buffer_destroy(status == KGEN_OK ? *bank : larger);
    if (status == KGEN_OK)
        *bank = larger;
    return status;
}

kgen_status kgen_htm_add_streams(kgen_htm *model, uint32_t count, kgen_error *error)
{
    const kgen_device_info *device = kgen_device_describe(kgen_program_device(model->program));
    uint64_t total = (uint64_t)model->info.streams + count, each = model->info.stream_bytes;
    if (total > device->memory_bytes / each || total > (uint64_t)MOST_BANKS * model->bank_streams)
        return kgen_fail(error, KGEN_ERROR_MEMORY,
                         "%" PRIu64 " streams need %" PRIu64 " bytes, but %s (%s) has %" PRIu64
                         "\nuse fewer streams at a time, or lower temporal_memory.max_segments",
                         total, total * each, device->name, device->description,
                         device->memory_bytes);
    for (uint32_t k = model->info.streams / model->bank_streams;
         (uint64_t)k * model->bank_streams < total; k++)
        TRY(enlarge(model, &model->banks[k],
                    htm_least((uint32_t)total - k * model->bank_streams, model->bank_streams),
                    error));
    for (uint32_t stream = model->info.streams; stream < total; stream++)
        TRY(kgen_buffer_copy(model->queue, model_bank(model, stream), model_offset(model, stream),
                             model->newborn, 0, each, error));
    model->info.streams = (uint32_t)total;
    return KGEN_OK;
}

kgen_status kgen_htm_reset(kgen_htm *model, uint32_t stream, kgen_error *error)
{
    TRY(model_check_stream(model, stream, error));
    return kgen_buffer_fill(model->queue, model_bank(model, stream),
                            model_offset(model, stream) + offsetof(htm_header, active_count), 0,
                            2 * sizeof(uint32_t), error);
}

/* Checking a batch, choosing its schedule, and launching it. */
#include "runtime/htm/model.h"

#include <inttypes.h>
#include <stdlib.h>

/* From here on, one stream has work for several groups. */
enum { FUSED_LEAST_COLUMNS = 16384 };

typedef struct {
    uint32_t stream, first_row, rows;
} span;

typedef struct {
    span *spans; /* those with rows, by bank */
    uint32_t span_count, flags;
    size_t bytes[BATCH_ARRAYS];
    const kgen_buffer *arrays[BATCH_ARRAYS];
} work;

kgen_htm_launch_plan kgen_htm_plan_launch(uint32_t compute_units, uint32_t cooperative_limit,
                                          uint32_t cap)
{
    uint32_t groups = htm_least(cap ? cap : cooperative_limit ? 16 : 8, compute_units);
    if (cooperative_limit)
        groups = htm_least(groups, cooperative_limit);
    return (kgen_htm_launch_plan){cooperative_limit ? KGEN_HTM_COOPERATIVE
                                                    : KGEN_HTM_SOFTWARE_BARRIER,
                                  groups ? groups : 1, cooperative_limit};
}

static int by_stream(const void *a, const void *b)
{
    uint32_t first = ((const span *)a)->stream, second = ((const span *)b)->stream;
    return (first > second) - (first < second);
}

static size_t vector_bytes(uint32_t bits, uint32_t flags)
{
    return flags & KGEN_HTM_PACKED ? sizeof(uint32_t) * htm_parts(bits, 32) : bits;
}

/* The caller frees w->spans, after a failure too. */
static kgen_status gather(const kgen_htm *model, kgen_htm_batch batch, work *w, kgen_error *error)
{
    const uint32_t halves = KGEN_HTM_POOLER_ONLY | KGEN_HTM_MEMORY_ONLY;
    if (batch.flags & ~(halves | KGEN_HTM_NO_LEARNING | KGEN_HTM_PACKED) ||
        (batch.flags & halves) == halves)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                         "the flags %#" PRIx32 " are unknown, or leave nothing to run",
                         batch.flags);
    w->flags = batch.flags;
    w->spans = calloc(batch.span_count + 1, sizeof *w->spans);
    if (!w->spans)
        return model_no_memory(error);
    size_t rows = 0;
    for (const kgen_htm_span *s = batch.spans; s != batch.spans + batch.span_count; s++) {
        TRY(model_check_stream(model, s->stream, error));
        if (s->rows)
            w->spans[w->span_count++] = (span){s->stream, (uint32_t)rows, s->rows};
        rows += s->rows;
        if (rows > KGEN_HTM_MOST_ROWS)
            return kgen_fail(error, KGEN_ERROR_ARGUMENT, "a batch takes at most %d rows\nsplit it",
                             KGEN_HTM_MOST_ROWS);
    }
    qsort(w->spans, w->span_count, sizeof *w->spans, by_stream);
    for (uint32_t k = 1; k < w->span_count; k++)
        if (w->spans[k].stream == w->spans[k - 1].stream)
            return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                             "stream %" PRIu32 " is in the batch twice\njoin its rows in one span",
                             w->spans[k].stream);
    const htm_shape *s = &model->shape;
    uint32_t input_bits = batch.flags & KGEN_HTM_MEMORY_ONLY ? s->columns : s->input_bits;
    w->bytes[INPUTS] = rows * vector_bytes(input_bits, batch.flags);
    w->bytes[SCORES] = rows * sizeof(float);
    w->bytes[ACTIVE] = w->bytes[PREDICTED] = rows * vector_bytes(s->columns, batch.flags);
    w->bytes[WINNERS] = rows * sizeof(uint32_t) * s->most_active;
    return KGEN_OK;
}

static bool is_fused(const kgen_schedule *schedule)
{
    return kgen_schedule_macro(schedule, "FUSED", 0) != 0;
}

static const kgen_schedule *choose_schedule(const kgen_htm *model, uint32_t streams)
{
    enum { AUTO, STREAMS, FUSED };
    static const char *const kinds[] = {"auto", "streams", "fused", NULL};
    const kgen_manifest *manifest = kgen_bundle_manifest(kgen_program_bundle(model->program));
    const kgen_device_info *device = kgen_device_describe(kgen_program_device(model->program));
    double kind =
        htm_parameter(manifest->parameters, manifest->parameter_count, "schedule.kind", kinds);
    const kgen_schedule *tuned = kgen_program_tuned(model->program, streams);
    bool may_fuse = kind == FUSED || (kind == AUTO && device->driver != KGEN_DRIVER_OPENCL);
    if (tuned && (is_fused(tuned) ? may_fuse : kind != FUSED))
        return tuned;
    bool fused =
        kind == FUSED || (may_fuse && streams == 1 && model->shape.columns >= FUSED_LEAST_COLUMNS);
    const kgen_schedule *last_resort = kgen_program_schedule(model->program);
    for (size_t k = 0; k < manifest->schedule_count; k++) {
        const kgen_schedule *schedule = &manifest->schedules[k];
        if (is_fused(schedule) != fused || !kgen_program_fits(model->program, schedule))
            continue;
        /* Only older bundles have this limit. */
        int64_t most = kgen_schedule_macro(schedule, "MOST_STREAMS_PER_UNIT", 0);
        if (schedule->suits & device->device_class &&
            (most == 0 || streams <= most * device->compute_units))
            return schedule;
        last_resort = schedule;
    }
    return last_resort;
}

static kgen_status plan_fusion(kgen_htm *model, kgen_kernel *kernel, kgen_error *error)
{
    const kgen_device_info *device = kgen_device_describe(kgen_program_device(model->program));
    uint32_t limit = 0;
    if (!model->config.software_barrier)
        TRY(kgen_kernel_cooperative_limit(kernel, &limit, error));
    model->info.plan = kgen_htm_plan_launch(device->compute_units, limit, model->grid_cap);
    if (device->driver == KGEN_DRIVER_OPENCL)
        model->info.plan.mode = KGEN_HTM_SEPARATE_LAUNCHES;
    return KGEN_OK;
}

typedef struct {
    kgen_kernel *kernel;
    const kgen_buffer *bank;
    uint32_t groups, first_span, first_tick;
    bool cooperative;
} launch;

static kgen_status start(kgen_htm *model, const work *w, const launch *l, kgen_error *error)
{
#define PASS_RULE(name) kgen_pass_u32(model->rules.name),
    const kgen_argument arguments[] = {kgen_pass_buffer(l->bank),
                                       kgen_pass_buffer(model->spans),
                                       kgen_pass_buffer(w->arrays[INPUTS]),
                                       kgen_pass_buffer(w->arrays[SCORES]),
                                       kgen_pass_buffer(w->arrays[ACTIVE]),
                                       kgen_pass_buffer(w->arrays[PREDICTED]),
                                       kgen_pass_buffer(w->arrays[WINNERS]),
                                       kgen_pass_u32(l->first_span),
                                       kgen_pass_u32(l->first_tick),
                                       kgen_pass_u32(w->flags),
                                       HTM_RULES(PASS_RULE)};
    return (l->cooperative ? kgen_launch_cooperative : kgen_launch)(
        model->queue, l->kernel, (kgen_grid){.groups = {l->groups}}, arguments,
        sizeof arguments / sizeof *arguments, error);
}

/* The kernel ignores ticks past its last. */
static kgen_status start_each_tick(kgen_htm *model, const work *w, launch l, kgen_error *error)
{
    enum { MOST_QUEUED = 4096 };
    uint32_t ticks = 2 + (w->spans[l.first_span].rows + 1) * HTM_PHASES;
    for (; l.first_tick < ticks; l.first_tick++) {
        TRY(start(model, w, &l, error));
        if ((l.first_tick + 1) % MOST_QUEUED == 0)
            TRY(kgen_stream_wait(model->queue, error));
    }
    return KGEN_OK;
}

static kgen_status start_all(kgen_htm *model, const work *w, kgen_kernel *kernel, kgen_error *error)
{
    const kgen_htm_launch_plan *plan = &model->info.plan;
    bool fused = is_fused(model->info.schedule);
    for (uint32_t first = 0, end; first < w->span_count; first = end) {
        const kgen_buffer *bank = model_bank(model, w->spans[first].stream);
        for (end = first + 1; !fused && end < w->span_count; end++)
            if (model_bank(model, w->spans[end].stream) != bank)
                break;
        launch l = {kernel, bank, fused ? plan->groups : end - first,
                    first,  0,    fused && plan->mode == KGEN_HTM_COOPERATIVE};
        if (fused && plan->mode == KGEN_HTM_SEPARATE_LAUNCHES)
            TRY(start_each_tick(model, w, l, error));
        else
            TRY(start(model, w, &l, error));
    }
    return KGEN_OK;
}

static kgen_status reserve(kgen_htm *model, kgen_buffer **buffer, size_t size, kgen_error *error)
{
    if (*buffer && kgen_buffer_size(*buffer) >= size)
        return KGEN_OK;
    TRY(kgen_stream_wait(model->queue, error));
    kgen_buffer_destroy(*buffer);
    return kgen_buffer_create(kgen_program_device(model->program), (size + size / 4 + 3) / 4 * 4,
                              buffer, error);
}

/* The kernel counts a stream from the start of its bank. */
static kgen_status send_spans(kgen_htm *model, const work *w, kgen_error *error)
{
    size_t size = w->span_count * sizeof(span);
    TRY(reserve(model, &model->spans, size, error));
    span *sent = malloc(size);
    if (!sent)
        return model_no_memory(error);
    for (uint32_t k = 0; k < w->span_count; k++) {
        sent[k] = w->spans[k];
        sent[k].stream %= model->bank_streams;
    }
    kgen_status status = kgen_buffer_write(model->queue, model->spans, 0, sent, size, error);
    status = model_finish(model, status, error);
    free(sent);
    return status;
}

static kgen_status enqueue(kgen_htm *model, work *w, kgen_error *error)
{
    static const struct {
        const char *name;
        uint32_t flag;
    } arrays[] = {{"inputs", 0},
                  {"scores", HTM_WANTS_SCORES},
                  {"active", HTM_WANTS_ACTIVE},
                  {"predicted", HTM_WANTS_PREDICTED},
                  {"winners", HTM_WANTS_WINNERS}};
    if (w->span_count == 0)
        return KGEN_OK;
    if (!w->arrays[INPUTS])
        return kgen_fail(error, KGEN_ERROR_ARGUMENT, "the batch has rows, but `inputs` is NULL");
    for (int k = 0; k < BATCH_ARRAYS; k++) {
        if (w->arrays[k] && kgen_buffer_size(w->arrays[k]) < w->bytes[k])
            return kgen_fail(error, KGEN_ERROR_ARGUMENT, "`%s` needs %zu bytes, but has %zu",
                             arrays[k].name, w->bytes[k], kgen_buffer_size(w->arrays[k]));
        if (w->arrays[k])
            w->flags |= arrays[k].flag;
        else
            w->arrays[k] = model->newborn; /* which the kernel then leaves alone */
    }
    const kgen_schedule *schedule =
        model->config.schedule ? model->config.schedule : choose_schedule(model, w->span_count);
    kgen_kernel *kernel;
    TRY(kgen_program_kernel(model->program, "htm_steps", schedule, &kernel, error));
    model->info.schedule = schedule;
    if (is_fused(schedule) && model->info.plan.groups == 0)
        TRY(plan_fusion(model, kernel, error));
    TRY(send_spans(model, w, error));
    return start_all(model, w, kernel, error);
}

kgen_status kgen_htm_step_buffers(kgen_htm *model, kgen_htm_batch batch, kgen_htm_buffers buffers,
                                  kgen_error *error)
{
    work w = {.arrays = {buffers.inputs, buffers.scores, buffers.active, buffers.predicted,
                         buffers.winners}};
    kgen_status status = gather(model, batch, &w, error);
    if (status == KGEN_OK)
        status = enqueue(model, &w, error);
    free(w.spans);
    return status;
}

static kgen_status exchange(kgen_htm *model, work *w, kgen_htm_arrays arrays, kgen_error *error)
{
    void *const outputs[BATCH_ARRAYS] = {NULL, arrays.scores, arrays.active, arrays.predicted,
                                         arrays.winners};
    for (int k = 0; k < BATCH_ARRAYS; k++)
        if (k == INPUTS ? arrays.inputs : outputs[k]) {
            TRY(reserve(model, &model->staged[k], w->bytes[k], error));
            w->arrays[k] = model->staged[k];
        }
    if (arrays.inputs)
        TRY(kgen_buffer_write(model->queue, model->staged[INPUTS], 0, arrays.inputs,
                              w->bytes[INPUTS], error));
    TRY(enqueue(model, w, error));
    for (int k = 0; k < BATCH_ARRAYS; k++)
        if (outputs[k])
            TRY(kgen_buffer_read(model->queue, model->staged[k], 0, outputs[k], w->bytes[k],
                                 error));
    return KGEN_OK;
}

kgen_status kgen_htm_step(kgen_htm *model, kgen_htm_batch batch, kgen_htm_arrays arrays,
                          kgen_error *error)
{
    work w = {0};
    kgen_status status = gather(model, batch, &w, error);
    if (status == KGEN_OK && w.span_count)
        status = model_finish(model, exchange(model, &w, arrays, error), error);
    free(w.spans);
    return status;
}

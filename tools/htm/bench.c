/* `kgen bench` on an htm spec: steps a second with learning on, over the life of each stream. */
#include "tools/htm/bench.h"

#include "tools/bench/suite.h"
#include "tools/htm/htm.h"
#include "tools/htm/oracle.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    kgen_htm *model;
    kgen_htm_state *state;
    kgen_buffer *inputs, *scores;
    kgen_event *start, *end;
} resources;

static kgen_status prepare(const workbench *bench, const htm_timing *t, resources *r,
                           kgen_error *error)
{
    kgen_status status = kgen_htm_create(bench->program, bench->stream, NULL, &r->model, error);
    if (status)
        return status;
    size_t words = (size_t)t->rows * ((kgen_htm_describe(r->model)->input_bits + 31) / 32);
    size_t bytes = words * sizeof(uint32_t);
    status = kgen_htm_add_streams(r->model, t->streams, error);
    status = status ? status : kgen_htm_get_state(r->model, 0, &r->state, error);
    status =
        status ? status : kgen_buffer_create(bench->device, t->streams * bytes, &r->inputs, error);
    status = status ? status
                    : kgen_buffer_create(bench->device, sizeof(float) * t->streams * t->rows,
                                         &r->scores, error);
    for (size_t stream = 0; !status && stream < t->streams; stream++)
        status = kgen_buffer_write(bench->stream, r->inputs, stream * bytes,
                                   t->inputs + stream % t->sources * words, bytes, error);
    return status;
}

/* The warm-up builds and loads the kernel, and leaves the streams as they were. */
static bool run_all(job *j, const workbench *bench, htm_timing *t, resources *r, float *scores)
{
    kgen_error error;
    kgen_htm_span *spans = JOB_NEW(j, kgen_htm_span, t->streams);
    kgen_htm_buffers buffers = {.inputs = r->inputs, .scores = r->scores};
    kgen_htm_batch batch = {spans, t->streams,
                            KGEN_HTM_PACKED | KGEN_HTM_NO_LEARNING | KGEN_HTM_POOLER_ONLY};
    for (uint32_t stream = 0; stream < t->streams; stream++)
        spans[stream] = (kgen_htm_span){stream, 1};
    if (kgen_htm_step_buffers(r->model, batch, buffers, &error) ||
        kgen_stream_wait(bench->stream, &error))
        return fail_runtime(j, &error);
    for (uint32_t stream = 0; stream < t->streams; stream++)
        spans[stream].rows = t->rows;
    batch.flags = KGEN_HTM_PACKED;
    double seconds;
    if (kgen_event_record(bench->stream, &r->start, &error) ||
        kgen_htm_step_buffers(r->model, batch, buffers, &error) ||
        kgen_event_record(bench->stream, &r->end, &error) ||
        kgen_buffer_read(bench->stream, r->scores, 0, scores, kgen_buffer_size(r->scores),
                         &error) ||
        kgen_stream_wait(bench->stream, &error) ||
        kgen_event_seconds(r->start, r->end, &seconds, &error))
        return fail_runtime(j, &error);
    t->steps_per_second = (double)t->streams * t->rows / seconds;
    return true;
}

static bool check_first_stream(job *j, const workbench *bench, const htm_timing *t, resources *r,
                               const float *scores)
{
    const kgen_htm_info *info = kgen_htm_describe(r->model);
    kgen_htm_config config;
    kgen_htm_defaults(bench->bundle, &config, NULL);
    htm_oracle *oracle = htm_oracle_create(j, bench->bundle, &config, info);
    uint8_t *input = JOB_NEW(j, uint8_t, info->input_bits);
    uint8_t *active = JOB_NEW(j, uint8_t, info->columns);
    for (size_t row = 0; row < t->checked_rows && row < t->rows; row++) {
        const uint32_t *words = t->inputs + row * ((info->input_bits + 31) / 32);
        for (uint32_t i = 0; i < info->input_bits; i++)
            input[i] = words[i / 32] >> i % 32 & 1;
        if (htm_oracle_step(oracle, r->state, 0, input, active, NULL) != scores[row])
            return fail_run(j, "the timed score of row %zu differs from the oracle's", row + 1);
    }
    return true;
}

static bool summarise(job *j, htm_timing *t, kgen_htm *model, const float *scores)
{
    size_t rows = t->rows, distinct = t->sources < t->streams ? t->sources : t->streams;
    for (size_t stream = distinct; stream < t->streams; stream++)
        if (memcmp((const void *)(scores + stream * rows), scores + stream % distinct * rows,
                   rows * sizeof *scores) != 0)
            return fail_run(j, "two timed streams had the same rows, but got other scores");
    digest_add_f32(&t->digest, "scores", 0, scores, distinct * rows);
    for (size_t at = 0; at < distinct * rows; at++)
        t->mean_score += scores[at] / (double)(distinct * rows);
    for (uint32_t stream = 0; stream < distinct; stream++) {
        kgen_error error;
        kgen_htm_counts counts;
        if (kgen_htm_read_counts(model, stream, &counts, &error))
            return fail_runtime(j, &error);
        t->mean_segments += counts.segments / (double)distinct;
    }
    t->schedule = kgen_htm_describe(model)->schedule->name;
    t->stream_bytes = kgen_htm_describe(model)->stream_bytes;
    return true;
}

bool htm_time_steps(job *j, const workbench *bench, htm_timing *t)
{
    kgen_error error;
    resources r = {0};
    bool ok = !prepare(bench, t, &r, &error) || fail_runtime(j, &error);
    float *scores = ok ? JOB_NEW(j, float, (size_t)t->streams * t->rows) : NULL;
    ok = ok && run_all(j, bench, t, &r, scores) && check_first_stream(j, bench, t, &r, scores) &&
         summarise(j, t, r.model, scores);
    kgen_htm_destroy(r.model);
    kgen_buffer_destroy(r.inputs);
    kgen_buffer_destroy(r.scores);
    kgen_event_destroy(r.start);
    kgen_event_destroy(r.end);
    free(r.state);
    return ok;
}

/* A run of bits that follows a daily wave with noise, and a run that follows the time of day. The
 * noise grows from one source to the next. */
static uint32_t *metric_rows(job *j, uint32_t bits, uint32_t sources, uint32_t rows)
{
    enum { DAY = 288 };
    uint32_t words = (bits + 31) / 32, clock = bits / 8, run = (bits + 21) / 22;
    uint32_t *inputs = JOB_NEW(j, uint32_t, (size_t)sources *rows *words), *vector = inputs;
    for (uint32_t source = 0; source < sources; source++)
        for (uint32_t row = 0; row < rows; row++, vector += words) {
            double wave = fabs(row % DAY * 2.0 / DAY - 1);
            double noise = seeded_uniform(source, row) * (source % 8 + 2.0) / 400;
            uint32_t level = (uint32_t)((0.1 + 0.25 * wave + noise) * (bits - clock));
            for (uint32_t k = 0; k < run; k++) {
                uint32_t hour = clock ? bits - 1 - (row % DAY * clock / DAY + k) % clock : 0;
                vector[(level + k) / 32] |= 1u << (level + k) % 32;
                vector[hour / 32] |= 1u << hour % 32;
            }
        }
    return inputs;
}

/* Each repeat starts afresh, and must give the scores of the first, which the oracle has checked.
 */
static bool time_repeatedly(job *j, const workbench *bench, htm_timing *t)
{
    htm_timing fresh = *t;
    fresh.checked_rows = 0;
    if (!htm_time_steps(j, bench, t))
        return false;
    double sorted[BENCH_REPEATS];
    for (size_t count = 0; count < BENCH_REPEATS; count++) {
        htm_timing again = fresh;
        if (!htm_time_steps(j, bench, &again))
            return false;
        if (again.digest != t->digest)
            return fail_run(j, "two timed runs had the same rows, but got other scores");
        size_t at = count;
        for (; at > 0 && sorted[at - 1] > again.steps_per_second; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = again.steps_per_second;
    }
    t->steps_per_second = sorted[BENCH_REPEATS / 2];
    return true;
}

static bool measure(job *j, const workbench *bench, double copy_bytes_per_second, measurement *m)
{
    const kgen_bundle *bundle = bench->bundle;
    double bits = fmax(htm_number(bundle, "input_bits"), htm_number(bundle, "encoders.bits"));
    double columns = htm_number(bundle, "spatial_pooler.columns");
    double winners = htm_number(bundle, "spatial_pooler.active_columns");
    winners = winners ? winners : columns * htm_number(bundle, "spatial_pooler.sparsity");
    double oracle_work =
        fmax(winners, 1) * (columns + htm_number(bundle, "temporal_memory.max_segments"));
    htm_timing t = {.sources = 8,
                    .rows = (uint32_t)htm_number(bundle, "bench.rows"),
                    .streams = (uint32_t)htm_number(bundle, "bench.streams"),
                    .checked_rows = (uint32_t)fmin(1 + 2.5e8 / oracle_work, 1000)};
    t.inputs = metric_rows(j, (uint32_t)bits, t.sources, t.rows);
    if (!time_repeatedly(j, bench, &t))
        return false;
    /* A step reads and writes the permanences of its winners, whatever else it does. */
    double step_bytes = 2 * sizeof(uint16_t) * bits * fmax(winners, 1);
    *m = (measurement){
        .name = job_format(j, "%g columns, %u x %u rows", columns, t.streams, t.rows),
        .rate = t.steps_per_second,
        .unit = "steps/s",
        .limit_name = "pooler's memory limit",
        .limit = copy_bytes_per_second / step_bytes,
        .bytes_per_second = t.steps_per_second * step_bytes,
        /* Neighbouring rows have most of their winners in common, which caches may then hold. */
        .working_bytes = (uint64_t)(step_bytes / 2),
        .digest = t.digest,
        .work = t.streams,
        .details = json_pack("{ss sI sf sf}", "schedule", t.schedule, "stream_bytes",
                             (json_int_t)t.stream_bytes, "mean_score", t.mean_score,
                             "mean_segments", t.mean_segments),
    };
    return true;
}

static const preset_variant variants[] = {
    {"htm-1", 0, {"bench.streams=1"}},
    {"htm-4096", KGEN_CLASS_ANY_GPU, {"bench.streams=4096"}},
};

const bench_suite htm_bench_suite = {measure, variants, COUNT_OF(variants)};

/* `kgen bench` for populations: random trees, from their tokens to their losses. */
#include "tools/rpn/population.h"
#include "tools/rpn/population_sample.h"

#include <sys/param.h>

enum { MOST_CHECKED = 1000, MOST_CHECKED_GRADIENTS = 100 };

typedef struct {
    sample sample;
    kgen_rpn_programs programs;
    kgen_rpn_sink losses, gradients;
    digest digest;
    kgen_buffer *buffer; /* that holds all four arrays, if they are on the device */
} workload;

static kgen_status score(void *data, kgen_error *error)
{
    const workload *w = data;
    return kgen_rpn_population_score(w->sample.population, w->sample.data, KGEN_RPN_MSE, w->losses,
                                     w->gradients, error);
}

static kgen_status set_and_score(void *data, kgen_error *error)
{
    const workload *w = data;
    kgen_status status = kgen_rpn_population_set(w->sample.population, &w->programs, error);
    return status == KGEN_OK ? score(data, error) : status;
}

static bool move_to_device(const workbench *bench, workload *w, size_t result_bytes)
{
    const sample *s = &w->sample;
    size_t constant_bytes = s->count * s->most_constants * sizeof(float);
    size_t token_bytes = s->count * s->width * sizeof(uint16_t);
    size_t tokens_at = result_bytes + constant_bytes;
    kgen_error error;
    if (kgen_buffer_create(bench->device, tokens_at + token_bytes, &w->buffer, &error) ||
        kgen_buffer_write(bench->stream, w->buffer, result_bytes, w->programs.constants.host,
                          constant_bytes, &error) ||
        kgen_buffer_write(bench->stream, w->buffer, tokens_at, w->programs.tokens.host, token_bytes,
                          &error))
        return fail_runtime(s->job, &error);
    w->programs.constants = (kgen_rpn_source){.buffer = w->buffer, .offset = result_bytes};
    w->programs.tokens = (kgen_rpn_source){.buffer = w->buffer, .offset = tokens_at};
    w->losses = (kgen_rpn_sink){.buffer = w->buffer};
    if (w->gradients.host)
        w->gradients = (kgen_rpn_sink){.buffer = w->buffer, .offset = s->count * sizeof(float)};
    return true;
}

static bool read_back(const workbench *bench, const workload *w, float *results, size_t size)
{
    kgen_error error;
    if (w->buffer && (kgen_buffer_read(bench->stream, w->buffer, 0, results, size, &error) ||
                      kgen_stream_wait(bench->stream, &error)))
        return fail_runtime(w->sample.job, &error);
    return true;
}

/* The host is slow, so it checks programs at even steps back from the last. */
static bool check(const sample *s, const float *results, bool with_gradients)
{
    float *outputs = JOB_NEW(s->job, float, s->rows);
    size_t step = s->count / (with_gradients ? MOST_CHECKED_GRADIENTS : MOST_CHECKED) + 1;
    for (size_t back = 0; back < s->count; back += step) {
        size_t p = s->count - 1 - back;
        bool is_sound;
        if (!sample_evaluate(s, p, outputs, &is_sound) ||
            !sample_check_loss(s, p, outputs, KGEN_RPN_MSE, results[p]) ||
            (with_gradients && !sample_check_gradient(s, p, KGEN_RPN_MSE,
                                                      results + s->count + p * s->most_constants)))
            return false;
    }
    return true;
}

static bool time_and_check(const workbench *bench, workload *w, bool on_host, bool with_gradients,
                           double *whole_seconds, double *score_seconds)
{
    sample *s = &w->sample;
    size_t floats = s->count * (1 + (with_gradients ? s->most_constants : 0));
    float *results = JOB_NEW(s->job, float, floats);
    w->programs = sample_programs(s, KGEN_RPN_PREFIX);
    w->losses.host = results;
    w->gradients.host = with_gradients ? results + s->count : NULL;
    bool ok = sample_load(s, bench, &w->programs) &&
              (on_host || move_to_device(bench, w, floats * sizeof(float))) &&
              bench_time(s->job, bench, score, w, score_seconds) &&
              bench_time(s->job, bench, set_and_score, w, whole_seconds) &&
              read_back(bench, w, results, floats * sizeof(float)) &&
              check(s, results, with_gradients);
    digest_add_f32(&w->digest, "results", 0, results, floats);
    return ok;
}

static bool measure(job *j, const workbench *bench, size_t rows, size_t count,
                    double copy_bytes_per_second, measurement *m)
{
    workload w = {.sample = {.job = j,
                             .seed = workbench_integer(bench, "seed"),
                             .rows = rows,
                             .room = count,
                             .width = workbench_integer(bench, "population.nodes")}};
    sample *s = &w.sample;
    double sine_share =
        kgen_bundle_parameter(bench->bundle, "population.sines", KGEN_PARAMETER_REALS, 1)->reals[0];
    bool on_host = workbench_has_choice(bench, "population.bench", "host");
    bool with_gradients = workbench_has_choice(bench, "population.gradients", "true");
    double seconds = 0, score_seconds = 0;
    bool ok = sample_open(s, bench->bundle) && sample_put_workload(s, sine_share) &&
              time_and_check(bench, &w, on_host, with_gradients, &seconds, &score_seconds);
    sample_close(s);
    kgen_buffer_destroy(w.buffer);
    if (!ok)
        return false;

    m->name = job_format(j, "population %zux%zux%zu%s%s%s%s", s->count, s->width, s->rows,
                         sine_share > 0 ? " sines" : "", s->is_strict ? "" : " fast",
                         with_gradients ? " gradients" : "", on_host ? " from host" : "");
    m->working_bytes =
        s->count * s->width * sizeof(uint16_t) + (SAMPLE_COLUMNS + 1) * s->rows * sizeof(float);
    m->bytes_per_second = (double)m->working_bytes / seconds;
    m->rate = (double)s->count * (double)s->width * (double)s->rows / seconds / 1e9;
    m->unit = "G node-rows/s";
    m->limit_name = "rate of writing and reading each node in memory";
    m->limit = copy_bytes_per_second / (2 * sizeof(float)) / 1e9;
    m->digest = w.digest;
    m->details = json_pack("{sfsf}", "seconds", seconds, "scoring_seconds", score_seconds);
    return true;
}

bool population_measure(job *j, const workbench *bench, double copy_bytes_per_second,
                        measurement *m)
{
    return measure(j, bench, workbench_integer(bench, "rows"),
                   workbench_integer(bench, "population.count"), copy_bytes_per_second, m);
}

bool population_tune(job *j, const workbench *bench, double copy_bytes_per_second, measurement *m)
{
    if (!workbench_has_choice(bench, "population.bench", "none"))
        return population_measure(j, bench, copy_bytes_per_second, m);
    bool on_cpu = kgen_device_describe(bench->device)->device_class == KGEN_CLASS_CPU;
    size_t rows = workbench_integer(bench, "rows"),
           count = workbench_integer(bench, "population.count");
    return measure(j, bench, MIN(rows, 4096), MIN(count, on_cpu ? 500 : 10000),
                   copy_bytes_per_second, m);
}

/* `kgen bench` for rpn: a spec's own programs against the copy rate, or a population. The table
 * repeats a stretch of seeded rows, so that every result can be checked against the host's. */
#include "tools/rpn/population.h"
#include "tools/rpn/reference.h"
#include "tools/rpn/rpn.h"
#include "tools/rpn/run_inputs.h"

#include <math.h>
#include <sys/param.h>

enum {
    PERIOD = 32749, /* a prime, so that no error in an index passes for a whole number of them */
    PERIODS_READ = 128
};

/* With `math: fast`. Where a formula is ill-conditioned, a few rows may be off by any amount. */
static const double FAST_TOLERANCE = 1e-3, FAST_SHARE_OFF = 0.01;

typedef struct {
    const workbench *bench;
    kgen_rpn_columns columns;
    size_t rows, stride, period;
    kgen_buffer *inputs, *outputs;
    float *expected; /* one period of each output */
} timed_table;

static kgen_status fill_column(const timed_table *t, size_t column, const float *values,
                               kgen_error *error)
{
    kgen_stream *stream = t->bench->stream;
    size_t start = column * t->stride * sizeof(float), bytes = t->rows * sizeof(float);
    size_t done = t->period * sizeof(float);
    kgen_status status = kgen_buffer_write(stream, t->inputs, start, values, done, error);
    for (; !status && done < bytes; done *= 2)
        status = kgen_buffer_copy(stream, t->inputs, start + done, t->inputs, start,
                                  MIN(done, bytes - done), error);
    return status;
}

static bool set_up(job *j, timed_table *t)
{
    size_t count = t->columns.input_count, bytes = t->stride * sizeof(float);
    uint64_t seed = (uint64_t)workbench_integer(t->bench, "seed");
    float *values = JOB_NEW(j, float, count * t->period);
    kgen_error error;
    bool ok = !kgen_buffer_create(t->bench->device, count * bytes, &t->inputs, &error) &&
              !kgen_buffer_create(t->bench->device, t->columns.output_count * bytes, &t->outputs,
                                  &error) &&
              !kgen_buffer_fill(t->bench->stream, t->outputs, 0, 0xfedcba98,
                                kgen_buffer_size(t->outputs), &error);
    for (size_t c = 0; ok && c < count; c++) {
        seeded_column(seed, c, 0, values + c * t->period, t->period);
        ok = !fill_column(t, c, values + c * t->period, &error);
    }
    if (!ok)
        return fail_runtime(j, &error);
    t->expected = JOB_NEW(j, float, t->columns.output_count * t->period);
    return rpn_evaluate_on_host(j, t->bench->bundle, values, t->expected, t->period);
}

static kgen_status enqueue(void *data, kgen_error *error)
{
    const timed_table *t = data;
    return kgen_rpn_evaluate(t->bench->stream, t->bench->program, t->inputs, t->stride, t->outputs,
                             t->stride, t->rows, error);
}

static size_t count_off(const float *found, const float *expected, size_t count, bool fast)
{
    size_t off = 0;
    for (size_t i = 0; i < count; i++) {
        float a = found[i], b = expected[i];
        bool same = (a == b && !signbit(a) == !signbit(b)) || (isnan(a) && isnan(b));
        off += !same && !(fast && fabsf(a - b) <= FAST_TOLERANCE * fabsf(b));
    }
    return off;
}

static bool check_column(job *j, const timed_table *t, size_t column, float *found)
{
    bool fast = workbench_has_choice(t->bench, "math", "fast");
    size_t off = 0;
    for (size_t first = 0; first < t->rows; first += PERIODS_READ * t->period) {
        size_t count = MIN(PERIODS_READ * t->period, t->rows - first);
        kgen_error error;
        if (kgen_buffer_read(t->bench->stream, t->outputs,
                             (column * t->stride + first) * sizeof(float), found,
                             count * sizeof(float), &error) ||
            kgen_stream_wait(t->bench->stream, &error))
            return fail_runtime(j, &error);
        for (size_t at = 0; at < count; at += t->period)
            off += count_off(found + at, t->expected + column * t->period,
                             MIN(t->period, count - at), fast);
    }
    return (double)off <= (fast ? FAST_SHARE_OFF * (double)t->rows : 0) ||
           fail_run(j, "%s differs from the host's result on %zu of %zu rows",
                    t->columns.outputs[column], off, t->rows);
}

static bool time_and_check(job *j, timed_table *t, double *seconds)
{
    bool ok = set_up(j, t) && bench_time(j, t->bench, enqueue, t, seconds);
    float *found = JOB_NEW(j, float, PERIODS_READ * t->period);
    for (size_t c = 0; ok && c < t->columns.output_count; c++)
        ok = check_column(j, t, c, found);
    kgen_stream_wait(t->bench->stream, NULL);
    kgen_buffer_destroy(t->inputs);
    kgen_buffer_destroy(t->outputs);
    return ok;
}

static bool measure_compiled(job *j, const workbench *bench, double copy_bytes_per_second,
                             measurement *m)
{
    size_t rows = (size_t)workbench_integer(bench, "rows");
    timed_table t = {bench, .rows = rows, .stride = (rows + 3) / 4 * 4,
                     .period = MIN(PERIOD, rows)};
    kgen_error error;
    if (kgen_rpn_describe(bench->bundle, &t.columns, &error) != KGEN_OK)
        return fail_runtime(j, &error);
    if (t.columns.output_count == 0) {
        fail_input(j, NOWHERE, "there are no programs to time");
        return advise(j, "list them under `programs`, or --set population.bench=device");
    }
    double seconds;
    if (!time_and_check(j, &t, &seconds))
        return false;
    m->name = job_format(j, "%s %zu rows", kgen_bundle_manifest(bench->bundle)->name, rows);
    m->working_bytes = (t.columns.input_count + t.columns.output_count) * sizeof(float) * rows;
    m->bytes_per_second = (double)m->working_bytes / seconds;
    m->rate = m->bytes_per_second / 1e9;
    m->unit = "GB/s";
    m->limit_name = "copy rate";
    m->limit = copy_bytes_per_second / 1e9;
    m->details = json_pack("{sIsf}", "rows", (json_int_t)rows, "seconds", seconds);
    return true;
}

static bool measure(job *j, const workbench *bench, double copy_bytes_per_second, measurement *m)
{
    bool compiled = workbench_has_choice(bench, "population.bench", "none");
    return (compiled ? measure_compiled : population_measure)(j, bench, copy_bytes_per_second, m);
}

enum {
    LARGE = KGEN_CLASS_NVIDIA_GPU | KGEN_CLASS_AMD_GPU,
    SMALL = KGEN_CLASS_CPU | KGEN_CLASS_OTHER_GPU
};

static const char GAUSSIAN[] =
    "programs={f: exp(-(theta / sigma)**2 / 2) / (sqrt(2 * pi) * sigma)}";

#define TREES "kernels=[population]", "rows=4096"

static const preset_variant variants[] = {
    {"Feynman I.6.2", LARGE, {GAUSSIAN, "kernels=[compiled]", "rows=268435456"}},
    {"Feynman I.6.2", SMALL, {GAUSSIAN, "kernels=[compiled]", "rows=16777216"}},
    {"population", LARGE, {TREES, "population.bench=device"}},
    {"population", LARGE, {TREES, "population.bench=device", "population.sines=0.25"}},
    {"population", LARGE, {TREES, "population.bench=device", "population.sines=0.25", "math=fast"}},
    {"population", LARGE, {TREES, "population.bench=host"}},
    {"population", SMALL, {TREES, "population.bench=device", "population.count=500"}},
};

const bench_suite rpn_bench_suite = {measure, variants, COUNT_OF(variants)};

/* Only the kernels for populations have schedules. */
const bench_suite rpn_tune_suite = {.measure = population_tune};

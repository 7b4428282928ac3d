/* `kgen bench sections`: from words and links on the device to their counts in a cleared table. */
#include "tools/sections/oracle.h"
#include "tools/sections/sections.h"

enum { SENTENCE_WORDS = 16, REACH = 3 };

typedef struct {
    kgen_sections *counter;
    kgen_sections_batch batch;
    kgen_buffer *buffers[KGEN_SECTIONS_ARRAYS];
} counting;

static kgen_status enqueue(void *data, kgen_error *error)
{
    counting *c = data;
    kgen_status status = kgen_sections_clear(c->counter, error);
    return status == KGEN_OK ? kgen_sections_add(c->counter, &c->batch, error) : status;
}

static bool prepare(job *j, const workbench *bench, const sentences *s, counting *c, size_t *bytes)
{
    kgen_error error;
    for (kgen_sections_array i = 0; i < KGEN_SECTIONS_ARRAYS; i++) {
        size_t size = sentences_bytes(s, i);
        if (kgen_buffer_create(bench->device, size, &c->buffers[i], &error) ||
            kgen_buffer_write(bench->stream, c->buffers[i], 0, c->batch.arrays[i], size, &error))
            return fail_runtime(j, &error);
        c->batch.buffers[i] = c->buffers[i];
        *bytes += size;
    }
    return kgen_sections_create(bench->stream, bench->program, NULL, &c->counter, &error) ==
               KGEN_OK ||
           fail_runtime(j, &error);
}

static bool time_and_check(job *j, const workbench *bench, const sentences *s, counting *c,
                           double *seconds, digest *results)
{
    if (!bench_time(j, bench, enqueue, c, seconds))
        return false;
    oracle o = oracle_count(j, s);
    return oracle_check(j, &o, 1, c->counter, results);
}

static bool measure(job *j, const workbench *bench, double copy_bytes_per_second, measurement *m)
{
    sample_shape shape = {.sentence_count =
                              workbench_integer(bench, "sample.words") / SENTENCE_WORDS,
                          .least_words = SENTENCE_WORDS,
                          .most_words = SENTENCE_WORDS,
                          .vocabulary = workbench_integer(bench, "sample.vocabulary"),
                          .zipf = true,
                          .reach = REACH,
                          .seed = workbench_integer(bench, "sample.seed")};
    sentences s = sample_sentences(j, &shape);
    counting c = {.batch = sentences_batch(&s)};
    size_t input_bytes = 0;
    double seconds;
    bool ok = prepare(j, bench, &s, &c, &input_bytes) &&
              time_and_check(j, bench, &s, &c, &seconds, &m->digest);
    if (ok) {
        kgen_sections_info info = kgen_sections_describe(c.counter);
        m->name = job_format(j, "%u words, vocabulary %u", s.word_count, shape.vocabulary);
        m->rate = s.word_count / seconds / 1e6;
        m->unit = "Mwords/s";
        m->limit_name = "rate of reading the input";
        m->limit = copy_bytes_per_second / (double)input_bytes * s.word_count / 1e6;
        m->working_bytes = input_bytes;
        m->bytes_per_second = (double)input_bytes / seconds;
        m->details = json_pack("{sI sI sI sf}", "total", (json_int_t)info.total, "distinct",
                               (json_int_t)info.distinct, "device_bytes",
                               (json_int_t)info.device_bytes, "seconds", seconds);
    }
    kgen_stream_wait(bench->stream, NULL);
    kgen_sections_destroy(c.counter);
    for (size_t i = 0; i < KGEN_SECTIONS_ARRAYS; i++)
        kgen_buffer_destroy(c.buffers[i]);
    return ok;
}

enum {
    LARGE = KGEN_CLASS_NVIDIA_GPU | KGEN_CLASS_AMD_GPU,
    SMALL = KGEN_CLASS_CPU | KGEN_CLASS_OTHER_GPU
};

static const preset_variant variants[] = {
    {"zipf", LARGE, {"sample.words=16777216"}},
    {"hot", LARGE, {"sample.words=16777216", "sample.vocabulary=4"}},
    {"zipf", SMALL, {NULL}},
    {"hot", SMALL, {"sample.vocabulary=4"}},
};

const bench_suite sections_bench_suite = {measure, variants, COUNT_OF(variants)};

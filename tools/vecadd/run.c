/* `kgen run vecadd`: adds the two seeded vectors. */
#include "gen/support/files.h"
#include "gen/vecadd/vecadd.h"
#include "tools/formats/formats.h"
#include "tools/vecadd/vecadd.h"
#include "tools/vecadd/vectors.h"

static bool add(job *j, vectors *v, digest *d)
{
    kgen_error error;
    return vectors_create(j, v) &&
           (vectors_add(v, NULL, &error) == KGEN_OK || fail_runtime(j, &error)) &&
           vectors_check(j, v, d);
}

static bool write_sum(job *j, const vectors *v, FILE *output)
{
    kgen_stream *stream = v->bench->stream;
    kgen_error error;
    float *sum = JOB_NEW(j, float, v->count);
    if (kgen_buffer_read(stream, v->buffers[VECTOR_SUM], 0, sum, v->count * sizeof *sum, &error) ||
        kgen_stream_wait(stream, &error))
        return fail_runtime(j, &error);
    npy_write(output, NPY_F32, &v->count, 1, sum);
    return true;
}

static bool run(job *j, const workbench *bench, run_request *request)
{
    if (request->input_count > 0) {
        fail_input(j, (location){.file = request->inputs[0]}, "vecadd reads no input");
        return advise(j, "it adds seeded vectors: choose them with --set count=N --set seed=N");
    }
    FILE *output = request->output ? file_stage(j, request->output) : NULL;
    if (request->output && !output)
        return false;

    vectors v = vectors_of_bundle(bench);
    bool ok = add(j, &v, &request->digest) && (!output || write_sum(j, &v, output));
    vectors_destroy(&v);
    if (!ok)
        return false;
    json_object_set_new(request->report, "count", json_integer((json_int_t)v.count));
    request->summary = job_format(j, "added %zu floats; every sum equals the host's\n", v.count);
    return true;
}

const family vecadd_family = {.generator = &vecadd_generator,
                              .run = run,
                              .verify = &vecadd_verify_suite,
                              .bench = &vecadd_bench_suite};

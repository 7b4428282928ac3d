/* `kgen bench vecadd`: the kernel's traffic with memory, against the copy's. */
#include "tools/vecadd/vecadd.h"
#include "tools/vecadd/vectors.h"

static kgen_status enqueue(void *data, kgen_error *error)
{
    return vectors_add(data, NULL, error);
}

static bool measure(job *j, const workbench *bench, double copy_bytes_per_second, measurement *m)
{
    vectors v = vectors_of_bundle(bench);
    double seconds;
    bool ok = vectors_create(j, &v) && bench_time(j, bench, enqueue, &v, &seconds) &&
              vectors_check(j, &v, &m->digest);
    vectors_destroy(&v);
    if (!ok)
        return false;

    m->name = job_format(j, "vecadd %zu floats", v.count);
    m->working_bytes = VECTOR_COUNT * sizeof(float) * v.count;
    m->bytes_per_second = (double)m->working_bytes / seconds;
    m->rate = m->bytes_per_second / 1e9;
    m->unit = "GB/s";
    m->limit_name = "copy rate";
    m->limit = copy_bytes_per_second / 1e9;
    m->details = json_pack("{sIsf}", "count", (json_int_t)v.count, "seconds", seconds);
    return true;
}

static const preset_variant variants[] = {
    {"vecadd", KGEN_CLASS_NVIDIA_GPU | KGEN_CLASS_AMD_GPU, {"count=268435456"}},
    {"vecadd", KGEN_CLASS_CPU | KGEN_CLASS_OTHER_GPU, {"count=33554432"}},
};

const bench_suite vecadd_bench_suite = {measure, variants, COUNT_OF(variants)};

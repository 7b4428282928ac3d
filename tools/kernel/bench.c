/* `kgen bench` of a user's kernels: the time of one launch of each check. */
#include "tools/kernel/execution.h"
#include "tools/kernel/kernel.h"

enum { LAUNCHES = BENCH_REPEATS + 1 }; /* the first warms up */

/* A kernel may work in place, so each launch starts from the check's own contents. They wait on the
 * device, which then never idles before the event that starts the clock. */
static kgen_status restore(const execution *x, kgen_buffer **kept, kgen_error *error)
{
    kgen_status status = KGEN_OK;
    for (size_t i = 0; status == KGEN_OK && i < x->check->kernel->argument_count; i++) {
        if (x->check->arguments[i].info->passing != KGEN_PASS_BUFFER)
            continue;
        size_t size = kgen_buffer_size(x->buffers[i]);
        bool first = !kept[i];
        if (first)
            status = kgen_buffer_create(x->bench->device, size, &kept[i], error);
        if (status == KGEN_OK)
            status = kgen_buffer_copy(x->bench->stream, first ? kept[i] : x->buffers[i], 0,
                                      first ? x->buffers[i] : kept[i], 0, size, error);
    }
    return status;
}

static bool time_launches(const execution *x, double *seconds)
{
    kgen_stream *stream = x->bench->stream;
    size_t count = x->check->kernel->argument_count;
    kgen_buffer **kept = JOB_NEW(x->job, kgen_buffer *, count);
    kgen_event *starts[LAUNCHES] = {0}, *ends[LAUNCHES] = {0};
    double times[LAUNCHES];
    kgen_error error;
    bool ok = true;
    for (size_t i = 0; ok && i < LAUNCHES; i++)
        ok = !restore(x, kept, &error) && !kgen_event_record(stream, &starts[i], &error) &&
             !execution_launch(x, &error) && !kgen_event_record(stream, &ends[i], &error);
    ok = !kgen_stream_wait(stream, ok ? &error : NULL) && ok;
    for (size_t i = 0; i < LAUNCHES; i++) {
        ok = ok && !kgen_event_seconds(starts[i], ends[i], &times[i], &error);
        kgen_event_destroy(starts[i]);
        kgen_event_destroy(ends[i]);
    }
    for (size_t i = 0; i < count; i++)
        kgen_buffer_destroy(kept[i]);
    if (!ok)
        return fail_runtime(x->job, &error);
    *seconds = median_of(times + 1, BENCH_REPEATS);
    return true;
}

/* The bytes of the check's buffers, each counted once. */
static double buffer_bytes(const execution *x)
{
    double bytes = 0;
    for (size_t i = 0; i < x->check->kernel->argument_count; i++)
        bytes += x->buffers[i] ? (double)kgen_buffer_size(x->buffers[i]) : 0;
    return bytes;
}

/* What a kernel must move is not known, so the copy rate refuses no result. */
static bool measure(job *j, const workbench *bench, double copy_bytes_per_second, measurement *m)
{
    context c = context_of(j, bench);
    size_t count;
    check *checks = checks_for(&c, USE_BENCH, &count);
    if (!checks)
        return false;
    json_t *each = json_array();
    m->details = json_pack("{so}", "checks", each);
    double total = 0, bytes = 0;
    for (check *ck = checks; ck < checks + count; ck++) {
        execution x = {0};
        double seconds = 0;
        bool ok = check_read(&c, ck) && execution_open(j, bench, ck, &x) &&
                  time_launches(&x, &seconds) && execution_judge(&x, &m->digest);
        bytes += ok ? buffer_bytes(&x) : 0;
        execution_close(&x);
        if (!ok)
            return false;
        total += seconds;
        json_array_append_new(each, json_pack("{ss sf sb}", "name", ck->name, "seconds", seconds,
                                              "judged", x.judged));
    }
    json_object_set_new(m->details, "seconds", json_real(total));
    m->name =
        job_format(j, "%s in %.1f us",
                   count == 1 ? checks->name : job_format(j, "%zu checks", count), total * 1e6);
    m->rate = bytes / total / 1e9;
    m->unit = "GB/s";
    m->limit_name = "copy rate";
    m->limit = copy_bytes_per_second / 1e9;
    return true;
}

const bench_suite kernel_bench_suite = {.measure = measure};

#include "tools/bench/suite.h"

#include <stdlib.h>

static int compare_seconds(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* All the work is queued before any of it is waited for, so the device never idles between two
 * events. The first event ends the warm-up. */
bool bench_time(job *j, const workbench *bench, kgen_status (*enqueue)(void *data, kgen_error *),
                void *data, double *seconds)
{
    kgen_event *events[BENCH_REPEATS + 1] = {0};
    double times[BENCH_REPEATS];
    kgen_error error;
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(events); i++)
        ok = !enqueue(data, &error) && !kgen_event_record(bench->stream, &events[i], &error);
    ok = ok && !kgen_stream_wait(bench->stream, &error);
    for (size_t i = 0; ok && i < BENCH_REPEATS; i++)
        ok = !kgen_event_seconds(events[i], events[i + 1], &times[i], &error);
    for (size_t i = 0; i < COUNT_OF(events); i++)
        kgen_event_destroy(events[i]);
    if (!ok)
        return fail_runtime(j, &error);
    qsort(times, BENCH_REPEATS, sizeof times[0], compare_seconds);
    *seconds = times[BENCH_REPEATS / 2];
    return true;
}

bool require_real_device(job *j, const kgen_device_info *device)
{
    if (!device->simulated)
        return true;
    fail_input(j, NOWHERE, "%s is a simulator, and its time says nothing about a GPU's",
               device->name);
    return advise(j, "name a real device; `kgen devices` lists them");
}

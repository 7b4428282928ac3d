/* What a family gives `kgen bench`, and what it may call. */
#ifndef KGEN_BENCH_SUITE_H
#define KGEN_BENCH_SUITE_H

#include "tools/family.h"

typedef struct {
    const char *name; /* "D2Q9 bgk 8192x8192 periodic" */
    double rate;
    const char *unit;       /* "MLUPS" */
    const char *limit_name; /* "one-sweep limit" */
    double limit;           /* the rate that the device's copy rate implies, in the same unit */
    /* The least traffic with device memory that the rate implies, and the bytes that it ranges
     * over. A rate that the hardware cannot reach is refused. */
    double bytes_per_second;
    uint64_t working_bytes;
    json_t *details; /* the family's own keys; `schedule` among them if it picks its own */
    /* For `kgen tune`. The digest of the timed results, which no schedule may change; it stays 0
     * only if `measure` itself compares their bits with a fixed reference. */
    digest digest;
    uint64_t work; /* what the family passes to kgen_program_tuned() for this case; else 0 */
} measurement;

typedef struct bench_suite {
    /* Times the bundle's own case on non-zero data, and fails unless the result is right. */
    bool (*measure)(job *j, const workbench *bench, double copy_bytes_per_second, measurement *m);
    /* When the preset is named with no --set, those that suit the device are timed in its place. */
    const preset_variant *variants;
    size_t variant_count;
} bench_suite;

/* Device seconds that the work which `enqueue` gives to the stream takes: the median of
 * BENCH_REPEATS calls, after one more as a warm-up. */
enum { BENCH_REPEATS = 7 };
bool bench_time(job *j, const workbench *bench, kgen_status (*enqueue)(void *data, kgen_error *),
                void *data, double *seconds);

/* Refuses a simulator, which is not to be timed. */
bool require_real_device(job *j, const kgen_device_info *device);

#endif

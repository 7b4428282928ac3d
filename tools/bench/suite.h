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
    json_t *details; /* the family's own keys */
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

#endif

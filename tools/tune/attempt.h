/* The child process of `kgen tune`. A schedule that crashes, hangs or spoils the driver takes only
 * that process with it. */
#ifndef KGEN_TUNE_ATTEMPT_H
#define KGEN_TUNE_ATTEMPT_H

#include "tools/bench/suite.h"

typedef struct {
    const bench_suite *suite;
    const kgen_bundle *bundle;
    const char *device;
    const kgen_schedule *const *schedules; /* NULL among them is the choice without tuning */
    size_t schedule_count;
    uint64_t work; /* to save */
} attempt_order;

typedef enum {
    ATTEMPT_DONE,
    ATTEMPT_SKIPPED, /* the device or the family does not take the schedule */
    ATTEMPT_FAILED
} attempt_status;

typedef struct {
    attempt_status status;
    fault_kind fault;
    double rate;
    digest digest;
    uint64_t work;
    char name[128], unit[32], schedule[256];
    char text[2048]; /* why it was not done, or the path of a record */
    char remedy[1024];
} attempt;

/* Each takes an attempt_order. The first sends an attempt for each schedule, and stops after one
 * that fails. The second records the order's first schedule, and sends one. */
void attempts_time(int pipe, const void *order);
void attempt_save(int pipe, const void *order);

#endif

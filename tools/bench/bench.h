/* `kgen bench`: times a family's work beside a device copy, and reports. */
#ifndef KGEN_BENCH_BENCH_H
#define KGEN_BENCH_BENCH_H

#include "gen/support/job.h"

#include <jansson.h>

struct subject;

typedef struct {
    const struct subject *subject; /* a preset with no --set stands for its suite's variants */
    const char *device;            /* NULL for the default one */
    json_t *report;                /* filled in place of printing, if not NULL */
} bench_options;

/* Prints the report on standard output. Returns false, with the cause in the job and no rate
 * printed, if the work could not run or gave a wrong result. */
bool bench_command(job *j, const bench_options *options);

#endif

/* `kgen verify`: runs each family's suite on each device, and reports. */
#ifndef KGEN_VERIFY_VERIFY_H
#define KGEN_VERIFY_VERIFY_H

#include "gen/support/job.h"

#include <jansson.h>

struct subject;

typedef struct {
    const struct subject *const *subjects; /* the WHATs; a preset brings its suite's variants */
    size_t subject_count;
    const char *const *devices; /* a name each; none for every device found */
    size_t device_count;
    const char *junit, *save, *against; /* paths, or NULL */
    const char *random;                 /* "N" or "FIRST-LAST", or NULL for the usual cases */
    bool fails_fast;
    json_t *report; /* filled in place of printing, if not NULL */
} verify_options;

/* Prints the report on standard output and stages the files asked for, which the caller commits
 * even after a failure. Returns false, with the cause in the job, if it could not run, if a case
 * failed, or if it checked nothing. Devices run in child processes, so the caller must not have
 * opened or listed any. */
bool verify_command(job *j, const verify_options *options);

#endif

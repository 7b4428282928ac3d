/* `kgen inspect`: a bundle's kernels, and what each takes on each target. */
#ifndef KGEN_INSPECT_INSPECT_H
#define KGEN_INSPECT_INSPECT_H

#include "tools/subject/subject.h"

typedef struct {
    const subject *subject;
    const char *const *kernels; /* none for all */
    size_t kernel_count;
    target_list targets;
    bool targets_named; /* else they are the defaults, and a bundle shows its own */
    const char *device; /* whose code to show, in place of the targets'; or NULL */
    const char *show;   /* "source", "ir" or "assembly", as typed; NULL for the figures */
    json_t *report;     /* filled in place of printing, if not NULL */
} inspect_options;

bool inspect_command(job *j, const inspect_options *options);

#endif

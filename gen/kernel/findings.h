/* What kgen-cc found in a user's source, as messages at the user's own lines. */
#ifndef KGEN_GEN_KERNEL_FINDINGS_H
#define KGEN_GEN_KERNEL_FINDINGS_H

#include "gen/kernel/source.h"

typedef struct {
    const char *kind; /* "error", "warning" or "hazard" */
    location where;   /* as the compiler names it */
    const char *text; /* clang's message, or the kind of hazard */
    const char *schedule;
} finding;

/* Gives the warnings, each once. Fails with the first error, whose remedy lists the others. */
bool findings_report(job *j, const spec *s, const user_source *source, const finding *findings,
                     size_t count);

#endif

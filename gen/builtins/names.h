/* The built-in functions that templates/builtins supplies under names of its own. */
#ifndef KGEN_GEN_BUILTINS_NAMES_H
#define KGEN_GEN_BUILTINS_NAMES_H

#include "gen/support/job.h"

typedef struct {
    const char *name;
    const char *header;     /* in templates/builtins, without .h */
    const char *definition; /* the call of a macro that completes the function, or NULL */
} builtin;

builtin *builtins_list(job *j, size_t *count);

#endif

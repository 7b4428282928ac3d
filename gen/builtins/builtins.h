/* Puts OpenCL's built-in library, templates/builtins, at the service of a user's source. */
#ifndef KGEN_GEN_BUILTINS_H
#define KGEN_GEN_BUILTINS_H

#include "gen/support/job.h"

/* Stands before a variable or a type of the source that would clash with a built-in function. */
#define BUILTINS_RENAMED "kgen_own_"

/* The text that goes between the prelude and the source: includes of templates, and the overloads
 * and macro of each built-in function whose name the source can spell. `source` is all of the
 * user's text, with their includes and macros. */
const char *builtins_front(job *j, const char *source);

/* The source, line for line, with a mark on each function that it declares under a built-in's name.
 * The user's function then prevails where both fit a call, and a kernel keeps its name. */
const char *builtins_mark_own(job *j, const char *source);

#endif

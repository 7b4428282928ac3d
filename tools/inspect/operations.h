/* Counts of the instructions in a kernel's text: each once, however often a loop runs it, and
 * however many numbers it works on. */
#ifndef KGEN_INSPECT_OPERATIONS_H
#define KGEN_INSPECT_OPERATIONS_H

#include "gen/support/job.h"

#include <kgen/bundle.h>

enum { OPERATION_KINDS = 10 };

/* "additions", "multiplications", ..., "others" */
const char *operation_kind_name(size_t kind);

/* Fills the counts from PTX, or from AMD's assembly, and returns their sum. */
size_t operations_count(job *j, kgen_format format, const char *assembly,
                        size_t counts[OPERATION_KINDS]);

#endif

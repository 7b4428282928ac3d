/* The generator for users' own kernels. Its table of keys is in tools/kernel, beside the checks. */
#ifndef KGEN_GEN_KERNEL_H
#define KGEN_GEN_KERNEL_H

#include "gen/family.h"

/* Parameters that are named with these prefixes. A constant is one text; a tuned one is integers.
 */
#define CONSTANT_PREFIX "constants."
#define TUNE_PREFIX "tune."

/* "layout.KERNEL.ARGUMENT" describes a value, or an element of a buffer. Its integers are the size
 * in bytes and then, for each run of numbers, a kgen_type, an offset and a count. If it is a
 * struct, "layout.KERNEL.ARGUMENT.fields" has the names of its fields. */
#define LAYOUT_FORMAT "layout.%s.%s"
#define FIELDS_FORMAT LAYOUT_FORMAT ".fields"

/* For the keys of these names, in this order. */
bool kernel_read_source(job *j, spec *s, const spec_key *key, const spec_node *node);
bool kernel_read_include(job *j, spec *s, const spec_key *key, const spec_node *node);
bool kernel_read_constants(job *j, spec *s, const spec_key *key, const spec_node *node);
bool kernel_read_tune(job *j, spec *s, const spec_key *key, const spec_node *node);

bool kernel_generate(job *j, const spec *s, module *m);

#endif

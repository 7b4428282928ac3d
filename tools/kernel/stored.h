/* The key `checks` in a bundle. What a check means depends on its kernel's arguments and on the
 * schedule, so it is kept as written: "checks" is its YAML, and "checks.npy.PATH" is an array that
 * it names, as a kgen_type, a count and the array's bytes. If it is a table, "checks.columns.PATH"
 * is its width. */
#ifndef KGEN_TOOLS_KERNEL_STORED_H
#define KGEN_TOOLS_KERNEL_STORED_H

#include "gen/spec/spec.h"
#include "tools/kernel/arrays.h"

enum { MOST_CHECKS = 1000, MOST_STORED_BYTES = 64 << 20 };

bool checks_store(job *j, spec *s, const spec_key *key, const spec_node *node);

/* The list of checks, which may be empty. */
const spec_node *stored_checks(job *j, const kgen_manifest *manifest);

/* Whether the scalar stands for an array by its ending alone. */
bool names_array(const spec_node *node);

bool stored_array(job *j, const kgen_manifest *manifest, const spec_node *path, array *a);

#endif

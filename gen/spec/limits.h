/* The `limits` key, which every family has. It adds a parameter "limits.NAME" for each entry that
 * is given, and none otherwise. tools/inspect holds the kernels to them. */
#ifndef KGEN_GEN_SPEC_LIMITS_H
#define KGEN_GEN_SPEC_LIMITS_H

#include "gen/spec/spec.h"

#define LIMITS_SHAPE                                                                            \
    "{registers: integer, spill_bytes: integer, scratch_bytes: integer, local_bytes: integer, " \
    "kernels: " ONE_OR_MORE_TEXTS ", targets: " ONE_OR_MORE_TEXTS ", unchecked: warn|fail}"

bool limits_read(job *j, spec *s, const spec_key *key, const spec_node *node);

#endif

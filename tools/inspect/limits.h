/* Holds generated kernels to their spec's `limits`. */
#ifndef KGEN_INSPECT_LIMITS_H
#define KGEN_INSPECT_LIMITS_H

#include "gen/spec/spec.h"

#include <jansson.h>

/* Fails with every limit that a kernel exceeds. One that cannot be checked for a target is a
 * warning and an object in the array `unchecked`, or a failure if the spec says so. */
bool limits_check(job *j, const spec *s, const kgen_manifest *manifest, json_t *unchecked);

#endif

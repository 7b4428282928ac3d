/* Parts of a manifest. What is left out stays in the original, whose arrays are not changed. */
#ifndef KGEN_INSPECT_SELECTION_H
#define KGEN_INSPECT_SELECTION_H

#include "gen/targets.h"

/* Keeps the kernels of those names, under every schedule. An unknown name is an error. */
bool manifest_keep_kernels(job *j, kgen_manifest *manifest, const char *const *names, size_t count);

void manifest_keep_targets(job *j, kgen_manifest *manifest, target_list targets);

/* Each gives NULL if there is none. The name of a schedule may be NULL. */
const kgen_schedule *schedule_named(const kgen_manifest *manifest, const char *name);
const kgen_artefact *artefact_named(const kgen_manifest *manifest, const char *target_name);

/* "scale", or "scale (wide)" under a schedule. */
const char *kernel_caption(job *j, const kgen_kernel_info *kernel);

#endif

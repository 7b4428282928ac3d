/* The figures of `kgen inspect`, as JSON and as tables. */
#ifndef KGEN_INSPECT_REPORT_H
#define KGEN_INSPECT_REPORT_H

#include "tools/inspect/figures.h"

#include <jansson.h>

/* Appends an object for each kernel on each target. */
void figures_describe(job *j, const target_figures *targets, size_t count, json_t *results);

/* There is a target for each of the manifest's artefacts. */
void figures_print(job *j, const kgen_manifest *manifest, const target_figures *targets);

#endif

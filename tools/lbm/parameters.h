/* What run, verify and bench read from an lbm bundle. */
#ifndef KGEN_TOOLS_LBM_PARAMETERS_H
#define KGEN_TOOLS_LBM_PARAMETERS_H

#include "tools/family.h"

#include <kgen/lbm.h>

bool lbm_defaults(job *j, const kgen_bundle *bundle, kgen_lbm_config *config);

/* The value of a key, or 0 or "" if the bundle has none. */
uint64_t lbm_count(const kgen_bundle *bundle, const char *key);
const char *lbm_text(const kgen_bundle *bundle, const char *key);

int lbm_bundle_axes(const kgen_bundle *bundle);
int lbm_bundle_face(const kgen_bundle *bundle, int face); /* FACE_PERIODIC and so on */
int lbm_storage_bytes(const kgen_bundle *bundle);         /* 2, 4 or 8 */

bool lbm_streams_in_place(const kgen_schedule *schedule);

/* The schedule that gives each cell a work-item and takes one step a sweep, on two grids. */
const kgen_schedule *lbm_single_steps(const kgen_bundle *bundle);

/* "D2Q9 bgk 128x128 cavity" */
const char *lbm_case_name(job *j, const kgen_bundle *bundle, const kgen_lbm_config *config);

#endif

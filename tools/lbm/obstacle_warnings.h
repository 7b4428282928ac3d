/* What is likely to be a mistake in a case's obstacles. */
#ifndef KGEN_TOOLS_LBM_OBSTACLE_WARNINGS_H
#define KGEN_TOOLS_LBM_OBSTACLE_WARNINGS_H

#include "gen/support/job.h"

#include <kgen/lbm.h>

/* Warns of an open mesh, a plate thinner than a cell, and an obstacle that holds no cell. Returns
 * false only if the obstacles cannot be built. */
bool lbm_warn_of_obstacles(job *j, const kgen_bundle *bundle, const kgen_lbm_config *config);

#endif

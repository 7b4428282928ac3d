/* One pass over the whole grid's fields. Nothing in it depends on how the layers are shared out. */
#ifndef KGEN_TOOLS_LBM_SURVEY_H
#define KGEN_TOOLS_LBM_SURVEY_H

#include "tools/lbm/simulation.h"

typedef enum { SURVEY_MASS, SURVEY_SPEEDS, SURVEY_DIGEST } survey_depth; /* each adds to the last */

typedef struct {
    double mass, top_speed; /* in lattice units */
    digest digest;
} survey;

/* A flow can be meaningless for some steps before it overflows, so this fails for a density that is
 * not positive, or a speed of a cell a step. */
bool survey_take(job *j, const simulation *s, survey_depth depth, survey *found);

#endif

/* A config's formulas, evaluated at points of the grid. */
#ifndef KGEN_RUNTIME_LBM_FORMULAS_H
#define KGEN_RUNTIME_LBM_FORMULAS_H

#include "runtime/lbm/physics.h"

typedef struct formula formula;

/* Its value will be divided by `unit`. `key` names it in messages. The caller destroys *made. */
kgen_status formula_create(const physics *p, const kgen_lbm_config *config, const char *key,
                           const char *text, double unit, formula **made, kgen_error *error);
void formula_destroy(formula *f); /* accepts NULL */

/* At `count` points, given in cells as a column for each axis. */
kgen_status formula_at(formula *f, const float *const points[3], size_t count, float *values,
                       kgen_error *error);

/* At the centres of one layer's cells, with the bits that formula_at() gives. */
kgen_status formula_over_layer(formula *f, uint32_t layer, float *values, kgen_error *error);

#endif

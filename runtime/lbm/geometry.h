/* Where links meet obstacles. <kgen/lbm_geometry.h> gives the solid cells. */
#ifndef KGEN_RUNTIME_LBM_GEOMETRY_H
#define KGEN_RUNTIME_LBM_GEOMETRY_H

#include "runtime/lbm/physics.h"

#include <kgen/lbm_geometry.h>

/* A link from the centre of a fluid cell to that of a solid one. */
typedef struct {
    uint32_t cell[3]; /* in the whole grid */
    uint32_t obstacle;
    int8_t step[3]; /* towards the solid cell, perhaps through periodic faces */
    uint8_t direction;
    bool reflected; /* it gets there by way of a slip face, and has no q */
    double q;       /* the share of its length that is in the fluid */
} crossing;

kgen_status geometry_create(const physics *p, const kgen_lbm_config *config,
                            kgen_lbm_geometry **made, kgen_error *error);

/* Sets each q from the nearest surface, of that obstacle or of a later one that overlaps it. */
kgen_status geometry_measure(kgen_lbm_geometry *g, crossing *crossings, size_t count,
                             kgen_error *error);

#endif

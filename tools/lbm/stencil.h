/* The weights by which the fields of nearby cells give those at a point. */
#ifndef KGEN_TOOLS_LBM_STENCIL_H
#define KGEN_TOOLS_LBM_STENCIL_H

#include <stdbool.h>
#include <stdint.h>

/* A cube of cells round the point, x varying fastest. Along each axis the point lies between the
 * centres of cells STENCIL_REACH - 1 and STENCIL_REACH. In two dimensions it lies on the former. */
enum {
    STENCIL_REACH = 3,
    STENCIL_SIDE = 2 * STENCIL_REACH,
    STENCIL_CELLS = STENCIL_SIDE * STENCIL_SIDE * STENCIL_SIDE
};

/* `fraction` is how far the point has come from the first of those centres, from 0 to below 1.
 * Among fluid it is interpolated linearly along each axis. Beside a surface a quadratic is fitted
 * to the fluid on that side. False if none of the cells round the point is fluid. */
bool stencil_weights(const double fraction[3], const bool fluid[STENCIL_CELLS],
                     double weights[STENCIL_CELLS]);

#endif

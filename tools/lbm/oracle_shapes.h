/* The obstacles of the suite. The oracle knows them by their equations, and the flow is given one
 * as a mesh and one as a formula. */
#ifndef KGEN_TOOLS_LBM_ORACLE_SHAPES_H
#define KGEN_TOOLS_LBM_ORACLE_SHAPES_H

#include "gen/support/job.h"

#include <kgen/lbm.h>

enum { SHAPE_OCTAHEDRON, SHAPE_BALL, SHAPES };

typedef struct {
    int axes;
    uint32_t size[3];
    size_t count;
    double centres[SHAPES][3], radii[SHAPES][3];
} shapes;

/* As shares of the box. */
typedef struct {
    double centres[SHAPES][3], radii[SHAPES][3];
} placement;

/* They overlap. The octahedron crosses the lower faces, and the ball the upper ones. */
extern const placement usual_placement;

/* The first `count` shapes, in the config's box. They become its obstacles. */
shapes shapes_create(job *j, int axes, size_t count, const placement *shares,
                     kgen_lbm_config *config);

/* The first shape that holds the cell's centre, or -1. */
int shapes_at(const shapes *s, const long cell[3]);

/* The share of a link that lies before the surface. It leads from a fluid cell to a solid one,
 * which is a step away, perhaps through periodic faces. */
double shapes_distance(const shapes *s, const long fluid[3], const int step[3],
                       const long solid[3]);

/* Whether a link meets the ball, at the share q, so obliquely that a formula in f32 cannot place
 * that point as well as the tolerances assume. */
bool shapes_graze(const shapes *s, const long fluid[3], const int step[3], double q);

#endif

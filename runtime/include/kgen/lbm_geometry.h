/* The cells that a config's obstacles hold, as a flow finds them: link kgen::lbm. It needs no
 * device. A cell is solid if its centre is inside an obstacle, and the box cuts off whatever lies
 * beyond any of its faces. One thread at a time may use a geometry. */
#ifndef KGEN_LBM_GEOMETRY_H
#define KGEN_LBM_GEOMETRY_H

#include <kgen/lbm.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KGEN_LBM_MOST_TRIANGLES 50000000      /* of one obstacle */
#define KGEN_LBM_FARTHEST_VERTEX 2147483648.0 /* in cells, along any axis */

typedef struct kgen_lbm_geometry kgen_lbm_geometry;

/* The config is read only during the call. The caller destroys *geometry. Fails with
 * KGEN_ERROR_ARGUMENT as kgen_lbm_create() does. */
KGEN_API kgen_status kgen_lbm_geometry_create(const kgen_bundle *bundle,
                                              const kgen_lbm_config *config,
                                              kgen_lbm_geometry **geometry, kgen_error *error);

/* Accepts NULL. */
KGEN_API void kgen_lbm_geometry_destroy(kgen_lbm_geometry *geometry);

/* For each cell of a layer: 0 if it is fluid, else 1 + the first obstacle that holds it. */
KGEN_API kgen_status kgen_lbm_geometry_layer(kgen_lbm_geometry *geometry, uint32_t layer,
                                             uint16_t *bodies, kgen_error *error);

/* What may be wrong with an obstacle. */
typedef struct kgen_lbm_survey {
    const char *name;       /* lives as long as the geometry */
    bool holds_a_cell;      /* whether or not an earlier obstacle holds it too */
    bool is_mesh;           /* if not, the rest is 0 */
    double low[3], high[3]; /* the mesh's bounds */
    uint64_t open_edges;    /* round its holes, which are closed with fans of triangles */
    double thin_share;      /* of its area, where the far side is less than a cell away */
} kgen_lbm_survey;

KGEN_API kgen_status kgen_lbm_geometry_survey(kgen_lbm_geometry *geometry, size_t obstacle,
                                              kgen_lbm_survey *survey, kgen_error *error);

#ifdef __cplusplus
}
#endif
#endif

/* An obstacle made of triangles.
 *
 * A mesh keeps its own axes, in which the last is always across the layers. In two dimensions they
 * are x, z, y, and the middle of its z lies at 0.5, so that its section there is row 0. */
#ifndef KGEN_RUNTIME_LBM_MESH_H
#define KGEN_RUNTIME_LBM_MESH_H

#include "runtime/lbm/list.h"
#include "runtime/lbm/physics.h"

#include <kgen/lbm_geometry.h>

/* Corners are rounded to whole numbers of this part of a cell. That joins the triangles which meet
 * there, and lets integers decide which of them a line of cell centres passes through. */
enum { MESH_UNIT = 1 << 20, MESH_BLOCK = 64 };

typedef struct {
    uint32_t corners[3];
    int32_t first_layer, last_layer; /* from whose cells a ray can reach it */
    bool closes_a_hole;
} triangle;

typedef struct {
    int64_t (*vertices)[3];
    triangle *triangles; /* by first_layer */
    size_t count;
    int32_t *block_ends; /* the greatest last_layer of each MESH_BLOCK triangles */
    int32_t first_layer, last_layer;
    bool oriented;          /* neighbours all wind the same way */
    bool inside_out;        /* they enclose a negative volume */
    kgen_lbm_survey survey; /* its bounds and open edges */
    list hits;              /* room for mesh_paint() */
} mesh;

/* `key` names it in messages. The caller destroys *made, even after a failure. */
kgen_status mesh_create(const char *key, const kgen_lbm_obstacle *obstacle, uint32_t axes,
                        mesh **made, kgen_error *error);
void mesh_destroy(mesh *m);

static inline bool mesh_reaches(const mesh *m, int64_t layer)
{
    return layer >= m->first_layer && layer <= m->last_layer;
}

/* Writes `body` in the cells whose centres are inside, of a layer of size[1] rows of size[0]. */
kgen_status mesh_paint(mesh *m, const uint32_t size[2], uint32_t layer, uint16_t body,
                       uint16_t *bodies, kgen_error *error);

/* The points origin + t step, for t between `from` and `to`. No component of step is past 1. */
typedef struct {
    int64_t cell[3];
    double origin[3], step[3], from, to;
    double least_cosine; /* with the normal of a triangle that counts */
    uint32_t obstacle;   /* the first that counts */
    double *nearest;     /* lowered to the t of each triangle that it meets */
} ray;

/* From a point and a step in the grid's axes. */
ray ray_create(uint32_t axes, const double origin[3], const double step[3], double *nearest);
void rays_sort(ray *rays, size_t count);

/* The rays are sorted. `obstacle` is the mesh's place in the config. */
void mesh_cast(const mesh *m, uint32_t obstacle, const ray *rays, size_t count);

/* Fills the members that only a mesh has. */
kgen_status mesh_survey(const mesh *m, kgen_lbm_survey *survey, kgen_error *error);

#endif

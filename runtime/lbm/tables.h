/* The boundaries of a slab, as templates/lbm/layout.h lays them out for the kernels. */
#ifndef KGEN_RUNTIME_LBM_TABLES_H
#define KGEN_RUNTIME_LBM_TABLES_H

#include "runtime/lbm/physics.h"

/* The layers that a rank holds: a halo, its own, and another halo. Held layer k is layer
 * (first - below + k) of the whole grid, wrapping round. Kernels see only the held layers. */
typedef struct {
    uint32_t first, own, below, above;
} slab;

static inline uint32_t slab_layers(slab held)
{
    return held.below + held.own + held.above;
}

/* Which of the grid's `layers` held layer k is. */
static inline uint32_t slab_layer(slab held, uint32_t layers, int64_t k)
{
    return (uint32_t)(((k + held.first - held.below) % layers + layers) % layers);
}

static inline bool arrives_through(const physics *p, uint32_t direction, int face)
{
    return p->velocity[direction][face / 2] == (face % 2 ? -1 : 1);
}

typedef struct {
    uint32_t row;   /* among the held rows */
    uint32_t place; /* x | direction << LINK_DIRECTION_SHIFT, where the direction arrives */
} link;

/* The links of one body in one layer, sorted by row, x and direction. */
typedef struct {
    uint32_t body;  /* a kgen_lbm_face, or KGEN_LBM_FACE_COUNT + an obstacle */
    uint32_t layer; /* of the whole grid */
    size_t count;
} link_run;

typedef struct {
    void *faces; /* numbers of real_bytes each */
    size_t face_count;
    uint32_t *marks; /* none unless the bundle has obstacles */
    size_t mark_count;
    /* Every population that reaches a fluid cell of the own layers from a face that is not periodic
     * or from an obstacle. One that crosses several such faces is listed under each, and one that
     * the marks give to an obstacle under that alone. Runs follow each other, layer by layer. */
    link *links;
    link_run *runs;
    size_t link_count, run_count;
    uint64_t solid_cells; /* in the own layers */
} tables;

/* The caller frees *made, even after a failure. */
kgen_status tables_build(const physics *p, const kgen_lbm_config *config, slab held, tables *made,
                         kgen_error *error);
void tables_free(tables *t);

/* The part of tables_build() that makes `faces`. */
kgen_status tables_fill_faces(const physics *p, const kgen_lbm_config *config, slab held, tables *t,
                              kgen_error *error);

#endif

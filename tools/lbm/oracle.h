/* The method of docs/lbm-boundaries.md in double precision, on plain populations: the judge of the
 * kernels. It shares only the resolved spec with the generator and the runtime. */
#ifndef KGEN_TOOLS_LBM_ORACLE_H
#define KGEN_TOOLS_LBM_ORACLE_H

#include "tools/lbm/fields.h"
#include "tools/lbm/oracle_collide.h"
#include "tools/lbm/oracle_shapes.h"

typedef struct {
    oracle_method method;
    kgen_lbm_config config;
    shapes shapes;
    long size[3];
    size_t cells;
    int faces[KGEN_LBM_FACE_COUNT]; /* FACE_PERIODIC and so on */
    int8_t *bodies;                 /* of each cell: a shape, or -1 */
    double *distances;              /* [cell][direction]: q, or 0 until it is needed */
    double *f, *streamed;           /* [cell][direction] */
} oracle;

/* Gives each inlet of the config the profile that the oracle assumes. */
void oracle_set_inlets(job *j, int axes, kgen_lbm_config *config);

/* At equilibrium with `start`. The config's obstacles are the shapes. */
bool oracle_create(job *j, const kgen_bundle *bundle, const kgen_lbm_config *config,
                   const shapes *obstacles, const fields *start, oracle *o);

/* The same for the drop-in kernel, which is periodic and BGK whatever the spec says. */
bool oracle_create_plain(job *j, const kgen_bundle *bundle, const kgen_lbm_config *config,
                         const fields *start, oracle *o);

/* Streams, then collides. */
void oracle_step(oracle *o);

/* Whether any link that the steps have followed is one of shapes_graze(). */
bool oracle_grazes(const oracle *o);

/* The density, then three components of velocity. */
void oracle_moments(const oracle *o, size_t cell, double moments[4]);

typedef struct {
    kgen_lbm_load load;
    size_t links;
} oracle_load;

/* What the coming step gives each face, then each shape. */
void oracle_loads(oracle *o, oracle_load loads[KGEN_LBM_FACE_COUNT + SHAPES]);

#endif

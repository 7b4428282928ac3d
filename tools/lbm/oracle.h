/* The textbook method in double precision, on plain populations: the judge of the kernels. It takes
 * the lattice from the resolved spec and shares nothing else with the generator. */
#ifndef KGEN_TOOLS_LBM_ORACLE_H
#define KGEN_TOOLS_LBM_ORACLE_H

#include "tools/lbm/fields.h"

typedef struct {
    long nx, ny;
    size_t directions;
    const int64_t *velocities; /* [direction][2] */
    double *weights;
    size_t *opposites;
    double sound_speed_squared;
    double omega_even, omega_odd;
    bool walls[2];              /* across each axis */
    double wall_velocity[4][2]; /* by kgen_lbm_face */
    double *f, *streamed;       /* [direction][ny][nx] */
} oracle;

/* At equilibrium with `start`. The bundle has passed kgen_lbm_defaults(). */
bool oracle_create(job *j, const kgen_bundle *bundle, const kgen_lbm_config *config,
                   const fields *start, oracle *o);

/* Streams, then collides. */
void oracle_step(oracle *o);

/* The density, then the velocity. */
void oracle_moments(const oracle *o, size_t cell, double moments[3]);

#endif

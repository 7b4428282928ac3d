/* The collisions as the textbooks and papers give them, in double precision, on plain populations
 * (weights included). They take the lattice from the resolved spec and share nothing else with the
 * generator. */
#ifndef KGEN_TOOLS_LBM_ORACLE_COLLIDE_H
#define KGEN_TOOLS_LBM_ORACLE_COLLIDE_H

#include "gen/support/job.h"

#include <kgen/bundle.h>
#include <kgen/lbm.h>

enum { ORACLE_MOST_DIRECTIONS = 128 };

typedef struct {
    int axes, directions;
    int velocities[ORACLE_MOST_DIRECTIONS][3]; /* 0 past the last axis */
    int opposites[ORACLE_MOST_DIRECTIONS];
    double weights[ORACLE_MOST_DIRECTIONS];
    double sound_speed_squared;
    double omega_even, omega_odd, omega_bulk, magic, smagorinsky, force[3];
    const struct oracle_collision *collision;
    const struct oracle_moment *basis; /* for mrt: one for each direction */
} oracle_method;

/* From the parameters of a bundle that has passed kgen_lbm_defaults(), or of a spec. */
bool oracle_method_create(job *j, const kgen_parameter *parameters, size_t parameter_count,
                          const kgen_lbm_config *config, oracle_method *m);

/* One cell's populations, in place. */
void oracle_collide(const oracle_method *m, double *f);

/* Between a cell after a collision and moments[]: its density, then 3 components of velocity. */
void oracle_equilibrium(const oracle_method *m, const double moments[4], double *f);
void oracle_density_and_velocity(const oracle_method *m, const double *f, double moments[4]);

#endif

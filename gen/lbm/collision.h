/* The functions of one cell, derived from the lattice. functions.h says what each is for. */
#ifndef KGEN_GEN_LBM_COLLISION_H
#define KGEN_GEN_LBM_COLLISION_H

#include "gen/lbm/method.h"

/* rates[] from settings[]: all that is the same in every cell. */
void derive_rates(body *out);

/* From f[] and rates[]: f[] after the collision, or m[] where a cell stores its moments. */
void derive_collision(body *out);

/* f[] from moments[], which is the density and then the velocity; and the reverse. */
void derive_equilibrium(body *out);
void derive_density_and_velocity(body *out);

/* m[] from f[], and the reverse. */
void derive_stored_moments(body *out);
void derive_expansion(body *out);

/* In planar.c: the methods whose rates and collision come from there. */
bool is_planar(const method *m);
void derive_planar_rates(body *out);
void derive_planar_collision(body *out);

/* BGK on D2Q9 in f32, for populations that include their weights, from f[] and omega. */
void derive_plain_collision(body *out);

#endif

/* The arithmetic of one cell, as OpenCL C in front of templates/lbm. */
#ifndef KGEN_GEN_LBM_FUNCTIONS_H
#define KGEN_GEN_LBM_FUNCTIONS_H

#include "gen/spec/spec.h"

/* Defines RATES, MOMENTS and these functions of `real`. Populations f[] are less their weights.
 *
 *   derive_rates(rates, settings)            settings[] as in templates/lbm/layout.h
 *   collide(f, rates)                        every population feeds f[0]
 *   equilibrium(f, moments, rates)           a state after a collision, from density and velocity
 *   density_and_velocity(moments, f, rates)  the reverse
 *   collide_plain(f, omega)                  for D2Q9 alone: BGK in f32, weights included
 *
 * MOMENTS is 0 unless a cell stores its moments m[]. These then take the place of collide():
 *
 *   collide_to_moments(m, f, rates)          every population feeds m[0]
 *   take_moments(m, f), expand(f, m)
 *
 * *summary becomes lines that name the method and count its operations. */
bool lbm_print_functions(job *j, const spec *s, FILE *out, const char **summary);

#endif

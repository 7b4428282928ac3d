/* Between a cell's populations, which are stored less their weights, and its moments up to the
 * second order. All of them are zero at rest, so none of their digits goes to a constant. */
#ifndef KGEN_GEN_LBM_MOMENTS_H
#define KGEN_GEN_LBM_MOMENTS_H

#include "gen/lbm/method.h"

typedef struct {
    ir_value rest;                                              /* IR_NONE if there is none */
    ir_value sum[MOST_DIRECTIONS], difference[MOST_DIRECTIONS]; /* of each pair */
} populations;

/* Symmetric: only at[row][column] with row <= column is set. */
typedef struct {
    ir_value at[MOST_AXES][MOST_AXES];
} tensor;

#define FOR_EACH_COMPONENT(out, row, column)                    \
    for (int row = 0; row < (out)->method->lattice.axes; row++) \
        for (int column = row; column < (out)->method->lattice.axes; column++)

typedef struct {
    ir_value mass; /* the density less 1 */
    ir_value momentum[MOST_AXES];
    tensor flux; /* the sum of (c c - cs^2) f: density u u at equilibrium */
} moments;

populations read_populations(const body *out);                    /* from f[] */
moments conserved_moments(const body *out, const populations *f); /* without the flux */
moments all_moments(const body *out, const populations *f);

ir_value trace(const body *out, const tensor *t);

/* What stays of the populations in f[]. A member that is IR_NONE keeps nothing. */
typedef struct {
    ir_value each;            /* multiplies each population; or else: */
    ir_value sum, difference; /* multiply those of its pair */
} kept;

/* Assigns f[]: what is kept, plus w (mass + c.momentum / cs^2 + (c c - cs^2):flux / (2 cs^4)). */
void expand(body *out, const moments *m, kept keep);

/* Assigns f[] on D2Q9 or D3Q27: the populations that have these moments, and no cumulant above the
 * second order. `inverse` is 1/density. */
void expand_cumulants(body *out, const moments *m, ir_value inverse);

#endif

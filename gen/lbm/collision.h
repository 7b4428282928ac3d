/* The arithmetic of one cell, derived from the lattice. */
#ifndef KGEN_GEN_LBM_COLLISION_H
#define KGEN_GEN_LBM_COLLISION_H

#include "gen/lbm/lattice.h"
#include "ir/ir.h"

typedef enum { COLLISION_BGK, COLLISION_TRT } collision_kind;

typedef struct {
    job *job;
    const lattice *lattice;
    collision_kind kind;
} method;

/* The body of a function: a graph, and the values that it assigns. */
typedef struct {
    ir_builder *b;
    ir_output *outputs;
    size_t output_count;
} body;

/* rates[] from omega_even and omega_odd: all that is the same in every cell. */
void derive_rates(const method *m, body *out);

/* f[] after the collision, from f[] and rates[]. Populations are stored less their weights. */
void derive_collision(const method *m, body *out);

/* The same for BGK on populations that include their weights, from f[] and omega. */
void derive_plain_collision(const method *m, body *out);

/* f[] from moments[], which is the density and then the velocity; and the reverse. */
void derive_equilibrium(const method *m, body *out);
void derive_moments(const method *m, body *out);

#endif

/* What a spec fixes about the arithmetic of a cell, and the pieces that all of it is built from. */
#ifndef KGEN_GEN_LBM_METHOD_H
#define KGEN_GEN_LBM_METHOD_H

#include "gen/lbm/lattice.h"
#include "ir/ir.h"

#define AXIS_NAMES "xyz"

typedef enum {
    COLLISION_BGK,
    COLLISION_TRT,
    COLLISION_MRT,
    COLLISION_REGULARIZED,
    COLLISION_REGULARIZED_MOMENTS,
    COLLISION_CUMULANT
} collision_kind;

extern const char *const collision_names[]; /* by kind, then NULL */

/* The pairs of opposite directions, each under its first, and the shells of pairs that share a
 * weight. */
typedef struct {
    int count, shell_count;
    int forward[MOST_DIRECTIONS], backward[MOST_DIRECTIONS], shell[MOST_DIRECTIONS];
    rational shell_weight[MOST_DIRECTIONS];
    bool has_rest;
} pairing;

typedef struct {
    job *job;
    lattice lattice;
    pairing pairs;
    collision_kind kind;
    ir_type type; /* IR_F32 or IR_F64 */
    bool has_force, has_smagorinsky;
} method;

method *method_of(job *j, const spec *s);

/* The body of a function: a graph, and the values that it assigns. */
typedef struct {
    const method *method;
    ir_type type;
    ir_builder *b;
    ir_output *outputs;
    size_t output_count;
} body;

ir_value element(const body *out, const char *array, int index);
void assign(body *out, const char *array, int index, ir_value value);

ir_value number(const body *out, double value);
ir_value constant(const body *out, rational value);
ir_value scaled(const body *out, rational factor, ir_value x);

/* sum + factor x, where a sum starts as IR_NONE. A factor of zero adds no term. */
ir_value add_product(const body *out, ir_value sum, ir_value factor, ir_value x);
ir_value add_scaled(const body *out, ir_value sum, rational factor, ir_value x);
ir_value accumulate(const body *out, ir_value sum, int factor, ir_value x);

ir_value project(const body *out, const int velocity[MOST_AXES], const ir_value vector[MOST_AXES]);

/* 1/x for a positive x, to within an ULP. */
ir_value reciprocal(const body *out, ir_value x);

#endif

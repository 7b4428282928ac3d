/* What the parts of `kgen run` share: a case, its flow, and the ranks that hold its layers. Unless
 * it says otherwise, a function that takes a job and a simulation is called by all ranks. */
#ifndef KGEN_TOOLS_LBM_SIMULATION_H
#define KGEN_TOOLS_LBM_SIMULATION_H

#include "tools/family.h"
#include "tools/lbm/case.h"

#include <kgen/lbm_geometry.h>

typedef struct {
    uint32_t first, count;
} layer_range;

typedef struct {
    const kgen_bundle *bundle;
    const lbm_case *c;
    kgen_lbm *flow;
    const kgen_lbm_info *info;
    kgen_lbm_geometry *geometry;
    rank_group *ranks;
    layer_range *slabs; /* of each rank */
    /* Room for the fields of a few layers, which is all of the grid that the host ever holds. */
    uint32_t piece_layers;
    char *density, *velocity;
    uint16_t *bodies; /* of one layer */
} simulation;

/* Call simulation_end() whatever the outcome. */
bool simulation_start(job *j, const workbench *bench, const lbm_case *c, rank_group *ranks,
                      simulation *s);
void simulation_end(simulation *s);

/* How many layers to handle at a time, at so many bytes a cell. */
uint32_t layers_per_piece(const simulation *s, size_t cell_bytes);

/* The piece that begins at `first`, cut off at `end`. */
layer_range piece_at(uint32_t first, uint32_t most, uint32_t end);

/* The part of a piece that a rank holds. */
layer_range held_by(const simulation *s, uint32_t rank, layer_range piece);

typedef enum { TO_RANK_0, FROM_RANK_0 } passage;

/* Moves each rank's part of `data`, which is laid out for the whole piece. */
bool piece_pass(job *j, const simulation *s, layer_range piece, passage way, void *data,
                size_t cell_bytes);

/* One rank: its part of a piece, into s->density and s->velocity as laid out for the whole. */
bool piece_read(job *j, const simulation *s, layer_range piece, bool with_velocity);

/* One rank: a byte for each cell of any layers, 1 if it is solid. */
bool solid_read(job *j, const simulation *s, layer_range layers, uint8_t *solid);

static inline double number_at(const simulation *s, const void *numbers, size_t index)
{
    return s->info->real_bytes == sizeof(float) ? ((const float *)numbers)[index]
                                                : ((const double *)numbers)[index];
}

/* What 1 in lattice units is in the spec's. In two dimensions, forces, torques and energies
 * are for a unit of depth. */
typedef struct {
    double speed, force, torque, energy;
    double pressure; /* that a density of 1 more than at rest brings */
} derived_units;

derived_units units_of(const simulation *s);

/* A job for files that take their names while the run's own are still staged. */
job aside_start(const job *j);

/* Commits its files if `ok`, hands any error to `j`, and finishes it. */
bool aside_finish(job *j, job *aside, bool ok);

#endif

/* The fields at a few chosen cells, wherever they are held. */
#ifndef KGEN_TOOLS_LBM_CELLS_H
#define KGEN_TOOLS_LBM_CELLS_H

#include "tools/lbm/simulation.h"

typedef struct {
    double density, velocity[3];
} cell_state;

typedef struct {
    uint64_t cell; /* x + nx (y + ny z) */
    size_t place;  /* among the states */
} cell_choice;

typedef struct {
    cell_choice *choices;
    size_t count;
    cell_state *states; /* in the order in which the cells were added */
} cell_sample;

/* It starts as {0}. Add every cell before the first reading. */
void cell_sample_add(job *j, cell_sample *sample, uint64_t cell);

/* Gives every rank all the states. */
bool cell_sample_read(job *j, const simulation *s, cell_sample *sample);

#endif

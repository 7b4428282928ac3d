/* A lattice: its velocities and weights, checked, and what follows from them. */
#ifndef KGEN_GEN_LBM_LATTICE_H
#define KGEN_GEN_LBM_LATTICE_H

#include "gen/lbm/rational.h"
#include "gen/spec/spec.h"

enum { MOST_AXES = 3, MOST_DIRECTIONS = 128, MOST_REACH = 3 };

typedef struct {
    int velocity[MOST_AXES]; /* 0 past the last axis */
    rational weight;
} direction;

/* Directions are sorted by speed, then by z (0, 1, -1, 2, ...), then anticlockwise from +x, so the
 * order in which a spec lists them changes no result. A rest direction is therefore the first. */
typedef struct {
    int axes, count;
    direction directions[MOST_DIRECTIONS];
} lattice;

/* The index of the direction with that velocity, or -1. */
int lattice_find(const lattice *lat, int x, int y, int z);
int lattice_opposite(const lattice *lat, int i);

/* The most cells that a population crosses in a step, along one axis. */
int lattice_reach(const lattice *lat);
rational lattice_sound_speed_squared(const lattice *lat);

/* Whether it is D2Q9 or D3Q27: the velocities -1, 0 and 1, weighted 1:4:1, along each axis. */
bool lattice_is_product(const lattice *lat);

/* "[1, 0, -1]", for messages. */
const char *lattice_velocity_text(job *j, const lattice *lat, const int velocity[MOST_AXES]);

/* Reads the `lattice` key into the parameters lattice (its name), lattice.axes, lattice.velocities,
 * lattice.weights (numerator, denominator, ...) and lattice.sound_speed_squared. */
bool lattice_read(job *j, spec *s, const spec_key *key, const spec_node *node);
lattice lattice_of(const spec *s);

/* Refuses a lattice that cannot give the Navier-Stokes equations, naming the condition. */
bool lattice_check(job *j, const lattice *lat, location velocities, location weights);

#endif

/* Pictures of speed and vorticity, made a row at a time in memory of a fixed size. In three
 * dimensions they show the middle of z, or of y if z is the longest axis. All is for one rank. */
#ifndef KGEN_TOOLS_LBM_PICTURES_H
#define KGEN_TOOLS_LBM_PICTURES_H

#include "tools/lbm/simulation.h"

typedef struct pictures pictures;

pictures *pictures_start(job *j, const simulation *s);

/* Takes what it needs from s->velocity. Pieces come in order. */
void pictures_add(pictures *p, const simulation *s, layer_range piece, const uint8_t *solid);

bool pictures_write(job *j, const pictures *p, FILE *speed, FILE *vorticity);

#endif

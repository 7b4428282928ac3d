/* A small flow's whole fields on the host, from which verify and bench start it and judge it. */
#ifndef KGEN_TOOLS_LBM_FIELDS_H
#define KGEN_TOOLS_LBM_FIELDS_H

#include "tools/family.h"

#include <kgen/lbm.h>

typedef struct {
    size_t axes, nx, ny, nz, cells;
    float *density;  /* [nz][ny][nx] */
    float *velocity; /* [nz][ny][nx][axes] */
} fields;

fields fields_create(job *j, int axes, const uint32_t size[3]);

/* Noise: the density within 1% of 1, and each component of the velocity within `speed` of 0. */
void fields_seed(fields *f, uint64_t seed, float speed);

void fields_digest(const fields *f, digest *d);
double fields_mass(const fields *f);

/* A flow at `start`, or at the config's formulas if that is NULL. The caller destroys it. */
kgen_lbm *lbm_start(job *j, const workbench *bench, const kgen_lbm_config *config,
                    const fields *start);

/* Takes more steps, and reads the fields. */
bool lbm_advance(job *j, kgen_lbm *flow, uint64_t steps, fields *end);

#endif

/* A flow's fields on the host, and the ways in which run, verify and bench all use them. */
#ifndef KGEN_TOOLS_LBM_FIELDS_H
#define KGEN_TOOLS_LBM_FIELDS_H

#include "tools/family.h"

#include <kgen/lbm.h>

typedef struct {
    size_t nx, ny, cells;
    float *density;  /* [ny][nx] */
    float *velocity; /* [ny][nx][2] */
} fields;

fields fields_create(job *j, const uint32_t size[2]);

/* Noise: the density within 1% of 1, and each component of the velocity within `speed` of 0. */
void fields_seed(fields *f, uint64_t seed, float speed);

bool fields_read(job *j, kgen_lbm *flow, fields *f);
void fields_digest(const fields *f, digest *d);
double fields_mass(const fields *f);

bool lbm_defaults(job *j, const kgen_bundle *bundle, kgen_lbm_config *config);
uint64_t lbm_count(const kgen_bundle *bundle, const char *key);
int lbm_bundle_axes(const kgen_bundle *bundle);
bool lbm_has_walls_across(const kgen_bundle *bundle, int axis);

/* The schedule that gives each cell a work-item and takes one step a sweep. */
const kgen_schedule *lbm_single_steps(const kgen_bundle *bundle);

/* A flow at `start`, or at the config's formulas if that is NULL. The caller destroys it. */
kgen_lbm *lbm_start(job *j, const workbench *bench, const kgen_lbm_config *config,
                    const fields *start);

/* Takes more steps, and reads the fields. */
bool lbm_advance(job *j, kgen_lbm *flow, uint64_t steps, fields *end);

/* "D2Q9 bgk 128x128 cavity" */
const char *lbm_case_name(job *j, const kgen_bundle *bundle, const kgen_lbm_config *config);

extern const struct verify_suite lbm_verify_suite;
extern const struct bench_suite lbm_bench_suite;

#endif

/* A flow's fields on the host, and the ways in which run, verify and bench all use them. */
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

bool fields_read(job *j, kgen_lbm *flow, fields *f);
void fields_digest(const fields *f, digest *d);
double fields_mass(const fields *f);

bool lbm_defaults(job *j, const kgen_bundle *bundle, kgen_lbm_config *config);
uint64_t lbm_count(const kgen_bundle *bundle, const char *key);
int lbm_bundle_axes(const kgen_bundle *bundle);
int lbm_bundle_face(const kgen_bundle *bundle, int face); /* FACE_PERIODIC and so on */
bool lbm_has_walls_across(const kgen_bundle *bundle, int axis);
int lbm_storage_bytes(const kgen_bundle *bundle); /* 2, 4 or 8 */

bool lbm_streams_in_place(const kgen_schedule *schedule);

/* The schedule that gives each cell a work-item and takes one step a sweep, on two grids. */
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

/* What a spec's compiled keys ask of the kernels. */
#ifndef KGEN_GEN_LBM_DESIGN_H
#define KGEN_GEN_LBM_DESIGN_H

#include "gen/family.h"
#include "gen/lbm/lattice.h"

enum { LBM_FIELD_ITEMS = 128 };

typedef struct {
    lattice lattice;
    int value_bytes, real_bytes;
    bool stores_moments;
    unsigned faces[6]; /* for each FACE_ kind, the set of faces that are of it */
    bool has_obstacles, has_boundaries, has_drop_in;
    bool plain_box;    /* two dimensions, walls or periodic faces, and bgk or trt in f32 */
    bool whole_sweeps; /* a plain box whose sweeps take no range of layers */
} design;

design design_of(const spec *s);

/* The layers of local memory in which a deep sweep keeps direction i, and all those before it. */
int ring_depth(const design *d, int i);
int ring_first(const design *d, int i);

/* Sets the module's schedules and kernels. */
bool design_schedules(job *j, const spec *s, const design *d, module *m);

/* The kernel that sweeps under a schedule. */
typedef enum { SWEEP_TWO_GRIDS, SWEEP_TOWER, SWEEP_IN_PLACE } sweep_kind;
kgen_kernel_info design_sweep_kernel(job *j, const design *d, sweep_kind kind);

/* Appends the kernels that are the same under every schedule. */
void design_common_kernels(job *j, const design *d, kgen_kernel_info **kernels, size_t *count);

#endif

/* The inside of a flow. */
#ifndef KGEN_RUNTIME_LBM_FLOW_H
#define KGEN_RUNTIME_LBM_FLOW_H

#include "runtime/core/try.h"

#include <kgen/lbm.h>

enum { AXES = 2, FACES = 2 * AXES, MOST_SWEEPS = 4 };

/* What the bundle fixes, with the config checked against it and turned into kernel arguments. */
typedef struct {
    uint32_t directions;
    double sound_speed_squared;
    float omega_even, omega_odd;
    float slide[FACES];
} physics;

/* One schedule, sized for the grid. */
typedef struct {
    kgen_kernel *kernel;
    const kgen_schedule *schedule;
    uint32_t steps, groups, rows_per_group;
} sweep;

struct kgen_lbm {
    kgen_lbm_info info;
    physics physics;
    kgen_program *program;
    kgen_stream *stream;
    uint32_t pitch;
    /* Ever shallower, down to a single step. */
    sweep sweeps[MOST_SWEEPS];
    size_t sweep_count;
    /* The grid that is not current also carries fields to and from the host. */
    kgen_buffer *grids[2], *faults[2];
    kgen_buffer *wall_forces; /* made when first needed */
    unsigned current;
    uint64_t failed_step; /* 0 while the flow is sound */
};

kgen_status physics_derive(const kgen_bundle *bundle, const kgen_lbm_config *config,
                           physics *derived, kgen_error *error);

kgen_status sweeps_plan(kgen_lbm *flow, const kgen_lbm_config *config, kgen_error *error);

/* Launches a kernel that takes a work-item to each of `count` things. */
kgen_status flow_launch_over(kgen_lbm *flow, const char *name, uint64_t count,
                             const kgen_argument *arguments, size_t argument_count,
                             kgen_error *error);

/* Waits even after a failure, since transfers in flight still use the caller's memory. Returns the
 * first failure. */
kgen_status flow_finish(kgen_lbm *flow, kgen_status status, kgen_error *error);

kgen_status fields_from_formulas(kgen_lbm *flow, const kgen_lbm_config *config, kgen_error *error);

#endif

/* The kernels that advance a flow by STEPS_PER_SWEEP steps. */
#include "lbm/arguments.h"
#include "lbm/cell.h"

#if TOWER
#include "lbm/tower.h"
#elif STEPS_PER_SWEEP > 1
#include "lbm/march.h"
#elif GROUP_ITEMS > 1
#include "lbm/step.h"
#else
#include "lbm/rows.h"
#endif

#define SWEEP_KERNEL __kernel __attribute__((reqd_work_group_size(GROUP_ITEMS, 1, 1))) void

/* Each grid has a fault word, 0 while it is sound. A sweep that blows up writes its `mark` there,
 * and later sweeps only pass the mark on, so the last sound grid survives for the host to replay.
 */
#define FAULT_ARGUMENTS \
    __global const ulong *restrict source_fault, __global ulong *restrict target_fault, ulong mark

/* Groups take tiles along x, then along y, then bands of rows_per_group layers. */
KGEN_INLINE tile tile_of_group(const flow *box, uint first_layer, uint layer_count,
                               uint rows_per_group, bool idle)
{
    const uint strips = (box->size[0] + STRIP_COLUMNS - 1) / STRIP_COLUMNS;
    const uint lines = AXES == 2 ? 1 : (box->size[1] + STRIP_ROWS - 1) / STRIP_ROWS;
    const uint group = (uint)get_group_id(0), line = group / strips;
    const uint layer = line / lines * rows_per_group;
    tile own = {{{group % strips * STRIP_COLUMNS, line % lines * STRIP_ROWS}},
                idle ? 0 : min(rows_per_group, layer_count - layer)};
    own.corner.at[LAST_AXIS] = first_layer + layer;
    return own;
}

#if TOWER
#define DECLARE_LOCAL
#define PASS_LOCAL , (__local sent *)rings
#elif STEPS_PER_SWEEP > 1
#define DECLARE_LOCAL __local lane_row lanes[2 * SIDEWAYS]
#define PASS_LOCAL , lanes
#else
#define DECLARE_LOCAL
#define PASS_LOCAL
#endif

#define SWEEP(source, target)                                                                  \
    DECLARE_FLOW(IN_PLACE);                                                                    \
    DECLARE_LOCAL;                                                                             \
    const ulong inherited = *source_fault;                                                     \
    if (inherited)                                                                             \
        *target_fault = inherited;                                                             \
    const tile own = tile_of_group(&box, first_layer, layer_count, rows_per_group, inherited); \
    if (advance_tile(&box, (__global const stored *)(source), (__global stored *)(target),     \
                     own PASS_LOCAL))                                                          \
    *target_fault = mark

#if IN_PLACE
/* The shifts are those after the step. */
SWEEP_KERNEL lbm_advance_in_place(__global word *grid, FAULT_ARGUMENTS, uint rows_per_group,
                                  FLOW_ARGUMENTS)
{
    SWEEP(grid, grid);
}
#elif TOWER
SWEEP_KERNEL lbm_climb(__global const word *restrict source, __global word *restrict target,
                       __local real *rings, FAULT_ARGUMENTS, uint rows_per_group, FLOW_ARGUMENTS)
{
    SWEEP(source, target);
}
#elif WHOLE_SWEEPS
SWEEP_KERNEL lbm_sweep(__global const float *restrict source, __global float *restrict target,
                       FAULT_ARGUMENTS, uint nx, uint ny, uint pitch, uint rows_per_group,
                       PHYSICS_ARGUMENTS)
{
    const uint shift_x = 0, shift_y = 0, shift_z = 0, first_layer = 0, layer_count = GRID_NY(ny);
    SWEEP(source, target);
}
#else
SWEEP_KERNEL lbm_advance(__global const word *restrict source, __global word *restrict target,
                         FAULT_ARGUMENTS, uint rows_per_group, FLOW_ARGUMENTS)
{
    SWEEP(source, target);
}
#endif

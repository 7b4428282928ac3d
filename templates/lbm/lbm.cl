#include "lbm/grid.h"

#if STEPS_PER_SWEEP > 1
#include "lbm/march.h"
#elif GROUP_ITEMS > 1
#include "lbm/step.h"
#else
#include "lbm/rows.h"
#endif

/* Advances the flow by STEPS_PER_SWEEP steps, from one grid into the other. Group g takes strip
 * g % strips of band g / strips, where a band has rows_per_group rows.
 *
 * Each grid has a fault word, 0 while it is sound. A sweep that blows up writes its `mark` there,
 * and later sweeps only pass the mark on, so the last sound grid survives for the host to replay.
 */
__kernel __attribute__((reqd_work_group_size(GROUP_ITEMS, 1, 1))) void
lbm_sweep(__global const float *restrict source, __global float *restrict target,
          __global const ulong *restrict source_fault, __global ulong *restrict target_fault,
          ulong mark, uint nx, uint ny, uint pitch, uint rows_per_group, float omega_even,
          float omega_odd, float slide_x_minus, float slide_x_plus, float slide_y_minus,
          float slide_y_plus)
{
    flow box = {GRID_NX(nx),  GRID_NY(ny),   pitch,        slide_x_minus,
                slide_x_plus, slide_y_minus, slide_y_plus, {0}};
    derive_rates(box.rates, omega_even, omega_odd);

    const ulong inherited = *source_fault;
    const uint strips = (box.nx + STRIP_COLUMNS - 1) / STRIP_COLUMNS;
    const uint group = (uint)get_group_id(0);
    const uint y = group / strips * rows_per_group;
    const tile own = {group % strips * STRIP_COLUMNS, y,
                      inherited ? 0 : min(rows_per_group, box.ny - y)};
#if STEPS_PER_SWEEP > 1
    __local lane_row lanes[2 * SIDEWAYS];
    const bool failed = advance_tile(&box, source, target, own, lanes);
#else
    const bool failed = advance_tile(&box, source, target, own);
#endif
    if (failed || inherited)
        *target_fault = inherited ? inherited : mark;
}

/* The two kernels below take a work-item to a cell, in groups of FIELD_ITEMS. `fields` holds the
 * density as [ny][nx], then the velocity as [ny][nx][2]. */

__kernel __attribute__((reqd_work_group_size(FIELD_ITEMS, 1, 1))) void
lbm_from_fields(__global const float *restrict fields, __global float *restrict grid, uint nx,
                uint ny, uint pitch)
{
    const flow box = {nx, ny, pitch, 0, 0, 0, 0, {0}};
    const size_t cell = get_global_id(0), cells = (size_t)nx * ny;
    if (cell >= cells)
        return;
    const float moments[3] = {fields[cell], fields[cells + 2 * cell], fields[cells + 2 * cell + 1]};
    float f[DIRECTIONS];
    equilibrium(f, moments);
    store(&box, grid, (uint)(cell % nx), (uint)(cell / nx), f);
}

__kernel __attribute__((reqd_work_group_size(FIELD_ITEMS, 1, 1))) void
lbm_to_fields(__global const float *restrict grid, __global float *restrict fields, uint nx,
              uint ny, uint pitch)
{
    const flow box = {nx, ny, pitch, 0, 0, 0, 0, {0}};
    const size_t cell = get_global_id(0), cells = (size_t)nx * ny;
    if (cell >= cells)
        return;
    float f[DIRECTIONS], moments[3];
    KGEN_UNROLL
    for (int i = 0; i < DIRECTIONS; i++)
        f[i] = *POPULATION(const, &box, grid, i, (uint)(cell % nx), (uint)(cell / nx));
    density_and_velocity(moments, f);
    fields[cell] = moments[0];
    fields[cells + 2 * cell] = moments[1];
    fields[cells + 2 * cell + 1] = moments[2];
}

/* The momentum that each cell beside a wall gives it in the coming step, as [cell][2]: first along
 * x-, then x+, y- and y+. A link through a corner gives each wall the part normal to it. Since
 * populations lack their weights, the pressure of the fluid at rest counts for nothing. */
__kernel __attribute__((reqd_work_group_size(FIELD_ITEMS, 1, 1))) void
lbm_wall_forces(__global const float *restrict grid, __global float *restrict forces, uint nx,
                uint ny, uint pitch, float slide_x_minus, float slide_x_plus, float slide_y_minus,
                float slide_y_plus)
{
    const flow box = {nx, ny, pitch, slide_x_minus, slide_x_plus, slide_y_minus, slide_y_plus, {0}};
    const uint item = (uint)get_global_id(0);
    if (item >= 2 * (nx + ny))
        return;
    const bool on_x = item < 2 * ny;
    const uint along = on_x ? item : item - 2 * ny, length = on_x ? ny : nx;
    const bool plus = along >= length;
    const uint k = plus ? along - length : along;
    const uint x = !on_x ? k : plus ? nx - 1 : 0, y = on_x ? k : plus ? ny - 1 : 0;
    const walls at = walls_at(&box, x, y == 0, y == ny - 1);

    float force_x = 0, force_y = 0;
    KGEN_UNROLL
    for (int i = 0; i < DIRECTIONS; i++) {
        const bool off_x = from_x_wall(i, at), off_y = from_y_wall(i, at);
        const int normal = on_x ? CX[i] : CY[i];
        if (!(on_x ? off_x : off_y) || (normal < 0) != plus)
            continue;
        const float leaving = *POPULATION(const, &box, grid, OPPOSITE[i], x, y);
        const float exchanged = leaving + bounce(&box, i, at, leaving);
        force_x -= on_x || !off_x ? (float)CX[i] * exchanged : 0.0f;
        force_y -= !on_x || !off_y ? (float)CY[i] * exchanged : 0.0f;
    }
    forces[2 * item] = force_x;
    forces[2 * item + 1] = force_y;
}

#if HAS_DROP_IN
/* One periodic BGK step on plain populations, laid out as [direction][ny][nx], with a work-item to
 * a cell: the interface that existing D2Q9 host programs call. */
__kernel void lbm_collide_stream_simple(__global const float *restrict f_src,
                                        __global float *restrict f_dst, float omega, int nx, int ny)
{
    const size_t cell = get_global_id(0), cells = (size_t)nx * (size_t)ny;
    if (cell >= cells)
        return;
    const uint y = (uint)(cell / (uint)nx), x = (uint)cell - y * nx;
    float f[DIRECTIONS];
    KGEN_UNROLL
    for (int i = 0; i < DIRECTIONS; i++)
        f[i] =
            f_src[i * cells + (size_t)upstream(y, CY[i], ny) * (uint)nx + upstream(x, CX[i], nx)];
    collide_plain(f, omega);
    KGEN_UNROLL
    for (int i = 0; i < DIRECTIONS; i++)
        f_dst[i * cells + cell] = f[i];
}
#endif

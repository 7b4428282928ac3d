/* A plain box's kernels on its whole grid, for programs that launch lbm_sweep themselves. */
#include "lbm/faces.h"
#include "lbm/fields.cl"

FIELD_KERNEL lbm_from_fields(__global const float *restrict fields, __global float *restrict grid,
                             uint nx, uint ny, uint pitch)
{
    const flow box = {{nx, ny, 1}, pitch};
    set_cell(&box, fields, grid, 0, ny);
}

FIELD_KERNEL lbm_to_fields(__global const float *restrict grid, __global float *restrict fields,
                           uint nx, uint ny, uint pitch)
{
    const flow box = {{nx, ny, 1}, pitch};
    get_cell(&box, grid, fields, 0, ny);
}

/* The momentum that each cell beside a wall gives it in the coming step, as [cell][2]: first along
 * x-, then x+, y- and y+. A link through a corner gives each wall the part normal to it. */
FIELD_KERNEL lbm_wall_forces(__global const float *restrict grid, __global float *restrict forces,
                             uint nx, uint ny, uint pitch, SLIDE_ARGUMENTS)
{
    const flow box = {{nx, ny, 1}, pitch, {0}, {0}, SLIDES};
    const uint item = (uint)get_global_id(0);
    if (item >= 2 * (nx + ny))
        return;
    const bool on_x = item < 2 * ny;
    const uint place = on_x ? item : item - 2 * ny, length = on_x ? ny : nx;
    const bool plus = place >= length;
    const uint k = plus ? place - length : place, face = 2 * !on_x + plus;
    const cell p = {{!on_x ? k : plus ? nx - 1 : 0, on_x ? k : plus ? ny - 1 : 0}};
    const uint touched = faces_touched(&box, p);

    float force_x = 0, force_y = 0;
    KGEN_UNROLL
    for (int i = 0; i < DIRECTIONS; i++) {
        const uint crossed = faces_crossed(i, touched);
        if (!(crossed >> face & 1))
            continue;
        const float leaving = load_value(&box, grid, OPPOSITE[i], p);
        const float exchanged = leaving + bounce(&box, i, touched, leaving);
        force_x -= on_x || !(crossed & FACES_OF(0)) ? (float)CX[i] * exchanged : 0.0f;
        force_y -= !on_x || !(crossed & FACES_OF(1)) ? (float)CY[i] * exchanged : 0.0f;
    }
    forces[2 * item] = force_x;
    forces[2 * item + 1] = force_y;
}

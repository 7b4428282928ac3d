/* One step a sweep, for a CPU: one work-item runs along the rows. Along a run of plain cells every
 * direction reads consecutive addresses, so that loop becomes vector code. */
#include "lbm/cell.h"

#define MEETS_FACES (!IN_PLACE || !PUSH_IS_PATCHED)

/* How many cells from p on, before `end`, meet no obstacle, inlet or outlet, and no seam in x. */
KGEN_INLINE uint plain_run(const flow *box, cell p, uint end)
{
    const uint x = p.at[0], nx = box->size[0];
    if (MEETS_FACES && faces_touched(box, p) & (FACES_OF(0) | INLET_FACES | OUTLET_FACES))
        return 0;
    uint run = min(end, nx - (MEETS_FACES && CLOSED_FACES & FACES_OF(0))) - x;
    KGEN_UNROLL
    for (int c = -REACH; c <= REACH; c++)
        run = min(run, nx - (IN_PLACE ? slid(x, c, box->shift[0], nx) : upstream(x, c, nx)));
    while (HAS_OBSTACLES && p.at[0] < x + run && !segment_mark(box, p))
        p.at[0] = (p.at[0] / SEGMENT_CELLS + 1) * SEGMENT_CELLS;
    return HAS_OBSTACLES ? min(run, p.at[0] - x) : run;
}

KGEN_INLINE bool advance_run(const flow *box, __global const stored *source,
                             __global stored *target, cell p, uint run)
{
    const uint touched =
        MEETS_FACES ? faces_touched(box, p) & (WALL_FACES | SLIP_FACES) & ~FACES_OF(0) : 0;
    uint failed = 0;
    KGEN_INDEPENDENT_ITERATIONS
    for (size_t k = 0; k < run; k++)
        failed |= step_cell(box, source + k, target + k, p, touched, MARK_FLUID);
    return failed;
}

KGEN_INLINE bool advance_row(const flow *box, __global const stored *source,
                             __global stored *target, cell p)
{
    const uint end = min(p.at[0] + STRIP_COLUMNS, box->size[0]);
    bool failed = false;
    while (p.at[0] < end) {
        const uint run = plain_run(box, p, end);
        if (run > 1)
            failed |= advance_run(box, source, target, p, run);
        else
            failed |= step_cell(box, source, target, p, faces_touched(box, p), mark_of(box, p));
        p.at[0] += max(run, 1u);
    }
    return failed;
}

KGEN_INLINE bool advance_tile(const flow *box, __global const stored *source,
                              __global stored *target, tile own)
{
    const uint rows = AXES == 2 ? 1 : min((uint)STRIP_ROWS, box->size[1] - own.corner.at[1]);
    bool failed = false;
    for (uint k = 0; k < own.layers * rows; k++) {
        cell p = own.corner;
        p.at[1] += k % rows;
        p.at[LAST_AXIS] += k / rows;
        failed |= advance_row(box, source, target, p);
    }
    return failed;
}

/* One step a sweep, for a GPU: a work-item to a column. */
#include "lbm/cell.h"

/* Asks for what a later group will load, a line of the cache to a work-item. The groups of a row
 * cover all of it, however far it has slid along x. */
KGEN_INLINE void prefetch_strip(const flow *box, __global const stored *grid, cell corner)
{
    enum { CELLS_AHEAD = 1 << 17, LINE = 128 / sizeof(stored), LINES = STRIP_COLUMNS / LINE };
    const uint item = (uint)get_local_id(0), i = item / LINES;
    if (i >= VALUES)
        return;
    const uint x = corner.at[0] + item % LINES * LINE;
    const uint row =
        row_of(box, holder(box, i, corner)) + (CELLS_AHEAD >> (31 - clz(box->size[0])));
    if (x < box->size[0] && row < box->size[1] * box->size[2])
        kgen_prefetch(PLACE(const, box, grid, i, x, row));
}

KGEN_INLINE bool advance_tile(const flow *box, __global const stored *source,
                              __global stored *target, tile own)
{
    if (SHORT_OF_LOADS)
        prefetch_strip(box, source, own.corner);
    cell p = own.corner;
    p.at[0] += (uint)get_local_id(0);
    bool failed = false;
    if (p.at[0] >= box->size[0])
        return false;
    for (uint k = 0; k < own.layers; k++, p.at[LAST_AXIS]++) {
        const flow fresh = forget_addresses(box, &p);
        failed |= step_cell(&fresh, source, target, p, faces_touched(box, p), mark_of(box, p));
    }
    return failed;
}

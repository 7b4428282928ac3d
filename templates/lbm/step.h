/* One step a sweep, for a GPU: a work-item to a column. */
#include "lbm/cell.h"

KGEN_INLINE bool advance_tile(const flow *box, __global const stored *source,
                              __global stored *target, tile own)
{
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

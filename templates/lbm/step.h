/* One step a sweep, for a GPU: a work-item to a column. */
#include "lbm/grid.h"

KGEN_INLINE bool advance_tile(const flow *box, __global const float *source, __global float *target,
                              tile own)
{
    const uint x = own.x + (uint)get_local_id(0);
    bool failed = false;
    if (x < box->nx)
        for (uint y = own.y; y < own.y + own.rows; y++)
            failed |= step_cell(box, source, target, x, y);
    return failed;
}

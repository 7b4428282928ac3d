/* One step a sweep, for a CPU: one work-item runs along the rows. Away from the ends of a row every
 * direction reads consecutive addresses, so that loop becomes vector code. */
#include "lbm/grid.h"

KGEN_INLINE bool advance_interior(const flow *box, __global const float *source,
                                  __global float *target, uint begin, uint end, uint y)
{
    const walls at = {false, false, WALLS_Y && y == 0, WALLS_Y && y == box->ny - 1};
    __global const float *from[DIRECTIONS];
    KGEN_UNROLL
    for (int i = 0; i < DIRECTIONS; i++)
        from[i] = from_wall(i, at) ? POPULATION(const, box, source, OPPOSITE[i], begin, y)
                                   : POPULATION(const, box, source, i, begin - CX[i],
                                                upstream(y, CY[i], box->ny));
    __global float *to = POPULATION(, box, target, 0, begin, y);

    uint failed = 0;
    KGEN_INDEPENDENT_ITERATIONS
    for (size_t k = 0; k < end - begin; k++) {
        float f[DIRECTIONS];
        KGEN_UNROLL
        for (int i = 0; i < DIRECTIONS; i++)
            f[i] = from[i][k];
        push_from_walls(box, at, f);
        collide(f, box->rates);
        store(box, to + k, 0, 0, f);
        failed |= blown_up(f);
    }
    return failed;
}

KGEN_INLINE bool advance_tile(const flow *box, __global const float *source, __global float *target,
                              tile own)
{
    const uint end = min(own.x + STRIP_COLUMNS, box->nx);
    const uint inner_begin = min(max(own.x, (uint)REACH), end);
    const uint inner_end = max(min(end + REACH, box->nx), inner_begin + REACH) - REACH;
    bool failed = false;
    for (uint y = own.y; y < own.y + own.rows; y++) {
        for (uint x = own.x; x < inner_begin; x++)
            failed |= step_cell(box, source, target, x, y);
        if (inner_begin < inner_end)
            failed |= advance_interior(box, source, target, inner_begin, inner_end, y);
        for (uint x = inner_end; x < end; x++)
            failed |= step_cell(box, source, target, x, y);
    }
    return failed;
}

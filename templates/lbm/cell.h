/* One cell's way through a step: it pulls populations from its neighbours, lets the boundaries
 * correct them, and collides. */
#ifndef LBM_CELL_H
#define LBM_CELL_H

#include "lbm/faces.h"

KGEN_INLINE void pull(const view *v, uint touched, sent *arrived)
{
    KGEN_UNROLL
    for (int i = 0; i < DIRECTIONS; i++)
        arrived[i] = arriving(v, i, touched);
}

/* Linear interpolated bounce-back (Bouzidi, Firdaouss and Lallemand, Phys. Fluids 13, 2001). It
 * loads for every direction and then chooses, so that the loads wait for memory together. */
KGEN_INLINE void meet_obstacles(const view *v, uint mark, real *f)
{
    __global const uint *record = v->box->marks + mark;
    const uint blocked = record[0];
    KGEN_UNROLL
    for (int i = 0; i < DIRECTIONS; i++) {
        if (OPPOSITE[i] == i)
            continue;
        record += blocked >> i & 1;
        const real k = as_float(*record), turned = left_here(v, OPPOSITE[i]);
        const real following = RECEIVE(left_by(v, OPPOSITE[i], -CX[i], -CY[i], -CZ[i]));
        const real gone = left_here(v, i);
        const real blend = fma(fabs(k), (k > 0 ? following : gone) - turned, turned);
        f[i] = blocked >> i & 1 ? RECEIVE(SEND(blend)) : f[i];
    }
}

/* The populations that the cell collides, from those that it pulled. */
KGEN_INLINE void receive(const view *v, uint touched, uint mark, const sent *arrived, real *f)
{
    KGEN_UNROLL
    for (int i = 0; i < DIRECTIONS; i++)
        f[i] = RECEIVE(arrived[i]);
    if (KGEN_RARELY(touched & ~SLIP_FACES))
        meet_faces(v, touched, f);
    if (KGEN_RARELY(mark > MARK_SOLID))
        meet_obstacles(v, mark, f);
}

/* Returns whether the cell has blown up. In place, the grid has slid already, and
 * lbm_patch_links has put what the boundaries send where it will be found. */
KGEN_INLINE bool step_cell(const flow *box, __global const stored *source, __global stored *target,
                           cell p, uint touched, uint mark)
{
    real f[DIRECTIONS];
    if (IN_PLACE) {
        load(box, source, p, f);
    } else {
        const view v = {box, p, source};
        sent arrived[DIRECTIONS];
        pull(&v, touched, arrived);
        receive(&v, touched, mark, arrived, f);
    }
    settle(box, mark, f);
    store(box, target, p, f);
    return blown_up(f);
}

#endif

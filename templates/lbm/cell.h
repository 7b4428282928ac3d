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

/* The same, with less work for the cells that touch no face, and a second load for the others. */
KGEN_INLINE void pull_and_correct(const view *v, uint touched, sent *arrived)
{
    pull(v, 0, arrived);
    if (!KGEN_RARELY(touched))
        return;
    KGEN_UNROLL
    for (int i = 0; i < DIRECTIONS; i++)
        if (faces_crossed(i, touched))
            arrived[i] = arriving(v, i, touched);
}

/* Linear interpolated bounce-back (Bouzidi, Firdaouss and Lallemand, Phys. Fluids 13, 2001). It
 * takes a batch of directions at a time: their loads wait for memory together, and yet take few
 * registers. */
KGEN_INLINE void meet_obstacles(const view *v, uint mark, real *f)
{
    enum { BATCH = 6 };
    __global const uint *record = v->box->marks + mark;
    const uint blocked = record[0];
    KGEN_UNROLL
    for (int first = OPPOSITE[0] == 0; first < DIRECTIONS; first += BATCH) {
        if (!(blocked >> first & ((1 << BATCH) - 1)))
            continue;
        KGEN_UNROLL
        for (int i = first; i < first + BATCH && i < DIRECTIONS; i++) {
            record += blocked >> i & 1;
            const real k = as_float(*record), turned = left_here(v, OPPOSITE[i]),
                       gone = left_here(v, i);
            const real blend = fma(fabs(k), (k > 0 ? f[OPPOSITE[i]] : gone) - turned, turned);
            f[i] = blocked >> i & 1 ? RECEIVE(SEND(blend)) : f[i];
        }
    }
}

/* The populations that the cell collides, from those that it pulled; push_from_walls() follows. */
KGEN_INLINE void receive(const view *v, const outflow *out, uint touched, uint mark,
                         const sent *arrived, real *f)
{
    KGEN_UNROLL
    for (int i = 0; i < DIRECTIONS; i++)
        f[i] = RECEIVE(arrived[i]);
    if (KGEN_RARELY(touched & (INLET_FACES | OUTLET_FACES)))
        meet_openings(v, out, touched, f);
    if (KGEN_RARELY(mark > MARK_SOLID))
        meet_obstacles(v, mark, f);
}

/* In place, a wall's push reaches the cell through the grid, unless that would round it. */
#define PUSH_IS_PATCHED (!HALF_STORAGE)

/* A GPU needs more work-items at a time, and their loads earlier, to fill its memory's bandwidth
 * with values so small. */
#define SHORT_OF_LOADS (IN_PLACE && HALF_STORAGE && GROUP_ITEMS > 1)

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
        const outflow out = measure_outflow(&v, touched);
        if (touched & ~FACES_OF(0))
            pull(&v, touched, arrived);
        else /* most rows meet no face but at their ends */
            pull(&v, touched & FACES_OF(0), arrived);
        receive(&v, &out, touched, mark, arrived, f);
    }
    if (!IN_PLACE || !PUSH_IS_PATCHED)
        push_from_walls(box, touched, f);
    settle(box, mark, f);
    /* The pitch is the same, but no compiler can tell, and so keeps no address from the loads. */
    flow later = *box;
    later.pitch = SHORT_OF_LOADS ? max(box->pitch, box->size[0]) : box->pitch;
    store(&later, target, p, f);
    return blown_up(f);
}

#endif

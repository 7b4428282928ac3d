/* What a cell and its neighbours sent out in the last step, wherever that is kept: in a grid, or in
 * the local memory of a deep sweep. Streaming and boundaries are written once, against this. */
#ifndef LBM_VIEW_H
#define LBM_VIEW_H

#include "lbm/grid.h"

/* A population that is on its way. Those made from moments are not rounded again. */
#if MOMENTS
typedef real sent;
#define SEND(value) (value)
#define RECEIVE(value) (value)
#else
typedef stored sent;
#define SEND(value) narrow(value)
#define RECEIVE(value) widen(value)
#endif

/* The last few layers that a level of a deep sweep made, seen from one cell. Direction i has
 * RING_DEPTH[i] layers, which start at layer RING_FIRST[i] and are reused in turn. */
typedef struct {
    __local sent *centre;
    int width, cells; /* of a layer */
    int of_2, of_3;   /* the turn, modulo each depth */
} ring;

/* Direction i's place in the layer that was made `age` turns ago. */
KGEN_INLINE __local sent *ring_place(ring r, int i, int age)
{
    const int of_3 = r.of_3 - age + (r.of_3 < age ? 3 : 0);
    const int layer = RING_DEPTH[i] == 3 ? of_3 : RING_DEPTH[i] == 2 ? r.of_2 ^ age : 0;
    return r.centre + layer * r.cells + RING_FIRST[i] * r.cells;
}

typedef struct {
    const flow *box;
    cell p;
    __global const stored *grid;
    bool on_chip;
    ring ring;
} view;

/* Population i of the cell that lies (cx, cy, cz) upstream. */
KGEN_INLINE sent left_by(const view *v, int i, int cx, int cy, int cz)
{
    if (v->on_chip)
        return ring_place(v->ring, i,
                          1 + (AXES == 2 ? cy : cz))[-cx - (AXES == 2 ? 0 : cy * v->ring.width)];
    const uint *size = v->box->size;
    const cell from = {{upstream(v->p.at[0], cx, size[0]), upstream(v->p.at[1], cy, size[1]),
                        upstream(v->p.at[2], cz, size[2])}};
#if MOMENTS
    real f[DIRECTIONS], chosen = 0;
    load(v->box, v->grid, from, f);
    unfold(f);
    KGEN_UNROLL
    for (int k = 0; k < DIRECTIONS; k++)
        chosen = k == i ? f[k] : chosen;
    return chosen;
#else
    return load_value(v->box, v->grid, i, from);
#endif
}

/* Population i of the cell itself. */
KGEN_INLINE real left_here(const view *v, int i)
{
    return RECEIVE(left_by(v, i, 0, 0, 0));
}

#endif

/* The grid, and where a cell's values lie in it.
 *
 * A grid holds populations after the collision, each less its weight, or else their moments, as
 * [z][y][value][pitch]. Every axis wraps round; a face that is not periodic is a barrier on the
 * seam between the last cell and the first.
 *
 * A flow that streams in place never moves a population. Each direction's array slides under the
 * grid, a link for each step, so a cell stores to the very addresses that it loaded from. */
#ifndef LBM_GRID_H
#define LBM_GRID_H

#include "lbm/layout.h"
#include "prelude/prelude.h"

/* The generator's constants switch code off, which a driver need not remark on. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Wconstant-logical-operand"
#endif

#define LAST_AXIS (AXES - 1)
#define VALUES (MOMENTS ? MOMENTS : DIRECTIONS)

typedef struct {
    uint size[3], pitch;
    uint shift[3]; /* steps taken in place, modulo the size */
    real settings[SETTINGS];
    real face[6][FACE_NUMBERS];
    __global const real *faces;
    __global const uint *marks;
    real rates[RATES];
} flow;

typedef struct {
    uint at[3];
} cell;

/* The cells that a work-group must deliver: STRIP_COLUMNS by STRIP_ROWS, some perhaps past the
 * edge, of each of some layers. */
typedef struct {
    cell corner;
    uint layers;
} tile;

#if HALF_STORAGE
/* Scaled so that the largest half stands for 2, and the small values keep their digits. */
typedef ushort stored;
typedef uint word; /* as the kernels' arguments declare a grid */

KGEN_INLINE real widen(stored value)
{
    return kgen_half_to_float(value) * 0x1p-15f;
}

KGEN_INLINE stored narrow(real value)
{
    return kgen_float_to_half(value * 0x1p15f);
}
#else
typedef real stored, word;
#define widen(value) (value)
#define narrow(value) (value)
#endif

KGEN_INLINE int along(int i, int axis)
{
    return axis == 0 ? CX[i] : axis == 1 ? CY[i] : CZ[i];
}

/* The cell, on an axis of n, that lies c cells upstream of `at`. */
KGEN_INLINE uint upstream(uint at, int c, uint n)
{
    KGEN_UNROLL
    for (int hop = 0; hop < REACH; hop++) {
        if (hop < c)
            at = (at == 0 ? n : at) - 1;
        if (hop < -c)
            at = at == n - 1 ? 0 : at + 1;
    }
    return at;
}

/* The same, c times `by` cells upstream, where `by` is less than n. */
KGEN_INLINE uint slid(uint at, int c, uint by, uint n)
{
    KGEN_UNROLL
    for (int hop = 0; hop < REACH; hop++) {
        if (hop < c)
            at = (at < by ? at + n : at) - by;
        if (hop < -c)
            at = at + by - (at + by >= n && by ? n : 0);
    }
    return at;
}

/* The cell, on an axis of n, that lies any number of cells behind `at`, which may be past n. */
KGEN_INLINE uint wrap_back(uint at, uint back, uint n)
{
    return (at + (n - 1) * back) % n;
}

KGEN_INLINE uint row_of(const flow *box, cell p)
{
    return AXES == 2 ? p.at[1] : p.at[1] + box->size[1] * p.at[2];
}

/* In bytes, with the column added first, a place takes a GPU one instruction. */
#define PLACE(qualifier, box, grid, value, x, row)                             \
    ((__global qualifier stored *)((__global qualifier char *)((grid) + (x)) + \
                                   (size_t)((row) * VALUES + (value)) *        \
                                       ((box)->pitch * (uint)sizeof(stored))))

/* The cell under which value i of the cell p lies. */
KGEN_INLINE cell holder(const flow *box, int i, cell p)
{
    KGEN_UNROLL
    for (int axis = 0; axis < AXES; axis++)
        if (!MOMENTS)
            p.at[axis] = slid(p.at[axis], along(i, axis), box->shift[axis], box->size[axis]);
    return p;
}

KGEN_INLINE stored load_value(const flow *box, __global const stored *grid, int i, cell p)
{
    p = holder(box, i, p);
    return *PLACE(const, box, grid, i, p.at[0], row_of(box, p));
}

KGEN_INLINE void store_value(const flow *box, __global stored *grid, int i, cell p, stored value)
{
    p = holder(box, i, p);
    *PLACE(, box, grid, i, p.at[0], row_of(box, p)) = value;
}

KGEN_INLINE void load(const flow *box, __global const stored *grid, cell p, real *values)
{
    KGEN_UNROLL
    for (int i = 0; i < VALUES; i++)
        values[i] = widen(load_value(box, grid, i, p));
}

KGEN_INLINE void store(const flow *box, __global stored *grid, cell p, const real *values)
{
    KGEN_UNROLL
    for (int i = 0; i < VALUES; i++)
        store_value(box, grid, i, p, narrow(values[i]));
}

/* A copy of the flow from which the optimiser must work out the addresses at *p anew. It would
 * otherwise keep that of every population in registers round a loop. */
KGEN_INLINE flow forget_addresses(const flow *box, cell *p)
{
    flow copy = *box;
    copy.pitch = kgen_pinned(copy.pitch);
    p->at[0] = kgen_pinned(p->at[0]);
    p->at[1] = kgen_pinned(p->at[1]);
    return copy;
}

/* The word of `marks` for the cell's segment. */
KGEN_INLINE uint segment_mark(const flow *box, cell p)
{
    const uint segments = (box->size[0] + SEGMENT_CELLS - 1) / SEGMENT_CELLS;
    return HAS_OBSTACLES ? box->marks[row_of(box, p) * segments + p.at[0] / SEGMENT_CELLS] : 0;
}

KGEN_INLINE uint cell_mark(const flow *box, uint segment, cell p)
{
    return KGEN_RARELY(segment) ? box->marks[segment + p.at[0] % SEGMENT_CELLS] : MARK_FLUID;
}

KGEN_INLINE uint mark_of(const flow *box, cell p)
{
    return cell_mark(box, segment_mark(box, p), p);
}

/* Turns a cell's values into its populations. */
KGEN_INLINE void unfold(real *f)
{
#if MOMENTS
    real moments[MOMENTS];
    KGEN_UNROLL
    for (int k = 0; k < MOMENTS; k++)
        moments[k] = f[k];
    expand(f, moments);
#endif
}

/* Turns the populations that have arrived into the values that the cell keeps. A solid one is at
 * rest. */
KGEN_INLINE void settle(const flow *box, uint mark, real *f)
{
#if MOMENTS
    real moments[MOMENTS];
    collide_to_moments(moments, f, box->rates);
    KGEN_UNROLL
    for (int k = 0; k < MOMENTS; k++)
        f[k] = moments[k];
#else
    collide(f, box->rates);
#endif
    if (KGEN_RARELY(mark == MARK_SOLID)) {
        KGEN_UNROLL
        for (int i = 0; i < VALUES; i++)
            f[i] = 0;
    }
}

/* Every population of a cell feeds its first value, so once a flow has blown up this holds
 * somewhere in it at every later step. */
KGEN_INLINE bool blown_up(const real *values)
{
    return !(fabs(values[0]) < INFINITY);
}

#endif

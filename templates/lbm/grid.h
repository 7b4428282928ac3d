/* The grid, its walls, and one cell's way through a step.
 *
 * A grid holds populations after the collision, each less its weight, as [y][direction][pitch].
 * A step pulls them from the neighbours and collides. Both axes always wrap round; a wall is a
 * barrier on the seam between the last cell and the first, which turns populations back. */
#ifndef LBM_GRID_H
#define LBM_GRID_H

#include "prelude/prelude.h"

typedef struct {
    uint nx, ny, pitch;
    float slide_x_minus, slide_x_plus; /* the speed of each x wall along y */
    float slide_y_minus, slide_y_plus; /* and of each y wall along x */
    float rates[RATES];
} flow;

/* Which walls a cell touches. */
typedef struct {
    bool x_minus, x_plus, y_minus, y_plus;
} walls;

KGEN_INLINE walls walls_at(const flow *box, uint x, bool first_row, bool last_row)
{
    const walls at = {WALLS_X && x == 0, WALLS_X && x == box->nx - 1, WALLS_Y && first_row,
                      WALLS_Y && last_row};
    return at;
}

KGEN_INLINE bool from_x_wall(int i, walls at)
{
    return (CX[i] > 0 && at.x_minus) || (CX[i] < 0 && at.x_plus);
}

KGEN_INLINE bool from_y_wall(int i, walls at)
{
    return (CY[i] > 0 && at.y_minus) || (CY[i] < 0 && at.y_plus);
}

KGEN_INLINE bool from_wall(int i, walls at)
{
    return from_x_wall(i, at) || from_y_wall(i, at);
}

/* Halfway bounce-back: what arrives in direction i, given what left the other way. A link through
 * a corner takes the speed of both walls, so that the pushes of each wall cancel in every cell and
 * mass is conserved. */
KGEN_INLINE float bounce(const flow *box, int i, walls at, float leaving)
{
    if (CX[i] == 0 || CY[i] == 0)
        return leaving;
    const float along_x = CY[i] > 0 ? box->slide_y_minus : box->slide_y_plus;
    const float along_y = CX[i] > 0 ? box->slide_x_minus : box->slide_x_plus;
    const float speed = (from_y_wall(i, at) ? (CX[i] > 0 ? along_x : -along_x) : 0.0f) +
                        (from_x_wall(i, at) ? (CY[i] > 0 ? along_y : -along_y) : 0.0f);
    return fma(WALL_PUSH[i], speed, leaving);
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

/* Where a population lies. In bytes, with the column added first, it takes a GPU one instruction.
 */
#define POPULATION(qualifier, box, grid, i, x, y)                             \
    ((__global qualifier float *)((__global qualifier char *)((grid) + (x)) + \
                                  (size_t)((y) * DIRECTIONS + (i)) *          \
                                      ((box)->pitch * (uint)sizeof(float))))

/* Loads what streams into a cell. Populations from a wall still lack its push. */
KGEN_INLINE void pull(const flow *box, __global const float *grid, uint x, uint y, walls at,
                      float *f)
{
    KGEN_UNROLL
    for (int i = 0; i < DIRECTIONS; i++) {
        const bool turned = from_wall(i, at);
        f[i] = *POPULATION(const, box, grid, turned ? OPPOSITE[i] : i,
                           turned ? x : upstream(x, CX[i], box->nx),
                           turned ? y : upstream(y, CY[i], box->ny));
    }
}

KGEN_INLINE void push_from_walls(const flow *box, walls at, float *f)
{
    KGEN_UNROLL
    for (int i = 0; i < DIRECTIONS; i++)
        f[i] = from_wall(i, at) ? bounce(box, i, at, f[i]) : f[i];
}

KGEN_INLINE void store(const flow *box, __global float *grid, uint x, uint y, const float *f)
{
    KGEN_UNROLL
    for (int i = 0; i < DIRECTIONS; i++)
        *POPULATION(, box, grid, i, x, y) = f[i];
}

/* Every population of a cell feeds f[0], so once a flow has blown up this holds somewhere in it at
 * every later step. */
KGEN_INLINE bool blown_up(const float *f)
{
    return !(fabs(f[0]) < INFINITY);
}

/* One step of one cell. Returns whether it has blown up. */
KGEN_INLINE bool step_cell(const flow *box, __global const float *source, __global float *target,
                           uint x, uint y)
{
    const walls at = walls_at(box, x, y == 0, y == box->ny - 1);
    float f[DIRECTIONS];
    pull(box, source, x, y, at, f);
    push_from_walls(box, at, f);
    collide(f, box->rates);
    store(box, target, x, y, f);
    return blown_up(f);
}

/* The cells that a work-group must deliver: STRIP_COLUMNS columns, some perhaps past the edge. */
typedef struct {
    uint x, y, rows;
} tile;

#endif

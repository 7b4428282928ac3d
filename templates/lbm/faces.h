/* The faces of the box. A set of them has bit 2 axis for the lower and the next for the upper. */
#ifndef LBM_FACES_H
#define LBM_FACES_H

#include "lbm/view.h"

#define TURNING_FACES (WALL_FACES | INLET_FACES)
#define OUTLET_FACES (PRESSURE_OUTLET_FACES | OPEN_OUTLET_FACES)
#define CLOSED_FACES (TURNING_FACES | OUTLET_FACES | SLIP_FACES)
#define FACES_OF(axis) (3u << 2 * (axis))

KGEN_INLINE uint faces_touched_along(const flow *box, int axis, uint at)
{
    return ((at == 0) | (at == box->size[axis] - 1) << 1) << 2 * axis & CLOSED_FACES;
}

KGEN_INLINE uint faces_touched(const flow *box, cell p)
{
    uint touched = 0;
    KGEN_UNROLL
    for (int axis = 0; axis < AXES; axis++)
        touched |= faces_touched_along(box, axis, p.at[axis]);
    return touched;
}

/* The faces that direction i comes in through. */
KGEN_INLINE uint faces_crossed(int i, uint touched)
{
    return touched & ((CX[i] > 0) | (CX[i] < 0) << 1 | (CY[i] > 0) << 2 | (CY[i] < 0) << 3 |
                      (CZ[i] > 0) << 4 | (CZ[i] < 0) << 5);
}

/* What arrives in direction i, before a face adds to it. A wall or an inlet turns back what the
 * cell sent to it. Past an outlet lies a copy of the last cell, and past a slip face its mirror
 * image.
 */
KGEN_INLINE sent arriving(const view *v, int i, uint touched)
{
    const uint crossed = faces_crossed(i, touched);
    const bool turned = crossed & TURNING_FACES;
    const uint mirrors = crossed & OUTLET_FACES ? 0 : crossed & SLIP_FACES;
    int from = i;
    KGEN_UNROLL
    for (int axes = 1; axes < 1 << AXES; axes++) {
        const uint faces =
            faces_crossed(i, (axes & 1 ? FACES_OF(0) : 0) | (axes & 2 ? FACES_OF(1) : 0) |
                                 (axes & 4 ? FACES_OF(2) : 0));
        if (faces && (faces & SLIP_FACES) == faces)
            from = mirrors == faces ? MIRRORED[axes][i] : from;
    }
    return left_by(v, turned ? OPPOSITE[i] : from, turned || crossed & FACES_OF(0) ? 0 : CX[i],
                   turned || crossed & FACES_OF(1) ? 0 : CY[i],
                   turned || crossed & FACES_OF(2) ? 0 : CZ[i]);
}

/* Halfway bounce-back: what comes back from walls in direction i, given what left the other way. A
 * link through a corner takes the speed of both walls, so that the pushes of each wall cancel in
 * every cell and mass is conserved. Rounded to 16 bits, they would no longer cancel. */
KGEN_INLINE real bounce(const flow *box, int i, uint touched, real leaving)
{
    if (!faces_crossed(i, WALL_FACES) || (CX[i] != 0) + (CY[i] != 0) + (CZ[i] != 0) < 2)
        return leaving;
    real speed = -(real)0;
    KGEN_UNROLL
    for (int face = 0; face < 2 * AXES; face++) {
        if (!faces_crossed(i, WALL_FACES & 1 << face))
            continue;
        real slide = -(real)0;
        KGEN_UNROLL
        for (int axis = 0; axis < AXES; axis++)
            if (axis != face / 2 && along(i, axis) != 0)
                slide += along(i, axis) > 0 ? box->face[face][axis] : -box->face[face][axis];
        speed += touched >> face & 1 ? slide : 0;
    }
    return fma(WALL_PUSH[i], speed, leaving);
}

/* A link that crosses an inlet too is the inlet's. */
KGEN_INLINE real pushed_by_walls(const flow *box, int i, uint touched, real arrived)
{
    const uint crossed = faces_crossed(i, touched);
    return crossed & WALL_FACES && !(crossed & INLET_FACES) ? bounce(box, i, touched, arrived)
                                                            : arrived;
}

KGEN_INLINE void push_from_walls(const flow *box, uint touched, real *f)
{
    if (!KGEN_RARELY(touched & WALL_FACES))
        return;
    KGEN_UNROLL
    for (int i = 0; i < DIRECTIONS; i++)
        f[i] = pushed_by_walls(box, i, touched, f[i]);
}

/* Whether `face` is the first of `rivals` that direction i comes in through. */
KGEN_INLINE bool rules(int face, int i, uint touched, uint rivals)
{
    return faces_crossed(i, 1 << face) && !faces_crossed(i, touched & rivals & ((1 << face) - 1));
}

/* An inlet is a wall that moves through itself, at a speed for each link. */
KGEN_INLINE void push_from_inlets(const flow *box, cell p, uint touched, real *f)
{
    __global const real *speeds = box->faces + FIRST_INLET;
    KGEN_UNROLL
    for (int face = 0; face < 2 * AXES; face++) {
        if (!(INLET_FACES >> face & 1))
            continue;
        const int first = face < 2 ? 1 : 0, second = face < 4 ? 2 : 1;
        const size_t cells = (size_t)box->size[first] * box->size[second];
        if (touched >> face & 1) {
            const size_t at = p.at[first] + (size_t)box->size[first] * p.at[second];
            KGEN_UNROLL
            for (int i = 0; i < DIRECTIONS; i++) {
                if (!faces_crossed(i, 1 << face))
                    continue;
                const real pushed = RECEIVE(SEND(fma(WALL_PUSH[i], speeds[i * cells + at], f[i])));
                f[i] = rules(face, i, touched, INLET_FACES) ? pushed : f[i];
            }
        }
        speeds += DIRECTIONS * cells;
    }
}

/* The density and velocity of the cell that lies c upstream along the axis. */
KGEN_INLINE void state_behind(const view *v, int axis, int c, real *state)
{
    real f[DIRECTIONS];
    KGEN_UNROLL
    for (int i = 0; i < DIRECTIONS; i++)
        f[i] = RECEIVE(left_by(v, i, axis == 0 ? c : 0, axis == 1 ? c : 0, axis == 2 ? c : 0));
    density_and_velocity(state, f, v->box->rates);
}

/* What outlets need to know of a cell beside them. */
typedef struct {
    real state[1 + AXES];
    real leaving[2 * AXES]; /* the sound wave through each open one */
} outflow;

/* Best called before the cell's own populations take up registers. */
KGEN_INLINE outflow measure_outflow(const view *v, uint touched)
{
    outflow out = {{0}};
    if (!KGEN_RARELY(touched & OUTLET_FACES))
        return out;
    state_behind(v, 0, 0, out.state);
    KGEN_UNROLL
    for (int face = 0; face < 2 * AXES; face++) {
        if (!((touched & OPEN_OUTLET_FACES) >> face & 1))
            continue;
        const int axis = face / 2, outward = face % 2 ? 1 : -1;
        real inner[1 + AXES];
        state_behind(v, axis, outward, inner);
        out.leaving[face] = fma(out.state[1 + axis] - inner[1 + axis], outward * SLOWNESS,
                                out.state[0] - inner[0]) *
                            0.5f;
    }
    return out;
}

/* The copy past an outlet differs from the last cell in its equilibrium alone, so it keeps the
 * stress (Guo, Zheng and Shi, Chinese Physics 11, 2002). A pressure outlet sets the density halfway
 * to it. An open one carries on the sound wave that leaves, and lets in only the slow wave that
 * brings the density back (Poinsot and Lele, J. Comput. Phys. 101, 1992). */
KGEN_INLINE void pass_outlet(const flow *box, const outflow *out, int face, uint touched, real *f)
{
    const real *here = out->state, lack = box->face[face][0] - (here[0] - 1);
    const real entering = box->face[face][1] * lack;
    const bool open = OPEN_OUTLET_FACES >> face & 1;
    const real denser = open ? out->leaving[face] + entering : 2 * lack;
    const real faster = open ? (out->leaving[face] - entering) * SOUND_SPEED : 0;
    KGEN_UNROLL
    for (int i = 0; i < DIRECTIONS; i++) {
        if (!faces_crossed(i, 1 << face))
            continue;
        real speed = -(real)0;
        KGEN_UNROLL
        for (int k = 0; k < AXES; k++)
            if (along(i, k) != 0)
                speed += along(i, k) > 0 ? here[1 + k] : -here[1 + k];
        const real change =
            fma(WALL_PUSH[i] * 0.5f, fma(denser, speed, -faster), WEIGHT[i] * denser);
        if (rules(face, i, touched, OUTLET_FACES) && !faces_crossed(i, touched & TURNING_FACES))
            f[i] = RECEIVE(SEND(f[i] + change));
    }
}

KGEN_INLINE void meet_openings(const view *v, const outflow *out, uint touched, real *f)
{
    push_from_inlets(v->box, v->p, touched, f);
    KGEN_UNROLL
    for (int face = 0; face < 2 * AXES; face++)
        if ((touched & OUTLET_FACES) >> face & 1)
            pass_outlet(v->box, out, face, touched, f);
}

#endif

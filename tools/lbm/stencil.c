#include "tools/lbm/stencil.h"

#include <math.h>
#include <string.h>

enum { TERMS = 10 };

static const int strides[3] = {1, STENCIL_SIDE, STENCIL_SIDE *STENCIL_SIDE};

/* A term that differs by less than this from a sum of earlier ones is left out of the fit. */
static const double LEAST_NEW_PART = 1e-8;

static int coordinate(int cell, int axis)
{
    return cell / strides[axis] % STENCIL_SIDE;
}

static double offset(const double fraction[3], int cell, int axis)
{
    return coordinate(cell, axis) - (STENCIL_REACH - 1) - fraction[axis];
}

static double linear_weight(const double fraction[3], int cell)
{
    double weight = 1;
    for (int axis = 0; axis < 3; axis++)
        weight *= fmax(0, 1 - fabs(offset(fraction, cell, axis)));
    return weight;
}

/* The fluid that is joined to the seed, so that none from beyond a thin plate is used. */
static void flood(const bool *fluid, int seed, bool *reached)
{
    int queue[STENCIL_CELLS] = {seed}, count = 1;
    reached[seed] = true;
    for (int next = 0; next < count; next++)
        for (int face = 0; face < 6; face++) {
            int axis = face / 2, way = face % 2 ? 1 : -1;
            int to = coordinate(queue[next], axis) + way, cell = queue[next] + way * strides[axis];
            if (to >= 0 && to < STENCIL_SIDE && fluid[cell] && !reached[cell]) {
                reached[cell] = true;
                queue[count++] = cell;
            }
        }
}

static double squared_distance(const double fraction[3], int cell)
{
    double x = offset(fraction, cell, 0), y = offset(fraction, cell, 1),
           z = offset(fraction, cell, 2);
    return x * x + y * y + z * z;
}

/* A polynomial, by its values at the cells and at the point. */
typedef struct {
    double at_cell[STENCIL_CELLS], at_point;
} polynomial;

static double inner(const polynomial *a, const polynomial *b, const double *trust)
{
    double sum = 0;
    for (int cell = 0; cell < STENCIL_CELLS; cell++)
        sum += trust[cell] * a->at_cell[cell] * b->at_cell[cell];
    return sum;
}

/* Weighted least squares, through Gram and Schmidt's orthogonal polynomials. */
static void fit(const double fraction[3], const double *trust, double *weights)
{
    static const int factors[TERMS][2] = {{3, 3}, {0, 3}, {1, 3}, {2, 3}, {0, 0},
                                          {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}};
    polynomial basis[TERMS];
    int count = 0;
    for (int term = 0; term < TERMS; term++) {
        polynomial *p = &basis[count];
        p->at_point = term == 0;
        for (int cell = 0; cell < STENCIL_CELLS; cell++) {
            const double d[4] = {offset(fraction, cell, 0), offset(fraction, cell, 1),
                                 offset(fraction, cell, 2), 1};
            p->at_cell[cell] = d[factors[term][0]] * d[factors[term][1]];
        }
        double whole = inner(p, p, trust);
        for (const polynomial *q = basis; q < p; q++) {
            double share = inner(p, q, trust) / inner(q, q, trust);
            p->at_point -= share * q->at_point;
            for (int cell = 0; cell < STENCIL_CELLS; cell++)
                p->at_cell[cell] -= share * q->at_cell[cell];
        }
        double norm = inner(p, p, trust);
        if (norm <= LEAST_NEW_PART * whole)
            continue;
        count++;
        for (int cell = 0; cell < STENCIL_CELLS; cell++)
            weights[cell] += p->at_point * trust[cell] * p->at_cell[cell] / norm;
    }
}

bool stencil_weights(const double fraction[3], const bool fluid[STENCIL_CELLS],
                     double weights[STENCIL_CELLS])
{
    int nearest = -1;
    bool is_among_fluid = true;
    for (int cell = 0; cell < STENCIL_CELLS; cell++) {
        weights[cell] = linear_weight(fraction, cell);
        is_among_fluid &= fluid[cell] || weights[cell] == 0;
        double squared = squared_distance(fraction, cell);
        if (fluid[cell] && squared <= 3 &&
            (nearest < 0 || squared < squared_distance(fraction, nearest)))
            nearest = cell;
    }
    if (is_among_fluid || nearest < 0)
        return is_among_fluid;

    bool reached[STENCIL_CELLS] = {0};
    flood(fluid, nearest, reached);
    double trust[STENCIL_CELLS];
    for (int cell = 0; cell < STENCIL_CELLS; cell++)
        trust[cell] = reached[cell] / (1 + squared_distance(fraction, cell));
    memset(weights, 0, STENCIL_CELLS * sizeof *weights);
    fit(fraction, trust, weights);
    return true;
}

#include "tools/lbm/oracle_shapes.h"

#include <math.h>

const placement usual_placement = {.centres = {{0.23, 0.19, 0.27}, {0.71, 0.68, 0.73}},
                                   .radii = {{0.61, 0.57, 0.53}, {0.37, 0.41, 0.39}}};

/* Numbers that a formula's f32 and a mesh's rounding both keep. */
static double coarse(double value)
{
    return (2 * floor(value * 32) + 1) / 64;
}

/* Negative inside, and convex. */
static double level(const shapes *s, size_t shape, const double point[3])
{
    double sum = -1;
    for (int axis = 0; axis < (s->axes == 2 ? 2 : 3); axis++) {
        double offset = (point[axis] - s->centres[shape][axis]) / s->radii[shape][axis];
        sum += shape == SHAPE_BALL ? offset * offset : fabs(offset);
    }
    return sum;
}

static const double *octahedron_triangles(job *j, const shapes *s)
{
    double *triangles = JOB_NEW(j, double, 8 * 9), *next = triangles;
    for (int octant = 0; octant < 8; octant++) {
        bool mirrored = (octant ^ octant >> 1 ^ octant >> 2) & 1;
        for (int corner = 0; corner < 3; corner++, next += 3) {
            int tip = mirrored ? 2 - corner : corner;
            for (int axis = 0; axis < 3; axis++)
                next[axis] = s->centres[SHAPE_OCTAHEDRON][axis];
            next[tip] += (octant >> tip & 1 ? -1 : 1) * s->radii[SHAPE_OCTAHEDRON][tip];
        }
    }
    return triangles;
}

shapes shapes_create(job *j, int axes, size_t count, const placement *shares,
                     kgen_lbm_config *config)
{
    shapes s = {.axes = axes, .count = count};
    const char *ball = "-1";
    for (int axis = 0; axis < 3; axis++) {
        s.size[axis] = axis < axes ? config->size[axis] : 1;
        for (size_t shape = 0; shape < SHAPES; shape++) {
            s.centres[shape][axis] = coarse(shares->centres[shape][axis] * s.size[axis]);
            s.radii[shape][axis] = coarse(shares->radii[shape][axis] * s.size[axis]);
        }
        if (axis < axes)
            ball = job_format(j, "%s + ((%c - %.6f) / %.6f)^2", ball, "xyz"[axis],
                              s.centres[SHAPE_BALL][axis], s.radii[SHAPE_BALL][axis]);
    }
    const kgen_lbm_obstacle obstacles[SHAPES] = {
        [SHAPE_OCTAHEDRON] = {"octahedron", NULL, octahedron_triangles(j, &s), 8},
        [SHAPE_BALL] = {"ball", ball, NULL, 0}};
    config->obstacles = count ? job_copy(j, obstacles, sizeof obstacles) : NULL;
    config->obstacle_count = count;
    return s;
}

static double level_along(const shapes *s, size_t shape, const long cell[3], const int step[3],
                          double t)
{
    double point[3];
    for (int axis = 0; axis < 3; axis++)
        point[axis] = (double)cell[axis] + 0.5 + t * step[axis];
    return level(s, shape, point);
}

static bool holds(const shapes *s, size_t shape, const long cell[3])
{
    return level_along(s, shape, cell, (const int[3]){0}, 0) < 0;
}

int shapes_at(const shapes *s, const long cell[3])
{
    for (size_t shape = 0; shape < s->count; shape++)
        if (holds(s, shape, cell))
            return (int)shape;
    return -1;
}

/* The least t between the ends at which cell + t step is inside. It is so at the upper end. */
static double entry(const shapes *s, size_t shape, const long cell[3], const int step[3],
                    double low, double high)
{
    for (int round = 0; round < 60; round++) {
        double middle = (low + high) / 2;
        *(level_along(s, shape, cell, step, middle) < 0 ? &high : &low) = middle;
    }
    return high;
}

/* Where the level is least on the near half of a link. */
static double deepest(const shapes *s, size_t shape, const long cell[3], const int step[3])
{
    double low = 0, high = 0.5;
    for (int round = 0; round < 90; round++) {
        double left = (2 * low + high) / 3, right = (low + 2 * high) / 3;
        if (level_along(s, shape, cell, step, left) < level_along(s, shape, cell, step, right))
            high = right;
        else
            low = left;
    }
    return low;
}

/* The halves of a link through a periodic face lie at opposite sides of the box. A mesh is met
 * anywhere on the near one, but a formula only if it is negative at the face. */
double shapes_distance(const shapes *s, const long fluid[3], const int step[3], const long solid[3])
{
    double nearest = 1;
    for (size_t shape = 0; shape < s->count; shape++) {
        if (!holds(s, shape, solid))
            continue;
        double t = shape == SHAPE_BALL ? 0.5 : deepest(s, shape, fluid, step);
        nearest = fmin(nearest, level_along(s, shape, fluid, step, t) < 0
                                    ? entry(s, shape, fluid, step, 0, t)
                                    : 1 + entry(s, shape, solid, step, -0.5, 0));
    }
    return nearest;
}

/* The formula is rounded by about 1e-7, which moves its root by that over its slope along the link.
 */
bool shapes_graze(const shapes *s, const long fluid[3], const int step[3], double q)
{
    const double *centre = s->centres[SHAPE_BALL], *radii = s->radii[SHAPE_BALL];
    double point[3] = {0}, slope = 0;
    for (int axis = 0; axis < s->axes; axis++) {
        double size = s->size[axis];
        point[axis] = fmod((double)fluid[axis] + 0.5 + q * step[axis] + size, size);
        slope += 2 * (point[axis] - centre[axis]) * step[axis] / (radii[axis] * radii[axis]);
    }
    return s->count > SHAPE_BALL && fabs(level(s, SHAPE_BALL, point)) < 1e-9 && fabs(slope) < 0.01;
}

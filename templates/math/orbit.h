/* The orbit of 0 under z -> z^2 + c, with c = cx + i cy, for up to 64 steps. A formula has no
 * loops, so the opcode fractal_emit takes them from here. */
#ifndef KGEN_MATH_ORBIT_H
#define KGEN_MATH_ORBIT_H

#include "math/base.h"

#define KGEN_ORBIT_MOST_STEPS 64

typedef struct {
    float x, y;
} kgen_orbit_point;

static inline kgen_orbit_point kgen_orbit_next(kgen_orbit_point z, float cx, float cy)
{
    const kgen_orbit_point next = {z.x * z.x - z.y * z.y + cx, 2.0f * z.x * z.y + cy};
    return next;
}

static inline kgen_orbit_point kgen_orbit_after(float cx, float cy, float steps)
{
    kgen_orbit_point z = {0.0f, 0.0f};
    for (int i = 1; i <= KGEN_ORBIT_MOST_STEPS && (float)i <= steps; i++)
        z = kgen_orbit_next(z, cx, cy);
    return z;
}

static inline float kgen_orbit_x(float cx, float cy, float steps)
{
    return kgen_orbit_after(cx, cy, steps).x;
}

static inline float kgen_orbit_y(float cx, float cy, float steps)
{
    return kgen_orbit_after(cx, cy, steps).y;
}

/* The complex derivative of that point with respect to c. */
static inline kgen_orbit_point kgen_orbit_slope(float cx, float cy, float steps)
{
    kgen_orbit_point z = {0.0f, 0.0f}, slope = {0.0f, 0.0f};
    for (int i = 1; i <= KGEN_ORBIT_MOST_STEPS && (float)i <= steps; i++) {
        const kgen_orbit_point next = {2.0f * (z.x * slope.x - z.y * slope.y) + 1.0f,
                                       2.0f * (z.x * slope.y + z.y * slope.x)};
        slope = next;
        z = kgen_orbit_next(z, cx, cy);
    }
    return slope;
}

static inline float kgen_orbit_slope_x(float cx, float cy, float steps)
{
    return kgen_orbit_slope(cx, cy, steps).x;
}

static inline float kgen_orbit_slope_y(float cx, float cy, float steps)
{
    return kgen_orbit_slope(cx, cy, steps).y;
}

/* The first step after which |z|^2 + cz^2 exceeds 16, or else the last. */
static inline float kgen_orbit_steps(float cx, float cy, float cz)
{
    kgen_orbit_point z = {0.0f, 0.0f};
    for (int i = 1; i < KGEN_ORBIT_MOST_STEPS; i++) {
        z = kgen_orbit_next(z, cx, cy);
        if (z.x * z.x + z.y * z.y + cz * cz > 16.0f)
            return (float)i;
    }
    return (float)KGEN_ORBIT_MOST_STEPS;
}

#endif

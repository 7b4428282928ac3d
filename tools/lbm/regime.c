/* The dimensionless numbers that follow from a case, and where they are unsafe. */
#include "tools/lbm/case.h"
#include "tools/lbm/obstacle_warnings.h"

#include <math.h>
#include <string.h>

/* The highest speed x cell / viscosity at which each collision alone kept all the flows of
 * tests/lbm/stability.py finite: those with boundaries, and the periodic one. */
static const struct {
    const char *collision;
    double bounded, periodic;
} limits[] = {{"bgk", 15, 100},
              {"trt", 10, 30},
              {"mrt", 100, INFINITY},
              {"regularized", 15, 50},
              {"regularized_moments", 15, 50},
              {"cumulant", 300, INFINITY}};

static double relaxation_time(const lbm_case *c)
{
    return c->config.viscosity / (c->sound_speed * c->sound_speed) + 0.5;
}

static bool has_face(const lbm_case *c, int kind)
{
    bool found = false;
    for (int face = 0; face < KGEN_LBM_FACE_COUNT; face++)
        found |= c->faces[face] == kind;
    return found;
}

static bool is_bounded(const lbm_case *c)
{
    bool found = c->config.obstacle_count > 0;
    for (int face = 0; face < KGEN_LBM_FACE_COUNT; face++)
        found |= c->faces[face] != FACE_PERIODIC;
    return found;
}

static void warn_of_viscosity(job *j, const spec *s, const lbm_case *c)
{
    location where = spec_where(s, "viscosity");
    const char *collision = spec_parameter(s, "collision")->texts[0];
    const char *refine =
        c->units.si ? "a smaller cell_size" : "more cells at the same Reynolds number";
    double time = relaxation_time(c), cell_reynolds = c->top_speed / c->config.viscosity;
    for (size_t k = 0; k < COUNT_OF(limits) && c->config.smagorinsky == 0; k++)
        if (strcmp(collision, limits[k].collision) == 0 &&
            cell_reynolds > (is_bounded(c) ? limits[k].bounded : limits[k].periodic))
            warn_input(j, where,
                       "the relaxation time is %.6g and a cell's Reynolds number %.3g, so %s may "
                       "blow up: use %s, %sor `smagorinsky: 0.17`",
                       time, cell_reynolds, collision, refine,
                       limits[k].bounded < 100 && cell_reynolds <= 100 ? "`collision: mrt`, " : "");
    /* Its odd part then relaxes over tens of steps, and keeps what an inlet disturbs. */
    if (strcmp(collision, "trt") == 0 && has_face(c, FACE_INLET) &&
        c->config.trt_magic / (time - 0.5) > 12)
        warn_input(j, where,
                   "the relaxation time is %.6g, where trt may blow up at an inlet: use %s, a "
                   "trt_magic of %.1g, or another collision",
                   time, refine, 4 * (time - 0.5));
    if (time > 3 && c->top_speed > 0 && strcmp(collision, "trt") != 0)
        warn_input(j, where, "the relaxation time is %.4g, and above 3 %s is inaccurate: use %s",
                   time, collision,
                   c->units.si ? "a smaller time_step" : "a lower speed and viscosity");
}

bool case_warn(job *j, const spec *s, const lbm_case *c)
{
    warn_of_viscosity(j, s, c);
    return lbm_warn_of_obstacles(j, c->bundle, &c->config);
}

/* The reference's; else the narrowest gap between walls; else the box's longest side. */
static double typical_length(const lbm_case *c)
{
    double gap = INFINITY, side = 0;
    for (uint32_t axis = 0; axis < c->axes; axis++) {
        side = fmax(side, c->config.size[axis]);
        if (c->faces[2 * (size_t)axis] == FACE_WALL || c->faces[2 * axis + 1] == FACE_WALL)
            gap = fmin(gap, c->config.size[axis]);
    }
    return c->reference.length > 0 ? c->reference.length : fmin(gap, side);
}

const char *case_describe(job *j, const lbm_case *c, json_t *report)
{
    double mach = c->top_speed / c->sound_speed, length = typical_length(c);
    double speed = c->reference.speed > 0 ? c->reference.speed : c->top_speed;
    double reynolds = speed * length / c->config.viscosity;
    text_stream text;
    FILE *out = text_open(j, &text);
    if (c->units.si) {
        fprintf(out, "a cell is %g m and a step %g s\n", c->units.length, c->units.time);
        json_object_update_new(
            report, json_pack("{sf sf}", "cell_size", c->units.length, "time_step", c->units.time));
    }
    fprintf(out, "relaxation time %.6g", relaxation_time(c));
    json_object_set_new(report, "relaxation_time", json_real(relaxation_time(c)));
    if (speed > 0) {
        fprintf(out, ", Mach number %.3g, Reynolds number %.4g over %.4g %s", mach, reynolds,
                length * c->units.length, c->units.si ? "m" : "cells");
        json_object_update_new(report, json_pack("{sf sf}", "mach", mach, "reynolds", reynolds));
    }
    fputc('\n', out);
    return text_close(j, &text);
}

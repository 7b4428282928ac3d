#include "tools/lbm/case.h"

#include "tools/lbm/parameters.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const lbm_face_names[KGEN_LBM_FACE_COUNT] = {"x-", "x+", "y-", "y+", "z-", "z+"};

static double number(const lbm_case *c, const char *name, double absent)
{
    const kgen_parameter *found = kgen_bundle_parameter(c->bundle, name, KGEN_PARAMETER_REALS, 1);
    if (found)
        return found->reals[0];
    found = kgen_bundle_parameter(c->bundle, name, KGEN_PARAMETER_INTEGERS, 1);
    return found ? (double)found->integers[0] : absent;
}

static bool load_obstacles(job *j, lbm_case *c)
{
    void *storage;
    kgen_error error;
    if (kgen_lbm_load_obstacles(c->bundle, &c->config, &storage, &error))
        return fail_runtime(j, &error);
    size_t count = c->config.obstacle_count;
    kgen_lbm_obstacle *kept = job_copy(j, c->config.obstacles, count * sizeof *kept);
    for (kgen_lbm_obstacle *o = kept; o < kept + count; o++)
        if (o->triangles)
            o->triangles = job_copy(j, o->triangles, 9 * o->triangle_count * sizeof(double));
    c->config.obstacles = kept;
    free(storage);
    return true;
}

static void read_units(lbm_case *c)
{
    const kgen_parameter *scales =
        kgen_bundle_parameter(c->bundle, "scales", KGEN_PARAMETER_REALS, 3);
    c->units.si = strcmp(lbm_text(c->bundle, "units"), "si") == 0;
    c->units.length = c->config.length_unit;
    c->units.time = scales ? scales->reals[1] : 1;
    c->units.density = c->config.density_unit;
}

static void read_reference(lbm_case *c)
{
    double cell = c->units.length;
    double area = number(c, "reference.area", 0) / (c->axes == 3 ? cell * cell : cell);
    double length = number(c, "reference.length", 0) / cell;
    c->reference.area = area;
    c->reference.speed = number(c, "reference.speed", 0) / c->config.speed_unit;
    c->reference.length = length > 0 ? length : c->axes == 3 ? sqrt(4 * area / M_PI) : area;
    const kgen_parameter *point =
        kgen_bundle_parameter(c->bundle, "reference.point", KGEN_PARAMETER_REALS, c->axes);
    for (uint32_t axis = 0; point && axis < c->axes; axis++)
        c->reference.point[axis] = point->reals[axis] / cell;
}

static void read_probes(job *j, lbm_case *c)
{
    const kgen_parameter *names =
        kgen_bundle_parameter(c->bundle, "probes", KGEN_PARAMETER_TEXTS, 1);
    const kgen_parameter *points =
        names ? kgen_bundle_parameter(c->bundle, "probes.points", KGEN_PARAMETER_REALS,
                                      3 * names->count)
              : NULL;
    for (size_t k = 0; points && k < names->count; k++) {
        lbm_probe probe = {.name = names->texts[k]};
        for (uint32_t axis = 0; axis < c->axes; axis++)
            probe.point[axis] =
                fmin(points->reals[3 * k + axis] / c->units.length, c->config.size[axis]);
        JOB_APPEND(j, c->probes, c->probe_count, probe);
    }
}

bool case_read(job *j, const kgen_bundle *bundle, lbm_case *c)
{
    *c = (lbm_case){.bundle = bundle};
    if (!lbm_defaults(j, bundle, &c->config) || !load_obstacles(j, c))
        return false;
    c->axes = (uint32_t)lbm_bundle_axes(bundle);
    for (int face = 0; face < KGEN_LBM_FACE_COUNT; face++)
        c->faces[face] = lbm_bundle_face(bundle, face);
    c->sound_speed = sqrt(number(c, "lattice.sound_speed_squared", 0));
    c->top_speed = number(c, "top_speed", 0) / c->config.speed_unit;
    /* Counts of steps are at most 10^15, so a double holds them. */
    c->steps = (uint64_t)number(c, "steps", 0);
    c->forces_every = (uint64_t)number(c, "forces_every", 0);
    c->energy_every = (uint64_t)number(c, "energy_every", 0);
    c->snapshots_every = (uint64_t)number(c, "snapshots_every", 0);
    c->checkpoint_every = (uint64_t)number(c, "checkpoint_every", 0);
    c->checkpoint_seconds = number(c, "checkpoint_seconds", 0);
    c->write_fields = number(c, "write_fields", 1) != 0;
    c->average_from = (int64_t)number(c, "average_from", -1);
    c->converge.tolerance = number(c, "converge.tolerance", 0);
    c->converge.every = (uint64_t)number(c, "converge.every", 0);
    read_units(c);
    read_reference(c);
    read_probes(j, c);
    return true;
}

int case_upstream_face(const lbm_case *c)
{
    int densest = 0;
    double most = -INFINITY, least = INFINITY;
    for (int face = 0; face < KGEN_LBM_FACE_COUNT; face++) {
        if (c->faces[face] == FACE_INLET)
            return face;
        if (c->faces[face] != FACE_PRESSURE_OUTLET && c->faces[face] != FACE_OPEN_OUTLET)
            continue;
        double density = c->config.outlet_density[face];
        densest = density > most ? face : densest;
        most = fmax(most, density);
        least = fmin(least, density);
    }
    const double *force = c->config.body_force;
    int axis = fabs(force[1]) > fabs(force[0]);
    axis = fabs(force[2]) > fabs(force[axis]) ? 2 : axis;
    if (force[axis] != 0)
        return 2 * axis + (force[axis] < 0);
    return most > least ? densest : 0;
}

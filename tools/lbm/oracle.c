#include "tools/lbm/oracle.h"

#include "templates/lbm/layout.h"
#include "tools/lbm/parameters.h"

#include <math.h>
#include <string.h>

/* Inlets ------------------------------------------------------------------------------------- */

/* Each component is linear in every coordinate, with factors so short that f32 is exact. A thin box
 * is filled more slowly, or its density would leave the range that the tolerances are for. */
static double inlet_offset(const uint32_t *size, int face, int component)
{
    if (component == face / 2)
        return (face % 2 ? -1 : 1) * (8.0 + face) / (size[component] < 4 ? 1024 : 256);
    return (component + face - 3.0) / 256;
}

static double inlet_slope(const uint32_t *size, int face, int component, int axis)
{
    int bits;
    frexp(size[axis], &bits);
    return ldexp((face + component + 2 * axis) % 4 - 1.5, -6 - bits);
}

void oracle_set_inlets(job *j, int axes, kgen_lbm_config *config)
{
    for (int face = 0; face < 2 * axes; face++)
        for (int component = 0; component < axes; component++) {
            const char *text = job_format(j, "%.17g", inlet_offset(config->size, face, component));
            for (int axis = 0; axis < axes; axis++)
                text = job_format(j, "%s + (%.17g) * %c", text,
                                  inlet_slope(config->size, face, component, axis), "xyz"[axis]);
            config->inlet_velocity[face][component] = text;
        }
}

/* Cells -------------------------------------------------------------------------------------- */

static size_t index_of(const oracle *o, const long at[3])
{
    return (size_t)(at[0] + o->size[0] * (at[1] + o->size[1] * at[2]));
}

static void place_of(const oracle *o, size_t cell, long at[3])
{
    at[0] = (long)cell % o->size[0];
    at[1] = (long)cell / o->size[0] % o->size[1];
    at[2] = (long)cell / o->size[0] / o->size[1];
}

static double *populations(const oracle *o, size_t cell)
{
    return o->f + cell * (size_t)o->method.directions;
}

static double dot(const int *c, const double *u)
{
    return c[0] * u[0] + c[1] * u[1] + c[2] * u[2];
}

void oracle_moments(const oracle *o, size_t cell, double moments[4])
{
    if (o->bodies[cell] < 0)
        oracle_density_and_velocity(&o->method, populations(o, cell), moments);
    else
        memcpy(moments, (const double[4]){1}, 4 * sizeof *moments);
}

static bool start_at(job *j, const kgen_parameter *parameters, size_t parameter_count,
                     const fields *start, oracle *o)
{
    const oracle_method *m = &o->method;
    if (!oracle_method_create(j, parameters, parameter_count, &o->config, &o->method))
        return false;
    o->size[0] = (long)start->nx;
    o->size[1] = (long)start->ny;
    o->size[2] = (long)start->nz;
    o->cells = start->cells;
    size_t count = o->cells * (size_t)m->directions;
    o->bodies = JOB_NEW(j, int8_t, o->cells);
    o->distances = JOB_NEW(j, double, o->shapes.count ? count : 1);
    o->f = JOB_NEW(j, double, count);
    o->streamed = JOB_NEW(j, double, count);
    for (size_t cell = 0; cell < o->cells; cell++) {
        long at[3];
        place_of(o, cell, at);
        o->bodies[cell] = (int8_t)shapes_at(&o->shapes, at);
        double moments[4] = {start->density[cell]};
        for (int axis = 0; axis < m->axes; axis++)
            moments[1 + axis] = start->velocity[start->axes * cell + (size_t)axis];
        oracle_equilibrium(m, moments, populations(o, cell));
        if (o->bodies[cell] >= 0)
            memcpy(populations(o, cell), m->weights, (size_t)m->directions * sizeof(double));
    }
    memcpy(o->streamed, o->f, count * sizeof(double));
    return true;
}

bool oracle_create(job *j, const kgen_bundle *bundle, const kgen_lbm_config *config,
                   const shapes *obstacles, const fields *start, oracle *o)
{
    *o = (oracle){.config = *config, .shapes = *obstacles};
    for (int face = 0; face < KGEN_LBM_FACE_COUNT; face++)
        o->faces[face] = lbm_bundle_face(bundle, face);
    const kgen_manifest *manifest = kgen_bundle_manifest(bundle);
    return start_at(j, manifest->parameters, manifest->parameter_count, start, o);
}

bool oracle_create_plain(job *j, const kgen_bundle *bundle, const kgen_lbm_config *config,
                         const fields *start, oracle *o)
{
    static const char *const bgk[] = {"bgk"};
    const kgen_manifest *manifest = kgen_bundle_manifest(bundle);
    kgen_parameter *parameters =
        job_copy(j, manifest->parameters, manifest->parameter_count * sizeof *parameters);
    for (size_t k = 0; k < manifest->parameter_count; k++)
        if (strcmp(parameters[k].name, "collision") == 0)
            parameters[k].texts = bgk;
    *o = (oracle){.config = {.viscosity = config->viscosity}};
    return start_at(j, parameters, manifest->parameter_count, start, o);
}

/* Streaming ---------------------------------------------------------------------------------- */

/* The way by which a population comes to a cell. */
typedef struct {
    long at[3];
    size_t cell, source; /* the source keeps the cell's coordinate across each face on the way */
    long source_at[3];
    int direction, mirrored;  /* the latter is reversed across each of those faces */
    int faces[3];             /* crossed, by axis; -1 for none or a periodic one */
    int first[FACE_SLIP + 1]; /* the first face of each kind, or -1; both outlets count as one */
    int crossed, walls;
    bool only_slips; /* or no face at all */
} path;

static int direction_of(const oracle_method *m, const int *velocity)
{
    int i = 0;
    while (memcmp(m->velocities[i], velocity, sizeof m->velocities[i]) != 0)
        i++;
    return i;
}

static path path_to(const oracle *o, size_t cell, int direction)
{
    path p = {.cell = cell, .direction = direction, .mirrored = direction, .only_slips = true};
    memset(p.faces, -1, sizeof p.faces);
    memset(p.first, -1, sizeof p.first);
    place_of(o, cell, p.at);
    int mirrored[3];
    for (int axis = 2; axis >= 0; axis--) {
        int c = mirrored[axis] = o->method.velocities[direction][axis];
        long from = p.at[axis] - c, n = o->size[axis];
        int face = 2 * axis + (c < 0), kind = o->faces[face];
        p.source_at[axis] = (from % n + n) % n;
        if ((from >= 0 && from < n) || kind == FACE_PERIODIC)
            continue;
        p.source_at[axis] = p.at[axis];
        mirrored[axis] = -c;
        p.faces[axis] = p.first[kind == FACE_OPEN_OUTLET ? FACE_PRESSURE_OUTLET : kind] = face;
        p.crossed++;
        p.walls += kind == FACE_WALL;
        p.only_slips &= kind == FACE_SLIP;
    }
    p.source = index_of(o, p.source_at);
    if (p.crossed && p.only_slips)
        p.mirrored = direction_of(&o->method, mirrored);
    return p;
}

static int obstacle_on(const oracle *o, const path *p)
{
    return p->only_slips ? o->bodies[p->source] : -1;
}

/* Bouzidi, Firdaouss and Lallemand, Phys. Fluids 13 (2001), the linear rule. Its weight is an f32
 * under any storage. */
static double from_obstacle(oracle *o, const path *p)
{
    const oracle_method *m = &o->method;
    const double *here = populations(o, p->cell);
    int back = m->opposites[p->direction];
    if (p->crossed)
        return here[back];
    double *q = &o->distances[p->cell * (size_t)m->directions + (size_t)p->direction];
    if (*q == 0)
        *q = shapes_distance(&o->shapes, p->at, m->velocities[back], p->source_at);
    if (*q >= 0.5)
        return here[back] + (float)(1 - 1 / (2 * *q)) * (here[p->direction] - here[back]);
    path behind = path_to(o, p->cell, back);
    if (behind.crossed || o->bodies[behind.source] >= 0)
        return here[back];
    return here[back] + (float)(1 - 2 * *q) * (populations(o, behind.source)[back] - here[back]);
}

static double bounced(const oracle *o, const path *p, const double velocity[3])
{
    const oracle_method *m = &o->method;
    int i = p->direction;
    return populations(o, p->cell)[m->opposites[i]] +
           2 * m->weights[i] * dot(m->velocities[i], velocity) / m->sound_speed_squared;
}

static double from_inlet(const oracle *o, const path *p, int face)
{
    double velocity[3] = {0};
    for (int component = 0; component < o->method.axes; component++) {
        velocity[component] = inlet_offset(o->config.size, face, component);
        for (int axis = 0; axis < o->method.axes; axis++)
            velocity[component] +=
                inlet_slope(o->config.size, face, component, axis) *
                ((double)p->at[axis] + 0.5 - 0.5 * o->method.velocities[p->direction][axis]);
    }
    return bounced(o, p, velocity);
}

static double from_walls(const oracle *o, const path *p)
{
    double velocity[3] = {0};
    for (int axis = 0; axis < 3; axis++)
        if (p->faces[axis] >= 0 && o->faces[p->faces[axis]] == FACE_WALL)
            for (int component = 0; component < o->method.axes; component++)
                velocity[component] += o->config.wall_velocity[p->faces[axis]][component];
    return bounced(o, p, velocity);
}

/* The cell beyond the face is taken to be the one before it, but for a change in its density and in
 * its speed outwards. */
static double from_outlet(const oracle *o, const path *p, int face)
{
    const oracle_method *m = &o->method;
    const int *c = m->velocities[p->direction];
    int axis = face / 2, outwards = face % 2 ? 1 : -1;
    double cs2 = m->sound_speed_squared, cs = sqrt(cs2), here[4], inner[4];
    oracle_density_and_velocity(m, populations(o, p->cell), here);
    double shortfall = o->config.outlet_density[face] - here[0];
    double density_change = 2 * shortfall, speed_change = 0;
    if (o->faces[face] == FACE_OPEN_OUTLET) {
        long at[3] = {p->at[0], p->at[1], p->at[2]};
        at[axis] -= outwards;
        oracle_density_and_velocity(m, populations(o, index_of(o, at)), inner);
        double leaving =
            (here[0] - inner[0] + outwards * (here[1 + axis] - inner[1 + axis]) / cs) / 2;
        double entering = 0.25 / (double)o->size[axis] * shortfall;
        density_change = leaving + entering;
        speed_change = cs * (leaving - entering);
    }
    return populations(o, p->source)[p->direction] +
           m->weights[p->direction] * (density_change * (1 + dot(c, &here[1]) / cs2) +
                                       c[axis] * outwards * speed_change / cs2);
}

static double arriving(oracle *o, const path *p)
{
    if (obstacle_on(o, p) >= 0)
        return from_obstacle(o, p);
    if (p->first[FACE_INLET] >= 0)
        return from_inlet(o, p, p->first[FACE_INLET]);
    if (p->walls)
        return from_walls(o, p);
    if (p->first[FACE_PRESSURE_OUTLET] >= 0)
        return from_outlet(o, p, p->first[FACE_PRESSURE_OUTLET]);
    return populations(o, p->source)[p->mirrored];
}

void oracle_step(oracle *o)
{
    for (size_t cell = 0; cell < o->cells; cell++) {
        if (o->bodies[cell] >= 0)
            continue;
        double *f = o->streamed + cell * (size_t)o->method.directions;
        for (int i = 0; i < o->method.directions; i++) {
            path p = path_to(o, cell, i);
            f[i] = arriving(o, &p);
        }
        oracle_collide(&o->method, f);
    }
    double *spare = o->f;
    o->f = o->streamed;
    o->streamed = spare;
}

/* Loads -------------------------------------------------------------------------------------- */

static void bear(oracle_load *body, const long at[3], const double force[3])
{
    for (int axis = 0; axis < 3; axis++) {
        int next = (axis + 1) % 3, last = (axis + 2) % 3;
        body->load.force[axis] += force[axis];
        body->load.torque[axis] +=
            ((double)at[next] + 0.5) * force[last] - ((double)at[last] + 0.5) * force[next];
    }
    body->links++;
}

static bool is_wall(const oracle *o, int face)
{
    return face >= 0 && o->faces[face] == FACE_WALL;
}

/* Where walls meet, each takes the part normal to it, and they share the rest. */
static void exchange(oracle *o, const path *p, oracle_load *loads)
{
    const oracle_method *m = &o->method;
    int i = p->direction, obstacle = obstacle_on(o, p);
    if (obstacle < 0 && !p->walls)
        return;
    double amount = populations(o, p->cell)[m->opposites[i]] + arriving(o, p) - 2 * m->weights[i];
    double force[3], share[3];
    for (int axis = 0; axis < 3; axis++)
        force[axis] = -m->velocities[i][axis] * amount;
    if (obstacle >= 0)
        bear(&loads[KGEN_LBM_FACE_COUNT + obstacle], p->at, force);
    for (int normal = 0; normal < 3; normal++) {
        if (!is_wall(o, p->faces[normal]))
            continue;
        for (int axis = 0; axis < 3; axis++)
            share[axis] = axis == normal               ? force[axis]
                          : is_wall(o, p->faces[axis]) ? 0
                                                       : force[axis] / p->walls;
        bear(&loads[p->faces[normal]], p->at, share);
    }
}

void oracle_loads(oracle *o, oracle_load loads[KGEN_LBM_FACE_COUNT + SHAPES])
{
    memset(loads, 0, (KGEN_LBM_FACE_COUNT + SHAPES) * sizeof *loads);
    for (size_t cell = 0; cell < o->cells; cell++)
        for (int i = 0; i < o->method.directions && o->bodies[cell] < 0; i++) {
            path p = path_to(o, cell, i);
            exchange(o, &p, loads);
        }
    /* A flat flow turns about z alone. */
    for (int body = 0; body < KGEN_LBM_FACE_COUNT + SHAPES && o->method.axes == 2; body++)
        loads[body].load.torque[0] = loads[body].load.torque[1] = 0;
}

bool oracle_grazes(const oracle *o)
{
    const oracle_method *m = &o->method;
    size_t directions = (size_t)m->directions;
    for (size_t k = 0; o->shapes.count && k < o->cells * directions; k++) {
        long cell = (long)(k / directions), row = cell / o->size[0];
        const long at[3] = {cell % o->size[0], row % o->size[1], row / o->size[1]};
        const int *step = m->velocities[m->opposites[k % directions]];
        if (o->distances[k] > 0 && shapes_graze(&o->shapes, at, step, o->distances[k]))
            return true;
    }
    return false;
}

#include "tools/lbm/oracle.h"

#include <string.h>

static double dot(const int64_t *c, const double *u)
{
    return (double)c[0] * u[0] + (double)c[1] * u[1];
}

static double equilibrium(const oracle *o, size_t i, const double moments[3])
{
    const double *u = &moments[1];
    double cs2 = o->sound_speed_squared, cu = dot(&o->velocities[2 * i], u);
    return o->weights[i] * moments[0] *
           (1 + cu / cs2 + cu * cu / (2 * cs2 * cs2) - (u[0] * u[0] + u[1] * u[1]) / (2 * cs2));
}

static size_t cell_count(const oracle *o)
{
    return (size_t)(o->nx * o->ny);
}

static void moments_of(const oracle *o, const double *f, size_t cell, double moments[3])
{
    moments[0] = moments[1] = moments[2] = 0;
    for (size_t i = 0; i < o->directions; i++) {
        double population = f[i * cell_count(o) + cell];
        moments[0] += population;
        moments[1] += population * (double)o->velocities[2 * i];
        moments[2] += population * (double)o->velocities[2 * i + 1];
    }
    moments[1] /= moments[0];
    moments[2] /= moments[0];
}

void oracle_moments(const oracle *o, size_t cell, double moments[3])
{
    moments_of(o, o->f, cell, moments);
}

static bool read_lattice(job *j, const kgen_bundle *bundle, oracle *o)
{
    const kgen_parameter *velocities =
        kgen_bundle_parameter(bundle, "lattice.velocities", KGEN_PARAMETER_INTEGERS, 2);
    const kgen_parameter *weights = kgen_bundle_parameter(
        bundle, "lattice.weights", KGEN_PARAMETER_INTEGERS, velocities->count);
    if (!weights)
        return fail_run(j, "the bundle lacks the lattice's weights");
    const int64_t *c = o->velocities = velocities->integers;
    o->directions = velocities->count / 2;
    o->weights = JOB_NEW(j, double, o->directions);
    o->opposites = JOB_NEW(j, size_t, o->directions);
    for (size_t i = 0; i < o->directions; i++) {
        o->weights[i] = (double)weights->integers[2 * i] / (double)weights->integers[2 * i + 1];
        o->sound_speed_squared += o->weights[i] * (double)c[2 * i] * (double)c[2 * i];
        for (size_t k = 0; k < o->directions; k++)
            if (c[2 * k] == -c[2 * i] && c[2 * k + 1] == -c[2 * i + 1])
                o->opposites[i] = k;
    }
    return true;
}

bool oracle_create(job *j, const kgen_bundle *bundle, const kgen_lbm_config *config,
                   const fields *start, oracle *o)
{
    *o = (oracle){.nx = (long)start->nx,
                  .ny = (long)start->ny,
                  .walls = {lbm_has_walls_across(bundle, 0), lbm_has_walls_across(bundle, 1)}};
    if (!read_lattice(j, bundle, o))
        return false;
    for (int face = 0; face < 4; face++)
        memcpy(o->wall_velocity[face], config->wall_velocity[face], sizeof o->wall_velocity[face]);

    const char *collision =
        kgen_bundle_parameter(bundle, "collision", KGEN_PARAMETER_TEXTS, 1)->texts[0];
    double tau = config->viscosity / o->sound_speed_squared + 0.5;
    o->omega_even = 1 / tau;
    o->omega_odd =
        1 / (strcmp(collision, "trt") == 0 ? config->trt_magic / (tau - 0.5) + 0.5 : tau);

    o->f = JOB_NEW(j, double, o->directions * start->cells);
    o->streamed = JOB_NEW(j, double, o->directions * start->cells);
    for (size_t cell = 0; cell < start->cells; cell++) {
        const double moments[] = {start->density[cell], start->velocity[2 * cell],
                                  start->velocity[2 * cell + 1]};
        for (size_t i = 0; i < o->directions; i++)
            o->f[i * start->cells + cell] = equilibrium(o, i, moments);
    }
    return true;
}

/* Sends one population to its neighbour, or back into its own cell from each wall in the way. */
static void send(oracle *o, size_t i, long x, long y)
{
    const int64_t *c = &o->velocities[2 * i];
    const long size[] = {o->nx, o->ny};
    long to[] = {x + c[0], y + c[1]};
    size_t cell = (size_t)(y * o->nx + x);
    double population = o->f[i * cell_count(o) + cell];
    bool blocked = false;
    for (int axis = 0; axis < 2; axis++) {
        if (o->walls[axis] && (to[axis] < 0 || to[axis] >= size[axis])) {
            const double *wall = o->wall_velocity[2 * axis + (to[axis] >= 0)];
            population -= 2 * o->weights[i] * dot(c, wall) / o->sound_speed_squared;
            blocked = true;
        }
        to[axis] = (to[axis] % size[axis] + size[axis]) % size[axis];
    }
    if (blocked)
        o->streamed[o->opposites[i] * cell_count(o) + cell] = population;
    else
        o->streamed[i * cell_count(o) + (size_t)(to[1] * o->nx + to[0])] = population;
}

void oracle_step(oracle *o)
{
    size_t cells = cell_count(o);
    for (size_t i = 0; i < o->directions; i++)
        for (long y = 0; y < o->ny; y++)
            for (long x = 0; x < o->nx; x++)
                send(o, i, x, y);
    for (size_t cell = 0; cell < cells; cell++) {
        double moments[3];
        moments_of(o, o->streamed, cell, moments);
        for (size_t i = 0; i < o->directions; i++) {
            size_t k = o->opposites[i];
            double own = o->streamed[i * cells + cell] - equilibrium(o, i, moments);
            double other = o->streamed[k * cells + cell] - equilibrium(o, k, moments);
            o->f[i * cells + cell] = o->streamed[i * cells + cell] -
                                     o->omega_even * (own + other) / 2 -
                                     o->omega_odd * (own - other) / 2;
        }
    }
}

/* Cases that physics judges. */
#include "tools/lbm/cases.h"

#include <math.h>

static bool expect(job *j, const char *what, double found, double expected, double tolerance)
{
    return fabs(found - expected) <= tolerance ||
           fail_run(j, "%s is %.9g, but should be within %.2g of %.9g", what, found, tolerance,
                    expected);
}

static bool read_loads(job *j, kgen_lbm *flow, kgen_lbm_load *loads)
{
    kgen_error error;
    return kgen_lbm_read_wall_loads(flow, loads, &error) == KGEN_OK || fail_runtime(j, &error);
}

/* Makes the case's flow, and has `examine` step and judge it. */
static bool with_flow(trial *t, const flow_case *c, const kgen_lbm_config *config, fields *start,
                      bool (*examine)(trial *t, const flow_case *c, kgen_lbm *flow, fields *f))
{
    fields f = start ? *start : fields_create(t->job, 2, config->size);
    kgen_lbm *flow = lbm_start(t->job, t->bench, config, start);
    bool ok = flow && examine(t, c, flow, &f);
    kgen_lbm_destroy(flow);
    fields_digest(&f, &t->digest);
    return ok;
}

/* Conservation ------------------------------------------------------------------------------- */

static double momentum(const fields *f, int axis)
{
    double sum = 0;
    for (size_t cell = 0; cell < f->cells; cell++)
        sum += (double)f->density[cell] * f->velocity[2 * cell + axis];
    return sum;
}

/* The fluid keeps its mass, and loses just the momentum that the walls take. */
static bool examine_conservation(trial *t, const flow_case *c, kgen_lbm *flow, fields *f)
{
    (void)c;
    enum { STEPS = 12 };
    double mass = fields_mass(f), left[] = {momentum(f, 0), momentum(f, 1)};
    for (int step = 0; step < STEPS; step++) {
        kgen_lbm_load loads[KGEN_LBM_FACE_COUNT];
        if (!read_loads(t->job, flow, loads) || !lbm_advance(t->job, flow, 1, f))
            return false;
        for (int face = 0; face < KGEN_LBM_FACE_COUNT; face++)
            for (int axis = 0; axis < 2; axis++)
                left[axis] -= loads[face].force[axis];
    }
    t->judge = "conservation of mass and momentum";
    /* Each cell's roundings are independent, so their sum grows as a root. */
    double tolerance = 2e-7 * sqrt((double)f->cells);
    return expect(t->job, "the mass", fields_mass(f), mass, tolerance) &&
           expect(t->job, "the x momentum", momentum(f, 0), left[0], tolerance) &&
           expect(t->job, "the y momentum", momentum(f, 1), left[1], tolerance);
}

bool check_conservation(trial *t, const void *data)
{
    kgen_lbm_config config;
    if (!case_config(t, data, UINT64_MAX, &config) || t->skipped)
        return t->skipped != NULL;
    fields start = fields_create(t->job, 2, config.size);
    fields_seed(&start, 3, 0.05f);
    return with_flow(t, data, &config, &start, examine_conservation);
}

/* Profiles ----------------------------------------------------------------------------------- */

static const double profile_viscosity = 0.2;

/* Where a cell's centre lies along the axis, from 0 to 1. */
static double fraction_along(const fields *f, size_t cell, int axis)
{
    size_t index = axis ? cell / f->nx : cell % f->nx;
    return ((double)index + 0.5) / (double)(axis ? f->ny : f->nx);
}

static bool examine_couette(trial *t, const flow_case *c, kgen_lbm *flow, fields *f)
{
    /* The slowest mode has decayed by exp(-viscosity (pi / height)^2 steps), or 4e-6. */
    enum { STEPS = 400 };
    kgen_lbm_load loads[KGEN_LBM_FACE_COUNT];
    if (!lbm_advance(t->job, flow, STEPS, f) || !read_loads(t->job, flow, loads))
        return false;
    t->judge = "the straight profile and its stress";
    int along = !c->axis;
    double shear = c->slides[1] - c->slides[0];
    for (size_t cell = 0; cell < f->cells; cell++)
        if (!expect(t->job, "the speed along the walls", f->velocity[2 * cell + along],
                    c->slides[0] + shear * fraction_along(f, cell, c->axis), 1e-4 * fabs(shear)))
            return false;
    double drag = profile_viscosity * shear / c->size[c->axis] * c->size[along];
    const kgen_lbm_load *walls = &loads[2 * (size_t)c->axis];
    return expect(t->job, "the drag on the first wall", walls[0].force[along], drag,
                  1e-3 * fabs(drag)) &&
           expect(t->job, "the drag on the second wall", walls[1].force[along], -drag,
                  1e-3 * fabs(drag));
}

bool check_couette(trial *t, const void *data)
{
    const flow_case *c = data;
    kgen_lbm_config config;
    if (!case_config(t, c, UINT64_MAX, &config))
        return false;
    config.viscosity = profile_viscosity;
    for (int side = 0; side < 2; side++)
        config.wall_velocity[2 * c->axis + side][!c->axis] = c->slides[side];
    return with_flow(t, c, &config, NULL, examine_couette);
}

static double wave_amplitude(const fields *f, int axis)
{
    double sum = 0;
    for (size_t cell = 0; cell < f->cells; cell++)
        sum += f->velocity[2 * cell + !axis] * sin(2 * M_PI * fraction_along(f, cell, axis));
    return 2 * sum / (double)f->cells;
}

/* The first steps are left out: the wave starts without its stress. */
static bool examine_shear_wave(trial *t, const flow_case *c, kgen_lbm *flow, fields *f)
{
    enum { SETTLING_STEPS = 20, STEPS = 100 };
    if (!lbm_advance(t->job, flow, SETTLING_STEPS, f))
        return false;
    double before = wave_amplitude(f, c->axis), k = 2 * M_PI / c->size[c->axis];
    if (!lbm_advance(t->job, flow, STEPS, f))
        return false;
    t->judge = "the viscous decay";
    return expect(t->job, "the viscosity that the decay shows",
                  log(before / wave_amplitude(f, c->axis)) / (k * k * STEPS), profile_viscosity,
                  0.01 * profile_viscosity);
}

bool check_shear_wave(trial *t, const void *data)
{
    const flow_case *c = data;
    kgen_lbm_config config;
    if (!case_config(t, c, UINT64_MAX, &config))
        return false;
    config.viscosity = profile_viscosity;
    config.initial_velocity[!c->axis] = c->axis ? "0.02 * sin(2*pi*y/ny)" : "0.02 * sin(2*pi*x/nx)";
    return with_flow(t, c, &config, NULL, examine_shear_wave);
}

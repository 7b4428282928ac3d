/* Cases that physics judges. They hold for every lattice and collision. */
#include "tools/lbm/verify_laws.h"

#include "templates/lbm/layout.h"

#include <math.h>
#include <string.h>

static bool expect(job *j, const char *what, double found, double expected, double tolerance)
{
    return fabs(found - expected) <= tolerance ||
           fail_run(j, "%s is %.9g, but should be within %.2g of %.9g", what, found, tolerance,
                    expected);
}

/* 16 bits round each value to 1 part in 2,000 at every step. */
static double tolerance_of(const trial *t, double in_32_bits, double in_16_bits)
{
    return lbm_storage_bytes(t->bench->bundle) == 2 ? in_16_bits : in_32_bits;
}

static bool read_loads(job *j, kgen_lbm *flow, kgen_lbm_load *loads)
{
    kgen_error error;
    return kgen_lbm_read_wall_loads(flow, loads, &error) == KGEN_OK || fail_runtime(j, &error);
}

/* A case as it runs. */
typedef struct {
    trial *trial;
    job *job;
    kgen_lbm_config config;
    int across, along; /* the axes that a profile varies along, and that the fluid moves along */
    kgen_lbm *flow;
    fields fields;
} experiment;

/* Makes the flow, from `fields` if they are there, and has `examine` step and judge it. */
static bool conduct(experiment *e, bool (*examine)(experiment *e))
{
    const workbench *bench = e->trial->bench;
    e->flow = lbm_start(e->job, bench, &e->config, e->fields.cells ? &e->fields : NULL);
    if (!e->fields.cells)
        e->fields = fields_create(e->job, lbm_bundle_axes(bench->bundle), e->config.size);
    bool ok = e->flow && examine(e);
    kgen_lbm_destroy(e->flow);
    fields_digest(&e->fields, &e->trial->digest);
    return ok;
}

static bool advance(experiment *e, uint64_t steps)
{
    return lbm_advance(e->job, e->flow, steps, &e->fields);
}

static double velocity_at(const fields *f, size_t cell, int axis)
{
    return f->velocity[f->axes * cell + (size_t)axis];
}

/* Which bundles each case suits --------------------------------------------------------------- */

static bool both_faces_are(const kgen_bundle *bundle, int axis, int kind)
{
    return lbm_bundle_face(bundle, 2 * axis) == kind &&
           lbm_bundle_face(bundle, 2 * axis + 1) == kind;
}

static bool has_slip(const kgen_bundle *bundle, int axis)
{
    return lbm_bundle_face(bundle, 2 * axis) == FACE_SLIP ||
           lbm_bundle_face(bundle, 2 * axis + 1) == FACE_SLIP;
}

/* The first periodic axis besides that one, or -1. */
static int free_axis(const kgen_bundle *bundle, int across)
{
    for (int axis = 0; axis < lbm_bundle_axes(bundle); axis++)
        if (axis != across && both_faces_are(bundle, axis, FACE_PERIODIC))
            return axis;
    return -1;
}

/* Whether that axis ends in faces of that kind, and no other face holds a parallel flow back. */
static bool is_layered(const kgen_bundle *bundle, int across, int kind)
{
    if (lbm_is_specialised(bundle) || across >= lbm_bundle_axes(bundle))
        return false;
    for (int axis = 0; axis < lbm_bundle_axes(bundle); axis++)
        if (axis != across && !both_faces_are(bundle, axis, FACE_PERIODIC) &&
            !both_faces_are(bundle, axis, FACE_SLIP))
            return false;
    return both_faces_are(bundle, across, kind) && free_axis(bundle, across) >= 0;
}

bool is_closed(const kgen_bundle *bundle)
{
    for (int face = 0; face < KGEN_LBM_FACE_COUNT; face++) {
        int kind = lbm_bundle_face(bundle, face);
        if (kind != FACE_PERIODIC && kind != FACE_WALL && kind != FACE_SLIP)
            return false;
    }
    return true;
}

#define DEFINE_SHAPES(name, axis)                                                           \
    bool repeats_along_##name(const kgen_bundle *bundle)                                    \
    {                                                                                       \
        return is_layered(bundle, axis, FACE_PERIODIC);                                     \
    }                                                                                       \
    bool is_channel_across_##name(const kgen_bundle *bundle)                                \
    {                                                                                       \
        return is_layered(bundle, axis, FACE_WALL);                                         \
    }                                                                                       \
    bool is_forced_channel_across_##name(const kgen_bundle *bundle)                         \
    {                                                                                       \
        return is_channel_across_##name(bundle) && lbm_count(bundle, "body_force.enabled"); \
    }

DEFINE_SHAPES(x, 0)
DEFINE_SHAPES(y, 1)
DEFINE_SHAPES(z, 2)

/* Conservation ------------------------------------------------------------------------------- */

static double momentum(const fields *f, int axis)
{
    double sum = 0;
    for (size_t cell = 0; cell < f->cells; cell++)
        sum += f->density[cell] * velocity_at(f, cell, axis);
    return sum;
}

/* The fluid keeps its mass, gains the momentum of the body force, and loses just what the walls
 * take. A slip face reports no load, so the momentum towards it goes unchecked. */
static bool examine_conservation(experiment *e)
{
    enum { STEPS = 12 };
    const fields *f = &e->fields;
    const int axes = (int)f->axes;
    double mass = fields_mass(f), left[3] = {0};
    for (int axis = 0; axis < axes; axis++)
        left[axis] = momentum(f, axis) + STEPS * (double)f->cells * e->config.body_force[axis];
    for (int step = 0; step < STEPS; step++) {
        kgen_lbm_load loads[KGEN_LBM_FACE_COUNT];
        if (!read_loads(e->job, e->flow, loads) || !advance(e, 1))
            return false;
        for (int face = 0; face < KGEN_LBM_FACE_COUNT; face++)
            for (int axis = 0; axis < axes; axis++)
                left[axis] -= loads[face].force[axis];
    }
    e->trial->judge = "conservation of mass and momentum";
    /* Each cell's roundings are independent, so their sum grows as a root. */
    double tolerance = tolerance_of(e->trial, 2e-7, 1e-4) * sqrt((double)f->cells);
    for (int axis = 0; axis < axes; axis++)
        if (!has_slip(e->trial->bench->bundle, axis) &&
            !expect(e->job, job_format(e->job, "the %c momentum", "xyz"[axis]), momentum(f, axis),
                    left[axis], tolerance))
            return false;
    return expect(e->job, "the mass", fields_mass(f), mass, tolerance);
}

bool check_conservation(trial *t, const void *data)
{
    experiment e = {.trial = t, .job = t->job};
    if (!case_config(t, data, UINT64_MAX, &e.config) || t->skipped)
        return t->skipped != NULL;
    e.fields = fields_create(t->job, lbm_bundle_axes(t->bench->bundle), e.config.size);
    fields_seed(&e.fields, 3, 0.05f);
    return conduct(&e, examine_conservation);
}

/* Parallel flows ----------------------------------------------------------------------------- */

static const double viscosity = 0.2;

/* Fluid at rest, with nothing to drive it and no eddy viscosity. */
static bool prepare(trial *t, const flow_case *c, experiment *e)
{
    *e = (experiment){t, t->job, .across = c->axis, .along = free_axis(t->bench->bundle, c->axis)};
    if (!case_config(t, c, UINT64_MAX, &e->config))
        return false;
    e->config.viscosity = viscosity;
    e->config.smagorinsky = 0;
    memset(e->config.body_force, 0, sizeof e->config.body_force);
    memset(e->config.wall_velocity, 0, sizeof e->config.wall_velocity);
    return true;
}

static double height(const experiment *e)
{
    return e->config.size[e->across];
}

/* Where a cell's centre lies across the flow, from 0 to 1. */
static double fraction_at(const experiment *e, size_t cell)
{
    const size_t strides[] = {1, e->fields.nx, e->fields.nx * e->fields.ny};
    return ((double)(cell / strides[e->across] % e->config.size[e->across]) + 0.5) / height(e);
}

/* Across 8 cells, the slowest mode decays by exp(-viscosity (pi / 8)^2 steps), or 4e-6. */
enum { STEADY_STEPS = 400 };

/* `stresses` are on the walls at either end. */
static bool expect_drag(experiment *e, const double stresses[2], double tolerance)
{
    kgen_lbm_load loads[KGEN_LBM_FACE_COUNT];
    if (!read_loads(e->job, e->flow, loads))
        return false;
    for (int side = 0; side < 2; side++) {
        double drag = stresses[side] * (double)e->fields.cells / height(e);
        if (!expect(e->job, side ? "the drag on the second wall" : "the drag on the first wall",
                    loads[2 * e->across + side].force[e->along], drag, tolerance * fabs(drag)))
            return false;
    }
    return true;
}

/* The strain rate is uniform, and so Smagorinsky's viscosity is too. */
static bool examine_couette(experiment *e)
{
    if (!advance(e, STEADY_STEPS))
        return false;
    e->trial->judge = "the straight profile and its stress";
    double first = e->config.wall_velocity[2 * (size_t)e->across][e->along];
    double rise = e->config.wall_velocity[2 * e->across + 1][e->along] - first;
    for (size_t cell = 0; cell < e->fields.cells; cell++)
        if (!expect(e->job, "the speed along the walls", velocity_at(&e->fields, cell, e->along),
                    first + rise * fraction_at(e, cell),
                    tolerance_of(e->trial, 1e-4, 0.01) * fabs(rise)))
            return false;
    double strain = rise / height(e), mixing_length = e->config.smagorinsky;
    double stress = (viscosity + mixing_length * mixing_length * fabs(strain)) * strain;
    return expect_drag(e, (const double[]){stress, -stress}, tolerance_of(e->trial, 1e-3, 0.03));
}

bool check_couette(trial *t, const void *data)
{
    const flow_case *c = data;
    experiment e;
    if (!prepare(t, c, &e))
        return false;
    if (lbm_count(t->bench->bundle, "smagorinsky.enabled"))
        e.config.smagorinsky = KGEN_LBM_MOST_SMAGORINSKY;
    for (int side = 0; side < 2; side++)
        e.config.wall_velocity[2 * c->axis + side][e.along] = c->slides[side];
    return conduct(&e, examine_couette);
}

static const double peak_speed = 0.04;

static double slip_at(const experiment *e, size_t cell)
{
    double y = fraction_at(e, cell);
    return velocity_at(&e->fields, cell, e->along) - 4 * peak_speed * y * (1 - y);
}

/* Bounce-back moves the whole parabola by a slip that depends on the collision: here by 1.4% of the
 * peak at most. Its shape and the drag are exact. */
static bool examine_poiseuille(experiment *e)
{
    if (!advance(e, STEADY_STEPS))
        return false;
    e->trial->judge = "the parabola and its stress";
    for (size_t cell = 0; cell < e->fields.cells; cell++)
        if (!expect(e->job, "the speed less the parabola", slip_at(e, cell), slip_at(e, 0),
                    tolerance_of(e->trial, 1e-4, 0.02) * peak_speed))
            return false;
    double stress = e->config.body_force[e->along] * height(e) / 2;
    return expect(e->job, "the slip at the walls", slip_at(e, 0), 0, 0.02 * peak_speed) &&
           expect_drag(e, (const double[]){stress, stress}, tolerance_of(e->trial, 1e-3, 0.03));
}

bool check_poiseuille(trial *t, const void *data)
{
    experiment e;
    if (!prepare(t, data, &e))
        return false;
    e.config.body_force[e.along] = 8 * viscosity * peak_speed / (height(&e) * height(&e));
    return conduct(&e, examine_poiseuille);
}

/* Waves -------------------------------------------------------------------------------------- */

static const char *sine(experiment *e, double amplitude)
{
    char axis = "xyz"[e->across];
    return job_format(e->job, "%.9g * sin(2*pi*%c/n%c)", amplitude, axis, axis);
}

/* Of the longest wave in `value`, whatever its phase. */
static double amplitude_of(const experiment *e, double (*value)(const experiment *, size_t cell))
{
    double sines = 0, cosines = 0;
    for (size_t cell = 0; cell < e->fields.cells; cell++) {
        sines += value(e, cell) * sin(2 * M_PI * fraction_at(e, cell));
        cosines += value(e, cell) * cos(2 * M_PI * fraction_at(e, cell));
    }
    return hypot(sines, cosines);
}

/* The wave must decay as exp(-diffusivity k^2 t). The first steps are left out: it starts without
 * its stress. */
static bool expect_decay(experiment *e, double (*value)(const experiment *, size_t cell),
                         double diffusivity, double tolerance)
{
    enum { SETTLING_STEPS = 20, STEPS = 100 };
    if (!advance(e, SETTLING_STEPS))
        return false;
    double before = amplitude_of(e, value), k = 2 * M_PI / height(e);
    if (!advance(e, STEPS))
        return false;
    e->trial->judge = "the viscous decay";
    return expect(e->job, "the viscosity that the decay shows",
                  log(before / amplitude_of(e, value)) / (k * k * STEPS), diffusivity,
                  tolerance * diffusivity);
}

static double shear_at(const experiment *e, size_t cell)
{
    return velocity_at(&e->fields, cell, e->along);
}

static bool examine_shear_wave(experiment *e)
{
    return expect_decay(e, shear_at, viscosity, 0.01);
}

bool check_shear_wave(trial *t, const void *data)
{
    experiment e;
    if (!prepare(t, data, &e))
        return false;
    e.config.initial_velocity[e.along] = sine(&e, 0.02);
    return conduct(&e, examine_shear_wave);
}

static double sound_speed(const experiment *e)
{
    return sqrt(kgen_bundle_parameter(e->trial->bench->bundle, "lattice.sound_speed_squared",
                                      KGEN_PARAMETER_REALS, 1)
                    ->reals[0]);
}

/* The part of the sound that travels forwards. */
static double sound_at(const experiment *e, size_t cell)
{
    return e->fields.density[cell] - 1.0 +
           velocity_at(&e->fields, cell, e->across) / sound_speed(e);
}

/* A collision with one rate for the whole stress has a bulk viscosity of 2 viscosity / axes. */
static bool examine_sound_wave(experiment *e)
{
    const char *collision = lbm_text(e->trial->bench->bundle, "collision");
    double axes = (double)e->fields.axes;
    double bulk = strcmp(collision, "mrt") == 0 || strcmp(collision, "cumulant") == 0
                      ? e->config.bulk_viscosity
                      : 2 * viscosity / axes;
    return expect_decay(e, sound_at, viscosity * (1 - 1 / axes) + bulk / 2, 0.02);
}

bool check_sound_wave(trial *t, const void *data)
{
    experiment e;
    if (!prepare(t, data, &e))
        return false;
    e.config.bulk_viscosity = 0.05;
    e.config.initial_density = job_format(t->job, "1 + %s", sine(&e, 0.005));
    e.config.initial_velocity[e.across] = sine(&e, 0.005 * sound_speed(&e));
    return conduct(&e, examine_sound_wave);
}

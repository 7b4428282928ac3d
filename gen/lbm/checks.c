/* What no single key of an lbm spec shows. Messages are in the user's units. */
#include "gen/lbm/keys.h"
#include "gen/lbm/lattice.h"

#include <math.h>
#include <string.h>

typedef struct {
    job *job;
    const spec *spec;
    bool si;
    double length, time, density; /* the scales */
    double sound;                 /* its speed */
    const char *speed_unit;
} checker;

/* Speeds ------------------------------------------------------------------------------------- */

/* `what` is a phrase such as "boundaries.y+ moves at 1". */
static bool check_speed(const checker *c, const char *name, const char *what, double speed)
{
    job *j = c->job;
    location where = spec_where(c->spec, name);
    if (!isfinite(speed)) {
        fail_input(j, where, "%s", what);
        return advise(j, "a speed must be finite everywhere");
    }
    if (speed < c->sound) {
        if (speed > 0.4 * c->sound)
            warn_input(j, where, "%s, which is Mach %.2f, so the flow will be compressible", what,
                       speed / c->sound);
        return true;
    }
    fail_input(j, where, "%s, but the %sspeed of sound is %.3g%s", what, c->si ? "lattice's " : "",
               c->sound, c->speed_unit);
    if (c->si)
        return advise(j, "remove time_step, or make it about %.1e s", 0.05 * c->length / speed);
    return advise(j, "speeds are in cells a step: use about 0.1, and scale the viscosity with it "
                     "to keep the Reynolds number; or write `units: si`");
}

static bool check_velocities(const checker *c, const char *name, const samples *taken)
{
    size_t top = 0;
    for (size_t k = 0; k < taken->count && !isnan(samples_length(taken, top)); k++)
        if (!(samples_length(taken, k) <= samples_length(taken, top)))
            top = k;
    const char *what = job_format(c->job, "%s is %s", name, samples_describe(c->job, taken, top));
    return check_speed(c, name, what, samples_length(taken, top));
}

/* Faces -------------------------------------------------------------------------------------- */

typedef struct {
    double net, gross; /* into the box, in cells x speed */
    const char *inlet;
    bool has_outlet;
} balance;

static bool check_wall(const checker *c, int face)
{
    job *j = c->job;
    const char *key = lbm_face_keys[face];
    const kgen_parameter *wall = part_of(j, c->spec, key, "wall");
    if (wall->reals[face / 2] != 0) {
        fail_input(j, spec_where(c->spec, wall->name), "%s moves through itself, at %g%s", key,
                   wall->reals[face / 2], c->speed_unit);
        return advise(j, "a wall can only slide: its %c component must be 0; or make it an inlet",
                      "xyz"[face / 2]);
    }
    double speed = vector_length(wall);
    return check_speed(c, wall->name, job_format(j, "%s moves at %g%s", key, speed, c->speed_unit),
                       speed);
}

static bool check_inlet(const checker *c, int face, balance *flux)
{
    const kgen_parameter *inlet = part_of(c->job, c->spec, lbm_face_keys[face], "inlet");
    samples taken;
    if (!samples_take(c->job, c->spec, inlet, face, &taken) ||
        !check_velocities(c, inlet->name, &taken))
        return false;
    double share = 1 / (double)taken.count;
    for (int axis = 0; axis < taken.axes; axis++)
        share *= axis == face / 2 ? 1 : (double)spec_parameter(c->spec, "size")->integers[axis];
    for (size_t k = 0; k < taken.count; k++) {
        double outward = share * (double)taken.values[face / 2][k];
        flux->net += face % 2 ? -outward : outward;
        flux->gross += fabs(outward);
    }
    flux->inlet = flux->inlet ? flux->inlet : inlet->name;
    return true;
}

static bool check_outlet(const checker *c, int face)
{
    job *j = c->job;
    if (spec_parameter(c->spec, "size")->integers[face / 2] < 2) {
        fail_input(j, spec_where(c->spec, lbm_face_keys[face]),
                   "%s is an outlet, but the box is one cell long", lbm_face_keys[face]);
        return advise(j, "an outlet needs at least two cells along %c", "xyz"[face / 2]);
    }
    const kgen_parameter *given = part_of(j, c->spec, lbm_face_keys[face], "pressure");
    bool is_pressure = given->count;
    if (!is_pressure)
        given = part_of(j, c->spec, lbm_face_keys[face], "density");
    if (!given->count)
        return true;
    double ratio = given->reals[0] / c->density;
    if (is_pressure)
        ratio = 1 + ratio / (c->sound * c->sound);
    location where = spec_where(c->spec, given->name);
    const char *what = job_format(j, "%s is %g, where the density is %.3g times that at rest",
                                  given->name, given->reals[0], ratio);
    if (ratio < KGEN_LBM_LEAST_OUTLET_DENSITY || ratio > KGEN_LBM_MOST_OUTLET_DENSITY) {
        fail_input(j, where, "%s", what);
        if (is_pressure)
            return advise(j,
                          "pressures count from that of the fluid at rest, which is 0: keep "
                          "within %.2g%s of it",
                          0.1 * c->density * c->sound * c->sound, c->si ? " Pa" : "");
        return advise(j, "keep it within a tenth of %g", c->density);
    }
    if (fabs(ratio - 1) > 0.1)
        warn_input(j, where, "%s, so the flow will be compressible", what);
    return true;
}

static bool check_face(const checker *c, int face, balance *flux)
{
    const spec *s = c->spec;
    const char *key = lbm_face_keys[face], *opposite = lbm_face_keys[face ^ 1];
    int kind = lbm_face_kind(s, face);
    if (kind != FACE_PERIODIC && lbm_face_kind(s, face ^ 1) == FACE_PERIODIC) {
        fail_input(c->job, spec_where(s, key), "%s is `%s`, but %s is periodic", key,
                   spec_parameter(s, key)->texts[0], opposite);
        return advise(c->job, "a periodic face joins its opposite; add `%s: %s`",
                      strchr(opposite, '.') + 1, kind == FACE_INLET ? "pressure_outlet" : "wall");
    }
    bool is_outlet = kind == FACE_PRESSURE_OUTLET || kind == FACE_OPEN_OUTLET;
    flux->has_outlet |= is_outlet;
    return kind == FACE_WALL    ? check_wall(c, face)
           : kind == FACE_INLET ? check_inlet(c, face, flux)
                                : !is_outlet || check_outlet(c, face);
}

/* Inlets that draw as much as others bring need no outlet. Samples give each flux within 1%. */
static bool check_faces(const checker *c)
{
    balance flux = {0};
    for (int face = 0; face < KGEN_LBM_FACE_COUNT; face++)
        if (!check_face(c, face, &flux))
            return false;
    if (flux.has_outlet || fabs(flux.net) <= 0.01 * flux.gross)
        return true;
    fail_input(c->job, spec_where(c->spec, flux.inlet), "%s %s", flux.inlet,
               flux.net > 0 ? "brings in fluid that has no way out"
                            : "draws out fluid that has no way in");
    return advise(c->job, "make another face a pressure_outlet or an open_outlet");
}

/* The fluid ---------------------------------------------------------------------------------- */

static bool check_viscosity(const checker *c, const char *key, bool may_be_zero)
{
    job *j = c->job;
    double unit = c->length * c->length / c->time, value = real_or(c->spec, key, 0);
    if ((value / unit >= KGEN_LBM_LEAST_VISCOSITY && value / unit <= KGEN_LBM_MOST_VISCOSITY) ||
        (may_be_zero && value == 0))
        return true;
    bool low = value / unit < KGEN_LBM_LEAST_VISCOSITY;
    const char *rule = value <= 0 ? "positive"
                       : low      ? job_format(j, "at least %g", KGEN_LBM_LEAST_VISCOSITY * unit)
                                  : job_format(j, "at most %g", KGEN_LBM_MOST_VISCOSITY * unit);
    fail_input(j, spec_where(c->spec, key), "%s must be %s, but is %.15g", key, rule, value);
    if (c->si)
        return advise(j, "it is kinematic, in m2/s (water has 1e-6, air 1.5e-5), and its range "
                         "follows cell_size^2 / time_step");
    return advise(j, "it is kinematic, in lattice units: speed x size / Reynolds number, such as "
                     "0.128");
}

static bool check_body_force(const checker *c)
{
    double force = vector_length(spec_parameter(c->spec, "body_force"));
    if (force / c->density * c->time < c->sound)
        return true;
    fail_input(c->job, spec_where(c->spec, "body_force"),
               "a body_force of %g%s takes the fluid past the speed of sound in one step", force,
               c->si ? " N/m3" : "");
    return advise(c->job,
                  "8 x density x viscosity x speed / width^2 drives a channel at that speed");
}

static bool check_initial(const checker *c)
{
    job *j = c->job;
    samples taken;
    if (!samples_take(j, c->spec, spec_parameter(c->spec, "initial.density"), WHOLE_BOX, &taken))
        return false;
    /* In SI units, one far from the fluid's was meant in lattice units. */
    double least = c->si ? c->density / 10 : 0, most = c->si ? c->density * 10 : (double)INFINITY;
    for (size_t k = 0; k < taken.count; k++)
        if (!((double)taken.values[0][k] > least && (double)taken.values[0][k] < most)) {
            fail_input(j, spec_where(c->spec, "initial.density"), "initial.density is %s",
                       samples_describe(j, &taken, k));
            return advise(j, "it must be positive everywhere, and should stay near %g", c->density);
        }
    if (spec_parameter(c->spec, "initial.velocity.inlet"))
        return true; /* which was checked with its face */
    return samples_take(j, c->spec, spec_parameter(c->spec, "initial.velocity"), WHOLE_BOX,
                        &taken) &&
           check_velocities(c, "initial.velocity", &taken);
}

/* Results ------------------------------------------------------------------------------------ */

static bool check_probes(const checker *c)
{
    const spec *s = c->spec;
    const kgen_parameter *names = spec_parameter(s, "probes");
    const spec_node *map = s->origins[names - s->parameters];
    for (size_t k = 0; k < names->count; k++)
        for (int axis = 0; axis < lbm_axes(s); axis++) {
            double place = spec_parameter(s, "probes.points")->reals[3 * k + (size_t)axis];
            double extent = (double)spec_parameter(s, "size")->integers[axis] * c->length;
            if (place >= 0 && place <= extent * (1 + 1e-12))
                continue;
            bool listed = map && map->count == names->count;
            fail_input(c->job, listed ? map->items[k]->where : spec_where(s, "probes"),
                       "probes.%s lies outside the box, at %c = %g", names->texts[k], "xyz"[axis],
                       place);
            const char *unit = c->si ? " m" : "";
            return advise(c->job, "%c goes from 0 to %g%s", "xyz"[axis], extent, unit);
        }
    return true;
}

static bool check_reference(job *j, const spec *s)
{
    if (!real_or(s, "reference.area", 0) || real_or(s, "reference.speed", 0))
        return true;
    fail_input(j, spec_where(s, "reference.area"), "reference has an area, but no speed");
    return advise(j, "a coefficient is force / (density x speed^2 x area / 2): add `speed`");
}

/* Methods and schedules ---------------------------------------------------------------------- */

static bool fail_key(job *j, const spec *s, const char *key, const char *cause, const char *remedy)
{
    fail_input(j, spec_where(s, key), "%s", cause);
    return advise(j, "%s", remedy);
}

static bool has_deep_sweeps(const spec *s)
{
    return spec_parameter(s, "schedule.steps_per_sweep")->integers[0] > 1;
}

/* Boundaries and deep sweeps both assume that a population moves one cell at most. */
static bool check_reach(job *j, const spec *s)
{
    const kgen_parameter *velocities = spec_parameter(s, "lattice.velocities");
    bool far = false;
    for (size_t k = 0; k < velocities->count; k++)
        far |= velocities->integers[k] < -1 || velocities->integers[k] > 1;
    if (!far)
        return true;
    const char *cause =
        "a boundary cannot turn back this lattice's velocities, which cross several cells";
    for (int face = 0; face < KGEN_LBM_FACE_COUNT; face++)
        if (lbm_face_kind(s, face) != FACE_PERIODIC)
            return fail_key(j, s, lbm_face_keys[face], cause,
                            "make every face periodic, or use a built-in lattice");
    if (lbm_has_obstacles(s))
        return fail_key(j, s, "obstacles", cause,
                        "remove the obstacles, or use a built-in lattice");
    return !has_deep_sweeps(s) ||
           fail_key(j, s, "schedule.steps_per_sweep",
                    "this lattice's velocities cross several cells, so it takes one step a sweep",
                    "remove schedule.steps_per_sweep");
}

static bool check_cells(const checker *c)
{
    double cells = 1;
    for (int axis = 0; axis < lbm_axes(c->spec); axis++)
        cells *= (double)spec_parameter(c->spec, "size")->integers[axis];
    const char *key = c->si ? "cell_size" : "size";
    return cells <= KGEN_LBM_MOST_CELLS ||
           fail_key(c->job, c->spec, key,
                    job_format(c->job, "this %s makes %.3g cells", key, cells),
                    "the limit is 2^48, and a GPU holds about 10^9");
}

static bool check_collision(job *j, const spec *s)
{
    lattice lat = lattice_of(s);
    return !lbm_chooses(s, "collision", "cumulant") || lattice_is_product(&lat) ||
           fail_key(j, s, "collision", "the cumulant collision needs the lattice D2Q9 or D3Q27",
                    "change the lattice, or take mrt or regularized");
}

static bool check_memory(job *j, const spec *s)
{
    if (!lbm_chooses(s, "schedule.memory", "low"))
        return true;
    if (lbm_chooses(s, "collision", "regularized_moments"))
        return fail_key(j, s, "schedule.memory", "regularized_moments cannot stream in place",
                        "remove schedule.memory: its two grids are about as small as one of "
                        "populations");
    return !has_deep_sweeps(s) ||
           fail_key(j, s, "schedule.memory", "streaming in place takes one step a sweep",
                    "remove schedule.memory or schedule.steps_per_sweep");
}

static void warn_of_method(job *j, const spec *s)
{
    if (lbm_chooses(s, "storage", "f16"))
        warn_input(j, spec_where(s, "storage"),
                   "16-bit storage stalls slow flows, whose change in a step rounds away: check "
                   "the result against f32");
    if (real_or(s, "bulk_viscosity", 0) && !lbm_chooses(s, "collision", "mrt") &&
        !lbm_chooses(s, "collision", "cumulant"))
        warn_input(j, spec_where(s, "bulk_viscosity"),
                   "bulk_viscosity has no effect: only mrt and cumulant have one of their own");
}

bool lbm_check(job *j, const spec *s)
{
    const double *scales = spec_parameter(s, "scales")->reals;
    double sound = sqrt(real_or(s, "lattice.sound_speed_squared", 0)) * scales[0] / scales[1];
    checker c = {j, s, is_si(s), scales[0], scales[1], scales[2], sound, is_si(s) ? " m/s" : ""};
    bool ok = check_cells(&c) && check_reach(j, s) && check_collision(j, s) && check_memory(j, s) &&
              check_faces(&c) && check_initial(&c) && check_viscosity(&c, "viscosity", false) &&
              check_viscosity(&c, "bulk_viscosity", true) && check_body_force(&c) &&
              check_probes(&c) && check_reference(j, s);
    if (ok)
        warn_of_method(j, s);
    return ok;
}

/* Checks a config against its bundle, and derives what the kernels take. */
#include "runtime/lbm/parameters.h"

#include <float.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static kgen_status check_range(const char *name, double value, double least, double most,
                               kgen_error *error)
{
    if (value >= least && value <= most)
        return KGEN_OK;
    return kgen_fail(error, KGEN_ERROR_ARGUMENT, "%s is %.9g\nit must be from %.9g to %.9g", name,
                     value, least, most);
}

static kgen_status derive_lattice(const required *r, physics *p, kgen_error *error)
{
    size_t count = r->velocities->count / r->axes;
    bool sound = count <= LBM_MOST_DIRECTIONS && r->sound_speed_squared > 0;
    p->directions = sound ? (uint32_t)count : 0;
    for (uint32_t i = 0; i < p->directions; i++)
        for (uint32_t axis = 0; axis < r->axes; axis++) {
            p->velocity[i][axis] = (int16_t)r->velocities->integers[r->axes * i + axis];
            uint32_t cells = (uint32_t)abs(p->velocity[i][axis]);
            p->reach = cells > p->reach ? cells : p->reach;
        }
    for (uint32_t i = 0; sound && i < p->directions; i++) {
        const int reversed[] = {-p->velocity[i][0], -p->velocity[i][1], -p->velocity[i][2]};
        uint32_t *k = &p->opposite[i];
        while (*k < p->directions && memcmp(p->velocity[*k], reversed, sizeof reversed) != 0)
            ++*k;
        sound = *k < p->directions;
    }
    if (sound)
        return KGEN_OK;
    return kgen_fail(error, KGEN_ERROR_BUNDLE,
                     "the bundle's lattice is not one\ngenerate it again from its spec");
}

static kgen_status derive_size(const required *r, const uint32_t *size, physics *p,
                               kgen_error *error)
{
    for (uint32_t axis = 0; axis < r->axes; axis++) {
        TRY(check_range("a size", size[axis], 1, KGEN_LBM_MOST_CELLS_ACROSS, error));
        if (r->size->compiled && r->size->integers[axis] != size[axis])
            return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                             "the bundle is specialised for a size of %" PRId64 " along %c\n"
                             "generate it without `specialize` to run other sizes",
                             r->size->integers[axis], "xyz"[axis]);
        p->size[axis] = size[axis];
    }
    return check_range("the number of cells", (double)p->size[0] * p->size[1] * p->size[2], 1,
                       KGEN_LBM_MOST_CELLS, error);
}

static double length_squared(const physics *p, const double *vector)
{
    double sum = 0;
    for (uint32_t axis = 0; axis < p->axes; axis++)
        sum += vector[axis] * vector[axis];
    return sum;
}

static kgen_status derive_face(const kgen_bundle *bundle, const kgen_lbm_config *config, int face,
                               physics *p, kgen_error *error)
{
    static const char *const kinds[] = {LBM_FACE_NAMES};
    key_name key = face_key(face, "");
    const char *kind = parameter_text(bundle, key.text, kinds[FACE_PERIODIC]);
    while (strcmp(kind, kinds[p->faces[face]]) != 0)
        if (++p->faces[face] == sizeof kinds / sizeof *kinds)
            return kgen_fail(error, KGEN_ERROR_BUNDLE,
                             "the bundle's %s is of the unknown kind %s\nuse a newer kgen",
                             key.text, kind);
    const double *velocity = config->wall_velocity[face];
    double speed_squared = length_squared(p, velocity);
    if (velocity[face / 2] != 0 || (speed_squared != 0 && p->faces[face] != FACE_WALL) ||
        !(speed_squared < p->sound_speed_squared))
        return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                         "%s cannot have the wall_velocity [%g, %g, %g]\n"
                         "only a wall moves, along itself and slower than sound",
                         key.text, velocity[0], velocity[1], velocity[2]);
    if (p->faces[face] != FACE_PRESSURE_OUTLET && p->faces[face] != FACE_OPEN_OUTLET)
        return KGEN_OK;
    return check_range("outlet_density", config->outlet_density[face],
                       KGEN_LBM_LEAST_OUTLET_DENSITY, KGEN_LBM_MOST_OUTLET_DENSITY, error);
}

/* A config may ask only for what the kernels have. */
static kgen_status check_compiled(const kgen_bundle *bundle, const char *name, bool is_used,
                                  kgen_error *error)
{
    if (!is_used || parameter_integer(bundle, name, 0))
        return KGEN_OK;
    int length = (int)strcspn(name, ".");
    return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                     "the bundle has no %.*s\ngenerate it from a spec that gives that key", length,
                     name);
}

static kgen_status check_numbers(const kgen_bundle *bundle, const kgen_lbm_config *config,
                                 const physics *p, kgen_error *error)
{
    double force_squared = length_squared(p, config->body_force);
    const struct {
        const char *name;
        double value, least, most;
    } ranges[] = {
        {"viscosity", config->viscosity, KGEN_LBM_LEAST_VISCOSITY, KGEN_LBM_MOST_VISCOSITY},
        {"trt_magic", config->trt_magic, KGEN_LBM_LEAST_MAGIC, KGEN_LBM_MOST_MAGIC},
        {"bulk_viscosity", config->bulk_viscosity, 0, KGEN_LBM_MOST_VISCOSITY},
        {"smagorinsky", config->smagorinsky, 0, KGEN_LBM_MOST_SMAGORINSKY},
        {"the square of body_force", force_squared, 0, p->sound_speed_squared},
        {"obstacle_count", (double)config->obstacle_count, 0, KGEN_LBM_MOST_OBSTACLES},
        {"length_unit", config->length_unit, (double)FLT_MIN, (double)FLT_MAX},
        {"speed_unit", config->speed_unit, (double)FLT_MIN, (double)FLT_MAX},
        {"density_unit", config->density_unit, (double)FLT_MIN, (double)FLT_MAX},
        {"memory", config->memory, KGEN_LBM_MEMORY_AUTO, KGEN_LBM_MEMORY_HIGH}};
    for (size_t k = 0; k < sizeof ranges / sizeof *ranges; k++)
        TRY(check_range(ranges[k].name, ranges[k].value, ranges[k].least, ranges[k].most, error));
    TRY(check_compiled(bundle, "smagorinsky.enabled", config->smagorinsky != 0, error));
    TRY(check_compiled(bundle, "body_force.enabled", force_squared != 0, error));
    return check_compiled(bundle, "obstacles.enabled", config->obstacle_count != 0, error);
}

static void derive_settings(const required *r, const kgen_lbm_config *config, physics *p)
{
    /* Relaxation times, each less a half. */
    double even = config->viscosity / p->sound_speed_squared;
    double odd = strcmp(r->collision, "trt") == 0 ? config->trt_magic / even : even;
    double bulk = config->bulk_viscosity * p->axes / (2 * p->sound_speed_squared);
    p->settings[SETTING_OMEGA_EVEN] = 1 / (even + 0.5);
    p->settings[SETTING_OMEGA_ODD] = 1 / (odd + 0.5);
    p->settings[SETTING_OMEGA_BULK] = bulk > 0 ? 1 / (bulk + 0.5) : 1;
    p->settings[SETTING_SMAGORINSKY] = config->smagorinsky;
    memcpy(&p->settings[SETTING_FORCE], config->body_force, p->axes * sizeof(double));
}

kgen_status physics_derive(const kgen_bundle *bundle, const kgen_lbm_config *config,
                           physics *derived, kgen_error *error)
{
    required r;
    if (!parameters_require(bundle, &r, error))
        return KGEN_ERROR_BUNDLE;
    const char *storage = parameter_text(bundle, "storage", "f32");
    uint32_t real_bytes = strcmp(storage, "f64") == 0 ? 8 : 4;
    *derived = (physics){.axes = r.axes,
                         .size = {1, 1, 1},
                         .sound_speed_squared = r.sound_speed_squared,
                         .value_bytes = strcmp(storage, "f16") == 0 ? 2 : real_bytes,
                         .real_bytes = real_bytes,
                         .has_obstacles = parameter_integer(bundle, "obstacles.enabled", 0)};
    TRY(derive_lattice(&r, derived, error));
    TRY(derive_size(&r, config->size, derived, error));
    TRY(check_numbers(bundle, config, derived, error));
    for (int face = 0; face < 2 * (int)r.axes; face++)
        TRY(derive_face(bundle, config, face, derived, error));
    derived->values = strcmp(r.collision, "regularized_moments") == 0
                          ? 1 + r.axes + r.axes * (r.axes + 1) / 2
                          : derived->directions;
    derive_settings(&r, config, derived);
    return KGEN_OK;
}

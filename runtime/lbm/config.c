/* From a bundle's parameters to a config, and from a config to what the kernels take. */
#include "runtime/lbm/flow.h"

#include <inttypes.h>
#include <string.h>

static const struct {
    const char *kind, *velocity;
} faces[FACES] = {{"boundaries.x-", "boundaries.x-.wall"},
                  {"boundaries.x+", "boundaries.x+.wall"},
                  {"boundaries.y-", "boundaries.y-.wall"},
                  {"boundaries.y+", "boundaries.y+.wall"}};

typedef struct {
    const kgen_parameter *velocities, *sound_speed_squared, *collision, *size, *viscosity, *magic;
    const kgen_parameter *density, *velocity, *rows, *kinds[FACES], *walls[FACES];
} parameters;

typedef struct {
    const kgen_bundle *bundle;
    const char *missing;
} lookup;

static const kgen_parameter *need(lookup *in, const char *name, kgen_parameter_type type,
                                  size_t count)
{
    const kgen_parameter *found = kgen_bundle_parameter(in->bundle, name, type, count);
    if (!found)
        in->missing = name;
    return found;
}

/* Returns false with the error set, so that no caller can go on with a parameter missing. */
static bool find_parameters(const kgen_bundle *bundle, parameters *p, kgen_error *error)
{
    const kgen_manifest *manifest = kgen_bundle_manifest(bundle);
    if (strcmp(manifest->family, "lbm") != 0) {
        kgen_fail(error, KGEN_ERROR_BUNDLE,
                  "the bundle %s is of the family %s\ngenerate one from a spec with `family: lbm`",
                  manifest->name, manifest->family);
        return false;
    }
    lookup in = {bundle, NULL};
    p->velocities = need(&in, "lattice.velocities", KGEN_PARAMETER_INTEGERS, (size_t)3 * AXES);
    p->sound_speed_squared = need(&in, "lattice.sound_speed_squared", KGEN_PARAMETER_REALS, 1);
    p->collision = need(&in, "collision", KGEN_PARAMETER_TEXTS, 1);
    p->size = need(&in, "size", KGEN_PARAMETER_INTEGERS, AXES);
    p->viscosity = need(&in, "viscosity", KGEN_PARAMETER_REALS, 1);
    p->magic = need(&in, "trt_magic", KGEN_PARAMETER_REALS, 1);
    p->density = need(&in, "initial.density", KGEN_PARAMETER_TEXTS, 1);
    p->velocity = need(&in, "initial.velocity", KGEN_PARAMETER_TEXTS, AXES);
    p->rows = need(&in, "schedule.rows_per_group", KGEN_PARAMETER_INTEGERS, 1);
    for (int face = 0; face < FACES; face++) {
        p->kinds[face] = need(&in, faces[face].kind, KGEN_PARAMETER_TEXTS, 1);
        p->walls[face] = need(&in, faces[face].velocity, KGEN_PARAMETER_REALS, AXES);
    }
    if (in.missing)
        kgen_fail(error, KGEN_ERROR_BUNDLE,
                  "the bundle %s lacks the parameter %s\ngenerate it again from its spec",
                  manifest->name, in.missing);
    return !in.missing;
}

kgen_status kgen_lbm_defaults(const kgen_bundle *bundle, kgen_lbm_config *config, kgen_error *error)
{
    parameters p;
    if (!find_parameters(bundle, &p, error))
        return KGEN_ERROR_BUNDLE;
    *config = (kgen_lbm_config){.size = {1, 1, 1},
                                .viscosity = p.viscosity->reals[0],
                                .trt_magic = p.magic->reals[0],
                                .initial_density = p.density->texts[0],
                                .initial_velocity = {"0", "0", "0"},
                                .rows_per_group = (uint32_t)p.rows->integers[0]};
    for (int axis = 0; axis < AXES; axis++) {
        config->size[axis] = (uint32_t)p.size->integers[axis];
        config->initial_velocity[axis] = p.velocity->texts[axis];
        for (int face = 0; face < FACES; face++)
            config->wall_velocity[face][axis] = p.walls[face]->reals[axis];
    }
    return KGEN_OK;
}

static kgen_status check_range(const char *name, double value, double least, double most,
                               kgen_error *error)
{
    if (value >= least && value <= most)
        return KGEN_OK;
    return kgen_fail(error, KGEN_ERROR_ARGUMENT, "%s is %.9g\nit must be from %.9g to %.9g", name,
                     value, least, most);
}

static kgen_status check_size(const kgen_parameter *built, const uint32_t *size, kgen_error *error)
{
    for (int axis = 0; axis < AXES; axis++) {
        TRY(check_range("a size", size[axis], 1, KGEN_LBM_MOST_CELLS_ACROSS, error));
        if (built->compiled && built->integers[axis] != size[axis])
            return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                             "the bundle is specialised for the size [%" PRId64 ", %" PRId64 "]\n"
                             "generate it without `specialize` to run other sizes",
                             built->integers[0], built->integers[1]);
    }
    return KGEN_OK;
}

static kgen_status derive_slide(const parameters *p, int face, const double *velocity, float *slide,
                                kgen_error *error)
{
    int normal = face / 2;
    double speed = velocity[!normal];
    bool is_wall = strcmp(p->kinds[face]->texts[0], "wall") == 0;
    if (velocity[normal] != 0 || (speed != 0 && !is_wall) ||
        !(speed * speed < p->sound_speed_squared->reals[0]))
        return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                         "%s cannot have the wall_velocity [%g, %g]\n"
                         "only a wall moves, along itself and slower than sound",
                         faces[face].kind, velocity[0], velocity[1]);
    *slide = (float)speed;
    return KGEN_OK;
}

kgen_status physics_derive(const kgen_bundle *bundle, const kgen_lbm_config *config,
                           physics *derived, kgen_error *error)
{
    parameters p;
    if (!find_parameters(bundle, &p, error))
        return KGEN_ERROR_BUNDLE;
    TRY(check_size(p.size, config->size, error));
    TRY(check_range("viscosity", config->viscosity, KGEN_LBM_LEAST_VISCOSITY,
                    KGEN_LBM_MOST_VISCOSITY, error));
    TRY(check_range("trt_magic", config->trt_magic, KGEN_LBM_LEAST_MAGIC, KGEN_LBM_MOST_MAGIC,
                    error));
    for (int face = 0; face < FACES; face++)
        TRY(derive_slide(&p, face, config->wall_velocity[face], &derived->slide[face], error));

    derived->directions = (uint32_t)(p.velocities->count / AXES);
    derived->sound_speed_squared = p.sound_speed_squared->reals[0];
    /* Relaxation times, each less a half. */
    double even = config->viscosity / derived->sound_speed_squared;
    double odd = strcmp(p.collision->texts[0], "trt") == 0 ? config->trt_magic / even : even;
    derived->omega_even = (float)(1 / (even + 0.5));
    derived->omega_odd = (float)(1 / (odd + 0.5));
    return KGEN_OK;
}

/* From a bundle's parameters to a config. They are in the spec's units, and `scales` has the length
 * of a cell, the time of a step and the density at rest. Old bundles lack the newer ones. */
#include "runtime/lbm/parameters.h"

#include <stdlib.h>
#include <string.h>

static const double *scales_of(const kgen_bundle *bundle)
{
    static const double lattice_units[] = {1, 1, 1};
    const double *scales = parameter_reals(bundle, "scales", 3);
    return scales ? scales : lattice_units;
}

static void set_face(const kgen_bundle *bundle, const required *r, int face,
                     kgen_lbm_config *config)
{
    const double *wall = parameter_reals(bundle, face_key(face, ".wall").text, r->axes);
    const char *const *inlet = parameter_texts(bundle, face_key(face, ".inlet").text, r->axes);
    for (uint32_t axis = 0; axis < 3; axis++) {
        bool present = axis < r->axes;
        config->wall_velocity[face][axis] = wall && present ? wall[axis] / config->speed_unit : 0;
        config->inlet_velocity[face][axis] = inlet && present ? inlet[axis] : "0";
    }
    double rest = config->density_unit;
    double stiffness = r->sound_speed_squared * config->speed_unit * config->speed_unit;
    config->outlet_density[face] =
        (parameter_real(bundle, face_key(face, ".density").text, rest) +
         parameter_real(bundle, face_key(face, ".pressure").text, 0) / stiffness) /
        rest;
}

kgen_status kgen_lbm_defaults(const kgen_bundle *bundle, kgen_lbm_config *config, kgen_error *error)
{
    required r;
    if (!parameters_require(bundle, &r, error))
        return KGEN_ERROR_BUNDLE;
    const double *scales = scales_of(bundle);
    double speed = scales[0] / scales[1], viscosity = speed * scales[0];
    const kgen_parameter *obstacles =
        kgen_bundle_parameter(bundle, "obstacles", KGEN_PARAMETER_TEXTS, 0);
    const char *memory = parameter_text(bundle, "schedule.memory", "auto");
    *config = (kgen_lbm_config){
        .size = {1, 1, 1},
        .viscosity = r.viscosity / viscosity,
        .trt_magic = r.magic,
        .initial_density = parameter_text(bundle, "initial.density", "1"),
        .initial_velocity = {"0", "0", "0"},
        .rows_per_group = (uint32_t)parameter_integer(bundle, "schedule.rows_per_group", 0),
        .bulk_viscosity = parameter_real(bundle, "bulk_viscosity", 0) / viscosity,
        .smagorinsky = parameter_real(bundle, "smagorinsky", 0),
        .obstacle_count = obstacles ? obstacles->count : 0,
        .length_unit = scales[0],
        .speed_unit = speed,
        .density_unit = scales[2],
        .memory = strcmp(memory, "low") == 0    ? KGEN_LBM_MEMORY_LOW
                  : strcmp(memory, "high") == 0 ? KGEN_LBM_MEMORY_HIGH
                                                : KGEN_LBM_MEMORY_AUTO};
    const double *force = parameter_reals(bundle, "body_force", r.axes);
    for (uint32_t axis = 0; axis < r.axes; axis++) {
        config->size[axis] = (uint32_t)r.size->integers[axis];
        config->initial_velocity[axis] = r.initial_velocity[axis];
        config->body_force[axis] = force ? force[axis] * scales[1] / (scales[2] * speed) : 0;
    }
    for (int face = 0; face < KGEN_LBM_FACE_COUNT; face++)
        set_face(bundle, &r, face, config);
    return KGEN_OK;
}

/* Obstacles ---------------------------------------------------------------------------------- */

enum { TRIANGLE_NUMBERS = 9, TRANSFORM_NUMBERS = 12 };

/* Each row of the transform is three factors and an offset. */
static void place_corners(const double *transform, double cell, const double *from, size_t count,
                          double *to)
{
    for (const double *corner = from; corner < from + 3 * count; corner += 3)
        for (const double *row = transform; row < transform + TRANSFORM_NUMBERS; row += 4)
            *to++ = (row[0] * corner[0] + row[1] * corner[1] + row[2] * corner[2] + row[3]) / cell;
}

kgen_status kgen_lbm_load_obstacles(const kgen_bundle *bundle, kgen_lbm_config *config,
                                    void **storage, kgen_error *error)
{
    size_t count = config->obstacle_count;
    *storage = NULL;
    if (config->obstacles || count == 0)
        return KGEN_OK;
    const char *const *names = parameter_texts(bundle, "obstacles", count);
    const char *const *formulas = parameter_texts(bundle, "obstacles.where", count);
    const double *transforms =
        parameter_reals(bundle, "obstacles.transforms", TRANSFORM_NUMBERS * count);
    const kgen_parameter *sizes =
        kgen_bundle_parameter(bundle, "obstacles.triangle_counts", KGEN_PARAMETER_INTEGERS, count);
    size_t numbers = 0;
    for (size_t k = 0; sizes && k < count; k++)
        numbers += TRIANGLE_NUMBERS * (size_t)(uint32_t)sizes->integers[k];
    const double *from = parameter_reals(bundle, "obstacles.triangles", numbers);
    if (!names || !formulas || !transforms || !sizes || (numbers && !from))
        return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                         "obstacle_count is %zu, but obstacles is NULL and the bundle has fewer",
                         count);

    kgen_lbm_obstacle *obstacles = malloc(count * sizeof *obstacles + numbers * sizeof(double));
    if (!obstacles)
        return kgen_fail(error, KGEN_ERROR_MEMORY, "no host memory for the obstacles' meshes");
    double *to = (double *)(obstacles + count);
    for (size_t k = 0, done = 0; k < count; k++) {
        size_t triangles = (uint32_t)sizes->integers[k];
        obstacles[k] = (kgen_lbm_obstacle){names[k], .where = formulas[k]};
        if (triangles == 0)
            continue;
        obstacles[k] = (kgen_lbm_obstacle){names[k], NULL, to + done, triangles};
        place_corners(transforms + TRANSFORM_NUMBERS * k, config->length_unit, from + done,
                      3 * triangles, to + done);
        done += TRIANGLE_NUMBERS * triangles;
    }
    config->obstacles = *storage = obstacles;
    return KGEN_OK;
}

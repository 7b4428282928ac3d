/* The lbm suite. Its grids are small enough for the simulators, and those that have a digest are
 * the same on every device. */
#include "tools/lbm/verify_laws.h"

#include "templates/lbm/layout.h"
#include "tools/lbm/lbm.h"

#include <math.h>
#include <string.h>

bool lbm_is_specialised(const kgen_bundle *bundle)
{
    const kgen_parameter *size = kgen_bundle_parameter(bundle, "size", KGEN_PARAMETER_INTEGERS, 2);
    return size && size->compiled;
}

static bool takes_any_size(const kgen_bundle *bundle)
{
    return !lbm_is_specialised(bundle);
}

static bool is_flat(const kgen_bundle *bundle)
{
    return lbm_bundle_axes(bundle) == 2;
}

static bool is_deep(const kgen_bundle *bundle)
{
    return !is_flat(bundle);
}

static bool takes_any_area(const kgen_bundle *bundle)
{
    return takes_any_size(bundle) && is_flat(bundle);
}

static bool takes_any_volume(const kgen_bundle *bundle)
{
    return takes_any_size(bundle) && is_deep(bundle);
}

static bool has_kernel(const kgen_bundle *bundle, const char *name)
{
    const kgen_manifest *manifest = kgen_bundle_manifest(bundle);
    for (size_t k = 0; k < manifest->kernel_count; k++)
        if (strcmp(manifest->kernels[k].name, name) == 0)
            return true;
    return false;
}

static bool has_drop_in(const kgen_bundle *bundle)
{
    return has_kernel(bundle, LBM_DROP_IN);
}

static bool has_whole_grid(const kgen_bundle *bundle)
{
    return has_kernel(bundle, LBM_FROM_FIELDS);
}

static double clamp(double value, double most)
{
    return fmin(fmax(value, -most), most);
}

/* The oracle's tolerance is that of rounding in a moderate flow. The kernels are the same in any.
 */
static void moderate_physics(kgen_lbm_config *config)
{
    config->viscosity = fmin(config->viscosity, 0.2);
    config->bulk_viscosity = fmin(config->bulk_viscosity, 0.2);
    for (int axis = 0; axis < 3; axis++)
        config->body_force[axis] = clamp(config->body_force[axis], 1e-3);
    for (int face = 0; face < KGEN_LBM_FACE_COUNT; face++) {
        config->outlet_density[face] = 1 + clamp(config->outlet_density[face] - 1, 0.05);
        for (int axis = 0; axis < 3; axis++)
            config->wall_velocity[face][axis] = clamp(config->wall_velocity[face][axis], 0.1);
    }
}

static void seed_physics(const kgen_bundle *bundle, kgen_lbm_config *config)
{
    int axes = lbm_bundle_axes(bundle);
    config->viscosity = 0.1;
    config->bulk_viscosity = 0.15;
    config->trt_magic = 0.1875;
    config->smagorinsky = lbm_count(bundle, "smagorinsky.enabled") ? 0.3 : 0;
    for (int axis = 0; axis < axes && lbm_count(bundle, "body_force.enabled"); axis++)
        config->body_force[axis] = 1e-3 * seeded_uniform(8, axis);
    for (int face = 0; face < 2 * axes; face++) {
        config->outlet_density[face] = 1 + 0.02 * seeded_uniform(9, face);
        for (int k = 1; k < axes && lbm_bundle_face(bundle, face) == FACE_WALL; k++)
            config->wall_velocity[face][(face / 2 + k) % axes] =
                0.1 * seeded_uniform(7, face + KGEN_LBM_FACE_COUNT * (k - 1));
    }
}

bool case_config(trial *t, const flow_case *c, uint64_t most_cells, kgen_lbm_config *config)
{
    const kgen_bundle *bundle = t->bench->bundle;
    if (!lbm_defaults(t->job, bundle, config))
        return false;
    uint64_t cells = 1;
    for (int axis = 0; axis < lbm_bundle_axes(bundle); axis++) {
        uint32_t *size = &config->size[axis];
        if (!c->own_size || takes_any_size(bundle))
            *size = c->size[axis];
        for (int side = 0; side < 2 && *size == 1; side++) {
            int kind = lbm_bundle_face(bundle, 2 * axis + side);
            *size += kind == FACE_PRESSURE_OUTLET || kind == FACE_OPEN_OUTLET; /* it needs two */
        }
        cells *= *size;
        config->initial_velocity[axis] = "0";
    }
    config->initial_density = "1";
    config->length_unit = config->speed_unit = config->density_unit = 1;
    config->obstacles = NULL;
    config->obstacle_count = 0;
    /* Few bands: each costs a simulator the rows that it shares with its neighbours. */
    config->rows_per_group = 24;
    if (c->own_physics)
        moderate_physics(config);
    else
        seed_physics(bundle, config);
    if (cells > (kgen_device_describe(t->bench->device)->simulated ? 1 << 17 : most_cells))
        t->skipped = "the bundle is specialised for a grid that is too large to check here";
    return true;
}

#define CASE(name, applies, check, ...)          \
    {                                            \
        name, applies, check, &(const flow_case) \
        {                                        \
            __VA_ARGS__                          \
        }                                        \
    }

static const verify_case cases[] = {
    CASE("oracle, the spec's own physics", is_flat, check_oracle, .size = {32, 24},
         .own_physics = true, .own_size = true, .shapes = 1),
    CASE("oracle, the spec's own physics", is_deep, check_oracle, .size = {9, 7, 6},
         .own_physics = true, .own_size = true, .shapes = 1),
    CASE("oracle 1x1", takes_any_area, check_oracle, .size = {1, 1}),
    CASE("oracle 2x7", takes_any_area, check_oracle, .size = {2, 7}, .shapes = 2),
    CASE("oracle 63x65", takes_any_area, check_oracle, .size = {63, 65}, .shapes = 2),
    CASE("oracle 257x3", takes_any_area, check_oracle, .size = {257, 3}, .shapes = 1),
    CASE("oracle 1x1x1", takes_any_volume, check_oracle, .size = {1, 1, 1}),
    CASE("oracle 2x3x7", takes_any_volume, check_oracle, .size = {2, 3, 7}, .shapes = 2),
    CASE("oracle 33x17x5", takes_any_volume, check_oracle, .size = {33, 17, 5}, .shapes = 2),
    CASE("oracle 131x3x2", takes_any_volume, check_oracle, .size = {131, 3, 2}, .shapes = 1),
    CASE("loads", takes_any_size, check_loads, .size = {13, 7, 4}, .shapes = 2),
    CASE("mass and momentum", is_closed, check_conservation, .size = {37, 19, 3}, .own_size = true),
    CASE("Couette flow", is_channel_across_y, check_couette, .size = {3, 8, 2}, .axis = 1,
         .slides = {0, 0.05}),
    CASE("Couette flow, both walls moving", is_channel_across_y, check_couette, .size = {3, 8, 2},
         .axis = 1, .slides = {-0.025, 0.025}),
    CASE("Couette flow, upright", is_channel_across_x, check_couette, .size = {8, 3, 2}, .axis = 0,
         .slides = {0.05, 0}),
    CASE("Couette flow across z", is_channel_across_z, check_couette, .size = {3, 2, 8}, .axis = 2,
         .slides = {0.025, -0.025}),
    CASE("Poiseuille flow across x", is_forced_channel_across_x, check_poiseuille,
         .size = {8, 3, 2}, .axis = 0),
    CASE("Poiseuille flow across y", is_forced_channel_across_y, check_poiseuille,
         .size = {3, 8, 2}, .axis = 1),
    CASE("Poiseuille flow across z", is_forced_channel_across_z, check_poiseuille,
         .size = {3, 2, 8}, .axis = 2),
    CASE("shear wave along x", repeats_along_x, check_shear_wave, .size = {32, 2, 1}, .axis = 0),
    CASE("shear wave along y", repeats_along_y, check_shear_wave, .size = {2, 32, 1}, .axis = 1),
    CASE("shear wave along z", repeats_along_z, check_shear_wave, .size = {2, 1, 32}, .axis = 2),
    CASE("sound wave", repeats_along_x, check_sound_wave, .size = {48, 1, 1}, .axis = 0),
    CASE("schedules", is_flat, check_schedules, .size = {251, 29}, .own_size = true, .shapes = 2),
    CASE("schedules", is_deep, check_schedules, .size = {67, 10, 7}, .own_size = true, .shapes = 2),
    CASE("schedules 1x1", takes_any_area, check_schedules, .size = {1, 1}),
    CASE("schedules 5x2", takes_any_area, check_schedules, .size = {5, 2}, .shapes = 1),
    CASE("schedules 1x1x1", takes_any_volume, check_schedules, .size = {1, 1, 1}),
    CASE("schedules 5x3x2", takes_any_volume, check_schedules, .size = {5, 3, 2}, .shapes = 1),
    CASE("state and energy", NULL, check_resumption, .size = {71, 5, 3}, .own_size = true,
         .shapes = 2),
    CASE("state and energy 3x4x2", takes_any_size, check_resumption, .size = {3, 4, 2}),
    CASE("inner tiles", takes_any_size, check_inner_tiles, .size = {131, 7, 4}, .shapes = 1),
    CASE("blow-up", NULL, check_blow_up, .size = {9, 5, 3}, .own_size = true),
    CASE("whole-grid kernels", has_whole_grid, check_whole_grid, .size = {37, 11},
         .own_size = true),
    CASE("drop-in", has_drop_in, check_drop_in, .size = {63, 17}),
};

static const preset_variant variants[] = {
    {"lbm-periodic-trt", 0, {"boundaries={}", "collision=trt"}},
    {"lbm-channel", 0, {"boundaries={y-: wall, y+: wall}"}},
};

static const verify_case random_cases[] = {{"random flow", NULL, check_random, NULL}};

const verify_suite lbm_verify_suite = {
    cases, COUNT_OF(cases), variants, COUNT_OF(variants), random_cases, COUNT_OF(random_cases)};

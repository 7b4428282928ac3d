/* The lbm suite. Its grids are small enough for the simulators, and the same on every device. */
#include "tools/lbm/cases.h"

#include <math.h>
#include <string.h>

static bool is_specialised(const kgen_bundle *bundle)
{
    const kgen_parameter *size = kgen_bundle_parameter(bundle, "size", KGEN_PARAMETER_INTEGERS, 2);
    return size && size->compiled;
}

static bool takes_any_size(const kgen_bundle *bundle)
{
    return !is_specialised(bundle);
}

static bool has_faces(const kgen_bundle *bundle, bool walls_x, bool walls_y)
{
    return takes_any_size(bundle) && lbm_has_walls_across(bundle, 0) == walls_x &&
           lbm_has_walls_across(bundle, 1) == walls_y;
}

static bool is_periodic(const kgen_bundle *bundle)
{
    return has_faces(bundle, false, false);
}

static bool is_upright_channel(const kgen_bundle *bundle)
{
    return has_faces(bundle, true, false);
}

static bool is_level_channel(const kgen_bundle *bundle)
{
    return has_faces(bundle, false, true);
}

static bool has_drop_in(const kgen_bundle *bundle)
{
    const kgen_manifest *manifest = kgen_bundle_manifest(bundle);
    for (size_t k = 0; k < manifest->kernel_count; k++)
        if (strcmp(manifest->kernels[k].name, LBM_DROP_IN) == 0)
            return true;
    return false;
}

bool case_config(trial *t, const flow_case *c, uint64_t most_cells, kgen_lbm_config *config)
{
    const kgen_bundle *bundle = t->bench->bundle;
    if (!lbm_defaults(t->job, bundle, config))
        return false;
    if (!c->own_size || takes_any_size(bundle))
        memcpy(config->size, c->size, sizeof c->size);
    config->initial_density = "1";
    config->initial_velocity[0] = config->initial_velocity[1] = "0";
    /* Few bands: each costs a simulator the rows that it shares with its neighbours. */
    config->rows_per_group = 24;
    /* The oracle's tolerance is that of rounding in a moderate flow. The kernels are the same in
     * any. */
    config->viscosity = c->own_physics ? fmin(config->viscosity, 0.2) : 0.1;
    config->trt_magic = c->own_physics ? config->trt_magic : 0.1875;
    for (int face = 0; face < 4; face++) {
        double *slide = &config->wall_velocity[face][!(face / 2)];
        if (c->own_physics)
            *slide = fmin(fmax(*slide, -0.1), 0.1);
        else if (lbm_has_walls_across(bundle, face / 2))
            *slide = 0.1 * seeded_uniform(7, face);
    }
    uint64_t cells = (uint64_t)config->size[0] * config->size[1];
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
    CASE("oracle, the spec's own physics", NULL, check_oracle, .size = {32, 24},
         .own_physics = true, .own_size = true),
    CASE("oracle 1x1", takes_any_size, check_oracle, .size = {1, 1}),
    CASE("oracle 2x7", takes_any_size, check_oracle, .size = {2, 7}),
    CASE("oracle 63x65", takes_any_size, check_oracle, .size = {63, 65}),
    CASE("oracle 257x3", takes_any_size, check_oracle, .size = {257, 3}),
    CASE("mass and momentum", NULL, check_conservation, .size = {37, 19}, .own_size = true),
    CASE("Couette flow", is_level_channel, check_couette, .size = {3, 8}, .axis = 1,
         .slides = {0, 0.05}),
    CASE("Couette flow, both walls moving", is_level_channel, check_couette, .size = {3, 8},
         .axis = 1, .slides = {-0.025, 0.025}),
    CASE("Couette flow, upright", is_upright_channel, check_couette, .size = {8, 3}, .axis = 0,
         .slides = {0.05, 0}),
    CASE("shear wave along x", is_periodic, check_shear_wave, .size = {32, 2}, .axis = 0),
    CASE("shear wave along y", is_periodic, check_shear_wave, .size = {2, 32}, .axis = 1),
    CASE("schedules", NULL, check_schedules, .size = {251, 29}, .own_size = true),
    CASE("schedules 1x1", takes_any_size, check_schedules, .size = {1, 1}),
    CASE("schedules 5x2", takes_any_size, check_schedules, .size = {5, 2}),
    CASE("drop-in", has_drop_in, check_drop_in, .size = {63, 17}),
};

static const preset_variant variants[] = {
    {"lbm-periodic-trt", 0, {"boundaries={}", "collision=trt"}},
    {"lbm-channel", 0, {"boundaries={y-: wall, y+: wall}"}},
};

const verify_suite lbm_verify_suite = {cases, COUNT_OF(cases), variants, COUNT_OF(variants)};

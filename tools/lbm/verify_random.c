/* The choices of a random flow. They stay moderate, as the oracle's tolerances assume. */
#include "tools/lbm/verify.h"

#include "templates/lbm/layout.h"

enum { MOST_CELLS = 3000, MOST_ACROSS = 300 };

/* Any axis may be the long one. */
static void draw_box(trial *t, int axes, uint32_t size[3])
{
    uint32_t room = MOST_CELLS, first = draw_whole(t, 0, (uint32_t)axes - 1);
    for (int k = 0; k < axes; k++) {
        uint32_t most = room < MOST_ACROSS ? room : MOST_ACROSS;
        uint32_t one = draw_size(t, most), other = draw_size(t, most);
        room /= size[(first + k) % axes] = one > other ? one : other;
    }
}

static void draw_physics(trial *t, kgen_lbm_config *config)
{
    const kgen_bundle *bundle = t->bench->bundle;
    int axes = lbm_bundle_axes(bundle);
    config->viscosity = draw_real(t, 0.02, 0.2);
    config->bulk_viscosity = draw_one_in(t, 4) ? 0 : draw_real(t, 0.05, 0.2);
    config->trt_magic = draw_real(t, 0.05, 0.3);
    if (lbm_count(bundle, "smagorinsky.enabled"))
        config->smagorinsky = draw_real(t, 0, 0.4);
    for (int axis = 0; axis < axes && lbm_count(bundle, "body_force.enabled"); axis++)
        config->body_force[axis] = draw_real(t, -1e-3, 1e-3);
    for (int face = 0; face < 2 * axes; face++) {
        config->outlet_density[face] = draw_real(t, 0.98, 1.02);
        for (int k = 1; k < axes && lbm_bundle_face(bundle, face) == FACE_WALL; k++)
            config->wall_velocity[face][(face / 2 + k) % axes] =
                draw_one_in(t, 3) ? 0 : draw_real(t, -0.1, 0.1);
    }
}

bool draw_flow(trial *t, kgen_lbm_config *config, drawn_flow *drawn)
{
    int axes = lbm_bundle_axes(t->bench->bundle);
    flow_case c = {.own_size = true};
    draw_box(t, axes, c.size);
    if (!case_config(t, &c, 1 << 22, config))
        return false;
    draw_physics(t, config);
    config->schedule = draw_schedule(t);
    config->memory = KGEN_LBM_MEMORY_AUTO;
    config->rows_per_group = draw_one_in(t, 4) ? 0 : draw_whole(t, 1, 40);
    drawn->steps = draw_whole(t, 2, axes == 2 ? 21 : 7);
    drawn->shapes = draw_whole(t, 0, SHAPES);
    for (size_t shape = 0; shape < SHAPES; shape++)
        for (int axis = 0; axis < 3; axis++) {
            drawn->shares.centres[shape][axis] = draw_real(t, 0, 1);
            drawn->shares.radii[shape][axis] = draw_real(t, 0.1, 0.6);
        }
    return true;
}

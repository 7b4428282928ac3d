/* Kernels take their arguments by name, so one runtime serves every kind and age of bundle. */
#include "runtime/lbm/flow.h"

#include <string.h>

#define NAMED(name, member) {name, offsetof(argument_values, member)}
#define SAME(member) NAMED(#member, member)
#define FACE(name, number)                                                \
    NAMED(name "_0", face[number][0]), NAMED(name "_1", face[number][1]), \
        NAMED(name "_2", face[number][2])

static const struct {
    const char *name;
    uint16_t offset;
} names[] = {
    SAME(source),
    SAME(target),
    SAME(source_fault),
    SAME(target_fault),
    SAME(mark),
    SAME(rings),
    SAME(rows_per_group),
    SAME(grid),
    SAME(fields),
    SAME(lanes),
    SAME(outwards),
    SAME(links),
    SAME(arrivals),
    SAME(link_count),
    SAME(exchange),
    SAME(pitch),
    SAME(first_layer),
    SAME(layer_count),
    SAME(faces),
    SAME(marks),
    NAMED("forces", arrivals),
    NAMED("nx", size[0]),
    NAMED("ny", size[1]),
    NAMED("nz", size[2]),
    NAMED("shift_x", shift[0]),
    NAMED("shift_y", shift[1]),
    NAMED("shift_z", shift[2]),
    NAMED("omega_even", settings[SETTING_OMEGA_EVEN]),
    NAMED("omega_odd", settings[SETTING_OMEGA_ODD]),
    NAMED("omega_bulk", settings[SETTING_OMEGA_BULK]),
    NAMED("smagorinsky", settings[SETTING_SMAGORINSKY]),
    NAMED("force_x", settings[SETTING_FORCE]),
    NAMED("force_y", settings[SETTING_FORCE + 1]),
    NAMED("force_z", settings[SETTING_FORCE + 2]),
    NAMED("slide_x_minus", face[KGEN_LBM_X_MINUS][1]),
    NAMED("slide_x_plus", face[KGEN_LBM_X_PLUS][1]),
    NAMED("slide_y_minus", face[KGEN_LBM_Y_MINUS][0]),
    NAMED("slide_y_plus", face[KGEN_LBM_Y_PLUS][0]),
    FACE("x_minus", KGEN_LBM_X_MINUS),
    FACE("x_plus", KGEN_LBM_X_PLUS),
    FACE("y_minus", KGEN_LBM_Y_MINUS),
    FACE("y_plus", KGEN_LBM_Y_PLUS),
    FACE("z_minus", KGEN_LBM_Z_MINUS),
    FACE("z_plus", KGEN_LBM_Z_PLUS),
};

static kgen_argument pass_real(const kgen_lbm *flow, double value)
{
    return flow->physics.real_bytes == sizeof(double) ? kgen_pass_f64(value)
                                                      : kgen_pass_f32((float)value);
}

void arguments_prepare(kgen_lbm *flow)
{
    argument_values *v = &flow->values;
    for (int axis = 0; axis < 3; axis++)
        v->size[axis] = kgen_pass_u32(flow->held[axis]);
    v->pitch = kgen_pass_u32(flow->pitch);
    for (int k = 0; k < SETTINGS; k++)
        v->settings[k] = pass_real(flow, flow->physics.settings[k]);
    for (size_t k = 0; k < FIRST_INLET; k++)
        v->face[k / FACE_NUMBERS][k % FACE_NUMBERS] =
            pass_real(flow, real_at(flow->tables.faces, flow->physics.real_bytes, k));
    v->faces = kgen_pass_buffer(flow->faces);
    v->marks = kgen_pass_buffer(flow->marks);
    v->link_count = kgen_pass_u32((uint32_t)flow->tables.link_count);
    arguments_slide(flow, 0);
}

void arguments_slide(kgen_lbm *flow, uint64_t slides)
{
    flow->slides = slides;
    for (int axis = 0; axis < 3; axis++)
        flow->values.shift[axis] = kgen_pass_u32((uint32_t)(slides % flow->held[axis]));
}

const kgen_kernel_info *bundle_kernel(const kgen_bundle *bundle, const char *name,
                                      const char *schedule)
{
    const kgen_manifest *manifest = kgen_bundle_manifest(bundle);
    for (size_t k = 0; k < manifest->kernel_count; k++) {
        const kgen_kernel_info *kernel = &manifest->kernels[k];
        if (name ? strcmp(kernel->name, name) == 0
                 : kernel->schedule && strcmp(kernel->schedule, schedule) == 0)
            return kernel;
    }
    return NULL;
}

kgen_status call_bind(kgen_lbm *flow, const char *name, const kgen_schedule *schedule, call *bound,
                      kgen_error *error)
{
    enum { NAME_COUNT = sizeof names / sizeof *names };
    kgen_kernel *kernel;
    TRY(kgen_program_kernel(flow->program, name, schedule, &kernel, error));
    const kgen_kernel_info *info = kgen_kernel_describe(kernel);
    bool known = info->argument_count <= MOST_ARGUMENTS && info->group_size[0] > 0;
    for (size_t a = 0; known && a < info->argument_count; a++) {
        size_t k = 0;
        while (k < NAME_COUNT && strcmp(names[k].name, info->arguments[a].name) != 0)
            k++;
        known = k < NAME_COUNT;
        bound->offsets[a] = known ? names[k].offset : 0;
    }
    if (!known)
        return kgen_fail(error, KGEN_ERROR_BUNDLE,
                         "this library cannot call the bundle's %s\ngenerate the bundle again",
                         name);
    bound->kernel = kernel;
    return KGEN_OK;
}

kgen_status call_launch(kgen_lbm *flow, const call *bound, uint64_t groups, kgen_error *error)
{
    kgen_argument arguments[MOST_ARGUMENTS];
    size_t count = kgen_kernel_describe(bound->kernel)->argument_count;
    for (size_t a = 0; a < count; a++)
        memcpy(&arguments[a], (const char *)&flow->values + bound->offsets[a], sizeof *arguments);
    return kgen_launch(flow->stream, bound->kernel, (kgen_grid){.groups = {(uint32_t)groups}},
                       arguments, count, error);
}

kgen_status chore_launch(kgen_lbm *flow, chore which, uint32_t first, uint32_t count,
                         uint64_t items, kgen_error *error)
{
    static const char *const kernels[CHORE_COUNT] = {
        "lbm_set_layers",  "lbm_get_layers",   "lbm_energy",
        "lbm_copy_layers", "lbm_follow_links", "lbm_patch_links",
        "lbm_from_fields", "lbm_to_fields",    "lbm_wall_forces"};
    call *bound = &flow->chores[which];
    if (!bound->kernel)
        TRY(call_bind(flow, kernels[which], flow->info.schedule, bound, error));
    argument_values *v = &flow->values;
    v->first_layer = kgen_pass_u32(first);
    v->layer_count = kgen_pass_u32(count);
    v->grid = kgen_pass_buffer(flow_grid(flow));
    v->links = kgen_pass_buffer(flow->links);
    v->arrivals = kgen_pass_buffer(flow->arrivals);
    return call_launch(flow, bound,
                       divide_up(items, kgen_kernel_describe(bound->kernel)->group_size[0]), error);
}

/* The kernels of templates/lbm, and their schedules. */
#include "gen/lbm/lattice.h"
#include "gen/lbm/lbm.h"

enum { ANY_DEVICE = KGEN_CLASS_ANY_GPU | KGEN_CLASS_CPU };

typedef struct {
    const char *name;
    uint32_t suits;
    int steps, items;
    int64_t least_cells; /* smaller grids are faster under a later schedule */
} sweep_shape;

/* Tuned on an H100. Walls at the sides need the registers that the first one spends on a level. */
static const sweep_shape tuned[] = {
    {"deepest", KGEN_CLASS_ANY_GPU, 8, 128, 1 << 23},
    {"deep", KGEN_CLASS_ANY_GPU, 7, 128, 1 << 19},
    {"shallow", KGEN_CLASS_ANY_GPU, 3, 128, 0},
};

/* Every bundle ends with these: they also take the steps that do not fill a deeper sweep. */
static const sweep_shape single_steps[] = {
    {"rows", KGEN_CLASS_CPU, 1, 1, 0},
    {"single", KGEN_CLASS_ANY_GPU, 1, 128, 0},
};

#define VALUE(name, type) {name, KGEN_PASS_VALUE, KGEN_TYPE_##type}
#define GRID_ARGUMENTS VALUE("nx", U32), VALUE("ny", U32), VALUE("pitch", U32)
#define SLIDE_ARGUMENTS                                                                   \
    VALUE("slide_x_minus", F32), VALUE("slide_x_plus", F32), VALUE("slide_y_minus", F32), \
        VALUE("slide_y_plus", F32)

static const kgen_argument_info sweep_arguments[] = {
    {"source", KGEN_PASS_INPUT, KGEN_TYPE_F32},
    {"target", KGEN_PASS_BUFFER, KGEN_TYPE_F32},
    {"source_fault", KGEN_PASS_INPUT, KGEN_TYPE_U64},
    {"target_fault", KGEN_PASS_BUFFER, KGEN_TYPE_U64},
    VALUE("mark", U64),
    GRID_ARGUMENTS,
    VALUE("rows_per_group", U32),
    VALUE("omega_even", F32),
    VALUE("omega_odd", F32),
    SLIDE_ARGUMENTS,
};

static const kgen_argument_info from_fields_arguments[] = {
    {"fields", KGEN_PASS_INPUT, KGEN_TYPE_F32},
    {"grid", KGEN_PASS_BUFFER, KGEN_TYPE_F32},
    GRID_ARGUMENTS,
};

static const kgen_argument_info to_fields_arguments[] = {
    {"grid", KGEN_PASS_INPUT, KGEN_TYPE_F32},
    {"fields", KGEN_PASS_BUFFER, KGEN_TYPE_F32},
    GRID_ARGUMENTS,
};

static const kgen_argument_info wall_forces_arguments[] = {
    {"grid", KGEN_PASS_INPUT, KGEN_TYPE_F32},
    {"forces", KGEN_PASS_BUFFER, KGEN_TYPE_F32},
    GRID_ARGUMENTS,
    SLIDE_ARGUMENTS,
};

static const kgen_argument_info drop_in_arguments[] = {
    {"f_src", KGEN_PASS_INPUT, KGEN_TYPE_F32},
    {"f_dst", KGEN_PASS_BUFFER, KGEN_TYPE_F32},
    VALUE("omega", F32),
    VALUE("nx", I32),
    VALUE("ny", I32),
};

#define ARGUMENTS(table) .arguments = (table), .argument_count = COUNT_OF(table)

/* The drop-in kernel comes last. */
static const kgen_kernel_info common_kernels[] = {
    {"lbm_from_fields", .group_size = {LBM_FIELD_ITEMS, 1, 1}, ARGUMENTS(from_fields_arguments)},
    {"lbm_to_fields", .group_size = {LBM_FIELD_ITEMS, 1, 1}, ARGUMENTS(to_fields_arguments)},
    {"lbm_wall_forces", .group_size = {LBM_FIELD_ITEMS, 1, 1}, ARGUMENTS(wall_forces_arguments)},
    {"lbm_collide_stream_simple", ARGUMENTS(drop_in_arguments)},
};

/* A CPU's one work-item takes long runs of a row. A deep sweep gives up a halo at either side,
 * rounded so that strips start on the 32-byte sectors in which GPUs move memory. */
static int strip_columns(const sweep_shape *shape)
{
    return shape->items == 1 ? 2048 : (shape->items - 2 * (shape->steps - 1)) / 8 * 8;
}

/* As many groups as a file of 65,536 registers holds: each level after the first keeps nine. */
static int groups_per_unit(const sweep_shape *shape)
{
    int groups = 65536 / (shape->items * (9 * (shape->steps - 1) + 56));
    return shape->steps == 1 ? 0 : groups > 1 ? groups : 1;
}

typedef struct {
    kgen_schedule *schedules;
    kgen_kernel_info *kernels;
    size_t schedule_count, kernel_count;
} tables;

static void add_sweep(job *j, tables *t, const sweep_shape *shape)
{
    enum { SIDEWAYS = 6 };
    const kgen_macro macros[] = {{"STEPS_PER_SWEEP", shape->steps},
                                 {"GROUP_ITEMS", shape->items},
                                 {"STRIP_COLUMNS", strip_columns(shape)},
                                 {"LEAST_CELLS", shape->least_cells}};
    uint32_t items = (uint32_t)shape->items;
    uint32_t local_bytes = shape->steps > 1 ? 2 * SIDEWAYS * (items + 2) * sizeof(float) : 0;
    JOB_APPEND(j, t->schedules, t->schedule_count,
               (kgen_schedule){shape->name, shape->suits, local_bytes,
                               job_copy(j, macros, sizeof macros), COUNT_OF(macros)});
    JOB_APPEND(j, t->kernels, t->kernel_count,
               (kgen_kernel_info){"lbm_sweep",
                                  shape->name,
                                  {items, 1, 1},
                                  (uint32_t)groups_per_unit(shape),
                                  ARGUMENTS(sweep_arguments)});
}

void lbm_describe_kernels(job *j, const spec *s, bool has_drop_in, module *m)
{
    tables t = {0};
    lattice lat = lattice_of(s);
    sweep_shape forced = {"forced", ANY_DEVICE,
                          (int)spec_parameter(s, "schedule.steps_per_sweep")->integers[0],
                          (int)spec_parameter(s, "schedule.group_items")->integers[0], 0};
    if (forced.steps > 1)
        add_sweep(j, &t, &forced);
    if (forced.steps == 0 && lattice_reach(&lat) == 1)
        for (size_t k = lbm_has_walls(s, 0) ? 1 : 0; k < COUNT_OF(tuned); k++)
            add_sweep(j, &t, &tuned[k]);
    for (size_t k = 0; k < COUNT_OF(single_steps); k++)
        add_sweep(j, &t, &single_steps[k]);
    for (size_t k = 0; k < COUNT_OF(common_kernels) - !has_drop_in; k++)
        JOB_APPEND(j, t.kernels, t.kernel_count, common_kernels[k]);
    m->schedules = t.schedules;
    m->schedule_count = t.schedule_count;
    m->kernels = t.kernels;
    m->kernel_count = t.kernel_count;
}

/* The kernels of templates/lbm, and their arguments. The runtime fills arguments by name. */
#include "gen/lbm/design.h"

/* Types that the storage decides. */
#define KGEN_TYPE_REAL ((kgen_type)0)
#define KGEN_TYPE_WORD KGEN_TYPE_F16

#define VALUE(name, type) {name, KGEN_PASS_VALUE, KGEN_TYPE_##type}
#define INPUT(name, type) {name, KGEN_PASS_INPUT, KGEN_TYPE_##type}
#define BUFFER(name, type) {name, KGEN_PASS_BUFFER, KGEN_TYPE_##type}

#define GRID VALUE("nx", U32), VALUE("ny", U32), VALUE("pitch", U32)
#define SLIDES                                                                            \
    VALUE("slide_x_minus", F32), VALUE("slide_x_plus", F32), VALUE("slide_y_minus", F32), \
        VALUE("slide_y_plus", F32)
#define OMEGAS VALUE("omega_even", REAL), VALUE("omega_odd", REAL)
#define FACE(name) VALUE(name "_0", REAL), VALUE(name "_1", REAL), VALUE(name "_2", REAL)
#define TWO_GRIDS INPUT("source", WORD), BUFFER("target", WORD)
#define FAULTS INPUT("source_fault", U64), BUFFER("target_fault", U64), VALUE("mark", U64)
#define ROWS VALUE("rows_per_group", U32)

/* A list ends with a nameless argument. */
#define LIST(...)                \
    (const kgen_argument_info[]) \
    {                            \
        __VA_ARGS__, {0}         \
    }

static const kgen_argument_info *const layers =
    LIST(VALUE("nx", U32), VALUE("ny", U32), VALUE("nz", U32), VALUE("pitch", U32),
         VALUE("shift_x", U32), VALUE("shift_y", U32), VALUE("shift_z", U32),
         VALUE("first_layer", U32), VALUE("layer_count", U32));
static const kgen_argument_info *const plain_physics = LIST(OMEGAS, SLIDES);
static const kgen_argument_info *const any_physics =
    LIST(OMEGAS, VALUE("omega_bulk", REAL), VALUE("smagorinsky", REAL), VALUE("force_x", REAL),
         VALUE("force_y", REAL), VALUE("force_z", REAL), FACE("x_minus"), FACE("x_plus"),
         FACE("y_minus"), FACE("y_plus"), FACE("z_minus"), FACE("z_plus"), INPUT("faces", REAL),
         INPUT("marks", U32));

/* What a design must have for a kernel to exist. */
enum { POPULATIONS = 1, BOUNDARIES = 2, PLAIN_BOX = 4, DROP_IN = 8 };

typedef struct {
    const char *name;
    const kgen_argument_info *arguments;
    bool takes_flow; /* FLOW_ARGUMENTS follow */
    unsigned needs;
} kernel;

static const kernel sweeps[] = {
    [SWEEP_TWO_GRIDS] = {"lbm_advance", LIST(TWO_GRIDS, FAULTS, ROWS), true, 0},
    [SWEEP_TOWER] = {"lbm_climb",
                     LIST(TWO_GRIDS, {"rings", KGEN_PASS_LOCAL, KGEN_TYPE_REAL}, FAULTS, ROWS),
                     true, 0},
    [SWEEP_IN_PLACE] = {"lbm_advance_in_place", LIST(BUFFER("grid", WORD), FAULTS, ROWS), true, 0},
};
static const kernel whole_sweep = {"lbm_sweep", LIST(TWO_GRIDS, FAULTS, GRID, ROWS, OMEGAS, SLIDES),
                                   false, 0};

static const kernel common[] = {
    {"lbm_set_layers", LIST(INPUT("fields", REAL), BUFFER("grid", WORD)), true, 0},
    {"lbm_get_layers", LIST(INPUT("grid", WORD), BUFFER("fields", REAL)), true, 0},
    {"lbm_energy", LIST(INPUT("grid", WORD), BUFFER("fields", REAL), VALUE("lanes", U32)), true, 0},
    {"lbm_copy_layers", LIST(BUFFER("grid", WORD), BUFFER("fields", WORD), VALUE("outwards", U32)),
     true, POPULATIONS},
    {"lbm_follow_links",
     LIST(INPUT("grid", WORD), INPUT("links", U32), BUFFER("arrivals", REAL),
          VALUE("link_count", U32), VALUE("exchange", U32)),
     true, BOUNDARIES},
    {"lbm_patch_links",
     LIST(BUFFER("grid", WORD), INPUT("links", U32), INPUT("arrivals", REAL),
          VALUE("link_count", U32)),
     true, BOUNDARIES | POPULATIONS},
    {"lbm_from_fields", LIST(INPUT("fields", F32), BUFFER("grid", F32), GRID), false, PLAIN_BOX},
    {"lbm_to_fields", LIST(INPUT("grid", F32), BUFFER("fields", F32), GRID), false, PLAIN_BOX},
    {"lbm_wall_forces", LIST(INPUT("grid", F32), BUFFER("forces", F32), GRID, SLIDES), false,
     PLAIN_BOX},
    {"lbm_collide_stream_simple",
     LIST(INPUT("f_src", F32), BUFFER("f_dst", F32), VALUE("omega", F32), VALUE("nx", I32),
          VALUE("ny", I32)),
     false, DROP_IN},
};

static kgen_kernel_info describe(job *j, const design *d, const kernel *k)
{
    const kgen_argument_info *lists[] = {k->arguments, layers,
                                         d->plain_box ? plain_physics : any_physics};
    kgen_type real = d->real_bytes == 8 ? KGEN_TYPE_F64 : KGEN_TYPE_F32;
    kgen_argument_info *arguments = NULL;
    size_t count = 0;
    for (size_t list = 0; list < (k->takes_flow ? COUNT_OF(lists) : 1); list++)
        for (const kgen_argument_info *next = lists[list]; next->name; next++) {
            kgen_argument_info argument = *next;
            if (argument.type == KGEN_TYPE_WORD)
                argument.type = d->value_bytes == 2 ? KGEN_TYPE_U32 : real;
            if (argument.type == KGEN_TYPE_REAL)
                argument.type = real;
            JOB_APPEND(j, arguments, count, argument);
        }
    kgen_kernel_info described = {k->name, .arguments = arguments, .argument_count = count};
    for (int axis = 0; axis < 3 && k->needs != DROP_IN; axis++)
        described.group_size[axis] = axis ? 1 : LBM_FIELD_ITEMS;
    return described;
}

kgen_kernel_info design_sweep_kernel(job *j, const design *d, sweep_kind kind)
{
    return describe(j, d,
                    d->whole_sweeps && kind == SWEEP_TWO_GRIDS ? &whole_sweep : &sweeps[kind]);
}

void design_common_kernels(job *j, const design *d, kgen_kernel_info **kernels, size_t *count)
{
    unsigned has = (d->stores_moments ? 0 : POPULATIONS) | (d->has_boundaries ? BOUNDARIES : 0) |
                   (d->plain_box ? PLAIN_BOX : 0) | (d->has_drop_in ? DROP_IN : 0);
    for (size_t k = 0; k < COUNT_OF(common); k++)
        if ((common[k].needs & has) == common[k].needs)
            JOB_APPEND(j, *kernels, *count, describe(j, d, &common[k]));
}

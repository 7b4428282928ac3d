/* The keys of an lbm spec, and the checks between them. */
#include "gen/lbm/lattice.h"
#include "gen/lbm/lbm.h"
#include "gen/spec/words.h"

#include <kgen/lbm.h>

#include <math.h>
#include <string.h>

static const char *const face_keys[AXES][2] = {{"boundaries.x-", "boundaries.x+"},
                                               {"boundaries.y-", "boundaries.y+"}};
static const char *const face_kinds[] = {"periodic", "wall", NULL};
enum { FACE_PERIODIC, FACE_WALL };

static const char *const unsupported_faces[] = {"inlet", "outlet", "pressure_outlet", "slip", NULL};
static const char *const unsupported_keys[] = {
    "obstacles", "reference", "units", "domain", "cell_size", "duration", "z-", "z+", NULL};

bool lbm_check_vector(job *j, const spec_node *node, const char *what)
{
    if (node->kind == NODE_LIST && node->count == AXES + 1)
        return fail_unsupported(j, &lbm_generator, node,
                                job_format(j, "three components in %s", what));
    return node_list(j, node, what, AXES);
}

/* `periodic`, `wall` or `{wall: [ux, uy]}`. The kind is compiled, and the velocity is not. */
static bool read_face(job *j, spec *s, const spec_key *key, const spec_node *node)
{
    size_t kind = FACE_WALL;
    double velocity[AXES] = {0};
    const spec_node *moving = NULL;
    const spec_node *word = node->kind == NODE_MAP && node->count ? node->keys[0] : node;
    if (word->kind == NODE_SCALAR && word_find(word->text, unsupported_faces, &(size_t){0}))
        return fail_unsupported(j, s->family, word, word_quote(j, word->text));
    if (node->kind == NODE_MAP ? !node_fields(j, node, key->name, &face_kinds[FACE_WALL], &moving)
                               : !node_choice(j, node, key->name, face_kinds, &kind))
        return advise(j, "a face is `periodic`, `wall` or `{wall: [ux, uy]}`");
    if (moving && moving->kind != NODE_NULL) {
        if (!lbm_check_vector(j, moving, "a wall's velocity"))
            return false;
        for (int axis = 0; axis < AXES; axis++)
            if (!node_real(j, moving->items[axis], "a wall's velocity", &velocity[axis]))
                return false;
    }
    spec_add(j, s,
             (kgen_parameter){key->name, KGEN_PARAMETER_TEXTS, true, 1, .texts = &face_kinds[kind]},
             node);
    const char *velocity_name = job_format(j, "%s.wall", key->name);
    spec_add(j, s,
             (kgen_parameter){velocity_name, KGEN_PARAMETER_REALS, false, AXES, .reals = velocity},
             moving ? moving : node);
    return true;
}

static bool is_wall(const spec *s, const char *face)
{
    return strcmp(spec_parameter(s, face)->texts[0], face_kinds[FACE_WALL]) == 0;
}

bool lbm_has_walls(const spec *s, int axis)
{
    return is_wall(s, face_keys[axis][0]);
}

static bool check_face(job *j, const spec *s, int axis, int side)
{
    const char *face = face_keys[axis][side], *opposite = face_keys[axis][!side];
    if (!is_wall(s, face))
        return true;
    if (!is_wall(s, opposite)) {
        fail_input(j, spec_where(s, face), "%s is a wall, but %s is periodic", face, opposite);
        return advise(j, "a periodic face joins its opposite; add `%s: wall`",
                      strchr(opposite, '.') + 1);
    }
    const char *name = job_format(j, "%s.wall", face);
    const double *velocity = spec_parameter(s, name)->reals;
    if (velocity[axis] != 0) {
        fail_input(j, spec_where(s, name), "%s moves through itself, at %g", face, velocity[axis]);
        return advise(j, "a wall can only slide: its %c component must be 0", "xy"[axis]);
    }
    double sound = sqrt(spec_parameter(s, "lattice.sound_speed_squared")->reals[0]);
    double speed = fabs(velocity[!axis]);
    if (speed >= sound) {
        fail_input(j, spec_where(s, name), "%s moves at %g, but the speed of sound is %.3g", face,
                   speed, sound);
        return advise(j, "speeds are in cells a step: use about 0.1, and scale the viscosity with "
                         "it to keep the Reynolds number");
    }
    if (speed > 0.4 * sound)
        warn_input(j, spec_where(s, name),
                   "%s moves at Mach %.2f, so the flow will be compressible", face, speed / sound);
    return true;
}

/* Bounce-back and deep sweeps both assume that a population moves one cell at most. */
static bool check_reach(job *j, const spec *s)
{
    const kgen_parameter *velocities = spec_parameter(s, "lattice.velocities");
    bool far = false;
    for (size_t k = 0; k < velocities->count; k++)
        far |= velocities->integers[k] < -1 || velocities->integers[k] > 1;
    for (int axis = 0; far && axis < AXES; axis++)
        if (lbm_has_walls(s, axis)) {
            fail_input(
                j, spec_where(s, face_keys[axis][0]),
                "a wall cannot turn back this lattice's velocities, which cross several cells");
            return advise(j, "make every face periodic, or use D2Q9");
        }
    if (far && spec_parameter(s, "schedule.steps_per_sweep")->integers[0] > 1) {
        fail_input(j, spec_where(s, "schedule.steps_per_sweep"),
                   "this lattice's velocities cross several cells, so it takes one step a sweep");
        return advise(j, "remove schedule.steps_per_sweep");
    }
    return true;
}

static bool check(job *j, const spec *s)
{
    for (int axis = 0; axis < AXES; axis++)
        if (!check_face(j, s, axis, 0) || !check_face(j, s, axis, 1))
            return false;
    return check_reach(j, s);
}

static const char *const collisions[] = {"bgk", "trt", NULL};
static const char *const storages[] = {"f32", NULL};
static const char *const coordinates[] = {KGEN_LBM_FORMULA_NAMES, NULL};

#define FACE(name, where)    \
    {"boundaries." name,     \
     KEY_CUSTOM,             \
     .fallback = "periodic", \
     .compiled = true,       \
     .read = read_face,      \
     .help =                 \
         "the " where " face: periodic, wall, or {wall: [ux, uy]}, whose velocity is run-time"}

static const spec_key keys[] = {
    {"lattice", KEY_CUSTOM, .fallback = "D2Q9", .compiled = true, .read = lattice_read,
     .help = "D2Q9, or {velocities: [[cx, cy], ...], weights: [w, ...]}"},
    {"size", KEY_INTEGER, AXES, .least = 1, .most = KGEN_LBM_MOST_CELLS_ACROSS,
     .specializable = true, .help = "fluid cells along x and y, such as [128, 128]; there is no z"},
    {"collision", KEY_CHOICE, .fallback = "bgk", .choices = collisions, .compiled = true,
     .help = "one relaxation time, or two"},
    {"storage", KEY_CHOICE, .fallback = "f32", .choices = storages, .compiled = true,
     .help = "the type of a stored population"},
    {"viscosity", KEY_REAL, .least = KGEN_LBM_LEAST_VISCOSITY, .most = KGEN_LBM_MOST_VISCOSITY,
     .help = "kinematic, in lattice units: speed x size / Reynolds number, such as 0.128"},
    {"trt_magic", KEY_REAL, .fallback = "3/16", .least = KGEN_LBM_LEAST_MAGIC,
     .most = KGEN_LBM_MOST_MAGIC,
     .help = "(1/omega_even - 1/2)(1/omega_odd - 1/2) for trt; 3/16 puts walls exactly halfway"},
    FACE("x-", "left"),
    FACE("x+", "right"),
    FACE("y-", "bottom"),
    FACE("y+", "top"),
    {"initial.density", KEY_FORMULA, .fallback = "1", .choices = coordinates,
     .help = "a formula of nx, ny and the cell centre x, y (0.5, 1.5, ...)"},
    {"initial.velocity", KEY_FORMULA, AXES, .fallback = "[0, 0]", .choices = coordinates,
     .help = "a formula for each component"},
    {"steps", KEY_INTEGER, .fallback = "1000", .least = 0, .most = 1e15,
     .help = "time steps to run"},
    {"forces_every", KEY_INTEGER, .fallback = "1000", .least = 1, .most = 1e15,
     .help = "steps between the rows of forces.csv; the last step always has one"},
    {"schedule.steps_per_sweep", KEY_INTEGER, .fallback = "0", .least = 0, .most = 16,
     .compiled = true,
     .help = "steps for each pass through memory; 0 picks them for the device and the grid"},
    {"schedule.group_items", KEY_INTEGER, .fallback = "128", .least = 64, .most = 1024,
     .compiled = true, .help = "work-items in a group, where steps_per_sweep is 2 or more"},
    {"schedule.rows_per_group", KEY_INTEGER, .fallback = "0", .least = 0,
     .most = KGEN_LBM_MOST_CELLS_ACROSS,
     .help = "rows that a work-group delivers; 0 fills the device"},
};

const gen_family lbm_generator = {
    .name = "lbm",
    .help = "lattice Boltzmann flow in two dimensions",
    .preset = "# The lid-driven cavity at Reynolds number 100.\n"
              "family: lbm\n"
              "lattice: D2Q9\n"
              "size: [128, 128]\n"
              "collision: bgk\n"
              "viscosity: 0.128\n"
              "boundaries:\n"
              "  x-: wall\n"
              "  x+: wall\n"
              "  y-: wall\n"
              "  y+: {wall: [0.1, 0]}\n"
              "steps: 30000\n",
    .keys = keys,
    .key_count = COUNT_OF(keys),
    .unsupported_keys = unsupported_keys,
    .scope = "lbm solves two-dimensional flow in lattice units, in an empty box whose faces are "
             "periodic, walls or sliding walls",
    .check = check,
    .generate = lbm_generate,
};

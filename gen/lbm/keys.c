/* The keys of an lbm spec. They are read in this order, so the lattice and the units come first. */
#include "gen/lbm/keys.h"

#include "gen/lbm/lattice.h"
#include "gen/lbm/method.h"

static const char *const storages[] = {"f32", "f64", "f16", NULL};
static const char *const unit_systems[] = {"lattice", "si", NULL};
static const char *const memories[] = {"auto", "low", "high", NULL};

#define OUTLET "{or: [nothing, {pressure: number, density: number}]}"

#define FACE(name, where)                                                                      \
    {"boundaries." name,                                                                       \
     KEY_CUSTOM,                                                                               \
     .fallback = "periodic",                                                                   \
     .compiled = true,                                                                         \
     .read = read_face,                                                                        \
     .shape = "{or: [periodic|wall|slip|pressure_outlet|open_outlet, {wall: {or: [nothing, "   \
              "[number]]}, periodic: nothing, slip: nothing, "                                 \
              "inlet: [formula], pressure_outlet: " OUTLET ", open_outlet: " OUTLET "}]}",     \
     .help = "the face at the " where ": periodic, wall, slip, pressure_outlet, open_outlet, " \
             "{wall: VELOCITY}, {inlet: FORMULAS}, or an outlet with {pressure: P} or "        \
             "{density: D}; only the kind is compiled"}

/* Wide enough for any physical case, and narrow enough that f32 formulas can be scaled by it. */
#define POSITIVE(name, text) \
    {name,                   \
     KEY_CUSTOM,             \
     .fallback = "",         \
     .least = 1e-15,         \
     .most = 1e15,           \
     .read = read_positive,  \
     .shape = "number",      \
     .help = (text)}

#define INTERVAL(name, standard, lowest, text) \
    {name,                                     \
     KEY_CUSTOM,                               \
     .fallback = (standard),                   \
     .least = (lowest),                        \
     .read = read_interval,                    \
     .shape = "number|text",                   \
     .help = text "; in steps, or in SI units seconds or `N steps`"}

static const spec_key keys[] = {
    {"lattice", KEY_CUSTOM, .fallback = "D2Q9", .compiled = true, .read = lattice_read,
     .shape = "{or: [D2Q9|D3Q15|D3Q19|D3Q27, {velocities: [[integer]], weights: [number]}]}",
     .help = "D2Q9, D3Q15, D3Q19, D3Q27, or {velocities: [[cx, cy], ...], weights: [w, ...]}"},
    {"units", KEY_CHOICE, .fallback = "lattice", .choices = unit_systems,
     .help = "of the spec and the outputs: cells and steps, or metres, seconds and kilograms"},
    {"size", KEY_CUSTOM, .fallback = "", .least = 1, .most = KGEN_LBM_MOST_CELLS_ACROSS,
     .specializable = true, .read = read_size, .shape = "[integer]",
     .help =
         "cells along each axis, such as [128, 128], each up to 2^23; required in lattice units"},
    {"domain", KEY_CUSTOM, .fallback = "", .least = 1e-15, .most = 1e15, .read = read_lengths,
     .shape = "[number]",
     .help =
         "the box's extent along each axis in metres, such as [0.2, 0.1]; required in SI units"},
    POSITIVE("cell_size", "the width of a cell in metres; required in SI units"),
    POSITIVE("density",
             "of the fluid at rest in kg/m3, such as 1000 for water; required in SI units"),
    POSITIVE("time_step",
             "in seconds, for SI units; without it the top speed is 0.05 cells a step"),
    {"collision", KEY_CHOICE, .fallback = "bgk", .choices = collision_names, .compiled = true,
     .help = "how populations relax; cumulant needs D2Q9 or D3Q27, and regularized_moments stores "
             "moments in place of populations"},
    {"storage", KEY_CHOICE, .fallback = "f32", .choices = storages, .compiled = true,
     .help = "the type of a stored value; f16 computes in f32, and stalls slow flows"},
    {"viscosity", KEY_REAL,
     .help = "kinematic: m2/s, or in lattice units speed x size / Reynolds number, such as 0.128 "
             "(1e-6 to 100)"},
    {"bulk_viscosity", KEY_REAL, .fallback = "0",
     .help = "kinematic, for mrt and cumulant, where it damps sound; 0 relaxes at a rate of 1"},
    {"trt_magic", KEY_REAL, .fallback = "3/16", .least = KGEN_LBM_LEAST_MAGIC,
     .most = KGEN_LBM_MOST_MAGIC,
     .help = "(1/omega_even - 1/2)(1/omega_odd - 1/2) for trt; 3/16 puts walls exactly "
             "halfway"},
    {"smagorinsky", KEY_CUSTOM, .fallback = "none", .most = KGEN_LBM_MOST_SMAGORINSKY,
     .read = read_smagorinsky, .shape = "none|number",
     .help = "the constant of the eddy viscosity, usually 0.1 to 0.2; whether there is one is "
             "compiled"},
    {"body_force", KEY_CUSTOM, .fallback = "none", .read = read_body_force,
     .shape = "{or: [none, [number]]}",
     .help = "a force per unit volume, such as [1e-6, 0]; whether there is one is compiled"},
    FACE("x-", "start of x"),
    FACE("x+", "end of x"),
    FACE("y-", "start of y"),
    FACE("y+", "end of y"),
    FACE("z-", "start of z"),
    FACE("z+", "end of z"),
    {"obstacles", KEY_CUSTOM, .fallback = "none", .read = read_obstacles,
     .shape = "{or: [none, {'*': {where: formula, stl: text, scale: {or: [number, [number]]}, "
              "rotate: {or: [number, [number]]}, translate: [number]}}]}",
     .help = "solids by name: {where: FORMULA}, negative inside, or {stl: FILE} with optional "
             "scale, rotate (degrees about x, y, z) and translate, applied in that order; whether "
             "the key is given is compiled"},
    {"initial.density", KEY_CUSTOM, .fallback = "rest", .read = read_initial_density,
     .shape = "formula",
     .help = "a formula of the cell's centre x, y, z and the box's extent nx, ny, nz; a .npy file; "
             "or rest"},
    {"initial.velocity", KEY_CUSTOM, .fallback = "auto", .read = read_initial_velocity,
     .shape = "{or: [text, [formula]]}",
     .help = "a list with a formula for each component; a .npy file; rest; or auto, which is "
             "the inlet's velocity if the only inlet faces an outlet, and else rest"},
    {"steps", KEY_INTEGER, .fallback = "1000", .least = 0, .most = LBM_MOST_STEPS,
     .help = "time steps to run"},
    {"duration", KEY_CUSTOM, .fallback = "", .most = 1e30, .read = read_positive, .shape = "number",
     .help = "seconds to run, for SI units, in place of steps"},
    POSITIVE("reference.area", "that force coefficients refer to; a width in two dimensions"),
    POSITIVE("reference.speed", "of force coefficients and the Reynolds number; the time step "
                                "allows for it"),
    POSITIVE("reference.length",
             "of the Reynolds and Strouhal numbers; without it, the area in two "
             "dimensions, and the diameter of a disc of that area in three"),
    {"reference.point", KEY_CUSTOM, .fallback = "", .least = -1e15, .most = 1e15,
     .read = read_lengths, .shape = "[number]",
     .help = "that torques are about; without it, the origin"},
    {"probes", KEY_CUSTOM, .fallback = "{}", .read = read_probes, .shape = "{'*': [number]}",
     .help = "up to 256 points by name, such as {wake: [120, 80]}, sampled with the forces"},
    INTERVAL("forces_every", "1000 steps", 1, "the time between samples of forces and probes"),
    INTERVAL("energy_every", "1000 steps", 0,
             "the time between samples of kinetic energy, or 0 for the first and last only"),
    INTERVAL("snapshots_every", "0 steps", 0, "the time between snapshots, or 0 for none"),
    INTERVAL("average_from", "", 0,
             "when mean forces begin; without it, halfway if there are obstacles or a reference, "
             "and else at once"),
    {"converge.tolerance", KEY_REAL, .fallback = "0", .least = 0, .most = 1,
     .help = "stops the run once the relative change between two checks is below it; 0 never does"},
    INTERVAL("converge.every", "1000 steps", 1, "the time between checks of convergence"),
    INTERVAL("checkpoint_every", "0 steps", 0, "the time between saves to --state, or 0 for none"),
    {"checkpoint_seconds", KEY_REAL, .fallback = "600", .least = 0, .most = 1e9,
     .help = "seconds by the clock between saves to --state, or 0 for none"},
    {"write_fields", KEY_CUSTOM, .fallback = "true", .read = read_truth, .shape = "false|true",
     .help = "false leaves the .npy files and fields.vti out of the folder of results"},
    {"schedule.memory", KEY_CHOICE, .fallback = "auto", .choices = memories,
     .help = "high keeps two grids; low streams one in place, a step a sweep; auto takes two if "
             "they fit"},
    {"schedule.steps_per_sweep", KEY_INTEGER, .fallback = "0", .least = 0, .most = 16,
     .compiled = true,
     .help = "steps for each pass through memory; 0 picks them for the device and the grid"},
    {"schedule.group_items", KEY_INTEGER, .fallback = "128", .least = 64, .most = 1024,
     .compiled = true,
     .help = "work-items in a group, in two dimensions, where steps_per_sweep is 2 or more"},
    {"schedule.tile", KEY_INTEGER, 2, .fallback = "[0, 0]", .least = 0, .most = 1024,
     .compiled = true,
     .help = "cells along x and y of a work-group's tile, in three dimensions; zeros pick them"},
    {"schedule.groups_per_unit", KEY_INTEGER, .fallback = "0", .least = 0, .most = 32,
     .compiled = true,
     .help = "work-groups that should fit on a compute unit, which limits registers; 0 picks it"},
    {"schedule.rows_per_group", KEY_INTEGER, .fallback = "0", .least = 0,
     .most = KGEN_LBM_MOST_CELLS_ACROSS,
     .help = "rows, or planes in three dimensions, that a work-group delivers; 0 fills the device"},
    {"schedule.slabs", KEY_CUSTOM, .fallback = "false", .compiled = true, .read = read_truth,
     .shape = "false|true",
     .help = "gives a plain two-dimensional box sweeps that overlap the exchange of halos; "
             "`kgen run` sets it on several ranks"},
};

const gen_family lbm_generator = {
    .name = "lbm",
    .help = "lattice Boltzmann flow in two and three dimensions",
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
    .find_unsound = lbm_find_unsound,
    .complete = lbm_complete,
    .check = lbm_check,
    .generate = lbm_generate,
};

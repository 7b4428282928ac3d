/* Lattice Boltzmann flow from a bundle of the lbm family: link kgen::lbm.
 *
 * Everything is in lattice units: a cell is 1 wide and a step 1 long. Results have the same bits on
 * every device, under every schedule, on any number of ranks, and however the steps are split
 * between calls. One thread at a time may use a flow.
 *
 * A layer is the cells with one value of the last coordinate: a row in two dimensions, a plane in
 * three. Fields are laid out as [nz][ny][nx], and a velocity has a component for each axis. */
#ifndef KGEN_LBM_H
#define KGEN_LBM_H

#include <kgen/kgen.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KGEN_LBM_MOST_CELLS_ACROSS 8388608    /* 2^23: cell centres are exact in f32 */
#define KGEN_LBM_MOST_CELLS 281474976710656.0 /* 2^48: no count of bytes overflows */
#define KGEN_LBM_LEAST_VISCOSITY 1e-6         /* f32 cannot tell a smaller one from 0 */
#define KGEN_LBM_MOST_VISCOSITY 100.0
#define KGEN_LBM_LEAST_MAGIC 1e-6
#define KGEN_LBM_MOST_MAGIC 1.0
#define KGEN_LBM_MOST_SMAGORINSKY 1.0
#define KGEN_LBM_LEAST_OUTLET_DENSITY 0.1
#define KGEN_LBM_MOST_OUTLET_DENSITY 10.0

/* What a formula for an initial field may name: the cell's centre, and the size of the grid. */
#define KGEN_LBM_FORMULA_NAMES "x", "y", "nx", "ny"
#define KGEN_LBM_FORMULA_NAMES_3D "x", "y", "z", "nx", "ny", "nz"

typedef enum kgen_lbm_face {
    KGEN_LBM_X_MINUS,
    KGEN_LBM_X_PLUS,
    KGEN_LBM_Y_MINUS,
    KGEN_LBM_Y_PLUS,
    KGEN_LBM_Z_MINUS,
    KGEN_LBM_Z_PLUS
} kgen_lbm_face;

#define KGEN_LBM_FACE_COUNT 6
#define KGEN_LBM_MOST_OBSTACLES 4096

/* A solid at rest: where a formula is negative, or else inside a closed mesh. */
typedef struct kgen_lbm_obstacle {
    const char *name;
    const char *where;
    const double *triangles; /* [triangle_count][3 corners][x, y, z], in cells */
    size_t triangle_count;
} kgen_lbm_obstacle;

typedef enum kgen_lbm_memory {
    KGEN_LBM_MEMORY_AUTO, /* two grids if they fit, else one */
    KGEN_LBM_MEMORY_LOW,  /* one grid, streamed in place, a step a sweep */
    KGEN_LBM_MEMORY_HIGH  /* two grids */
} kgen_lbm_memory;

/* The processes that share a flow, each with a slab of its layers. All of them make the same calls
 * in the same order, apart from those marked "one rank". Both functions block. */
typedef struct kgen_lbm_ranks {
    uint32_t rank, count;
    void *context;
    /* Sends `bytes` to the rank below (side 0) and the rank above (side 1), and receives as many
     * from each. The first and last ranks are neighbours. A side that is NULL is left out. */
    kgen_status (*exchange)(void *context, const void *const send[2], void *const receive[2],
                            size_t bytes, kgen_error *error);
    /* Gives every rank the `bytes` of each, in rank order. */
    kgen_status (*gather)(void *context, const void *own, void *all, size_t bytes,
                          kgen_error *error);
} kgen_lbm_ranks;

/* The run-time keys of a spec. Start from kgen_lbm_defaults(), so that members which later
 * releases add are set too. A two-dimensional bundle ignores the z axis. What the members
 * point to is read only during kgen_lbm_create(), but for `ranks`, which must outlive the flow. */
typedef struct kgen_lbm_config {
    uint32_t size[3];
    double viscosity;
    double trt_magic;
    double wall_velocity[KGEN_LBM_FACE_COUNT]
                        [3];     /* by kgen_lbm_face; along the wall, and 0 on a periodic face */
    const char *initial_density; /* formulas */
    const char *initial_velocity[3];
    const kgen_schedule *schedule; /* one of the bundle's; NULL picks for the device and size */
    uint32_t rows_per_group;       /* layers that a work-group delivers; 0 fills the device */
    double bulk_viscosity;         /* for mrt and cumulant; 0 relaxes the trace at a rate of 1 */
    double smagorinsky;            /* its constant, in a bundle that has the model */
    double body_force[3];          /* per unit volume, in a bundle that has one */
    const char *inlet_velocity[KGEN_LBM_FACE_COUNT][3]; /* formulas, on a face that is an inlet */
    double outlet_density[KGEN_LBM_FACE_COUNT];
    /* In a bundle that has them; the first to hold a cell wins. NULL, as in the defaults, stands
     * for the first obstacle_count of the bundle's own, whose meshes it carries. */
    const kgen_lbm_obstacle *obstacles;
    size_t obstacle_count;
    /* The units of formulas, which are 1 in lattice units: a cell's width, the speed of a cell a
     * step, and the density at rest. */
    double length_unit, speed_unit, density_unit;
    kgen_lbm_memory memory;
    const kgen_lbm_ranks *ranks; /* NULL for one process */
} kgen_lbm_config;

typedef struct kgen_lbm kgen_lbm;

typedef struct kgen_lbm_info {
    uint32_t size[3];
    uint32_t axes;
    uint32_t directions;
    uint64_t cells;
    uint64_t steps; /* given to the stream since the fields were set */
    const kgen_schedule *schedule;
    uint32_t steps_per_sweep;
    uint64_t device_bytes;
    uint32_t layers;                  /* of the whole grid */
    uint32_t first_layer, own_layers; /* of this rank */
    uint64_t layer_cells;
    uint64_t solid_cells; /* of the whole grid */
    uint32_t real_bytes;  /* of a number in kgen_lbm_layers: 8 for `storage: f64`, else 4 */
    uint32_t cell_bytes;  /* of a cell's state */
    uint64_t list_bytes;  /* the part of device_bytes that is halos and lists of links */
    bool in_place;
    double sound_speed_squared;
} kgen_lbm_info;

/* The values that the bundle's spec gave, in lattice units; its texts belong to the bundle. An
 * initial field that the spec takes from a file is at rest here. Fails with KGEN_ERROR_BUNDLE for a
 * bundle of another family. */
KGEN_API kgen_status kgen_lbm_defaults(const kgen_bundle *bundle, kgen_lbm_config *config,
                                       kgen_error *error);

/* For a config that asks for the bundle's obstacles, points it to them, in cells; leaves any other
 * alone. A flow does this by itself. The caller gives *storage to free() when done with them. */
KGEN_API kgen_status kgen_lbm_load_obstacles(const kgen_bundle *bundle, kgen_lbm_config *config,
                                             void **storage, kgen_error *error);

/* Makes a flow at equilibrium with the initial fields, and waits for the stream. A NULL config
 * means the defaults. The program and the stream must outlive *flow, which the caller destroys.
 * Fails with KGEN_ERROR_ARGUMENT, naming the member, for a value that cannot be simulated, and with
 * KGEN_ERROR_MEMORY, naming the bytes needed and available, for a grid that is too large. */
KGEN_API kgen_status kgen_lbm_create(kgen_program *program, kgen_stream *stream,
                                     const kgen_lbm_config *config, kgen_lbm **flow,
                                     kgen_error *error);

/* Waits for the stream, then frees the flow. Accepts NULL. */
KGEN_API void kgen_lbm_destroy(kgen_lbm *flow);

/* Lives as long as the flow, and follows it. */
KGEN_API const kgen_lbm_info *kgen_lbm_describe(const kgen_lbm *flow);

/* Starts again at step 0, at equilibrium with the fields of this rank's layers, and waits for the
 * stream. A density that is not positive or a speed past that of sound is
 * KGEN_ERROR_ARGUMENT, and leaves the flow as it was. */
KGEN_API kgen_status kgen_lbm_set_fields(kgen_lbm *flow, const float *density,
                                         const float *velocity, kgen_error *error);

/* Gives the steps to the stream, without waiting. Multiples of steps_per_sweep are the fastest. */
KGEN_API kgen_status kgen_lbm_step(kgen_lbm *flow, uint64_t steps, kgen_error *error);

/* Waits for the steps given so far. If the flow has blown up, fails with KGEN_ERROR_RESULT, naming
 * the first step that was not finite, and goes on failing so until the fields are set again. */
KGEN_API kgen_status kgen_lbm_wait(kgen_lbm *flow, kgen_error *error);

/* Waits likewise, then fills the fields of this rank's layers. Either may be NULL. A solid cell has
 * density 1 and no velocity. */
KGEN_API kgen_status kgen_lbm_read_fields(kgen_lbm *flow, float *density, float *velocity,
                                          kgen_error *error);

/* Some of this rank's layers, numbered in the whole grid, with numbers of real_bytes each. */
typedef struct kgen_lbm_layers {
    uint32_t first, count;
    void *density, *velocity;
} kgen_lbm_layers;

/* One rank, after kgen_lbm_wait(): fills whichever of the two fields is not NULL. */
KGEN_API kgen_status kgen_lbm_read_layers(kgen_lbm *flow, const kgen_lbm_layers *layers,
                                          kgen_error *error);

/* One rank: puts the layers at equilibrium with both fields. Fails as kgen_lbm_set_fields() does.
 * Call kgen_lbm_restart() after the last. */
KGEN_API kgen_status kgen_lbm_write_layers(kgen_lbm *flow, const kgen_lbm_layers *layers,
                                           kgen_error *error);

/* One rank: the whole state of some of its layers, layer_cells * cell_bytes each, in an order that
 * no device, schedule or number of ranks changes. Read after kgen_lbm_wait(), and call
 * kgen_lbm_restart() after the last write. */
KGEN_API kgen_status kgen_lbm_read_state(kgen_lbm *flow, uint32_t first_layer, uint32_t count,
                                         void *state, kgen_error *error);
KGEN_API kgen_status kgen_lbm_write_state(kgen_lbm *flow, uint32_t first_layer, uint32_t count,
                                          const void *state, kgen_error *error);

/* Takes what has been written as the flow after that many steps. */
KGEN_API kgen_status kgen_lbm_restart(kgen_lbm *flow, uint64_t steps, kgen_error *error);

/* Waits as kgen_lbm_wait() does, then sums density x speed^2 / 2 over the whole grid. */
KGEN_API kgen_status kgen_lbm_read_energy(kgen_lbm *flow, double *energy, kgen_error *error);

/* What the fluid does to a body, by momentum exchange. The pressure of density 1 counts as none. */
typedef struct kgen_lbm_load {
    double force[3];
    double torque[3]; /* about the origin */
} kgen_lbm_load;

/* Waits likewise, then fills loads[KGEN_LBM_FACE_COUNT]. A face that is no wall bears none. */
KGEN_API kgen_status kgen_lbm_read_wall_loads(kgen_lbm *flow, kgen_lbm_load *loads,
                                              kgen_error *error);

/* The same, with a load for each of the config's obstacles after those of the faces. */
KGEN_API kgen_status kgen_lbm_read_loads(kgen_lbm *flow, kgen_lbm_load *loads, kgen_error *error);

#ifdef __cplusplus
}
#endif
#endif

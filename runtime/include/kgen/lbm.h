/* Lattice Boltzmann flow from a bundle of the lbm family: link kgen::lbm.
 *
 * Everything is in lattice units: a cell is 1 wide and a step 1 long. Results have the same bits on
 * every device, under every schedule, and however the steps are split between calls. One thread at
 * a time may use a flow. */
#ifndef KGEN_LBM_H
#define KGEN_LBM_H

#include <kgen/kgen.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KGEN_LBM_MOST_CELLS_ACROSS 8388608 /* 2^23: cell centres are exact in f32 */
#define KGEN_LBM_LEAST_VISCOSITY 1e-6      /* f32 cannot tell a smaller one from 0 */
#define KGEN_LBM_MOST_VISCOSITY 100.0
#define KGEN_LBM_LEAST_MAGIC 1e-6
#define KGEN_LBM_MOST_MAGIC 1.0

/* What a formula for an initial field may name: the cell's centre, and the size of the grid. */
#define KGEN_LBM_FORMULA_NAMES "x", "y", "nx", "ny"

typedef enum kgen_lbm_face {
    KGEN_LBM_X_MINUS,
    KGEN_LBM_X_PLUS,
    KGEN_LBM_Y_MINUS,
    KGEN_LBM_Y_PLUS
} kgen_lbm_face;

#define KGEN_LBM_FACE_COUNT 6 /* with room for a z axis */

/* The run-time keys of a spec. Start from kgen_lbm_defaults(), so that members which later
 * releases add are set too. Arrays have room for a z axis, which today's bundles ignore. */
typedef struct kgen_lbm_config {
    uint32_t size[3];
    double viscosity;
    double trt_magic;
    double wall_velocity[KGEN_LBM_FACE_COUNT]
                        [3];     /* by kgen_lbm_face; along the wall, and 0 on a periodic face */
    const char *initial_density; /* formulas, read only during kgen_lbm_create() */
    const char *initial_velocity[3];
    const kgen_schedule *schedule; /* one of the bundle's; NULL picks for the device and size */
    uint32_t rows_per_group;       /* 0 fills the device */
} kgen_lbm_config;

typedef struct kgen_lbm kgen_lbm;

typedef struct kgen_lbm_info {
    uint32_t size[3];
    uint32_t axes; /* 2 */
    uint32_t directions;
    uint64_t cells;
    uint64_t steps; /* given to the stream since the fields were set */
    const kgen_schedule *schedule;
    uint32_t steps_per_sweep;
    uint64_t device_bytes;
} kgen_lbm_info;

/* The values that the bundle's spec gave; its texts belong to the bundle. Fails with
 * KGEN_ERROR_BUNDLE for a bundle of another family. */
KGEN_API kgen_status kgen_lbm_defaults(const kgen_bundle *bundle, kgen_lbm_config *config,
                                       kgen_error *error);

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

/* Starts again at step 0, at equilibrium with density [ny][nx] and velocity [ny][nx][2], and waits
 * for the stream. A density that is not positive or a speed past that of sound is
 * KGEN_ERROR_ARGUMENT, and leaves the flow as it was. */
KGEN_API kgen_status kgen_lbm_set_fields(kgen_lbm *flow, const float *density,
                                         const float *velocity, kgen_error *error);

/* Gives the steps to the stream, without waiting. Multiples of steps_per_sweep are the fastest. */
KGEN_API kgen_status kgen_lbm_step(kgen_lbm *flow, uint64_t steps, kgen_error *error);

/* Waits for the steps given so far. If the flow has blown up, fails with KGEN_ERROR_RESULT, naming
 * the first step that was not finite, and goes on failing so until the fields are set again. */
KGEN_API kgen_status kgen_lbm_wait(kgen_lbm *flow, kgen_error *error);

/* Waits likewise, then fills density [ny][nx] and velocity [ny][nx][2]. Either may be NULL. */
KGEN_API kgen_status kgen_lbm_read_fields(kgen_lbm *flow, float *density, float *velocity,
                                          kgen_error *error);

/* What the fluid does to a body, by momentum exchange. The pressure of density 1 counts as none. */
typedef struct kgen_lbm_load {
    double force[3];
    double torque[3]; /* about the origin */
} kgen_lbm_load;

/* Waits likewise, then fills loads[KGEN_LBM_FACE_COUNT]. A face that is no wall bears none. */
KGEN_API kgen_status kgen_lbm_read_wall_loads(kgen_lbm *flow, kgen_lbm_load *loads,
                                              kgen_error *error);

#ifdef __cplusplus
}
#endif
#endif

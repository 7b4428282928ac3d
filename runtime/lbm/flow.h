/* The inside of a flow. */
#ifndef KGEN_RUNTIME_LBM_FLOW_H
#define KGEN_RUNTIME_LBM_FLOW_H

#include "runtime/lbm/tables.h"

enum { MOST_SWEEPS = 4, MOST_ARGUMENTS = 48 };

/* Every argument that a kernel may name. */
typedef struct {
    kgen_argument source, target, source_fault, target_fault, mark, rings, rows_per_group;
    kgen_argument grid, fields, lanes, outwards, links, arrivals, link_count, exchange;
    kgen_argument size[3], pitch, shift[3], first_layer, layer_count;
    kgen_argument settings[SETTINGS], face[KGEN_LBM_FACE_COUNT][FACE_NUMBERS], faces, marks;
} argument_values;

/* A kernel, and where each of its arguments lies among the values. */
typedef struct {
    kgen_kernel *kernel;
    uint16_t offsets[MOST_ARGUMENTS];
} call;

/* One schedule, sized for the grid. */
typedef struct {
    call call;
    const kgen_schedule *schedule;
    uint32_t steps, tiles; /* tiles cover a layer */
    bool overlaps;         /* the slab's edges are swept apart, before the layers below */
    uint32_t first, count, rows_per_group;
} sweep;

typedef enum {
    SET_LAYERS,
    GET_LAYERS,
    ENERGY,
    COPY_LAYERS,
    FOLLOW_LINKS,
    PATCH_LINKS,
    /* Bundles without the kernels above have only these, which take a whole grid. */
    FROM_FIELDS,
    TO_FIELDS,
    WALL_FORCES,
    CHORE_COUNT
} chore;

/* What ranks send each other after a sweep: `depth` layers for each side that has a halo. */
typedef struct {
    uint32_t depth;
    kgen_stream *stream;
    kgen_event *packed;
    kgen_buffer *outgoing[2], *incoming[2];
    unsigned char *host;
} halos;

struct kgen_lbm {
    kgen_lbm_info info;
    physics physics;
    kgen_program *program;
    kgen_stream *stream;
    const kgen_lbm_ranks *ranks; /* NULL for one */
    slab slab;
    uint32_t held[3], pitch; /* the size of the slab */
    uint64_t layer_bytes;    /* in a grid */
    bool whole_grid_only;    /* the bundle's kernels take no range of layers */

    /* Ever shallower, down to a single step. */
    sweep sweeps[MOST_SWEEPS];
    size_t sweep_count;
    call chores[CHORE_COUNT];
    argument_values values;

    /* In place there is one grid, and `current` only picks the fault word. */
    kgen_buffer *grids[2], *faults[2];
    unsigned current;
    uint64_t slides;      /* steps taken in place */
    uint64_t failed_step; /* 0 while the flow is sound */

    kgen_buffer *staging; /* NULL where the spare grid serves */
    kgen_buffer *faces, *marks, *links, *arrivals;
    tables tables; /* the links and their runs */
    size_t body_count;
    halos halos;
};

static inline uint64_t divide_up(uint64_t total, uint64_t part)
{
    return (total + part - 1) / part;
}

static inline kgen_buffer *flow_grid(const kgen_lbm *flow)
{
    return flow->grids[flow->info.in_place ? 0 : flow->current];
}

/* arguments.c */

/* Sets the values that never change. */
void arguments_prepare(kgen_lbm *flow);
void arguments_slide(kgen_lbm *flow, uint64_t slides);

/* The kernel of that name, or if it is NULL the one of that schedule. NULL if there is none. */
const kgen_kernel_info *bundle_kernel(const kgen_bundle *bundle, const char *name,
                                      const char *schedule);
kgen_status call_bind(kgen_lbm *flow, const char *name, const kgen_schedule *schedule, call *bound,
                      kgen_error *error);
kgen_status call_launch(kgen_lbm *flow, const call *bound, uint64_t groups, kgen_error *error);

/* Launches a work-item for each of `items`, on that many held layers of the current grid. */
kgen_status chore_launch(kgen_lbm *flow, chore which, uint32_t first, uint32_t count,
                         uint64_t items, kgen_error *error);

/* plan.c */

/* Decides on one grid or two, the slab and the sweeps, alike on all ranks. */
kgen_status flow_plan(kgen_lbm *flow, const kgen_lbm_config *config, kgen_error *error);

/* memory.c */

/* Whether the device has room for two grids of that many layers. */
kgen_status memory_fits_two(const kgen_lbm *flow, uint32_t layers, bool *fits, kgen_error *error);
kgen_status memory_allocate(kgen_lbm *flow, const kgen_lbm_config *config, kgen_error *error);
void memory_free(kgen_lbm *flow);

/* A buffer for layers on their way to or from the host, and how many of `bytes` each it holds. */
kgen_buffer *memory_staging(const kgen_lbm *flow, uint64_t bytes, uint32_t *layers);

/* ranks.c */

/* Every rank's `bytes`, in rank order. The caller frees *all. */
kgen_status ranks_gather(const kgen_lbm *flow, const void *own, size_t bytes, void **all,
                         kgen_error *error);

/* The least of each rank's numbers. */
kgen_status ranks_least(const kgen_lbm *flow, uint64_t *number, kgen_error *error);

/* The first failure of any rank. */
kgen_status ranks_agree(const kgen_lbm *flow, kgen_status status, kgen_error *error);

/* Adds up `width` numbers for each layer, in order over the whole grid. `own` has room for
 * ranks_most_layers(). */
kgen_status ranks_sum_layers(const kgen_lbm *flow, const double *own, size_t width, double *sums,
                             kgen_error *error);

static inline uint32_t ranks_count(const kgen_lbm *flow)
{
    return flow->ranks ? flow->ranks->count : 1;
}

static inline uint32_t ranks_own(const kgen_lbm *flow)
{
    return flow->ranks ? flow->ranks->rank : 0;
}

static inline size_t ranks_most_layers(const kgen_lbm *flow)
{
    return divide_up(flow->info.layers, ranks_count(flow));
}

/* That rank's layers, with halos of that depth. */
slab ranks_share(const kgen_lbm *flow, uint32_t rank, uint32_t depth);

/* halos_send() copies out the edges of the current grid, and halos_receive() fills its halos. Work
 * given to the stream between the two runs while they travel. */
kgen_status halos_send(kgen_lbm *flow, kgen_error *error);
kgen_status halos_receive(kgen_lbm *flow, kgen_error *error);

/* state.c */

/* Copies held layers of the current grid to or from the start of a buffer, where they lie as in a
 * grid that has not slid. */
kgen_status layers_copy(kgen_lbm *flow, uint32_t first, uint32_t count, kgen_buffer *other,
                        bool outwards, kgen_error *error);

/* Checks that layers of the whole grid are this rank's, and numbers the first among those held. */
kgen_status layers_locate(const kgen_lbm *flow, uint32_t *first, uint32_t count, kgen_error *error);

/* flow.c */

/* Waits even after a failure, since transfers in flight still use the caller's memory. Returns the
 * first failure. */
kgen_status flow_finish(kgen_lbm *flow, kgen_status status, kgen_error *error);

/* fields.c */

kgen_status fields_from_formulas(kgen_lbm *flow, const kgen_lbm_config *config, kgen_error *error);

#endif

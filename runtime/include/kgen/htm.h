/* Hierarchical temporal memory from a bundle of the htm family: link kgen::htm.
 *
 * A kgen_htm holds any number of streams, each an independent spatial pooler and temporal memory
 * that started from the same seed. Results and states have the same bits on every device, under
 * every schedule, and however the rows are split between calls. One thread at a time may use it.
 * docs/htm-model.md gives the rules. */
#ifndef KGEN_HTM_H
#define KGEN_HTM_H

#include <kgen/kgen.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KGEN_HTM_PERMANENCE_ONE 50000 /* permanences are whole numbers from 0 to this */
#define KGEN_HTM_NOT_IN_POOL 0xffff   /* in place of a permanence */
#define KGEN_HTM_NO_COLUMN 0xffffffff
#define KGEN_HTM_MOST_ROWS 100000000 /* in one batch */

/* The run-time keys of a spec. Start from kgen_htm_defaults(), so that members which later
 * releases add are set too. */
typedef struct kgen_htm_config {
    uint32_t seed;
    /* spatial_pooler */
    uint32_t potential_radius;
    double potential_pct;
    double syn_perm_connected, syn_perm_active_inc, syn_perm_inactive_dec;
    double initial_threshold, threshold_rate;
    /* temporal_memory */
    uint32_t activation_threshold, min_threshold, max_new_synapse_count, max_segments_per_cell;
    double initial_permanence, connected_permanence;
    double permanence_increment, permanence_decrement, predicted_segment_decrement;
    const kgen_schedule *schedule; /* one of the bundle's; NULL picks for each batch */
    bool software_barrier;         /* the fused schedule does without cooperative launch */
} kgen_htm_config;

/* How the fused schedule spreads one stream over a device. */
typedef enum kgen_htm_launch_mode {
    KGEN_HTM_COOPERATIVE = 1,
    KGEN_HTM_SOFTWARE_BARRIER = 2,
    KGEN_HTM_SEPARATE_LAUNCHES = 3 /* OpenCL promises no progress between groups */
} kgen_htm_launch_mode;

typedef struct kgen_htm_launch_plan {
    kgen_htm_launch_mode mode;
    uint32_t groups;
    uint32_t cooperative_limit; /* 0 without cooperative launch */
} kgen_htm_launch_plan;

/* The groups are the least of the cap, the compute units and the cooperative limit, which is 0 on
 * a device without cooperative launch. A cap of 0 means 16 with it, and 8 without.
 * kgen_htm_create() takes its cap from the environment variable HTM_FUSED_GRID_CAP. */
KGEN_API kgen_htm_launch_plan kgen_htm_plan_launch(uint32_t compute_units,
                                                   uint32_t cooperative_limit, uint32_t cap);

typedef struct kgen_htm kgen_htm;

typedef struct kgen_htm_info {
    uint32_t input_bits, columns, cells_per_column;
    uint32_t active_columns;
    uint32_t
        most_active_columns; /* active_columns under global inhibition; else up to 4 times it */
    uint32_t max_segments, max_synapses_per_segment;
    uint32_t streams;
    uint64_t stream_bytes;         /* of device memory, for each stream */
    const kgen_schedule *schedule; /* of the latest batch; NULL before the first */
    kgen_htm_launch_plan plan;     /* set by the first batch under the fused schedule */
} kgen_htm_info;

/* The values that the bundle's spec gave. Fails with KGEN_ERROR_BUNDLE for another family's. */
KGEN_API kgen_status kgen_htm_defaults(const kgen_bundle *bundle, kgen_htm_config *config,
                                       kgen_error *error);

/* Starts with no streams. A NULL config means the defaults. The program and the queue must outlive
 * *model, which the caller destroys. Fails with KGEN_ERROR_ARGUMENT, naming the member, for a value
 * out of range. */
KGEN_API kgen_status kgen_htm_create(kgen_program *program, kgen_stream *queue,
                                     const kgen_htm_config *config, kgen_htm **model,
                                     kgen_error *error);

/* Waits for the queue, then frees the model. Accepts NULL. */
KGEN_API void kgen_htm_destroy(kgen_htm *model);

/* Lives as long as the model, and follows it. */
KGEN_API const kgen_htm_info *kgen_htm_describe(const kgen_htm *model);

/* Adds streams that have learnt nothing, numbered on from info.streams, at any time. Fails with
 * KGEN_ERROR_MEMORY, adding none, if the device cannot hold them. */
KGEN_API kgen_status kgen_htm_add_streams(kgen_htm *model, uint32_t count, kgen_error *error);

/* Ends a sequence: no cell is active or predicted, and what was learnt stays. */
KGEN_API kgen_status kgen_htm_reset(kgen_htm *model, uint32_t stream, kgen_error *error);

/* Steps -------------------------------------------------------------------------------------- */

enum {
    KGEN_HTM_NO_LEARNING = 1,
    KGEN_HTM_POOLER_ONLY = 2, /* the temporal memory is left as it is; every score is 0 */
    KGEN_HTM_MEMORY_ONLY = 4, /* an input is the active columns themselves, `columns` bits long */
    KGEN_HTM_PACKED = 8       /* bit i of a vector is bit i % 32 of its uint32_t number i / 32 */
};

/* The next rows of one stream. There may be none. */
typedef struct kgen_htm_span {
    uint32_t stream, rows;
} kgen_htm_span;

/* Arrays hold the rows of the first span, then those of the second, and so on. A stream appears at
 * most once. A vector of n bits takes n bytes, of which any but 0 is on; with KGEN_HTM_PACKED it
 * takes (n + 31) / 32 words. */
typedef struct kgen_htm_batch {
    const kgen_htm_span *spans;
    size_t span_count;
    uint32_t flags;
} kgen_htm_batch;

/* Any output may be NULL. */
typedef struct kgen_htm_arrays {
    const void *inputs; /* a vector of input_bits a row */
    float *scores;      /* raw anomaly: the share of the active columns that were not predicted */
    void *active;       /* a vector of `columns` bits a row */
    void *predicted;    /* likewise: the columns predicted for the row after */
    uint32_t *winners;  /* most_active_columns a row: ascending, then KGEN_HTM_NO_COLUMN */
} kgen_htm_arrays;

/* Takes the rows, and waits for the outputs. */
KGEN_API kgen_status kgen_htm_step(kgen_htm *model, kgen_htm_batch batch, kgen_htm_arrays arrays,
                                   kgen_error *error);

/* The same arrays on the device. kgen_buffer_adopt() makes a buffer of a borrowed pointer. */
typedef struct kgen_htm_buffers {
    const kgen_buffer *inputs;
    kgen_buffer *scores, *active, *predicted, *winners;
} kgen_htm_buffers;

/* Waits for earlier work, then gives the rows to the queue without waiting for them. A buffer that
 * is too small is KGEN_ERROR_ARGUMENT. */
KGEN_API kgen_status kgen_htm_step_buffers(kgen_htm *model, kgen_htm_batch batch,
                                           kgen_htm_buffers buffers, kgen_error *error);

/* States. Each of these waits for the queue. ------------------------------------------------- */

typedef struct kgen_htm_counts {
    uint64_t steps, learning_steps;
    uint64_t evicted_segments; /* that a full pool gave up for new ones */
    uint64_t refused_segments; /* new ones for which a full pool could give up none */
    uint32_t segments;
} kgen_htm_counts;

KGEN_API kgen_status kgen_htm_read_counts(kgen_htm *model, uint32_t stream, kgen_htm_counts *counts,
                                          kgen_error *error);

/* A stream's whole state, in a compact, versioned and checksummed form that does not depend on the
 * device: equal states give equal bytes. The caller gives *bytes to free(). */
KGEN_API kgen_status kgen_htm_save(kgen_htm *model, uint32_t stream, void **bytes, size_t *size,
                                   kgen_error *error);

/* Replaces a stream's state. Fails with KGEN_ERROR_ARGUMENT, and leaves it as it was, if the bytes
 * are damaged or too new, or were saved under another spec: the message then names the key. */
KGEN_API kgen_status kgen_htm_load(kgen_htm *model, uint32_t stream, kgen_bytes saved,
                                   kgen_error *error);

/* Cell i of a column is number column * cells_per_column + i. */
typedef struct kgen_htm_synapse {
    uint32_t source, permanence;
} kgen_htm_synapse;

typedef struct kgen_htm_segment {
    uint32_t size; /* its synapses; 0 in a free slot, whose other members mean nothing */
    uint32_t cell;
    uint32_t last_used; /* the learning step, from 1, in which it was made or last matched */
} kgen_htm_segment;

typedef struct kgen_htm_column {
    uint32_t active_cells, winner_cells; /* bit i is cell i */
    uint32_t active_duty, overlap_duty;  /* 2^30 is always; 0 where the spec has no use for them */
    int32_t threshold_change;            /* since the start; 2^20 is one standard deviation */
} kgen_htm_column;

/* A stream's whole state, to look at or to change. */
typedef struct kgen_htm_state {
    kgen_htm_counts counts;
    uint32_t least_overlap_duty;
    uint16_t *permanences;      /* [columns][input_bits] */
    kgen_htm_column *columns;   /* [columns] */
    kgen_htm_segment *segments; /* [max_segments] */
    kgen_htm_synapse *synapses; /* [max_segments][max_synapses_per_segment], by ascending source */
} kgen_htm_state;

/* The caller gives *state to free(), which frees its arrays too. */
KGEN_API kgen_status kgen_htm_get_state(kgen_htm *model, uint32_t stream, kgen_htm_state **state,
                                        kgen_error *error);

/* Fails with KGEN_ERROR_ARGUMENT, leaving the stream as it was, for a state that breaks the model's
 * limits. counts.segments is not read. */
KGEN_API kgen_status kgen_htm_set_state(kgen_htm *model, uint32_t stream,
                                        const kgen_htm_state *state, kgen_error *error);

#ifdef __cplusplus
}
#endif
#endif

/* A model on a device, with the oracle following each of its streams. */
#ifndef KGEN_TOOLS_HTM_VERIFY_TWIN_H
#define KGEN_TOOLS_HTM_VERIFY_TWIN_H

#include "tools/family.h"
#include "tools/htm/oracle.h"

enum { TWIN_MOST_STREAMS = 4 };

typedef struct {
    job *job;
    const workbench *bench;
    kgen_htm_config config;
    kgen_htm *model;
    const kgen_htm_info *info;
    htm_oracle *oracle;
    kgen_htm_state *states[TWIN_MOST_STREAMS]; /* the oracle's */
    digest digest;
    uint64_t rows_digested;
    bool borrows; /* batches go through device buffers that the model is only lent */
    /* The outputs of the latest batch, with a byte for each column. */
    float *scores;
    uint8_t *active, *predicted;
    uint32_t *winners;
} twin;

/* Starts with one stream. A NULL config means the defaults. Close it after a failure too. */
bool twin_open(twin *w, job *j, const workbench *bench, const kgen_htm_config *config);
void twin_close(twin *w);
bool twin_add_stream(twin *w);

/* Runs the batch on both, and fails unless all outputs agree. Inputs are a byte a bit, whatever the
 * flags ask of the device. */
bool twin_step(twin *w, kgen_htm_batch batch, const uint8_t *inputs);
bool twin_step_first(twin *w, uint32_t rows, uint32_t flags, const uint8_t *inputs);

bool twin_reset(twin *w, uint32_t stream);

/* Gives the device the oracle's state of a stream. */
bool twin_impose(twin *w, uint32_t stream);

/* Fails unless the whole state of every stream agrees, and its index with it. */
bool twin_compare_states(twin *w);

/* Fails unless the device's index has just the bits and repeats of the oracle's synapses. */
bool twin_check_index(twin *w, uint32_t stream);

/* `status` was returned with `error`. */
bool twin_succeeded(twin *w, kgen_status status, const kgen_error *error);

/* The caller gives both states. Returns the part in which they differ, or NULL. */
const char *htm_state_difference(const kgen_htm_info *sizes, const kgen_htm_state *a,
                                 const kgen_htm_state *b);

/* A seeded whole number below `bound`. */
uint32_t htm_draw(uint64_t seed, uint64_t position, uint32_t bound);

/* Turns on `count` more of the first `bits` bytes, as the seed decides. */
void htm_scatter(uint8_t *vector, uint32_t bits, uint32_t count, uint64_t seed);

#endif

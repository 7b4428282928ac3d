/* What the files of the htm model share. */
#ifndef KGEN_RUNTIME_HTM_MODEL_H
#define KGEN_RUNTIME_HTM_MODEL_H

#include "runtime/core/try.h"
#include "templates/htm/keys.h"
#include "templates/htm/shape.h"

#include <kgen/htm.h>

#define RULE_MEMBER(name) uint32_t name;
typedef struct {
    HTM_RULES(RULE_MEMBER)
} rules;

/* Streams lie in banks, each a buffer. All but the last are full. */
enum { MOST_BANKS = 64 };

/* The arrays of a batch, in the order of the kernel's arguments. */
enum { INPUTS, SCORES, ACTIVE, PREDICTED, WINNERS, BATCH_ARRAYS };

struct kgen_htm {
    kgen_program *program;
    kgen_stream *queue;
    kgen_htm_config config;
    kgen_htm_info info;
    htm_shape shape;
    rules rules;
    uint32_t grid_cap;
    uint16_t *first_permanences; /* [columns][input_bits] */
    kgen_buffer *newborn;        /* a stream that has learnt nothing */
    kgen_buffer *banks[MOST_BANKS];
    uint32_t bank_streams;
    kgen_buffer *spans, *staged[BATCH_ARRAYS]; /* grown as batches need */
};

/* config.c */
kgen_status model_configure(kgen_htm *model, const kgen_htm_config *config, kgen_error *error);

/* model.c */
kgen_status model_no_memory(kgen_error *error);
kgen_status model_check_stream(const kgen_htm *model, uint32_t stream, kgen_error *error);
/* Waits for the queue whatever the status, since it may still use the caller's memory. */
kgen_status model_finish(kgen_htm *model, kgen_status status, kgen_error *error);
kgen_buffer *model_bank(const kgen_htm *model, uint32_t stream);
size_t model_offset(const kgen_htm *model, uint32_t stream);

/* pools.c */
void pools_draw(const kgen_htm *model, uint16_t *permanences);
uint32_t pools_reach(const kgen_htm *model); /* the inputs from which a column draws */

/* state.c */
kgen_htm_state *state_create(const kgen_htm *model); /* as a new stream's; NULL without memory */
kgen_status state_write(kgen_htm *model, const kgen_htm_state *state, kgen_buffer *target,
                        size_t offset, kgen_error *error);

#endif

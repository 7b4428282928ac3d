/* The inside of a kgen_htm_detector. */
#ifndef KGEN_RUNTIME_HTM_DETECTOR_H
#define KGEN_RUNTIME_HTM_DETECTOR_H

#include "runtime/htm/encoders.h"
#include "runtime/htm/likelihood.h"

typedef struct {
    likelihood_state likelihood;
    encoder_state encoders[];
} stream_state;

struct kgen_htm_detector {
    const kgen_bundle *bundle;
    kgen_htm *model;
    encoder_set encoders;
    likelihood_settings settings;
    size_t state_bytes; /* of a stream_state */
    uint32_t stream_count;
    size_t capacity;
    char *states;
    uint32_t *cursors; /* for each stream, while a batch is sorted; else 0 */
};

/* Fails with KGEN_ERROR_ARGUMENT, and returns NULL, if there is no such stream. */
stream_state *detector_stream(const kgen_htm_detector *d, uint32_t stream, kgen_error *error);

kgen_status detector_fail_memory(kgen_error *error);

#endif

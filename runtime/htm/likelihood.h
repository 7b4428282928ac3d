/* From raw scores to anomaly scores: how unlikely the latest are, given a stream's usual ones. */
#ifndef KGEN_RUNTIME_HTM_LIKELIHOOD_H
#define KGEN_RUNTIME_HTM_LIKELIHOOD_H

#include "templates/htm/anomaly_keys.h"

#include <kgen/htm_detector.h>

typedef struct {
#define LIKELIHOOD_MEMBER(member, ...) uint32_t member;
    HTM_ANOMALY_KEYS(LIKELIHOOD_MEMBER)
    bool range_rule;
} likelihood_settings;

typedef struct {
    double weight, sum, squares;
} moments;

/* Of one stream. It starts as zeros, and is saved as it lies. */
typedef struct {
    uint64_t rows;
    uint32_t quiet_rows_left, gravity; /* of the latest incident */
    moments usual, pending;            /* of the averaged raw score */
    float recent[HTM_MOST_AVERAGED_ROWS];
} likelihood_state;

kgen_status likelihood_read(const kgen_bundle *bundle, likelihood_settings *settings,
                            kgen_error *error);

/* `outside`: a value of the row lies far outside the range seen so far. */
kgen_htm_score likelihood_score(const likelihood_settings *settings, likelihood_state *state,
                                float raw, bool outside);

bool likelihood_state_is_sound(const likelihood_state *state);

#endif

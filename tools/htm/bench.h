/* Timing the model's kernel on rows that are already on the device. */
#ifndef KGEN_TOOLS_HTM_BENCH_H
#define KGEN_TOOLS_HTM_BENCH_H

#include "tools/family.h"

/* Stream i takes the rows of source i % sources, from a model that has learnt nothing. */
typedef struct {
    const uint32_t *inputs; /* [sources][rows] packed vectors */
    uint32_t sources, rows, streams;
    uint32_t checked_rows; /* of the first stream, against the oracle */
    /* Results. */
    double steps_per_second;
    double mean_score, mean_segments;
    digest digest; /* of the scores of the first stream of each source */
    const char *schedule;
    uint64_t stream_bytes;
} htm_timing;

/* Also fails unless all streams of one source get the same scores. */
bool htm_time_steps(job *j, const workbench *bench, htm_timing *t);

#endif

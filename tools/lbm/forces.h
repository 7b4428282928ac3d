/* The loads on the walls over a run: the rows of forces.csv, and their summary. */
#ifndef KGEN_TOOLS_LBM_FORCES_H
#define KGEN_TOOLS_LBM_FORCES_H

#include "tools/lbm/fields.h"

typedef struct {
    FILE *csv;     /* or NULL */
    bool walls[2]; /* across each axis */
    uint64_t every, samples;
    kgen_lbm_load last[KGEN_LBM_FACE_COUNT];
    double total[KGEN_LBM_FACE_COUNT][3];
} force_log;

force_log force_log_start(const kgen_bundle *bundle, FILE *csv);

/* The step of the next sample. */
uint64_t force_log_next(const force_log *log, uint64_t step, uint64_t last_step);

bool force_log_add(job *j, force_log *log, kgen_lbm *flow);

/* Each wall's name, with its `last` and `mean` force. There must be a sample. */
json_t *force_log_report(const force_log *log);

#endif

/* The loads on walls and obstacles over a run: the rows of forces.csv, and their summary. */
#ifndef KGEN_TOOLS_LBM_FORCES_H
#define KGEN_TOOLS_LBM_FORCES_H

#include "tools/lbm/series.h"

typedef struct {
    const char *name;
    size_t load; /* its place in what kgen_lbm_read_loads() gives */
} body;

typedef struct {
    body *bodies;
    size_t body_count;
    kgen_lbm_load *loads;
    series samples; /* each body's force and torque */
} force_log;

force_log force_log_start(job *j, const simulation *s);
bool force_log_add(job *j, const simulation *s, force_log *log);

/* These are for one rank, and need a sample. */
void force_log_print(FILE *stream, const simulation *s, const force_log *log);
json_t *force_log_report(job *j, const simulation *s, const force_log *log, uint64_t average_from);

/* A line on each of the first obstacles in that report. */
void force_log_summarise(FILE *stream, const simulation *s, const json_t *report);

#endif

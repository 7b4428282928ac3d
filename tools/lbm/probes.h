/* The fields at named points over a run: the rows of probes.csv, and their summary. */
#ifndef KGEN_TOOLS_LBM_PROBES_H
#define KGEN_TOOLS_LBM_PROBES_H

#include "tools/lbm/cells.h"
#include "tools/lbm/series.h"

typedef struct {
    size_t probe;
    double weight;
} probe_term;

typedef struct {
    cell_sample cells;
    probe_term *terms; /* one for each of those */
    series samples;    /* each probe's density less 1, and velocity */
} probe_log;

/* Fails for a probe that lies inside an obstacle. */
bool probe_log_start(job *j, const simulation *s, probe_log *log);
bool probe_log_add(job *j, const simulation *s, probe_log *log);

/* These are for one rank, and need a sample. */
void probe_log_print(FILE *stream, const simulation *s, const probe_log *log);
json_t *probe_log_report(const simulation *s, const probe_log *log, uint64_t average_from);

#endif

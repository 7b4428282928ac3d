/* All that a run has noted on its way. With the flow's own state it makes up a checkpoint. */
#ifndef KGEN_TOOLS_LBM_RECORDS_H
#define KGEN_TOOLS_LBM_RECORDS_H

#include "tools/lbm/forces.h"
#include "tools/lbm/probes.h"

/* The test of convergence, which all ranks hold. */
typedef struct {
    cell_sample cells;
    cell_state *earlier; /* those cells at `step` */
    uint64_t step;
    bool has_earlier;
    double change; /* relative, up to that step; negative if there has been no test */
} settling;

typedef struct {
    double first_mass;
    force_log forces;
    probe_log probes;
    series energy;
    settling settling;
} records;

bool records_start(job *j, const simulation *s, records *r);

/* Takes the samples that are due at the flow's step. */
bool records_add(job *j, const simulation *s, records *r);

/* The last step has a sample of everything. A checkpoint must not hold these. */
bool records_close(job *j, const simulation *s, records *r);

/* The first step after `step` that is a multiple of `every`, if that is not 0 and comes before
 * `limit`; else `limit`. */
uint64_t next_multiple(uint64_t step, uint64_t every, uint64_t limit);
bool is_multiple(uint64_t step, uint64_t every);

/* The next step at which a sample is due, or else `limit`. */
uint64_t records_next(const simulation *s, const records *r, uint64_t limit);

bool records_converged(const simulation *s, const records *r);

/* These are for rank 0, after records_close(). */
void records_print_energy(FILE *stream, const simulation *s, const records *r);
json_t *records_report(job *j, const simulation *s, const records *r);

#endif

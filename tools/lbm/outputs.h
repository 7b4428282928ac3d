/* The folder of -o. Rank 0 writes it, taking the other ranks' layers a few at a time. */
#ifndef KGEN_TOOLS_LBM_OUTPUTS_H
#define KGEN_TOOLS_LBM_OUTPUTS_H

#include "tools/lbm/records.h"

typedef struct outputs outputs;

/* Stages the files before the run, so that a folder that cannot be written costs no time. */
outputs *outputs_start(job *j, const simulation *s, const char *folder);

/* Lists in the series the snapshots that the folder holds of the steps so far. */
void outputs_resume(job *j, const simulation *s, outputs *o);

/* Writes a snapshot and the index of the series. Both show at once, and outlive a failed run. */
bool outputs_snapshot(job *j, const simulation *s, outputs *o);

/* Fills the staged files. */
bool outputs_finish(job *j, const simulation *s, const records *r, const outputs *o);

#endif

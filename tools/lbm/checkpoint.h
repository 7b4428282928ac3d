/* The file of --state, which rank 0 reads and writes. docs/formats.md gives its pieces. */
#ifndef KGEN_TOOLS_LBM_CHECKPOINT_H
#define KGEN_TOOLS_LBM_CHECKPOINT_H

#include "tools/lbm/records.h"

/* Restores the flow and the records, if the file exists. */
bool checkpoint_load(job *j, const simulation *s, const char *path, records *r, bool *found);

/* Replaces the file in one step. */
bool checkpoint_save(job *j, const simulation *s, const char *path, const records *r);

/* identity.c: what makes a case the same case, as pairs of NUL-ended texts, a key and a value. */
kgen_bytes identity_of(job *j, const simulation *s);

/* Fails, naming the first key that differs. */
bool identity_check(job *j, const simulation *s, const char *path, kgen_bytes saved);

#endif

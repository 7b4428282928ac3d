/* For each form, a kernel that tries it, and the values to try. */
#ifndef KGEN_TESTS_SIM_PROBES_H
#define KGEN_TESTS_SIM_PROBES_H

#include "tools/sim/ptx/forms.h"

enum {
    PROBE_GROUP_THREADS = 64,
    PROBE_MOST_THREADS = 2048,
    PROBE_VALUES = 4,
    PROBE_TABLE_BYTES = 1024
};

/* What a thread is given, and what it leaves. */
typedef struct {
    uint64_t values[PROBE_VALUES]; /* its sources, or its results */
    uint64_t cell[2];              /* the memory that it accesses, before or after */
} probe_row;

/* What a module of probes starts with. */
void probe_write_header(FILE *ptx);

/* Writes the kernel probe_NUMBER(in, out, table), where `table` is PROBE_TABLE_BYTES by value. */
void probe_write(FILE *ptx, const ptx_form *form, size_t number);

/* Returns how many threads the probe has. */
unsigned probe_fill(const ptx_form *form, probe_row rows[PROBE_MOST_THREADS]);

/* Makes NaNs alike where the simulator does not promise which one comes out: in double precision,
 * atomics, neg and abs. */
void probe_canonicalise(const ptx_form *form, probe_row *rows, unsigned threads);

#endif

/* The bundle of probe.cl. */
#ifndef KGEN_TESTS_PROBE_H
#define KGEN_TESTS_PROBE_H

#include "probe.kgen.h"
#include "tests/runtime/support/checks.h"

/* The same as format 1 stored it. That file is never generated again. */
kgen_bytes stored_probe(void);

int probe_set_up(void **state);

/* Runs the kernel `add` under a schedule, or NULL for the program's, and checks every word. */
void check_add(rig *r, const kgen_schedule *schedule);

#endif

/* Runs the probe of every form on one driver. Each function fails the test if the driver does. */
#ifndef KGEN_TESTS_SIM_TRIALS_H
#define KGEN_TESTS_SIM_TRIALS_H

#include "tests/sim/cuda/driver.h"
#include "tests/sim/ptx/probes.h"

typedef struct {
    const driver *driver;
    const ptx_forms *forms;
    CUmodule module;
    size_t first_loaded; /* the form that the module starts with */
    CUdeviceptr device_in, device_out;
    /* Of the last form that was run. */
    unsigned threads;
    probe_row in[PROBE_MOST_THREADS], out[PROBE_MOST_THREADS];
} trials;

/* The driver has been started. */
trials *trials_begin(job *j, const driver *d, const ptx_forms *forms);
void trials_run(trials *t, size_t form);
void trials_end(trials *t);

#endif

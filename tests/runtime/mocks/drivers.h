/* A CUDA and a HIP driver with two devices each, which compute nothing. Linked into a program that
 * exports them, they are the drivers that the runtime finds. They show what no single machine can:
 * other GPUs, old drivers, a failure of any one call, and which calls were made. */
#ifndef KGEN_TESTS_MOCK_DRIVERS_H
#define KGEN_TESTS_MOCK_DRIVERS_H

#include <stdbool.h>

#define EXPORTED __attribute__((visibility("default")))

typedef struct {
    int capability, cuda_version;
    const char *architecture;
    int hip_version;
    bool old_layout_only; /* hipGetDevicePropertiesR0600 fails */
    unsigned start_failure;
    int failing_call; /* counted from 1; 0 for none */

    bool has_failed;
    int calls, waits;
    int live_objects; /* contexts, streams, events, memory and modules */
    int strays;       /* calls that needed device 1 and did not find it current */
    int current;      /* the ordinal of the current device */
    int pushed;       /* CUDA contexts */
} mock_state;

extern mock_state mock;

/* Counts a call, and returns the driver's code for it. */
unsigned mock_call(const char *symbol);

#endif

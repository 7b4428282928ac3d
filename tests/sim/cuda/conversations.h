/* Sequences of calls to a driver, mostly mistaken ones. Each writes a line for every answer, and
 * needs a process of its own. They leave out what may crash a real driver, such as stale handles.
 */
#ifndef KGEN_TESTS_SIM_CONVERSATIONS_H
#define KGEN_TESTS_SIM_CONVERSATIONS_H

#include "tests/sim/cuda/driver.h"

#include <stdio.h>

typedef struct {
    const char *name;
    void (*hold)(const driver *d, FILE *transcript);
    bool started; /* it begins after driver_start() */
} conversation;

/* Ends with an empty row. */
extern const conversation conversations[];

#endif

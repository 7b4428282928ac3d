/* The stand-in and the real driver behind one table of calls, so that a test can ask both. */
#ifndef KGEN_TESTS_SIM_DRIVER_H
#define KGEN_TESTS_SIM_DRIVER_H

#include "tools/sim/cuda/api.h"

#include <stdbool.h>

typedef struct {
#define DRIVER_MEMBER(result, name, parameters) __typeof__(result parameters) *(name);
    STAND_IN_FUNCTIONS(DRIVER_MEMBER)
    void *library;
} driver;

typedef enum { STAND_IN, REAL_DRIVER } driver_choice;

/* False if the library, or one of its calls, is absent. It calls nothing in the library. */
bool driver_open(driver *d, driver_choice choice);

/* Starts the driver, and makes the first device's primary context current. False unless that device
 * is of the kind that is simulated: compute capability 9. */
bool driver_start(const driver *d);

/* Such as "NVIDIA H100, driver 13.0". */
void driver_describe(const driver *d, char *text, size_t size);

/* Where to write a fixture anew: in the folder that KGEN_RECORD names. False if that is not set. */
bool recording_path(const char *name, char *path, size_t size);

#endif

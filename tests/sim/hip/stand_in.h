/* The built stand-in for HIP, opened as a program would open the real library. */
#ifndef KGEN_TESTS_SIM_HIP_STAND_IN_H
#define KGEN_TESTS_SIM_HIP_STAND_IN_H

#include "tools/sim/hip/hip.h"

#define STAND_IN_FUNCTIONS(X) \
    HIP_FUNCTIONS(X) HIP_OTHER_FUNCTIONS(X) X(unsigned, hipModuleLaunchCooperativeKernel, ())
#define STAND_IN_POINTER(result, name, parameters) __typeof__(name) *(name);

typedef struct {
    void *library;
    STAND_IN_FUNCTIONS(STAND_IN_POINTER)
} stand_in;

/* Exits if the library or one of its functions is missing. */
stand_in stand_in_open(int major_version);

#endif

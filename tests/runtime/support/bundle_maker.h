/* Generates a bundle from a test's own kernels, as kgen does from a family's. */
#ifndef KGEN_TESTS_BUNDLE_MAKER_H
#define KGEN_TESTS_BUNDLE_MAKER_H

#include "gen/family.h"

#define ARGUMENTS(...)                                      \
    .arguments = (const kgen_argument_info[]){__VA_ARGS__}, \
    .argument_count = COUNT_OF(((const kgen_argument_info[]){__VA_ARGS__}))

/* The name, parameters, schedules and kernels. The program that defines this takes SOURCE.cl and
 * FOLDER, and writes there what `kgen --target opencl,sm_70,gfx942` would. */
extern const kgen_manifest wanted_bundle;

#endif

/* The table of ordinary.cl. */
#include "tests/runtime/support/bundle_maker.h"

static const kgen_kernel_info kernels[] = {
    {"interpreter", ARGUMENTS({"results", KGEN_PASS_BUFFER, KGEN_TYPE_U32})},
    {"count_keys", ARGUMENTS({"table", KGEN_PASS_BUFFER, KGEN_TYPE_U32})},
};

const kgen_manifest wanted_bundle = {
    .name = "ordinary", .kernels = kernels, .kernel_count = COUNT_OF(kernels)};

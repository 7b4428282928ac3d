/* The table of prelude.cl. */
#include "tests/runtime/support/bundle_maker.h"

#define IN_AND_OUT(type) ARGUMENTS({"in", KGEN_PASS_INPUT, type}, {"out", KGEN_PASS_BUFFER, type})

static const kgen_kernel_info kernels[] = {
    {"places", ARGUMENTS({"out", KGEN_PASS_BUFFER, KGEN_TYPE_U32})},
    {"floats", IN_AND_OUT(KGEN_TYPE_F32)},
    {"doubles", IN_AND_OUT(KGEN_TYPE_F64)},
    {"halves", IN_AND_OUT(KGEN_TYPE_F32)},
    {"integers", IN_AND_OUT(KGEN_TYPE_U64)},
    {"atomics", ARGUMENTS({"naturals", KGEN_PASS_BUFFER, KGEN_TYPE_U32},
                          {"wholes", KGEN_PASS_BUFFER, KGEN_TYPE_I32})},
    {"wide_atomics", ARGUMENTS({"words", KGEN_PASS_BUFFER, KGEN_TYPE_U64})},
};

const kgen_manifest wanted_bundle = {
    .name = "prelude", .kernels = kernels, .kernel_count = COUNT_OF(kernels)};

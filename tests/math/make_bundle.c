/* The tables of results.cl and sweep.cl. The build defines NAME, KERNEL and MATH. */
#include "tests/runtime/support/bundle_maker.h"

enum { RESULTS, SWEEP };

static const kgen_kernel_info kernels[] = {
    [RESULTS] = {"results", ARGUMENTS({"function", KGEN_PASS_VALUE, KGEN_TYPE_U32},
                                      {"in", KGEN_PASS_INPUT, KGEN_TYPE_F32},
                                      {"out", KGEN_PASS_BUFFER, KGEN_TYPE_F32})},
    [SWEEP] = {"sweep", ARGUMENTS({"function", KGEN_PASS_VALUE, KGEN_TYPE_U32},
                                  {"arity", KGEN_PASS_VALUE, KGEN_TYPE_U32},
                                  {"bound", KGEN_PASS_VALUE, KGEN_TYPE_U32},
                                  {"rounds", KGEN_PASS_VALUE, KGEN_TYPE_U32},
                                  {"stride", KGEN_PASS_VALUE, KGEN_TYPE_U32},
                                  {"tallies", KGEN_PASS_BUFFER, KGEN_TYPE_U64},
                                  {"doubts", KGEN_PASS_BUFFER, KGEN_TYPE_U32})},
};

static const kgen_parameter math = {"math", KGEN_PARAMETER_TEXTS, .compiled = true, .count = 1,
                                    .texts = (const char *const[]){MATH}};

const kgen_manifest wanted_bundle = {.name = NAME,
                                     .parameters = &math,
                                     .parameter_count = 1,
                                     .kernels = &kernels[KERNEL],
                                     .kernel_count = 1};

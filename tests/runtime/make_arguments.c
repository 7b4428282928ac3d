/* The table of arguments.cl. */
#include "tests/runtime/support/bundle_maker.h"

#define MIRROR_ARGUMENTS                                                                          \
    ARGUMENTS({"out", KGEN_PASS_BUFFER, KGEN_TYPE_U32}, {"bytes", KGEN_PASS_LOCAL, KGEN_TYPE_U8}, \
              {"each", KGEN_PASS_VALUE, KGEN_TYPE_U32}, {"quads", KGEN_PASS_LOCAL, KGEN_TYPE_U32})

static const kgen_schedule schedules[] = {
    {.name = "large", .suits = KGEN_CLASS_ANY_GPU, .local_bytes = 200 * 1024},
    {.name = "small", .local_bytes = 8 * 1024},
};

static const kgen_kernel_info kernels[] = {
    {"mirror", "large", MIRROR_ARGUMENTS},
    {"mirror", "small", MIRROR_ARGUMENTS},
    {"values",
     ARGUMENTS({"a", KGEN_PASS_VALUE, KGEN_TYPE_I8}, {"r", KGEN_PASS_VALUE, KGEN_TYPE_STRUCT(24)},
               {"b", KGEN_PASS_VALUE, KGEN_TYPE_U16},
               {"v", KGEN_PASS_VALUE, KGEN_TYPE_VECTOR(KGEN_TYPE_F32, 4)},
               {"c", KGEN_PASS_VALUE, KGEN_TYPE_U8}, {"d", KGEN_PASS_VALUE, KGEN_TYPE_I16},
               {"table", KGEN_PASS_INPUT, KGEN_TYPE_I32},
               {"out", KGEN_PASS_BUFFER, KGEN_TYPE_F64})},
};

const kgen_manifest wanted_bundle = {.name = "arguments",
                                     .schedules = schedules,
                                     .schedule_count = COUNT_OF(schedules),
                                     .kernels = kernels,
                                     .kernel_count = COUNT_OF(kernels)};

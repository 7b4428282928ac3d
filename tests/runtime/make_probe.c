/* The table of probe.cl. It uses every kind of record that a bundle has. */
#include "tests/runtime/support/bundle_maker.h"

static const kgen_parameter parameters[] = {
    {"size", KGEN_PARAMETER_INTEGERS, false, 2, .integers = (const int64_t[]){-3, INT64_MAX}},
    {"fluid.viscosity", KGEN_PARAMETER_REALS, false, 1, .reals = (const double[]){0.1}},
    {"words", KGEN_PARAMETER_TEXTS, true, 3, .texts = (const char *const[]){"one", "", "drei ü"}},
    {"empty", KGEN_PARAMETER_REALS, false, 0, .reals = NULL},
};

static const kgen_schedule schedules[] = {
    {"greedy", KGEN_CLASS_ANY_GPU | KGEN_CLASS_CPU, UINT32_MAX,
     (const kgen_macro[]){{"GROUP_SIZE", 256}}, 1},
    {"gpu", KGEN_CLASS_ANY_GPU, 0, (const kgen_macro[]){{"GROUP_SIZE", 512}}, 1},
    {"cpu", KGEN_CLASS_CPU, 0, (const kgen_macro[]){{"GROUP_SIZE", 64}, {"SIGNED", -5}}, 2},
};

#define ADD_ARGUMENTS                                                                           \
    ARGUMENTS({"in", KGEN_PASS_INPUT, KGEN_TYPE_U32}, {"out", KGEN_PASS_BUFFER, KGEN_TYPE_U32}, \
              {"amount", KGEN_PASS_VALUE, KGEN_TYPE_U32},                                       \
              {"count", KGEN_PASS_VALUE, KGEN_TYPE_U32})

static const kgen_kernel_info kernels[] = {
    {"add", "greedy", {256, 1, 1}, ADD_ARGUMENTS},
    {"add", "gpu", {512, 1, 1}, 2, ADD_ARGUMENTS},
    {"add", "cpu", {64, 1, 1}, ADD_ARGUMENTS},
    {"echo", ARGUMENTS({"a", KGEN_PASS_VALUE, KGEN_TYPE_I32}, {"b", KGEN_PASS_VALUE, KGEN_TYPE_F64},
                       {"c", KGEN_PASS_VALUE, KGEN_TYPE_F32}, {"d", KGEN_PASS_VALUE, KGEN_TYPE_I64},
                       {"e", KGEN_PASS_VALUE, KGEN_TYPE_U32}, {"f", KGEN_PASS_VALUE, KGEN_TYPE_U64},
                       {"out", KGEN_PASS_BUFFER, KGEN_TYPE_U64})},
    {"poke", ARGUMENTS({"words", KGEN_PASS_BUFFER, KGEN_TYPE_U32},
                       {"index", KGEN_PASS_VALUE, KGEN_TYPE_I32})},
    {.name = "idle"},
};

const kgen_manifest wanted_bundle = {.name = "probe",
                                     .parameters = parameters,
                                     .parameter_count = COUNT_OF(parameters),
                                     .schedules = schedules,
                                     .schedule_count = COUNT_OF(schedules),
                                     .kernels = kernels,
                                     .kernel_count = COUNT_OF(kernels)};

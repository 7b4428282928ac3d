/* Vector addition has no arithmetic to derive, so its generator only chooses schedules. */
#include "gen/vecadd/vecadd.h"

static const spec_key keys[] = {
    {.name = "count",
     .type = KEY_INTEGER,
     .fallback = "1048576",
     .least = 1,
     .most = 0x1p36,
     .help = "floats in each vector"},
    {.name = "seed",
     .type = KEY_INTEGER,
     .fallback = "1",
     .least = 0,
     .most = UINT32_MAX,
     .help = "chooses the two vectors"},
    {.name = "schedule.group_size",
     .type = KEY_INTEGER,
     .fallback = "0",
     .least = 0,
     .most = 1024,
     .compiled = true,
     .help = "work-items in a group; 0 suits it to the device"},
    {.name = "schedule.vectors_per_item",
     .type = KEY_INTEGER,
     .fallback = "0",
     .least = 0,
     .most = 16,
     .compiled = true,
     .help = "16-byte vectors that a work-item adds; 0 suits it to the device"},
};

static const struct {
    const char *name;
    uint32_t suits;
    int64_t group_size, vectors_per_item;
} usual_schedules[] = {
    {"gpu", KGEN_CLASS_ANY_GPU, 256, 1},
    {"cpu", KGEN_CLASS_CPU, 256, 4},
};

static const kgen_argument_info vecadd_arguments[] = {
    {"a", KGEN_PASS_INPUT, KGEN_TYPE_F32},
    {"b", KGEN_PASS_INPUT, KGEN_TYPE_F32},
    {"sum", KGEN_PASS_BUFFER, KGEN_TYPE_F32},
    {"count", KGEN_PASS_VALUE, KGEN_TYPE_U64},
};

static const kgen_argument_info drop_in_arguments[] = {
    {"A", KGEN_PASS_INPUT, KGEN_TYPE_F32},      {"B", KGEN_PASS_INPUT, KGEN_TYPE_F32},
    {"C", KGEN_PASS_BUFFER, KGEN_TYPE_F32},     {"n", KGEN_PASS_VALUE, KGEN_TYPE_U32},
    {"stride", KGEN_PASS_VALUE, KGEN_TYPE_U32},
};

static const kgen_kernel_info drop_in_kernel = {.name = "vector_add_kernel",
                                                .group_size = {256, 1, 1},
                                                .arguments = drop_in_arguments,
                                                .argument_count = COUNT_OF(drop_in_arguments)};

static int64_t forced_or(const spec *s, const char *key, int64_t usual)
{
    int64_t forced = spec_parameter(s, key)->integers[0];
    return forced ? forced : usual;
}

static bool generate(job *j, const spec *s, module *m)
{
    size_t count = COUNT_OF(usual_schedules);
    kgen_schedule *schedules = JOB_NEW(j, kgen_schedule, count);
    kgen_kernel_info *kernels = JOB_NEW(j, kgen_kernel_info, count + 1);
    for (size_t i = 0; i < count; i++) {
        int64_t group_size = forced_or(s, "schedule.group_size", usual_schedules[i].group_size);
        int64_t vectors_per_item =
            forced_or(s, "schedule.vectors_per_item", usual_schedules[i].vectors_per_item);
        kgen_macro macros[] = {{"GROUP_SIZE", group_size}, {"VECTORS_PER_ITEM", vectors_per_item}};
        schedules[i] = (kgen_schedule){.name = usual_schedules[i].name,
                                       .suits = usual_schedules[i].suits,
                                       .macros = job_copy(j, macros, sizeof macros),
                                       .macro_count = COUNT_OF(macros)};
        kernels[i] = (kgen_kernel_info){.name = "vecadd",
                                        .schedule = schedules[i].name,
                                        .group_size = {(uint32_t)group_size, 1, 1},
                                        .arguments = vecadd_arguments,
                                        .argument_count = COUNT_OF(vecadd_arguments)};
    }
    kernels[count] = drop_in_kernel;
    *m = (module){.summary = "Vector addition: one addition and 12 bytes of traffic an element.",
                  .template_path = "vecadd/vecadd.cl",
                  .schedules = schedules,
                  .schedule_count = count,
                  .kernels = kernels,
                  .kernel_count = count + 1};
    return true;
}

const gen_family vecadd_generator = {.name = "vecadd",
                                     .help = "the sum of two vectors of floats",
                                     .preset = "family: vecadd\n",
                                     .keys = keys,
                                     .key_count = COUNT_OF(keys),
                                     .generate = generate};

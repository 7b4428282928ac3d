#include "gen/targets.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Each takes the first PTX version that names its GPU, so that the oldest drivers load it. */
#define NVIDIA(name, hardware, ptx, driver, llvm, evidence, groups, unit)                 \
    {name,   "nvidia", hardware, KGEN_FORMAT_PTX, ptx, driver, llvm, EVIDENCE_##evidence, \
     groups, unit}

/* Code object version 5, which HIP 5.6 loads. templates/prelude/amdgcn.h depends on it. */
#define AMD(name, hardware, llvm, evidence, unit) \
    {name, "amd", hardware, KGEN_FORMAT_HSACO, 5, 50600000, llvm, EVIDENCE_##evidence, 0, unit}

/* Kinds of compute unit, each named after the first GPU that had it. */
#define VOLTA(warps, kibibytes) {warps, 512, 8, kibibytes, 256, 0}
#define AMPERE(warps, kibibytes) {warps, 512, 8, kibibytes, 128, 1024}
#define CDNA(kibibytes) {32, 512, 8, kibibytes, 512, 0}
#define RDNA(registers, step) {64, registers, step, 128, 512, 0}

static const target table[] = {
    {"opencl", NULL, "any OpenCL 1.2 device", KGEN_FORMAT_OPENCL_C, .evidence = EVIDENCE_HARDWARE},
    NVIDIA("sm_70", "V100", 60, 9000, 19, COMPILED, 32, VOLTA(64, 96)),
    NVIDIA("sm_72", "Jetson Xavier", 61, 9010, 19, COMPILED, 32, VOLTA(64, 96)),
    NVIDIA("sm_75", "T4, RTX 20", 63, 10000, 19, COMPILED, 16, VOLTA(32, 64)),
    NVIDIA("sm_80", "A100, A30", 70, 11000, 19, COMPILED, 32, AMPERE(64, 164)),
    NVIDIA("sm_86", "A10, A40, RTX 30", 71, 11010, 19, COMPILED, 16, AMPERE(48, 100)),
    NVIDIA("sm_87", "Jetson Orin", 74, 11040, 19, COMPILED, 16, AMPERE(48, 164)),
    NVIDIA("sm_89", "L4, L40, RTX 40", 78, 11080, 19, COMPILED, 24, AMPERE(48, 100)),
    NVIDIA("sm_90", "H100, H200", 78, 11080, 19, HARDWARE, 32, AMPERE(64, 228)),
    NVIDIA("sm_100", "B200", 86, 12070, 20, COMPILED, 32, AMPERE(64, 228)),
    NVIDIA("sm_103", "B300", 88, 12090, 21, COMPILED, 32, AMPERE(64, 228)),
    NVIDIA("sm_110", "Jetson Thor", 90, 13000, 22, COMPILED, 24, AMPERE(48, 228)),
    NVIDIA("sm_120", "RTX 50", 87, 12080, 20, COMPILED, 24, AMPERE(48, 100)),
    NVIDIA("sm_121", "DGX Spark", 88, 12090, 21, COMPILED, 24, AMPERE(48, 100)),
    AMD("gfx90a", "MI210, MI250", 19, COMPILED, CDNA(64)),
    AMD("gfx942", "MI300, MI325", 19, SIMULATED, CDNA(64)),
    AMD("gfx950", "MI350, MI355", 20, COMPILED, CDNA(160)),
    AMD("gfx1030", "RX 6800, RX 6900", 19, COMPILED, RDNA(1024, 16)),
    AMD("gfx1100", "RX 7900", 19, COMPILED, RDNA(1536, 24)),
    AMD("gfx1201", "RX 9070", 19, COMPILED, RDNA(1536, 24)),
};

const target *target_table(size_t *count)
{
    *count = COUNT_OF(table);
    return table;
}

const target *target_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (strcmp(table[i].name, name) == 0)
            return &table[i];
    return NULL;
}

bool target_available(const target *t)
{
    return t->least_llvm <= KGEN_LLVM_MAJOR;
}

static bool advise_known(job *j)
{
    text_stream text;
    FILE *names = text_open(j, &text);
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (target_available(&table[i]))
            fprintf(names, "%s, ", table[i].name);
    return advise(j, "the targets are %sand the groups nvidia, amd and all", text_close(j, &text));
}

static bool fail_unavailable(job *j, const target *t)
{
    fail_input(j, NOWHERE, "%s needs LLVM %d or later, but kgen was built with LLVM %d", t->name,
               t->least_llvm, KGEN_LLVM_MAJOR);
    if (t->format == KGEN_FORMAT_PTX)
        return advise(j, "use the group nvidia, since PTX runs on later GPUs too, or build kgen "
                         "with -DKGEN_LLVM_CONFIG= naming a newer llvm-config");
    return advise(j, "build kgen with -DKGEN_LLVM_CONFIG= naming a newer llvm-config");
}

static bool in_group(const target *t, const char *name)
{
    return strcasecmp(name, "all") == 0 || (t->group && strcasecmp(name, t->group) == 0);
}

static bool choose(job *j, const char *name, bool *chosen)
{
    bool known = false;
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        bool named = strcasecmp(name, table[i].name) == 0;
        if (named && !target_available(&table[i]))
            return fail_unavailable(j, &table[i]);
        if (named || (in_group(&table[i], name) && target_available(&table[i])))
            known = chosen[i] = true;
    }
    if (known)
        return true;
    fail_input(j, NOWHERE, "unknown target '%s'", name);
    return advise_known(j);
}

bool targets_parse(job *j, const char *names, target_list *targets)
{
    static const char separators[] = ", \t\r\n";
    char *rest;
    const char *name = strtok_r(job_format(j, "%s", names), separators, &rest);
    if (!name) {
        fail_input(j, NOWHERE, "the list of targets is empty");
        return advise_known(j);
    }
    bool chosen[COUNT_OF(table)] = {0};
    for (; name; name = strtok_r(NULL, separators, &rest))
        if (!choose(j, name, chosen))
            return false;
    for (size_t i = 0; i < targets->count; i++)
        chosen[targets->items[i] - table] = true;

    *targets = (target_list){0};
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (chosen[i])
            JOB_APPEND(j, targets->items, targets->count, &table[i]);
    return true;
}

/* 90 for "sm_90", and 0 for what is not NVIDIA's. */
static long compute_capability(const char *name)
{
    return strncmp(name, "sm_", 3) == 0 ? strtol(name + 3, NULL, 10) : 0;
}

const target *target_for_device(job *j, const char *device_target)
{
    const target *best = NULL;
    for (const target *t = table; t < table + COUNT_OF(table); t++) {
        bool ptx = t->format == KGEN_FORMAT_PTX;
        bool runs = ptx ? compute_capability(t->name) <= compute_capability(device_target)
                        : strcmp(t->name, device_target) == 0;
        if (runs && target_available(t)) {
            best = t;
        } else if (runs && !ptx) {
            fail_unavailable(j, t);
            return NULL;
        }
    }
    if (!best) {
        fail_input(j, NOWHERE, "kgen has no target that runs on %s", device_target);
        advise(j, "use the GPU through its OpenCL driver: `kgen devices` lists it if there is one");
    }
    return best;
}

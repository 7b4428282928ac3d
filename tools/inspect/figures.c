#include "tools/inspect/figures.h"

#include <sys/param.h>

const char *const figure_names[FIGURE_COUNT] = {"registers", "spill_bytes", "scratch_bytes",
                                                "local_bytes"};

enum {
    SIMDS = 4,              /* in a compute unit, each with registers of its own */
    USUAL_GROUP_ITEMS = 256 /* taken for a kernel whose caller chooses */
};

static kernel_figures *list_kernels(job *j, const kgen_manifest *manifest, const target *t)
{
    kernel_figures *kernels = JOB_NEW(j, kernel_figures, manifest->kernel_count);
    for (size_t i = 0; i < manifest->kernel_count; i++) {
        const kgen_kernel_info *info = &manifest->kernels[i];
        bool suffixed = info->schedule && t->format != KGEN_FORMAT_OPENCL_C;
        kernels[i] = (kernel_figures){
            .kernel = info,
            .symbol = suffixed ? job_format(j, "%s_%s", info->name, info->schedule) : info->name,
            .figures = {UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN},
            .scalar_registers = UNKNOWN,
            .scalar_spills = UNKNOWN,
            .driver_groups = UNKNOWN};
    }
    return kernels;
}

target_figures *figures_gather(job *j, const kgen_manifest *manifest, figures_request request)
{
    target_figures *targets = JOB_NEW(j, target_figures, manifest->artefact_count);
    for (size_t i = 0; i < manifest->artefact_count; i++) {
        const kgen_artefact *artefact = &manifest->artefacts[i];
        const target *row = target_named(artefact->target);
        if (!row || row->format != artefact->format) {
            fail_input(j, NOWHERE, "kgen %s does not know the bundle's target %s", KGEN_VERSION,
                       artefact->target);
            advise(j, "use the kgen that made it, or name the other targets with --target");
            return NULL;
        }
        targets[i] = (target_figures){row, artefact, list_kernels(j, manifest, row),
                                      .kernel_count = manifest->kernel_count};
        if (row->format == KGEN_FORMAT_OPENCL_C)
            targets[i].unknown = "OpenCL C is compiled by the driver that runs it";
        if (row->format == KGEN_FORMAT_HSACO && !amd_gather(j, request, &targets[i]))
            return NULL;
        if (row->format == KGEN_FORMAT_PTX && !nvidia_gather(j, manifest, request, &targets[i]))
            return NULL;
    }
    return targets;
}

static void limit_groups(occupancy *o, uint64_t groups, const char *cause)
{
    if (groups < o->groups) {
        o->groups = (uint32_t)groups;
        o->limited_by = cause;
    }
}

/* The rules are those of NVIDIA's cuda_occupancy.h and of LLVM's AMDGPUBaseInfo.cpp. */
bool figures_occupancy(const kernel_figures *k, occupancy *o)
{
    if (k->figures[REGISTERS] == UNKNOWN || k->figures[LOCAL_BYTES] == UNKNOWN || !k->wave_items)
        return false;
    const compute_unit *unit = &k->measured_for->unit;
    const uint32_t *size = k->kernel->group_size;
    uint32_t items = size[0] ? size[0] * MAX(size[1], 1) * MAX(size[2], 1) : USUAL_GROUP_ITEMS;
    uint32_t waves = MAX(howmany(items, k->wave_items), 1);
    *o = (occupancy){items, unit->waves / waves, 0, unit->waves, "waves"};
    if (k->measured_for->most_groups)
        limit_groups(o, k->measured_for->most_groups, "groups");
    uint64_t registers = roundup((uint64_t)MAX(k->figures[REGISTERS], 1), unit->register_step);
    uint64_t simd_waves = unit->registers / registers;
    if (k->wave_items == 64 && k->scalar_registers > 0) /* before RDNA, a SIMD has 800 of them */
        simd_waves = MIN(simd_waves, 800 / (uint64_t)k->scalar_registers);
    limit_groups(o, SIMDS * simd_waves / waves, "registers");
    uint64_t local_bytes =
        roundup((uint64_t)k->figures[LOCAL_BYTES] + unit->local_reserve, unit->local_step);
    if (local_bytes)
        limit_groups(o, 1024ULL * unit->local_kibibytes / local_bytes, "local memory");
    if (k->driver_groups != UNKNOWN && k->driver_groups != o->groups) {
        o->groups = (uint32_t)k->driver_groups;
        o->limited_by = "the driver";
    }
    o->waves = o->groups * waves;
    return true;
}

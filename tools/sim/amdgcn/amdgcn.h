/* A functional simulator of gfx942: loads code objects and runs their kernels. */
#ifndef KGEN_SIM_AMDGCN_H
#define KGEN_SIM_AMDGCN_H

#include "gen/hsaco/object.h"
#include "tools/sim/core/device.h"

#define AMD_PROCESSOR "gfx942"
#define AMD_ARCHITECTURE AMD_PROCESSOR ":sramecc+:xnack-"

/* A compute unit is an MI300's, but there are few, since a grid may be sized by their number. */
enum {
    AMD_COMPUTE_UNITS = 8,
    AMD_LANES = 64,
    AMD_LOCAL_BYTES = 64 * 1024,
    AMD_SIMDS_A_UNIT = 4,
    AMD_WAVES_A_SIMD = 8,
    AMD_REGISTERS_A_SIMD = 512
};

typedef struct amd_module amd_module;

typedef struct {
    const amd_module *module;
    const hsaco_kernel *info;
    uint64_t argument_address;
} amd_kernel;

typedef enum { AMD_LOADED, AMD_BAD_IMAGE, AMD_OTHER_PROCESSOR, AMD_HOST_FAILED } amd_load_status;

/* Copies what it needs of the image. The module must be destroyed before the memory is. */
amd_load_status amd_module_load(sim_memory *memory, kgen_bytes image, amd_module **module,
                                sim_report *why);
void amd_module_destroy(amd_module *module);

/* NULL if there is none. It lives as long as the module. */
amd_kernel *amd_module_kernel(const amd_module *module, const char *name);

typedef struct {
    uint32_t groups[3], group_size[3];
    uint32_t dynamic_local_bytes;
    void *const *values; /* one for each explicit argument; or NULL, and then */
    const char *block;   /* holds them where the metadata says */
} amd_dispatch;

/* How many such groups one compute unit holds at once. */
uint32_t amd_groups_a_unit(const amd_kernel *kernel, uint32_t group_items,
                           uint32_t dynamic_local_bytes);

/* The dispatch is within the device's limits and the kernel's. A failure goes to device->fault. */
void amd_launch(sim_device *device, const amd_kernel *kernel, const amd_dispatch *dispatch);

#endif

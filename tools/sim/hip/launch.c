/* Launches. Stricter than HIP, which would run them wrongly: a group size other than the one that
 * the kernel requires, and a block of arguments that is too short, are refused. */
#include "tools/sim/hip/hip.h"

#include <inttypes.h>
#include <string.h>

static unsigned check_grid(const amd_dispatch *d)
{
    for (int axis = 0; axis < 3; axis++) {
        uint64_t items = (uint64_t)d->groups[axis] * d->group_size[axis];
        if (d->groups[axis] > (axis == 0 ? HIP_MOST_GROUPS_X : HIP_MOST_GROUPS_Y_OR_Z))
            return hip_refuse(hipErrorInvalidValue, "%u groups along %c are too many",
                              d->groups[axis], "xyz"[axis]);
        if (items == 0 || items > UINT32_MAX)
            return hip_refuse(items ? hipErrorInvalidConfiguration : hipErrorInvalidValue,
                              "the grid has %" PRIu64 " work-items along %c, not 1 to 2^32 - 1",
                              items, "xyz"[axis]);
    }
    return hipSuccess;
}

static unsigned check_group(const amd_kernel *kernel, const amd_dispatch *d)
{
    const hsaco_kernel *info = kernel->info;
    const uint32_t *size = d->group_size, *required = info->group_size;
    double items = (double)size[0] * size[1] * size[2];
    uint64_t local_bytes = (uint64_t)info->descriptor.local_bytes + d->dynamic_local_bytes;
    if (items > SIM_MOST_GROUP_THREADS || local_bytes > AMD_LOCAL_BYTES)
        return hip_refuse(hipErrorInvalidValue,
                          "the device has no group of %.0f work-items and %" PRIu64 " bytes of LDS",
                          items, local_bytes);
    if (items > info->most_items)
        return hip_refuse(hipErrorLaunchFailure, "kernel %s allows %u work-items a group, not %.0f",
                          info->name, info->most_items, items);
    if (required[0] && memcmp(required, size, sizeof info->group_size) != 0)
        return hip_refuse(hipErrorInvalidValue, "kernel %s requires groups of (%u, %u, %u)",
                          info->name, required[0], required[1], required[2]);
    if (amd_groups_a_unit(kernel, (uint32_t)items, d->dynamic_local_bytes) == 0)
        return hip_refuse(hipErrorLaunchOutOfResources,
                          "kernel %s has too many registers for groups of %.0f", info->name, items);
    return hipSuccess;
}

/* `extra` must be {1, block, 2, &size, 3}. */
static unsigned take_arguments(const hsaco_kernel *info, amd_dispatch *d, void **extra)
{
    if (d->values && extra)
        return hip_refuse(hipErrorInvalidValue, "give kernelParams or extra, not both");
    if (extra && ((uintptr_t)extra[0] != 1 || !extra[1] || (uintptr_t)extra[2] != 2 || !extra[3] ||
                  (uintptr_t)extra[4] != 3))
        return hip_refuse(hipErrorInvalidValue, "extra must be {1, block, 2, &size, 3}");
    d->block = extra ? extra[1] : NULL;
    for (size_t i = 0; i < info->explicit_count; i++) {
        const hsaco_argument *argument = &info->arguments[i];
        bool given = extra ? argument->offset + argument->size <= *(size_t *)extra[3]
                           : d->values && d->values[i];
        if (!given)
            return hip_refuse(hipErrorInvalidValue, "kernel %s lacks its argument %zu", info->name,
                              i + 1);
    }
    return hipSuccess;
}

static unsigned check_cooperative(const amd_kernel *kernel, const amd_dispatch *d)
{
    const uint32_t *size = d->group_size;
    uint64_t groups = (uint64_t)d->groups[0] * d->groups[1] * d->groups[2];
    uint32_t resident = AMD_COMPUTE_UNITS * amd_groups_a_unit(kernel, size[0] * size[1] * size[2],
                                                              d->dynamic_local_bytes);
    if (groups > resident)
        return hip_refuse(hipErrorCooperativeLaunchTooLarge,
                          "the device holds %u such groups at once, not %" PRIu64, resident,
                          groups);
    return hipSuccess;
}

static unsigned launch(hipFunction_t function, amd_dispatch d, hipStream_t stream, void **extra,
                       bool cooperative)
{
    HIP_CALL();
    const amd_kernel *kernel = hip_object(SIM_HANDLE_FUNCTION, function);
    if (!kernel)
        return hipErrorInvalidHandle;
    unsigned code = hip_check_stream(stream, hipErrorInvalidValue);
    code = code ? code : check_grid(&d);
    code = code ? code : check_group(kernel, &d);
    code = code ? code : take_arguments(kernel->info, &d, extra);
    code = code || !cooperative ? code : check_cooperative(kernel, &d);
    if (code == hipSuccess)
        amd_launch(&hip_device, kernel, &d);
    return code;
}

unsigned hipModuleLaunchKernel(hipFunction_t function, unsigned groups_x, unsigned groups_y,
                               unsigned groups_z, unsigned size_x, unsigned size_y, unsigned size_z,
                               unsigned local_bytes, hipStream_t stream, void **values,
                               void **extra)
{
    amd_dispatch d = {
        {groups_x, groups_y, groups_z}, {size_x, size_y, size_z}, local_bytes, values, NULL};
    return launch(function, d, stream, extra, false);
}

unsigned hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned groups_x,
                                          unsigned groups_y, unsigned groups_z, unsigned size_x,
                                          unsigned size_y, unsigned size_z, unsigned local_bytes,
                                          hipStream_t stream, void **values)
{
    amd_dispatch d = {
        {groups_x, groups_y, groups_z}, {size_x, size_y, size_z}, local_bytes, values, NULL};
    return launch(function, d, stream, NULL, true);
}

unsigned hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int *groups, hipFunction_t function,
                                                            int items, size_t local_bytes)
{
    HIP_CALL();
    HIP_REQUIRE(groups);
    HIP_REQUIRE(function);
    const amd_kernel *kernel = hip_object(SIM_HANDLE_FUNCTION, function);
    if (!kernel)
        return hipErrorInvalidHandle;
    if (items <= 0)
        return hip_refuse(hipErrorInvalidValue, "a group cannot have %d work-items", items);
    bool fits = items <= SIM_MOST_GROUP_THREADS && local_bytes <= AMD_LOCAL_BYTES;
    *groups = fits ? (int)amd_groups_a_unit(kernel, (uint32_t)items, (uint32_t)local_bytes) : 0;
    return hipSuccess;
}

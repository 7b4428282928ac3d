/* Starting the driver, and describing its device. */
#include "tools/sim/cuda/stand_in.h"
#include "tools/sim/ptx/ptx.h"

#include <stdio.h>

enum { DRIVER_VERSION = 13000 }; /* the first to take PTX_NEWEST_VERSION */

static bool initialised;

bool is_initialised(void)
{
    return initialised;
}

static unsigned initialise(unsigned flags)
{
    sim_report why;
    if (flags != 0)
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "cuInit takes no flags");
    if (!initialised && !sim_settings_read(&simulated.settings, &why))
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "%s", why.text);
    initialised = true;
    return 0;
}

unsigned cuInit(unsigned flags)
{
    CALL(NEEDS_NOTHING, initialise(flags));
}

unsigned cuDriverGetVersion(int *version)
{
    CALL(NEEDS_NOTHING, GIVE(version, DRIVER_VERSION));
}

unsigned cuDeviceGetCount(int *count)
{
    CALL(NEEDS_INITIALISATION, GIVE(count, 1));
}

unsigned check_device(CUdevice device)
{
    return device == 0 ? 0 : REFUSE(CUDA_ERROR_INVALID_DEVICE, "there is no device %d", device);
}

unsigned cuDeviceGet(CUdevice *device, int ordinal)
{
    CALL(NEEDS_INITIALISATION, ordinal ? check_device(ordinal) : GIVE(device, 0));
}

static unsigned give_name(char *name, int size)
{
    if (!name || size <= 0)
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "there is no room for the name");
    snprintf(name, (size_t)size, "kgen PTX simulator");
    return 0;
}

unsigned cuDeviceGetName(char *name, int size, CUdevice device)
{
    CALL(NEEDS_INITIALISATION, device ? check_device(device) : give_name(name, size));
}

unsigned cuDeviceTotalMem_v2(size_t *bytes, CUdevice device)
{
    CALL(NEEDS_INITIALISATION,
         device ? check_device(device) : GIVE(bytes, simulated.memory.capacity));
}

/* Clocks, buses and caches are not simulated, so asking about them is an error. */
static unsigned give_attribute(int *value, unsigned attribute)
{
    static const int values[] = {
        [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = SIM_MOST_GROUP_THREADS,
        [CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X] = SIM_MOST_GROUP_THREADS,
        [CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y] = SIM_MOST_GROUP_THREADS,
        [CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z] = MOST_GROUP_DEPTH,
        [CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X] = MOST_GROUPS_ACROSS,
        [CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y] = MOST_GROUPS_DOWN,
        [CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z] = MOST_GROUPS_DOWN,
        [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK] = PTX_MOST_STATIC_SHARED_BYTES,
        [CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY] = PTX_MOST_CONSTANT_BYTES,
        [CU_DEVICE_ATTRIBUTE_WARP_SIZE] = PTX_LANES,
        [CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = MULTIPROCESSORS,
        [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR] = THREADS_A_MULTIPROCESSOR,
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = 9,
        [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR] = SHARED_BYTES_A_MULTIPROCESSOR,
        [CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH] = 1,
        [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN] = MOST_SHARED_BYTES,
        [CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR] = GROUPS_A_MULTIPROCESSOR};
    bool known = attribute < sizeof values / sizeof *values &&
                 (values[attribute] || attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    if (!known)
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "the simulator has no device attribute %u",
                      attribute);
    return GIVE(value, values[attribute]);
}

unsigned cuDeviceGetAttribute(int *value, unsigned attribute, CUdevice device)
{
    CALL(NEEDS_INITIALISATION, device ? check_device(device) : give_attribute(value, attribute));
}

/* The device and what it says of itself. This file is built once for each HIP_MAJOR. */
#include "tools/sim/hip/hip.h"

#include <string.h>

#define DEVICE_NAME "kgen simulator of " AMD_PROCESSOR

/* 5.7 and 6.3, the first to load code objects of version 6. */
enum { VERSION = HIP_MAJOR == 5 ? 50700000 : 60300000 };

typedef enum { R0000, R0600, LAYOUTS } layout;

/* Each attribute, and where each layout of hipDeviceProp_t has it as an int. */
static const struct {
    unsigned attribute;
    int value;
    size_t offset[LAYOUTS];
} attributes[] = {
    /* This one is a size_t there, whose upper half stays zero. */
    {hipDeviceAttributeMaxSharedMemoryPerBlock, AMD_LOCAL_BYTES, {264, 296}},
    {hipDeviceAttributeWarpSize, AMD_LANES, {276, 308}},
    {hipDeviceAttributeMaxThreadsPerBlock, SIM_MOST_GROUP_THREADS, {280, 320}},
    {hipDeviceAttributeMaxBlockDimX, SIM_MOST_GROUP_THREADS, {284, 324}},
    {hipDeviceAttributeMaxBlockDimY, SIM_MOST_GROUP_THREADS, {288, 328}},
    {hipDeviceAttributeMaxBlockDimZ, SIM_MOST_GROUP_THREADS, {292, 332}},
    {hipDeviceAttributeMaxGridDimX, HIP_MOST_GROUPS_X, {296, 336}},
    {hipDeviceAttributeMaxGridDimY, HIP_MOST_GROUPS_Y_OR_Z, {300, 340}},
    {hipDeviceAttributeMaxGridDimZ, HIP_MOST_GROUPS_Y_OR_Z, {304, 344}},
    {hipDeviceAttributeMultiprocessorCount, AMD_COMPUTE_UNITS, {336, 388}},
    {hipDeviceAttributeMaxThreadsPerMultiProcessor,
     AMD_SIMDS_A_UNIT *AMD_WAVES_A_SIMD *AMD_LANES,
     {344, 624}},
    {hipDeviceAttributeCooperativeLaunch, 1, {656, 688}},
};

static unsigned check_ordinal(int ordinal)
{
    return ordinal == 0 ? hipSuccess
                        : hip_refuse(hipErrorInvalidDevice, "there is no device %d", ordinal);
}

static unsigned get_properties(layout chosen, char *properties, int ordinal)
{
    static const struct {
        size_t size, memory, architecture;
    } layouts[LAYOUTS] = {{792, 256, 396}, {1472, 288, 1160}};
    HIP_CALL();
    HIP_REQUIRE(properties);
    if (check_ordinal(ordinal) != hipSuccess)
        return hipErrorInvalidDevice;
    memset(properties, 0, layouts[chosen].size);
    memcpy(properties, DEVICE_NAME, sizeof DEVICE_NAME);
    memcpy(properties + layouts[chosen].memory, &hip_device.memory.capacity, sizeof(size_t));
    memcpy(properties + layouts[chosen].architecture, AMD_ARCHITECTURE, sizeof AMD_ARCHITECTURE);
    for (size_t i = 0; i < COUNT_OF(attributes); i++)
        memcpy(properties + attributes[i].offset[chosen], &attributes[i].value, sizeof(int));
    return hipSuccess;
}

unsigned hipGetDeviceProperties(void *properties, int ordinal)
{
    return get_properties(R0000, properties, ordinal);
}

#if HIP_MAJOR >= 6
unsigned hipGetDevicePropertiesR0600(void *properties, int ordinal)
{
    return get_properties(R0600, properties, ordinal);
}
#endif

static unsigned answer(int *result, int value, int ordinal)
{
    HIP_CALL();
    HIP_REQUIRE(result);
    *result = value;
    return check_ordinal(ordinal);
}

unsigned hipDeviceGetAttribute(int *result, unsigned attribute, int ordinal)
{
    for (size_t i = 0; i < COUNT_OF(attributes); i++)
        if (attributes[i].attribute == attribute)
            return answer(result, attributes[i].value, ordinal);
    HIP_CALL();
    return hip_refuse(hipErrorInvalidValue, "the simulator has no device attribute %u", attribute);
}

unsigned hipRuntimeGetVersion(int *version)
{
    return answer(version, VERSION, 0);
}

unsigned hipDriverGetVersion(int *version)
{
    return answer(version, VERSION, 0);
}

unsigned hipGetDeviceCount(int *count)
{
    return answer(count, 1, 0);
}

unsigned hipGetDevice(int *ordinal)
{
    return answer(ordinal, 0, 0);
}

unsigned hipSetDevice(int ordinal)
{
    HIP_CALL();
    return check_ordinal(ordinal);
}

unsigned hipInit(unsigned flags)
{
    HIP_CALL();
    return flags == 0 ? hipSuccess : hip_refuse(hipErrorInvalidValue, "hipInit takes no flags");
}

unsigned hipDeviceGetName(char *name, int room, int ordinal)
{
    HIP_CALL();
    if (!name || room <= 0)
        return hip_refuse(hipErrorInvalidValue, "there is no room for the device's name");
    snprintf(name, (size_t)room, "%s", DEVICE_NAME);
    return check_ordinal(ordinal);
}

unsigned hipDeviceTotalMem(size_t *bytes, int ordinal)
{
    HIP_CALL();
    HIP_REQUIRE(bytes);
    *bytes = hip_device.memory.capacity;
    return check_ordinal(ordinal);
}

unsigned hipDeviceReset(void)
{
    HIP_CALL();
    sim_device_reset(&hip_device);
    return hipSuccess;
}

uint64_t kgen_sim_thread_instructions(void)
{
    pthread_mutex_lock(&hip_device.lock);
    uint64_t count = hip_device.thread_instructions;
    pthread_mutex_unlock(&hip_device.lock);
    return count;
}

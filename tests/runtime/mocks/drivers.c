#include "tests/runtime/mocks/drivers.h"

#include "runtime/core/cuda_api.h"
#include "runtime/core/hip_api.h"
#include "runtime/core/library.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

enum { CUDA_CONSTANTS(ENUMERATOR) HIP_CONSTANTS(ENUMERATOR) };
enum { UNKNOWN_ERROR = 999, DEVICES = 2, MEMORY_BYTES = 1 << 30, GRID_HEIGHT = 65535 };

mock_state mock;
static char contexts[DEVICES], object[64];
static int stack[8];

static bool is(const char *symbol, const char *pattern)
{
    return fnmatch(pattern, symbol, FNM_EXTMATCH) == 0;
}

unsigned mock_call(const char *symbol)
{
    mock.waits += is(symbol, "*Synchronize");
    mock.strays += mock.current != 1 &&
                   is(symbol, "@(cu|hip)@(Stream|Event|Mem|Malloc|Free|Module|Func|Launch)*");
    if (is(symbol, "*@(Destroy|Free|Unload|Release)*")) {
        mock.live_objects--;
        return 0;
    }
    if (is(symbol, "*Init"))
        return mock.start_failure;
    if (++mock.calls == mock.failing_call) {
        mock.has_failed = true;
        return UNKNOWN_ERROR;
    }
    mock.live_objects += is(symbol, "*@(Create|Alloc|Malloc|LoadData|Retain)*");
    return 0;
}

/* A function that gives `value` through the parameter `out`, unless it fails. */
#define GIVES(symbol, value, ...)           \
    EXPORTED unsigned symbol(__VA_ARGS__)   \
    {                                       \
        unsigned code = mock_call(#symbol); \
        if (code == 0)                      \
            *out = (value);                 \
        return code;                        \
    }

static int cuda_attribute(unsigned attribute)
{
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
        return mock.capability / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
        return mock.capability % 10;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y:
        return GRID_HEIGHT;
    default:
        return 1024;
    }
}

/* Parameters after the last that a function reads are left out. */
GIVES(cuDriverGetVersion, mock.cuda_version, int *out)
GIVES(cuDeviceGetCount, DEVICES, int *out)
GIVES(cuDeviceGet, ordinal, int *out, int ordinal)
GIVES(cuDeviceGetAttribute, cuda_attribute(attribute), int *out, unsigned attribute)
GIVES(cuDeviceTotalMem_v2, MEMORY_BYTES, size_t *out)
GIVES(cuDevicePrimaryCtxRetain, &contexts[id], void **out, int id)
GIVES(cuCtxGetCurrent, &contexts[mock.current], void **out)
GIVES(cuStreamCreate, object, void **out)
GIVES(cuEventCreate, object, void **out)
GIVES(cuMemAlloc_v2, object, void **out)
GIVES(cuModuleLoadDataEx, object, void **out)
GIVES(cuModuleGetFunction, object, void **out)
GIVES(cuFuncGetAttribute, 1024, int *out)

GIVES(hipRuntimeGetVersion, mock.hip_version, int *out)
GIVES(hipGetDeviceCount, DEVICES, int *out)
GIVES(hipDeviceGetAttribute, attribute == hipDeviceAttributeMaxGridDimX ? 0x7fffffff : 1024,
      int *out, unsigned attribute)
GIVES(hipDeviceTotalMem, MEMORY_BYTES, size_t *out)
GIVES(hipGetDevice, mock.current, int *out)
GIVES(hipStreamCreateWithFlags, object, void **out)
GIVES(hipEventCreate, object, void **out)
GIVES(hipMalloc, object, void **out)
GIVES(hipModuleLoadData, object, void **out)
GIVES(hipModuleGetFunction, object, void **out)
GIVES(hipFuncGetAttribute, 1024, int *out)

EXPORTED unsigned cuGetErrorString(unsigned code, const char **text)
{
    *text = code == UNKNOWN_ERROR ? "unknown error" : NULL;
    return *text ? 0 : CUDA_ERROR_INVALID_VALUE;
}

EXPORTED const char *hipGetErrorString(void)
{
    return "unknown error";
}

EXPORTED unsigned cuCtxPushCurrent_v2(const char *context)
{
    unsigned code = mock_call(__func__);
    if (code == 0) {
        stack[mock.pushed++] = mock.current;
        mock.current = (int)(context - contexts);
    }
    return code;
}

EXPORTED unsigned cuCtxPopCurrent_v2(void)
{
    mock.current = stack[--mock.pushed];
    return 0;
}

/* Going back to device 0 never fails, since nothing could be done about that. */
EXPORTED unsigned hipSetDevice(int ordinal)
{
    unsigned code = ordinal == 0 ? 0 : mock_call(__func__);
    if (code == 0)
        mock.current = ordinal;
    return code;
}

static unsigned give_properties(char *properties, size_t warp_size, size_t architecture)
{
    sprintf(properties, "Mock");
    memcpy(properties + warp_size, &(int){64}, sizeof(int));
    sprintf(properties + architecture, "%s", mock.architecture);
    return 0;
}

EXPORTED unsigned hipGetDeviceProperties(char *properties)
{
    if (!mock.old_layout_only)
        return UNKNOWN_ERROR;
    return give_properties(properties, PROPERTIES_R0000_WARP_SIZE, PROPERTIES_R0000_ARCHITECTURE);
}

EXPORTED unsigned hipGetDevicePropertiesR0600(char *properties)
{
    if (mock.old_layout_only)
        return UNKNOWN_ERROR;
    return give_properties(properties, PROPERTIES_R0600_WARP_SIZE, PROPERTIES_R0600_ARCHITECTURE);
}

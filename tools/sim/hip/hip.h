/* A stand-in for libamdhip64, whose one device is the gfx942 simulator. Limits and error codes
 * follow hip_runtime_api.h and the source of ROCm 6's runtime, except where a comment says that
 * this is stricter. */
#ifndef KGEN_SIM_HIP_H
#define KGEN_SIM_HIP_H

#include "runtime/core/hip_api.h"
#include "tools/sim/amdgcn/amdgcn.h"

/* Those that kgen's runtime has no need to name. */
#define HIP_OTHER_CONSTANTS(X)                           \
    X(hipSuccess, 0)                                     \
    X(hipErrorNotInitialized, 3)                         \
    X(hipErrorInvalidMemcpyDirection, 21)                \
    X(hipErrorInvalidImage, 200)                         \
    X(hipErrorFileNotFound, 301)                         \
    X(hipErrorSharedObjectInitFailed, 303)               \
    X(hipErrorInvalidHandle, 400)                        \
    X(hipErrorNotFound, 500)                             \
    X(hipErrorLaunchTimeOut, 702)                        \
    X(hipErrorContextIsDestroyed, 709)                   \
    X(hipErrorLaunchFailure, 719)                        \
    X(hipDeviceAttributeMaxThreadsPerMultiProcessor, 57) \
    X(hipDeviceAttributeWarpSize, 87)                    \
    X(hipMemcpyHostToHost, 0)                            \
    X(hipMemcpyDefault, 4)                               \
    X(hipEventBlockingSync, 1)                           \
    X(hipEventDisableTiming, 2)                          \
    X(HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 3)            \
    X(HIP_FUNC_ATTRIBUTE_NUM_REGS, 4)                    \
    X(HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)

#define HIP_OTHER_FUNCTIONS(X)                                       \
    X(unsigned, hipDriverGetVersion, (int *))                        \
    X(const char *, hipGetErrorName, (unsigned))                     \
    X(unsigned, hipGetLastError, (void))                             \
    X(unsigned, hipDeviceGetName, (char *, int, int))                \
    X(unsigned, hipDeviceSynchronize, (void))                        \
    X(unsigned, hipDeviceReset, (void))                              \
    X(unsigned, hipStreamCreate, (hipStream_t *))                    \
    X(unsigned, hipStreamQuery, (hipStream_t))                       \
    X(unsigned, hipEventCreateWithFlags, (hipEvent_t *, unsigned))   \
    X(unsigned, hipEventQuery, (hipEvent_t))                         \
    X(unsigned, hipMemcpy, (void *, const void *, size_t, unsigned)) \
    X(unsigned, hipMemset, (void *, int, size_t))                    \
    X(unsigned, hipMemsetAsync, (void *, int, size_t, hipStream_t))  \
    X(unsigned, hipModuleLoad, (hipModule_t *, const char *))

#define HIP_ENUMERATOR(name, value) name = (value),
enum { HIP_CONSTANTS(HIP_ENUMERATOR) HIP_OTHER_CONSTANTS(HIP_ENUMERATOR) };

#define HIP_DECLARATION(result, name, parameters) SIM_EXPORT result name parameters;
HIP_FUNCTIONS(HIP_DECLARATION)
HIP_OTHER_FUNCTIONS(HIP_DECLARATION)

SIM_EXPORT unsigned hipGetDeviceProperties(void *properties, int ordinal);
SIM_EXPORT unsigned hipGetDevicePropertiesR0600(void *properties, int ordinal);
SIM_EXPORT unsigned hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned groups_x,
                                                     unsigned groups_y, unsigned groups_z,
                                                     unsigned size_x, unsigned size_y,
                                                     unsigned size_z, unsigned local_bytes,
                                                     hipStream_t stream, void **values);

enum { HIP_MOST_GROUPS_X = INT32_MAX, HIP_MOST_GROUPS_Y_OR_Z = 65536 };

extern sim_device hip_device;

/* Returns `code`, which hipGetErrorString() then explains in these words. */
unsigned hip_refuse(unsigned code, const char *format, ...) SIM_PRINTF_LIKE(2);

/* The code of the kernel that failed, if one has. Queries and clean-up work regardless. */
unsigned hip_fault(void);

/* The same, but first `code` unless the stream is open. NULL, 1 and 2 are the default streams. */
unsigned hip_check_stream(hipStream_t stream, unsigned code);

/* The handle's object; or NULL, having refused with hipErrorInvalidHandle. */
void *hip_object(sim_handle_kind kind, const void *handle);

/* Stores a new handle, and refuses if there is none. */
unsigned hip_deliver(void *handle, void *where);

/* Takes the lock, and initialises on first use as HIP does. The lock is held even on failure. */
unsigned hip_enter(void);
void hip_leave(const unsigned *unused);

/* Begins each call, and holds the lock until it returns. */
#define HIP_CALL()                                                      \
    __attribute__((cleanup(hip_leave))) unsigned entered = hip_enter(); \
    if (entered != hipSuccess)                                          \
    return entered

#define HIP_REQUIRE(pointer) \
    if (!(pointer))          \
    return hip_refuse(hipErrorInvalidValue, "%s: `%s` is NULL", __func__, #pointer)

#endif

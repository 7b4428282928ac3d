/* The part of HIP that the runtime calls, as lists that a test compares with hip_runtime_api.h.
 * Symbols and numbers are the same from ROCm 5.0 on. An enumeration is passed as the `unsigned`
 * that it is compatible with. */
#ifndef KGEN_CORE_HIP_API_H
#define KGEN_CORE_HIP_API_H

#include <stddef.h>

typedef struct ihipStream_t *hipStream_t;
typedef struct ihipEvent_t *hipEvent_t;
typedef struct ihipModule_t *hipModule_t;
typedef struct ihipModuleSymbol_t *hipFunction_t;

#define HIP_FUNCTIONS(X)                                                                    \
    X(unsigned, hipInit, (unsigned))                                                        \
    X(unsigned, hipRuntimeGetVersion, (int *))                                              \
    X(const char *, hipGetErrorString, (unsigned))                                          \
    X(unsigned, hipGetDeviceCount, (int *))                                                 \
    X(unsigned, hipDeviceGetAttribute, (int *, unsigned, int))                              \
    X(unsigned, hipDeviceTotalMem, (size_t *, int))                                         \
    X(unsigned, hipGetDevice, (int *))                                                      \
    X(unsigned, hipSetDevice, (int))                                                        \
    X(unsigned, hipStreamCreateWithFlags, (hipStream_t *, unsigned))                        \
    X(unsigned, hipStreamDestroy, (hipStream_t))                                            \
    X(unsigned, hipStreamSynchronize, (hipStream_t))                                        \
    X(unsigned, hipStreamWaitEvent, (hipStream_t, hipEvent_t, unsigned))                    \
    X(unsigned, hipEventCreate, (hipEvent_t *))                                             \
    X(unsigned, hipEventRecord, (hipEvent_t, hipStream_t))                                  \
    X(unsigned, hipEventDestroy, (hipEvent_t))                                              \
    X(unsigned, hipEventSynchronize, (hipEvent_t))                                          \
    X(unsigned, hipEventElapsedTime, (float *, hipEvent_t, hipEvent_t))                     \
    X(unsigned, hipMemGetInfo, (size_t *, size_t *))                                        \
    X(unsigned, hipMalloc, (void **, size_t))                                               \
    X(unsigned, hipFree, (void *))                                                          \
    X(unsigned, hipMemcpyAsync, (void *, const void *, size_t, unsigned, hipStream_t))      \
    X(unsigned, hipMemsetD32Async, (void *, int, size_t, hipStream_t))                      \
    X(unsigned, hipModuleLoadData, (hipModule_t *, const void *))                           \
    X(unsigned, hipModuleUnload, (hipModule_t))                                             \
    X(unsigned, hipModuleGetFunction, (hipFunction_t *, hipModule_t, const char *))         \
    X(unsigned, hipFuncGetAttribute, (int *, unsigned, hipFunction_t))                      \
    X(unsigned, hipModuleOccupancyMaxActiveBlocksPerMultiprocessor,                         \
      (int *, hipFunction_t, int, size_t))                                                  \
    X(unsigned, hipModuleLaunchKernel,                                                      \
      (hipFunction_t, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
       hipStream_t, void **, void **))

/* hipModuleLaunchCooperativeKernel, which came with ROCm 5.5. */
typedef unsigned hip_cooperative_launch(hipFunction_t, unsigned, unsigned, unsigned, unsigned,
                                        unsigned, unsigned, unsigned, hipStream_t, void **);

#define HIP_CONSTANTS(X)                             \
    X(hipErrorInvalidValue, 1)                       \
    X(hipErrorOutOfMemory, 2)                        \
    X(hipErrorInvalidConfiguration, 9)               \
    X(hipErrorNoDevice, 100)                         \
    X(hipErrorInvalidDevice, 101)                    \
    X(hipErrorNoBinaryForGpu, 209)                   \
    X(hipErrorNotReady, 600)                         \
    X(hipErrorIllegalAddress, 700)                   \
    X(hipErrorCooperativeLaunchTooLarge, 720)        \
    X(hipErrorLaunchOutOfResources, 701)             \
    X(hipDeviceAttributeCooperativeLaunch, 10)       \
    X(hipDeviceAttributeMaxBlockDimX, 26)            \
    X(hipDeviceAttributeMaxBlockDimY, 27)            \
    X(hipDeviceAttributeMaxBlockDimZ, 28)            \
    X(hipDeviceAttributeMaxGridDimX, 29)             \
    X(hipDeviceAttributeMaxGridDimY, 30)             \
    X(hipDeviceAttributeMaxGridDimZ, 31)             \
    X(hipDeviceAttributeMaxThreadsPerBlock, 56)      \
    X(hipDeviceAttributeMultiprocessorCount, 63)     \
    X(hipDeviceAttributeMaxSharedMemoryPerBlock, 74) \
    X(hipStreamNonBlocking, 1)                       \
    X(hipMemcpyHostToDevice, 1)                      \
    X(hipMemcpyDeviceToHost, 2)                      \
    X(hipMemcpyDeviceToDevice, 3)                    \
    X(HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1)       \
    X(HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0)

/* Offsets in hipDeviceProp_t, which ROCm 6 laid out anew. Both layouts begin with the name. */
enum {
    PROPERTIES_R0000_WARP_SIZE = 276,
    PROPERTIES_R0000_ARCHITECTURE = 396,
    PROPERTIES_R0600_WARP_SIZE = 308,
    PROPERTIES_R0600_ARCHITECTURE = 1160,
    PROPERTIES_ROOM = 4096 /* well over the 792 and 1,472 bytes that they take */
};

#endif

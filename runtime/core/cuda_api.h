/* The part of the CUDA Driver API that the runtime calls, as lists that a test compares with
 * cuda.h. Names are exact symbols: the bare name of a _v2 call is its old, 32-bit form. All are in
 * CUDA 11.0. An enumeration is passed as the `unsigned` that it is compatible with. */
#ifndef KGEN_CORE_CUDA_API_H
#define KGEN_CORE_CUDA_API_H

#include <stddef.h>

typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUstream_st *CUstream;
typedef struct CUevent_st *CUevent;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;

#define CUDA_FUNCTIONS(X)                                                                          \
    X(unsigned, cuInit, (unsigned))                                                                \
    X(unsigned, cuDriverGetVersion, (int *))                                                       \
    X(unsigned, cuGetErrorString, (unsigned, const char **))                                       \
    X(unsigned, cuDeviceGetCount, (int *))                                                         \
    X(unsigned, cuDeviceGet, (CUdevice *, int))                                                    \
    X(unsigned, cuDeviceGetName, (char *, int, CUdevice))                                          \
    X(unsigned, cuDeviceGetAttribute, (int *, unsigned, CUdevice))                                 \
    X(unsigned, cuDeviceTotalMem_v2, (size_t *, CUdevice))                                         \
    X(unsigned, cuDevicePrimaryCtxRetain, (CUcontext *, CUdevice))                                 \
    X(unsigned, cuDevicePrimaryCtxRelease_v2, (CUdevice))                                          \
    X(unsigned, cuCtxGetCurrent, (CUcontext *))                                                    \
    X(unsigned, cuCtxGetDevice, (CUdevice *))                                                      \
    X(unsigned, cuCtxPushCurrent_v2, (CUcontext))                                                  \
    X(unsigned, cuCtxPopCurrent_v2, (CUcontext *))                                                 \
    X(unsigned, cuStreamCreate, (CUstream *, unsigned))                                            \
    X(unsigned, cuStreamDestroy_v2, (CUstream))                                                    \
    X(unsigned, cuStreamSynchronize, (CUstream))                                                   \
    X(unsigned, cuStreamWaitEvent, (CUstream, CUevent, unsigned))                                  \
    X(unsigned, cuEventCreate, (CUevent *, unsigned))                                              \
    X(unsigned, cuEventRecord, (CUevent, CUstream))                                                \
    X(unsigned, cuEventDestroy_v2, (CUevent))                                                      \
    X(unsigned, cuEventSynchronize, (CUevent))                                                     \
    X(unsigned, cuEventElapsedTime, (float *, CUevent, CUevent))                                   \
    X(unsigned, cuMemGetInfo_v2, (size_t *, size_t *))                                             \
    X(unsigned, cuMemAlloc_v2, (CUdeviceptr *, size_t))                                            \
    X(unsigned, cuMemFree_v2, (CUdeviceptr))                                                       \
    X(unsigned, cuMemcpyHtoDAsync_v2, (CUdeviceptr, const void *, size_t, CUstream))               \
    X(unsigned, cuMemcpyDtoHAsync_v2, (void *, CUdeviceptr, size_t, CUstream))                     \
    X(unsigned, cuMemcpyDtoDAsync_v2, (CUdeviceptr, CUdeviceptr, size_t, CUstream))                \
    X(unsigned, cuMemsetD32Async, (CUdeviceptr, unsigned, size_t, CUstream))                       \
    X(unsigned, cuModuleLoadDataEx, (CUmodule *, const void *, unsigned, unsigned *, void **))     \
    X(unsigned, cuModuleUnload, (CUmodule))                                                        \
    X(unsigned, cuModuleGetFunction, (CUfunction *, CUmodule, const char *))                       \
    X(unsigned, cuFuncGetAttribute, (int *, unsigned, CUfunction))                                 \
    X(unsigned, cuFuncSetAttribute, (CUfunction, unsigned, int))                                   \
    X(unsigned, cuOccupancyMaxActiveBlocksPerMultiprocessor, (int *, CUfunction, int, size_t))     \
    X(unsigned, cuLaunchCooperativeKernel,                                                         \
      (CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, CUstream, \
       void **))                                                                                   \
    X(unsigned, cuLaunchKernel,                                                                    \
      (CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, CUstream, \
       void **, void **))

#define CUDA_CONSTANTS(X)                                        \
    X(CUDA_ERROR_INVALID_VALUE, 1)                               \
    X(CUDA_ERROR_OUT_OF_MEMORY, 2)                               \
    X(CUDA_ERROR_NOT_INITIALIZED, 3)                             \
    X(CUDA_ERROR_STUB_LIBRARY, 34)                               \
    X(CUDA_ERROR_DEVICE_UNAVAILABLE, 46)                         \
    X(CUDA_ERROR_NO_DEVICE, 100)                                 \
    X(CUDA_ERROR_NO_BINARY_FOR_GPU, 209)                         \
    X(CUDA_ERROR_JIT_COMPILER_NOT_FOUND, 221)                    \
    X(CUDA_ERROR_UNSUPPORTED_PTX_VERSION, 222)                   \
    X(CUDA_ERROR_JIT_COMPILATION_DISABLED, 223)                  \
    X(CUDA_ERROR_NOT_READY, 600)                                 \
    X(CUDA_ERROR_ILLEGAL_ADDRESS, 700)                           \
    X(CUDA_ERROR_MISALIGNED_ADDRESS, 716)                        \
    X(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, 701)                   \
    X(CUDA_ERROR_LAUNCH_TIMEOUT, 702)                            \
    X(CUDA_ERROR_HARDWARE_STACK_ERROR, 714)                      \
    X(CUDA_ERROR_ILLEGAL_INSTRUCTION, 715)                       \
    X(CUDA_ERROR_INVALID_ADDRESS_SPACE, 717)                     \
    X(CUDA_ERROR_INVALID_PC, 718)                                \
    X(CUDA_ERROR_LAUNCH_FAILED, 719)                             \
    X(CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE, 720)              \
    X(CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, 803)                    \
    X(CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE, 804)            \
    X(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1)              \
    X(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 2)                    \
    X(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, 3)                    \
    X(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 4)                    \
    X(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 5)                     \
    X(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, 6)                     \
    X(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, 7)                     \
    X(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 8)        \
    X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)              \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)          \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)          \
    X(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, 95)                \
    X(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97) \
    X(CU_STREAM_NON_BLOCKING, 1)                                 \
    X(CU_EVENT_DEFAULT, 0)                                       \
    X(CU_JIT_ERROR_LOG_BUFFER, 5)                                \
    X(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6)                     \
    X(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0)                \
    X(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1)                    \
    X(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 3)                     \
    X(CU_FUNC_ATTRIBUTE_NUM_REGS, 4)                             \
    X(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)

#endif

/* What the stand-in exports: the runtime's calls, and those that other host programs commonly make.
 * A call that the real header renames has the names that CUDA 11 to 13 give it, so a caller that
 * asks for a 32-bit ABI finds nothing. The tests compare these lists with cuda.h. */
#ifndef KGEN_SIM_CUDA_LISTS_H
#define KGEN_SIM_CUDA_LISTS_H

#include "runtime/core/cuda_api.h"

struct CUctxCreateParams_st;

#define STAND_IN_FUNCTIONS(X)                                                                     \
    CUDA_FUNCTIONS(X)                                                                             \
    X(unsigned, cuGetErrorName, (unsigned, const char **))                                        \
    X(unsigned, cuCtxCreate_v2, (CUcontext *, unsigned, CUdevice))                                \
    X(unsigned, cuCtxCreate_v4, (CUcontext *, struct CUctxCreateParams_st *, unsigned, CUdevice)) \
    X(unsigned, cuEventElapsedTime_v2, (float *, CUevent, CUevent))                               \
    X(unsigned, cuCtxDestroy_v2, (CUcontext))                                                     \
    X(unsigned, cuCtxSetCurrent, (CUcontext))                                                     \
    X(unsigned, cuCtxSynchronize, (void))                                                         \
    X(unsigned, cuStreamQuery, (CUstream))                                                        \
    X(unsigned, cuEventQuery, (CUevent))                                                          \
    X(unsigned, cuMemcpyHtoD_v2, (CUdeviceptr, const void *, size_t))                             \
    X(unsigned, cuMemcpyDtoH_v2, (void *, CUdeviceptr, size_t))                                   \
    X(unsigned, cuMemcpyDtoD_v2, (CUdeviceptr, CUdeviceptr, size_t))                              \
    X(unsigned, cuMemsetD8_v2, (CUdeviceptr, unsigned char, size_t))                              \
    X(unsigned, cuMemsetD32_v2, (CUdeviceptr, unsigned, size_t))                                  \
    X(unsigned, cuModuleLoadData, (CUmodule *, const void *))

#define STAND_IN_ERRORS(X)             \
    X(CUDA_SUCCESS, 0)                 \
    X(CUDA_ERROR_INVALID_DEVICE, 101)  \
    X(CUDA_ERROR_INVALID_IMAGE, 200)   \
    X(CUDA_ERROR_INVALID_CONTEXT, 201) \
    X(CUDA_ERROR_INVALID_PTX, 218)     \
    X(CUDA_ERROR_INVALID_HANDLE, 400)  \
    X(CUDA_ERROR_NOT_FOUND, 500)       \
    X(CUDA_ERROR_CONTEXT_IS_DESTROYED, 709)

#define STAND_IN_CONSTANTS(X)                                       \
    CUDA_CONSTANTS(X)                                               \
    STAND_IN_ERRORS(X)                                              \
    X(CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY, 9)                 \
    X(CU_DEVICE_ATTRIBUTE_WARP_SIZE, 10)                            \
    X(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 39)       \
    X(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 81) \
    X(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, 106)       \
    X(CU_EVENT_BLOCKING_SYNC, 1)                                    \
    X(CU_EVENT_DISABLE_TIMING, 2)                                   \
    X(CU_JIT_INFO_LOG_BUFFER, 3)                                    \
    X(CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, 4)                         \
    X(CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT, 1)                     \
    X(CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT, 2)

#endif

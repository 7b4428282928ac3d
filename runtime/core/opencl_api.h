/* The part of OpenCL 1.2 that the runtime calls, as lists that a test compares with CL/cl.h. */
#ifndef KGEN_CORE_OPENCL_API_H
#define KGEN_CORE_OPENCL_API_H

#include <stddef.h>
#include <stdint.h>

typedef struct _cl_platform_id *cl_platform_id;
typedef struct _cl_device_id *cl_device_id;
typedef struct _cl_context *cl_context;
typedef struct _cl_command_queue *cl_command_queue;
typedef struct _cl_mem *cl_mem;
typedef struct _cl_event *cl_event;
typedef struct _cl_program *cl_program;
typedef struct _cl_kernel *cl_kernel;

/* The last three parameters of a command: the events that it waits for, and its own. */
#define EVENTS uint32_t, const cl_event *, cl_event *
/* The last four of a query: what is asked, the room for it, the answer, and its size. */
#define QUERY uint32_t, size_t, void *, size_t *

#define OPENCL_FUNCTIONS(X)                                                                    \
    X(int, clGetPlatformIDs, (uint32_t, cl_platform_id *, uint32_t *))                         \
    X(int, clGetDeviceIDs, (cl_platform_id, uint64_t, uint32_t, cl_device_id *, uint32_t *))   \
    X(int, clGetDeviceInfo, (cl_device_id, QUERY))                                             \
    X(cl_context, clCreateContext,                                                             \
      (const intptr_t *, uint32_t, const cl_device_id *,                                       \
       void (*)(const char *, const void *, size_t, void *), void *, int *))                   \
    X(int, clReleaseContext, (cl_context))                                                     \
    X(cl_command_queue, clCreateCommandQueue, (cl_context, cl_device_id, uint64_t, int *))     \
    X(int, clGetCommandQueueInfo, (cl_command_queue, QUERY))                                   \
    X(int, clReleaseCommandQueue, (cl_command_queue))                                          \
    X(int, clFlush, (cl_command_queue))                                                        \
    X(int, clFinish, (cl_command_queue))                                                       \
    X(int, clEnqueueMarkerWithWaitList, (cl_command_queue, EVENTS))                            \
    X(int, clEnqueueBarrierWithWaitList, (cl_command_queue, EVENTS))                           \
    X(int, clWaitForEvents, (uint32_t, const cl_event *))                                      \
    X(int, clGetEventProfilingInfo, (cl_event, QUERY))                                         \
    X(int, clReleaseEvent, (cl_event))                                                         \
    X(cl_mem, clCreateBuffer, (cl_context, uint64_t, size_t, void *, int *))                   \
    X(cl_mem, clCreateSubBuffer, (cl_mem, uint64_t, uint32_t, const void *, int *))            \
    X(int, clGetMemObjectInfo, (cl_mem, QUERY))                                                \
    X(int, clReleaseMemObject, (cl_mem))                                                       \
    X(int, clEnqueueWriteBuffer,                                                               \
      (cl_command_queue, cl_mem, uint32_t, size_t, size_t, const void *, EVENTS))              \
    X(int, clEnqueueReadBuffer,                                                                \
      (cl_command_queue, cl_mem, uint32_t, size_t, size_t, void *, EVENTS))                    \
    X(int, clEnqueueCopyBuffer,                                                                \
      (cl_command_queue, cl_mem, cl_mem, size_t, size_t, size_t, EVENTS))                      \
    X(int, clEnqueueFillBuffer,                                                                \
      (cl_command_queue, cl_mem, const void *, size_t, size_t, size_t, EVENTS))                \
    X(cl_program, clCreateProgramWithSource,                                                   \
      (cl_context, uint32_t, const char **, const size_t *, int *))                            \
    X(int, clBuildProgram,                                                                     \
      (cl_program, uint32_t, const cl_device_id *, const char *, void (*)(cl_program, void *), \
       void *))                                                                                \
    X(int, clGetProgramBuildInfo, (cl_program, cl_device_id, QUERY))                           \
    X(int, clReleaseProgram, (cl_program))                                                     \
    X(cl_kernel, clCreateKernel, (cl_program, const char *, int *))                            \
    X(int, clGetKernelWorkGroupInfo, (cl_kernel, cl_device_id, QUERY))                         \
    X(int, clSetKernelArg, (cl_kernel, uint32_t, size_t, const void *))                        \
    X(int, clReleaseKernel, (cl_kernel))                                                       \
    X(int, clEnqueueNDRangeKernel,                                                             \
      (cl_command_queue, cl_kernel, uint32_t, const size_t *, const size_t *, const size_t *,  \
       EVENTS))

#define OPENCL_ERRORS(X)                                 \
    X(CL_DEVICE_NOT_AVAILABLE, -2)                       \
    X(CL_COMPILER_NOT_AVAILABLE, -3)                     \
    X(CL_MEM_OBJECT_ALLOCATION_FAILURE, -4)              \
    X(CL_OUT_OF_RESOURCES, -5)                           \
    X(CL_OUT_OF_HOST_MEMORY, -6)                         \
    X(CL_PROFILING_INFO_NOT_AVAILABLE, -7)               \
    X(CL_MEM_COPY_OVERLAP, -8)                           \
    X(CL_BUILD_PROGRAM_FAILURE, -11)                     \
    X(CL_MISALIGNED_SUB_BUFFER_OFFSET, -13)              \
    X(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, -14) \
    X(CL_INVALID_VALUE, -30)                             \
    X(CL_INVALID_DEVICE, -33)                            \
    X(CL_INVALID_CONTEXT, -34)                           \
    X(CL_INVALID_COMMAND_QUEUE, -36)                     \
    X(CL_INVALID_MEM_OBJECT, -38)                        \
    X(CL_INVALID_BUILD_OPTIONS, -43)                     \
    X(CL_INVALID_KERNEL_NAME, -46)                       \
    X(CL_INVALID_ARG_INDEX, -49)                         \
    X(CL_INVALID_ARG_SIZE, -51)                          \
    X(CL_INVALID_KERNEL_ARGS, -52)                       \
    X(CL_INVALID_WORK_GROUP_SIZE, -54)                   \
    X(CL_INVALID_WORK_ITEM_SIZE, -55)                    \
    X(CL_INVALID_OPERATION, -59)                         \
    X(CL_INVALID_BUFFER_SIZE, -61)                       \
    X(CL_INVALID_GLOBAL_WORK_SIZE, -63)                  \
    X(CL_PLATFORM_NOT_FOUND_KHR, -1001)

#define OPENCL_CONSTANTS(X)                           \
    X(CL_FALSE, 0)                                    \
    X(CL_DEVICE_TYPE_CPU, 1 << 1)                     \
    X(CL_DEVICE_TYPE_GPU, 1 << 2)                     \
    X(CL_DEVICE_TYPE_ACCELERATOR, 1 << 3)             \
    X(CL_DEVICE_TYPE, 0x1000)                         \
    X(CL_DEVICE_VENDOR_ID, 0x1001)                    \
    X(CL_DEVICE_MAX_COMPUTE_UNITS, 0x1002)            \
    X(CL_DEVICE_MAX_WORK_GROUP_SIZE, 0x1004)          \
    X(CL_DEVICE_MAX_WORK_ITEM_SIZES, 0x1005)          \
    X(CL_DEVICE_ADDRESS_BITS, 0x100D)                 \
    X(CL_DEVICE_MAX_MEM_ALLOC_SIZE, 0x1010)           \
    X(CL_DEVICE_SINGLE_FP_CONFIG, 0x101B)             \
    X(CL_DEVICE_GLOBAL_MEM_SIZE, 0x101F)              \
    X(CL_DEVICE_LOCAL_MEM_SIZE, 0x1023)               \
    X(CL_DEVICE_ENDIAN_LITTLE, 0x1026)                \
    X(CL_DEVICE_AVAILABLE, 0x1027)                    \
    X(CL_DEVICE_COMPILER_AVAILABLE, 0x1028)           \
    X(CL_DEVICE_NAME, 0x102B)                         \
    X(CL_DEVICE_VERSION, 0x102F)                      \
    X(CL_DEVICE_PLATFORM, 0x1031)                     \
    X(CL_FP_DENORM, 1 << 0)                           \
    X(CL_FP_INF_NAN, 1 << 1)                          \
    X(CL_FP_ROUND_TO_NEAREST, 1 << 2)                 \
    X(CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, 1 << 7)    \
    X(CL_CONTEXT_PLATFORM, 0x1084)                    \
    X(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 1 << 0) \
    X(CL_QUEUE_PROFILING_ENABLE, 1 << 1)              \
    X(CL_QUEUE_CONTEXT, 0x1090)                       \
    X(CL_QUEUE_DEVICE, 0x1091)                        \
    X(CL_QUEUE_PROPERTIES, 0x1093)                    \
    X(CL_MEM_READ_WRITE, 1 << 0)                      \
    X(CL_MEM_SIZE, 0x1102)                            \
    X(CL_MEM_CONTEXT, 0x1106)                         \
    X(CL_BUFFER_CREATE_TYPE_REGION, 0x1220)           \
    X(CL_PROGRAM_BUILD_LOG, 0x1183)                   \
    X(CL_KERNEL_LOCAL_MEM_SIZE, 0x11B2)               \
    X(CL_KERNEL_WORK_GROUP_SIZE, 0x11B0)              \
    X(CL_PROFILING_COMMAND_END, 0x1283)

#endif

/* NVIDIA GPUs, through the CUDA Driver API. */
#include "runtime/core/cuda_api.h"
#include "runtime/core/driver.h"
#include "runtime/core/launch.h"

#include <stdio.h>

enum { CUDA_CONSTANTS(ENUMERATOR) };

typedef struct {
    CUDA_FUNCTIONS(FUNCTION_POINTER)
} cuda_functions;

typedef struct {
    kgen_device common;
    cuda_functions functions;
    CUdevice id;
    CUcontext context;
    bool retained;
} cuda_device;

/* The driver's codes are small, so they keep their values as `int`. */
#define CUDA(device, symbol, ...) ((int)((cuda_device *)(device))->functions.symbol(__VA_ARGS__))

#define ONLY_ANEW "CUDA works again only in a new process"
#define AFTER_A_FAULT "check the kernel's buffers and counts; " ONLY_ANEW

static const driver_code codes[] = {
    {CUDA_ERROR_INVALID_VALUE, KGEN_ERROR_ARGUMENT, NULL},
    {CUDA_ERROR_OUT_OF_MEMORY, KGEN_ERROR_MEMORY, "make the problem smaller, or free the device"},
    {CUDA_ERROR_NOT_INITIALIZED, KGEN_ERROR_DRIVER,
     "a process that was forked after CUDA started cannot use it"},
    {CUDA_ERROR_STUB_LIBRARY, KGEN_ERROR_NO_DEVICE,
     "take the CUDA toolkit's stubs folder out of LD_LIBRARY_PATH"},
    {CUDA_ERROR_DEVICE_UNAVAILABLE, KGEN_ERROR_NO_DEVICE,
     "another process may hold it: nvidia-smi shows its compute mode"},
    {CUDA_ERROR_NO_DEVICE, KGEN_ERROR_NO_DEVICE, "check nvidia-smi and CUDA_VISIBLE_DEVICES"},
    {CUDA_ERROR_NO_BINARY_FOR_GPU, KGEN_ERROR_UNSUPPORTED, NULL},
    {CUDA_ERROR_JIT_COMPILER_NOT_FOUND, KGEN_ERROR_DRIVER,
     "install the driver's libnvidia-ptxjitcompiler"},
    {CUDA_ERROR_UNSUPPORTED_PTX_VERSION, KGEN_ERROR_UNSUPPORTED,
     "update the driver, or generate for an earlier GPU"},
    {CUDA_ERROR_JIT_COMPILATION_DISABLED, KGEN_ERROR_DRIVER,
     "unset CUDA_DISABLE_PTX_JIT and CUDA_DISABLE_JIT"},
    {CUDA_ERROR_NOT_READY, KGEN_ERROR_ARGUMENT, "wait for both events first"},
    {CUDA_ERROR_ILLEGAL_ADDRESS, KGEN_ERROR_DRIVER, AFTER_A_FAULT},
    {CUDA_ERROR_MISALIGNED_ADDRESS, KGEN_ERROR_DRIVER, AFTER_A_FAULT},
    {CUDA_ERROR_HARDWARE_STACK_ERROR, KGEN_ERROR_DRIVER, AFTER_A_FAULT},
    {CUDA_ERROR_ILLEGAL_INSTRUCTION, KGEN_ERROR_DRIVER, AFTER_A_FAULT},
    {CUDA_ERROR_INVALID_ADDRESS_SPACE, KGEN_ERROR_DRIVER, AFTER_A_FAULT},
    {CUDA_ERROR_INVALID_PC, KGEN_ERROR_DRIVER, AFTER_A_FAULT},
    {CUDA_ERROR_LAUNCH_FAILED, KGEN_ERROR_DRIVER, AFTER_A_FAULT},
    {CUDA_ERROR_LAUNCH_TIMEOUT, KGEN_ERROR_DRIVER,
     "launch less work at once, or use a GPU without a display; " ONLY_ANEW},
    {CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE, KGEN_ERROR_ARGUMENT, "launch fewer groups"},
    {CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, KGEN_ERROR_ARGUMENT, "use smaller groups"},
    {CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, KGEN_ERROR_NO_DEVICE,
     "libcuda and the kernel module differ in version: reboot, or install the driver again"},
    {CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE, KGEN_ERROR_NO_DEVICE,
     "take CUDA's forward-compatibility libraries off the library path"},
    {0},
};

static const char *explain(kgen_device *device, int code)
{
    const char *text = NULL;
    return CUDA(device, cuGetErrorString, (unsigned)code, &text) == 0 ? text : NULL;
}

static kgen_status start(kgen_device *device, int *count, kgen_error *error)
{
    int code = CUDA(device, cuInit, 0);
    if (code == 0)
        code = CUDA(device, cuDeviceGetCount, count);
    return driver_check(device, code, "start the driver", error);
}

/* Needs no context, so listing devices costs none of their memory. */
static int query(kgen_device *device, CUdevice id)
{
    kgen_device_info *info = &device->info;
    uint32_t major = 0, minor = 0;
    const struct {
        unsigned attribute;
        uint32_t *value;
    } rows[] = {
        {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, &info->max_group_items},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, &device->max_group_size[0]},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, &device->max_group_size[1]},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, &device->max_group_size[2]},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, &device->max_groups[0]},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, &device->max_groups[1]},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, &device->max_groups[2]},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, &info->local_bytes},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &device->opt_in_local_bytes},
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &info->compute_units},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &minor},
    };
    size_t memory = 0;
    int code = CUDA(device, cuDriverGetVersion, (int *)&info->driver_version);
    if (code == 0)
        code = CUDA(device, cuDeviceGetName, info->description, sizeof info->description - 1, id);
    if (code == 0)
        code = CUDA(device, cuDeviceTotalMem_v2, &memory, id);
    for (size_t i = 0; i < COUNT_OF(rows) && code == 0; i++)
        code = CUDA(device, cuDeviceGetAttribute, (int *)rows[i].value, rows[i].attribute, id);
    snprintf(info->target, sizeof info->target, "sm_%u%u", major, minor);
    info->device_class = KGEN_CLASS_NVIDIA_GPU;
    info->memory_bytes = info->max_buffer_bytes = memory;
    device->max_items = UINT64_MAX;
    return code;
}

static kgen_status describe(kgen_device *device, kgen_error *error)
{
    cuda_device *cuda = (cuda_device *)device;
    int code = CUDA(device, cuDeviceGet, &cuda->id, device->ordinal);
    if (code == 0)
        code = query(device, cuda->id);
    return driver_check(device, code, "describe the device", error);
}

static kgen_status adopt(kgen_device *device, adoption theirs, kgen_error *error)
{
    cuda_device *cuda = (cuda_device *)device;
    cuda->context = theirs.context;
    driver_call call;
    if (call_enter(&call, device))
        call.code = CUDA(device, cuCtxGetDevice, &cuda->id);
    if (call.code == 0)
        call.code = query(device, cuda->id);
    CUdevice listed;
    for (int i = 0; device->ordinal < 0 && CUDA(device, cuDeviceGet, &listed, i) == 0; i++)
        if (listed == cuda->id)
            device->ordinal = i;
    return call_leave(&call, "adopt the context", error);
}

/* The primary context is the one that the CUDA runtime and its libraries share. */
static int open_device(kgen_device *device)
{
    cuda_device *cuda = (cuda_device *)device;
    int code = CUDA(device, cuDevicePrimaryCtxRetain, &cuda->context, cuda->id);
    cuda->retained = code == 0;
    return code;
}

static void close_device(kgen_device *device)
{
    cuda_device *cuda = (cuda_device *)device;
    if (cuda->retained)
        (void)CUDA(device, cuDevicePrimaryCtxRelease_v2, cuda->id);
}

static int enter(kgen_device *device, int *previous)
{
    CUcontext wanted = ((cuda_device *)device)->context, current;
    int code = CUDA(device, cuCtxGetCurrent, &current);
    if (code != 0 || current == wanted)
        return code;
    code = CUDA(device, cuCtxPushCurrent_v2, wanted);
    if (code == 0)
        *previous = 0; /* the driver's own stack remembers which */
    return code;
}

static void leave(kgen_device *device, int previous)
{
    (void)previous;
    CUcontext popped;
    (void)CUDA(device, cuCtxPopCurrent_v2, &popped);
}

static int stream_create(kgen_stream *stream)
{
    CUstream made = NULL;
    int code = CUDA(stream->device, cuStreamCreate, &made, CU_STREAM_NON_BLOCKING);
    stream->native = made;
    return code;
}

static int stream_destroy(kgen_stream *stream)
{
    return CUDA(stream->device, cuStreamDestroy_v2, stream->native);
}

static int stream_wait(kgen_stream *stream)
{
    return CUDA(stream->device, cuStreamSynchronize, stream->native);
}

static int stream_follow(kgen_stream *stream, kgen_event *event)
{
    return CUDA(stream->device, cuStreamWaitEvent, stream->native, event->native, 0);
}

static int event_record(kgen_stream *stream, kgen_event *event)
{
    CUevent made;
    int code = CUDA(stream->device, cuEventCreate, &made, CU_EVENT_DEFAULT);
    if (code != 0)
        return code;
    event->native = made;
    return CUDA(stream->device, cuEventRecord, made, stream->native);
}

static int event_destroy(kgen_event *event)
{
    return CUDA(event->device, cuEventDestroy_v2, event->native);
}

static int event_wait(kgen_event *event)
{
    return CUDA(event->device, cuEventSynchronize, event->native);
}

static int event_seconds(kgen_event *first, kgen_event *last, double *seconds)
{
    float milliseconds = 0;
    int code = CUDA(first->device, cuEventElapsedTime, &milliseconds, first->native, last->native);
    *seconds = milliseconds / 1e3;
    return code;
}

static int available_bytes(kgen_device *device, size_t *bytes)
{
    size_t total;
    return CUDA(device, cuMemGetInfo_v2, bytes, &total);
}

static CUdeviceptr address(const kgen_buffer *buffer, size_t offset)
{
    return (uintptr_t)buffer->native + offset;
}

static int buffer_create(kgen_buffer *buffer, size_t size)
{
    _Static_assert(sizeof buffer->native == sizeof(CUdeviceptr), "launches pass it as one");
    CUdeviceptr made;
    int code = CUDA(buffer->device, cuMemAlloc_v2, &made, size);
    if (code == 0)
        buffer->native = (void *)(uintptr_t)made;
    return code;
}

static int buffer_destroy(kgen_buffer *buffer)
{
    return CUDA(buffer->device, cuMemFree_v2, address(buffer, 0));
}

static int write_buffer(kgen_stream *stream, kgen_buffer *target, size_t offset, const void *source,
                        size_t size)
{
    return CUDA(stream->device, cuMemcpyHtoDAsync_v2, address(target, offset), source, size,
                stream->native);
}

static int read_buffer(kgen_stream *stream, const kgen_buffer *source, size_t offset, void *target,
                       size_t size)
{
    return CUDA(stream->device, cuMemcpyDtoHAsync_v2, target, address(source, offset), size,
                stream->native);
}

static int copy(kgen_stream *stream, kgen_buffer *target, size_t target_offset,
                const kgen_buffer *source, size_t source_offset, size_t size)
{
    return CUDA(stream->device, cuMemcpyDtoDAsync_v2, address(target, target_offset),
                address(source, source_offset), size, stream->native);
}

static int fill(kgen_stream *stream, kgen_buffer *target, size_t offset, uint32_t word, size_t size)
{
    return CUDA(stream->device, cuMemsetD32Async, address(target, offset), word, size / sizeof word,
                stream->native);
}

static int module_load(kgen_device *device, module_request *request, void **module)
{
    unsigned options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    /* A number is passed in place of the pointer, not behind it. */
    void *values[] = {request->log, (void *)(uintptr_t)sizeof request->log};
    CUmodule made = NULL;
    int code = CUDA(device, cuModuleLoadDataEx, &made, request->artefact->code.data,
                    COUNT_OF(options), options, values);
    *module = made;
    return code;
}

static int module_unload(kgen_device *device, void *module)
{
    return CUDA(device, cuModuleUnload, module);
}

/* Without this a launch may have only 48 KB. A launch still takes no more than it asks for. */
static int allow_all_shared_memory(kgen_kernel *kernel, CUfunction function)
{
    int declared = 0;
    int code = CUDA(kernel->device, cuFuncGetAttribute, &declared,
                    CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function);
    leave_local_room(kernel, (uint64_t)declared);
    if (code != 0)
        return code;
    return CUDA(kernel->device, cuFuncSetAttribute, function,
                CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)kernel->local_room);
}

static int kernel_find(kgen_kernel *kernel, void *module, const char *symbol)
{
    CUfunction function;
    int code = CUDA(kernel->device, cuModuleGetFunction, &function, module, symbol);
    if (code == 0)
        code = CUDA(kernel->device, cuFuncGetAttribute, (int *)&kernel->max_group_items,
                    CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function);
    if (code == 0 && takes_local_memory(kernel->info))
        code = allow_all_shared_memory(kernel, function);
    if (code == 0)
        kernel->native = function;
    return code;
}

static int kernel_resources(const kgen_kernel *kernel, kgen_resources *resources)
{
    const struct {
        unsigned attribute;
        uint32_t *value;
    } asked[] = {{CU_FUNC_ATTRIBUTE_NUM_REGS, &resources->registers},
                 {CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, &resources->scratch_bytes},
                 {CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, &resources->local_bytes}};
    int code = 0;
    for (size_t i = 0; code == 0 && i < COUNT_OF(asked); i++)
        code = CUDA(kernel->device, cuFuncGetAttribute, (int *)asked[i].value, asked[i].attribute,
                    kernel->native);
    const uint32_t *size = kernel->info->group_size;
    if (code != 0 || size[0] == 0)
        return code;
    return CUDA(kernel->device, cuOccupancyMaxActiveBlocksPerMultiprocessor,
                (int *)&resources->groups_per_unit, kernel->native, (int)group_items(size), 0);
}

static int launch(kgen_stream *stream, kgen_kernel *kernel, const kgen_grid *grid, void **values,
                  uint32_t local_bytes)
{
    const uint32_t *groups = grid->groups, *size = grid->group_size;
    return CUDA(stream->device, cuLaunchKernel, kernel->native, groups[0], groups[1], groups[2],
                size[0], size[1], size[2], local_bytes, stream->native, values, NULL);
}

static int resident_groups_a_unit(const kgen_kernel *kernel, int items, uint32_t local_bytes,
                                  int *groups)
{
    int able = 0;
    int code = CUDA(kernel->device, cuDeviceGetAttribute, &able,
                    CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, ((cuda_device *)kernel->device)->id);
    if (code != 0 || !able)
        return code;
    return CUDA(kernel->device, cuOccupancyMaxActiveBlocksPerMultiprocessor, groups, kernel->native,
                items, local_bytes);
}

static int launch_cooperative(kgen_stream *stream, kgen_kernel *kernel, const kgen_grid *grid,
                              void **values, uint32_t local_bytes)
{
    const uint32_t *groups = grid->groups, *size = grid->group_size;
    return CUDA(stream->device, cuLaunchCooperativeKernel, kernel->native, groups[0], groups[1],
                groups[2], size[0], size[1], size[2], local_bytes, stream->native, values);
}

const driver cuda_driver = {
    .kind = KGEN_DRIVER_CUDA,
    .format = KGEN_FORMAT_PTX,
    .title = "CUDA",
    .major_unit = 1000,
    .minor_unit = 10,
    .library = {.files = {"libcuda.so.1"},
                .stand_in = "libcuda.so.1",
                .symbols = CUDA_FUNCTIONS(FUNCTION_NAME),
                .remedy = "install NVIDIA's driver, or use a device that `kgen devices` lists"},
    .device_size = sizeof(cuda_device),
    .functions_offset = offsetof(cuda_device, functions),
    .codes = codes,
    .explain = explain,
    .start = start,
    .describe = describe,
    .adopt = adopt,
    .open = open_device,
    .close = close_device,
    .enter = enter,
    .leave = leave,
    .stream_create = stream_create,
    .stream_destroy = stream_destroy,
    .stream_wait = stream_wait,
    .stream_follow = stream_follow,
    .event_record = event_record,
    .event_destroy = event_destroy,
    .event_wait = event_wait,
    .event_seconds = event_seconds,
    .available_bytes = available_bytes,
    .buffer_create = buffer_create,
    .buffer_destroy = buffer_destroy,
    .write = write_buffer,
    .read = read_buffer,
    .copy = copy,
    .fill = fill,
    .module_load = module_load,
    .module_unload = module_unload,
    .kernel_find = kernel_find,
    .kernel_resources = kernel_resources,
    .launch = launch,
    .resident_groups_a_unit = resident_groups_a_unit,
    .launch_cooperative = launch_cooperative,
};

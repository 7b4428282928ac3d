/* AMD GPUs, through HIP. */
#include "runtime/core/driver.h"
#include "runtime/core/hip_api.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

enum { HIP_CONSTANTS(ENUMERATOR) };

enum { HIP_5_0 = 50000000 };

typedef struct {
    HIP_FUNCTIONS(FUNCTION_POINTER)
} hip_functions;

typedef struct {
    kgen_device common;
    hip_functions functions;
} hip_device;

/* The driver's codes are small, so they keep their values as `int`. */
#define HIP(device, symbol, ...) ((int)((hip_device *)(device))->functions.symbol(__VA_ARGS__))

#define CHECK_ROCM "check that rocminfo shows a GPU, and that you may open /dev/kfd"

static const driver_code codes[] = {
    {hipErrorInvalidValue, KGEN_ERROR_ARGUMENT, NULL},
    {hipErrorOutOfMemory, KGEN_ERROR_MEMORY, "make the problem smaller, or free the device"},
    {hipErrorInvalidConfiguration, KGEN_ERROR_ARGUMENT, "use a smaller grid or smaller groups"},
    {hipErrorNoDevice, KGEN_ERROR_NO_DEVICE, CHECK_ROCM},
    {hipErrorInvalidDevice, KGEN_ERROR_NO_DEVICE, CHECK_ROCM},
    {hipErrorNoBinaryForGpu, KGEN_ERROR_UNSUPPORTED, NULL},
    {hipErrorNotReady, KGEN_ERROR_ARGUMENT, "wait for both events first"},
    {hipErrorIllegalAddress, KGEN_ERROR_DRIVER, "check the kernel's buffers and counts"},
    {hipErrorCooperativeLaunchTooLarge, KGEN_ERROR_ARGUMENT, "launch fewer groups"},
    {hipErrorLaunchOutOfResources, KGEN_ERROR_ARGUMENT, "use smaller groups"},
    {0},
};

/* The bare name fills the old layout in every release, whatever its header says. */
static const struct {
    const char *symbol;
    size_t warp_size, architecture;
} layouts[] = {
    {"hipGetDevicePropertiesR0600", PROPERTIES_R0600_WARP_SIZE, PROPERTIES_R0600_ARCHITECTURE},
    {"hipGetDeviceProperties", PROPERTIES_R0000_WARP_SIZE, PROPERTIES_R0000_ARCHITECTURE},
};

static const char *explain(kgen_device *device, int code)
{
    return ((hip_device *)device)->functions.hipGetErrorString((unsigned)code);
}

static kgen_status start(kgen_device *device, int *count, kgen_error *error)
{
    int version = 0;
    int code = HIP(device, hipInit, 0);
    if (code == 0)
        code = HIP(device, hipRuntimeGetVersion, &version);
    if (code == 0 && version < HIP_5_0)
        return kgen_fail(error, KGEN_ERROR_NO_DEVICE,
                         "%s: HIP version %d is too old\ninstall ROCm 5 or later",
                         device->info.name, version);
    if (code == 0)
        code = HIP(device, hipGetDeviceCount, count);
    return driver_check(device, code, "start the driver", error);
}

/* Only the properties name the architecture. A layout counts if what it holds makes sense. */
static bool read_properties(kgen_device *device)
{
    kgen_device_info *info = &device->info;
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        unsigned (*get)(void *, int) = dlsym(device->library, layouts[i].symbol);
        _Alignas(max_align_t) char properties[PROPERTIES_ROOM] = {0};
        if (!get || get(properties, device->ordinal) != 0)
            continue;
        int warp_size;
        memcpy(&warp_size, properties + layouts[i].warp_size, sizeof warp_size);
        /* Features follow a colon, as in gfx942:sramecc+:xnack-; our code runs with any. */
        const char *architecture = properties + layouts[i].architecture;
        size_t length = strcspn(architecture, ":");
        if ((warp_size != 32 && warp_size != 64) || strncmp(architecture, "gfx", 3) != 0 ||
            length >= sizeof info->target)
            continue;
        memcpy(info->target, architecture, length);
        snprintf(info->description, sizeof info->description, "%.255s", properties);
        return true;
    }
    return false;
}

static kgen_status describe(kgen_device *device, kgen_error *error)
{
    kgen_device_info *info = &device->info;
    const struct {
        unsigned attribute;
        uint32_t *value;
    } rows[] = {
        {hipDeviceAttributeMaxThreadsPerBlock, &info->max_group_items},
        {hipDeviceAttributeMaxBlockDimX, &device->max_group_size[0]},
        {hipDeviceAttributeMaxBlockDimY, &device->max_group_size[1]},
        {hipDeviceAttributeMaxBlockDimZ, &device->max_group_size[2]},
        {hipDeviceAttributeMaxGridDimX, &device->max_groups[0]},
        {hipDeviceAttributeMaxGridDimY, &device->max_groups[1]},
        {hipDeviceAttributeMaxGridDimZ, &device->max_groups[2]},
        {hipDeviceAttributeMaxSharedMemoryPerBlock, &info->local_bytes},
        {hipDeviceAttributeMultiprocessorCount, &info->compute_units},
    };
    size_t memory = 0;
    int code = HIP(device, hipRuntimeGetVersion, (int *)&info->driver_version);
    if (code == 0)
        code = HIP(device, hipDeviceTotalMem, &memory, device->ordinal);
    for (size_t i = 0; i < COUNT_OF(rows) && code == 0; i++)
        code = HIP(device, hipDeviceGetAttribute, (int *)rows[i].value, rows[i].attribute,
                   device->ordinal);
    if (code == 0 && !read_properties(device))
        return kgen_fail(error, KGEN_ERROR_DRIVER,
                         "%s: HIP version %u describes the device in no layout that kgen knows\n"
                         "upgrade kgen, or reach the GPU through OpenCL",
                         info->name, info->driver_version);
    info->device_class = KGEN_CLASS_AMD_GPU;
    info->memory_bytes = info->max_buffer_bytes = memory;
    device->max_items = UINT32_MAX; /* a dispatch packet counts work-items, in 32 bits */
    return driver_check(device, code, "describe the device", error);
}

static kgen_status adopt(kgen_device *device, adoption theirs, kgen_error *error)
{
    device->ordinal = theirs.ordinal;
    return describe(device, error);
}

static int enter(kgen_device *device, int *previous)
{
    int current;
    int code = HIP(device, hipGetDevice, &current);
    if (code != 0 || current == device->ordinal)
        return code;
    *previous = current;
    return HIP(device, hipSetDevice, device->ordinal);
}

static void leave(kgen_device *device, int previous)
{
    (void)HIP(device, hipSetDevice, previous);
}

static int stream_create(kgen_stream *stream)
{
    hipStream_t made = NULL;
    int code = HIP(stream->device, hipStreamCreateWithFlags, &made, hipStreamNonBlocking);
    stream->native = made;
    return code;
}

static int stream_destroy(kgen_stream *stream)
{
    return HIP(stream->device, hipStreamDestroy, stream->native);
}

static int stream_wait(kgen_stream *stream)
{
    return HIP(stream->device, hipStreamSynchronize, stream->native);
}

static int stream_follow(kgen_stream *stream, kgen_event *event)
{
    return HIP(stream->device, hipStreamWaitEvent, stream->native, event->native, 0);
}

static int event_record(kgen_stream *stream, kgen_event *event)
{
    hipEvent_t made;
    int code = HIP(stream->device, hipEventCreate, &made);
    if (code != 0)
        return code;
    event->native = made;
    return HIP(stream->device, hipEventRecord, made, stream->native);
}

static int event_destroy(kgen_event *event)
{
    return HIP(event->device, hipEventDestroy, event->native);
}

static int event_wait(kgen_event *event)
{
    return HIP(event->device, hipEventSynchronize, event->native);
}

static int event_seconds(kgen_event *first, kgen_event *last, double *seconds)
{
    float milliseconds = 0;
    int code = HIP(first->device, hipEventElapsedTime, &milliseconds, first->native, last->native);
    *seconds = milliseconds / 1e3;
    return code;
}

static int available_bytes(kgen_device *device, size_t *bytes)
{
    size_t total;
    return HIP(device, hipMemGetInfo, bytes, &total);
}

static void *address(const kgen_buffer *buffer, size_t offset)
{
    return (char *)buffer->native + offset;
}

static int buffer_create(kgen_buffer *buffer, size_t size)
{
    return HIP(buffer->device, hipMalloc, &buffer->native, size);
}

static int buffer_destroy(kgen_buffer *buffer)
{
    return HIP(buffer->device, hipFree, buffer->native);
}

static int write_buffer(kgen_stream *stream, kgen_buffer *target, size_t offset, const void *source,
                        size_t size)
{
    return HIP(stream->device, hipMemcpyAsync, address(target, offset), source, size,
               hipMemcpyHostToDevice, stream->native);
}

static int read_buffer(kgen_stream *stream, const kgen_buffer *source, size_t offset, void *target,
                       size_t size)
{
    return HIP(stream->device, hipMemcpyAsync, target, address(source, offset), size,
               hipMemcpyDeviceToHost, stream->native);
}

static int copy(kgen_stream *stream, kgen_buffer *target, size_t target_offset,
                const kgen_buffer *source, size_t source_offset, size_t size)
{
    return HIP(stream->device, hipMemcpyAsync, address(target, target_offset),
               address(source, source_offset), size, hipMemcpyDeviceToDevice, stream->native);
}

static int fill(kgen_stream *stream, kgen_buffer *target, size_t offset, uint32_t word, size_t size)
{
    return HIP(stream->device, hipMemsetD32Async, address(target, offset), (int)word,
               size / sizeof word, stream->native);
}

static int module_load(kgen_device *device, module_request *request, void **module)
{
    hipModule_t made = NULL;
    int code = HIP(device, hipModuleLoadData, &made, request->artefact->code.data);
    *module = made;
    return code;
}

static int module_unload(kgen_device *device, void *module)
{
    return HIP(device, hipModuleUnload, module);
}

static int kernel_find(kgen_kernel *kernel, void *module, const char *symbol)
{
    hipFunction_t function;
    int code = HIP(kernel->device, hipModuleGetFunction, &function, module, symbol);
    if (code == 0)
        code = HIP(kernel->device, hipFuncGetAttribute, (int *)&kernel->max_group_items,
                   HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function);
    int declared = 0;
    if (code == 0 && takes_local_memory(kernel->info))
        code = HIP(kernel->device, hipFuncGetAttribute, &declared,
                   HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function);
    leave_local_room(kernel, (uint64_t)declared);
    if (code == 0)
        kernel->native = function;
    return code;
}

static int launch(kgen_stream *stream, kgen_kernel *kernel, const kgen_grid *grid, void **values,
                  uint32_t local_bytes)
{
    const uint32_t *groups = grid->groups, *size = grid->group_size;
    return HIP(stream->device, hipModuleLaunchKernel, kernel->native, groups[0], groups[1],
               groups[2], size[0], size[1], size[2], local_bytes, stream->native, values, NULL);
}

/* NULL before ROCm 5.5. */
static hip_cooperative_launch *find_cooperative_launch(const kgen_device *device)
{
    return dlsym(device->library, "hipModuleLaunchCooperativeKernel");
}

static int resident_groups_a_unit(const kgen_kernel *kernel, int items, uint32_t local_bytes,
                                  int *groups)
{
    kgen_device *device = kernel->device;
    int able = 0;
    int code = HIP(device, hipDeviceGetAttribute, &able, hipDeviceAttributeCooperativeLaunch,
                   device->ordinal);
    if (code != 0 || !able || !find_cooperative_launch(device))
        return code;
    return HIP(device, hipModuleOccupancyMaxActiveBlocksPerMultiprocessor, groups, kernel->native,
               items, local_bytes);
}

static int launch_cooperative(kgen_stream *stream, kgen_kernel *kernel, const kgen_grid *grid,
                              void **values, uint32_t local_bytes)
{
    const uint32_t *groups = grid->groups, *size = grid->group_size;
    return (int)find_cooperative_launch(stream->device)(kernel->native, groups[0], groups[1],
                                                        groups[2], size[0], size[1], size[2],
                                                        local_bytes, stream->native, values);
}

const driver hip_driver = {
    .kind = KGEN_DRIVER_HIP,
    .format = KGEN_FORMAT_HSACO,
    .title = "HIP",
    .major_unit = 10000000,
    .minor_unit = 100000,
    .library = {.files = {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5",
                          "libamdhip64.so"},
                .root_variable = "ROCM_PATH",
                .default_root = "/opt/rocm",
                .stand_in = "libamdhip64.so.6",
                .symbols = HIP_FUNCTIONS(FUNCTION_NAME),
                .remedy = "install ROCm 5 or later, or use a device that `kgen devices` lists"},
    .device_size = sizeof(hip_device),
    .functions_offset = offsetof(hip_device, functions),
    .event_needs_stream = true, /* hipEventSynchronize() does, in ROCm 5.7 to 6.2 at least */
    .codes = codes,
    .explain = explain,
    .start = start,
    .describe = describe,
    .adopt = adopt,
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
    .launch = launch,
    .resident_groups_a_unit = resident_groups_a_unit,
    .launch_cooperative = launch_cooperative,
};

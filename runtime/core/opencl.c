/* Any OpenCL 1.2 device, through the ICD loader. */
#include "runtime/core/driver.h"
#include "runtime/core/opencl_api.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OPENCL_ERRORS(ENUMERATOR) OPENCL_CONSTANTS(ENUMERATOR) };

enum { MAX_PLATFORMS = 32, MAX_DEVICES = 256, VENDOR_NVIDIA = 0x10de, VENDOR_AMD = 0x1002 };

typedef struct {
    OPENCL_FUNCTIONS(FUNCTION_POINTER)
} opencl_functions;

typedef struct {
    kgen_device common;
    opencl_functions functions;
    cl_device_id listed[MAX_DEVICES]; /* of all platforms, in order */
    uint32_t listed_count;
    cl_device_id id;
    cl_platform_id platform;
    uint64_t float_support;
    cl_context context;
    bool owns_context;
} opencl_device;

#define CL(device, symbol, ...) (((opencl_device *)(device))->functions.symbol(__VA_ARGS__))
#define NO_EVENTS 0, NULL, NULL

#define INSTALL "install your GPU's driver, or PoCL for the CPU (Debian: pocl-opencl-icd)"
#define AFTER_A_FAULT "a kernel may have faulted: check its buffers and counts"
#define SHRINK "make the problem smaller, or use a device with more memory"

static const driver_code codes[] = {
    /* Memory is allocated on first use, so any command may be the one that finds none. */
    {CL_MEM_OBJECT_ALLOCATION_FAILURE, KGEN_ERROR_MEMORY, SHRINK},
    {CL_OUT_OF_HOST_MEMORY, KGEN_ERROR_MEMORY, "make the problem smaller, or free host memory"},
    {CL_INVALID_BUFFER_SIZE, KGEN_ERROR_MEMORY, SHRINK},
    {CL_OUT_OF_RESOURCES, KGEN_ERROR_DRIVER,
     "a kernel has faulted, or its groups need more registers or memory than the device has"},
    /* The queue of a command that ended abnormally may be lost. */
    {CL_INVALID_COMMAND_QUEUE, KGEN_ERROR_DRIVER, AFTER_A_FAULT},
    {CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, KGEN_ERROR_DRIVER, AFTER_A_FAULT},
    {CL_DEVICE_NOT_AVAILABLE, KGEN_ERROR_NO_DEVICE, "another process may hold it"},
    {CL_PROFILING_INFO_NOT_AVAILABLE, KGEN_ERROR_ARGUMENT,
     "wait for both events first; an adopted queue needs CL_QUEUE_PROFILING_ENABLE"},
    {CL_MEM_COPY_OVERLAP, KGEN_ERROR_ARGUMENT, "copy through a third buffer"},
    {CL_INVALID_WORK_GROUP_SIZE, KGEN_ERROR_ARGUMENT, "use smaller groups"},
    {CL_INVALID_WORK_ITEM_SIZE, KGEN_ERROR_ARGUMENT, "use smaller groups"},
    {CL_INVALID_GLOBAL_WORK_SIZE, KGEN_ERROR_ARGUMENT, "use a smaller grid"},
    {CL_PLATFORM_NOT_FOUND_KHR, KGEN_ERROR_NO_DEVICE, INSTALL},
    {0},
};

static const char *explain(kgen_device *device, int code)
{
    (void)device;
#define NAME_OF_ERROR(name, value) \
    case name:                     \
        return #name;
    switch (code) {
        OPENCL_ERRORS(NAME_OF_ERROR)
    default:
        return NULL;
    }
}

static uint32_t at_most(uint64_t value, uint32_t limit)
{
    return value < limit ? (uint32_t)value : limit;
}

/* A platform that is broken, or has no device, hides none of the others. */
static kgen_status start(kgen_device *device, int *count, kgen_error *error)
{
    opencl_device *cl = (opencl_device *)device;
    const uint64_t types = CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR;
    cl_platform_id platforms[MAX_PLATFORMS];
    uint32_t platform_count = 0;
    /* While one thread starts PoCL, it tells the others that it has no device, or crashes them. */
    static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&starting);
    int code = CL(cl, clGetPlatformIDs, MAX_PLATFORMS, platforms, &platform_count);
    for (uint32_t i = 0; code == 0 && i < at_most(platform_count, MAX_PLATFORMS); i++) {
        uint32_t room = MAX_DEVICES - cl->listed_count, found = 0;
        cl_device_id *next = cl->listed + cl->listed_count;
        if (CL(cl, clGetDeviceIDs, platforms[i], types, room, next, &found) == 0)
            cl->listed_count += at_most(found, room);
    }
    pthread_mutex_unlock(&starting);
    *count = (int)cl->listed_count;
    return driver_check(device, code, "find a driver", error);
}

static kgen_device_class class_of(uint64_t type, uint32_t vendor)
{
    if (type & CL_DEVICE_TYPE_CPU)
        return KGEN_CLASS_CPU;
    if (vendor == VENDOR_NVIDIA)
        return KGEN_CLASS_NVIDIA_GPU;
    return vendor == VENDOR_AMD ? KGEN_CLASS_AMD_GPU : KGEN_CLASS_OTHER_GPU;
}

typedef struct {
    char version[1024]; /* "OpenCL MAJOR.MINOR VENDOR'S TEXT" */
    uint32_t is_available, has_compiler, is_little_endian;
} traits;

static const char *unfitness(uint64_t float_support, const traits *t)
{
    /* Oclgrind divides and takes roots with the host's IEEE arithmetic, but does not say so. */
    if (strstr(t->version, "Oclgrind"))
        float_support |= CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    const struct {
        bool met;
        const char *otherwise;
    } needs[] = {
        {strcmp(t->version, "OpenCL 1.2") >= 0, "it is older than OpenCL 1.2"},
        {t->is_available, "its driver says that it is not available"},
        {t->has_compiler, "its driver has no compiler"},
        {t->is_little_endian, "it is big-endian"},
        {float_support & CL_FP_DENORM, "it flushes subnormal floats to zero"},
        {float_support & CL_FP_INF_NAN, "it lacks infinities and NaNs"},
        {float_support & CL_FP_ROUND_TO_NEAREST, "it does not round to nearest"},
        {float_support & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT,
         "it lacks correctly rounded division and square root"},
    };
    for (size_t i = 0; i < COUNT_OF(needs); i++)
        if (!needs[i].met)
            return needs[i].otherwise;
    return "";
}

static kgen_status query(opencl_device *cl, kgen_error *error)
{
    kgen_device *device = &cl->common;
    kgen_device_info *info = &device->info;
    char name[1024] = "";
    traits t = {0};
    uint64_t type = 0, local_bytes = 0;
    uint32_t vendor = 0, address_bits = 0;
    size_t group_items = 0, group_size[16] = {0};
    const struct {
        uint32_t what;
        void *value;
        size_t size;
    } rows[] = {
        {CL_DEVICE_NAME, name, sizeof name - 1},
        {CL_DEVICE_VERSION, t.version, sizeof t.version - 1},
        {CL_DEVICE_PLATFORM, &cl->platform, sizeof(cl_platform_id)},
        {CL_DEVICE_TYPE, &type, sizeof type},
        {CL_DEVICE_VENDOR_ID, &vendor, sizeof vendor},
        {CL_DEVICE_ADDRESS_BITS, &address_bits, sizeof address_bits},
        {CL_DEVICE_COMPILER_AVAILABLE, &t.has_compiler, sizeof t.has_compiler},
        {CL_DEVICE_AVAILABLE, &t.is_available, sizeof t.is_available},
        {CL_DEVICE_ENDIAN_LITTLE, &t.is_little_endian, sizeof t.is_little_endian},
        {CL_DEVICE_SINGLE_FP_CONFIG, &cl->float_support, sizeof cl->float_support},
        {CL_DEVICE_MAX_COMPUTE_UNITS, &info->compute_units, sizeof info->compute_units},
        {CL_DEVICE_MAX_WORK_GROUP_SIZE, &group_items, sizeof group_items},
        {CL_DEVICE_MAX_WORK_ITEM_SIZES, group_size, sizeof group_size},
        {CL_DEVICE_LOCAL_MEM_SIZE, &local_bytes, sizeof local_bytes},
        {CL_DEVICE_GLOBAL_MEM_SIZE, &info->memory_bytes, sizeof info->memory_bytes},
        {CL_DEVICE_MAX_MEM_ALLOC_SIZE, &info->max_buffer_bytes, sizeof info->max_buffer_bytes},
    };
    int code = 0;
    for (size_t i = 0; i < COUNT_OF(rows) && code == 0; i++)
        code = CL(cl, clGetDeviceInfo, cl->id, rows[i].what, rows[i].size, rows[i].value, NULL);
    snprintf(info->description, sizeof info->description, "%.255s", name);
    snprintf(info->target, sizeof info->target, "opencl");
    snprintf(info->unfit, sizeof info->unfit, "%s", unfitness(cl->float_support, &t));
    info->device_class = class_of(type, vendor);
    info->max_group_items = at_most(group_items, UINT32_MAX);
    info->local_bytes = at_most(local_bytes, UINT32_MAX);
    for (int axis = 0; axis < 3; axis++) {
        device->max_group_size[axis] = at_most(group_size[axis], UINT32_MAX);
        device->max_groups[axis] = UINT32_MAX;
    }
    device->max_items = address_bits < 64 ? UINT32_MAX : SIZE_MAX;
    return driver_check(device, code, "describe the device", error);
}

static kgen_status describe(kgen_device *device, kgen_error *error)
{
    opencl_device *cl = (opencl_device *)device;
    cl->id = cl->listed[device->ordinal];
    return query(cl, error);
}

static kgen_status adopt(kgen_device *device, adoption theirs, kgen_error *error)
{
    opencl_device *cl = (opencl_device *)device;
    cl->context = theirs.context;
    cl->id = theirs.id;
    for (uint32_t i = 0; i < cl->listed_count; i++)
        if (cl->listed[i] == cl->id)
            device->ordinal = (int)i;
    return query(cl, error);
}

static int open_device(kgen_device *device)
{
    opencl_device *cl = (opencl_device *)device;
    const intptr_t properties[] = {CL_CONTEXT_PLATFORM, (intptr_t)cl->platform, 0};
    int code;
    cl->context = CL(cl, clCreateContext, properties, 1, &cl->id, NULL, NULL, &code);
    cl->owns_context = code == 0;
    return code;
}

static void close_device(kgen_device *device)
{
    opencl_device *cl = (opencl_device *)device;
    if (cl->owns_context)
        CL(cl, clReleaseContext, cl->context);
}

static int examine_stream(const kgen_stream *stream, const char **refusal)
{
    opencl_device *cl = (opencl_device *)stream->device;
    cl_command_queue queue = stream->native;
    void *context = NULL, *id = NULL;
    uint64_t properties = 0;
    int code = queue ? CL(cl, clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT, sizeof context,
                          &context, NULL)
                     : CL_INVALID_COMMAND_QUEUE;
    if (code == 0)
        code = CL(cl, clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE, sizeof id, &id, NULL);
    if (code == 0)
        code = CL(cl, clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES, sizeof properties,
                  &properties, NULL);
    if (code == CL_INVALID_COMMAND_QUEUE)
        *refusal = "it is no command queue";
    else if (context != cl->context || id != cl->id)
        *refusal = "it belongs to another context or device";
    else if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        *refusal = "it runs out of order";
    return code == CL_INVALID_COMMAND_QUEUE ? 0 : code;
}

static int examine_buffer(const kgen_buffer *buffer, const char **refusal)
{
    opencl_device *cl = (opencl_device *)buffer->device;
    cl_mem memory = buffer->native;
    void *context = NULL;
    size_t size = 0;
    int code = CL(cl, clGetMemObjectInfo, memory, CL_MEM_CONTEXT, sizeof context, &context, NULL);
    if (code == 0)
        code = CL(cl, clGetMemObjectInfo, memory, CL_MEM_SIZE, sizeof size, &size, NULL);
    if (code == CL_INVALID_MEM_OBJECT)
        *refusal = "it is no cl_mem";
    else if (context != cl->context)
        *refusal = "it belongs to another context";
    else if (size < buffer->size)
        *refusal = "the cl_mem is smaller than that";
    return code == CL_INVALID_MEM_OBJECT ? 0 : code;
}

/* A queue may hold commands back until it is flushed; the host or another queue needs these. If
 * only the flush fails, the command is queued all the same. */
static int flushed(kgen_stream *stream, int code)
{
    if (code != 0)
        return code;
    code = CL(stream->device, clFlush, stream->native);
    if (code != 0)
        CL(stream->device, clFinish, stream->native);
    return code;
}

static int stream_create(kgen_stream *stream)
{
    opencl_device *cl = (opencl_device *)stream->device;
    int code;
    stream->native =
        CL(cl, clCreateCommandQueue, cl->context, cl->id, CL_QUEUE_PROFILING_ENABLE, &code);
    return code;
}

static int stream_destroy(kgen_stream *stream)
{
    return CL(stream->device, clReleaseCommandQueue, stream->native);
}

static int stream_wait(kgen_stream *stream)
{
    return CL(stream->device, clFinish, stream->native);
}

static int stream_follow(kgen_stream *stream, kgen_event *event)
{
    cl_event awaited = event->native;
    return CL(stream->device, clEnqueueBarrierWithWaitList, stream->native, 1, &awaited, NULL);
}

static int event_record(kgen_stream *stream, kgen_event *event)
{
    cl_event made = NULL;
    int code = CL(stream->device, clEnqueueMarkerWithWaitList, stream->native, 0, NULL, &made);
    event->native = made;
    return flushed(stream, code);
}

static int event_destroy(kgen_event *event)
{
    return CL(event->device, clReleaseEvent, event->native);
}

static int event_wait(kgen_event *event)
{
    cl_event awaited = event->native;
    return CL(event->device, clWaitForEvents, 1, &awaited);
}

static int event_time(kgen_event *event, uint64_t *nanoseconds)
{
    return CL(event->device, clGetEventProfilingInfo, event->native, CL_PROFILING_COMMAND_END,
              sizeof *nanoseconds, nanoseconds, NULL);
}

static int event_seconds(kgen_event *first, kgen_event *last, double *seconds)
{
    uint64_t from = 0, to = 0;
    int code = event_time(first, &from);
    if (code == 0)
        code = event_time(last, &to);
    *seconds = (double)(int64_t)(to - from) / 1e9;
    return code;
}

static int buffer_create(kgen_buffer *buffer, size_t size)
{
    opencl_device *cl = (opencl_device *)buffer->device;
    int code;
    buffer->native = CL(cl, clCreateBuffer, cl->context, CL_MEM_READ_WRITE, size, NULL, &code);
    /* No kernel runs here, so this code can only mean memory. */
    return code == CL_OUT_OF_RESOURCES ? CL_MEM_OBJECT_ALLOCATION_FAILURE : code;
}

static int buffer_destroy(kgen_buffer *buffer)
{
    return CL(buffer->device, clReleaseMemObject, buffer->native);
}

static int buffer_view(kgen_buffer *buffer, size_t offset, size_t size)
{
    const size_t region[] = {offset, size};
    int code;
    buffer->native = CL(buffer->device, clCreateSubBuffer, buffer->whole->native, CL_MEM_READ_WRITE,
                        CL_BUFFER_CREATE_TYPE_REGION, region, &code);
    return code;
}

static int write_buffer(kgen_stream *stream, kgen_buffer *target, size_t offset, const void *source,
                        size_t size)
{
    return flushed(stream, CL(stream->device, clEnqueueWriteBuffer, stream->native, target->native,
                              CL_FALSE, offset, size, source, NO_EVENTS));
}

static int read_buffer(kgen_stream *stream, const kgen_buffer *source, size_t offset, void *target,
                       size_t size)
{
    return flushed(stream, CL(stream->device, clEnqueueReadBuffer, stream->native, source->native,
                              CL_FALSE, offset, size, target, NO_EVENTS));
}

static int copy(kgen_stream *stream, kgen_buffer *target, size_t target_offset,
                const kgen_buffer *source, size_t source_offset, size_t size)
{
    return CL(stream->device, clEnqueueCopyBuffer, stream->native, source->native, target->native,
              source_offset, target_offset, size, NO_EVENTS);
}

static int fill(kgen_stream *stream, kgen_buffer *target, size_t offset, uint32_t word, size_t size)
{
    return CL(stream->device, clEnqueueFillBuffer, stream->native, target->native, &word,
              sizeof word, offset, size, NO_EVENTS);
}

/* The caller frees them; NULL without memory. -w, because some drivers print their warnings. OpenCL
 * defines -D only with a space after it. */
static char *build_options(const opencl_device *cl, const kgen_schedule *schedule)
{
    static const char language[] = "-cl-std=CL1.2 -w",
                      rounding[] = " -cl-fp32-correctly-rounded-divide-sqrt";
    size_t count = schedule ? schedule->macro_count : 0, size = sizeof language + sizeof rounding;
    for (size_t i = 0; i < count; i++)
        size += strlen(schedule->macros[i].name) + sizeof " -D =-9223372036854775808";
    char *options = malloc(size);
    if (!options)
        return NULL;
    char *end = stpcpy(options, language);
    if (cl->float_support & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT)
        end = stpcpy(end, rounding);
    for (size_t i = 0; i < count; i++)
        end += sprintf(end, " -D %s=%" PRId64, schedule->macros[i].name, schedule->macros[i].value);
    return options;
}

/* The driver gives the whole log or nothing. */
static void keep_log(opencl_device *cl, cl_program program, module_request *request)
{
    size_t size = 0;
    CL(cl, clGetProgramBuildInfo, program, cl->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(1, size + 1);
    if (log &&
        CL(cl, clGetProgramBuildInfo, program, cl->id, CL_PROGRAM_BUILD_LOG, size, log, NULL) == 0)
        snprintf(request->log, sizeof request->log, "%s", log);
    free(log);
}

static int module_load(kgen_device *device, module_request *request, void **module)
{
    opencl_device *cl = (opencl_device *)device;
    const char *source = request->artefact->code.data;
    int code;
    cl_program program = CL(cl, clCreateProgramWithSource, cl->context, 1, &source, NULL, &code);
    if (code != 0)
        return code;
    char *options = build_options(cl, request->schedule);
    code = options ? CL(cl, clBuildProgram, program, 1, &cl->id, options, NULL, NULL)
                   : CL_OUT_OF_HOST_MEMORY;
    free(options);
    if (code == 0) {
        *module = program;
    } else {
        keep_log(cl, program, request);
        CL(cl, clReleaseProgram, program);
    }
    return code;
}

static int module_unload(kgen_device *device, void *module)
{
    return CL(device, clReleaseProgram, module);
}

static int kernel_find(kgen_kernel *kernel, void *module, const char *symbol)
{
    opencl_device *cl = (opencl_device *)kernel->device;
    int code;
    cl_kernel made = CL(cl, clCreateKernel, module, symbol, &code);
    if (code != 0)
        return code;
    /* NVIDIA's driver answers 256 for every kernel, yet runs larger groups: let its launch judge.
     */
    size_t items = cl->common.info.max_group_items;
    if (cl->common.info.device_class != KGEN_CLASS_NVIDIA_GPU)
        code = CL(cl, clGetKernelWorkGroupInfo, made, cl->id, CL_KERNEL_WORK_GROUP_SIZE,
                  sizeof items, &items, NULL);
    uint64_t declared = 0;
    if (code == 0 && takes_local_memory(kernel->info))
        code = CL(cl, clGetKernelWorkGroupInfo, made, cl->id, CL_KERNEL_LOCAL_MEM_SIZE,
                  sizeof declared, &declared, NULL);
    leave_local_room(kernel, declared);
    if (code != 0) {
        CL(cl, clReleaseKernel, made);
        return code;
    }
    kernel->native = made;
    kernel->max_group_items = at_most(items, cl->common.info.max_group_items);
    return 0;
}

static int kernel_release(kgen_kernel *kernel)
{
    return CL(kernel->device, clReleaseKernel, kernel->native);
}

static int set_argument(kgen_kernel *kernel, uint32_t index, const void *value)
{
    const kgen_argument_info *argument = &kernel->info->arguments[index];
    size_t size =
        argument->passing == KGEN_PASS_VALUE ? kgen_type_size(argument->type) : sizeof(cl_mem);
    if (argument->passing == KGEN_PASS_LOCAL) {
        size = *(const uint32_t *)value;
        value = NULL;
    }
    return CL(kernel->device, clSetKernelArg, kernel->native, index, size, value);
}

static int launch(kgen_stream *stream, kgen_kernel *kernel, const kgen_grid *grid, void **values,
                  uint32_t local_bytes)
{
    (void)local_bytes;
    size_t local[3], global[3];
    for (int axis = 0; axis < 3; axis++) {
        local[axis] = grid->group_size[axis];
        global[axis] = local[axis] * grid->groups[axis];
    }
    int code = 0;
    /* Arguments live in the cl_kernel until the launch is queued. */
    pthread_mutex_lock(&kernel->lock);
    for (uint32_t i = 0; i < kernel->info->argument_count && code == 0; i++)
        code = set_argument(kernel, i, values[i]);
    if (code == 0)
        code = CL(stream->device, clEnqueueNDRangeKernel, stream->native, kernel->native, 3, NULL,
                  global, local, NO_EVENTS);
    pthread_mutex_unlock(&kernel->lock);
    return code;
}

const driver opencl_driver = {
    .kind = KGEN_DRIVER_OPENCL,
    .format = KGEN_FORMAT_OPENCL_C,
    .title = "OpenCL",
    .major_unit = 1,
    .minor_unit = 1,
    .library = {.files = {"libOpenCL.so.1"},
                .symbols = OPENCL_FUNCTIONS(FUNCTION_NAME),
                .remedy = INSTALL},
    .device_size = sizeof(opencl_device),
    .functions_offset = offsetof(opencl_device, functions),
    .codes = codes,
    .explain = explain,
    .start = start,
    .describe = describe,
    .adopt = adopt,
    .open = open_device,
    .close = close_device,
    .examine_stream = examine_stream,
    .examine_buffer = examine_buffer,
    .stream_create = stream_create,
    .stream_destroy = stream_destroy,
    .stream_wait = stream_wait,
    .stream_follow = stream_follow,
    .event_record = event_record,
    .event_destroy = event_destroy,
    .event_wait = event_wait,
    .event_seconds = event_seconds,
    .buffer_create = buffer_create,
    .buffer_destroy = buffer_destroy,
    .buffer_view = buffer_view,
    .write = write_buffer,
    .read = read_buffer,
    .copy = copy,
    .fill = fill,
    .module_load = module_load,
    .module_unload = module_unload,
    .kernel_find = kernel_find,
    .kernel_release = kernel_release,
    .launch = launch,
};

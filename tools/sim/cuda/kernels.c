/* Modules, their kernels, and launches. */
#include "tools/sim/cuda/stand_in.h"
#include "tools/sim/ptx/ptx.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct function {
    const ptx_kernel *kernel;
    uint32_t most_dynamic_shared_bytes;
    CUfunction handle;
    struct function *next;
} function;

typedef struct {
    ptx_module *ptx;
    function *functions; /* those that have been asked for; their handles own them */
} module;

/* Modules ------------------------------------------------------------------------------------- */

static void destroy_module(void *object)
{
    ptx_module_destroy(((module *)object)->ptx);
    free(object);
}

static unsigned load(CUmodule *handle, const char *image)
{
    static const int codes[] = {[PTX_NOT_PTX] = CUDA_ERROR_INVALID_IMAGE,
                                [PTX_INVALID] = CUDA_ERROR_INVALID_PTX,
                                [PTX_TOO_NEW] = CUDA_ERROR_UNSUPPORTED_PTX_VERSION,
                                [PTX_NO_MEMORY] = CUDA_ERROR_OUT_OF_MEMORY};
    if (!handle || !image)
        return refuse_null();
    module *m = calloc(1, sizeof *m);
    if (!m)
        return CUDA_ERROR_OUT_OF_MEMORY;
    sim_report why;
    ptx_verdict verdict = ptx_module_load(image, &simulated.memory, &m->ptx, &why);
    if (verdict != PTX_LOADED) {
        free(m);
        return REFUSE(codes[verdict], "%s", why.text);
    }
    *handle = sim_handle_open(&simulated, SIM_HANDLE_MODULE, current_context(), m, destroy_module);
    return *handle ? 0 : CUDA_ERROR_OUT_OF_MEMORY;
}

/* The log's size stands in place of a pointer, and is replaced by the length used. */
static void write_log(unsigned count, const unsigned *options, void **values,
                      unsigned buffer_option, const char *text)
{
    char *buffer = NULL;
    void **size = NULL;
    for (unsigned i = 0; i < count; i++) {
        buffer = options[i] == buffer_option ? values[i] : buffer;
        size = options[i] == buffer_option + 1 ? &values[i] : size;
    }
    if (buffer && size && (unsigned)(uintptr_t)*size > 0) {
        snprintf(buffer, (unsigned)(uintptr_t)*size, "%s", text);
        *size = (void *)strlen(buffer);
    }
}

static unsigned load_with_logs(CUmodule *handle, const char *image, unsigned count,
                               const unsigned *options, void **values)
{
    if (count > 0 && (!options || !values))
        return refuse_null();
    unsigned code = load(handle, image);
    write_log(count, options, values, CU_JIT_INFO_LOG_BUFFER, "");
    write_log(count, options, values, CU_JIT_ERROR_LOG_BUFFER,
              sim_refusal_text(&simulated, (int)code, ""));
    /* As with the real driver, the details are in the log if there is one. */
    return code && count > 0 ? REFUSE((int)code, "the simulator cannot load the PTX") : code;
}

unsigned cuModuleLoadDataEx(CUmodule *handle, const void *image, unsigned count, unsigned *options,
                            void **values)
{
    CALL(NEEDS_CONTEXT, load_with_logs(handle, image, count, options, values));
}

unsigned cuModuleLoadData(CUmodule *handle, const void *image)
{
    CALL(NEEDS_CONTEXT, load(handle, image));
}

static unsigned refuse_module(void)
{
    return REFUSE(CUDA_ERROR_INVALID_HANDLE, "there is no such module");
}

unsigned cuModuleUnload(CUmodule handle)
{
    CALL(NEEDS_CONTEXT,
         sim_handle_close(&simulated, SIM_HANDLE_MODULE, handle) ? 0 : refuse_module());
}

/* Functions ----------------------------------------------------------------------------------- */

static unsigned find_function(CUfunction *handle, CUmodule owner, const char *name)
{
    module *m = sim_handle_object(&simulated, SIM_HANDLE_MODULE, owner);
    if (!handle || !name)
        return refuse_null();
    if (!m)
        return refuse_module();
    const ptx_kernel *kernel = ptx_module_kernel(m->ptx, name);
    if (!kernel)
        return REFUSE(CUDA_ERROR_NOT_FOUND, "the module has no kernel %s", name);
    for (const function *f = m->functions; f; f = f->next)
        if (f->kernel == kernel)
            return GIVE(handle, f->handle);

    function *f = malloc(sizeof *f);
    *handle = f ? sim_handle_open(&simulated, SIM_HANDLE_FUNCTION, owner, f, free) : NULL;
    if (!*handle)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *f = (function){kernel, PTX_MOST_STATIC_SHARED_BYTES - kernel->shared_bytes, *handle,
                    m->functions};
    m->functions = f;
    return 0;
}

unsigned cuModuleGetFunction(CUfunction *handle, CUmodule owner, const char *name)
{
    CALL(NEEDS_CONTEXT, find_function(handle, owner, name));
}

static function *function_of(CUfunction handle)
{
    return sim_handle_object(&simulated, SIM_HANDLE_FUNCTION, handle);
}

static unsigned refuse_function(void)
{
    return REFUSE(CUDA_ERROR_INVALID_HANDLE, "there is no such function");
}

/* The real driver leaves .reqntid out of this. */
static uint32_t most_threads(const ptx_kernel *kernel)
{
    uint32_t most = kernel->most_threads;
    return most && most < SIM_MOST_GROUP_THREADS ? most : SIM_MOST_GROUP_THREADS;
}

static unsigned get_attribute(int *value, unsigned attribute, const function *f)
{
    switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
        return GIVE(value, (int)most_threads(f->kernel));
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES:
        return GIVE(value, (int)f->kernel->shared_bytes);
    case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES:
        return GIVE(value, (int)f->kernel->private_bytes);
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
        return GIVE(value, (int)f->most_dynamic_shared_bytes);
    default:
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "the simulator has no function attribute %u",
                      attribute);
    }
}

unsigned cuFuncGetAttribute(int *value, unsigned attribute, CUfunction handle)
{
    CALL(NEEDS_SOUND_DEVICE, function_of(handle)
                                 ? get_attribute(value, attribute, function_of(handle))
                                 : refuse_function());
}

static unsigned set_attribute(function *f, unsigned attribute, int value)
{
    if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "function attribute %u cannot be set", attribute);
    if ((unsigned)value > MOST_SHARED_BYTES - f->kernel->shared_bytes)
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "a group can have %d bytes of shared memory in all",
                      MOST_SHARED_BYTES);
    f->most_dynamic_shared_bytes = (uint32_t)value;
    return 0;
}

unsigned cuFuncSetAttribute(CUfunction handle, unsigned attribute, int value)
{
    CALL(NEEDS_SOUND_DEVICE, function_of(handle)
                                 ? set_attribute(function_of(handle), attribute, value)
                                 : refuse_function());
}

/* Registers are not simulated, so they set no limit. */
static uint32_t groups_a_multiprocessor(const function *f, uint32_t threads,
                                        size_t dynamic_shared_bytes)
{
    if (threads > SIM_MOST_GROUP_THREADS || dynamic_shared_bytes > f->most_dynamic_shared_bytes)
        return 0;
    uint32_t by_threads =
        THREADS_A_MULTIPROCESSOR / PTX_LANES / ((threads + PTX_LANES - 1) / PTX_LANES);
    uint32_t by_memory =
        SHARED_BYTES_A_MULTIPROCESSOR /
        (f->kernel->shared_bytes + (uint32_t)dynamic_shared_bytes + SHARED_BYTES_RESERVED);
    uint32_t groups = by_threads < by_memory ? by_threads : by_memory;
    return groups < GROUPS_A_MULTIPROCESSOR ? groups : GROUPS_A_MULTIPROCESSOR;
}

static unsigned give_occupancy(int *groups, const function *f, int threads,
                               size_t dynamic_shared_bytes)
{
    if (!f)
        return refuse_function();
    if (threads <= 0)
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "a group cannot have %d threads", threads);
    return GIVE(groups, (int)groups_a_multiprocessor(f, (uint32_t)threads, dynamic_shared_bytes));
}

unsigned cuOccupancyMaxActiveBlocksPerMultiprocessor(int *groups, CUfunction handle, int threads,
                                                     size_t dynamic_shared_bytes)
{
    CALL(NEEDS_SOUND_DEVICE,
         give_occupancy(groups, function_of(handle), threads, dynamic_shared_bytes));
}

/* Launches ------------------------------------------------------------------------------------ */

typedef struct {
    CUfunction handle;
    uint32_t groups[3], group_size[3];
    uint32_t dynamic_shared_bytes;
    CUstream stream;
    void **parameters, **extra;
    bool cooperative;
} request;

static unsigned check_shape(const request *r, const function *f)
{
    static const uint32_t most_groups[] = {MOST_GROUPS_ACROSS, MOST_GROUPS_DOWN, MOST_GROUPS_DOWN};
    static const uint32_t most_size[] = {SIM_MOST_GROUP_THREADS, SIM_MOST_GROUP_THREADS,
                                         MOST_GROUP_DEPTH};
    const ptx_kernel *k = f->kernel;
    const uint32_t *size = r->group_size, *required = k->required_size;
    for (size_t axis = 0; axis < 3; axis++)
        if (r->groups[axis] - 1 >= most_groups[axis] || size[axis] - 1 >= most_size[axis])
            return REFUSE(CUDA_ERROR_INVALID_VALUE,
                          "along %c there are %u groups of %u threads, but the limits are 1 to %u "
                          "and 1 to %u",
                          "xyz"[axis], r -> groups[axis], size[axis], most_groups[axis],
                          most_size[axis]);
    if (required[0] && memcmp(size, required, sizeof r->group_size) != 0)
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "kernel %s requires groups of (%u, %u, %u)",
                      k->name, required[0], required[1], required[2]);
    if (size[0] * size[1] * size[2] > most_threads(k))
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "kernel %s allows %u threads in a group", k->name,
                      most_threads(k));
    if (r->dynamic_shared_bytes > f->most_dynamic_shared_bytes)
        return REFUSE(
            CUDA_ERROR_INVALID_VALUE,
            "kernel %s allows %u bytes of dynamic shared memory; cuFuncSetAttribute can raise that",
            k->name, f->most_dynamic_shared_bytes);
    return 0;
}

/* `extra` holds pairs of a key and a value, up to a NULL key. */
static unsigned copy_buffer(void *const *extra, const ptx_kernel *kernel, char *arguments)
{
    const void *buffer = NULL;
    const size_t *size = NULL;
    for (; *extra; extra += 2) {
        if ((uintptr_t)extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT)
            buffer = extra[1];
        else if ((uintptr_t)extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT)
            size = extra[1];
        else
            return REFUSE(CUDA_ERROR_INVALID_VALUE, "`extra` has the unknown key %p", extra[0]);
    }
    if (!buffer || !size)
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "`extra` needs a buffer and its size");
    if (*size != kernel->argument_bytes)
        return REFUSE(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,
                      "kernel %s takes %u bytes of arguments, not %zu", kernel->name,
                      kernel->argument_bytes, *size);
    memcpy(arguments, buffer, *size);
    return 0;
}

static unsigned gather_arguments(const request *r, const ptx_kernel *kernel, char *arguments)
{
    if (r->parameters && r->extra)
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "arguments are given in two ways");
    if (r->extra)
        return copy_buffer(r->extra, kernel, arguments);
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        if (!r->parameters || !r->parameters[i])
            return REFUSE(CUDA_ERROR_INVALID_VALUE, "argument %zu of kernel %s is missing", i + 1,
                          kernel->name);
        memcpy(arguments + kernel->parameters[i].offset, r->parameters[i],
               kernel->parameters[i].size);
    }
    return 0;
}

static unsigned launch(const request *r)
{
    const function *f = function_of(r->handle);
    if (!f)
        return refuse_function();
    char arguments[PTX_MOST_ARGUMENT_BYTES];
    unsigned code = check_stream(r->stream);
    if (code || (code = check_shape(r, f)) || (code = gather_arguments(r, f->kernel, arguments)))
        return code;
    if (sim_handle_owner(&simulated, sim_handle_owner(&simulated, r->handle)) !=
        context_of_stream(r->stream))
        return REFUSE(CUDA_ERROR_INVALID_HANDLE,
                      "the kernel and the stream belong to different contexts");

    sim_launch work = ptx_launch(f->kernel, arguments, r->dynamic_shared_bytes);
    memcpy(work.groups, r->groups, sizeof work.groups);
    memcpy(work.group_size, r->group_size, sizeof work.group_size);
    uint32_t threads = r->group_size[0] * r->group_size[1] * r->group_size[2];
    work.resident_groups =
        MULTIPROCESSORS * groups_a_multiprocessor(f, threads, r->dynamic_shared_bytes);
    if (r->cooperative &&
        (uint64_t)r->groups[0] * r->groups[1] * r->groups[2] > work.resident_groups)
        return REFUSE(CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE,
                      "the device holds only %u groups of kernel %s at once", work.resident_groups,
                      f->kernel->name);
    sim_device_launch(&simulated, &work);
    return 0;
}

unsigned cuLaunchKernel(CUfunction handle, unsigned groups_x, unsigned groups_y, unsigned groups_z,
                        unsigned size_x, unsigned size_y, unsigned size_z, unsigned shared_bytes,
                        CUstream stream, void **parameters, void **extra)
{
    request r = {handle,
                 {groups_x, groups_y, groups_z},
                 {size_x, size_y, size_z},
                 shared_bytes,
                 stream,
                 parameters,
                 extra,
                 false};
    CALL(NEEDS_SOUND_DEVICE, launch(&r));
}

unsigned cuLaunchCooperativeKernel(CUfunction handle, unsigned groups_x, unsigned groups_y,
                                   unsigned groups_z, unsigned size_x, unsigned size_y,
                                   unsigned size_z, unsigned shared_bytes, CUstream stream,
                                   void **parameters)
{
    request r = {handle,
                 {groups_x, groups_y, groups_z},
                 {size_x, size_y, size_z},
                 shared_bytes,
                 stream,
                 parameters,
                 NULL,
                 true};
    CALL(NEEDS_SOUND_DEVICE, launch(&r));
}

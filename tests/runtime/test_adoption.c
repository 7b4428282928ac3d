/* kgen inside an application that makes its own contexts, streams and buffers with each driver. */
#include "runtime/core/cuda_api.h"
#include "runtime/core/hip_api.h"
#include "runtime/core/library.h"
#include "tests/runtime/support/probe.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

enum { CUDA_CONSTANTS(ENUMERATOR) HIP_CONSTANTS(ENUMERATOR) };

static struct {
    CUDA_FUNCTIONS(FUNCTION_POINTER)
    HIP_FUNCTIONS(FUNCTION_POINTER)
    unsigned (*cuCtxCreate_v2)(CUcontext *, unsigned, CUdevice);
    unsigned (*cuCtxDestroy_v2)(CUcontext);
} functions;

/* Calls the application's own driver, which must succeed. */
#define DRIVER(symbol, ...) \
    assert_int_equal((functions.symbol = dlsym(RTLD_DEFAULT, #symbol))(__VA_ARGS__), 0)

static const kgen_grid one_item = {{1}, {1}};

/* Makes the device's driver the program's own, as linking it would, and returns its ordinal. */
static int link_driver(const rig *r, kgen_driver driver, const char *file)
{
    const kgen_device_info *info = kgen_device_describe(r->device);
    if (info->driver != driver)
        skip();
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", getenv("KGEN_SIMULATORS"), file);
    if (info->simulated) {
        assert_non_null(dlopen(path, RTLD_NOW | RTLD_GLOBAL));
        return 0;
    }
    const char *files[] = {file, "libamdhip64.so.7", "libamdhip64.so.5"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        dlopen(files[i], RTLD_NOW | RTLD_GLOBAL | RTLD_NOLOAD);
    return (int)strtol(strchr(info->name, ':') + 1, NULL, 10);
}

/* Writes 7 to the second of two words in the application's memory, on its stream, and lets go of
 * everything. It waits for the stream only because unloading a program must. */
static void poke_in(kgen_device *device, void *native_stream, void *memory)
{
    rig *r = rig_open(device, probe_bundle);
    assert_string_equal(kgen_device_describe(device)->name, device_name);
    kgen_stream *stream;
    kgen_buffer *buffer;
    OK(kgen_stream_adopt, device, native_stream, &stream);
    OK(kgen_buffer_adopt, device, memory, 8, &buffer);
    assert_ptr_equal(kgen_stream_native(stream), native_stream);
    assert_ptr_equal(kgen_buffer_native(buffer), memory);
    kgen_memory_use use;
    OK(kgen_device_memory, device, &use);
    assert_int_equal(use.held_bytes, 0);
    OK(kgen_buffer_fill, stream, buffer, 0, 3, 8);
    OK(probe_poke, r->program, stream, one_item, buffer, 1);
    OK(kgen_stream_wait, stream);
    kgen_buffer_destroy(buffer);
    kgen_stream_destroy(stream);
    rig_close(r);
}

static void expect_poked(uint32_t words[2])
{
    assert_int_equal(words[0], 3);
    assert_int_equal(words[1], 7);
    words[0] = words[1] = 0;
}

static void expect_current(CUcontext wanted)
{
    CUcontext current;
    DRIVER(cuCtxGetCurrent, &current);
    assert_ptr_equal(current, wanted);
}

static void cuda_adopts_a_context_and_leaves_the_current_one(void **state)
{
    int ordinal = link_driver(*state, KGEN_DRIVER_CUDA, "libcuda.so.1");
    check_add(*state, NULL);
    expect_current(NULL);

    CUdevice id;
    CUcontext context, popped;
    CUstream stream;
    CUdeviceptr memory;
    DRIVER(cuDeviceGet, &id, ordinal);
    DRIVER(cuCtxCreate_v2, &context, 0, id);
    DRIVER(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
    DRIVER(cuMemAlloc_v2, &memory, 8);
    check_add(*state, NULL);
    expect_current(context);

    /* With the context current and the application's stream; then with neither. */
    for (int current = 1; current >= 0; current--) {
        uint32_t words[2];
        kgen_device *device;
        DRIVER(cuMemsetD32Async, memory, 0, 2, stream);
        DRIVER(cuStreamSynchronize, stream);
        if (!current)
            DRIVER(cuCtxPopCurrent_v2, &popped);
        OK(kgen_device_adopt_cuda, context, &device);
        poke_in(device, current ? stream : NULL, (void *)(uintptr_t)memory);
        expect_current(current ? context : NULL);
        if (!current)
            DRIVER(cuCtxPushCurrent_v2, context);
        DRIVER(cuMemcpyDtoHAsync_v2, words, memory, 8, stream);
        DRIVER(cuStreamSynchronize, stream);
        expect_poked(words);
    }
    DRIVER(cuMemFree_v2, memory);
    DRIVER(cuStreamDestroy_v2, stream);
    DRIVER(cuCtxDestroy_v2, context);
}

static void hip_adopts_a_stream_and_memory(void **state)
{
    int ordinal = link_driver(*state, KGEN_DRIVER_HIP, "libamdhip64.so.6");
    hipStream_t stream;
    void *memory;
    uint32_t words[2];
    kgen_device *device;
    DRIVER(hipSetDevice, ordinal);
    DRIVER(hipStreamCreateWithFlags, &stream, hipStreamNonBlocking);
    DRIVER(hipMalloc, &memory, 8);
    FAILS(NO_DEVICE, "there is no device hip:-1", kgen_device_adopt_hip, -1, &device);
    OK(kgen_device_adopt_hip, ordinal, &device);
    poke_in(device, stream, memory);
    DRIVER(hipMemcpyAsync, words, memory, 8, hipMemcpyDeviceToHost, stream);
    DRIVER(hipStreamSynchronize, stream);
    expect_poked(words);
    DRIVER(hipFree, memory);
    DRIVER(hipStreamDestroy, stream);
}

/* The application's own OpenCL objects, on the same hardware as the rig. */
typedef struct {
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
    cl_mem memory;
    kgen_device *device;
} application;

static application open_application(const rig *r)
{
    if (kgen_device_describe(r->device)->driver != KGEN_DRIVER_OPENCL)
        skip();
    application a;
    assert_int_equal(clGetCommandQueueInfo(kgen_stream_native(r->stream), CL_QUEUE_DEVICE,
                                           sizeof(cl_device_id), &a.id, NULL),
                     0);
    a.context = clCreateContext(NULL, 1, &a.id, NULL, NULL, NULL);
    a.queue = clCreateCommandQueue(a.context, a.id, 0, NULL);
    a.memory = clCreateBuffer(a.context, CL_MEM_READ_WRITE, 8, NULL, NULL);
    OK(kgen_device_adopt_opencl, a.context, a.id, &a.device);
    return a;
}

static void close_application(const application *a)
{
    assert_int_equal(clReleaseMemObject(a->memory), 0);
    assert_int_equal(clReleaseCommandQueue(a->queue), 0);
    assert_int_equal(clReleaseContext(a->context), 0);
}

static void opencl_adopts_a_context_a_queue_and_memory(void **state)
{
    application a = open_application(*state);
    uint32_t words[2];
    poke_in(a.device, a.queue, a.memory);
    assert_int_equal(clEnqueueReadBuffer(a.queue, a.memory, CL_TRUE, 0, 8, words, 0, NULL, NULL),
                     0);
    expect_poked(words);
    close_application(&a);
}

static void opencl_refuses_what_it_cannot_use(void **state)
{
    rig *r = *state;
    application a = open_application(r);
    kgen_stream *stream;
    kgen_buffer *buffer;
    FAILS(ARGUMENT, "another context", kgen_stream_adopt, r->device, a.queue, &stream);
    FAILS(ARGUMENT, "no command queue", kgen_stream_adopt, a.device, NULL, &stream);
    FAILS(ARGUMENT, "another context", kgen_buffer_adopt, r->device, a.memory, 8, &buffer);
    FAILS(ARGUMENT, "smaller", kgen_buffer_adopt, a.device, a.memory, 9, &buffer);
    FAILS(ARGUMENT, "NULL", kgen_buffer_adopt, a.device, NULL, 8, &buffer);
    cl_command_queue unordered =
        clCreateCommandQueue(a.context, a.id, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    if (unordered) {
        FAILS(ARGUMENT, "out of order", kgen_stream_adopt, a.device, unordered, &stream);
        clReleaseCommandQueue(unordered);
    }
    kgen_device_close(a.device);
    close_application(&a);
}

typedef struct {
    cl_event event;
    sem_t permission;
    bool forced;
} gate;

static void *open_gate(void *argument)
{
    gate *g = argument;
    g->forced = sem_timedwait(&g->permission, &(struct timespec){time(NULL) + 15, 0}) != 0;
    clSetUserEventStatus(g->event, CL_COMPLETE);
    return NULL;
}

/* The queue is held shut, so a call that waited for it would return only once the gate was forced.
 * A GPU's driver may wait when it copies to pageable memory, so only a CPU is asked to. */
static void opencl_gives_work_without_waiting(void **state)
{
    application a = open_application(*state);
    rig *r = rig_open(a.device, probe_bundle);
    kgen_buffer *buffer = rig_buffer(r, "12345678", 8);
    OK(probe_poke, r->program, r->stream, one_item, buffer, 0);
    OK(kgen_stream_wait, r->stream);
    static gate g;
    g.event = clCreateUserEvent(a.context, NULL);
    pthread_t keeper;
    sem_init(&g.permission, false, 0);
    assert_int_equal(clEnqueueBarrierWithWaitList(a.queue, 1, &g.event, NULL), 0);
    assert_int_equal(pthread_create(&keeper, NULL, open_gate, &g), 0);

    uint32_t three = 3, words[2] = {0};
    kgen_stream *stream;
    kgen_event *event;
    OK(kgen_stream_adopt, a.device, a.queue, &stream);
    OK(kgen_buffer_fill, stream, buffer, 4, three, 4);
    OK(kgen_buffer_copy, stream, buffer, 0, buffer, 4, 4);
    OK(probe_poke, r->program, stream, one_item, buffer, 1);
    if (kgen_device_describe(a.device)->device_class == KGEN_CLASS_CPU) {
        OK(kgen_buffer_write, stream, buffer, 0, &three, 4);
        OK(kgen_buffer_read, stream, buffer, 0, words, 8);
    }
    OK(kgen_event_record, stream, &event);
    OK(kgen_stream_follow, r->stream, event);
    kgen_event_destroy(event);
    kgen_stream_destroy(stream);
    assert_int_equal(words[1], 0);

    sem_post(&g.permission);
    pthread_join(keeper, NULL);
    assert_false(g.forced);
    rig_read(r, buffer, words);
    expect_poked(words);
    clReleaseEvent(g.event);
    rig_close(r);
    close_application(&a);
}

static int run(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cuda_adopts_a_context_and_leaves_the_current_one),
        cmocka_unit_test(hip_adopts_a_stream_and_memory),
        cmocka_unit_test(opencl_adopts_a_context_a_queue_and_memory),
        cmocka_unit_test(opencl_refuses_what_it_cannot_use),
        cmocka_unit_test(opencl_gives_work_without_waiting),
    };
    return cmocka_run_group_tests(tests, probe_set_up, rig_tear_down);
}

int main(int count, char **arguments)
{
    return on_every_device(count, arguments, run);
}

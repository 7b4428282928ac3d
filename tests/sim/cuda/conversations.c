#include "tests/sim/cuda/conversations.h"

#include <pthread.h>
#include <stdint.h>
#include <string.h>

#define CONVERSATION(name) static void name(const driver *d, FILE *transcript)
#define NOTE(what, value) fprintf(transcript, "%s: %lld\n", what, (long long)(value))
#define ASK(what, call) NOTE(what, d->call)

#define HEADER ".version 7.8\n.target sm_90\n.address_size 64\n"

static const char kernels[] =
    HEADER ".visible .entry put(.param .u64 to, .param .u32 value) {\n"
           "  .reg .b64 %a; .reg .b32 %v;\n"
           "  ld.param.u64 %a, [to]; ld.param.u32 %v, [value]; st.global.u32 [%a], %v; ret; }\n"
           ".visible .entry required() .reqntid 8, 4, 2 { ret; }\n"
           ".visible .entry bounded() .maxntid 64, 1, 1 { ret; }\n"
           ".visible .entry tiled() { .shared .align 4 .b8 tile[1024];\n"
           "  st.volatile.shared.u32 [tile], 1; ret; }\n"
           ".visible .entry stop() { trap; }\n";

static CUfunction kernel(const driver *d, const char *name)
{
    CUmodule module = NULL;
    CUfunction function = NULL;
    d->cuModuleLoadData(&module, kernels);
    d->cuModuleGetFunction(&function, module, name);
    return function;
}

CONVERSATION(starting)
{
    int number;
    CUcontext context;
    CUdeviceptr address;
    const char *text;
    char name[64];
    size_t bytes;
    ASK("version before init", cuDriverGetVersion(&number));
    ASK("count before init", cuDeviceGetCount(&number));
    ASK("current context before init", cuCtxGetCurrent(&context));
    ASK("allocation before init", cuMemAlloc_v2(&address, 4));
    ASK("text of a known error", cuGetErrorString(CUDA_ERROR_INVALID_CONTEXT, &text));
    ASK("text of an unknown error", cuGetErrorString(12345, &text));
    NOTE("its text is NULL", text == NULL);
    ASK("name of an error", cuGetErrorName(CUDA_ERROR_INVALID_PTX, &text));
    NOTE("it is the enumerator's", strcmp(text, "CUDA_ERROR_INVALID_PTX") == 0);
    ASK("init with flags", cuInit(1));
    ASK("init", cuInit(0));
    ASK("init again", cuInit(0));
    ASK("count into NULL", cuDeviceGetCount(NULL));
    ASK("device -1", cuDeviceGet(&number, -1));
    ASK("device 99", cuDeviceGet(&number, 99));
    ASK("name of device 99", cuDeviceGetName(name, sizeof name, 99));
    ASK("memory of device 99", cuDeviceTotalMem_v2(&bytes, 99));
    ASK("attribute of device 99", cuDeviceGetAttribute(&number, 1, 99));
    ASK("unknown attribute", cuDeviceGetAttribute(&number, 9999, 0));
    ASK("context of device 99", cuDevicePrimaryCtxRetain(&context, 99));
    static const unsigned limits[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 39, 75, 76, 81, 95, 97, 106};
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
        snprintf(name, sizeof name, "device attribute %u", limits[i]);
        NOTE(name, d->cuDeviceGetAttribute(&number, limits[i], 0) ? -1 : number);
    }
}

static void *synchronise(void *d)
{
    return (void *)(uintptr_t)((const driver *)d)->cuCtxSynchronize();
}

CONVERSATION(contexts)
{
    CUcontext primary, own, seen;
    CUdeviceptr address;
    CUstream stream;
    CUevent event;
    CUmodule module;
    int device;
    d->cuInit(0);
    ASK("release before retain", cuDevicePrimaryCtxRelease_v2(0));
    ASK("retain", cuDevicePrimaryCtxRetain(&primary, 0));
    ASK("current context", cuCtxGetCurrent(&seen));
    NOTE("retaining made it current", seen != NULL);
    ASK("allocation with no context", cuMemAlloc_v2(&address, 4));
    ASK("stream with no context", cuStreamCreate(&stream, 0));
    ASK("event with no context", cuEventCreate(&event, 0));
    ASK("module with no context", cuModuleLoadData(&module, kernels));
    ASK("default stream with no context", cuStreamSynchronize(NULL));
    ASK("device with no context", cuCtxGetDevice(&device));
    ASK("pop with no context", cuCtxPopCurrent_v2(&seen));
    ASK("push NULL", cuCtxPushCurrent_v2(NULL));
    ASK("push", cuCtxPushCurrent_v2(primary));
    pthread_t thread;
    void *code = NULL;
    if (pthread_create(&thread, NULL, synchronise, (void *)d) == 0)
        pthread_join(thread, &code);
    NOTE("synchronise on another thread", (uintptr_t)code);

    CUfunction function = kernel(d, "required");
    d->cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);
    d->cuEventCreate(&event, 0);
    d->cuMemAlloc_v2(&address, 4);
    ASK("pop", cuCtxPopCurrent_v2(&seen));
    NOTE("it gave the context", seen == primary);
    ASK("own stream with no context", cuStreamSynchronize(stream));
    ASK("record with no context", cuEventRecord(event, stream));
    ASK("copy with no context", cuMemcpyHtoD_v2(address, &device, 4));
    ASK("copy on own stream with no context", cuMemcpyHtoDAsync_v2(address, &device, 4, stream));
    ASK("launch with no context", cuLaunchKernel(function, 1, 1, 1, 8, 4, 2, 0, NULL, NULL, NULL));
    ASK("launch on own stream with no context",
        cuLaunchKernel(function, 1, 1, 1, 8, 4, 2, 0, stream, NULL, NULL));

    d->cuCtxSetCurrent(primary);
    ASK("create", cuCtxCreate_v2(&own, 0, 0));
    NOTE("creating made it current", d->cuCtxGetCurrent(&seen) == 0 && seen == own);
    ASK("launch in another context",
        cuLaunchKernel(function, 1, 1, 1, 8, 4, 2, 0, NULL, NULL, NULL));
    ASK("record in another context", cuEventRecord(event, NULL));
    ASK("destroy", cuCtxDestroy_v2(own));
    NOTE("destroying popped it", d->cuCtxGetCurrent(&seen) == 0 && seen == primary);
    ASK("destroy NULL", cuCtxDestroy_v2(NULL));
    ASK("destroy the primary context", cuCtxDestroy_v2(primary));
    ASK("release", cuDevicePrimaryCtxRelease_v2(0));
    ASK("allocation after release", cuMemAlloc_v2(&(CUdeviceptr){0}, 4));
    ASK("retain again", cuDevicePrimaryCtxRetain(&seen, 0));
    NOTE("it has its old handle", seen == primary);
    ASK("free what the release freed", cuMemFree_v2(address));
    ASK("set NULL", cuCtxSetCurrent(NULL));
    ASK("synchronise after that", cuCtxSynchronize());
}

CONVERSATION(memory)
{
    enum { SIZE = 1024 };
    static char host[2 * SIZE];
    CUdeviceptr address, other;
    ASK("allocate nothing", cuMemAlloc_v2(&address, 0));
    ASK("allocate into NULL", cuMemAlloc_v2(NULL, 4));
    ASK("allocate too much", cuMemAlloc_v2(&address, (size_t)1 << 42));
    ASK("allocate", cuMemAlloc_v2(&address, SIZE));
    NOTE("address modulo 256", address % 256);
    d->cuMemAlloc_v2(&other, 2 * (size_t)SIZE);
    ASK("write all", cuMemcpyHtoD_v2(address, host, SIZE));
    ASK("write nothing to NULL", cuMemcpyHtoD_v2(0, NULL, 0));
    ASK("write from NULL", cuMemcpyHtoD_v2(address, NULL, 4));
    ASK("write to NULL", cuMemcpyHtoD_v2(0, host, 4));
    ASK("write past the end", cuMemcpyHtoD_v2(address + 4, host, SIZE));
    ASK("read past the end", cuMemcpyDtoH_v2(host, address, SIZE + 1));
    ASK("copy past the end", cuMemcpyDtoD_v2(other, address, SIZE + 1));
    ASK("fill past the end", cuMemsetD32_v2(address, 1, SIZE / 4 + 1));
    ASK("fill misaligned words", cuMemsetD32_v2(address + 2, 1, 1));
    ASK("fill odd bytes", cuMemsetD8_v2(address + 1, 7, 2));
    ASK("read", cuMemcpyDtoH_v2(host, address, 4));
    NOTE("what was read", host[0] * 1000 + host[1] * 100 + host[2] * 10 + host[3]);
    ASK("free NULL", cuMemFree_v2(0));
    ASK("free the middle", cuMemFree_v2(address + 256));
    ASK("free", cuMemFree_v2(address));
    ASK("free again", cuMemFree_v2(address));
    ASK("write to freed memory", cuMemcpyHtoD_v2(address, host, 4));
}

CONVERSATION(streams_and_events)
{
    CUstream stream;
    CUevent first, second, untimed;
    float milliseconds;
    ASK("stream with unknown flags", cuStreamCreate(&stream, 64));
    ASK("stream", cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    ASK("event with unknown flags", cuEventCreate(&first, 64));
    ASK("event", cuEventCreate(&first, 0));
    d->cuEventCreate(&second, 0);
    d->cuEventCreate(&untimed, CU_EVENT_DISABLE_TIMING);
    ASK("query an unrecorded event", cuEventQuery(first));
    ASK("wait for an unrecorded event", cuStreamWaitEvent(stream, first, 0));
    ASK("wait with unknown flags", cuStreamWaitEvent(stream, first, 64));
    ASK("record", cuEventRecord(first, stream));
    ASK("record NULL", cuEventRecord(NULL, stream));
    d->cuEventRecord(untimed, stream);
    ASK("synchronise", cuStreamSynchronize(stream));
    ASK("query", cuStreamQuery(stream));
    ASK("time to an unrecorded event", cuEventElapsedTime(&milliseconds, first, second));
    ASK("time to an untimed event", cuEventElapsedTime(&milliseconds, first, untimed));
    ASK("time", cuEventElapsedTime(&milliseconds, first, first));
    ASK("destroy the default stream", cuStreamDestroy_v2(NULL));
    ASK("destroy a NULL event", cuEventDestroy_v2(NULL));
    ASK("destroy the stream", cuStreamDestroy_v2(stream));
    ASK("destroy the event", cuEventDestroy_v2(first));
}

CONVERSATION(modules)
{
    static const char *const images[][2] = {
        {"empty text", ""},
        {"other text", "this is no kernel at all"},
        {"only a header", HEADER},
        {"PTX from the future", ".version 9.9\n.target sm_90\n.address_size 64\n"},
        {"an earlier target", ".version 6.0\n.target sm_70\n.address_size 64\n"},
        {"a later target", ".version 8.6\n.target sm_100\n.address_size 64\n.entry k() { ret; }"},
        {"an unknown instruction", HEADER ".visible .entry k() { frobnicate; ret; }"},
        {"an undeclared register", HEADER ".visible .entry k() { mov.u32 %r, 1; ret; }"},
        {"a register of the wrong width",
         HEADER ".visible .entry k() { .reg .b64 %r; mov.u32 %r, 1; ret; }"},
        {"an undefined label", HEADER ".visible .entry k() { bra nowhere; }"},
        {"an undefined function",
         HEADER ".extern .func f();\n.visible .entry k() { call.uni f, (); ret; }"}};
    CUmodule module;
    for (size_t i = 0; i < sizeof images / sizeof *images; i++)
        ASK(images[i][0], cuModuleLoadData(&module, images[i][1]));
    ASK("NULL image", cuModuleLoadData(&module, NULL));

    char log[256] = "";
    unsigned options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)sizeof log};
    ASK("with a log", cuModuleLoadDataEx(&module, HEADER ".visible .entry k() { frobnicate; }", 2,
                                         options, values));
    NOTE("the log names the line", strstr(log, "line 4") != NULL);
    NOTE("its size was replaced", (unsigned)(uintptr_t)values[1] < sizeof log);

    CUfunction function, again;
    ASK("load", cuModuleLoadData(&module, kernels));
    ASK("an absent kernel", cuModuleGetFunction(&function, module, "absent"));
    ASK("a kernel of no module", cuModuleGetFunction(&function, NULL, "put"));
    ASK("a kernel", cuModuleGetFunction(&function, module, "put"));
    NOTE("it keeps its handle",
         d->cuModuleGetFunction(&again, module, "put") == 0 && again == function);
    ASK("unload NULL", cuModuleUnload(NULL));
    ASK("unload", cuModuleUnload(module));
}

static int attribute(const driver *d, CUfunction function, unsigned which)
{
    int value;
    return d->cuFuncGetAttribute(&value, which, function) ? -1 : value;
}

static int occupancy(const driver *d, CUfunction function, int threads, size_t shared_bytes)
{
    int groups;
    unsigned code =
        d->cuOccupancyMaxActiveBlocksPerMultiprocessor(&groups, function, threads, shared_bytes);
    return code ? -(int)code : groups;
}

CONVERSATION(launches)
{
    CUfunction required = kernel(d, "required"), bounded = kernel(d, "bounded"),
               tiled = kernel(d, "tiled");
    const struct {
        const char *what;
        CUfunction function;
        unsigned groups[3], size[3], shared_bytes;
    } rows[] = {{"no function", NULL, {1, 1, 1}, {1, 1, 1}, 0},
                {"no groups", tiled, {1, 0, 1}, {1, 1, 1}, 0},
                {"no threads", tiled, {1, 1, 1}, {0, 1, 1}, 0},
                {"2^31 groups across", tiled, {1U << 31, 1, 1}, {1, 1, 1}, 0},
                {"65535 groups down", tiled, {1, 65535, 1}, {1, 1, 1}, 0},
                {"65536 groups down", tiled, {1, 65536, 1}, {1, 1, 1}, 0},
                {"65536 groups deep", tiled, {1, 1, 65536}, {1, 1, 1}, 0},
                {"1025 threads across", tiled, {1, 1, 1}, {1025, 1, 1}, 0},
                {"65 threads deep", tiled, {1, 1, 1}, {1, 1, 65}, 0},
                {"33 by 32 threads", tiled, {1, 1, 1}, {33, 32, 1}, 0},
                {"the required size", required, {1, 1, 1}, {8, 4, 2}, 0},
                {"another shape of that size", required, {1, 1, 1}, {64, 1, 1}, 0},
                {"less than the required size", required, {1, 1, 1}, {8, 4, 1}, 0},
                {"more than the required size", required, {1, 1, 1}, {8, 4, 4}, 0},
                {"another shape within the bound", bounded, {1, 1, 1}, {8, 8, 1}, 0},
                {"more than the bound", bounded, {1, 1, 1}, {65, 1, 1}, 0},
                {"48 KiB of shared memory", tiled, {1, 1, 1}, {1, 1, 1}, 47 * 1024},
                {"a byte more", tiled, {1, 1, 1}, {1, 1, 1}, 47 * 1024 + 1}};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        const unsigned *groups = rows[i].groups, *size = rows[i].size;
        ASK(rows[i].what, cuLaunchKernel(rows[i].function, groups[0], groups[1], groups[2], size[0],
                                         size[1], size[2], rows[i].shared_bytes, NULL, NULL, NULL));
    }
    enum { DYNAMIC = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES };
    NOTE("most threads", attribute(d, tiled, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK));
    NOTE("most threads if required",
         attribute(d, required, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK));
    NOTE("most threads if bounded", attribute(d, bounded, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK));
    NOTE("static shared bytes", attribute(d, tiled, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES));
    NOTE("most dynamic shared bytes", attribute(d, tiled, DYNAMIC));
    NOTE("unknown attribute", attribute(d, tiled, 9999));
    ASK("allow too much shared memory", cuFuncSetAttribute(tiled, DYNAMIC, 226 * 1024 + 1));
    ASK("allow all shared memory", cuFuncSetAttribute(tiled, DYNAMIC, 226 * 1024));
    ASK("use it", cuLaunchKernel(tiled, 1, 1, 1, 1, 1, 1, 226 * 1024, NULL, NULL, NULL));
    NOTE("occupancy of 0 threads", occupancy(d, tiled, 0, 0));
    NOTE("occupancy of 32 threads", occupancy(d, tiled, 32, 0));
    NOTE("occupancy of 200 threads", occupancy(d, tiled, 200, 0));
    NOTE("occupancy of 2000 threads", occupancy(d, tiled, 2000, 0));
    NOTE("occupancy with 56 KiB", occupancy(d, tiled, 32, 55 * 1024));
    NOTE("occupancy with 57 KiB", occupancy(d, tiled, 32, 56 * 1024));

    int units = 0;
    d->cuDeviceGetAttribute(&units, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 0);
    unsigned resident = (unsigned)(units * occupancy(d, required, 64, 0));
    ASK("cooperative, filling the device",
        cuLaunchCooperativeKernel(required, resident, 1, 1, 8, 4, 2, 0, NULL, NULL));
    ASK("cooperative, a group more",
        cuLaunchCooperativeKernel(required, resident + 1, 1, 1, 8, 4, 2, 0, NULL, NULL));
    ASK("none of that was sticky", cuCtxSynchronize());
}

static unsigned launch_put(const driver *d, void **parameters, void **extra)
{
    return d->cuLaunchKernel(kernel(d, "put"), 1, 1, 1, 1, 1, 1, 0, NULL, parameters, extra);
}

CONVERSATION(arguments)
{
    struct {
        CUdeviceptr to;
        unsigned value, padding[3];
    } block = {.value = 77};
    d->cuMemAlloc_v2(&block.to, 4);
    size_t size = 12;
    void *parameters[] = {&block.to, &block.value};
    void *extra[] = {(void *)CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT, &block,
                     (void *)CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT, &size, NULL};
    NOTE("none", launch_put(d, NULL, NULL));
    NOTE("both ways", launch_put(d, parameters, extra));
    NOTE("a buffer", launch_put(d, NULL, extra));
    unsigned found = 0;
    d->cuMemcpyDtoH_v2(&found, block.to, sizeof found);
    NOTE("what it wrote", found);
    size = 16;
    NOTE("a buffer with its padding", launch_put(d, NULL, extra));
    size = 24;
    NOTE("a long buffer", launch_put(d, NULL, extra));
    size = 12;
    extra[2] = (void *)3;
    NOTE("HIP's end marker", launch_put(d, NULL, extra));
}

static void after_a_fault(const driver *d, FILE *transcript, CUdeviceptr address)
{
    int number;
    CUcontext context;
    CUstream stream;
    ASK("synchronise", cuStreamSynchronize(NULL));
    ASK("synchronise again", cuCtxSynchronize());
    ASK("allocate", cuMemAlloc_v2(&(CUdeviceptr){0}, 4));
    ASK("read", cuMemcpyDtoH_v2(&number, address, sizeof number));
    ASK("make a stream", cuStreamCreate(&stream, 0));
    ASK("free", cuMemFree_v2(address));
    ASK("count devices", cuDeviceGetCount(&number));
    ASK("current context", cuCtxGetCurrent(&context));
    ASK("release", cuDevicePrimaryCtxRelease_v2(0));
}

static void put_at(const driver *d, FILE *transcript, CUdeviceptr offset)
{
    CUdeviceptr address = 0;
    d->cuMemAlloc_v2(&address, 16);
    NOTE("launch",
         launch_put(d, (void *[]){&(CUdeviceptr){address + offset}, &(unsigned){1}}, NULL));
    after_a_fault(d, transcript, address);
}

CONVERSATION(stray_store)
{
    put_at(d, transcript, (CUdeviceptr)1 << 38);
}

CONVERSATION(misaligned_store)
{
    put_at(d, transcript, 2);
}

CONVERSATION(trap)
{
    CUdeviceptr address = 0;
    d->cuMemAlloc_v2(&address, 16);
    ASK("launch", cuLaunchKernel(kernel(d, "stop"), 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL));
    after_a_fault(d, transcript, address);
}

const conversation conversations[] = {
    {"starting", starting, false},
    {"contexts", contexts, false},
    {"memory", memory, true},
    {"streams and events", streams_and_events, true},
    {"modules", modules, true},
    {"launches", launches, true},
    {"arguments", arguments, true},
    {"a stray store", stray_store, true},
    {"a misaligned store", misaligned_store, true},
    {"a trap", trap, true},
    {0},
};

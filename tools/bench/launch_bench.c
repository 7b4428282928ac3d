/* What a launch costs the host through the runtime, beside the bare call of the CUDA driver.
 * usage: launch_bench vecadd.kgb [DEVICE] */
#include "runtime/core/cuda_api.h"
#include "tools/bench/suite.h"
#include "tools/subject/progress.h"

#include <dlfcn.h>
#include <stdlib.h>

#define KERNEL "vector_add_kernel"

/* A batch is far shorter than the driver's queue, so no launch waits for the device. */
enum { BATCH = 200, ROUNDS = 201, GROUP_ITEMS = 256 };

typedef struct {
#define MEMBER(result, name, parameters) result(*name) parameters; /* NOLINT(bugprone-macro-*) */
    CUDA_FUNCTIONS(MEMBER)
} cuda_functions;

/* Every launch adds `one` to `total`, so that they can be counted. */
typedef struct {
    workbench bench;
    kgen_kernel *kernel;
    kgen_buffer *one, *total;
    cuda_functions cuda;
    CUcontext context;
    CUfunction function;
    kgen_error error;
} rig;

static bool launch_bare(rig *r)
{
    void *one = kgen_buffer_native(r->one), *total = kgen_buffer_native(r->total);
    CUstream stream = kgen_stream_native(r->bench.stream);
    uint32_t count = 1, stride = GROUP_ITEMS;
    void *values[] = {&one, &total, &total, &count, &stride};
    unsigned code = 0;
    for (int i = 0; i < BATCH && !code; i++)
        code = r->cuda.cuLaunchKernel(r->function, 1, 1, 1, GROUP_ITEMS, 1, 1, 0, stream, values,
                                      NULL);
    return !code || !kgen_fail(&r->error, KGEN_ERROR_DRIVER, "cuLaunchKernel gave %u", code);
}

static bool launch_once(rig *r)
{
    const kgen_argument arguments[] = {kgen_pass_buffer(r->one), kgen_pass_buffer(r->total),
                                       kgen_pass_buffer(r->total), kgen_pass_u32(1),
                                       kgen_pass_u32(GROUP_ITEMS)};
    return !kgen_launch(r->bench.stream, r->kernel, (kgen_grid){.groups = {1}}, arguments,
                        COUNT_OF(arguments), &r->error);
}

static bool launch_found(rig *r)
{
    bool ok = true;
    for (int i = 0; i < BATCH && ok; i++)
        ok = launch_once(r);
    return ok;
}

/* As a typed launcher of NAME.kgen.h does. */
static bool launch_by_name(rig *r)
{
    bool ok = true;
    for (int i = 0; i < BATCH && ok; i++)
        ok = !kgen_program_kernel(r->bench.program, KERNEL, NULL, &r->kernel, &r->error) &&
             launch_once(r);
    return ok;
}

static const struct {
    const char *name;
    bool (*batch)(rig *r);
    bool is_current; /* else the runtime makes its context current for each launch, and restores */
} ways[] = {{"cuLaunchKernel", launch_bare, true},
            {"kgen_launch", launch_found, true},
            {"kgen_launch, no context current", launch_found, false},
            {"by name, no context current", launch_by_name, false}};

static bool open_bare(rig *r)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    if (!library || kgen_device_describe(r->bench.device)->driver != KGEN_DRIVER_CUDA)
        return !kgen_fail(&r->error, KGEN_ERROR_ARGUMENT, "the device is no CUDA GPU");
#define FIND(result, name, parameters) *(void **)&r->cuda.name = dlsym(library, #name);
    CUDA_FUNCTIONS(FIND)
    const char *name = kgen_device_describe(r->bench.device)->name;
    int ordinal = (int)strtol(name + sizeof "cuda", NULL, 10);
    CUdevice device;
    CUmodule loaded;
    const void *ptx = kgen_program_artefact(r->bench.program)->code.data;
    if (r->cuda.cuDeviceGet(&device, ordinal) ||
        r->cuda.cuDevicePrimaryCtxRetain(&r->context, device) ||
        r->cuda.cuCtxPushCurrent_v2(r->context) ||
        r->cuda.cuModuleLoadDataEx(&loaded, ptx, 0, NULL, NULL) ||
        r->cuda.cuModuleGetFunction(&r->function, loaded, KERNEL) ||
        r->cuda.cuCtxPopCurrent_v2(&(CUcontext){0}))
        return !kgen_fail(&r->error, KGEN_ERROR_DRIVER, "cannot load the kernel without kgen");
    return true;
}

static bool open_rig(const char *path, const char *device, rig *r)
{
    static const float one = 1;
    kgen_bundle *bundle;
    workbench *b = &r->bench;
    kgen_error *e = &r->error;
    return !kgen_bundle_open_file(path, &bundle, e) && !kgen_device_open(device, &b->device, e) &&
           !kgen_stream_create(b->device, &b->stream, e) &&
           !kgen_program_load(b->device, bundle, &b->program, e) &&
           !kgen_program_kernel(b->program, KERNEL, NULL, &r->kernel, e) &&
           !kgen_buffer_create(b->device, sizeof one, &r->one, e) &&
           !kgen_buffer_create(b->device, sizeof one, &r->total, e) &&
           !kgen_buffer_write(b->stream, r->one, 0, &one, sizeof one, e) &&
           !kgen_buffer_fill(b->stream, r->total, 0, 0, sizeof one, e) && open_bare(r);
}

static bool time_batch(rig *r, size_t way, double *microseconds)
{
    if (ways[way].is_current)
        r->cuda.cuCtxPushCurrent_v2(r->context);
    double start = monotonic_seconds();
    bool ok = ways[way].batch(r);
    *microseconds = 1e6 * (monotonic_seconds() - start) / BATCH;
    if (ways[way].is_current)
        r->cuda.cuCtxPopCurrent_v2(&(CUcontext){0});
    return ok && !kgen_stream_wait(r->bench.stream, &r->error);
}

static bool all_ran(rig *r)
{
    float total;
    size_t launches = COUNT_OF(ways) * ROUNDS * BATCH;
    return !kgen_buffer_read(r->bench.stream, r->total, 0, &total, sizeof total, &r->error) &&
           !kgen_stream_wait(r->bench.stream, &r->error) &&
           (total == (float)launches ||
            !kgen_fail(&r->error, KGEN_ERROR_RESULT, "%g of %zu launches ran", total, launches));
}

int main(int count, char **arguments)
{
    static rig r; /* what it holds goes with the process */
    static double times[COUNT_OF(ways)][ROUNDS];
    bool ok = count == 2 || count == 3 ||
              !kgen_fail(&r.error, KGEN_ERROR_ARGUMENT, "usage: launch_bench vecadd.kgb [DEVICE]");
    ok = ok && open_rig(arguments[1], count == 3 ? arguments[2] : "cuda", &r);
    for (size_t i = 0; ok && i < COUNT_OF(ways) * ROUNDS; i++)
        ok = time_batch(&r, i % COUNT_OF(ways), &times[i % COUNT_OF(ways)][i / COUNT_OF(ways)]);
    if (!ok || !all_ran(&r)) {
        fprintf(stderr, "%s\n", r.error.message);
        return EXIT_FAILURE;
    }
    const kgen_device_info *info = kgen_device_describe(r.bench.device);
    printf("%s: host microseconds a launch, the median of %d batches of %d\n", info->description,
           ROUNDS, BATCH);
    double bare = median_of(times[0], ROUNDS);
    for (size_t way = 0; way < COUNT_OF(ways); way++) {
        double median = median_of(times[way], ROUNDS);
        printf("%-32s %7.3f %+7.3f\n", ways[way].name, median, median - bare);
    }
    return EXIT_SUCCESS;
}

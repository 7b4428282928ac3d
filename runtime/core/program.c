/* A bundle on a device: its schedule, its modules and their kernels. */
#include "runtime/core/artefact.h"
#include "runtime/core/bundle_format.h"
#include "runtime/core/driver.h"
#include "runtime/core/launch.h"
#include "runtime/core/try.h"
#include "runtime/core/tuning.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct kgen_program {
    kgen_device *device;
    const kgen_bundle *bundle;
    const kgen_manifest *manifest;
    const kgen_artefact *artefact;
    const kgen_schedule *schedule;
    tuning tunings[TUNING_SLOTS];
    pthread_mutex_t lock; /* of the two below, which are filled on demand */
    /* Source is built once for each schedule. Compiled code holds them all, in the first module. */
    void **modules;
    kgen_kernel kernels[]; /* one for each of the manifest's */
};

static bool is_source(const kgen_program *program)
{
    return program->artefact->format == KGEN_FORMAT_OPENCL_C;
}

bool kgen_program_fits(const kgen_program *program, const kgen_schedule *schedule)
{
    const kgen_device *device = program->device;
    if (!schedule)
        return true;
    uint32_t local_limit = device->info.local_bytes;
    for (size_t i = 0; i < program->manifest->kernel_count; i++) {
        const kgen_kernel_info *kernel = &program->manifest->kernels[i];
        if (kernel->schedule != schedule->name)
            continue;
        if (!group_fits(device, kernel->group_size, device->info.max_group_items))
            return false;
        if (schedule->local_bytes > local_limit && takes_local_memory(kernel))
            local_limit = kgen_device_local_limit(device);
    }
    return schedule->local_bytes <= local_limit;
}

static kgen_status fail_no_fit(const kgen_program *program, const kgen_schedule *schedule,
                               const char *remedy, kgen_error *error)
{
    const kgen_device_info *info = &program->device->info;
    return kgen_fail(error, KGEN_ERROR_UNSUPPORTED,
                     "schedule %s of bundle '%.200s' does not fit %s (%s), whose groups have at "
                     "most %u work-items and %u bytes of local memory\n%s",
                     schedule->name, program->manifest->name, info->name, info->description,
                     info->max_group_items, info->local_bytes, remedy);
}

static kgen_status check_schedule(const kgen_manifest *manifest, const kgen_schedule *schedule,
                                  kgen_error *error)
{
    for (size_t i = 0; i < manifest->schedule_count; i++)
        if (schedule == &manifest->schedules[i])
            return KGEN_OK;
    return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                     "the schedule is not one of bundle '%.200s'\n"
                     "take it from kgen_bundle_manifest() of the program's bundle",
                     manifest->name);
}

static kgen_status fix_schedule(kgen_program *program, const kgen_schedule *schedule,
                                kgen_error *error)
{
    TRY(check_schedule(program->manifest, schedule, error));
    if (!kgen_program_fits(program, schedule))
        return fail_no_fit(program, schedule, "use another schedule", error);
    program->schedule = program->tunings[0].schedule = schedule;
    return KGEN_OK;
}

static kgen_status choose_schedule(kgen_program *program, kgen_error *error)
{
    const kgen_manifest *manifest = program->manifest;
    program->schedule = program->tunings[0].schedule;
    if (program->schedule)
        return KGEN_OK;
    for (size_t i = 0; i < manifest->schedule_count; i++) {
        const kgen_schedule *schedule = &manifest->schedules[i];
        bool suits = schedule->suits & program->device->info.device_class;
        if ((suits || !program->schedule) && kgen_program_fits(program, schedule)) {
            program->schedule = schedule;
            if (suits)
                break;
        }
    }
    if (manifest->schedule_count > 0 && !program->schedule)
        return fail_no_fit(program, manifest->schedules,
                           "no other fits either: generate it with a smaller schedule, or use "
                           "another device",
                           error);
    return KGEN_OK;
}

static void **module_of(const kgen_program *program, const kgen_schedule *schedule)
{
    bool own = is_source(program) && schedule;
    return &program->modules[own ? schedule - program->manifest->schedules : 0];
}

static kgen_status load_module(kgen_program *program, const kgen_schedule *schedule,
                               kgen_error *error)
{
    void **module = module_of(program, schedule);
    if (*module)
        return KGEN_OK;
    char action[512];
    snprintf(action, sizeof action, "load the %s code of bundle '%.200s'",
             program->artefact->target, program->manifest->name);
    module_request request = {.artefact = program->artefact, .schedule = schedule};
    driver_call call;
    if (call_enter(&call, program->device))
        call.code = program->device->driver->module_load(program->device, &request, module);
    kgen_status status = call_leave(&call, action, error);
    if (status == KGEN_OK)
        return status;
    *module = NULL;
    default_remedy(error, "generate it again with `kgen SPEC`, or update the driver");
    if (error && request.log[0])
        kgen_fail(error, status, "%s\n%.*s", error->message, (int)sizeof request.log, request.log);
    return status;
}

static kgen_program *new_program(kgen_device *device, const kgen_bundle *bundle)
{
    const kgen_manifest *manifest = kgen_bundle_manifest(bundle);
    kgen_program *program =
        calloc(1, sizeof *program + manifest->kernel_count * sizeof(kgen_kernel));
    void **modules = calloc(manifest->schedule_count + 1, sizeof *modules);
    if (!program || !modules) {
        free(program);
        free(modules);
        return NULL;
    }
    program->device = device;
    program->bundle = bundle;
    program->manifest = manifest;
    program->modules = modules;
    pthread_mutex_init(&program->lock, NULL);
    for (size_t i = 0; i < manifest->kernel_count; i++) {
        program->kernels[i].device = device;
        program->kernels[i].info = &manifest->kernels[i];
        pthread_mutex_init(&program->kernels[i].lock, NULL);
    }
    return program;
}

static kgen_status load(kgen_device *device, const kgen_bundle *bundle, bool reads_tuning,
                        const kgen_schedule *schedule, kgen_program **program, kgen_error *error)
{
    *program = NULL;
    if (device->info.unfit[0])
        return kgen_fail(error, KGEN_ERROR_UNSUPPORTED,
                         "%s (%s) cannot compute strict results: %s\n"
                         "use another device; `kgen devices` lists them",
                         device->info.name, device->info.description, device->info.unfit);
    kgen_program *made = new_program(device, bundle);
    if (!made)
        return fail_host_memory(error);
    kgen_status status = artefact_choose(device, made->manifest, &made->artefact, error);
    if (status == KGEN_OK && reads_tuning)
        tuning_read(made, made->tunings);
    if (status == KGEN_OK)
        status = schedule ? fix_schedule(made, schedule, error) : choose_schedule(made, error);
    if (status == KGEN_OK)
        status = load_module(made, made->schedule, error);
    if (status == KGEN_OK)
        *program = made;
    else
        kgen_program_destroy(made);
    return status;
}

kgen_status kgen_program_load(kgen_device *device, const kgen_bundle *bundle,
                              kgen_program **program, kgen_error *error)
{
    return load(device, bundle, true, NULL, program, error);
}

kgen_status kgen_program_load_schedule(kgen_device *device, const kgen_bundle *bundle,
                                       const kgen_schedule *schedule, kgen_program **program,
                                       kgen_error *error)
{
    return load(device, bundle, false, schedule, program, error);
}

static void unload(kgen_program *program)
{
    const driver *d = program->device->driver;
    for (size_t i = 0; i < program->manifest->kernel_count; i++)
        if (program->kernels[i].native && d->kernel_release)
            d->kernel_release(&program->kernels[i]);
    for (size_t i = 0; i <= program->manifest->schedule_count; i++)
        if (program->modules[i])
            d->module_unload(program->device, program->modules[i]);
}

void kgen_program_destroy(kgen_program *program)
{
    if (!program)
        return;
    driver_call call;
    if (call_enter(&call, program->device))
        unload(program);
    call_leave(&call, "unload a program", NULL);
    for (size_t i = 0; i < program->manifest->kernel_count; i++)
        pthread_mutex_destroy(&program->kernels[i].lock);
    pthread_mutex_destroy(&program->lock);
    free(program->modules);
    free(program);
}

kgen_device *kgen_program_device(const kgen_program *program)
{
    return program->device;
}

const kgen_bundle *kgen_program_bundle(const kgen_program *program)
{
    return program->bundle;
}

const kgen_artefact *kgen_program_artefact(const kgen_program *program)
{
    return program->artefact;
}

const kgen_schedule *kgen_program_schedule(const kgen_program *program)
{
    return program->schedule;
}

const kgen_schedule *kgen_program_tuned(const kgen_program *program, uint64_t work)
{
    return tuning_nearest(program->tunings, work);
}

/* `schedule` is the one whose module holds the kernel. */
static kgen_status bind_kernel(kgen_program *program, kgen_kernel *kernel,
                               const kgen_schedule *schedule, kgen_error *error)
{
    kgen_status status = load_module(program, schedule, error);
    if (status != KGEN_OK)
        return status;
    const kgen_kernel_info *info = kernel->info;
    bool suffixed = info->schedule && !is_source(program);
    char symbol[2 * BUNDLE_MAX_NAME + 2], action[sizeof "find kernel " + sizeof symbol];
    snprintf(symbol, sizeof symbol, suffixed ? "%s_%s" : "%s", info->name, info->schedule);
    snprintf(action, sizeof action, "find kernel %s", symbol);
    driver_call call;
    if (call_enter(&call, program->device))
        call.code =
            program->device->driver->kernel_find(kernel, *module_of(program, schedule), symbol);
    return call_leave(&call, action, error);
}

static kgen_status prepare_kernel(kgen_program *program, kgen_kernel *kernel,
                                  const kgen_schedule *schedule, kgen_error *error)
{
    const kgen_kernel_info *info = kernel->info;
    if (!info->schedule)
        schedule = program->schedule;
    else if (schedule && !kgen_program_fits(program, schedule))
        return fail_no_fit(program, schedule, "use another schedule", error);
    pthread_mutex_lock(&program->lock);
    kgen_status status = kernel->native ? KGEN_OK : bind_kernel(program, kernel, schedule, error);
    pthread_mutex_unlock(&program->lock);
    if (status == KGEN_OK &&
        !group_fits(program->device, info->group_size, kernel->max_group_items))
        return kgen_fail(error, KGEN_ERROR_UNSUPPORTED,
                         "%s runs %s in groups of at most %u work-items, fewer than it was "
                         "compiled for\nuse another schedule or device",
                         program->device->info.name, info->name, kernel->max_group_items);
    return status;
}

kgen_status kgen_program_kernel(kgen_program *program, const char *name,
                                const kgen_schedule *schedule, kgen_kernel **kernel,
                                kgen_error *error)
{
    *kernel = NULL;
    const kgen_manifest *manifest = program->manifest;
    if (!schedule)
        schedule = program->schedule;
    else
        TRY(check_schedule(manifest, schedule, error));
    const char *schedule_name = schedule ? schedule->name : NULL;
    for (size_t i = 0; i < manifest->kernel_count; i++) {
        const kgen_kernel_info *info = &manifest->kernels[i];
        if ((info->schedule && info->schedule != schedule_name) || strcmp(info->name, name) != 0)
            continue;
        kgen_status status = prepare_kernel(program, &program->kernels[i], schedule, error);
        if (status == KGEN_OK)
            *kernel = &program->kernels[i];
        return status;
    }
    return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                     "bundle '%.200s' has no kernel '%.300s'%s%s\n"
                     "kgen_bundle_manifest() lists its kernels",
                     manifest->name, name, schedule ? " under schedule " : "",
                     schedule ? schedule_name : "");
}

const kgen_kernel_info *kgen_kernel_describe(const kgen_kernel *kernel)
{
    return kernel->info;
}

kgen_status kgen_kernel_resources(const kgen_kernel *kernel, kgen_resources *resources,
                                  kgen_error *error)
{
    kgen_device *device = kernel->device;
    *resources = (kgen_resources){0};
    if (!device->driver->kernel_resources || device->info.simulated)
        return kgen_fail(error, KGEN_ERROR_UNSUPPORTED,
                         "%s does not tell a kernel's registers\nonly NVIDIA's CUDA driver does",
                         device->info.name);
    driver_call call;
    if (call_enter(&call, device))
        call.code = device->driver->kernel_resources(kernel, resources);
    return call_leave(&call, "ask for a kernel's resources", error);
}

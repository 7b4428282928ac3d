/* Naming, listing, opening and adopting devices. */
#include "runtime/core/driver.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Where devices come from, in the order in which they are listed. */
typedef struct {
    const char *name;
    const driver *driver;
    library_choice library;
} source;

static const source sources[] = {
    {"cuda", &cuda_driver, LIBRARY_REAL},          {"hip", &hip_driver, LIBRARY_REAL},
    {"opencl", &opencl_driver, LIBRARY_REAL},      {"sim:gfx942", &hip_driver, LIBRARY_STAND_IN},
    {"sim:sm_90", &cuda_driver, LIBRARY_STAND_IN},
};

enum { MAX_ORDINAL_DIGITS = 6 };

static void set_name(kgen_device *device, const source *from)
{
    bool numbered = from->library == LIBRARY_REAL && device->ordinal >= 0;
    snprintf(device->info.name, sizeof device->info.name, numbered ? "%s:%d" : "%s", from->name,
             device->ordinal);
}

static kgen_status keep_if_ok(kgen_status status, kgen_device **device)
{
    if (status != KGEN_OK) {
        kgen_device_close(*device);
        *device = NULL;
    }
    return status;
}

/* Loads and starts the driver. *device, which the caller closes in any case, is none of its
 * `count` devices yet. */
static kgen_status start(const source *from, library_choice choice, kgen_device **device,
                         int *count, kgen_error *error)
{
    const driver *d = from->driver;
    kgen_device *made = *device = calloc(1, d->device_size);
    if (!made) {
        fail_host_memory(error);
        return KGEN_ERROR_MEMORY;
    }
    made->driver = d;
    made->ordinal = -1;
    pthread_mutex_init(&made->guard_lock, NULL);
    set_name(made, from);
    if (library_open(&d->library, choice, (char *)made + d->functions_offset, &made->library,
                     error) != KGEN_OK)
        return kgen_fail(error, KGEN_ERROR_NO_DEVICE, "%s: %s", from->name,
                         error ? error->message : "");
    if (d->start(made, count, error) != KGEN_OK) {
        if (error)
            error->status = KGEN_ERROR_NO_DEVICE;
        default_remedy(error, d->library.remedy);
        return KGEN_ERROR_NO_DEVICE;
    }
    if (*count == 0)
        return kgen_fail(error, KGEN_ERROR_NO_DEVICE, "%s: the %s driver has no device\n%s",
                         from->name, d->title, d->library.remedy);
    if (from->library == LIBRARY_STAND_IN)
        *count = 1;
    return KGEN_OK;
}

static kgen_status describe(kgen_device *device, const source *from, int ordinal, kgen_error *error)
{
    device->ordinal = ordinal;
    device->info = (kgen_device_info){.driver = from->driver->kind,
                                      .simulated = from->library == LIBRARY_STAND_IN};
    set_name(device, from);
    return from->driver->describe(device, error);
}

static kgen_status check_ordinal(const source *from, int ordinal, int count, kgen_error *error)
{
    if (ordinal >= 0 && ordinal < count)
        return KGEN_OK;
    return kgen_fail(error, KGEN_ERROR_NO_DEVICE,
                     "there is no device %s:%d: the last is %s:%d\n`kgen devices` lists them all",
                     from->name, ordinal, from->name, count - 1);
}

static kgen_status open_from(const source *from, int ordinal, kgen_device **device,
                             kgen_error *error)
{
    int count = 0;
    kgen_status status = start(from, from->library, device, &count, error);
    if (status == KGEN_OK)
        status = check_ordinal(from, ordinal, count, error);
    if (status == KGEN_OK)
        status = describe(*device, from, ordinal, error);
    if (status == KGEN_OK && from->driver->open)
        status = driver_check(*device, from->driver->open(*device), "open the device", error);
    return keep_if_ok(status, device);
}

typedef void visitor(const kgen_device *device, const source *from, void *state);

/* Only a lack of host memory is a failure. */
static kgen_status visit_devices(const source *from, visitor *visit, void *state, kgen_error *error)
{
    kgen_device *device;
    int count = 0;
    kgen_status status = start(from, from->library, &device, &count, NULL);
    for (int ordinal = 0; status == KGEN_OK && ordinal < count; ordinal++)
        if (describe(device, from, ordinal, NULL) == KGEN_OK)
            visit(device, from, state);
    kgen_device_close(device);
    return status == KGEN_ERROR_MEMORY ? fail_host_memory(error) : KGEN_OK;
}

typedef struct {
    kgen_device_info *devices;
    size_t capacity, count;
} listing;

static void add_to_listing(const kgen_device *device, const source *from, void *state)
{
    (void)from;
    listing *list = state;
    if (list->count < list->capacity)
        list->devices[list->count] = device->info;
    list->count++;
}

kgen_status kgen_device_list(kgen_device_info *devices, size_t capacity, size_t *count,
                             kgen_error *error)
{
    listing list = {devices, capacity, 0};
    kgen_status status = KGEN_OK;
    for (size_t i = 0; i < COUNT_OF(sources) && status == KGEN_OK; i++)
        status = visit_devices(&sources[i], add_to_listing, &list, error);
    *count = list.count;
    return status;
}

typedef struct {
    const source *from;
    int ordinal;
    bool gpu;
    char passed_over[320];
} default_choice;

static void consider_as_default(const kgen_device *device, const source *from, void *state)
{
    default_choice *best = state;
    bool gpu = device->info.device_class != KGEN_CLASS_CPU;
    if (device->info.unfit[0]) {
        snprintf(best->passed_over, sizeof best->passed_over, " (%s is unfit: %s)",
                 device->info.name, device->info.unfit);
    } else if (!best->from || (gpu && !best->gpu)) {
        best->from = from;
        best->ordinal = device->ordinal;
        best->gpu = gpu;
    }
}

static kgen_status open_default(kgen_device **device, kgen_error *error)
{
    default_choice best = {0};
    for (size_t i = 0; i < COUNT_OF(sources) && !best.gpu; i++) {
        if (sources[i].library != LIBRARY_REAL)
            continue;
        kgen_status status = visit_devices(&sources[i], consider_as_default, &best, error);
        if (status != KGEN_OK)
            return status;
    }
    if (!best.from)
        return kgen_fail(error, KGEN_ERROR_NO_DEVICE,
                         "found no usable CUDA, HIP or OpenCL device%s\n%s", best.passed_over,
                         opencl_driver.library.remedy);
    return open_from(best.from, best.ordinal, device, error);
}

/* Whether `name` is the source's own, or for a real driver that followed by ":N". */
static bool parse_name(const char *name, const source *from, int *ordinal)
{
    size_t length = strlen(from->name);
    if (strncasecmp(name, from->name, length) != 0)
        return false;
    *ordinal = 0;
    if (name[length] != ':' || from->library != LIBRARY_REAL)
        return name[length] == '\0';
    const char *number = name + length + 1;
    size_t digits = strspn(number, "0123456789");
    *ordinal = (int)strtol(number, NULL, 10);
    return digits > 0 && digits <= MAX_ORDINAL_DIGITS && number[digits] == '\0';
}

kgen_status kgen_device_open(const char *name, kgen_device **device, kgen_error *error)
{
    *device = NULL;
    if (!name)
        return open_default(device, error);
    int ordinal;
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        if (parse_name(name, &sources[i], &ordinal))
            return open_from(&sources[i], ordinal, device, error);
    return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                     "'%.200s' is not the name of a device\n"
                     "use cuda[:N], hip[:N], opencl[:N], sim:gfx942 or sim:sm_90",
                     name);
}

static const source *source_of(const driver *d, library_choice library)
{
    const source *from = sources;
    while (from->driver != d || from->library != library)
        from++;
    return from;
}

static kgen_status adopt(const driver *d, adoption theirs, kgen_device **device, kgen_error *error)
{
    const source *from = source_of(d, LIBRARY_REAL);
    int count = 0;
    kgen_status status = start(from, LIBRARY_CALLERS, device, &count, error);
    if (status == KGEN_OK)
        status = check_ordinal(from, theirs.ordinal, count, error);
    if (status == KGEN_OK)
        status = d->adopt(*device, theirs, error);
    if (status == KGEN_OK) {
        kgen_device_info *info = &(*device)->info;
        info->driver = d->kind;
        info->simulated = library_is_stand_in(&d->library, (*device)->library);
        set_name(*device, info->simulated ? source_of(d, LIBRARY_STAND_IN) : from);
    }
    return keep_if_ok(status, device);
}

kgen_status kgen_device_adopt_cuda(void *cu_context, kgen_device **device, kgen_error *error)
{
    *device = NULL;
    if (!cu_context)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT, "the CUDA context to adopt is NULL");
    return adopt(&cuda_driver, (adoption){.context = cu_context}, device, error);
}

kgen_status kgen_device_adopt_hip(int ordinal, kgen_device **device, kgen_error *error)
{
    return adopt(&hip_driver, (adoption){.ordinal = ordinal}, device, error);
}

kgen_status kgen_device_adopt_opencl(void *cl_context, void *cl_device_id, kgen_device **device,
                                     kgen_error *error)
{
    *device = NULL;
    if (!cl_context || !cl_device_id)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                         "the OpenCL context or device to adopt is NULL");
    return adopt(&opencl_driver, (adoption){.context = cl_context, .id = cl_device_id}, device,
                 error);
}

void kgen_device_close(kgen_device *device)
{
    if (!device)
        return;
    if (device->driver->close)
        device->driver->close(device);
    if (device->library)
        dlclose(device->library);
    pthread_mutex_destroy(&device->guard_lock);
    free(device);
}

const kgen_device_info *kgen_device_describe(const kgen_device *device)
{
    return &device->info;
}

uint32_t kgen_device_local_limit(const kgen_device *device)
{
    uint32_t plain = device->info.local_bytes;
    return device->opt_in_local_bytes > plain ? device->opt_in_local_bytes : plain;
}

/* Checking a launch. This is the hot path: it allocates nothing, and formats only to fail. */
#include "runtime/core/launch.h"

#include "runtime/core/bundle_format.h"
#include "runtime/core/driver.h"

#include <inttypes.h>
#include <stdio.h>

kgen_argument kgen_pass_buffer(const kgen_buffer *buffer)
{
    return (kgen_argument){.buffer = buffer};
}

kgen_argument kgen_pass_i32(int32_t value)
{
    return (kgen_argument){.type = KGEN_TYPE_I32, .value.i32 = value};
}

kgen_argument kgen_pass_u32(uint32_t value)
{
    return (kgen_argument){.type = KGEN_TYPE_U32, .value.u32 = value};
}

kgen_argument kgen_pass_i64(int64_t value)
{
    return (kgen_argument){.type = KGEN_TYPE_I64, .value.i64 = value};
}

kgen_argument kgen_pass_u64(uint64_t value)
{
    return (kgen_argument){.type = KGEN_TYPE_U64, .value.u64 = value};
}

kgen_argument kgen_pass_f32(float value)
{
    return (kgen_argument){.type = KGEN_TYPE_F32, .value.f32 = value};
}

kgen_argument kgen_pass_f64(double value)
{
    return (kgen_argument){.type = KGEN_TYPE_F64, .value.f64 = value};
}

kgen_argument kgen_pass_i8(int8_t value)
{
    return (kgen_argument){.type = KGEN_TYPE_I8, .value.i8 = value};
}

kgen_argument kgen_pass_u8(uint8_t value)
{
    return (kgen_argument){.type = KGEN_TYPE_U8, .value.u8 = value};
}

kgen_argument kgen_pass_i16(int16_t value)
{
    return (kgen_argument){.type = KGEN_TYPE_I16, .value.i16 = value};
}

kgen_argument kgen_pass_u16(uint16_t value)
{
    return (kgen_argument){.type = KGEN_TYPE_U16, .value.u16 = value};
}

kgen_argument kgen_pass_bytes(const void *value, size_t size)
{
    return (kgen_argument){.type = KGEN_TYPE_STRUCT(size < KGEN_TYPE_BYTES ? size : 0),
                           .value.bytes = value};
}

kgen_argument kgen_pass_local(size_t bytes)
{
    return (kgen_argument){.type = KGEN_TYPE_LOCAL, .value.u64 = bytes};
}

typedef struct {
    char text[32];
} kind_name;

static kind_name name_kind(kgen_type type)
{
    static const char *const names[] = {"a buffer", "an i32", "a u32", "an i64", "a u64", "an f32",
                                        "an f64",   "an i8",  "a u8",  "an i16", "a u16"};
    kind_name name = {"of no known type"};
    if ((size_t)type < COUNT_OF(names))
        snprintf(name.text, sizeof name.text, "%s", names[type]);
    else if (type == KGEN_TYPE_LOCAL)
        name = (kind_name){"local memory"};
    else if (kgen_type_size(type))
        snprintf(name.text, sizeof name.text, "a value of %zu bytes", kgen_type_size(type));
    return name;
}

/* The `type` of a kgen_argument that suits. */
static kgen_type kind_of(const kgen_argument_info *wanted)
{
    if (wanted->passing == KGEN_PASS_VALUE)
        return wanted->type;
    return wanted->passing == KGEN_PASS_LOCAL ? KGEN_TYPE_LOCAL : 0;
}

static kgen_status fail_argument(const kgen_kernel_info *info, size_t index, const char *fault,
                                 kgen_error *error)
{
    const kgen_argument_info *wanted = &info->arguments[index];
    return kgen_fail(error, KGEN_ERROR_ARGUMENT, "argument %zu of %s, '%s', must be %s, but is %s",
                     index + 1, info->name, wanted->name, name_kind(kind_of(wanted)).text, fault);
}

/* A launch's arguments, as a driver takes them. */
typedef struct {
    void *values[BUNDLE_MAX_ARGUMENTS];
    uint32_t local_words[BUNDLE_MAX_ARGUMENTS];
    uint64_t local_bytes;
} gathered;

static void place_local(const kgen_kernel *kernel, size_t index, uint64_t bytes, gathered *g)
{
    uint64_t size = bytes == 0 ? 1 : bytes < UINT32_MAX ? bytes : UINT32_MAX; /* OpenCL refuses 0 */
    uint64_t offset = g->local_bytes + -g->local_bytes % BUNDLE_LOCAL_ALIGNMENT;
    bool by_size = kernel->device->driver->kind == KGEN_DRIVER_OPENCL;
    g->local_words[index] = (uint32_t)(by_size ? size : offset);
    g->values[index] = &g->local_words[index];
    g->local_bytes = offset + size;
}

/* Checks each argument, and notes where its value lies. */
static kgen_status gather(const kgen_kernel *kernel, const kgen_argument *arguments, size_t count,
                          gathered *g, kgen_error *error)
{
    const kgen_kernel_info *info = kernel->info;
    g->local_bytes = 0;
    if (count != info->argument_count)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT, "%s takes %zu arguments, but was given %zu",
                         info->name, info->argument_count, count);
    for (size_t i = 0; i < count; i++) {
        const kgen_argument *given = &arguments[i];
        kgen_type kind = kind_of(&info->arguments[i]);
        bool as_bytes =
            given->type > KGEN_TYPE_BYTES && given->type == KGEN_TYPE_STRUCT(kgen_type_size(kind));
        if (given->type != kind && !as_bytes)
            return fail_argument(info, i, name_kind(given->type).text, error);
        if (as_bytes ? !given->value.bytes : !kind && !given->buffer)
            return fail_argument(info, i, "NULL", error);
        if (as_bytes)
            g->values[i] = (void *)given->value.bytes;
        else if (kind == KGEN_TYPE_LOCAL)
            place_local(kernel, i, given->value.u64, g);
        else if (kind)
            g->values[i] = (void *)&given->value;
        else if (given->buffer->device == kernel->device)
            g->values[i] = (void *)&given->buffer->native;
        else
            return fail_argument(info, i, "one of another device", error);
    }
    if (g->local_bytes > kernel->local_room)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                         "%s: the arguments of %s ask for %" PRIu64 " bytes of local memory\n"
                         "pass at most %u in all",
                         kernel->device->info.name, info->name, g->local_bytes, kernel->local_room);
    return KGEN_OK;
}

static uint32_t extent(uint32_t size)
{
    return size ? size : 1;
}

uint32_t group_items(const uint32_t size[3])
{
    return size[0] * extent(size[1]) * extent(size[2]);
}

bool group_fits(const kgen_device *device, const uint32_t size[3], uint32_t max_items)
{
    uint64_t items = 1;
    for (int axis = 0; axis < 3; axis++) {
        items *= extent(size[axis]);
        if (size[axis] > device->max_group_size[axis] || items > max_items)
            return false;
    }
    return true;
}

/* Fills in the size that the kernel was compiled for, and each 0 that stands for 1. */
static kgen_status settle_group(const kgen_kernel *kernel, uint32_t size[3], kgen_error *error)
{
    const char *name = kernel->info->name;
    const uint32_t *compiled = kernel->info->group_size, *most = kernel->device->max_group_size;
    bool chosen = size[0] != 0, differs = false;
    if (!chosen && (size[1] || size[2] || !compiled[0]))
        return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                         "the launch of %s has a group size of 0\nset grid.group_size[0]", name);
    for (int axis = 0; axis < 3; axis++) {
        size[axis] = extent(chosen ? size[axis] : compiled[axis]);
        differs |= size[axis] != extent(compiled[axis]);
    }
    if (compiled[0] && differs)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                         "%s was compiled for groups of %u x %u x %u, not %u x %u x %u\n"
                         "leave grid.group_size 0",
                         name, compiled[0], extent(compiled[1]), extent(compiled[2]), size[0],
                         size[1], size[2]);
    if (!group_fits(kernel->device, size, kernel->max_group_items))
        return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                         "%s: a group of %u x %u x %u is too large for %s\n"
                         "use at most %u work-items, within %u x %u x %u",
                         kernel->device->info.name, size[0], size[1], size[2], name,
                         kernel->max_group_items, most[0], most[1], most[2]);
    return KGEN_OK;
}

static kgen_status settle_groups(const kgen_kernel *kernel, kgen_grid *grid, kgen_error *error)
{
    const kgen_device *device = kernel->device;
    for (int axis = 0; axis < 3; axis++) {
        uint32_t groups = grid->groups[axis] = extent(grid->groups[axis]);
        if (groups > device->max_groups[axis] ||
            (uint64_t)groups * grid->group_size[axis] > device->max_items)
            return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                             "%s: the grid of %s is too large, with %u groups of %u along %c\n"
                             "use at most %u groups and %" PRIu64 " work-items along that axis",
                             device->info.name, kernel->info->name, groups, grid->group_size[axis],
                             'x' + axis, device->max_groups[axis], device->max_items);
    }
    return KGEN_OK;
}

static kgen_status resident_groups(const kgen_kernel *kernel, const uint32_t size[3],
                                   uint32_t local_bytes, uint32_t *groups, kgen_error *error)
{
    kgen_device *device = kernel->device;
    int items = (int)group_items(size), a_unit = 0;
    driver_call call;
    if (call_enter(&call, device) && device->driver->resident_groups_a_unit)
        call.code = device->driver->resident_groups_a_unit(kernel, items, local_bytes, &a_unit);
    *groups = (uint32_t)a_unit * device->info.compute_units;
    return call_leave(&call, "count resident groups", error);
}

kgen_status kgen_kernel_cooperative_limit(const kgen_kernel *kernel, uint32_t *groups,
                                          kgen_error *error)
{
    *groups = 0;
    if (kernel->info->group_size[0] == 0)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT, "%s was compiled for no one group size",
                         kernel->info->name);
    return resident_groups(kernel, kernel->info->group_size, 0, groups, error);
}

static kgen_status check_resident(const kgen_kernel *kernel, const kgen_grid *grid,
                                  uint32_t local_bytes, kgen_error *error)
{
    const char *device = kernel->device->info.name;
    uint32_t most;
    kgen_status status = resident_groups(kernel, grid->group_size, local_bytes, &most, error);
    if (status != KGEN_OK)
        return status;
    if (most == 0)
        return kgen_fail(error, KGEN_ERROR_UNSUPPORTED,
                         "%s has no cooperative launch\nuse a launch for each phase", device);
    if ((double)grid->groups[0] * grid->groups[1] * grid->groups[2] > most)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                         "%s holds only %u groups of %s at once\nlaunch no more than that", device,
                         most, kernel->info->name);
    return KGEN_OK;
}

static kgen_status launch(kgen_stream *stream, kgen_kernel *kernel, kgen_grid grid,
                          const kgen_argument *arguments, size_t argument_count, bool cooperative,
                          kgen_error *error)
{
    if (kernel->device != stream->device)
        return fail_other_device("kernel", "stream", error);
    gathered g;
    kgen_status status = gather(kernel, arguments, argument_count, &g, error);
    uint32_t local_bytes = (uint32_t)g.local_bytes;
    if (status == KGEN_OK)
        status = settle_group(kernel, grid.group_size, error);
    if (status != KGEN_OK || grid.groups[0] == 0)
        return status;
    status = settle_groups(kernel, &grid, error);
    if (status == KGEN_OK && cooperative)
        status = check_resident(kernel, &grid, local_bytes, error);
    if (status != KGEN_OK)
        return status;
    const driver *d = stream->device->driver;
    driver_call call;
    if (call_enter(&call, stream->device))
        call.code = (cooperative ? d->launch_cooperative : d->launch)(stream, kernel, &grid,
                                                                      g.values, local_bytes);
    if (call.code == 0)
        return call_leave(&call, "launch", error);
    char action[sizeof "launch " + BUNDLE_MAX_NAME];
    snprintf(action, sizeof action, "launch %s", kernel->info->name);
    return call_leave(&call, action, error);
}

kgen_status kgen_launch(kgen_stream *stream, kgen_kernel *kernel, kgen_grid grid,
                        const kgen_argument *arguments, size_t argument_count, kgen_error *error)
{
    return launch(stream, kernel, grid, arguments, argument_count, false, error);
}

kgen_status kgen_launch_cooperative(kgen_stream *stream, kgen_kernel *kernel, kgen_grid grid,
                                    const kgen_argument *arguments, size_t argument_count,
                                    kgen_error *error)
{
    return launch(stream, kernel, grid, arguments, argument_count, true, error);
}

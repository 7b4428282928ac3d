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

static const char *kind_name(kgen_type type)
{
    static const char *const names[] = {"a buffer", "an i32", "a u32", "an i64",
                                        "a u64",    "an f32", "an f64"};
    return (size_t)type < COUNT_OF(names) ? names[type] : "of no known type";
}

/* Checks each argument, and notes where its value lies. */
static kgen_status gather(const kgen_kernel *kernel, const kgen_argument *arguments, size_t count,
                          void **values, kgen_error *error)
{
    const kgen_kernel_info *info = kernel->info;
    if (count != info->argument_count)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT, "%s takes %zu arguments, but was given %zu",
                         info->name, info->argument_count, count);
    for (size_t i = 0; i < count; i++) {
        const kgen_argument_info *wanted = &info->arguments[i];
        const kgen_argument *given = &arguments[i];
        kgen_type kind = wanted->passing == KGEN_PASS_VALUE ? wanted->type : 0;
        const char *fault = NULL;
        if (given->type != kind)
            fault = kind_name(given->type);
        else if (kind)
            values[i] = (void *)&given->value;
        else if (!given->buffer)
            fault = "NULL";
        else if (given->buffer->device != kernel->device)
            fault = "one of another device";
        else
            values[i] = (void *)&given->buffer->native;
        if (fault)
            return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                             "argument %zu of %s, '%s', must be %s, but is %s", i + 1, info->name,
                             wanted->name, kind_name(kind), fault);
    }
    return KGEN_OK;
}

static uint32_t extent(uint32_t size)
{
    return size ? size : 1;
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
                                   uint32_t *groups, kgen_error *error)
{
    kgen_device *device = kernel->device;
    int items = (int)(size[0] * extent(size[1]) * extent(size[2])), a_unit = 0;
    driver_call call;
    if (call_enter(&call, device) && device->driver->resident_groups_a_unit)
        call.code = device->driver->resident_groups_a_unit(kernel, items, &a_unit);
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
    return resident_groups(kernel, kernel->info->group_size, groups, error);
}

static kgen_status check_resident(const kgen_kernel *kernel, const kgen_grid *grid,
                                  kgen_error *error)
{
    const char *device = kernel->device->info.name;
    uint32_t most;
    kgen_status status = resident_groups(kernel, grid->group_size, &most, error);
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
    void *values[BUNDLE_MAX_ARGUMENTS];
    kgen_status status = gather(kernel, arguments, argument_count, values, error);
    if (status == KGEN_OK)
        status = settle_group(kernel, grid.group_size, error);
    if (status != KGEN_OK || grid.groups[0] == 0)
        return status;
    status = settle_groups(kernel, &grid, error);
    if (status == KGEN_OK && cooperative)
        status = check_resident(kernel, &grid, error);
    if (status != KGEN_OK)
        return status;
    const driver *d = stream->device->driver;
    driver_call call;
    if (call_enter(&call, stream->device))
        call.code =
            (cooperative ? d->launch_cooperative : d->launch)(stream, kernel, &grid, values);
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

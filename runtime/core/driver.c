/* The bracket round every call into a driver, and the messages for its failures. */
#include "runtime/core/driver.h"

#include "runtime/core/bundle_format.h"

#include <string.h>

bool call_enter(driver_call *call, kgen_device *device)
{
    *call = (driver_call){device, ALREADY_CURRENT, 0};
    if (device->driver->enter)
        call->code = device->driver->enter(device, &call->previous);
    return call->code == 0;
}

kgen_status call_leave(driver_call *call, const char *action, kgen_error *error)
{
    kgen_status status = driver_check(call->device, call->code, action, error);
    if (call->previous != ALREADY_CURRENT)
        call->device->driver->leave(call->device, call->previous);
    return status;
}

kgen_status driver_check(kgen_device *device, int code, const char *action, kgen_error *error)
{
    if (code == 0)
        return KGEN_OK;
    const driver_code *row = device->driver->codes;
    while (row->code != 0 && row->code != code)
        row++;
    const char *text = device->driver->explain(device, code);
    return kgen_fail(error, row->code ? row->status : KGEN_ERROR_DRIVER,
                     "%s: cannot %s: %s (%s error %d)%s%s", device->info.name, action,
                     text ? text : "the driver failed", device->driver->title, code,
                     row->remedy ? "\n" : "", row->remedy ? row->remedy : "");
}

void default_remedy(kgen_error *error, const char *remedy)
{
    if (error && !strchr(error->message, '\n'))
        kgen_fail(error, error->status, "%s\n%s", error->message, remedy);
}

kgen_status fail_host_memory(kgen_error *error)
{
    return kgen_fail(error, KGEN_ERROR_MEMORY, "out of host memory");
}

kgen_status fail_other_device(const char *object, const char *other, kgen_error *error)
{
    return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                     "the %s and the %s belong to different devices\n"
                     "make both from the same kgen_device",
                     object, other);
}

bool takes_local_memory(const kgen_kernel_info *kernel)
{
    for (size_t i = 0; i < kernel->argument_count; i++)
        if (kernel->arguments[i].passing == KGEN_PASS_LOCAL)
            return true;
    return false;
}

void leave_local_room(kgen_kernel *kernel, uint64_t declared)
{
    uint32_t limit = kgen_device_local_limit(kernel->device);
    declared += -declared % BUNDLE_LOCAL_ALIGNMENT;
    kernel->local_room = declared < limit ? limit - (uint32_t)declared : 0;
}

/* The lock, and how calls fail. */
#include "tools/sim/hip/hip.h"

#include <stdarg.h>
#include <string.h>

sim_device hip_device = SIM_DEVICE_INITIALIZER;

static _Thread_local unsigned last_error;

unsigned hip_refuse(unsigned code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(hip_device.refusal, sizeof hip_device.refusal, format, arguments);
    va_end(arguments);
    hip_device.refusal_code = (int)code;
    return last_error = code;
}

unsigned hip_enter(void)
{
    static bool initialised;
    sim_report why;
    pthread_mutex_lock(&hip_device.lock);
    initialised = initialised || sim_settings_read(&hip_device.settings, &why);
    return initialised ? hipSuccess : hip_refuse(hipErrorNotInitialized, "%s", why.text);
}

void hip_leave(const unsigned *unused)
{
    (void)unused;
    pthread_mutex_unlock(&hip_device.lock);
}

unsigned hip_fault(void)
{
    static const unsigned codes[SIM_FAULT_KINDS] = {[SIM_FAULT_ADDRESS] = hipErrorIllegalAddress,
                                                    [SIM_FAULT_ALIGNMENT] = hipErrorIllegalAddress,
                                                    [SIM_FAULT_ENDLESS] = hipErrorLaunchTimeOut,
                                                    [SIM_FAULT_HOST] = hipErrorOutOfMemory};
    const sim_report *fault = &hip_device.fault;
    if (fault->kind == SIM_FAULT_NONE)
        return hipSuccess;
    return hip_refuse(codes[fault->kind] ? codes[fault->kind] : hipErrorLaunchFailure, "%s",
                      fault->text);
}

void *hip_object(sim_handle_kind kind, const void *handle)
{
    static const char *const kinds[] = {[SIM_HANDLE_MODULE] = "module",
                                        [SIM_HANDLE_FUNCTION] = "function",
                                        [SIM_HANDLE_STREAM] = "stream",
                                        [SIM_HANDLE_EVENT] = "event"};
    void *object = sim_handle_object(&hip_device, kind, handle);
    if (!object)
        hip_refuse(hipErrorInvalidHandle, "%p is no open %s", handle, kinds[kind]);
    return object;
}

unsigned hip_deliver(void *handle, void *where)
{
    memcpy(where, &handle, sizeof handle);
    return handle ? hipSuccess : hip_refuse(hipErrorOutOfMemory, "the host has no memory left");
}

const char *hipGetErrorName(unsigned code)
{
#define ROW(name, value) {#name, value},
    static const struct {
        const char *name;
        unsigned value;
    } constants[] = {HIP_CONSTANTS(ROW) HIP_OTHER_CONSTANTS(ROW)};
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        if (constants[i].value == code && strncmp(constants[i].name, "hipError", 8) == 0)
            return constants[i].name;
    return code == hipSuccess ? "hipSuccess" : "hipErrorUnknown";
}

/* Another thread's refusal may replace the device's text, so each has a copy of its own. */
const char *hipGetErrorString(unsigned code)
{
    static _Thread_local char text[SIM_REPORT_BYTES];
    pthread_mutex_lock(&hip_device.lock);
    snprintf(text, sizeof text, "%s",
             sim_refusal_text(&hip_device, (int)code, hipGetErrorName(code)));
    pthread_mutex_unlock(&hip_device.lock);
    return text;
}

unsigned hipGetLastError(void)
{
    unsigned code = last_error;
    last_error = hipSuccess;
    return code;
}

/* Streams and events. Work is done when it is submitted, so waiting only reports how it went. */
#include "tools/sim/hip/hip.h"

#include <stdlib.h>

enum { LAST_DEFAULT_STREAM = 2 };

typedef struct {
    sim_event common;
    hipStream_t stream; /* that recorded it */
} event_record;

static bool is_open(hipStream_t stream)
{
    return (uintptr_t)stream <= LAST_DEFAULT_STREAM ||
           sim_handle_object(&hip_device, SIM_HANDLE_STREAM, stream);
}

unsigned hip_check_stream(hipStream_t stream, unsigned code)
{
    return is_open(stream) ? hip_fault() : hip_refuse(code, "%p is no open stream", (void *)stream);
}

unsigned hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags)
{
    HIP_CALL();
    HIP_REQUIRE(stream);
    if (flags & ~hipStreamNonBlocking)
        return hip_refuse(hipErrorInvalidValue, "0x%x are not the flags of a stream", flags);
    return hip_deliver(sim_stream_open(&hip_device, NULL), stream);
}

unsigned hipStreamCreate(hipStream_t *stream)
{
    return hipStreamCreateWithFlags(stream, 0);
}

static unsigned destroy(sim_handle_kind kind, const void *handle)
{
    HIP_CALL();
    bool closed = hip_object(kind, handle) && sim_handle_close(&hip_device, kind, handle);
    if (closed)
        return hipSuccess;
    return (uintptr_t)handle <= LAST_DEFAULT_STREAM
               ? hipErrorInvalidHandle
               : hip_refuse(hipErrorContextIsDestroyed, "%p is not open", handle);
}

unsigned hipStreamDestroy(hipStream_t stream)
{
    return destroy(SIM_HANDLE_STREAM, stream);
}

unsigned hipStreamSynchronize(hipStream_t stream)
{
    HIP_CALL();
    return hip_check_stream(stream, hipErrorContextIsDestroyed);
}

unsigned hipStreamQuery(hipStream_t stream)
{
    return hipStreamSynchronize(stream);
}

unsigned hipDeviceSynchronize(void)
{
    return hipStreamSynchronize(NULL);
}

unsigned hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags)
{
    HIP_CALL();
    if (flags != 0)
        return hip_refuse(hipErrorInvalidValue, "hipStreamWaitEvent takes no flags");
    return hip_object(SIM_HANDLE_EVENT, event) ? hip_check_stream(stream, hipErrorInvalidHandle)
                                               : hipErrorInvalidHandle;
}

unsigned hipEventCreateWithFlags(hipEvent_t *event, unsigned flags)
{
    HIP_CALL();
    HIP_REQUIRE(event);
    if (flags & ~(hipEventBlockingSync | hipEventDisableTiming))
        return hip_refuse(hipErrorInvalidValue, "the simulator has no event flags 0x%x", flags);
    event_record *made = calloc(1, sizeof *made);
    if (made)
        made->common.timed = !(flags & hipEventDisableTiming);
    return hip_deliver(
        made ? sim_handle_open(&hip_device, SIM_HANDLE_EVENT, NULL, made, free) : NULL, event);
}

unsigned hipEventCreate(hipEvent_t *event)
{
    return hipEventCreateWithFlags(event, 0);
}

unsigned hipEventDestroy(hipEvent_t event)
{
    return destroy(SIM_HANDLE_EVENT, event);
}

unsigned hipEventRecord(hipEvent_t event, hipStream_t stream)
{
    HIP_CALL();
    event_record *object = hip_object(SIM_HANDLE_EVENT, event);
    unsigned code =
        object ? hip_check_stream(stream, hipErrorContextIsDestroyed) : hipErrorInvalidHandle;
    if (code == hipSuccess) {
        sim_event_record(&object->common);
        object->stream = stream;
    }
    return code;
}

/* Stricter than HIP, which would read the stream after freeing it. */
unsigned hipEventSynchronize(hipEvent_t event)
{
    HIP_CALL();
    const event_record *object = hip_object(SIM_HANDLE_EVENT, event);
    return object ? hip_check_stream(object->stream, hipErrorContextIsDestroyed)
                  : hipErrorInvalidHandle;
}

unsigned hipEventQuery(hipEvent_t event)
{
    return hipEventSynchronize(event);
}

unsigned hipEventElapsedTime(float *milliseconds, hipEvent_t start, hipEvent_t end)
{
    HIP_CALL();
    HIP_REQUIRE(milliseconds);
    if (!sim_event_elapsed(hip_object(SIM_HANDLE_EVENT, start), hip_object(SIM_HANDLE_EVENT, end),
                           milliseconds))
        return hip_refuse(hipErrorInvalidHandle, "both events must be open, timed and recorded");
    return hip_fault();
}

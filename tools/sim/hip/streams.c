/* Streams and events. Work is done when it is submitted, so waiting only reports how it went. */
#include "tools/sim/hip/hip.h"

enum { LAST_DEFAULT_STREAM = 2 };

unsigned hip_check_stream(hipStream_t stream)
{
    if ((uintptr_t)stream > LAST_DEFAULT_STREAM && !hip_object(SIM_HANDLE_STREAM, stream))
        return hipErrorInvalidHandle;
    return hip_fault();
}

unsigned hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags)
{
    HIP_CALL();
    HIP_REQUIRE(stream);
    if (flags & ~hipStreamNonBlocking)
        return hip_refuse(hipErrorInvalidValue, "0x%x are not the flags of a stream", flags);
    return hip_deliver(sim_stream_open(&hip_device, NULL, flags), stream);
}

unsigned hipStreamCreate(hipStream_t *stream)
{
    return hipStreamCreateWithFlags(stream, 0);
}

static unsigned destroy(sim_handle_kind kind, const void *handle)
{
    HIP_CALL();
    bool closed = hip_object(kind, handle) && sim_handle_close(&hip_device, kind, handle);
    return closed ? hipSuccess : hipErrorInvalidHandle;
}

unsigned hipStreamDestroy(hipStream_t stream)
{
    return destroy(SIM_HANDLE_STREAM, stream);
}

unsigned hipStreamSynchronize(hipStream_t stream)
{
    HIP_CALL();
    return hip_check_stream(stream);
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
    return hip_object(SIM_HANDLE_EVENT, event) ? hip_check_stream(stream) : hipErrorInvalidHandle;
}

unsigned hipEventCreateWithFlags(hipEvent_t *event, unsigned flags)
{
    HIP_CALL();
    HIP_REQUIRE(event);
    if (flags & ~(hipEventBlockingSync | hipEventDisableTiming))
        return hip_refuse(hipErrorInvalidValue, "the simulator has no event flags 0x%x", flags);
    return hip_deliver(sim_event_open(&hip_device, NULL, !(flags & hipEventDisableTiming)), event);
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
    sim_event *object = hip_object(SIM_HANDLE_EVENT, event);
    unsigned code = object ? hip_check_stream(stream) : hipErrorInvalidHandle;
    if (code == hipSuccess)
        sim_event_record(object);
    return code;
}

unsigned hipEventSynchronize(hipEvent_t event)
{
    return hipStreamWaitEvent(NULL, event, 0);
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

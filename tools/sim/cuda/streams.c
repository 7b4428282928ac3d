/* Streams and events. Work has always finished by the time anyone asks. */
#include "tools/sim/cuda/stand_in.h"

enum { LAST_DEFAULT_STREAM = 2 }; /* NULL, CU_STREAM_LEGACY and CU_STREAM_PER_THREAD */

static bool is_default(CUstream stream)
{
    return (uintptr_t)stream <= LAST_DEFAULT_STREAM;
}

static unsigned refuse_handle(const char *kind)
{
    return REFUSE(CUDA_ERROR_INVALID_HANDLE, "there is no such %s", kind);
}

unsigned check_stream(CUstream stream)
{
    if (is_default(stream))
        return check_current_context();
    return sim_handle_object(&simulated, SIM_HANDLE_STREAM, stream) ? 0 : refuse_handle("stream");
}

const void *context_of_stream(CUstream stream)
{
    return is_default(stream) ? current_context() : sim_handle_owner(&simulated, stream);
}

static unsigned create_stream(CUstream *stream, unsigned flags)
{
    if (!stream || flags > CU_STREAM_NON_BLOCKING)
        return REFUSE(CUDA_ERROR_INVALID_VALUE,
                      "the stream's pointer is NULL, or its flags are unknown");
    *stream = sim_stream_open(&simulated, current_context());
    return *stream ? 0 : CUDA_ERROR_OUT_OF_MEMORY;
}

unsigned cuStreamCreate(CUstream *stream, unsigned flags)
{
    CALL(NEEDS_CONTEXT, create_stream(stream, flags));
}

unsigned cuStreamDestroy_v2(CUstream stream)
{
    CALL(NEEDS_SOUND_DEVICE,
         sim_handle_close(&simulated, SIM_HANDLE_STREAM, stream) ? 0 : refuse_handle("stream"));
}

unsigned cuStreamSynchronize(CUstream stream)
{
    CALL(NEEDS_SOUND_DEVICE, check_stream(stream));
}

unsigned cuStreamQuery(CUstream stream)
{
    return cuStreamSynchronize(stream);
}

/* Events -------------------------------------------------------------------------------------- */

static sim_event *event_of(CUevent event)
{
    return sim_handle_object(&simulated, SIM_HANDLE_EVENT, event);
}

static unsigned create_event(CUevent *event, unsigned flags)
{
    if (!event || flags > (CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING))
        return REFUSE(CUDA_ERROR_INVALID_VALUE,
                      "the event's pointer is NULL, or its flags are unknown");
    *event = sim_event_open(&simulated, current_context(), !(flags & CU_EVENT_DISABLE_TIMING));
    return *event ? 0 : CUDA_ERROR_OUT_OF_MEMORY;
}

unsigned cuEventCreate(CUevent *event, unsigned flags)
{
    CALL(NEEDS_CONTEXT, create_event(event, flags));
}

unsigned cuEventDestroy_v2(CUevent event)
{
    CALL(NEEDS_SOUND_DEVICE,
         sim_handle_close(&simulated, SIM_HANDLE_EVENT, event) ? 0 : refuse_handle("event"));
}

static unsigned check_both(CUevent event, CUstream stream)
{
    return event_of(event) ? check_stream(stream) : refuse_handle("event");
}

static unsigned record(CUevent event, CUstream stream)
{
    unsigned code = check_both(event, stream);
    if (code)
        return code;
    if (sim_handle_owner(&simulated, event) != context_of_stream(stream))
        return REFUSE(CUDA_ERROR_INVALID_HANDLE,
                      "the event and the stream belong to different contexts");
    sim_event_record(event_of(event));
    return 0;
}

unsigned cuEventRecord(CUevent event, CUstream stream)
{
    CALL(NEEDS_SOUND_DEVICE, record(event, stream));
}

unsigned cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags)
{
    CALL(NEEDS_SOUND_DEVICE, flags ? REFUSE(CUDA_ERROR_INVALID_VALUE,
                                            "the simulator has no graphs, so waits take no flags")
                                   : check_both(event, stream));
}

unsigned cuEventSynchronize(CUevent event)
{
    CALL(NEEDS_SOUND_DEVICE, event_of(event) ? 0 : refuse_handle("event"));
}

unsigned cuEventQuery(CUevent event)
{
    return cuEventSynchronize(event);
}

static unsigned give_time(float *milliseconds, CUevent start, CUevent end)
{
    if (milliseconds && sim_event_elapsed(event_of(start), event_of(end), milliseconds))
        return 0;
    return REFUSE(CUDA_ERROR_INVALID_HANDLE,
                  "a time needs a place, and two events that are timed and recorded");
}

unsigned cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end)
{
    CALL(NEEDS_SOUND_DEVICE, give_time(milliseconds, start, end));
}

unsigned cuEventElapsedTime_v2(float *milliseconds, CUevent start, CUevent end)
{
    return cuEventElapsedTime(milliseconds, start, end);
}

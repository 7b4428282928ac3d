/* Streams and events. */
#include "runtime/core/driver.h"
#include "runtime/core/try.h"

#include <stdlib.h>

static kgen_status new_stream(kgen_stream contents, kgen_stream **stream, kgen_error *error)
{
    *stream = malloc(sizeof **stream);
    if (!*stream)
        return fail_host_memory(error);
    **stream = contents;
    return KGEN_OK;
}

kgen_status stream_open(kgen_stream *stream, kgen_error *error)
{
    driver_call call;
    if (call_enter(&call, stream->device))
        call.code = stream->device->driver->stream_create(stream);
    return call_leave(&call, "create a stream", error);
}

void stream_close(kgen_stream *stream)
{
    driver_call call;
    if (call_enter(&call, stream->device))
        call.code = stream->device->driver->stream_destroy(stream);
    call_leave(&call, "destroy a stream", NULL);
}

kgen_status kgen_stream_create(kgen_device *device, kgen_stream **stream, kgen_error *error)
{
    kgen_status status = new_stream((kgen_stream){.device = device}, stream, error);
    if (!*stream)
        return status;
    status = stream_open(*stream, error);
    if (status != KGEN_OK) {
        free(*stream);
        *stream = NULL;
    }
    return status;
}

kgen_status kgen_stream_adopt(kgen_device *device, void *native, kgen_stream **stream,
                              kgen_error *error)
{
    *stream = NULL;
    kgen_stream theirs = {device, native, .adopted = true};
    const driver *d = device->driver;
    const char *reason = NULL;
    if (d->examine_stream)
        TRY(driver_check(device, d->examine_stream(&theirs, &reason), "adopt the stream", error));
    if (reason)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT, "%s: cannot adopt the stream: %s",
                         device->info.name, reason);
    return new_stream(theirs, stream, error);
}

void kgen_stream_destroy(kgen_stream *stream)
{
    if (!stream || stream->other_holders-- > 0)
        return;
    if (!stream->adopted)
        stream_close(stream);
    free(stream);
}

void *kgen_stream_native(const kgen_stream *stream)
{
    return stream->native;
}

kgen_device *kgen_stream_device(const kgen_stream *stream)
{
    return stream->device;
}

kgen_status kgen_stream_wait(kgen_stream *stream, kgen_error *error)
{
    driver_call call;
    bool entered = call_enter(&call, stream->device);
    /* A stream knows its own device, and whatever the outcome the caller will free host memory. */
    int code = stream->device->driver->stream_wait(stream);
    if (entered)
        call.code = code;
    return call_leave(&call, "finish the stream's work", error);
}

kgen_status kgen_stream_follow(kgen_stream *stream, kgen_event *event, kgen_error *error)
{
    if (event->device != stream->device)
        return fail_other_device("event", "stream", error);
    driver_call call;
    if (call_enter(&call, stream->device))
        call.code = stream->device->driver->stream_follow(stream, event);
    return call_leave(&call, "make a stream follow an event", error);
}

kgen_status kgen_event_record(kgen_stream *stream, kgen_event **event, kgen_error *error)
{
    *event = calloc(1, sizeof **event);
    if (!*event)
        return fail_host_memory(error);
    (*event)->device = stream->device;
    if (stream->device->driver->event_needs_stream) {
        (*event)->held = stream;
        stream->other_holders++;
    }
    driver_call call;
    if (call_enter(&call, stream->device))
        call.code = stream->device->driver->event_record(stream, *event);
    kgen_status status = call_leave(&call, "record an event", error);
    if (status != KGEN_OK) {
        kgen_event_destroy(*event);
        *event = NULL;
    }
    return status;
}

void kgen_event_destroy(kgen_event *event)
{
    if (event && event->native) {
        driver_call call;
        if (call_enter(&call, event->device))
            call.code = event->device->driver->event_destroy(event);
        call_leave(&call, "destroy an event", NULL);
    }
    if (event)
        kgen_stream_destroy(event->held);
    free(event);
}

kgen_status kgen_event_wait(kgen_event *event, kgen_error *error)
{
    driver_call call;
    if (call_enter(&call, event->device))
        call.code = event->device->driver->event_wait(event);
    return call_leave(&call, "finish the work before an event", error);
}

kgen_status kgen_event_seconds(kgen_event *start, kgen_event *end, double *seconds,
                               kgen_error *error)
{
    if (start->device != end->device)
        return fail_other_device("first event", "second", error);
    driver_call call;
    if (call_enter(&call, start->device))
        call.code = start->device->driver->event_seconds(start, end, seconds);
    return call_leave(&call, "time two events", error);
}

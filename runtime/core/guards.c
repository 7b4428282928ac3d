#include "runtime/core/guards.h"

#include "runtime/core/driver.h"
#include "runtime/core/try.h"

#include <string.h>

enum {
    POISON_WORD = 0x7ff8dead, /* a NaN as a float, and twice over as a double */
    /* A signalling NaN, so arithmetic in place changes it. Each buffer has its own payload, so
     * that a copy from one buffer's guard to another's shows too. */
    GUARD_NAN = 0x7fa00000,
    GUARD_PAYLOAD = 0xfffff,
    WORD = sizeof(uint32_t)
};

size_t guarded_size(size_t size)
{
    return GUARD_BYTES + (size + WORD - 1) / WORD * WORD + GUARD_BYTES;
}

/* Waits even after a failure, since earlier transfers may still use the caller's stack. */
static kgen_status finish(kgen_stream *stream, kgen_status status, kgen_error *error)
{
    kgen_status waited = kgen_stream_wait(stream, status == KGEN_OK ? error : NULL);
    stream_close(stream);
    return status == KGEN_OK ? waited : status;
}

static kgen_status paint(kgen_buffer *buffer, kgen_error *error)
{
    kgen_stream *stream = &(kgen_stream){.device = buffer->device};
    TRY(stream_open(stream, error));
    kgen_buffer *whole = buffer->whole;
    kgen_status status = kgen_buffer_fill(stream, whole, 0, buffer->guard_word, whole->size, error);
    if (status == KGEN_OK)
        status = kgen_buffer_fill(stream, whole, GUARD_BYTES, POISON_WORD,
                                  buffer->size / WORD * WORD, error);
    return finish(stream, status, error);
}

kgen_status guards_attach(kgen_buffer *buffer, kgen_error *error)
{
    kgen_device *device = buffer->device;
    pthread_mutex_lock(&device->guard_lock);
    buffer->guard_word = GUARD_NAN | (device->guards_made++ & GUARD_PAYLOAD);
    kgen_status status = paint(buffer, error);
    if (status == KGEN_OK) {
        buffer->next_guarded = device->guarded;
        device->guarded = buffer;
    }
    pthread_mutex_unlock(&device->guard_lock);
    return status;
}

/* `start` is the guard's offset in the whole. */
static kgen_status inspect_guard(const kgen_buffer *buffer, size_t start, kgen_error *error)
{
    unsigned char expected[WORD], found[GUARD_BYTES];
    kgen_stream *stream = &(kgen_stream){.device = buffer->device};
    TRY(stream_open(stream, error));
    kgen_status status = kgen_buffer_read(stream, buffer->whole, start, found, sizeof found, error);
    status = finish(stream, status, error);
    memcpy(expected, &buffer->guard_word, WORD);
    for (size_t i = 0; status == KGEN_OK && i < sizeof found; i++)
        if (found[i] != expected[(start + i) % WORD])
            return kgen_fail(error, KGEN_ERROR_RESULT,
                             "%s: a kernel wrote %s a buffer of %zu bytes, at offset %td",
                             buffer->device->info.name, start ? "past the end of" : "before",
                             buffer->size, (ptrdiff_t)(start + i) - GUARD_BYTES);
    return status;
}

static kgen_status inspect(const kgen_buffer *buffer, kgen_error *error)
{
    kgen_status status = inspect_guard(buffer, 0, error);
    return status == KGEN_OK ? inspect_guard(buffer, GUARD_BYTES + buffer->size, error) : status;
}

void guards_detach(kgen_buffer *buffer)
{
    kgen_device *device = buffer->device;
    pthread_mutex_lock(&device->guard_lock);
    kgen_buffer **link = &device->guarded;
    while (*link && *link != buffer)
        link = &(*link)->next_guarded;
    if (*link) {
        *link = buffer->next_guarded;
        if (device->broken_guard.status == KGEN_OK)
            inspect(buffer, &device->broken_guard);
    }
    pthread_mutex_unlock(&device->guard_lock);
}

void kgen_device_enable_guards(kgen_device *device)
{
    device->guards_enabled = true;
}

kgen_status kgen_device_check_guards(kgen_device *device, kgen_error *error)
{
    pthread_mutex_lock(&device->guard_lock);
    kgen_status status = device->broken_guard.status;
    if (status != KGEN_OK && error)
        *error = device->broken_guard;
    device->broken_guard.status = KGEN_OK;
    for (kgen_buffer *live = device->guarded; live && status == KGEN_OK; live = live->next_guarded)
        status = inspect(live, error);
    pthread_mutex_unlock(&device->guard_lock);
    return status;
}

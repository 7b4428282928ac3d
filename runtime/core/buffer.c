/* Device memory, and transfers. */
#include "runtime/core/driver.h"
#include "runtime/core/guards.h"
#include "runtime/core/try.h"

#include <inttypes.h>
#include <stdlib.h>

kgen_status kgen_device_memory(kgen_device *device, kgen_memory_use *use, kgen_error *error)
{
    uint64_t total = device->info.memory_bytes, held = device->held_bytes;
    *use = (kgen_memory_use){held, held < total ? total - held : 0};
    if (!device->driver->available_bytes)
        return KGEN_OK;
    size_t available = 0;
    driver_call call;
    if (call_enter(&call, device))
        call.code = device->driver->available_bytes(device, &available);
    use->available_bytes = available;
    return call_leave(&call, "measure its free memory", error);
}

static kgen_status fail_device_memory(kgen_device *device, size_t size, kgen_error *error)
{
    kgen_memory_use use;
    kgen_device_memory(device, &use, NULL);
    return kgen_fail(error, KGEN_ERROR_MEMORY,
                     "%s: out of memory: %zu bytes are needed and %" PRIu64
                     " are available, at most %" PRIu64 " in one buffer\n"
                     "make the problem smaller, or use a device with more memory",
                     device->info.name, size, use.available_bytes, device->info.max_buffer_bytes);
}

/* Drivers refuse to make an empty buffer, yet a kernel may be given one. */
static size_t at_least_one(size_t size)
{
    return size ? size : 1;
}

static kgen_status allocate(kgen_buffer *buffer, kgen_error *error)
{
    driver_call call;
    if (call_enter(&call, buffer->device))
        call.code = buffer->device->driver->buffer_create(buffer, at_least_one(buffer->size));
    return call_leave(&call, "create a buffer", error);
}

static kgen_status allocate_guarded(kgen_buffer *buffer, kgen_error *error)
{
    kgen_device *device = buffer->device;
    kgen_status status = allocate(buffer->whole, error);
    if (status != KGEN_OK)
        return status;
    if (device->driver->buffer_view) {
        int code = device->driver->buffer_view(buffer, GUARD_BYTES, at_least_one(buffer->size));
        status = driver_check(device, code, "place a buffer between guards", error);
    } else {
        buffer->native = (char *)buffer->whole->native + GUARD_BYTES;
    }
    return status == KGEN_OK ? guards_attach(buffer, error) : status;
}

/* Counts the bytes as held, and says whether they can fit. OpenCL allocates on first use, so
 * without this sum it would accept buffers without end. */
static bool reserve(kgen_device *device, size_t size)
{
    return atomic_fetch_add(&device->held_bytes, size) + size <= device->info.memory_bytes;
}

kgen_status kgen_buffer_create(kgen_device *device, size_t size, kgen_buffer **buffer,
                               kgen_error *error)
{
    *buffer = NULL;
    bool guarded = device->guards_enabled;
    uint64_t most = device->info.max_buffer_bytes;
    if (size > most || (guarded && guarded_size(size) > most))
        return fail_device_memory(device, size, error);
    /* This is all that the host gives, so any later lack of memory is the device's. */
    kgen_buffer *made = malloc((1 + guarded) * sizeof *made);
    if (!made)
        return fail_host_memory(error);
    *made = (kgen_buffer){.device = device, .size = size, .whole = guarded ? made + 1 : NULL};
    if (guarded)
        *made->whole = (kgen_buffer){.device = device, .size = guarded_size(size)};
    kgen_status status = KGEN_ERROR_MEMORY;
    if (reserve(device, size))
        status = guarded ? allocate_guarded(made, error) : allocate(made, error);
    if (status == KGEN_OK)
        *buffer = made;
    else
        kgen_buffer_destroy(made);
    return status == KGEN_ERROR_MEMORY ? fail_device_memory(device, size, error) : status;
}

kgen_status kgen_buffer_adopt(kgen_device *device, void *native, size_t size, kgen_buffer **buffer,
                              kgen_error *error)
{
    *buffer = NULL;
    kgen_buffer theirs = {.device = device, .native = native, .size = size, .adopted = true};
    const char *reason = !native && size ? "it is NULL" : NULL;
    if (native && device->driver->examine_buffer)
        TRY(driver_check(device, device->driver->examine_buffer(&theirs, &reason), "adopt a buffer",
                         error));
    if (reason)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT, "%s: cannot adopt a buffer of %zu bytes: %s",
                         device->info.name, size, reason);
    *buffer = malloc(sizeof **buffer);
    if (!*buffer)
        return fail_host_memory(error);
    **buffer = theirs;
    return KGEN_OK;
}

static void release(kgen_buffer *buffer)
{
    if (!buffer->native)
        return;
    driver_call call;
    if (call_enter(&call, buffer->device))
        call.code = buffer->device->driver->buffer_destroy(buffer);
    call_leave(&call, "destroy a buffer", NULL);
}

static void release_guarded(kgen_buffer *buffer)
{
    guards_detach(buffer);
    if (buffer->device->driver->buffer_view)
        release(buffer);
    release(buffer->whole);
}

void kgen_buffer_destroy(kgen_buffer *buffer)
{
    if (buffer && !buffer->adopted) {
        if (buffer->whole)
            release_guarded(buffer);
        else
            release(buffer);
        buffer->device->held_bytes -= buffer->size;
    }
    free(buffer);
}

void *kgen_buffer_native(const kgen_buffer *buffer)
{
    return buffer->native;
}

size_t kgen_buffer_size(const kgen_buffer *buffer)
{
    return buffer->size;
}

static kgen_status check_range(const kgen_stream *stream, const kgen_buffer *buffer, size_t offset,
                               size_t size, kgen_error *error)
{
    if (buffer->device != stream->device)
        return fail_other_device("buffer", "stream", error);
    if (offset > buffer->size || size > buffer->size - offset)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                         "%zu bytes at offset %zu lie outside a buffer of %zu bytes", size, offset,
                         buffer->size);
    return KGEN_OK;
}

static kgen_status check_transfer(const kgen_stream *stream, const kgen_buffer *buffer,
                                  size_t offset, const void *host, size_t size, kgen_error *error)
{
    if (!host && size)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT, "the host memory of a transfer is NULL");
    return check_range(stream, buffer, offset, size, error);
}

kgen_status kgen_buffer_write(kgen_stream *stream, kgen_buffer *target, size_t offset,
                              const void *source, size_t size, kgen_error *error)
{
    kgen_status status = check_transfer(stream, target, offset, source, size, error);
    if (status != KGEN_OK || size == 0)
        return status;
    driver_call call;
    if (call_enter(&call, stream->device))
        call.code = stream->device->driver->write(stream, target, offset, source, size);
    return call_leave(&call, "write a buffer", error);
}

kgen_status kgen_buffer_read(kgen_stream *stream, const kgen_buffer *source, size_t offset,
                             void *target, size_t size, kgen_error *error)
{
    kgen_status status = check_transfer(stream, source, offset, target, size, error);
    if (status != KGEN_OK || size == 0)
        return status;
    driver_call call;
    if (call_enter(&call, stream->device))
        call.code = stream->device->driver->read(stream, source, offset, target, size);
    return call_leave(&call, "read a buffer", error);
}

/* Two adopted buffers may be parts of one allocation. */
static bool overlap(const kgen_buffer *a, size_t a_offset, const kgen_buffer *b, size_t b_offset,
                    size_t size)
{
    if (a->device->driver->buffer_view && a->native != b->native)
        return false;
    uintptr_t a_start = (uintptr_t)a->native + a_offset, b_start = (uintptr_t)b->native + b_offset;
    return a_start < b_start + size && b_start < a_start + size;
}

kgen_status kgen_buffer_copy(kgen_stream *stream, kgen_buffer *target, size_t target_offset,
                             const kgen_buffer *source, size_t source_offset, size_t size,
                             kgen_error *error)
{
    kgen_status status = check_range(stream, target, target_offset, size, error);
    if (status == KGEN_OK)
        status = check_range(stream, source, source_offset, size, error);
    if (status != KGEN_OK || size == 0)
        return status;
    if (overlap(target, target_offset, source, source_offset, size))
        return kgen_fail(
            error, KGEN_ERROR_ARGUMENT,
            "the source and the target of a copy overlap\ncopy through a third buffer");
    driver_call call;
    if (call_enter(&call, stream->device))
        call.code = stream->device->driver->copy(stream, target, target_offset, source,
                                                 source_offset, size);
    return call_leave(&call, "copy a buffer", error);
}

kgen_status kgen_buffer_fill(kgen_stream *stream, kgen_buffer *target, size_t offset, uint32_t word,
                             size_t size, kgen_error *error)
{
    if (offset % sizeof word != 0 || size % sizeof word != 0)
        return kgen_fail(error, KGEN_ERROR_ARGUMENT,
                         "a fill's offset and size must be multiples of 4, but are %zu and %zu",
                         offset, size);
    kgen_status status = check_range(stream, target, offset, size, error);
    if (status != KGEN_OK || size == 0)
        return status;
    driver_call call;
    if (call_enter(&call, stream->device))
        call.code = stream->device->driver->fill(stream, target, offset, word, size);
    return call_leave(&call, "fill a buffer", error);
}

#include "tools/sim/core/device.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Handles look like pointers, are clear of the small numbers that APIs reserve, and point nowhere.
 */
#define FIRST_HANDLE UINT64_C(0x4B47000000000000)
enum { HANDLE_STEP = 16 };

/* The table is in order of opening, so it is sorted and owners come before what they own. */
struct sim_handle {
    uintptr_t number;
    sim_handle_kind kind;
    const void *owner;
    void *object;
    void (*destroy)(void *object);
};

void *sim_handle_open(sim_device *device, sim_handle_kind kind, const void *owner, void *object,
                      void (*destroy)(void *object))
{
    struct sim_handle *grown =
        reallocarray(device->handles, device->handle_count + 1, sizeof *grown);
    if (!grown) {
        if (destroy)
            destroy(object);
        return NULL;
    }
    uintptr_t number = FIRST_HANDLE + device->handles_made++ * HANDLE_STEP;
    device->handles = grown;
    grown[device->handle_count++] = (struct sim_handle){number, kind, owner, object, destroy};
    return (void *)number;
}

static int compare_handles(const void *left, const void *right)
{
    uintptr_t a = ((const struct sim_handle *)left)->number;
    uintptr_t b = ((const struct sim_handle *)right)->number;
    return (a > b) - (a < b);
}

static struct sim_handle *find_handle(const sim_device *device, const void *handle)
{
    struct sim_handle key = {.number = (uintptr_t)handle};
    if (device->handle_count == 0)
        return NULL;
    return bsearch(&key, device->handles, device->handle_count, sizeof key, compare_handles);
}

void *sim_handle_object(const sim_device *device, sim_handle_kind kind, const void *handle)
{
    const struct sim_handle *found = find_handle(device, handle);
    return found && found->kind == kind ? found->object : NULL;
}

const void *sim_handle_owner(const sim_device *device, const void *handle)
{
    return find_handle(device, handle)->owner;
}

static void close_at(sim_device *device, size_t index);

void sim_handle_close_owned(sim_device *device, const void *owner)
{
    for (size_t i = device->handle_count; i > 0 && device->handles[i - 1].number > (uintptr_t)owner;
         i--)
        if (device->handles[i - 1].owner == owner)
            close_at(device, i - 1);
}

static void close_at(sim_device *device, size_t index)
{
    struct sim_handle closing = device->handles[index];
    sim_handle_close_owned(device, (void *)closing.number);
    device->handle_count--;
    memmove(&device->handles[index], &device->handles[index + 1],
            (device->handle_count - index) * sizeof closing);
    if (closing.destroy)
        closing.destroy(closing.object);
}

bool sim_handle_close(sim_device *device, sim_handle_kind kind, const void *handle)
{
    const struct sim_handle *found = find_handle(device, handle);
    if (!found || found->kind != kind)
        return false;
    close_at(device, (size_t)(found - device->handles));
    return true;
}

void sim_device_reset(sim_device *device)
{
    while (device->handle_count)
        close_at(device, device->handle_count - 1);
    free(device->handles);
    device->handles = NULL;
    sim_memory_free_all(&device->memory);
    device->fault.kind = SIM_FAULT_NONE;
}

void sim_device_launch(sim_device *device, const sim_launch *launch)
{
    if (device->fault.kind == SIM_FAULT_NONE)
        sim_run(launch, &device->memory, &device->settings, &device->thread_instructions,
                &device->fault);
}

int sim_refuse(sim_device *device, int code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(device->refusal, sizeof device->refusal, format, arguments);
    va_end(arguments);
    device->refusal_code = code;
    return code;
}

const char *sim_refusal_text(const sim_device *device, int code, const char *otherwise)
{
    return code != 0 && code == device->refusal_code ? device->refusal : otherwise;
}

void *sim_stream_open(sim_device *device, const void *owner)
{
    return sim_handle_open(device, SIM_HANDLE_STREAM, owner, device, NULL);
}

void *sim_event_open(sim_device *device, const void *owner, bool timed)
{
    sim_event *event = malloc(sizeof *event);
    if (!event)
        return NULL;
    *event = (sim_event){.timed = timed};
    return sim_handle_open(device, SIM_HANDLE_EVENT, owner, event, free);
}

void sim_event_record(sim_event *event)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    event->milliseconds = (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
    event->recorded = true;
}

bool sim_event_elapsed(const sim_event *start, const sim_event *end, float *milliseconds)
{
    if (!start || !end || !start->timed || !end->timed || !start->recorded || !end->recorded)
        return false;
    *milliseconds = (float)(end->milliseconds - start->milliseconds);
    return true;
}

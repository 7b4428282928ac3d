/* Finds the devices without loading a driver into this process. */
#include "tools/verify/child.h"
#include "tools/verify/verification.h"

#include <limits.h>
#include <string.h>

typedef struct {
    const char *const *names;
    size_t name_count;
} question;

typedef struct {
    bool last; /* and so holds no device */
    kgen_device_info device;
    kgen_error error;
} answer;

_Static_assert(sizeof(answer) <= PIPE_BUF, "an answer arrives whole");

static void send_device(int pipe, const kgen_device_info *device)
{
    child_send(pipe, &(answer){.device = *device}, sizeof(answer));
}

static void send_named(int pipe, const question *q, kgen_error *error)
{
    for (size_t i = 0; i < q->name_count; i++) {
        kgen_device *device;
        if (kgen_device_open(q->names[i], &device, error) != KGEN_OK)
            return;
        send_device(pipe, kgen_device_describe(device));
        kgen_device_close(device);
    }
}

static void send_all(int pipe, kgen_error *error)
{
    size_t capacity, count;
    if (kgen_device_list(NULL, 0, &capacity, error) != KGEN_OK)
        return;
    job j = {0};
    kgen_device_info *devices = JOB_NEW(&j, kgen_device_info, capacity);
    if (kgen_device_list(devices, capacity, &count, error) == KGEN_OK)
        for (size_t i = 0; i < count && i < capacity; i++)
            send_device(pipe, &devices[i]);
    job_finish(&j);
}

static void send_devices(int pipe, const void *data)
{
    const question *q = data;
    answer last = {.last = true};
    if (q->name_count > 0)
        send_named(pipe, q, &last.error);
    else
        send_all(pipe, &last.error);
    child_send(pipe, &last, sizeof last);
}

/* A device that was named twice must not be found the same as itself. */
static void add_once(job *j, verification *v, const kgen_device_info *device)
{
    for (size_t i = 0; i < v->device_count; i++)
        if (strcmp(v->devices[i].name, device->name) == 0)
            return;
    JOB_APPEND(j, v->devices, v->device_count, *device);
}

bool devices_find(job *j, verification *v, const char *const *names, size_t name_count)
{
    v->devices_named = name_count > 0;
    child c;
    if (!child_start(j, &c, v->limit_seconds, send_devices, &(question){names, name_count}))
        return false;
    answer a;
    const char *lost;
    while (!(lost = child_receive(j, &c, &a, sizeof a)) && !a.last)
        add_once(j, v, &a.device);
    child_stop(&c);
    if (lost) {
        fail_run(j, "the process that looks for devices %s", lost);
        return advise(j, "a driver is at fault; name the devices of the others with --device");
    }
    return a.error.status == KGEN_OK || fail_runtime(j, &a.error);
}

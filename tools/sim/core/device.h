/* What the stand-in drivers share: one device with its memory, handles, streams, events and errors.
 *
 * Work runs when it is submitted, which is one of the orders that streams allow, so a stream is
 * only a handle. As with a real driver, a kernel's failure is not the launch's result: it is the
 * result of every call after it. */
#ifndef KGEN_SIM_DEVICE_H
#define KGEN_SIM_DEVICE_H

#include "tools/sim/core/scheduler.h"

#include <pthread.h>

#define SIM_EXPORT __attribute__((visibility("default")))

typedef enum {
    SIM_HANDLE_CONTEXT = 1,
    SIM_HANDLE_MODULE,
    SIM_HANDLE_FUNCTION,
    SIM_HANDLE_STREAM,
    SIM_HANDLE_EVENT
} sim_handle_kind;

/* A stand-in holds `lock` throughout each of its calls; nothing here takes it. */
typedef struct {
    pthread_mutex_t lock;
    sim_settings settings; /* the stand-in calls sim_settings_read() when it is initialised */
    sim_memory memory;
    sim_report fault;             /* the first kernel that failed; it stays */
    uint64_t thread_instructions; /* run so far */
    int refusal_code;
    char refusal[SIM_REPORT_BYTES];
    struct sim_handle *handles;
    size_t handle_count;
    uint64_t handles_made;
} sim_device;

#define SIM_DEVICE_INITIALIZER \
    {.lock = PTHREAD_MUTEX_INITIALIZER, .memory = {.capacity = UINT64_C(4) << 30}}

/* Frees all memory, closes all handles and forgets the fault. */
void sim_device_reset(sim_device *device);

/* Runs the launch with the device's settings. A failure goes to device->fault. */
void sim_device_launch(sim_device *device, const sim_launch *launch);

/* Remembers why a call fails with the API's error `code`, and returns the code. */
int sim_refuse(sim_device *device, int code, const char *format, ...) SIM_PRINTF_LIKE(3);

/* The text of the last refusal if it had this code, or else `otherwise`. */
const char *sim_refusal_text(const sim_device *device, int code, const char *otherwise);

/* Handles are numbers that are never used twice, so a stale or invented one is always noticed.
 * Closing a handle closes those that name it as `owner` (which may be NULL), then calls `destroy`
 * (which may be NULL) on its object (which may not). With no memory left, this destroys the object
 * and returns NULL. */
void *sim_handle_open(sim_device *device, sim_handle_kind kind, const void *owner, void *object,
                      void (*destroy)(void *object));

/* NULL, or false, unless the handle is open and of this kind. */
void *sim_handle_object(const sim_device *device, sim_handle_kind kind, const void *handle);
bool sim_handle_close(sim_device *device, sim_handle_kind kind, const void *handle);

/* Closes the handles that name this one as their owner, and leaves it open. */
void sim_handle_close_owned(sim_device *device, const void *owner);

/* The owner that an open handle was given. */
const void *sim_handle_owner(const sim_device *device, const void *handle);

typedef struct {
    bool timed, recorded;
    double milliseconds; /* on the host's clock */
} sim_event;

/* Each returns a handle, or NULL. A stream has no state, so its object is the device. */
void *sim_stream_open(sim_device *device, const void *owner);
void *sim_event_open(sim_device *device, const void *owner, bool timed);

void sim_event_record(sim_event *event);

/* False unless both are there, timed and recorded. */
bool sim_event_elapsed(const sim_event *start, const sim_event *end, float *milliseconds);

/* Each stand-in exports this beside its API, for benchmarks: device->thread_instructions. */
SIM_EXPORT uint64_t kgen_sim_thread_instructions(void);

#endif

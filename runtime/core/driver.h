/* The objects behind the public handles, and what a driver must do for them.
 *
 * The common layer checks every argument before a driver sees it, and brackets each operation with
 * call_enter() and call_leave(). So an operation is little more than the vendor's own call, and
 * returns the vendor's own code: 0 for success in all three. */
#ifndef KGEN_CORE_DRIVER_H
#define KGEN_CORE_DRIVER_H

#include "runtime/core/library.h"

#include <kgen/kgen.h>

#include <pthread.h>
#include <stdatomic.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

typedef struct driver driver;

/* Each driver's own device structure begins with this one. */
struct kgen_device {
    const driver *driver;
    void *library;
    int ordinal; /* negative if the driver does not list it */
    kgen_device_info info;
    uint32_t max_group_size[3], max_groups[3];
    uint32_t opt_in_local_bytes; /* 0 where the driver has no higher limit to ask for */
    uint64_t max_items;          /* along one axis of a grid */
    _Atomic uint64_t held_bytes;
    atomic_bool guards_enabled;
    pthread_mutex_t guard_lock; /* of the three below */
    kgen_buffer *guarded;
    uint32_t guards_made;
    kgen_error broken_guard; /* the first among buffers destroyed since the last check */
};

struct kgen_stream {
    kgen_device *device;
    void *native;
    bool adopted;
    atomic_size_t other_holders; /* events that keep it alive */
};

struct kgen_event {
    kgen_device *device;
    void *native;
    kgen_stream *held; /* or NULL */
};

struct kgen_buffer {
    kgen_device *device;
    void *native;
    size_t size;
    bool adopted;
    kgen_buffer *whole; /* if it has guards: the buffer that holds them, with this one between */
    uint32_t guard_word;
    kgen_buffer *next_guarded;
};

struct kgen_kernel {
    kgen_device *device;
    const kgen_kernel_info *info;
    void *native; /* NULL until it is asked for */
    uint32_t max_group_items;
    uint32_t local_room;  /* the bytes that its __local arguments may have together */
    pthread_mutex_t lock; /* for a driver that keeps arguments in the kernel */
};

/* What one of a driver's codes means to the caller. Codes without a row are KGEN_ERROR_DRIVER. */
typedef struct {
    int code;
    kgen_status status;
    const char *remedy; /* or NULL */
} driver_code;

/* The caller's own objects; each driver reads the members that it has. */
typedef struct {
    void *context, *id;
    int ordinal;
} adoption;

typedef struct {
    const kgen_artefact *artefact;
    const kgen_schedule *schedule; /* whose macros to define, for source; may be NULL */
    char log[1024];                /* what the driver's compiler said, if it failed */
} module_request;

struct driver {
    kgen_driver kind;
    kgen_format format;
    const char *title;
    uint32_t major_unit, minor_unit; /* of its version number */
    library_description library;
    size_t device_size, functions_offset;
    bool event_needs_stream;  /* waiting for it reads the stream that recorded it */
    const driver_code *codes; /* ends with code 0 */
    const char *(*explain)(kgen_device *device, int code); /* may return NULL */

    /* A device is started and then either adopted, or described and perhaps opened. */
    kgen_status (*start)(kgen_device *device, int *count, kgen_error *error);
    kgen_status (*describe)(kgen_device *device, kgen_error *error);
    kgen_status (*adopt)(kgen_device *device, adoption theirs, kgen_error *error);
    int (*open)(kgen_device *device);   /* optional */
    void (*close)(kgen_device *device); /* optional; called at any stage */

    /* Optional. Makes the device current; sets *previous to what leave() needs, unless it was. */
    int (*enter)(kgen_device *device, int *previous);
    void (*leave)(kgen_device *device, int previous);

    /* Optional. They set *refusal if the caller's object cannot be adopted. */
    int (*examine_stream)(const kgen_stream *stream, const char **refusal);
    int (*examine_buffer)(const kgen_buffer *buffer, const char **refusal);

    int (*stream_create)(kgen_stream *stream);
    int (*stream_destroy)(kgen_stream *stream);
    int (*stream_wait)(kgen_stream *stream);
    int (*stream_follow)(kgen_stream *stream, kgen_event *event);
    int (*event_record)(kgen_stream *stream, kgen_event *event);
    int (*event_destroy)(kgen_event *event);
    int (*event_wait)(kgen_event *event);
    int (*event_seconds)(kgen_event *start, kgen_event *end, double *seconds);

    int (*available_bytes)(kgen_device *device, size_t *bytes); /* optional */
    int (*buffer_create)(kgen_buffer *buffer, size_t size);
    int (*buffer_destroy)(kgen_buffer *buffer);
    /* Makes a buffer of part of buffer->whole. NULL where native buffers are addresses. */
    int (*buffer_view)(kgen_buffer *buffer, size_t offset, size_t size);
    /* A transfer that fails no longer uses the host's memory. */
    int (*write)(kgen_stream *stream, kgen_buffer *target, size_t offset, const void *source,
                 size_t size);
    int (*read)(kgen_stream *stream, const kgen_buffer *source, size_t offset, void *target,
                size_t size);
    int (*copy)(kgen_stream *stream, kgen_buffer *target, size_t target_offset,
                const kgen_buffer *source, size_t source_offset, size_t size);
    int (*fill)(kgen_stream *stream, kgen_buffer *target, size_t offset, uint32_t word,
                size_t size);

    int (*module_load)(kgen_device *device, module_request *request, void **module);
    int (*module_unload)(kgen_device *device, void *module);
    /* Sets the kernel's `native`, `max_group_items` and `local_room`, on success only. */
    int (*kernel_find)(kgen_kernel *kernel, void *module, const char *symbol);
    int (*kernel_release)(kgen_kernel *kernel);                                    /* optional */
    int (*kernel_resources)(const kgen_kernel *kernel, kgen_resources *resources); /* optional */
    /* The grid holds no 0. Each value is the address of a number or of a native buffer. That of a
     * __local argument is a uint32_t: its size on OpenCL, else its offset within `local_bytes`. */
    int (*launch)(kgen_stream *stream, kgen_kernel *kernel, const kgen_grid *grid, void **values,
                  uint32_t local_bytes);
    /* Both optional. The first leaves *groups 0 if the device has no cooperative launch. */
    int (*resident_groups_a_unit)(const kgen_kernel *kernel, int items, uint32_t local_bytes,
                                  int *groups);
    int (*launch_cooperative)(kgen_stream *stream, kgen_kernel *kernel, const kgen_grid *grid,
                              void **values, uint32_t local_bytes);
};

extern const driver cuda_driver, hip_driver, opencl_driver;

enum { ALREADY_CURRENT = -1 };

typedef struct {
    kgen_device *device;
    int previous;
    int code;
} driver_call;

/* Makes the device current. If that works, the caller stores an operation's result in call->code.
 * Either way it then calls call_leave(), where `action` completes "cannot ...". */
bool call_enter(driver_call *call, kgen_device *device);
kgen_status call_leave(driver_call *call, const char *action, kgen_error *error);

/* KGEN_OK for code 0; else a failure in the driver's own words. */
kgen_status driver_check(kgen_device *device, int code, const char *action, kgen_error *error);

/* For a stream in the caller's own memory, of which only the device is set. */
kgen_status stream_open(kgen_stream *stream, kgen_error *error);
void stream_close(kgen_stream *stream);

bool takes_local_memory(const kgen_kernel_info *kernel);

/* Sets the kernel's local_room, given the bytes that it declares itself. */
void leave_local_room(kgen_kernel *kernel, uint64_t declared);

/* Gives the failure this remedy, unless it has one. */
void default_remedy(kgen_error *error, const char *remedy);

kgen_status fail_host_memory(kgen_error *error);
kgen_status fail_other_device(const char *object, const char *other, kgen_error *error);

#endif

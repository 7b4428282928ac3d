/* Stands between a program and the heap, the drivers and the disk, and makes their calls fail. The
 * program is linked with --wrap for the last two, and says which calls fail. */
#ifndef KGEN_TESTS_FAULTS_INJECTOR_H
#define KGEN_TESTS_FAULTS_INJECTOR_H

#include <stdbool.h>
#include <stddef.h>

/* --wrap fixes these names. */
#define WRAPPED(result, name, parameters)                      \
    result real_##name parameters __asm__("__real_" #name);    \
    result wrapped_##name parameters __asm__("__wrap_" #name); \
    result wrapped_##name parameters

typedef enum {
    FAULT_HEAP,          /* an allocation finds no memory */
    FAULT_DRIVER,        /* a driver fails for no reason that it names */
    FAULT_DEVICE_MEMORY, /* a driver finds no memory */
    FAULT_DISK,          /* one call finds the disk full */
    FAULT_KILL,          /* SIGKILL comes during a call on the disk */
    FAULT_KINDS
} injected_kind;

extern const char *const fault_names[FAULT_KINDS];

/* The program defines this: whether the call that is being made shall fail so. */
bool program_wants_fault(injected_kind kind, const char *call);

/* Only a thread that has set this meets faults, and not while it is inside a driver. */
extern _Thread_local bool injecting;

/* Asks the program, if this thread is injecting. */
bool fault_strikes(injected_kind kind, const char *call);

/* Whether this is the first call of its kind to come through these callers. */
bool path_is_new(injected_kind kind);

/* What was made while injecting, and not given back. */
extern long live_allocations, live_driver_objects;

/* Transfers to or from host memory, in streams that have not been waited for since. */
size_t transfers_under_way(void);
bool transfer_uses(const void *start, size_t size);

/* Set when a device could not be made current, so that nothing could be given back to it. */
extern bool device_was_out_of_reach;

#endif

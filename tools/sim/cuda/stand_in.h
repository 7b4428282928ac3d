/* A stand-in for libcuda.so.1, whose one device is the PTX simulator. It has an H100's limits, but
 * few multiprocessors, so that a launch which fills it stays quick. */
#ifndef KGEN_SIM_CUDA_STAND_IN_H
#define KGEN_SIM_CUDA_STAND_IN_H

#include "tools/sim/core/device.h"
#include "tools/sim/cuda/api.h"

#define DECLARE_EXPORT(result, name, parameters) SIM_EXPORT result name parameters;
STAND_IN_FUNCTIONS(DECLARE_EXPORT)

enum {
    MULTIPROCESSORS = 4,
    THREADS_A_MULTIPROCESSOR = 2048,
    GROUPS_A_MULTIPROCESSOR = 32,
    SHARED_BYTES_A_MULTIPROCESSOR = 228 * 1024,
    SHARED_BYTES_RESERVED = 1024, /* by the driver, in each group */
    MOST_SHARED_BYTES = SHARED_BYTES_A_MULTIPROCESSOR - SHARED_BYTES_RESERVED,
    MOST_GROUP_DEPTH = 64,
    MOST_GROUPS_ACROSS = INT32_MAX,
    MOST_GROUPS_DOWN = 65535
};

/* The API has no argument to carry it in. */
extern sim_device simulated;

#define REFUSE(code, ...) ((unsigned)sim_refuse(&simulated, code, __VA_ARGS__))

/* What a call needs. Each includes those before it. */
typedef enum { NEEDS_NOTHING, NEEDS_INITIALISATION, NEEDS_SOUND_DEVICE, NEEDS_CONTEXT } call_needs;

/* Takes the device's lock, and returns 0 or the reason why the call cannot be made. */
unsigned begin_call(call_needs needs);
unsigned end_call(unsigned code);

/* The whole body of an exported function: `result` is evaluated under the lock. */
#define CALL(needs, result)               \
    unsigned refusal = begin_call(needs); \
    return end_call(refusal ? refusal : (result))

/* Stores a result, unless there is nowhere to put it. */
#define GIVE(place, value) ((place) ? (*(place) = (value), 0U) : refuse_null())
unsigned refuse_null(void);

bool is_initialised(void);
unsigned check_device(CUdevice device);

CUcontext current_context(void);
unsigned check_current_context(void);

/* Frees what the context allocated. */
void free_memory_of(CUcontext context);

/* The default streams belong to the current context, so they need one. */
unsigned check_stream(CUstream stream);

/* The context that a stream which passed that check belongs to. */
const void *context_of_stream(CUstream stream);

#endif

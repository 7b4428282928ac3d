/* Contexts, which own all other handles, and each thread's stack of current ones. */
#include "tools/sim/cuda/stand_in.h"

enum { MOST_NESTED_CONTEXTS = 64 };

struct CUctxCreateParams_st {
    void *affinities;
    int affinity_count;
    void *graphics;
};

static _Thread_local struct {
    CUcontext contexts[MOST_NESTED_CONTEXTS];
    unsigned depth;
} stack;

static struct {
    CUcontext context; /* it keeps its handle while it is released */
    unsigned retained;
} primary;

static bool exists(CUcontext context)
{
    return sim_handle_object(&simulated, SIM_HANDLE_CONTEXT, context);
}

CUcontext current_context(void)
{
    return stack.depth ? stack.contexts[stack.depth - 1] : NULL;
}

unsigned check_current_context(void)
{
    CUcontext context = current_context();
    if (!context)
        return REFUSE(CUDA_ERROR_INVALID_CONTEXT, "no context is current on this thread");
    if (!exists(context) || (context == primary.context && !primary.retained))
        return REFUSE(CUDA_ERROR_CONTEXT_IS_DESTROYED, "the current context has been destroyed");
    return 0;
}

static unsigned open_context(CUcontext *context)
{
    *context = sim_handle_open(&simulated, SIM_HANDLE_CONTEXT, NULL, &simulated, NULL);
    return *context ? 0 : CUDA_ERROR_OUT_OF_MEMORY;
}

static unsigned retain_primary(CUcontext *context)
{
    unsigned code = !context ? refuse_null() : primary.context ? 0 : open_context(&primary.context);
    if (code || !context)
        return code;
    primary.retained++;
    *context = primary.context;
    return 0;
}

unsigned cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    CALL(NEEDS_INITIALISATION, device ? check_device(device) : retain_primary(context));
}

static unsigned release_primary(void)
{
    if (!primary.retained)
        return REFUSE(CUDA_ERROR_INVALID_CONTEXT, "the primary context is not retained");
    if (--primary.retained == 0) {
        free_memory_of(primary.context);
        sim_handle_close_owned(&simulated, primary.context);
    }
    return 0;
}

unsigned cuDevicePrimaryCtxRelease_v2(CUdevice device)
{
    CALL(NEEDS_INITIALISATION, device ? check_device(device) : release_primary());
}

static unsigned push(CUcontext context)
{
    if (!context)
        return refuse_null();
    if (!exists(context))
        return REFUSE(CUDA_ERROR_INVALID_CONTEXT, "there is no such context");
    if (stack.depth == MOST_NESTED_CONTEXTS)
        return REFUSE(CUDA_ERROR_OUT_OF_MEMORY, "%d contexts have been pushed and not popped",
                      MOST_NESTED_CONTEXTS);
    stack.contexts[stack.depth++] = context;
    return 0;
}

static unsigned pop(CUcontext *context)
{
    if (!stack.depth)
        return check_current_context();
    if (context)
        *context = current_context();
    stack.depth--;
    return 0;
}

static unsigned replace_top(CUcontext context)
{
    if (stack.depth && (!context || exists(context)))
        stack.depth--;
    return context ? push(context) : 0;
}

unsigned cuCtxPushCurrent_v2(CUcontext context)
{
    CALL(NEEDS_INITIALISATION, push(context));
}

unsigned cuCtxPopCurrent_v2(CUcontext *context)
{
    CALL(NEEDS_INITIALISATION, pop(context));
}

unsigned cuCtxSetCurrent(CUcontext context)
{
    CALL(NEEDS_INITIALISATION, replace_top(context));
}

unsigned cuCtxGetCurrent(CUcontext *context)
{
    CALL(NEEDS_INITIALISATION, GIVE(context, current_context()));
}

static unsigned give_device(CUdevice *device)
{
    unsigned code = check_current_context();
    return code ? code : GIVE(device, 0);
}

unsigned cuCtxGetDevice(CUdevice *device)
{
    CALL(NEEDS_INITIALISATION, give_device(device));
}

unsigned cuCtxSynchronize(void)
{
    CALL(NEEDS_CONTEXT, 0);
}

static unsigned create(CUcontext *context)
{
    if (!context)
        return refuse_null();
    unsigned code = open_context(context);
    return code ? code : push(*context);
}

unsigned cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device)
{
    (void)flags; /* they choose how the host waits */
    CALL(NEEDS_SOUND_DEVICE, device ? check_device(device) : create(context));
}

static unsigned refuse_parameters(void)
{
    CALL(NEEDS_INITIALISATION, REFUSE(CUDA_ERROR_INVALID_VALUE,
                                      "the simulator has no execution affinity, and no graphics"));
}

/* A structure of zeros asks for nothing, like none at all. */
unsigned cuCtxCreate_v4(CUcontext *context, struct CUctxCreateParams_st *parameters, unsigned flags,
                        CUdevice device)
{
    if (parameters && (parameters->affinity_count || parameters->graphics))
        return refuse_parameters();
    return cuCtxCreate_v2(context, flags, device);
}

static unsigned destroy(CUcontext context)
{
    if (!context)
        return refuse_null();
    if (context == primary.context || !sim_handle_close(&simulated, SIM_HANDLE_CONTEXT, context))
        return REFUSE(CUDA_ERROR_INVALID_CONTEXT, "cuCtxCreate made no such context");
    free_memory_of(context);
    return context == current_context() ? pop(NULL) : 0;
}

unsigned cuCtxDestroy_v2(CUcontext context)
{
    CALL(NEEDS_INITIALISATION, destroy(context));
}

/* Entering calls, and what their results mean. */
#include "tools/sim/cuda/stand_in.h"

#include <string.h>

sim_device simulated = SIM_DEVICE_INITIALIZER;

/* The code of the kernel failure that stays for the rest of the process, or 0. */
static unsigned sticky_error(void)
{
    /* Faults that hardware would not notice count as the kernel failing. */
    static const int codes[SIM_FAULT_KINDS] = {
        [SIM_FAULT_ADDRESS] = CUDA_ERROR_ILLEGAL_ADDRESS,
        [SIM_FAULT_ALIGNMENT] = CUDA_ERROR_MISALIGNED_ADDRESS,
        [SIM_FAULT_INSTRUCTION] = CUDA_ERROR_ILLEGAL_INSTRUCTION,
        [SIM_FAULT_ENDLESS] = CUDA_ERROR_LAUNCH_TIMEOUT};
    const sim_report *fault = &simulated.fault;
    if (fault->kind == SIM_FAULT_NONE)
        return 0;
    return REFUSE(codes[fault->kind] ? codes[fault->kind] : CUDA_ERROR_LAUNCH_FAILED, "%s",
                  fault->text);
}

unsigned begin_call(call_needs needs)
{
    pthread_mutex_lock(&simulated.lock);
    if (needs >= NEEDS_INITIALISATION && !is_initialised())
        return REFUSE(CUDA_ERROR_NOT_INITIALIZED, "cuInit has not been called");
    unsigned code = needs >= NEEDS_CONTEXT ? check_current_context() : 0;
    return code || needs < NEEDS_SOUND_DEVICE ? code : sticky_error();
}

unsigned end_call(unsigned code)
{
    pthread_mutex_unlock(&simulated.lock);
    return code;
}

unsigned refuse_null(void)
{
    return REFUSE(CUDA_ERROR_INVALID_VALUE, "a pointer is NULL");
}

static const char *name_of(unsigned code)
{
#define NAMED(name, value) {#name, value},
    static const struct {
        const char *name;
        unsigned code;
    } constants[] = {STAND_IN_ERRORS(NAMED) CUDA_CONSTANTS(NAMED)};
    for (size_t i = 0; i < sizeof constants / sizeof *constants; i++)
        if (constants[i].code == code && strncmp(constants[i].name, "CUDA_", strlen("CUDA_")) == 0)
            return constants[i].name;
    return NULL;
}

static unsigned give_text(const char *text, const char **place)
{
    unsigned code = GIVE(place, text);
    return code || text ? code : CUDA_ERROR_INVALID_VALUE;
}

unsigned cuGetErrorName(unsigned code, const char **name)
{
    CALL(NEEDS_NOTHING, give_text(name_of(code), name));
}

/* Unlike the real driver's, the text tells of the last refusal. Each thread gets its own copy. */
static const char *explanation(unsigned code)
{
    static _Thread_local char copy[SIM_REPORT_BYTES];
    const char *text = sim_refusal_text(&simulated, (int)code, NULL);
    return text ? memcpy(copy, text, strlen(text) + 1) : name_of(code);
}

unsigned cuGetErrorString(unsigned code, const char **text)
{
    CALL(NEEDS_NOTHING, give_text(explanation(code), text));
}

uint64_t kgen_sim_thread_instructions(void)
{
    begin_call(NEEDS_NOTHING);
    uint64_t count = simulated.thread_instructions;
    end_call(0);
    return count;
}

#include "tests/faults/injector.h"

#include <execinfo.h>
#include <stdint.h>

enum { PATH_FRAMES = 10, PATH_SLOTS = 1 << 17 };

const char *const fault_names[FAULT_KINDS] = {"heap", "driver", "device-memory", "disk", "kill"};

_Thread_local bool injecting;

bool fault_strikes(injected_kind kind, const char *call)
{
    if (!injecting)
        return false;
    injecting = false;
    bool strikes = program_wants_fault(kind, call);
    injecting = true;
    return strikes;
}

static bool is_new(uint64_t hash)
{
    static uint64_t seen[PATH_SLOTS];
    size_t slot = hash >> 40;
    while (seen[slot % PATH_SLOTS] && seen[slot % PATH_SLOTS] != hash)
        slot++;
    bool was_seen = seen[slot % PATH_SLOTS];
    seen[slot % PATH_SLOTS] = hash;
    return !was_seen;
}

bool path_is_new(injected_kind kind)
{
    void *frames[PATH_FRAMES];
    uint64_t hash = kind + 1;
    for (int i = 0, count = backtrace(frames, PATH_FRAMES); i < count; i++)
        hash = (hash ^ hash >> 29 ^ (uintptr_t)frames[i]) * 0x9e3779b97f4a7c15;
    return is_new(hash);
}

/* Linked into a copy of kgen. KGEN_FAULT="KIND N" fails the Nth call of that kind, whose callers
 * KGEN_FAULT_SHOW=1 prints. With N = 0 none fails, and the file KGEN_FAULT_CALLS gets a line for
 * each: N, the call, and 1 if its callers are new. */
#include "tests/faults/injector.h"

#include <execinfo.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SHOWN_FRAMES = 12 };

static injected_kind wanted_kind;
static long wanted_call, calls;
static FILE *survey;

bool program_wants_fault(injected_kind kind, const char *call)
{
    if (kind != wanted_kind)
        return false;
    calls++;
    if (survey)
        fprintf(survey, "%ld %s %d\n", calls, call, path_is_new(kind));
    if (calls == wanted_call && getenv("KGEN_FAULT_SHOW")) {
        void *frames[SHOWN_FRAMES];
        backtrace_symbols_fd(frames, backtrace(frames, SHOWN_FRAMES), STDERR_FILENO);
    }
    return calls == wanted_call;
}

WRAPPED(int, main, (int count, char **arguments))
{
    const char *fault = getenv("KGEN_FAULT");
    size_t length = strcspn(fault ? fault : "", " ");
    while (fault && wanted_kind < FAULT_KINDS &&
           strncmp(fault, fault_names[wanted_kind], length) != 0)
        wanted_kind++;
    wanted_call = fault ? strtol(fault + length, NULL, 10) : -1;
    const char *path = getenv("KGEN_FAULT_CALLS");
    survey = wanted_call == 0 && path ? fopen(path, "we") : NULL;
    if (survey)
        setlinebuf(survey); /* a child process leaves by _exit() */
    injecting = true;
    int status = real_main(count, arguments);
    injecting = false;
    return status;
}

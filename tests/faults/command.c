/* Linked into a copy of kgen. KGEN_FAULT="KIND N" fails the Nth call of that kind. With N = 0 none
 * fails, and the file KGEN_FAULT_CALLS gets a line for each: N, the call, and its novelty.
 */
#include "tests/faults/injector.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static injected_kind wanted_kind;
static long wanted_call, calls;
static FILE *survey;

bool program_wants_fault(injected_kind kind, const char *call)
{
    if (kind != wanted_kind)
        return false;
    calls++;
    if (survey)
        fprintf(survey, "%ld %s %d\n", calls, call, path_novelty(kind));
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

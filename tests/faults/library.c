/* faulty_library USE BUNDLE DEVICE [every]
 *
 * At each allocation and driver call the process forks. The child has that call fail, goes on as a
 * caller would, and checks what is left; the parent goes on without the fault. So a use is run only
 * once, on a driver that starts no threads. Without `every`, a call that is reached through the
 * same callers as an earlier one is passed over, and so is a family's change of CUDA context. */
#include "tests/faults/library.h"

#include "tests/faults/injector.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SECONDS_BEFORE_DEADLOCK = 120 };

static const struct {
    const char *name;
    use *run;
} uses[] = {
    {"core", use_core},         {"formulas", use_formulas},   {"population", use_population},
    {"lbm", use_lbm},           {"lbm-ranks", use_lbm_ranks}, {"htm", use_htm},
    {"detector", use_detector}, {"sections", use_sections}};

static bool fails_every_call, is_core;
static long calls[FAULT_KINDS], tried[FAULT_KINDS], wrong;
static const char *failed_call; /* in a child */
static injected_kind failed_kind;
static const char *last_step = "the start";

static void report(const char *complaint, const char *detail)
{
    fprintf(stderr, "%s fault %ld, in %s after %s: %s%s\n", fault_names[failed_kind],
            calls[failed_kind], failed_call ? failed_call : "no call", last_step, complaint,
            detail);
}

static void require(bool holds, const char *complaint, const char *detail)
{
    if (holds)
        return;
    injecting = false;
    report(complaint, detail);
    _exit(EXIT_FAILURE);
}

bool program_wants_fault(injected_kind kind, const char *call)
{
    if (failed_call)
        return false;
    calls[kind]++;
    bool only_enters = strncmp(call, "cuCtx", strlen("cuCtx")) == 0;
    if (!fails_every_call && ((only_enters && !is_core) || !path_is_new(kind)))
        return false;
    tried[kind]++;
    failed_call = call;
    failed_kind = kind;
    pid_t child = fork();
    if (child == 0) {
        alarm(SECONDS_BEFORE_DEADLOCK);
        return true;
    }
    int status = 0;
    require(child > 0 && waitpid(child, &status, 0) == child, "cannot fork", "");
    if (WIFSIGNALED(status))
        report("crashed: ", strsignal(WTERMSIG(status)));
    wrong += status != 0;
    failed_call = NULL;
    return false;
}

bool step_ended(trial *t, kgen_status status, const char *function, bool settles)
{
    const char *message = t->error.message;
    require(!settles || transfers_under_way() == 0, "a transfer outlives ", function);
    if (status == KGEN_OK) {
        last_step = function;
        return true;
    }
    require(failed_call, "a call failed by itself: ", message);
    require(t->error.status == status && *message, "no message comes from ", function);
    bool suits = failed_kind == FAULT_HEAP
                     ? status == KGEN_ERROR_MEMORY
                     : status == KGEN_ERROR_DRIVER || status == KGEN_ERROR_NO_DEVICE ||
                           (status == KGEN_ERROR_MEMORY && failed_kind == FAULT_DEVICE_MEMORY);
    require(suits, "the status does not suit: ", message);
    require(failed_kind != FAULT_HEAP || !strstr(message, "device with more"),
            "the device is blamed: ", message);
    return false;
}

bool step_may_repeat(trial *t)
{
    return t->error.status == KGEN_ERROR_MEMORY && !device_was_out_of_reach;
}

bool result_is(trial *t, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        t->digest = (t->digest ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3;
    return true;
}

int main(int count, char **arguments)
{
    use *run = NULL;
    for (size_t i = 0; count >= 4 && i < sizeof uses / sizeof *uses; i++)
        run = strcmp(uses[i].name, arguments[1]) == 0 ? uses[i].run : run;
    if (!run) {
        fputs("usage: faulty_library USE BUNDLE DEVICE [every]\n", stderr);
        return 2;
    }
    fails_every_call = count > 4;
    is_core = run == use_core;
    trial t = {.bundle_path = arguments[2], .device_name = arguments[3]};
    STEP(&t, kgen_bundle_open_file, t.bundle_path, &t.bundle);
    STEP(&t, kgen_device_open, t.device_name, &t.device);
    STEP(&t, kgen_stream_create, t.device, &t.stream);
    STEP(&t, kgen_program_load, t.device, t.bundle, &t.program);
    run(&t);
    uint64_t right = t.digest;

    t.digest = 0;
    injecting = true;
    bool ended = run(&t);
    injecting = false;
    require(!ended || t.digest == right, "the result differs, and no call said so", "");
    require(live_allocations == 0, "host memory leaks", "");
    require(live_driver_objects == 0 || device_was_out_of_reach, "a driver's object leaks", "");
    if (failed_call)
        _exit(EXIT_SUCCESS);

    kgen_program_destroy(t.program);
    kgen_stream_destroy(t.stream);
    kgen_device_close(t.device);
    kgen_bundle_close(t.bundle);
    for (injected_kind kind = FAULT_HEAP; kind <= FAULT_DEVICE_MEMORY; kind++)
        printf("%s %ld %ld\n", fault_names[kind], tried[kind], calls[kind]);
    return wrong > 0;
}

#include "tools/tune/attempt.h"

#include "tools/verify/child.h"

#include <limits.h>
#include <string.h>

_Static_assert(sizeof(attempt) <= PIPE_BUF, "an attempt arrives whole");

#define SET_TEXT(array, text) snprintf(array, sizeof(array), "%s", text)

static void take_error(const job *j, attempt_status status, attempt *a)
{
    a->status = status;
    a->fault = j->error.kind;
    SET_TEXT(a->text, j->error.cause);
    if (j->error.remedy)
        SET_TEXT(a->remedy, j->error.remedy);
}

static bool measure(job *j, const attempt_order *order, const workbench *bench, attempt *a)
{
    measurement m = {0};
    kgen_error error;
    /* The copy rate only scales the limit, which is not looked at. */
    if (!order->suite->measure(j, bench, 1, &m))
        return false;
    *a = (attempt){.rate = m.rate, .digest = m.digest, .work = m.work};
    const char *own = json_string_value(json_object_get(m.details, "schedule"));
    SET_TEXT(a->schedule, own ? own : kgen_program_schedule(bench->program)->name);
    SET_TEXT(a->name, m.name);
    SET_TEXT(a->unit, m.unit);
    json_decref(m.details);
    if (kgen_stream_wait(bench->stream, &error) || kgen_device_check_guards(bench->device, &error))
        return fail_runtime(j, &error);
    return true;
}

static kgen_status load(const attempt_order *order, const kgen_schedule *schedule, workbench *bench,
                        kgen_error *error)
{
    if (!bench->device) {
        if (kgen_device_open(order->device, &bench->device, error) ||
            kgen_stream_create(bench->device, &bench->stream, error))
            return error->status;
        kgen_device_enable_guards(bench->device);
    }
    kgen_program_destroy(bench->program);
    return kgen_program_load_schedule(bench->device, order->bundle, schedule, &bench->program,
                                      error);
}

static attempt time_schedule(const attempt_order *order, const kgen_schedule *schedule,
                             workbench *bench)
{
    job j = {0};
    attempt a = {0};
    kgen_error error;
    kgen_status status = load(order, schedule, bench, &error);
    if (!(status == KGEN_OK ? measure(&j, order, bench, &a) : fail_runtime(&j, &error))) {
        bool refused = status == KGEN_ERROR_UNSUPPORTED || j.error.kind == FAULT_INPUT;
        take_error(&j, refused ? ATTEMPT_SKIPPED : ATTEMPT_FAILED, &a);
    } else if (schedule && strcmp(a.schedule, schedule->name) != 0) {
        a.status = ATTEMPT_SKIPPED;
        SET_TEXT(a.text, "the family does not use it for this case on this device");
    }
    job_finish(&j);
    return a;
}

/* What these two hold at the end goes with the process. */

void attempts_time(int pipe, const void *order)
{
    const attempt_order *o = order;
    workbench bench = {.bundle = o->bundle};
    attempt a = {0};
    for (size_t i = 0; i < o->schedule_count && a.status != ATTEMPT_FAILED; i++) {
        a = time_schedule(o, o->schedules[i], &bench);
        child_send(pipe, &a, sizeof a);
    }
}

void attempt_save(int pipe, const void *order)
{
    const attempt_order *o = order;
    workbench bench = {0};
    attempt a = {0};
    job j = {0};
    kgen_error error;
    if (load(o, o->schedules[0], &bench, &error) ||
        kgen_program_save_tuning(bench.program, o->work, a.text, sizeof a.text, &error)) {
        fail_runtime(&j, &error);
        take_error(&j, ATTEMPT_FAILED, &a);
    }
    child_send(pipe, &a, sizeof a);
    job_finish(&j);
}

/* Keeps a worker running on every device until all cases have a verdict. */
#include "tools/subject/progress.h"
#include "tools/verify/child.h"
#include "tools/verify/worker.h"

static const char *text_or_null(job *j, const char *text)
{
    return *text ? job_format(j, "%s", text) : NULL;
}

static result *take_next(assignment *a)
{
    a->count--;
    return *a->results++;
}

static void record(job *j, result *r, const verdict *v)
{
    r->status = v->load_status == KGEN_ERROR_UNSUPPORTED ? STATUS_SKIP : v->status;
    r->digest = v->digest;
    r->target = text_or_null(j, v->target);
    r->judge = text_or_null(j, v->judge);
    r->message =
        *v->remedy ? job_format(j, "%s\n%s", v->cause, v->remedy) : text_or_null(j, v->cause);
}

static bool take_verdict(job *j, const verification *run, child *worker, assignment *a)
{
    verdict v;
    const char *lost = child_receive(j, worker, &v, sizeof v);
    result *r = take_next(a);
    if (lost) {
        r->status = STATUS_FAIL;
        r->message = job_format(j, "the process that ran this case %s", lost);
        return true;
    }
    if (v.load_status == KGEN_ERROR_UNSUPPORTED && run->devices_named) {
        fail_input(j, NOWHERE, "%s", v.cause);
        return *v.remedy && advise(j, "%s", v.remedy);
    }
    record(j, r, &v);
    while (v.load_status != KGEN_OK && a->count > 0 && a->results[0]->bundle == r->bundle)
        record(j, take_next(a), &v);
    if (v.status == STATUS_FAIL || a->count == 0)
        child_stop(worker);
    return true;
}

/* Other devices' digests are compared only at the end. */
static bool has_failed(const result *r)
{
    return r->status == STATUS_FAIL || (r->digest && r->saved && r->digest != *r->saved);
}

static void skip_the_rest(assignment *a)
{
    while (a->count > 0) {
        result *r = take_next(a);
        r->status = STATUS_SKIP;
        r->message = "--fail-fast ended the run";
    }
}

static bool keep_working(job *j, const verification *v, child *worker, const assignment *a)
{
    return worker->process || a->count == 0 ||
           child_start(j, worker, v->limit_seconds, worker_main, a);
}

bool results_execute(job *j, verification *v)
{
    assignment *assignments = JOB_NEW(j, assignment, v->device_count);
    for (result *r = v->results; r < v->results + v->result_count; r++)
        if (r->device) {
            assignment *a = &assignments[r->device - v->devices];
            JOB_APPEND(j, a->results, a->count, r);
        }

    child *workers = JOB_NEW(j, child, v->device_count);
    progress line = progress_start("verifying", v->result_count);
    for (bool ok = true; ok;) {
        size_t left = 0;
        for (size_t i = 0; ok && i < v->device_count; i++) {
            ok = keep_working(j, v, &workers[i], &assignments[i]);
            left += assignments[i].count;
        }
        if (!ok || left == 0)
            break;
        progress_update(&line, v->result_count - left, NULL);
        size_t ready = children_wait(j, workers, v->device_count);
        const result *latest = assignments[ready].results[0];
        ok = take_verdict(j, v, &workers[ready], &assignments[ready]);
        for (size_t i = 0; v->fails_fast && has_failed(latest) && i < v->device_count; i++)
            skip_the_rest(&assignments[i]);
    }
    progress_end(&line);
    for (size_t i = 0; i < v->device_count; i++)
        child_stop(&workers[i]);
    return j->error.kind == FAULT_NONE;
}

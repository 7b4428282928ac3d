#include "tools/verify/worker.h"

#include "tools/verify/child.h"

#include <limits.h>

_Static_assert(sizeof(verdict) <= PIPE_BUF, "a verdict arrives whole");

/* A driver's text may be in any encoding, and may be cut short here, but reports must be UTF-8. */
static void copy_as_ascii(char *copy, size_t size, const char *text)
{
    for (size_t i = 0; text && text[i] && i + 1 < size; i++)
        copy[i] = (char)((unsigned char)text[i] > '~' ? '?' : text[i]);
}

#define SET_TEXT(array, text) copy_as_ascii(array, sizeof(array), text)

static kgen_status open_device(workbench *bench, const char *name, kgen_error *error)
{
    kgen_status status = kgen_device_open(name, &bench->device, error);
    if (status != KGEN_OK)
        return status;
    /* A simulator knows each buffer's bounds and unwritten bytes; guards would only hide them. */
    if (!kgen_device_describe(bench->device)->simulated)
        kgen_device_enable_guards(bench->device);
    return kgen_stream_create(bench->device, &bench->stream, error);
}

/* Not workbench_open(), since the status tells a device that is unfit from one that failed. */
static kgen_status load(workbench *bench, const result *r, kgen_error *error)
{
    if (bench->bundle == r->bundle->bundle)
        return KGEN_OK;
    kgen_status status = bench->device ? KGEN_OK : open_device(bench, r->device->name, error);
    if (status != KGEN_OK)
        return status;
    kgen_program_destroy(bench->program);
    bench->bundle = r->bundle->bundle;
    return kgen_program_load(bench->device, bench->bundle, &bench->program, error);
}

static void run_case(job *j, const workbench *bench, const result *r, verdict *v)
{
    trial t = {.job = j, .bench = bench, .seed = r->seed};
    kgen_error error;
    bool ok = r->test->run(&t, r->test->data);
    if (ok && (kgen_stream_wait(bench->stream, &error) ||
               kgen_device_check_guards(bench->device, &error)))
        ok = fail_runtime(j, &error);

    v->status = !ok ? STATUS_FAIL : t.skipped ? STATUS_SKIP : STATUS_PASS;
    if (v->status == STATUS_SKIP) {
        SET_TEXT(v->cause, t.skipped);
        return;
    }
    SET_TEXT(v->target, kgen_program_artefact(bench->program)->target);
    SET_TEXT(v->judge, t.judge);
    v->digest = ok ? t.digest : 0;
}

static verdict try_case(workbench *bench, const result *r)
{
    job j = {0};
    kgen_error error;
    verdict v = {.status = STATUS_FAIL, .load_status = load(bench, r, &error)};
    if (v.load_status == KGEN_OK)
        run_case(&j, bench, r, &v);
    else
        fail_runtime(&j, &error);
    if (v.status == STATUS_FAIL) {
        SET_TEXT(v.cause, j.error.cause);
        SET_TEXT(v.remedy, j.error.remedy);
    }
    job_finish(&j);
    return v;
}

/* What it holds at the end goes with the process. */
void worker_main(int pipe, const void *cases)
{
    const assignment *a = cases;
    workbench bench = {0};
    verdict v = {.status = STATUS_PASS};
    for (size_t i = 0; i < a->count && v.status != STATUS_FAIL; i++) {
        v = try_case(&bench, a->results[i]);
        child_send(pipe, &v, sizeof v);
    }
}

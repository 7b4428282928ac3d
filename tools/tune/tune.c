#include "tools/tune/tune.h"

#include "tools/subject/progress.h"
#include "tools/subject/text.h"
#include "tools/tune/attempt.h"
#include "tools/verify/child.h"
#include "tools/verify/verification.h"

#include <math.h>
#include <string.h>

/* A schedule must gain more than timing varies by, to replace the usual one. */
static const double LEAST_GAIN = 1.02;

/* One that takes this many times as long as the usual one, compiling included, is given up. */
enum { PATIENCE = 20, LEAST_PATIENCE_SECONDS = 60 };

typedef struct {
    const kgen_schedule *schedule;
    const char *status, *message; /* "timed", "rejected" or "skipped"; why, unless timed */
    double rate;                  /* 0 unless timed */
} candidate;

typedef struct {
    kgen_device_info device;
    int limit_seconds;
    attempt_order order;
    attempt usual;
    candidate *candidates; /* one for each schedule */
    size_t count;
    const candidate *best;
    const char *path;
} tuner;

static bool find_device(job *j, const char *name, tuner *t)
{
    verification found = {0};
    if (!read_time_limit(j, &found) || !devices_find(j, &found, &name, 1))
        return false;
    t->limit_seconds = found.limit_seconds;
    t->device = found.devices[0];
    return require_real_device(j, &t->device);
}

/* One attempt in a process of its own, whose failure is the command's. */
static bool require(job *j, const tuner *t, void (*work)(int pipe, const void *order),
                    const kgen_schedule *schedule, attempt *a)
{
    attempt_order order = t->order;
    order.schedules = &schedule;
    order.schedule_count = 1;
    child c;
    if (!child_start(j, &c, t->limit_seconds, work, &order))
        return false;
    const char *lost = child_receive(j, &c, a, sizeof *a);
    child_stop(&c);
    if (lost)
        return fail_run(j, "the process that runs the bundle %s", lost);
    if (a->status == ATTEMPT_DONE)
        return true;
    fail_run(j, "%s", a->text);
    j->error.kind = a->fault;
    return *a->remedy && advise(j, "%s", a->remedy);
}

static void judge(job *j, const tuner *t, const attempt *a, candidate *c)
{
    c->status = a->status == ATTEMPT_SKIPPED ? "skipped" : "rejected";
    if (a->status != ATTEMPT_DONE)
        c->message = text_as_utf8(j, job_format(j, "%s", a->text));
    else if (a->digest != t->usual.digest)
        c->message = job_format(j,
                                "it changes the bits: the digest is " DIGEST_FORMAT
                                ", but " DIGEST_FORMAT " under %s",
                                a->digest, t->usual.digest, t->usual.schedule);
    else
        *c = (candidate){c->schedule, "timed", NULL, a->rate};
}

/* Settles the candidates that need no run, and returns the schedules of the others. */
static const kgen_schedule **list_untried(job *j, tuner *t, size_t *count)
{
    const kgen_schedule **untried = JOB_NEW(j, const kgen_schedule *, t->count);
    const kgen_schedule *schedules = kgen_bundle_manifest(t->order.bundle)->schedules;
    t->candidates = JOB_NEW(j, candidate, t->count);
    for (size_t i = 0; i < t->count; i++) {
        candidate *c = &t->candidates[i];
        c->schedule = &schedules[i];
        if (strcmp(c->schedule->name, t->usual.schedule) == 0) {
            judge(j, t, &t->usual, c);
            t->best = c;
        } else if (c->schedule->suits == KGEN_CLASS_CPU && t->device.device_class != KGEN_CLASS_CPU)
            *c = (candidate){c->schedule, "skipped", "it is meant only for CPUs", 0};
        else
            untried[(*count)++] = c->schedule;
    }
    return untried;
}

static bool time_others(job *j, tuner *t, int limit_seconds, progress *line)
{
    attempt_order order = t->order;
    order.schedules = list_untried(j, t, &order.schedule_count);
    child worker = {0};
    for (; order.schedule_count > 0; order.schedules++, order.schedule_count--) {
        candidate *c = &t->candidates[order.schedules[0] - t->candidates[0].schedule];
        progress_update(line, t->count - order.schedule_count, c->schedule->name);
        if (!worker.process && !child_start(j, &worker, limit_seconds, attempts_time, &order))
            return false;
        attempt a;
        const char *lost = child_receive(j, &worker, &a, sizeof a);
        if (lost)
            *c = (candidate){c->schedule, "rejected", job_format(j, "its process %s", lost), 0};
        else
            judge(j, t, &a, c);
        if (lost || a.status == ATTEMPT_FAILED)
            child_stop(&worker);
        if (c->rate > fmax(t->best->rate, LEAST_GAIN * t->usual.rate))
            t->best = c;
    }
    child_stop(&worker);
    return true;
}

static bool time_all(job *j, tuner *t)
{
    progress line = progress_start("tuning", t->count);
    bool ok = require(j, t, attempts_time, NULL, &t->usual);
    double patience =
        fmax(PATIENCE * (monotonic_seconds() - line.started_seconds), LEAST_PATIENCE_SECONDS);
    ok = ok && time_others(j, t, (int)fmin(patience, t->limit_seconds), &line);
    progress_end(&line);
    return ok;
}

static bool save(job *j, tuner *t)
{
    attempt saved;
    t->order.work = t->usual.work;
    if (!require(j, t, attempt_save, t->best->schedule, &saved))
        return false;
    t->path = text_as_utf8(j, job_format(j, "%s", saved.text));
    return true;
}

static json_t *describe_candidate(job *j, const candidate *c)
{
    json_t *macros = json_object();
    for (size_t i = 0; i < c->schedule->macro_count; i++)
        json_object_set_new(macros, c->schedule->macros[i].name,
                            json_integer(c->schedule->macros[i].value));
    return json_pack("{ss so ss so? ss?}", "schedule", c->schedule->name, "macros", macros,
                     "status", c->status, "rate", c->message ? NULL : json_real(c->rate), "message",
                     text_as_utf8(j, c->message));
}

static void fill_report(job *j, const tuner *t, json_t *report)
{
    json_t *results = json_array();
    for (size_t i = 0; t->best && i < t->count; i++)
        json_array_append_new(results, describe_candidate(j, &t->candidates[i]));
    json_object_update_new(report, device_describe(j, &t->device, "device"));
    json_object_update_new(report, json_pack("{ss? ss? so}", "schedule",
                                             t->best ? t->best->schedule->name : NULL, "file",
                                             t->path, "results", results));
    if (t->best)
        json_object_update_new(report,
                               json_pack("{ss ss ss sf}", "case", text_as_utf8(j, t->usual.name),
                                         "unit", t->usual.unit, "untuned", t->usual.schedule,
                                         "speedup", t->best->rate / t->usual.rate));
}

static void print_text(job *j, const tuner *t)
{
    if (!t->best) {
        printf("nothing to tune: the bundle has %s schedule\n", t->count ? "only one" : "no");
        return;
    }
    printf("device %s\ncase %s\n", device_caption(j, &t->device), t->usual.name);
    for (const candidate *c = t->candidates; c < t->candidates + t->count; c++)
        if (c->message)
            printf("  %-24s %s: %s\n", c->schedule->name, c->status, c->message);
        else
            printf("  %-24s %10.1f %s\n", c->schedule->name, c->rate, t->usual.unit);
    printf("chose %s, at %.2f times the rate without tuning (%s)\nrecorded in %s\n",
           t->best->schedule->name, t->best->rate / t->usual.rate, t->usual.schedule, t->path);
}

bool tune_command(job *j, const subject *s, const char *device, json_t *report)
{
    tuner t = {0};
    kgen_bundle *bundle = find_device(j, device, &t) ? subject_open_on(j, s, &t.device) : NULL;
    if (!bundle)
        return false;
    t.order = (attempt_order){s->family->tune ? s->family->tune : s->family->bench, bundle,
                              .device = t.device.name};
    t.count = kgen_bundle_manifest(bundle)->schedule_count;
    bool ok = t.count < 2 || (time_all(j, &t) && save(j, &t));
    if (ok && report)
        fill_report(j, &t, report);
    else if (ok)
        print_text(j, &t);
    kgen_bundle_close(bundle);
    return ok;
}

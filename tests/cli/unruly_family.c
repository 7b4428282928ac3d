/* The table of families for a kgen whose one family misbehaves, in the way that `seed` chooses. It
 * borrows vecadd's keys and bundles. */
#include "gen/support/files.h"
#include "gen/vecadd/vecadd.h"
#include "tools/cli/cli.h"
#include "tools/subject/progress.h"
#include "tools/verify/suite.h"

#include <stdlib.h>
#include <unistd.h>

/* test_unruly.py has the same list. */
typedef enum { CHATTERS, CRASHES, EXITS, HANGS, FAILS, SKIPS, UNJUDGED, DIFFERS, DAWDLES } habit;

static habit habit_of(const workbench *bench)
{
    return kgen_bundle_parameter(bench->bundle, "seed", KGEN_PARAMETER_INTEGERS, 1)->integers[0];
}

static bool misbehave(job *j, habit h)
{
    puts("chatter");
    fflush(stdout);
    if (h == CRASHES)
        abort();
    if (h == EXITS)
        _exit(EXIT_SUCCESS);
    if (h == HANGS)
        pause();
    return h != FAILS || fail_run(j, "a <fault> & \"more\"");
}

static bool run(job *j, const workbench *bench, run_request *request)
{
    FILE *output = file_stage(j, request->output);
    if (!output)
        return false;
    fputs("later", output);
    if (!file_finish(j, output)) /* which gives it a temporary name, for a signal to remove */
        return false;
    enum { TENTHS = 8 };
    progress line = progress_start("dawdling", TENTHS);
    for (int done = 0; habit_of(bench) == DAWDLES && done < TENTHS; done++) {
        progress_update(&line, done, NULL);
        usleep(100000);
    }
    progress_end(&line);
    return misbehave(j, habit_of(bench));
}

static bool steady_case(trial *t, const void *data)
{
    (void)data;
    t->judge = "a judge";
    t->digest = 1;
    return true;
}

static bool unruly_case(trial *t, const void *data)
{
    habit h = habit_of(t->bench);
    steady_case(t, data);
    if (h == SKIPS)
        t->skipped = "not today";
    if (h == UNJUDGED)
        t->judge = NULL;
    if (h == DIFFERS)
        digest_add_f32(&t->digest, kgen_device_describe(t->bench->device)->name, 0, &(float){0}, 1);
    return misbehave(t->job, h);
}

static const verify_case cases[] = {
    {"before", .run = steady_case},
    {"unruly", .run = unruly_case},
    {"after", .run = steady_case},
};

static const verify_suite suite = {.cases = cases, .case_count = COUNT_OF(cases)};
static const family unruly = {.generator = &vecadd_generator, .run = run, .verify = &suite};

const family *const families[] = {&unruly, NULL};

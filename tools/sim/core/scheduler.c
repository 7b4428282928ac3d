#include "tools/sim/core/scheduler.h"

#include "tools/sim/core/group.h"

#include <fenv.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* A launch stays on the calling thread until it has run this long, so small ones start no threads.
 */
enum { INSTRUCTIONS_WORTH_A_THREAD = 16384 };

typedef struct worker worker;

typedef struct {
    const sim_launch *launch;
    sim_memory *memory;
    const sim_settings *settings;
    uint64_t group_count;
    uint64_t resident_groups;
    worker *workers; /* the first is the calling thread */
    uint64_t worker_count, workers_started;
    _Atomic uint64_t next_group;
    _Atomic(worker *) first_failed;
} grid;

/* A host thread, and the groups that take turns on it. */
struct worker {
    grid *grid;
    pthread_t thread;
    /* The first `running` hold a group; the others, up to `created`, are idle. */
    sim_group **groups;
    size_t running, created;
    sim_counts counts;
    uint64_t last_ending; /* counts.instructions when a group last ended */
    sim_report report;
};

static uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* How many groups the worker holds at once: its share of the device. */
static uint64_t room_of(const worker *w)
{
    const grid *g = w->grid;
    return (g->resident_groups + (uint64_t)(w - g->workers)) / g->worker_count;
}

static bool create_group(worker *w)
{
    const grid *g = w->grid;
    if (!w->groups)
        w->groups = calloc(room_of(w), sizeof(sim_group *));
    sim_group *group =
        w->groups ? sim_group_create(g->launch, g->memory, g->settings->seed, &w->report) : NULL;
    if (!group) {
        sim_report_set(&w->report, SIM_FAULT_HOST, "the host has no memory left to run kernel %s",
                       g->launch->kernel_name);
        return false;
    }
    w->groups[w->created++] = group;
    return true;
}

/* Takes on one more group, if there is one and room for it. */
static bool admit_group(worker *w)
{
    if (w->running == room_of(w))
        return true;
    uint64_t number = atomic_fetch_add(&w->grid->next_group, 1);
    if (number >= w->grid->group_count)
        return true;
    if (w->running == w->created && !create_group(w))
        return false;
    sim_group_start(w->groups[w->running++], number);
    return true;
}

static bool give_turns(worker *w)
{
    for (size_t i = w->running; i-- > 0;) {
        sim_group *group = w->groups[i];
        sim_wave_status status = sim_group_take_turn(group, &w->counts);
        if (status == SIM_WAVE_FAILED)
            return false;
        if (status == SIM_WAVE_ENDED) {
            w->groups[i] = w->groups[--w->running];
            w->groups[w->running] = group;
            w->last_ending = w->counts.instructions;
        } else if (w->counts.instructions - w->last_ending > w->grid->settings->budget) {
            sim_group_fail_endless(group, w->grid->settings->budget);
            return false;
        }
    }
    return true;
}

static void *work(void *argument);

static bool start_helpers_if_worthwhile(worker *w)
{
    grid *g = w->grid;
    if (w != g->workers || w->counts.instructions < INSTRUCTIONS_WORTH_A_THREAD)
        return true;
    while (g->workers_started < g->worker_count && g->next_group < g->group_count) {
        worker *helper = &g->workers[g->workers_started];
        helper->grid = g;
        int error = pthread_create(&helper->thread, NULL, work, helper);
        if (error)
            return sim_report_set(&w->report, SIM_FAULT_HOST,
                                  "cannot start a host thread (%s); lower KGEN_SIM_THREADS",
                                  strerror(error));
        g->workers_started++;
    }
    return true;
}

static void *work(void *argument)
{
    worker *w = argument;
    grid *g = w->grid;
    bool sound;
    do {
        sound = admit_group(w) && give_turns(w) && start_helpers_if_worthwhile(w);
    } while (sound && !g->first_failed && (w->running || g->next_group < g->group_count));

    worker *none = NULL;
    if (!sound)
        atomic_compare_exchange_strong(&g->first_failed, &none, w);
    for (size_t i = 0; i < w->created; i++)
        sim_group_destroy(w->groups[i]);
    free(w->groups);
    return NULL;
}

bool sim_run(const sim_launch *launch, sim_memory *memory, const sim_settings *settings,
             uint64_t *thread_instructions, sim_report *why)
{
    grid g = {.launch = launch, .memory = memory, .settings = settings, .workers_started = 1};
    g.group_count = (uint64_t)launch->groups[0] * launch->groups[1] * launch->groups[2];
    g.resident_groups =
        smaller(g.group_count, launch->resident_groups ? launch->resident_groups : 1);
    g.worker_count = smaller(settings->threads, g.resident_groups);
    g.workers = calloc(g.worker_count, sizeof(worker));
    if (!g.workers)
        return sim_report_set(why, SIM_FAULT_HOST, "the host has no memory left");

    sim_memory_settle(memory);

    /* The caller may round or flush in its own way. Helpers inherit this thread's environment. */
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    g.workers[0].grid = &g;
    work(&g.workers[0]);
    fesetenv(&callers);

    for (uint64_t i = 0; i < g.workers_started; i++) {
        if (i > 0)
            pthread_join(g.workers[i].thread, NULL);
        *thread_instructions += g.workers[i].counts.thread_instructions;
    }
    bool sound = !g.first_failed;
    if (!sound)
        *why = g.first_failed->report;
    free(g.workers);
    return sound;
}

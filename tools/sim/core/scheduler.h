/* Runs a launch to its end: groups are spread over the host's cores and take turns there, and the
 * waves of a group run in a shuffled order between barriers. */
#ifndef KGEN_SIM_SCHEDULER_H
#define KGEN_SIM_SCHEDULER_H

#include "tools/sim/core/machine.h"

typedef struct {
    uint64_t seed;    /* KGEN_SIM_SEED */
    uint64_t threads; /* KGEN_SIM_THREADS */
    /* KGEN_SIM_BUDGET: the wave instructions that a host thread may run without a group ending. */
    uint64_t budget;
} sim_settings;

/* Takes the defaults, then the environment. Fails on a value that is not a number in range. */
bool sim_settings_read(sim_settings *settings, sim_report *why);

/* Adds what it ran to *thread_instructions. No dimension of the launch is 0, and a group has at
 * most SIM_MOST_GROUP_THREADS threads. */
bool sim_run(const sim_launch *launch, sim_memory *memory, const sim_settings *settings,
             uint64_t *thread_instructions, sim_report *why);

#endif

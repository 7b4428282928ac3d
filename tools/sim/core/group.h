/* A work-group that is resident: its waves and its memory. It serves one group after another. */
#ifndef KGEN_SIM_GROUP_H
#define KGEN_SIM_GROUP_H

#include "tools/sim/core/races.h"

typedef struct sim_group {
    const sim_launch *launch;
    sim_memory *global;
    sim_allocation local, private; /* the latter holds each thread's, one after another */
    sim_history history;
    sim_report *report;
    uint64_t shuffle_state;
    void *states;
    unsigned wave_count;
    sim_wave waves[];
} sim_group;

typedef struct {
    uint64_t instructions, thread_instructions;
} sim_counts;

/* NULL if the host has no memory left. */
sim_group *sim_group_create(const sim_launch *launch, sim_memory *global, uint64_t seed,
                            sim_report *report);
void sim_group_destroy(sim_group *group);

/* Groups are numbered with x running fastest. */
void sim_group_start(sim_group *group, uint64_t number);

/* Runs the group for a while, and adds to the counts. Never returns SIM_WAVE_AT_BARRIER. */
sim_wave_status sim_group_take_turn(sim_group *group, sim_counts *counts);

/* Blames a wave that has not ended. */
void sim_group_fail_endless(sim_group *group, uint64_t budget);

#endif

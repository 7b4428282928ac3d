/* What the scheduler needs from an instruction set, and what it gives each wave in return. */
#ifndef KGEN_SIM_MACHINE_H
#define KGEN_SIM_MACHINE_H

#include "tools/sim/core/lanes.h"
#include "tools/sim/core/memory.h"

enum { SIM_MOST_GROUP_THREADS = 1024 };

typedef struct sim_wave sim_wave;

typedef enum {
    SIM_WAVE_RUNNING, /* it used up its slice, or gave the rest away because it is waiting */
    SIM_WAVE_AT_BARRIER,
    SIM_WAVE_ENDED,
    SIM_WAVE_FAILED /* after sim_fail() */
} sim_wave_status;

/* Waves of different groups run on several host threads at once. */
typedef struct {
    unsigned wave_lanes;
    /* Whether a wave's lanes always see each other's earlier accesses to local memory. If so only
     * different waves can race; if not, lanes can too, unless sim_wave_synchronise() parts them. */
    bool lockstep;
    /* Sets up wave->state, which is aligned to 64 bytes. It holds what an earlier wave of this
     * launch left there if wave->reused, and rubbish otherwise. */
    void (*start)(sim_wave *wave);
    /* Runs about `slice` instructions at most, adding to the wave's two counts. After
     * SIM_WAVE_AT_BARRIER, the next call comes once the whole group is there, and goes on. */
    sim_wave_status (*run)(sim_wave *wave, unsigned slice);
    /* Writes the place and text of the instruction that the wave is running, or else ran last. */
    void (*describe)(const sim_wave *wave, char *text, size_t size);
} sim_machine;

typedef struct {
    const sim_machine *machine;
    const char *kernel_name;
    const void *kernel;    /* the machine's own */
    const void *arguments; /* likewise */
    uint32_t groups[3], group_size[3];
    size_t wave_state_bytes;
    uint32_t local_bytes;   /* for each group, static and dynamic together */
    uint32_t private_bytes; /* for each thread */
    /* How many groups the device holds at once. Those can wait for each other. */
    uint32_t resident_groups;
} sim_launch;

struct sim_wave {
    /* Set by the scheduler. */
    const sim_launch *launch;
    void *state;
    bool reused;
    uint32_t group_id[3];
    unsigned index;  /* within the group */
    sim_lanes lanes; /* those that hold a thread */
    uint64_t seed;   /* for approximate instructions; the same in every wave */

    /* Set by the machine. */
    uint64_t instructions;        /* each counts once */
    uint64_t thread_instructions; /* each counts once for each active lane */
    uint64_t barrier; /* where it waits, such as a program counter: a group's waves must agree */
    unsigned running_lane; /* one that ran last, to blame if the kernel does not end; or left 0 */

    /* The core's own. */
    struct sim_group *group;
    sim_wave_status status;
    uint32_t synchronised_at;
};

/* The position of a lane's thread within its group. */
void sim_thread_id(const sim_wave *wave, unsigned lane, uint32_t id[3]);

/* Records a failure, adding the kernel, group, thread and instruction to the cause, and returns
 * false. The machine then returns SIM_WAVE_FAILED. */
bool sim_fail(sim_wave *wave, unsigned lane, sim_fault_kind kind, const char *format, ...)
    SIM_PRINTF_LIKE(4);

/* Fails unless `unwritten` is empty. `use` is such as "an address" or "a branch condition". */
static inline bool sim_require_written(sim_wave *wave, sim_lanes unwritten, const char *use)
{
    return !unwritten || sim_fail(wave, sim_lowest_lane(unwritten), SIM_FAULT_UNWRITTEN,
                                  "%s depends on a value that was never written", use);
}

#endif

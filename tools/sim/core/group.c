#include "tools/sim/core/group.h"

#include "tools/sim/core/approximate.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SLICE_INSTRUCTIONS = 2048,
    BARRIERS_A_TURN = 256,
    STATE_ALIGNMENT = 64,
    INSTRUCTION_TEXT_BYTES = 256
};

void sim_thread_id(const sim_wave *wave, unsigned lane, uint32_t id[3])
{
    const uint32_t *size = wave->launch->group_size;
    uint32_t thread = wave->index * wave->launch->machine->wave_lanes + lane;
    id[0] = thread % size[0];
    id[1] = thread / size[0] % size[1];
    id[2] = thread / size[0] / size[1];
}

bool sim_fail(sim_wave *wave, unsigned lane, sim_fault_kind kind, const char *format, ...)
{
    char cause[SIM_REPORT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);

    uint64_t raced = wave->group->history.raced_address;
    size_t length = strlen(cause);
    if (kind == SIM_FAULT_UNWRITTEN && raced)
        snprintf(cause + length, sizeof cause - length,
                 ", or on a race on global memory: one thread read offset %" PRIu64
                 " of a buffer after another wrote it, with no barrier between",
                 raced - sim_memory_find(wave->group->global, raced, 1)->address);

    char instruction[INSTRUCTION_TEXT_BYTES];
    wave->launch->machine->describe(wave, instruction, sizeof instruction);
    uint32_t id[3];
    sim_thread_id(wave, lane, id);
    const uint32_t *group = wave->group_id;
    return sim_report_set(wave->group->report, kind,
                          "%s; kernel %s, group (%u, %u, %u), thread (%u, %u, %u), at %s", cause,
                          wave->launch->kernel_name, group[0], group[1], group[2], id[0], id[1],
                          id[2], instruction);
}

void sim_wave_synchronise(sim_wave *wave)
{
    sim_history_synchronise(&wave->group->history, wave);
}

void sim_wave_fence(sim_wave *wave)
{
    sim_history_forget_global(&wave->group->history);
}

static bool create_memory(sim_allocation *memory, size_t size)
{
    uint8_t *bytes = calloc(2 * size + 1, 1);
    *memory =
        (sim_allocation){.size = size, .bytes = bytes, .written = bytes ? bytes + size : NULL};
    return bytes;
}

sim_group *sim_group_create(const sim_launch *launch, sim_memory *global, uint64_t seed,
                            sim_report *report)
{
    unsigned wave_lanes = launch->machine->wave_lanes;
    unsigned threads = launch->group_size[0] * launch->group_size[1] * launch->group_size[2];
    unsigned wave_count = (threads + wave_lanes - 1) / wave_lanes;
    sim_group *group = calloc(1, sizeof *group + wave_count * sizeof(sim_wave));
    if (!group)
        return NULL;
    *group =
        (sim_group){.launch = launch, .global = global, .report = report, .wave_count = wave_count};

    size_t state_bytes = (launch->wave_state_bytes / STATE_ALIGNMENT + 1) * STATE_ALIGNMENT;
    group->states = aligned_alloc(STATE_ALIGNMENT, wave_count * state_bytes);
    if (!group->states || !create_memory(&group->local, launch->local_bytes) ||
        !create_memory(&group->private, (size_t)launch->private_bytes * wave_count * wave_lanes) ||
        !sim_history_create(&group->history, launch->local_bytes)) {
        sim_group_destroy(group);
        return NULL;
    }
    for (unsigned i = 0; i < wave_count; i++) {
        unsigned left = threads - i * wave_lanes;
        group->waves[i] =
            (sim_wave){.launch = launch,
                       .state = (char *)group->states + i * state_bytes,
                       .index = i,
                       .lanes = sim_first_lanes(left < wave_lanes ? left : wave_lanes),
                       .seed = seed,
                       .group = group};
    }
    return group;
}

void sim_group_destroy(sim_group *group)
{
    sim_history_destroy(&group->history);
    free(group->private.bytes);
    free(group->local.bytes);
    free(group->states);
    free(group);
}

void sim_group_start(sim_group *group, uint64_t number)
{
    const uint32_t *groups = group->launch->groups;
    uint32_t id[3] = {number % groups[0], number / groups[0] % groups[1],
                      number / groups[0] / groups[1]};
    memset(group->local.written, 0, group->local.size);
    memset(group->private.written, 0, group->private.size);
    sim_history_barrier(&group->history, group->waves, group->wave_count);
    group->history.raced_address = 0;
    group->shuffle_state = sim_hash(group->waves[0].seed) ^ number;
    for (unsigned i = 0; i < group->wave_count; i++) {
        sim_wave *wave = &group->waves[i];
        memcpy(wave->group_id, id, sizeof id);
        wave->status = SIM_WAVE_RUNNING;
        group->launch->machine->start(wave);
        wave->reused = true;
    }
}

/* Lists the waves that can run, in a random order. */
static unsigned shuffle_running(sim_group *group, sim_wave *order[])
{
    unsigned count = 0;
    for (unsigned i = 0; i < group->wave_count; i++) {
        if (group->waves[i].status != SIM_WAVE_RUNNING)
            continue;
        group->shuffle_state = sim_hash(group->shuffle_state);
        unsigned place = (uint32_t)group->shuffle_state % (count + 1);
        order[count] = &group->waves[i];
        order[count++] = order[place];
        order[place] = &group->waves[i];
    }
    return count;
}

/* Gives each wave that can run one slice. Returns SIM_WAVE_AT_BARRIER if none can run any more. */
static sim_wave_status run_round(sim_group *group, sim_counts *counts)
{
    sim_wave *order[SIM_MOST_GROUP_THREADS];
    unsigned count = shuffle_running(group, order);
    sim_wave_status outcome = SIM_WAVE_AT_BARRIER;
    for (unsigned i = 0; i < count && outcome != SIM_WAVE_FAILED; i++) {
        sim_wave *wave = order[i];
        wave->instructions = wave->thread_instructions = 0;
        wave->status = group->launch->machine->run(wave, SLICE_INSTRUCTIONS);
        counts->instructions += wave->instructions;
        counts->thread_instructions += wave->thread_instructions;
        if (wave->status == SIM_WAVE_RUNNING || wave->status == SIM_WAVE_FAILED)
            outcome = wave->status;
    }
    return outcome;
}

static sim_wave *first_with_status(sim_group *group, sim_wave_status status)
{
    for (unsigned i = 0; i < group->wave_count; i++)
        if (group->waves[i].status == status)
            return &group->waves[i];
    return NULL;
}

static bool fail_divergent(sim_wave *waiting, const sim_wave *absent)
{
    char instruction[INSTRUCTION_TEXT_BYTES];
    absent->launch->machine->describe(absent, instruction, sizeof instruction);
    uint32_t id[3];
    sim_thread_id(absent, 0, id);
    return sim_fail(waiting, 0, SIM_FAULT_BARRIER,
                    "divergent barrier: thread (%u, %u, %u) %s at %s", id[0], id[1], id[2],
                    absent->status == SIM_WAVE_ENDED ? "has ended" : "waits", instruction);
}

static bool pass_barrier(sim_group *group, sim_wave *waiting)
{
    for (unsigned i = 0; i < group->wave_count; i++) {
        sim_wave *wave = &group->waves[i];
        if (wave->status != SIM_WAVE_AT_BARRIER || wave->barrier != waiting->barrier)
            return fail_divergent(waiting, wave);
        wave->status = SIM_WAVE_RUNNING;
    }
    sim_history_barrier(&group->history, group->waves, group->wave_count);
    return true;
}

sim_wave_status sim_group_take_turn(sim_group *group, sim_counts *counts)
{
    for (unsigned barriers = 0; barriers < BARRIERS_A_TURN; barriers++) {
        sim_wave_status status = run_round(group, counts);
        if (status != SIM_WAVE_AT_BARRIER)
            return status;
        sim_wave *waiting = first_with_status(group, SIM_WAVE_AT_BARRIER);
        if (!waiting)
            return SIM_WAVE_ENDED;
        if (!pass_barrier(group, waiting))
            return SIM_WAVE_FAILED;
    }
    return SIM_WAVE_RUNNING;
}

void sim_group_fail_endless(sim_group *group, uint64_t budget)
{
    sim_wave *wave = first_with_status(group, SIM_WAVE_RUNNING);
    sim_fail(wave, wave->running_lane, SIM_FAULT_ENDLESS,
             "the kernel does not end: no group has finished in %" PRIu64
             " wave instructions (KGEN_SIM_BUDGET sets this limit)",
             budget);
}

#include "tools/sim/core/races.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A stamp says who touched a cell, in its low bits, and when, above them. 0 is before all time. */
enum {
    THREAD = SIM_MOST_GROUP_THREADS - 1,
    AND_OTHER_LANES = 1 << 10, /* of that thread's wave */
    AND_OTHER_WAVES = 1 << 11,
    WHO = THREAD | AND_OTHER_LANES | AND_OTHER_WAVES,
    ATOMIC = 1 << 12,          /* among writers */
    DISPLACED_WRITE = 1 << 12, /* among readers */
    TICK = 1 << 13
};
#define LAST_TICK (UINT32_MAX - TICK + 1)

enum { WORD_SHIFT = 2 };

static size_t cell_count(const sim_history *history)
{
    return (history->bytes >> history->cell_shift) + 1;
}

void sim_history_forget_global(sim_history *history)
{
    if (history->has_lines)
        memset(history->line_numbers, 0, sizeof history->line_numbers);
    history->has_lines = false;
}

static void forget(sim_history *history)
{
    sim_history_forget_global(history);
    memset(history->writers, 0, cell_count(history) * sizeof(uint32_t));
    memset(history->readers, 0, cell_count(history) * sizeof(uint32_t));
    history->now = history->last_barrier = TICK;
}

bool sim_history_create(sim_history *history, uint32_t bytes)
{
    size_t most_cells = (size_t)bytes + 1;
    uint32_t *stamps = malloc(2 * most_cells * sizeof *stamps);
    if (!stamps)
        return false;
    *history = (sim_history){.writers = stamps,
                             .readers = stamps + most_cells,
                             .cell_shift = WORD_SHIFT,
                             .bytes = bytes,
                             .lines = malloc(SIM_LINES * sizeof *history->lines)};
    forget(history);
    return history->lines;
}

void sim_history_destroy(sim_history *history)
{
    free(history->lines);
    free(history->writers);
}

void sim_history_barrier(sim_history *history, sim_wave *waves, unsigned wave_count)
{
    if (history->now > LAST_TICK / 2)
        forget(history);
    history->now += TICK;
    history->last_barrier = history->now;
    for (unsigned i = 0; i < wave_count; i++)
        waves[i].synchronised_at = waves[i].launch->machine->lockstep ? UINT32_MAX : 0;
}

void sim_history_synchronise(sim_history *history, sim_wave *wave)
{
    /* Once the clock has run out, the wave counts as in step until the next barrier. */
    if (history->now == LAST_TICK) {
        wave->synchronised_at = UINT32_MAX;
    } else if (wave->synchronised_at != UINT32_MAX) {
        history->now += TICK;
        wave->synchronised_at = history->now;
    }
}

void sim_history_track_bytes(sim_history *history)
{
    if (history->cell_shift == 0)
        return;
    history->cell_shift = 0;
    for (size_t cell = cell_count(history); cell-- > 0;) {
        history->writers[cell] = history->writers[cell >> WORD_SHIFT];
        history->readers[cell] = history->readers[cell >> WORD_SHIFT];
    }
}

/* What a wave knows of the past. These functions have no branches, so that they vectorise. */
typedef struct {
    uint32_t last_barrier, synchronised_at;
    uint32_t wave_bits; /* the bits of a stamp in which the stamps of one wave agree */
} viewpoint;

SIM_INLINE uint32_t same_wave(viewpoint view, uint32_t earlier, uint32_t mine)
{
    return ((earlier ^ mine) & view.wave_bits) == 0;
}

SIM_INLINE uint32_t unordered(viewpoint view, uint32_t earlier, uint32_t mine)
{
    uint32_t synchronised = same_wave(view, earlier, mine) & (earlier < view.synchronised_at);
    return (earlier >= view.last_barrier) & (((earlier ^ mine) & WHO) != 0) & (synchronised ^ 1);
}

/* The stamp of a cell that several threads may touch at once. */
SIM_INLINE uint32_t joined(viewpoint view, uint32_t earlier, uint32_t mine)
{
    uint32_t others = same_wave(view, earlier, mine) ? AND_OTHER_LANES : AND_OTHER_WAVES;
    return unordered(view, earlier, mine) ? (mine & ~WHO) | (earlier & WHO) | others : mine;
}

/* Records a word for each of `count` threads from `mine` on. If there is a race, it records
 * nothing and returns false. */
SIM_INLINE bool record_dense(viewpoint view, uint32_t *restrict writers, uint32_t *restrict readers,
                             uint32_t mine, unsigned count, sim_direction direction)
{
    uint32_t races = 0;
    for (unsigned i = 0; i < count; i++)
        races |= unordered(view, writers[i], mine + i);
    if (direction == SIM_WRITE)
        for (unsigned i = 0; i < count; i++)
            races |= unordered(view, readers[i], mine + i);
    if (races)
        return false;
    if (direction == SIM_WRITE)
        for (unsigned i = 0; i < count; i++)
            writers[i] = mine + i;
    else
        for (unsigned i = 0; i < count; i++)
            readers[i] = joined(view, readers[i], mine + i);
    return true;
}

static bool fail_race(sim_wave *wave, unsigned lane, uint64_t address, uint32_t earlier,
                      const char *verb)
{
    unsigned wave_lanes = wave->launch->machine->wave_lanes;
    char who[64] = "another thread";
    if ((earlier & THREAD) != wave->index * wave_lanes + lane) {
        sim_wave other = {.launch = wave->launch, .index = (earlier & THREAD) / wave_lanes};
        uint32_t id[3];
        sim_thread_id(&other, (earlier & THREAD) % wave_lanes, id);
        snprintf(who, sizeof who, "thread (%u, %u, %u)", id[0], id[1], id[2]);
    }
    return sim_fail(wave, lane, SIM_FAULT_RACE,
                    "race on local memory: %s also %s offset %u, with no barrier between", who,
                    verb, (unsigned)address);
}

SIM_INLINE bool record_lane(sim_history *history, viewpoint view, sim_wave *wave, unsigned lane,
                            const sim_access *access, uint32_t mine, sim_direction direction)
{
    uint64_t start = access->addresses[lane];
    uint64_t end = (start + access->size) >> history->cell_shift;
    for (uint64_t cell = start >> history->cell_shift; cell < end; cell++) {
        uint32_t *writer = &history->writers[cell];
        uint32_t *reader = &history->readers[cell];
        bool both_atomic = direction == SIM_UPDATE && (*writer & ATOMIC);
        if (*writer >= view.last_barrier && !both_atomic && unordered(view, *writer, mine))
            return fail_race(wave, lane, cell << history->cell_shift, *writer, "writes");
        if (direction == SIM_READ) {
            *reader = joined(view, *reader, mine);
            continue;
        }
        if (unordered(view, *reader, mine))
            return fail_race(wave, lane, cell << history->cell_shift, *reader,
                             *reader & DISPLACED_WRITE ? "writes" : "reads");
        /* The plain write that an atomic one replaces still conflicts with others' atomic ones, as
         * a read does. */
        if (direction == SIM_UPDATE && !both_atomic && *writer > *reader)
            *reader = *writer | DISPLACED_WRITE;
        *writer = direction == SIM_UPDATE ? joined(view, *writer, mine | ATOMIC) : mine;
    }
    return true;
}

SIM_INLINE viewpoint viewpoint_of(const sim_history *history, const sim_wave *wave)
{
    return (viewpoint){history->last_barrier, wave->synchronised_at,
                       (THREAD & ~(wave->launch->machine->wave_lanes - 1)) | AND_OTHER_WAVES};
}

/* That of the wave's lane 0. */
SIM_INLINE uint32_t stamp_of(const sim_history *history, const sim_wave *wave)
{
    return history->now | wave->index * wave->launch->machine->wave_lanes;
}

SIM_VECTORISED static bool record(sim_history *history, sim_wave *wave, const sim_access *access,
                                  sim_direction direction, bool dense)
{
    viewpoint view = viewpoint_of(history, wave);
    uint32_t first_stamp = stamp_of(history, wave);
    if (dense && history->cell_shift == WORD_SHIFT && direction != SIM_UPDATE) {
        unsigned lane = sim_lowest_lane(access->lanes);
        uint64_t cell = access->addresses[lane] >> WORD_SHIFT;
        if (record_dense(view, history->writers + cell, history->readers + cell, first_stamp + lane,
                         (unsigned)__builtin_popcountll(access->lanes), direction))
            return true;
    }
    SIM_FOR_EACH_LANE(lane, access->lanes)
        if (!record_lane(history, view, wave, lane, access, first_stamp + lane, direction))
            return false;
    return true;
}

bool sim_history_record(sim_history *history, sim_wave *wave, const sim_access *access,
                        sim_direction direction, bool dense)
{
    return record(history, wave, access, direction, dense);
}

/* Global memory ------------------------------------------------------------------------------ */

/* A line takes the place of whichever had the same hash. */
static size_t place_of_line(uint64_t number)
{
    return number * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SIM_LINE_BITS);
}

void sim_history_write_global(sim_history *history, const sim_wave *wave, const sim_access *access)
{
    uint32_t first_stamp = stamp_of(history, wave);
    history->has_lines = true;
    SIM_FOR_EACH_LANE(lane, access->lanes) {
        uint64_t cell = access->addresses[lane] >> WORD_SHIFT, number = cell / SIM_LINE_WORDS;
        size_t place = place_of_line(number);
        if (history->line_numbers[place] != number)
            memset(history->lines[place], 0, sizeof *history->lines);
        history->line_numbers[place] = number;
        for (unsigned word = 0; word < access->size >> WORD_SHIFT; word++)
            history->lines[place][cell % SIM_LINE_WORDS + word] = first_stamp + lane;
    }
}

sim_lanes sim_history_read_global(sim_history *history, const sim_wave *wave,
                                  const sim_access *access, unsigned word)
{
    viewpoint view = viewpoint_of(history, wave);
    uint32_t first_stamp = stamp_of(history, wave);
    sim_lanes racing = 0;
    SIM_FOR_EACH_LANE(lane, history->has_lines ? access->lanes : 0) {
        uint64_t cell = (access->addresses[lane] >> WORD_SHIFT) + word;
        size_t place = place_of_line(cell / SIM_LINE_WORDS);
        if (history->line_numbers[place] == cell / SIM_LINE_WORDS &&
            unordered(view, history->lines[place][cell % SIM_LINE_WORDS], first_stamp + lane)) {
            racing |= (sim_lanes)1 << lane;
            history->raced_address = cell << WORD_SHIFT;
        }
    }
    return racing;
}

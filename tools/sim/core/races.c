#include "tools/sim/core/races.h"

#include "tools/sim/core/group.h"

#include <inttypes.h>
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
    *history = (sim_history){.writers = stamps,
                             .readers = stamps ? stamps + most_cells : NULL,
                             .cell_shift = WORD_SHIFT,
                             .bytes = bytes,
                             .lines = malloc(SIM_LINES * sizeof(sim_line))};
    if (!stamps || !history->lines)
        return false;
    forget(history);
    return true;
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

static bool fail_race(sim_wave *wave, unsigned lane, sim_space space, uint64_t offset,
                      uint32_t earlier, const char *verb)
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
                    "race on %s memory: %s also %s offset %" PRIu64 ", with no barrier between",
                    space == SIM_LOCAL ? "local" : "global", who, verb, offset);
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
            return fail_race(wave, lane, SIM_LOCAL, cell << history->cell_shift, *writer, "writes");
        if (direction == SIM_READ) {
            *reader = joined(view, *reader, mine);
            continue;
        }
        if (unordered(view, *reader, mine))
            return fail_race(wave, lane, SIM_LOCAL, cell << history->cell_shift, *reader,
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

SIM_VECTORISED static bool record(sim_history *history, sim_wave *wave, const sim_access *access,
                                  sim_direction direction, bool dense)
{
    viewpoint view = viewpoint_of(history, wave);
    uint32_t first_stamp = history->now | wave->index * wave->launch->machine->wave_lanes;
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

/* It takes the place of whichever line had the same hash. */
SIM_INLINE sim_line *line_of(sim_history *history, uint64_t word)
{
    uint64_t number = word / SIM_LINE_WORDS;
    size_t place = number * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SIM_LINE_BITS);
    if (history->line_numbers[place] != number) {
        history->line_numbers[place] = number;
        history->lines[place] = (sim_line){0};
    }
    return &history->lines[place];
}

/* Records `count` words of one line, from `word` on. Each next one is that of `step` lanes on. */
SIM_INLINE bool record_words(sim_history *history, sim_wave *wave, unsigned lane, unsigned step,
                             uint64_t word, unsigned count, sim_direction direction)
{
    viewpoint view = viewpoint_of(history, wave);
    uint32_t mine = history->now | (wave->index * wave->launch->machine->wave_lanes + lane);
    sim_line *line = line_of(history, word);
    bool reads = direction == SIM_READ;
    uint32_t *restrict own = (reads ? line->readers : line->writers) + word % SIM_LINE_WORDS;
    const uint32_t *restrict other =
        (reads ? line->writers : line->readers) + word % SIM_LINE_WORDS;
    uint32_t races = 0;
    for (unsigned i = 0; i < count; i++) {
        races |= unordered(view, other[i], mine + i * step);
        own[i] = joined(view, own[i], mine + i * step);
    }
    for (unsigned i = 0; races && i < count; i++) {
        uint64_t address = (word + i) << WORD_SHIFT;
        if (unordered(view, other[i], mine + i * step))
            return fail_race(wave, lane + i * step, SIM_GLOBAL,
                             address - sim_memory_find(wave->group->global, address, 1)->address,
                             other[i], reads ? "writes" : "reads");
    }
    return true;
}

SIM_VECTORISED static bool record_global(sim_history *history, sim_wave *wave,
                                         const sim_access *access, sim_direction direction,
                                         bool dense)
{
    unsigned first = sim_lowest_lane(access->lanes);
    unsigned end = dense ? first + (unsigned)__builtin_popcountll(access->lanes) : first;
    for (unsigned lane = first, count; lane < end; lane += count) {
        uint64_t word = access->addresses[lane] >> WORD_SHIFT;
        count = SIM_LINE_WORDS - word % SIM_LINE_WORDS;
        count = count < end - lane ? count : end - lane;
        if (!record_words(history, wave, lane, 1, word, count, direction))
            return false;
    }
    SIM_FOR_EACH_LANE(lane, dense ? 0 : access->lanes)
        if (!record_words(history, wave, lane, 0, access->addresses[lane] >> WORD_SHIFT,
                          access->size >> WORD_SHIFT, direction))
            return false;
    return true;
}

bool sim_history_record_global(sim_history *history, sim_wave *wave, const sim_access *access,
                               sim_direction direction, bool dense)
{
    history->has_lines = true;
    return record_global(history, wave, access, direction, dense);
}

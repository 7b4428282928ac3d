/* Finds races within one group. On local memory: two threads touch a byte, one of them writes it,
 * not both do so atomically, and no barrier lies between. The order in which waves ran plays no
 * part.
 *
 * On global memory, sound kernels let many threads raise one flag, and load values that they then
 * discard. So there a race is no failure. A word that another thread has written, with no barrier
 * or fence of the group since, is read as a value that was never written. */
#ifndef KGEN_SIM_RACES_H
#define KGEN_SIM_RACES_H

#include "tools/sim/core/access.h"

typedef enum { SIM_READ, SIM_WRITE, SIM_UPDATE } sim_direction;

enum { SIM_LINE_WORDS = 32, SIM_LINE_BITS = 9, SIM_LINES = 1 << SIM_LINE_BITS };

typedef struct {
    /* For each cell, who last wrote it and who has read it, and when. Cells are words until the
     * first access to less than a word, and bytes from then on. */
    uint32_t *writers, *readers;
    unsigned cell_shift;
    uint32_t bytes;
    uint32_t now, last_barrier;

    /* The writers of the lines of global memory that were written last. */
    uint32_t (*lines)[SIM_LINE_WORDS];
    uint64_t line_numbers[SIM_LINES]; /* which each of them stands for, or 0 */
    bool has_lines;
    uint64_t raced_address; /* of the group's latest read that raced, or 0 */
} sim_history;

/* The caller destroys it, even after a failure. */
bool sim_history_create(sim_history *history, uint32_t bytes);
void sim_history_destroy(sim_history *history);

/* Each is a point in the group's time: the first for all of its waves, the second for one. */
void sim_history_barrier(sim_history *history, sim_wave *waves, unsigned wave_count);
void sim_history_synchronise(sim_history *history, sim_wave *wave);

void sim_history_track_bytes(sim_history *history);

/* Records an access that is in bounds, or fails. If `dense`, neighbouring lanes take neighbouring
 * words. */
bool sim_history_record(sim_history *history, sim_wave *wave, const sim_access *access,
                        sim_direction direction, bool dense);

/* For accesses to whole words of global memory. The second returns the lanes that race for that
 * word of theirs. */
void sim_history_write_global(sim_history *history, const sim_wave *wave, const sim_access *access);
sim_lanes sim_history_read_global(sim_history *history, const sim_wave *wave,
                                  const sim_access *access, unsigned word);
void sim_history_forget_global(sim_history *history);

#endif

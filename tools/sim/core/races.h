/* Finds races on one group's local memory: two threads touch a byte, one of them writes it, not
 * both do so atomically, and no barrier lies between. The order in which waves ran plays no part.
 */
#ifndef KGEN_SIM_RACES_H
#define KGEN_SIM_RACES_H

#include "tools/sim/core/access.h"

typedef enum { SIM_READ, SIM_WRITE, SIM_UPDATE } sim_direction;

typedef struct {
    /* For each cell, who last wrote it and who has read it, and when. Cells are words until the
     * first access to less than a word, and bytes from then on. */
    uint32_t *writers, *readers;
    unsigned cell_shift;
    uint32_t bytes;
    uint32_t now, last_barrier;
} sim_history;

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

#endif

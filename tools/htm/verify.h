/* What the files of the htm suite share. */
#ifndef KGEN_TOOLS_HTM_VERIFY_H
#define KGEN_TOOLS_HTM_VERIFY_H

#include "tools/htm/verify_twin.h"
#include "tools/verify/suite.h"

/* States that would take long to learn. Each replaces the oracle's segments of the first stream. */

/* Fills the pool, but for a few slots, with segments of every size on the first columns' cells.
 * Half draw their sources from the first `crowd` columns, and permanences lie near those that
 * matter. */
void twin_crowd_pool(twin *w, uint32_t crowd);

/* Also draws the last step's cells. Many segments have synapses from those, and lie in the next
 * step's columns: `next` has a byte for each column, of which active_columns are set. */
void twin_draw_state(trial *t, twin *w, const uint8_t *next);

/* Each opens the twin anew, under drawn rules. */
bool htm_check_random(trial *t, twin *w);
bool htm_check_drawn_states(trial *t, twin *w);

#endif

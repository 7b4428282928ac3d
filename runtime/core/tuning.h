/* Records of the schedule that was fastest for some code on some kind of device. They only ever
 * save time: one that is damaged, too new or made for anything else is passed over. */
#ifndef KGEN_CORE_TUNING_H
#define KGEN_CORE_TUNING_H

#include <kgen/kgen.h>

/* One for work of any size, then one for each power of two. */
enum { TUNING_SLOTS = 65 };

typedef struct {
    uint64_t work;
    const kgen_schedule *schedule; /* NULL in an empty slot */
} tuning;

/* Fills the slots that have a sound record. */
void tuning_read(const kgen_program *program, tuning slots[TUNING_SLOTS]);

/* As kgen_program_tuned(). */
const kgen_schedule *tuning_nearest(const tuning slots[TUNING_SLOTS], uint64_t work);

#endif

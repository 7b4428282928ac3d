/* The keys `constants` and `tune`, as macros and schedules. */
#ifndef KGEN_GEN_KERNEL_CONSTANTS_H
#define KGEN_GEN_KERNEL_CONSTANTS_H

#include "gen/kernel/kernel.h"

/* A #define for each constant that is not tuned. */
const char *constants_define(job *j, const spec *s);

/* One for each combination of tuned values, the default first; none if nothing is tuned. */
kgen_schedule *constants_schedules(job *j, const spec *s, size_t *count);

#endif

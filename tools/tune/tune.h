/* `kgen tune`: times a bundle under each schedule, and records the fastest that keeps the bits. */
#ifndef KGEN_TUNE_TUNE_H
#define KGEN_TUNE_TUNE_H

#include "tools/subject/subject.h"

/* A NULL device is the default one. Fills the report or, if that is NULL, prints. */
bool tune_command(job *j, const subject *s, const char *device, json_t *report);

#endif

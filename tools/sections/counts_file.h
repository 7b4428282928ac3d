/* Counts in state files. docs/sections.md gives the pieces. */
#ifndef KGEN_SECTIONS_COUNTS_FILE_H
#define KGEN_SECTIONS_COUNTS_FILE_H

#include "tools/sections/corpus.h"
#include "tools/sections/tally.h"

/* Adds the counts in the --state file, if *exists. */
bool counts_resume(job *j, const char *path, corpus *c, bool *exists);

/* Adds the counts in a state that is an input. */
bool counts_merge(job *j, const char *path, corpus *c);

/* Stages the file. The same counts give the same bytes, however they were come by. */
bool counts_write(job *j, const char *path, word_rules rules, const tally *t);

#endif

/* Compiled artefacts, kept between runs. The cache only ever saves time: a damaged entry is a miss,
 * and a folder that cannot be written is ignored. */
#ifndef KGEN_GEN_BUILD_CACHE_H
#define KGEN_GEN_BUILD_CACHE_H

#include "gen/build/process.h"

#include <stdint.h>

typedef struct {
    uint64_t high, low;
} cache_key;

/* Stands for the command's arguments and input, and for the program files that it would run.
 * `programs` ends with NULL. */
cache_key cache_key_of(job *j, const process *command, const char *const *programs);

bool cache_find(job *j, const char *folder, cache_key key, kgen_bytes *code);
void cache_add(const job *j, const char *folder, cache_key key, kgen_bytes code);

#endif

/* Words, numbered from 0 as they are first met. All memory is the job's. */
#ifndef KGEN_SECTIONS_VOCABULARY_H
#define KGEN_SECTIONS_VOCABULARY_H

#include "gen/support/job.h"

#include <locale.h>
#include <stdint.h>

typedef struct {
    locale_t unicode; /* always C.UTF-8, never the user's */
    const char **words;
    size_t word_count;
    /* Spellings, each with its word: the word itself, or another that has it as its lower case. */
    struct spelling *spellings;
    size_t spelling_count, capacity;
    char *space;
    size_t space_bytes;
} vocabulary;

/* Call vocabulary_close() whatever the outcome. */
bool vocabulary_open(job *j, vocabulary *v);
void vocabulary_close(vocabulary *v);

/* Finds the word's number, or gives it one. Returns NULL, or what is wrong with the word: "is not
 * UTF-8". A vocabulary that has been asked to lower words must always be, or be given lower case.
 */
const char *vocabulary_number(job *j, vocabulary *v, const char *bytes, size_t size, bool lower,
                              uint32_t *number);

#endif

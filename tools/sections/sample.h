/* Sentences in the arrays that <kgen/sections.h> takes, and made-up ones for checking and timing.
 */
#ifndef KGEN_SECTIONS_SAMPLE_H
#define KGEN_SECTIONS_SAMPLE_H

#include "gen/support/job.h"

#include <kgen/sections.h>

typedef struct {
    uint32_t *words, *word_starts, *links, *link_starts;
    uint32_t sentence_count, word_count, link_count;
} sentences;

/* Empty, with room for at most so many. */
sentences sentences_create(job *j, size_t sentence_count, size_t word_count, size_t link_count);

/* Words and links go to the sentence that was begun last. */
void sentences_begin(sentences *s);
void sentences_add_word(sentences *s, uint32_t word);
void sentences_add_link(sentences *s, uint32_t one, uint32_t other);

kgen_sections_batch sentences_batch(const sentences *s);

/* The bytes of one array. */
size_t sentences_bytes(const sentences *s, kgen_sections_array array);

typedef struct {
    uint32_t sentence_count, least_words, most_words;
    uint32_t vocabulary;
    bool zipf;       /* words are log-uniform, and else uniform */
    uint32_t reach;  /* each word but the first is linked to one of so many before it */
    uint32_t strays; /* up to so many more links in a sentence, between any words */
    uint64_t seed;
} sample_shape;

/* The same on every host. */
sentences sample_sentences(job *j, const sample_shape *shape);

#endif

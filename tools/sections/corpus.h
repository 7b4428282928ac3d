/* Treebanks on their way to a counter, in batches of whole sentences. */
#ifndef KGEN_SECTIONS_CORPUS_H
#define KGEN_SECTIONS_CORPUS_H

#include "tools/formats/input.h"
#include "tools/sections/sample.h"
#include "tools/sections/vocabulary.h"
#include "tools/subject/progress.h"

/* What a word is. Counts can be added together only if they agree on it. */
typedef struct {
    bool lemma, lower;
} word_rules;

typedef struct {
    word_rules rules;
    vocabulary vocabulary;
    kgen_sections *counter; /* NULL to read without counting */
    uint32_t batch_words;
    sentences batch;
    uint64_t sentence_count, word_count, bytes_read;
    progress progress;
} corpus;

/* Call corpus_close() whatever the outcome. The counter stays the caller's. */
bool corpus_open(job *j, word_rules rules, uint32_t batch_words, kgen_sections *counter, corpus *c);
void corpus_close(corpus *c);

/* The last sentences may wait for those of the next file, or for corpus_flush(). */
bool corpus_read(job *j, corpus *c, input *in);
bool corpus_flush(job *j, corpus *c);

#endif

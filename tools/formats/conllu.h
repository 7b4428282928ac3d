/* Treebanks in CoNLL-U (universaldependencies.org/format.html), a word at a time. Comments,
 * multiword tokens and empty nodes are passed over. */
#ifndef KGEN_FORMATS_CONLLU_H
#define KGEN_FORMATS_CONLLU_H

#include "tools/formats/input.h"

#include <stdint.h>

enum { CONLLU_MOST_LINE_BYTES = 1 << 20, CONLLU_MOST_SENTENCE_WORDS = 1 << 16 };

typedef struct {
    const char *bytes;
    size_t size;
} conllu_field;

typedef struct {
    uint32_t id;              /* 1 begins a sentence, and 0 ends the file */
    uint32_t head;            /* 0 for the root; known to be in the sentence once that has ended */
    conllu_field form, lemma; /* they last until the next word is read */
} conllu_word;

typedef struct {
    input *in;
    char *buffer, *at, *end;
    char line_end; /* 0 until the first is seen */
    bool drained;
    uint64_t line, bytes_read;
    uint32_t last_id, farthest_head;
    uint64_t farthest_line;
} conllu_reader;

/* The input stays the caller's. Call conllu_close() whatever the outcome. */
bool conllu_open(job *j, input *in, conllu_reader *r);
void conllu_close(conllu_reader *r);

bool conllu_next(job *j, conllu_reader *r, conllu_word *word);

/* The line of the latest word. */
location conllu_where(const conllu_reader *r);

#endif

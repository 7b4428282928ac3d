/* A counter's sections in the one order that depends on nothing but their text and counts. */
#ifndef KGEN_SECTIONS_TALLY_H
#define KGEN_SECTIONS_TALLY_H

#include "tools/sections/vocabulary.h"
#include "tools/verify/digest.h"

#include <kgen/sections.h>

typedef struct {
    const char *text, *escaped;
    uint32_t number; /* in the vocabulary */
} tally_word;

typedef struct {
    tally_word *words; /* in the order of their escaped text; the sections are numbered by it */
    size_t word_count;
    kgen_section *sections;
    size_t section_count;
} tally;

/* The caller frees t->sections, whatever the outcome. */
bool tally_take(job *j, kgen_sections *counter, const vocabulary *v, tally *t);

/* Writes the header and the first `rows` sections as TSV, and adds those bytes to the digest.
 * Either of `stream` and `d` may be NULL. */
void tally_write(const tally *t, size_t rows, FILE *stream, digest *d);

#endif

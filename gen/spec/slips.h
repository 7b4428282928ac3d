/* The mistakes that people make when they type YAML, and what to tell them. */
#ifndef KGEN_GEN_SPEC_SLIPS_H
#define KGEN_GEN_SPEC_SLIPS_H

#include "gen/spec/source.h"

/* Each returns the remedy, or NULL if the text does not show that kind of mistake. */

/* A character that a word processor puts in place of a plain one, or a stray separator. */
const char *slip_in_characters(const char *text);

/* `key:value` or `key = value` */
const char *slip_in_entry(job *j, const char *text);

/* A decimal comma, or separators of thousands. */
const char *slip_in_number(const char *text);

/* `128x128`, `1, 2` or `(1 2)`; a list whose commas split a formula or a number. */
const char *slip_in_list(job *j, const spec_node *node, size_t length);

/* Records the first mistake that explains a syntax error, in lines first..last, counted from 0.
 * Returns whether there was one. */
bool slip_in_lines(job *j, const source *s, size_t first, size_t last);

/* Records that a key is given twice, and returns false. */
bool fail_repeated(job *j, const char *key, location first, location second);

/* Records that `word`, a part of the key, is unknown in `place`, with a remedy if the key shows a
 * slip. Returns false. */
bool fail_unknown_key(job *j, const spec_node *key, const char *word, const char *place);

#endif

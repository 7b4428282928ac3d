/* Words that people type: matching them, and guessing what a wrong one was meant to be. Every list
 * of words ends with NULL. */
#ifndef KGEN_GEN_SPEC_WORDS_H
#define KGEN_GEN_SPEC_WORDS_H

#include "gen/support/job.h"

/* In any letter case, and with `-` for `_`. */
bool word_matches(const char *typed, const char *known);

/* Whether `typed` matches one of the words, and which. */
bool word_find(const char *typed, const char *const *words, size_t *index);

/* The word that `typed` is a likely slip for, or NULL. */
const char *word_nearest(const char *typed, const char *const *words);

/* "a, b or c" */
const char *words_join(job *j, const char *const *words);

/* Gives the standing error the nearest word as its remedy, or else all of them. Returns false. */
bool advise_nearest(job *j, const char *typed, const char *const *words);

/* word_find() for an option's value, with an error if it is no such word. Leaves *index alone if
 * the option was not given, and `typed` is NULL. */
bool option_choose(job *j, const char *option, const char *typed, const char *const *words,
                   size_t *index);

/* The user's text in quotes, cut short if it is long. */
const char *word_quote(job *j, const char *typed);

#endif

/* The inside of a counter. */
#ifndef KGEN_RUNTIME_SECTIONS_COUNTER_H
#define KGEN_RUNTIME_SECTIONS_COUNTER_H

#include "runtime/sections/table.h"

#include <kgen/sections.h>

_Static_assert(KGEN_SECTIONS_RIGHT == CONNECTOR_RIGHT, "connectors are stored as they are given");
_Static_assert(KGEN_SECTIONS_MOST_SENTENCE_WORDS == MOST_SENTENCE_WORDS, "the kernels check it");

struct kgen_sections {
    table table;
    uint64_t total;
    uint32_t tile_words;
    kgen_buffer *uploads[KGEN_SECTIONS_ARRAYS], *tile_sentences, *report;
};

/* No count can pass the total, so this guards them all. */
kgen_status counter_check_total(uint64_t total, uint64_t more, kgen_error *error);

/* Waits even after a failure, since transfers in flight still use the caller's memory. Returns the
 * first failure. */
kgen_status counter_finish(kgen_sections *counter, kgen_status status, kgen_error *error);

#endif

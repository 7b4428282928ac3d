/* Exact counts of sections, from a bundle of the sections family. Link kgen::sections.
 *
 * A section is a word with its connectors: for each of its links, the word at the other end and the
 * side on which that lies. Repeated links are kept, a link from a word to itself gives one left
 * connector, and a word without links gives no section. Words are numbers of the caller's choosing,
 * below 2^31.
 *
 * A counter is for one thread at a time, and every call waits for its stream. After a failure other
 * than KGEN_ERROR_DRIVER the counts are as they were before the call, and can still be exported. */
#ifndef KGEN_SECTIONS_H
#define KGEN_SECTIONS_H

#include <kgen/kgen.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kgen_sections kgen_sections;

/* A connector is a word, with this bit if it lies to the right. */
#define KGEN_SECTIONS_RIGHT 0x80000000u

#define KGEN_SECTIONS_MOST_SENTENCE_WORDS (1u << 16)

/* In one call. */
#define KGEN_SECTIONS_MOST_WORDS (1u << 28)
#define KGEN_SECTIONS_MOST_LINKS (1u << 29)

typedef struct kgen_section {
    uint64_t count;
    uint32_t word;
    uint32_t connector_count;
    const uint32_t *connectors; /* taken in any order, and exported in ascending order */
} kgen_section;

/* All 0 is the usual one. */
typedef struct kgen_sections_config {
    uint64_t max_device_bytes;  /* that the counter may hold at any moment; 0 for no limit */
    uint32_t dropped_hash_bits; /* up to 32, to force collisions: slower, with the same counts */
} kgen_sections_config;

/* `config` may be NULL. Fails with KGEN_ERROR_BUNDLE if the program is of another family. The
 * stream and the program must outlive *counter, which the caller destroys. */
KGEN_API kgen_status kgen_sections_create(kgen_stream *stream, kgen_program *program,
                                          const kgen_sections_config *config,
                                          kgen_sections **counter, kgen_error *error);
KGEN_API void kgen_sections_destroy(kgen_sections *counter);

/* Sentences, as four arrays of uint32_t. */
typedef enum kgen_sections_array {
    KGEN_SECTIONS_WORDS,       /* word_count words, sentence after sentence */
    KGEN_SECTIONS_WORD_STARTS, /* each sentence's first word, from 0; then word_count */
    KGEN_SECTIONS_LINKS,       /* link_count pairs of positions in their sentence, from 0 */
    KGEN_SECTIONS_LINK_STARTS, /* each sentence's first link, from 0; then link_count */
    KGEN_SECTIONS_ARRAYS
} kgen_sections_array;

typedef struct kgen_sections_batch {
    uint32_t sentence_count, word_count, link_count;
    /* Each array is on the device, or else, where its buffer is NULL, on the host. */
    const kgen_buffer *buffers[KGEN_SECTIONS_ARRAYS];
    const uint32_t *arrays[KGEN_SECTIONS_ARRAYS];
} kgen_sections_batch;

/* Counts the section of every linked word. The table grows as needed, or this fails with
 * KGEN_ERROR_MEMORY. Starts that are out of order, too long a sentence, a link that leaves its
 * sentence and a word of 2^31 or more are KGEN_ERROR_ARGUMENT, which names the first. */
KGEN_API kgen_status kgen_sections_add(kgen_sections *counter, const kgen_sections_batch *batch,
                                       kgen_error *error);

/* Adds sections that were counted elsewhere, which may repeat. Each needs a connector and a count;
 * that, or a total beyond 2^63 - 1, is KGEN_ERROR_ARGUMENT. */
KGEN_API kgen_status kgen_sections_merge(kgen_sections *counter, const kgen_section *sections,
                                         size_t section_count, kgen_error *error);

/* Sets the count of each of the sections, to 0 if it was never seen. */
KGEN_API kgen_status kgen_sections_look_up(kgen_sections *counter, kgen_section *sections,
                                           size_t section_count, kgen_error *error);

/* Every distinct section, in no fixed order. The caller passes *sections to free(), which frees
 * their connectors too. */
KGEN_API kgen_status kgen_sections_export(kgen_sections *counter, kgen_section **sections,
                                          size_t *section_count, kgen_error *error);

/* Forgets the counts, and keeps the memory. */
KGEN_API kgen_status kgen_sections_clear(kgen_sections *counter, kgen_error *error);

typedef struct kgen_sections_info {
    uint64_t total; /* the sum of the counts */
    uint64_t distinct;
    uint64_t device_bytes, peak_device_bytes;
} kgen_sections_info;

KGEN_API kgen_sections_info kgen_sections_describe(const kgen_sections *counter);

#ifdef __cplusplus
}
#endif
#endif

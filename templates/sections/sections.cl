/* From words and links to records for the table.
 *
 * A group takes a tile of consecutive words, wherever its sentences begin and end, and goes through
 * their links twice: to size each word's record, and to fill it. The schedule defines TILE_ITEMS,
 * TILE_WORDS and STAGED_WORDS. */
#include "prelude/prelude.h"
#include "sections/drop_in.cl"
#include "sections/insert.cl"
#include "sections/search.h"

#define WORDS_PER_ITEM (TILE_WORDS / TILE_ITEMS)
#define FIRST_CONNECTOR (RECORD_KEY + 1)

KGEN_INLINE bool starts_are_sound(__global const uint *starts, uint sentence, uint sentence_count,
                                  uint total)
{
    return starts[sentence] <= starts[sentence + 1] && (sentence > 0 || starts[0] == 0) &&
           (sentence + 1 < sentence_count || starts[sentence_count] == total);
}

/* Checks the sentences, and finds the first of each tile. The first and last tiles reach to the
 * ends, so that the links of a sentence without words are seen too. */
PLAIN_KERNEL sections_survey(__global const uint *word_starts, __global const uint *link_starts,
                             uint sentence_count, uint word_count, uint link_count, uint tile_words,
                             uint tile_count, __global uint *tile_sentences, __global uint *report)
{
    const uint i = get_global_id(0);
    if (i < sentence_count && !(starts_are_sound(word_starts, i, sentence_count, word_count) &&
                                starts_are_sound(link_starts, i, sentence_count, link_count) &&
                                word_starts[i + 1] - word_starts[i] <= MOST_SENTENCE_WORDS))
        atomic_max(report + BATCH_BAD_SENTENCE, ~i);
    if (i <= tile_count)
        tile_sentences[i] = i ? sentence_at(word_starts, 0, sentence_count - 1, i * tile_words) : 0;
}

typedef struct {
    __global const uint *words, *word_starts, *link_starts, *links;
    uint first_word, first_sentence, last_sentence, first_link, end_link;
    /* The tile's records. The first STAGED_WORDS are built in local memory and written out in
     * order; any more are built where they belong. So no number of connectors is too many. */
    __local uint *staged;
    __global uint *records;
} tile;

KGEN_INLINE uint tile_get(const tile *t, uint at)
{
    return KGEN_RARELY(at >= STAGED_WORDS) ? t->records[at] : t->staged[at];
}

KGEN_INLINE void tile_put(const tile *t, uint at, uint word)
{
    if (KGEN_RARELY(at >= STAGED_WORDS))
        t->records[at] = word;
    else
        t->staged[at] = word;
}

/* The positions in the batch of a link's words. False if one is outside its sentence. */
KGEN_INLINE bool find_ends(const tile *t, uint link, uint *left, uint *right)
{
    const uint a = t->links[2 * link], b = t->links[2 * link + 1];
    const uint sentence = sentence_at(t->link_starts, t->first_sentence, t->last_sentence, link);
    const uint start = t->word_starts[sentence];
    *left = start + min(a, b);
    *right = start + max(a, b);
    return max(a, b) < t->word_starts[sentence + 1] - start;
}

KGEN_INLINE void count_connectors(const tile *t, __local uint *counts, __global uint *report)
{
    for (uint link = t->first_link + get_local_id(0); link < t->end_link; link += TILE_ITEMS) {
        uint left, right;
        if (!find_ends(t, link, &left, &right)) {
            atomic_max(report + BATCH_BAD_LINK, ~link);
            continue;
        }
        if (right - t->first_word < TILE_WORDS)
            atomic_inc(counts + (right - t->first_word));
        if (left - t->first_word < TILE_WORDS && left != right)
            atomic_inc(counts + (left - t->first_word));
    }
}

KGEN_INLINE void place_connectors(const tile *t, __local uint *ends)
{
    for (uint link = t->first_link + get_local_id(0); link < t->end_link; link += TILE_ITEMS) {
        uint left, right;
        if (!find_ends(t, link, &left, &right))
            continue;
        const uint left_word = t->words[left], right_word = t->words[right];
        if (right - t->first_word < TILE_WORDS)
            tile_put(t, atomic_inc(ends + (right - t->first_word)), left_word);
        if (left - t->first_word < TILE_WORDS && left != right)
            tile_put(t, atomic_inc(ends + (left - t->first_word)), right_word | CONNECTOR_RIGHT);
    }
}

/* Shell's sort, with Knuth's gaps: plain insertion for the few connectors that most words have. */
KGEN_INLINE void sort_connectors(const tile *t, uint first, uint end)
{
    uint gap = 1;
    while (9 * gap < end - first && gap < 1 << 26)
        gap = 3 * gap + 1;
    for (; gap > 0; gap /= 3)
        for (uint i = first + gap; i < end; i++) {
            const uint moved = tile_get(t, i);
            uint at = i, before;
            for (; at >= first + gap && (before = tile_get(t, at - gap)) > moved; at -= gap)
                tile_put(t, at, before);
            tile_put(t, at, moved);
        }
}

/* Completes the record whose connectors are in place, and returns the state of its hash. */
KGEN_INLINE ulong finish_record(const tile *t, uint start, uint end, uint word)
{
    sort_connectors(t, start + FIRST_CONNECTOR, end);
    tile_put(t, start, 1);
    tile_put(t, start + 1, 0);
    tile_put(t, start + RECORD_LENGTH, end - start - RECORD_KEY);
    tile_put(t, start + RECORD_KEY, word);
    if (end % 2)
        tile_put(t, end, 0);
    ulong state = table_hash_step(0, word);
    for (uint at = start + FIRST_CONNECTOR; at < end; at++)
        state = table_hash_step(state, tile_get(t, at));
    return state;
}

KGEN_INLINE uint record_words(uint connectors)
{
    return connectors > 0 ? 2 * RECORD_UNITS(1 + connectors) : 0;
}

/* Appends a record for each linked word to the pool, after `used_units`, and writes TILE_WORDS
 * entries for each tile. */
__kernel __attribute__((reqd_work_group_size(TILE_ITEMS, 1, 1))) void
sections_extract(__global const uint *words, __global const uint *word_starts,
                 __global const uint *link_starts, __global const uint *links,
                 __global const uint *tile_sentences, __global uint *pool, uint used_units,
                 uint hash_mask, __global ulong *entries, __global uint *report)
{
    /* For each word, where its record starts and its next connector goes. */
    __local uint starts[TILE_WORDS], ends[TILE_WORDS];
    __local uint staged[STAGED_WORDS], tile_size, tile_records, tile_place;
    const uint item = get_local_id(0), group = get_group_id(0);
    tile t = {words,
              word_starts,
              link_starts,
              links,
              group * TILE_WORDS,
              tile_sentences[group],
              tile_sentences[group + 1],
              0,
              0,
              staged,
              pool};
    if (!report[BATCH_BAD_SENTENCE]) {
        t.first_link = link_starts[t.first_sentence];
        t.end_link = link_starts[t.last_sentence + 1];
    }
    for (uint w = item; w < TILE_WORDS; w += TILE_ITEMS)
        ends[w] = 0;
    if (item == 0)
        tile_size = tile_records = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    count_connectors(&t, ends, report);
    barrier(CLK_LOCAL_MEM_FENCE);

    uint size = 0, records = 0;
    for (uint k = 0; k < WORDS_PER_ITEM; k++) {
        size += record_words(ends[item + k * TILE_ITEMS]);
        records += ends[item + k * TILE_ITEMS] > 0;
    }
    uint start = atomic_add(&tile_size, size);
    atomic_add(&tile_records, records);
    for (uint k = 0; k < WORDS_PER_ITEM; k++) {
        const uint w = item + k * TILE_ITEMS, connectors = ends[w];
        starts[w] = start;
        ends[w] = start + FIRST_CONNECTOR;
        start += record_words(connectors);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (item == 0) {
        atomic_add(report + BATCH_RECORDS, tile_records);
        tile_place = used_units + atomic_add(report + BATCH_UNITS, tile_size / 2);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    t.records = pool + 2 * (size_t)tile_place;
    place_connectors(&t, ends);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    /* A work-item's entries are neighbours, as its records are. */
    for (uint k = 0; k < WORDS_PER_ITEM; k++) {
        const uint w = item + k * TILE_ITEMS;
        ulong entry = NO_ENTRY;
        if (ends[w] > starts[w] + FIRST_CONNECTOR) {
            const uint word = words[t.first_word + w];
            if (word >= CONNECTOR_RIGHT)
                atomic_max(report + BATCH_BAD_WORD, ~(t.first_word + w));
            entry = table_entry(finish_record(&t, starts[w], ends[w], word), hash_mask,
                                tile_place + starts[w] / 2);
        }
        entries[t.first_word + item * WORDS_PER_ITEM + k] = entry;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint at = item; at < min(tile_size, (uint)STAGED_WORDS); at += TILE_ITEMS)
        t.records[at] = staged[at];
}

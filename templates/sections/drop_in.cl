/* The drop-in entry points, for hosts of OpenCog's section pool. SECTION_CAPACITY sizes the pool
 * and SECTION_HT_CAPACITY the table in front of it. Here a section is its 64-bit key. */
#include "prelude/prelude.h"
#include "sections/search.h"

#define DROP_IN_NO_KEY (~0ul)

/* A slot's value is the section's index in the pool. Until the work-item that claimed the slot has
 * put it there, others count themselves down from DROP_IN_NO_VALUE and leave; it takes their number
 * in exchange for the index. So none of them waits. */
#define DROP_IN_NO_VALUE 0xffffffffu
#define DROP_IN_NO_ROOM 0x7fffffffu

/* The ABI has no status, so these are set in *total_sections. */
#define DROP_IN_COUNTS_LOST 0x80000000u
#define DROP_IN_LINKS_IGNORED 0x40000000u

typedef struct {
    __global const uint *words, *ends_a, *ends_b;
    uint length, link_count;
} drop_in_sentence;

/* FNV-1a over the sorted connectors. Each pass through the links picks out the next, so they need
 * no storage. False if the word has none. */
KGEN_INLINE bool drop_in_disjunct(const drop_in_sentence *s, uint position, ulong *disjunct,
                                  __global uint *total_sections)
{
    ulong hash = 0xcbf29ce484222325ul, least = 0;
    for (bool more = true; more;) {
        ulong next = ~0ul;
        uint repeats = 0, left = 0;
        for (uint link = 0; link < s->link_count; link++) {
            const uint a = s->ends_a[link], b = s->ends_b[link];
            if (max(a, b) >= s->length) {
                if (position == 0)
                    atomic_or(total_sections, DROP_IN_LINKS_IGNORED);
            } else if (a == position || b == position) {
                const uint partner = a == position ? b : a;
                const ulong connector = (ulong)(partner > position) << 32 | s->words[partner];
                if (connector < least)
                    continue;
                left++;
                repeats = connector < next ? 1 : repeats + (connector == next);
                next = min(next, connector);
            }
        }
        if (left == 0)
            return false;
        for (uint k = 0; k < repeats; k++)
            hash = (hash ^ ((ulong)(uint)next << 1 | next >> 32)) * 0x100000001b3ul;
        least = next + 1;
        more = left > repeats;
    }
    *disjunct = hash == DROP_IN_NO_KEY ? 0 : hash;
    return true;
}

KGEN_INLINE ulong drop_in_scramble(ulong x)
{
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9ul;
    x = (x ^ x >> 27) * 0x94d049bb133111ebul;
    return x ^ x >> 31;
}

/* Whole numbers add exactly in any order. A swap fails only because another one succeeded. */
KGEN_INLINE void drop_in_count(__global double *count, uint amount)
{
    ulong expected, found = 0;
    do {
        expected = found;
        found = atom_cmpxchg((__global ulong *)count, expected,
                             as_ulong(as_double(expected) + (double)amount));
    } while (found != expected);
}

/* The slot's index, or else a value above DROP_IN_NO_ROOM once this word is counted in it. */
KGEN_INLINE uint drop_in_index_or_leave(__global uint *value)
{
    uint expected, found = DROP_IN_NO_VALUE;
    do {
        expected = found;
        found = atomic_cmpxchg(value, expected, expected - 1);
    } while (found != expected && found > DROP_IN_NO_ROOM);
    return found;
}

/* A work-item to each word. Sentences must be in the order of their words. */
__kernel void extract_sections(__global const uint *flat_words, __global const uint *sent_offsets,
                               __global const uint *sent_lengths, uint num_sentences,
                               uint total_words, __global const uint *edge_p1,
                               __global const uint *edge_p2, __global const uint *edge_offsets,
                               __global const uint *edge_counts, __global ulong *sht_keys,
                               __global uint *sht_values, __global uint *sec_word,
                               __global ulong *sec_disjunct_hash, __global double *sec_count,
                               __global uint *sec_next_free, __global uint *total_sections)
{
    const size_t i = get_global_id(0);
    if (i >= total_words || num_sentences == 0)
        return;
    const uint sentence = sentence_at(sent_offsets, 0, num_sentences - 1, (uint)i);
    const uint start = sent_offsets[sentence], first_link = edge_offsets[sentence];
    const drop_in_sentence s = {flat_words + start, edge_p1 + first_link, edge_p2 + first_link,
                                min(sent_lengths[sentence], total_words - start),
                                edge_counts[sentence]};
    ulong disjunct;
    if (i < start || !drop_in_disjunct(&s, (uint)i - start, &disjunct, total_sections))
        return;
    ulong key = disjunct ^ flat_words[i] * 0x9e3779b97f4a7c15ul;
    key = key == DROP_IN_NO_KEY ? 0 : key;

    /* Once the pool is full no more slots are claimed, which keeps searches short. */
    const bool may_claim = atomic_add(sec_next_free, 0) < SECTION_CAPACITY;
    uint slot = (uint)(drop_in_scramble(key) % SECTION_HT_CAPACITY),
         slots_left = SECTION_HT_CAPACITY;
    ulong held;
    while ((held = atom_cmpxchg(sht_keys + slot, DROP_IN_NO_KEY,
                                may_claim ? key : DROP_IN_NO_KEY)) != DROP_IN_NO_KEY &&
           held != key && --slots_left > 0)
        slot = (slot + 1) % SECTION_HT_CAPACITY;

    uint index = DROP_IN_NO_ROOM, amount = 1;
    if (held == key) {
        index = drop_in_index_or_leave(sht_values + slot);
    } else if (held == DROP_IN_NO_KEY && may_claim) {
        index = atomic_inc(sec_next_free);
        if (index < SECTION_CAPACITY) {
            sec_word[index] = flat_words[i];
            sec_disjunct_hash[index] = disjunct;
            atomic_inc(total_sections);
        } else {
            atomic_min(sec_next_free, (uint)SECTION_CAPACITY);
            index = DROP_IN_NO_ROOM;
        }
        amount += DROP_IN_NO_VALUE - atomic_xchg(sht_values + slot, index);
    }
    if (index < SECTION_CAPACITY)
        drop_in_count(sec_count + index, amount);
    else if (index <= DROP_IN_NO_ROOM)
        atomic_or(total_sections, DROP_IN_COUNTS_LOST);
}

__kernel void read_sections(__global const uint *sec_word, __global const ulong *sec_disjunct_hash,
                            __global const double *sec_count, __global uint *out_word,
                            __global ulong *out_disjunct_hash, __global double *out_count,
                            uint num_sections)
{
    const size_t i = get_global_id(0);
    if (i >= num_sections)
        return;
    out_word[i] = sec_word[i];
    out_disjunct_hash[i] = sec_disjunct_hash[i];
    out_count[i] = sec_count[i];
}

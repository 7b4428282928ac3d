/* The index, which spares a step from reading most segments.
 *
 * INDEX has a row for each source column (or run of them), with a bit for each segment that has a
 * synapse from it; SEGMENT_REPEATS counts the synapses that share a bit with another. So the bits
 * of the active columns and the repeats add up to no less than a segment's active synapses.
 *
 * Each bit of a segment is in another line of memory, so only those that change are touched. */

#define NO_ROW (~0u)

KGEN_INLINE __global uchar *repeats_of(const context *c, uint slot)
{
    return (__global uchar *)ARRAY(c, SEGMENT_REPEATS) + slot;
}

KGEN_INLINE uint row_of(uint from)
{
    return from >> (CELL_SHIFT + INDEX_SHIFT);
}

KGEN_INLINE __global uint *index_word(const context *c, uint slot, uint row)
{
    return ARRAY(c, INDEX) + row * SEGMENT_WORDS + slot / 32;
}

KGEN_INLINE uint fetch_or(__global uint *word, uint bits)
{
#if GROUP_ITEMS == 1
    uint old = *word;
    *word = old | bits;
    return old;
#else
    return atomic_or(word, bits);
#endif
}

KGEN_INLINE void unindex_all(const context *c, segment *g)
{
    EACH_OWN(k) {
        if (!g->indexed[k])
            continue;
        chunk sources = load_sources(c, g->slot, own_chunk(c, k));
        EACH_SYNAPSE(i)
            if (g->indexed[k] >> i & 1)
                AND(index_word(c, g->slot, row_of(sources.at[i])), ~(1u << g->slot % 32));
        g->indexed[k] = 0;
    }
    if (member(c) == 0)
        *repeats_of(c, g->slot) = 0;
}

/* The row of some synapse that has died but is still indexed, the same for the whole squad. */
KGEN_INLINE uint next_dead_row(const context *c, const segment *g)
{
    uint row = NO_ROW;
    EACH_OWN(k) {
        uint dead = g->indexed[k] & ~g->live[k];
        if (dead)
            row = row_of(sources_at(c, g->slot, own_chunk(c, k))[lowest_bit(dead)]);
    }
    return (uint)squad_least(row);
}

/* Returns by how many the repeats fall. */
KGEN_INLINE uint unindex_row(const context *c, segment *g, uint row)
{
    uint counts = 0;
    EACH_OWN(k) {
        if (!g->indexed[k])
            continue;
        chunk sources = load_sources(c, g->slot, own_chunk(c, k));
        uint sharing = 0;
        EACH_SYNAPSE(i)
            sharing |= row_of(sources.at[i]) == row ? 1u << i : 0;
        uint dead = sharing & g->indexed[k] & ~g->live[k];
        counts += popcount(dead) + (popcount(sharing & g->live[k]) << 16);
        g->indexed[k] ^= dead;
    }
    counts = squad_sum(counts);
    bool emptied = counts >> 16 == 0;
    if (emptied && member(c) == 0)
        AND(index_word(c, g->slot, row), ~(1u << g->slot % 32));
    return (counts & 0xffff) - emptied;
}

/* Takes the dead synapses out of the index, before their sources are overwritten. */
KGEN_INLINE void bury(const context *c, segment *g)
{
    if (g->size == 0)
        unindex_all(c, g);
    ROLLED
    for (uint row; (row = next_dead_row(c, g)) != NO_ROW;)
        g->more_repeats -= unindex_row(c, g, row);
    EACH_OWN(k)
        g->connected[k] &= g->live[k];
}

/* Enters the synapses that have grown since bury(). */
KGEN_INLINE void index_growth(const context *c, segment *g)
{
    uint bit = 1u << g->slot % 32, repeats = 0;
    squad_meet();
    EACH_OWN(k) {
        uint fresh = g->live[k] & ~g->indexed[k], words[CHUNK];
        if (!fresh)
            continue;
        chunk sources = load_sources(c, g->slot, own_chunk(c, k));
        EACH_SYNAPSE(i)
            words[i] =
                fresh >> i & 1 ? fetch_or(index_word(c, g->slot, row_of(sources.at[i])), bit) : 0;
        EACH_SYNAPSE(i)
            repeats += (words[i] & bit) != 0;
    }
    g->more_repeats += squad_sum(repeats);
}

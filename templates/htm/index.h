/* The index, which spares a step from reading most segments.
 *
 * INDEX has a row for each source column (or run of them), with a bit for each segment that has a
 * synapse from it; SEGMENT_REPEATS counts the synapses that share a bit with another. So the bits
 * of the active columns and the repeats add up to no less than a segment's active synapses. */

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

/* A carry into the next byte is given back by the end of the phase. */
KGEN_INLINE void add_to_byte(__global uint *words, uint place, int amount)
{
#if GROUP_ITEMS == 1
    ((__global uchar *)words)[place] += amount;
#else
    atomic_add(&words[place / 4], (uint)amount << place % 4 * 8);
#endif
}

/* Another synapse may share a dead one's bit, so a segment that loses or gains any leaves the index
 * whole, before their sources are overwritten, and enters it again later. */
KGEN_INLINE void bury(const context *c, segment *g, bool grows)
{
    uint lost = grows;
    EACH_OWN(k)
        lost |= g->indexed[k] & ~g->live[k];
    if (!squad_sum(lost))
        return;
    EACH_OWN(k) {
        g->connected[k] &= g->live[k];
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

/* Enters the segments that the last step took out. */
KGEN_INLINE void index_changes(const context *c)
{
    enum { AT_ONCE = GROUP_ITEMS == 1 ? CHUNK : EAGER ? 8 : 4, PIECES = SYNAPSE_SLOTS / AT_ONCE };
    uint count = c->s->changed_count * PIECES;
    SHARE(item, count, c->team) {
        uint slot = candidate(c, item / PIECES), first = item % PIECES * AT_ONCE;
        uint live = *masks_at(c, slot, first / CHUNK) >> first % CHUNK;
        uint bit = 1u << slot % 32, from[AT_ONCE], words[AT_ONCE], repeats = 0;
        KGEN_UNROLL
        for (int i = 0; i < AT_ONCE; i++)
            from[i] = sources_at(c, slot, 0)[first + i];
        KGEN_UNROLL
        for (int i = 0; i < AT_ONCE; i++)
            words[i] = live >> i & 1 ? fetch_or(index_word(c, slot, row_of(from[i])), bit) : 0;
        KGEN_UNROLL
        for (int i = 0; i < AT_ONCE; i++)
            repeats += (words[i] & bit) != 0;
        if (repeats)
            add_to_byte(ARRAY(c, SEGMENT_REPEATS), slot, repeats);
    }
}

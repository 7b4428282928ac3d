/* How a squad changes the synapses of one segment. */

/* Which of 64 winner cells, from number `first` on, the segment has. */
KGEN_INLINE ulong winners_present(const context *c, segment *g, uint first)
{
    const SHARED scratch *s = c->s;
    ulong present = 0;
    EACH_OWN(k) {
        if (!g->marked[k])
            continue;
        chunk sources = load_sources(c, g->slot, own_chunk(c, k));
        uint kept = 0;
        EACH_SYNAPSE(i) {
            bool active = g->marked[k] >> i & 1;
            uint from = active ? sources.at[i] : s->winners[0], cell = from & CELL_MASK;
            uint rank = s->rank_before[from >> CELL_SHIFT], cells = s->before.winner_cells[rank];
            uint place = s->first_winner[rank] + bits_below(cells, cell) - first;
            uint winner = active & cells >> cell & 1;
            kept |= winner << i;
            present |= (ulong)(winner & (place < 64)) << place % 64;
        }
        g->marked[k] = kept;
    }
    return (ulong)squad_sum(present >> 32) << 32 | squad_sum((uint)present);
}

/* No two weights are equal, so each turn finds the next, and the last bounds them all. */
KGEN_INLINE void drop_weakest(const context *c, segment *g, uint count)
{
    weight weights[OWN_CHUNKS][CHUNK], bound = 0;
    EACH_OWN(k) {
        uint number = min(own_chunk(c, k), CHUNKS - 1u), eligible = g->live[k] & ~g->marked[k];
        chunk sources = load_sources(c, g->slot, number), p = load_permanences(c, g->slot, number);
        EACH_SYNAPSE(i)
            weights[k][i] = eligible >> i & 1 ? (weight)p.at[i] << 8 * SOURCE_BYTES | sources.at[i]
                                              : ~(weight)0;
    }
    g->size -= count;
    ROLLED
    for (; count; count--) {
        weight gap = ~(weight)0;
        EACH_OWN(k)
            EACH_SYNAPSE(i)
                gap = min(gap, weights[k][i] - bound);
        bound += squad_least(gap) + 1;
    }
    EACH_OWN(k)
        EACH_SYNAPSE(i)
            g->live[k] &= weights[k][i] < bound ? ~(1u << i) : ~0u;
}

/* Chris Wellons's lowbias32. */
KGEN_INLINE uint mixed(uint x)
{
    x = (x ^ x >> 16) * 0x7feb352du;
    x = (x ^ x >> 15) * 0x846ca68bu;
    return x ^ x >> 16;
}

/* Selection sampling (Knuth's algorithm S) of `wanted` among the `left` winner cells that the
 * segment lacks. This decides about the next `count`, at most 32, and returns a bit for each. */
KGEN_INLINE uint draw(uint key, uint count, uint left, uint wanted)
{
    uint drawn = 0;
    ROLLED
    for (uint next = 0; next < count && wanted; next += 4) {
        KGEN_UNROLL
        for (uint i = next; i < next + 4; i++) {
            uint take = (i < count) & (mul_hi(mixed(key + left - i), left - i) < wanted);
            drawn |= take << i;
            wanted -= take;
        }
    }
    return drawn;
}

/* Gives the first holes to the drawn cells: bit n of `drawn` stands for the n-th of `lacking`. */
KGEN_INLINE void connect(const context *c, segment *g, uint first, uint lacking, uint drawn)
{
    uint earlier = 0, count = popcount(drawn);
    EACH_OWN(k) {
        uint number = own_chunk(c, k), holes = number < CHUNKS ? ~g->live[k] & CHUNK_MASK : 0;
        uint total = popcount(holes), skipped = earlier + squad_scan(c, &total), mine = drawn;
        earlier += total;
        if (skipped >= count || !holes)
            continue;
        mine &= ~0u << nth_bit(drawn, skipped);
        ROLLED
        for (; mine && holes; mine &= mine - 1, holes &= holes - 1) {
            uint hole = lowest_bit(holes);
            sources_at(c, g->slot, number)[hole] =
                c->s->winners[first + nth_bit(lacking, lowest_bit(mine))];
            permanences_at(c, g->slot, number)[hole] = c->rules.initial;
            g->live[k] |= 1u << hole;
            g->active[k] |= 1u << hole;
            g->connected[k] |= (uint)(c->rules.initial >= c->rules.connected) << hole;
        }
    }
}

/* Also brings the index up to date, whether or not any synapse is wanted. */
KGEN_INLINE void grow(const context *c, segment *g, uint wanted)
{
    uint winners = c->s->before.winner_count, left = 0;
    uint key = mixed(mixed(c->rules.seed + 0x9e3779b9u * lesson(c)) + g->slot);
    ulong present = 0;
    bool grows = wanted > 0;
    ROLLED
    for (uint first = 0; first == 0 || wanted; first += 32, present >>= 32) {
        if (wanted && first % 64 == 0)
            present = winners_present(c, g, first);
        if (wanted && first == 0) {
            uint kept = 0;
            EACH_OWN(k)
                kept += popcount(g->marked[k]);
            kept = squad_sum(kept);
            left = winners - kept;
            wanted = min(min(wanted, left), MAX_SYNAPSES - kept);
            if (g->size + wanted > MAX_SYNAPSES)
                drop_weakest(c, g, g->size + wanted - MAX_SYNAPSES);
        }
        if (first == 0)
            bury(c, g);
        if (!wanted)
            break;
        uint lacking = ~(uint)present & ~0u >> (32 - min(winners - first, 32u));
        uint drawn = draw(key, popcount(lacking), left, wanted);
        if (drawn)
            connect(c, g, first, lacking, drawn);
        left -= popcount(lacking);
        wanted -= popcount(drawn);
    }
    if (grows)
        index_growth(c, g);
    if (g->more_repeats && member(c) == 0)
        *repeats_of(c, g->slot) += g->more_repeats;
}

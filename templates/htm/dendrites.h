/* Finding the segments that match: the index gives candidates, and squads test them. */

/* One list of slots holds first the candidates for a match, and then those to be punished. */
KGEN_INLINE uint candidate(const context *c, uint k)
{
    return KGEN_RARELY(k >= SHORTLIST) ? ARRAY(c, CANDIDATES)[k] : c->s->shortlist[k];
}

KGEN_INLINE void set_candidate(const context *c, uint k, uint slot)
{
    if (KGEN_RARELY(k >= SHORTLIST))
        ARRAY(c, CANDIDATES)[k] = slot;
    else
        c->s->shortlist[k] = slot;
}

KGEN_INLINE void list_candidates(const context *c, uint w, uint strand, const uint hits[8])
{
    uint passed = 0, first = 32 * w + strand;
    KGEN_UNROLL
    for (int i = 0; i < 8; i++) {
        uint most = hits[i] + *repeats_of(c, first + 4 * i);
        passed |= (uint)((hits[i] != 0) & (most >= c->rules.min_threshold)) << i;
    }
    if (!passed)
        return;
    ROLLED
    for (uint at = FETCH_ADD(&c->s->candidate_count, popcount(passed)); passed;
         passed &= passed - 1)
        set_candidate(c, at++, first + 4 * lowest_bit(passed));
}

/* If the same cells are active again, only the last step's matches and new segments can match. */
KGEN_INLINE void recall_candidates(const context *c)
{
    uint count = c->s->old_matches;
    SHARE(k, count, turned(c->team, c->team.lanes / 2))
        set_candidate(c, k, ARRAY(c, MATCHES)[k] & SLOT_MASK);
    if (is_leader(c))
        c->s->candidate_count = count;
}

/* A match is the slot, then its synapses from active cells, then this. */
#define PREDICTS (1u << 31)

KGEN_INLINE void add_match(const context *c, uint match)
{
    uint k = FETCH_ADD(&c->s->match_count, 1u);
    ARRAY(c, MATCHES)[k] = match;
}

/* A candidate on its way from memory. Past the end of the list it has no synapse. */
typedef struct {
    uint slot, masks[OWN_CHUNKS];
    packed_chunk sources[OWN_CHUNKS];
} probe;

KGEN_INLINE void request_masks(const context *c, probe *p, uint place, uint count)
{
    p->slot = place < count ? candidate(c, place) : 0;
    EACH_OWN(k)
        p->masks[k] = place < count ? *masks_at(c, p->slot, own_chunk(c, k)) : 0;
}

/* If no cell has moved, the marks still hold, and stand in for the sources. */
KGEN_INLINE void request_sources(const context *c, probe *p, bool moved)
{
    EACH_OWN(k) {
        if (!moved && p->masks[k])
            p->sources[k].quads[0].x = *marks_at(c, p->slot, own_chunk(c, k));
        else if (p->masks[k])
            p->sources[k] = load_packed(sources_at(c, p->slot, own_chunk(c, k)), SOURCE_BYTES);
    }
}

KGEN_INLINE void test_segment(const context *c, const probe *p, bool moved)
{
    uint active[OWN_CHUNKS], counts = 0;
    EACH_OWN(k) {
        uint masks = p->masks[k];
        active[k] = !masks  ? 0
                    : moved ? active_sources(c, &p->sources[k])
                            : p->sources[k].quads[0].x;
        active[k] &= masks;
        counts += popcount(active[k]) + (popcount(active[k] & masks >> CHUNK) << 16);
    }
    counts = squad_sum_abreast(counts);
    uint potential = counts & 0xffff, connected = counts >> 16;
    if (potential < c->rules.min_threshold)
        return;
    if (moved)
        EACH_OWN(k)
            *marks_at(c, p->slot, own_chunk(c, k)) = active[k];
    if (member(c) == 0)
        add_match(c, (connected >= c->rules.activation_threshold ? PREDICTS : 0) |
                         potential << SLOT_BITS | p->slot);
}

/* While a squad tests one candidate, the sources of its next are on their way, and the masks of the
 * one after. */
KGEN_INLINE void test_segments(const context *c)
{
    team squads = squads_of(c->team);
    uint count = c->s->candidate_count;
    bool moved = c->s->moved;
    uint place = squads.lane, end = count + place % ABREAST;
    if (place >= end)
        return;
    probe now = {0}, next = {0}, later = {0};
    if (LOOKS_AHEAD) {
        request_masks(c, &next, place, count);
        request_masks(c, &later, place + squads.lanes, count);
        request_sources(c, &next, moved);
    }
    ROLLED
    for (; place < end; place += squads.lanes) {
        if (LOOKS_AHEAD) {
            now = next;
            next = later;
            request_masks(c, &later, place + 2 * squads.lanes, count);
            request_sources(c, &next, moved);
        } else {
            request_masks(c, &now, place, count);
            request_sources(c, &now, moved);
        }
        test_segment(c, &now, moved);
    }
}

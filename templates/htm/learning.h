/* How the temporal memory learns: punishing the matches of inactive columns, and carrying out
 * tasks. */

/* Of two 16-bit numbers in a word, which are at least `least`: the top bit of each half says. */
KGEN_INLINE uint pair_reaches(uint pair, uint least)
{
    uint both = least * 0x10001, rest = (pair | 0x80008000) - (both & 0x7fff7fff);
    return (pair & ~both) | (~(pair ^ both) & rest);
}

/* Far more segments are punished than reinforced, so this takes their synapses two at a time.
 * Those that it takes to 0 stay live until a task cleans up. */
KGEN_INLINE uint punish_chunk(const context *c, uint slot, uint number, uint masks, uint active,
                              const packed_chunk *p)
{
    __global uint4 *at = (__global uint4 *)permanences_at(c, slot, number);
    uint4 low = p->quads[0], high = p->quads[1];
    uint pairs[] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
    uint loss = c->rules.punishment, survive = 0, stay = 0;
    KGEN_UNROLL
    for (int i = 0; i < CHUNK / 2; i++) {
        uint even = 0x10001u << 2 * i;
        survive |= pair_reaches(pairs[i], loss + 1) >> (15 - 2 * i) & even;
        stay |=
            pair_reaches(pairs[i], min(c->rules.connected + loss, 0xffffu)) >> (15 - 2 * i) & even;
    }
    uint hit = (active | active << 15) & survive;
    KGEN_UNROLL
    for (int i = 0; i < CHUNK / 2; i++)
        pairs[i] -= (hit >> 2 * i & 0x10001) * loss;
    at[0] = (uint4)(pairs[0], pairs[1], pairs[2], pairs[3]);
    at[1] = (uint4)(pairs[4], pairs[5], pairs[6], pairs[7]);
    uint loosened = masks & (active & ~(stay | stay >> 15)) << CHUNK;
    if (loosened)
        *masks_at(c, slot, number) = masks ^ loosened;
    uint spent = active & ~(survive | survive >> 15);
    ROLLED
    for (uint bits = spent; bits; bits &= bits - 1)
        permanences_at(c, slot, number)[lowest_bit(bits)] = 0;
    return spent;
}

/* A segment to be punished, on its way from memory as a probe is. */
typedef struct {
    uint slot, marks[OWN_CHUNKS], masks[OWN_CHUNKS];
    packed_chunk permanences[OWN_CHUNKS];
} culprit;

KGEN_INLINE void request_marks(const context *c, culprit *p, uint place, uint count)
{
    p->slot = place < count ? candidate(c, place) : 0;
    EACH_OWN(k) {
        p->marks[k] = place < count ? *marks_at(c, p->slot, own_chunk(c, k)) : 0;
        p->masks[k] = place < count ? *masks_at(c, p->slot, own_chunk(c, k)) : 0;
    }
}

KGEN_INLINE void request_permanences(const context *c, culprit *p)
{
    EACH_OWN(k)
        if (p->marks[k] & p->masks[k])
            p->permanences[k] = load_packed(permanences_at(c, p->slot, own_chunk(c, k)), 2);
}

KGEN_INLINE void punish(const context *c, const culprit *p)
{
    uint spent = 0;
    EACH_OWN(k) {
        uint active = p->marks[k] & p->masks[k];
        if (active)
            spent |=
                punish_chunk(c, p->slot, own_chunk(c, k), p->masks[k], active, &p->permanences[k]);
    }
    if (squad_sum_abreast(spent) && member(c) == 0)
        add_task(c, CLEAN_UP, p->slot, 0);
}

KGEN_INLINE void punish_segments(const context *c)
{
    team squads = squads_of(c->team);
    uint count = c->s->punished_count;
    uint place = squads.lane, end = count + place % ABREAST;
    if (place >= end)
        return;
    culprit now = {0}, next = {0}, later = {0};
    if (LOOKS_AHEAD) {
        request_marks(c, &next, place, count);
        request_marks(c, &later, place + squads.lanes, count);
        request_permanences(c, &next);
    }
    ROLLED
    for (; place < end; place += squads.lanes) {
        if (LOOKS_AHEAD) {
            now = next;
            next = later;
            request_marks(c, &later, place + 2 * squads.lanes, count);
            request_permanences(c, &next);
        } else {
            request_marks(c, &now, place, count);
            request_permanences(c, &now);
        }
        punish(c, &now);
    }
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

/* The pool's own records of a segment that ends, of one that begins, or of both in one slot. */
KGEN_INLINE void replace_segment(const context *c, uint slot, bool begins, uint rank)
{
    SHARED scratch *s = c->s;
    uint bit = 1u << slot % 32;
    if (atomic_and(&s->live[slot / 32], ~bit) & bit)
        add_to_byte(ARRAY(c, CELL_SEGMENTS), ARRAY(c, SEGMENT_CELLS)[slot], -1);
    if (!begins)
        return;
    uint cell = s->now.columns[rank] << CELL_SHIFT | lowest_bit(s->now.winner_cells[rank]);
    ARRAY(c, SEGMENT_CELLS)[slot] = cell;
    ARRAY(c, SEGMENT_USED)[slot] = lesson(c);
    add_to_byte(ARRAY(c, CELL_SEGMENTS), cell, 1);
    OR(&s->live[slot / 32], bit);
    RAISE(&s->extent, slot + 1);
}

KGEN_INLINE void carry_out(const context *c, uint task)
{
    const rules *r = &c->rules;
    uint kind = task >> 30, slot = task & SLOT_MASK, number = task >> SLOT_BITS & 2047, size = 0;
    int gain = kind == REINFORCE ? r->gain : 0, loss = kind == REINFORCE ? r->loss : 0;
    segment g;
    EACH_OWN(k) {
        uint masks = *masks_at(c, slot, own_chunk(c, k));
        uint active = kind == RENEW ? 0 : *marks_at(c, slot, own_chunk(c, k));
        g.indexed[k] = masks & CHUNK_MASK;
        masks = masks && kind != RENEW ? adapt(c, slot, own_chunk(c, k), active, gain, -loss) : 0;
        g.live[k] = g.indexed[k] & masks;
        g.connected[k] = g.live[k] & masks >> CHUNK;
        g.marked[k] = g.active[k] = g.live[k] & active;
        size += popcount(g.live[k]);
    }
    g.slot = slot;
    g.more_repeats = 0;
    g.size = squad_sum(size);
    uint wanted = kind == REINFORCE ? max(r->new_synapses, number) - number : 0;
    if (g.size < r->min_threshold) {
        EACH_OWN(k)
            g.live[k] = g.marked[k] = 0;
        g.size = 0;
        wanted = kind == RENEW ? r->new_synapses : 0;
        if (member(c) == 0)
            replace_segment(c, slot, kind == RENEW, number);
    }
    grow(c, &g, wanted);

    EACH_OWN(k) {
        *masks_at(c, slot, own_chunk(c, k)) = g.connected[k] << CHUNK | g.live[k];
        *marks_at(c, slot, own_chunk(c, k)) = g.live[k] & g.active[k];
    }
    if (kind == RENEW && member(c) == 0)
        add_match(c, slot);
}

/* The temporal memory. Its phases list tasks, at most one for each segment, and the last of them
 * carries the tasks out. */

#define ALL_CELLS (~0u >> (32 - CELLS))

/* A task is the slot, then a number, then the kind. The number is the segment's synapses from
 * active cells or, to renew it, the rank of the column that takes the slot. */
enum { REINFORCE, CLEAN_UP, RENEW };

KGEN_INLINE void add_task(const context *c, uint kind, uint slot, uint number)
{
    ARRAY(c, TASKS)[FETCH_ADD(&c->s->task_count, 1u)] = kind << 30 | number << SLOT_BITS | slot;
}

KGEN_INLINE void list_winner_cells(const context *c, uint rank)
{
    SHARED scratch *s = c->s;
    uint at = 0;
    _Pragma("unroll 8") for (uint lower = 0; lower < rank; lower++) at +=
        popcount(s->now.winner_cells[lower]);
    s->first_winner[rank] = at;
    ROLLED
    for (uint bits = s->now.winner_cells[rank]; bits; bits &= bits - 1)
        s->winners[at++] = s->now.columns[rank] << CELL_SHIFT | lowest_bit(bits);
}

/* The step that has ended becomes the one before. */
KGEN_INLINE void advance(const context *c)
{
    SHARED scratch *s = c->s;
    SHARE(rank, MOST_ACTIVE, turned(c->team, 96)) {
        uint old = s->before.columns[rank];
        if (old != NO_COLUMN && !has_bit(s->chosen, old))
            s->cells_before[old] = 0;
        bool used = rank < s->now.count;
        uint column = s->before.columns[rank] = used ? s->now.columns[rank] : NO_COLUMN;
        s->before.active_cells[rank] = used ? s->now.active_cells[rank] : 0;
        s->before.winner_cells[rank] = used ? s->now.winner_cells[rank] : 0;
        s->index_rows[rank] = used ? column >> INDEX_SHIFT : INDEX_ROWS;
        if (used) {
            s->cells_before[column] = s->now.active_cells[rank];
            s->rank_before[column] = rank;
            list_winner_cells(c, rank);
        }
    }
    if (is_leader(c)) {
        s->before.count = s->now.count;
        s->before.winner_count = s->now.winner_count;
    }
}

/* Dendrites ---------------------------------------------------------------------------------- */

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

/* A match is the slot, then its synapses from active cells, then this. */
#define PREDICTS (1u << 31)

KGEN_INLINE void test_segment(const context *c, uint slot)
{
    uint active[OWN_CHUNKS], counts = 0;
    EACH_OWN(k) {
        uint masks = *masks_at(c, slot, own_chunk(c, k));
        active[k] = may_read(c, k, masks) ? active_sources(c, slot, own_chunk(c, k)) & masks : 0;
        counts += popcount(active[k]) + (popcount(active[k] & masks >> CHUNK) << 16);
    }
    counts = squad_sum(counts);
    uint potential = counts & 0xffff, connected = counts >> 16;
    if (potential < c->rules.min_threshold)
        return;
    EACH_OWN(k)
        *marks_at(c, slot, own_chunk(c, k)) = active[k];
    if (member(c) == 0)
        ARRAY(c, MATCHES)
    [FETCH_ADD(&c->s->match_count, 1u)] =
        (connected >= c->rules.activation_threshold ? PREDICTS : 0) | potential << SLOT_BITS | slot;
}

/* Tells the segment's column. The list of candidates is free again, and takes those to be punished.
 */
KGEN_INLINE void report_match(const context *c, uint match)
{
    SHARED scratch *s = c->s;
    uint slot = match & SLOT_MASK, potential = match >> SLOT_BITS & 255;
    uint cell = ARRAY(c, SEGMENT_CELLS)[slot], column = cell >> CELL_SHIFT;
    bool active = match & PREDICTS, learning = is_learning(c);
    if (active)
        OR(&s->predicted[column / 32], 1u << column % 32);
    if (learning)
        ARRAY(c, SEGMENT_USED)[slot] = lesson(c);
    if (!c->stepping || !has_bit(s->chosen, column)) {
        if (learning && c->rules.punishment)
            set_candidate(c, FETCH_ADD(&s->punished_count, 1u), slot);
        return;
    }
    uint rank = s->first_rank[column / 32] + bits_below(s->chosen[column / 32], column % 32);
    if (!active) {
        /* The most active synapses, then the lowest cell, then the lowest slot. */
        RAISE(&s->best_match[rank],
              potential << 24 | (~((cell & CELL_MASK) << SLOT_BITS | slot) & 0xffffff));
        return;
    }
    OR(&s->now.active_cells[rank], 1u << (cell & CELL_MASK));
    if (learning)
        add_task(c, REINFORCE, slot, potential);
}

/* Cells -------------------------------------------------------------------------------------- */

KGEN_INLINE uint segments_on(const context *c, uint cell)
{
    return ((const __global uchar *)ARRAY(c, CELL_SEGMENTS))[cell];
}

KGEN_INLINE uint unmatched_winner(const context *c, uint column)
{
    const SHARED scratch *s = c->s;
    if (REPEAT_WINNERS && s->cells_before[column])
        return lowest_bit(s->before.winner_cells[s->rank_before[column]]);
    uint least = ~0u;
    KGEN_UNROLL
    for (uint i = 0; i < CELLS; i++)
        least = min(least, segments_on(c, (column << CELL_SHIFT) + i) << 5 | i);
    return least & 31;
}

/* The least recently used of a cell's segments, or else the lowest. */
KGEN_INLINE uint stalest_of_cell(const context *c, uint cell)
{
    uint found = 0, oldest = 0;
    ROLLED
    for (uint slot = c->s->extent; slot-- > 0;)
        if (ARRAY(c, SEGMENT_CELLS)[slot] == cell && has_bit(c->s->live, slot)) {
            uint age = lesson(c) - ARRAY(c, SEGMENT_USED)[slot];
            found = age >= oldest ? slot : found;
            oldest = max(oldest, age);
        }
    return found;
}

/* Returns the winner cell of a column that was not predicted. */
KGEN_INLINE uint burst(const context *c, uint rank)
{
    SHARED scratch *s = c->s;
    uint column = s->now.columns[rank], best = s->best_match[rank];
    if (best) {
        if (is_learning(c))
            add_task(c, REINFORCE, ~best & SLOT_MASK, best >> 24);
        return ~best >> SLOT_BITS & 31;
    }
    uint winner = unmatched_winner(c, column), cell = column << CELL_SHIFT | winner;
    if (!is_learning(c) || s->before.winner_count == 0)
        return winner;
    if (KGEN_RARELY(segments_on(c, cell) >= c->rules.segments_per_cell)) {
        uint slot = stalest_of_cell(c, cell);
        ARRAY(c, SEGMENT_USED)[slot] = lesson(c);
        add_task(c, RENEW, slot, rank);
    } else {
        OR(&s->needy[rank / 32], 1u << rank % 32);
    }
    return winner;
}

KGEN_INLINE void activate_cells(const context *c)
{
    SHARED activity *now = &c->s->now;
    SHARE(rank, now->count, c->team) {
        uint winners = now->active_cells[rank];
        if (!winners) {
            ADD(&c->s->bursts, 1u);
            now->active_cells[rank] = ALL_CELLS;
            winners = 1u << burst(c, rank);
        }
        now->winner_cells[rank] = winners;
        ADD(&now->winner_count, popcount(winners));
    }
}

/* Slots -------------------------------------------------------------------------------------- */

/* Counting from 0; MAX_SEGMENTS or more if there are too few. */
KGEN_INLINE uint nth_free_slot(const context *c, uint n)
{
    uint total = 0, word = 0, skipped = 0, words = (c->s->extent + 31) / 32;
    for (uint w = 0; w < words; w++) {
        total += popcount(~c->s->live[w]);
        word += total <= n;
        skipped = total <= n ? total : skipped;
    }
    if (word == words)
        return 32 * words + n - skipped;
    return 32 * word + nth_bit(~c->s->live[word], n - skipped);
}

/* The pool is dealt into MOST_ACTIVE hands, so that no two columns search the same. Returns the
 * least recently used of one, or MAX_SEGMENTS if all of it is in use in this step. */
KGEN_INLINE uint stalest_of_hand(const context *c, uint hand)
{
    uint found = MAX_SEGMENTS, oldest = 0, now = lesson(c);
    _Pragma("unroll 8") for (uint slot = hand; slot < MAX_SEGMENTS; slot += MOST_ACTIVE)
    {
        uint age = (now - ARRAY(c, SEGMENT_USED)[slot]) * has_bit(c->s->live, slot);
        found = age > oldest ? slot : found;
        oldest = max(oldest, age);
    }
    return found;
}

KGEN_INLINE void allocate_slots(const context *c)
{
    SHARED scratch *s = c->s;
    SHARE(rank, s->now.count, c->team) {
        if (!has_bit(s->needy, rank))
            continue;
        uint n = bits_below(s->needy[rank / 32], rank % 32);
        ROLLED
        for (uint w = 0; w < rank / 32; w++)
            n += popcount(s->needy[w]);
        uint slot = nth_free_slot(c, n);
        if (slot >= MAX_SEGMENTS) {
            slot = stalest_of_hand(c, (n + lesson(c) % MOST_ACTIVE) % MOST_ACTIVE);
            ADD(slot < MAX_SEGMENTS ? &s->evicted : &s->refused, 1u);
        }
        if (slot < MAX_SEGMENTS)
            add_task(c, RENEW, slot, rank);
    }
}

/* Learning ----------------------------------------------------------------------------------- */

/* Of two 16-bit numbers in a word, which are at least `least`: the top bit of each half says. */
KGEN_INLINE uint pair_reaches(uint pair, uint least)
{
    uint both = least * 0x10001, rest = (pair | 0x80008000) - (both & 0x7fff7fff);
    return (pair & ~both) | (~(pair ^ both) & rest);
}

/* Far more segments are punished than reinforced, so this takes their synapses two at a time.
 * Those that it takes to 0 stay live until a task cleans up. */
KGEN_INLINE uint punish_chunk(const context *c, uint slot, uint number, uint active)
{
    __global uint4 *at = (__global uint4 *)permanences_at(c, slot, number);
    uint4 low = at[0], high = at[1];
    uint pairs[] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
    uint masks = *masks_at(c, slot, number), loss = c->rules.punishment, survive = 0, stay = 0;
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
    if (active) {
        at[0] = (uint4)(pairs[0], pairs[1], pairs[2], pairs[3]);
        at[1] = (uint4)(pairs[4], pairs[5], pairs[6], pairs[7]);
    }
    uint loosened = masks & (active & ~(stay | stay >> 15)) << CHUNK;
    if (loosened)
        *masks_at(c, slot, number) = masks ^ loosened;
    uint spent = active & ~(survive | survive >> 15);
    ROLLED
    for (uint bits = spent; bits; bits &= bits - 1)
        permanences_at(c, slot, number)[lowest_bit(bits)] = 0;
    return spent;
}

KGEN_INLINE void punish(const context *c, uint slot)
{
    uint spent = 0;
    EACH_OWN(k) {
        uint active = *marks_at(c, slot, own_chunk(c, k));
        if (may_read(c, k, active))
            spent |= punish_chunk(c, slot, own_chunk(c, k), active);
    }
    if (squad_sum(spent) && member(c) == 0)
        add_task(c, CLEAN_UP, slot, 0);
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

/* The list of matches is free again, and takes the segments that have synapses to be indexed. */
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
        masks = may_read(c, k, masks) && kind != RENEW
                    ? adapt(c, slot, own_chunk(c, k), active, gain, -loss)
                    : 0;
        g.live[k] = g.indexed[k] & masks;
        g.connected[k] = g.live[k] & masks >> CHUNK;
        g.marked[k] = g.live[k] & active;
        size += popcount(g.live[k]);
    }
    g.slot = slot;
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

    uint fresh = 0;
    EACH_OWN(k) {
        *masks_at(c, slot, own_chunk(c, k)) = g.connected[k] << CHUNK | g.live[k];
        *marks_at(c, slot, own_chunk(c, k)) = g.live[k] & ~g.indexed[k];
        fresh |= g.live[k] & ~g.indexed[k];
    }
    if (squad_sum(fresh) && member(c) == 0)
        ARRAY(c, MATCHES)[FETCH_ADD(&c->s->changed_count, 1u)] = slot;
}

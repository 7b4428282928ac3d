/* The temporal memory. Its phases list tasks, at most one for each segment, and the last of them
 * carries the tasks out. */

#define ALL_CELLS (~0u >> (32 - CELLS))

/* A task is the slot, then a number, then the kind. The number is the segment's synapses from
 * active cells or, to renew it, the rank of the column that takes the slot. */
enum { REINFORCE, PUNISH, RENEW };

KGEN_INLINE void add_task(const context *c, uint kind, uint slot, uint number)
{
    ARRAY(c, TASKS)[FETCH_ADD(&c->s->task_count, 1u)] = kind << 30 | number << SLOT_BITS | slot;
}

/* The step that has ended becomes the one before. */
KGEN_INLINE void advance(const context *c)
{
    SHARED scratch *s = c->s;
    SHARE(rank, MOST_ACTIVE, c->team) {
        uint old = s->before.columns[rank];
        if (old != NO_COLUMN && !has_bit(s->chosen, old))
            s->cells_before[old] = 0;
        bool used = rank < s->now.count;
        uint column = s->before.columns[rank] = used ? s->now.columns[rank] : NO_COLUMN;
        s->before.active_cells[rank] = used ? s->now.active_cells[rank] : 0;
        s->before.winner_cells[rank] = used ? s->now.winner_cells[rank] : 0;
        if (used) {
            s->cells_before[column] = s->now.active_cells[rank];
            s->rank_before[column] = rank;
            s->index_rows[rank] = column >> INDEX_SHIFT;
        }
    }
    if (is_leader(c)) {
        s->before.count = s->now.count;
        s->before.winner_count = s->now.winner_count;
    }
}

/* Dendrites ---------------------------------------------------------------------------------- */

KGEN_INLINE void list_candidates(const context *c, uint first, const uint *hits)
{
    uint passed = 0;
    KGEN_UNROLL
    for (int i = 0; i < PART_PLACES; i++) {
        uint repeats = ARRAY(c, SEGMENT_REPEATS)[first / 4 + i / 4] >> i % 4 * 8 & 255;
        passed |= (uint)(hits[i] != 0 && hits[i] + repeats >= c->rules.min_threshold) << i;
    }
    if (passed)
        for (uint at = FETCH_ADD(&c->s->candidate_count, popcount(passed)); passed;
             passed &= passed - 1)
            ARRAY(c, CANDIDATES)[at++] = first + lowest_bit(passed);
}

KGEN_INLINE void test_segment(const context *c, uint slot)
{
    SHARED scratch *s = c->s;
    uint chunks = ARRAY(c, SEGMENT_CHUNKS)[slot], cell = ARRAY(c, SEGMENT_CELLS)[slot];
    uint potential = 0, connected = 0;
    for (uint k = 0; k < chunks; k++) {
        chunk loaded = load_chunk(c, slot, k);
        KGEN_UNROLL
        for (int i = 0; i < CHUNK; i++) {
            uint on = was_active(c, loaded.at[i]);
            potential += loaded.at[i] >= make_synapse(0, 1) ? on : 0;
            connected += loaded.at[i] >= make_synapse(0, c->rules.connected) ? on : 0;
        }
    }
    if (potential < c->rules.min_threshold)
        return;
    uint column = cell >> CELL_SHIFT;
    bool active = connected >= c->rules.activation_threshold, learning = is_learning(c);
    if (active)
        OR(&s->predicted[column / 32], 1u << column % 32);
    if (learning)
        ARRAY(c, SEGMENT_USED)[slot] = lesson(c);
    if (!c->stepping || !has_bit(s->chosen, column)) {
        if (learning && c->rules.punishment)
            add_task(c, PUNISH, slot, 0);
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

KGEN_INLINE uint unmatched_winner(const context *c, uint column)
{
    const SHARED scratch *s = c->s;
    if (REPEAT_WINNERS && s->cells_before[column])
        return lowest_bit(s->before.winner_cells[s->rank_before[column]]);
    uint least = ~0u;
    KGEN_UNROLL
    for (uint i = 0; i < CELLS; i++)
        least = min(least, read_byte(ARRAY(c, CELL_SEGMENTS), (column << CELL_SHIFT) + i) << 5 | i);
    return least & 31;
}

/* The least recently used of a cell's segments, or else the lowest. */
KGEN_INLINE uint stalest_of_cell(const context *c, uint cell)
{
    uint found = 0, oldest = 0;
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
    if (KGEN_RARELY(read_byte(ARRAY(c, CELL_SEGMENTS), cell) >= c->rules.segments_per_cell)) {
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
    uint bits = ~c->s->live[word];
    for (; skipped < n; skipped++)
        bits &= bits - 1;
    return 32 * word + lowest_bit(bits);
}

/* The pool is dealt into MOST_ACTIVE hands, so that no two columns search the same. Returns the
 * least recently used of one, or MAX_SEGMENTS if all of it is in use in this step. */
KGEN_INLINE uint stalest_of_hand(const context *c, uint hand)
{
    uint found = MAX_SEGMENTS, oldest = 0, now = lesson(c);
    for (uint slot = hand; slot < MAX_SEGMENTS; slot += MOST_ACTIVE) {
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

KGEN_INLINE void carry_out(const context *c, uint task)
{
    SHARED scratch *s = c->s;
    const rules *r = &c->rules;
    uint kind = task >> 30, slot = task & SLOT_MASK, number = task >> SLOT_BITS & 2047;
    segment g;
    g.slot = slot;
    g.chunks = ARRAY(c, SEGMENT_CHUNKS)[slot];

    /* A segment that is renewed, or has become too small to match, loses all that it has. */
    bool doomed = kind == RENEW;
    for (bool again = true; again; doomed |= g.size < r->min_threshold) {
        int if_active = kind == PUNISH ? -r->punishment : r->gain;
        int otherwise = kind == PUNISH ? 0 : -r->loss;
        adapt(c, &g, doomed ? -PERMANENCE_ONE : if_active, doomed ? -PERMANENCE_ONE : otherwise);
        again = g.size > 0 && g.size < r->min_threshold;
    }
    if (doomed && g.chunks)
        add_to_byte(ARRAY(c, CELL_SEGMENTS), ARRAY(c, SEGMENT_CELLS)[slot], -1);
    if (doomed)
        g.chunks = 0;

    uint wanted = kind == REINFORCE && !doomed ? max(r->new_synapses, number) - number : 0;
    if (kind == RENEW) {
        uint cell = s->now.columns[number] << CELL_SHIFT | lowest_bit(s->now.winner_cells[number]);
        ARRAY(c, SEGMENT_CELLS)[slot] = cell;
        ARRAY(c, SEGMENT_USED)[slot] = lesson(c);
        add_to_byte(ARRAY(c, CELL_SEGMENTS), cell, 1);
        OR(&s->live[slot / 32], 1u << slot % 32);
        RAISE(&s->extent, slot + 1);
        wanted = r->new_synapses;
    } else if (doomed) {
        AND(&s->live[slot / 32], ~(1u << slot % 32));
    }
    if (wanted)
        grow(c, &g, wanted);
    ARRAY(c, SEGMENT_CHUNKS)[slot] = g.chunks;
}

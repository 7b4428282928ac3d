/* The temporal memory. Its phases list tasks, at most one for each segment, which learning.h
 * carries out. */

#define ALL_CELLS (~0u >> (32 - CELLS))

/* A task is the slot, then a number, then the kind. The number is the segment's synapses from
 * active cells or, to renew it, the rank of the column that takes the slot. */
enum { REINFORCE, CLEAN_UP, RENEW };

/* Those that change which synapses a segment has take far longer, and fill TASKS from its start;
 * the others fill it from its end. */
KGEN_INLINE void add_task(const context *c, uint kind, uint slot, uint number)
{
    bool is_long = kind != REINFORCE || number < c->rules.new_synapses;
    uint k = FETCH_ADD(is_long ? &c->s->long_task_count : &c->s->short_task_count, 1u);
    ARRAY(c, TASKS)[is_long ? k : MAX_SEGMENTS - 1 - k] = kind << 30 | number << SLOT_BITS | slot;
}

/* The long ones come first. */
KGEN_INLINE uint task_at(const context *c, uint k)
{
    uint count = c->s->long_task_count;
    return ARRAY(c, TASKS)[k < count ? k : MAX_SEGMENTS - 1 - (k - count)];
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
        uint cells = used ? s->now.active_cells[rank] : 0;
        if (column != old || (used && cells != s->before.active_cells[rank]))
            OR(&s->moved, 1u);
        s->before.active_cells[rank] = cells;
        s->before.winner_cells[rank] = used ? s->now.winner_cells[rank] : 0;
        s->index_rows[rank] = used ? column >> INDEX_SHIFT : INDEX_ROWS;
        if (used) {
            s->cells_before[column] = cells;
            s->rank_before[column] = rank;
            list_winner_cells(c, rank);
        }
    }
    if (is_leader(c)) {
        s->old_matches = s->match_count;
        s->before.count = s->now.count;
        s->before.winner_count = s->now.winner_count;
    }
}

/* Cells -------------------------------------------------------------------------------------- */

/* Tells the segment's column of a match. */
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

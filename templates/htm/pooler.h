/* The spatial pooler. PERMANENCES has a row for each column, of two to a word. CONNECTED has a row
 * for each input, with a bit for each column, so that overlaps need only the rows that are on. */

/* Learning only raises the winners' overlaps with the same input. So where nothing else moves a
 * score, a run of equal rows has the winners of its first, which learn for all of it at once. */
#define POOLS_RUNS (INHIBITION == GLOBAL && !BOOST_SLOPE && !WEAK_SHARE && !STIMULUS_THRESHOLD)
#define ROWS_AHEAD (POOLS_RUNS && !FUSED ? (INPUT_WORDS < 14 ? 16 : 224 / INPUT_WORDS) : 0)

KGEN_INLINE void find_run_end(const context *c, const __global uint *inputs, uint rows)
{
    uint count = min((uint)ROWS_AHEAD, rows - c->row - 1) * INPUT_WORDS;
    SHARE(item, count, c->team) {
        uint ahead = 1 + item / INPUT_WORDS, w = item % INPUT_WORDS;
        if (read_word(c, inputs, c->place + ahead, INPUT_BITS, w) !=
            read_word(c, inputs, c->place, INPUT_BITS, w)) {
            LOWER(&c->s->run_end, c->row + ahead);
            break;
        }
    }
}

KGEN_INLINE void take_input(const context *c, const __global uint *inputs)
{
    SHARED scratch *s = c->s;
    SHARE(w, INPUT_WORDS, turned(c->team, 32)) {
        uint bits = read_word(c, inputs, c->place, INPUT_BITS, w);
        s->input[w] = bits;
        ROLLED
        for (uint at = FETCH_ADD(&s->on_count, popcount(bits)); bits; bits &= bits - 1)
            s->on_bits[at++] = 32 * w + lowest_bit(bits);
    }
}

/* Scores ------------------------------------------------------------------------------------- */

#define NEIGHBOURHOOD (2 * INHIBITION_RADIUS + 1)

KGEN_INLINE uint neighbour(uint column, uint k)
{
    return (column + COLUMNS - INHIBITION_RADIUS + k) % COLUMNS;
}

KGEN_INLINE uint target_duty(const context *c, uint column)
{
    if (INHIBITION != LOCAL)
        return (ulong)DUTY_ONE * ACTIVE_COLUMNS / COLUMNS;
    ulong total = 0;
    for (uint k = 0; k < NEIGHBOURHOOD; k++)
        total += ARRAY(c, ACTIVE_DUTY)[neighbour(column, k)];
    return total / NEIGHBOURHOOD;
}

/* overlap x exp(boost_strength x (target - duty)), as a 16-bit float with 10 bits of fraction. */
KGEN_INLINE uint boosted(const context *c, uint column, uint overlap)
{
    long shortfall = (long)target_duty(c, column) - ARRAY(c, ACTIVE_DUTY)[column];
    ulong power = min(max(shortfall * BOOST_SLOPE + (15L << 46), 0L), 30L << 46);
    uint fraction = power >> 30 & 0xffff;
    uint factor = 65536 + (fraction * (43024 + (22512 * fraction >> 16)) >> 16);
    ulong product = (ulong)overlap * factor;
    uint top = 63 - clz(product);
    return (top - 15 + (uint)(power >> 46)) << 10 | ((uint)(product >> (top - 10)) & 1023);
}

KGEN_INLINE bool may_win(uint score)
{
    return STIMULUS_THRESHOLD == 0 || score > 0;
}

/* No two are equal: of two columns with the same score, the higher wins. */
KGEN_INLINE uint standing(uint score, uint column)
{
    return score << 16 | column;
}

KGEN_INLINE void score_columns(const context *c, uint w, uint strand, const uint overlaps[8])
{
    uint best = 0;
    KGEN_UNROLL
    for (int i = 0; i < 8; i++) {
        uint column = 32 * w + 4 * i + strand;
        uint score = (int)overlaps[i] < STIMULUS_THRESHOLD ? 0 : overlaps[i];
        if (BOOST_SLOPE && score)
            score = boosted(c, column, score);
        c->s->scores[column] = score;
        if (COLUMNS % 32 == 0 || column < COLUMNS)
            best = max(best, standing(score, column));
    }
    if (INHIBITION == GLOBAL)
        RAISE(&c->s->heat_winners[(4 * w + strand) % HEATS], best);
}

/* Inhibition --------------------------------------------------------------------------------- */

KGEN_INLINE uint count_above(const SHARED uint *standings, uint count, uint own)
{
    uint above = 0;
    _Pragma("unroll 8") for (uint k = 0; k < count; k++) above += standings[k] > own;
    return above;
}

/* The columns run in heats. None can be among the k best that is behind the k-th best winner of a
 * heat, which leaves few to rank against each other. */
KGEN_INLINE void find_bound(const context *c)
{
    SHARED scratch *s = c->s;
    SHARE(heat, HEATS, c->team)
        if (count_above(s->heat_winners, HEATS, s->heat_winners[heat]) < ACTIVE_COLUMNS)
            LOWER(&s->bound, s->heat_winners[heat]);
}

KGEN_INLINE void collect_contenders(const context *c)
{
    SHARED scratch *s = c->s;
    uint bound = s->bound;
    SHARE(column, COLUMNS, c->team) {
        uint own = standing(s->scores[column], column);
        if (own >= bound)
            s->contenders[FETCH_ADD(&s->contender_count, 1u)] = own;
    }
    SHARE(heat, HEATS, c->team)
        s->heat_winners[heat] = 0;
}

KGEN_INLINE void declare_winner(const context *c, uint column)
{
    OR(&c->s->won[column / 32], 1u << column % 32);
}

KGEN_INLINE void rank_contenders(const context *c)
{
    SHARED scratch *s = c->s;
    uint count = s->contender_count;
    SHARE(k, count, c->team) {
        uint own = s->contenders[k];
        if (count_above(s->contenders, count, own) < ACTIVE_COLUMNS && may_win(own >> 16))
            declare_winner(c, own & 0xffff);
    }
}

KGEN_INLINE void compete_locally(const context *c)
{
    const SHARED ushort *scores = c->s->scores;
    uint quota = max((2u * ACTIVE_COLUMNS * NEIGHBOURHOOD + COLUMNS) / (2 * COLUMNS), 1u);
    SHARE(column, COLUMNS, c->team) {
        uint own = standing(scores[column], column), above = 0;
        for (uint k = 0; k < NEIGHBOURHOOD && above < quota; k++)
            above += standing(scores[neighbour(column, k)], neighbour(column, k)) > own;
        if (above < quota && may_win(scores[column]))
            declare_winner(c, column);
    }
}

KGEN_INLINE uint whole_root(uint square)
{
    uint root = 0;
    for (uint bit = 1u << 15; bit; bit >>= 1)
        root |= (root | bit) * (root | bit) <= square ? bit : 0;
    return root;
}

/* The overlap by chance is binomial. Its mean has 16 bits of fraction, its deviation 8, and a
 * threshold 20. */
KGEN_INLINE void pass_thresholds(const context *c)
{
    const rules *r = &c->rules;
    __global int *changes = (__global int *)ARRAY(c, THRESHOLDS);
    long mean = (long)c->s->on_count * r->chance;
    long deviation = whole_root(mean * (65536 - r->chance) >> 16);
    SHARE(column, COLUMNS, c->team) {
        long overlap = c->s->scores[column];
        int change = changes[column];
        bool passed = (overlap * 65536 - mean) * 4096 > (r->first_threshold + change) * deviation;
        if (passed && may_win(overlap))
            declare_winner(c, column);
        change += passed ? r->threshold_rise : -r->threshold_fall;
        if (is_learning(c))
            changes[column] = min(max(change, -(1 << 30)), 1 << 30);
    }
}

/* Gives ranks to the lowest MOST_ACTIVE of the columns that won. */
KGEN_INLINE void list_winners(const context *c)
{
    SHARED scratch *s = c->s;
    uint rank = 0, counted = 0;
    SHARE(w, COLUMN_WORDS, c->team) {
        for (; counted < w; counted++)
            rank += popcount(s->won[counted]);
        uint at = s->first_rank[w] = min(rank, (uint)MOST_ACTIVE), bits = s->won[w];
        ROLLED
        for (; bits && at < MOST_ACTIVE; bits &= bits - 1, at++) {
            s->now.columns[at] = 32 * w + lowest_bit(bits);
            s->now.active_cells[at] = s->best_match[at] = 0;
        }
        s->chosen[w] = s->won[w] ^ bits;
        if (w == COLUMN_WORDS - 1)
            s->now.count = at;
    }
}

/* Learning ----------------------------------------------------------------------------------- */

KGEN_INLINE void flip_connection(const context *c, uint column, uint input)
{
    XOR(&ARRAY(c, CONNECTED)[input * COLUMN_WORDS + column / 32], 1u << column % 32);
}

/* Sets the sign of *crossed where a synapse connects or disconnects. */
KGEN_INLINE int4 adapted(const rules *r, int4 old, int4 change, int4 *crossed)
{
    int4 moved = old + change;
    moved = moved > PERMANENCE_ONE ? (int4)PERMANENCE_ONE : moved;
    moved = moved < 0 ? (int4)0 : moved;
    moved = old == NOT_IN_POOL ? old : moved;
    *crossed = (old - (int)r->pooler_connected) ^ (moved - (int)r->pooler_connected);
    return moved;
}

KGEN_INLINE int either(int4 bits)
{
    return bits.x | bits.y | bits.z | bits.w;
}

enum { OCTETS = INPUT_PITCH / 8 };

KGEN_INLINE __global int4 *octet_of_winner(const context *c, uint rank, uint octet)
{
    return (__global int4 *)ARRAY(c, PERMANENCES) + (c->s->now.columns[rank] * OCTETS + octet);
}

/* Takes eight inputs through every `stride`-th winner. */
KGEN_INLINE void adapt_octet(const context *c, uint octet, uint rank, uint stride)
{
    enum { AT_ONCE = EAGER ? 4 : 1 };
    const int4 even_bits = (int4)(1, 4, 16, 64), odd_bits = 2 * even_bits;
    int rows = ROWS_AHEAD ? c->run_end - c->row : 1, on = c->s->input[octet / 4] >> octet % 4 * 8;
    int4 gain = rows * (int)c->rules.pooler_gain, loss = rows * (int)c->rules.pooler_loss;
    int4 even_change = (even_bits & on) != 0 ? gain : -loss;
    int4 odd_change = (odd_bits & on) != 0 ? gain : -loss;
    uint count = c->s->now.count;
    ROLLED
    for (; rank < count; rank += AT_ONCE * stride) {
        int4 loaded[AT_ONCE];
        KGEN_UNROLL
        for (uint k = 0; k < AT_ONCE; k++)
            loaded[k] =
                *octet_of_winner(c, rank + k * stride < count ? rank + k * stride : rank, octet);
        KGEN_UNROLL
        for (uint k = 0; k < AT_ONCE; k++)
            loaded[k].x = kgen_pinned(loaded[k].x);
        uint flips = 0;
        KGEN_UNROLL
        for (uint k = 0; k < AT_ONCE; k++) {
            int4 old = loaded[k], even, odd;
            int4 pairs = adapted(&c->rules, old & 0xffff, even_change, &even) |
                         adapted(&c->rules, old >> 16 & 0xffff, odd_change, &odd) << 16;
            if (rank + k * stride >= count)
                break;
            if (GROUP_ITEMS == 1 || either(pairs ^ old))
                *octet_of_winner(c, rank + k * stride, octet) = pairs;
            if (KGEN_RARELY(either(even | odd) < 0))
                flips |= (uint)either((even >> 31 & even_bits) | (odd >> 31 & odd_bits)) << 8 * k;
        }
        ROLLED
        for (; flips; flips &= flips - 1) {
            uint place = lowest_bit(flips);
            flip_connection(c, c->s->now.columns[rank + place / 8 * stride], 8 * octet + place % 8);
        }
    }
}

KGEN_INLINE void adapt_winners(const context *c, team t)
{
    uint stride = min(max(t.lanes / OCTETS, 1u), c->s->now.count);
    SHARE(item, stride * OCTETS, t)
        adapt_octet(c, item % OCTETS, item / OCTETS, stride);
}

KGEN_INLINE uint averaged(uint duty, bool happened, uint period)
{
    return duty - duty / period + (happened ? DUTY_ONE / period : 0);
}

KGEN_INLINE void update_duties(const context *c)
{
    uint period = min(lesson(c) - 1, DUTY_PERIOD - 1u) + 1;
    __global uint *active = ARRAY(c, ACTIVE_DUTY), *overlap = ARRAY(c, OVERLAP_DUTY);
    SHARE(column, COLUMNS, c->team) {
        if (BOOST_SLOPE)
            active[column] = averaged(active[column], has_bit(c->s->chosen, column), period);
        if (WEAK_SHARE) {
            overlap[column] = averaged(overlap[column], c->s->scores[column] > 0, period);
            RAISE(&c->s->most_overlap_duty, overlap[column]);
        }
    }
}

KGEN_INLINE __global ushort *pool_of(const context *c, uint column)
{
    return (__global ushort *)ARRAY(c, PERMANENCES) + column * INPUT_PITCH;
}

/* What the whole pool must gain for STIMULUS_THRESHOLD of it to be connected. */
KGEN_INLINE uint shortfall(const context *c, uint column)
{
    const __global ushort *pool = pool_of(c, column);
    uint connected = c->rules.pooler_connected, low = 0, high = connected;
    ROLLED
    for (uint gain = 0; low < high; gain = (low + high) / 2) {
        int count = 0;
        ROLLED
        for (uint input = 0; input < INPUT_BITS; input++)
            count += pool[input] != NOT_IN_POOL && pool[input] + gain >= connected;
        if (count >= STIMULUS_THRESHOLD)
            high = gain;
        else
            low = gain + 1;
    }
    return low;
}

/* Keeps winners able to win, and strengthens the columns that seldom overlap. */
KGEN_INLINE void lift_weak_columns(const context *c)
{
    uint connected = c->rules.pooler_connected;
    SHARE(column, COLUMNS, c->team) {
        uint gain = STIMULUS_THRESHOLD && has_bit(c->s->chosen, column) ? shortfall(c, column) : 0;
        if (WEAK_SHARE && ARRAY(c, OVERLAP_DUTY)[column] < c->s->least_overlap_duty)
            gain += connected / 10;
        __global ushort *pool = pool_of(c, column);
        ROLLED
        for (uint input = 0; gain && input < INPUT_BITS; input++) {
            uint old = pool[input];
            if (old != NOT_IN_POOL)
                pool[input] = min(old + gain, (uint)PERMANENCE_ONE);
            if (old < connected && old + gain >= connected)
                flip_connection(c, column, input);
        }
    }
}

KGEN_INLINE void refresh_least_duty(const context *c)
{
    if (lesson(c) % 50 == 0)
        c->s->least_overlap_duty = (ulong)c->s->most_overlap_duty * WEAK_SHARE >> 30;
    c->s->most_overlap_duty = 0;
}

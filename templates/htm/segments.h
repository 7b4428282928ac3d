/* The pool of segments, and the index that spares a step from reading most of them.
 *
 * A segment is a row of SYNAPSES in no order, of which SEGMENT_CHUNKS says how much has been used.
 * INDEX has a row for each source column (or run of them), with a bit for each segment that has a
 * synapse from it; SEGMENT_REPEATS counts the synapses that share a bit with another. So the bits of
 * the active columns and the repeats add up to no less than a segment's active synapses. */

/* The permanence stands above the source, so that the weakest synapse is the least. One of
 * permanence 0 is a hole. */
#if SYNAPSE_WORDS == 1
typedef uint synapse;
#else
typedef ulong synapse;
#endif
#define SOURCE_BITS (16 * SYNAPSE_WORDS)
#define CELL_MASK ((1u << CELL_SHIFT) - 1)
#define CHUNKS (SYNAPSE_SLOTS / CHUNK)

typedef struct {
    synapse at[CHUNK];
} __attribute__((aligned(16))) chunk;

#define SLOT_BITS 19
#define SLOT_MASK ((1u << SLOT_BITS) - 1)

KGEN_INLINE synapse make_synapse(uint source, uint permanence)
{
    return (synapse)permanence << SOURCE_BITS | source;
}

KGEN_INLINE uint source_of(synapse y)
{
    return y & (((synapse)1 << SOURCE_BITS) - 1);
}

KGEN_INLINE uint permanence_of(synapse y)
{
    return y >> SOURCE_BITS;
}

KGEN_INLINE __global synapse *synapses_of(const context *c, uint slot)
{
    return (__global synapse *)ARRAY(c, SYNAPSES) + slot * SYNAPSE_SLOTS;
}

KGEN_INLINE chunk load_chunk(const context *c, uint slot, uint k)
{
    const __global chunk *from = (const __global chunk *)synapses_of(c, slot) + k;
    chunk loaded;
    KGEN_UNROLL
    for (int i = 0; i < CHUNK; i++)
        loaded.at[i] = from->at[i];
    return loaded;
}

/* 1 if the source was active in the step before, else 0. */
KGEN_INLINE uint was_active(const context *c, synapse y)
{
    return c->s->cells_before[source_of(y) >> CELL_SHIFT] >> (source_of(y) & CELL_MASK) & 1;
}

KGEN_INLINE uint read_byte(const __global uint *words, uint place)
{
    return words[place / 4] >> place % 4 * 8 & 255;
}

/* A carry into the next byte is given back by the end of the phase. */
KGEN_INLINE void add_to_byte(__global uint *words, uint place, int amount)
{
    ADD(&words[place / 4], (uint)amount << place % 4 * 8);
}

/* Edits of the index ------------------------------------------------------------------------- */

/* An edit is the slot, then the row of the index, then this. */
#define ADDED (1u << 31)
#define DEFERRED_EDITS (GROUP_ITEMS == 1 ? 0 : MOST_EDITS)

KGEN_INLINE uint index_row(uint source)
{
    return source >> (CELL_SHIFT + INDEX_SHIFT);
}

KGEN_INLINE bool uses_row(const context *c, uint slot, uint row)
{
    uint found = 0, chunks = ARRAY(c, SEGMENT_CHUNKS)[slot];
    for (uint k = 0; k < chunks; k++) {
        chunk loaded = load_chunk(c, slot, k);
        KGEN_UNROLL
        for (int i = 0; i < CHUNK; i++)
            found |= (permanence_of(loaded.at[i]) != 0) & (index_row(source_of(loaded.at[i])) == row);
    }
    return found;
}

/* Edits give the same index in any order, provided that each comes after the change that it notes.
 */
KGEN_INLINE void apply_edit(const context *c, uint edit)
{
    uint slot = edit & SLOT_MASK, row = (edit & ~ADDED) >> SLOT_BITS, bit = 1u << slot % 32;
    __global uint *word = &ARRAY(c, INDEX)[row * SEGMENT_WORDS + slot / 32];
    bool repeat = edit & ADDED ? atomic_or(word, bit) & bit
                               : uses_row(c, slot, row) || !(atomic_and(word, ~bit) & bit);
    if (repeat)
        add_to_byte(ARRAY(c, SEGMENT_REPEATS), slot, edit & ADDED ? 1 : -1);
}

/* One lane learns a whole segment, so it leaves its edits to the team while the list has room. */
KGEN_INLINE uint reserve_edits(const context *c, uint count)
{
    return FETCH_ADD(&c->s->edit_count, count);
}

KGEN_INLINE void note_edit(const context *c, uint reserved, uint slot, uint source, uint kind)
{
    uint edit = kind | index_row(source) << SLOT_BITS | slot;
    if (KGEN_RARELY(reserved + 1 > DEFERRED_EDITS))
        apply_edit(c, edit);
    else
        ARRAY(c, EDITS)[reserved] = edit;
}

KGEN_INLINE void apply_deferred_edits(const context *c)
{
    uint count = min(c->s->edit_count, (uint)DEFERRED_EDITS);
    SHARE(k, count, c->team)
        apply_edit(c, ARRAY(c, EDITS)[k]);
}

/* Learning one segment ----------------------------------------------------------------------- */

typedef struct {
    uint slot, size, chunks;
    /* A bit for each synapse of each chunk. The marked are those from active cells and, once growth
     * has begun, only those from winner cells. */
    ushort live[CHUNKS], marked[CHUNKS];
} segment;

KGEN_INLINE void adapt(const context *c, segment *g, int if_active, int otherwise)
{
    __global synapse *synapses = synapses_of(c, g->slot);
    g->size = 0;
    for (uint k = 0; k < g->chunks; k++) {
        chunk old = load_chunk(c, g->slot, k);
        uint was_live = 0, live = 0, active = 0;
        KGEN_UNROLL
        for (int i = 0; i < CHUNK; i++) {
            int permanence = permanence_of(old.at[i]);
            uint on = was_active(c, old.at[i]);
            int moved = min(max(permanence + (on ? if_active : otherwise), 0), PERMANENCE_ONE);
            moved = permanence ? moved : 0;
            old.at[i] = make_synapse(source_of(old.at[i]), moved);
            was_live |= (uint)(permanence != 0) << i;
            live |= (uint)(moved != 0) << i;
            active |= on << i;
        }
        KGEN_UNROLL
        for (int i = 0; i < CHUNK; i++)
            ((__global chunk *)synapses)[k].at[i] = old.at[i];
        g->live[k] = live;
        g->marked[k] = live & active;
        g->size += popcount(live);
        uint died = was_live ^ live;
        for (uint at = died ? reserve_edits(c, popcount(died)) : 0; died; died &= died - 1)
            note_edit(c, at++, g->slot, source_of(synapses[CHUNK * k + lowest_bit(died)]), 0);
    }
}

/* Takes the winner cells that the segment has out of `lacking`, and counts them. */
KGEN_INLINE uint strike_present(const context *c, segment *g, uint *lacking)
{
    uint present = 0;
    for (uint k = 0; k < g->chunks; k++) {
        uint kept = 0;
        for (uint bits = g->marked[k]; bits; bits &= bits - 1) {
            uint source = source_of(synapses_of(c, g->slot)[CHUNK * k + lowest_bit(bits)]);
            uint rank = c->s->rank_before[source >> CELL_SHIFT];
            uint winner = lacking[rank] & 1u << (source & CELL_MASK);
            lacking[rank] ^= winner;
            kept |= winner ? bits & -bits : 0;
        }
        g->marked[k] = kept;
        present += popcount(kept);
    }
    return present;
}

/* The weakest unmarked synapse of a chunk, and its place in the segment. */
KGEN_INLINE synapse weakest_of(const context *c, const segment *g, uint k, uchar *place)
{
    chunk loaded = load_chunk(c, g->slot, k);
    uint eligible = g->live[k] & ~g->marked[k], found = 0;
    synapse least = ~(synapse)0;
    KGEN_UNROLL
    for (int i = 0; i < CHUNK; i++) {
        bool weaker = (eligible >> i & 1) & (loaded.at[i] < least);
        least = weaker ? loaded.at[i] : least;
        found = weaker ? i : found;
    }
    *place = CHUNK * k + found;
    return least;
}

KGEN_INLINE void drop_weakest(const context *c, segment *g, uint count)
{
    synapse weakest[CHUNKS];
    uchar places[CHUNKS];
    for (uint k = 0; k < CHUNKS; k++)
        weakest[k] = weakest_of(c, g, k, &places[k]);
    g->size -= count;
    for (uint at = reserve_edits(c, count); count; count--) {
        uint k = 0;
        synapse least = weakest[0];
        KGEN_UNROLL
        for (int other = 1; other < CHUNKS; other++) {
            k = weakest[other] < least ? other : k;
            least = min(least, weakest[other]);
        }
        synapses_of(c, g->slot)[places[k]] = 0;
        g->live[k] &= ~(1u << places[k] % CHUNK);
        note_edit(c, at++, g->slot, source_of(least), 0);
        weakest[k] = weakest_of(c, g, k, &places[k]);
    }
}

/* Chris Wellons's lowbias32. */
KGEN_INLINE uint mixed(uint x)
{
    x = (x ^ x >> 16) * 0x7feb352du;
    x = (x ^ x >> 15) * 0x846ca68bu;
    return x ^ x >> 16;
}

/* Draws winner cells uniformly, by selection sampling (Knuth's algorithm S). */
KGEN_INLINE void grow(const context *c, segment *g, uint wanted)
{
    const SHARED activity *before = &c->s->before;
    uint lacking[MOST_ACTIVE];
    for (uint rank = 0; rank < MOST_ACTIVE; rank++)
        lacking[rank] = before->winner_cells[rank];
    for (uint k = g->chunks; k < CHUNKS; k++)
        g->live[k] = g->marked[k] = 0;
    uint present = strike_present(c, g, lacking), left = before->winner_count - present;
    wanted = min(min(wanted, left), MAX_SYNAPSES - present);
    if (g->size + wanted > MAX_SYNAPSES)
        drop_weakest(c, g, g->size + wanted - MAX_SYNAPSES);
    if (wanted == 0)
        return;

    uint key = mixed(mixed(c->rules.seed + 0x9e3779b9u * lesson(c)) + g->slot);
    uint at = reserve_edits(c, wanted), k = 0, holes = (ushort)~g->live[0];
    g->size += wanted;
    for (uint rank = 0; wanted; rank++)
        for (uint bits = lacking[rank]; bits; bits &= bits - 1, left--) {
            if (mul_hi(mixed(key + left), left) >= wanted)
                continue;
            while (!holes)
                holes = (ushort)~g->live[++k];
            uint source = before->columns[rank] << CELL_SHIFT | lowest_bit(bits);
            synapses_of(c, g->slot)[CHUNK * k + lowest_bit(holes)] =
                make_synapse(source, c->rules.initial);
            note_edit(c, at++, g->slot, source, ADDED);
            holes &= holes - 1;
            wanted--;
        }
    g->chunks = max(g->chunks, k + 1);
}

/* The pool of segments, and the index that spares a step from reading most of them.
 *
 * A segment is a row of SYNAPSES: its sources in no order, then their permanences. For each chunk
 * of it, MASKS has a bit for each live synapse and, above those, for each connected one.
 *
 * INDEX has a row for each source column (or run of them), with a bit for each segment that has a
 * synapse from it; SEGMENT_REPEATS counts the synapses that share a bit with another. So the bits
 * of the active columns and the repeats add up to no less than a segment's active synapses. */

#define CELL_MASK ((1u << CELL_SHIFT) - 1)
#define CHUNKS (SYNAPSE_SLOTS / CHUNK)
#define CHUNK_MASK ((1u << CHUNK) - 1)
#define SLOT_BITS 19
#define SLOT_MASK ((1u << SLOT_BITS) - 1)

/* A squad of neighbouring lanes takes one segment. Each has its own chunks, and touches no other's.
 */
#ifdef KGEN_HAS_SHUFFLE
#define SQUAD SQUAD_LANES
#define FROM_PARTNER(value, distance) kgen_shuffle_xor(value, distance, SQUAD)
#else
#define SQUAD 1
#define FROM_PARTNER(value, distance) (value)
#endif
#define OWN_CHUNKS ((CHUNKS + SQUAD - 1) / SQUAD)
#if OWN_CHUNKS > 2
#define EACH_OWN(k) ROLLED for (uint k = 0; k < OWN_CHUNKS; k++)
#else
#define EACH_OWN(k) KGEN_UNROLL for (uint k = 0; k < OWN_CHUNKS; k++)
#endif
#define EACH_SYNAPSE(i) KGEN_UNROLL for (int i = 0; i < CHUNK; i++)
#define EACH_PARTNER(distance) KGEN_UNROLL for (uint distance = 1; distance < SQUAD; distance *= 2)

KGEN_INLINE team squads_of(team t)
{
    return (team){t.lane == IDLE ? IDLE : t.lane / SQUAD, t.lanes / SQUAD};
}

KGEN_INLINE uint member(const context *c)
{
    return c->team.lane % SQUAD;
}

KGEN_INLINE uint squad_sum(uint value)
{
    EACH_PARTNER(distance)
        value += FROM_PARTNER(value, distance);
    return value;
}

KGEN_INLINE weight squad_least(weight value)
{
    EACH_PARTNER(distance) {
        ulong high = SOURCE_BYTES == 2 ? 0 : FROM_PARTNER((uint)((ulong)value >> 32), distance);
        value = min(value, (weight)(high << 32 | FROM_PARTNER((uint)value, distance)));
    }
    return value;
}

/* Returns the sum over the lower members, and leaves that over all in *value. */
KGEN_INLINE uint squad_scan(const context *c, uint *value)
{
    uint below = 0;
    EACH_PARTNER(distance) {
        uint theirs = FROM_PARTNER(*value, distance);
        below += member(c) & distance ? theirs : 0;
        *value += theirs;
    }
    return below;
}

/* Chunks ------------------------------------------------------------------------------------- */

typedef struct {
    uint at[CHUNK];
} chunk;

/* The lane's k-th chunk. One past the segment's end is never live. */
KGEN_INLINE uint own_chunk(const context *c, uint k)
{
    return k * SQUAD + member(c);
}

/* Whether to load the k-th, of which only the synapses in `bits` matter. */
KGEN_INLINE bool may_read(const context *c, uint k, uint bits)
{
    return EAGER && k == 0 ? own_chunk(c, k) < CHUNKS : bits != 0;
}

KGEN_INLINE __global source *sources_at(const context *c, uint slot, uint number)
{
    return (__global source *)(ARRAY(c, SYNAPSES) + slot * SEGMENT_PITCH) + CHUNK * number;
}

KGEN_INLINE __global ushort *permanences_at(const context *c, uint slot, uint number)
{
    return (__global ushort *)sources_at(c, slot, CHUNKS) + CHUNK * number;
}

KGEN_INLINE __global uint *masks_at(const context *c, uint slot, uint number)
{
    return ARRAY(c, MASKS) + slot * MASK_PITCH + number;
}

/* Of a matching segment, the synapses from active cells; after learning, those to be indexed. */
KGEN_INLINE __global ushort *marks_at(const context *c, uint slot, uint number)
{
    return (__global ushort *)ARRAY(c, MARKS) + slot * MASK_PITCH + number;
}

KGEN_INLINE chunk load_chunk(const __global void *from, int bytes_each)
{
    uint words[CHUNK];
    KGEN_UNROLL
    for (int q = 0; q < bytes_each; q++) {
        uint4 quad = ((const __global uint4 *)from)[q];
        words[4 * q] = quad.x;
        words[4 * q + 1] = quad.y;
        words[4 * q + 2] = quad.z;
        words[4 * q + 3] = quad.w;
    }
    chunk loaded;
    EACH_SYNAPSE(i)
        loaded.at[i] = bytes_each == 4 ? words[i] : words[i / 2] >> i % 2 * 16 & 0xffff;
    return loaded;
}

KGEN_INLINE chunk load_sources(const context *c, uint slot, uint number)
{
    return load_chunk(sources_at(c, slot, number), SOURCE_BYTES);
}

KGEN_INLINE chunk load_permanences(const context *c, uint slot, uint number)
{
    return load_chunk(permanences_at(c, slot, number), 2);
}

KGEN_INLINE void store_permanences(const context *c, uint slot, uint number, const chunk *p)
{
    KGEN_UNROLL
    for (int q = 0; q < 2; q++) {
        const uint *at = p->at + 8 * q;
        ((__global uint4 *)permanences_at(c, slot, number))[q] =
            (uint4)(at[0] | at[1] << 16, at[2] | at[3] << 16, at[4] | at[5] << 16,
                    at[6] | at[7] << 16);
    }
}

/* A bit for each source, live or not, that was active in the step before. */
KGEN_INLINE uint active_sources(const context *c, uint slot, uint number)
{
    chunk sources = load_sources(c, slot, number);
    uint active = 0;
    EACH_SYNAPSE(i) {
        uint cells = c->s->cells_before[sources.at[i] >> CELL_SHIFT];
        active += (cells >> (sources.at[i] & CELL_MASK) & 1) << i;
    }
    return active;
}

/* Moves a chunk's permanences, and returns its masks as they would be if all had been live. */
KGEN_INLINE uint adapt(const context *c, uint slot, uint number, uint active, int if_active,
                       int otherwise)
{
    chunk p = load_permanences(c, slot, number);
    uint masks = 0;
    EACH_SYNAPSE(i) {
        int moved = max((int)p.at[i] + (active >> i & 1 ? if_active : otherwise), 0);
        p.at[i] = min(moved, PERMANENCE_ONE);
        masks |= (moved > 0 ? 1u << i : 0) | (moved >= c->rules.connected ? 1u << (CHUNK + i) : 0);
    }
    store_permanences(c, slot, number, &p);
    return masks;
}

/* The index ---------------------------------------------------------------------------------- */

KGEN_INLINE __global uchar *repeats_of(const context *c, uint slot)
{
    return (__global uchar *)ARRAY(c, SEGMENT_REPEATS) + slot;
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

KGEN_INLINE __global uint *index_word(const context *c, uint slot, uint from)
{
    return ARRAY(c, INDEX) + (from >> (CELL_SHIFT + INDEX_SHIFT)) * SEGMENT_WORDS + slot / 32;
}

KGEN_INLINE void unindex(const context *c, uint slot, uint number, uint live)
{
    chunk sources = load_sources(c, slot, number);
    EACH_SYNAPSE(i)
        if (live >> i & 1)
            AND(index_word(c, slot, sources.at[i]), ~(1u << slot % 32));
}

/* Enters the marked synapses of the segments that the last step changed. */
KGEN_INLINE void index_changes(const context *c)
{
    enum { AT_ONCE = GROUP_ITEMS == 1 ? CHUNK : EAGER ? 2 : 4 };
    enum { PIECES = SYNAPSE_SLOTS / AT_ONCE };
    uint count = c->s->changed_count * PIECES;
    SHARE(item, count, c->team) {
        uint slot = ARRAY(c, MATCHES)[item / PIECES], first = item % PIECES * AT_ONCE;
        uint marked = *marks_at(c, slot, first / CHUNK) >> first % CHUNK & ((1u << AT_ONCE) - 1);
        if (!marked)
            continue;
        uint bit = 1u << slot % 32, words[AT_ONCE], repeats = 0;
        KGEN_UNROLL
        for (int i = 0; i < AT_ONCE; i++) {
            __global uint *word = index_word(c, slot, sources_at(c, slot, 0)[first + i]);
            words[i] = !(marked >> i & 1) ? 0 : GROUP_ITEMS == 1 ? *word : atomic_or(word, bit);
            if (GROUP_ITEMS == 1 && marked >> i & 1)
                *word |= bit;
        }
        KGEN_UNROLL
        for (int i = 0; i < AT_ONCE; i++)
            repeats += (words[i] & bit) != 0;
        if (repeats)
            add_to_byte(ARRAY(c, SEGMENT_REPEATS), slot, repeats);
    }
}

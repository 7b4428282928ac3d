/* The pool of segments, and the squads that work on them.
 *
 * A segment is a row of SYNAPSES: its sources in no order, then their permanences. For each chunk
 * of it, MASKS has a bit for each live synapse and, above those, for each connected one. */

#define CELL_MASK ((1u << CELL_SHIFT) - 1)
#define CHUNKS (SYNAPSE_SLOTS / CHUNK)
#define CHUNK_MASK ((1u << CHUNK) - 1)
#define SLOT_BITS 19
#define SLOT_MASK ((1u << SLOT_BITS) - 1)

/* A squad of neighbouring lanes takes one segment. Each has its own chunks, and touches no other's.
 */
#ifdef KGEN_HAS_SHUFFLE
#define SQUAD SQUAD_LANES
#define FROM_PARTNER(value, distance, width) kgen_shuffle_xor(value, distance, width)
#else
#define SQUAD 1
#define FROM_PARTNER(value, distance, width) (value)
#endif
#define ABREAST (SQUAD == 1 ? 1 : 32 / SQUAD) /* squads that keep in step */
#define OWN_CHUNKS ((CHUNKS + SQUAD - 1) / SQUAD)
#if OWN_CHUNKS > 2
#define EACH_OWN(k) ROLLED for (uint k = 0; k < OWN_CHUNKS; k++)
#else
#define EACH_OWN(k) KGEN_UNROLL for (uint k = 0; k < OWN_CHUNKS; k++)
#endif
/* Whether a lane has the registers to load its next segments while it works on one. */
#define LOOKS_AHEAD (EAGER && OWN_CHUNKS <= 2)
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
        value += FROM_PARTNER(value, distance, SQUAD);
    return value;
}

/* The same, for all the squads of 32 lanes together, which is cheaper. */
KGEN_INLINE uint squad_sum_abreast(uint value)
{
    EACH_PARTNER(distance)
        value += FROM_PARTNER(value, distance, 32);
    return value;
}

KGEN_INLINE weight squad_least(weight value)
{
    EACH_PARTNER(distance) {
        ulong high =
            SOURCE_BYTES == 2 ? 0 : FROM_PARTNER((uint)((ulong)value >> 32), distance, SQUAD);
        value = min(value, (weight)(high << 32 | FROM_PARTNER((uint)value, distance, SQUAD)));
    }
    return value;
}

/* Each member's accesses to memory so far come before the others' next. */
KGEN_INLINE void squad_meet(void)
{
#if SQUAD > 1
    kgen_group_fence();
    squad_sum(0);
    kgen_group_fence();
#endif
}

/* Returns the sum over the lower members, and leaves that over all in *value. */
KGEN_INLINE uint squad_scan(const context *c, uint *value)
{
    uint below = 0;
    EACH_PARTNER(distance) {
        uint theirs = FROM_PARTNER(*value, distance, SQUAD);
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

/* Of a segment that matches or is new, the synapses from active cells. */
KGEN_INLINE __global ushort *marks_at(const context *c, uint slot, uint number)
{
    return (__global ushort *)ARRAY(c, MARKS) + slot * MASK_PITCH + number;
}

/* A chunk as it is stored. */
typedef struct {
    uint4 quads[SOURCE_BYTES];
} packed_chunk;

KGEN_INLINE packed_chunk load_packed(const __global void *from, int bytes_each)
{
    packed_chunk p;
    KGEN_UNROLL
    for (int q = 0; q < bytes_each; q++)
        p.quads[q] = ((const __global uint4 *)from)[q];
    return p;
}

/* Number i, with the next above it if they share a word. */
KGEN_INLINE uint low_bits(const packed_chunk *p, int i, int bytes_each)
{
    int w = i * bytes_each / 4;
    uint4 quad = p->quads[w / 4];
    uint word = w % 4 == 0 ? quad.x : w % 4 == 1 ? quad.y : w % 4 == 2 ? quad.z : quad.w;
    return word >> i * bytes_each % 4 * 8;
}

KGEN_INLINE chunk load_chunk(const __global void *from, int bytes_each)
{
    packed_chunk p = load_packed(from, bytes_each);
    chunk loaded;
    EACH_SYNAPSE(i)
        loaded.at[i] = low_bits(&p, i, bytes_each) & ~0u >> (32 - 8 * bytes_each);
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
KGEN_INLINE uint active_sources(const context *c, const packed_chunk *sources)
{
    uint active = 0;
    EACH_SYNAPSE(i) {
        uint from = low_bits(sources, i, SOURCE_BYTES);
        uint cells = c->s->cells_before[(source)from >> CELL_SHIFT];
        uint turn = (CELL_SHIFT == 5 ? from : from & CELL_MASK) - i;
        active |= KGEN_ROTATE_RIGHT(cells, turn) & 1u << i;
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

/* A lane's share of the segment: a bit for each synapse of each of its chunks. */
typedef struct {
    uint slot, size;
    int more_repeats; /* than SEGMENT_REPEATS has */
    uint indexed[OWN_CHUNKS], live[OWN_CHUNKS], connected[OWN_CHUNKS], active[OWN_CHUNKS];
    /* From active cells and, once growth has begun, only from winner cells. */
    uint marked[OWN_CHUNKS];
} segment;

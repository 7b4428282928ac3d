/* What the phases of a step share. A team of lanes takes one stream through them, and meets between
 * them. Within a phase, no lane reads what another writes, except through atomic operations. */

#define COLUMN_WORDS ((COLUMNS + 31) / 32)
#define INPUT_WORDS ((INPUT_BITS + 31) / 32)
#define SEGMENT_WORDS ((MAX_SEGMENTS + 31) / 32)
#define DUTY_ONE (1u << 30)

#if LOCAL_SCRATCH
#define SHARED __local
#else
#define SHARED __global
#endif

#if GROUP_ITEMS == 1
#define FETCH_ADD(at, value) ((*(at) += (value)) - (value))
#define ADD(at, value) (*(at) += (value))
#define OR(at, value) (*(at) |= (value))
#define AND(at, value) (*(at) &= (value))
#define XOR(at, value) (*(at) ^= (value))
#define RAISE(at, value) (*(at) = max(*(at), value))
#define LOWER(at, value) (*(at) = min(*(at), value))
#else
#define FETCH_ADD atomic_add
#define ADD atomic_add
#define OR atomic_or
#define AND atomic_and
#define XOR atomic_xor
#define RAISE atomic_max
#define LOWER atomic_min
#endif

typedef struct {
    ulong steps, learning_steps, evicted_segments, refused_segments;
    uint extent; /* no slot from here on has ever held a segment */
    uint least_overlap_duty;
    uint active_count, winner_count;
    uint arrivals; /* at the barrier between groups */
} header;

/* The active columns of a step in ascending order, a column's place in which is its rank. */
typedef struct {
    uint count, winner_count;
    uint columns[MOST_ACTIVE];
    uint active_cells[MOST_ACTIVE], winner_cells[MOST_ACTIVE];
} activity;

typedef struct {
    uint first_lesson; /* the number of the launch's first learning step */
    uint extent, least_overlap_duty, most_overlap_duty;
    uint on_count, contender_count, candidate_count, task_count, edit_count;
    uint bound, bursts, evicted, refused;
    activity now, before;
    uint input[INPUT_WORDS];
    uint heat_winners[HEATS], contenders[MOST_CONTENDERS];
    uint won[COLUMN_WORDS], chosen[COLUMN_WORDS], predicted[COLUMN_WORDS];
    uint first_rank[COLUMN_WORDS];
    uint best_match[MOST_ACTIVE];
    uint needy[(MOST_ACTIVE + 31) / 32]; /* the ranks that want a slot for a new segment */
    uint live[SEGMENT_WORDS];
    uint cells_before[COLUMNS];
    ushort rank_before[COLUMNS];
    ushort scores[32 * COLUMN_WORDS];
    ushort on_bits[INPUT_BITS], index_rows[MOST_ACTIVE];
} scratch;

typedef char scratch_fits[sizeof(scratch) <= 4 * SCRATCH_WORDS ? 1 : -1];

/* The run-time keys, as whole numbers. */
typedef struct {
    uint seed;
    uint pooler_connected, pooler_gain, pooler_loss;
    int first_threshold, threshold_rise, threshold_fall;
    uint chance; /* that an input is connected to a column at the start; 2^16 is certainty */
    uint activation_threshold, min_threshold, new_synapses, segments_per_cell;
    uint initial, connected, gain, loss, punishment;
} rules;

typedef struct {
    uint lane, lanes;
} team;

typedef struct {
    __global uint *stream;
    SHARED scratch *s;
    rules rules;
    team team;
    uint flags;
    uint row;      /* of this stream, in the launch */
    ulong place;   /* of that row in the batch's arrays */
    bool stepping; /* false after the last row, when only the prediction may remain to be made */
} context;

#define ARRAY(c, name) ((c)->stream + AT_##name)
#define SHARE(i, count, team) for (uint i = (team).lane; i < (count); i += (team).lanes)

KGEN_INLINE bool is_leader(const context *c)
{
    return c->team.lane == 0;
}

KGEN_INLINE bool is_learning(const context *c)
{
    return c->stepping && !(c->flags & NO_LEARNING);
}

KGEN_INLINE bool is_pooling(const context *c)
{
    return c->stepping && !(c->flags & MEMORY_ONLY);
}

KGEN_INLINE bool has_memory(const context *c)
{
    return !(c->flags & POOLER_ONLY);
}

KGEN_INLINE uint lesson(const context *c)
{
    return c->s->first_lesson + c->row;
}

/* The lanes that are left while the first `busy` have long work of their own; all, if those are few.
 */
KGEN_INLINE team idle_lanes(team all, uint busy)
{
    busy = (busy + 31) / 32 * 32;
    if (2 * busy > all.lanes)
        return all;
    return (team){all.lane < busy ? ~0u : all.lane - busy, all.lanes - busy};
}

KGEN_INLINE uint lowest_bit(uint bits)
{
    return 31 - clz(bits & -bits);
}

KGEN_INLINE uint bits_below(uint bits, uint place)
{
    return popcount(bits & ((1u << place) - 1));
}

KGEN_INLINE bool has_bit(const SHARED uint *words, uint place)
{
    return words[place / 32] >> place % 32 & 1;
}

/* Word w of a vector of `bits` bits, in either of the batch's forms. */
KGEN_INLINE uint read_word(const context *c, const __global uint *vectors, uint bits, uint w)
{
    uint width = min(bits - 32 * w, 32u), word = 0;
    if (c->flags & PACKED)
        return vectors[c->place * ((bits + 31) / 32) + w] & ~0u >> (32 - width);
    const __global uchar *bytes = (const __global uchar *)vectors + c->place * bits + 32 * w;
    for (uint i = 0; i < width; i++)
        word |= (uint)(bytes[i] != 0) << i;
    return word;
}

KGEN_INLINE void write_columns(const context *c, __global uint *vectors, ulong place,
                               const SHARED uint *words)
{
    if (c->flags & PACKED)
        SHARE(w, COLUMN_WORDS, c->team)
            vectors[place * COLUMN_WORDS + w] = words[w];
    else
        SHARE(column, COLUMNS, c->team)
            ((__global uchar *)vectors)[place * COLUMNS + column] = has_bit(words, column);
}

/* Adds up the listed rows of a bit matrix, at the 4 x NIBBLES places that make up one part of its
 * width. A multiplication spreads four bits over four bytes, which count side by side. */
#define PARTS_A_WORD (8 / NIBBLES)
#define PART_PLACES (4 * NIBBLES)
KGEN_INLINE void sum_rows(const __global uint *matrix, uint pitch, const SHARED ushort *rows,
                          uint count, uint part, uint *sums)
{
    enum { IN_FLIGHT = GROUP_ITEMS == 1 ? 1 : 16, BYTE_HOLDS = 240 };
    uint w = part / PARTS_A_WORD, shift = part % PARTS_A_WORD * PART_PLACES;
    KGEN_UNROLL
    for (int i = 0; i < PART_PLACES; i++)
        sums[i] = 0;
    for (uint first = 0; first < count; first += BYTE_HOLDS) {
        uint bytes[NIBBLES] = {0};
        for (uint next = first; next < min(count, first + BYTE_HOLDS); next += IN_FLIGHT) {
            uint words[IN_FLIGHT];
            KGEN_UNROLL
            for (int k = 0; k < IN_FLIGHT; k++)
                words[k] = matrix[rows[min(next + k, count - 1)] * pitch + w];
            KGEN_UNROLL
            for (int k = 0; k < IN_FLIGHT; k++) {
                uint bits = next + k < count ? words[k] >> shift : 0;
                KGEN_UNROLL
                for (int n = 0; n < NIBBLES; n++)
                    bytes[n] += (bits >> 4 * n & 15) * 0x00204081u & 0x01010101u;
            }
        }
        KGEN_UNROLL
        for (int i = 0; i < PART_PLACES; i++)
            sums[i] += bytes[i / 4] >> i % 4 * 8 & 255;
    }
}

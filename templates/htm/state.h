/* What the phases of a step share. A team of lanes takes one stream through them, and meets between
 * them. Within a phase, no lane reads what another writes, except through atomic operations. */

#define COLUMN_WORDS ((COLUMNS + 31) / 32)
#define INPUT_WORDS ((INPUT_BITS + 31) / 32)
#define SEGMENT_WORDS ((MAX_SEGMENTS + 31) / 32)
#define DUTY_ONE (1u << 30)
#define IN_FLIGHT 15 /* rows of a bit matrix that are loaded together */

/* Loading ahead lengthens the code, so only the group size that GPUs usually take does it. */
#define EAGER (GROUP_ITEMS >= 512)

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

/* The number of a cell. A synapse's weight has its permanence above that, so that the weakest
 * synapse's is the least. */
#if SOURCE_BYTES == 2
typedef ushort source;
typedef uint weight;
#else
typedef uint source;
typedef ulong weight;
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
    uint on_count, contender_count, candidate_count, match_count;
    uint long_task_count, short_task_count, punished_count;
    uint run_end;     /* the first row ahead that differs from this one */
    uint moved;       /* whether the cells of `before` differ from those that it held last */
    uint old_matches; /* the length of MATCHES as the last step left it */
    uint bound, bursts, evicted, refused;
    activity now, before;
    uint input[INPUT_WORDS];
    uint heat_winners[HEATS], contenders[MOST_CONTENDERS];
    uint won[COLUMN_WORDS], chosen[COLUMN_WORDS], predicted[COLUMN_WORDS];
    uint first_rank[COLUMN_WORDS];
    uint best_match[MOST_ACTIVE];
    uint needy[(MOST_ACTIVE + 31) / 32]; /* the ranks that want a slot for a new segment */
    uint shortlist[SHORTLIST];           /* the start of CANDIDATES, nearer at hand */
    uint live[SEGMENT_WORDS];
    uint cells_before[COLUMNS];
    /* The winner cells of the step before, in ascending order, and where each rank's begin. */
    source winners[MOST_ACTIVE * CELLS];
    ushort first_winner[MOST_ACTIVE];
    ushort rank_before[COLUMNS];
    ushort scores[32 * COLUMN_WORDS];
    /* Rows to be summed. The rest of each list names the blank row that follows its matrix. */
    ushort on_bits[INPUT_BITS + IN_FLIGHT], index_rows[MOST_ACTIVE + IN_FLIGHT];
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
#define IDLE (1u << 31) /* the lane of one who is not in the team */

typedef struct {
    __global uint *stream;
    SHARED scratch *s;
    rules rules;
    team team;
    uint flags;
    uint row;       /* of this stream, in the launch */
    ulong place;    /* of that row in the batch's arrays */
    bool stepping;  /* false after the last row, when only the prediction may remain to be made */
    uint run_end;   /* the rows before it have the same input as the last that was pooled */
    bool repeating; /* this row is one of those */
} context;

#define ARRAY(c, name) ((c)->stream + AT_##name)

/* The kernel is long, and these loops wait on memory: copies of them would only slow the compiler.
 */
#define ROLLED _Pragma("nounroll")
/* A GPU's compiler gets the CPU's schedule too, and need spend no time on it. */
#if FOR_CPU && !KGEN_CPU
#undef KGEN_UNROLL
#define KGEN_UNROLL ROLLED
#endif
#define SHARE(i, count, team) ROLLED for (uint i = (team).lane; i < (count); i += (team).lanes)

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
    return c->stepping && !c->repeating && !(c->flags & MEMORY_ONLY);
}

KGEN_INLINE bool has_memory(const context *c)
{
    return !(c->flags & POOLER_ONLY);
}

KGEN_INLINE uint lesson(const context *c)
{
    return c->s->first_lesson + c->row;
}

/* The lanes that are left while the first `busy` have long work of their own; all, if those are
 * few.
 */
KGEN_INLINE team idle_lanes(team all, uint busy)
{
    busy = (busy + 31) / 32 * 32;
    if (2 * busy > all.lanes)
        return all;
    return (team){all.lane < busy ? IDLE : all.lane - busy, all.lanes - busy};
}

/* The team, counted from so many lanes before its end: for work beside that of its first lanes. */
KGEN_INLINE team turned(team all, uint distance)
{
    return (team){(all.lane + distance) % all.lanes, all.lanes};
}

KGEN_INLINE uint lowest_bit(uint bits)
{
    return 31 - clz(bits & -bits);
}

KGEN_INLINE uint bits_below(uint bits, uint place)
{
    return popcount(bits & ((1u << place) - 1));
}

/* The place of a word's n-th bit, counting from 0. */
KGEN_INLINE uint nth_bit(uint bits, uint n)
{
    uint place = 0;
    KGEN_UNROLL
    for (uint stride = 16; stride; stride /= 2)
        place += bits_below(bits, place + stride) <= n ? stride : 0;
    return place;
}

KGEN_INLINE bool has_bit(const SHARED uint *words, uint place)
{
    return words[place / 32] >> place % 32 & 1;
}

/* Word w of a vector of `bits` bits, in either of the batch's forms. */
KGEN_INLINE uint read_word(const context *c, const __global uint *vectors, ulong place, uint bits,
                           uint w)
{
    uint width = min(bits - 32 * w, 32u), word = 0;
    if (c->flags & PACKED)
        return vectors[place * ((bits + 31) / 32) + w] & ~0u >> (32 - width);
    const __global uchar *bytes = (const __global uchar *)vectors + place * bits + 32 * w;
    ROLLED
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

/* Adds up the listed rows of a bit matrix, in the word of its width that starts at `top`. A strand
 * is every fourth bit of the word, so its eight sums can count side by side in nibbles, for up to
 * 15 rows at a time. */
#define STRANDS (GROUP_ITEMS == 1 ? 4 : 1) /* that one lane takes */
KGEN_INLINE void sum_rows(const context *c, uint top, uint pitch, const SHARED ushort *rows,
                          uint count, uint first_strand, uint sums[STRANDS][8])
{
    const __global uchar *column = (const __global uchar *)(c->stream + top);
    uint pairs[4][STRANDS] = {{0}};
    ROLLED
    for (uint next = 0; next < count; next += IN_FLIGHT) {
        const SHARED ushort *batch = rows + next;
        uint loaded[IN_FLIGHT], nibbles[STRANDS] = {0};
        KGEN_UNROLL
        for (int k = 0; k < IN_FLIGHT; k++)
            loaded[k] = *(const __global uint *)(column + (ulong)batch[k] * (4 * pitch));
        KGEN_UNROLL
        for (int k = 0; k < IN_FLIGHT * STRANDS; k++)
            nibbles[k % STRANDS] +=
                loaded[k / STRANDS] >> (first_strand + k % STRANDS) & 0x11111111;
        KGEN_UNROLL
        for (int k = 0; k < 4 * STRANDS; k++)
            pairs[k / STRANDS][k % STRANDS] += nibbles[k % STRANDS] >> k / STRANDS * 4 & 0x000f000f;
    }
    KGEN_UNROLL
    for (int k = 0; k < 8 * STRANDS; k++)
        sums[k / 8][k % 8] = pairs[k % 4][k / 8] >> k % 8 / 4 * 16 & 0xffff;
}

/* Runs a row of vector arithmetic: fetches its sources, computes all lanes, keeps the active ones.
 */
#include "tools/sim/amdgcn/vector.h"

/* Sources are read twice over in the same way: for their values, and for their unwritten bits. */
typedef enum { VALUES, UNWRITTEN_BITS } plane;

typedef struct {
    amd_inputs inputs;
    _Alignas(64) amd_words room[AMD_SOURCES][2]; /* for those that are not a register as it is */
} fetched;

SIM_INLINE void broadcast(uint32_t *words, uint32_t value)
{
    AMD_EACH_LANE(lane)
        words[lane] = value;
}

SIM_INLINE const uint32_t *read_word(amd_wave *w, const amd_operand *o, unsigned word, plane p,
                                     uint32_t *room)
{
    if (o->first >= AMD_VECTOR) {
        if (p == VALUES)
            return amd_vector(w, o->first + word);
        amd_get_unwritten(w, o->first + word, room);
        return room;
    }
    uint64_t value = p == VALUES ? amd_scalar(w, o) : amd_scalar_unwritten(w, o);
    if (o->type == AMD_MASK)
        amd_spread(value, room);
    else
        broadcast(room, (uint32_t)(value >> 32 * word));
    return room;
}

static bool has_source(const amd_shuffle *shuffle, sim_lanes active, unsigned lane)
{
    return shuffle->from[lane] >= 0 && active >> shuffle->from[lane] & 1;
}

static sim_lanes enabled_lanes(const amd_shuffle *shuffle, sim_lanes active)
{
    sim_lanes fed = 0;
    AMD_EACH_LANE(lane)
        fed |= (sim_lanes)(shuffle->fills_with_zero || has_source(shuffle, active, lane)) << lane;
    return active & fed & shuffle->enabled;
}

static const uint32_t *shuffled(const amd_shuffle *shuffle, sim_lanes active, const uint32_t *words,
                                uint32_t *room)
{
    amd_words moved;
    AMD_EACH_LANE(lane)
        moved[lane] = has_source(shuffle, active, lane) ? words[shuffle->from[lane]] : 0;
    return memcpy(room, moved, sizeof moved);
}

SIM_INLINE void take_field(const amd_operand *o, const uint32_t *words, uint32_t *room)
{
    unsigned above = 32 - o->field_bits - o->field_shift, unused = 32 - o->field_bits;
    uint32_t kept = o->extends ? UINT32_MAX : UINT32_MAX >> unused;
    AMD_EACH_LANE(lane)
        room[lane] = (uint32_t)((int32_t)(words[lane] << above) >> unused) & kept;
}

/* Applies a source's modifiers to its top word. */
SIM_INLINE const uint32_t *modified(const amd_operand *o, plane p, const uint32_t *words,
                                    uint32_t *room)
{
    if (o->field_bits) {
        take_field(o, words, room);
        words = room;
    }
    if (p == VALUES && o->widens)
        AMD_EACH_LANE(lane)
            room[lane] = bits_of_float((float)(amd_number){room[lane]}.half);
    if (p != VALUES || !(o->absolute || o->negated))
        return words;
    uint32_t sign = amd_type_bits(o->type) == 16 ? 1u << 15 : 1u << 31;
    uint32_t kept = o->absolute ? ~sign : UINT32_MAX, flipped = o->negated ? sign : 0;
    AMD_EACH_LANE(lane)
        room[lane] = (words[lane] & kept) ^ flipped;
    return room;
}

SIM_INLINE unsigned words_a_lane(const amd_operand *o)
{
    return o->type == AMD_MASK ? 1 : o->words;
}

SIM_INLINE void fetch(amd_wave *w, const amd_instruction *in, const amd_operand *sources, plane p,
                      fetched *f)
{
    f->inputs.seed = w->wave->seed;
    f->inputs.relations = (uint32_t)in->immediate[0];
    for (unsigned s = 0; s < AMD_SOURCES && sources[s].words; s++)
        for (unsigned i = 0, count = words_a_lane(&sources[s]); i < count; i++) {
            uint32_t *room = f->room[s][i];
            const uint32_t *words = read_word(w, &sources[s], i, p, room);
            if (s == 0 && in->shuffle)
                words = shuffled(in->shuffle, amd_exec(w), words, room);
            f->inputs.word[s][i] = i + 1 == count ? modified(&sources[s], p, words, room) : words;
        }
}

/* At least the lanes in which some source has an unwritten bit. */
SIM_INLINE sim_lanes suspect_lanes(const amd_wave *w, const amd_instruction *in,
                                   const amd_operand *sources)
{
    sim_lanes suspect = 0;
    for (const amd_operand *o = sources; o < sources + AMD_SOURCES && o->words; o++) {
        if (o->first >= AMD_VECTOR)
            suspect |= w->unwritten[o->first] | w->unwritten[o->first + o->words - 1];
        else if (o->type == AMD_MASK)
            suspect |= amd_scalar_unwritten(w, o);
        else if (amd_scalar_unwritten(w, o))
            return UINT64_MAX;
    }
    return in->shuffle && suspect ? UINT64_MAX : suspect;
}

SIM_INLINE bool has_output(const amd_instruction *in, unsigned word)
{
    return word == AMD_FLAG_WORD ? in->flag.words : word < in->target[0].words;
}

SIM_INLINE void spoil_whole_lanes(const amd_instruction *in, const amd_operand *sources,
                                  const amd_inputs *bits, amd_outputs *unwritten)
{
    amd_words any = {0};
    for (unsigned s = 0; s < AMD_SOURCES && sources[s].words; s++) {
        uint32_t used = (uint32_t)low_bits(amd_type_bits(sources[s].type));
        for (unsigned i = 0; i < words_a_lane(&sources[s]); i++)
            AMD_EACH_LANE(lane)
                any[lane] |= bits->word[s][i][lane] & used;
    }
    uint32_t spoilt = in->target[0].type == AMD_F16 ? UINT16_MAX : UINT32_MAX;
    for (unsigned i = 0; i < AMD_OUTPUT_WORDS; i++)
        AMD_EACH_LANE(lane)
            unwritten->word[i][lane] = any[lane] ? spoilt : 0;
}

SIM_VECTORISED static void trace_unwritten(amd_wave *w, const amd_instruction *in,
                                           const amd_operand *sources, const amd_inputs *values,
                                           const amd_outputs *results, amd_outputs *unwritten)
{
    const amd_vector_row *row = in->row;
    fetched bits;
    fetch(w, in, sources, UNWRITTEN_BITS, &bits);
    if (row->target == AMD_NONE ||
        (amd_type_is_float(row->target) && amd_type_is_float(sources[0].type))) {
        spoil_whole_lanes(in, sources, &bits.inputs, unwritten);
        return;
    }
    memset(unwritten, 0, sizeof *unwritten);
    fetched other;
    other.inputs = *values;
    for (unsigned probe = 0; probe < AMD_PROBES; probe++) {
        for (unsigned s = 0; s < AMD_SOURCES && sources[s].words; s++)
            for (unsigned i = 0; i < words_a_lane(&sources[s]); i++) {
                uint32_t pattern = (uint32_t)(amd_probe_pattern(probe, s) >> 32 * i);
                const uint32_t *value = values->word[s][i], *open = bits.inputs.word[s][i];
                AMD_EACH_LANE(lane)
                    other.room[s][i][lane] = (value[lane] & ~open[lane]) | (pattern & open[lane]);
                other.inputs.word[s][i] = other.room[s][i];
            }
        amd_outputs changed;
        row->compute(&other.inputs, &changed);
        for (unsigned i = 0; i < AMD_OUTPUT_WORDS; i++)
            if (has_output(in, i))
                AMD_EACH_LANE(lane)
                    unwritten->word[i][lane] |= changed.word[i][lane] ^ results->word[i][lane];
    }
}

/* Floats of one sign are in the order of their bits. Negative ones, and NaNs, become 0. */
static void clamp(amd_type type, amd_outputs *out)
{
    uint64_t one = type == AMD_F16 ? 0x3c00 : type == AMD_F32 ? 0x3f800000 : 0x3ff0000000000000;
    uint64_t infinity = one | one << 1;
    AMD_EACH_LANE(lane) {
        uint64_t bits = amd_join(out->word[0][lane], type == AMD_F64 ? out->word[1][lane] : 0);
        bits = bits > infinity ? 0 : MIN(bits, one);
        out->word[0][lane] = (uint32_t)bits;
        out->word[1][lane] = (uint32_t)(bits >> 32);
    }
}

/* Moves a result into the target's field. */
SIM_INLINE void place_field(const amd_operand *o, const uint32_t *old, uint32_t *words)
{
    unsigned unused = 32 - o->field_bits;
    uint32_t field = UINT32_MAX >> unused << o->field_shift;
    uint32_t taken = o->extends ? UINT32_MAX : field, kept = o->preserves ? ~field : 0;
    AMD_EACH_LANE(lane) {
        uint32_t extended = (uint32_t)((int32_t)(words[lane] << unused) >> unused);
        words[lane] = (extended << o->field_shift & taken) | (old[lane] & kept);
    }
}

/* `unwritten` is NULL if the results have no such bits. */
SIM_INLINE void commit(amd_wave *w, const amd_operand *target, sim_lanes lanes,
                       amd_outputs *results, amd_outputs *unwritten)
{
    for (unsigned i = 0; i < target->words; i++) {
        unsigned number = target->first + i;
        if (target->field_bits)
            place_field(target, amd_vector(w, number), results->word[i]);
        amd_blend(amd_vector(w, number), results->word[i], lanes);
        if (!unwritten && !(target->preserves && w->unwritten[number] & lanes)) {
            w->unwritten[number] &= ~lanes;
            continue;
        }
        amd_words none = {0};
        uint32_t *bits = unwritten ? unwritten->word[i] : none;
        if (target->field_bits) {
            amd_words old;
            amd_get_unwritten(w, number, old);
            place_field(target, old, bits);
        }
        amd_set_unwritten(w, number, lanes, bits);
    }
}

SIM_VECTORISED static sim_wave_status execute(amd_wave *w, const amd_instruction *in)
{
    const amd_vector_row *row = in->row;
    sim_lanes lanes = in->shuffle ? enabled_lanes(in->shuffle, amd_exec(w)) : amd_exec(w);
    if (!lanes)
        return amd_status(amd_set_scalar(w, &in->flag, 0, 0));
    unsigned parts = in->parts == AMD_PARTS ? AMD_PARTS : 1;
    amd_outputs results[AMD_PARTS], traces[AMD_PARTS];
    amd_outputs *unwritten[AMD_PARTS] = {NULL};
    for (unsigned part = 0; part < parts; part++) {
        const amd_operand *sources = in->source[part];
        fetched values;
        fetch(w, in, sources, VALUES, &values);
        row->compute(&values.inputs, &results[part]);
        if (suspect_lanes(w, in, sources) & lanes) {
            unwritten[part] = &traces[part];
            trace_unwritten(w, in, sources, &values.inputs, &results[part], unwritten[part]);
        }
        if (in->clamps)
            clamp(row->target, &results[part]);
    }
    for (unsigned part = 0; part < parts; part++)
        commit(w, &in->target[part], lanes, &results[part], unwritten[part]);
    return amd_status(
        !in->flag.words ||
        amd_set_scalar(w, &in->flag, amd_collect(results[0].word[AMD_FLAG_WORD]) & lanes,
                       unwritten[0] ? amd_collect(traces[0].word[AMD_FLAG_WORD]) & lanes : 0));
}

/* Most instructions have one part, whole words and no unwritten source. They are spared the rest.
 */
SIM_VECTORISED static sim_wave_status execute_simple(amd_wave *w, const amd_instruction *in)
{
    const amd_vector_row *row = in->row;
    sim_lanes lanes = amd_exec(w), suspect = 0;
    fetched f;
    const amd_operand *o = in->source[0];
    for (unsigned s = 0; s < 3 && o->words; s++, o++) {
        const uint32_t **word = f.inputs.word[s];
        if (o->first >= AMD_VECTOR) {
            unsigned last = o->first + o->words - 1;
            word[0] = amd_vector(w, o->first);
            word[1] = amd_vector(w, last);
            suspect |= w->unwritten[o->first] | w->unwritten[last];
        } else {
            uint64_t unwritten = amd_scalar_unwritten(w, o);
            suspect |= o->type == AMD_MASK || !unwritten ? unwritten : lanes;
            word[0] = read_word(w, o, 0, VALUES, f.room[s][0]);
            if (o->type >= AMD_U64)
                word[1] = read_word(w, o, 1, VALUES, f.room[s][1]);
        }
        if (o->negated || o->absolute) {
            unsigned top = words_a_lane(o) - 1;
            word[top] = modified(o, VALUES, word[top], f.room[s][top]);
        }
    }
    if (!lanes || suspect & lanes)
        return execute(w, in);
    f.inputs.seed = w->wave->seed;
    f.inputs.relations = (uint32_t)in->immediate[0];
    amd_outputs results;
    row->compute(&f.inputs, &results);
    for (unsigned i = 0, number = in->target[0].first; i < in->target[0].words; i++, number++) {
        amd_blend(amd_vector(w, number), results.word[i], lanes);
        w->unwritten[number] &= ~lanes;
    }
    return amd_status(
        !in->flag.words ||
        amd_set_scalar(w, &in->flag, amd_collect(results.word[AMD_FLAG_WORD]) & lanes, 0));
}

amd_execute *amd_vector_executor(const amd_instruction *in)
{
    bool simple = in->parts == 1 && !in->shuffle && !in->clamps && !in->source[0][3].words;
    for (const amd_operand *o = in->operands; o < in->operands + AMD_OPERANDS; o++)
        simple = simple && !o->field_bits;
    return simple ? execute_simple : execute;
}

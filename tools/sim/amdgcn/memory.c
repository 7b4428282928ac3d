#include "tools/sim/amdgcn/memory.h"

#include "tools/sim/amdgcn/bits.h"

enum { WORD_BYTES = 4, MOST_WORDS = 4 };

SIM_INLINE sim_lanes unwritten_lanes(const amd_wave *w, const amd_operand *o)
{
    return o->words ? w->unwritten[o->first] | w->unwritten[o->first + o->words - 1] : 0;
}

/* One or two vector registers as numbers. */
SIM_INLINE void read_numbers(amd_wave *w, const amd_operand *o, uint64_t *restrict numbers)
{
    static const amd_words zeros;
    const uint32_t *low = o->words > 0 ? amd_vector(w, o->first) : zeros;
    const uint32_t *high = o->words > 1 ? amd_vector(w, o->first + 1) : zeros;
    AMD_EACH_LANE(lane)
        numbers[lane] = amd_join(low[lane], high[lane]);
}

/* Memory knows of whole words, but a load may take in unwritten bytes beside those that matter. In
 * local memory this is not asked, since reading bytes slows the search for races from then on. */
static bool find_unwritten_bytes(amd_wave *w, const sim_access *access, unsigned word,
                                 unsigned number, sim_lanes lanes)
{
    amd_words bits = {0}, unused, spread;
    uint64_t addresses[AMD_LANES];
    for (unsigned byte = 0; byte < MIN(access->size, WORD_BYTES); byte++) {
        AMD_EACH_LANE(lane)
            addresses[lane] = access->addresses[lane] + word * WORD_BYTES + byte;
        sim_lanes unwritten = 0;
        if (!sim_load(w->wave, &(sim_access){access->space, lanes, addresses, 1, 1, false},
                      (uint32_t *[]){unused}, &unwritten))
            return false;
        amd_spread(unwritten, spread);
        AMD_EACH_LANE(lane)
            bits[lane] |= spread[lane] & 0xffu << 8 * byte;
    }
    amd_set_unwritten(w, number, lanes, bits);
    return true;
}

SIM_INLINE bool load(amd_wave *w, const amd_memory_row *row, const amd_operand *target,
                     const sim_access *access)
{
    uint32_t *words[MOST_WORDS];
    for (unsigned i = 0; i < target->words; i++)
        words[i] = amd_vector(w, target->first + i);
    if (!sim_load(w->wave, access, words, &w->unwritten[target->first]))
        return false;
    for (unsigned i = 0, number = target->first; i < target->words; i++, number++) {
        sim_lanes unwritten = w->unwritten[number] & access->lanes;
        w->partly[number] &= ~access->lanes;
        if (unwritten && access->space != SIM_LOCAL && row->transfer == AMD_LOAD &&
            !find_unwritten_bytes(w, access, i, number, unwritten))
            return false;
    }
    if (row->transfer == AMD_LOAD_SIGNED) {
        uint32_t *loaded = amd_vector(w, target->first);
        SIM_FOR_EACH_LANE(lane, access->lanes)
            loaded[lane] = (uint32_t)sign_extend(loaded[lane], 8 * row->bytes);
    }
    return true;
}

/* Global memory takes no unwritten bit. Elsewhere, as in a spill, a word that has any written bit
 * counts as written. */
static sim_lanes unwritten_in_part(const amd_wave *w, unsigned number, uint32_t stored,
                                   sim_space space)
{
    amd_words bits;
    amd_get_unwritten(w, number, bits);
    AMD_EACH_LANE(lane)
        bits[lane] = space == SIM_GLOBAL ? bits[lane] & stored : (bits[lane] & stored) == stored;
    return amd_collect(bits);
}

SIM_INLINE bool store(amd_wave *w, const amd_memory_row *row, const amd_operand *data,
                      const sim_access *access)
{
    unsigned shift = row->transfer == AMD_STORE_UPPER ? 16 : 0;
    const uint32_t *words[MOST_WORDS];
    sim_lanes unwritten[MOST_WORDS];
    for (unsigned i = 0, number = data->first; i < data->words; i++, number++) {
        words[i] = amd_vector(w, number);
        unwritten[i] = w->unwritten[number];
        if (unwritten[i] & w->partly[number] & access->lanes)
            unwritten[i] = unwritten_in_part(w, number, (uint32_t)low_bits(8 * row->bytes) << shift,
                                             access->space);
    }
    amd_words upper;
    if (shift) {
        AMD_EACH_LANE(lane)
            upper[lane] = amd_vector(w, data->first)[lane] >> shift;
        words[0] = upper;
    }
    return sim_store(w->wave, access, words, unwritten);
}

static bool update(amd_wave *w, const amd_instruction *in, const sim_access *access)
{
    const amd_memory_row *row = in->row;
    const amd_operand *data = &in->source[0][AMD_DATA], *comparand = &in->source[0][AMD_COMPARAND];
    uint64_t operands[AMD_LANES], compares[AMD_LANES], old[AMD_LANES];
    read_numbers(w, data, operands);
    read_numbers(w, comparand, compares);
    sim_atomic atomic = {.combine = row->combine,
                         .operands = operands,
                         .compares = compares,
                         .unwritten = unwritten_lanes(w, data) | unwritten_lanes(w, comparand),
                         .old = old};
    if (!sim_update(w->wave, access, &atomic))
        return false;
    for (unsigned i = 0, number = in->target[0].first; i < in->target[0].words; i++, number++) {
        SIM_FOR_EACH_LANE(lane, access->lanes)
            amd_vector(w, number)[lane] = (uint32_t)(old[lane] >> 32 * i);
        w->unwritten[number] = (w->unwritten[number] & ~access->lanes) | atomic.old_unwritten;
        w->partly[number] &= ~access->lanes;
    }
    return true;
}

SIM_INLINE bool transfer(amd_wave *w, const amd_instruction *in, unsigned part,
                         const sim_access *access)
{
    const amd_memory_row *row = in->row;
    if (row->transfer == AMD_ATOMIC)
        return update(w, in, access);
    if (row->transfer >= AMD_STORE)
        return store(w, row, &in->source[part][AMD_DATA], access);
    amd_operand target = in->target[0];
    target.words /= in->parts;
    target.first += part * target.words;
    return load(w, row, &target, access);
}

/* The result comes through the queue of each kind of memory that the lanes reach. */
static bool access_flat(amd_wave *w, const amd_instruction *in, uint64_t *addresses)
{
    const amd_memory_row *row = in->row;
    sim_lanes lanes[AMD_FLAT] = {0};
    SIM_FOR_EACH_LANE(lane, amd_exec(w)) {
        uint64_t aperture = addresses[lane] >> 32 << 32;
        sim_space space = aperture == AMD_LOCAL_APERTURE     ? SIM_LOCAL
                          : aperture == AMD_PRIVATE_APERTURE ? SIM_PRIVATE
                                                             : SIM_GLOBAL;
        lanes[space] |= (sim_lanes)1 << lane;
        addresses[lane] -= space == SIM_GLOBAL ? 0 : aperture;
    }
    for (int space = 0; space < AMD_FLAT; space++)
        if (lanes[space] &&
            !transfer(w, in, 0,
                      &(sim_access){space, lanes[space], addresses, row->bytes, 1, false}))
            return false;
    if (lanes[SIM_LOCAL])
        amd_issue(w, AMD_LOCAL_QUEUE, &in->target[0]);
    if (!lanes[SIM_LOCAL] || lanes[SIM_LOCAL] != amd_exec(w))
        amd_issue(w, AMD_MEMORY_QUEUE, &in->target[0]);
    return true;
}

/* AMD's driver turns on unaligned access, and compilers rely on it. */
SIM_VECTORISED static bool access_memory(amd_wave *w, const amd_instruction *in)
{
    const amd_memory_row *row = in->row;
    const amd_operand *address = &in->source[0][AMD_ADDRESS], *base = &in->source[0][AMD_BASE];
    sim_lanes lanes = amd_exec(w);
    if (lanes &&
        (!sim_require_written(w->wave, unwritten_lanes(w, address) & lanes, "an address") ||
         !amd_require_scalar(w, base, "an address")))
        return false;
    uint64_t offsets[AMD_LANES], addresses[AMD_LANES];
    read_numbers(w, address, offsets);
    uint64_t kept =
        in->segment == SIM_LOCAL || in->segment == SIM_PRIVATE ? UINT32_MAX : UINT64_MAX;
    for (unsigned part = 0; part < in->parts; part++) {
        uint64_t start = amd_scalar(w, base) + in->immediate[part];
        AMD_EACH_LANE(lane)
            addresses[lane] = (start + offsets[lane]) & kept;
        if (in->segment == AMD_FLAT)
            return access_flat(w, in, addresses);
        if (!transfer(w, in, part,
                      &(sim_access){in->segment, lanes, addresses, row->bytes, 1, false}))
            return false;
    }
    amd_issue(w, in->segment == SIM_LOCAL ? AMD_LOCAL_QUEUE : AMD_MEMORY_QUEUE, &in->target[0]);
    return true;
}

sim_wave_status amd_access_memory(amd_wave *w, const amd_instruction *in)
{
    return amd_status(access_memory(w, in));
}

/* Loads for one lane, which a failure then names. Unwritten words are read again by the byte. */
static bool load_uniformly(amd_wave *w, uint64_t address, unsigned size, uint32_t *values,
                           uint64_t *unwritten_bits)
{
    unsigned lane = amd_first_lane(w), count = (size + WORD_BYTES - 1) / WORD_BYTES;
    uint64_t addresses[AMD_LANES];
    uint32_t loaded[AMD_LANES + SIM_MOST_ACCESS_WORDS], *words[SIM_MOST_ACCESS_WORDS] = {NULL};
    sim_lanes unwritten[SIM_MOST_ACCESS_WORDS] = {0};
    for (unsigned i = 0; i < count; i++)
        words[i] = loaded + i;
    addresses[lane] = address;
    sim_access access = {SIM_GLOBAL, (sim_lanes)1 << lane,  addresses,
                         size,       MIN(size, WORD_BYTES), false};
    if (!sim_load(w->wave, &access, words, unwritten))
        return false;
    for (unsigned i = 0; i < count; i++) {
        values[i] = loaded[lane + i];
        unwritten_bits[i] = unwritten[i] && size == 1 ? 0xff : 0;
        for (unsigned byte = 0; unwritten[i] && size > 1 && byte < WORD_BYTES; byte++) {
            uint32_t value;
            uint64_t bits = 0;
            load_uniformly(w, address + i * WORD_BYTES + byte, 1, &value, &bits);
            unwritten_bits[i] |= bits << 8 * byte;
        }
    }
    return true;
}

sim_wave_status amd_load_scalars(amd_wave *w, const amd_instruction *in)
{
    const amd_operand *offset = &in->source[0][AMD_ADDRESS], *base = &in->source[0][AMD_BASE];
    const amd_operand *target = &in->target[0];
    uint64_t address = amd_scalar(w, base) + amd_scalar(w, offset) + in->immediate[0];
    if (!amd_require_scalar(w, base, "an address") ||
        !amd_require_scalar(w, offset, "an address") ||
        !load_uniformly(w, address, target->words * WORD_BYTES, &w->scalars[target->first],
                        &w->unwritten[target->first]))
        return SIM_WAVE_FAILED;
    amd_issue(w, AMD_SCALAR_QUEUE, target);
    return SIM_WAVE_RUNNING;
}

/* There are no caches here, but other groups may run on other host threads. */
sim_wave_status amd_control_caches(amd_wave *w, const amd_instruction *in)
{
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    amd_issue(w, AMD_MEMORY_QUEUE, &in->target[0]);
    return SIM_WAVE_RUNNING;
}

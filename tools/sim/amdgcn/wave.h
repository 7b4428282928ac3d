/* A wave's registers, and what is known of their contents.
 *
 * Bits that were never written are followed one by one, because compiled code computes with them
 * freely: it merges lane masks into undefined registers, packs one half of a word, and gives a
 * 64-bit addition an undefined upper word. Rather than keep a rule for each instruction, integer
 * ones are run again with other values in those bits, and result bits that change are unwritten.
 * A float or a comparison is unwritten if any bit of its sources is. */
#ifndef KGEN_SIM_AMDGCN_WAVE_H
#define KGEN_SIM_AMDGCN_WAVE_H

#include "tools/sim/amdgcn/instruction.h"
#include "tools/sim/core/approximate.h"

#include <string.h>

#define AMD_EACH_LANE(lane) for (unsigned lane = 0; (lane) < AMD_LANES; (lane)++)

typedef uint32_t amd_words[AMD_LANES];

enum { AMD_QUEUE_LENGTH = 64, AMD_PROBES = 4, AMD_INDEX_MODE_IN_M0 = 12 };

/* Accesses that no s_waitcnt has covered yet, by the registers that they load. */
typedef struct {
    struct {
        uint16_t first, words;
    } entries[AMD_QUEUE_LENGTH];
    unsigned oldest, count;
    uint64_t footprint;   /* of those registers, together */
    uint16_t sharers[64]; /* how many of them each of its bits stands for */
} amd_queue;

struct amd_wave {
    sim_wave *wave;
    const amd_kernel *kernel;
    const amd_instruction *current, *next;
    unsigned scalar_count, vector_count, accumulator_count;
    bool indexing; /* M0 is added to the numbers of vector registers */
    bool yields;   /* the rest of its slice */

    uint32_t scalars[AMD_VECTOR];
    /* Bits of a scalar register; for a vector register, the lanes that have such a bit. */
    uint64_t unwritten[AMD_REGISTERS];
    /* Those of these lanes that have written bits too. Only they keep up `unwritten_bits`. */
    sim_lanes partly[AMD_REGISTERS];
    amd_words *unwritten_bits;

    amd_queue queues[AMD_QUEUES];
    uint32_t pending[AMD_REGISTERS]; /* a byte for each queue counts its loads to the register */

    _Alignas(64) amd_words vectors[];
};

extern const sim_machine amd_machine;

size_t amd_wave_bytes(const amd_kernel *kernel);

static inline uint32_t amd_queue_byte(amd_queue_kind queue)
{
    return UINT32_C(0xff) << 8 * queue;
}

/* Queues an access that loads `target`, which may have no words. */
void amd_issue(amd_wave *w, amd_queue_kind queue, const amd_operand *target);

/* Lets results arrive, oldest first, until at most `left` are outstanding. */
void amd_await(amd_wave *w, amd_queue_kind queue, unsigned left);

/* Fails if the instruction touches a register that a load has yet to fill. */
bool amd_require_arrived(amd_wave *w, const amd_instruction *in);

static inline sim_wave_status amd_status(bool sound)
{
    return sound ? SIM_WAVE_RUNNING : SIM_WAVE_FAILED;
}

SIM_INLINE uint64_t amd_join(uint32_t low, uint32_t high)
{
    return low | (uint64_t)high << 32;
}

SIM_INLINE sim_lanes amd_exec(const amd_wave *w)
{
    return amd_join(w->scalars[AMD_EXEC], w->scalars[AMD_EXEC + 1]);
}

/* The lane to name when the whole wave is at fault. */
static inline unsigned amd_first_lane(const amd_wave *w)
{
    return amd_exec(w) ? sim_lowest_lane(amd_exec(w)) : 0;
}

/* A scalar operand of up to two words. */
SIM_INLINE uint64_t amd_scalar(const amd_wave *w, const amd_operand *o)
{
    if (o->first == AMD_CONSTANT || o->words == 0)
        return o->constant;
    return amd_join(w->scalars[o->first], o->words > 1 ? w->scalars[o->first + 1] : 0);
}

SIM_INLINE uint64_t amd_scalar_unwritten(const amd_wave *w, const amd_operand *o)
{
    return amd_join(o->words > 0 ? w->unwritten[o->first] : 0,
                    o->words > 1 ? w->unwritten[o->first + 1] : 0);
}

/* Fails if that leaves in doubt which lanes are active. */
SIM_INLINE bool amd_set_scalar(amd_wave *w, const amd_operand *o, uint64_t value,
                               uint64_t unwritten)
{
    for (unsigned i = 0; i < 2 && i < o->words; i++) {
        w->scalars[o->first + i] = (uint32_t)(value >> 32 * i);
        w->unwritten[o->first + i] = (uint32_t)(unwritten >> 32 * i);
    }
    return sim_require_written(w->wave, w->unwritten[AMD_EXEC] | w->unwritten[AMD_EXEC + 1] << 32,
                               "a branch condition");
}

/* Fails unless the whole of a scalar operand was written. */
static inline bool amd_require_scalar(amd_wave *w, const amd_operand *o, const char *use)
{
    return !amd_scalar_unwritten(w, o) ||
           sim_require_written(w->wave, (sim_lanes)1 << amd_first_lane(w), use);
}

SIM_INLINE uint32_t *amd_vector(amd_wave *w, unsigned number)
{
    return w->vectors[number - AMD_VECTOR];
}

/* All ones in the given lanes, and 0 in the others. */
SIM_INLINE void amd_spread(sim_lanes lanes, uint32_t *restrict words)
{
    for (unsigned half = 0; half < AMD_LANES; half += 32)
        for (unsigned bit = 0; bit < 32; bit++)
            words[half + bit] = -((uint32_t)(lanes >> half) >> bit & 1);
}

/* The lanes whose word is not 0. */
SIM_INLINE sim_lanes amd_collect(const uint32_t *words)
{
    uint32_t low = 0, high = 0;
    for (unsigned bit = 0; bit < 32; bit++) {
        low |= (uint32_t)(words[bit] != 0) << bit;
        high |= (uint32_t)(words[32 + bit] != 0) << bit;
    }
    return amd_join(low, high);
}

SIM_INLINE void amd_blend(uint32_t *restrict to, const uint32_t *restrict from, sim_lanes lanes)
{
    if (!~lanes) {
        memcpy(to, from, sizeof(amd_words));
        return;
    }
    amd_words taken;
    amd_spread(lanes, taken);
    AMD_EACH_LANE(lane)
        to[lane] = (from[lane] & taken[lane]) | (to[lane] & ~taken[lane]);
}

/* The unwritten bits of each lane of a vector register. */
SIM_INLINE void amd_get_unwritten(const amd_wave *w, unsigned number, uint32_t *bits)
{
    amd_spread(w->unwritten[number], bits);
    sim_lanes partly = w->unwritten[number] & w->partly[number];
    if (partly)
        amd_blend(bits, w->unwritten_bits[number - AMD_VECTOR], partly);
}

SIM_INLINE void amd_set_unwritten(amd_wave *w, unsigned number, sim_lanes lanes,
                                  const uint32_t *bits)
{
    amd_words written;
    AMD_EACH_LANE(lane)
        written[lane] = ~bits[lane];
    sim_lanes some = amd_collect(bits) & lanes, partly = some & amd_collect(written);
    w->unwritten[number] = (w->unwritten[number] & ~lanes) | some;
    w->partly[number] = (w->partly[number] & ~lanes) | partly;
    if (partly)
        amd_blend(w->unwritten_bits[number - AMD_VECTOR], bits, partly);
}

/* What a source's unwritten bits are set to: zeros, ones, then something else for each source. */
SIM_INLINE uint64_t amd_probe_pattern(unsigned probe, unsigned source)
{
    uint64_t mixed = sim_hash(source);
    return probe == 0 ? 0 : probe == 1 ? UINT64_MAX : probe == 2 ? mixed : ~mixed;
}

#endif

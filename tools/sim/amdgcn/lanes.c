/* Instructions and modifiers that move values between lanes. */
#include "tools/sim/amdgcn/syntax.h"
#include "tools/sim/amdgcn/wave.h"

enum { ROW_LANES = 16, BANK_LANES = 4 };

/* The lane that `lane` reads under each DPP control with the value `n`; negative if none. */
#define SHUFFLES(X)                                       \
    X(quad_perm, (lane & ~3) | (n >> 2 * (lane & 3) & 3)) \
    X(row_shl, column + n < ROW_LANES ? lane + n : -1)    \
    X(row_shr, column >= n ? lane - n : -1)               \
    X(row_ror, row + ((column - n) & (ROW_LANES - 1)))    \
    X(wave_shl, lane + 1 < AMD_LANES ? lane + 1 : -1)     \
    X(wave_shr, lane - 1)                                 \
    X(wave_rol, (lane + 1) % AMD_LANES)                   \
    X(wave_ror, (lane + AMD_LANES - 1) % AMD_LANES)       \
    X(row_mirror, lane ^ 15)                              \
    X(row_half_mirror, lane ^ 7)                          \
    X(row_bcast, n == 15 ? row - 1 : lane > 31 ? 31 : -1) \
    X(row_newbcast, row + (n & (ROW_LANES - 1)))

#define DEFINE(name, expression)                            \
    static int name(int lane, int n)                        \
    {                                                       \
        int column = lane % ROW_LANES, row = lane - column; \
        (void)row, (void)n;                                 \
        return expression;                                  \
    }
SHUFFLES(DEFINE)

const amd_shuffle *amd_take_shuffle(amd_line *line)
{
#define ROW(name, expression) {#name, name},
    static const struct {
        const char *name;
        int (*source)(int lane, int n);
    } controls[] = {SHUFFLES(ROW)};
    long rows = amd_take_number(line, "row_mask", -1);
    for (size_t i = 0; rows >= 0 && i < COUNT_OF(controls); i++) {
        int n = controls[i].source == quad_perm
                    ? (int)amd_take_list(line, controls[i].name, 2, UINT32_MAX)
                    : (int)amd_take_number(line, controls[i].name, -1);
        if (n < 0)
            continue;
        long banks = amd_take_number(line, "bank_mask", 0xf);
        amd_shuffle *shuffle = JOB_NEW(line->job, amd_shuffle, 1);
        shuffle->fills_with_zero = amd_take_modifier(line, "bound_ctrl") != NULL;
        AMD_EACH_LANE(lane) {
            shuffle->from[lane] = (int8_t)controls[i].source((int)lane, n);
            sim_lanes enabled = rows >> lane / ROW_LANES & banks >> lane % ROW_LANES / BANK_LANES;
            shuffle->enabled |= (enabled & 1) << lane;
        }
        return shuffle;
    }
    if (rows >= 0)
        amd_object_to(line, "modifier", "row_mask");
    return NULL;
}

static uint32_t unwritten_in_lane(const amd_wave *w, unsigned number, unsigned lane)
{
    if (!(w->unwritten[number] >> lane & 1))
        return 0;
    return w->partly[number] >> lane & 1 ? w->unwritten_bits[number - AMD_VECTOR][lane]
                                         : UINT32_MAX;
}

static sim_wave_status read_lane(amd_wave *w, const amd_instruction *in)
{
    const amd_operand *chosen = &in->source[0][1];
    unsigned lane = chosen->words ? amd_scalar(w, chosen) % AMD_LANES : amd_first_lane(w);
    unsigned number = in->source[0][0].first;
    uint32_t unwritten = amd_scalar_unwritten(w, chosen) % AMD_LANES
                             ? UINT32_MAX
                             : unwritten_in_lane(w, number, lane);
    return amd_status(amd_set_scalar(w, &in->target[0], amd_vector(w, number)[lane], unwritten));
}

static sim_wave_status write_lane(amd_wave *w, const amd_instruction *in)
{
    unsigned lane = amd_scalar(w, &in->source[0][1]) % AMD_LANES, number = in->target[0].first;
    uint32_t unwritten = (uint32_t)amd_scalar_unwritten(w, &in->source[0][0]);
    sim_lanes bit = (sim_lanes)1 << lane;
    amd_vector(w, number)[lane] = (uint32_t)amd_scalar(w, &in->source[0][0]);
    w->unwritten_bits[number - AMD_VECTOR][lane] = unwritten;
    w->unwritten[number] = (w->unwritten[number] & ~bit) | (unwritten ? bit : 0);
    w->partly[number] = (w->partly[number] & ~bit) | (~unwritten ? bit : 0);
    return amd_status(amd_require_scalar(w, &in->source[0][1], "the choice of a lane"));
}

/* Each active lane takes `data` from the lane that `from` names, or 0 if that is not active.
 * `doubtful` lanes chose theirs by a value that was never written. */
static sim_wave_status exchange(amd_wave *w, const amd_instruction *in, unsigned data,
                                const int from[AMD_LANES], sim_lanes doubtful)
{
    amd_words values = {0}, unwritten = {0};
    sim_lanes active = amd_exec(w);
    SIM_FOR_EACH_LANE(lane, active) {
        if (from[lane] >= 0 && active >> from[lane] & 1) {
            values[lane] = amd_vector(w, data)[from[lane]];
            unwritten[lane] = unwritten_in_lane(w, data, from[lane]);
        }
        unwritten[lane] |= -(uint32_t)(doubtful >> lane & 1);
    }
    amd_blend(amd_vector(w, in->target[0].first), values, active);
    amd_set_unwritten(w, in->target[0].first, active, unwritten);
    amd_issue(w, AMD_LOCAL_QUEUE, &in->target[0]);
    return SIM_WAVE_RUNNING;
}

static int addressed_lane(amd_wave *w, const amd_instruction *in, unsigned lane)
{
    return (int)((amd_vector(w, in->source[0][0].first)[lane] + in->immediate[0]) / 4 % AMD_LANES);
}

static sim_wave_status pull(amd_wave *w, const amd_instruction *in)
{
    int from[AMD_LANES];
    AMD_EACH_LANE(lane)
        from[lane] = addressed_lane(w, in, lane);
    return exchange(w, in, in->source[0][1].first, from, w->unwritten[in->source[0][0].first]);
}

static sim_wave_status push(amd_wave *w, const amd_instruction *in)
{
    int from[AMD_LANES];
    memset(from, -1, sizeof from);
    SIM_FOR_EACH_LANE(lane, amd_exec(w))
        from[addressed_lane(w, in, lane)] = (int)lane;
    bool doubtful = w->unwritten[in->source[0][0].first] & amd_exec(w);
    return exchange(w, in, in->source[0][1].first, from, doubtful ? UINT64_MAX : 0);
}

/* The pattern is a permutation of each four lanes, or three masks (and, or, xor) for each 32. */
enum { SWIZZLE_QUADS = 0x8000, SWIZZLE_OTHER_MODES = 0xc000 };

static sim_wave_status swizzle(amd_wave *w, const amd_instruction *in)
{
    int pattern = in->immediate[0], from[AMD_LANES];
    for (int lane = 0; lane < AMD_LANES; lane++)
        from[lane] = pattern & SWIZZLE_QUADS
                         ? quad_perm(lane, pattern)
                         : (lane & 32) | ((((lane & pattern) | pattern >> 5) ^ pattern >> 10) & 31);
    return exchange(w, in, in->source[0][0].first, from, 0);
}

bool amd_decode_lanes(amd_line *line, amd_instruction *in)
{
    /* `form` has a letter for the target and each source: vector or scalar. */
    static const struct lane_row {
        const char *name;
        amd_execute *execute;
        const char *form;
    } rows[] = {{"v_readlane_b32", read_lane, "svs"},   {"v_readfirstlane_b32", read_lane, "sv"},
                {"v_writelane_b32", write_lane, "vss"}, {"ds_bpermute_b32", pull, "vvv"},
                {"ds_permute_b32", push, "vvv"},        {"ds_swizzle_b32", swizzle, "vv"}};
    const struct lane_row *row = AMD_FIND_ROW(rows, line->mnemonic);
    if (!row)
        return false;
    in->execute = row->execute;
    in->target[0] = amd_take_registers(line, AMD_U32, row->form[0] == 'v');
    for (unsigned s = 0; row->form[s + 1]; s++)
        in->source[0][s] = row->form[s + 1] == 'v' ? amd_take_registers(line, AMD_U32, true)
                                                   : amd_take_scalar(line, AMD_U32);
    if (!amd_after(line->mnemonic, "ds_"))
        return true;
    const char *offset = amd_take_modifier(line, "offset");
    in->immediate[0] = (uint16_t)line->encoding;
    in->follows = amd_queue_byte(AMD_LOCAL_QUEUE);
    if (offset && row->execute == swizzle && in->immediate[0] >= SWIZZLE_OTHER_MODES)
        amd_object_to(line, "modifier", offset);
    return true;
}

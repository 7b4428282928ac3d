/* Scalar arithmetic. */
#include "tools/sim/amdgcn/bits.h"
#include "tools/sim/amdgcn/syntax.h"
#include "tools/sim/amdgcn/wave.h"

/* What becomes of SCC: it is kept, or says that the result is not zero, or the row sets `*flag`. */
typedef enum { KEPT, NONZERO, SET } condition_effect;

typedef enum {
    PLAIN,
    UPDATES,   /* the target is also `b` */
    SAVES_EXEC /* EXEC is `b` and takes the result; the target takes what EXEC was */
} scalar_form;

typedef struct {
    const char *name;
    uint64_t (*compute)(const uint64_t sources[3], uint32_t *flag);
    condition_effect effect;
    scalar_form form;
    amd_type target, sources[2];
} scalar_row;

static uint32_t overflowing(int64_t wide, uint32_t *overflow)
{
    *overflow = wide != (int32_t)wide;
    return (uint32_t)wide;
}

static uint64_t choosing(bool first, uint64_t a, uint64_t b, uint32_t *chose_first)
{
    *chose_first = first;
    return first ? a : b;
}

static uint64_t doubled_bits(uint64_t value)
{
    uint64_t doubled = 0;
    for (unsigned bit = 0; bit < 32; bit++)
        doubled |= (value >> bit & 1) * 3 << 2 * bit;
    return doubled;
}

static uint64_t magnitude(int32_t value)
{
    return value < 0 ? -(int64_t)value : value;
}

#define BITWISE(X, name, expression)                             \
    X(s_##name##_b32, NONZERO, PLAIN, U32, U32, U32, expression) \
    X(s_##name##_b64, NONZERO, PLAIN, U64, U64, U64, expression) \
    X(s_##name##_saveexec_b64, NONZERO, SAVES_EXEC, U64, U64, NONE, expression)

/* `a` and `b` are the sources, extended to 64 bits as their types say, and `scc` the old flag. */
#define SCALAR_ROWS(X)                                                                      \
    X(s_mov_b32, KEPT, PLAIN, U32, U32, NONE, a)                                            \
    X(s_mov_b64, KEPT, PLAIN, U64, U64, NONE, a)                                            \
    X(s_movk_i32, KEPT, PLAIN, U32, I16, NONE, a)                                           \
    X(s_cmov_b32, KEPT, UPDATES, U32, U32, NONE, scc ? a : b)                               \
    X(s_cmov_b64, KEPT, UPDATES, U64, U64, NONE, scc ? a : b)                               \
    X(s_cmovk_i32, KEPT, UPDATES, U32, I16, NONE, scc ? a : b)                              \
    X(s_cselect_b32, KEPT, PLAIN, U32, U32, U32, scc ? a : b)                               \
    X(s_cselect_b64, KEPT, PLAIN, U64, U64, U64, scc ? a : b)                               \
    BITWISE(X, and, (a & b))                                                                \
    BITWISE(X, or, a | b)                                                                   \
    BITWISE(X, xor, a ^ b)                                                                  \
    BITWISE(X, andn2, a & ~b)                                                               \
    BITWISE(X, orn2, a | ~b)                                                                \
    BITWISE(X, nand, ~(a & b))                                                              \
    BITWISE(X, nor, ~(a | b))                                                               \
    BITWISE(X, xnor, ~(a ^ b))                                                              \
    X(s_andn1_saveexec_b64, NONZERO, SAVES_EXEC, U64, U64, NONE, (~a & b))                  \
    X(s_orn1_saveexec_b64, NONZERO, SAVES_EXEC, U64, U64, NONE, ~a | b)                     \
    X(s_not_b32, NONZERO, PLAIN, U32, U32, NONE, ~a)                                        \
    X(s_not_b64, NONZERO, PLAIN, U64, U64, NONE, ~a)                                        \
    X(s_add_u32, SET, PLAIN, U32, U32, U32, carrying(a + b, flag))                          \
    X(s_addc_u32, SET, PLAIN, U32, U32, U32, carrying(a + b + scc, flag))                   \
    X(s_sub_u32, SET, PLAIN, U32, U32, U32, carrying(a - b, flag))                          \
    X(s_subb_u32, SET, PLAIN, U32, U32, U32, carrying(a - b - scc, flag))                   \
    X(s_add_i32, SET, PLAIN, I32, I32, I32, overflowing(a + b, flag))                       \
    X(s_addk_i32, SET, UPDATES, I32, I16, NONE, overflowing(a + b, flag))                   \
    X(s_sub_i32, SET, PLAIN, I32, I32, I32, overflowing(a - b, flag))                       \
    X(s_lshl1_add_u32, SET, PLAIN, U32, U32, U32, carrying((a << 1) + b, flag))             \
    X(s_lshl2_add_u32, SET, PLAIN, U32, U32, U32, carrying((a << 2) + b, flag))             \
    X(s_lshl3_add_u32, SET, PLAIN, U32, U32, U32, carrying((a << 3) + b, flag))             \
    X(s_lshl4_add_u32, SET, PLAIN, U32, U32, U32, carrying((a << 4) + b, flag))             \
    X(s_mul_i32, KEPT, PLAIN, U32, U32, U32, (a * b))                                       \
    X(s_mulk_i32, KEPT, UPDATES, U32, I16, NONE, (a * b))                                   \
    X(s_mul_hi_u32, KEPT, PLAIN, U32, U32, U32, (a * b) >> 32)                              \
    X(s_mul_hi_i32, KEPT, PLAIN, I32, I32, I32, (a * b) >> 32)                              \
    X(s_min_u32, SET, PLAIN, U32, U32, U32, choosing(a < b, a, b, flag))                    \
    X(s_max_u32, SET, PLAIN, U32, U32, U32, choosing(a >= b, a, b, flag))                   \
    X(s_min_i32, SET, PLAIN, I32, I32, I32, choosing((int64_t)a < (int64_t)b, a, b, flag))  \
    X(s_max_i32, SET, PLAIN, I32, I32, I32, choosing((int64_t)a >= (int64_t)b, a, b, flag)) \
    X(s_abs_i32, NONZERO, PLAIN, I32, I32, NONE, magnitude(a))                              \
    X(s_absdiff_i32, NONZERO, PLAIN, I32, I32, I32, magnitude(a - b))                       \
    X(s_lshl_b32, NONZERO, PLAIN, U32, U32, U32, a << (b & 31))                             \
    X(s_lshl_b64, NONZERO, PLAIN, U64, U64, U32, a << (b & 63))                             \
    X(s_lshr_b32, NONZERO, PLAIN, U32, U32, U32, a >> (b & 31))                             \
    X(s_lshr_b64, NONZERO, PLAIN, U64, U64, U32, a >> (b & 63))                             \
    X(s_ashr_i32, NONZERO, PLAIN, I32, I32, U32, (int64_t)a >> (b & 31))                    \
    X(s_ashr_i64, NONZERO, PLAIN, I64, I64, U32, (int64_t)a >> (b & 63))                    \
    X(s_bfm_b32, KEPT, PLAIN, U32, U32, U32, low_bits(a & 31) << (b & 31))                  \
    X(s_bfm_b64, KEPT, PLAIN, U64, U32, U32, low_bits(a & 63) << (b & 63))                  \
    X(s_bfe_u32, NONZERO, PLAIN, U32, U32, U32, a >> (b & 31) & low_bits(b >> 16 & 127))    \
    X(s_bfe_u64, NONZERO, PLAIN, U64, U64, U32, a >> (b & 63) & low_bits(b >> 16 & 127))    \
    X(s_bfe_i32, NONZERO, PLAIN, I32, I32, U32,                                             \
      sign_extend((int64_t)a >> (b & 31), b >> 16 & 127))                                   \
    X(s_bfe_i64, NONZERO, PLAIN, I64, I64, U32,                                             \
      sign_extend((int64_t)a >> (b & 63), b >> 16 & 127))                                   \
    X(s_sext_i32_i8, KEPT, PLAIN, I32, U32, NONE, sign_extend(a, 8))                        \
    X(s_sext_i32_i16, KEPT, PLAIN, I32, U32, NONE, sign_extend(a, 16))                      \
    X(s_brev_b32, KEPT, PLAIN, U32, U32, NONE, reverse_bits(a) >> 32)                       \
    X(s_brev_b64, KEPT, PLAIN, U64, U64, NONE, reverse_bits(a))                             \
    X(s_bcnt0_i32_b32, NONZERO, PLAIN, U32, U32, NONE, 32 - count_ones(a))                  \
    X(s_bcnt0_i32_b64, NONZERO, PLAIN, U32, U64, NONE, 64 - count_ones(a))                  \
    X(s_bcnt1_i32_b32, NONZERO, PLAIN, U32, U32, NONE, count_ones(a))                       \
    X(s_bcnt1_i32_b64, NONZERO, PLAIN, U32, U64, NONE, count_ones(a))                       \
    X(s_ff0_i32_b32, KEPT, PLAIN, I32, U32, NONE, lowest_one((uint32_t)~a))                 \
    X(s_ff0_i32_b64, KEPT, PLAIN, I32, U64, NONE, lowest_one(~a))                           \
    X(s_ff1_i32_b32, KEPT, PLAIN, I32, U32, NONE, lowest_one(a))                            \
    X(s_ff1_i32_b64, KEPT, PLAIN, I32, U64, NONE, lowest_one(a))                            \
    X(s_flbit_i32_b32, KEPT, PLAIN, I32, U32, NONE, leading_zeros(a, 32))                   \
    X(s_flbit_i32_b64, KEPT, PLAIN, I32, U64, NONE, leading_zeros(a, 64))                   \
    X(s_flbit_i32, KEPT, PLAIN, I32, I32, NONE, leading_signs(a, 32))                       \
    X(s_flbit_i32_i64, KEPT, PLAIN, I32, I64, NONE, leading_signs(a, 64))                   \
    X(s_bitset0_b32, KEPT, UPDATES, U32, U32, NONE, b & ~(UINT64_C(1) << (a & 31)))         \
    X(s_bitset0_b64, KEPT, UPDATES, U64, U32, NONE, b & ~(UINT64_C(1) << (a & 63)))         \
    X(s_bitset1_b32, KEPT, UPDATES, U32, U32, NONE, b | UINT64_C(1) << (a & 31))            \
    X(s_bitset1_b64, KEPT, UPDATES, U64, U32, NONE, b | UINT64_C(1) << (a & 63))            \
    X(s_bitcmp0_b32, NONZERO, PLAIN, NONE, U32, U32, ~a >> (b & 31) & 1)                    \
    X(s_bitcmp0_b64, NONZERO, PLAIN, NONE, U64, U32, ~a >> (b & 63) & 1)                    \
    X(s_bitcmp1_b32, NONZERO, PLAIN, NONE, U32, U32, a >> (b & 31) & 1)                     \
    X(s_bitcmp1_b64, NONZERO, PLAIN, NONE, U64, U32, a >> (b & 63) & 1)                     \
    X(s_bitreplicate_b64_b32, KEPT, PLAIN, U64, U32, NONE, doubled_bits(a))                 \
    X(s_pack_ll_b32_b16, KEPT, PLAIN, U32, U32, U32, (a & 0xffff) | b << 16)                \
    X(s_pack_lh_b32_b16, KEPT, PLAIN, U32, U32, U32, (a & 0xffff) | (b & 0xffff0000))       \
    X(s_pack_hh_b32_b16, KEPT, PLAIN, U32, U32, U32, a >> 16 | (b & 0xffff0000))

#define DEFINE(name, effect, form, D, A, B, expression)                \
    static uint64_t name(const uint64_t sources[3], uint32_t *flag)    \
    {                                                                  \
        uint64_t a = sources[0], b = sources[1], scc = sources[2] & 1; \
        (void)b, *flag = scc;                                          \
        return (uint64_t)(expression);                                 \
    }
SCALAR_ROWS(DEFINE)

#define ROW(name, effect, form, D, A, B, expression) \
    {#name, name, effect, form, AMD_##D, {AMD_##A, AMD_##B}},
static const scalar_row rows[] = {SCALAR_ROWS(ROW)};

static const amd_operand condition_code = {.first = AMD_SCC, .words = 1};

static uint64_t extended(uint64_t value, amd_type type)
{
    static const struct {
        uint64_t kept, sign;
    } types[AMD_F64 + 1] = {[AMD_U16] = {UINT16_MAX, 0}, [AMD_I16] = {UINT16_MAX, 1u << 15},
                            [AMD_U32] = {UINT32_MAX, 0}, [AMD_I32] = {UINT32_MAX, 1u << 31},
                            [AMD_U64] = {UINT64_MAX, 0}, [AMD_I64] = {UINT64_MAX, 0},
                            [AMD_NONE] = {UINT64_MAX, 0}};
    return ((value & types[type].kept) ^ types[type].sign) - types[type].sign;
}

SIM_INLINE uint64_t evaluate(const amd_instruction *in, const uint64_t raw[3], uint32_t *flag)
{
    const scalar_row *row = in->row;
    const uint64_t sources[3] = {extended(raw[0], in->source[0][0].type),
                                 extended(raw[1], in->source[0][1].type), raw[2]};
    uint64_t result = row->compute(sources, flag);
    if (row->effect == NONZERO)
        *flag = extended(result, row->target) != 0;
    return result;
}

static sim_wave_status execute(amd_wave *w, const amd_instruction *in)
{
    const scalar_row *row = in->row;
    const amd_operand *a = &in->source[0][0], *b = &in->source[0][1];
    const uint64_t raw[3] = {amd_scalar(w, a), amd_scalar(w, b), w->scalars[AMD_SCC]};
    const uint64_t unwritten[3] = {amd_scalar_unwritten(w, a), amd_scalar_unwritten(w, b),
                                   w->unwritten[AMD_SCC]};
    uint32_t flag, flag_unwritten = 0;
    uint64_t result = evaluate(in, raw, &flag), result_unwritten = 0;
    for (unsigned probe = 0; probe < AMD_PROBES && unwritten[0] | unwritten[1] | unwritten[2];
         probe++) {
        uint64_t other[3];
        for (unsigned i = 0; i < 3; i++)
            other[i] = (raw[i] & ~unwritten[i]) | (amd_probe_pattern(probe, i) & unwritten[i]);
        uint32_t other_flag;
        result_unwritten |= result ^ evaluate(in, other, &other_flag);
        flag_unwritten |= flag ^ other_flag;
    }
    return amd_status(
        (row->effect == KEPT || amd_set_scalar(w, &condition_code, flag, flag_unwritten)) &&
        (row->form != SAVES_EXEC || amd_set_scalar(w, &in->target[1], raw[1], 0)) &&
        amd_set_scalar(w, &in->target[0], result, result_unwritten));
}

static sim_wave_status compare(amd_wave *w, const amd_instruction *in)
{
    const amd_operand *left = &in->source[0][0], *right = &in->source[0][1];
    uint64_t a = extended(amd_scalar(w, left), left->type);
    uint64_t b = extended(amd_scalar(w, right), right->type);
    int relation =
        left->type == AMD_I32 ? AMD_RELATION((int64_t)a, (int64_t)b) : AMD_RELATION(a, b);
    bool unwritten = amd_scalar_unwritten(w, left) | amd_scalar_unwritten(w, right);
    return amd_status(
        amd_set_scalar(w, &condition_code, (relation & in->immediate[0]) != 0, unwritten));
}

static bool decode_comparison(amd_line *line, amd_instruction *in)
{
    static const struct compared {
        const char *name;
        amd_type type, short_constant;
    } types[] = {{"i32", AMD_I32, AMD_I16}, {"u32", AMD_U32, AMD_U16}, {"u64", AMD_U64, AMD_U16}};
    const char *with_constant = amd_after(line->mnemonic, "s_cmpk_");
    const char *rest = with_constant ? with_constant : amd_after(line->mnemonic, "s_cmp_");
    uint32_t relations;
    const struct compared *row =
        rest && amd_read_comparison(rest, &relations, &rest) ? AMD_FIND_ROW(types, rest) : NULL;
    if (!row)
        return false;
    in->execute = compare;
    in->immediate[0] = (int32_t)relations;
    in->source[0][0] = amd_take_scalar(line, row->type);
    in->source[0][1] = amd_take_scalar(line, with_constant ? row->short_constant : row->type);
    return true;
}

/* A move in which M0 is added to the number of the target, or else of the source. */
static sim_wave_status move_relative(amd_wave *w, const amd_instruction *in)
{
    amd_operand to = in->target[0], from = in->source[0][0];
    amd_operand *moved = in->immediate[0] ? &to : &from;
    uint64_t first = moved->first + amd_scalar(w, &in->source[0][1]);
    if (!amd_require_scalar(w, &in->source[0][1], "an index into registers"))
        return SIM_WAVE_FAILED;
    bool inside = first + moved->words <= MIN(w->scalar_count, AMD_GENERAL_SCALARS);
    moved->first = (uint16_t)first;
    if (inside)
        return amd_status(
            amd_set_scalar(w, &to, amd_scalar(w, &from), amd_scalar_unwritten(w, &from)));
    if (moved == &from)
        return amd_status(amd_set_scalar(w, &to, 0, UINT64_MAX));
    return amd_status(sim_fail(w->wave, amd_first_lane(w), SIM_FAULT_ADDRESS,
                               "out of bounds: index %u into an array in registers",
                               w->scalars[AMD_M0]));
}

static bool decode_relative(amd_line *line, amd_instruction *in)
{
    static const struct relative {
        const char *name;
        amd_type type;
        bool moves_target;
    } moves[] = {{"s_movrels_b32", AMD_U32, false},
                 {"s_movrels_b64", AMD_U64, false},
                 {"s_movreld_b32", AMD_U32, true},
                 {"s_movreld_b64", AMD_U64, true}};
    const struct relative *row = AMD_FIND_ROW(moves, line->mnemonic);
    if (!row)
        return false;
    in->execute = move_relative;
    in->immediate[0] = row->moves_target;
    in->target[0] = amd_take_registers(line, row->type, false);
    in->source[0][0] = amd_take_scalar(line, row->type);
    in->source[0][1] = amd_register(AMD_M0, AMD_U32);
    return true;
}

bool amd_decode_scalar(amd_line *line, amd_instruction *in)
{
    const scalar_row *row = AMD_FIND_ROW(rows, line->mnemonic);
    if (!row)
        return decode_comparison(line, in) || decode_relative(line, in);
    in->row = row;
    in->execute = execute;
    if (row->target)
        in->target[0] = amd_take_registers(line, row->target, false);
    for (int i = 0; i < 2 && row->sources[i]; i++)
        in->source[0][i] = amd_take_scalar(line, row->sources[i]);
    if (row->form == SAVES_EXEC) {
        in->target[1] = in->target[0];
        in->target[0] = amd_register(AMD_EXEC, AMD_U64);
    }
    if (row->form != PLAIN)
        in->source[0][1] = in->target[0];
    return true;
}

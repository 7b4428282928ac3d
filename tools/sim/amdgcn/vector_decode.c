/* Reads a vector instruction into a row and one or two parts, each with its own operands. */
#include "tools/sim/amdgcn/syntax.h"
#include "tools/sim/amdgcn/vector.h"

#include <math.h>

/* Instructions that compute what another's row does. So does v_pk_NAME, with that of v_NAME. */
static const struct alias {
    const char *name, *row;
    amd_form form;
} aliases[] = {
    {"v_fmac_f32", "v_fma_f32", AMD_ACCUMULATES},
    {"v_fmac_f64", "v_fma_f64", AMD_ACCUMULATES},
    {"v_fmamk_f32", "v_fma_f32", AMD_PLAIN},
    {"v_fmaak_f32", "v_fma_f32", AMD_PLAIN},
    {"v_accvgpr_read_b32", "v_mov_b32", AMD_PLAIN},
    {"v_accvgpr_write_b32", "v_mov_b32", AMD_PLAIN},
    {"v_accvgpr_mov_b32", "v_mov_b32", AMD_PLAIN},
    {"v_pk_mov_b32", "v_mov_b32", AMD_PAIRS},
    {"v_swap_b32", "v_mov_b32", AMD_SWAPS},
    {"v_rcp_iflag_f32", "v_rcp_f32", AMD_PLAIN},
    {"v_fma_mix_f32", "v_fma_f32", AMD_MIXED},
    {"v_fma_mixhi_f16", "v_fma_mixlo_f16", AMD_MIXED_HIGH},
    {"v_add_i32", "v_add_u32", AMD_PLAIN},
    {"v_sub_i32", "v_sub_u32", AMD_PLAIN},
    {"v_mad_i16", "v_mad_u16", AMD_HALVES},
    {"v_pk_mad_i16", "v_mad_u16", AMD_PACKED},
    {"v_mad_legacy_u16", "v_mad_u16", AMD_PLAIN},
    {"v_mad_legacy_i16", "v_mad_u16", AMD_PLAIN},
    {"v_fma_legacy_f16", "v_fma_f16", AMD_PLAIN},
    {"v_div_fixup_legacy_f16", "v_div_fixup_f16", AMD_PLAIN},
    {"v_dot2c_i32_i16", "v_dot2_i32_i16", AMD_ACCUMULATES},
    {"v_dot4c_i32_i8", "v_dot4_i32_i8", AMD_ACCUMULATES},
    {"v_dot8c_i32_i4", "v_dot8_i32_i4", AMD_ACCUMULATES},
};

static const amd_vector_row *find_row(const char *prefix, const char *stem, const char *suffix)
{
    char name[2 * AMD_MOST_LINE_BYTES];
    stpcpy(stpcpy(stpcpy(name, prefix), stem), suffix);
    const amd_vector_row *row = amd_find_float_row(name);
    return row ? row : amd_find_integer_row(name);
}

static const amd_vector_row *choose_row(amd_line *line, amd_instruction *in, amd_form *form)
{
    const struct alias *alias = AMD_FIND_ROW(aliases, line->mnemonic);
    const char *packed = amd_after(line->mnemonic, "v_pk_");
    const char *stem = packed ? packed : amd_after(line->mnemonic, "v_");
    const char *compared = amd_after(stem, "cmp_");
    uint32_t relations = 0;
    const amd_vector_row *row = alias ? find_row("", alias->row, "")
                                : compared && amd_read_comparison(compared, &relations, &compared)
                                    ? find_row("v_cmp_", compared, "")
                                    : find_row("v_", stem, "");
    if (!row)
        return NULL;
    *form = alias ? alias->form : packed ? AMD_PACKED : row->form;
    in->immediate[0] = (int32_t)relations;
    if (!amd_take_modifier(line, "clamp"))
        return row;
    in->clamps = amd_type_is_float(row->target);
    const amd_vector_row *saturating = in->clamps ? row : find_row("v_", stem, "_clamp");
    if (!saturating)
        amd_object_to(line, "modifier", "clamp");
    return saturating ? saturating : row;
}

static void select_half(amd_operand *operand, unsigned upper)
{
    operand->field_bits = 16;
    operand->field_shift = 16 * (upper & 1);
}

/* A sub-dword (SDWA) selector: DWORD, WORD_n or BYTE_n. */
static void take_field(amd_line *line, const char *name, amd_operand *operand)
{
    const char *text = amd_take_modifier(line, name);
    if (!text || strcmp(text, "DWORD") == 0)
        return;
    const char *half = amd_after(text, "WORD_"), *index = half ? half : amd_after(text, "BYTE_");
    if (!index || *index < '0' || *index > (half ? '1' : '3')) {
        amd_object_to(line, "modifier", text);
        return;
    }
    operand->field_bits = half ? 16 : 8;
    operand->field_shift = operand->field_bits * (*index - '0');
}

static void take_fields(amd_line *line, amd_instruction *in)
{
    take_field(line, "dst_sel", &in->target[0]);
    take_field(line, "src0_sel", &in->source[0][0]);
    take_field(line, "src1_sel", &in->source[0][1]);
    const char *unused = amd_take_modifier(line, "dst_unused");
    if (unused && in->target[0].field_bits) {
        in->target[0].extends = strcmp(unused, "UNUSED_SEXT") == 0;
        in->target[0].preserves = strcmp(unused, "UNUSED_PRESERVE") == 0;
    }
}

/* The list has an item for each source, and then one for the target. */
static void take_halves(amd_line *line, amd_instruction *in)
{
    unsigned upper = amd_take_list(line, "op_sel", 1, 0);
    for (amd_operand *o = in->source[0]; o->words; o++, upper >>= 1)
        if (amd_type_bits(o->type) == 16)
            select_half(o, upper);
    if (amd_type_bits(in->target[0].type) == 16) {
        select_half(&in->target[0], upper);
        in->target[0].preserves = true;
    }
}

static void take_mixture(amd_line *line, amd_instruction *in, bool upper_target)
{
    unsigned upper = amd_take_list(line, "op_sel", 1, 0);
    unsigned halves = amd_take_list(line, "op_sel_hi", 1, 0);
    for (amd_operand *o = in->source[0]; o->words; o++, upper >>= 1, halves >>= 1) {
        if (!(halves & 1))
            continue;
        /* An inline float was read as a single, and is a half here. Integers keep their bits. */
        if (o->first == AMD_CONSTANT && isnormal(float_of((uint32_t)o->constant)))
            o->constant = AMD_BITS_F16(float_of((uint32_t)o->constant));
        select_half(o, upper);
        o->widens = true;
    }
    if (in->target[0].type == AMD_F16) {
        select_half(&in->target[0], upper_target);
        in->target[0].preserves = true;
    }
}

/* One half of a packed operand: 16 bits of a register, or one register of two. */
static amd_operand half_of(amd_operand whole, amd_type type, unsigned upper)
{
    whole.type = type;
    if (amd_type_bits(type) == 16) {
        select_half(&whole, upper);
        return whole;
    }
    whole.words = 1;
    if (whole.first == AMD_CONSTANT)
        whole.constant >>= 32 * (upper & 1);
    else
        whole.first += upper & 1;
    return whole;
}

/* A packed operand's constant is that of one half, but its registers hold both. */
static amd_operand take_packed(amd_line *line, amd_type type)
{
    const char *token = line->next < line->token_count ? line->tokens[line->next] : NULL;
    bool pair =
        amd_type_bits(type) == 32 && token && (*token == 's' || *token == 'v' || *token == 'e');
    return amd_take_operand(line, pair ? AMD_U64 : type);
}

static void decode_packed(amd_line *line, amd_instruction *in, bool pairs)
{
    const amd_vector_row *row = in->row;
    bool wide = amd_type_bits(row->target) == 32;
    amd_operand target = amd_take_registers(line, wide ? AMD_U64 : AMD_U32, true);
    unsigned upper[AMD_PARTS] = {amd_take_list(line, "op_sel", 1, 0),
                                 amd_take_list(line, "op_sel_hi", 1, 7)};
    unsigned negated[AMD_PARTS] = {0};
    if (amd_type_is_float(row->target)) {
        negated[0] = amd_take_list(line, "neg_lo", 1, 0);
        negated[1] = amd_take_list(line, "neg_hi", 1, 0);
    }
    in->parts = AMD_PARTS;
    for (unsigned part = 0; part < AMD_PARTS; part++) {
        in->target[part] = half_of(target, row->target, part);
        in->target[part].preserves = !wide && part == 1;
        if (pairs)
            in->source[part][0] = half_of(take_packed(line, AMD_U32), AMD_U32, upper[0] >> part);
    }
    for (unsigned s = 0; !pairs && s < 3 && row->sources[s]; s++) {
        amd_operand whole = take_packed(line, row->sources[s]);
        for (unsigned part = 0; part < AMD_PARTS; part++) {
            in->source[part][s] = half_of(whole, row->sources[s], upper[part] >> s);
            in->source[part][s].negated = negated[part] >> s & 1;
        }
    }
}

static void decode_plain(amd_line *line, amd_instruction *in, amd_form form)
{
    const amd_vector_row *row = in->row;
    if (row->target)
        in->target[0] = amd_take_registers(line, row->target, true);
    if (form == AMD_FLAGS)
        in->flag = amd_take_registers(line, AMD_MASK, false);
    for (unsigned s = 0; s < 3 && row->sources[s]; s++)
        in->source[0][s] = s == 2 && form == AMD_ACCUMULATES
                               ? in->target[0]
                               : amd_take_operand(line, row->sources[s]);
    if (form == AMD_READS_VCC)
        in->source[0][3] = amd_register(AMD_VCC, AMD_MASK);
    if (form == AMD_HALVES)
        take_halves(line, in);
    if (form == AMD_MIXED || form == AMD_MIXED_HIGH)
        take_mixture(line, in, form == AMD_MIXED_HIGH);
    take_fields(line, in);
    in->shuffle = amd_take_shuffle(line);
}

bool amd_decode_vector(amd_line *line, amd_instruction *in)
{
    amd_form form;
    in->row = choose_row(line, in, &form);
    if (!in->row)
        return false;
    in->is_vector_alu = true;
    if (form == AMD_SWAPS) {
        in->parts = AMD_PARTS;
        in->source[1][0] = in->target[0] = amd_take_registers(line, AMD_U32, true);
        in->source[0][0] = in->target[1] = amd_take_registers(line, AMD_U32, true);
    } else if (form == AMD_PACKED || form == AMD_PAIRS) {
        decode_packed(line, in, form == AMD_PAIRS);
    } else {
        decode_plain(line, in, form);
    }
    in->execute = amd_vector_executor(in);
    return true;
}

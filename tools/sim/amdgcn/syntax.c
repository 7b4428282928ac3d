#include "tools/sim/amdgcn/syntax.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const char *amd_after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

const void *amd_find_row(const void *rows, size_t count, size_t size, const char *name)
{
    for (const char *row = rows; count > 0; count--, row += size)
        if (strcmp(*(const char *const *)row, name) == 0)
            return row;
    return NULL;
}

void amd_object_to(amd_line *line, const char *kind, const char *token)
{
    if (!line->problem)
        line->problem = job_format(line->job, "unknown %s '%s'", kind, token);
}

static void drop_encoding_suffix(char *mnemonic)
{
    static const char *const suffixes[] = {"_e32", "_e64", "_sdwa", "_dpp"};
    char *last = strrchr(mnemonic, '_');
    if (last && AMD_FIND_ROW(suffixes, last))
        *last = '\0';
}

void amd_line_split(amd_line *line, const char *text)
{
    snprintf(line->text, sizeof line->text, "%s", text);
    char *rest = line->text;
    char *mnemonic = strsep(&rest, " ");
    drop_encoding_suffix(mnemonic);
    line->mnemonic = mnemonic;
    while (rest && line->token_count < AMD_MOST_TOKENS) {
        char *token = strsep(&rest, " ");
        size_t length = strlen(token);
        if (length > 0 && token[length - 1] == ',')
            token[length - 1] = '\0';
        if (*token)
            line->tokens[line->token_count++] = token;
    }
    if (rest)
        amd_object_to(line, "modifier", rest);
}

void amd_line_finish(amd_line *line)
{
    for (unsigned i = line->next; i < line->token_count; i++)
        if (line->tokens[i])
            amd_object_to(line, "modifier", line->tokens[i]);
}

void amd_take_rest(amd_line *line)
{
    line->next = line->token_count;
}

static bool read_register(const char *text, amd_operand *operand)
{
    static const struct named {
        const char *name;
        unsigned first, words;
    } named[] = {{"vcc", AMD_VCC, 2},   {"vcc_lo", AMD_VCC, 1},   {"vcc_hi", AMD_VCC + 1, 1},
                 {"exec", AMD_EXEC, 2}, {"exec_lo", AMD_EXEC, 1}, {"exec_hi", AMD_EXEC + 1, 1},
                 {"m0", AMD_M0, 1},     {"src_scc", AMD_SCC, 1},  {"off", AMD_CONSTANT, 0}};
    bool range = *text && text[1] == '[';
    if (!*text || !strchr("sva", *text) || !isdigit((unsigned char)text[1 + range])) {
        const struct named *row = AMD_FIND_ROW(named, text);
        if (row) {
            operand->first = row->first;
            operand->words = row->words;
        }
        return row;
    }
    char *end;
    unsigned long first = strtoul(text + 1 + range, &end, 10);
    unsigned long last = range && *end == ':' ? strtoul(end + 1, &end, 10) : first;
    operand->first = first + (*text == 's' ? 0 : *text == 'v' ? AMD_VECTOR : AMD_ACCUMULATOR);
    operand->words = last - first + 1;
    return strcmp(end, range ? "]" : "") == 0 && last - first < SIM_MOST_ACCESS_WORDS &&
           last < (*text == 's' ? AMD_GENERAL_SCALARS : AMD_ACCUMULATOR - AMD_VECTOR);
}

/* Inline floats, by their text, since strtod() would follow the host program's locale. */
static bool read_float(const char *text, amd_type type, uint64_t *bits)
{
    static const struct inline_float {
        const char *name;
        uint64_t half, single, wide;
    } floats[] = {
        {"0.5", 0x3800, 0x3f000000, 0x3fe0000000000000},
        {"1.0", 0x3c00, 0x3f800000, 0x3ff0000000000000},
        {"2.0", 0x4000, 0x40000000, 0x4000000000000000},
        {"4.0", 0x4400, 0x40800000, 0x4010000000000000},
        {"0.15915494", 0x3118, 0x3e22f983, 0x3fc45f306dc9c882},
        {"0.15915494309189532", 0x3118, 0x3e22f983, 0x3fc45f306dc9c882},
    };
    uint64_t negative = *text == '-';
    const struct inline_float *row = AMD_FIND_ROW(floats, text + negative);
    if (row)
        *bits = type == AMD_F16 || type == AMD_B16 ? row->half | negative << 15
                : amd_type_bits(type) == 64        ? row->wide | negative << 63
                                                   : row->single | negative << 31;
    return row;
}

/* Inline integers are printed in decimal and literals, which have 32 bits, in hexadecimal. */
static bool read_constant(const char *text, amd_type type, uint64_t *bits)
{
    if (amd_after(text, "src_")) {
        bool local = strcmp(text, "src_shared_base") == 0;
        *bits = local ? AMD_LOCAL_APERTURE : AMD_PRIVATE_APERTURE;
        return local || strcmp(text, "src_private_base") == 0;
    }
    if (strchr(text, '.'))
        return read_float(text, type, bits);
    char *end;
    *bits = strtoull(text, &end, 0);
    if (amd_after(text, "0x"))
        *bits = type == AMD_F64   ? (*bits >> 32 ? *bits : *bits << 32)
                : type == AMD_I64 ? (uint64_t)(int32_t)*bits
                                  : (uint32_t)*bits;
    return end > text && !*end;
}

/* Removes `opening` and the closing character that goes with it. */
static bool unwrap(char **text, const char *opening)
{
    if (!amd_after(*text, opening) || strlen(*text) <= strlen(opening))
        return false;
    *text += strlen(opening);
    (*text)[strlen(*text) - 1] = '\0';
    return true;
}

amd_operand amd_take_operand(amd_line *line, amd_type type)
{
    const char *token = line->next < line->token_count ? line->tokens[line->next++] : NULL;
    char copy[AMD_MOST_LINE_BYTES];
    char *text = copy;
    token = token ? token : "";
    memcpy(copy, token, strlen(token) + 1);

    amd_operand operand = amd_register(AMD_CONSTANT, type ? type : AMD_U32);
    unsigned words = operand.words;
    bool minus = *text == '-' && !isdigit((unsigned char)text[1]);
    text += minus;
    operand.negated = minus || unwrap(&text, "neg(");
    operand.absolute = unwrap(&text, "|");
    operand.extends = unwrap(&text, "sext(");
    unwrap(&text, "lit("); /* a literal that could have been inline */
    bool known = read_register(text, &operand) ? !type || operand.words == words
                                               : read_constant(text, type, &operand.constant);
    if (!known || (type == AMD_MASK && operand.first >= AMD_VECTOR))
        amd_object_to(line, "operand", token);
    return operand;
}

amd_operand amd_take_scalar(amd_line *line, amd_type type)
{
    amd_operand operand = amd_take_operand(line, type);
    if (!line->problem && (operand.first >= AMD_VECTOR || operand.words > 2))
        amd_object_to(line, "operand", line->tokens[line->next - 1]);
    return operand;
}

amd_operand amd_take_registers(amd_line *line, amd_type type, bool vector)
{
    amd_operand operand = amd_take_operand(line, type);
    if (!line->problem && (vector ? operand.first < AMD_VECTOR : operand.first >= AMD_SCC))
        amd_object_to(line, "operand", line->tokens[line->next - 1]);
    return operand;
}

const char *amd_take_modifier(amd_line *line, const char *name)
{
    for (unsigned i = line->next; i < line->token_count; i++) {
        const char *rest = line->tokens[i] ? amd_after(line->tokens[i], name) : NULL;
        if (rest && (!*rest || *rest == ':')) {
            line->tokens[i] = NULL;
            return rest + (*rest == ':');
        }
    }
    return NULL;
}

long amd_take_number(amd_line *line, const char *name, long otherwise)
{
    const char *text = amd_take_modifier(line, name);
    return text ? strtol(text, NULL, 0) : otherwise;
}

unsigned amd_take_list(amd_line *line, const char *name, unsigned item_bits, unsigned otherwise)
{
    const char *text = amd_take_modifier(line, name);
    if (!text)
        return otherwise;
    unsigned packed = 0;
    for (unsigned shift = 0; *text && shift < 8; text++)
        if (isdigit((unsigned char)*text)) {
            packed |= (unsigned)(*text - '0') << shift;
            shift += item_bits;
        }
    return packed;
}

bool amd_read_comparison(const char *text, uint32_t *relations, const char **type)
{
    /* The position in this list is the set of relations, as it is in the encoding. */
    static const char *const names[] = {"f_",   "lt_",  "eq_",  "le_",  "gt_",  "lg_",
                                        "ge_",  "o_",   "u_",   "nge_", "nlg_", "ngt_",
                                        "nle_", "neq_", "nlt_", "tru_", "ne_",  "t_"};
    enum { FLOAT_NAMES = 16, NOT_EQUAL = 5, ALWAYS = 7 };
    for (uint32_t i = 0; i < COUNT_OF(names); i++) {
        *type = amd_after(text, names[i]);
        *relations = i < FLOAT_NAMES ? i : i == FLOAT_NAMES ? NOT_EQUAL : ALWAYS;
        if (*type)
            return true;
    }
    return false;
}

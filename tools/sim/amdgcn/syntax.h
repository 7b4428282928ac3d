/* One line of LLVM's disassembly, and the decoders that read it. */
#ifndef KGEN_SIM_AMDGCN_SYNTAX_H
#define KGEN_SIM_AMDGCN_SYNTAX_H

#include "tools/sim/amdgcn/instruction.h"

enum { AMD_MOST_TOKENS = 16, AMD_MOST_LINE_BYTES = 256 };

/* Operands are taken from the front, and modifiers by name. What nothing takes is unknown. */
typedef struct {
    job *job;
    uint32_t encoding;    /* the instruction's first word */
    const char *mnemonic; /* without its _e32, _e64, _sdwa or _dpp */
    const char *tokens[AMD_MOST_TOKENS];
    unsigned token_count, next;
    const char *problem; /* the first; reading goes on, and gives nothing of use */
    char text[AMD_MOST_LINE_BYTES];
} amd_line;

void amd_line_split(amd_line *line, const char *text);

/* Objects to a token that was not taken. */
void amd_line_finish(amd_line *line);

void amd_object_to(amd_line *line, const char *kind, const char *token);

/* A register or a constant of that type. With AMD_NONE, any number of registers, or "off". */
amd_operand amd_take_operand(amd_line *line, amd_type type);

/* The same, but no vector register. */
amd_operand amd_take_scalar(amd_line *line, amd_type type);

/* The same, but only registers that can be written: vector ones, or else scalar ones. */
amd_operand amd_take_registers(amd_line *line, amd_type type, bool vector);

/* Drops the rest of the line, for a decoder that reads it from the encoding. */
void amd_take_rest(amd_line *line);

/* The text after "name:", or "" after a bare "name"; NULL if the modifier is absent. */
const char *amd_take_modifier(amd_line *line, const char *name);
long amd_take_number(amd_line *line, const char *name, long otherwise);

/* Packs a list such as op_sel:[0,1], first item lowest. */
unsigned amd_take_list(amd_line *line, const char *name, unsigned item_bits, unsigned otherwise);

static inline amd_operand amd_register(unsigned first, amd_type type)
{
    return (amd_operand){.first = first, .words = (amd_type_bits(type) + 31) / 32, .type = type};
}

/* The text after the prefix, or NULL. */
const char *amd_after(const char *text, const char *prefix);

/* Splits the end of a comparison's name, such as "le_f32", into a set of relations and a type. */
bool amd_read_comparison(const char *text, uint32_t *relations, const char **type);

/* Searches rows whose first member is their name. */
const void *amd_find_row(const void *rows, size_t count, size_t size, const char *name);
#define AMD_FIND_ROW(rows, name) amd_find_row(rows, COUNT_OF(rows), sizeof((rows)[0]), name)

/* Each returns false, having taken nothing, unless it knows the mnemonic. */
typedef bool amd_decoder(amd_line *line, amd_instruction *in);
amd_decoder amd_decode_control, amd_decode_lanes, amd_decode_memory, amd_decode_scalar,
    amd_decode_vector;

/* The data-parallel (DPP) modifiers of a vector instruction, or NULL. */
const amd_shuffle *amd_take_shuffle(amd_line *line);

#endif

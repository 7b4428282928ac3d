/* Turning one kernel's text into code: body.c reads statements, and operands.c their operands. */
#ifndef KGEN_SIM_PTX_TRANSLATION_H
#define KGEN_SIM_PTX_TRANSLATION_H

#include "tools/sim/ptx/reader.h"

enum { PTX_REMEMBERED_CONSTANTS = 1024 };

typedef struct {
    const char *declaration; /* its name in the text */
    uint32_t address;
} ptx_shared_use;

typedef struct {
    ptx_reader *reader;
    ptx_kernel kernel;
    ptx_code code;
    ptx_register *registers;
    size_t register_count;
    ptx_symbols names;   /* innermost last */
    size_t visible_from; /* those before belong to callers */
    ptx_shared_use *shared_uses;
    size_t shared_use_count;
    uint32_t *dynamic_presets; /* those that count from the end of static shared memory */
    size_t dynamic_preset_count;
    uint32_t remembered[PTX_REMEMBERED_CONSTANTS]; /* presets, by a hash of their values */
    uint32_t carry;                                /* a register */
    uint32_t frame_bytes;                          /* of local memory in use here */
    ptx_token statement;
} ptx_translation;

ptx_kernel ptx_translate(ptx_reader *r, const ptx_symbol *entry);

/* Returns the number of the first. */
uint32_t ptx_add_registers(ptx_translation *t, unsigned bits, uint32_t count);
uint32_t ptx_constant(ptx_translation *t, uint64_t value, unsigned bits);

/* The innermost symbol of that name, or else the module's, or NULL. */
const ptx_symbol *ptx_find_symbol(const ptx_translation *t, ptx_token name);

/* Reads a register of this type, or a constant. */
uint32_t ptx_take_source(ptx_translation *t, const ptx_type *type);

/* Reads a mnemonic, and picks the form that is punctuated as the operands that follow. */
const ptx_form *ptx_take_form(ptx_translation *t);

/* Reads the form's operands and appends the instruction, between any conversions that it needs. */
void ptx_take_instruction(ptx_translation *t, const ptx_form *form);

/* Appends an instruction that belongs to the current statement. */
void ptx_append(ptx_translation *t, ptx_instruction instruction);

#endif

#include "tools/sim/core/approximate.h"
#include "tools/sim/ptx/translation.h"
#include "tools/sim/ptx/warp.h"

#include <ctype.h>
#include <stdlib.h>

enum { MOST_REGISTERS = 1 << 22, MOST_INSTRUCTIONS = 1 << 20 };

/* Registers and constants --------------------------------------------------------------------- */

uint32_t ptx_add_registers(ptx_translation *t, unsigned bits, uint32_t count)
{
    if (count > MOST_REGISTERS - t->register_count)
        ptx_refuse(t->reader, "with its calls inlined, the kernel has more than %d registers",
                   MOST_REGISTERS);
    for (uint32_t i = 0; i < count; i++)
        JOB_APPEND(t->reader->scratch, t->registers, t->register_count, (ptx_register){bits});
    return (uint32_t)t->register_count - count;
}

static uint32_t add_preset(ptx_translation *t, ptx_preset preset)
{
    preset.slot = ptx_add_registers(t, preset.wide ? 64 : 32, 1);
    JOB_APPEND(t->reader->scratch, t->code.presets, t->code.preset_count, preset);
    return preset.slot;
}

/* A repeated preset that has been forgotten only costs a slot. */
static uint32_t find_preset(ptx_translation *t, ptx_preset wanted)
{
    uint64_t key = wanted.special ? ~(uint64_t)(wanted.special - ptx_specials) << 32 : wanted.value;
    uint32_t *index = &t->remembered[(sim_hash(key) + wanted.wide) % PTX_REMEMBERED_CONSTANTS];
    const ptx_preset *known = *index < t->code.preset_count ? &t->code.presets[*index] : NULL;
    if (known && known->value == wanted.value && known->wide == wanted.wide &&
        known->special == wanted.special)
        return known->slot;
    *index = (uint32_t)t->code.preset_count;
    return add_preset(t, wanted);
}

uint32_t ptx_constant(ptx_translation *t, uint64_t value, unsigned bits)
{
    return find_preset(t,
                       (ptx_preset){.wide = bits == 64, .value = bits == 1 ? value != 0 : value});
}

/* The index of `name` among the registers that the symbol declares, or -1. */
static long index_within(const ptx_symbol *symbol, ptx_token name)
{
    int stem = symbol->name.length;
    if (symbol->kind != PTX_REGISTER || symbol->size == 0)
        return ptx_compare_tokens(&symbol->name, &name) == 0 ? 0 : -1;
    if (name.length <= stem || !isdigit((unsigned char)name.text[stem]) ||
        memcmp(name.text, symbol->name.text, (size_t)stem) != 0)
        return -1;
    char *end;
    unsigned long index = strtoul(name.text + stem, &end, 10);
    return end == name.text + name.length && index < symbol->size ? (long)index : -1;
}

const ptx_symbol *ptx_find_symbol(const ptx_translation *t, ptx_token name)
{
    for (size_t i = t->names.count; i-- > t->visible_from;)
        if (index_within(&t->names.items[i], name) >= 0)
            return &t->names.items[i];
    return ptx_find_global(t->reader, name);
}

/* The next token must be one of the symbol's registers. */
static uint32_t take_register(ptx_translation *t, const ptx_symbol *symbol, const ptx_type *type,
                              bool loose)
{
    ptx_reader *r = t->reader;
    if (!symbol || symbol->kind != PTX_REGISTER)
        ptx_refuse_token(r, "a register that has been declared");
    unsigned bits = symbol->type->bits;
    if (bits != type->bits && !(loose && bits > type->bits))
        ptx_refuse(r, "%.*s is .%s, which does not suit .%s", PTX_SPELLING(r->token),
                   symbol->type->name, type->name);
    return (uint32_t)symbol->address + (uint32_t)index_within(symbol, ptx_take(r));
}

/* A shared variable takes room only in the kernels that use it, and only once in each, however
 * often its function is read. */
static uint64_t address_of(ptx_translation *t, const ptx_symbol *variable)
{
    if (variable->space != PTX_SHARED)
        return variable->address;
    for (size_t i = 0; i < t->shared_use_count; i++)
        if (t->shared_uses[i].declaration == variable->name.text)
            return t->shared_uses[i].address;
    uint32_t address =
        ptx_place(t->reader, variable, &t->kernel.shared_bytes, PTX_MOST_STATIC_SHARED_BYTES);
    JOB_APPEND(t->reader->scratch, t->shared_uses, t->shared_use_count,
               (ptx_shared_use){variable->name.text, address});
    return address;
}

static uint32_t address_constant(ptx_translation *t, const ptx_symbol *variable, uint64_t added,
                                 unsigned bits)
{
    if (!variable->external)
        return ptx_constant(t, address_of(t, variable) + added, bits);
    JOB_APPEND(t->reader->scratch, t->dynamic_presets, t->dynamic_preset_count,
               (uint32_t)t->code.preset_count);
    return add_preset(t, (ptx_preset){.wide = bits == 64, .value = added});
}

/* Instructions -------------------------------------------------------------------------------- */

void ptx_append(ptx_translation *t, ptx_instruction instruction)
{
    if (t->code.instruction_count == MOST_INSTRUCTIONS)
        ptx_refuse(t->reader, "with its calls inlined, the kernel has more than %d instructions",
                   MOST_INSTRUCTIONS);
    instruction.compute = ptx_computation(instruction.form);
    instruction.line = t->statement.line;
    instruction.text = t->statement.text;
    JOB_APPEND(t->reader->scratch, t->code.instructions, t->code.instruction_count, instruction);
}

static uint32_t append_conversion(ptx_translation *t, const char *mnemonic, uint32_t to,
                                  uint32_t from)
{
    ptx_append(
        t, (ptx_instruction){.form = ptx_find_form(&t->reader->forms, mnemonic, strlen(mnemonic)),
                             .sources = {from},
                             .source_count = 1,
                             .results = {to},
                             .result_count = 1});
    return to;
}

static uint32_t take_value(ptx_translation *t, const ptx_type *type, bool loose)
{
    ptx_reader *r = t->reader;
    if (ptx_at_number(r))
        return ptx_constant(t, ptx_take_number(r, type), type->bits);
    const ptx_symbol *symbol = ptx_find_symbol(t, r->token);
    for (const ptx_special *special = ptx_specials; !symbol && special->name; special++)
        if (type->bits == 32 && ptx_accept(r, special->name))
            return find_preset(t, (ptx_preset){.special = special});
    if (symbol && symbol->kind == PTX_VARIABLE && type->bits >= 32) {
        ptx_take(r);
        return address_constant(t, symbol, (uint64_t)(int64_t)ptx_take_offset(r), type->bits);
    }
    uint32_t number = take_register(t, symbol, type, loose);
    if (t->registers[number].bits == 64 && type->bits < 64)
        return append_conversion(t, "cvt.u32.u64", ptx_add_registers(t, 32, 1), number);
    return number;
}

uint32_t ptx_take_source(ptx_translation *t, const ptx_type *type)
{
    return take_value(t, type, false);
}

static uint32_t take_base(ptx_translation *t, const ptx_form *form)
{
    ptx_reader *r = t->reader;
    const ptx_symbol *symbol = ptx_find_symbol(t, r->token);
    if (symbol && symbol->kind == PTX_VARIABLE) {
        if (symbol->space != form->space &&
            (form->space != PTX_GENERIC || symbol->space == PTX_PARAM))
            ptx_refuse(r, "%.*s is not in the state space of %s", PTX_SPELLING(r->token),
                       form->mnemonic);
        ptx_take(r);
        return address_constant(t, symbol,
                                form->space == PTX_GENERIC ? ptx_window(r, symbol->space) : 0, 64);
    }
    if (symbol && symbol->kind == PTX_REGISTER && symbol->type->bits == 32 &&
        form->space > PTX_GLOBAL) {
        uint32_t narrow = take_register(t, symbol, symbol->type, false);
        return append_conversion(t, "cvt.u64.u32", ptx_add_registers(t, 64, 1), narrow);
    }
    return take_value(t, ptx_operand_type(form, 'a'), false);
}

static uint32_t take_result(ptx_translation *t, const ptx_form *form, char letter)
{
    const ptx_type *type = ptx_operand_type(form, letter);
    if (letter == 'c')
        return t->carry;
    if (ptx_accept(t->reader, "_"))
        return ptx_add_registers(t, type->bits, 1);
    return take_register(t, ptx_find_symbol(t, t->reader->token), type, form->row->loose);
}

static uint32_t take_source(ptx_translation *t, ptx_instruction *in, char letter)
{
    if (letter == 'c')
        return t->carry;
    if (letter == 'w')
        return ptx_constant(t, ptx_window(t->reader, in->form->space), 64);
    if (letter != 'a')
        return take_value(t, ptx_operand_type(in->form, letter), in->form->row->loose);
    ptx_expect(t->reader, "[");
    uint32_t base = take_base(t, in->form);
    in->offset = ptx_take_offset(t->reader);
    ptx_expect(t->reader, "]");
    return base;
}

/* A narrow result for a 64-bit register goes by way of a word. */
static void append_widening(ptx_translation *t, ptx_instruction in, const ptx_type *type)
{
    const ptx_instruction written = in;
    for (unsigned i = 0; i < in.result_count; i++)
        if (t->registers[in.results[i]].bits == 64 && type->bits < 64)
            in.results[i] = ptx_add_registers(t, 32, 1);
    ptx_append(t, in);
    for (unsigned i = 0; i < in.result_count; i++)
        if (in.results[i] != written.results[i])
            append_conversion(t, type->kind == PTX_SIGNED ? "cvt.s64.s32" : "cvt.u64.u32",
                              written.results[i], in.results[i]);
}

void ptx_take_instruction(ptx_translation *t, const ptx_form *form)
{
    ptx_instruction in = {.form = form};
    const char *sources = strchr(form->syntax, '=');
    for (const char *at = form->syntax; *at; at++) {
        if (at == sources && in.result_count > 0 && at[1])
            ptx_expect(t->reader, ",");
        else if (at != sources && !isalpha((unsigned char)*at))
            ptx_expect(t->reader, (char[]){*at, '\0'});
        else if (at < sources)
            in.results[in.result_count++] = take_result(t, form, *at);
        else if (at > sources)
            in.sources[in.source_count++] = take_source(t, &in, *at);
    }
    if (form->row->loose)
        append_widening(t, in, form->first_type);
    else
        ptx_append(t, in);
}

/* Where the first brace or bar stands: 0 if there is none, 1 among the results, 2 later. */
static int shape_of(const char *operands, const char *after_results)
{
    size_t mark = strcspn(operands, "{|;");
    return operands[mark] != '{' && operands[mark] != '|' ? 0
           : mark < strcspn(operands, after_results)      ? 1
                                                          : 2;
}

const ptx_form *ptx_take_form(ptx_translation *t)
{
    ptx_reader *r = t->reader;
    const ptx_form *first = ptx_find_form(&r->forms, r->token.text, (size_t)r->token.length);
    if (!first)
        ptx_refuse_token(r, "an instruction that the simulator knows");
    ptx_take(r);
    const ptx_form *end = r->forms.forms + r->forms.count;
    for (const ptx_form *form = first + 1;
         form < end && strcmp(form->mnemonic, first->mnemonic) == 0; form++)
        if (shape_of(form->syntax, "=") == shape_of(r->token.text, ","))
            return form;
    return first;
}

/* Puts a spec's entries and the standard ones together. */
#include "ir/environment.h"
#include "ir/opcodes/opcode.h"
#include "ir/opcodes/standard.h"
#include "ir/opcodes/stored.h"

#include <stdlib.h>
#include <string.h>

/* The rest of RPN_MOST_OPCODES is for the standard ones, of later releases too. */
enum { MOST_OWN = 768, MOST_SPELLINGS = 4 * RPN_MOST_OPCODES };

typedef struct {
    const char *text;
    size_t length;
    rpn_opcode *opcode;
} spelling;

struct rpn_table {
    rpn_dialect dialect;
    rpn_opcode *opcodes; /* the spec's own in its order, then the standard ones */
    size_t count;
    rpn_opcode *by_code[RPN_MOST_OPCODES];
    uint32_t ranks[RPN_MOST_OPCODES];   /* of each opcode in by_code */
    spelling spellings[MOST_SPELLINGS]; /* sorted */
    size_t spelling_count;
    char *lines[RPN_MOST_OPCODES + 1];
};

typedef struct {
    rpn_table *table;
    const rpn_recipe *recipe;
    rpn_table_error *error;
    rpn_opcode *callees; /* by standard entry; defined when a body first calls it */
    size_t renumbered_by[RPN_MOST_OPCODES]; /* 1 + an index of the recipe's codes, or 0 */
    bool lacks_callee;                      /* a standard entry is sound, so for want of memory */
} maker;

/* Spellings ---------------------------------------------------------------------------------- */

/* Steps through words with spaces between. Start with a length of 0. */
static bool next_word(const char **word, size_t *length)
{
    if (!*word)
        return false;
    *word += *length;
    *word += strspn(*word, " \t\r\n");
    *length = strcspn(*word, " \t\r\n");
    return *length > 0;
}

static bool is_spelling_of(const rpn_entry *entry, const char *text, size_t length)
{
    const char *alias = entry->aliases;
    for (size_t alias_length = 0; next_word(&alias, &alias_length);)
        if (rpn_compare_word(text, length, alias, alias_length) == 0)
            return true;
    return rpn_compare_word(text, length, entry->name, strlen(entry->name)) == 0;
}

static const rpn_entry *find_standard(const char *text, size_t length)
{
    for (size_t i = 0; i < rpn_standard_count; i++)
        if (is_spelling_of(&rpn_standard_entries[i], text, length))
            return &rpn_standard_entries[i];
    return NULL;
}

/* The opcode that is spelt so, or NULL; *place is where the spelling is or belongs. */
static rpn_opcode *search(const rpn_table *table, const char *text, size_t length, size_t *place)
{
    size_t low = 0;
    for (size_t high = table->spelling_count; low < high;) {
        *place = (low + high) / 2;
        const spelling *at = &table->spellings[*place];
        const int order = rpn_compare_word(text, length, at->text, at->length);
        if (order == 0)
            return at->opcode;
        if (order < 0)
            high = *place;
        else
            low = *place + 1;
    }
    *place = low;
    return NULL;
}

static rpn_opcode *find_name(const rpn_table *table, const char *name)
{
    return search(table, name, strlen(name), &(size_t){0});
}

/* A spelling that is taken stays with the opcode that has it, which is returned. */
static rpn_opcode *spell(rpn_table *table, const char *text, size_t length, rpn_opcode *opcode)
{
    size_t place;
    rpn_opcode *owner = search(table, text, length, &place);
    if (owner)
        return owner;
    spelling *at = &table->spellings[place];
    memmove(at + 1, at, (table->spelling_count++ - place) * sizeof *at);
    *at = (spelling){text, length, opcode};
    return opcode;
}

/* The spec's own entries --------------------------------------------------------------------- */

static const rpn_opcode *find_standard_callee(void *context, const char *name, size_t length,
                                              bool is_built_in)
{
    maker *m = context;
    const rpn_entry *entry = is_built_in ? NULL : find_standard(name, length);
    if (!entry)
        return NULL;
    rpn_opcode *callee = &m->callees[entry - rpn_standard_entries];
    const rpn_scope scope = {find_standard_callee, m};
    if (!callee->texts &&
        !rpn_opcode_define(callee, entry, rpn_machine_kind(entry), &scope, &(rpn_table_error){0})) {
        callee->is_scalar = false;
        m->lacks_callee = true;
    }
    return callee;
}

/* Earlier entries of the spec come first, so that no new function can change what a body means. */
static const rpn_opcode *find_any_callee(void *context, const char *name, size_t length,
                                         bool is_built_in)
{
    const rpn_opcode *own = rpn_table_find(((maker *)context)->table, name, length);
    return own ? own : find_standard_callee(context, name, length, is_built_in);
}

static bool spell_own(maker *m, rpn_opcode *opcode)
{
    const char *name = opcode->entry.name, *alias = opcode->entry.aliases;
    for (size_t i = 0; i < rpn_standard_count; i++) {
        const rpn_entry *entry = &rpn_standard_entries[i];
        const size_t length = strlen(entry->name);
        if (rpn_machine_kind(entry) == RPN_LITERAL &&
            is_spelling_of(&opcode->entry, entry->name, length))
            return rpn_refuse(
                m->error,
                rpn_compare_word(name, strlen(name), entry->name, length) ? RPN_IN_ALIASES
                                                                          : RPN_IN_NAME,
                "choose another name",
                "'%s' cannot be replaced: programs get their numbers through it", entry->name);
    }
    if (spell(m->table, name, strlen(name), opcode) != opcode)
        return rpn_refuse(m->error, RPN_IN_NAME, "rename one of them; letter case does not count",
                          "two opcodes are named '%s'", name);
    for (size_t length = 0; next_word(&alias, &length);) {
        if (m->table->spelling_count + 4 * rpn_standard_count >= MOST_SPELLINGS - RPN_MOST_OPCODES)
            return rpn_refuse(m->error, RPN_IN_ALIASES, "remove some",
                              "there are too many aliases");
        if (spell(m->table, alias, length, opcode) != opcode)
            return rpn_refuse(m->error, RPN_IN_ALIASES, "remove one of them",
                              "two opcodes are spelt '%.*s'", (int)length, alias);
    }
    return true;
}

static bool add_own(maker *m)
{
    const rpn_scope scope = {find_any_callee, m};
    for (size_t i = 0; i < m->recipe->entry_count; i++) {
        m->error->index = i;
        if (i == MOST_OWN)
            return rpn_refuse(m->error, RPN_IN_NAME, "remove some",
                              "a spec adds at most %zu opcodes", i);
        rpn_opcode *opcode = &m->table->opcodes[m->table->count++];
        if (!rpn_opcode_define(opcode, &m->recipe->entries[i], RPN_BODY, &scope, m->error) ||
            !spell_own(m, opcode))
            return false;
    }
    return true;
}

/* The standard entries ----------------------------------------------------------------------- */

static bool fail_unknown(maker *m, rpn_place place, size_t index, const char *name)
{
    m->error->index = index;
    if (find_standard(name, strlen(name)))
        return rpn_refuse(m->error, place, "add it to 'keep'", "the opcode '%s' is not kept", name);
    return rpn_refuse(m->error, place, "", "unknown opcode '%.64s'", name);
}

static bool is_kept(const rpn_recipe *recipe, const rpn_entry *entry)
{
    for (size_t i = 0; i < recipe->kept_count; i++)
        if (is_spelling_of(entry, recipe->kept[i], strlen(recipe->kept[i])))
            return true;
    return !recipe->kept || rpn_machine_kind(entry) == RPN_LITERAL;
}

static rpn_opcode *define_standard(maker *m, const rpn_entry *entry)
{
    const rpn_entry *quirk = m->recipe->dialect == RPN_DIALECT_K3D ? rpn_quirk_of(entry) : NULL;
    const rpn_scope scope = {find_standard_callee, m};
    rpn_opcode *opcode = &m->table->opcodes[m->table->count++];
    if (!rpn_opcode_define(opcode, quirk ? quirk : entry, rpn_machine_kind(entry), &scope,
                           m->error)) {
        m->error->place = RPN_IN_NOTHING;
        return NULL;
    }
    opcode->is_standard = true;
    opcode->is_quirk = quirk != NULL;
    return opcode;
}

/* An opcode that shadows a standard one takes over its aliases. It may take its code too if that is
 * one of Knowledge3D's, since no release can change which names have one. */
static bool add_standard(maker *m, const rpn_entry *entry)
{
    rpn_opcode *opcode = find_name(m->table, entry->name);
    if (opcode && opcode->entry.code == RPN_NO_CODE && entry->code < RPN_FIRST_KGEN_CODE)
        opcode->entry.code = entry->code;
    if (!opcode && !is_kept(m->recipe, entry))
        return true;
    if (!opcode)
        opcode = define_standard(m, entry);
    if (!opcode)
        return false;
    spell(m->table, entry->name, strlen(entry->name), opcode);
    const char *alias = entry->aliases;
    for (size_t length = 0; next_word(&alias, &length);)
        spell(m->table, alias, length, opcode);
    return true;
}

static bool add_all_standard(maker *m)
{
    for (size_t i = 0; i < rpn_standard_count; i++)
        if (!add_standard(m, &rpn_standard_entries[i]))
            return false;
    for (size_t i = 0; i < m->recipe->kept_count; i++)
        if (!find_name(m->table, m->recipe->kept[i]))
            return fail_unknown(m, RPN_IN_KEPT, i, m->recipe->kept[i]);
    return true;
}

/* Codes -------------------------------------------------------------------------------------- */

static bool renumber(maker *m)
{
    for (size_t i = 0; i < m->recipe->code_count; i++) {
        const rpn_renumbering *change = &m->recipe->codes[i];
        rpn_opcode *opcode = find_name(m->table, change->name);
        if (!opcode)
            return fail_unknown(m, RPN_IN_CODES, i, change->name);
        m->error->index = i;
        if (m->renumbered_by[opcode - m->table->opcodes])
            return rpn_refuse(m->error, RPN_IN_CODES, "remove one of them",
                              "'%s' is given two codes", opcode->entry.name);
        m->renumbered_by[opcode - m->table->opcodes] = i + 1;
        opcode->entry.code = change->code;
    }
    return true;
}

static const rpn_opcode *other_with_code(const rpn_table *table, const rpn_opcode *opcode)
{
    for (const rpn_opcode *other = table->opcodes; other < table->opcodes + table->count; other++)
        if (other != opcode && other->entry.code == opcode->entry.code)
            return other;
    return NULL;
}

/* Goes backwards, so that of two entries the later is blamed. */
static bool check_codes(maker *m)
{
    for (size_t i = m->table->count; i-- > 0;) {
        const rpn_opcode *opcode = &m->table->opcodes[i];
        const size_t change = m->renumbered_by[i];
        if (opcode->is_standard && !change)
            continue;
        const rpn_place place = change ? RPN_IN_CODES : RPN_IN_CODE;
        m->error->index = change ? change - 1 : i;
        if (opcode->entry.code < 0 || opcode->entry.code > RPN_LAST_CODE)
            return rpn_refuse(m->error, place, "", "a code must be from 0 to %#x", RPN_LAST_CODE);
        const rpn_opcode *other = other_with_code(m->table, opcode);
        if (other)
            return rpn_refuse(m->error, place, "codes from 0x400 up are never standard ones",
                              "'%s' and '%s' both have the code 0x%02x", other->entry.name,
                              opcode->entry.name, (unsigned)opcode->entry.code);
    }
    return true;
}

static int compare_codes(const void *a, const void *b)
{
    return (*(rpn_opcode *const *)a)->entry.code - (*(rpn_opcode *const *)b)->entry.code;
}

static bool number(maker *m)
{
    rpn_table *table = m->table;
    int32_t next = RPN_FIRST_USER_CODE;
    for (rpn_opcode *opcode = table->opcodes; opcode < table->opcodes + table->count; opcode++) {
        table->by_code[opcode - table->opcodes] = opcode;
        if (opcode->entry.code != RPN_NO_CODE)
            continue;
        do
            opcode->entry.code = next++;
        while (other_with_code(table, opcode));
    }
    if (!check_codes(m))
        return false;
    qsort((void *)table->by_code, table->count, sizeof *table->by_code, compare_codes);
    for (uint32_t i = 0; i < table->count; i++)
        table->ranks[table->by_code[i] - table->opcodes] = i;
    return true;
}

/* The table ---------------------------------------------------------------------------------- */

static bool fill(maker *m)
{
    rpn_table *table = m->table;
    table->dialect = m->recipe->dialect;
    table->opcodes = calloc(RPN_MOST_OPCODES, sizeof *table->opcodes);
    if (!table->opcodes)
        return rpn_out_of_memory(m->error);
    return add_own(m) && add_all_standard(m) && renumber(m) && number(m) &&
           (rpn_store(table->dialect, table->opcodes, table->count, table->lines) ||
            rpn_out_of_memory(m->error));
}

rpn_table *rpn_table_create(const rpn_recipe *recipe, rpn_table_error *error)
{
    *error = (rpn_table_error){0};
    maker m = {calloc(1, sizeof(rpn_table)), recipe, error,
               .callees = calloc(rpn_standard_count, sizeof(rpn_opcode))};
    ir_environment saved;
    bool made = m.table && m.callees && ir_enter_default_environment(&saved);
    if (made) {
        made = fill(&m);
        ir_leave_default_environment(&saved);
    } else {
        rpn_out_of_memory(error);
    }
    if (!made && m.lacks_callee)
        rpn_out_of_memory(error);
    for (size_t i = 0; m.callees && i < rpn_standard_count; i++)
        rpn_opcode_release(&m.callees[i]);
    free(m.callees);
    if (made)
        return m.table;
    rpn_table_destroy(m.table);
    return NULL;
}

void rpn_table_destroy(rpn_table *table)
{
    if (!table)
        return;
    for (size_t i = 0; i < table->count; i++)
        rpn_opcode_release(&table->opcodes[i]);
    for (size_t i = 0; i <= table->count; i++)
        free(table->lines[i]);
    free(table->opcodes);
    free(table);
}

size_t rpn_table_size(const rpn_table *table)
{
    return table->count;
}

rpn_dialect rpn_table_dialect(const rpn_table *table)
{
    return table->dialect;
}

const rpn_opcode *rpn_table_at(const rpn_table *table, size_t index)
{
    return table->by_code[index];
}

size_t rpn_table_index(const rpn_table *table, const rpn_opcode *opcode)
{
    return table->ranks[opcode - table->opcodes];
}

const rpn_opcode *rpn_table_find(const rpn_table *table, const char *name, size_t length)
{
    return search(table, name, length, &(size_t){0});
}

const rpn_opcode *rpn_table_decode(const rpn_table *table, uint32_t code)
{
    if (code > RPN_LAST_CODE)
        return NULL;
    const rpn_opcode key = {.entry.code = (int32_t)code}, *wanted = &key;
    rpn_opcode *const *found =
        (rpn_opcode *const *)bsearch((const void *)&wanted, (const void *)table->by_code,
                                     table->count, sizeof *table->by_code, compare_codes);
    return found ? *found : NULL;
}

const char *const *rpn_table_lines(const rpn_table *table, size_t *count)
{
    *count = table->count + 1;
    return (const char *const *)table->lines;
}

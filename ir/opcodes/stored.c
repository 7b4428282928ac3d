#include "ir/opcodes/stored.h"

#include "ir/opcodes/opcode.h"

#include <stdlib.h>
#include <string.h>

static const char *const headings[] = {
    [RPN_DIALECT_STANDARD] = "1\tstandard", [RPN_DIALECT_K3D] = "1\tk3d"};

static char *store_opcode(const rpn_opcode *opcode)
{
    const rpn_entry *e = &opcode->entry;
    const char *const texts[] = {e->stack, e->body, e->help, e->examples, e->aliases, e->fails};
    const size_t count = opcode->is_standard ? 0 : sizeof texts / sizeof *texts;
    size_t size = strlen(e->name) + sizeof "\t0xffffffff";
    for (size_t i = 0; i < count; i++)
        size += 1 + (texts[i] ? strlen(texts[i]) : 0);
    char *line = calloc(size, 1);
    if (!line)
        return NULL;
    char *end = line + snprintf(line, size, "%s\t0x%02x", e->name, (unsigned)e->code);
    for (size_t i = 0; i < count; i++) {
        *end++ = '\t';
        for (const char *at = texts[i]; at && *at; at++)
            *end++ = (char)(*at == '\t' ? ' ' : *at);
    }
    return line;
}

bool rpn_store(rpn_dialect dialect, const rpn_opcode *opcodes, size_t count, char **lines)
{
    for (size_t i = 0; i <= count; i++) {
        lines[i] = i ? store_opcode(&opcodes[i - 1]) : strdup(headings[dialect]);
        if (!lines[i])
            return false;
    }
    return true;
}

typedef struct {
    rpn_recipe recipe;
    rpn_entry entries[RPN_MOST_OPCODES];
    rpn_renumbering codes[RPN_MOST_OPCODES];
    const char *kept[RPN_MOST_OPCODES];
    char *copies[RPN_MOST_OPCODES];
} restoration;

static bool restore_opcode(restoration *r, char *line)
{
    rpn_entry e = {.name = strsep(&line, "\t")};
    const char *code = strsep(&line, "\t");
    const unsigned long number = code ? strtoul(code, NULL, 16) : RPN_LAST_CODE + 1;
    if (number > RPN_LAST_CODE)
        return false;
    e.code = (int32_t)number;
    const char **texts[] = {&e.stack, &e.body, &e.help, &e.examples, &e.aliases, &e.fails};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        *texts[i] = strsep(&line, "\t");
    if (e.stack) {
        r->entries[r->recipe.entry_count++] = e;
    } else {
        r->kept[r->recipe.kept_count++] = e.name;
        r->codes[r->recipe.code_count++] = (rpn_renumbering){e.name, e.code};
    }
    return true;
}

static bool restore_recipe(restoration *r, const char *const *lines, size_t count,
                           rpn_table_error *error)
{
    r->recipe = (rpn_recipe){.entries = r->entries, .codes = r->codes, .kept = r->kept};
    bool is_known = count > 0 && count - 1 <= RPN_MOST_OPCODES;
    if (is_known && strcmp(lines[0], headings[RPN_DIALECT_K3D]) == 0)
        r->recipe.dialect = RPN_DIALECT_K3D;
    is_known = is_known && strcmp(lines[0], headings[r->recipe.dialect]) == 0;
    for (size_t i = 0; is_known && i + 1 < count; i++) {
        r->copies[i] = strdup(lines[i + 1]);
        if (!r->copies[i])
            return rpn_out_of_memory(error);
        is_known = restore_opcode(r, r->copies[i]);
    }
    return is_known || rpn_refuse(error, RPN_IN_NOTHING, "", "its format is unknown");
}

rpn_table *rpn_table_restore(const char *const *lines, size_t count, const rpn_dialect *dialect,
                             rpn_table_error *error)
{
    restoration *r = calloc(1, sizeof *r);
    if (!r) {
        rpn_out_of_memory(error);
        return NULL;
    }
    rpn_table *table = NULL;
    if (restore_recipe(r, lines, count, error)) {
        r->recipe.dialect = dialect ? *dialect : r->recipe.dialect;
        table = rpn_table_create(&r->recipe, error);
    }
    for (size_t i = 0; i < RPN_MOST_OPCODES; i++)
        free(r->copies[i]);
    free(r);
    return table;
}

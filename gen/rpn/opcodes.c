#include "gen/rpn/opcodes.h"

#include "gen/rpn/texts.h"
#include "gen/spec/source.h"
#include "gen/spec/words.h"
#include "ir/opcodes/examples.h"

#include <ctype.h>
#include <string.h>

const char *const rpn_dialect_names[] = {
    [RPN_DIALECT_STANDARD] = "standard", [RPN_DIALECT_K3D] = "k3d", NULL};

/* The first are numbered as the places of errors are. */
enum { FIELD_HELP = RPN_IN_ALIASES + 1, FIELD_EXAMPLES, FIELD_COUNT };
static const char *const field_names[] = {
    [RPN_IN_NAME] = "name", [RPN_IN_CODE] = "code",        [RPN_IN_STACK] = "stack",
    [RPN_IN_BODY] = "body", [RPN_IN_FAILS] = "fails",      [RPN_IN_ALIASES] = "aliases",
    [FIELD_HELP] = "help",  [FIELD_EXAMPLES] = "examples", [FIELD_COUNT] = NULL};

typedef struct {
    const spec_node *node, *fields[FIELD_COUNT];
    text_list examples;
} written_entry;

bool rpn_read_keep(job *j, spec *s, const spec_key *key, const spec_node *node)
{
    if (node->kind == NODE_SCALAR && word_matches(node->text, "all"))
        return true;
    return texts_read_key(j, s, key, node);
}

static bool read_code(job *j, const spec_node *node, int64_t *code)
{
    return node_integer(j, node, "a code", code) &&
           node_in_range(j, node, "a code", (double)*code, 0, RPN_LAST_CODE);
}

bool rpn_read_codes(job *j, spec *s, const spec_key *key, const spec_node *node)
{
    if (node->kind != NODE_MAP && (node->kind == NODE_SCALAR || node->count))
        return node_mismatch(j, node, key->name, "a map from names to codes");
    text_list names = {0};
    int64_t *codes = JOB_NEW(j, int64_t, node->count);
    for (size_t i = 0; i < node->count; i++) {
        texts_append(j, &names, node->keys[i]->text, node->keys[i]);
        if (!read_code(j, node->items[i], &codes[i]))
            return false;
    }
    texts_store(j, s, key->name, &names, node->where);
    spec_add(j, s,
             (kgen_parameter){"codes.values", KGEN_PARAMETER_INTEGERS, true, node->count,
                              .integers = codes},
             node);
    return true;
}

/* Entries ------------------------------------------------------------------------------------ */

static const char *joined(job *j, const text_list *list, const char *separator)
{
    text_stream text;
    FILE *out = text_open(j, &text);
    for (size_t i = 0; i < list->count; i++)
        fprintf(out, "%s%s", i ? separator : "", list->items[i]);
    return text_close(j, &text);
}

static bool read_text(job *j, const written_entry *w, int field, const char **text)
{
    const spec_node *node = w->fields[field];
    if (!node && (field == RPN_IN_NAME || field == RPN_IN_STACK)) {
        fail_input(j, w->node->where, "this opcode has no '%s'", field_names[field]);
        return advise(j, "write at least {name: half, stack: x -- y, body: x / 2}");
    }
    *text = node ? node->text : NULL;
    return !node || node->kind == NODE_SCALAR || node_mismatch(j, node, field_names[field], "text");
}

static bool read_entry(job *j, written_entry *w, rpn_entry *e)
{
    const spec_node **fields = w->fields;
    text_list aliases = {0};
    int64_t code = RPN_NO_CODE;
    bool ok =
        node_fields(j, w->node, "an opcode", field_names, fields) &&
        read_text(j, w, RPN_IN_NAME, &e->name) && read_text(j, w, RPN_IN_STACK, &e->stack) &&
        read_text(j, w, RPN_IN_BODY, &e->body) && read_text(j, w, RPN_IN_FAILS, &e->fails) &&
        read_text(j, w, FIELD_HELP, &e->help) &&
        (!fields[RPN_IN_CODE] || read_code(j, fields[RPN_IN_CODE], &code)) &&
        (!fields[RPN_IN_ALIASES] || texts_read(j, fields[RPN_IN_ALIASES], "aliases", &aliases)) &&
        (!fields[FIELD_EXAMPLES] ||
         texts_read(j, fields[FIELD_EXAMPLES], "examples", &w->examples));
    e->code = (int32_t)code;
    e->aliases = joined(j, &aliases, " ");
    e->examples = joined(j, &w->examples, "; ");
    return ok;
}

static bool check_example(job *j, const rpn_table *table, const rpn_opcode *opcode,
                          const spec_node *node, const char **text, rpn_example *example)
{
    const char *what = job_format(j, "an example of '%s'", opcode->entry.name);
    size_t start = (size_t)(*text - node->text);
    ir_syntax_error error;
    rpn_outcome outcome;
    if (!rpn_example_read(table, opcode, text, example, &error) ||
        !rpn_fold(table, &example->program, &outcome, &error))
        return fail_syntax(j, scalar_locate(node, start + error.offset), what, &error);
    if (rpn_example_holds(example, &outcome))
        return true;
    text_stream found;
    rpn_outcome_print(&outcome, text_open(j, &found));
    fail_input(
        j, scalar_locate(node, start + example->program.tokens[example->program.count - 1].offset),
        "%s does not hold: its result is '%s'", what, text_close(j, &found));
    return advise(j, "correct the body or the example; round a result to 4 digits or more");
}

static bool check_examples(job *j, const rpn_table *table, const written_entry *w)
{
    const char *name = w->fields[RPN_IN_NAME]->text;
    const rpn_opcode *opcode = rpn_table_find(table, name, strlen(name));
    rpn_example example = {0};
    bool ok = true;
    for (size_t i = 0; i < w->examples.count; i++)
        for (const char *text = w->examples.items[i]; ok && text;)
            ok = check_example(j, table, opcode, w->examples.origins[i], &text, &example);
    rpn_program_free(&example.program);
    return ok;
}

/* The table ---------------------------------------------------------------------------------- */

static bool advise_opcode(job *j, const char *typed)
{
    rpn_table *standard = rpn_table_create(&(rpn_recipe){0}, &(rpn_table_error){0});
    size_t count = standard ? rpn_table_size(standard) : 0;
    const char **names = JOB_NEW(j, const char *, count + 1);
    for (size_t i = 0; i < count; i++)
        names[i] = rpn_table_at(standard, i)->entry.name;
    const char *nearest = word_nearest(typed, names);
    if (nearest)
        advise(j, "did you mean '%s'?", nearest);
    rpn_table_destroy(standard);
    return advise(j, "'kgen rpn' lists the standard opcodes in rpn.kgen.md");
}

static bool fail_table(job *j, const spec *s, const written_entry *written,
                       const rpn_table_error *error)
{
    if (error->place == RPN_IN_NOTHING)
        return fail_run(j, "cannot make the opcode table: %s", error->syntax.cause);
    if (error->place == RPN_IN_CODES || error->place == RPN_IN_KEPT) {
        const char *key = error->place == RPN_IN_CODES ? "codes" : "keep";
        text_list names = texts_of(s, key);
        fail_syntax(j, texts_locate(s, &names, error->index, 0), key, &error->syntax);
        return advise_opcode(j, names.items[error->index]);
    }
    const written_entry *w = &written[error->index];
    const spec_node *node = w->fields[error->place] ? w->fields[error->place] : w->node;
    location where = node->text ? scalar_locate(node, error->syntax.offset) : node->where;
    return fail_syntax(j, where,
                       job_format(j, "the opcode %s", word_quote(j, w->fields[RPN_IN_NAME]->text)),
                       &error->syntax);
}

static rpn_recipe recipe_of_earlier_keys(job *j, const spec *s)
{
    text_list kept = texts_of(s, "keep"), names = texts_of(s, "codes");
    const kgen_parameter *values = spec_parameter(s, "codes.values");
    size_t count = values && values->integers && values->count == names.count ? names.count : 0;
    rpn_renumbering *codes = JOB_NEW(j, rpn_renumbering, count);
    for (size_t i = 0; i < count; i++)
        codes[i] = (rpn_renumbering){names.items[i], (int32_t)values->integers[i]};
    size_t dialect = 0;
    word_find(spec_parameter(s, "dialect")->texts[0], rpn_dialect_names, &dialect);
    return (rpn_recipe){.dialect = (rpn_dialect)dialect,
                        .codes = codes,
                        .code_count = count,
                        .kept = kept.items,
                        .kept_count = kept.count};
}

bool rpn_read_opcodes(job *j, spec *s, const spec_key *key, const spec_node *node)
{
    if (node->kind == NODE_SCALAR || node->kind == NODE_MAP) {
        node_mismatch(j, node, key->name, "a list");
        return advise(j, "begin each opcode with '- name:'");
    }
    written_entry *written = JOB_NEW(j, written_entry, node->count);
    rpn_entry *entries = JOB_NEW(j, rpn_entry, node->count);
    for (size_t i = 0; i < node->count; i++) {
        written[i].node = node->items[i];
        if (!read_entry(j, &written[i], &entries[i]))
            return false;
    }
    rpn_recipe recipe = recipe_of_earlier_keys(j, s);
    recipe.entries = entries;
    recipe.entry_count = node->count;
    rpn_table_error error;
    rpn_table *table = rpn_table_create(&recipe, &error);
    if (!table)
        return fail_table(j, s, written, &error);
    bool ok = true;
    for (size_t i = 0; ok && i < node->count; i++)
        ok = check_examples(j, table, &written[i]);
    text_list lines = {0};
    lines.items = (const char **)rpn_table_lines(table, &lines.count);
    texts_store(j, s, RPN_TABLE_PARAMETER, &lines, node->where);
    rpn_table_destroy(table);
    return ok;
}

rpn_table *rpn_spec_table(job *j, const spec *s, const rpn_dialect *dialect)
{
    text_list lines = texts_of(s, RPN_TABLE_PARAMETER);
    rpn_table_error error;
    rpn_table *table = rpn_table_restore(lines.items, lines.count, dialect, &error);
    if (!table) {
        fail_input(j, (location){.file = s->file}, "cannot read the opcode table: %s",
                   error.syntax.cause);
        advise(j, "use the kgen that made the bundle, or a newer one");
    }
    return table;
}

const char *rpn_constant_name(job *j, const rpn_opcode *opcode)
{
    char *name = job_format(j, "%s", opcode->entry.name);
    for (char *at = name; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    return name;
}

bool rpn_has_standard(const rpn_table *table, const char *name)
{
    const rpn_opcode *opcode = rpn_table_find(table, name, strlen(name));
    return opcode && opcode->is_standard;
}

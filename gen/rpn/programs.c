/* Reads the keys `values` and `programs`. */
#include "gen/rpn/formulas.h"
#include "gen/rpn/opcodes.h"
#include "gen/rpn/rpn.h"
#include "gen/spec/slips.h"
#include "gen/spec/words.h"
#include "gen/support/exhaustion.h"

#include <stdlib.h>
#include <string.h>

#define ROWS_PARAMETER "programs.rows_per_item"

static bool read_formula(job *j, const spec_node *name, const spec_node *node, text_list *texts)
{
    static const char *const notations[] = {[RPN_INFIX] = "infix", [RPN_POSTFIX] = "rpn", NULL};
    const char *what = word_quote(j, name->text);
    const spec_node *fields[] = {[RPN_INFIX] = node, [RPN_POSTFIX] = NULL};
    if (node->kind == NODE_MAP && !node_fields(j, node, what, notations, fields))
        return false;
    const spec_node *text = fields[RPN_POSTFIX] ? fields[RPN_POSTFIX] : fields[RPN_INFIX];
    if (node->kind == NODE_MAP && node->count != 1)
        text = node;
    if (text->kind != NODE_SCALAR) {
        node_mismatch(j, text, what, "a formula, or {rpn: TEXT}");
        return advise(j, "put a formula in quotes if it holds ': ', or begins with '[' or '!'");
    }
    texts_append(j, texts, job_format(j, "%s%s", fields[RPN_POSTFIX] ? RPN_MARK : "", text->text),
                 text);
    return true;
}

static bool read_definitions(job *j, const spec_node *map, rpn_names *seen, text_list *names,
                             text_list *texts)
{
    for (size_t i = 0; i < map->count; i++) {
        const spec_node *name = map->keys[i];
        uint32_t first;
        if (rpn_names_find(seen, name->text, strlen(name->text), &first))
            return fail_repeated(j, name->text, map->keys[first]->where, name->where);
        if (!rpn_names_add(seen, name->text))
            return fail_run(j, "there is not enough memory for the programs");
        if (!read_formula(j, name, map->items[i], texts))
            return false;
        texts_append(j, names, name->text, name);
    }
    return true;
}

static void store_definitions(job *j, spec *s, const char *key, const text_list *names,
                              const text_list *texts, location where)
{
    texts_store(j, s, key, names, where);
    texts_store(j, s, job_format(j, "%s.texts", key), texts, where);
}

bool rpn_read_values(job *j, spec *s, const spec_key *key, const spec_node *node)
{
    if (node->kind != NODE_MAP && (node->kind == NODE_SCALAR || node->count)) {
        node_mismatch(j, node, key->name, "a map from names to formulas");
        return advise(j, "write a line 'name: formula' for each, indented and without a '-'");
    }
    text_list names = {0}, texts = {0};
    rpn_names *seen = rpn_names_create(false);
    bool ok = seen ? read_definitions(j, node, seen, &names, &texts)
                   : fail_run(j, "there is not enough memory for the programs");
    rpn_names_destroy(seen);
    store_definitions(j, s, key->name, &names, &texts, node->where);
    return ok;
}

/* `programs: opcodes` ------------------------------------------------------------------------ */

/* Applies the opcode to the columns x0, x1, ... and keeps one of its results. NULL if the table
 * lacks an opcode that this needs. */
static const char *exercise(job *j, const rpn_table *table, const rpn_opcode *opcode, size_t result)
{
    bool is_possible = opcode->push_count == 1 ||
                       (rpn_has_standard(table, "drop") && rpn_has_standard(table, "swap"));
    text_stream text;
    FILE *out = text_open(j, &text);
    fputs(RPN_MARK, out);
    for (size_t i = 0, column = 0; i < opcode->pop_count; i++) {
        bool is_vector = opcode->pops[i].type == RPN_VECTOR;
        for (int lane = 0; lane < (is_vector ? RPN_LANES : 1); lane++)
            fprintf(out, "`x%zu` ", column++);
        fputs(is_vector ? "vec " : "", out);
        is_possible &= !is_vector || rpn_has_standard(table, "vec");
    }
    fputs(opcode->entry.name, out);
    for (size_t i = opcode->push_count; i-- > 0;)
        fputs(i > result ? " drop" : i < result ? " swap drop" : "", out);
    const char *program = text_close(j, &text);
    return is_possible ? program : NULL;
}

static bool store_exercises(job *j, spec *s, const spec_key *key, location where)
{
    rpn_table *table = rpn_spec_table(j, s, NULL);
    if (!table)
        return false;
    text_list names = {0}, texts = {0};
    for (size_t i = 0; i < rpn_table_size(table); i++) {
        const rpn_opcode *opcode = rpn_table_at(table, i);
        for (size_t k = 0; opcode->kind == RPN_BODY && k < opcode->push_count; k++) {
            const char *text = exercise(j, table, opcode, k), *name = opcode->entry.name;
            if (!text)
                continue;
            if (opcode->push_count > 1)
                name = job_format(j, "%s.%s", name, opcode->pushes[k].name);
            texts_append(j, &names, name, NULL);
            texts_append(j, &texts, text, NULL);
        }
    }
    store_definitions(j, s, key->name, &names, &texts, where);
    rpn_table_destroy(table);
    return true;
}

/* Programs ----------------------------------------------------------------------------------- */

/* Rows are worth holding several at a time while their cells fit in registers, and while memory
 * and not arithmetic sets the pace. */
enum { MOST_CELLS_HELD = 48, MOST_WORK_REPEATED = 1200, WORK_OF_A_CALL = 16 };

static int64_t choose_rows_per_item(const spec *s, const rpn_formulas *f)
{
    const char *forced = spec_parameter(s, "schedule.rows_per_item")->texts[0];
    if (!word_matches(forced, "auto"))
        return strtol(forced, NULL, 10);
    ir_counts counts;
    if (!ir_count(f->graph, f->outputs, f->output_names.count, &counts))
        end_without_memory();
    size_t work = counts.additions + counts.multiplications + counts.fmas + counts.others +
                  WORK_OF_A_CALL * (counts.divisions + counts.calls);
    size_t cells = f->inputs.count + f->output_names.count;
    for (size_t rows = 8; rows >= 4; rows /= 2)
        if (rows * cells <= MOST_CELLS_HELD && rows * work <= MOST_WORK_REPEATED)
            return (int64_t)rows;
    return 1;
}

unsigned rpn_rows_per_item(const spec *s)
{
    const kgen_parameter *p = spec_parameter(s, ROWS_PARAMETER);
    return p && p->integers && p->count == 1 ? (unsigned)p->integers[0] : 1;
}

bool rpn_read_programs(job *j, spec *s, const spec_key *key, const spec_node *node)
{
    bool exercises = node->kind == NODE_SCALAR && word_matches(node->text, "opcodes");
    if (!(exercises ? store_exercises(j, s, key, node->where) : rpn_read_values(j, s, key, node)))
        return false;
    rpn_formulas f;
    bool ok = rpn_formulas_open(j, s, &f);
    texts_store(j, s, "programs.inputs", &f.inputs, node->where);
    texts_store(j, s, "programs.outputs", &f.output_names, node->where);
    texts_store(j, s, "programs.constants", &f.constants, node->where);
    int64_t rows = ok ? choose_rows_per_item(s, &f) : 1;
    spec_add(j, s,
             (kgen_parameter){ROWS_PARAMETER, KGEN_PARAMETER_INTEGERS, true, 1, .integers = &rows},
             node);
    rpn_formulas_close(&f);
    return ok;
}

location rpn_input_where(const spec *s, const char *column)
{
    text_list inputs = texts_of(s, "programs.inputs");
    size_t index = texts_find(&inputs, column);
    return index < inputs.count ? texts_locate(s, &inputs, index, 0) : (location){.file = s->file};
}

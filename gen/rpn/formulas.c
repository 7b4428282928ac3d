#include "gen/rpn/formulas.h"

#include "gen/rpn/opcodes.h"
#include "gen/spec/document.h"
#include "gen/spec/source.h"
#include "gen/spec/words.h"

#include <string.h>

enum { MOST_OUTPUTS = 16384 };

/* The named values or the programs. */
typedef struct {
    const char *noun;
    text_list names, texts;
} definitions;

typedef struct {
    job *job;
    const spec *spec;
    rpn_formulas *f;
    rpn_result *variables; /* by name; lane 0 is IR_NONE until it is defined or first read */
    size_t variable_count;
    rpn_names *constants, *outputs;
} builder;

static bool out_of_memory(job *j)
{
    return fail_run(j, "there is not enough memory for the programs");
}

static bool open_definitions(job *j, const spec *s, const char *key, const char *noun,
                             definitions *d)
{
    *d = (definitions){noun, texts_of(s, key), texts_of(s, job_format(j, "%s.texts", key))};
    return d->names.count == d->texts.count ||
           fail_input(j, (location){.file = s->file}, "the bundle's %s are damaged", key);
}

static bool add_names(builder *b, const text_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (!rpn_names_add(b->f->names, list->items[i]))
            return out_of_memory(b->job);
    return true;
}

/* One definition ----------------------------------------------------------------------------- */

typedef struct {
    const definitions *all;
    size_t index;
    const char *text; /* after any mark */
    bool is_rpn;
    size_t written_before; /* that mark, unless it was written as {rpn: ...} */
} definition;

/* Finding its line and column takes a walk through the text, which is left until a message needs
 * them. */
static spec_node *part_of(const builder *b, const definition *d, size_t offset)
{
    spec_node **origins = d->all->texts.origins;
    if (!origins)
        return node_create(b->job, NODE_SCALAR, (location){.file = b->spec->file}, d->text);
    spec_node *part = job_copy(b->job, origins[d->index], sizeof *part);
    part->part = d->written_before + offset;
    return part;
}

static location locate(const builder *b, const definition *d, size_t offset)
{
    return scalar_locate(part_of(b, d, offset), 0);
}

static bool fail_definition(const builder *b, const definition *d, const ir_syntax_error *error)
{
    const char *name = word_quote(b->job, d->all->names.items[d->index]);
    job *j = b->job;
    fail_syntax(j, locate(b, d, error->offset), job_format(j, "the %s %s", d->all->noun, name),
                error);
    if (d->is_rpn && j->error.remedy)
        j->error.remedy = job_format(
            j, "%s\na column with an opcode's name, such as gamma, must be listed under 'columns'",
            j->error.remedy);
    return false;
}

static bool add_input(builder *b, const definition *d, const rpn_token *token)
{
    job *j = b->job;
    rpn_formulas *f = b->f;
    const char *name = job_format(j, "%s", rpn_names_at(f->names, token->index));
    if (token->index < f->value_count) {
        fail_input(j, locate(b, d, token->offset), "the value %s is used before it is defined",
                   word_quote(j, name));
        return advise(j, "define it higher up; a value cannot have the name of a column");
    }
    const char *cell = job_format(j, "ROW_INPUT(%zu)", f->inputs.count);
    ir_value input = ir_name(f->graph, ir_input(f->graph, IR_F32, cell), "in_%s", name);
    b->variables[token->index].value.lanes[0] = input;
    f->input_of[token->index] = (int64_t)f->inputs.count;
    texts_append(j, &f->inputs, name, part_of(b, d, token->offset));
    return true;
}

static bool note_constant(builder *b, const char *word, size_t length)
{
    if (rpn_names_find(b->constants, word, length, &(uint32_t){0}))
        return true;
    texts_append(b->job, &b->f->constants, job_copy(b->job, word, length), NULL);
    return rpn_names_add(b->constants, b->f->constants.items[b->f->constants.count - 1]) ||
           out_of_memory(b->job);
}

/* Makes room for the names that the parser has added. */
static rpn_result *variable_at(builder *b, size_t index)
{
    while (!b->variables || b->variable_count <= index) {
        size_t count = b->variable_count;
        JOB_APPEND(b->job, b->f->input_of, count, NO_INPUT);
        JOB_APPEND(b->job, b->variables, b->variable_count, (rpn_result){0});
    }
    return &b->variables[index];
}

static bool bind_names(builder *b, const definition *d, const rpn_program *program)
{
    bool ok = true;
    for (size_t i = 0; ok && i < program->count; i++) {
        const rpn_token *token = &program->tokens[i];
        if (token->kind == RPN_TOKEN_VARIABLE && !variable_at(b, token->index)->value.lanes[0])
            ok = add_input(b, d, token);
        else if (token->kind == RPN_TOKEN_CONSTANT ||
                 (token->kind == RPN_TOKEN_OPCODE && d->is_rpn))
            ok = note_constant(b, d->text + token->offset, token->length);
    }
    return ok;
}

static bool build_definition(builder *b, const definitions *all, size_t index, rpn_result *result)
{
    rpn_formulas *f = b->f;
    definition d = {all, index, all->texts.items[index], false, 0};
    d.is_rpn = strncasecmp(d.text, RPN_MARK, strlen(RPN_MARK)) == 0;
    d.text += d.is_rpn ? strlen(RPN_MARK) : 0;
    if (all->texts.origins)
        d.written_before = strlen(all->texts.origins[index]->text) - strlen(d.text);
    rpn_program *program = &f->programs[f->program_count++];
    ir_syntax_error error;
    if (!rpn_parse(f->table, f->names, d.is_rpn ? RPN_POSTFIX : RPN_INFIX, d.text, program, &error))
        return fail_definition(b, &d, &error);
    return bind_names(b, &d, program) &&
           (rpn_build(f->graph, f->table, program, b->variables, result, &error) ||
            fail_definition(b, &d, &error));
}

/* Outputs ------------------------------------------------------------------------------------ */

/* Until finish_outputs(), an output's value ignores failure, and `failures` has that. */
typedef struct {
    ir_value *failures;
    size_t count;
} pending_outputs;

static bool check_output_count(const builder *b, size_t count)
{
    if (count <= MOST_OUTPUTS)
        return true;
    fail_input(b->job, spec_where(b->spec, "programs"), "there are more than %d outputs",
               MOST_OUTPUTS);
    return advise(b->job, "run them as a population");
}

static bool add_output(builder *b, pending_outputs *pending, const char *name, ir_value value,
                       ir_value failed)
{
    job *j = b->job;
    rpn_formulas *f = b->f;
    size_t count = pending->count;
    if (!check_output_count(b, count + 1))
        return false;
    if (rpn_names_find(b->outputs, name, strlen(name), &(uint32_t){0})) {
        fail_input(j, spec_where(b->spec, "programs"), "two outputs are named %s",
                   word_quote(j, name));
        return advise(j, "rename one");
    }
    const char *target = job_format(j, "ROW_OUTPUT(%zu)", count);
    JOB_APPEND(j, f->outputs, count, (ir_output){target, value});
    JOB_APPEND(j, pending->failures, pending->count, failed);
    texts_append(j, &f->output_names, name, NULL);
    return rpn_names_add(b->outputs, name) || out_of_memory(j);
}

static bool add_lanes(builder *b, pending_outputs *pending, const char *name, const rpn_result *r)
{
    if (r->value.type == RPN_SCALAR)
        return add_output(b, pending, name, r->value.lanes[0], r->failed);
    for (int lane = 0; lane < RPN_LANES; lane++)
        if (!add_output(b, pending, job_format(b->job, "%s.%c", name, 'x' + lane),
                        r->value.lanes[lane], r->failed))
            return false;
    return true;
}

static bool find_column(builder *b, const text_list *columns, size_t index, ir_value *column)
{
    const char *name = columns->items[index];
    uint32_t variable;
    if (rpn_names_find(b->f->names, name, strlen(name), &variable) &&
        variable < b->variable_count && b->f->input_of[variable] != NO_INPUT) {
        *column = b->variables[variable].value.lanes[0];
        return true;
    }
    job *j = b->job;
    fail_input(j, texts_locate(b->spec, columns, index, 0), "no program reads a column %s",
               word_quote(j, name));
    const char **inputs = JOB_NEW(j, const char *, b->f->inputs.count + 1);
    for (size_t i = 0; i < b->f->inputs.count; i++)
        inputs[i] = b->f->inputs.items[i];
    return *inputs ? advise_nearest(j, name, inputs) : advise(j, "remove it from 'gradients'");
}

static bool add_derivatives(builder *b, pending_outputs *pending)
{
    job *j = b->job;
    rpn_formulas *f = b->f;
    text_list names = texts_of(b->spec, "gradients");
    ir_value *columns = JOB_NEW(j, ir_value, names.count);
    ir_value *derivatives = JOB_NEW(j, ir_value, names.count);
    for (size_t k = 0; k < names.count; k++)
        if (!find_column(b, &names, k, &columns[k]))
            return false;
    if (!check_output_count(b, pending->count * (1 + names.count)))
        return false;
    for (size_t i = 0, count = names.count ? pending->count : 0; i < count; i++) {
        if (!ir_gradient(f->graph, f->outputs[i].value, columns, names.count, derivatives))
            return out_of_memory(j);
        for (size_t k = 0; k < names.count; k++) {
            const char *name =
                job_format(j, "d(%s)/d(%s)", f->output_names.items[i], names.items[k]);
            if (!add_output(b, pending, name, derivatives[k], pending->failures[i]))
                return false;
        }
    }
    return true;
}

static bool finish_outputs(builder *b, const pending_outputs *pending)
{
    rpn_formulas *f = b->f;
    for (size_t i = 0; i < pending->count; i++) {
        rpn_result result = {{RPN_SCALAR, {f->outputs[i].value}}, pending->failures[i]};
        f->outputs[i].value = rpn_lane_or_nan(f->graph, &result, 0);
    }
    return !ir_failure(f->graph) || fail_run(b->job, "%s", ir_failure(f->graph));
}

/* All of them -------------------------------------------------------------------------------- */

/* What is differentiated by is a column, even if it is called phi. */
static bool add_gradient_names(builder *b)
{
    text_list names = texts_of(b->spec, "gradients");
    for (size_t i = 0; i < names.count; i++)
        if (rpn_constant_spelling(names.items[i]) && !rpn_names_add(b->f->names, names.items[i]))
            return out_of_memory(b->job);
    return true;
}

static bool build_all(builder *b, const definitions *values, const definitions *programs)
{
    rpn_formulas *f = b->f;
    text_list columns = texts_of(b->spec, "columns");
    f->value_count = values->names.count;
    f->programs = JOB_NEW(b->job, rpn_program, f->value_count + programs->names.count);
    if (!add_names(b, &values->names) || !add_names(b, &columns) || !add_gradient_names(b))
        return false;
    rpn_result result = {0};
    for (size_t i = 0; i < f->value_count; i++) {
        if (!build_definition(b, values, i, &result))
            return false;
        if (result.value.type == RPN_SCALAR)
            ir_name(f->graph, result.value.lanes[0], "value_%s", values->names.items[i]);
        *variable_at(b, i) = result;
    }
    pending_outputs pending = {0};
    for (size_t i = 0; i < programs->names.count; i++)
        if (!build_definition(b, programs, i, &result) ||
            !add_lanes(b, &pending, programs->names.items[i], &result))
            return false;
    return add_derivatives(b, &pending) && finish_outputs(b, &pending);
}

bool rpn_formulas_open(job *j, const spec *s, rpn_formulas *f)
{
    *f = (rpn_formulas){
        .table = rpn_spec_table(j, s, NULL), .names = rpn_names_create(true), .graph = ir_create()};
    builder b = {j, s, f, .constants = rpn_names_create(false), .outputs = rpn_names_create(false)};
    definitions values, programs;
    bool ok = f->table &&
              ((f->names && f->graph && b.constants && b.outputs) || out_of_memory(j)) &&
              open_definitions(j, s, "values", "value", &values) &&
              open_definitions(j, s, "programs", "program", &programs) &&
              build_all(&b, &values, &programs);
    rpn_names_destroy(b.constants);
    rpn_names_destroy(b.outputs);
    return ok;
}

void rpn_formulas_close(rpn_formulas *f)
{
    for (size_t i = 0; i < f->program_count; i++)
        rpn_program_free(&f->programs[i]);
    ir_destroy(f->graph);
    rpn_names_destroy(f->names);
    rpn_table_destroy(f->table);
}

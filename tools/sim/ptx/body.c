/* Translates a kernel's statements into blocks. OpenCL C has no recursion, so a call is translated
 * by reading the function again in its place. */
#include "tools/sim/ptx/translation.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_NESTING = 64,
    MOST_LOCAL_BYTES = 512 * 1024,
    MOST_BARRIER_NUMBER = 15,
    DYNAMIC_SHARED_ALIGNMENT = 16
};

/* A label and its block, or a use of one and its edge. */
typedef struct {
    ptx_token name;
    uint32_t index;
} label;

/* One reading of a function. */
typedef struct {
    ptx_translation *translation;
    bool inlined;
    label *labels, *uses;
    uint32_t *return_edges;
    size_t label_count, use_count, return_count;
} function;

static void read_function(ptx_translation *t, bool inlined, unsigned depth);

/* Blocks -------------------------------------------------------------------------------------- */

static ptx_block *current_block(const ptx_translation *t)
{
    return &t->code.blocks[t->code.block_count - 1];
}

static void open_block(ptx_translation *t)
{
    JOB_APPEND(t->reader->scratch, t->code.blocks, t->code.block_count,
               (ptx_block){.first = (uint32_t)t->code.instruction_count,
                           .first_edge = (uint32_t)t->code.edge_count});
}

/* Adds an edge from the current block. Until it is changed, it leads to the next one. */
static uint32_t add_edge(ptx_translation *t)
{
    JOB_APPEND(t->reader->scratch, t->code.edges, t->code.edge_count,
               (uint32_t)t->code.block_count);
    current_block(t)->edge_count++;
    return (uint32_t)t->code.edge_count - 1;
}

static void close_block(ptx_translation *t, ptx_role ending, uint32_t selector)
{
    ptx_append(t, (ptx_instruction){.form = ptx_find_form(&t->reader->forms, "bra", strlen("bra")),
                                    .sources = {selector},
                                    .source_count = 1});
    current_block(t)->last = (uint32_t)t->code.instruction_count - 1;
    current_block(t)->ending = ending;
    open_block(t);
}

/* Makes the next instruction the first of a block, and returns that block. */
static uint32_t start_block(ptx_translation *t)
{
    if (current_block(t)->first != t->code.instruction_count) {
        add_edge(t);
        close_block(t, PTX_BRANCH, 0);
    }
    return (uint32_t)t->code.block_count - 1;
}

static void take_edge_to_label(function *f)
{
    ptx_translation *t = f->translation;
    label use = {ptx_take_name(t->reader), add_edge(t)};
    JOB_APPEND(t->reader->scratch, f->uses, f->use_count, use);
}

static int compare_labels(const void *left, const void *right)
{
    return ptx_compare_tokens(&((const label *)left)->name, &((const label *)right)->name);
}

static _Noreturn void refuse_label(ptx_reader *r, const label *l, const char *fault)
{
    r->token = l->name;
    ptx_refuse(r, "the label %.*s is %s", PTX_SPELLING(l->name), fault);
}

static void resolve_labels(function *f)
{
    ptx_translation *t = f->translation;
    if (f->labels)
        qsort(f->labels, f->label_count, sizeof(label), compare_labels);
    for (size_t i = 1; f->labels && i < f->label_count; i++)
        if (compare_labels(&f->labels[i - 1], &f->labels[i]) == 0)
            refuse_label(t->reader, &f->labels[i], "defined twice");
    for (size_t i = 0; i < f->use_count; i++) {
        const label *found = f->labels ? bsearch(&f->uses[i], f->labels, f->label_count,
                                                 sizeof(label), compare_labels)
                                       : NULL;
        if (!found)
            refuse_label(t->reader, &f->uses[i], "not defined");
        t->code.edges[f->uses[i].index] = found->index;
    }
}

/* Declarations -------------------------------------------------------------------------------- */

static void declare(ptx_translation *t, ptx_symbol symbol)
{
    JOB_APPEND(t->reader->scratch, t->names.items, t->names.count, symbol);
}

static void read_registers(ptx_translation *t)
{
    ptx_reader *r = t->reader;
    const ptx_type *type = ptx_take_type(r);
    do {
        ptx_symbol symbol = {.kind = PTX_REGISTER, .type = type, .name = ptx_take_name(r)};
        if (ptx_accept(r, "<")) {
            symbol.size = ptx_take_count(r, UINT32_MAX);
            ptx_expect(r, ">");
        }
        symbol.address = ptx_add_registers(t, type->bits, symbol.size ? (uint32_t)symbol.size : 1);
        declare(t, symbol);
    } while (ptx_accept(r, ","));
}

static void read_variable(ptx_translation *t)
{
    ptx_reader *r = t->reader;
    ptx_symbol variable = ptx_take_variable(r);
    if (variable.space == PTX_GLOBAL || variable.space == PTX_CONST)
        ptx_refuse(r, "the simulator takes %.*s only outside functions",
                   PTX_SPELLING(variable.name));
    if (variable.space != PTX_SHARED)
        variable.address = ptx_place(r, &variable, &t->frame_bytes, MOST_LOCAL_BYTES);
    if (t->frame_bytes > t->kernel.private_bytes)
        t->kernel.private_bytes = t->frame_bytes;
    declare(t, variable);
}

/* Reads the punctuation after `count` items of a list in parentheses, which may be absent. */
static bool list_goes_on(ptx_reader *r, size_t count)
{
    if ((count == 0 && !ptx_accept(r, "(")) || ptx_accept(r, ")"))
        return false;
    if (count > 0)
        ptx_expect(r, ",");
    return true;
}

static ptx_symbols take_parameters(ptx_reader *r)
{
    ptx_symbols list = {0};
    while (list_goes_on(r, list.count)) {
        if (!ptx_at(r, ".param"))
            ptx_refuse_token(r, "'.param'");
        ptx_symbol parameter = ptx_take_variable(r);
        JOB_APPEND(r->scratch, list.items, list.count, parameter);
    }
    return list;
}

/* Calls --------------------------------------------------------------------------------------- */

static ptx_symbols take_arguments(ptx_translation *t)
{
    ptx_reader *r = t->reader;
    ptx_symbols list = {0};
    while (list_goes_on(r, list.count)) {
        const ptx_symbol *argument = ptx_find_symbol(t, r->token);
        if (!argument || argument->space != PTX_PARAM)
            ptx_refuse_token(r, "a variable in .param");
        ptx_take(r);
        JOB_APPEND(r->scratch, list.items, list.count, *argument);
    }
    return list;
}

/* The parameters that come next become other names for the caller's variables. */
static void bind(ptx_translation *t, ptx_symbols arguments)
{
    ptx_symbols parameters = take_parameters(t->reader);
    for (size_t i = 0; i < parameters.count || i < arguments.count; i++) {
        if (parameters.count != arguments.count ||
            parameters.items[i].size != arguments.items[i].size) {
            t->reader->token = t->statement;
            ptx_refuse(t->reader, "the call's arguments or results differ from the function's");
        }
        parameters.items[i].address = arguments.items[i].address;
        declare(t, parameters.items[i]);
    }
}

static void read_call(ptx_translation *t, unsigned depth)
{
    ptx_reader *r = t->reader;
    bool has_results = ptx_at(r, "(");
    ptx_symbols results = take_arguments(t);
    if (has_results)
        ptx_expect(r, ",");
    const ptx_symbol *callee = ptx_find_global(r, r->token);
    if (!callee || callee->kind != PTX_FUNCTION || callee->entry)
        ptx_refuse_token(r, "a function that the module defines");
    ptx_take(r);
    ptx_symbols arguments = ptx_accept(r, ",") ? take_arguments(t) : (ptx_symbols){0};

    const ptx_token resume = r->token;
    const size_t visible_from = t->visible_from;
    t->visible_from = t->names.count;
    r->token = callee->results;
    bind(t, results);
    r->token = callee->details;
    bind(t, arguments);
    ptx_accept(r, ".noreturn");
    read_function(t, true, depth + 1);
    t->names.count = t->visible_from;
    t->visible_from = visible_from;
    r->token = resume;
}

/* Statements ---------------------------------------------------------------------------------- */

static void read_table_branch(function *f, const ptx_form *form)
{
    ptx_translation *t = f->translation;
    ptx_reader *r = t->reader;
    uint32_t index = ptx_take_source(t, ptx_operand_type(form, 'u'));
    ptx_expect(r, ",");
    const ptx_symbol *table = ptx_find_symbol(t, r->token);
    if (!table || table->kind != PTX_TABLE)
        ptx_refuse_token(r, "the label of .branchtargets");
    ptx_take(r);
    const ptx_token resume = r->token;
    r->token = table->details;
    do
        take_edge_to_label(f);
    while (ptx_accept(r, ","));
    ptx_expect(r, ";");
    r->token = resume;
    close_block(t, PTX_BRANCH_BY_TABLE, index);
}

static void end_function(function *f, ptx_role role)
{
    ptx_translation *t = f->translation;
    bool returns = role == PTX_RETURN && f->inlined;
    if (returns)
        JOB_APPEND(t->reader->scratch, f->return_edges, f->return_count, add_edge(t));
    close_block(t, returns ? PTX_BRANCH : PTX_EXIT, 0);
}

static void read_unguarded(function *f, const ptx_form *form, unsigned depth)
{
    ptx_translation *t = f->translation;
    ptx_role role = form->row->role;
    if (role == PTX_COLLECTIVE || role == PTX_BARRIER)
        start_block(t);
    current_block(t)->written++;
    switch (role) {
    case PTX_PLAIN:
    case PTX_COLLECTIVE:
        ptx_take_instruction(t, form);
        break;
    case PTX_CALL:
        read_call(t, depth);
        break;
    case PTX_BRANCH:
        take_edge_to_label(f);
        close_block(t, role, 0);
        break;
    case PTX_BRANCH_BY_TABLE:
        read_table_branch(f, form);
        break;
    case PTX_BARRIER:
        ptx_take_count(t->reader, MOST_BARRIER_NUMBER);
        add_edge(t);
        close_block(t, role, 0);
        break;
    case PTX_RETURN:
    case PTX_EXIT:
        end_function(f, role);
        break;
    }
}

/* A guard is a branch: to the instruction's label if it has one, and else around it. */
static void read_guarded(function *f, unsigned depth)
{
    ptx_translation *t = f->translation;
    bool negated = ptx_accept(t->reader, "!");
    uint32_t predicate = ptx_take_source(t, ptx_find_type("pred", strlen("pred")));
    const ptx_form *form = ptx_take_form(t);
    bool branches = form->row->role == PTX_BRANCH;
    uint32_t skipping = negated ? 0 : add_edge(t);
    if (branches)
        take_edge_to_label(f);
    else
        add_edge(t);
    if (negated)
        skipping = add_edge(t);
    current_block(t)->written += branches;
    close_block(t, PTX_BRANCH, predicate);
    if (!branches)
        read_unguarded(f, form, depth);
    uint32_t next = start_block(t);
    t->code.edges[skipping] = next;
}

/* Reads a label, and returns true, if one comes next. */
static bool read_label(function *f)
{
    ptx_translation *t = f->translation;
    ptx_reader *r = t->reader;
    ptx_token name = ptx_take(r);
    if (!ptx_accept(r, ":")) {
        r->token = name;
        return false;
    }
    if (ptx_accept(r, ".branchtargets")) {
        declare(t, (ptx_symbol){.kind = PTX_TABLE, .name = name, .details = r->token});
        ptx_skip_past(r, ";");
    } else {
        JOB_APPEND(r->scratch, f->labels, f->label_count, (label){name, start_block(t)});
    }
    return true;
}

static void read_statement(function *f, unsigned depth)
{
    ptx_translation *t = f->translation;
    ptx_reader *r = t->reader;
    t->statement = r->token;
    if (ptx_accept(r, ".reg"))
        read_registers(t);
    else if (ptx_accept(r, ".pragma"))
        ptx_take(r);
    else if (*r->token.text == '.')
        read_variable(t);
    else if (ptx_accept(r, "@"))
        read_guarded(f, depth);
    else
        read_unguarded(f, ptx_take_form(t), depth);
    ptx_expect(r, ";");
}

static void read_scope(function *f, unsigned depth)
{
    ptx_translation *t = f->translation;
    if (depth > MOST_NESTING)
        ptx_refuse(t->reader, "calls and braces nest more than %d deep; recursion is not simulated",
                   MOST_NESTING);
    const size_t name_count = t->names.count;
    const uint32_t frame_bytes = t->frame_bytes;
    ptx_expect(t->reader, "{");
    while (!ptx_accept(t->reader, "}")) {
        if (ptx_at(t->reader, "{"))
            read_scope(f, depth + 1);
        else if (!read_label(f))
            read_statement(f, depth);
    }
    t->names.count = name_count;
    t->frame_bytes = frame_bytes;
}

static void read_function(ptx_translation *t, bool inlined, unsigned depth)
{
    function f = {.translation = t, .inlined = inlined};
    read_scope(&f, depth);
    end_function(&f, PTX_RETURN);
    for (size_t i = 0; i < f.return_count; i++)
        t->code.edges[f.return_edges[i]] = (uint32_t)t->code.block_count - 1;
    resolve_labels(&f);
}

/* The kernel ---------------------------------------------------------------------------------- */

static void read_kernel_parameters(ptx_translation *t)
{
    ptx_reader *r = t->reader;
    ptx_kernel *k = &t->kernel;
    ptx_symbols parameters = take_parameters(r);
    for (size_t i = 0; i < parameters.count; i++) {
        ptx_symbol *p = &parameters.items[i];
        uint32_t offset = ptx_place(r, p, &k->argument_bytes, PTX_MOST_ARGUMENT_BYTES);
        JOB_APPEND(r->kept, k->parameters, k->parameter_count,
                   (ptx_parameter){offset, (uint32_t)p->size});
        p->address = PTX_ARGUMENTS_ADDRESS + offset;
        declare(t, *p);
    }
}

static void read_group_size(ptx_reader *r, uint32_t size[3])
{
    size[0] = ptx_take_count(r, SIM_MOST_GROUP_THREADS);
    for (size_t axis = 1; axis < 3; axis++)
        size[axis] = ptx_accept(r, ",") ? ptx_take_count(r, SIM_MOST_GROUP_THREADS) : 1;
}

static void read_directives(ptx_reader *r, ptx_kernel *k)
{
    while (!ptx_at(r, "{")) {
        uint32_t size[3];
        if (ptx_accept(r, ".reqntid")) {
            read_group_size(r, k->required_size);
        } else if (ptx_accept(r, ".maxntid")) {
            read_group_size(r, size);
            k->most_threads = size[0] * size[1] * size[2];
        } else if (ptx_accept(r, ".minnctapersm") || ptx_accept(r, ".maxnreg")) {
            ptx_take_count(r, UINT32_MAX);
        } else {
            ptx_refuse_token(r, "a directive that the simulator knows");
        }
    }
}

static void place_dynamic_shared(ptx_translation *t)
{
    if (t->dynamic_preset_count > 0)
        t->kernel.shared_bytes += -t->kernel.shared_bytes % DYNAMIC_SHARED_ALIGNMENT;
    for (size_t i = 0; i < t->dynamic_preset_count; i++)
        t->code.presets[t->dynamic_presets[i]].value += t->kernel.shared_bytes;
}

static const ptx_code *keep(job *kept, ptx_code code)
{
    code.instructions =
        job_copy(kept, code.instructions, code.instruction_count * sizeof *code.instructions);
    code.blocks = job_copy(kept, code.blocks, code.block_count * sizeof *code.blocks);
    code.edges = job_copy(kept, code.edges, code.edge_count * sizeof *code.edges);
    code.presets = job_copy(kept, code.presets, code.preset_count * sizeof *code.presets);
    return job_copy(kept, &code, sizeof code);
}

ptx_kernel ptx_translate(ptx_reader *r, const ptx_symbol *entry)
{
    ptx_translation t = {.reader = r, .statement = entry->name};
    t.kernel.name = job_copy(r->kept, entry->name.text, (size_t)entry->name.length);
    ptx_constant(&t, 0, 64);
    t.carry = ptx_add_registers(&t, 1, 1);
    r->token = entry->details;
    read_kernel_parameters(&t);
    read_directives(r, &t.kernel);
    open_block(&t);
    read_function(&t, false, 0);
    t.code.block_count--; /* the one that was opened last is empty */

    place_dynamic_shared(&t);
    ptx_rank_blocks(r->scratch, &t.code);
    ptx_assign_slots(r->scratch, &t.code, t.registers, t.register_count);
    t.code.argument_bytes = t.kernel.argument_bytes;
    t.code.constants_address = r->constants_address;
    t.kernel.code = keep(r->kept, t.code);
    return t.kernel;
}

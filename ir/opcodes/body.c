/* A body is parsed once, into a graph of its own, which each use copies. */
#include "ir/copy.h"
#include "ir/graph.h"
#include "ir/opcodes/names.h"
#include "ir/opcodes/opcode.h"
#include "ir/syntax.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_NAMES = 1024, MOST_NODES = 20000, MOST_LANES = RPN_MOST_OPERANDS * RPN_LANES };

/* Input number RPN_LANES * i + lane is that lane of operand i, and results are numbered alike. */
struct rpn_body {
    ir_builder *graph;
    ir_value values[MOST_LANES + 1]; /* the results, then whether it fails */
};

typedef struct {
    rpn_opcode *opcode;
    const rpn_scope *scope;
    ir_builder *b;
    ir_reading reading;
    ir_value failed;
    ir_binding bindings[MOST_NAMES + 2 * RPN_MOST_OPERANDS]; /* they own their names */
    size_t binding_count;
    rpn_names *read_names;   /* those that formulas read */
    const char **last_reads; /* of each, in the body */
} body_reader;

/* Names -------------------------------------------------------------------------------------- */

/* A lane's name is the vector's, a dot and x, y or z; a negative lane asks for the name itself. */
static ir_binding *find_binding(body_reader *r, const char *name, size_t length, int lane)
{
    const char suffix[] = {lane < 0 ? '\0' : '.', (char)('x' + lane), '\0'};
    for (ir_binding *at = r->bindings; at < r->bindings + r->binding_count; at++)
        if (strncmp(at->name, name, length) == 0 && strcmp(at->name + length, suffix) == 0)
            return at;
    return NULL;
}

static bool bind(body_reader *r, const char *name, size_t length, int lane, ir_value value)
{
    ir_binding *binding = find_binding(r, name, length, lane);
    if (!binding) {
        if (r->binding_count == MOST_NAMES)
            return ir_refuse(&r->reading, r->reading.text, "divide it into several opcodes",
                             "a body sets at most %d names", MOST_NAMES);
        char *text;
        if (asprintf(&text, "%.*s%.*s%c", (int)length, name, lane >= 0, ".",
                     lane < 0 ? '\0' : 'x' + lane) < 0)
            return ir_fail(r->b, IR_NO_MEMORY);
        binding = &r->bindings[r->binding_count++];
        binding->name = text;
    }
    binding->value = value;
    return true;
}

static int first_lane(const rpn_operand *operand)
{
    return operand->type == RPN_SCALAR ? -1 : 0;
}

static int last_lane(const rpn_operand *operand)
{
    return operand->type == RPN_SCALAR ? -1 : RPN_LANES - 1;
}

static bool bind_operands(body_reader *r)
{
    for (size_t i = 0; i < r->opcode->pop_count; i++) {
        const rpn_operand *operand = &r->opcode->pops[i];
        ir_value lanes[RPN_LANES];
        for (int lane = 0; lane < RPN_LANES; lane++)
            lanes[lane] = ir_input(r->b, IR_F32, (char[]){(char)('a' + i), (char)('x' + lane), 0});
        for (int lane = first_lane(operand); lane <= last_lane(operand); lane++)
            if (!bind(r, operand->name, strlen(operand->name), lane, lanes[lane < 0 ? 0 : lane]))
                return false;
    }
    return true;
}

/* Formulas ----------------------------------------------------------------------------------- */

static const void *find_callee(void *context, const char *name, size_t length, bool is_built_in,
                               size_t *arity)
{
    const rpn_scope *scope = ((body_reader *)context)->scope;
    const rpn_opcode *callee = scope->find(scope->context, name, length, is_built_in);
    if (!callee || !callee->is_scalar)
        return NULL;
    *arity = callee->pop_count;
    return callee;
}

static ir_value within_limit(ir_builder *b, ir_value value)
{
    if (b->node_count > MOST_NODES)
        return ir_fail(b, "a body has at most %d operations, with those that it calls", MOST_NODES);
    return value;
}

static ir_value build_callee(void *context, ir_builder *b, const void *callee,
                             const ir_value *arguments)
{
    body_reader *r = context;
    const rpn_opcode *opcode = callee;
    rpn_value operands[RPN_MOST_OPERANDS], result = {0};
    for (size_t i = 0; i < opcode->pop_count; i++)
        operands[i] = (rpn_value){RPN_SCALAR, {arguments[i]}};
    r->failed = ir_or(b, r->failed, rpn_apply(b, opcode, operands, &result));
    return within_limit(b, result.lanes[0]);
}

/* In a formula for one lane of a vector, each vector's bare name stands for that lane of it. */
static ir_value read_formula(body_reader *r, const char *start, const char *end, int lane)
{
    const rpn_opcode *opcode = r->opcode;
    size_t count = r->binding_count;
    for (size_t i = 0; lane >= 0 && i < opcode->pop_count + opcode->push_count; i++) {
        const char *name = i < opcode->pop_count ? opcode->pops[i].name
                                                 : opcode->pushes[i - opcode->pop_count].name;
        const ir_binding *binding = find_binding(r, name, strlen(name), lane);
        if (binding)
            r->bindings[count++] = (ir_binding){name, binding->value};
    }
    char *text = strndup(start, (size_t)(end - start));
    if (!text)
        return ir_fail(r->b, IR_NO_MEMORY);
    const ir_callees callees = {find_callee, build_callee, r};
    const ir_value value =
        ir_parse_infix_calling(r->b, text, r->bindings, count, &callees, r->reading.error);
    r->reading.error->offset += (size_t)(start - r->reading.text);
    free(text);
    return within_limit(r->b, value);
}

/* Statements --------------------------------------------------------------------------------- */

static bool begins_statement(ir_token token)
{
    return token.kind == TOKEN_NAME && ir_token_is(ir_token_after(token), "=");
}

/* A name that is read in `text` counts as read at `place`, or if that is NULL where it stands. */
static bool note_reads(body_reader *r, const char *text, const char *place)
{
    for (ir_token token = ir_scan(text); token.kind != TOKEN_END; token = ir_token_after(token)) {
        uint32_t index = (uint32_t)rpn_names_count(r->read_names);
        if (token.kind != TOKEN_NAME || begins_statement(token))
            continue;
        if (!rpn_names_match(r->read_names, token.start, token.length, &index) &&
            !rpn_names_add_word(r->read_names, token.start, token.length))
            return false;
        r->last_reads[index] = place ? place : token.start;
    }
    return true;
}

static bool list_reads(body_reader *r)
{
    const char *body = r->reading.text, *end = strchr(body, '\0');
    const char *fails = r->opcode->entry.fails ? r->opcode->entry.fails : "";
    r->read_names = rpn_names_create(false);
    r->last_reads = (const char **)calloc((size_t)(end - body) + strlen(fails) + 1, sizeof end);
    return (r->read_names && r->last_reads && note_reads(r, body, NULL) &&
            note_reads(r, fails, end)) ||
           ir_fail(r->b, IR_NO_MEMORY);
}

static bool is_read_from(const body_reader *r, const char *place, ir_token name)
{
    uint32_t index;
    return rpn_names_match(r->read_names, name.start, name.length, &index) &&
           r->last_reads[index] >= place;
}

/* The result of that name, or of which it names a lane; else NULL. */
static const rpn_operand *find_result(const rpn_opcode *opcode, ir_token name, bool *is_whole)
{
    for (const rpn_operand *at = opcode->pushes; at < opcode->pushes + opcode->push_count; at++) {
        const size_t length = strlen(at->name);
        *is_whole = name.length == length;
        const bool is_lane = at->type == RPN_VECTOR && name.length == length + 2 &&
                             name.start[length] == '.' && strchr("xyz", name.start[length + 1]);
        if ((*is_whole || is_lane) && strncmp(name.start, at->name, length) == 0)
            return at;
    }
    return NULL;
}

static bool assign(body_reader *r, ir_token name, const char *start, const char *end)
{
    bool is_whole;
    const rpn_operand *result = find_result(r->opcode, name, &is_whole);
    if (!result && !is_read_from(r, end, name))
        return ir_refuse(&r->reading, name.start,
                         "name it after '--' in the stack effect, or use it",
                         "'%s' is set, but is no result and is never used", ir_quote(name).text);
    if (!result || !is_whole || result->type == RPN_SCALAR) {
        const ir_value value = read_formula(r, start, end, -1);
        return value && bind(r, name.start, name.length, -1, value);
    }
    ir_value lanes[RPN_LANES];
    for (int lane = 0; lane < RPN_LANES; lane++) {
        lanes[lane] = read_formula(r, start, end, lane);
        if (!lanes[lane])
            return false;
    }
    for (int lane = 0; lane < RPN_LANES; lane++)
        if (!bind(r, name.start, name.length, lane, lanes[lane]))
            return false;
    return true;
}

/* A statement ends at a ';' or where the next begins. The last may be a bare formula, which sets
 * the only result. */
static bool read_statements(body_reader *r)
{
    const rpn_opcode *opcode = r->opcode;
    for (ir_token token = ir_scan(r->reading.text); token.kind != TOKEN_END;) {
        const bool is_bare = !begins_statement(token);
        const ir_token first = is_bare ? token : ir_token_after(ir_token_after(token));
        ir_token end = first;
        while (end.kind != TOKEN_END && !ir_token_is(end, ";") && !begins_statement(end))
            end = ir_token_after(end);
        const ir_token next = ir_token_is(end, ";") ? ir_token_after(end) : end;
        if (is_bare && (opcode->push_count != 1 || next.kind != TOKEN_END))
            return ir_refuse(&r->reading, token.start, "write 'name = formula'",
                             "this formula sets nothing");
        if (is_bare)
            token = ir_scan(opcode->pushes[0].name);
        if (!assign(r, token, first.start, end.start))
            return false;
        token = next;
    }
    return true;
}

/* The machine learns a value's type only as it runs, so all that it can do with one of any type is
 * to choose it, whole. */
static bool is_choice(const body_reader *r, const ir_value *lanes)
{
    const ir_node *nodes = r->b->nodes, *x = &nodes[lanes[0]], *y = &nodes[lanes[1]];
    if (x->operation != OP_SELECT || y->operation != OP_SELECT || x->operands[0] != y->operands[0])
        return false;
    for (int i = 1; i < MAX_OPERANDS; i++) {
        const ir_node *chosen = &nodes[x->operands[i]];
        if (chosen->operation != OP_INPUT || x->operands[i] == y->operands[i] ||
            r->opcode->pops[chosen->column / RPN_LANES].type != RPN_ANY)
            return false;
    }
    return true;
}

static bool collect_results(body_reader *r, ir_value *values)
{
    const char *text = r->reading.text;
    for (size_t i = 0; i < r->opcode->push_count; i++) {
        const rpn_operand *result = &r->opcode->pushes[i];
        ir_value *lanes = &values[RPN_LANES * i];
        for (int lane = first_lane(result); lane <= last_lane(result); lane++) {
            const ir_binding *binding = find_binding(r, result->name, strlen(result->name), lane);
            if (!binding)
                return ir_refuse(&r->reading, text, "set it, or change the stack effect",
                                 "the body never sets the result '%s%.*s'", result->name,
                                 lane < 0 ? 0 : 2, &".x.y.z"[lane < 0 ? 0 : 2 * lane]);
            lanes[lane < 0 ? 0 : lane] = binding->value;
        }
        if (result->type == RPN_ANY && !is_choice(r, lanes))
            return ir_refuse(&r->reading, text, "write 'condition ? a : b', or give it a type",
                             "'%s', of any type, must be a choice between two such operands",
                             result->name);
    }
    return true;
}

static bool read_body(body_reader *r, struct rpn_body *body, rpn_table_error *error)
{
    r->failed = ir_bool(r->b, false);
    error->place = RPN_IN_BODY;
    if (!list_reads(r) || !bind_operands(r) || !read_statements(r) ||
        !collect_results(r, body->values))
        return false;
    const char *fails = r->opcode->entry.fails;
    if (fails) {
        error->place = RPN_IN_FAILS;
        r->reading.text = fails;
        const ir_value condition = read_formula(r, fails, fails + strlen(fails), -1);
        if (!condition)
            return false;
        r->failed = ir_or(r->b, r->failed, ir_convert(r->b, IR_BOOL, condition));
    }
    body->values[MOST_LANES] = r->failed;
    r->opcode->may_fail = r->failed != ir_bool(r->b, false);
    return !ir_failure(r->b);
}

bool rpn_body_create(rpn_opcode *opcode, const rpn_scope *scope, rpn_table_error *error)
{
    opcode->body = calloc(1, sizeof *opcode->body);
    ir_builder *b = opcode->body ? opcode->body->graph = ir_create() : NULL;
    if (!b)
        return rpn_out_of_memory(error);
    body_reader r = {opcode, scope, b, .reading = {opcode->entry.body, &error->syntax}};
    const bool read = read_body(&r, opcode->body, error);
    for (size_t i = 0; i < r.binding_count; i++)
        free((char *)r.bindings[i].name);
    rpn_names_destroy(r.read_names);
    free((void *)r.last_reads);
    return ir_failure(b) ? rpn_refuse(error, RPN_IN_BODY, "", "%s", ir_failure(b)) : read;
}

void rpn_body_destroy(struct rpn_body *body)
{
    if (body)
        ir_destroy(body->graph);
    free(body);
}

/* Using one ---------------------------------------------------------------------------------- */

static void spread_operands(const rpn_opcode *opcode, const rpn_value *operands, ir_value *inputs)
{
    for (size_t i = 0; i < opcode->pop_count; i++)
        for (size_t lane = 0; lane < RPN_LANES; lane++)
            inputs[RPN_LANES * i + lane] =
                operands[i].lanes[operands[i].type == RPN_VECTOR ? lane : 0];
}

ir_value rpn_apply(ir_builder *b, const rpn_opcode *opcode, const rpn_value *operands,
                   rpn_value *results)
{
    if (opcode->kind == RPN_PERMUTATION) {
        for (size_t i = 0; i < opcode->push_count; i++)
            results[i] = operands[opcode->pushes[i].source];
        return ir_bool(b, false);
    }
    ir_value inputs[MOST_LANES];
    spread_operands(opcode, operands, inputs);
    rpn_type chosen_type = RPN_SCALAR;
    for (size_t i = 0; i < opcode->pop_count; i++)
        if (opcode->pops[i].type == RPN_ANY)
            chosen_type = operands[i].type;
    struct rpn_body copy = *opcode->body;
    ir_substitute(b, copy.graph, inputs, copy.values, MOST_LANES + 1);
    for (size_t i = 0; i < opcode->push_count; i++) {
        const rpn_type type = opcode->pushes[i].type;
        results[i] = (rpn_value){.type = type == RPN_ANY ? chosen_type : type};
        for (size_t lane = 0; lane < RPN_LANES && !ir_failure(b); lane++)
            results[i].lanes[lane] = copy.values[RPN_LANES * i + lane];
    }
    return ir_failure(b) ? IR_NONE : copy.values[MOST_LANES];
}

ir_value rpn_choose(ir_builder *b, const rpn_opcode *opcode, const rpn_value *operands,
                    size_t result, const ir_value *options)
{
    const ir_node *nodes = opcode->body->graph->nodes;
    const ir_value *choice = nodes[opcode->body->values[RPN_LANES * result]].operands;
    ir_value inputs[MOST_LANES], condition = choice[0];
    spread_operands(opcode, operands, inputs);
    if (!ir_substitute(b, opcode->body->graph, inputs, &condition, 1))
        return IR_NONE;
    return ir_select(b, condition, options[nodes[choice[1]].column / RPN_LANES],
                     options[nodes[choice[2]].column / RPN_LANES]);
}

/* Prints a graph as OpenCL C, in the order in which it was built. Each needed node gets a phrase:
 * its expression, which its one user takes in, or the name of a variable that holds it. */
#include "ir/environment.h"
#include "ir/graph.h"
#include "ir/literal.h"
#include "ir/names.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Leaves room for a declaration's start in a line of 100 columns. */
enum { EXPRESSION_WIDTH = 68 };

typedef struct {
    char *text;
    ir_precedence precedence;
    bool is_compound; /* a variable could stand for it, to shorten a line */
} phrase;

typedef struct {
    const ir_builder *b;
    const ir_output *outputs;
    size_t output_count;
    FILE *stream;
    uint32_t *uses;
    phrase *phrases; /* by value */
    ir_names names;
    ir_names written; /* the identifiers in targets */
} printer;

static bool set_phrase(printer *p, ir_value value, const char *text, ir_precedence precedence)
{
    free(p->phrases[value].text);
    p->phrases[value] = (phrase){strdup(text), precedence, false};
    return p->phrases[value].text != NULL;
}

static bool declare(printer *p, ir_value value)
{
    const ir_node *node = &p->b->nodes[value];
    const char *name = ir_names_take(&p->names, node->name ? node->name : node->source);
    return name &&
           fprintf(p->stream, "    const %s %s = %s;\n", ir_types[node->type].opencl_name, name,
                   p->phrases[value].text) >= 0 &&
           set_phrase(p, value, name, PRECEDENCE_PRIMARY);
}

static bool print_constant(printer *p, ir_value value)
{
    char text[LITERAL_BYTES];
    ir_format_literal(p->b->nodes[value].type, p->b->nodes[value].constant, text);
    return set_phrase(p, value, text, text[0] == '-' ? PRECEDENCE_PREFIX : PRECEDENCE_PRIMARY);
}

/* Whether it is a name followed only by indices, arguments and members. */
static bool is_postfix_expression(const char *source)
{
    int depth = 0;
    if (!ir_word_length(source))
        return false;
    for (const char *at = source; *at; at++) {
        if (*at == '(' || *at == '[')
            depth++;
        else if (*at == ')' || *at == ']')
            depth--;
        else if (strncmp(at, "->", 2) == 0)
            at++;
        else if (depth == 0 && *at != '.' && !ir_word_length(at))
            return false;
    }
    return true;
}

/* A plain variable that no output touches can be read at any time. Anything else may alias a
 * target, and is read ahead if there is an output to follow another. */
static bool print_input(printer *p, ir_value value)
{
    const ir_node *node = &p->b->nodes[value];
    const char *source = node->source;
    if (!set_phrase(p, value, source,
                    is_postfix_expression(source) ? PRECEDENCE_PRIMARY : PRECEDENCE_CHOICE))
        return false;
    const bool is_stable =
        !source[ir_word_length(source)] && !ir_names_contain(&p->written, source);
    const bool is_renamed = node->name && strcmp(node->name, source) != 0;
    if (is_renamed || (!is_stable && (p->uses[value] > 1 || p->output_count > 1)))
        return declare(p, value);
    p->phrases[value].is_compound = !is_stable;
    return true;
}

static bool needs_parentheses(ir_precedence outer, int position, ir_precedence inner)
{
    switch (outer) {
    case PRECEDENCE_PRIMARY:
        return false;
    case PRECEDENCE_CHOICE:
        return inner == PRECEDENCE_CHOICE && position < 2;
    default:
        /* Compilers warn about && bare within ||. */
        return inner < outer || (inner == outer && position > 0) ||
               (outer == PRECEDENCE_OR && inner == PRECEDENCE_AND);
    }
}

static size_t append(char *text, size_t length, const char *part, size_t part_length)
{
    if (text)
        memcpy(text + length, part, part_length);
    return length + part_length;
}

/* Puts the operands' phrases in place of x, y and z in the form's expression, and returns the
 * length. With no `text`, only measures. */
static size_t expand(const printer *p, const ir_node *node, char *text)
{
    const ir_form_info *form = &ir_forms[node->form];
    size_t length = 0;
    for (const char *at = form->expression; *at;) {
        const size_t word = ir_word_length(at);
        const size_t step = word ? word : 1;
        if (word == 1) {
            const int position = *at - 'x';
            const phrase *operand = &p->phrases[node->operands[position]];
            const bool wrap = needs_parentheses(form->precedence, position, operand->precedence);
            length = append(text, length, "(", wrap);
            length = append(text, length, operand->text, strlen(operand->text));
            length = append(text, length, ")", wrap);
        } else {
            length = append(text, length, at, step);
        }
        at += step;
    }
    return length;
}

static ir_value longest_compound_operand(const printer *p, const ir_node *node)
{
    ir_value longest = IR_NONE;
    for (int i = 0; i < ir_forms[node->form].arity; i++) {
        const phrase *operand = &p->phrases[node->operands[i]];
        if (operand->is_compound &&
            (!longest || strlen(operand->text) > strlen(p->phrases[longest].text)))
            longest = node->operands[i];
    }
    return longest;
}

/* A negated variable is no longer than a name for it would be, however often it is used. */
static bool is_negated_variable(const printer *p, const ir_node *node)
{
    return node->operation == OP_NEG && ir_forms[node->form].precedence == PRECEDENCE_PREFIX &&
           !p->phrases[node->operands[0]].is_compound;
}

/* Whether it is a constant power of two, and its reciprocal a normal number. */
static bool has_exact_reciprocal(const ir_node *node, ir_scalar *reciprocal)
{
    if (node->operation != OP_CONSTANT || (node->type != IR_F32 && node->type != IR_F64))
        return false;
    const double divisor = node->type == IR_F32 ? node->constant.f32 : node->constant.f64;
    if (!isnormal(divisor) || fabs(frexp(divisor, &(int){0})) != 0.5)
        return false;
    if (node->type == IR_F32) {
        reciprocal->f32 = 1 / node->constant.f32;
        return isnormal(reciprocal->f32);
    }
    reciprocal->f64 = 1 / divisor;
    return isnormal(reciprocal->f64);
}

/* Makes "x * 0.25f" of "x / 4.0f". NVIDIA's OpenCL would do so itself, and then fuse the product
 * with a sum. The text has room for another literal. */
static void multiply_by_reciprocal(const printer *p, const ir_node *node, char *text)
{
    ir_scalar reciprocal;
    if (node->operation != OP_DIV ||
        !has_exact_reciprocal(&p->b->nodes[node->operands[1]], &reciprocal))
        return;
    char *sign = strrchr(text, '/');
    *sign = '*';
    ir_format_literal(node->type, reciprocal, sign + strlen("* "));
}

static bool print_operation(printer *p, ir_value value)
{
    const ir_node *node = &p->b->nodes[value];
    while (expand(p, node, NULL) > EXPRESSION_WIDTH) {
        const ir_value longest = longest_compound_operand(p, node);
        if (!longest)
            break;
        if (!declare(p, longest))
            return false;
    }
    char *text = calloc(expand(p, node, NULL) + LITERAL_BYTES, 1);
    if (!text)
        return false;
    expand(p, node, text);
    multiply_by_reciprocal(p, node, text);
    const bool is_compound = !is_negated_variable(p, node);
    p->phrases[value] = (phrase){text, ir_forms[node->form].precedence, is_compound};
    return node->name || (is_compound && p->uses[value] > 1) ? declare(p, value) : true;
}

static bool reserve_names(printer *p)
{
    bool reserved = ir_names_reserve_language(&p->names);
    for (size_t i = 0; reserved && i < p->output_count; i++)
        reserved = ir_names_reserve(&p->names, p->outputs[i].target) &&
                   ir_names_reserve(&p->written, p->outputs[i].target);
    for (ir_value value = 1; reserved && value < p->b->node_count; value++)
        if (p->b->nodes[value].source)
            reserved = ir_names_reserve(&p->names, p->b->nodes[value].source);
    return reserved;
}

static bool print_node(printer *p, ir_value value)
{
    switch (p->b->nodes[value].operation) {
    case OP_CONSTANT:
        return print_constant(p, value);
    case OP_INPUT:
        return print_input(p, value);
    default:
        return print_operation(p, value);
    }
}

static bool print_statements(printer *p)
{
    for (ir_value value = 1; value < p->b->node_count; value++)
        if (p->uses[value] && !print_node(p, value))
            return false;
    for (size_t i = 0; i < p->output_count; i++)
        if (fprintf(p->stream, "    %s = %s;\n", p->outputs[i].target,
                    p->phrases[p->outputs[i].value].text) < 0)
            return false;
    return true;
}

bool ir_print(const ir_builder *b, const ir_output *outputs, size_t output_count, FILE *stream)
{
    ir_environment saved;
    if (!ir_enter_default_environment(&saved))
        return false;
    printer p = {.b = b,
                 .outputs = outputs,
                 .output_count = output_count,
                 .stream = stream,
                 .uses = ir_count_uses(b, outputs, output_count),
                 .phrases = calloc(b->node_count, sizeof(phrase))};
    const bool printed = p.uses && p.phrases && reserve_names(&p) && print_statements(&p);
    for (ir_value value = 1; p.phrases && value < b->node_count; value++)
        free(p.phrases[value].text);
    free(p.phrases);
    free(p.uses);
    ir_names_free(&p.names);
    ir_names_free(&p.written);
    ir_leave_default_environment(&saved);
    return printed;
}

/* The first operation in the table that calls into the same file. */
static ir_operation first_with_include(const char *include)
{
    ir_operation first = 0;
    while (!ir_operations[first].include || strcmp(ir_operations[first].include, include) != 0)
        first++;
    return first;
}

bool ir_print_includes(const ir_builder *b, const ir_output *outputs, size_t output_count,
                       FILE *stream)
{
    uint32_t *uses = ir_count_uses(b, outputs, output_count);
    if (!uses)
        return false;
    bool needed[OPERATION_COUNT] = {false};
    for (ir_value value = 1; value < b->node_count; value++) {
        const char *include = ir_operations[b->nodes[value].operation].include;
        if (uses[value] && include)
            needed[first_with_include(include)] = true;
    }
    free(uses);
    for (int i = 0; i < OPERATION_COUNT; i++)
        if (needed[i] && fprintf(stream, "#include \"%s\"\n", ir_operations[i].include) < 0)
            return false;
    return true;
}

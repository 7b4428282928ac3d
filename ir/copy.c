#include "ir/copy.h"

#include "ir/graph.h"

#include <stdlib.h>

/* Its operands are among the copies already. */
static ir_value copy_node(ir_builder *b, const ir_node *node, const ir_value *copies)
{
    const ir_value x = copies[node->operands[0]];
    switch (node->operation) {
    case OP_CONSTANT:
        return ir_constant(b, node->type, node->constant);
    case OP_INPUT:
        return ir_input(b, node->type, node->source);
    case OP_BITCAST:
        return ir_bitcast(b, node->type, x);
    case OP_CAST:
    case OP_SATURATE:
        return ir_convert(b, node->type, x);
    default:
        return ir_build(b, node->operation, x, copies[node->operands[1]],
                        copies[node->operands[2]]);
    }
}

static ir_value copy_with_name(ir_builder *b, const ir_node *node, const ir_value *copies)
{
    const ir_value copy = copy_node(b, node, copies);
    return node->name ? ir_name(b, copy, "%s", node->name) : copy;
}

bool ir_substitute(ir_builder *b, const ir_builder *from, const ir_value *inputs, ir_value *values,
                   size_t count)
{
    ir_value *copies = calloc(from->node_count, sizeof *copies);
    if (!copies)
        return ir_fail(b, "out of memory");
    for (ir_value value = 1; value < from->node_count; value++) {
        const ir_node *node = &from->nodes[value];
        copies[value] =
            node->operation == OP_INPUT ? inputs[node->column] : copy_with_name(b, node, copies);
    }
    for (size_t i = 0; i < count; i++)
        values[i] = copies[values[i]];
    free(copies);
    return !ir_failure(b);
}

/* Sethi and Ullman's number: the registers that a value would need if nothing were shared. */
static void count_needs(const ir_builder *from, uint32_t *needs)
{
    for (ir_value value = 1; value < from->node_count; value++) {
        const ir_node *node = &from->nodes[value];
        uint32_t most = node->operation != OP_CONSTANT, ties = 0;
        for (int i = 0; i < MAX_OPERANDS; i++) {
            const uint32_t need = needs[node->operands[i]];
            ties = need > most ? 1 : ties + (need == most);
            most = need > most ? need : most;
        }
        needs[value] = most && ties ? most + ties - 1 : most;
    }
}

/* Depth first, and the neediest operand first. A chain may be as long as the graph, so the path is
 * kept in an array. */
static void copy_in_order(ir_builder *b, const ir_builder *from, ir_value root,
                          const uint32_t *needs, ir_value *copies, ir_value *path)
{
    size_t depth = 0;
    for (path[depth++] = root; depth && !ir_failure(b);) {
        const ir_node *node = &from->nodes[path[depth - 1]];
        ir_value next = IR_NONE;
        for (int i = 0; i < MAX_OPERANDS && node->operands[i]; i++)
            if (!copies[node->operands[i]] && (!next || needs[node->operands[i]] > needs[next]))
                next = node->operands[i];
        if (next)
            path[depth++] = next;
        else
            copies[path[--depth]] = copy_with_name(b, node, copies);
    }
}

ir_builder *ir_reorder(const ir_builder *from, ir_output *outputs, size_t output_count)
{
    ir_builder *b = ir_failure(from) ? NULL : ir_create();
    uint32_t *needs = calloc(from->node_count, sizeof *needs);
    ir_value *copies = calloc(from->node_count, sizeof *copies);
    ir_value *path = calloc(from->node_count, sizeof *path);
    const bool ready = b && needs && copies && path;
    if (ready)
        count_needs(from, needs);
    for (size_t i = 0; ready && i < output_count; i++) {
        copy_in_order(b, from, outputs[i].value, needs, copies, path);
        outputs[i].value = copies[outputs[i].value];
    }
    free(path);
    free(copies);
    free(needs);
    if (ready && !ir_failure(b))
        return b;
    ir_destroy(b);
    return NULL;
}

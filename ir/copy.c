#include "ir/copy.h"

#include "ir/graph.h"

#include <stdlib.h>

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

ir_value ir_copy_node(ir_builder *b, const ir_node *node, const ir_value *copies)
{
    const ir_value copy = copy_node(b, node, copies);
    return node->name ? ir_name(b, copy, "%s", node->name) : copy;
}

bool ir_substitute(ir_builder *b, const ir_builder *from, const ir_value *inputs, ir_value *values,
                   size_t count)
{
    ir_value *copies = calloc(from->node_count, sizeof *copies);
    if (!copies)
        return ir_fail(b, IR_NO_MEMORY);
    for (ir_value value = 1; value < from->node_count; value++) {
        const ir_node *node = &from->nodes[value];
        copies[value] =
            node->operation == OP_INPUT ? inputs[node->column] : ir_copy_node(b, node, copies);
    }
    for (size_t i = 0; i < count; i++)
        values[i] = copies[values[i]];
    free(copies);
    return !ir_failure(b);
}

/* The graph as the passes see it. A value is an index into the nodes, and operands come before
 * their users, so every pass is a loop and none recurses. */
#ifndef KGEN_IR_GRAPH_H
#define KGEN_IR_GRAPH_H

#include "ir/operations.h"

typedef struct {
    ir_operation operation;
    ir_type type;
    ir_form form;                    /* unless a constant or an input */
    ir_value operands[MAX_OPERANDS]; /* then IR_NONE */
    uint32_t column;                 /* of an input */
    ir_scalar constant;
    char *source; /* of an input */
    char *name;   /* the suggestion, if any */
} ir_node;

struct ir_builder {
    ir_node *nodes; /* the first stands for IR_NONE and is all zeros */
    uint32_t node_count, node_capacity;
    ir_value *table; /* open addressing, twice node_capacity long */
    uint32_t input_count;
    char failure[96];
};

/* Records the first failure, and returns IR_NONE. */
ir_value ir_fail(ir_builder *b, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The equal node if there is one, else a new one. */
ir_value ir_share(ir_builder *b, const ir_node *node);

ir_value ir_constant(ir_builder *b, ir_type type, ir_scalar value);

/* Types, folds, simplifies and shares an operation that is not a conversion. */
ir_value ir_build(ir_builder *b, ir_operation operation, ir_value x, ir_value y, ir_value z);

/* A simpler value with the same bits as the node, or IR_NONE. */
ir_value ir_simplify(ir_builder *b, const ir_node *node);

/* Builds a node of another graph again, on copies[operand] for each operand. */
ir_value ir_copy_node(ir_builder *b, const ir_node *node, const ir_value *copies);

/* For each node, how often the outputs and the nodes that they need use it. The caller frees the
 * array. NULL without memory, after a failure, or if an output is IR_NONE. */
uint32_t *ir_count_uses(const ir_builder *b, const ir_output *outputs, size_t output_count);

#endif

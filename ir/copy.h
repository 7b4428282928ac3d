/* Building one graph's expressions again in another. */
#ifndef KGEN_IR_COPY_H
#define KGEN_IR_COPY_H

#include "ir/ir.h"

/* Replaces each of `values` by its copy in `b`, with inputs[i] in place of input i. */
bool ir_substitute(ir_builder *b, const ir_builder *from, const ir_value *inputs, ir_value *values,
                   size_t count);

/* A new graph with only what the outputs need, in an order that keeps few values live. The outputs
 * then refer to it. NULL without memory or after a failure. */
ir_builder *ir_reorder(const ir_builder *from, ir_output *outputs, size_t output_count);

#endif

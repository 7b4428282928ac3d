/* An entry's examples: "0 2 1 -> 0.5; 0 0 1 -> fails". On the left is RPN text, which the opcode
 * follows; on the right is the whole stack that it leaves. */
#ifndef KGEN_IR_OPCODES_EXAMPLES_H
#define KGEN_IR_OPCODES_EXAMPLES_H

#include "ir/opcodes/program.h"

/* A stack of plain numbers, or a failure. */
typedef struct {
    bool failed;
    size_t count;
    struct {
        rpn_type type;
        float lanes[RPN_LANES];
    } values[RPN_MOST_OPERANDS];
} rpn_outcome;

/* Starts as all zeros. The caller frees the program. */
typedef struct {
    rpn_program program; /* ends with the opcode */
    rpn_outcome expected;
    float tolerances[RPN_MOST_OPERANDS][RPN_LANES]; /* from the digits that were written */
} rpn_example;

/* Reads the example that begins at *text, and moves *text to the next, or to NULL after the last.
 * Offsets count from the start of the example. */
bool rpn_example_read(const rpn_table *table, const rpn_opcode *opcode, const char **text,
                      rpn_example *example, ir_syntax_error *error);

bool rpn_example_holds(const rpn_example *example, const rpn_outcome *outcome);

/* What constant folding makes of a program without variables. */
bool rpn_fold(const rpn_table *table, const rpn_program *program, rpn_outcome *outcome,
              ir_syntax_error *error);

/* As the right side of an example. */
void rpn_outcome_print(const rpn_outcome *outcome, FILE *stream);

#endif

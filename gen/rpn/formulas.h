/* A spec's named values and programs, as one graph. */
#ifndef KGEN_GEN_RPN_FORMULAS_H
#define KGEN_GEN_RPN_FORMULAS_H

#include "gen/rpn/texts.h"
#include "ir/opcodes/program.h"

enum { NO_INPUT = -1, RPN_COMPILED_GROUP_SIZE = 128 };

typedef struct {
    rpn_table *table;
    rpn_names *names;  /* the named values come first */
    int64_t *input_of; /* for each name, its place among the inputs, or NO_INPUT */
    size_t value_count;
    rpn_program *programs; /* the named values', then the programs' own */
    size_t program_count;
    ir_builder *graph; /* input i is the column inputs.items[i] */
    text_list inputs;
    text_list constants; /* words that would have been columns, had `columns` listed them */
    text_list output_names;
    ir_output *outputs; /* each lane of each program, then the derivatives */
} rpn_formulas;

/* The caller closes them, after a failure too. */
bool rpn_formulas_open(job *j, const spec *s, rpn_formulas *f);
void rpn_formulas_close(rpn_formulas *f);

/* `values`, then `programs`, which comes after every key that they depend on. */
bool rpn_read_values(job *j, spec *s, const spec_key *key, const spec_node *node);
bool rpn_read_programs(job *j, spec *s, const spec_key *key, const spec_node *node);

/* The rows that a work-item of the compiled kernel holds, as they were chosen then. */
unsigned rpn_rows_per_item(const spec *s);

#endif

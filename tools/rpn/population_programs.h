/* Programs that check a population's kernels, over whichever opcodes its table has. Each function
 * adds them to a sample. */
#ifndef KGEN_TOOLS_RPN_POPULATION_PROGRAMS_H
#define KGEN_TOOLS_RPN_POPULATION_PROGRAMS_H

#include "tools/rpn/population_sample.h"

/* Each writes every opcode that computes: on columns and on vectors; on numbers in 0..1 that hang
 * on a constant; or on scaled columns, with a result that is squashed if the table has the means,
 * so that no row makes the loss infinite or drowns the others' derivatives. */
void population_write_on_columns(sample *s);
void population_write_on_squares(sample *s);
void population_write_sweeps(sample *s);

/* One opcode on the first columns, times the column PROBE_WEIGHTS. The table must have add and mul.
 * A constant zero is added to lane `varied` of the operands. Returns that constant's number, or
 * SIZE_MAX if there is no such lane. */
enum { PROBE_WEIGHTS = SAMPLE_COLUMNS - 1 };
size_t population_write_probe(sample *s, const rpn_opcode *opcode, rpn_type any, size_t varied);

/* For each slot, one that stores to it alone and recalls them all. */
void population_write_recalls(sample *s);

/* The others fill the room. Trees are of every size that fits. */
void population_write_trees(sample *s, const char *unary_names, const char *binary_names);

/* Programs that are no trees, over those opcodes or over any. One in so many is spoilt by a token,
 * which may be anything; 0 for none. */
void population_write_stacks(sample *s, opcode_set opcodes, size_t spoilt_every);
void population_write_random(sample *s, size_t spoilt_every);

#endif

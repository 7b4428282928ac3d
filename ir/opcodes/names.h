/* What the parser needs of a list of names. */
#ifndef KGEN_IR_OPCODES_NAMES_H
#define KGEN_IR_OPCODES_NAMES_H

#include "ir/opcodes/program.h"

bool rpn_names_are_open(const rpn_names *names);
bool rpn_names_add_word(rpn_names *names, const char *word, size_t length);

/* How many variables the word matches in any letter case (0, 1, or 2 for more), and the first. */
int rpn_names_match(const rpn_names *names, const char *word, size_t length, uint32_t *index);

#endif

/* A table as lines of text, with tabs between fields. The first line has the version of this format
 * and the dialect. Then each opcode has its name and code and, unless it is the standard one of
 * that name, its stack, body, help, examples, aliases and fails. */
#ifndef KGEN_IR_OPCODES_STORED_H
#define KGEN_IR_OPCODES_STORED_H

#include "ir/opcodes/table.h"

/* Fills count + 1 lines, which the caller frees. False without memory. */
bool rpn_store(rpn_dialect dialect, const rpn_opcode *opcodes, size_t count, char **lines);

#endif

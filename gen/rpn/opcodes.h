/* The keys that make a spec's opcode table. */
#ifndef KGEN_GEN_RPN_OPCODES_H
#define KGEN_GEN_RPN_OPCODES_H

#include "gen/spec/spec.h"
#include "ir/opcodes/table.h"

extern const char *const rpn_dialect_names[];

/* In this order, after `dialect`: the last puts them together. */
bool rpn_read_keep(job *j, spec *s, const spec_key *key, const spec_node *node);
bool rpn_read_codes(job *j, spec *s, const spec_key *key, const spec_node *node);
bool rpn_read_opcodes(job *j, spec *s, const spec_key *key, const spec_node *node);

/* `dialect` is NULL for the spec's own. The caller destroys the table. */
rpn_table *rpn_spec_table(job *j, const spec *s, const rpn_dialect *dialect);

/* The opcode's name in capitals. */
const char *rpn_constant_name(job *j, const rpn_opcode *opcode);

/* Whether the table has the standard opcode of that name. */
bool rpn_has_standard(const rpn_table *table, const char *name);

#endif

/* The entries that kgen brings. */
#ifndef KGEN_IR_OPCODES_STANDARD_H
#define KGEN_IR_OPCODES_STANDARD_H

#include "ir/opcodes/table.h"

/* Codes below this are Knowledge3D's, and no release adds to them. */
enum { RPN_FIRST_KGEN_CODE = 0x100 };

extern const rpn_entry rpn_standard_entries[];
extern const size_t rpn_standard_count;

/* The entry that takes the place of a standard one in the dialect k3d, or NULL. */
const rpn_entry *rpn_quirk_of(const rpn_entry *standard);

/* RPN_BODY unless it is one of the machine's own. */
rpn_kind rpn_machine_kind(const rpn_entry *standard);

#endif

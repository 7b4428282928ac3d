/* From one entry to an opcode. Needs the default environment. */
#ifndef KGEN_IR_OPCODES_OPCODE_H
#define KGEN_IR_OPCODES_OPCODE_H

#include "ir/opcodes/table.h"

/* Finds the opcode that a body calls, or NULL. `is_built_in`: formulas have such a function. */
typedef struct {
    const rpn_opcode *(*find)(void *context, const char *name, size_t length, bool is_built_in);
    void *context;
} rpn_scope;

/* `kind` is RPN_BODY for all but the machine's own. Fills all of `error` but the index. The caller
 * releases the opcode, after a failure too. */
bool rpn_opcode_define(rpn_opcode *opcode, const rpn_entry *entry, rpn_kind kind,
                       const rpn_scope *scope, rpn_table_error *error);
void rpn_opcode_release(rpn_opcode *opcode);

/* Parses the body and the condition of an opcode whose stack effect is known. */
bool rpn_body_create(rpn_opcode *opcode, const rpn_scope *scope, rpn_table_error *error);
void rpn_body_destroy(struct rpn_body *body);

/* Each fills the error, at the start of that place, and returns false. */
bool rpn_refuse(rpn_table_error *error, rpn_place place, const char *remedy, const char *format,
                ...) __attribute__((format(printf, 4, 5)));
bool rpn_out_of_memory(rpn_table_error *error);

/* Orders a word against a name, without regard to the case of ASCII letters. */
int rpn_compare_word(const char *word, size_t length, const char *name, size_t name_length);

#endif

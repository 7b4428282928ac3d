/* Opcode tables. An entry is text, in the form that a spec gives it; the standard ones are no
 * different. A finished table is immutable, so any number of threads may read it. */
#ifndef KGEN_IR_OPCODES_TABLE_H
#define KGEN_IR_OPCODES_TABLE_H

#include "ir/infix.h"

enum {
    RPN_MOST_OPERANDS = 8, /* that an opcode pops, and that it pushes */
    RPN_LANES = 3,
    RPN_FIRST_USER_CODE = 0x400,
    RPN_LAST_CODE = 0x7fff,
    RPN_NO_CODE = -1,
    RPN_MOST_OPCODES = 1024
};

typedef enum { RPN_SCALAR, RPN_VECTOR, RPN_ANY } rpn_type;

typedef enum { RPN_DIALECT_STANDARD, RPN_DIALECT_K3D } rpn_dialect;

/* A text that was left out is NULL. */
typedef struct {
    const char *name;
    int32_t code;
    const char *stack;    /* "v:vector s -- w:vector" */
    const char *body;     /* "w.x = v.x * s; ..." */
    const char *help;     /* a line for the reference page */
    const char *examples; /* "0 2 1 -> 0.5; 0 2 5 -> 1" */
    const char *aliases;  /* other spellings, with spaces between */
    const char *fails;    /* a condition, over the names of the body */
} rpn_entry;

typedef enum {
    RPN_BODY,
    RPN_PERMUTATION,
    /* The machine's own, which act on its state. */
    RPN_LITERAL,
    RPN_VARIABLE,
    RPN_CLEAR,
    RPN_CHECKPOINT,
    RPN_ROLLBACK,
    RPN_VERIFY,
    RPN_STORE,
    RPN_RECALL
} rpn_kind;

typedef struct {
    const char *name;
    rpn_type type;
    uint8_t source; /* of a permutation's result: which operand it is */
} rpn_operand;

typedef struct {
    rpn_entry entry; /* with the code that it has in this table */
    rpn_kind kind;
    bool is_standard;
    bool is_quirk; /* the dialect overrides the standard entry */
    bool may_fail;
    bool is_scalar; /* a body that takes scalars and gives one scalar */
    size_t pop_count, push_count;
    rpn_operand pops[RPN_MOST_OPERANDS], pushes[RPN_MOST_OPERANDS]; /* the top comes last */
    struct rpn_body *body;
    char *texts; /* owns the entry's texts, and the operands' names */
} rpn_opcode;

typedef struct rpn_table rpn_table;

/* Reading ------------------------------------------------------------------------------------ */

size_t rpn_table_size(const rpn_table *table);
rpn_dialect rpn_table_dialect(const rpn_table *table);

/* Opcodes are in order of code. */
const rpn_opcode *rpn_table_at(const rpn_table *table, size_t index);
size_t rpn_table_index(const rpn_table *table, const rpn_opcode *opcode);

/* By name or alias, in any letter case; by code. NULL if there is none. */
const rpn_opcode *rpn_table_find(const rpn_table *table, const char *name, size_t length);
const rpn_opcode *rpn_table_decode(const rpn_table *table, uint32_t code);

/* Building ----------------------------------------------------------------------------------- */

typedef struct {
    rpn_type type;             /* never RPN_ANY */
    ir_value lanes[RPN_LANES]; /* f32; a scalar has only the first */
} rpn_value;

static inline size_t rpn_lane_count(rpn_type type)
{
    return type == RPN_VECTOR ? RPN_LANES : 1;
}

static inline bool rpn_takes_any_type(const rpn_opcode *opcode)
{
    for (size_t i = 0; i < opcode->pop_count; i++)
        if (opcode->pops[i].type == RPN_ANY)
            return true;
    return false;
}

/* Builds a body or a permutation on operands of the right types. Returns a bool that holds where
 * the opcode fails, and which is constant if it never does; IR_NONE if the builder has failed. */
ir_value rpn_apply(ir_builder *b, const rpn_opcode *opcode, const rpn_value *operands,
                   rpn_value *results);

/* For a body's result of any type: of `options`, which has one for each operand, that of the
 * operand that is chosen. */
ir_value rpn_choose(ir_builder *b, const rpn_opcode *opcode, const rpn_value *operands,
                    size_t result, const ir_value *options);

/* Making ------------------------------------------------------------------------------------- */

typedef struct {
    const char *name;
    int32_t code;
} rpn_renumbering;

/* What a spec says. The zero recipe gives the standard table. */
typedef struct {
    rpn_dialect dialect;
    const rpn_entry *entries;
    size_t entry_count;
    const rpn_renumbering *codes;
    size_t code_count;
    const char *const *kept; /* the standard opcodes to keep; NULL for all */
    size_t kept_count;
} rpn_recipe;

typedef enum {
    RPN_IN_NAME,
    RPN_IN_CODE,
    RPN_IN_STACK,
    RPN_IN_BODY,
    RPN_IN_FAILS,
    RPN_IN_ALIASES,
    RPN_IN_CODES,
    RPN_IN_KEPT,
    RPN_IN_NOTHING /* out of memory, or a stored table that cannot be read */
} rpn_place;

typedef struct {
    rpn_place place;
    size_t index; /* among the recipe's entries, codes or kept names */
    ir_syntax_error syntax;
} rpn_table_error;

/* Copies what it needs. NULL, with `error` filled, if the recipe is wrong. */
rpn_table *rpn_table_create(const rpn_recipe *recipe, rpn_table_error *error);
void rpn_table_destroy(rpn_table *table);

/* A bundle holds its table in this parameter, as lines of text that name every opcode. So a later
 * release, with more standard opcodes, restores the same table. */
#define RPN_TABLE_PARAMETER "opcodes"

/* The lines live as long as the table. */
const char *const *rpn_table_lines(const rpn_table *table, size_t *count);

/* `dialect` is NULL for the one that was stored. */
rpn_table *rpn_table_restore(const char *const *lines, size_t count, const rpn_dialect *dialect,
                             rpn_table_error *error);

#endif

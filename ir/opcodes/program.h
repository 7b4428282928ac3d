/* Programs over an opcode table: from infix or RPN text to one list of tokens in postfix order, and
 * from that to expressions. Every kind of kernel runs the same tokens, so their bits agree. */
#ifndef KGEN_IR_OPCODES_PROGRAM_H
#define KGEN_IR_OPCODES_PROGRAM_H

#include "ir/opcodes/table.h"

enum { RPN_SLOTS = 8 /* for store and recall */, RPN_MOST_DEPTH = 4096 };

/* Names -------------------------------------------------------------------------------------- */

/* The variables that programs may use, numbered in the order in which they were added. A word is
 * the first of: a variable spelt exactly so; in RPN, an opcode; a constant spelt exactly so; the
 * only variable that it matches in any letter case; a constant in any letter case.
 *
 * An open list is for programs written before their table is known: a word that is no variable,
 * opcode or constant is added to it, and letter case tells variables apart. Threads may share a
 * closed list. */
typedef struct rpn_names rpn_names;

rpn_names *rpn_names_create(bool is_open); /* NULL without memory */
void rpn_names_destroy(rpn_names *names);

/* Copies the name. A repeated one gets a number, but words find the first. False without memory. */
bool rpn_names_add(rpn_names *names, const char *name);
size_t rpn_names_count(const rpn_names *names);
const char *rpn_names_at(const rpn_names *names, size_t index);

/* Whether a variable is spelt exactly so, and which. */
bool rpn_names_find(const rpn_names *names, const char *name, size_t length, uint32_t *index);

/* Tokens ------------------------------------------------------------------------------------- */

typedef enum {
    RPN_TOKEN_NUMBER,
    RPN_TOKEN_CONSTANT, /* a number with a name, such as pi */
    RPN_TOKEN_VECTOR,
    RPN_TOKEN_VARIABLE,
    RPN_TOKEN_OPCODE /* never lit or vlit; var_x is read as the variable x */
} rpn_token_kind;

typedef struct {
    rpn_token_kind kind;
    uint32_t index;          /* of the variable, or of the opcode in its table */
    float value[RPN_LANES];  /* a number has only the first */
    uint32_t offset, length; /* in the text */
} rpn_token;

/* Starts as all zeros, and may be parsed into again and again. */
typedef struct {
    rpn_token *tokens;
    size_t count, capacity;
} rpn_program;

/* A text that begins so is RPN. No infix formula can. */
#define RPN_MARK "rpn:"

typedef enum { RPN_INFIX, RPN_POSTFIX } rpn_notation;

/* Replaces the program's tokens. Infix operators are the opcodes add, sub, mul, div, mod, pow, neg,
 * lt, lte, gt, gte, eq, ne, and, or, not and select, and a minus sign before a bare number is part
 * of it. Only the syntax is checked here. */
bool rpn_parse(const rpn_table *table, rpn_names *names, rpn_notation notation, const char *text,
               rpn_program *program, ir_syntax_error *error);

/* The constant's own spelling, such as "pi" for "PI"; NULL if the word is no constant. */
const char *rpn_constant_spelling(const char *word);

/* False without memory. */
bool rpn_program_append(rpn_program *program, rpn_token token);
void rpn_program_free(rpn_program *program);

/* Expressions -------------------------------------------------------------------------------- */

/* A value, and the bool that holds where an opcode of its program has failed. */
typedef struct {
    rpn_value value;
    ir_value failed;
} rpn_result;

/* Runs the program on a stack of expressions, and checks its depths and types. It must leave one
 * value. variables[i] stands for variable i; its `failed` may be IR_NONE for never. */
bool rpn_build(ir_builder *b, const rpn_table *table, const rpn_program *program,
               const rpn_result *variables, rpn_result *result, ir_syntax_error *error);

/* The same for a program that may leave any number of values, up to RPN_MOST_OPERANDS. */
typedef struct {
    rpn_value values[RPN_MOST_OPERANDS];
    size_t count;
    ir_value failed;
} rpn_stack;

bool rpn_build_stack(ir_builder *b, const rpn_table *table, const rpn_program *program,
                     const rpn_result *variables, rpn_stack *stack, ir_syntax_error *error);

/* A lane as formulas over rows give it: NaN where the program has failed. */
ir_value rpn_lane_or_nan(ir_builder *b, const rpn_result *result, size_t lane);

#endif

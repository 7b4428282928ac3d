/* The grammar of formulas, apart from their meaning: a formula is reported item by item, in postfix
 * order. Needs the default environment. */
#ifndef KGEN_IR_SYNTAX_H
#define KGEN_IR_SYNTAX_H

#include "ir/infix.h"
#include "ir/tokens.h"

typedef enum {
    SYNTAX_NUMBER,
    SYNTAX_NAME,
    SYNTAX_FUNCTION, /* a call begins; its arguments follow, then SYNTAX_CALL */
    SYNTAX_CALL,
    SYNTAX_NEGATE,
    SYNTAX_NOT,
    SYNTAX_POWER,
    SYNTAX_CHOICE,
    SYNTAX_OR,
    SYNTAX_AND,
    SYNTAX_EQUAL,
    SYNTAX_NOT_EQUAL,
    SYNTAX_LESS,
    SYNTAX_LESS_EQUAL,
    SYNTAX_GREATER,
    SYNTAX_GREATER_EQUAL,
    SYNTAX_ADD,
    SYNTAX_SUBTRACT,
    SYNTAX_MULTIPLY,
    SYNTAX_DIVIDE,
    SYNTAX_REMAINDER,
    SYNTAX_KIND_COUNT
} ir_syntax_kind;

typedef struct {
    ir_syntax_kind kind;
    ir_token token; /* the number, the name or the operator */
    size_t operand_count;
    float number;
    bool has_decimal_comma; /* two of a call's arguments may have been meant as one number */
} ir_syntax_item;

/* The text that is being read, and where its first error goes. */
typedef struct {
    const char *text;
    ir_syntax_error *error;
} ir_reading;

/* Returns false, with the error filled, to stop the reading. */
typedef bool ir_syntax_listener(void *context, const ir_syntax_item *item);

bool ir_read_formula(const ir_reading *reading, ir_syntax_listener *listener, void *context);

/* Each of these fills the error and returns false. */
bool ir_refuse(const ir_reading *reading, const char *at, const char *remedy, const char *format,
               ...) __attribute__((format(printf, 4, 5)));
bool ir_refuse_product(const ir_reading *reading, ir_token left, ir_token right);
bool ir_refuse_arity(const ir_reading *reading, const ir_syntax_item *call, const char *name,
                     size_t arity, const char *parameters);

/* Adds to a list in the remedy, which must end in a colon at first, and ends in dots when full. */
void ir_offer(ir_syntax_error *error, const char *name);

/* Reads a number token, which may have a sign. */
bool ir_read_number(const ir_reading *reading, ir_token number, float *value);

#endif

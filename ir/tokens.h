/* Splits a formula into tokens. Needs the default environment. */
#ifndef KGEN_IR_TOKENS_H
#define KGEN_IR_TOKENS_H

#include <stdbool.h>
#include <stddef.h>

typedef enum { TOKEN_END, TOKEN_NUMBER, TOKEN_NAME, TOKEN_SYMBOL, TOKEN_STRAY } ir_token_kind;

typedef struct {
    ir_token_kind kind;
    const char *start;
    size_t length;
    const char *remedy; /* for a stray character */
} ir_token;

/* The first token of the text, after any blanks. */
ir_token ir_scan(const char *text);
ir_token ir_token_after(ir_token token);

bool ir_token_is(ir_token token, const char *spelling);
bool ir_token_is_in_any_case(ir_token token, const char *spelling);

/* The token as a message may quote it: cut short between characters, control bytes escaped. */
typedef struct {
    char text[48];
} ir_quotation;

ir_quotation ir_quote(ir_token token);

#endif

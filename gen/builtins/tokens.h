/* As much of OpenCL C's tokens as finding names takes. */
#ifndef KGEN_GEN_BUILTINS_TOKENS_H
#define KGEN_GEN_BUILTINS_TOKENS_H

#include <stdbool.h>
#include <stddef.h>

/* A word or a number, a quoted literal, or any other single character. */
typedef struct {
    const char *text;
    size_t length;
    bool in_directive;
} source_token;

/* Start with {.text = source}. Steps to the next token, past comments; false at the end. */
bool source_token_next(source_token *t);

bool source_token_is(source_token t, const char *text);

#endif

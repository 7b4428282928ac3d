/* Hands out variable names that are valid in OpenCL C and distinct. Needs the default
 * environment. */
#ifndef KGEN_IR_NAMES_H
#define KGEN_IR_NAMES_H

#include <stdbool.h>
#include <stddef.h>

/* Starts as all zeros. */
typedef struct {
    void *tree;
} ir_names;

/* Keeps every identifier in the code from being handed out. False without memory. */
bool ir_names_reserve(ir_names *names, const char *code);
bool ir_names_reserve_language(ir_names *names);

bool ir_names_contain(const ir_names *names, const char *name);

/* A new name like the suggestion, or t1, t2... for NULL. It lives as long as `names`. NULL without
 * memory. */
const char *ir_names_take(ir_names *names, const char *suggestion);

void ir_names_free(ir_names *names);

/* How many of the text's first bytes are letters, digits and underscores. */
size_t ir_word_length(const char *text);

#endif

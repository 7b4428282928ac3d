/* Formulas as people write them: "0.02 * sin(2*pi*y/ny)". docs/expressions.md has the grammar. */
#ifndef KGEN_IR_INFIX_H
#define KGEN_IR_INFIX_H

#include "ir/ir.h"

#include <string.h>

enum { IR_INFIX_MAX_BYTES = 1000000, IR_INFIX_MAX_NESTING = 256 };

/* A name that a formula may use. It hides a constant, such as pi, of the same name. A value that
 * is not f32 is converted. */
typedef struct {
    const char *name;
    ir_value value;
} ir_binding;

typedef struct {
    size_t offset; /* of the offending byte in the text */
    char cause[160];
    char remedy[256]; /* may be empty */
} ir_syntax_error;

/* The parsers report a lack of memory as they do a mistake in the text. */
static inline bool ir_lacked_memory(const ir_syntax_error *error)
{
    return strcmp(error->cause, IR_NO_MEMORY) == 0;
}

/* Builds the formula in f32. Returns IR_NONE, with `error` filled, if it is wrong; the builder
 * stays usable unless ir_failure() says otherwise. */
ir_value ir_parse_infix(ir_builder *b, const char *text, const ir_binding *bindings,
                        size_t binding_count, ir_syntax_error *error);

/* Functions of the caller's own, on f32. `find` returns the callee of that name, or NULL; it is
 * told whether the language has such a function, which a callee hides. */
typedef struct {
    const void *(*find)(void *context, const char *name, size_t length, bool is_built_in,
                        size_t *arity);
    ir_value (*build)(void *context, ir_builder *b, const void *callee, const ir_value *arguments);
    void *context;
} ir_callees;

ir_value ir_parse_infix_calling(ir_builder *b, const char *text, const ir_binding *bindings,
                                size_t binding_count, const ir_callees *callees,
                                ir_syntax_error *error);

#endif

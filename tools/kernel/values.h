/* What a check says is in an argument, as the bytes that a kernel sees. */
#ifndef KGEN_TOOLS_KERNEL_VALUES_H
#define KGEN_TOOLS_KERNEL_VALUES_H

#include "tools/kernel/arrays.h"
#include "tools/kernel/sizes.h"

typedef struct {
    const char *bytes; /* NULL if the check says nothing */
    size_t count;      /* of elements */
    bool repeats;      /* it was one number, which every element holds throughout */
} contents;

/* A number, nan or inf, a constant, or a formula of whole numbers. */
bool number_read(const context *c, const spec_node *node, const char *what, number *value);

/* From one number, or from lists of them, nested at will, in which a struct may be a map. */
bool contents_read(const context *c, const spec_node *node, const char *what, const element *e,
                   contents *read);

/* `row` is from array_saved_row(). */
bool contents_of_array(job *j, location where, const array *a, size_t row, const char *what,
                       const element *e, contents *read);

#endif

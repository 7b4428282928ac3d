/* NumPy arrays as the contents of buffers. */
#ifndef KGEN_TOOLS_KERNEL_ARRAYS_H
#define KGEN_TOOLS_KERNEL_ARRAYS_H

#include "tools/kernel/elements.h"

typedef struct {
    kgen_type type;
    size_t count;
    const char *bytes; /* followed by zeros, up to a multiple of 8 */
    size_t columns;    /* of a table; 0 for any other shape */
} array;

/* Integers, reals or booleans, of any shape in C order. */
bool array_read(job *j, const char *path, size_t most_bytes, array *a);

/* One row for each element. If its numbers differ in type or have gaps, a row is its bytes. */
void array_write(FILE *stream, const element *e, const char *bytes, size_t count);

/* If the array has such rows, padding and all, their length; else 0, for one number after another.
 * `count` is that of the buffer's elements, or 0 if the array decides it. */
size_t array_saved_row(const array *a, const element *e, size_t count);

#endif

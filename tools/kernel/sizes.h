/* Whole numbers in checks, which may be written with the spec's constants: "N / (2 * TILE)". */
#ifndef KGEN_TOOLS_KERNEL_SIZES_H
#define KGEN_TOOLS_KERNEL_SIZES_H

#include "gen/spec/spec.h"

/* What a check is read against. */
typedef struct {
    job *job;
    const kgen_manifest *manifest;
    const kgen_schedule *schedule; /* or NULL */
    bool warns;                    /* only at the first reading, when the bundle is made */
} context;

/* Has + - * / and parentheses, and pastes a constant's text, as C does. `what` names the value in
 * messages. */
bool whole_read(const context *c, const spec_node *node, const char *what, int64_t *value);

/* The same, within a range. */
bool size_read(const context *c, const spec_node *node, const char *what, double least, double most,
               size_t *size);

/* The text of the constant that has this name and is not tuned, or NULL. */
const char *constant_text(const context *c, const char *name);

#endif

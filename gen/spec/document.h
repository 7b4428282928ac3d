/* From YAML text to a tree whose nodes know where they were written. */
#ifndef KGEN_GEN_SPEC_DOCUMENT_H
#define KGEN_GEN_SPEC_DOCUMENT_H

#include "gen/spec/spec.h"

/* Parses the one document that begins at byte `start`. Aliases and merge keys are expanded, so no
 * node is shared. A text with nothing in it gives NODE_NULL. */
spec_node *document_parse(job *j, const char *file, kgen_bytes text, size_t start);

/* Writes the text in quotes, as YAML that reads back as that text. */
void document_print_scalar(const char *text, FILE *out);

spec_node *node_create(job *j, node_kind kind, location where, const char *text);

/* The key is NULL for a list. */
void node_append(job *j, spec_node *parent, spec_node *key, spec_node *item);

#endif

/* Parameters that are lists of texts, which is what most of this family's are. */
#ifndef KGEN_GEN_RPN_TEXTS_H
#define KGEN_GEN_RPN_TEXTS_H

#include "gen/spec/spec.h"
#include "ir/infix.h"

typedef struct {
    const char **items;
    size_t count;
    spec_node **origins; /* where each was written; NULL if that is not known */
} text_list;

/* Empty if the spec has no such parameter. */
text_list texts_of(const spec *s, const char *name);

/* `origin` may be NULL, for all items or for none. */
void texts_append(job *j, text_list *list, const char *text, const spec_node *origin);

/* Adds the list to the spec as a compiled parameter. */
void texts_store(job *j, spec *s, const char *name, const text_list *list, location where);

/* The place of the first item that is spelt so, or the list's count. */
size_t texts_find(const text_list *list, const char *text);

/* Where byte `offset` of an item was written, or just the file. */
location texts_locate(const spec *s, const text_list *list, size_t index, size_t offset);

/* Reads a list of scalars, or one by itself. */
bool texts_read(job *j, const spec_node *node, const char *what, text_list *list);

/* The `read` of a key that is such a list and nothing more. */
bool texts_read_key(job *j, spec *s, const spec_key *key, const spec_node *node);

/* Records "in WHAT: cause" with its remedy, and returns false. */
bool fail_syntax(job *j, location where, const char *what, const ir_syntax_error *error);

#endif

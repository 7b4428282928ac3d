/* What a key accepts, as a tree: from its type, or from the `shape` of a custom one. */
#ifndef KGEN_SCHEMA_SHAPE_H
#define KGEN_SCHEMA_SHAPE_H

#include "gen/spec/spec.h"

typedef enum {
    SHAPE_INTEGER,
    SHAPE_NUMBER,
    SHAPE_FORMULA, /* `words` are its names, and may be NULL */
    SHAPE_TEXT,
    SHAPE_NOTHING,
    SHAPE_ANY,
    SHAPE_WORD,  /* one of `words` */
    SHAPE_LIST,  /* any number of parts[0] */
    SHAPE_TUPLE, /* exactly the parts */
    SHAPE_MAP,   /* `words` name the parts; ANY_NAME stands for those that the user chooses */
    SHAPE_EITHER
} shape_kind;

#define ANY_NAME "*"

typedef struct shape {
    shape_kind kind;
    double least, most;       /* of a number; infinite where there is no bound */
    const char *const *words; /* ends with NULL */
    struct shape *parts;
    size_t count;
} shape;

/* Fails only if a table holds a shape that is no YAML. */
bool shape_of_key(job *j, const spec_key *key, shape *s);

/* "a list of 2, each a whole number from 1 to 65536" */
const char *shape_describe(job *j, const shape *s);

#endif

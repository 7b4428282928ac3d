/* The text of a document, and places in it. */
#ifndef KGEN_GEN_SPEC_SOURCE_H
#define KGEN_GEN_SPEC_SOURCE_H

#include "gen/spec/spec.h"

typedef struct {
    const char *file;
    const char *text; /* a copy in the arena, followed by a NUL */
    size_t size;
    size_t start;       /* of the YAML: after the "a.b=" of a setting, else 0 */
    const char **lines; /* none for UTF-16, which messages do not quote */
    size_t line_count;
} source;

source source_create(job *j, const char *file, kgen_bytes text, size_t start);

/* Lines and columns count from 0 here, and from the start of the YAML, as libyaml's do. */
location source_locate(const source *s, size_t line, size_t column);
location source_locate_byte(const source *s, size_t offset);

/* Where byte `offset` of a scalar's value was written. */
location scalar_locate(const spec_node *scalar, size_t offset);

#endif

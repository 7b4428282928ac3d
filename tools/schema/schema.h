/* The two descriptions of specs that are written from the reader's tables of keys. Each list of
 * families ends with NULL. */
#ifndef KGEN_SCHEMA_SCHEMA_H
#define KGEN_SCHEMA_SCHEMA_H

#include "tools/family.h"

/* A JSON Schema of draft 7, which is the one that editors support. The caller releases it. */
json_t *schema_create(job *j, const family *const *families);

/* docs/keys.md */
bool key_page_print(job *j, const family *const *families, FILE *out);

#endif

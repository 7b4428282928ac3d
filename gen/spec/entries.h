/* Sorts what a document and the settings say into an entry for each key of a table. Nested maps and
 * dotted keys mean the same. */
#ifndef KGEN_GEN_SPEC_ENTRIES_H
#define KGEN_GEN_SPEC_ENTRIES_H

#include "gen/spec/spec.h"

typedef struct {
    const spec_key *key;
    spec_node *value; /* NULL if nothing gives one */
    bool reset;       /* a setting replaced the whole map that the key stands in */
} entry;

typedef struct {
    const struct gen_family *family;
    entry *items;
    size_t count;
} entry_table;

/* Empty entries for the common keys, then the family's. */
entry_table entries_create(job *j, const struct gen_family *family);

/* The settings as one map with dotted keys, in which a key may repeat. */
spec_node *settings_parse(job *j, const char *const *settings, size_t count);

/* A document may give each key once. A setting replaces what stands. */
bool entries_add_document(job *j, entry_table *table, const spec_node *map);
bool entries_add_settings(job *j, entry_table *table, const spec_node *map);

#endif
